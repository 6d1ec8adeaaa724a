//! Types slowly enough for a remote desktop to keep up, and checks that the text arrived. If it did not, what was typed
//! is taken back, so that no later step can confirm it.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Screenshots;
use surefoot_core::flow::{Action, Input, InputAction};
use surefoot_core::pixels::PixelKind;
use surefoot_pixels::space::Area;
use surefoot_pixels::{TypedInto, change, changed_regions};
use tokio::time::{Instant, sleep};

use super::PixelStepRun;
use crate::replay::surface::{Surface, SurfaceCapture};

/// How long typed text may take to appear where a failure to appear proves nothing.
const TIME_TO_ECHO: Duration = Duration::from_millis(700);
/// How long a single character may take to appear.
const TIME_TO_ARRIVE: Duration = Duration::from_secs(2);

/// One run of typing.
struct Typing<'s, 'a> {
    surface: &'s Surface<'a>,
    /// The screen just before the first character.
    start: SurfaceCapture,
    place: TypedInto,
    /// How many characters have been sent.
    sent: usize,
}

impl PixelStepRun<'_, '_> {
    /// Types the value into `field`, which has just been clicked. Without a field, the text goes to whatever has the
    /// focus.
    pub async fn type_in(
        &mut self,
        surface: &Surface<'_>,
        before: &SurfaceCapture,
        field: Option<Area>,
        value: &Input,
    ) -> Result<(), Failure> {
        let text = self.replay.plan.text(value).replace("\r\n", "\n");
        let is_a_fill = matches!(self.step.action, Action::Input(InputAction::Fill { .. }));
        let kind = self.step.action.target().and_then(|target| Some(target.pixels.as_ref()?.kind()));
        let start = SurfaceCapture { window: before.window.clone(), ..surface.settled(None).await? };
        let place = match field {
            None => TypedInto::Anywhere,
            Some(area) => {
                let (is_a_cell, is_blank) =
                    self.read(before, move |screen| Ok((screen.is_a_cell(area), screen.is_blank_inside(area)))).await?;
                match (is_a_cell || kind == Some(PixelKind::Cell), is_a_fill) {
                    (true, true) => TypedInto::Cell(area),
                    (_, is_a_fill) => {
                        if !is_blank {
                            self.place_caret(surface, &start, area, is_a_fill, &text).await?;
                        }
                        if is_a_fill { TypedInto::Field(area) } else { TypedInto::EndOfField(area) }
                    }
                }
            }
        };
        let mut typing = Typing { surface, start, place, sent: 0 };
        let typed = match self.send(&mut typing, &text, value).await {
            Ok(()) if !text.trim().is_empty() => self.read_back(&typing, value, &text).await,
            other => other,
        };
        if typed.is_err() && typing.sent > 0 {
            self.replay.pixels.has_stray_input = self.take_back(&typing).await.is_err();
        }
        typed
    }

    /// Moves the caret to the end of a field's text, and with `selects` selects all of it, so that typing replaces it.
    async fn place_caret(
        &mut self,
        surface: &Surface<'_>,
        start: &SurfaceCapture,
        field: Area,
        selects: bool,
        text: &str,
    ) -> Result<(), Failure> {
        let is_a_mac = cfg!(target_os = "macos") && matches!(surface, Surface::Screen(screen) if screen.is_local());
        let is_one_line = field.height() < 48 || field.width() > 6 * field.height() && !text.contains('\n');
        // Control+A does not select all in every toolkit.
        let (end, all): (&[&str], &[&str]) = match (is_a_mac, is_one_line) {
            (true, _) => (&["Meta", "ArrowDown"], &["Meta", "a"]),
            (false, true) => (&["End"], &["Shift", "Home"]),
            (false, false) => (&["Control", "End"], &["Control", "Shift", "Home"]),
        };
        for keys in [end, all].into_iter().take(1 + usize::from(selects)) {
            self.require_keyboard(surface, start).await?;
            surface.chord(keys).await?;
            // In a grid or a list these keys move to other cells, which typing would then overwrite.
            let now = surface.settled(None).await?;
            let row = field.inflate(i32::from(u16::MAX), -field.height() / 4);
            let row = start.window.as_ref().and_then(|own| own.area.intersection(&row)).unwrap_or(row);
            if change(&start.whole, &now.whole, Some(row), Some(field.inflate(3 * field.height(), 8))).is_some() {
                return Err(Failure::test(
                    "It is no text field: a key that moves the caret went elsewhere. Nothing was typed.",
                )
                .with_remedy("If it is a cell, name it by `column` and `row`, or repair the flow and point at it."));
            }
        }
        if selects && text.is_empty() { surface.chord(&["Backspace"]).await } else { Ok(()) }
    }

