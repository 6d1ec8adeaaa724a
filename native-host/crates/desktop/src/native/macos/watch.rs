//! Listens to the user's input on macOS.

use std::sync::mpsc;

use rdev::EventType;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Modifier, MouseButton};
use surefoot_core::geometry::Point;
use surefoot_core::recording::Touch;

use super::layout::NAMED;
use crate::local::{Desktop, refused};

const MODIFIERS: [(Modifier, [rdev::Key; 2]); 4] = [
    (Modifier::Control, [rdev::Key::ControlLeft, rdev::Key::ControlRight]),
    (Modifier::Alt, [rdev::Key::Alt; 2]),
    (Modifier::Meta, [rdev::Key::MetaLeft, rdev::Key::MetaRight]),
    (Modifier::Shift, [rdev::Key::ShiftLeft, rdev::Key::ShiftRight]),
];

pub fn watch(tell: impl Fn(Touch) + Send + 'static) -> Result<(), Failure> {
    let desktop = Desktop::open()?;
    let to_image = desktop.to_device.inverse().get();
    let (mut at, mut down) = (Point::default(), Vec::new());
    let on_event = move |event: rdev::Event| {
        // rdev reports no movement while a button is down, so the pointer is asked for its place.
        if let Ok(now) = desktop.pointer() {
            at = Point { x: f64::from(now.x) * to_image, y: f64::from(now.y) * to_image };
        }
        // rdev calls the right Option key AltGr. It types characters, so no modifier counts as held with it.
        let is_held =
            |keys: &[rdev::Key; 2]| keys.iter().any(|key| down.contains(key)) && !down.contains(&rdev::Key::AltGr);
        let modifiers = MODIFIERS.iter().filter(|(_, keys)| is_held(keys)).map(|(modifier, _)| *modifier).collect();
        match event.event_type {
            EventType::MouseMove { .. } => {}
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
