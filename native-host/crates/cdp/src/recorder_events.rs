//! Turns one tab's protocol events into signals for the recorder.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::recording::{Cause, Event, PickKind, TabKey};
use surefoot_driver::activity::Activity;
use surefoot_driver::support::recording_channel::{BINDING, Channel, Signal, signed_in};
use surefoot_driver::support::requests::Requests;
use surefoot_driver::{LoadError, OpenDialog, now};

use crate::connection::{Connection, Listener, Session, text};
use crate::requests::{self, headers};
use crate::runtime::{self, WORLD};
use crate::tab_options::read_dialog;

/// What all the tabs of one recording share.
pub struct Recording {
    pub channel: Arc<Channel>,
    /// When a page last asked for a new tab.
    pub tab_requested: Mutex<f64>,
}

pub struct RecorderEvents {
    recording: Arc<Recording>,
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

impl RecorderEvents {
    pub fn new(recording: Arc<Recording>, connection: Connection, tab: TabKey) -> RecorderEvents {
        let (contexts, begun, is_requested, prompted, document, dialog, requests) = Default::default();
        RecorderEvents {
            recording,
            connection,
            tab,
            contexts,
            begun,
            is_requested,
            prompted,
            document,
            dialog,
            requests,
        }
    }

    pub fn prepare(&self, session: &Session) {
        let connection = &self.connection;
        connection.notify(session, "Page.enable", json!({ "enableFileChooserOpenedEvent": true }));
        runtime::enable(connection, session);
        connection.notify(session, "Runtime.addBinding", json!({ "name": BINDING, "executionContextName": WORLD }));
        // It runs at once too, because a pop-up has its first document already and its opener may write into that.
        let script = json!({ "source": self.recording.channel.script, "worldName": WORLD, "runImmediately": true });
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
        self.recording.channel.send(Signal::Closed(self.tab, now()));
    }

    pub fn handle(&mut self, session: &Session, method: &str, params: &Value, activity: &Activity) {
        if let Some(signal) = self.signal(session, method, params, activity) {
            self.recording.channel.send(signal);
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
            return signed_in(&self.document.1, &headers(&params["headers"])).map(Signal::Event);
        }
        if let Some(request) = requests::handle(&mut self.requests, method, params, &activity.top, now()) {
            return Some(Signal::Event(Event::Requested { request: request.clone().into() }));
        }
        match method {
            "Runtime.executionContextCreated" if params["context"]["name"] == WORLD => {
                let frame = params["context"]["auxData"]["frameId"].as_str()?;
                let context = context(&params["context"]["id"])?;
                // Each document starts its recorder by itself, so that its first moment is not missed.
                if self.recording.channel.is_paused() {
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
            "Page.frameRequestedNavigation" | "Page.windowOpen" => *lock(&self.recording.tab_requested) = now(),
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

/// Downloads are read from the browser's own events, because a download can outlive the tab that began it.
impl Listener for Recording {
    fn event(&self, _: &Session, method: &str, params: &Value) {
        if let ("Browser.downloadWillBegin", Some(name)) = (method, params["suggestedFilename"].as_str()) {
            self.channel.send(Signal::Event(Event::Download { name: name.to_owned(), time: now() }));
        }
        if method == "Browser.downloadProgress" && params["state"] == "completed" && params["receivedBytes"] == 0 {
            self.channel.send(Signal::Event(Event::DownloadWasEmpty));
        }
    }

    fn closed(&self) {}
}
