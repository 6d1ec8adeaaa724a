//! Finds the run that says how a flow did the last time, which for a flow with data is one of several.

use std::collections::BTreeSet;
use std::path::Path;

use surefoot_base::outcome::{Failure, Status};

use crate::history::{RUNS, summary};
use crate::sql::sql;
use crate::{RunSummary, Store, TRIAL};

const NEWEST_FIRST: &str = "ORDER BY started_ms DESC, id DESC";
const MAX_ROWS: u32 = 10_000;
const MAX_ATTEMPTS: u32 = 10;
/// `surefoot run --retries` begins the next attempt within this time of a failure.
const RETRY_GAP_MS: i64 = 2000;

impl Store {
    /// Returns the latest run of a flow, ignoring trial runs. If that ran a row of data, returns the worst of the rows
    /// that ran with it, so that a row that passes cannot hide one that failed.
    pub async fn last_run(&self, file: &Path) -> Result<Option<RunSummary>, Failure> {
        let file = self.key(file);
        let text = format!("{RUNS} WHERE file = ? AND flow NOT LIKE ? {NEWEST_FIRST} LIMIT 1");
        let latest = self.db.first(sql!(text, file, format!("%{TRIAL}")), summary).await?;
        if latest.as_ref().and_then(row_of).is_none() {
            return Ok(latest);
        }
        let since = self.start_of_rows(&file).await?;
        let text = format!("{RUNS} WHERE file = ? AND started_ms + duration_ms >= ? {NEWEST_FIRST} LIMIT ?");
        let (runs, mut seen) = (self.db.all(sql!(text, file, since, MAX_ROWS), summary).await?, BTreeSet::new());
        let latest_of_each = runs.into_iter().filter(|run| row_of(run).is_some_and(|row| seen.insert(row)));
        Ok(latest_of_each.max_by_key(|run| (severity(run), run.started_ms)))
    }

    /// Returns when the flow's rows were last set off. Nothing records which runs belong together, but the first row is
    /// always the first to be queued or started.
    async fn start_of_rows(&self, file: &str) -> Result<i64, Failure> {
        let text = format!("{RUNS} WHERE file = ? AND flow LIKE '% (row 1)' {NEWEST_FIRST} LIMIT ?");
        let attempts = self.db.all(sql!(text, file, MAX_ATTEMPTS), summary).await?;
        let Some((last, earlier)) = attempts.split_first() else { return Ok(0) };
        if let Some(id) = &last.job {
            return Ok(self.job(id).await?.map_or(last.started_ms, |job| job.created_ms));
        }
        Ok(earlier.iter().fold(last.started_ms, |since, run| {
            let gap = since - run.started_ms - run.duration_ms as i64;
            if run.status == Status::Failed && gap < RETRY_GAP_MS { run.started_ms } else { since }
        }))
    }
}

/// Reads the number of a run's data row from its name.
fn row_of(run: &RunSummary) -> Option<usize> {
    run.flow.strip_suffix(')')?.rsplit_once(" (row ")?.1.parse().ok()
}

fn severity(run: &RunSummary) -> u8 {
    match run.status {
        _ if run.is_void => 2,
        Status::Failed => 3,
        Status::Healed => 1,
        Status::Passed | Status::Skipped => 0,
    }
}
