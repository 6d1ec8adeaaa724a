//! What the extension says, and the shapes that it is answered in. extension/src/protocol.ts is the other end.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use surefoot_core::flow::{Flow, Step};
use surefoot_core::recording::Event;
use surefoot_core::target::Target;

use crate::outcome::{Failure, Heal, RunResult, StepResult};
use crate::runs;

const LONGEST_TITLE: usize = 240;

/// A message with an `id`. It has no `Debug`, because it can hold secrets.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    List,
    Open {
        file: PathBuf,
    },
    /// Adds to the recording, or with `restart` begins it again.
    Record {
        restart: bool,
        events: Vec<Event>,
    },
    Save {
        name: String,
        replace: bool,
    },
    /// Replays a file, or else the recording. The reply comes when the run ends.
    Replay {
        file: Option<PathBuf>,
        secrets: BTreeMap<String, String>,
    },

    // These carry the id of a replay, and get no reply of their own.
    Cdp {
        message: Value,
    },
    TabGone,
    Stop,
}

pub fn reply(id: u64, outcome: Result<Value, Failure>) -> Value {
    match outcome {
        Ok(result) => json!({ "type": "reply", "id": id, "result": result }),
        Err(failure) => json!({ "type": "error", "id": id, "failure": failure }),
    }
}

/// An error that belongs to no request.
pub fn error(failure: &Failure) -> Value {
    json!({ "type": "error", "failure": failure })
}

pub fn flow(flow: &Flow, file: Option<&Path>) -> Value {
    let steps: Vec<_> = flow.steps.iter().map(|step| json!({ "id": step.id, "title": title(step) })).collect();
    let missing = crate::settings::Settings::load().map(|settings| runs::missing_secrets(flow, file, &settings));
    json!({ "name": flow.name, "file": file.map(path), "steps": steps, "missingSecrets": missing.unwrap_or_default() })
}

/// A line of the library. `flow` is `None` where the file cannot be read.
pub fn listed(file: &Path, flow: Option<&Flow>) -> Value {
    let name = flow.map_or_else(|| file.file_name().unwrap_or_default().to_string_lossy(), |flow| (&flow.name).into());
    json!({ "file": path(file), "name": name, "steps": flow.map(|flow| flow.steps.len()) })
}

pub fn step(step: &StepResult) -> Value {
    json!({
        "number": step.number,
        "status": step.status,
        "durationMs": step.duration_ms,
        "warnings": step.warnings,
        "heal": step.heal.as_ref().map(heal),
        "failure": step.failure,
    })
}

pub fn run(run: &RunResult) -> Value {
    json!({
        "status": run.status,
        "durationMs": run.duration_ms,
        "steps": run.steps.iter().map(step).collect::<Vec<_>>(),
        "failure": run.failure,
        "report": run.report.as_deref().map(path),
    })
}

/// `json!` would panic on a path that is not UTF-8.
pub fn path(path: &Path) -> String {
    path.display().to_string()
}

/// A fill's title quotes all that was typed.
fn title(step: &Step) -> String {
    let title = step.action.describe();
    title.char_indices().nth(LONGEST_TITLE).map(|(end, _)| format!("{}…", &title[..end])).unwrap_or(title)
}

fn heal(heal: &Heal) -> Value {
    json!({
        "rung": heal.rung,
        "confidence": heal.confidence,
        "reasons": heal.reasons,
        "oldSelector": best_selector(&heal.old),
        "newSelector": best_selector(&heal.new),
        "point": heal.point,
    })
}

/// With those of its frames, since it may be a frame that healed.
fn best_selector(target: &Target) -> String {
    let best = |target: &Target| target.selectors.first().map_or_else(|| target.describe(), ToString::to_string);
    target.frames.iter().chain([target]).map(best).collect::<Vec<_>>().join(" → ")
}
