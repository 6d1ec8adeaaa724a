//! Lists and activates the windows of a Windows desktop. On macOS, windows are read from the picture instead.

use surefoot_base::outcome::Failure;
#[cfg(windows)]
use surefoot_pixels::space::{Area, area};

use super::Desktop;
use crate::screen::SystemWindow;

#[cfg(windows)]
impl Desktop {
    pub fn windows(&self) -> Result<Option<Vec<SystemWindow>>, Failure> {
        let shift = (-self.origin.x, -self.origin.y).into();
        let read = |window: xcap::Window| {
            let (width, height) = (window.width().ok()? as i32, window.height().ok()? as i32);
            let (id, whole) = (window.id().ok()?, area(window.x().ok()?, window.y().ok()?, width, height));
            Some(SystemWindow {
                id,
                title: window.title().ok()?,
                program: window.app_name().unwrap_or_default(),
                area: whole.translate(shift),
                content: content_of(id).unwrap_or(whole).translate(shift),
                owner: owner_of(id),
                is_active: window.is_focused().ok()?,
                is_shown: !window.is_minimized().ok()?,
            })
        };
        Ok(xcap::Window::all().ok().map(|windows| windows.into_iter().filter_map(read).collect()))
    }

    pub fn active_window(&self) -> Result<Option<u32>, Failure> {
        // SAFETY: The call takes no arguments.
        let window = unsafe { windows_sys::Win32::UI::WindowsAndMessaging::GetForegroundWindow() };
        Ok((!window.is_null()).then_some(window as u32))
    }

    pub fn activate(&mut self, id: u32) -> Result<(), Failure> {
        use windows_sys::Win32::UI::WindowsAndMessaging::{IsIconic, SW_RESTORE, SetForegroundWindow, ShowWindowAsync};

        // Windows lets only the process that gave the last input change the active window.
        self.move_pointer(self.pointer()?)?;
        let window = id as usize as *mut std::ffi::c_void;
        // SAFETY: These calls fail harmlessly for a window that no longer exists.
        unsafe {
            if IsIconic(window) != 0 {
                ShowWindowAsync(window, SW_RESTORE);
            }
            SetForegroundWindow(window);
        }
        Ok(())
    }
}

#[cfg(windows)]
fn owner_of(id: u32) -> Option<u32> {
    use windows_sys::Win32::UI::WindowsAndMessaging::{GW_OWNER, GetWindow};

    // SAFETY: The call fails harmlessly for a window that no longer exists.
    let owner = unsafe { GetWindow(id as usize as *mut std::ffi::c_void, GW_OWNER) };
    (!owner.is_null()).then_some(owner as u32)
}

#[cfg(windows)]
fn content_of(id: u32) -> Option<Area> {
    use windows_sys::Win32::UI::WindowsAndMessaging::{GetWindowInfo, WINDOWINFO};

    let mut info = WINDOWINFO { cbSize: size_of::<WINDOWINFO>() as u32, ..Default::default() };
    // SAFETY: The structure says its own size, and the call fails harmlessly for a window that no longer exists.
    let is_known = unsafe { GetWindowInfo(id as usize as *mut std::ffi::c_void, &mut info) } != 0;
    let own = info.rcClient;
    is_known.then(|| area(own.left, own.top, own.right - own.left, own.bottom - own.top))
}

#[cfg(target_os = "macos")]
impl Desktop {
    pub fn windows(&self) -> Result<Option<Vec<SystemWindow>>, Failure> {
        Ok(None)
    }

    pub fn active_window(&self) -> Result<Option<u32>, Failure> {
        Ok(None)
    }

    pub fn activate(&mut self, _: u32) -> Result<(), Failure> {
        Ok(())
    }
}
