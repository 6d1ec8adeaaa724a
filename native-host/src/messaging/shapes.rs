//! Builds the JSON for drafts, targets and flow listings in the replies to the extension.

use std::path::Path;

use serde_json::{Value, json};
use surefoot_core::flow::{Action, Flow, Step};
use surefoot_core::target::Target;

use crate::brief::clipped;
use crate::draft::{self, Draft};
use crate::runs;
use crate::settings::Settings;
use crate::store::RunSummary;

pub fn draft(draft: &Draft, settings: &Settings) -> Value {
    let flow = draft.flow();
    let warnings = draft::warnings(&flow, draft.folder(&settings.flows));
    json!({
        "name": flow.name,
        "file": draft.file().map(path),
        "steps": flow.steps.iter().zip(warnings).scan(0, flow_step).collect::<Vec<_>>(),
        "variables": flow.variables.iter().collect::<Vec<_>>(),
        "dismiss": flow.dismiss.iter().map(Target::describe).collect::<Vec<_>>(),
        "missingSecrets": runs::missing_secrets(&flow, draft.file(), settings),
        "isChanged": draft.origin.as_ref().map_or(!flow.steps.is_empty(), |origin| origin.flow != flow),
        "canUndo": draft.can_undo(),
        "canRedo": draft.can_redo(),
        "cursor": draft.cursor(&flow),
        "unfinished": draft.unfinished,
    })
}

/// Returns what the extension needs to find a step's target on the page and highlight it.
pub fn target(target: &Target, flow: &Flow, settings: &Settings) -> Value {
    let frame = target.frames.last().and_then(|frame| frame.fingerprint.as_deref());
    json!({
        "selectors": draft::with_values(target, flow).selectors,
        "depth": target.frames.len(),
        "frameLink": frame.map_or("", |print| &print.link),
        "sites": draft::sites(flow, settings.base_url.as_ref()),
    })
}

/// Returns one entry of the list of flows. `flow` is `None` if the file cannot be read.
pub fn listed(file: &Path, flow: Option<&Flow>, last_run: Option<RunSummary>) -> Value {
    let name = flow.map_or_else(|| file.file_name().unwrap_or_default().to_string_lossy(), |flow| (&flow.name).into());
    json!({ "file": path(file), "name": name, "steps": flow.map(|flow| flow.steps.len()), "lastRun": last_run })
}

/// Converts a path to a string, lossily, because `json!` would panic on a path that is not UTF-8.
pub fn path(path: &Path) -> String {
    path.display().to_string()
}

/// Returns one step of the draft. `open` tracks how many conditions and loops enclose it, for its `depth`.
fn flow_step(open: &mut usize, (step, warnings): (&Step, Vec<String>)) -> Option<Value> {
    let depth = open.saturating_sub(usize::from(step.action.steers() && !step.action.opens_block()));
    *open = depth + usize::from(step.action.steers() && step.action != Action::End {});
    let print = step.action.target().and_then(|target| target.fingerprint.as_deref());
    Some(json!({
        "id": step.id,
        "depth": depth,
        "title": clipped(step.describe()),
        "note": step.note,
        "isOptional": step.optional,
        "isCall": matches!(step.action, Action::Call { .. }),
        "isDrag": matches!(step.action, Action::Drag { .. }),
        "pick": draft::pick_for(&step.action),
        "rowKey": print.map_or(&[][..], |print| print.row_key()),
        "warnings": warnings,
    }))
}
