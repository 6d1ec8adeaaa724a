//! Presses keys on Windows and macOS. A remote desktop's client passes on real keys, but often drops text.

use enigo::{Direction, Enigo, Keyboard as _};
use surefoot_base::outcome::Failure;

use super::refused;
use crate::Key;

/// The keys that are not characters: the DOM name, the enigo key and the rdev key.
pub const NAMED: &[(&str, enigo::Key, rdev::Key)] = &[
    #[cfg(windows)]
    ("Insert", enigo::Key::Insert, rdev::Key::Insert),
    #[cfg(windows)]
    ("ContextMenu", enigo::Key::Apps, rdev::Key::Unknown(0x5d)),
    ("Enter", enigo::Key::Return, rdev::Key::Return),
    ("Tab", enigo::Key::Tab, rdev::Key::Tab),
    ("Escape", enigo::Key::Escape, rdev::Key::Escape),
    ("Backspace", enigo::Key::Backspace, rdev::Key::Backspace),
    ("Delete", enigo::Key::Delete, rdev::Key::Delete),
    ("Home", enigo::Key::Home, rdev::Key::Home),
    ("End", enigo::Key::End, rdev::Key::End),
    ("PageUp", enigo::Key::PageUp, rdev::Key::PageUp),
    ("PageDown", enigo::Key::PageDown, rdev::Key::PageDown),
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

/// Each key that is down, with the system's keys that were pressed for it.
#[derive(Default)]
pub struct Keyboard(Vec<(Key, Vec<enigo::Key>)>);

impl Keyboard {
    pub fn give(&mut self, input: &mut Enigo, key: Key, is_down: bool) -> Result<(), Failure> {
        if !is_down {
            let keys = self.0.iter().position(|(held, _)| *held == key).map(|index| self.0.remove(index).1);
            return keys.iter().flatten().rev().try_for_each(|it| input.key(*it, Direction::Release)).map_err(refused);
        }
        let name = key.name().unwrap_or_default();
        let mut keys = match (NAMED.iter().find(|(known, ..)| *known == name), key.0.key_char()) {
            (Some((_, named, _)), _) => vec![*named],
            (None, Some(character)) => match keys_for(character) {
                Some(keys) => keys,
                None => return input.text(&name).map_err(refused),
            },
            (None, None) => return Err(Failure::usage(format!("{name} cannot be pressed on this desktop."))),
        };
        keys.retain(|it| !self.0.iter().any(|(_, held)| held.contains(it)));
        keys.iter().try_for_each(|it| input.key(*it, Direction::Press)).map_err(refused)?;
        self.0.push((key, keys));
        Ok(())
    }
}

/// The keys that type the character in the active window's layout, modifiers first.
#[cfg(windows)]
fn keys_for(character: char) -> Option<Vec<enigo::Key>> {
    use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
        GetKeyState, GetKeyboardLayout, ToUnicodeEx, VK_CAPITAL, VK_CONTROL, VK_MENU, VK_SHIFT, VkKeyScanExW,
    };
    use windows_sys::Win32::UI::WindowsAndMessaging::{GetForegroundWindow, GetWindowThreadProcessId};
    const LEAVE_STATE_UNCHANGED: u32 = 4;

    let unit = u16::try_from(u32::from(character)).ok()?;
    // SAFETY: These calls take plain values, and the process id is optional.
    let (layout, caps_lock) = unsafe {
        let thread = GetWindowThreadProcessId(GetForegroundWindow(), std::ptr::null_mut());
        (GetKeyboardLayout(thread), GetKeyState(VK_CAPITAL.into()) as u8 & 1)
    };
    // SAFETY: As above.
    let [code, modifiers] = u16::try_from(unsafe { VkKeyScanExW(unit, layout) }).ok()?.to_le_bytes();
    let has_alt_gr = modifiers & 6 == 6;
    // Caps Lock reverses Shift, and a dead key types nothing, so Windows is asked what the keys would type.
    let types_it = |has_shift: &bool| {
        let (mut state, mut typed) = ([0_u8; 256], [0_u16; 4]);
        for (key, is_down) in [(VK_SHIFT, *has_shift), (VK_CONTROL, has_alt_gr), (VK_MENU, has_alt_gr)] {
            state[usize::from(key)] = u8::from(is_down) << 7;
        }
        state[usize::from(VK_CAPITAL)] = caps_lock;
        // SAFETY: Both buffers are as long as the call needs.
        let count = unsafe {
            ToUnicodeEx(code.into(), 0, state.as_ptr(), typed.as_mut_ptr(), 4, LEAVE_STATE_UNCHANGED, layout)
        };
        count == 1 && typed[0] == unit
    };
    let has_shift = [false, true].into_iter().find(types_it)?;
    let held = [(has_shift, enigo::Key::Shift), (has_alt_gr, enigo::Key::Control), (has_alt_gr, enigo::Key::RMenu)];
    let held = held.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, key)| key);
    Some(held.chain([enigo::Key::Other(code.into())]).collect())
}

/// enigo finds a letter's key in the layout itself, but not the modifiers that a symbol needs.
#[cfg(target_os = "macos")]
fn keys_for(character: char) -> Option<Vec<enigo::Key>> {
    let (shift, key) = (character.is_uppercase().then_some(enigo::Key::Shift), character.to_ascii_lowercase());
    (key.is_ascii_alphabetic() || key == ' ').then(|| shift.into_iter().chain([enigo::Key::Unicode(key)]).collect())
}
