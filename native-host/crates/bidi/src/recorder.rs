//! Connects the tabs to a recorder, and turns their events into its signals.

use std::sync::Arc;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::recording::{Cause, Event, Gesture, Observation, PickKind, TabKey};
use surefoot_driver::support::connection::{parse, text};
use surefoot_driver::support::recorder::{ChannelRecorder, RecordedTabs};
use surefoot_driver::support::recording_channel::{BINDING, Channel, Report, Signal, signed_in};
use surefoot_driver::support::requests::Requests;
use surefoot_driver::{OpenDialog, Recorder, Tab, now};

use crate::context::{Context, channel_to};
use crate::document::SANDBOX;
use crate::network::{RequestEvent, headers};
use crate::tab::BidiTab;

const CHANNEL: &str = "recorder";
const TRAVERSALS: &str = "traversals";
/// The protocol does not say what began a navigation, so the top document does. Only a navigation that the page asks
/// for, or one through its own history, has a `navigate` event.
const REPORT_CAUSES: &str = "if (window === top) {
    send(`cause ${performance.getEntriesByType('navigation')[0]?.type} ${document.referrer !== ''}`);
    window.navigation?.addEventListener('navigate', (event) => send(`cause ${event.navigationType}`));
}";
/// Firefox describes its own Back button to a page as it does a script's `history.back()`, so such calls are watched.
const REPORT_TRAVERSALS: &str = "(send) => {
    for (const owner of [History.prototype, Navigation.prototype]) {
        for (const name of ['back', 'forward', 'go', 'traverseTo'].filter((name) => name in owner)) {
            owner[name] = new Proxy(owner[name], { apply: (...call) => (send(''), Reflect.apply(...call)) });
        }
    }
}";

pub struct RecorderEvents {
    channel: Arc<Channel>,
    key: TabKey,
    navigation: Option<Navigation>,
    /// What the page has said of the navigation that comes next.
    cause: Option<Cause>,
    /// The dialog that is open, and since when.
    dialog: Option<(OpenDialog, f64)>,
    pub requests: Requests,
}

/// A navigation of the top frame that has not been reported yet. The new document may speak before or after the
/// browser says that it is there.
struct Navigation {
    began: f64,
    is_committed: bool,
    /// What the new document says of how it came.
    cause: Option<Cause>,
}

pub fn start(context: &Arc<Context>, first: &BidiTab, test_id_attributes: &[String]) -> Box<dyn Recorder> {
    ChannelRecorder::start(Arc::<Context>::clone(context), test_id_attributes, |channel| {
        let function = format!("(send) => {{ globalThis.{BINDING} = send; {REPORT_CAUSES} {} }}", channel.script);
        context.preload(&function, Some(SANDBOX), CHANNEL);
        context.preload(REPORT_TRAVERSALS, None, TRAVERSALS);
        context.call_everywhere(&function, channel_to(CHANNEL));
        *lock(&first.recorder) = Some(RecorderEvents::new(Arc::clone(&channel), 0));
        *lock(&context.recording) = Some(channel);
    })
}

impl Context {
    fn call_everywhere(&self, function: &str, argument: Value) {
        for tab in self.opened.tabs().iter().filter(|tab| !tab.handle().is_closed()) {
            tab.activity.borrow().frames.keys().for_each(|frame| tab.call_in_sandbox(frame, function, &argument));
        }
    }
}

impl RecordedTabs for Context {
    fn tab(&self, key: TabKey) -> Option<Tab> {
        self.opened.tab(key as usize).map(|tab| tab.handle())
    }

    fn record(&self, is_on: bool) {
        self.call_everywhere(
            "(isOn) => globalThis.surefootRecord?.(isOn)",
            json!({ "type": "boolean", "value": is_on }),
        );
    }

    fn pick(&self, pick: Option<PickKind>) {
        self.call_everywhere("(pick) => globalThis.surefootPick?.(pick)", crate::values::from_json(&json!(pick)));
    }
}

impl BidiTab {
    /// `info` is the `browsingContext.Info` of a tab that has opened during the recording.
    pub fn record_as_new(&self, channel: Arc<Channel>, key: TabKey, info: &Value) {
        channel.send_event(Event::TabOpened { tab: key, by_user: info["originalOpener"].is_null(), time: now() });
        *lock(&self.recorder) = Some(RecorderEvents::new(channel, key));
    }

    fn call_in_sandbox(&self, frame: &str, function: &str, argument: &Value) {
        let target = json!({ "context": frame, "sandbox": SANDBOX });
        let params = json!({ "functionDeclaration": function, "arguments": [argument], "target": target, "awaitPromise": false });
        self.connection.notify(&None, "script.callFunction", params);
    }
}

impl RecorderEvents {
    fn new(channel: Arc<Channel>, key: TabKey) -> RecorderEvents {
        RecorderEvents { channel, key, navigation: None, cause: None, dialog: None, requests: Requests::default() }
    }

