//! Turns one tab's protocol events into signals for the recorder. The page core runs in every document from its
//! start, and reports through a binding that only its isolated world can see.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::recording::{Cause, Event, Observation, PickKind, TabKey};
use surefoot_driver::activity::Activity;
use surefoot_driver::sign_in::site_origin;
use surefoot_driver::{LoadError, OpenDialog, now};
use surefoot_page_assets::{CORE_JS, CORE_WASM};
use tokio::sync::mpsc;

use crate::connection::{Connection, Listener, Session, text};
use crate::frame_sessions::Chooser;
use crate::requests::Requests;
use crate::runtime::{self, WORLD};
use crate::tab_options::read_dialog;

const BINDING: &str = "surefootReport";

/// What all the tabs of one recording share.
pub struct Channel {
    script: String,
    pub signals: mpsc::UnboundedSender<Signal>,
    /// When a page last asked for a new tab.
    pub tab_requested: Mutex<f64>,
    pub is_paused: AtomicBool,
}

pub enum Signal {
    InFrame(TabKey, String, Report),
    Chooser(TabKey, Chooser),
    Event(Event),
    Closed(TabKey, f64),
    Stopped,
}

/// What the page core reports through the binding.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Report {
    /// The pointer or the focus has entered the frame.
    Entered,
    /// An element may have a closed shadow root.
    Suspects,
    Observed(Box<Observation>),
    /// The element that the user picked, or `None` if they pressed Escape.
    Picked(Option<Box<Observation>>),
}

pub struct RecorderEvents {
    channel: Arc<Channel>,
    connection: Connection,
    tab: TabKey,
    /// The frame of each execution context that the page core runs in.
    contexts: HashMap<(Session, i64), String>,
    /// What began the top frame's current navigation, and when.
    begun: Option<(Cause, f64)>,
    /// The page itself asked for the navigation that comes next.
    is_requested: bool,
    /// The navigation that stopped at the browser's sign-in prompt. The reload after the prompt continues it.
    prompted: Option<(Cause, f64)>,
    /// The id and the address of the last request for a document.
    document: (Value, String),
    /// The dialog that is open, and since when.
    dialog: Option<(OpenDialog, f64)>,
    pub requests: Requests,
}

impl Channel {
    pub fn new(test_id_attributes: &[String], signals: mpsc::UnboundedSender<Signal>) -> Channel {
        let options = json!({ "testIdAttributes": test_id_attributes, "salt": fastrand::u32(..) });
        let script = format!(
            "{CORE_WASM};{CORE_JS};{{
            const report = (what) => {BINDING}(JSON.stringify(what));
            globalThis.surefootRecord = (isOn) => isOn ? surefoot.startRecording({options}, (observed) => report({{ observed }})) : surefoot.stopRecording();
            surefootRecord(true);
            surefoot.onSuspects(() => report('suspects'));
            addEventListener('load', () => report('suspects'));
            globalThis.surefootPick = (pick) => pick ? surefoot.startPicking({options}, pick, (picked) => report({{ picked }})) : surefoot.stopPicking();
            if (window !== top) for (const type of ['pointerover', 'focusin']) addEventListener(type, () => report('entered'), {{ capture: true, once: true }});
            }}"
        );
        Channel { script, signals, tab_requested: Mutex::default(), is_paused: AtomicBool::default() }
    }
}

impl RecorderEvents {
    pub fn new(channel: Arc<Channel>, connection: Connection, tab: TabKey) -> RecorderEvents {
        let (contexts, begun, is_requested, prompted, document, dialog, requests) = Default::default();
        RecorderEvents { channel, connection, tab, contexts, begun, is_requested, prompted, document, dialog, requests }
    }

    pub fn prepare(&self, session: &Session) {
        let connection = &self.connection;
        connection.notify(session, "Page.enable", json!({ "enableFileChooserOpenedEvent": true }));
        runtime::enable(connection, session);
        connection.notify(session, "Runtime.addBinding", json!({ "name": BINDING, "executionContextName": WORLD }));
        // It runs at once too, because a pop-up has its first document already and its opener may write into that.
        let script = json!({ "source": self.channel.script, "worldName": WORLD, "runImmediately": true });
        connection.notify(session, "Page.addScriptToEvaluateOnNewDocument", script);
    }

    /// Starts or stops picking in every document.
    pub fn pick(&self, pick: Option<PickKind>) {
        self.contexts.keys().for_each(|context| self.call(context, "surefootPick", json!(pick)));
    }

