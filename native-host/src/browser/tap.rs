//! The watcher's end inside a tab, which turns protocol events into signals. The page core runs in
//! every document from its start, and reports through a binding that only its isolated world can see.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use chromiumoxide::cdp::browser_protocol::page;
use chromiumoxide::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde_json::{Value, json};
use surefoot_core::recording::{Cause, Event, Observation, Pick, TabKey};
use tokio::sync::mpsc;

use super::activity::{Activity, Chooser};
use super::connection::{Connection, Session};
use super::document::WORLD;
use super::manner::Question;
use super::requests::Requests;
use super::tab::enable_runtime;
use crate::assets::{CORE_JS, CORE_WASM};
use crate::threads::lock;

const BINDING: &str = "surefootReport";

/// What the taps of one recording share.
pub struct Line {
    script: String,
    pub signals: mpsc::UnboundedSender<Signal>,
    /// When a page last asked for a new tab.
    pub tab_requested: Mutex<f64>,
}

pub enum Signal {
    InFrame(TabKey, String, Report),
    Chooser(TabKey, Chooser),
    Event(Event),
    Closed(TabKey, f64),
    Stopped,
}

/// What the script says.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Report {
    /// The user has come to the frame.
    Entered,
    /// An element may have a closed shadow root.
    Suspects,
    Observed(Box<Observation>),
    /// Nothing, if the user pressed Escape.
    Picked(Option<Box<Observation>>),
}

pub struct Tap {
    line: Arc<Line>,
    tab: TabKey,
    /// The core's contexts, each with its frame.
    contexts: HashMap<(Session, i64), String>,
    /// What began the top frame's current navigation, and when.
    begun: Option<(Cause, f64)>,
    is_requested: bool,
    question: Option<(Question, f64)>,
    pub requests: Requests,
}

impl Line {
    pub fn new(test_id_attributes: &[String], signals: mpsc::UnboundedSender<Signal>) -> Line {
        let options = json!({ "testIdAttributes": test_id_attributes, "salt": fastrand::u32(..) });
        let script = format!(
            "{CORE_WASM};{CORE_JS};{{
            const report = (what) => {BINDING}(JSON.stringify(what));
            surefoot.startRecording({options}, (observed) => report({{ observed }}));
            surefoot.onSuspects(() => report('suspects'));
            addEventListener('load', () => report('suspects'));
            globalThis.surefootPick = (pick) => pick ? surefoot.startPicking({options}, pick, (picked) => report({{ picked }})) : surefoot.stopPicking();
            if (window !== top) for (const type of ['pointerover', 'focusin']) addEventListener(type, () => report('entered'), {{ capture: true, once: true }});
            }}"
        );
        Line { script, signals, tab_requested: Mutex::default() }
    }
}

impl Tap {
    pub fn new(line: Arc<Line>, tab: TabKey) -> Tap {
        let (contexts, begun, is_requested, question, requests) = Default::default();
        Tap { line, tab, contexts, begun, is_requested, question, requests }
    }

    pub fn prepare(&self, connection: &Connection, session: &Session) {
        let world = || Some(WORLD.to_owned());
        connection.tell(session, page::EnableParams { enable_file_chooser_opened_event: Some(true) });
        enable_runtime(connection, session);
        connection.tell(
            session,
            runtime::AddBindingParams { execution_context_name: world(), ..runtime::AddBindingParams::new(BINDING) },
        );
        // A popup's first document is there already, and its opener may write into it.
        let script = page::AddScriptToEvaluateOnNewDocumentParams {
            world_name: world(),
            run_immediately: Some(true),
            ..page::AddScriptToEvaluateOnNewDocumentParams::new(self.line.script.clone())
        };
        connection.tell(session, script);
    }

    /// Starts or stops picking in every document.
    pub fn pick(&self, connection: &Connection, pick: Option<Pick>) {
        for (session, context) in self.contexts.keys() {
            let call = runtime::EvaluateParams::new(format!("globalThis.surefootPick?.({})", json!(pick)));
            connection.tell(
                session,
                runtime::EvaluateParams { context_id: Some(runtime::ExecutionContextId::new(*context)), ..call },
            );
        }
    }

    pub fn end(self) {
        let _ = self.line.signals.send(Signal::Closed(self.tab, now()));
    }

    pub fn hear(&mut self, session: &Session, method: &str, params: &Value, activity: &Activity) {
        if let Some(signal) = self.signal(session, method, params, activity) {
            // With the watcher gone, the recording is over.
            let _ = self.line.signals.send(signal);
        }
    }

    fn signal(&mut self, session: &Session, method: &str, params: &Value, activity: &Activity) -> Option<Signal> {
        let is_top = params["frameId"] == *activity.top || params["frame"]["id"] == *activity.top;
        let context = |id: &Value| Some((session.clone(), id.as_i64()?));
        let tab = self.tab;
        if let Some(request) = self.requests.hear(method, params, &activity.top, now()) {
            return Some(Signal::Event(Event::Requested { request: request.clone().into() }));
        }
        match method {
            "Runtime.executionContextCreated" if params["context"]["name"] == WORLD => {
                let frame = params["context"]["auxData"]["frameId"].as_str()?;
                self.contexts.insert(context(&params["context"]["id"])?, frame.to_owned());
            }
            "Runtime.bindingCalled" if params["name"] == BINDING => {
                let frame = self.contexts.get(&context(&params["executionContextId"])?)?;
                return Some(Signal::InFrame(
                    tab,
                    frame.clone(),
                    serde_json::from_str(params["payload"].as_str()?).ok()?,
                ));
            }
            "Page.fileChooserOpened" => return Some(Signal::Chooser(tab, Chooser::of(session, params)?)),
            "Page.javascriptDialogOpening" => self.question = Some((Question::of(params), now())),
            "Page.javascriptDialogClosed" => {
                let (Question { kind, message, .. }, opened) = self.question.take()?;
                let (accept, text) =
                    (params["result"] == true, params["userInput"].as_str().unwrap_or_default().to_owned());
                return Some(Signal::Event(Event::Answered {
                    tab,
                    kind,
                    message,
                    accept,
                    text,
                    opened,
                    closed: now(),
                }));
            }
            // A link in a frame can aim at the top.
            "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => self.is_requested |= is_top,
            "Page.frameRequestedNavigation" | "Page.windowOpen" => *lock(&self.line.tab_requested) = now(),
            "Page.frameStartedNavigating" if is_top => {
                let cause = match params["navigationType"].as_str().unwrap_or_default() {
                    _ if std::mem::take(&mut self.is_requested) => Cause::Page,
                    kind if kind.starts_with("reload") => Cause::Reload,
                    kind if kind.starts_with("history") || kind.starts_with("restore") => Cause::History,
                    _ => Cause::Address,
                };
                self.begun = Some((cause, now()));
            }
            "Page.frameNavigated" | "Page.navigatedWithinDocument" if is_top => {
                let (cause, time) = self.begun.take().unwrap_or_else(|| (Cause::Page, now()));
                self.is_requested = false;
                let top = activity.frames.get(&activity.top).filter(|_| method == "Page.frameNavigated");
                let (url, status) = (activity.url.clone(), top.and_then(|top| top.status));
                return Some(Signal::Event(Event::Navigated { tab, url, cause, status, time }));
            }
            // A download or an empty answer begins a navigation that never arrives.
            "Page.frameStoppedLoading" if is_top => self.begun = None,
            _ => {}
        }
        None
    }
}

/// Milliseconds since the Unix epoch, as pages count them.
pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1000.0
}
