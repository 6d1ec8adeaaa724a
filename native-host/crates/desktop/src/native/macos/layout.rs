//! macOS's keys: their names, and those that type a character.

/// The keys that are not characters: the DOM name, the enigo key and the rdev key. rdev knows some only by their codes.
pub const NAMED: &[(&str, enigo::Key, rdev::Key)] = &[
    ("Enter", enigo::Key::Return, rdev::Key::Return),
    ("Tab", enigo::Key::Tab, rdev::Key::Tab),
    ("Escape", enigo::Key::Escape, rdev::Key::Escape),
    ("Backspace", enigo::Key::Backspace, rdev::Key::Backspace),
    ("Delete", enigo::Key::Delete, rdev::Key::Unknown(117)),
    ("Home", enigo::Key::Home, rdev::Key::Unknown(115)),
    ("End", enigo::Key::End, rdev::Key::Unknown(119)),
    ("PageUp", enigo::Key::PageUp, rdev::Key::Unknown(116)),
    ("PageDown", enigo::Key::PageDown, rdev::Key::Unknown(121)),
    ("ArrowLeft", enigo::Key::LeftArrow, rdev::Key::LeftArrow),
    ("ArrowRight", enigo::Key::RightArrow, rdev::Key::RightArrow),
    ("ArrowUp", enigo::Key::UpArrow, rdev::Key::UpArrow),
    ("ArrowDown", enigo::Key::DownArrow, rdev::Key::DownArrow),
    ("Shift", enigo::Key::Shift, rdev::Key::ShiftLeft),
    ("Control", enigo::Key::Control, rdev::Key::ControlLeft),
    ("Alt", enigo::Key::Alt, rdev::Key::Alt),
    ("Meta", enigo::Key::Meta, rdev::Key::MetaLeft),
    ("F1", enigo::Key::F1, rdev::Key::F1),
    ("F2", enigo::Key::F2, rdev::Key::F2),
    ("F3", enigo::Key::F3, rdev::Key::F3),
    ("F4", enigo::Key::F4, rdev::Key::F4),
    ("F5", enigo::Key::F5, rdev::Key::F5),
    ("F6", enigo::Key::F6, rdev::Key::F6),
    ("F7", enigo::Key::F7, rdev::Key::F7),
    ("F8", enigo::Key::F8, rdev::Key::F8),
    ("F9", enigo::Key::F9, rdev::Key::F9),
    ("F10", enigo::Key::F10, rdev::Key::F10),
    ("F11", enigo::Key::F11, rdev::Key::F11),
    ("F12", enigo::Key::F12, rdev::Key::F12),
];

pub fn key_named(name: &str) -> Option<enigo::Key> {
    NAMED.iter().find(|(known, ..)| *known == name).map(|(_, key, _)| *key)
}

/// enigo finds a letter's key in the layout itself, but not the modifiers that a symbol needs.
pub fn keys_for(character: char) -> Option<Vec<enigo::Key>> {
    let (shift, key) = (character.is_uppercase().then_some(enigo::Key::Shift), character.to_ascii_lowercase());
    (key.is_ascii_alphabetic() || key == ' ').then(|| shift.into_iter().chain([enigo::Key::Unicode(key)]).collect())
}
