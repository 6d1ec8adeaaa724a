//! A worker's lease on a job. Each write checks the lease holder, so a worker that was presumed dead cannot change the
//! job. Writes are also safe to retry, because a worker that loses the reply cannot know whether its write was
//! committed. `Claim::charge_late` is the one exception to both rules.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use surefoot_base::outcome::{Failure, RunResult};

use crate::folders::new_id;
use crate::ledger::ENTRIES;
use crate::sql::{Row, Tx, millionths, sql};
use crate::{JobRecord, JobStatus, Machine, QueueName, Store, Ticket, events, ledger, queue, runs, sql};

/// The lease for one attempt at a job.
#[derive(Clone)]
pub struct Claim {
    store: Store,
    pub job: String,
    holder: String,
    lease: Duration,
}

pub enum Claimed {
    Mine(Box<JobRecord>),
    /// The job is not due until this much time has passed.
    Later(Duration),
    /// The job has ended, is held by another worker, or has been queued again with a new ticket.
    No,
}

/// The cancellation request and the answer, if any, that were sent to a running job.
pub struct Signals<A> {
    pub is_stopping: bool,
    /// The number of the question that was answered, and the answer.
    pub answer: Option<(u32, A)>,
}

/// Who may end an attempt.
#[derive(Clone, Copy, PartialEq)]
pub enum Fence {
    Holder,
    /// Anyone, if the holder has not renewed its lease.
    LeaseExpired,
}

pub struct AttemptOutcome {
    pub run: RunResult,
    pub status: JobStatus,
    /// How long to wait before the retry, if the job is queued again.
    pub delay: Duration,
    pub result: Value,
}

impl Store {
    pub fn new_claim(&self, job: &str, lease: Duration) -> Claim {
        Claim { store: self.clone(), job: job.to_owned(), holder: new_id(), lease }
    }

    /// Returns the claims of running jobs whose leases have expired.
    pub async fn expired_claims(&self) -> Result<Vec<Claim>, Failure> {
        let query = sql!("SELECT id, holder FROM ledger WHERE status = 'running' AND lease_ms < NOW_MS");
        let claim = |row: &Row| {
            Ok(Claim { store: self.clone(), job: row.get("id")?, holder: row.get("holder")?, lease: Duration::ZERO })
        };
        self.db.all(query, claim).await
    }
}

