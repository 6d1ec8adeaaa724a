//! Types slowly enough for a remote desktop to keep up, and checks with OCR that the text arrived.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Screenshots;
use surefoot_core::flow::{Action, Input, InputAction};
use surefoot_pixels::space::Area;
use surefoot_pixels::{TypedTextMatch, change};
use tokio::time::{Instant, sleep};

use super::PixelStepRun;
use crate::replay::surface::{Surface, SurfaceCapture};

/// How long to wait for typed text to appear when OCR finds it neither clearly right nor clearly wrong.
const TIME_TO_ECHO: Duration = Duration::from_millis(700);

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
        let (text, pace) = (self.replay.plan.text(value).replace("\r\n", "\n"), self.replay.options.settings.key_delay);
        // Control+A does not select all in every toolkit.
        let is_a_mac = cfg!(target_os = "macos") && matches!(surface, Surface::Screen(screen) if screen.is_local());
        let first: &[&[&str]] = match (&self.step.action, is_a_mac) {
            (Action::Input(InputAction::Fill { .. }), true) => &[&["Meta", "a"], &["Backspace"]],
            (Action::Input(InputAction::Fill { .. }), false) => {
                &[&["Control", "End"], &["End"], &["Control", "Shift", "Home"], &["Shift", "Home"], &["Backspace"]]
            }
            (Action::Input(InputAction::Type { .. }), true) => &[&["Meta", "ArrowRight"]],
            (Action::Input(InputAction::Type { .. }), false) => &[&["End"]],
            _ => &[],
        };
        let is_one_line = field.is_none_or(|field| field.width() > 3 * field.height() && !text.contains('\n'));
        for keys in first.iter().filter(|keys| !is_one_line || keys[0] != "Control") {
            surface.chord(keys).await?;
            sleep(pace).await;
        }
        for character in text.chars() {
            surface.character(character).await?;
            sleep(pace).await;
        }
        if text.trim().is_empty() { Ok(()) } else { self.read_back(surface, before, field, value, &text).await }
    }

    async fn read_back(
        &mut self,
        surface: &Surface<'_>,
        before: &SurfaceCapture,
        field: Option<Area>,
        value: &Input,
        text: &str,
    ) -> Result<(), Failure> {
        let (began, is_secret) = (Instant::now(), matches!(value, Input::Secret { .. }));
        let (echo, reading) = loop {
            let now = surface.settled(None).await?;
            let place =
                field.or_else(|| change(&before.frame, &now.frame, None, None).map(|changed| changed.inflate(4, 4)));
            let reading = self.read(&now, move |screen| screen.reading(place.unwrap_or_default())).await?;
            let echo = reading.echo(text);
            // Wait the full timeout only for wrong text in a known field. Without a field, it is unknown where the text
            // should appear, or whether it should appear at all.
            let echo_timeout = if echo == TypedTextMatch::Other && field.is_some() && !is_secret {
                self.timeout
            } else {
                TIME_TO_ECHO
            };
            if echo == TypedTextMatch::Same || reading.is_masked || began.elapsed() >= echo_timeout {
                break (echo, reading);
            }
        };
        let is_hidden = reading.is_masked || reading.text().is_empty();
        if is_secret && !is_hidden {
            (self.replay.pixels.shows_a_secret, self.replay.camera.mode) = (true, Screenshots::Off);
            self.result.warnings.push(
                "The secret may be legible on the screen, so no more pictures are kept or sent to a model.".to_owned(),
            );
        }
        match (echo, is_secret) {
            (TypedTextMatch::Same, _) | (_, true) => {}
            _ if reading.is_masked => {}
            (TypedTextMatch::Other, _) if field.is_some() => {
                return Err(Failure {
                    expected: Some(value.to_string()),
                    actual: Some(format!("\"{}\"", reading.text())),
                    ..Failure::test("It was typed into, but it shows another text.")
                        .with_remedy("Check the keyboard layout of the remote session. If keys were lost, raise the `key_delay` setting.")
                });
            }
            _ => self.result.warnings.push(format!(
                "The text could not be read back for certain. The screen seems to show \"{}\".",
                reading.text()
            )),
        }
        Ok(())
    }
}