    /// Starts or stops the recorder in every document.
    pub fn record(&self, is_on: bool) {
        self.contexts.keys().for_each(|context| self.call(context, "surefootRecord", json!(is_on)));
    }

    fn call(&self, (session, context): &(Session, i64), function: &str, argument: Value) {
        let expression = format!("globalThis.{function}?.({argument})");
        self.connection.notify(session, "Runtime.evaluate", json!({ "expression": expression, "contextId": context }));
    }

    pub fn end(self) {
        let _ = self.channel.signals.send(Signal::Closed(self.tab, now()));
    }

    pub fn handle(&mut self, session: &Session, method: &str, params: &Value, activity: &Activity) {
        if let Some(signal) = self.signal(session, method, params, activity) {
            // This fails only when the recording is over.
            let _ = self.channel.signals.send(signal);
        }
    }

    fn signal(&mut self, session: &Session, method: &str, params: &Value, activity: &Activity) -> Option<Signal> {
        let is_top = params["frameId"] == *activity.top || params["frame"]["id"] == *activity.top;
        let context = |id: &Value| Some((session.clone(), id.as_i64()?));
        let tab = self.tab;
        if method == "Network.requestWillBeSent" && params["type"] == "Document" {
            self.document = (params["requestId"].clone(), text(&params["request"]["url"]));
        }
        if method == "Network.requestWillBeSentExtraInfo" && params["requestId"] == self.document.0 {
            return signed_in(&self.document.1, &params["headers"]).map(Signal::Event);
        }
        if let Some(request) = self.requests.handle(method, params, &activity.top, now()) {
            return Some(Signal::Event(Event::Requested { request: request.clone().into() }));
        }
        match method {
            "Runtime.executionContextCreated" if params["context"]["name"] == WORLD => {
                let frame = params["context"]["auxData"]["frameId"].as_str()?;
                let context = context(&params["context"]["id"])?;
                // Each document starts its recorder by itself, so that its first moment is not missed.
                if self.channel.is_paused.load(Ordering::Relaxed) {
                    self.call(&context, "surefootRecord", json!(false));
                }
                self.contexts.insert(context, frame.to_owned());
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
            "Page.javascriptDialogOpening" => self.dialog = Some((read_dialog(params), now())),
            "Page.javascriptDialogClosed" => {
                let (OpenDialog { kind, message, .. }, opened) = self.dialog.take()?;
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
            // A link in a frame can navigate the top frame, with `target="_top"`.
            "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => self.is_requested |= is_top,
            "Page.frameRequestedNavigation" | "Page.windowOpen" => *lock(&self.channel.tab_requested) = now(),
            "Page.frameStartedNavigating" if is_top => {
                let cause = match params["navigationType"].as_str().unwrap_or_default() {
                    _ if std::mem::take(&mut self.is_requested) => Cause::Page,
                    kind if kind.starts_with("reload") => Cause::Reload,
                    kind if kind.starts_with("history") || kind.starts_with("restore") => Cause::History,
                    _ => Cause::Address,
                };
                self.begun = self.prompted.take().filter(|_| cause == Cause::Reload).or(Some((cause, now())));
            }
            "Page.frameNavigated" | "Page.navigatedWithinDocument" if is_top => {
                let (cause, time) = self.begun.take().unwrap_or_else(|| (Cause::Page, now()));
                self.is_requested = false;
                if activity.load_error.as_ref().is_some_and(LoadError::asks_for_a_sign_in) {
                    self.prompted = Some((cause, time));
                    return None;
                }
                let top = activity.frames.get(&activity.top).filter(|_| method == "Page.frameNavigated");
                let (url, status) = (activity.url.clone(), top.and_then(|top| top.status));
                return Some(Signal::Event(Event::Navigated { tab, url, cause, status, time }));
            }
            // A download or a 204 response begins a navigation that never commits.
            "Page.frameStoppedLoading" if is_top => self.begun = None,
            _ => {}
        }
        None
    }
}

/// Reads the user's name from the headers that the browser sent for a document. No script can set those.
fn signed_in(url: &str, headers: &Value) -> Option<Event> {
    let (_, value) = headers.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case("authorization"))?;
    let pair = BASE64_STANDARD.decode(value.as_str()?.strip_prefix("Basic ")?).ok()?;
    let username = String::from_utf8_lossy(&pair).split(':').next()?.to_owned();
    Some(Event::SignedIn { origin: site_origin(url)?, username })
}

/// Downloads are read from the browser's own events, because a download can outlive the tab that began it.
impl Listener for Channel {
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
