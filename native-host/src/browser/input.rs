//! Trusted mouse and keyboard input. Points are in the top viewport, in CSS pixels.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::{
    self, DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType,
    InsertTextParams,
};
use chromiumoxide::keys::USKEYBOARD_LAYOUT;
use futures_util::future::{BoxFuture, FutureExt, try_join_all};
use surefoot_core::flow::{Modifier, MouseButton};
use surefoot_core::geometry::Point;

use super::connection::BrowserError;
use super::tab::Tab;
use crate::threads::lock;

/// Longer text arrives as a paste would, but for its last key.
const MOST_KEYS: usize = 200;

/// How far a notch of the wheel scrolls, in CSS pixels.
pub const NOTCH: f64 = 100.0;

const MODIFIERS: [(Modifier, &str, i64); 4] = [
    (Modifier::Alt, "Alt", 1),
    (Modifier::Control, "Control", 2),
    (Modifier::Meta, "Meta", 4),
    (Modifier::Shift, "Shift", 8),
];
const SHIFT: i64 = 8;

type Sent = BoxFuture<'static, Result<(), BrowserError>>;

/// Keys that go down in order and come up in reverse, such as `Control+Shift+K`.
#[derive(Clone, Debug, PartialEq)]
pub struct Chord(Vec<Key>);

#[derive(Clone, Debug, PartialEq)]
struct Key {
    name: String,
    code: &'static str,
    key_code: i64,
    text: Option<String>,
}

impl Chord {
    /// Fails with the name that is no key.
    pub fn parse(chord: &str) -> Result<Chord, String> {
        // The last key may be the plus sign itself.
        let (modifiers, last) = match chord.strip_suffix('+') {
            Some(rest) if rest.is_empty() || rest.ends_with('+') => (rest, "+"),
            _ => chord.rsplit_once('+').unwrap_or(("", chord)),
        };
        let names = modifiers.split('+').filter(|name| !name.is_empty()).chain([last]);
        names.map(|name| Key::named(name).ok_or_else(|| name.to_owned())).collect::<Result<_, _>>().map(Chord)
    }

    /// One key. A sign comes without the place that a US keyboard has for it, so that a remote desktop's
    /// web client goes by the sign.
    pub fn single(name: &str) -> Option<Chord> {
        let key = Key::named(name)?;
        let is_a_sign = name.len() == 1 && name.contains(|sign: char| sign.is_ascii_punctuation());
        Some(Chord(vec![if is_a_sign { Key { code: "", key_code: 0, ..key } } else { key }]))
    }

    /// As a page names them.
    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|key| key.name.clone()).collect()
    }
}

impl Key {
    fn named(name: &str) -> Option<Key> {
        let name = match name.to_lowercase().as_str() {
            "ctrl" => "Control",
            "cmd" | "command" => "Meta",
            "esc" => "Escape",
            "return" => "Enter",
            "space" => " ",
            _ => name,
        };
        if let [character] = name.chars().collect::<Vec<_>>()[..] {
            return Some(Key::typing(character));
        }
        let on_main_keys = || USKEYBOARD_LAYOUT.iter().filter(|key| !key.code.starts_with("Numpad"));
        let by_name = on_main_keys().find(|key| key.key.eq_ignore_ascii_case(name));
        let key = by_name.or_else(|| USKEYBOARD_LAYOUT.iter().find(|key| key.code.eq_ignore_ascii_case(name)))?;
        let text = key.text.or(Some(key.key).filter(|text| text.chars().count() == 1)).map(str::to_owned);
        Some(Key { name: key.key.to_owned(), code: key.code, key_code: key.key_code, text })
    }

    /// A character that a US keyboard lacks still comes as a key, as it does from another layout.
    fn typing(character: char) -> Key {
        let name = character.to_string();
        let known = USKEYBOARD_LAYOUT.iter().find(|key| key.key == name && !key.code.starts_with("Numpad"));
        let (code, key_code) = known.map_or(("", 0), |key| (key.code, key.key_code));
        Key { text: Some(name.clone()), name, code, key_code }
    }

