//! Recording in a browser that the host launched: the page core runs in every document from its
//! start, and reports through a binding that only its isolated world can see.

use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};

use chromiumoxide::cdp::browser_protocol::{emulation, page};
use chromiumoxide::cdp::js_protocol::runtime;
use serde_json::{Value, json};
use surefoot_core::recording::{Cause, Event, Observation};
use surefoot_core::target::Target;
use tokio::sync::mpsc;

use super::activity::Activity;
use super::connection::{BrowserError, Connection, Session, lock};
use super::document::WORLD;
use super::tab::Tab;
use crate::assets::{CORE_JS, CORE_WASM};

const BINDING: &str = "surefootReport";

/// Yields what the user does in a tab, in order.
pub struct Watcher {
    tab: Tab,
    test_id_attributes: Vec<String>,
    signals: mpsc::UnboundedReceiver<Signal>,
    /// Each frame's chain as last seen, for a click that removes its own frame.
    chains: HashMap<String, Vec<Target>>,
}

/// The watcher's end inside the tab, which turns protocol events into signals.
pub(super) struct Tap {
    script: String,
    signals: mpsc::UnboundedSender<Signal>,
    frames_by_context: HashMap<(Session, i64), String>,
    /// What began the top frame's current navigation, and when.
    begun: Option<(Cause, f64)>,
    is_requested: bool,
}

enum Signal {
    /// Without an observation, it says only that the user has come to the frame.
    InFrame(String, Option<Box<Observation>>),
    Navigated(Event),
}

impl Watcher {
    /// Call this before the tab loads its first page.
    pub fn start(tab: &Tab, test_id_attributes: &[String]) -> Watcher {
        let options = json!({ "testIdAttributes": test_id_attributes, "salt": fastrand::u32(..) });
        let script = format!(
            "{CORE_WASM};{CORE_JS};
            surefoot.startRecording({options}, (observation) => {BINDING}(JSON.stringify(observation)));
            if (window !== top) for (const type of ['pointerover', 'focusin']) addEventListener(type, () => {BINDING}('null'), {{ capture: true, once: true }});"
        );
        let (sender, signals) = mpsc::unbounded_channel();
        let tap = Tap { script, signals: sender, frames_by_context: HashMap::new(), begun: None, is_requested: false };
        let shared = &tab.shared;
        shared.connection.tell(&shared.session, emulation::SetFocusEmulationEnabledParams::new(false));
        tap.prepare(&shared.connection, &shared.session);
        *lock(&shared.tap) = Some(tap);
        Watcher { tab: tab.clone(), test_id_attributes: test_id_attributes.to_vec(), signals, chains: HashMap::new() }
    }

    /// Ends the watch. What has happened by now is still yielded.
    pub fn stop(tab: &Tab) {
        lock(&tab.shared.tap).take();
    }

    /// `None` once the tab is closed. An error stands for one action whose frame could not be described.
    pub async fn next(&mut self) -> Option<Result<Event, BrowserError>> {
        loop {
            let (frame, observation) = match self.signals.recv().await? {
                Signal::Navigated(event) => return Some(Ok(event)),
                Signal::InFrame(frame, observation) => (frame, observation),
            };
            let chain = match self.chain(&frame).await {
                Ok(chain) => Ok(self.chains.entry(frame).insert_entry(chain).get().clone()),
                Err(error) => self.chains.get(&frame).cloned().ok_or(error),
            };
            if let Some(observation) = observation {
                return Some(chain.map(|frames| Event::Observed { tab: 0, frames, observation }));
            }
        }
    }

    /// A cross-origin frame cannot see its own element, so each parent describes its child.
    async fn chain(&self, frame: &str) -> Result<Vec<Target>, BrowserError> {
        let mut lineage = vec![frame.to_owned()];
        let top = self.tab.shared.activity.borrow().top.clone();
        while lineage[0] != top {
            let parent =
                self.tab.shared.activity.borrow().frames.get(&lineage[0]).and_then(|frame| frame.parent.clone());
            lineage.insert(0, parent.ok_or(BrowserError::Gone)?);
        }
        let mut session = self.tab.shared.session.clone();
        let mut chain = Vec::new();
        for (parent, child) in lineage.iter().zip(&lineage[1..]) {
            session = self.tab.shared.activity.borrow().sessions.get(parent).cloned().unwrap_or(session);
            let document = self.tab.document(parent.clone(), session.clone()).await?;
            chain.push(document.describe_child(child, &self.test_id_attributes).await?);
        }
        Ok(chain)
    }
}

impl Tap {
    pub fn prepare(&self, connection: &Connection, session: &Session) {
        let world = || Some(WORLD.to_owned());
        connection.tell(session, runtime::EnableParams::default());
        connection.tell(
            session,
            runtime::AddBindingParams { execution_context_name: world(), ..runtime::AddBindingParams::new(BINDING) },
        );
        let script = page::AddScriptToEvaluateOnNewDocumentParams::new(self.script.clone());
        connection.tell(session, page::AddScriptToEvaluateOnNewDocumentParams { world_name: world(), ..script });
    }

    pub fn hear(&mut self, session: &Session, method: &str, params: &Value, activity: &Activity) {
        let is_top = params["frameId"] == *activity.top || params["frame"]["id"] == *activity.top;
        let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1000.0;
        let signal = match method {
            "Runtime.executionContextCreated" => {
                let context = &params["context"];
                let known = context["id"].as_i64().zip(context["auxData"]["frameId"].as_str());
                return self
                    .frames_by_context
                    .extend(known.map(|(id, frame)| ((session.clone(), id), frame.to_owned())));
            }
            "Runtime.bindingCalled" if params["name"] == BINDING => {
                let frame = params["executionContextId"]
                    .as_i64()
                    .and_then(|id| self.frames_by_context.get(&(session.clone(), id)));
                let observation = params["payload"].as_str().and_then(|payload| serde_json::from_str(payload).ok());
                let Some((frame, observation)) = frame.zip(observation) else { return };
                Signal::InFrame(frame.clone(), observation)
            }
            "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => {
                // A link in a frame can aim at the top.
                self.is_requested |= is_top;
                return;
            }
            "Page.frameStartedNavigating" if is_top => {
                let cause = match params["navigationType"].as_str().unwrap_or_default() {
                    _ if self.is_requested => Cause::Page,
                    kind if kind.starts_with("reload") => Cause::Reload,
                    kind if kind.starts_with("history") || kind.starts_with("restore") => Cause::History,
                    _ => Cause::Address,
                };
                self.is_requested = false;
                self.begun = Some((cause, now()));
                return;
            }
            "Page.frameNavigated" | "Page.navigatedWithinDocument" if is_top => {
                let (cause, time) = self.begun.take().unwrap_or_else(|| (Cause::Page, now()));
                self.is_requested = false;
                Signal::Navigated(Event::Navigated { tab: 0, url: activity.url.clone(), cause, time })
            }
            "Page.frameStoppedLoading" if is_top => {
                // A download or an empty answer begins a navigation that never arrives.
                self.begun = None;
                return;
            }
            _ => return,
        };
        let _ = self.signals.send(signal);
    }
}
