//! The job queue, built on the apalis crate. A queue message (a ticket) only names a job, whose state is in the
//! `ledger` table. So a ticket that is delivered twice does no harm.

use std::sync::Arc;
use std::time::Duration;

use apalis_core::backend::ext::BackendExt;
use apalis_core::error::BoxDynError;
use apalis_core::task::builder::TaskBuilder;
use apalis_core::worker::builder::WorkerBuilder;
use apalis_postgres::PostgresStorage;
use apalis_sqlite::SqliteStorage;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use surefoot_base::outcome::Failure;
use tower::limit::ConcurrencyLimitLayer;

use crate::Store;
use crate::folders::new_id;
use crate::sql::{DriverTransaction, Pool, Tx, sql};

const POLL: Duration = Duration::from_millis(250);
const MISSED_HEARTBEATS: usize = 6;

#[derive(Clone)]
pub enum QueueName {
    Jobs { pool: String, lane: Lane },
    Webhooks,
    Callbacks,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ticket {
    pub job: String,
    /// How many attempts to deliver the job's webhook or callback have failed.
    pub tries: u32,
}

/// Processes one ticket. If it fails, the ticket is delivered again.
pub type Handler = Arc<dyn Fn(Ticket) -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

impl QueueName {
    fn name(&self) -> String {
        match self {
            QueueName::Jobs { pool, lane } => format!("surefoot.{}.{pool}", lane.word()),
            QueueName::Webhooks => "surefoot.webhooks".to_owned(),
            QueueName::Callbacks => "surefoot.callbacks".to_owned(),
        }
    }
}

impl Ticket {
    pub fn of(job: &str) -> Ticket {
        Ticket { job: job.to_owned(), tries: 0 }
    }
}

impl Store {
    /// Returns how long a worker may go without a heartbeat before it is presumed dead.
    pub fn lease_for(heartbeat: Duration) -> Duration {
        heartbeat * MISSED_HEARTBEATS as u32
    }

    pub(crate) async fn prepare_queue(&self) -> Result<(), Failure> {
        let prepared = match &self.db.pool {
            Pool::Postgres(pool) => PostgresStorage::migrations().run(pool).await.map_err(sqlx::Error::from),
            // apalis's own setup would turn off syncing to disk, and takes no lock against a second process.
            Pool::Sqlite(pool) => {
                async {
                    let mut locked = pool.begin_with("BEGIN IMMEDIATE").await?;
                    SqliteStorage::migrations().run_direct(None, &mut *locked, false).await?;
                    locked.commit().await
                }
                .await
            }
        };
        prepared.map_err(|error| self.db.site.failure(&error))
    }

    pub async fn now(&self) -> Result<Timestamp, Failure> {
        let now = self.db.first(sql!("SELECT NOW_MS AS now"), |row| Ok(row.time("now"))).await?;
        Ok(now.flatten().unwrap_or_else(Timestamp::now))
    }

    pub async fn push(&self, line: &QueueName, ticket: &Ticket, delay: Duration) -> Result<(), Failure> {
        let mut tx = self.db.begin().await?;
        push(&mut tx, line, ticket, delay).await?;
        tx.commit().await
    }

    /// Passes the tickets of one queue to `handler`, up to `most` at a time, until `stop` resolves or the database
    /// fails.
    pub async fn consume_tickets(
        &self,
        line: &QueueName,
        (most, heartbeat): (usize, Duration),
        handler: Handler,
        stop: impl Future<Output = ()> + Send + 'static,
    ) -> Result<(), Failure> {
        let handle = move |ticket: Ticket| {
            let handled = handler(ticket);
            async move { handled.await.map_err(|failure| BoxDynError::from(failure.message)) }
        };
        let stop = async {
            stop.await;
            Ok::<(), std::io::Error>(())
        };
        macro_rules! work {
            ($storage:expr, $config:ty) => {{
                let config = <$config>::default().queue(line.name()).batch_size(1);
                let config = config.heartbeat_interval(heartbeat).missed_heartbeats(MISSED_HEARTBEATS);
                // The worker gets a new name each time, so that apalis treats its previous tickets as orphaned.
                let worker =
                    WorkerBuilder::new(new_id()).backend($storage.with_config(config).poll_with_interval(POLL));
                worker.layer(ConcurrencyLimitLayer::new(most)).build(handle).run_until(stop).await
            }};
        }
        let ended = match &self.db.pool {
            Pool::Sqlite(pool) => work!(SqliteStorage::<Ticket>::new(pool), apalis_sqlite::Config),
            Pool::Postgres(pool) => work!(PostgresStorage::<Ticket>::new(pool), apalis_postgres::Config),
        };
        ended.map_err(|error| Failure::environment(format!("{} cannot be used: {error}.", self.site())))
    }

    /// Deletes finished tickets, long-silent workers and machines, and bundles that no job needs any more.
    pub async fn tidy_queue(&self) -> Result<(), Failure> {
        let (tickets, takers, yesterday) = match self.db.pool {
            Pool::Sqlite(_) => ("Jobs", "Workers", "unixepoch() - 86400"),
            Pool::Postgres(_) => ("apalis.jobs", "apalis.workers", "now() - interval '1 day'"),
        };
        for statement in [
            format!("DELETE FROM {tickets} WHERE status = 'Done' AND job_type LIKE 'surefoot.%'"),
            format!(
                "DELETE FROM {takers} WHERE last_seen < {yesterday} AND worker_type LIKE 'surefoot.%'
                 AND id NOT IN (SELECT lock_by FROM {tickets} WHERE lock_by IS NOT NULL)"
            ),
            "DELETE FROM machines WHERE seen_ms < NOW_MS - 7 * 86400000".to_owned(),
            "DELETE FROM bundles WHERE used_ms < NOW_MS - 3600000 AND digest NOT IN
                (SELECT bundle FROM ledger WHERE status IN ('queued', 'running') AND bundle IS NOT NULL)"
                .to_owned(),
        ] {
            self.db.execute(sql!(statement)).await?;
        }
        Ok(())
    }
}

/// Queues a ticket in the transaction that updates the `ledger` table, so that both changes commit or neither does.
pub(crate) async fn push(tx: &mut Tx, line: &QueueName, ticket: &Ticket, delay: Duration) -> Result<(), Failure> {
    let due = tx.row(sql!("SELECT (NOW_MS + ?) / 1000 AS due", delay.as_millis())).await?;
    let task = TaskBuilder::new(serde_json::json!(ticket).to_string().into_bytes()).max_attempts(1_000_000);
    let task = task.run_at_timestamp(due.map_or(Ok(0), |row| row.get("due"))?).build();
    let pushed = match &mut tx.open {
        DriverTransaction::Sqlite(open) => {
            apalis_sqlite::queries::push_tasks(&mut **open, &line.name(), &[task]).await.map_err(BoxDynError::from)
        }
        DriverTransaction::Postgres(open) => {
            apalis_postgres::queries::push_tasks(&mut **open, &line.name(), vec![task]).await.map_err(BoxDynError::from)
        }
    };
    pushed.map_err(|error| tx.site.failure(&sqlx::Error::Protocol(error.to_string())))
}

/// A desktop has one pointer, so its jobs wait in a line of their own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Lane {
    Browser,
    Desktop,
}

impl Lane {
    pub fn word(self) -> String {
        word(self)
    }
}

pub(crate) fn word(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}
