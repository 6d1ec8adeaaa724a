//! Typing where there are only pixels. Nothing says that a field takes a password, so what the screen does
//! not show is taken for one.

use surefoot_core::flow::{Action, Input, Modifier, MouseButton, Step, escape_variables};
use surefoot_core::pixels::PixelKind;
use surefoot_core::recording::secret_name;
use surefoot_core::target::Target;
use surefoot_sight::space::Area;
use surefoot_sight::{Pointer, Screen, change};

use super::scribe::Scribe;
use crate::desktop::Frame;
use crate::outcome::Failure;

/// Shorter text cannot be told from a row of dots.
const LEGIBLE: usize = 3;

pub struct Typing {
    text: String,
    before: Frame,
    field: Option<(Target, Area)>,
    /// Whether the last step is this typing, or the click that it takes the place of.
    has_a_step: bool,
}

impl Scribe {
    /// Takes the key if it is a part of some text.
    pub(super) fn types(&mut self, key: &str, modifiers: &[Modifier]) -> bool {
        if key == "Backspace" && modifiers.is_empty() {
            return self.typing.as_mut().and_then(|typing| typing.text.pop()).is_some();
        }
        if key.chars().count() != 1 || modifiers.iter().any(|modifier| *modifier != Modifier::Shift) {
            return false;
        }
        if self.typing.is_none() {
            self.note_effect();
            let field = self.clicked_field();
            self.typing =
                Some(Typing { text: String::new(), before: self.frame(), has_a_step: field.is_some(), field });
            self.last = None;
        }
        self.typing.iter_mut().for_each(|typing| typing.text.push_str(key));
        true
    }

    /// Unless it `is_over`, more may be typed, and the step is then written again.
    pub(super) fn write_typing(&mut self, is_over: bool) -> Result<(), Failure> {
        let Some(mut typing) = self.typing.take() else { return Ok(()) };
        if (is_over && (typing.has_a_step || !typing.text.is_empty())) || typing.text.chars().count() >= LEGIBLE {
            let action = self.action(&mut typing, is_over)?;
            self.steps.truncate(self.steps.len() - usize::from(std::mem::replace(&mut typing.has_a_step, true)));
            self.steps.push(Step::new(String::new(), action));
        }
        self.typing = Some(typing).filter(|_| !is_over);
        Ok(())
    }

    fn action(&mut self, typing: &mut Typing, is_over: bool) -> Result<Action, Failure> {
        let (ocr, now, text) = (self.ocr.clone(), self.frame(), &typing.text);
        let changed = change(&typing.before, &now, None, None);
        // After Tab, the field that changed says where the text went. So a new order of fields cannot mislead a replay.
        if let Some(changed) = changed.filter(|_| typing.field.is_none()) {
            let before = Screen::new(&typing.before, &ocr);
            let described =
                before.field_around(changed).map(|field| surefoot_sight::describe(&before, Pointer::Box(field)));
            if let Some(described) = described.transpose()?.flatten().filter(|it| it.target.kind() == PixelKind::Field)
            {
                let area = described.area;
                typing.field = Some((self.target(described)?, area));
            }
        }
        let place = typing.field.as_ref().map(|(_, area)| *area).or(changed.map(|changed| changed.inflate(4, 4)));
        let reading = Screen::new(&now, &ocr).reading(place.unwrap_or_default())?;
        let is_a_command = text.chars().count() < LEGIBLE && typing.field.is_none();
        let is_open = reading.shows_most_of(text) || is_a_command || text.trim().is_empty();
        let label =
            typing.field.as_ref().and_then(|(target, _)| target.pixels.as_ref()).map_or("", |pixels| pixels.wording());
        let value = if is_open { Input::Text(escape_variables(text)) } else { self.secret(text, label, is_over) };
        let kept_more = is_open && reading.text().chars().count() > text.chars().count() + 2;
        Ok(match typing.field.clone() {
            Some((target, _)) if kept_more => Action::Type { value, target },
            Some((target, _)) => Action::Fill { value, target },
            None => Action::TypeText { value },
        })
    }

    /// One password typed twice is one secret.
    fn secret(&mut self, text: &str, label: &str, is_over: bool) -> Input {
        if let Some((_, name)) = self.secrets.iter().find(|(value, _)| value == text) {
            return Input::Secret { secret: name.clone() };
        }
        let secret = secret_name("SCREEN_", label, |name| self.secrets.iter().any(|(_, other)| other == name));
        self.secrets.extend(is_over.then(|| (text.to_owned(), secret.clone())));
        Input::Secret { secret }
    }

    fn clicked_field(&self) -> Option<(Target, Area)> {
        let (Action::Click { button: MouseButton::Left, target, .. } | Action::DoubleClick { target, .. }) =
            &self.steps.last()?.action
        else {
            return None;
        };
        let is_a_field = matches!(target.pixels.as_ref()?.kind(), PixelKind::Field | PixelKind::Line);
        Some((target.clone(), self.last.as_ref()?.area?)).filter(|_| is_a_field)
    }
}
