//! The worker's main loop, which takes tickets from its queues until it is told to stop.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_store::{Claimed, Handler, JobStatus, Lane, Machine, QueueName, Ticket, new_id};
use tokio::sync::{Semaphore, oneshot};

use super::node::{Node, host};
use super::{execute, notifications, schedules, upkeep};

/// The stack size of a job's thread. It matches the main thread, which runs flows outside a worker.
const STACK: usize = 8 << 20;
const NOTICES_AT_ONCE: usize = 8;
/// How long a worker with no free slot holds a ticket before it offers the job to other workers.
const WAIT_BEFORE_SHARING_TICKET: Duration = Duration::from_secs(2);

pub struct WorkerOptions {
    pub name: Option<String>,
    pub pools: Vec<String>,
    pub concurrency: usize,
    pub takes_desktop_jobs: bool,
    pub schedules: bool,
}

impl WorkerOptions {
    pub(super) fn machine(mut self, settings: &Settings) -> Machine {
        let has_display =
            cfg!(any(windows, target_os = "macos")) || std::env::var("DISPLAY").is_ok_and(|it| !it.is_empty());
        self.pools.sort();
        self.pools.dedup();
        Machine {
            id: new_id(),
            name: self.name.unwrap_or_else(host),
            host: host(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            pools: self.pools,
            concurrency: self.concurrency,
            has_desktop: self.takes_desktop_jobs && self.concurrency > 0 && has_display,
            schedules: self.schedules,
            notifies: settings.webhook.url.is_some(),
            ..Machine::default()
        }
    }
}

/// Processes jobs and notifications, and returns when the node has been drained.
pub async fn work(node: Arc<Node>) {
    let Machine { pools, concurrency, has_desktop, schedules, notifies, .. } = &node.machine;
    let mut background_tasks =
        vec![tokio::spawn(upkeep::heartbeat_loop(node.clone())), tokio::spawn(upkeep::cleanup_loop(node.clone()))];
    background_tasks.extend(schedules.then(|| tokio::spawn(schedules::run_scheduler(node.clone()))));
    let mut lines = Vec::new();
    // Only servers send callbacks: they are requested through a server, and a worker may have no outbound access.
    if *schedules {
        lines.push((
            QueueName::Callbacks,
            NOTICES_AT_ONCE,
            handler(&node, |node, it| notifications::call_back(node, it).boxed()),
        ));
    }
    if *notifies {
        lines.push((
            QueueName::Webhooks,
            NOTICES_AT_ONCE,
            handler(&node, |node, it| notifications::send_webhook(node, it).boxed()),
        ));
    }
    let lanes = [(Lane::Browser, *concurrency), (Lane::Desktop, usize::from(*has_desktop))];
    let lanes = lanes.map(|(lane, most)| (lane, most, Arc::new(Semaphore::new(most))));
    for (lane, most, slots) in lanes.iter().filter(|(_, most, _)| *most > 0) {
        for pool in pools {
            let (line, slots) = (QueueName::Jobs { pool: pool.clone(), lane: *lane }, slots.clone());
            let own = line.clone();
            let take = move |node, ticket| take_job(node, own.clone(), slots.clone(), ticket).boxed();
            lines.push((line, *most, handler(&node, take)));
        }
    }
    join_all(lines.into_iter().map(|(line, most, handler)| consume_queue(node.clone(), line, most, handler))).await;
    // A job keeps running when an outage ends its queue's consumer, so wait until every slot is free.
    for (_, most, slots) in &lanes {
        let _ = slots.acquire_many(*most as u32).await;
    }
    background_tasks.iter().for_each(tokio::task::JoinHandle::abort);
    node.attempt(node.store.record_stopped(&node.machine)).await;
}

fn handler(
    node: &Arc<Node>,
    handle: impl Fn(Arc<Node>, Ticket) -> BoxFuture<'static, Result<(), Failure>> + Send + Sync + 'static,
) -> Handler {
    let node = node.clone();
    Arc::new(move |ticket| handle(node.clone(), ticket))
}

async fn consume_queue(node: Arc<Node>, line: QueueName, most: usize, handler: Handler) {
    while !node.drain.is_requested() {
        let (drain, pace) = (node.drain.clone(), (most, node.settings.heartbeat));
        let drained = async move { drain.requested().await };
        if let Err(failure) = node.store.consume_tickets(&line, pace, handler.clone(), drained).await {
            node.log_failure(&failure);
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}

/// Waits for a free slot and runs the ticket's job. All of a worker's pools share the slots.
async fn take_job(node: Arc<Node>, line: QueueName, slots: Arc<Semaphore>, ticket: Ticket) -> Result<(), Failure> {
    let drain = node.drain.clone();
    let mut turn = pin!(async move {
        tokio::select! {
            biased;
            () = drain.requested() => Err(Failure::environment("The worker is stopping.")),
            place = slots.acquire_owned() => Ok(place),
        }
    });
    let place = match tokio::time::timeout(WAIT_BEFORE_SHARING_TICKET, &mut turn).await {
        Ok(place) => place?,
        Err(_) => {
            if node.store.job(&ticket.job).await?.is_none_or(|job| job.status != JobStatus::Queued) {
                return Ok(());
            }
            // Queue a copy of the ticket, since another worker may be free. This worker keeps the original, because
            // otherwise it would be the first to poll again and would get the same job back.
            node.store.push(&line, &ticket, Duration::ZERO).await?;
            turn.await?
        }
    };
    let (runtime, (done, finished)) = (tokio::runtime::Handle::current(), oneshot::channel());
    let job = async move || {
        let claim = node.store.new_claim(&ticket.job, node.lease());
        loop {
            match node.retry_until_ok(|| claim.take(&node.machine)).await {
                Claimed::Mine(entry) => break execute::execute(&node, claim, *entry).await,
                Claimed::Later(wait) => tokio::time::sleep(wait).await,
                Claimed::No => break,
            }
        }
    };
    // Each run has its own thread, so that slow screen analysis blocks neither other runs nor the heartbeat.
    let thread = std::thread::Builder::new().stack_size(STACK).spawn(move || {
        runtime.block_on(job());
        drop(place);
        done.send(())
    });
    thread.map_err(|error| Failure::environment(format!("A thread cannot be started: {error}.")))?;
    // If the job's thread panics, its lease expires as if the worker had died.
    finished.await.or(Ok(()))
}
