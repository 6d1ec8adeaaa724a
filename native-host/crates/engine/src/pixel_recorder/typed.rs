//! Records typing on a surface without a DOM. Nothing marks a password field there, so typed text that the screen does
//! not show is treated as a secret.

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, Effect, Input, InputAction, Modifier, MouseButton, Step, escape_variables};
use surefoot_core::pixels::PixelKind;
use surefoot_core::recording::secret_name;
use surefoot_core::target::Target;
use surefoot_pixels::space::{Area, Spot};
use surefoot_pixels::{Described, Pointer, Screen, TypedInto, changed_regions, describe, describe_cell};

use super::pointing::{Sighting, alone};
use super::state::{PixelRecorder, Typing};
use crate::scene::OpenWindow;

/// The shortest text that OCR can tell from a password field's row of dots.
const LEGIBLE: usize = 3;
/// How many characters a fast typist gets ahead of the captures.
const UNSEEN: usize = 3;

/// Whether the key moves the caret or erases.
pub fn edits(key: &str) -> bool {
    ["Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End"].iter().any(|name| key.ends_with(name))
}

impl PixelRecorder {
    /// Adds the key to the text being typed. Returns false if the key neither types nor edits that text.
    pub(super) fn types(&mut self, key: &str, modifiers: &[Modifier]) -> Result<bool, Failure> {
        if edits(key) && modifiers.is_empty() {
            return Ok(self.typing.as_mut().is_some_and(|typing| typing.edit(key, |it| it.was_empty(&self.ocr))));
        }
        let Ok(character) = key.parse::<char>() else { return Ok(false) };
        if modifiers.iter().any(|modifier| *modifier != Modifier::Shift) {
            return Ok(false);
        }
        if self.typing.is_none() {
            self.note_effect(true)?;
            let (scene, field) = (self.scene(), self.clicked_field()?);
            let (windows, last) = (scene.windows(&self.ocr)?, self.steps.last());
            let click = last.filter(|_| field.is_some()).cloned();
            let follows_a_move = last.is_some_and(
                |last| matches!(&last.action, Action::Input(InputAction::Press { key, .. }) if edits(key)),
            );
            let (start, window) = (self.steps.len() - usize::from(click.is_some()), self.keyboard_window(&windows));
            let before = alone(window.as_ref(), &scene.frame);
            (self.used, self.last) = ((window.clone(), windows), None);
            self.typing = Some(Typing {
                text: Vec::new(),
                caret: 0,
                window,
                before,
                start,
                click,
                field,
                follows_a_move,
                has_rested: false,
            });
        }
        if let Some(typing) = &mut self.typing {
            typing.text.insert(typing.caret, character);
            (typing.caret, typing.has_rested) = (typing.caret + 1, false);
        }
        Ok(true)
    }

    /// Writes the typed text as a step. Unless `is_over`, more may be typed, and the step is then rewritten.
    pub(super) fn write_typing(&mut self, is_over: bool) -> Result<(), Failure> {
        let Some(mut typing) = self.typing.take() else { return Ok(()) };
        // A written step is never removed again. So if the text may still need its click as a separate step, wait until
        // the typing ends.
        let is_settled = || typing.text.len() >= LEGIBLE && (typing.click.is_none() || typing.was_empty(&self.ocr));
        if is_over || is_settled() {
            let step = self.step(&mut typing, is_over)?;
            self.steps.truncate(typing.start);
            self.steps.extend(typing.click.clone().filter(|_| step.action.target().is_none()));
            self.steps.push(step);
        }
        typing.has_rested = true;
        self.typing = Some(typing).filter(|_| !is_over);
        Ok(())
    }

    fn step(&mut self, typing: &mut Typing, is_over: bool) -> Result<Step, Failure> {
        let (ocr, text) = (self.ocr.clone(), String::from_iter(&typing.text));
        let now = alone(typing.window.as_ref(), &self.scene().frame);
        let (changed, screen) = (changed_regions(&typing.before, &now), Screen::new(&now, &ocr));
        let has_rested = typing.has_rested;
        if typing.field.is_none() {
            typing.field = self.changed_field(typing, &changed, &screen)?;
        }
        let kind = typing.field.as_ref().and_then(|(target, _)| Some(target.pixels.as_ref()?.kind()));
        // The key that ends the typing may come before its last characters were captured.
        let echo = |place: TypedInto| {
            let whole = screen.echo(&text, place, &changed)?;
            for length in (typing.text.len().saturating_sub(UNSEEN).max(2)..typing.text.len()).rev() {
                let start = String::from_iter(&typing.text[..length]);
                if !whole.0 && is_over && !has_rested && screen.echo(&start, place, &changed)?.0 {
                    return Ok((true, whole.1));
                }
            }
            Ok::<_, Failure>(whole)
        };
        let (is_anywhere, lines) = echo(TypedInto::Anywhere)?;
        let (is_whole, reading) = match &typing.field {
            Some((_, area)) if kind == Some(PixelKind::Cell) => echo(TypedInto::Cell(*area))?,
            Some((_, area)) => echo(TypedInto::Field(*area))?,
            None => (false, lines.clone()),
        };
        let is_too_short = typing.text.len() < LEGIBLE && !reading.is_masked;
        let shows_elsewhere = !reading.is_masked && (is_anywhere || lines.shows_most_of(&text));
        let is_open = reading.shows_most_of(&text) || shows_elsewhere || is_too_short || text.trim().is_empty();
        let label = typing.field.as_ref().and_then(|(target, _)| target.pixels.as_ref()).map_or("", |it| it.wording());
        let value = if is_open { Input::Text(escape_variables(&text)) } else { self.secret(&text, label, is_over) };
        let mut effect = Effect::default();
        let action = match typing.field.clone() {
            Some((target, _)) if is_whole || (typing.was_empty(&ocr) && (!reading.is_empty || !is_open)) => {
                // The application has formatted or completed the text, or OCR cannot read it.
                effect.becomes = (is_open && !is_whole).then(|| reading.text());
                InputAction::Fill { value, target }
            }
            Some((target, area))
                if !typing.follows_a_move && kind != Some(PixelKind::Cell) && echo(TypedInto::EndOfField(area))?.0 =>
            {
                InputAction::Type { value, target }
            }
            _ => {
                effect.changes = is_open && is_anywhere && !text.trim().is_empty();
                InputAction::TypeText { value }
            }
        };
        let window = typing
            .window
            .as_ref()
            .filter(|_| matches!(action, InputAction::TypeText { .. }))
            .and_then(OpenWindow::named);
        let effect = Some(effect).filter(|effect| *effect != Effect::default());
        Ok(Step { window, effect, ..Step::new(String::new(), Action::Input(action)) })
    }

