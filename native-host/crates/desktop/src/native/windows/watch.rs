//! Listens to the user's input on Windows, with low-level hooks.

use std::cell::RefCell;
use std::ptr::null_mut;
use std::sync::mpsc;

use euclid::Point2D;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Modifier, MouseButton};
use surefoot_core::geometry::Point;
use surefoot_core::recording::Touch;
use surefoot_pixels::space::Device;
use windows_sys::Win32::Foundation::{LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::layout::{Layout, name_of};
use crate::local::{Desktop, refused};

/// The newest hook is called first, and a remote client in full screen sets one that keeps the keys from all others.
/// So the keyboard's hook is set again at this interval.
const RENEW_MS: u32 = 500;
const MODIFIERS: [(Modifier, [u16; 2]); 4] = [
    (Modifier::Control, [VK_LCONTROL, VK_RCONTROL]),
    (Modifier::Alt, [VK_LMENU, VK_RMENU]),
    (Modifier::Meta, [VK_LWIN, VK_RWIN]),
    (Modifier::Shift, [VK_LSHIFT, VK_RSHIFT]),
];

struct Listener {
    tell: Box<dyn Fn(Touch)>,
    origin: Point2D<i32, Device>,
    at: Point,
    /// The modifier keys that are down.
    down: Vec<u16>,
    /// How far the wheel has turned beyond whole notches, right and down. A touchpad sends small parts of one.
    turned: [i32; 2],
}

thread_local! {
    static LISTENER: RefCell<Option<Listener>> = const { RefCell::new(None) };
}

pub fn watch(tell: impl Fn(Touch) + Send + 'static) -> Result<(), Failure> {
    let (desktop, (started, outcome)) = (Desktop::open()?, mpsc::channel());
    let (origin, at) = (desktop.origin, desktop.pointer()?.to_f64());
    std::thread::spawn(move || {
        let at = Point { x: at.x, y: at.y };
        LISTENER.set(Some(Listener { tell: Box::new(tell), origin, at, down: Vec::new(), turned: [0; 2] }));
        // SAFETY: The hooks have the signature that Windows calls, and run on this thread while it waits for messages.
        unsafe {
            let hook = |kind, call| SetWindowsHookExW(kind, Some(call), GetModuleHandleW(null_mut()), 0);
            let (mouse, mut keyboard) = (hook(WH_MOUSE_LL, on_mouse), hook(WH_KEYBOARD_LL, on_key));
            let _ = started.send((mouse.is_null() || keyboard.is_null()).then(std::io::Error::last_os_error));
            SetTimer(null_mut(), 0, RENEW_MS, None);
            while GetMessageW(&mut MSG::default(), null_mut(), 0, 0) > 0 {
                UnhookWindowsHookEx(std::mem::replace(&mut keyboard, hook(WH_KEYBOARD_LL, on_key)));
            }
        }
    });
    outcome.recv().ok().flatten().map_or(Ok(()), |error| Err(refused(error)))
}

unsafe extern "system" fn on_mouse(code: i32, message: WPARAM, event: LPARAM) -> LRESULT {
    // SAFETY: With this code, Windows passes a pointer to the event.
    unsafe {
        if code == HC_ACTION as i32 {
            with(|listener| listener.mouse(message as u32, &*(event as *const MSLLHOOKSTRUCT)));
        }
        CallNextHookEx(null_mut(), code, message, event)
    }
}

unsafe extern "system" fn on_key(code: i32, message: WPARAM, event: LPARAM) -> LRESULT {
    // SAFETY: With this code, Windows passes a pointer to the event.
    unsafe {
        if code == HC_ACTION as i32 {
            with(|listener| listener.key(&*(event as *const KBDLLHOOKSTRUCT)));
        }
        CallNextHookEx(null_mut(), code, message, event)
    }
}

fn with(work: impl FnOnce(&mut Listener)) {
    LISTENER.with(|listener| listener.try_borrow_mut().ok().and_then(|mut listener| listener.as_mut().map(work)));
}

impl Listener {
    fn modifiers(&self) -> Vec<Modifier> {
        let held = MODIFIERS.iter().filter(|(_, keys)| keys.iter().any(|key| self.down.contains(key)));
        held.map(|(modifier, _)| *modifier).collect()
    }

    fn mouse(&mut self, message: u32, event: &MSLLHOOKSTRUCT) {
        self.at = Point { x: (event.pt.x - self.origin.x).into(), y: (event.pt.y - self.origin.y).into() };
        let (at, turn) = (self.at, i32::from((event.mouseData >> 16) as i16));
        let press = |button| Touch::Down { at, button, modifiers: self.modifiers() };
        match message {
            WM_LBUTTONDOWN => (self.tell)(press(MouseButton::Left)),
            WM_MBUTTONDOWN => (self.tell)(press(MouseButton::Middle)),
            WM_RBUTTONDOWN => (self.tell)(press(MouseButton::Right)),
            WM_LBUTTONUP | WM_MBUTTONUP | WM_RBUTTONUP => (self.tell)(Touch::Up { at }),
            WM_MOUSEHWHEEL => self.turned[0] += turn,
            WM_MOUSEWHEEL => self.turned[1] -= turn,
            _ => {}
        }
        let [right, down] = self.turned.map(|turned| turned / WHEEL_DELTA as i32);
        self.turned = self.turned.map(|turned| turned % WHEEL_DELTA as i32);
        if right != 0 || down != 0 {
            (self.tell)(Touch::Wheel { at, right, down });
        }
    }

    fn key(&mut self, event: &KBDLLHOOKSTRUCT) {
        let (code, is_down) = (event.vkCode as u16, event.flags & LLKHF_UP == 0);
        if MODIFIERS.iter().any(|(_, keys)| keys.contains(&code)) {
            self.down.retain(|held| *held != code);
            return self.down.extend(is_down.then_some(code));
        }
        if !is_down {
            return;
        }
        let (layout, mut modifiers) = (Layout::active(), self.modifiers());
        let [has_control, has_alt, has_shift] =
            [Modifier::Control, Modifier::Alt, Modifier::Shift].map(|it| modifiers.contains(&it));
        // Windows reports AltGr as Control with Alt. In a layout without AltGr, the right Alt key is only Alt.
        let with_alt_gr = (has_control && has_alt).then(|| layout.character(code, has_shift, true)).flatten();
        if with_alt_gr.is_some() {
            modifiers.retain(|it| !matches!(it, Modifier::Control | Modifier::Alt));
        }
        // A tool that injects text, such as a password manager, sends the character in place of a scan code.
        let injected = char::from_u32(event.scanCode).filter(|_| code == VK_PACKET);
        // A shortcut is named by its key alone, so that Control+Shift+1 does not become Control+Shift+!.
        let typed =
            injected.or(with_alt_gr).or_else(|| layout.character(code, has_shift && !has_control && !has_alt, false));
        if let Some(key) = name_of(code).or(typed.map(String::from)) {
            (self.tell)(Touch::Key { at: self.at, key, modifiers });
        }
    }
}
