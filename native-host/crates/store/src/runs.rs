//! Saves runs, and finds a step's screenshot from the last time that it passed.

use std::path::{Path, PathBuf};

use surefoot_base::outcome::{Failure, RunResult, Shot};
use surefoot_core::words::clip;

use crate::Store;
use crate::sql::{Tx, json, millionths, sql};

/// Selects a step's 20 latest passing screenshots. One is not enough, because its file may have been deleted.
pub(crate) const PASSING_SHOTS: &str = "
    SELECT runs.id, steps.before_shot FROM runs CROSS JOIN steps ON steps.run_id = runs.id
    WHERE runs.file = ? AND steps.id = ? AND steps.status = 'passed' AND steps.before_shot IS NOT NULL
    ORDER BY runs.started_ms DESC, runs.id DESC LIMIT 20";

impl Store {
    /// Stores a run and all its steps in one transaction.
    pub async fn save_run(&self, run: &RunResult) -> Result<(), Failure> {
        let mut tx = self.db.begin().await?;
        insert(&mut tx, run, run.file.as_deref().map(|file| self.key(file))).await?;
        tx.commit().await
    }

    /// Returns the screenshot taken before the step when it last passed, as a local path and its metadata.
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

pub(crate) async fn insert(tx: &mut Tx, run: &RunResult, file: Option<String>) -> Result<(), Failure> {
    tx.execute(sql!(
        "INSERT INTO runs (id, flow, file, started_ms, duration_ms, status, failure, report, cost, reason)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        run.id,
        // The name is shortened because PostgreSQL cannot index text longer than 2,700 bytes.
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
    // Steps are inserted in batches, because each statement to a remote database costs a round trip.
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