    fn modifier_bit(&self) -> i64 {
        MODIFIERS.iter().find(|(_, name, _)| *name == self.name).map_or(0, |(.., bit)| *bit)
    }
}

impl Tab {
    pub async fn move_mouse(&self, to: Point) -> Result<(), BrowserError> {
        let held = self.is_mouse_down().then_some(MouseButton::Left);
        self.call(self.mouse(DispatchMouseEventType::MouseMoved, to, held, 0)).await.map(drop)
    }

    pub fn is_mouse_down(&self) -> bool {
        self.shared.activity.borrow().is_mouse_down
    }

    /// Presses or releases the left button, which stays so while the mouse moves.
    pub async fn hold_mouse(&self, at: Point, is_down: bool) -> Result<(), BrowserError> {
        self.shared.activity.send_modify(|activity| activity.is_mouse_down = is_down);
        self.button(at, MouseButton::Left, is_down, 1).await
    }

    /// Moves the mouse while a button may be down.
    pub async fn glide(&self, to: Point, held: Option<MouseButton>) -> Result<(), BrowserError> {
        all(vec![self.send(self.mouse(DispatchMouseEventType::MouseMoved, to, held, 0))]).await
    }

    pub async fn click(
        &self,
        at: Point,
        button: MouseButton,
        modifiers: &[Modifier],
        count: i64,
        hold: Duration,
    ) -> Result<(), BrowserError> {
        let asked = MODIFIERS.iter().filter(|(modifier, ..)| modifiers.contains(modifier));
        let modifiers = Some(asked.fold(*lock(&self.shared.held_keys), |bits, (.., bit)| bits | bit));
        let halves = (1..=count).flat_map(|nth| [true, false].map(|is_down| self.half(at, button, is_down, nth)));
        let mut sent = Vec::new();
        for half in halves {
            if half.r#type == DispatchMouseEventType::MouseReleased && !hold.is_zero() {
                all(std::mem::take(&mut sent)).await?;
                tokio::time::sleep(hold).await;
            }
            sent.push(self.send(DispatchMouseEventParams { modifiers, ..half }));
        }
        all(sent).await
    }

    /// `nth` counts the clicks of a double click.
    pub async fn button(&self, at: Point, button: MouseButton, is_down: bool, nth: i64) -> Result<(), BrowserError> {
        all(vec![self.send(self.half(at, button, is_down, nth))]).await
    }

    /// Turns the wheel by so many notches.
    pub async fn wheel(&self, at: Point, right: i32, down: i32) -> Result<(), BrowserError> {
        let [delta_x, delta_y] = [right, down].map(|notches| Some(f64::from(notches) * NOTCH));
        let event = self.mouse(DispatchMouseEventType::MouseWheel, at, None, 0);
        all(vec![self.send(DispatchMouseEventParams { delta_x, delta_y, ..event })]).await
    }

    fn half(&self, at: Point, button: MouseButton, is_down: bool, nth: i64) -> DispatchMouseEventParams {
        let kind = if is_down { DispatchMouseEventType::MousePressed } else { DispatchMouseEventType::MouseReleased };
        let event = self.mouse(kind, at, Some(button), nth);
        DispatchMouseEventParams { buttons: if is_down { event.buttons } else { Some(0) }, ..event }
    }

    fn mouse(
        &self,
        kind: DispatchMouseEventType,
        at: Point,
        button: Option<MouseButton>,
        clicks: i64,
    ) -> DispatchMouseEventParams {
        let named = button.map(|button| match button {
            MouseButton::Left => (input::MouseButton::Left, 1),
            MouseButton::Right => (input::MouseButton::Right, 2),
            MouseButton::Middle => (input::MouseButton::Middle, 4),
            MouseButton::Back => (input::MouseButton::Back, 8),
            MouseButton::Forward => (input::MouseButton::Forward, 16),
        });
        let (button, buttons) = named.unzip();
        DispatchMouseEventParams {
            click_count: button.is_some().then_some(clicks),
            button,
            buttons,
            modifiers: Some(*lock(&self.shared.held_keys)),
            ..DispatchMouseEventParams::new(kind, at.x, at.y)
        }
    }

    pub async fn press(&self, chord: &Chord) -> Result<(), BrowserError> {
        let mut sent: Vec<Sent> = chord.0.iter().map(|key| self.key(key, true)).collect();
        sent.extend(chord.0.iter().rev().map(|key| self.key(key, false)));
        all(sent).await
    }

    /// Presses or releases keys, and leaves them so.
    pub async fn hold(&self, chord: &Chord, down: bool) -> Result<(), BrowserError> {
        all(chord.0.iter().map(|key| self.key(key, down)).collect()).await
    }

    /// Types into whatever has the focus, key by key. Typing nothing deletes the selection.
    pub async fn type_text(&self, text: &str) -> Result<(), BrowserError> {
        let pasted = text.char_indices().nth(MOST_KEYS).and(text.char_indices().last()).map_or(0, |(last, _)| last);
        let (pasted, typed) = text.split_at(pasted);
        let mut sent: Vec<Sent> = Vec::new();
        sent.extend((!pasted.is_empty()).then(|| self.send(InsertTextParams::new(pasted))));
        for character in typed.chars() {
            // As keys, these would submit the form or leave the field.
            if character.is_control() {
                all(std::mem::take(&mut sent)).await?;
                self.send(InsertTextParams::new(character)).await?;
            } else {
                let key = Key::typing(character);
                sent.extend([self.key(&key, true), self.key(&key, false)]);
            }
        }
        if let Some(delete) = Key::named("Delete").filter(|_| text.is_empty()) {
            sent.extend([self.key(&delete, true), self.key(&delete, false)]);
        }
        all(sent).await
    }

    fn key(&self, key: &Key, down: bool) -> Sent {
        let mut held = lock(&self.shared.held_keys);
        *held = if down { *held | key.modifier_bit() } else { *held & !key.modifier_bit() };
        // With Control, Alt or Meta a key is a command and types nothing.
        let text = key.text.clone().filter(|_| down && *held & !SHIFT == 0);
        let kind = match (down, &text) {
            (false, _) => DispatchKeyEventType::KeyUp,
            (true, None) => DispatchKeyEventType::RawKeyDown,
            (true, Some(_)) => DispatchKeyEventType::KeyDown,
        };
        self.send(DispatchKeyEventParams {
            modifiers: Some(*held),
            key: Some(key.name.clone()),
            code: Some(key.code.to_owned()),
            windows_virtual_key_code: Some(key.key_code),
            unmodified_text: text.clone(),
            text,
            ..DispatchKeyEventParams::new(kind)
        })
    }

    pub(super) fn send<C: chromiumoxide::types::Command + 'static>(&self, event: C) -> Sent {
        self.call(event).map(|reply| reply.map(drop)).boxed()
    }
}

/// Input that unloads the page or closes its tab has still been given.
pub(super) async fn all(sent: Vec<Sent>) -> Result<(), BrowserError> {
    match try_join_all(sent).await {
        Ok(_) | Err(BrowserError::Gone | BrowserError::Closed) => Ok(()),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_are_read_as_people_write_them() {
        let names = |chord| {
            Chord::parse(chord).map(|chord| chord.0.into_iter().map(|key| key.name).collect::<Vec<_>>().join(" "))
        };
        assert_eq!(names("ctrl+shift+K").unwrap(), "Control Shift K");
        assert_eq!(names("Control++").unwrap(), "Control +");
        assert_eq!(names("+").unwrap(), "+");
        assert_eq!(names("enter").unwrap(), "Enter");
        assert_eq!(names("Control+Entr"), Err("Entr".to_owned()));
        assert!(names("").is_err());
    }
}
