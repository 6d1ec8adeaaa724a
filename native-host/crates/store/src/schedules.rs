//! Stores schedules, and fires each scheduled time exactly once even when several servers try.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;
use surefoot_base::outcome::Failure;

use crate::sql::{Row, Tx, json, sql};
use crate::{Batch, JobKind, JobRecord, JobStatus, Lane, NewJob, Store, Submitter, ledger};

const SCHEDULES: &str =
    "SELECT name, cron, timezone, catches_up, host, wish, revision, next_ms, last_ms FROM schedules";

#[derive(Clone, Debug)]
pub struct Schedule {
    pub name: String,
    pub cron: String,
    pub timezone: String,
    pub catches_up: bool,
    /// The host name of the machine that has the schedule's flow files.
    pub host: String,
    pub selection: Value,
    /// An id that changes each time the schedule is added or replaced.
    pub revision: String,
    /// The next time that the schedule is due, or `None` while it is paused.
    pub next: Option<Timestamp>,
    pub last: Option<Timestamp>,
}

/// What to record for the scheduled times that have passed since a schedule last fired.
pub struct Firing {
    pub missed: Vec<(Timestamp, Failure)>,
    /// The scheduled time to run now, with its jobs or the failure that prevented creating them.
    pub due: Option<(Timestamp, Result<Batch, Failure>)>,
    pub next: Option<Timestamp>,
}

impl Store {
    /// Adds a schedule. Returns false if the name is taken and `replace` is not set.
    pub async fn add_schedule(&self, new: &Schedule, snapshot: &Batch, replace: bool) -> Result<bool, Failure> {
        let otherwise = if replace {
            "UPDATE SET cron = excluded.cron, timezone = excluded.timezone, catches_up = excluded.catches_up,
                 host = excluded.host, wish = excluded.wish, snapshot = excluded.snapshot, revision = excluded.revision,
                 next_ms = CASE WHEN schedules.next_ms IS NOT NULL THEN excluded.next_ms END"
        } else {
            "NOTHING"
        };
        let text = format!(
            "INSERT INTO schedules (name, cron, timezone, catches_up, host, wish, snapshot, revision, next_ms, created_ms)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NOW_MS) ON CONFLICT (name) DO {otherwise}"
        );
        let Schedule { name, cron, timezone, catches_up, host, selection, revision, next, .. } = new;
        let insert =
            sql!(text, name, cron, timezone, catches_up, host, selection.to_string(), json(snapshot), revision, next);
        Ok(self.db.execute(insert).await? == 1)
    }

    pub async fn schedules(&self) -> Result<Vec<Schedule>, Failure> {
        self.db.all(sql!(format!("{SCHEDULES} ORDER BY name")), schedule).await
    }

    pub async fn schedule(&self, name: &str) -> Result<Option<Schedule>, Failure> {
        self.db.first(sql!(format!("{SCHEDULES} WHERE name = ?"), name), schedule).await
    }

    pub async fn due_schedules(&self, now: Timestamp) -> Result<Vec<Schedule>, Failure> {
        self.db.all(sql!(format!("{SCHEDULES} WHERE next_ms <= ?"), now), schedule).await
    }

    /// Returns the schedule's jobs as they were when its host last read the flow files.
    pub async fn snapshot(&self, name: &str) -> Result<Batch, Failure> {
        let query = sql!("SELECT snapshot FROM schedules WHERE name = ?", name);
        Ok(self.db.first(query, |row| row.json("snapshot")).await?.unwrap_or_default())
    }

    /// Counts the jobs of the schedule's latest firing by status.
    pub async fn last_counts(&self, schedule: &Schedule) -> Result<BTreeMap<JobStatus, u64>, Failure> {
        let text = "SELECT status, count(*) AS jobs FROM ledger WHERE schedule = ? AND fired_ms = ? GROUP BY status";
        let counts =
            self.db.all(sql!(text, schedule.name, schedule.last), |row| Ok((row.get("status")?, row.get("jobs")?)));
        Ok(counts.await?.into_iter().collect())
    }

    /// Queues a schedule's jobs out of turn, as its latest firing. A failure to make them is recorded, and returned.
    pub async fn fire_now(
        &self,
        schedule: &Schedule,
        batch: Result<Batch, Failure>,
        sender: Submitter,
    ) -> Result<Vec<JobRecord>, Failure> {
        let now = self.now().await?;
        let mut tx = self.db.begin().await?;
        tx.execute(sql!("UPDATE schedules SET last_ms = ? WHERE name = ?", now, schedule.name)).await?;
        let sender = Submitter { schedule: Some((schedule.name.clone(), now)), ..sender };
        let jobs = match batch {
            Ok(batch) => Ok(ledger::enqueue(&mut tx, &batch, &sender).await?),
            Err(failure) => {
                let id = insert_placeholder_job(&mut tx, schedule, now).await?;
                ledger::close(&mut tx, &id, JobStatus::Failed, Some(&failure)).await?;
                Err(failure)
            }
        };
        tx.commit().await.and(jobs)
    }

