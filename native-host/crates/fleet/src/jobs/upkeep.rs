//! Every worker's background tasks: sending heartbeats, ending the attempts of dead workers, and cleaning up.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use surefoot_base::outcome::Failure;
use surefoot_store::Fence;
use tokio::time::{Instant, sleep};

use super::ending;
use super::node::Node;

const BETWEEN_PRUNINGS: Duration = Duration::from_secs(60 * 60);

pub async fn heartbeat_loop(node: Arc<Node>) {
    let mut in_touch_since = Instant::now();
    loop {
        let asked = Instant::now();
        let has_answered = node.attempt(node.store.record_heartbeat(&node.machine, node.lease())).await.is_some();
        // No worker can renew its lease during a database outage. So after one, wait a full lease period before
        // treating any lease as expired.
        if !has_answered || asked.elapsed() > node.lease() / 2 {
            in_touch_since = Instant::now();
        } else if in_touch_since.elapsed() >= node.lease() {
            node.attempt(end_expired_attempts(&node)).await;
        }
        give_back_memory();
        sleep(node.settings.heartbeat).await;
    }
}

/// Returns freed memory to the operating system. glibc would keep what a job or a large query has freed, and the worker
/// may be sharing a desktop machine.
fn give_back_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` takes the allocator's own locks, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

async fn end_expired_attempts(node: &Node) -> Result<(), Failure> {
    for claim in node.store.expired_claims().await? {
        let worker = node.store.job(&claim.job).await?.and_then(|job| job.worker).unwrap_or_default();
        let lost = Failure::environment(format!("The worker {worker} went silent while it ran this."))
            .with_remedy("Look at that machine's log.");
        let run = ending::interrupted_run(&node.store, &claim.job, &lost).await?;
        node.attempt(ending::record(node, &claim, Fence::LeaseExpired, &run, &Value::Null)).await;
    }
    Ok(())
}

/// Retries uploads, cleans the queue and prunes old runs. It is separate from the heartbeat task, because storage can
/// be slow.
pub async fn cleanup_loop(node: Arc<Node>) {
    let mut pruned: Option<Instant> = None;
    loop {
        if let Err(failure) = node.store.send_unsent().await {
            node.log_failure(&failure);
        }
        node.attempt(node.store.tidy_queue()).await;
        let is_due = pruned.is_none_or(|last| last.elapsed() >= BETWEEN_PRUNINGS);
        if let Some(age) = node.settings.storage.retention.filter(|_| is_due) {
            pruned = Some(Instant::now());
            match node.store.prune(age, false).await {
                Ok(gone) if gone.runs > 0 => (node.log)(&format!("Pruned {} old runs.", gone.runs)),
                Ok(_) => {}
                Err(failure) => node.log_failure(&failure),
            }
        }
        sleep(node.lease()).await;
    }
}
