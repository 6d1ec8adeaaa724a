//! Keys and chords by the names that pages see, and where each key is on a US keyboard.

use std::sync::LazyLock;

/// Keys that go down in order and come up in reverse, such as `Control+Shift+K`.
#[derive(Clone, Debug, PartialEq)]
pub struct Chord(Vec<Key>);

/// The fields are those of a `KeyboardEvent`: <https://www.w3.org/TR/uievents/#interface-keyboardevent>.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    /// `key`, such as `a` or `Enter`.
    pub name: String,
    /// The physical key, such as `KeyA`. It is empty for a character that has no place in the table.
    pub code: String,
    /// The Windows virtual-key code, or 0.
    pub key_code: i64,
    /// What it types.
    pub text: Option<String>,
}

/// Keys whose `key` and `code` are the same.
#[rustfmt::skip]
const PLAIN: [(&str, i64); 32] = [
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Escape", 27), ("Insert", 45), ("Delete", 46), ("ContextMenu", 93),
    ("PageUp", 33), ("PageDown", 34), ("End", 35), ("Home", 36),
    ("ArrowLeft", 37), ("ArrowUp", 38), ("ArrowRight", 39), ("ArrowDown", 40),
    ("CapsLock", 20), ("NumLock", 144), ("ScrollLock", 145), ("AltGraph", 225), ("PrintScreen", 44), ("Pause", 19),
    ("Help", 6), ("Convert", 28), ("NonConvert", 29), ("Select", 41), ("Power", 0), ("Eject", 0),
    ("AudioVolumeMute", 173), ("AudioVolumeDown", 174), ("AudioVolumeUp", 175), ("MediaStop", 178),
    ("MediaPlayPause", 179),
];

/// `key`, `code` and key code. Where two share a name, the first is the one that the name stands for.
#[rustfmt::skip]
const OTHERS: [(&str, &str, i64); 38] = [
    ("Shift", "ShiftLeft", 16), ("Shift", "ShiftRight", 16), ("Control", "ControlLeft", 17),
    ("Control", "ControlRight", 17), ("Alt", "AltLeft", 18), ("Alt", "AltRight", 18), ("Meta", "MetaLeft", 91),
    ("Meta", "MetaRight", 92), ("MediaTrackNext", "MediaTrackNext", 176),
    ("MediaTrackPrevious", "MediaTrackPrevious", 177), ("Cancel", "Abort", 3), ("Execute", "Open", 43),
    ("CrSel", "Props", 247), ("Accept", "", 30), ("ModeChange", "", 31), ("Print", "", 42), ("Attn", "", 246),
    ("ExSel", "", 248), ("EraseEof", "", 249), ("Play", "", 250), ("ZoomOut", "", 251), (" ", "Space", 32),
    // The number pad with NumLock off.
    ("Insert", "Numpad0", 45), ("End", "Numpad1", 35), ("ArrowDown", "Numpad2", 40), ("PageDown", "Numpad3", 34),
    ("ArrowLeft", "Numpad4", 37), ("Clear", "Numpad5", 12), ("ArrowRight", "Numpad6", 39), ("Home", "Numpad7", 36),
    ("ArrowUp", "Numpad8", 38), ("PageUp", "Numpad9", 33), ("\0", "NumpadDecimal", 46), ("*", "NumpadMultiply", 106),
    ("+", "NumpadAdd", 107), ("-", "NumpadSubtract", 109), ("/", "NumpadDivide", 111), ("=", "NumpadEqual", 187),
];

/// The characters of each punctuation key, without Shift and with it.
#[rustfmt::skip]
const PUNCTUATION: [(&str, &str, i64); 11] = [
    (";:", "Semicolon", 186), ("=", "Equal", 187), (",<", "Comma", 188), ("-_", "Minus", 189), (".>", "Period", 190),
    ("/?", "Slash", 191), ("`~", "Backquote", 192), ("[{", "BracketLeft", 219), ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221), ("'\"", "Quote", 222),
];
const DIGITS: [&str; 10] = ["0)", "1!", "2@", "3#", "4$", "5%", "6^", "7&", "8", "9("];

