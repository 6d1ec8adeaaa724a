//! One worker or server, as the queue knows it.

use std::time::Duration;

use surefoot_base::settings::Settings;
use surefoot_base::threads::Stop;
use surefoot_store::{Machine, Store};

/// The timeout for a database operation. Without it, a connection whose peer has vanished would hang forever.
pub(super) const LONGEST_QUERY: Duration = Duration::from_secs(90);

/// A running worker or server.
pub struct Node {
    pub settings: Settings,
    pub store: Store,
    pub machine: Machine,
    /// Tells the node to take no more jobs, and to exit when the running ones have ended.
    pub drain: Stop,
    /// Tells the node to interrupt the running jobs too.
    pub abort: Stop,
    pub(super) log: fn(&str),
    /// The failures logged in the last minute, so that an outage is not logged every second.
    pub(super) recent_failures: std::sync::Mutex<Vec<(String, std::time::Instant)>>,
}

pub fn host() -> String {
    whoami::hostname().map_or_else(|_| "worker".to_owned(), |name| name.to_lowercase())
}
