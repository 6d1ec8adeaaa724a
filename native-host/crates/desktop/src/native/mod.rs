//! Captures and controls all the monitors of a desktop on Windows or macOS.

mod keyboard;
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
mod system;

use enigo::{Axis, Button, Direction, Enigo, Mouse};
use euclid::{Point2D, Scale};
use image::RgbImage;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::MouseButton;
use surefoot_pixels::space::{Device, Image};

pub use system::watch;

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
        system::prepare()?;
        let input = Enigo::new(&enigo::Settings::default()).map_err(refused)?;
        let mut desktop =
            Desktop { input, to_device: Scale::new(1.0), origin: Point2D::zero(), keyboard: Keyboard::default() };
        desktop.capture().map(|_| desktop)
    }

    pub fn capture(&mut self) -> Result<RgbImage, Failure> {
        let joined = system::capture()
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
        system::move_pointer(&mut self.input, to + self.origin.to_vector())
    }

    /// Windows may also show a secure desktop, as for an administrator's password, where the pointer's place is withheld.
    pub fn is_locked(&self) -> bool {
        system::is_locked() || self.input.location().is_err()
    }

    pub fn monitors(&self) -> Option<usize> {
        system::monitors()
    }

    pub fn scaling(&self) -> Option<u32> {
        system::scaling()
    }
}

fn refused(error: impl std::fmt::Display) -> Failure {
    Failure::environment(format!("The desktop refuses input: {error}.")).with_remedy(
        "On macOS, allow Accessibility and Screen Recording. On Windows, run with the rights of the application under test.",
    )
}