    async fn send(&mut self, typing: &mut Typing<'_, '_>, text: &str, value: &Input) -> Result<(), Failure> {
        let (surface, mut may_have_left) = (typing.surface, false);
        if text.is_empty() && matches!(typing.place, TypedInto::Cell(_)) {
            self.require_keyboard(surface, &typing.start).await?;
            surface.chord(&["Delete"]).await?;
        }
        for character in text.chars() {
            // Enter may rightly lead to another window, but never out of a remote desktop.
            if !may_have_left || typing.start.window.as_ref().is_none_or(|own| own.client().is_some()) {
                self.require_keyboard(surface, &typing.start).await?;
            }
            // A remote keyboard may lack such a character and drop it, and OCR could not tell.
            let before = if character.is_ascii() { None } else { Some(surface.settled(None).await?) };
            surface.character(character).await?;
            (typing.sent, may_have_left) = (typing.sent + 1, may_have_left || character == '\n');
            sleep(self.replay.options.settings.key_delay).await;
            if let Some(before) = before.filter(|_| !character.is_whitespace())
                && !arrives(typing, &before).await?
            {
                let what = if matches!(value, Input::Secret { .. }) {
                    "A character".to_owned()
                } else {
                    format!("\"{character}\"")
                };
                return Err(Failure::test(format!("{what} did not arrive.")).with_remedy(
                    "Use the same keyboard layout on both sides, and one that has the character. For rdp:// and vnc://, name it in the `keyboard` setting.",
                ));
            }
        }
        Ok(())
    }

    async fn read_back(&mut self, typing: &Typing<'_, '_>, value: &Input, text: &str) -> Result<(), Failure> {
        let (began, is_secret, place) = (Instant::now(), matches!(value, Input::Secret { .. }), typing.place);
        let becomes = self.step.effect.as_ref().and_then(|effect| effect.becomes.as_deref());
        // Without a field, only the recording knows whether the text should appear at all.
        let must_show = !is_secret && (place != TypedInto::Anywhere || self.expects_a_change());
        let (is_there, reading) = loop {
            let is_last = began.elapsed() >= if must_show { self.timeout } else { TIME_TO_ECHO };
            let (now, typed) = (typing.surface.settled(None).await?, text.to_owned());
            let changed = changed_regions(&typing.start.whole, &now.whole);
            let (is_there, reading) = self.read(&now, move |screen| screen.echo(&typed, place, &changed)).await?;
            let is_there = is_there || becomes.is_some_and(|shown| reading.says(shown, false));
            if is_there || reading.is_masked || is_last {
                break (is_there, reading);
            }
        };
        if is_secret && !reading.is_masked && !reading.text().is_empty() {
            (self.replay.pixels.shows_a_secret, self.replay.camera.mode) = (true, Screenshots::Off);
            self.result.warnings.push(
                "The secret may be legible on the screen, so no more pictures are kept or sent to a model.".to_owned(),
            );
        }
        if is_there || reading.is_masked || !must_show {
            return Ok(());
        }
        Err(Failure {
            expected: Some(value.to_string()),
            actual: Some(format!("\"{}\"", reading.text())),
            ..Failure::test("It was typed into, but it shows another text.").with_remedy(
                "Check the keyboard layout of the remote session. If keys were lost, raise the `key_delay` setting.",
            )
        })
    }

    async fn take_back(&mut self, Typing { surface, start, place, sent }: &Typing<'_, '_>) -> Result<(), Failure> {
        // The report should show what went wrong, and not the field after it was cleared.
        if self.replay.camera.mode != Screenshots::Off {
            self.result.after = self.picture(None).await;
        }
        self.require_keyboard(surface, start).await?;
        let part = match *place {
            TypedInto::Cell(_) => return surface.chord(&["Escape"]).await,
            TypedInto::Field(area) | TypedInto::EndOfField(area) => Some(area.inflate(-3, -3)),
            TypedInto::Anywhere => start.window.as_ref().map(|own| own.area),
        };
        for _ in 0..*sent {
            // Fewer characters may have arrived than were sent, and what stood there before must stay.
            if !matches!(place, TypedInto::Field(_)) {
                let now = surface.settled(None).await?;
                if !self.shows_typing(start, &now, part).await? {
                    break;
                }
            }
            self.require_keyboard(surface, start).await?;
            surface.chord(&["Backspace"]).await?;
            sleep(self.replay.options.settings.key_delay).await;
        }
        Ok(())
    }

    /// Whether something is drawn where nothing was before. A changed title or status line does not count.
    async fn shows_typing(
        &self,
        start: &SurfaceCapture,
        now: &SurfaceCapture,
        part: Option<Area>,
    ) -> Result<bool, Failure> {
        let mut changed = changed_regions(&start.whole, &now.whole);
        changed.retain(|region| part.is_none_or(|part| part.intersects(region)));
        self.read(start, move |screen| Ok(changed.iter().any(|region| screen.is_blank_inside(region.inflate(-1, 0)))))
            .await
    }
}

async fn arrives(typing: &Typing<'_, '_>, before: &SurfaceCapture) -> Result<bool, Failure> {
    let part = match typing.place {
        TypedInto::Field(area) | TypedInto::EndOfField(area) => Some(area),
        TypedInto::Cell(_) | TypedInto::Anywhere => typing.start.window.as_ref().map(|own| own.area),
    };
    let deadline = Instant::now() + TIME_TO_ARRIVE;
    while change(&before.whole, &typing.surface.capture().await?.whole, part, None).is_none() {
        if Instant::now() >= deadline {
            return Ok(false);
        }
        sleep(Duration::from_millis(20)).await;
    }
    Ok(true)
}
