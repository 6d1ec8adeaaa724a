//! Lists and activates the windows of a Windows desktop.

use std::path::PathBuf;

use surefoot_base::outcome::Failure;
use surefoot_pixels::space::{Area, area};
use windows_sys::Win32::Foundation::{CloseHandle, HWND, LPARAM, RECT};
use windows_sys::Win32::Graphics::Dwm::{DWMWA_CLOAKED, DWMWA_EXTENDED_FRAME_BOUNDS, DwmGetWindowAttribute};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW,
};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use crate::local::Desktop;
use crate::screen::SystemWindow;

impl Desktop {
    pub fn windows(&self) -> Result<Option<Vec<SystemWindow>>, Failure> {
        unsafe extern "system" fn add(window: HWND, list: LPARAM) -> i32 {
            // SAFETY: `list` is the vector below, which outlives the enumeration.
            unsafe { (*(list as *mut Vec<HWND>)).push(window) };
            1
        }
        let mut all: Vec<HWND> = Vec::new();
        // SAFETY: As above.
        let is_listed = unsafe { EnumWindows(Some(add), &raw mut all as LPARAM) } != 0;
        let active = self.active_window()?;
        Ok(is_listed.then(|| all.into_iter().filter_map(|window| self.describe(window, active)).collect()))
    }

    pub fn active_window(&self) -> Result<Option<u32>, Failure> {
        // SAFETY: The call takes no arguments.
        Ok(id_of(unsafe { GetForegroundWindow() }))
    }

    pub fn activate(&mut self, id: u32) -> Result<(), Failure> {
        // Windows lets only the process that gave the last input change the active window.
        self.move_pointer(self.pointer()?)?;
        let window = id as usize as HWND;
        // SAFETY: These calls fail harmlessly for a window that no longer exists.
        unsafe {
            if IsIconic(window) != 0 {
                ShowWindowAsync(window, SW_RESTORE);
            }
            SetForegroundWindow(window);
        }
        Ok(())
    }

    /// Returns `None` for what a person would not call a window, such as a menu, a tooltip or the wallpaper.
    fn describe(&self, window: HWND, active: Option<u32>) -> Option<SystemWindow> {
        let mut info = WINDOWINFO { cbSize: size_of::<WINDOWINFO>() as u32, ..Default::default() };
        let (mut title, mut cloaked) = ([0; 512], 0_u32);
        // SAFETY: Each buffer's size is given, and the calls fail harmlessly for a window that no longer exists.
        let (title, frame, owner) = unsafe {
            if IsWindowVisible(window) == 0 || window == GetShellWindow() || GetWindowInfo(window, &mut info) == 0 {
                return None;
            }
            // The window's own box includes an invisible border.
            let mut frame = info.rcWindow;
            DwmGetWindowAttribute(
                window,
                DWMWA_EXTENDED_FRAME_BOUNDS as u32,
                (&raw mut frame).cast(),
                size_of::<RECT>() as u32,
            );
            DwmGetWindowAttribute(window, DWMWA_CLOAKED as u32, (&raw mut cloaked).cast(), size_of::<u32>() as u32);
            let length = GetWindowTextW(window, title.as_mut_ptr(), title.len() as i32);
            (String::from_utf16_lossy(&title[..length as usize]), frame, GetWindow(window, GW_OWNER))
        };
        let is_a_popup = title.is_empty() && info.dwStyle & WS_CAPTION != WS_CAPTION && id_of(window) != active;
        let in_capture = |own: RECT| -> Area {
            area(own.left - self.origin.x, own.top - self.origin.y, own.right - own.left, own.bottom - own.top)
        };
        // A cloaked window is on another virtual desktop, or belongs to a suspended app.
        (!is_a_popup && cloaked == 0 && !in_capture(frame).is_empty()).then(|| SystemWindow {
            id: window as u32,
            title,
            program: program_of(window).unwrap_or_default(),
            area: in_capture(frame),
            content: in_capture(info.rcClient),
            owner: id_of(owner),
            is_active: id_of(window) == active,
            is_shown: info.dwStyle & WS_MINIMIZE == 0,
        })
    }
}

fn id_of(window: HWND) -> Option<u32> {
    (!window.is_null()).then_some(window as u32)
}

/// The name of the program's file, such as `mstsc`.
fn program_of(window: HWND) -> Option<String> {
    let (mut id, mut path, mut length) = (0, [0; 1024], 1024);
    // SAFETY: The buffer's length is given, and the calls fail harmlessly for a process that may not be opened.
    let is_known = unsafe {
        GetWindowThreadProcessId(window, &mut id);
        let process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id);
        let is_known = QueryFullProcessImageNameW(process, 0, path.as_mut_ptr(), &mut length) != 0;
        CloseHandle(process);
        is_known
    };
    let path = is_known.then(|| PathBuf::from(String::from_utf16_lossy(&path[..length as usize])))?;
    Some(path.file_stem()?.to_string_lossy().into_owned())
}
