//! Renders a whole suite as one self-contained HTML file, to share or to keep as a CI artefact.

use std::cell::Cell;
use std::path::Path;

use serde_json::{Value, json};
use surefoot_base::outcome::{CaseResult, Failure, Status, SuiteResult};

use super::picture::RunFiles;
use super::{fill, folder_of, view};

/// The size budget in bytes for embedded screenshots and snapshots. A file of this size still opens quickly.
const EMBED_BUDGET_BYTES: usize = 40 << 20;
/// The flows that need attention are shown expanded, unless there are more of them than this.
const MAX_OPEN: usize = 3;

pub fn render(suite: &SuiteResult) -> Result<String, Failure> {
    let needs_attention = |case: &CaseResult| case.flaky || case.run.status != Status::Passed;
    let mut cases: Vec<&CaseResult> = suite.runs.iter().collect();
    cases.sort_by_key(|case| (case.run.status != Status::Failed, !needs_attention(case)));
    let are_few = cases.iter().filter(|case| needs_attention(case)).count() <= MAX_OPEN;
    let room = Cell::new(EMBED_BUDGET_BYTES);
    let shown = |case: &&CaseResult| {
        let runs = case
            .attempts()
            .map(|run| view::Run::of(run, &RunFiles::inside(folder_of(run).unwrap_or(Path::new("")), &room)));
        json!({
            "word": case.word(),
            "tags": case.tags,
            "cause": case.attempts().filter_map(|run| run.first_failure()).last().map(|failure| &failure.message),
            "is_open": (are_few && needs_attention(case)) || cases.len() == 1,
            "runs": runs.collect::<Vec<_>>(),
        })
    };
    let shown: Vec<Value> = cases.iter().map(shown).collect();
    let values = json!({
        "heading": format!("{} flow{}", cases.len(), if cases.len() == 1 { "" } else { "s" }),
        "status": suite.status,
        "started": view::moment(suite.started),
        "duration": view::duration(suite.duration_ms),
        "usage": suite.usage.map(|usage| usage.to_string()),
        "counts": suite.counts,
        "is_full": room.get() == 0,
        "cases": shown,
        "version": env!("CARGO_PKG_VERSION"),
    });
    fill("suite.html", values)
}
