//! The report of what the agent did. `--json` and the side panel show it, so its serialized form must stay stable.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use surefoot_base::outcome::{Failure, INTERRUPTED, Shot, Usage};

use crate::tools::Fault;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub status: Ending,
    /// The model's own summary, or the reason why the task stopped.
    pub summary: String,
    pub failure: Option<Failure>,
    /// Empty unless the planner split the task.
    pub plan: Vec<Part>,
    pub steps: Vec<Card>,
    /// A description of the validator's assertion, which is the last step of the flow.
    pub assertion: Option<String>,
    pub warnings: Vec<String>,
    pub usage: Usage,
    pub duration_ms: u64,
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Completed,
    Failed,
    Aborted,
    MaxStepsReached,
}

/// A sub-task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    pub id: u32,
    pub task: String,
    /// The ids of the sub-tasks that must be achieved first.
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
    /// A plain description of the action, or the tool call itself if there is no description.
    pub title: String,
    pub reason: String,
    pub result: Option<Value>,
    pub error: Option<Fault>,
    /// The step's screenshot, which is stored in the run's folder.
    pub shot: Option<Shot>,
    /// The usage of the model calls made since the previous step.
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
