//! Captures and controls the primary monitor on Windows and macOS, using xcap, enigo and rdev.

use std::sync::mpsc;

use enigo::{Axis, Button, Coordinate, Direction, Enigo, Keyboard, Mouse};
use euclid::{Point2D, Scale};
use image::{DynamicImage, RgbImage};
use rdev::EventType;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Modifier, MouseButton};
use surefoot_core::geometry::Point;
use surefoot_core::recording::Touch;
use surefoot_pixels::space::{Device, Image};

use crate::Key;
use crate::screen::{Input, unusable};

/// The keys that are not characters: the DOM name, the enigo key and the rdev key.
const NAMED: [(&str, enigo::Key, rdev::Key); 29] = [
    ("Enter", enigo::Key::Return, rdev::Key::Return),
    ("Tab", enigo::Key::Tab, rdev::Key::Tab),
    ("Escape", enigo::Key::Escape, rdev::Key::Escape),
    ("Backspace", enigo::Key::Backspace, rdev::Key::Backspace),
    ("Delete", enigo::Key::Delete, rdev::Key::Delete),
    ("Home", enigo::Key::Home, rdev::Key::Home),
    ("End", enigo::Key::End, rdev::Key::End),
    ("PageUp", enigo::Key::PageUp, rdev::Key::PageUp),
    ("PageDown", enigo::Key::PageDown, rdev::Key::PageDown),
    ("ArrowLeft", enigo::Key::LeftArrow, rdev::Key::LeftArrow),
    ("ArrowRight", enigo::Key::RightArrow, rdev::Key::RightArrow),
    ("ArrowUp", enigo::Key::UpArrow, rdev::Key::UpArrow),
    ("ArrowDown", enigo::Key::DownArrow, rdev::Key::DownArrow),
    ("Shift", enigo::Key::Shift, rdev::Key::ShiftLeft),
    ("Control", enigo::Key::Control, rdev::Key::ControlLeft),
    ("Alt", enigo::Key::Alt, rdev::Key::Alt),
    ("Meta", enigo::Key::Meta, rdev::Key::MetaLeft),
    ("F1", enigo::Key::F1, rdev::Key::F1),
    ("F2", enigo::Key::F2, rdev::Key::F2),
    ("F3", enigo::Key::F3, rdev::Key::F3),
    ("F4", enigo::Key::F4, rdev::Key::F4),
    ("F5", enigo::Key::F5, rdev::Key::F5),
    ("F6", enigo::Key::F6, rdev::Key::F6),
    ("F7", enigo::Key::F7, rdev::Key::F7),
    ("F8", enigo::Key::F8, rdev::Key::F8),
    ("F9", enigo::Key::F9, rdev::Key::F9),
    ("F10", enigo::Key::F10, rdev::Key::F10),
    ("F11", enigo::Key::F11, rdev::Key::F11),
    ("F12", enigo::Key::F12, rdev::Key::F12),
];
const MODIFIERS: [(Modifier, [rdev::Key; 2]); 4] = [
    (Modifier::Control, [rdev::Key::ControlLeft, rdev::Key::ControlRight]),
    (Modifier::Alt, [rdev::Key::Alt; 2]),
    (Modifier::Meta, [rdev::Key::MetaLeft, rdev::Key::MetaRight]),
    (Modifier::Shift, [rdev::Key::ShiftLeft, rdev::Key::ShiftRight]),
];

pub struct Desktop {
    input: Enigo,
    /// Converts capture pixels to pointer coordinates. They differ on macOS, where the pointer uses points.
    to_device: Scale<f64, Image, Device>,
    /// How many modifiers are down. While one is, a character is sent as a key press (as in Ctrl+S) instead of as text.
    modifiers: usize,
}

