//! Records typing and key presses. Input masks and editors handle keys themselves and change their content without an
//! `input` event, so a field is also read shortly after each key.

use js_sys::Date;
use surefoot_core::probe::Entry;
use surefoot_core::recording::{Gesture, Observation, Picked};
use surefoot_core::words::has_digit;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent};

use super::clipboard::around_selection;
use super::keys::Key;
use super::state::{Edit, Recorder};
use super::{keys, later};
use crate::{code_boxes, code_editor, dom, fields, handles, roles};

/// An edit within this time after a click on a button is that button's doing.
const BUTTON_EDIT_MS: f64 = 500.0;

impl Recorder {
    pub(super) fn key_down(&mut self, event: &Event, origin: Element) {
        let event: &KeyboardEvent = event.unchecked_ref();
        self.typing.leave();
        self.typing.key_down = Some(false);
        let target = Some(&origin).filter(|origin| !dom::is(origin, "html, body") || roles::is_editor(origin));
        let key = keys::interpret(event, &origin);
        if !keys::is_modifier_or_unnamed(&event.key()) {
            self.typing.selection_in.take_if(|_| !matches!(key, Key::Press(_)));
            self.note_character(&origin, matches!(key, Key::Edits { character: Some(_), .. }).then(|| event.key()));
        }
        match key {
            Key::Nothing => {}
            // The page drew a list anew while the user typed an option's name, so the other letters go nowhere.
            Key::Press(key) if target.is_none() && key.chars().count() == 1 && self.typing.is_choosing() => {
                self.typing.chose = Date::now()
            }
            Key::Edits { character, is_deleting } => self.watch(&origin, character, is_deleting),
            Key::Scrolls => self.expect_scroll(event, origin),
            Key::Press(key) => self.report(Gesture::Press(key), target),
            Key::Walk(key) => self.report(Gesture::Walk(key), target),
            Key::Choose(option) => self.report(Gesture::Choose, Some(&option)),
            Key::PressUnlessItEdits(key) => {
                self.typing.held_key = Some(self.observe(Gesture::Press(key), target));
                if roles::is_editor(&origin) {
                    self.watch(&origin, None, false);
                }
                // Wait long enough for an edit, which happens in the key event's own task, but not for
                // a form's response.
                later(10, Recorder::flush_typing);
            }
        }
    }

    pub(super) fn key_up(&mut self, _: &Event, _: Element) {
        self.flush_typing();
        (self.typing.key_down, self.typing.is_pressed) = (None, false);
    }

    pub(super) fn before_input(&mut self, _: &Event, origin: Element) {
        if self.typing.edit.is_none() && !self.typing.is_pressed {
            self.watch(&origin, None, true);
        }
    }

    pub(super) fn input(&mut self, _: &Event, origin: Element) {
        if fields::takes_files(&origin) {
            return self.chose_files(&origin);
        }
        // A code editor draws a key only later, and `watch` has arranged to read it then.
        if code_editor::frame(&origin).is_some() {
            return;
        }
        let Some(field) = field_of(&origin).filter(|field| !(self.typing.is_pressed && roles::is_editor(field))) else {
            return;
        };
        if self.is_edited_by_a_button(&field) {
            self.typing.edited_by_page = Some(field);
            return later(30, Recorder::check_edit_by_page);
        }
        let value = fields::value(&field).unwrap_or_default();
        self.typing.held_key = None;
        if let Some(edit) = self.typing.edit.as_mut().filter(|edit| edit.field == field) {
            edit.character = None;
            // A formatting command fires `input` without changing the text, and is not typing.
            if std::mem::replace(&mut edit.value, value.clone()) == value && roles::is_editor(&field) {
                return;
            }
        }
        self.filled(&field, value);
    }

    /// A toolbar's button edits through `execCommand`, whose `input` event is trusted but follows no `beforeinput`.
    fn is_edited_by_a_button(&self, field: &Element) -> bool {
        let is_without_input = self.typing.edit.is_none() && self.typing.key_down.is_none();
        let follows_a_click = Date::now() - self.pointer.left_clicked < BUTTON_EDIT_MS;
        is_without_input && follows_a_click && self.typing.selection_in.as_ref() == Some(field)
    }

    /// A `fill` would type the button's result, and so hide a button that no longer works.
    fn check_edit_by_page(&mut self) {
        let Some(field) = self.typing.edited_by_page.take() else { return };
        self.check_value(&field);
    }

    /// Adds a check of what the field holds now.
    pub(super) fn check_value(&mut self, field: &Element) {
        let value = fields::value(field).filter(|_| field.is_connected() && !fields::is_secret(field));
        value.into_iter().for_each(|value| self.report(Gesture::Picked(Picked::Value(value)), Some(field)));
    }

    /// Reports a submit only if it came from a key that has no step, such as Go on an on-screen keyboard. A click or
    /// key with a step needs no other, and a script that submits will do so again in replay.
    pub(super) fn submit(&mut self, _: &Event, form: Element) {
        self.flush_typing();
        if self.typing.key_down == Some(false) {
            self.report(Gesture::Submit, Some(&form));
        }
    }

