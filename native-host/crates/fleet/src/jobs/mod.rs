//! Unattended runs: the job queue, workers, schedules and notifications. See docs/unattended.md.

mod bundle;
mod cron;
mod ending;
mod execute;
mod job_budget;
mod node;
mod notifications;
mod order;
mod relay;
pub mod schedules;
mod submit;
pub mod tokens;
mod upkeep;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_base::threads::lock;
use surefoot_store::Store;

pub use node::{Node, host};
pub use notifications::new_callback;
pub use order::TaskRequest;
pub use submit::{DEFAULT_POOL, FlowSelection, notices_for};
pub use worker::{WorkerOptions, work};

use node::LONGEST_QUERY;

impl Node {
    pub async fn start(settings: Settings, duties: WorkerOptions, log: fn(&str)) -> Result<Arc<Node>, Failure> {
        notifications::check(&settings.webhook)?;
        let store = Store::open_queue(&settings.home, &settings.storage).await?;
        let (machine, (drain, abort, recent_failures)) = (duties.machine(&settings), Default::default());
        let node = Node { settings, store, machine, drain, abort, log, recent_failures };
        node.store.record_heartbeat(&node.machine, node.lease()).await?;
        if node.settings.storage.database.is_some() && !node.store.shares_files() {
            log("warning: storage.url is not set, so other machines cannot show this one's screenshots.");
        }
        Ok(Arc::new(node))
    }

    fn lease(&self) -> Duration {
        Store::lease_for(self.settings.heartbeat)
    }

    /// Runs `work` once, with a timeout. On failure it logs the error and returns `None`.
    async fn attempt<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Option<T> {
        let silent = || Failure::environment(format!("{} does not answer.", self.store.site()));
        let outcome = tokio::time::timeout(LONGEST_QUERY, work).await.unwrap_or_else(|_| Err(silent()));
        outcome.inspect_err(|failure| self.log_failure(failure)).ok()
    }

    /// Retries `work` until it succeeds, in order to wait out a database outage.
    async fn retry_until_ok<T, F: Future<Output = Result<T, Failure>>>(&self, mut work: impl FnMut() -> F) -> T {
        loop {
            match self.attempt(work()).await {
                Some(done) => return done,
                None => tokio::time::sleep(Duration::from_millis(500)).await,
            }
        }
    }

    fn log_failure(&self, failure: &Failure) {
        let mut said = lock(&self.recent_failures);
        said.retain(|(_, time)| time.elapsed().as_secs() < 60);
        if said.iter().all(|(message, _)| *message != failure.message) {
            said.push((failure.message.clone(), std::time::Instant::now()));
            (self.log)(&format!("warning: {} It will be tried again.", failure.message));
        }
    }
}
