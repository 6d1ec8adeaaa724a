//! The input events that a driver delivers. Points are in the top viewport, in CSS pixels.

use surefoot_base::keys::Key;
use surefoot_core::flow::{Modifier, MouseButton};
use surefoot_core::geometry::Point;

/// How far one notch of the wheel scrolls, in CSS pixels.
pub const NOTCH: f64 = 100.0;

/// A modifier key that is down applies to every later event, until it comes up.
pub enum InputEvent {
    MouseMove {
        to: Point,
        held: Option<MouseButton>,
    },
    /// `count` is 2 for the second click of a double click. `modifiers` apply to this event alone.
    MouseButton {
        at: Point,
        button: MouseButton,
        is_down: bool,
        count: i64,
        modifiers: Vec<Modifier>,
    },
    /// The distances are in CSS pixels.
    Wheel {
        at: Point,
        right: f64,
        down: f64,
    },
    Key {
        key: Key,
        is_down: bool,
    },
    /// Text that arrives without key events, as a paste does.
    InsertText(String),
}

/// A drag has events of its own, because the browser may turn it into an HTML5 drag, which takes no mouse events.
#[derive(Clone, Copy, PartialEq)]
pub enum DragPhase {
    Press,
    Move,
    Release,
}
