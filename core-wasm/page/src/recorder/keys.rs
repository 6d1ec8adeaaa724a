//! Decides which key presses become steps, and which are only part of typing or moving the focus.

use surefoot_core::escape::css_attribute;
use surefoot_core::probe::Entry;
use surefoot_core::recording::selects_text;
use web_sys::{Element, KeyboardEvent};

use crate::{code_editor, dom, fields, roles};

const OPTIONS: &str = "[role=option], [role=menuitem]";

pub enum Key {
    Nothing,
    /// The key may change the field's value.
    Edits {
        character: Option<String>,
        is_deleting: bool,
    },
    Scrolls,
    Press(String),
    /// The key moves through the options of an open list.
    Walk(String),
    /// The key chooses this option.
    Choose(Element),
    PressUnlessItEdits(String),
}

pub fn interpret(event: &KeyboardEvent, focused: &Element) -> Key {
    let key = event.key();
    if is_modifier_or_unnamed(&key) || event.is_composing() || event.key_code() == 229 {
        return Key::Nothing;
    }
    let entry = fields::entry(focused);
    let is_character = key.chars().count() == 1;
    // AltGr, which Windows reports as Control and Alt, and a Mac's Option key type characters.
    let types = is_character && entry.is_some() && (event.alt_key() || event.get_modifier_state("AltGraph"));
    let is_chord = (event.ctrl_key() || event.meta_key() || event.alt_key()) && !types;
    let name = chord(event, &key, is_chord || !is_character);

    // In an editor, selecting text is a step, because the next formatting command applies to the selection.
    let is_a_text_area = dom::is(focused, "textarea") && !code_editor::takes_code(focused);
    if (roles::is_editor(focused) || is_a_text_area) && selects_text(&name) {
        return Key::Press(name);
    }
    // Where only a part of the code is drawn, its text cannot be read, so each key is a step.
    if code_editor::frame(focused).is_some_and(|frame| !code_editor::is_whole(&frame)) {
        return Key::Press(name);
    }
    if is_chord {
        let edits = matches!(
            key.to_lowercase().as_str(),
            "a" | "c" | "v" | "x" | "y" | "z" | "backspace" | "delete" | "home" | "end" | "insert"
        ) || key.starts_with("Arrow");
        // The browser's own shortcuts do nothing when they are replayed into a page.
        let is_browsers = matches!(
            name.as_str(),
            "Control+r" | "Meta+r" | "Control+l" | "Meta+l" | "Alt+ArrowLeft" | "Alt+ArrowRight" | "Alt+Tab"
        );
        // A shortcut in a secret field is not recorded, because it could be a mistyped character of the secret.
        let is_private = is_character && fields::is_secret(focused);
        return match edits && entry.is_some() {
            true => Key::Edits { character: None, is_deleting: true },
            false if is_browsers || is_private => Key::Nothing,
            false => Key::Press(name),
        };
    }
    let is_native_toggle = dom::is(focused, "input[type=checkbox i], input[type=radio i]");
    let clicks_by_itself =
        dom::is(focused, "button, summary, input:is([type=submit i], [type=button i], [type=reset i], [type=image i])");
    let is_plain = dom::is(
        focused,
        "html, body, a, button, summary, :not([role], [tabindex], input, select, textarea, [contenteditable])",
    ) && !focused.has_attribute("role");
    let option = active_option(focused);
    let is_in_list = option.is_some() || dom::is(focused, "[role=combobox][aria-expanded=true]");
    if let Some(option) = option.filter(|_| name == "Enter" || (name == "Space" && entry.is_none())) {
        return Key::Choose(option);
    }
    match key.as_str() {
        "ArrowUp" | "ArrowDown" if is_in_list => Key::Walk(name),
        _ if is_in_list && entry.is_none() && (is_character || matches!(key.as_str(), "Home" | "End")) => {
            Key::Walk(name)
        }
        "Enter" if clicks_by_itself || dom::is(focused, "a[href], select") => Key::Nothing,
        // A line break in typed text is replayed as plain Enter, so Shift+Enter needs a step of its own.
        "Enter" if event.shift_key() && (roles::is_editor(focused) || code_editor::takes_code(focused)) => {
            Key::Press(name)
        }
        "Enter" | "Tab" if code_editor::frame(focused).is_some() => Key::Edits { character: None, is_deleting: false },
        "Enter" if dom::is(focused, "textarea") || roles::is_editor(focused) => Key::PressUnlessItEdits(name),
        "Enter" | "Escape" => Key::Press(name),
        // Every step has its own target, so Tab is recorded only where it commits a field's value by leaving the field.
        "Tab" if entry == Some(Entry::Keys) && fields::value(focused).is_some_and(|value| !value.is_empty()) => {
            Key::Press(name)
        }
        "Tab" | "F5" | "F11" | "F12" => Key::Nothing,
        " " if clicks_by_itself || is_native_toggle => Key::Nothing,
        _ if key.len() > 1 && key.starts_with('F') => Key::Press(name),
        // In a single-line field, these keys move through a list of suggestions.
        "ArrowUp" | "ArrowDown" if entry == Some(Entry::Keys) && dom::is(focused, "input") => {
            Key::PressUnlessItEdits(name)
        }
        "Backspace" | "Delete" if entry.is_some() => Key::Edits { character: None, is_deleting: true },
        _ if entry.is_some() && is_character => Key::Edits { character: Some(name), is_deleting: false },
        _ if entry.is_some() || is_native_toggle => Key::Nothing,
        " " | "ArrowUp" | "ArrowDown" | "PageUp" | "PageDown" | "Home" | "End"
            if is_plain && !dom::is(focused, "[aria-haspopup]") =>
        {
            Key::Scrolls
        }
        _ => Key::Press(name),
    }
}

/// Whether the key has no name, or only changes what other keys do.
pub fn is_modifier_or_unnamed(key: &str) -> bool {
    let is_unnamed = matches!(key, "" | "Unidentified" | "Process" | "Dead");
    is_unnamed || matches!(key, "Shift" | "Control" | "Alt" | "AltGraph" | "Meta" | "CapsLock" | "NumLock")
}

/// Returns the option of a custom list that has the keyboard focus, directly or through `aria-activedescendant`.
fn active_option(focused: &Element) -> Option<Element> {
    let pointed = focused.get_attribute("aria-activedescendant").filter(|id| !id.is_empty());
    let pointed =
        pointed.and_then(|id| dom::select(&focused.get_root_node(), &css_attribute("id", &id)).into_iter().next());
    Some(pointed.unwrap_or_else(|| focused.clone()))
        .filter(|option| dom::is(option, OPTIONS) && dom::is_visible(option))
}

/// Returns the key's name with its modifiers, such as `Control+Shift+K`. Pass false for `names_shift` when the
/// character already reflects Shift.
fn chord(event: &KeyboardEvent, key: &str, names_shift: bool) -> String {
    let held = [
        ("Control+", event.ctrl_key()),
        ("Alt+", event.alt_key()),
        ("Meta+", event.meta_key()),
        ("Shift+", event.shift_key() && names_shift),
    ];
    let modifiers: String = held.into_iter().filter_map(|(name, is_held)| is_held.then_some(name)).collect();
    modifiers + if key == " " { "Space" } else { key }
}
