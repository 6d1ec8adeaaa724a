//! Unattended runs: the job queue, workers, schedules and notifications. See docs/unattended.md.

mod bundle;
mod cron;
mod ending;
mod execute;
mod notices;
mod order;
mod purse;
mod relay;
pub mod schedules;
mod submit;
pub mod tokens;
mod upkeep;
mod worker;

use std::sync::Arc;
use std::time::Duration;

pub use notices::new_callback;
pub use order::{Shaping, TaskOrder};
pub use submit::{DEFAULT_POOL, Wish, notices_for};
pub use worker::{Duties, work};

use crate::outcome::Failure;
use crate::settings::Settings;
use crate::store::{Machine, Store};
use crate::threads::Stop;
use crate::threads::lock;

/// The timeout for a database operation. Without it, a connection whose peer has vanished would hang forever.
const LONGEST_QUERY: Duration = Duration::from_secs(90);

/// A running worker or server.
pub struct Node {
    pub settings: Settings,
    pub store: Store,
    pub machine: Machine,
    /// Tells the node to take no more jobs, and to exit when the running ones have ended.
    pub drain: Stop,
    /// Tells the node to interrupt the running jobs too.
    pub abort: Stop,
    log: fn(&str),
    /// The failures logged in the last minute, so that an outage is not logged every second.
    trouble: std::sync::Mutex<Vec<(String, std::time::Instant)>>,
}

impl Node {
    pub async fn start(settings: Settings, duties: Duties, log: fn(&str)) -> Result<Arc<Node>, Failure> {
        notices::check(&settings.webhook)?;
        let store = Store::open_queue(&settings.home, &settings.storage).await?;
        let (machine, (drain, abort, trouble)) = (duties.machine(&settings), Default::default());
        let node = Node { settings, store, machine, drain, abort, log, trouble };
        node.store.say_alive(&node.machine, node.lease()).await?;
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
        outcome.inspect_err(|failure| self.complain(failure)).ok()
    }

    /// Retries `work` until it succeeds, in order to wait out a database outage.
    async fn persist<T, F: Future<Output = Result<T, Failure>>>(&self, mut work: impl FnMut() -> F) -> T {
        loop {
            match self.attempt(work()).await {
                Some(done) => return done,
                None => tokio::time::sleep(Duration::from_millis(500)).await,
            }
        }
    }

    fn complain(&self, failure: &Failure) {
        let mut said = lock(&self.trouble);
        said.retain(|(_, time)| time.elapsed().as_secs() < 60);
        if said.iter().all(|(message, _)| *message != failure.message) {
            said.push((failure.message.clone(), std::time::Instant::now()));
            (self.log)(&format!("warning: {} It will be tried again.", failure.message));
        }
    }
}

pub fn host() -> String {
    whoami::hostname().map_or_else(|_| "worker".to_owned(), |name| name.to_lowercase())
}