    /// Reports what the last key turned out to do.
    pub(super) fn flush_typing(&mut self) {
        let edit = self.typing.edit.as_mut().filter(|edit| edit.field.is_connected());
        let changed = edit.and_then(|edit| {
            let value = fields::value(&edit.field).filter(|value| *value != edit.value)?;
            edit.value = value.clone();
            Some((edit.field.clone(), edit.character.take(), edit.is_deleting, value))
        });
        match changed {
            // The page emptied the field, as when a comma creates a tag or Enter sends a chat message.
            Some((field, character, false, value)) if value.is_empty() => {
                self.emit_non_step(Gesture::Taken, Some(&field));
                if let Some(character) = character.filter(|_| !fields::is_secret(&field)) {
                    self.report(Gesture::Press(character), Some(&field));
                }
            }
            Some((field, .., value)) => {
                self.typing.held_key = None;
                self.filled(&field, value);
            }
            None => {}
        }
        if let Some(observation) = self.typing.held_key.take() {
            self.send(observation);
        }
    }

    /// Adds a key to what was typed into the field. After any other key than a character, that is no longer known.
    fn note_character(&mut self, field: &Element, character: Option<String>) {
        let is_replaced = || {
            let value = fields::value(field).unwrap_or_default();
            let has_content = |text: &str| text.contains(|c: char| c.is_alphanumeric() && c != '0');
            around_selection(field, &value).is_some_and(|(before, _, after)| !has_content(&(before + &after)))
        };
        let earlier = self.typing.typed.take().filter(|(own, _)| own == field).map(|(_, text)| text);
        self.typing.typed = character.and_then(|character| {
            Some((field.clone(), earlier.or_else(|| is_replaced().then(String::new))? + &character))
        });
    }

    fn watch(&mut self, origin: &Element, character: Option<String>, is_deleting: bool) {
        let Some(field) = field_of(origin).filter(|field| fields::entry(field) == Some(Entry::Keys)) else { return };
        let value = fields::value(&field).unwrap_or_default();
        if roles::is_editor(&field) && self.typing.base.as_ref().is_none_or(|(editor, _)| *editor != field) {
            self.typing.base = Some((field.clone(), value.clone()));
        }
        self.typing.edit = Some(Edit { field, value, character, is_deleting });
        later(30, Recorder::flush_typing);
    }

    fn filled(&mut self, field: &Element, value: String) {
        if let Some(boxes) = code_boxes::row_of(field) {
            let code: String = boxes.iter().filter_map(fields::value).collect();
            return self.report(Gesture::FillSecret(self.options.trace(&code).of_a_code()), boxes.first());
        }
        // Record only the appended text, because retyping everything would lose the formatting of the existing content.
        let base = self.typing.base.as_ref().filter(|(editor, base)| editor == field && !base.is_empty());
        let added = base.and_then(|(_, base)| value.strip_prefix(base)).filter(|added| !added.is_empty());
        let typed = self.typing.typed.clone().filter(|(own, typed)| own == field && is_formatted(typed, &value));
        let gesture = match added {
            _ if fields::entry(field) == Some(Entry::List) => {
                self.typing.chose = Date::now();
                Gesture::Select(fields::chosen(field))
            }
            _ if !value.is_empty() && dom::is(field, "[autocomplete*=one-time-code i]") => {
                Gesture::FillSecret(self.options.trace(&value).of_a_code())
            }
            _ if !value.is_empty() && fields::is_secret(field) => Gesture::FillSecret(self.options.trace(&value)),
            Some(added) => Gesture::Append(added.to_owned()),
            None => Gesture::Fill(typed.as_ref().map_or(&value, |(_, typed)| typed).clone()),
        };
        let is_at_the_end = around_selection(field, &value).is_some_and(|(before, ..)| before == value);
        self.typing.selection_in = Some(field.clone()).filter(|field| is_at_the_end && dom::is(field, "textarea"));
        let has_become = typed.is_some() && matches!(gesture, Gesture::Fill(_));
        self.report(gesture, Some(field));
        if has_become {
            self.emit_non_step(Gesture::Became(value), Some(field));
        }
        self.watch_field(field);
    }
}

/// Whether the gesture only takes the caret to another of a code's boxes, which the step that types the code does too.
pub(super) fn only_moves_in_a_code(observation: &Observation, element: &Element) -> bool {
    let place = || {
        let boxes = code_boxes::row_of(element).filter(|_| handles::number(element) == observation.element)?;
        Some((boxes.iter().position(|it| it == element)?, boxes.len()))
    };
    match &observation.gesture {
        Gesture::Click { .. } => place().is_some_and(|(index, _)| index > 0),
        Gesture::Press(key) if key == "Tab" => place().is_some_and(|(index, count)| index + 1 < count),
        Gesture::Press(key) => key != "Enter" && place().is_some(),
        _ => false,
    }
}

/// Whether the value is the typed number with the page's own signs. Typing such a value again may give another one.
fn is_formatted(typed: &str, value: &str) -> bool {
    let mut shown = value.chars();
    let is_kept = typed.chars().filter(char::is_ascii_digit).all(|digit| shown.any(|it| it == digit));
    has_digit(typed) && is_kept && value.to_lowercase() != typed.to_lowercase()
}

fn field_of(origin: &Element) -> Option<Element> {
    dom::self_and_ancestors(origin).find(|outer| fields::entry(outer).is_some())
}
