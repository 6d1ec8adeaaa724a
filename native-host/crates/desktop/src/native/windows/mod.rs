//! What is particular to a Windows desktop.

mod capture;
mod layout;
mod list;
mod watch;

use enigo::Enigo;
use euclid::Point2D;
use surefoot_base::outcome::Failure;
use surefoot_pixels::space::Device;
use windows_sys::Win32::System::RemoteDesktop::*;
use windows_sys::Win32::UI::HiDpi::GetDpiForSystem;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

pub use capture::capture;
pub use layout::{key_named, keys_for};
pub use watch::watch;

use super::refused;

pub fn prepare() -> Result<(), Failure> {
    // Without this, Windows would scale the pointer's coordinates but not the capture. It fails if it was done before.
    let _ = enigo::set_dpi_awareness();
    Ok(())
}

/// enigo's coordinates cover only the primary monitor. The input event is for programs that read the mouse directly,
/// and its coordinates are fractions of the desktop, so the exact pixel is set afterwards.
pub fn move_pointer(_: &mut Enigo, to: Point2D<i32, Device>) -> Result<(), Failure> {
    // SAFETY: These calls take plain values.
    unsafe {
        let fraction = |at: i32, start, length| {
            ((at - GetSystemMetrics(start)) * 65_536 + 32_768) / GetSystemMetrics(length).max(1)
        };
        let (x, y) = (
            fraction(to.x, SM_XVIRTUALSCREEN, SM_CXVIRTUALSCREEN),
            fraction(to.y, SM_YVIRTUALSCREEN, SM_CYVIRTUALSCREEN),
        );
        mouse_event(MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK, x, y, 0, 0);
        (SetCursorPos(to.x, to.y) != 0).then_some(()).ok_or_else(|| refused(std::io::Error::last_os_error()))
    }
}

pub fn is_locked() -> bool {
    let (mut buffer, mut length) = (std::ptr::null_mut(), 0);
    // SAFETY: The buffer is read only if Windows has filled it with enough bytes, and is then given back.
    unsafe {
        if WTSQuerySessionInformationW(
            std::ptr::null_mut(),
            WTS_CURRENT_SESSION,
            WTSSessionInfoEx,
            &mut buffer,
            &mut length,
        ) == 0
        {
            return false;
        }
        let is_locked = length as usize >= size_of::<WTSINFOEXW>()
            && buffer.cast::<WTSINFOEXW>().read_unaligned().Data.WTSInfoExLevel1.SessionFlags
                == WTS_SESSIONSTATE_LOCK as i32;
        WTSFreeMemory(buffer.cast());
        is_locked
    }
}

pub fn monitors() -> Option<usize> {
    // SAFETY: The call takes a plain value.
    unsafe { GetSystemMetrics(SM_CMONITORS) }.try_into().ok()
}

pub fn scaling() -> Option<u32> {
    // SAFETY: The call takes no arguments.
    Some(unsafe { GetDpiForSystem() } * 100 / USER_DEFAULT_SCREEN_DPI)
}
