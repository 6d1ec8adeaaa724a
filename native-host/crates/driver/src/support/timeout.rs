//! How long a tab may take to answer a command.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use surefoot_base::threads::lock;
use tokio::sync::watch;

use crate::activity::Activity;
use crate::error::BrowserError;

/// However short a step's timeout is, a busy machine gets this long to answer one command.
pub const SHORTEST_TIMEOUT: Duration = Duration::from_secs(15);
/// After one command has timed out, later ones, such as the screenshot of the failure, wait only this long.
const TIMEOUT_WHEN_STUCK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct CommandTimeout {
    timeout: Mutex<Duration>,
    is_stuck: Arc<AtomicBool>,
}

impl CommandTimeout {
    pub fn reset(&self, timeout: Duration) {
        *lock(&self.timeout) = timeout;
        self.is_stuck.store(false, Ordering::Relaxed);
    }

    /// Calls `send` at once with the time to wait. If the tab has ended, the error says why, whatever the command
    /// itself failed with.
    pub fn call<S, F>(
        &self,
        activity: &watch::Sender<Activity>,
        send: S,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<S, F>
    where
        S: FnOnce(Duration) -> F,
        F: Future<Output = Result<Value, BrowserError>>,
    {
        let (activity, is_stuck) = (activity.subscribe(), Arc::clone(&self.is_stuck));
        let timeout = SHORTEST_TIMEOUT.max(*lock(&self.timeout));
        let reply = send(if is_stuck.load(Ordering::Relaxed) { TIMEOUT_WHEN_STUCK } else { timeout });
        async move {
            let ended = || activity.borrow().ended.clone();
            ended().map_or(Ok(()), Err)?;
            let reply = reply.await;
            is_stuck.store(matches!(reply, Err(BrowserError::Unresponsive(_))), Ordering::Relaxed);
            reply.map_err(|error| match error {
                BrowserError::Unresponsive(_) => ended().unwrap_or(BrowserError::Unresponsive(timeout)),
                other => ended().unwrap_or(other),
            })
        }
    }
}
