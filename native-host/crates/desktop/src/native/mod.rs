//! Captures and controls the primary monitor on Windows and macOS, using xcap, enigo and rdev.

mod keyboard;
mod watch;
mod windows;

use enigo::{Axis, Button, Coordinate, Direction, Enigo, Mouse};
use euclid::{Point2D, Scale};
use image::{DynamicImage, RgbImage};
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
    keyboard: Keyboard,
}

impl Desktop {
    pub fn open() -> Result<Desktop, Failure> {
        // Without DPI awareness, Windows would scale the pointer's coordinates but not the capture.
        #[cfg(windows)]
        let _ = enigo::set_dpi_awareness();
        let input = Enigo::new(&enigo::Settings::default()).map_err(refused)?;
        let mut desktop = Desktop { input, to_device: Scale::new(1.0), keyboard: Keyboard::default() };
        desktop.capture().map(|_| desktop)
    }

    pub fn capture(&mut self) -> Result<RgbImage, Failure> {
        let picture = primary().and_then(|monitor| monitor.capture_image().ok());
        let picture =
            picture.ok_or_else(|| unusable("cannot be captured, as happens when it is locked or disconnected"))?;
        let (width, _) = self.input.main_display().map_err(refused)?;
        self.to_device = Scale::new(f64::from(width) / f64::from(picture.width().max(1)));
        Ok(DynamicImage::ImageRgba8(picture).into_rgb8())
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
        self.input.location().map(Point2D::from).map_err(refused)
    }

    pub fn move_pointer(&mut self, to: Point2D<i32, Device>) -> Result<(), Failure> {
        self.input.move_mouse(to.x, to.y, Coordinate::Abs).map_err(refused)
    }

    /// A locked Windows session shows a secure desktop, on which asking for the pointer's position fails.
    pub fn is_locked(&self) -> bool {
        self.input.location().is_err()
    }

    pub fn scaling(&self) -> Option<u32> {
        primary()?.scale_factor().ok().map(|factor| (factor * 100.0).round() as u32)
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
