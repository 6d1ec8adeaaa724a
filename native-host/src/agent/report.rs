//! What the agent did. `--json` and the side panel show these values, so their form is a promise.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::outcome::{Failure, INTERRUPTED, Shot, Usage};
use crate::tools::Fault;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub status: Ending,
    /// The model's own account, or why it stopped.
    pub summary: String,
    pub failure: Option<Failure>,
    /// Empty unless the planner split the task.
    pub plan: Vec<Part>,
    pub steps: Vec<Card>,
    /// The validator's check, which ends the flow.
    pub assertion: Option<String>,
    pub warnings: Vec<String>,
    pub usage: Usage,
    pub duration_ms: u64,
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Completed,
    Failed,
    Aborted,
    MaxStepsReached,
}

/// A sub-task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub id: u32,
    pub task: String,
    /// Those that must be achieved first.
    #[serde(default)]
    pub after: Vec<u32>,
}

/// One call of a tool.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub number: usize,
    pub tool: String,
    pub arguments: Map<String, Value>,
    /// What it did in a tester's words, or else the call.
    pub title: String,
    pub reason: String,
    pub result: Option<Value>,
    pub error: Option<Fault>,
    /// In the run's folder.
    pub shot: Option<Shot>,
    /// Of the model calls since the step before.
    pub usage: Option<Usage>,
}

impl Report {
    pub fn new(status: Ending, failure: Option<Failure>) -> Report {
        let (plan, steps, assertion, warnings, usage, duration_ms, url) = Default::default();
        let summary = failure.as_ref().map(|failure| failure.message.clone()).unwrap_or_default();
        Report { status, summary, failure, plan, steps, assertion, warnings, usage, duration_ms, url }
    }

    pub fn exit_code(&self) -> u8 {
        match self.status {
            Ending::Aborted => INTERRUPTED,
            _ => self.failure.as_ref().map_or(0, |failure| failure.kind.exit_code()),
        }
    }
}

impl Ending {
    pub fn words(self) -> &'static str {
        match self {
            Ending::Completed => "completed",
            Ending::Failed => "failed",
            Ending::Aborted => "aborted",
            Ending::MaxStepsReached => "max steps reached",
        }
    }
}
