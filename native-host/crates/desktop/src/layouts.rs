//! Says which key of a remote machine's keyboard types a character, and whether it needs Shift or AltGr.

use surefoot_base::settings::Keyboard;
use xkeysym::Keysym;

use crate::keys::Key;

/// The PC scan codes of the keys that type characters: the four rows from the top, each from left to right. The key
/// beside Enter counts as the last of the third row.
const CHARACTER_KEYS: [std::ops::RangeInclusive<u16>; 7] =
    [0x29..=0x29, 0x02..=0x0d, 0x10..=0x1b, 0x1e..=0x28, 0x2b..=0x2b, 0x56..=0x56, 0x2c..=0x35];

/// The keys that are in the same place on every keyboard. `0xe0` marks an extended key.
const FIXED_KEYS: [(Keysym, u16); 23] = [
    (Keysym::space, 0x39),
    (Keysym::Return, 0x1c),
    (Keysym::Tab, 0x0f),
    (Keysym::Escape, 0x01),
    (Keysym::BackSpace, 0x0e),
    (Keysym::Delete, 0xe053),
    (Keysym::Insert, 0xe052),
    (Keysym::Home, 0xe047),
    (Keysym::End, 0xe04f),
    (Keysym::Page_Up, 0xe049),
    (Keysym::Page_Down, 0xe051),
    (Keysym::Left, 0xe04b),
    (Keysym::Right, 0xe04d),
    (Keysym::Up, 0xe048),
    (Keysym::Down, 0xe050),
    (Keysym::Menu, 0xe05d),
    (Keysym::Shift_L, 0x2a),
    (Keysym::Control_L, 0x1d),
    (Keysym::Alt_L, 0x38),
    (Keysym::Super_L, 0xe05b),
    (Keysym::ISO_Level3_Shift, 0xe038),
    (Keysym::F11, 0x57),
    (Keysym::F12, 0x58),
];
const F1: u16 = 0x3b;

pub struct Layout {
    /// The number by which Windows knows the layout.
    pub id: u32,
    /// What `CHARACTER_KEYS` type alone and with Shift. A space stands for a dead key, or for one that differs between
    /// Windows and X11.
    plain: &'static str,
    shifted: &'static str,
    /// Pairs of what a key types alone and what it types with AltGr.
    alt_gr: &'static str,
}

impl Layout {
    pub fn of(keyboard: Keyboard) -> Layout {
        let (id, plain, shifted, alt_gr) = match keyboard {
            Keyboard::Us => (
                0x409,
                "`1234567890-=qwertyuiop[]asdfghjkl;'\\ zxcvbnm,./",
                "~!@#$%^&*()_+QWERTYUIOP{}ASDFGHJKL:\"| ZXCVBNM<>?",
                "",
            ),
            Keyboard::Gb => (
                0x809,
                "`1234567890-=qwertyuiop[]asdfghjkl;'#\\zxcvbnm,./",
                "¬!\"£$%^&*()_+QWERTYUIOP{}ASDFGHJKL:@~|ZXCVBNM<>?",
                "4€",
            ),
            Keyboard::De => (
                0x407,
                " 1234567890ß qwertzuiopü+asdfghjklöä#<yxcvbnm,.-",
                "°!\"§$%&/()=? QWERTZUIOPÜ*ASDFGHJKLÖÄ'>YXCVBNM;:_",
                "2²3³7{8[9]0}ß\\q@e€+~<|mµ",
            ),
            Keyboard::Ch => (
                0x807,
                "§1234567890' qwertzuiopü asdfghjklöä$<yxcvbnm,.-",
                "°+\"*ç%&/()=? QWERTZUIOPè!ASDFGHJKLéà£>YXCVBNM;:_",
                "2@3#6¬7|8¢e€ü[ä{$}<\\",
            ),
            Keyboard::Fr => (
                0x40c,
                "²&é\"'(-è_çà)=azertyuiop $qsdfghjklmù*<wxcvbn,;:!",
                " 1234567890°+AZERTYUIOP £QSDFGHJKLM%µ>WXCVBN?./§",
                "\"#'{([-|_\\ç^à@)]=}e€$¤",
            ),
            Keyboard::Es => (
                0x40a,
                "º1234567890'¡qwertyuiop +asdfghjklñ ç<zxcvbnm,.-",
                "ª!\"·$%&/()=?¿QWERTYUIOP *ASDFGHJKLÑ Ç>ZXCVBNM;:_",
                "º\\1|2@3#6¬e€+]ç}",
            ),
            Keyboard::It => (
                0x410,
                "\\1234567890'ìqwertyuiopè+asdfghjklòàù<zxcvbnm,.-",
                "|!\"£$%&/()=?^QWERTYUIOPé*ASDFGHJKLç°§>ZXCVBNM;:_",
                "e€è[+]ò@à#",
            ),
        };
        Layout { id, plain, shifted, alt_gr }
    }

