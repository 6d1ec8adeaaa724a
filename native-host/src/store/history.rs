//! Reading past runs.

use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::runs::file_key;
use super::{RUNS, Store};
use crate::outcome::{Failure, RunResult, Status, StepResult, Usage};

/// Ends the name of a run of a part of a flow, or of unsaved edits. Such a run says nothing of the flow's file.
pub const TRIAL: &str = " (trial run)";

/// The columns are named, since a connection that is older than a migration would misread `*`.
const STEPS: &str = "
    SELECT number, id, title, status, duration_ms, url, selector, warnings, heal, failure, before_shot, after_shot,
           download, usage, from_pixels, evidence
    FROM steps WHERE run_id = ? ORDER BY number";

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub id: String,
    pub flow: String,
    pub started_ms: i64,
    pub duration_ms: u64,
    pub status: Status,
}

impl Store {
    /// The latest runs of a flow, or of all, newest first.
    pub async fn runs(&self, file: Option<&Path>, most: u32) -> Result<Vec<RunSummary>, Failure> {
        let query = match file {
            Some(file) => sqlx::query("SELECT * FROM runs WHERE file = ? ORDER BY started_ms DESC, id DESC LIMIT ?")
                .bind(file_key(file)),
            None => sqlx::query("SELECT * FROM runs ORDER BY started_ms DESC, id DESC LIMIT ?"),
        };
        let rows = query.bind(most).try_map(|row| summary(&row)).fetch_all(&self.pool).await;
        rows.map_err(|error| self.failure(&error))
    }

    /// The latest run of a flow that was no trial.
    pub async fn last_run(&self, file: &Path) -> Result<Option<RunSummary>, Failure> {
        let query = sqlx::query(
            "SELECT * FROM runs WHERE file = ? AND flow NOT GLOB '*' || ? ORDER BY started_ms DESC, id DESC LIMIT 1",
        );
        let row = query.bind(file_key(file)).bind(TRIAL).try_map(|row| summary(&row)).fetch_optional(&self.pool).await;
        row.map_err(|error| self.failure(&error))
    }

    pub async fn run(&self, id: &str) -> Result<Option<RunResult>, Failure> {
        self.read_run(id).await.map_err(|error| self.failure(&error))
    }

    async fn read_run(&self, id: &str) -> sqlx::Result<Option<RunResult>> {
        let Some(row) = sqlx::query("SELECT * FROM runs WHERE id = ?").bind(id).fetch_optional(&self.pool).await?
        else {
            return Ok(None);
        };
        let steps = sqlx::query(STEPS).bind(id);
        let steps = steps.try_map(|row| step(&row)).fetch_all(&self.pool).await?;
        let RunSummary { id, flow, started_ms, duration_ms, status } = summary(&row)?;
        let path = |column| row.try_get::<Option<String>, _>(column).map(|path| path.map(PathBuf::from));
        Ok(Some(RunResult {
            id,
            flow,
            file: path("file")?,
            started: Timestamp::from_millisecond(started_ms).unwrap_or_default(),
            duration_ms,
            status,
            failure: json(&row, "failure")?,
            usage: Usage::total(steps.iter().filter_map(|step| step.usage)),
            steps,
            report: path("report")?,
        }))
    }

    /// Where a run's screenshot is, unless the names lead anywhere else.
    pub fn shot_path(home: &Path, run: &str, file: &str) -> Option<PathBuf> {
        let is_a_name =
            |name: &str| matches!(Path::new(name).components().collect::<Vec<_>>()[..], [Component::Normal(_)]);
        (is_a_name(run) && is_a_name(file) && (file.ends_with(".jpg") || file.ends_with(".png")))
            .then(|| home.join(RUNS).join(run).join(file))
    }
}

fn summary(row: &SqliteRow) -> sqlx::Result<RunSummary> {
    Ok(RunSummary {
        id: row.try_get("id")?,
        flow: row.try_get("flow")?,
        started_ms: row.try_get("started_ms")?,
        duration_ms: row.try_get("duration_ms")?,
        status: status(row)?,
    })
}

fn step(row: &SqliteRow) -> sqlx::Result<StepResult> {
    Ok(StepResult {
        id: row.try_get("id")?,
        number: row.try_get::<u32, _>("number")? as usize,
        title: row.try_get("title")?,
        status: status(row)?,
        duration_ms: row.try_get("duration_ms")?,
        url: row.try_get("url")?,
        selector: row.try_get("selector")?,
        warnings: json(row, "warnings")?.unwrap_or_default(),
        heal: json(row, "heal")?,
        failure: json(row, "failure")?,
        before: json(row, "before_shot")?,
        after: json(row, "after_shot")?,
        download: row.try_get("download")?,
        from_pixels: row.try_get("from_pixels")?,
        usage: json(row, "usage")?,
        evidence: json(row, "evidence")?.unwrap_or_default(),
    })
}

fn status(row: &SqliteRow) -> sqlx::Result<Status> {
    serde_json::from_value(row.try_get::<String, _>("status")?.into())
        .map_err(|error| sqlx::Error::Decode(error.into()))
}

fn json<T: DeserializeOwned>(row: &SqliteRow, column: &str) -> sqlx::Result<Option<T>> {
    let text: Option<&str> = row.try_get(column)?;
    text.map(serde_json::from_str).transpose().map_err(|error| sqlx::Error::Decode(error.into()))
}
