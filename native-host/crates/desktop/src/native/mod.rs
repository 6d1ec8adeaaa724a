//! Captures and controls all the monitors of a desktop on Windows or macOS.

#[cfg_attr(windows, path = "capture_windows.rs")]
#[cfg_attr(target_os = "macos", path = "capture_macos.rs")]
mod capture;
mod keyboard;
#[cfg_attr(windows, path = "layout_windows.rs")]
#[cfg_attr(target_os = "macos", path = "layout_macos.rs")]
mod layout;
mod session;
#[cfg_attr(windows, path = "watch_windows.rs")]
#[cfg_attr(target_os = "macos", path = "watch_macos.rs")]
mod watch;
mod windows;

use enigo::{Axis, Button, Direction, Enigo, Mouse};
use euclid::{Point2D, Scale};
use image::RgbImage;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::MouseButton;
use surefoot_pixels::space::{Device, Image};

pub use watch::watch;

use crate::screen::{Input, unusable};
use keyboard::Keyboard;

pub struct Desktop {
    input: Enigo,
    /// Converts capture pixels to pointer coordinates. They differ on macOS, where the pointer uses points.
    to_device: Scale<f64, Image, Device>,
    /// The system's coordinates of a capture's top left corner. Points that leave this module count from there.
    origin: Point2D<i32, Device>,
    keyboard: Keyboard,
}

impl Desktop {
    pub fn open() -> Result<Desktop, Failure> {
        // Without DPI awareness, Windows would scale the pointer's coordinates but not the capture.
        #[cfg(windows)]
        let _ = enigo::set_dpi_awareness();
        if !session::may_capture() {
            return Err(refused("Surefoot may not record the screen"));
        }
        let input = Enigo::new(&enigo::Settings::default()).map_err(refused)?;
        let mut desktop =
            Desktop { input, to_device: Scale::new(1.0), origin: Point2D::zero(), keyboard: Keyboard::default() };
        desktop.capture().map(|_| desktop)
    }

    pub fn capture(&mut self) -> Result<RgbImage, Failure> {
        let joined = capture::capture()
            .ok_or_else(|| unusable("cannot be captured, as happens when it is locked or disconnected"))?;
        (self.origin, self.to_device) = (joined.origin, joined.to_device);
        Ok(joined.picture)
    }

    pub fn give(&mut self, input: Input) -> Result<(), Failure> {
        let way = |is_down| if is_down { Direction::Press } else { Direction::Release };
        match input {
            Input::Move(spot) => return self.move_pointer((spot * self.to_device).to_i32()),
            Input::Button(MouseButton::Left, is_down) => self.input.button(Button::Left, way(is_down)),
            Input::Button(MouseButton::Middle, is_down) => self.input.button(Button::Middle, way(is_down)),
            Input::Button(MouseButton::Right, is_down) => self.input.button(Button::Right, way(is_down)),
            Input::Button(MouseButton::Back | MouseButton::Forward, _) => Ok(()),
            Input::Wheel(0, down) => self.input.scroll(down, Axis::Vertical),
            Input::Wheel(right, _) => self.input.scroll(right, Axis::Horizontal),
            Input::Key(key, is_down) => return self.keyboard.give(&mut self.input, key, is_down),
        }
        .map_err(refused)
    }

    pub fn to_device(&self) -> Scale<f64, Image, Device> {
        self.to_device
    }

    pub fn pointer(&self) -> Result<Point2D<i32, Device>, Failure> {
        self.input.location().map(|at| Point2D::from(at) - self.origin.to_vector()).map_err(refused)
    }

    pub fn move_pointer(&mut self, to: Point2D<i32, Device>) -> Result<(), Failure> {
        let to = to + self.origin.to_vector();
        #[cfg(windows)]
        return move_on_any_monitor(to).then_some(()).ok_or_else(|| refused(std::io::Error::last_os_error()));
        #[cfg(target_os = "macos")]
        return self.input.move_mouse(to.x, to.y, enigo::Coordinate::Abs).map_err(refused);
    }

    /// Windows may also show a secure desktop, as for an administrator's password, where the pointer's place is withheld.
    pub fn is_locked(&self) -> bool {
        session::is_locked() || self.input.location().is_err()
    }

    pub fn monitors(&self) -> Option<usize> {
        xcap::Monitor::all().ok().map(|all| all.len())
    }

    pub fn scaling(&self) -> Option<u32> {
        primary()?.scale_factor().ok().map(|factor| (factor * 100.0).round() as u32)
    }
}

/// enigo's coordinates cover only the primary monitor. The input event is for programs that read the mouse directly,
/// and its coordinates are fractions of the desktop, so the exact pixel is set afterwards.
#[cfg(windows)]
fn move_on_any_monitor(to: Point2D<i32, Device>) -> bool {
    use windows_sys::Win32::UI::Input::KeyboardAndMouse::*;
    use windows_sys::Win32::UI::WindowsAndMessaging::*;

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
        SetCursorPos(to.x, to.y) != 0
    }
}

fn primary() -> Option<xcap::Monitor> {
    xcap::Monitor::all().ok()?.into_iter().find(|monitor| monitor.is_primary().unwrap_or(false))
}

fn refused(error: impl std::fmt::Display) -> Failure {
    Failure::environment(format!("The desktop refuses input: {error}.")).with_remedy(
        "On macOS, allow Accessibility and Screen Recording. On Windows, run with the rights of the application under test.",
    )
}
