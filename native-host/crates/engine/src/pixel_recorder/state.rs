//! What the pixel recorder remembers between events.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use surefoot_core::flow::{Action, Modifier, MouseButton, Step};
use surefoot_core::geometry::Point;
use surefoot_core::target::Target;
use surefoot_desktop::Frame;
use surefoot_pixels::space::Area;
use surefoot_pixels::{Ocr, Screen};

use crate::scene::{OpenWindow, Scene};

pub struct Typing {
    pub(super) text: Vec<char>,
    pub(super) caret: usize,
    /// The window that is typed into, and how it looked before.
    pub(super) window: Option<OpenWindow>,
    pub(super) before: Frame,
    /// How many recorded steps come before this typing.
    pub(super) start: usize,
    /// The click that focused the field. The typing step replaces it, unless the caret's position matters.
    pub(super) click: Option<Step>,
    pub(super) field: Option<(Target, Area)>,
    /// Whether the previous step was a key that moves the caret or deletes.
    pub(super) follows_a_move: bool,
    /// Whether the user has paused since the last character, so that the screen shows all of the text.
    pub(super) has_rested: bool,
}

impl Typing {
    /// Applies an editing key to the typed text. Returns false if the edit would reach outside that text.
    pub(super) fn edit(&mut self, key: &str, was_empty: impl Fn(&Typing) -> bool) -> bool {
        let (caret, length) = (self.caret, self.text.len());
        self.caret = match key {
            "Backspace" if caret > 0 => {
                self.text.remove(caret - 1);
                caret - 1
            }
            "Delete" if caret < length => {
                self.text.remove(caret);
                caret
            }
            "ArrowLeft" if caret > 0 => caret - 1,
            "ArrowRight" if caret < length => caret + 1,
            "Home" | "End" if was_empty(self) => length * usize::from(key == "End"),
            _ => return false,
        };
        true
    }

    pub(super) fn was_empty(&self, ocr: &Ocr) -> bool {
        self.field
            .as_ref()
            .is_some_and(|(_, area)| Screen::new(&self.before, ocr).reading(*area).is_ok_and(|it| it.is_empty))
    }
}

pub struct PixelRecorder {
    pub(super) ocr: Arc<Ocr>,
    /// The flow's folder, where images are saved. Without one, images are stored inline in their targets.
    pub(super) folder: Option<PathBuf>,
    /// The canvas element, and the number of canvas pixels per CSS pixel.
    pub(super) canvas: Option<(Target, f64)>,
    /// The most recent distinct captures, newest first.
    pub(super) history: VecDeque<Glimpse>,
    /// Where the pointer is, if the surface tells of its moves.
    pub(super) pointer: Option<Point>,
    /// The window of the last step, and all that were open then.
    pub(super) used: (Option<OpenWindow>, Vec<OpenWindow>),
    /// What the user should know about the steps, until the caller collects it.
    pub warnings: Vec<String>,
    /// The steps recorded so far. Later input may still change the last one. The caller assigns their ids.
    pub steps: Vec<Step>,
    /// The image files that were written for the steps and that the caller has not collected yet.
    pub kept: Vec<String>,
    pub(super) last: Option<LastStep>,
    pub(super) pressed: Option<Press>,
    pub(super) typing: Option<Typing>,
    /// Each secret's value and name.
    pub(super) secrets: Vec<(String, String)>,
    /// The application's name, which keeps the names of its secrets distinct from another application's.
    pub application: String,
}

/// A capture, and where the pointer was when it was made.
#[derive(Clone, Default)]
pub(super) struct Glimpse {
    pub(super) scene: Scene,
    /// How many steps had been recorded by then.
    pub(super) step: usize,
    pub(super) pointer: Option<Point>,
}

/// What is known about the last recorded step.
pub(super) struct LastStep {
    pub(super) before: Scene,
    /// Its own window, and all that were open before it.
    pub(super) window: Option<OpenWindow>,
    pub(super) windows: Vec<OpenWindow>,
    /// For a `check` or a `select`: the click to write instead if the control does not reach that state.
    pub(super) fallback: Option<Action>,
    /// If an item has been chosen: the first menu, and the click that opened it.
    pub(super) menu: Option<(Area, Action)>,
    pub area: Option<Area>,
    pub(super) at: Point,
    pub(super) time: f64,
    /// Whether every capture since the step showed different text than before it. `None` until the first comparison.
    pub(super) has_changed: Option<bool>,
}

pub(super) struct Press {
    pub(super) history: VecDeque<Glimpse>,
    pub(super) at: Point,
    pub(super) button: MouseButton,
    pub(super) modifiers: Vec<Modifier>,
}

/// A target, and the pointer's position on it.
pub struct PointedTarget {
    pub target: Target,
    pub position: Option<Point>,
    pub area: Option<Area>,
}
