//! Recording in a browser that the host launched.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use chromiumoxide::cdp::browser_protocol::emulation;
use serde_json::Value;
use surefoot_core::flow::{Action, Step};
use surefoot_core::recording::{Event, Observation, Pick, TabKey};
use surefoot_core::target::Target;
use tokio::sync::mpsc;

use super::activity::Chooser;
use super::connection::{BrowserError, Listener, Session};
use super::document::Document;
use super::tab::Tab;
use super::tabs::Tabs;
use super::tap::{Line, Report, Signal, Tap, now};
use crate::threads::lock;

/// A tab that opens this soon after a page asked for one is that page's.
const OPENING_WINDOW_MS: f64 = 2000.0;

/// Yields what the user does in the tabs, in order. A tab's key is its position among them.
pub struct Watcher<'a> {
    remote: Remote<'a>,
    test_id_attributes: Vec<String>,
    signals: mpsc::UnboundedReceiver<Signal>,
    /// Each frame's chain as last seen, for a click that removes its own frame.
    chains: HashMap<String, Vec<Target>>,
}

/// Steers a watcher that is busy waiting.
#[derive(Clone)]
pub struct Remote<'a> {
    tabs: &'a Tabs,
    line: Arc<Line>,
    /// The tab that the user was last seen in.
    current: Arc<AtomicU64>,
}

impl<'a> Watcher<'a> {
    /// Call this before the first tab loads its first page.
    pub fn start(tabs: &'a Tabs, test_id_attributes: &[String]) -> Watcher<'a> {
        let (sender, signals) = mpsc::unbounded_channel();
        let line = Arc::new(Line::new(test_id_attributes, sender));
        tabs.group.connection.listen(Arc::downgrade(&line) as Weak<dyn Listener>);
        tap(tabs.first(), &line, 0);
        let (own_line, count) = (Arc::clone(&line), AtomicU64::new(1));
        *lock(&tabs.group.on_open) = Some(Box::new(move |tab, described| {
            let (key, time) = (count.fetch_add(1, Ordering::Relaxed), now());
            let was_requested = time - std::mem::take(&mut *lock(&own_line.tab_requested)) < OPENING_WINDOW_MS;
            let by_user = !was_requested && described["openerId"].is_null();
            let _ = own_line.signals.send(Signal::Event(Event::TabOpened { tab: key, by_user, time }));
            tap(tab, &own_line, key);
        }));
        let remote = Remote { tabs, line, current: Arc::default() };
        Watcher { remote, test_id_attributes: test_id_attributes.to_vec(), signals, chains: HashMap::new() }
    }

    pub fn remote(&self) -> Remote<'a> {
        self.remote.clone()
    }

    /// Whether more has happened already.
    pub fn has_more(&self) -> bool {
        !self.signals.is_empty()
    }

    /// `None` once the first tab is closed. An error stands for one action whose frame could not be described.
    pub async fn next(&mut self) -> Option<Result<Event, BrowserError>> {
        loop {
            let (key, frame, report) = match self.signals.recv().await? {
                Signal::Stopped | Signal::Closed(0, _) => return None,
                Signal::Closed(tab, time) => {
                    let _ = self.remote.current.compare_exchange(tab, 0, Ordering::Relaxed, Ordering::Relaxed);
                    return Some(Ok(Event::TabClosed { tab, time }));
                }
                Signal::Event(event) => {
                    if let Event::TabOpened { tab, .. } = &event {
                        self.remote.current.store(*tab, Ordering::Relaxed);
                    }
                    return Some(Ok(event));
                }
                Signal::Chooser(key, chooser) => {
                    // A document that has gone has no files to report.
                    let _ = self.watch_chooser(key, chooser).await;
                    continue;
                }
                Signal::InFrame(key, frame, report) => (key, frame, report),
            };
            let observation = match report {
                Report::Suspects => {
                    let _ = async { self.document(key, &frame).await?.open_closed_roots(false).await }.await;
                    continue;
                }
                Report::Entered => None,
                Report::Observed(observation) => Some(observation),
                Report::Picked(observation) => {
                    self.remote.pick(None);
                    observation
                }
            };
            if let Some(event) = self.placed(key, frame, observation).await {
                return Some(event);
            }
        }
    }

    async fn placed(
        &mut self,
        tab: TabKey,
        frame: String,
        observation: Option<Box<Observation>>,
    ) -> Option<Result<Event, BrowserError>> {
        self.remote.current.store(tab, Ordering::Relaxed);
        let chain = match async { self.remote.tab(tab)?.frames_to(&frame, &self.test_id_attributes).await }.await {
            Ok(chain) => Ok(self.chains.entry(frame).insert_entry(chain).get().clone()),
            Err(error) => self.chains.get(&frame).cloned().ok_or(error),
        };
        let observation = observation?;
        Some(chain.map(|frames| Event::Observed { tab, frames, observation }))
    }

    async fn watch_chooser(&self, key: TabKey, Chooser { session, frame, node }: Chooser) -> Result<(), BrowserError> {
        let document = self.remote.tab(key)?.document(frame, session).await?;
        document.invoke("watchChooser", vec![document.node(node).await?], true).await.map(drop)
    }

    async fn document(&self, key: TabKey, frame: &str) -> Result<Document, BrowserError> {
        let tab = self.remote.tab(key)?;
        let (frame, session) = tab.lineage(frame)?.pop().ok_or(BrowserError::Gone)?;
        tab.document(frame, session).await
    }
}

impl Remote<'_> {
    /// Ends the watch. What has happened by now is still yielded.
    pub fn stop(&self) {
        let _ = self.line.signals.send(Signal::Stopped);
    }

    /// Makes the user's next click pick an element, or with `None` act again.
    pub fn pick(&self, pick: Option<Pick>) {
        for tab in self.tabs.group.seen.borrow().tabs.clone() {
            lock(&tab.shared.tap).iter().for_each(|tap| tap.pick(&tab.shared.connection, pick));
        }
    }

    /// The tab that the user is in.
    pub fn current_tab(&self) -> Result<Tab, BrowserError> {
        self.tab(self.current.load(Ordering::Relaxed))
    }

    /// Adds a step in the tab that the user is in.
    pub fn add(&self, action: Action) {
        let (tab, step) = (self.current.load(Ordering::Relaxed), Step::new(String::new(), action).into());
        let _ = self.line.signals.send(Signal::Event(Event::Added { tab, step, time: now() }));
    }

    fn tab(&self, key: TabKey) -> Result<Tab, BrowserError> {
        self.tabs.group.seen.borrow().tabs.get(key as usize).cloned().ok_or(BrowserError::Gone)
    }
}

/// A download belongs to the browser, and outlives the tab that began it.
impl Listener for Line {
    fn event(&self, _: &Session, method: &str, params: &Value) {
        if let ("Browser.downloadWillBegin", Some(name)) = (method, params["suggestedFilename"].as_str()) {
            let _ = self.signals.send(Signal::Event(Event::Download { name: name.to_owned(), time: now() }));
        }
        if method == "Browser.downloadProgress" && params["state"] == "completed" && params["receivedBytes"] == 0 {
            let _ = self.signals.send(Signal::Event(Event::DownloadWasEmpty));
        }
    }

    fn closed(&self) {}
}

fn tap(tab: &Tab, line: &Arc<Line>, key: TabKey) {
    let (shared, tap) = (&tab.shared, Tap::new(Arc::clone(line), key));
    shared.connection.tell(&shared.session, emulation::SetFocusEmulationEnabledParams::new(false));
    tap.prepare(&shared.connection, &shared.session);
    *lock(&shared.tap) = Some(tap);
}