impl Desktop {
    pub fn open() -> Result<Desktop, Failure> {
        // Without DPI awareness, Windows would scale the pointer's coordinates but not the capture.
        #[cfg(windows)]
        let _ = enigo::set_dpi_awareness();
        let input = Enigo::new(&enigo::Settings::default()).map_err(refused)?;
        let mut desktop = Desktop { input, to_device: Scale::new(1.0), modifiers: 0 };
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
            Input::Key(key, is_down) => return self.key(key, way(is_down)),
        }
        .map_err(refused)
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

    fn key(&mut self, key: Key, way: Direction) -> Result<(), Failure> {
        let name = key.name().unwrap_or_default();
        if key.0.is_modifier_key() {
            self.modifiers =
                if way == Direction::Press { self.modifiers + 1 } else { self.modifiers.saturating_sub(1) };
        }
        match (NAMED.iter().find(|(known, ..)| *known == name), key.0.key_char()) {
            (Some((_, named, _)), _) => self.input.key(*named, way),
            (None, Some(character)) if self.modifiers > 0 => self.input.key(enigo::Key::Unicode(character), way),
            // Sending the character as text works on any keyboard layout.
            (None, Some(_)) if way == Direction::Press => self.input.text(&name),
            (None, Some(_)) => Ok(()),
            (None, None) => return Err(unusable(&format!("has no key {name}"))),
        }
        .map_err(refused)
    }
}

pub fn watch(tell: impl Fn(Touch) + Send + 'static) -> Result<(), Failure> {
    let to_image = Desktop::open()?.to_device.inverse().get();
    let (mut at, mut down) = (Point::default(), Vec::new());
    let on_event = move |event: rdev::Event| {
        // Windows reports AltGr as Control plus AltGr, so no modifier counts as held while AltGr is down.
        let is_held =
            |keys: &[rdev::Key; 2]| keys.iter().any(|key| down.contains(key)) && !down.contains(&rdev::Key::AltGr);
        let modifiers = MODIFIERS.iter().filter(|(_, keys)| is_held(keys)).map(|(modifier, _)| *modifier).collect();
        match event.event_type {
            EventType::MouseMove { x, y } => at = Point { x: x * to_image, y: y * to_image },
            EventType::ButtonPress(rdev::Button::Left) => {
                tell(Touch::Down { at, button: MouseButton::Left, modifiers })
            }
            EventType::ButtonPress(rdev::Button::Middle) => {
                tell(Touch::Down { at, button: MouseButton::Middle, modifiers })
            }
            EventType::ButtonPress(rdev::Button::Right) => {
                tell(Touch::Down { at, button: MouseButton::Right, modifiers })
            }
            EventType::ButtonPress(_) => {}
            EventType::ButtonRelease(_) => tell(Touch::Up { at }),
            EventType::Wheel { delta_x, delta_y } => {
                tell(Touch::Wheel { at, right: delta_x.signum() as i32, down: -delta_y.signum() as i32 })
            }
            EventType::KeyRelease(key) => down.retain(|held| *held != key),
            EventType::KeyPress(key)
                if key == rdev::Key::AltGr || MODIFIERS.iter().any(|(_, keys)| keys.contains(&key)) =>
            {
                down.push(key)
            }
            EventType::KeyPress(key) => {
                let named = NAMED.iter().find(|(.., known)| *known == key).map(|(name, ..)| (*name).to_owned());
                // With Control held, a letter arrives as a control character: Ctrl+A is 1, and Ctrl+Z is 26.
                let letter = |typed: char| if (typed as u32) < 27 { char::from(typed as u8 + b'a' - 1) } else { typed };
                let key = named.or_else(|| event.name?.chars().next().map(|typed| letter(typed).into()));
                key.into_iter().for_each(|key| tell(Touch::Key { at, key, modifiers: Vec::clone(&modifiers) }));
            }
        }
    };
    let (failed, failure) = mpsc::channel();
    std::thread::spawn(move || failed.send(rdev::listen(on_event)));
    match failure.recv_timeout(std::time::Duration::from_millis(300)) {
        Ok(Err(error)) => Err(refused(format!("{error:?}"))),
        _ => Ok(()),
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
