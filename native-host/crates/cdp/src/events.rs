//! What a tab does with each of the protocol's events. Unknown events and fields are ignored.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_driver::BrowserError;
use surefoot_driver::support::timeout::SHORTEST_TIMEOUT;

use crate::connection::{Listener, Session, text};
use crate::frame_sessions::Chooser;
use crate::recorder_events::RecorderEvents;
use crate::requests::{CONTENT_READ, wants_content_of};
use crate::storage::serve_blank_page;
use crate::tab::CdpTab;

impl Listener for CdpTab {
    fn event(&self, session: &Session, method: &str, params: &Value) {
        let named = || params["sessionId"].as_str().map(str::to_owned);
        if method == "Target.detachedFromTarget" && named() == self.session {
            return self.end(BrowserError::Closed);
        }
        let is_top = *session == self.session;
        if !is_top && !lock(&self.frames).sessions.values().any(|own| own == session) {
            let is_a_worker = lock(&self.frames).workers.contains(session);
            return if is_a_worker {
                self.handle_worker_event(session, method, params)
            };
        }
        if method == "Page.frameNavigated"
            && let Err(outside) = self.options.rules.check_address(&text(&params["frame"]["url"]))
        {
            return self.end(outside);
        }
        if method == "Fetch.requestPaused"
            && let Err(outside) = self.options.rules.check_address(&text(&params["request"]["url"]))
        {
            let denial = json!({ "requestId": params["requestId"], "errorReason": "AccessDenied" });
            self.connection.notify(session, "Fetch.failRequest", denial);
            return self.end(outside);
        }
        match method {
            "Target.attachedToTarget" => self.attached(params),
            "Target.detachedFromTarget" => self.detached(&named()),
            "Inspector.targetCrashed" if is_top => self.end(BrowserError::Crashed),
            "Page.javascriptDialogOpening" => self.decide_dialog(session, params),
            "Fetch.requestPaused" if serve_blank_page(&self.connection, session, params) => {}
            "Fetch.requestPaused" => self.decide_request(session, params),
            "Fetch.authRequired" => self.answer_challenge(session, params),
            "Surefoot.becameSynthetic" => self.options.uses_content_script.store(true, Ordering::Relaxed),
            "Input.dragIntercepted" => lock(&self.input).drag_data = Some(params["data"].clone()),
            "Page.fileChooserOpened" => {
                lock(&self.input).chooser = Chooser::of(session, params);
                self.watch_chooser();
                // This wakes `choose_files`, which waits for a change of the activity.
                self.activity.send_modify(|_| {});
            }
            _ => self.update_activity(method, params),
        }
        self.pass_on(session, method, params);
    }

    fn closed(&self) {
        self.end(BrowserError::Closed);
    }
}

impl CdpTab {
    fn update_activity(&self, method: &str, params: &Value) {
        let (frame_event, request) = (lock(&self.frames).translate(method, params), text(&params["requestId"]));
        let is_waited_for = matches!(params["type"].as_str(), Some("XHR" | "Fetch" | "Script"));
        self.activity.send_modify(|activity| match (frame_event, method) {
            (Some((frame, event)), _) => activity.note(&frame, event),
            // A worker's script has no loader, and the page is never told that its request has ended.
            (None, "Network.requestWillBeSent") if is_waited_for && params["loaderId"] != "" => {
                activity.note_request_began(request)
            }
            (None, "Network.loadingFinished" | "Network.loadingFailed") => activity.note_request_ended(&request),
            (None, _) => {}
        });
    }

    fn attached(&self, params: &Value) {
        let session = params["sessionId"].as_str().map(str::to_owned);
        let target = &params["targetInfo"];
        // New tabs are handled by the context.
        if target["type"] == "page" {
            return;
        }
        if let (Some("iframe"), Some(frame)) = (target["type"].as_str(), target["targetId"].as_str()) {
            let mut frames = lock(&self.frames);
            frames.sessions.insert(frame.to_owned(), session.clone());
            frames.cores.remove(frame);
            drop(frames);
            self.prepare(&session);
        } else if target["type"] == "service_worker" {
            self.prepare_worker(&session);
        }
        self.connection.notify(&session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn detached(&self, session: &Session) {
        let frames = &mut *lock(&self.frames);
        for (frame, _) in frames.sessions.extract_if(|_, own| own == session) {
            frames.cores.remove(&frame);
        }
        self.connection.abandon(session, &BrowserError::Gone);
    }

    /// Gives an event to the run's log and to the recorder.
    fn pass_on(&self, session: &Session, method: &str, params: &Value) {
        let mut wants_content = false;
        if let Some(log) = &mut *lock(&self.options.log) {
            log.handle(method, params, &self.activity.borrow().top);
            wants_content |= wants_content_of(&log.requests, method, params);
        }
        if let Some(recorder) = &mut *lock(&self.recorder) {
            recorder.handle(session, method, params, &self.activity.borrow());
            wants_content |= wants_content_of(&recorder.requests, method, params);
        }
        if wants_content {
            self.read_content(session, text(&params["requestId"]));
        }
    }

    /// Asks for a response's content, and passes it on as a `CONTENT_READ` event.
    fn read_content(&self, session: &Session, request: String) {
        let Ok(tab) = self.shared().map(|tab| Arc::downgrade(&tab)) else { return };
        let reply =
            self.connection.call(session, "Network.getResponseBody", json!({ "requestId": request }), SHORTEST_TIMEOUT);
        let session = session.clone();
        tokio::spawn(async move {
            // The browser no longer has the content if it was too long, or if the page has been left.
            let content = reply.await.map(|reply| text(&reply["body"])).unwrap_or_default();
            if let Some(tab) = tab.upgrade() {
                tab.pass_on(&session, CONTENT_READ, &json!({ "requestId": request, "content": content }));
            }
        });
    }

    fn end(&self, why: BrowserError) {
        tracing::debug!(reason = %why, "a tab has ended");
        self.activity.send_modify(|activity| _ = activity.ended.get_or_insert(why.clone()));
        self.sessions().iter().for_each(|session| self.connection.abandon(session, &why));
        lock(&self.options.log).iter_mut().for_each(|log| log.requests.abandon(&self.activity.borrow().top, None));
        lock(&self.recorder).take().into_iter().for_each(RecorderEvents::end);
    }
}
