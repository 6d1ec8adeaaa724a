//! Decides on each held request while the step runs. It is a task of its own, because a page may block until its
//! request has been answered.

use std::collections::BTreeMap;
use std::time::Duration;

use surefoot_core::traffic::{Likeness, Request, RequestKind, recent};
use surefoot_driver::{HeldRequest, Tabs, now};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout};

use super::expectation::{Expectation, Ruling, Stopped};

const LOOK_AGAIN: Duration = Duration::from_millis(20);
/// How long a write that may be the page's own waits for the recorded one, before it is aborted.
pub const TIME_FOR_THE_WRITE: Duration = Duration::from_secs(3);
/// The browser reports a request to the run's log at about the time that it holds it.
const TIME_TO_BE_LOGGED: Duration = Duration::from_millis(300);

#[derive(Clone, Default)]
pub struct Progress {
    pub stopped: Option<Stopped>,
    /// Every recorded write has come exactly as recorded, or else the recorded page has been asked for.
    pub is_proven: bool,
}

pub struct Gate {
    expectation: Expectation,
    tabs: Tabs,
    progress: watch::Sender<Progress>,
    /// The recorded requests that have been let through.
    sent: BTreeMap<Option<usize>, Likeness>,
    waiting: Vec<(HeldRequest, Instant)>,
    /// The click has led to another page, whose requests are not the control's.
    has_moved_on: bool,
}

impl Gate {
    pub fn new(expectation: Expectation, tabs: Tabs) -> (Gate, watch::Receiver<Progress>) {
        let (progress, receiver) = watch::channel(Progress::default());
        (
            Gate { expectation, tabs, progress, sent: BTreeMap::new(), waiting: Vec::new(), has_moved_on: false },
            receiver,
        )
    }

    /// Runs until a request is stopped. From then on the driver aborts every request, since nobody receives it.
    pub async fn run(mut self, mut incoming: mpsc::UnboundedReceiver<HeldRequest>) {
        while self.progress.borrow().stopped.is_none() {
            match timeout(LOOK_AGAIN, incoming.recv()).await {
                Ok(Some(held)) => self.decide(held),
                Ok(None) => return self.waiting.into_iter().for_each(|(held, _)| held.release()),
                Err(_) => {}
            }
            self.review_waiting();
        }
    }

    fn decide(&mut self, held: HeldRequest) {
        let is_over = self.has_moved_on || (self.has_all_writes() && !self.expectation.needs_proof);
        match self.expectation.rule_on(&held.request, !self.sent.is_empty()) {
            _ if is_over => {}
            Ruling::Recorded(index, likeness) => {
                self.sent.insert(index, likeness);
                let is_exact = self.sent.values().all(|it| *it == Likeness::Same);
                let is_proven = is_exact && (index.is_none() || self.has_all_writes());
                self.progress.send_modify(|progress| progress.is_proven = is_proven);
            }
            Ruling::Harmless => {}
            Ruling::Unexpected => return self.waiting.push((held, Instant::now())),
            Ruling::Stop => return self.stop(&held.request),
        }
        self.has_moved_on |= held.request.kind == RequestKind::Page;
        held.release();
    }

    fn has_all_writes(&self) -> bool {
        let writes = self.expectation.writes.len();
        writes > 0 && (0..writes).all(|index| self.sent.contains_key(&Some(index)))
    }

    fn review_waiting(&mut self) {
        // A busy page may act on the click much later, so the click counts as going on until its recorded request comes.
        let has_acted = !self.sent.is_empty();
        if let (Some(click), false) = (self.expectation.inputs.last_mut(), has_acted) {
            click.ended = now();
        }
        for (held, since) in std::mem::take(&mut self.waiting) {
            let request = &held.request;
            let is_own = self.tabs.requests(|all| self.expectation.is_own(request, recent(all)));
            let is_noise = self.expectation.noise_in(request).is_some();
            match is_own.or((since.elapsed() >= TIME_TO_BE_LOGGED).then_some(!is_noise)) {
                Some(true) if !is_noise => return self.stop(request),
                Some(_) if has_acted => held.release(),
                // It seems to be the page's own, so aborting it says nothing about the control.
                _ if since.elapsed() >= TIME_FOR_THE_WRITE => drop(held),
                _ => self.waiting.push((held, since)),
            }
        }
    }

    fn stop(&self, request: &Request) {
        let stopped = self.expectation.stop(request);
        self.progress.send_modify(|progress| _ = progress.stopped.get_or_insert(stopped));
    }
}
