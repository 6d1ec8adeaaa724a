//! Windows's keys: their names, and what they type in the active window's layout.

use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::{GetForegroundWindow, GetWindowThreadProcessId};

/// The keys that are not characters or function keys, by their DOM names.
const NAMED: [(&str, u16); 19] = [
    ("Enter", VK_RETURN),
    ("Tab", VK_TAB),
    ("Escape", VK_ESCAPE),
    ("Backspace", VK_BACK),
    ("Delete", VK_DELETE),
    ("Insert", VK_INSERT),
    ("Home", VK_HOME),
    ("End", VK_END),
    ("PageUp", VK_PRIOR),
    ("PageDown", VK_NEXT),
    ("ArrowLeft", VK_LEFT),
    ("ArrowRight", VK_RIGHT),
    ("ArrowUp", VK_UP),
    ("ArrowDown", VK_DOWN),
    ("ContextMenu", VK_APPS),
    ("Shift", VK_SHIFT),
    ("Control", VK_CONTROL),
    ("Alt", VK_MENU),
    ("Meta", VK_LWIN),
];
const LEAVE_STATE_UNCHANGED: u32 = 4;

pub fn name_of(code: u16) -> Option<String> {
    let named = NAMED.iter().find(|(_, own)| *own == code).map(|(name, _)| (*name).to_owned());
    named.or_else(|| (VK_F1..=VK_F24).contains(&code).then(|| format!("F{}", code - VK_F1 + 1)))
}

pub fn key_named(name: &str) -> Option<enigo::Key> {
    (0..=VK_F24).find(|code| name_of(*code).as_deref() == Some(name)).map(|code| enigo::Key::Other(code.into()))
}

/// The keys that type the character, modifiers first.
pub fn keys_for(character: char) -> Option<Vec<enigo::Key>> {
    let (layout, unit) = (Layout::active(), u16::try_from(u32::from(character)).ok()?);
    // SAFETY: The call takes plain values.
    let [code, modifiers] = u16::try_from(unsafe { VkKeyScanExW(unit, layout.handle) }).ok()?.to_le_bytes();
    let has_alt_gr = modifiers & 6 == 6;
    // Caps Lock reverses Shift, and a dead key types nothing, so Windows is asked what the keys would type.
    let has_shift =
        [false, true].into_iter().find(|it| layout.character(code.into(), *it, has_alt_gr) == Some(character))?;
    let held = [(has_shift, enigo::Key::Shift), (has_alt_gr, enigo::Key::Control), (has_alt_gr, enigo::Key::RMenu)];
    let held = held.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, key)| key);
    Some(held.chain([enigo::Key::Other(code.into())]).collect())
}

pub struct Layout {
    handle: HKL,
    caps_lock: u8,
}

impl Layout {
    pub fn active() -> Layout {
        // SAFETY: These calls take plain values, and the process id is optional.
        unsafe {
            let thread = GetWindowThreadProcessId(GetForegroundWindow(), std::ptr::null_mut());
            Layout { handle: GetKeyboardLayout(thread), caps_lock: GetKeyState(VK_CAPITAL.into()) as u8 & 1 }
        }
    }

    /// What the key would type now.
    pub fn character(&self, code: u16, has_shift: bool, has_alt_gr: bool) -> Option<char> {
        let (mut state, mut typed) = ([0_u8; 256], [0_u16; 4]);
        for (key, is_down) in [(VK_SHIFT, has_shift), (VK_CONTROL, has_alt_gr), (VK_MENU, has_alt_gr)] {
            state[usize::from(key)] = u8::from(is_down) << 7;
        }
        state[usize::from(VK_CAPITAL)] = self.caps_lock;
        // SAFETY: Both buffers are as long as the call needs.
        let count = unsafe {
            let scan_code = MapVirtualKeyExW(code.into(), MAPVK_VK_TO_VSC, self.handle);
            ToUnicodeEx(
                code.into(),
                scan_code,
                state.as_ptr(),
                typed.as_mut_ptr(),
                4,
                LEAVE_STATE_UNCHANGED,
                self.handle,
            )
        };
        char::from_u32(typed[0].into()).filter(|character| count == 1 && !character.is_control())
    }
}