static US_LAYOUT: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let mut keys = Vec::new();
    let mut add_characters = |characters: &str, code: &str, key_code: i64| {
        keys.extend(characters.chars().map(|character| Key::new(&character.to_string(), code, key_code)));
    };
    for (digit, characters) in (0..).zip(DIGITS) {
        add_characters(characters, &format!("Digit{digit}"), 48 + digit);
    }
    for (key_code, letter) in (65..).zip('A'..='Z') {
        add_characters(&format!("{}{letter}", letter.to_ascii_lowercase()), &format!("Key{letter}"), key_code);
    }
    PUNCTUATION.into_iter().for_each(|(characters, code, key_code)| add_characters(characters, code, key_code));
    keys.extend((1..=24).map(|number| Key::new(&format!("F{number}"), &format!("F{number}"), 111 + number)));
    keys.extend(PLAIN.map(|(name, key_code)| Key::new(name, name, key_code)));
    keys.extend(OTHERS.map(|(name, code, key_code)| Key::new(name, code, key_code)));
    keys
});

impl Chord {
    /// The error is the part that names no key.
    pub fn parse(chord: &str) -> Result<Chord, String> {
        // The last key may be the plus sign itself.
        let (modifiers, last) = match chord.strip_suffix('+') {
            Some(rest) if rest.is_empty() || rest.ends_with('+') => (rest, "+"),
            _ => chord.rsplit_once('+').unwrap_or(("", chord)),
        };
        let names = modifiers.split('+').filter(|name| !name.is_empty()).chain([last]);
        names.map(|name| Key::named(name).ok_or_else(|| name.to_owned())).collect::<Result<_, _>>().map(Chord)
    }

    /// One key. Punctuation is sent without a physical key, so that a remote desktop's web client goes by the
    /// character and not by its place on a US keyboard.
    pub fn single(name: &str) -> Option<Chord> {
        let key = Key::named(name)?;
        let is_punctuation = name.len() == 1 && name.contains(|character: char| character.is_ascii_punctuation());
        Some(Chord(vec![if is_punctuation { Key::new(&key.name, "", 0) } else { key }]))
    }

    pub fn keys(&self) -> &[Key] {
        &self.0
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|key| key.name.clone()).collect()
    }
}

impl Key {
    /// Takes a character, a `key`, a `code` or a common short name such as `Ctrl`, in any letter case.
    pub fn named(name: &str) -> Option<Key> {
        let name = match name.to_lowercase().as_str() {
            "ctrl" => "Control",
            "cmd" | "command" => "Meta",
            "esc" => "Escape",
            "return" => "Enter",
            "space" => " ",
            "" => return None,
            _ => name,
        };
        if let [character] = name.chars().collect::<Vec<_>>()[..] {
            return Some(Key::for_character(character));
        }
        let by_name = main_keys().find(|key| key.name.eq_ignore_ascii_case(name));
        by_name.or_else(|| US_LAYOUT.iter().find(|key| key.code.eq_ignore_ascii_case(name))).cloned()
    }

    /// A character that a US keyboard lacks is still sent as a key, as it would be from another layout.
    pub fn for_character(character: char) -> Key {
        let name = character.to_string();
        main_keys().find(|key| key.name == name).cloned().unwrap_or_else(|| Key::new(&name, "", 0))
    }

    fn new(name: &str, code: &str, key_code: i64) -> Key {
        let text = if name == "Enter" { Some("\r") } else { Some(name).filter(|name| name.chars().count() == 1) };
        Key { name: name.to_owned(), code: code.to_owned(), key_code, text: text.map(str::to_owned) }
    }
}

fn main_keys() -> impl Iterator<Item = &'static Key> {
    US_LAYOUT.iter().filter(|key| !key.code.starts_with("Numpad"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_are_read_as_people_write_them() {
        let names = |chord| Chord::parse(chord).map(|chord| chord.names().join(" "));
        assert_eq!(names("ctrl+shift+K").unwrap(), "Control Shift K");
        assert_eq!(names("Control++").unwrap(), "Control +");
        assert_eq!(names("+").unwrap(), "+");
        assert_eq!(names("enter").unwrap(), "Enter");
        assert_eq!(names("Control+Entr"), Err("Entr".to_owned()));
        assert!(names("").is_err());
    }

    #[test]
    fn a_key_has_its_place_and_its_text() {
        for (written, name, code, key_code, text) in [
            ("A", "A", "KeyA", 65, Some("A")),
            ("keyq", "q", "KeyQ", 81, Some("q")),
            ("?", "?", "Slash", 191, Some("?")),
            ("f12", "F12", "F12", 123, None),
            ("Return", "Enter", "Enter", 13, Some("\r")),
            ("Home", "Home", "Home", 36, None),
            ("Numpad7", "Home", "Numpad7", 36, None),
            ("é", "é", "", 0, Some("é")),
        ] {
            let key = Key::named(written).unwrap();
            assert_eq!((&*key.name, &*key.code, key.key_code, key.text.as_deref()), (name, code, key_code, text));
        }
    }
}
