//! What every kind of screen gives and takes.

use std::path::Path;
use std::sync::Arc;

use image::RgbImage;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Keyboard;
use surefoot_core::flow::{MouseButton, Viewport};
use surefoot_core::word_lists::pages::REMOTE_CLIENTS;
use surefoot_pixels::space::{Area, Spot};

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

/// What is needed to open a remote screen, besides its address.
pub struct ScreenOptions<'a> {
    /// The secret that holds the password, if it is not the protocol's usual one.
    pub secret: Option<&'a str>,
    /// The size and scale that an RDP session is asked to have.
    pub size: Viewport,
    pub keyboard: Keyboard,
    pub home: &'a Path,
}

/// A window of this machine's desktop.
#[derive(Clone, Debug, PartialEq)]
pub struct SystemWindow {
    pub id: u32,
    pub title: String,
    /// The name of its program, or on X11 its class.
    pub program: String,
    /// Its box, with its frame.
    pub area: Area,
    /// Its box without its frame.
    pub content: Area,
    /// The window whose dialog it is.
    pub owner: Option<u32>,
    /// Whether keys go to it.
    pub is_active: bool,
    /// False if it is minimised or on another workspace.
    pub is_shown: bool,
}

impl SystemWindow {
    /// Whether it shows another machine's desktop, whose windows the window system does not know.
    pub fn is_a_remote_client(&self) -> bool {
        let program = self.program.to_lowercase();
        REMOTE_CLIENTS.iter().any(|name| program.contains(name))
    }
}

/// Builds the error for an unusable screen. `how` completes "The screen ...", for example "is locked".
pub fn unusable(how: &str) -> Failure {
    Failure::environment(format!("The screen {how}."))
        .with_remedy("Run in a session that is connected and unlocked. docs/pixels.md says how to keep one so.")
}
