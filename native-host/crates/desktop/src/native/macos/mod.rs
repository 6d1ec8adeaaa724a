//! What is particular to a macOS desktop.

mod capture;
mod layout;
mod watch;

use enigo::{Coordinate, Enigo, Mouse};
use euclid::Point2D;
use surefoot_base::outcome::Failure;
use surefoot_pixels::space::Device;

pub use capture::capture;
pub use layout::{key_named, keys_for};
pub use watch::watch;

use super::{Desktop, refused};
use crate::screen::SystemWindow;

/// Without the permission Screen Recording, a capture would succeed and show only the wallpaper.
pub fn prepare() -> Result<(), Failure> {
    #[link(name = "CoreGraphics", kind = "framework")]
    unsafe extern "C" {
        safe fn CGPreflightScreenCaptureAccess() -> bool;
    }
    CGPreflightScreenCaptureAccess().then_some(()).ok_or_else(|| refused("Surefoot may not record the screen"))
}

pub fn move_pointer(input: &mut Enigo, to: Point2D<i32, Device>) -> Result<(), Failure> {
    input.move_mouse(to.x, to.y, Coordinate::Abs).map_err(refused)
}

pub fn is_locked() -> bool {
    let said = std::process::Command::new("/usr/sbin/ioreg").args(["-n", "Root", "-d", "1"]).output();
    said.is_ok_and(|said| String::from_utf8_lossy(&said.stdout).contains("\"CGSSessionScreenIsLocked\"=Yes"))
}

pub fn monitors() -> Option<usize> {
    xcap::Monitor::all().ok().map(|all| all.len())
}

pub fn scaling() -> Option<u32> {
    let primary = xcap::Monitor::all().ok()?.into_iter().find(|monitor| monitor.is_primary().unwrap_or(false))?;
    primary.scale_factor().ok().map(|factor| (factor * 100.0).round() as u32)
}

/// Windows are read from the picture instead.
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
