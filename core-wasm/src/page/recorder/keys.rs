//! Which keys are steps of their own, and which are only part of typing or moving about.

use web_sys::{Element, KeyboardEvent};

use crate::page::{dom, fields};
use crate::probe::Entry;

pub enum Key {
    Nothing,
    Scrolls,
    Press(String),
    PressUnlessItEdits(String),
}

pub fn interpret(event: &KeyboardEvent, focused: &Element) -> Key {
    let key = event.key();
    let is_unnamed = matches!(key.as_str(), "" | "Unidentified" | "Process" | "Dead");
    let is_modifier =
        matches!(key.as_str(), "Shift" | "Control" | "Alt" | "AltGraph" | "Meta" | "CapsLock" | "NumLock");
    if is_unnamed || is_modifier || event.is_composing() || event.key_code() == 229 {
        return Key::Nothing;
    }
    let entry = fields::entry(focused);
    let is_character = key.chars().count() == 1;
    // AltGr, which Windows reports as Control and Alt, and a Mac's Option key type characters.
    let types = is_character && entry.is_some() && (event.alt_key() || event.get_modifier_state("AltGraph"));
    let is_chord = (event.ctrl_key() || event.meta_key() || event.alt_key()) && !types;
    let name = chord(event, &key, is_chord || !is_character);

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
        // A chord in a password field could be a mistyped part of the password.
        let is_private = is_character && fields::is_secret(focused);
        return if (edits && entry.is_some()) || is_browsers || is_private { Key::Nothing } else { Key::Press(name) };
    }
    let is_native_toggle = dom::is(focused, "input[type=checkbox i], input[type=radio i]");
    let clicks_by_itself =
        dom::is(focused, "button, summary, input:is([type=submit i], [type=button i], [type=reset i], [type=image i])");
    let is_plain = dom::is(
        focused,
        "html, body, a, button, summary, :not([role], [tabindex], input, select, textarea, [contenteditable])",
    ) && !focused.has_attribute("role");
    match key.as_str() {
        "Enter" if clicks_by_itself || dom::is(focused, "a[href], select") => Key::Nothing,
        "Enter" if dom::is(focused, "textarea, [contenteditable]") => Key::PressUnlessItEdits(name),
        "Enter" | "Escape" => Key::Press(name),
        // Every step names its own target, so Tab matters only where leaving a field commits it.
        "Tab" if entry == Some(Entry::Keys) && fields::value(focused).is_some_and(|value| !value.is_empty()) => {
            Key::Press(name)
        }
        "Tab" | "F5" | "F11" | "F12" => Key::Nothing,
        " " if clicks_by_itself || is_native_toggle => Key::Nothing,
        _ if key.len() > 1 && key.starts_with('F') => Key::Press(name),
        // In a one-line field these walk a list of suggestions.
        "ArrowUp" | "ArrowDown" if entry == Some(Entry::Keys) && dom::is(focused, "input") => {
            Key::PressUnlessItEdits(name)
        }
        _ if entry.is_some() || is_native_toggle => Key::Nothing,
        " " | "ArrowUp" | "ArrowDown" | "PageUp" | "PageDown" | "Home" | "End"
            if is_plain && !dom::is(focused, "[aria-haspopup]") =>
        {
            Key::Scrolls
        }
        _ => Key::Press(name),
    }
}

/// Such as `Control+Shift+K`. Shift alone is already in the character that it made.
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
