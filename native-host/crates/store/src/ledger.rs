//! The `ledger` table, which has one row for each job and is the source of truth for the job's state.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use surefoot_base::outcome::Failure;

use crate::folders::new_id;
use crate::queue::{Lane, word};
use crate::sql::{Row, Tx, sql};
use crate::{QueueName, Store, Ticket, events, queue, sql};

pub(crate) const ENTRIES: &str = "
    SELECT id, kind, name, file, pool, lane, status, attempt, is_safe, has_acted, is_stopping, created_ms, started_ms,
           ended_ms, worker, schedule, fired_ms, token, run, failure, spent, question, webhook
    FROM ledger";

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Job")]
pub struct JobRecord {
    pub id: String,
    pub kind: JobKind,
    pub name: String,
    /// The flow's file, on the machine that queued it.
    pub file: Option<String>,
    pub pool: String,
    pub lane: Lane,
    pub status: JobStatus,
    /// From 1.
    pub attempt: u32,
    pub is_safe_to_repeat: bool,
    /// It has begun a step that may change something in the application.
    pub has_acted: bool,
    /// Someone has cancelled it, and its worker has yet to stop.
    pub is_stopping: bool,
    pub created_ms: i64,
    pub started_ms: Option<i64>,
    pub ended_ms: Option<i64>,
    pub worker: Option<String>,
    pub schedule: Option<String>,
    /// The time that its schedule was due.
    pub fired_ms: Option<i64>,
    /// The name of the token that started it.
    pub token: Option<String>,
    /// The run of its latest attempt.
    pub run: Option<String>,
    /// Why it, or its latest attempt, failed.
    pub failure: Option<Failure>,
    /// What models have cost, in US dollars.
    pub spent: f64,
    /// What the agent is waiting to hear.
    pub question: Option<OpenQuestion>,
    /// `pending`, `delivered`, or why it was not delivered. Null if none is due.
    pub webhook: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobKind {
    Flow,
    /// A task for the agent.
    Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum JobStatus {
    Queued,
    Running,
    Passed,
    Healed,
    Failed,
    Cancelled,
    /// Its schedule was due while no server ran.
    Missed,
    /// Its schedule was due while the jobs of the time before had not ended.
    Skipped,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Question")]
pub struct OpenQuestion {
    /// Counts from 1 in each attempt.
    pub number: u32,
    /// `origin`, `handOver`, or a kind of action such as `delete`.
    pub about: String,
    pub text: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JobFilter {
    pub status: Option<JobStatus>,
    pub schedule: Option<String>,
    pub pool: Option<String>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// From 1 to 200; 50 if left out.
    pub limit: Option<u32>,
}

/// Jobs that are queued together, and the bundles of their flows, keyed by digest. A schedule stores a batch as its
/// snapshot.
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    pub jobs: Vec<NewJob>,
    pub bundles: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct NewJob {
    pub kind: JobKind,
    pub name: String,
    pub file: Option<String>,
    pub pool: String,
    pub lane: Lane,
    /// The address of a remote screen that many workers can reach but only one job may use at a time.
    pub screen: Option<String>,
    pub is_safe: bool,
    pub request: Value,
    pub bundle: Option<String>,
}

/// Who submits a batch, with the sign-in and callback that apply to this submission only.
#[derive(Default)]
pub struct Submitter {
    pub token: Option<String>,
    pub schedule: Option<(String, Timestamp)>,
    /// A saved browser sign-in. It is erased when the job ends.
    pub sign_in: Option<String>,
    pub callback: Option<Callback>,
}

pub struct Callback {
    pub url: String,
    pub secret: String,
}

impl JobStatus {
    pub fn word(self) -> String {
        word(self)
    }

    pub fn has_ended(self) -> bool {
        !matches!(self, JobStatus::Queued | JobStatus::Running)
    }

    /// Whether the status needs attention. That includes a scheduled flow that was due but did not run.
    pub fn is_bad(self) -> bool {
        matches!(self, JobStatus::Failed | JobStatus::Missed | JobStatus::Skipped)
    }
}

impl Store {
    /// Queues all of the jobs, or none.
    pub async fn enqueue(&self, batch: &Batch, sender: &Submitter) -> Result<Vec<JobRecord>, Failure> {
        let mut tx = self.db.begin().await?;
        let entries = enqueue(&mut tx, batch, sender).await?;
        tx.commit().await.map(|()| entries)
    }

    pub async fn job(&self, id: &str) -> Result<Option<JobRecord>, Failure> {
        self.db.first(sql!(format!("{ENTRIES} WHERE id = ?"), id), entry).await
    }

    /// Returns the agent's result for a task that has ended, or JSON null if there is none.
    pub async fn job_result(&self, id: &str) -> Result<Value, Failure> {
        let result = self.db.first(sql!("SELECT result FROM ledger WHERE id = ?", id), |row| row.json("result"));
        Ok(result.await?.unwrap_or_default())
    }

    /// Returns up to `most` jobs that match the filter, newest first.
    pub async fn jobs(&self, filter: &JobFilter, most: u32) -> Result<Vec<JobRecord>, Failure> {
        let query = sql!(format!("{ENTRIES} WHERE 1 = 1"))
            .and("status = ?", filter.status.map(JobStatus::word))
            .and("schedule = ?", filter.schedule.as_ref())
            .and("pool = ?", filter.pool.as_ref())
            .and("id < ?", filter.cursor.as_ref());
        self.db.all(query.then(sql!("ORDER BY id DESC LIMIT ?", most)), entry).await
    }

    /// Returns up to `most` failed, missed or skipped jobs that ended in this time range, latest first.
    pub async fn unsuccessful_jobs(&self, after_ms: i64, until_ms: i64, most: u32) -> Result<Vec<JobRecord>, Failure> {
        let text = format!(
            "{ENTRIES} WHERE ended_ms > ? AND ended_ms <= ? AND status IN ('failed', 'missed', 'skipped')
             ORDER BY ended_ms DESC LIMIT ?"
        );
        self.db.all(sql!(text, after_ms, until_ms, most), entry).await
    }

    /// Cancels a job. A queued job ends at once, a running job ends when its worker sees the request, and a job that
    /// has already ended is unchanged.
    pub async fn cancel(&self, id: &str) -> Result<Option<JobRecord>, Failure> {
        let mut tx = self.db.begin().await?;
        let Some(entry) = lock(&mut tx, id).await? else { return Ok(None) };
        match entry.status {
            JobStatus::Queued => end_and_notify(&mut tx, id, JobStatus::Cancelled, None).await?,
            JobStatus::Running => drop(tx.execute(sql!("UPDATE ledger SET is_stopping = 1 WHERE id = ?", id)).await?),
            _ => {}
        }
        let entry = lock(&mut tx, id).await?;
        tx.commit().await.map(|()| entry)
    }

    /// Stores the answer to the agent's question. Returns false if the question is not open or is already answered.
    pub async fn answer(&self, id: &str, question: &OpenQuestion, answer: &impl Serialize) -> Result<bool, Failure> {
        let update = sql!(
            "UPDATE ledger SET answer = ? WHERE id = ? AND question = ? AND answer IS NULL",
            sql::json(&(question.number, answer)),
            id,
            sql::json(question)
        );
        Ok(self.db.execute(update).await? == 1)
    }
}

pub(crate) async fn enqueue(tx: &mut Tx, batch: &Batch, sender: &Submitter) -> Result<Vec<JobRecord>, Failure> {
    for (digest, content) in &batch.bundles {
        let text = "INSERT INTO bundles (digest, content, used_ms) VALUES (?, ?, NOW_MS)
                    ON CONFLICT (digest) DO UPDATE SET used_ms = excluded.used_ms";
        tx.execute(sql!(text, digest, content)).await?;
    }
    let mut entries = Vec::new();
    for job in &batch.jobs {
        let id = insert(tx, job, sender).await?;
        events::append(tx, &id, &[("queued", json!({ "pool": job.pool }))]).await?;
        let line = QueueName::Jobs { pool: job.pool.clone(), lane: job.lane };
        queue::push(tx, &line, &Ticket::of(&id), Duration::ZERO).await?;
        entries.extend(lock(tx, &id).await?);
    }
    Ok(entries)
}

pub(crate) async fn insert(tx: &mut Tx, job: &NewJob, sender: &Submitter) -> Result<String, Failure> {
    let (id, callback) = (format!("j{}", new_id()), sender.callback.as_ref());
    tx.execute(sql!(
        "INSERT INTO ledger (id, kind, name, file, pool, lane, screen, request, bundle, is_safe, sign_in, schedule,
                             fired_ms, token, callback_url, callback_secret, status, created_ms, due_ms)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'queued', NOW_MS, NOW_MS)",
        id,
        word(job.kind),
        job.name,
        job.file,
        job.pool,
        job.lane.word(),
        job.screen,
        job.request.to_string(),
        job.bundle,
        job.is_safe,
        sender.sign_in,
        sender.schedule.as_ref().map(|(name, _)| name),
        sender.schedule.as_ref().map(|(_, time)| time),
        sender.token,
        callback.map(|callback| &callback.url),
        callback.map(|callback| &callback.secret),
    ))
    .await?;
    Ok(id)
}

pub(crate) async fn lock(tx: &mut Tx, id: &str) -> Result<Option<JobRecord>, Failure> {
    tx.row(sql!(format!("{ENTRIES} WHERE id = ? FOR UPDATE"), id)).await?.as_ref().map(entry).transpose()
}

/// Records a job's end, and queues its webhook if any machine has a webhook configured.
pub(crate) async fn end_and_notify(
    tx: &mut Tx,
    id: &str,
    end: JobStatus,
    failure: Option<&Failure>,
) -> Result<(), Failure> {
    close(tx, id, end, failure).await?;
    let due =
        "UPDATE ledger SET webhook = 'pending' WHERE id = ? AND EXISTS (SELECT 1 FROM machines WHERE notifies = 1)";
    if tx.execute(sql!(due, id)).await? == 1 {
        queue::push(tx, &QueueName::Webhooks, &Ticket::of(id), Duration::ZERO).await?;
    }
    Ok(())
}

/// Records a job's end without queueing a webhook. The job's request is erased, because it may contain a password.
pub(crate) async fn close(tx: &mut Tx, id: &str, end: JobStatus, failure: Option<&Failure>) -> Result<(), Failure> {
    let ended = sql!(
        "UPDATE ledger SET status = ?, failure = ?, ended_ms = NOW_MS, holder = NULL, lease_ms = NULL, sign_in = NULL,
                           request = '', question = NULL, answer = NULL, is_stopping = 0
         WHERE id = ? RETURNING run, spent",
        end.word(),
        sql::json(&failure),
        id
    );
    let Some(row) = tx.row(ended).await? else { return Ok(()) };
    let (run, spent): (Option<String>, _) = (row.get("run")?, row.dollars("spent"));
    events::append(tx, id, &[("ended", json!({ "status": end, "run": run, "failure": failure, "spent": spent }))]).await
}

pub(crate) fn entry(row: &Row) -> Result<JobRecord, Failure> {
    Ok(JobRecord {
        id: row.get("id")?,
        kind: row.get("kind")?,
        name: row.get("name")?,
        file: row.get("file")?,
        pool: row.get("pool")?,
        lane: row.get("lane")?,
        status: row.get("status")?,
        attempt: row.get("attempt")?,
        is_safe_to_repeat: row.flag("is_safe"),
        has_acted: row.flag("has_acted"),
        is_stopping: row.flag("is_stopping"),
        created_ms: row.get("created_ms")?,
        started_ms: row.get("started_ms")?,
        ended_ms: row.get("ended_ms")?,
        worker: row.get("worker")?,
        schedule: row.get("schedule")?,
        fired_ms: row.get("fired_ms")?,
        token: row.get("token")?,
        run: row.get("run")?,
        failure: row.json("failure")?,
        spent: row.dollars("spent").unwrap_or_default(),
        question: row.json("question")?,
        webhook: row.get("webhook")?,
    })
}
