//! Stores each job's events in order, so that any server can stream them, whichever worker runs the job.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};
use surefoot_base::outcome::Failure;

use crate::sql::{Tx, sql};
use crate::{QueueName, Store, Ticket, queue};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub job: String,
    /// From 1, without gaps.
    pub number: u64,
    pub at_ms: i64,
    /// `queued`, `started`, `run`, `step`, `plan`, `action`, `question`, `answered`, `retrying` or `ended`.
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(flatten)]
    pub data: Map<String, Value>,
}

impl Store {
    pub async fn events(&self, job: &str, after: u64, most: u32) -> Result<Vec<Event>, Failure> {
        let text = "SELECT number, at_ms, kind, data FROM events WHERE job = ? AND number > ? ORDER BY number LIMIT ?";
        let read = |row: &super::sql::Row| {
            let (number, at_ms, kind) = (row.get("number")?, row.get("at_ms")?, row.get("kind")?);
            Ok(Event { job: job.to_owned(), number, at_ms, kind, data: row.json("data")? })
        };
        self.db.all(sql!(text, job, after, most), read).await
    }

    pub async fn count_events(&self, job: &str, kind: &str) -> Result<u64, Failure> {
        let count = sql!("SELECT count(*) AS events FROM events WHERE job = ? AND kind = ?", job, kind);
        Ok(self.db.first(count, |row| row.get("events")).await?.unwrap_or_default())
    }
}

/// Appends events to a job. The caller must hold the lock on the job's row.
pub(crate) async fn append(tx: &mut Tx, job: &str, events: &[(&str, Value)]) -> Result<(), Failure> {
    for (kind, data) in events {
        let text = "INSERT INTO events (job, number, at_ms, kind, data)
                    SELECT ?, coalesce(max(number), 0) + 1, NOW_MS, ?, ? FROM events WHERE job = ?";
        tx.execute(sql!(text, job, kind, data.to_string(), job)).await?;
    }
    // A job has at most one callback ticket at a time, which keeps its events in order.
    let wake = "UPDATE ledger SET callback_busy = 1 WHERE id = ? AND callback_url IS NOT NULL AND callback_busy = 0";
    if !events.is_empty() && tx.execute(sql!(wake, job)).await? == 1 {
        queue::push(tx, &QueueName::Callbacks, &Ticket::of(job), Duration::ZERO).await?;
    }
    Ok(())
}
