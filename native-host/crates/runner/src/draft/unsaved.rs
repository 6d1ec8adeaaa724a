//! Keeps each draft that has unsaved changes in a file, so that it can be offered again after its browser has closed.
//! The file holds the flow, and not the journal, which has digests of passwords.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::Flow;

use super::SourceFile;

const FOLDER: &str = "unsaved";

#[derive(Serialize, Deserialize)]
pub struct UnsavedDraft {
    pub flow: Flow,
    pub origin: Option<SourceFile>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnsavedSummary {
    pub id: String,
    /// The name of the flow that was being edited. A new recording has none.
    pub name: Option<String>,
    pub steps: usize,
    pub changed_ms: i64,
}

pub fn write(home: &Path, id: &str, draft: &UnsavedDraft) -> Result<(), Failure> {
    files::write_privately(&file(home, id), json!(draft).to_string().as_bytes())
}

pub fn read(home: &Path, id: &str) -> Result<UnsavedDraft, Failure> {
    let file = file(home, id);
    serde_json::from_str(&files::read_text(&file)?)
        .map_err(|error| Failure::usage(format!("{} cannot be read: {error}.", file.display())))
}

pub fn remove(home: &Path, id: &str) {
    // Usually there is no such file. One that stays is only offered once more.
    let _ = fs::remove_file(file(home, id));
}

/// The newest comes first.
pub fn list(home: &Path) -> Vec<UnsavedSummary> {
    let summary = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.strip_suffix(".json")?.to_owned();
        let (draft, changed) = (read(home, &id).ok()?, entry.metadata().and_then(|it| it.modified()).ok()?);
        let (name, changed_ms) =
            (draft.origin.map(|it| it.flow.name), Timestamp::try_from(changed).ok()?.as_millisecond());
        Some(UnsavedSummary { id, name, steps: draft.flow.steps.len(), changed_ms })
    };
    let mut all: Vec<_> = fs::read_dir(home.join(FOLDER)).into_iter().flatten().flatten().filter_map(summary).collect();
    all.sort_by_key(|draft| -draft.changed_ms);
    all
}

fn file(home: &Path, id: &str) -> PathBuf {
    home.join(FOLDER).join(id.replace(|c: char| !c.is_ascii_alphanumeric(), "-") + ".json")
}