    pub fn end(self) {
        self.channel.send(Signal::Closed(self.key, now()));
    }

    /// Returns whether the response's content is wanted.
    pub fn note_request(&mut self, id: &str, event: &RequestEvent) -> bool {
        let Some(request) = event.apply(id, &mut self.requests) else { return false };
        self.channel.send_event(Event::Requested { request: request.clone().into() });
        request.is_unread
    }

    pub fn handle(&mut self, tab: &BidiTab, method: &str, params: &Value) {
        if let Some(signal) = self.signal(tab, method, params) {
            self.channel.send(signal);
        }
    }

    fn signal(&mut self, tab: &BidiTab, method: &str, params: &Value) -> Option<Signal> {
        let (frame, key) = (text(&params["context"]), self.key);
        let event = match method {
            "script.message" if params["channel"] == CHANNEL => {
                let (report, frame) = (params["data"]["value"].as_str()?, text(&params["source"]["context"]));
                match report.strip_prefix("cause ") {
                    Some(cause) => self.note_cause(tab, cause)?,
                    None => match parse(report.as_bytes()).ok()? {
                        Report::Observed(it) if it.gesture == Gesture::ScriptNavigates => return None,
                        report => return Some(Signal::InFrame(key, frame, report)),
                    },
                }
            }
            "script.message" if params["channel"] == TRAVERSALS => {
                let observation = Observation::new(Gesture::ScriptNavigates, None, 0, now()).into();
                Event::Observed { tab: key, frames: Vec::new(), observation }
            }
            "browsingContext.navigationStarted" if frame == tab.id => {
                self.navigation = Some(Navigation { began: now(), is_committed: false, cause: None });
                return None;
            }
            "browsingContext.navigationCommitted" => {
                // Each document starts its recorder by itself, so that its first moment is not missed.
                if self.channel.is_paused() {
                    tab.call_in_sandbox(&frame, "() => globalThis.surefootRecord?.(false)", &json!({ "type": "null" }));
                }
                let navigation = self.navigation.as_mut().filter(|_| frame == tab.id)?;
                navigation.is_committed = true;
                // An error page says nothing.
                navigation.cause =
                    navigation.cause.or(tab.activity.borrow().unreachable.as_ref().map(|_| Cause::Address));
                self.navigated(tab)?
            }
            "browsingContext.fragmentNavigated" | "browsingContext.historyUpdated" if frame == tab.id => {
                let (cause, url) = (self.cause.take().unwrap_or(Cause::Page), text(&params["url"]));
                Event::Navigated { tab: key, url, cause, status: None, time: now() }
            }
            "browsingContext.navigationFailed" if frame == tab.id => return self.cause.take().and(None),
            "browsingContext.downloadWillBegin" => {
                self.cause = None;
                Event::Download { name: text(&params["suggestedFilename"]), time: now() }
            }
            "network.responseCompleted" if params["navigation"].is_string() => {
                signed_in(params["request"]["url"].as_str()?, &headers(&params["request"]))?
            }
            "input.fileDialogOpened" => {
                let field = crate::values::node(&params["element"]).ok()?;
                tab.call_in_sandbox(&frame, "(field) => surefoot.watchChooser(field)", &field);
                return None;
            }
            "browsingContext.userPromptOpened" => {
                return self.dialog.replace((tab.read_dialog(params), now())).and(None);
            }
            "browsingContext.userPromptClosed" => {
                let (OpenDialog { kind, message, .. }, opened) = self.dialog.take()?;
                let (accept, text) = (params["accepted"] == true, text(&params["userText"]));
                Event::Answered { tab: key, kind, message, accept, text, opened, closed: now() }
            }
            _ => return None,
        };
        Some(Signal::Event(event))
    }

    /// Reads a report of `REPORT_CAUSES`. A new document gives its navigation's type, and whether it has a referrer.
    fn note_cause(&mut self, tab: &BidiTab, report: &str) -> Option<Event> {
        let cause = match report.split_once(' ') {
            None => {
                return self.cause.replace(if report == "traverse" { Cause::History } else { Cause::Page }).and(None);
            }
            Some(("reload", _)) => Cause::Reload,
            Some(("back_forward", _)) => Cause::History,
            Some((_, "true")) => Cause::Page,
            Some(_) => Cause::Address,
        };
        self.navigation.as_mut()?.cause = Some(cause);
        self.navigated(tab)
    }

    fn navigated(&mut self, tab: &BidiTab) -> Option<Event> {
        let Navigation { began, cause, .. } = self.navigation.take_if(|it| it.is_committed && it.cause.is_some())?;
        let activity = tab.activity.borrow();
        let (url, status) = (activity.url.clone(), activity.frames.get(&tab.id).and_then(|top| top.status));
        Some(Event::Navigated { tab: self.key, url, cause: self.cause.take().or(cause)?, status, time: began })
    }
}