    /// The key's scan code, and the modifier to hold with it. Returns `None` if the layout lacks the key.
    pub fn position(&self, key: Key) -> Option<(u16, Option<Key>)> {
        if let Some((_, code)) = FIXED_KEYS.iter().find(|(symbol, _)| *symbol == key.0) {
            return Some((*code, None));
        }
        if (Keysym::F1..=Keysym::F10).contains(&key.0) {
            return Some((F1 + (key.0.raw() - Keysym::F1.raw()) as u16, None));
        }
        let character = key.0.key_char()?;
        let code = |row: &str, wanted: char| {
            row.chars().zip(CHARACTER_KEYS.into_iter().flatten()).find(|(it, _)| *it == wanted).map(|(_, code)| code)
        };
        let mut pairs = self.alt_gr.chars().step_by(2).zip(self.alt_gr.chars().skip(1).step_by(2));
        let plain = code(self.plain, character).map(|code| (code, None));
        plain.or_else(|| Some((code(self.shifted, character)?, Some(Key(Keysym::Shift_L))))).or_else(|| {
            let (base, _) = pairs.find(|(_, it)| *it == character)?;
            Some((code(self.plain, base)?, Some(Key(Keysym::ISO_Level3_Shift))))
        })
    }
}

/// Adds the modifiers that keys need, and leaves alone those that a step holds itself.
#[derive(Default)]
pub struct HeldKeys(Vec<(Key, Option<Key>)>);

impl HeldKeys {
    /// The keys to press or release, in order, for this key to go down or up.
    pub fn events(&mut self, layout: &Layout, key: Key, is_down: bool) -> Vec<Key> {
        if !is_down {
            let added = self.0.iter().position(|(held, _)| *held == key).and_then(|index| self.0.remove(index).1);
            return [key].into_iter().chain(added).collect();
        }
        let needed = layout.position(key).and_then(|(_, modifier)| modifier);
        let added = needed.filter(|modifier| self.0.iter().all(|(held, _)| held != modifier));
        self.0.push((key, added));
        added.into_iter().chain([key]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(name: &str) -> Key {
        Key::named(name).unwrap()
    }

    #[test]
    fn every_layout_covers_every_key() {
        use Keyboard::*;
        for layout in [Us, Gb, De, Ch, Fr, Es, It].map(Layout::of) {
            let count = CHARACTER_KEYS.into_iter().flatten().count();
            assert_eq!([layout.plain, layout.shifted].map(|row| row.chars().count()), [count; 2], "{:x}", layout.id);
            assert!(layout.alt_gr.chars().all(|it| layout.position(key(&it.to_string())).is_some()));
        }
    }

    #[test]
    fn shift_is_added_unless_the_step_holds_it() {
        let (layout, mut held) = (Layout::of(Keyboard::Us), HeldKeys::default());
        assert_eq!(held.events(&layout, key("@"), true), [key("Shift"), key("@")]);
        assert_eq!(held.events(&layout, key("@"), false), [key("@"), key("Shift")]);
        held.events(&layout, key("Shift"), true);
        assert_eq!(held.events(&layout, key("S"), true), [key("S")]);
        assert_eq!(held.events(&layout, key("S"), false), [key("S")]);
    }
}
