//! Restricts a file or a folder to its user on Windows, where it would otherwise inherit its folder's permissions.

use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetTokenInformation, SetFileSecurityW, TOKEN_USER, TokenUser,
};

/// The handle that stands for this process's own access token.
const OWN_TOKEN: isize = -4;

/// A failure is no error, because some disks, such as USB sticks, have no permissions.
pub fn restrict(path: &Path) {
    let Some(user) = user_id() else { return };
    // Nothing is inherited. The user and the system have full access, also to what is made inside.
    let rules: Vec<u16> = format!("D:P(A;OICI;FA;;;{user})(A;OICI;FA;;;SY)\0").encode_utf16().collect();
    let (path, mut descriptor) = (path.as_os_str().encode_wide().chain([0]).collect::<Vec<_>>(), null_mut());
    // SAFETY: Both texts end with a NUL, and the descriptor is used only if it was made, and then freed.
    unsafe {
        if ConvertStringSecurityDescriptorToSecurityDescriptorW(rules.as_ptr(), 1, &mut descriptor, null_mut()) != 0 {
            SetFileSecurityW(path.as_ptr(), DACL_SECURITY_INFORMATION, descriptor);
            LocalFree(descriptor);
        }
    }
}

fn user_id() -> Option<String> {
    let (mut buffer, mut length, mut text) = ([0_usize; 32], 0, null_mut());
    // SAFETY: The buffer is aligned for a `TOKEN_USER`, and is read only once filled. The text ends with a NUL.
    unsafe {
        let is_read = GetTokenInformation(
            OWN_TOKEN as _,
            TokenUser,
            buffer.as_mut_ptr().cast(),
            size_of_val(&buffer) as u32,
            &mut length,
        ) != 0
            && ConvertSidToStringSidW((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid, &mut text) != 0;
        let id = is_read.then(|| {
            char::decode_utf16((0..).map(|at| *text.add(at)).take_while(|unit| *unit != 0)).flatten().collect()
        });
        LocalFree(text.cast());
        id
    }
}
