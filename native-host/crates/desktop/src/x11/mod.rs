//! Captures and controls an X11 desktop. Captures and the pointer use the same pixel coordinates.

mod keyboard;
mod server;
mod watch;
mod windows;

use std::process::{Command, Stdio};

use euclid::{Point2D, Scale};
use image::RgbImage;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::MouseButton;
use surefoot_pixels::space::{Device, Image};
use x11rb::protocol::xproto;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, ImageFormat};
use x11rb::protocol::xtest::ConnectionExt as _;

pub use watch::watch;

use crate::screen::{Input, SystemWindow, unusable};
use keyboard::Keyboard;
use server::{Server, lost};

const BUTTONS: [(MouseButton, u8); 3] = [(MouseButton::Left, 1), (MouseButton::Middle, 2), (MouseButton::Right, 3)];
/// X11 reports a wheel notch as a button. This maps each (right, down) direction to its button number.
const NOTCHES: [((i32, i32), u8); 4] = [((0, -1), 4), ((0, 1), 5), ((-1, 0), 6), ((1, 0), 7)];

pub struct Desktop {
    x: Server,
    keyboard: Keyboard,
    /// The mouse buttons that are down. `Drop` releases them, so that none stays pressed after a run.
    held: Vec<u8>,
}

impl Desktop {
    /// The root window covers all monitors, so their number is never asked for.
    pub fn monitors(&self) -> Option<usize> {
        None
    }

    pub fn open() -> Result<Desktop, Failure> {
        let x = Server::connect()?;
        let has_input = x.connection.xtest_get_version(2, 1).is_ok_and(|asked| asked.reply().is_ok());
        has_input.then_some(()).ok_or_else(|| unusable("takes no input: its X server lacks the XTEST extension"))?;
        Ok(Desktop { x, keyboard: Keyboard::default(), held: Vec::new() })
    }

    pub fn capture(&mut self) -> Result<RgbImage, Failure> {
        let Server { connection, root, .. } = &self.x;
        let get = || {
            let size = connection.get_geometry(*root)?.reply()?;
            Ok((size, connection.get_image(ImageFormat::Z_PIXMAP, *root, 0, 0, size.width, size.height, !0)?.reply()?))
        };
        let (size, image) = get().map_err(lost)?;
        let mut picture = RgbImage::new(size.width.into(), size.height.into());
        if !matches!(image.depth, 24 | 32) || image.data.len() * 3 != picture.len() * 4 {
            return Err(Failure::environment(format!("The screen has {} bits of colour.", image.depth))
                .with_remedy("Start the X server with a depth of 24."));
        }
        for (y, row) in (0..).zip(image.data.chunks(4 * usize::from(size.width.max(1)))) {
            surefoot_pixels::paint_row(&mut picture, 0, y, row, [2, 1, 0]);
        }
        Ok(picture)
    }

    pub fn give(&mut self, input: Input) -> Result<(), Failure> {
        match input {
            Input::Move(spot) => return self.move_pointer(spot.to_i32().cast_unit()),
            Input::Button(button, is_down) => {
                let number = BUTTONS.iter().find(|(known, _)| *known == button).map_or(1, |(_, number)| *number);
                self.held.retain(|held| *held != number);
                self.held.extend(is_down.then_some(number));
                self.x.button(number, is_down)
            }
            Input::Wheel(right, down) => {
                let number = NOTCHES.iter().find(|(way, _)| *way == (right, down)).map_or(5, |(_, number)| *number);
                self.x.button(number, true).and_then(|()| self.x.button(number, false))
            }
            Input::Key(key, is_down) => self.keyboard.give(&self.x, key.0, is_down),
        }
        .map_err(lost)
    }

    pub fn windows(&self) -> Result<Option<Vec<SystemWindow>>, Failure> {
        self.x.windows().map_err(lost)
    }

    pub fn active_window(&self) -> Result<Option<u32>, Failure> {
        self.x.active().map_err(lost)
    }

    pub fn activate(&self, id: u32) -> Result<(), Failure> {
        self.x.activate(id).map_err(lost)
    }

    pub fn to_device(&self) -> Scale<f64, Image, Device> {
        Scale::new(1.0)
    }

    pub fn pointer(&self) -> Result<Point2D<i32, Device>, Failure> {
        let at = self.x.pointer().map_err(lost)?;
        Ok(Point2D::new(at.root_x.into(), at.root_y.into()))
    }

    pub fn move_pointer(&mut self, to: Point2D<i32, Device>) -> Result<(), Failure> {
        self.x.fake(xproto::MOTION_NOTIFY_EVENT, 0, (to.x as i16, to.y as i16)).map_err(lost)
    }

    /// X11 has no notion of a locked screen, so this asks `loginctl`. Its answer counts only if the session's display
    /// is the one in `DISPLAY`.
    pub fn is_locked(&self) -> bool {
        let Ok(session) = std::env::var("XDG_SESSION_ID") else { return false };
        let asked = Command::new("loginctl")
            .args(["show-session", "-p", "LockedHint", "-p", "Display", "--", &session])
            .stdin(Stdio::null())
            .output();
        let said = asked.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
        let own = format!("Display={}", std::env::var("DISPLAY").unwrap_or_default());
        said.lines().any(|line| line == "LockedHint=yes") && said.lines().any(|line| line == own)
    }

    pub fn scaling(&self) -> Option<u32> {
        let asked = self.x.connection.get_property(
            false,
            self.x.root,
            AtomEnum::RESOURCE_MANAGER,
            AtomEnum::STRING,
            0,
            1 << 16,
        );
        let resources = String::from_utf8(asked.ok()?.reply().ok()?.value).ok()?;
        let dots: f64 = resources.lines().find_map(|line| line.strip_prefix("Xft.dpi:"))?.trim().parse().ok()?;
        Some((dots / 0.96).round() as u32)
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.held.iter().for_each(|button| drop(self.x.button(*button, false)));
        self.keyboard.restore(&self.x);
    }
}
