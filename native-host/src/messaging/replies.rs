//! What the host says to the extension. `extension/src/generated.ts` is generated from these types.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use surefoot_agent::Part;
use surefoot_agent::tools::About;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::file::Setting;
use surefoot_core::flow::Flow;
use surefoot_core::recording::Observation;
use surefoot_core::traffic::Request;
use surefoot_runner::draft::Field;
use surefoot_runner::draft::unsaved::{UnsavedDraft, UnsavedSummary};
use surefoot_runner::result_summary::{AgentAction, OpaqueJson, RunEnd, StepEnd, TaskEnd};
use surefoot_runner::review;
use surefoot_runner::runs::repair::{RepairEnd, RepairPrompt};
use surefoot_store::{JobStatus, RunSummary};

use super::draft_view::{DraftView, TargetLocation};

/// The result of each request, under the request's own name.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", content = "result", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reply {
    List(Library),
    Read(Box<OpenedFlow>),
    Draft(DraftView),
    Recover(#[schemars(with = "OpaqueJson")] Box<UnsavedDraft>),
    Abandon(()),
    Delete(()),
    Check(()),
    Fields(Vec<Field>),
    Target(Option<TargetLocation>),
    ScrubUrl(String),
    ScrubAnswer(String),
    ReadTraffic(#[schemars(with = "Option<OpaqueJson>")] Option<Box<Request>>),
    /// The paths of the files that are new.
    Keep(Vec<String>),
    Canvas {
        #[schemars(with = "OpaqueJson")]
        observation: Box<Observation>,
        kept: Vec<String>,
    },
    Picture(#[schemars(with = "Option<OpaqueJson>")] Option<Box<Observation>>),
    CaptureDesktop(()),
    /// `data` is the picture in base64.
    CaptureViewport {
        data: String,
    },
    Save {
        outcome: SaveOutcome,
        file: String,
    },
    Discard(()),
    /// It has no result if it was stopped.
    Replay(Option<RunEnd>),
    Repair(RepairEnd),
    /// The model that the settings name comes first.
    Models {
        models: Vec<ModelChoice>,
        spend_cap: f64,
    },
    Agent(Box<TaskEnd>),
    History(Vec<RunSummary>),
    Run(RunEnd),
    /// A data URL.
    Shot(String),
    /// The latest job comes first. `until` is the time to ask from next.
    Failures {
        until: i64,
        jobs: Vec<UnsuccessfulJob>,
    },
    Heals(Vec<review::HealSummary>),
    Decide(()),
    Rejected(Vec<review::HealSummary>),
    Restore(review::Restored),
    Import(ImportOutcome),
    Export {
        name: String,
        text: String,
        notices: Vec<String>,
    },
    Settings(EditableSettings),
    SaveSettings(()),
}

/// What the host says during a replay or a task.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Notice {
    /// A DevTools command for the tab.
    Cdp {
        #[schemars(with = "OpaqueJson")]
        message: Value,
    },
    RunBegan {
        run: String,
    },
    StepStarted {
        step: String,
    },
    StepFinished {
        step: Box<StepEnd>,
    },
    Planned {
        parts: Vec<Part>,
    },
    Acted {
        card: AgentAction,
    },
    /// An edit for the draft's journal, with the steps that the agent took for a sentence.
    Performed {
        #[schemars(with = "OpaqueJson")]
        edit: Value,
    },
    Question {
        about: About,
        text: String,
    },
    Repair {
        prompt: RepairPrompt,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Library {
    pub folder: String,
    pub flows: Vec<LibraryFlow>,
    /// Whether the folder holds more flows than are listed.
    pub truncated: bool,
    pub test_id_attributes: Vec<String>,
    pub unsaved: Vec<UnsavedSummary>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LibraryFlow {
    pub file: String,
    /// The file's path from the flows folder.
    pub place: String,
    pub name: String,
    /// How many steps it has. A file that cannot be read has no count.
    pub steps: Option<usize>,
    pub last_run: Option<RunSummary>,
    /// Whether the file was written after that run.
    pub is_changed_since: bool,
}

/// The first entry of a draft's journal.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum OpenedFlow {
    Opened {
        file: String,
        #[schemars(with = "OpaqueJson")]
        flow: Flow,
        stamp: String,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SaveOutcome {
    Saved,
    /// Another flow has that name.
    Taken,
    /// The file has changed since it was opened.
    Changed,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelChoice {
    pub id: String,
    /// US dollars for a million input tokens, and for a million output tokens.
    pub prices: Option<(f64, f64)>,
    /// The name of the key that it needs and that the host lacks.
    pub missing_key: Option<String>,
}

/// An unattended job that failed, or a time at which a schedule did not run.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnsuccessfulJob {
    pub id: String,
    pub name: String,
    pub status: JobStatus,
    pub run: Option<String>,
    pub worker: Option<String>,
    pub reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ImportOutcome {
    Imported {
        flows: usize,
        notices: Vec<String>,
    },
    /// Nothing was written, because this file is in the way.
    Taken {
        taken: String,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EditableSettings {
    pub file: String,
    pub values: BTreeMap<&'static str, Setting>,
}

pub fn reply(id: u64, outcome: Result<Reply, Failure>) -> Value {
    match outcome {
        Ok(reply) => {
            // The result may be a screenshot or a whole flow, so it is moved into the message and not copied.
            let mut message = json!({ "type": "reply", "id": id });
            message["result"] = json!(reply)["result"].take();
            message
        }
        Err(failure) => {
            tracing::warn!(id, reason = %failure.message, "a request failed");
            json!({ "type": "error", "id": id, "failure": failure })
        }
    }
}

/// `id` is that of the replay or the task.
pub fn notice(id: u64, notice: &Notice) -> Value {
    let mut message = json!(notice);
    message["id"] = id.into();
    message
}

/// An error that belongs to no request.
pub fn error(failure: &Failure) -> Value {
    tracing::warn!(reason = %failure.message, "a message was refused");
    json!({ "type": "error", "failure": failure })
}
