//! Writing runs, and looking things up in them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{RUNS, Store};
use crate::outcome::{Failure, RunResult, Shot};

/// Old run folders get deleted, so the newest few that should have the picture are all tried.
pub(super) const PASSING_SHOTS: &str = "
    SELECT runs.id, steps.before_shot FROM runs CROSS JOIN steps ON steps.run_id = runs.id
    WHERE runs.file = ? AND steps.id = ? AND steps.status = 'passed' AND steps.before_shot IS NOT NULL
    ORDER BY runs.started_ms DESC, runs.id DESC LIMIT 20";

impl Store {
    /// Stores a run with all its steps, or nothing of it.
    pub async fn save_run(&self, run: &RunResult) -> Result<(), Failure> {
        self.insert(run).await.map_err(|error| self.failure(&error))
    }

    /// The step's target as it looked when the step last passed: the image file, and what it shows.
    pub async fn last_passing_shot(&self, flow_file: &Path, step_id: &str) -> Result<Option<(PathBuf, Shot)>, Failure> {
        let query = sqlx::query_as::<_, (String, String)>(PASSING_SHOTS).bind(file_key(flow_file)).bind(step_id);
        let rows = query.fetch_all(&self.pool).await.map_err(|error| self.failure(&error))?;
        Ok(rows.into_iter().find_map(|(run_id, shot)| {
            let shot: Shot = serde_json::from_str(&shot).ok()?;
            let image = self.home.join(RUNS).join(run_id).join(&shot.file);
            image.is_file().then_some((image, shot))
        }))
    }

    async fn insert(&self, run: &RunResult) -> sqlx::Result<()> {
        // Taking the write lock first is what lets SQLite wait for another writer.
        let mut transaction = self.pool.begin_with("BEGIN IMMEDIATE").await?;
        sqlx::query(
            "INSERT INTO runs (id, flow, file, started_ms, duration_ms, status, failure, report)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(&run.id)
        .bind(&run.flow)
        .bind(run.file.as_deref().map(file_key))
        .bind(run.started.as_millisecond())
        .bind(integer(run.duration_ms))
        .bind(run.status.word())
        .bind(json(run.failure.as_ref())?)
        .bind(run.report.as_ref().map(|report| report.to_string_lossy().into_owned()))
        .execute(&mut *transaction)
        .await?;
        for step in &run.steps {
            sqlx::query(
                "INSERT INTO steps (run_id, number, id, title, status, duration_ms, url, selector, warnings, heal,
                                    failure, before_shot, after_shot, download, usage, from_pixels, evidence)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )
            .bind(&run.id)
            .bind(integer(step.number))
            .bind(&step.id)
            .bind(&step.title)
            .bind(step.status.word())
            .bind(integer(step.duration_ms))
            .bind(&step.url)
            .bind(&step.selector)
            .bind(json(Some(&step.warnings))?)
            .bind(json(step.heal.as_ref())?)
            .bind(json(step.failure.as_ref())?)
            .bind(json(step.before.as_ref())?)
            .bind(json(step.after.as_ref())?)
            .bind(&step.download)
            .bind(json(step.usage.as_ref())?)
            .bind(step.from_pixels)
            .bind(json(Some(&step.evidence))?)
            .execute(&mut *transaction)
            .await?;
        }
        transaction.commit().await
    }
}

/// A flow has one history, by whatever path or link it was run.
pub fn file_key(file: &Path) -> String {
    fs::canonicalize(file).as_deref().unwrap_or(file).to_string_lossy().into_owned()
}

fn integer(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub(super) fn json(value: Option<&impl Serialize>) -> sqlx::Result<Option<String>> {
    value.map(serde_json::to_string).transpose().map_err(|error| sqlx::Error::Encode(error.into()))
}
