//! What reading a test file gives, whatever its format.

use std::collections::BTreeMap;

use surefoot_core::flow::{Flow, StepIds};

pub(crate) const FILE_IS_NEEDED: &str =
    "Only the name of the file to upload was recorded. Put the file beside the test.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Flow,
    /// The JSON that Chrome DevTools' Recorder panel exports.
    Recorder,
    /// A file of Selenium IDE, Katalon Recorder or UI.Vision, which may hold many tests.
    Selenium,
    /// A single file that bundles a flow with the files that it needs.
    Portable,
}

/// A test, read as a flow. It has no `Debug`, so that its secrets cannot be printed by accident.
pub struct Opened {
    pub flow: Flow,
    pub format: Format,
    /// The passwords found in a recording, keyed by the secret names that `flow` uses for them.
    pub secrets: BTreeMap<String, String>,
    /// Warnings about where the flow behaves differently from its source.
    pub notices: Vec<String>,
}

/// Gives every step an id. Ids are digests of the steps, so call this only after the passwords have been removed.
pub fn assign_step_ids(flow: &mut Flow) {
    let mut ids = StepIds::default();
    for step in &mut flow.steps {
        step.id = ids.next(&step.action);
    }
}

/// Returns the file name from `C:\fakepath\NAME`. Browsers give a file input that value, so other recorders store it.
pub(crate) fn chosen_file(value: &str) -> Option<&str> {
    value.strip_prefix("C:\\fakepath\\")
}
