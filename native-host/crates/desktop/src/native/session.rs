//! Asks the system whether the user's session can be seen and used.

#[cfg(windows)]
pub fn is_locked() -> bool {
    use windows_sys::Win32::System::RemoteDesktop::*;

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

#[cfg(windows)]
pub fn may_capture() -> bool {
    true
}

#[cfg(target_os = "macos")]
pub fn is_locked() -> bool {
    let said = std::process::Command::new("/usr/sbin/ioreg").args(["-n", "Root", "-d", "1"]).output();
    said.is_ok_and(|said| String::from_utf8_lossy(&said.stdout).contains("\"CGSSessionScreenIsLocked\"=Yes"))
}

/// Without the permission Screen Recording, a capture succeeds and shows only the wallpaper.
#[cfg(target_os = "macos")]
pub fn may_capture() -> bool {
    #[link(name = "CoreGraphics", kind = "framework")]
    unsafe extern "C" {
        safe fn CGPreflightScreenCaptureAccess() -> bool;
    }
    CGPreflightScreenCaptureAccess()
}
