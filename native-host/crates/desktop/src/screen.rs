//! What every kind of screen gives and takes.

use std::sync::Arc;

use image::RgbImage;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::MouseButton;
use surefoot_pixels::space::Spot;

use crate::keys::Key;

/// What a screen showed at one moment.
pub type Frame = Arc<RgbImage>;

/// A mouse or keyboard event to send. Points are in the pixels of the last capture, and `true` means pressed.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Move(Spot),
    Button(MouseButton, bool),
    /// One notch of the wheel, as (horizontal, vertical). Positive is right or down.
    Wheel(i32, i32),
    Key(Key, bool),
}

/// Builds the error for an unusable screen. `how` completes "The screen ...", for example "is locked".
pub fn unusable(how: &str) -> Failure {
    Failure::environment(format!("The screen {how}."))
        .with_remedy("Run in a session that is connected and unlocked. docs/pixels.md says how to keep one so.")
}
