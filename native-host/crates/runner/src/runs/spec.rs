//! What is to be run.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use surefoot_agent::tools::{Person, Rules};
use surefoot_base::threads::Stop;
use surefoot_core::flow::Flow;
use surefoot_engine::replay::Row;

/// The agent's permissions in a job, the user who confirms its actions, and the signal that stops it.
#[derive(Clone, Default)]
pub struct AgentControls {
    pub rules: Rules,
    pub person: Option<Person>,
    pub stop: Stop,
    /// Overrides the executor model from the settings.
    pub model: Option<String>,
}

/// A flow to run. It has no `Debug`, so that its secrets cannot be printed by accident.
pub struct RunSpec {
    /// Shared by the rows of a data file.
    pub flow: Arc<Flow>,
    pub file: Option<PathBuf>,
    /// Values for the secrets that the environment lacks.
    pub secrets: BTreeMap<String, String>,
    pub row: Row,
    /// Set where the run must be told apart from those in other browsers. Otherwise the settings choose.
    pub browser: Option<PathBuf>,
    pub agent_controls: AgentControls,
}

impl RunSpec {
    pub fn new(flow: impl Into<Arc<Flow>>, file: Option<PathBuf>) -> RunSpec {
        RunSpec {
            flow: flow.into(),
            file,
            secrets: BTreeMap::new(),
            row: Row::default(),
            browser: None,
            agent_controls: AgentControls::default(),
        }
    }

    /// Returns the flow's path, or else its name, to prefix an error message with.
    pub(super) fn place(&self) -> String {
        self.file.as_ref().map_or_else(|| self.flow.name.clone(), |file| file.display().to_string())
    }

    pub fn name(&self) -> String {
        let name = self.row.number.iter().fold(self.flow.name.clone(), |name, row| format!("{name} (row {row})"));
        self.browser_label().iter().fold(name, |name, browser| format!("{name} [{browser}]"))
    }

    pub fn browser_label(&self) -> Option<String> {
        self.browser.as_deref().map(crate::browsers::label)
    }
}
