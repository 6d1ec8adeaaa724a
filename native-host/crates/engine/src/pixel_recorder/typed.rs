//! Records typing on a surface without a DOM. Nothing marks a password field there, so typed text that the screen does
//! not show is treated as a secret.

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, Input, InputAction, Modifier, MouseButton, Step, escape_variables};
use surefoot_core::pixels::PixelKind;
use surefoot_core::recording::secret_name;
use surefoot_core::target::Target;
use surefoot_pixels::space::Area;
use surefoot_pixels::{Pointer, Screen, change};

use super::state::{PixelRecorder, Typing};

/// The shortest text that OCR can tell from a password field's row of dots.
const LEGIBLE: usize = 3;

/// Whether the key moves the caret or erases.
pub fn edits(key: &str) -> bool {
    ["Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End"].iter().any(|name| key.ends_with(name))
}

impl PixelRecorder {
    /// Adds the key to the text being typed. Returns false if the key neither types nor edits that text.
    pub(super) fn types(&mut self, key: &str, modifiers: &[Modifier]) -> bool {
        if edits(key) && modifiers.is_empty() {
            return self.typing.as_mut().is_some_and(|typing| typing.edit(key, |it| it.was_empty(&self.ocr)));
        }
        let Ok(character) = key.parse::<char>() else { return false };
        if modifiers.iter().any(|modifier| *modifier != Modifier::Shift) {
            return false;
        }
        if self.typing.is_none() {
            self.note_effect();
            let (field, last) = (self.clicked_field(), self.steps.last());
            let click = last.filter(|_| field.is_some()).cloned();
            let follows_a_move = last.is_some_and(
                |last| matches!(&last.action, Action::Input(InputAction::Press { key, .. }) if edits(key)),
            );
            let (start, before) = (self.steps.len() - usize::from(click.is_some()), self.frame());
            self.typing = Some(Typing { text: Vec::new(), caret: 0, before, start, click, field, follows_a_move });
            self.last = None;
        }
        if let Some(typing) = &mut self.typing {
            typing.text.insert(typing.caret, character);
            typing.caret += 1;
        }
        true
    }

    /// Writes the typed text as a step. Unless `is_over`, more may be typed, and the step is then rewritten.
    pub(super) fn write_typing(&mut self, is_over: bool) -> Result<(), Failure> {
        let Some(mut typing) = self.typing.take() else { return Ok(()) };
        // A written step is never removed again. So if the text may still need its click as a separate step, wait until
        // the typing ends.
        let is_settled = || typing.text.len() >= LEGIBLE && (typing.click.is_none() || typing.was_empty(&self.ocr));
        if is_over || is_settled() {
            let action = self.action(&mut typing, is_over)?;
            self.steps.truncate(typing.start);
            self.steps.extend(typing.click.clone().filter(|_| action.target().is_none()));
            self.steps.push(Step::new(String::new(), action));
        }
        self.typing = Some(typing).filter(|_| !is_over);
        Ok(())
    }

    fn action(&mut self, typing: &mut Typing, is_over: bool) -> Result<Action, Failure> {
        let (ocr, now, text) = (self.ocr.clone(), self.frame(), String::from_iter(&typing.text));
        let changed = change(&typing.before, &now, None, None);
        // If no field was clicked, as after Tab, target the field that changed. A replay then does not depend on the
        // tab order.
        if let Some(changed) = changed.filter(|_| typing.field.is_none()) {
            let before = Screen::new(&typing.before, &ocr);
            let described =
                before.field_around(changed).map(|field| surefoot_pixels::describe(&before, Pointer::Box(field)));
            if let Some(described) = described.transpose()?.flatten().filter(|it| it.target.kind() == PixelKind::Field)
            {
                let area = described.area;
                typing.field = Some((self.target(described)?, area));
            }
        }
        let place = typing.field.as_ref().map(|(_, area)| *area).or(changed.map(|changed| changed.inflate(4, 4)));
        let (reading, was_empty) =
            (Screen::new(&now, &ocr).reading(place.unwrap_or_default())?, typing.was_empty(&ocr));
        let is_too_short = typing.text.len() < LEGIBLE && !reading.is_masked;
        let is_open = reading.shows_most_of(&text) || is_too_short || text.trim().is_empty();
        let label = typing.field.as_ref().and_then(|(target, _)| target.pixels.as_ref()).map_or("", |it| it.wording());
        let value = if is_open { Input::Text(escape_variables(&text)) } else { self.secret(&text, label, is_over) };
        Ok(match typing.field.clone() {
            Some((target, _)) if was_empty || reading.says(&text, false) => {
                Action::Input(InputAction::Fill { value, target })
            }
            Some((target, _)) if !typing.follows_a_move && reading.ends_with(&text) => {
                Action::Input(InputAction::Type { value, target })
            }
            _ => Action::Input(InputAction::TypeText { value }),
        })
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

    fn clicked_field(&self) -> Option<(Target, Area)> {
        let Action::Input(
            InputAction::Click { button: MouseButton::Left, target, .. } | InputAction::DoubleClick { target, .. },
        ) = &self.steps.last()?.action
        else {
            return None;
        };
        let is_a_field = matches!(target.pixels.as_ref()?.kind(), PixelKind::Field | PixelKind::Line);
        Some((target.clone(), self.last.as_ref()?.area?)).filter(|_| is_a_field)
    }
}
