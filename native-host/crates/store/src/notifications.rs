//! Tracks the delivery of a job's webhook and callback.

use surefoot_base::outcome::Failure;

use crate::sql::sql;
use crate::{Callback, Event, Store};

impl Store {
    pub async fn set_webhook_state(&self, job: &str, state: Option<&str>) -> Result<(), Failure> {
        self.db.execute(sql!("UPDATE ledger SET webhook = ? WHERE id = ?", state, job)).await.map(drop)
    }

    /// Returns the first event that has not been delivered to the job's callback. If there is none, clears
    /// `callback_busy`, so that the next event queues a new ticket.
    pub async fn next_callback(&self, job: &str) -> Result<Option<(Callback, Event)>, Failure> {
        let mut tx = self.db.begin().await?;
        let own = "SELECT callback_url, callback_secret, callback_sent FROM ledger
                   WHERE id = ? AND callback_url IS NOT NULL FOR UPDATE";
        let Some(row) = tx.row(sql!(own, job)).await? else { return Ok(None) };
        let sent: u64 = row.get("callback_sent")?;
        let rest = "UPDATE ledger SET callback_busy = 0
                    WHERE id = ? AND NOT EXISTS (SELECT 1 FROM events WHERE job = ledger.id AND number > ?)";
        let is_done = tx.execute(sql!(rest, job, sent)).await? == 1;
        tx.commit().await?;
        let callback = Callback { url: row.get("callback_url")?, secret: row.get("callback_secret")? };
        let event = if is_done { None } else { self.events(job, sent, 1).await?.pop() };
        Ok(event.map(|event| (callback, event)))
    }

    pub async fn mark_callback_sent(&self, event: &Event) -> Result<(), Failure> {
        let text = "UPDATE ledger SET callback_sent = ? WHERE id = ? AND callback_sent < ?";
        self.db.execute(sql!(text, event.number, event.job, event.number)).await.map(drop)
    }

    pub async fn drop_callback(&self, job: &str) -> Result<(), Failure> {
        let text = "UPDATE ledger SET callback_url = NULL, callback_secret = NULL WHERE id = ?";
        self.db.execute(sql!(text, job)).await.map(drop)
    }
}
