//! Converts the older tools' ways to name keys.

use surefoot_core::flow::{reference, rewrite_script};

use super::names;
use crate::selenium::source::Command;

/// Selenese sends a key's three events with a command each, whereas a flow's `press` sends them all.
pub fn is_same_stroke(before: Option<&Command>, command: &Command) -> bool {
    let phase =
        |it: &Command| ["keydown", "keypress", "keyup"].iter().position(|name| *name == names::plain(&it.command).0);
    before.is_some_and(|before| {
        phase(before).is_some()
            && phase(before) < phase(command)
            && (&before.target, &before.value) == (&command.target, &command.value)
    })
}

/// Selenese gives a key as its character, or as its code after an optional backslash.
pub fn key(written: &str) -> Result<String, String> {
    let code = written.trim_start_matches('\\').parse::<u8>().ok().filter(|_| written.len() > 1);
    Ok(match code {
        None if written.chars().count() == 1 => written.to_owned(),
        Some(8) => "Backspace".to_owned(),
        Some(9) => "Tab".to_owned(),
        Some(13) => "Enter".to_owned(),
        Some(27) => "Escape".to_owned(),
        Some(32) => "Space".to_owned(),
        Some(arrow @ 37..=40) => format!("Arrow{}", ["Left", "Up", "Right", "Down"][usize::from(arrow - 37)]),
        Some(code) if code.is_ascii_alphanumeric() => char::from(code).to_string(),
        _ => return Err(format!("\"{written}\" is no key that can be converted. Use `sendKeys`.")),
    })
}

/// The key that a command such as `shiftkeydown` names.
pub fn modifier(command: &str) -> String {
    let mut keys = ["Shift", "Control", "Alt", "Meta"].into_iter();
    keys.find(|key| command.starts_with(&key.to_lowercase())).unwrap_or_default().to_owned()
}

/// Rewrites `${KEY_CTRL+KEY_A}` as Selenium's `${KEY_CTRL}a${KEY_NULL}`. UI.Vision accepts keys in any letter case.
pub fn in_seleniums_form(text: &str) -> String {
    rewrite_script(text, |name| {
        let name = Some(name.to_uppercase()).filter(|name| name.starts_with("KEY_"))?;
        let one = |key: &str| match key.trim_start_matches("KEY_") {
            sign if sign.len() == 1 => sign.to_lowercase(),
            "WIN" => reference("KEY_META"),
            _ => reference(key),
        };
        Some(name.split('+').map(one).chain(name.contains('+').then(|| reference("KEY_NULL"))).collect())
    })
}
