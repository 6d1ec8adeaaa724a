//! Clicks, drags, chords and typing, made of input events.

use std::time::Duration;

use surefoot_base::keys::{Chord, Key};
use surefoot_core::flow::{Modifier, MouseButton};
use surefoot_core::geometry::Point;

use crate::error::BrowserError;
use crate::input::{DragPhase, InputEvent, NOTCH};
use crate::tab::Tab;

/// Longer text is inserted in one piece, and only its last character is typed as a key.
const MAX_KEYS: usize = 200;

/// A drag with the left button.
pub struct Drag<'a> {
    tab: &'a Tab,
    at: Point,
}

impl Tab {
    pub async fn move_mouse(&self, to: Point) -> Result<(), BrowserError> {
        let held = self.is_mouse_down().then_some(MouseButton::Left);
        self.send_input(vec![InputEvent::MouseMove { to, held }]).await
    }

    /// Moves the mouse while the caller keeps track of which button is down.
    pub async fn move_mouse_holding(&self, to: Point, held: Option<MouseButton>) -> Result<(), BrowserError> {
        self.give(vec![InputEvent::MouseMove { to, held }]).await
    }

    pub fn is_mouse_down(&self) -> bool {
        self.activity().borrow().is_mouse_down
    }

    /// Presses or releases the left button. It stays that way through later calls of `move_mouse`.
    pub async fn hold_mouse(&self, at: Point, is_down: bool) -> Result<(), BrowserError> {
        self.activity().send_modify(|activity| activity.is_mouse_down = is_down);
        self.button(at, MouseButton::Left, is_down, 1).await
    }

    /// `hold` is how long the button stays down in each click.
    pub async fn click(
        &self,
        at: Point,
        button: MouseButton,
        modifiers: &[Modifier],
        clicks: i64,
        hold: Duration,
    ) -> Result<(), BrowserError> {
        let mut events = Vec::new();
        for count in 1..=clicks {
            let event = |is_down| InputEvent::MouseButton { at, button, is_down, count, modifiers: modifiers.to_vec() };
            events.push(event(true));
            if !hold.is_zero() {
                self.give(std::mem::take(&mut events)).await?;
                tokio::time::sleep(hold).await;
            }
            events.push(event(false));
        }
        self.give(events).await
    }

    /// `count` is 2 for the second click of a double click.
    pub async fn button(&self, at: Point, button: MouseButton, is_down: bool, count: i64) -> Result<(), BrowserError> {
        self.give(vec![InputEvent::MouseButton { at, button, is_down, count, modifiers: Vec::new() }]).await
    }

    /// Turns the wheel by so many notches.
    pub async fn wheel(&self, at: Point, right: i32, down: i32) -> Result<(), BrowserError> {
        let [right, down] = [right, down].map(|notches| f64::from(notches) * NOTCH);
        self.give(vec![InputEvent::Wheel { at, right, down }]).await
    }

    /// Nothing is sent until [`Drag::press`].
    pub fn drag_from(&self, at: Point) -> Drag<'_> {
        Drag { tab: self, at }
    }

    pub async fn press(&self, chord: &Chord) -> Result<(), BrowserError> {
        let down = chord.keys().iter().map(|key| key_event(key, true));
        self.give(down.chain(chord.keys().iter().rev().map(|key| key_event(key, false))).collect()).await
    }

    /// Presses or releases keys, and leaves them that way.
    pub async fn hold(&self, chord: &Chord, is_down: bool) -> Result<(), BrowserError> {
        self.give(chord.keys().iter().map(|key| key_event(key, is_down)).collect()).await
    }

    /// Types into whatever has the focus, key by key. Typing an empty text deletes the selection.
    pub async fn type_text(&self, text: &str) -> Result<(), BrowserError> {
        let pasted = text.char_indices().nth(MAX_KEYS).and(text.char_indices().last()).map_or(0, |(last, _)| last);
        let (pasted, typed) = text.split_at(pasted);
        let mut events = Vec::from_iter((!pasted.is_empty()).then(|| InputEvent::InsertText(pasted.to_owned())));
        let stroke = |key: Key| [key_event(&key, true), key_event(&key, false)];
        for character in typed.chars() {
            // Sent as keys, a line break would submit the form and a tab would leave the field.
            if character.is_control() {
                self.give(std::mem::take(&mut events)).await?;
                self.send_input(vec![InputEvent::InsertText(character.to_string())]).await?;
            } else {
                events.extend(stroke(Key::for_character(character)));
            }
        }
        events.extend(Key::named("Delete").filter(|_| text.is_empty()).into_iter().flat_map(stroke));
        self.give(events).await
    }

    async fn give(&self, events: Vec<InputEvent>) -> Result<(), BrowserError> {
        BrowserError::unless_unloaded(self.send_input(events).await)
    }
}

impl Drag<'_> {
    pub fn at(&self) -> Point {
        self.at
    }

    pub async fn press(&self) -> Result<(), BrowserError> {
        self.send(DragPhase::Press).await
    }

    pub async fn move_to(&mut self, to: Point) -> Result<(), BrowserError> {
        self.at = to;
        self.send(DragPhase::Move).await
    }

    pub async fn release(self) -> Result<(), BrowserError> {
        self.send(DragPhase::Release).await
    }

    async fn send(&self, phase: DragPhase) -> Result<(), BrowserError> {
        BrowserError::unless_unloaded(self.tab.send_drag(phase, self.at).await)
    }
}

fn key_event(key: &Key, is_down: bool) -> InputEvent {
    InputEvent::Key { key: key.clone(), is_down }
}