    pub async fn pause_schedule(&self, name: &str) -> Result<(), Failure> {
        self.db.execute(sql!("UPDATE schedules SET next_ms = NULL WHERE name = ?", name)).await.map(drop)
    }

    /// Resumes a paused schedule. A schedule that is not paused is unchanged, so that a time that is due is not
    /// skipped.
    pub async fn resume_schedule(&self, name: &str, next: Timestamp) -> Result<(), Failure> {
        let text = "UPDATE schedules SET next_ms = ? WHERE name = ? AND next_ms IS NULL";
        self.db.execute(sql!(text, next, name)).await.map(drop)
    }

    pub async fn remove_schedule(&self, name: &str) -> Result<bool, Failure> {
        Ok(self.db.execute(sql!("DELETE FROM schedules WHERE name = ?", name)).await? == 1)
    }

    /// Advances the schedule, records the missed times and queues the due jobs, in one transaction. Returns false if
    /// another server fired it first, or if the schedule has changed since it was read.
    pub async fn fire(&self, schedule: &Schedule, firing: &Firing) -> Result<bool, Failure> {
        let last = firing.due.as_ref().map(|(time, _)| time).or(firing.missed.last().map(|(time, _)| time));
        let (mut tx, name) = (self.db.begin().await?, &schedule.name);
        let text = "UPDATE schedules SET next_ms = ?, last_ms = ? WHERE name = ? AND next_ms = ? AND revision = ?";
        let advance = sql!(text, firing.next, last, name, schedule.next, schedule.revision);
        if tx.execute(advance).await? == 0 {
            return Ok(false);
        }
        for (count, (time, failure)) in (1..).zip(&firing.missed) {
            let id = insert_placeholder_job(&mut tx, schedule, *time).await?;
            // Only the last missed time sends a webhook, so that an outage is reported once.
            if count == firing.missed.len() {
                ledger::end_and_notify(&mut tx, &id, JobStatus::Missed, Some(failure)).await?;
            } else {
                ledger::close(&mut tx, &id, JobStatus::Missed, Some(failure)).await?;
            }
        }
        if let Some((time, batch)) = &firing.due {
            let open = "SELECT id FROM ledger WHERE status IN ('queued', 'running') AND schedule = ? LIMIT 1";
            let overlap = Failure::environment("The jobs of the time before had not ended.")
                .with_remedy("Check that its pool has a worker, or run it less often.");
            let (status, failure) = match batch {
                Err(failure) => (JobStatus::Failed, failure),
                Ok(_) if tx.row(sql!(open, name)).await?.is_some() => (JobStatus::Skipped, &overlap),
                Ok(batch) => {
                    let sender = Submitter { schedule: Some((name.clone(), *time)), ..Submitter::default() };
                    ledger::enqueue(&mut tx, batch, &sender).await?;
                    tx.execute(sql!("UPDATE schedules SET snapshot = ? WHERE name = ?", json(batch), name)).await?;
                    return tx.commit().await.map(|()| true);
                }
            };
            let id = insert_placeholder_job(&mut tx, schedule, *time).await?;
            ledger::end_and_notify(&mut tx, &id, status, Some(failure)).await?;
        }
        tx.commit().await.map(|()| true)
    }
}

/// Inserts a placeholder job for a scheduled time at which nothing ran, and returns its id.
async fn insert_placeholder_job(tx: &mut Tx, schedule: &Schedule, time: Timestamp) -> Result<String, Failure> {
    let (name, pool) = (schedule.name.clone(), schedule.selection["pool"].as_str().unwrap_or_default().to_owned());
    let sender = Submitter { schedule: Some((name.clone(), time)), ..Submitter::default() };
    let (file, screen, is_safe, request, bundle) = Default::default();
    let job = NewJob { kind: JobKind::Flow, lane: Lane::Browser, name, pool, file, screen, is_safe, request, bundle };
    ledger::insert(tx, &job, &sender).await
}

fn schedule(row: &Row) -> Result<Schedule, Failure> {
    Ok(Schedule {
        name: row.get("name")?,
        cron: row.get("cron")?,
        timezone: row.get("timezone")?,
        catches_up: row.flag("catches_up"),
        host: row.get("host")?,
        selection: row.json("wish")?,
        revision: row.get("revision")?,
        next: row.time("next_ms"),
        last: row.time("last_ms"),
    })
}
