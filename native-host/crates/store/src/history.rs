//! Queries the history of past runs.

use std::path::Path;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_base::outcome::{Failure, RunResult, Status, StepResult, Usage};

use crate::Store;
use crate::sql::{Row, sql};

/// The suffix on the name of a run of part of a flow, or of unsaved edits. Such a run does not show whether the saved
/// flow passes.
pub const TRIAL: &str = " (trial run)";

/// The columns are listed because a connection opened before a migration would misread `SELECT *`.
pub(crate) const RUNS: &str = "
    SELECT id, flow, file, started_ms, duration_ms, status, failure, report, job, worker, schedule, cost, reason, is_void,
           (SELECT count(*) FROM ledger
            WHERE ledger.id = runs.job AND ledger.run = runs.id AND ledger.status = 'cancelled') AS is_cancelled
    FROM runs";
const STEPS: &str = "
    SELECT number, id, title, status, duration_ms, url, selector, warnings, heal, failure, before_shot, after_shot,
           download, usage, from_pixels, evidence
    FROM steps WHERE run_id = ? ORDER BY number";

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub id: String,
    pub flow: String,
    pub file: Option<String>,
    pub started_ms: i64,
    pub duration_ms: u64,
    pub status: Status,
    /// Why it failed, cut to 300 characters.
    pub reason: Option<String>,
    /// These three are null for a run that did not come from the queue.
    pub job: Option<String>,
    pub worker: Option<String>,
    pub schedule: Option<String>,
    /// What models cost, in US dollars.
    pub cost: f64,
    /// Its job was tried again or cancelled, so it does not count in trends.
    pub is_void: bool,
    /// It is the last attempt of a job that was cancelled.
    pub is_cancelled: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunFilter {
    pub status: Option<Status>,
    /// True for only the attempts that were retried or cancelled, and false for only the runs that count in trends.
    #[serde(rename = "isVoid")]
    pub is_void: Option<bool>,
    /// A part of the flow's name.
    pub flow: Option<String>,
    /// The flow's file, as a run gives it.
    pub file: Option<String>,
    pub job: Option<String>,
    pub worker: Option<String>,
    pub schedule: Option<String>,
    /// Started at or after this time, such as 2026-03-01T00:00:00Z.
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
    /// Started before this time.
    #[schemars(with = "Option<String>")]
    pub until: Option<Timestamp>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// From 1 to 200; 50 if left out.
    pub limit: Option<u32>,
}

impl RunSummary {
    /// Returns the cursor of the page that follows this run. Unlike an offset, it stays valid when new runs are added.
    pub fn cursor(&self) -> String {
        format!("{}_{}", self.started_ms, self.id)
    }
}

impl Store {
    /// Returns up to `most` runs of one flow file, or of all flows, newest first.
    pub async fn runs(&self, file: Option<&Path>, most: u32) -> Result<Vec<RunSummary>, Failure> {
        self.find_runs(&RunFilter { file: file.map(|file| self.key(file)), ..RunFilter::default() }, most).await
    }

    pub async fn find_runs(&self, filter: &RunFilter, most: u32) -> Result<Vec<RunSummary>, Failure> {
        let pattern = |part: &str| format!("%{}%", part.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        // SQLite's LIKE ignores the case of ASCII letters, and is much quicker than its lower().
        let like = if self.db.is_postgres() { "flow ILIKE ? ESCAPE '!'" } else { "flow LIKE ? ESCAPE '!'" };
        let mut query = sql!(format!("{RUNS} WHERE 1 = 1"))
            .and("status = ?", filter.status.map(Status::word))
            .and("is_void = ?", filter.is_void)
            .and(like, filter.flow.as_deref().map(pattern))
            .and("file = ?", filter.file.as_ref())
            .and("job = ?", filter.job.as_ref())
            .and("worker = ?", filter.worker.as_ref())
            .and("schedule = ?", filter.schedule.as_ref())
            .and("started_ms >= ?", filter.since)
            .and("started_ms < ?", filter.until);
        if let Some(cursor) = &filter.cursor {
            let place = cursor.split_once('_').and_then(|(time, id)| Some((time.parse::<i64>().ok()?, id)));
            let (time, id) = place.ok_or_else(|| Failure::usage("`cursor` must be the `next` of a page."))?;
            query = query.then(sql!("AND (started_ms, id) < (?, ?)", time, id));
        }
        self.db.all(query.then(sql!("ORDER BY started_ms DESC, id DESC LIMIT ?", most)), summary).await
    }

    pub async fn has_run(&self, id: &str) -> Result<bool, Failure> {
        crate::prune::has_run(&self.db, id).await
    }

    pub async fn run(&self, id: &str) -> Result<Option<RunResult>, Failure> {
        Ok(self.run_in_full(id).await?.map(|(_, run)| run))
    }

    pub async fn run_in_full(&self, id: &str) -> Result<Option<(RunSummary, RunResult)>, Failure> {
        let Some(row) = self.db.rows(sql!(format!("{RUNS} WHERE id = ?"), id)).await?.pop() else { return Ok(None) };
        let steps = self.db.all(sql!(STEPS, id), step).await?;
        let run = RunResult {
            id: row.get("id")?,
            flow: row.get("flow")?,
            file: row.get("file")?,
            started: row.time("started_ms").unwrap_or_default(),
            duration_ms: row.get("duration_ms")?,
            status: row.get("status")?,
            failure: row.json("failure")?,
            usage: Usage::total(steps.iter().filter_map(|step| step.usage)),
            steps,
            report: row.get("report")?,
        };
        Ok(Some((summary(&row)?, run)))
    }
}

pub(crate) fn summary(row: &Row) -> Result<RunSummary, Failure> {
    Ok(RunSummary {
        id: row.get("id")?,
        flow: row.get("flow")?,
        file: row.get("file")?,
        started_ms: row.get("started_ms")?,
        duration_ms: row.get("duration_ms")?,
        status: row.get("status")?,
        reason: row.get("reason")?,
        job: row.get("job")?,
        worker: row.get("worker")?,
        schedule: row.get("schedule")?,
        cost: row.dollars("cost").unwrap_or_default(),
        is_void: row.flag("is_void"),
        is_cancelled: row.flag("is_cancelled"),
    })
}

fn step(row: &Row) -> Result<StepResult, Failure> {
    Ok(StepResult {
        id: row.get("id")?,
        number: row.get("number")?,
        title: row.get("title")?,
        status: row.get("status")?,
        duration_ms: row.get("duration_ms")?,
        url: row.get("url")?,
        selector: row.get("selector")?,
        warnings: row.json("warnings")?,
        heal: row.json("heal")?,
        failure: row.json("failure")?,
        before: row.json("before_shot")?,
        after: row.json("after_shot")?,
        download: row.get("download")?,
        from_pixels: row.flag("from_pixels"),
        usage: row.json("usage")?,
        evidence: row.json::<Option<_>>("evidence")?.unwrap_or_default(),
    })
}
