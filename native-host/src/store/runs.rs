//! Writing runs, and looking things up in them.

use std::fs;
use std::path::{Path, PathBuf};

use surefoot_core::words::clip;

use super::Store;
use super::sql::{Tx, json, millionths, sql};
use crate::outcome::{Failure, RunResult, Shot};

/// Old run folders get deleted, so the newest few that should have the picture are all tried.
pub(super) const PASSING_SHOTS: &str = "
    SELECT runs.id, steps.before_shot FROM runs CROSS JOIN steps ON steps.run_id = runs.id
    WHERE runs.file = ? AND steps.id = ? AND steps.status = 'passed' AND steps.before_shot IS NOT NULL
    ORDER BY runs.started_ms DESC, runs.id DESC LIMIT 20";

impl Store {
    /// Stores a run with all its steps, or nothing of it.
    pub async fn save_run(&self, run: &RunResult) -> Result<(), Failure> {
        let mut tx = self.db.begin().await?;
        insert(&mut tx, run, run.file.as_deref().map(|file| self.key(file))).await?;
        tx.commit().await
    }

    /// The step's target as it looked when the step last passed: the image file, and what it shows.
    pub async fn last_passing_shot(&self, flow_file: &Path, step_id: &str) -> Result<Option<(PathBuf, Shot)>, Failure> {
        for row in self.db.rows(sql!(PASSING_SHOTS, self.key(flow_file), step_id)).await? {
            let Ok(shot) = row.json::<Shot>("before_shot") else { continue };
            if let Some(image) = self.fetch(&row.get::<String>("id")?, &shot.file).await? {
                return Ok(Some((image, shot)));
            }
        }
        Ok(None)
    }
}

pub(super) async fn insert(tx: &mut Tx, run: &RunResult, file: Option<String>) -> Result<(), Failure> {
    tx.execute(sql!(
        "INSERT INTO runs (id, flow, file, started_ms, duration_ms, status, failure, report, cost, reason)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        run.id,
        // PostgreSQL indexes no text of more than 2,700 bytes.
        clip(run.flow.clone(), 500),
        file,
        run.started,
        run.duration_ms,
        run.status.word(),
        json(&run.failure),
        run.report.as_ref().map(|report| report.to_string_lossy().into_owned()),
        millionths(run.steps.iter().filter_map(|step| step.usage?.cost).sum()),
        run.first_failure().map(|failure| clip(failure.message.clone(), 300)),
    ))
    .await?;
    // A database on another machine makes each statement a round trip.
    for steps in run.steps.chunks(50) {
        let mut insert = sql!(
            "INSERT INTO steps (run_id, number, id, title, status, duration_ms, url, selector, warnings, heal,
                                failure, before_shot, after_shot, download, usage, from_pixels, evidence) VALUES"
        );
        for (index, step) in steps.iter().enumerate() {
            insert = insert.then(sql!(
                format!("{}(?{})", if index == 0 { "" } else { ", " }, ", ?".repeat(16)),
                run.id,
                step.number,
                step.id,
                step.title,
                step.status.word(),
                step.duration_ms,
                step.url,
                step.selector,
                json(&step.warnings),
                json(&step.heal),
                json(&step.failure),
                json(&step.before),
                json(&step.after),
                step.download,
                json(&step.usage),
                step.from_pixels,
                json(&step.evidence),
            ));
        }
        tx.execute(insert).await?;
    }
    Ok(())
}

/// A flow has one history, by whatever path or link it was run.
pub fn file_key(file: &Path) -> String {
    fs::canonicalize(file).as_deref().unwrap_or(file).to_string_lossy().into_owned()
}
