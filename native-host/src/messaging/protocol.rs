//! The requests that the extension sends, and the format of the replies. See extension/src/protocol.ts for the sender.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use surefoot_agent::tools::Answer;
use surefoot_core::flow::Viewport;
use surefoot_core::recording::Observation;
use surefoot_formats::export::{Engine, To};
use surefoot_runner::draft::{Edit, Entry};
use surefoot_runner::runs::repair::RepairAnswer;

use super::desktop_capture::PageMarkers;

/// A message with an `id`. It has no `Debug`, because it can hold secrets.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Request {
    List,
    /// Reads a flow from the flows folder. The reply becomes the first entry of the draft's journal.
    Read {
        file: PathBuf,
    },
    /// Appends entries to the draft's journal. With `restart`, the draft is cleared first.
    Draft {
        /// The same for as long as the journal is.
        journal: String,
        restart: bool,
        entries: Vec<Entry>,
    },
    /// Reads a draft that was left unsaved. The reply becomes the first entry of its journal.
    Recover {
        draft: String,
    },
    /// Deletes a draft that was left unsaved.
    Abandon {
        draft: String,
    },
    /// Deletes a flow of the library.
    Delete {
        file: PathBuf,
    },
    /// Validates an edit without applying it.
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
    /// Reduces the debugger's events about one network request to what the journal may store. Each event is its method,
    /// its parameters and its time.
    ReadTraffic {
        /// The tab's top frame.
        top: String,
        events: Vec<(String, Value, f64)>,
    },
    /// Keeps the content of an uploaded file beside the draft.
    Keep {
        observation: Box<Observation>,
    },
    /// Converts input on a canvas into steps, and saves their images beside the draft.
    Canvas {
        observation: Box<Observation>,
    },
    /// Cuts a target's picture out of a screenshot.
    Picture {
        observation: Box<Observation>,
    },
    /// Captures the desktop while the page shows its two position markers.
    CaptureDesktop,
    /// Captures the desktop again without the markers, and replies with the image cropped to the page.
    CaptureViewport {
        page: PageMarkers,
    },
    /// Saves the draft. `name` is needed if the draft has no file yet.
    Save {
        name: Option<String>,
        replace: bool,
    },
    Discard,
    /// Replays the draft, or only its steps up to and including `until`. The reply comes when the run ends.
    Replay {
        until: Option<String>,
        secrets: BTreeMap<String, String>,
        /// The model that performs the draft's sentences.
        model: Option<String>,
    },
    /// Repairs the draft's flow, which must be saved. The reply comes when the repair ends.
    Repair {
        secrets: BTreeMap<String, String>,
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
    /// Lists the unattended jobs that failed or were missed or skipped after this time, by the database's clock.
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
    /// The rejected heals of one flow of the library, or of all.
    Rejected {
        file: Option<PathBuf>,
    },
    /// Takes a rejection back.
    Restore {
        heal: String,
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
    /// The user's answer to the oldest open question.
    Answer {
        answer: Answer,
    },
    RepairAnswer {
        answer: RepairAnswer,
    },
    Stop,
}
