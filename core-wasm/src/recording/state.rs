//! What a recording has collected so far.

use std::collections::BTreeMap;

use url::Url;

use super::clipboard::Clipboard;
use super::effects::Consequence;
use super::entry::Entry;
use super::event::TabKey;
use super::history::History;
use crate::flow::{Flow, StepIds};
use crate::traffic::Request;

/// A recording under way.
#[derive(Debug)]
pub struct Recording {
    /// The flow that the recorded steps are inserted into, at index `at`.
    pub(super) around: Flow,
    pub(super) at: usize,
    pub(super) entries: Vec<Entry>,
    /// Dialogs, downloads and new tabs. One can be reported before the action that caused it, so they are attached to
    /// steps only in `to_flow`.
    pub(super) consequences: Vec<Consequence>,
    /// The page's requests, sorted by start time.
    pub(super) requests: Vec<Request>,
    pub(super) tabs: BTreeMap<TabKey, Tab>,
    pub(super) files: BTreeMap<String, String>,
    /// Each picture's tab, element, time and path.
    pub(super) pictures: Vec<(TabKey, u32, f64, String)>,
    pub(super) clipboard: Clipboard,
    /// The variables' values in the run that has led up to this recording.
    pub(super) values: Vec<(String, String)>,
    pub(super) base: Option<Url>,
    pub(super) ids: StepIds,
}

#[derive(Debug, Default)]
pub(super) struct Tab {
    /// The name that steps use for the tab. The first tab has none.
    pub(super) name: Option<String>,
    pub(super) history: History,
    /// The time of the last `Gesture::ScriptNavigates`.
    pub(super) script_navigates: f64,
    /// When a dialog last closed. Time spent reading a dialog does not count as delay between an action and its effect.
    pub(super) answered: f64,
    /// Whether the user opened the tab and it has not navigated yet, so that no step opens it so far.
    pub(super) is_unopened: bool,
}
