//! What the extension says. extension/src/protocol.ts is the other end.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use surefoot_core::flow::Viewport;
use surefoot_core::recording::Observation;

use crate::draft::{Edit, Entry};
use crate::formats::export::{Engine, To};
use crate::outcome::Failure;
use crate::tools::Answer;
use crate::viewport::Marked;

/// A message with an `id`. It has no `Debug`, because it can hold secrets.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    List,
    /// Reads a flow of the library, for the first entry of a journal.
    Read {
        file: PathBuf,
    },
    /// Adds to the draft's journal, or with `restart` begins it again.
    Draft {
        restart: bool,
        entries: Vec<Entry>,
    },
    /// Asks whether the draft can take this edit, and changes nothing.
    Check {
        edit: Box<Edit>,
    },
    Fields {
        step: String,
    },
    Target {
        step: String,
    },
    ScrubUrl {
        url: String,
    },
    ScrubAnswer {
        question: String,
        answer: String,
    },
    /// Cuts the debugger's events about one request down to what the journal may keep. Each has its time.
    ReadTraffic {
        /// The tab's top frame.
        top: String,
        events: Vec<(String, Value, f64)>,
    },
    /// Keeps the content of an uploaded file beside the draft.
    Keep {
        observation: Box<Observation>,
    },
    /// Makes steps of input to a canvas, and keeps their pictures beside the draft.
    Canvas {
        observation: Box<Observation>,
    },
    /// Captures the desktop while the page shows its marks.
    CaptureDesktop,
    /// Captures it again without them, and answers with the page's part of it.
    CaptureViewport {
        page: Marked,
    },
    /// A draft that has no file yet needs a name.
    Save {
        name: Option<String>,
        replace: bool,
    },
    Discard,
    /// Replays the draft, or its steps up to this one. The reply comes when the run ends.
    Replay {
        until: Option<String>,
        secrets: BTreeMap<String, String>,
        /// For its sentences.
        model: Option<String>,
    },
    /// The models that the agent can be given.
    Models,
    /// Has the agent do a task in the tab, which shows `url`. The reply comes when the task ends.
    Agent {
        task: String,
        model: Option<String>,
        url: String,
        viewport: Option<Viewport>,
    },
    History {
        file: Option<PathBuf>,
    },
    Run {
        run: String,
    },
    Shot {
        run: String,
        file: String,
    },
    /// The unattended jobs that have ended badly since this time of the database's.
    Failures {
        since: Option<i64>,
    },
    /// The pending heals of one flow of the library, or of all.
    Heals {
        file: Option<PathBuf>,
    },
    Decide {
        heal: String,
        accept: bool,
    },
    /// Converts a file into flows of the library. Its `content` is in base64.
    Import {
        name: String,
        content: String,
        replace: bool,
    },
    Export {
        file: PathBuf,
        to: To,
        browser: Option<Engine>,
    },
    Settings,
    SaveSettings {
        values: BTreeMap<String, String>,
    },

    // These carry the id of a replay, and get no reply of their own.
    Cdp {
        message: Value,
    },
    TabGone,
    /// To the last question.
    Answer {
        answer: Answer,
    },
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
