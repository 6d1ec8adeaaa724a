//! Presses keys on Windows and macOS. A remote desktop's client passes on real keys, but often drops text.

use enigo::{Direction, Enigo, Keyboard as _};
use surefoot_base::outcome::Failure;

use super::refused;
use super::system::{key_named, keys_for};
use crate::Key;

/// Each key that is down, with the system's keys that were pressed for it.
#[derive(Default)]
pub struct Keyboard(Vec<(Key, Vec<enigo::Key>)>);

impl Keyboard {
    pub fn give(&mut self, input: &mut Enigo, key: Key, is_down: bool) -> Result<(), Failure> {
        if !is_down {
            let keys = self.0.iter().position(|(held, _)| *held == key).map(|index| self.0.remove(index).1);
            return keys.iter().flatten().rev().try_for_each(|it| input.key(*it, Direction::Release)).map_err(refused);
        }
        let name = key.name().unwrap_or_default();
        let mut keys = match (key_named(&name), key.0.key_char()) {
            (Some(named), _) => vec![named],
            (None, Some(character)) => match keys_for(character) {
                Some(keys) => keys,
                None => return input.text(&name).map_err(refused),
            },
            (None, None) => return Err(Failure::usage(format!("{name} cannot be pressed on this desktop."))),
        };
        keys.retain(|it| !self.0.iter().any(|(_, held)| held.contains(it)));
        keys.iter().try_for_each(|it| input.key(*it, Direction::Press)).map_err(refused)?;
        self.0.push((key, keys));
        Ok(())
    }
}