impl Claim {
    pub async fn take(&self, machine: &Machine) -> Result<Claimed, Failure> {
        let mut tx = self.store.db.begin().await?;
        let Some(entry) = ledger::lock(&mut tx, &self.job).await? else { return Ok(Claimed::No) };
        if self.own(&mut tx).await?.is_some() {
            return Ok(Claimed::Mine(Box::new(entry)));
        }
        let state = "SELECT due_ms - NOW_MS AS wait, (SELECT count(*) FROM ledger AS other
                         WHERE other.screen = ledger.screen AND other.status = 'running') AS rivals
                     FROM ledger WHERE id = ? AND status = 'queued'";
        let Some(state) = tx.row(sql!(state, self.job)).await? else { return Ok(Claimed::No) };
        if let Ok(wait @ 1..) = u64::try_from(state.get::<i64>("wait")?) {
            return Ok(Claimed::Later(Duration::from_millis(wait)));
        }
        if state.flag("rivals") {
            self.queue_again(&mut tx, &entry, Duration::from_secs(2)).await?;
            return tx.commit().await.map(|()| Claimed::No);
        }
        let text = "UPDATE ledger SET status = 'running', holder = ?, lease_ms = NOW_MS + ?, worker = ?, machine = ?,
                        started_ms = NOW_MS, run = NULL, told = 0, charged = 0 WHERE id = ?";
        tx.execute(sql!(text, self.holder, self.lease.as_millis(), machine.name, machine.id, self.job)).await?;
        let started = json!({ "attempt": entry.attempt, "worker": machine.name });
        events::append(&mut tx, &self.job, &[("started", started)]).await?;
        let entry = ledger::lock(&mut tx, &self.job).await?.unwrap_or(entry);
        tx.commit().await.map(|()| Claimed::Mine(Box::new(entry)))
    }

    /// Returns the job's request, its flow bundle and its saved sign-in.
    pub async fn contents(&self) -> Result<[Option<String>; 3], Failure> {
        let text = "SELECT request, content, sign_in FROM ledger LEFT JOIN bundles ON digest = bundle WHERE id = ?";
        let read = |row: &Row| Ok([row.get("request")?, row.get("content")?, row.get("sign_in")?]);
        Ok(self.store.db.first(sql!(text, self.job), read).await?.unwrap_or_default())
    }

    /// Records that the job is about to change something in the application. Returns false if this worker has lost the
    /// lease or the job was cancelled, and the worker must then not act.
    pub async fn mark_acted(&self) -> Result<bool, Failure> {
        let text =
            "UPDATE ledger SET has_acted = 1, lease_ms = NOW_MS + ? WHERE id = ? AND holder = ? AND is_stopping = 0";
        Ok(self.store.db.execute(sql!(text, self.lease.as_millis(), self.job, self.holder)).await? == 1)
    }

    /// Renews the lease and stores new events. `told` is how many events this attempt reported before these, so that a
    /// retry stores none twice. Returns `None` if this worker has lost the lease.
    pub async fn report<A: DeserializeOwned>(
        &self,
        told: usize,
        news: &[(&str, Value)],
    ) -> Result<Option<Signals<A>>, Failure> {
        let mut tx = self.store.db.begin().await?;
        let Some(row) = self.own(&mut tx).await? else { return Ok(None) };
        let fresh = news.get(row.get::<usize>("told")?.saturating_sub(told)..).unwrap_or_default();
        events::append(&mut tx, &self.job, fresh).await?;
        for (kind, data) in fresh {
            let (text, value) = match *kind {
                "run" => ("UPDATE ledger SET run = ? WHERE id = ?", data["run"].as_str().map(str::to_owned)),
                "question" | "answered" => {
                    ("UPDATE ledger SET question = ?, answer = NULL WHERE id = ?", sql::json(&data["question"]))
                }
                _ => continue,
            };
            tx.execute(sql!(text, value, self.job)).await?;
        }
        // Every write waits for the disk, and empty reports come several times a second. So an empty report renews the
        // lease only after a sixth of it has passed.
        let text = "UPDATE ledger SET lease_ms = NOW_MS + ?, told = told + ? WHERE id = ? AND lease_ms < NOW_MS + ?";
        let due = if fresh.is_empty() { self.lease * 5 / 6 } else { self.lease * 2 };
        tx.execute(sql!(text, self.lease.as_millis(), fresh.len(), self.job, due.as_millis())).await?;
        tx.commit().await?;
        Ok(Some(Signals { is_stopping: row.flag("is_stopping"), answer: row.json("answer")? }))
    }

    /// Charges the job's token for this attempt's total spending, minus what has already been charged. Returns false if
    /// this worker has lost the lease.
    pub async fn charge(&self, total_spent: f64) -> Result<bool, Failure> {
        let mut tx = self.store.db.begin().await?;
        let Some(row) = self.own(&mut tx).await? else { return Ok(false) };
        let more = (millionths(total_spent) - row.get::<i64>("charged")?).max(0);
        tx.execute(sql!("UPDATE ledger SET charged = charged + ? WHERE id = ?", more, self.job)).await?;
        self.debit(tx, more).await.map(|()| true)
    }

    /// Charges for a model call that was in flight when the lease was lost. Unlike the other writes, this one must not
    /// be retried, because it would charge twice.
    pub async fn charge_late(&self, dollars: f64) -> Result<(), Failure> {
        self.debit(self.store.db.begin().await?, millionths(dollars)).await
    }

    /// Stores the attempt's run and either ends the job or queues it again, in one transaction. Returns `None` if this
    /// claim no longer holds the job, or if `fence` requires an expired lease and it has been renewed.
    pub async fn end(
        &self,
        fence: Fence,
        judge: impl FnOnce(&JobRecord) -> AttemptOutcome,
    ) -> Result<Option<JobRecord>, Failure> {
        let mut tx = self.store.db.begin().await?;
        let lapsed = if fence == Fence::LeaseExpired { "AND lease_ms < NOW_MS" } else { "" };
        let own = sql!(format!("{ENTRIES} WHERE id = ? AND holder = ? {lapsed} FOR UPDATE"), self.job, self.holder);
        let Some(entry) = tx.row(own).await?.as_ref().map(ledger::entry).transpose()? else { return Ok(None) };
        let AttemptOutcome { run, status, delay, result } = judge(&entry);
        runs::insert(&mut tx, &run, entry.file.clone()).await?;
        tx.execute(sql!(
            "UPDATE runs SET job = ?, worker = ?, schedule = ?, token = ?, is_void = ?,
                 cost = (SELECT charged FROM ledger WHERE id = ?) WHERE id = ?",
            entry.id,
            entry.worker,
            entry.schedule,
            entry.token,
            matches!(status, JobStatus::Queued | JobStatus::Cancelled),
            entry.id,
            run.id
        ))
        .await?;
        tx.execute(sql!("UPDATE ledger SET run = ?, result = ? WHERE id = ?", run.id, sql::json(&result), entry.id))
            .await?;
        let failure = run.first_failure();
        if status == JobStatus::Queued {
            let text = "UPDATE ledger SET status = 'queued', attempt = attempt + 1, due_ms = NOW_MS + ?, failure = ?,
                            holder = NULL, lease_ms = NULL, question = NULL, answer = NULL WHERE id = ?";
            tx.execute(sql!(text, delay.as_millis(), sql::json(&failure), entry.id)).await?;
            let again = json!({ "run": run.id, "failure": failure, "delayMs": delay.as_millis() as u64 });
            events::append(&mut tx, &entry.id, &[("retrying", again)]).await?;
            self.queue_again(&mut tx, &entry, delay).await?;
        } else {
            ledger::end_and_notify(&mut tx, &entry.id, status, failure).await?;
        }
        let entry = ledger::lock(&mut tx, &entry.id).await?;
        tx.commit().await.map(|()| entry)
    }

    async fn debit(&self, mut tx: Tx, amount: i64) -> Result<(), Failure> {
        tx.execute(sql!("UPDATE ledger SET spent = spent + ? WHERE id = ?", amount, self.job)).await?;
        let text = "UPDATE tokens SET credit = credit - ?, spent = spent + ?
                    WHERE name = (SELECT token FROM ledger WHERE id = ?)";
        tx.execute(sql!(text, amount, amount, self.job)).await?;
        tx.commit().await
    }

    async fn own(&self, tx: &mut Tx) -> Result<Option<Row>, Failure> {
        let text = "SELECT told, charged, is_stopping, answer FROM ledger WHERE id = ? AND holder = ? FOR UPDATE";
        tx.row(sql!(text, self.job, self.holder)).await
    }

    async fn queue_again(&self, tx: &mut Tx, entry: &JobRecord, delay: Duration) -> Result<(), Failure> {
        let line = QueueName::Jobs { pool: entry.pool.clone(), lane: entry.lane };
        queue::push(tx, &line, &Ticket::of(&self.job), delay).await
    }
}
