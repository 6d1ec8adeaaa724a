//! Maps key names to X11 key symbols, which do not depend on the keyboard layout.

use xkeysym::Keysym;

/// The keys that are not characters, by their DOM `KeyboardEvent.key` names.
const NAMED: [(&str, Keysym); 21] = [
    ("Enter", Keysym::Return),
    ("Tab", Keysym::Tab),
    ("Escape", Keysym::Escape),
    ("Backspace", Keysym::BackSpace),
    ("Delete", Keysym::Delete),
    ("Insert", Keysym::Insert),
    ("Home", Keysym::Home),
    ("End", Keysym::End),
    ("PageUp", Keysym::Page_Up),
    ("PageDown", Keysym::Page_Down),
    ("ArrowLeft", Keysym::Left),
    ("ArrowRight", Keysym::Right),
    ("ArrowUp", Keysym::Up),
    ("ArrowDown", Keysym::Down),
    ("ContextMenu", Keysym::Menu),
    ("Shift", Keysym::Shift_L),
    ("Control", Keysym::Control_L),
    ("Alt", Keysym::Alt_L),
    ("Meta", Keysym::Super_L),
    ("Enter", Keysym::KP_Enter),
    ("Tab", Keysym::ISO_Left_Tab),
];

/// An X11 key symbol, which is also what VNC sends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key(pub(crate) Keysym);

impl Key {
    /// Looks up a key. `name` is a single character or a DOM key name such as `Enter` or `F5`.
    pub fn named(name: &str) -> Option<Key> {
        let function = name.strip_prefix('F').and_then(|number| number.parse::<u32>().ok());
        Some(Key(match name.chars().collect::<Vec<_>>()[..] {
            ['\n'] => Keysym::Return,
            ['\t'] => Keysym::Tab,
            [character] => Some(Keysym::from_char(character)).filter(|symbol| *symbol != Keysym::NoSymbol)?,
            _ => match function.filter(|number| (1..=24).contains(number)) {
                Some(number) => Keysym::new(Keysym::F1.raw() + number - 1),
                None => NAMED.iter().find(|(known, _)| *known == name)?.1,
            },
        }))
    }

    pub fn name(self) -> Option<String> {
        let named = NAMED.iter().find(|(_, symbol)| *symbol == self.0).map(|(name, _)| (*name).to_owned());
        let function = || self.0.is_function_key().then(|| format!("F{}", self.0.raw() - Keysym::F1.raw() + 1));
        named
            .or_else(function)
            .or_else(|| self.0.key_char().filter(|character| !character.is_control()).map(String::from))
    }
}
