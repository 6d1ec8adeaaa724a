//! What the recorder remembers between events.

use js_sys::Function;
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::recording::{Gesture, Observation};
use surefoot_core::target::Target;
use web_sys::Element;

use super::drag::Layout;
use super::{hover, prefetch};
use crate::options::Options;
use crate::watched::WatchedFields;

#[derive(Default)]
pub struct CanvasState {
    /// The canvas that was clicked last. It is cleared when the user clicks or types elsewhere.
    pub(super) current: Option<(Element, Target)>,
    /// The pointer's position, in canvas pixels.
    pub(super) at: Point,
    pub(super) is_pressed: bool,
    /// Whether a sequence of typed characters or wheel notches is in progress. Only its first event needs an image.
    pub(super) is_in_a_run: bool,
    pub(super) touched: f64,
}

#[derive(Default)]
pub struct PointerState {
    pub(super) pressed: Option<Press>,
    /// The checkbox or radio button that is being pressed, and the step to report if it changes.
    pub(super) toggling: Option<(Element, Observation)>,
    /// When the left button last clicked a button.
    pub(super) left_clicked: f64,
    /// The number that a field held just after a button beside it was pressed, and that field.
    pub(super) stepped: Option<(f64, Element)>,
}

pub(super) struct Press {
    pub(super) control: Element,
    pub(super) rect: Rect,
    pub(super) point: Point,
    /// The hovers that showed the control.
    pub(super) hovers: Vec<Observation>,
    /// The click to report if the pointer is released where it was pressed.
    pub(super) click: Observation,
    /// What to report in its place, if the control is a day in a calendar.
    pub(super) date: Option<Observation>,
    /// The page's layout from when the pointer began to move.
    pub(super) layout: Option<Layout>,
    /// Whether the control pages a calendar.
    pub(super) pages: bool,
}

#[derive(Default)]
pub struct RewritesState {
    pub(super) fields: WatchedFields,
    /// Whether a mouse button or key is down. Changes to the fields from then on are caused by that step.
    pub(super) is_acting: bool,
    /// Whether the current step neither fills a field nor moves to one, so that the fields are not watched after it.
    pub(super) is_ending: bool,
}

#[derive(Default)]
pub struct TypingState {
    /// A key press that becomes a step only if it turns out not to edit its field.
    pub(super) held_key: Option<Observation>,
    /// `Some` while a key is down. The value is whether a step has been reported for that key.
    pub(super) key_down: Option<bool>,
    /// Whether the current key was reported as a `Press`. Its effect on an editor is then not reported as typing too.
    pub(super) is_pressed: bool,
    pub(super) edit: Option<Edit>,
    /// A rich-text editor, and its text from before the current run of typing.
    pub(super) base: Option<(Element, String)>,
    /// A field, and all the characters that were typed into it, as long as nothing else has changed its content.
    pub(super) typed: Option<(Element, String)>,
    /// The text area in which a replay would have the same selection, because only typing and recorded keys made it.
    pub(super) selection_in: Option<Element>,
    /// A text area whose text the page has changed since it was last read.
    pub(super) edited_by_page: Option<Element>,
    /// When an option of a `<select>` was last chosen.
    pub(super) chose: f64,
}

/// A key or a paste that may change a field.
pub(super) struct Edit {
    pub(super) field: Element,
    /// The field's value when it was last read.
    pub(super) value: String,
    /// The key's character. It is cleared once the browser has inserted it.
    pub(super) character: Option<String>,
    pub(super) is_deleting: bool,
}

impl TypingState {
    pub fn key_has_step(&self) -> bool {
        self.key_down == Some(true) || self.held_key.is_some()
    }

    /// Whether the keys still come as fast as those that have just chosen an option.
    pub fn is_choosing(&self) -> bool {
        js_sys::Date::now() - self.chose < 1000.0
    }

    /// Forgets the current key and edit, when a new pointer press or key press begins.
    pub fn leave(&mut self) {
        (self.key_down, self.edit, self.is_pressed) = (None, None, false);
    }

    pub fn sent(&mut self, gesture: &Gesture) {
        self.key_down = self.key_down.map(|_| true);
        self.is_pressed = self.key_down.is_some() && matches!(gesture, Gesture::Press(_));
        if !matches!(gesture, Gesture::Fill(_) | Gesture::Append(_)) {
            self.base = None;
        }
    }
}

/// A scroll within this time after a wheel, key or scrollbar input is attributed to the user.
pub(super) const SCROLL_WINDOW_MS: f64 = 1000.0;

pub(super) struct Recorder {
    pub(super) options: Options,
    pub(super) emit: Function,
    pub(super) canvas: CanvasState,
    pub(super) pointer: PointerState,
    pub(super) typing: TypingState,
    pub(super) rewrites: RewritesState,
    pub(super) hovers: hover::Hovers,
    pub(super) ahead: prefetch::TargetPrefetch,
    /// The element and target of the last step. A gesture that continues it, such as more typing, reuses the target.
    pub(super) last: Option<(Element, Target)>,
    /// A file field that a script clicked, and the control whose click ran that script.
    pub(super) chooser: Option<(Element, Element)>,
    /// The element that was last offered for a picture since the last step.
    pub(super) pictured: Option<Element>,
    pub(super) scrolled: Option<Element>,
    pub(super) may_scroll_until: f64,
    /// The element over which the wheel was last turned. Only what lies around it is scrolled by the user.
    pub(super) wheeled: Option<Element>,
}
