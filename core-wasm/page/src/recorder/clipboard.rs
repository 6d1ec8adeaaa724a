//! Records copying and pasting, so that a replay pastes this run's text and not the recorded one.

use js_sys::{Date, Reflect};
use surefoot_core::probe::{Entry, Purpose};
use surefoot_core::recording::{Gesture, Observation};
use surefoot_core::words::{fold, has_digit};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlInputElement};

use super::state::Recorder;
use crate::{describe, dom, fields, handles, roles};

/// A longer text is not stored in a variable.
const LONGEST_TEXT: usize = 500;
/// A change of the clipboard within this time after a click was made by the page.
const REACTION_WINDOW_MS: f64 = 2000.0;

impl Recorder {
    pub(super) fn copy(&mut self, _: &Event, origin: Element) {
        // A script copies while it handles a click. The user does it with a key, or later from a menu.
        if self.typing.key_down.is_none() && Date::now() - self.pointer.left_clicked < REACTION_WINDOW_MS {
            return self.emit_non_step(Gesture::PageCopied, None);
        }
        self.pointer.left_clicked = 0.0;
        let Some((element, whole, text)) = selection(&origin) else { return };
        let Some((before, after)) = whole.split_once(&text).filter(|_| !text.is_empty()) else { return };
        if whole.len() <= LONGEST_TEXT && !fields::is_secret(&element) {
            let target = describe::target(&self.options.reader(Purpose::ReadText), &element);
            let gesture = Gesture::Copied { pattern: (text != whole).then(|| pattern(before, &text, after)), text };
            self.send(Observation::new(gesture, Some(target), handles::number(&element), Date::now()));
        }
    }

    pub(super) fn clipboard_changed(&mut self) {
        if Date::now() - self.pointer.left_clicked < REACTION_WINDOW_MS {
            self.emit_non_step(Gesture::PageCopied, None);
        }
    }

    pub(super) fn paste(&mut self, event: &Event, origin: Element) {
        self.before_input(event, origin.clone());
        self.typing.typed = None;
        let field = dom::self_and_ancestors(&origin).find(|outer| fields::entry(outer) == Some(Entry::Keys));
        let Some((field, value)) = field.and_then(|field| fields::value(&field).map(|value| (field, value))) else {
            return;
        };
        let kept = match around_selection(&field, &value) {
            Some((.., after)) if !after.is_empty() => return,
            Some((before, selected, _)) if !selected.is_empty() && !fields::is_secret(&field) => Some(before),
            _ => None,
        };
        let observation = self.observe(Gesture::Pasting { kept }, Some(&field));
        self.emit(&observation);
    }
}

/// Splits a plain field's value into what is before, in and after its selection.
pub fn around_selection(field: &Element, value: &str) -> Option<(String, String, String)> {
    let input = dom::is(field, "input, textarea").then(|| field.unchecked_ref::<HtmlInputElement>())?;
    let units: Vec<u16> = value.encode_utf16().collect();
    let end = |name: &str| Some((Reflect::get(input, &name.into()).ok()?.as_f64()? as usize).min(units.len()));
    let (start, end) = (end("selectionStart")?, end("selectionEnd")?);
    let [before, selected, after] = [&units[..start], &units[start..end], &units[end..]].map(String::from_utf16_lossy);
    Some((before, selected, after))
}

/// The element that holds the selection, its whole text, and the selected text.
fn selection(origin: &Element) -> Option<(Element, String, String)> {
    if let Some(value) = fields::value(origin).filter(|_| dom::is(origin, "input, textarea")) {
        let (_, selected, _) = around_selection(origin, &value)?;
        return Some((origin.clone(), value, selected));
    }
    let text = fold(&String::from(dom::window().get_selection().ok()??.to_string()));
    let element = dom::self_and_ancestors(origin).take(4).find(|it| fields::read(it).text.contains(&text))?;
    (!roles::is_editor(&element)).then(|| (element.clone(), fields::read(&element).text, text))
}

/// A regular expression that picks the text out by the word on each side of it.
fn pattern(before: &str, text: &str, after: &str) -> String {
    let literal = |word: &str| match has_digit(word) {
        true => r"\S+".to_owned(),
        false => {
            word.chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])).collect()
        }
    };
    let gap = |has_one: bool| if has_one { r"\s+" } else { "" };
    let start = before.split_whitespace().last().map_or("^".to_owned(), literal) + gap(before.ends_with(' '));
    let end = gap(after.starts_with(' ')).to_owned() + &after.split_whitespace().next().map_or("$".to_owned(), literal);
    format!("{start}({}){end}", if text.contains(' ') { ".+?" } else { r"\S+?" })
}
