//! A step while it is being recorded.

use super::event::TabKey;
use super::password::Trace;
use crate::flow::{Action, InputAction, Step, TabAction};

#[derive(Debug)]
pub(super) struct Entry {
    pub(super) step: Step,
    pub(super) tab: TabKey,
    /// `None` if the step was not a gesture on an element, such as a navigation from the address bar.
    pub(super) element: Option<u32>,
    pub(super) entry_state: EntryState,
    /// The time of the step's first gesture. `time` is that of its last.
    pub(super) began: f64,
    pub(super) time: f64,
    /// When the page received the step's first input event. `answered` is when its last dialog was answered.
    pub(super) pressed: f64,
    pub(super) answered: f64,
    /// The origin of its element's document.
    pub(super) origin: String,
}

/// Extra state of a recorded step that is not written to the flow.
#[derive(Debug, PartialEq)]
pub(super) enum EntryState {
    None,
    Secret(Trace),
    /// The text that it stored.
    Stored(String),
    ListNavigation,
    /// A step on a canvas, with its key.
    Drawn(String),
    /// An absence check. Its element was still visible when it was picked, so the check must be moved after the step
    /// that removes the element.
    AwaitsAbsence {
        has_navigated: bool,
    },
    /// No later gesture may be merged into this step.
    Complete,
}

impl Entry {
    pub(super) fn new(step: Step, tab: TabKey, time: f64) -> Entry {
        let (element, entry_state, origin) = (None, EntryState::None, String::new());
        Entry { step, tab, element, entry_state, began: time, time, pressed: time, answered: 0.0, origin }
    }

    /// Whether the step sends input to the page and had begun by `time`, allowing for clock skew between processes.
    pub(super) fn may_cause(&self, time: f64) -> bool {
        let is_passive = self.step.action.is_check()
            || matches!(
                self.step.action,
                Action::Input(InputAction::Scroll { .. } | InputAction::Hover { .. })
                    | Action::Tab(TabAction::CloseTab {})
            );
        !is_passive && self.began <= time + 20.0
    }
}