    /// The cell or field that typing has changed without a click on it, as after Tab. With it as the target, a replay
    /// does not depend on the tab order.
    fn changed_field(
        &mut self,
        typing: &Typing,
        changed: &[Area],
        now: &Screen,
    ) -> Result<Option<(Target, Area)>, Failure> {
        let (screen, mut found) = (self.screen(&typing.before, typing.window.as_ref()), Vec::new());
        for region in changed.iter().filter(|region| region.height() < 64).take(24) {
            let start =
                Spot::new(f64::from(region.min.x + region.width().min(12) / 2 + 2), f64::from(region.center().y));
            let cell = describe_cell(&screen, start)?.filter(|cell| screen.is_a_cell(cell.area));
            let field = screen
                .field_around(Area::new(start.to_i32(), start.to_i32()).inflate(1, 1))
                .filter(|field| field.height() < 80 || field.contains_box(region))
                .filter(|_| cell.is_none())
                .map(|it| describe(&screen, Pointer::Box(it)));
            let own = cell.or(field.transpose()?.flatten().filter(|it| it.target.kind() == PixelKind::Field));
            let is_new = |own: &Described| found.iter().all(|it: &Described| it.area != own.area);
            found.extend(own.filter(is_new));
        }
        // Other fields may change too: a total, a title, or the formula bar that repeats a cell's text.
        let (text, count, mut fitting) = (String::from_iter(&typing.text), found.len(), Vec::new());
        for described in found {
            let is_a_cell = described.target.kind() == PixelKind::Cell;
            let place = if is_a_cell { TypedInto::Cell(described.area) } else { TypedInto::EndOfField(described.area) };
            if count == 1 || now.echo(&text, place, changed)?.0 {
                fitting.push(described);
            }
        }
        fitting.sort_by_key(|it| (it.target.kind() != PixelKind::Cell, it.area.min.y, it.area.min.x));
        let Some(described) = fitting.into_iter().next() else { return Ok(None) };
        // Keys reach a field that has no name of its own just as well.
        if !self.is_found(&described, &typing.before)? {
            return Ok(None);
        }
        let (area, frame, window) = (described.area, typing.before.clone(), typing.window.clone());
        Ok(Some((self.target(Sighting { described, frame, window })?, area)))
    }

    /// Returns the secret for a hidden text. The same password typed twice gets the same name.
    fn secret(&mut self, text: &str, label: &str, is_over: bool) -> Input {
        if let Some((_, name)) = self.secrets.iter().find(|(value, _)| value == text) {
            return Input::Secret { secret: name.clone() };
        }
        let secret = secret_name(label, &format!("screen {}", self.application), |name| {
            self.secrets.iter().any(|(_, other)| other == name)
        });
        self.secrets.extend(is_over.then(|| (text.to_owned(), secret.clone())));
        Input::Secret { secret }
    }

    fn clicked_field(&mut self) -> Result<Option<(Target, Area)>, Failure> {
        let Some((last, step)) = self.last.as_ref().zip(self.steps.last()) else { return Ok(None) };
        let (target, is_single) = match &step.action {
            Action::Input(InputAction::Click { button: MouseButton::Left, menu, target, .. }) if menu.is_empty() => {
                (target, true)
            }
            Action::Input(InputAction::DoubleClick { target, .. }) => (target, false),
            _ => return Ok(None),
        };
        let opens = step.effect.as_ref().is_some_and(|effect| effect.opens_window.is_some());
        let Some((pixels, area)) = target.pixels.as_ref().zip(last.area).filter(|_| !opens) else { return Ok(None) };
        match pixels.kind() {
            PixelKind::Field | PixelKind::Line => Ok(Some((target.clone(), area))),
            // A double click opens a cell's text for editing, whereas typing after a single one replaces it.
            _ if !is_single => Ok(None),
            PixelKind::Cell => Ok(Some((target.clone(), area))),
            _ => {
                let (frame, window) = (alone(last.window.as_ref(), &last.before.frame), last.window.clone());
                let screen = self.screen(&frame, window.as_ref());
                let cell =
                    describe_cell(&screen, Spot::new(last.at.x, last.at.y))?.filter(|cell| screen.is_a_cell(cell.area));
                let Some(described) = cell else { return Ok(None) };
                let area = described.area;
                Ok(Some((self.target(Sighting { described, frame: frame.clone(), window })?, area)))
            }
        }
    }
}
