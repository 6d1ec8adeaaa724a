//! What a context and its tabs do with each of the protocol's events. Unknown events and fields are ignored.

use std::sync::Arc;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::flow::DialogKind;
use surefoot_core::recording::Event;
use surefoot_driver::support::connection::{Listener, Session, text};
use surefoot_driver::{BrowserError, DialogAnswer, OpenDialog};

use crate::context::Context;
use crate::limits::LOCAL_PAGES;
use crate::network::{RequestEvent, bytes, is_from_a_script, redirect_of};
use crate::recorder::RecorderEvents;
use crate::tab::BidiTab;
use crate::{triggers, values};

impl Listener for Context {
    fn event(&self, _: &Session, method: &str, params: &Value) {
        let is_new = method == "browsingContext.contextCreated";
        let frame = if is_new { &params["parent"] } else { frame_of(params) };
        match (method, self.tab_with(frame)) {
            // A download can outlive the tab that began it.
            ("browsingContext.downloadEnd", _) => {
                let was_empty = self.download_ended(params) == Some(0);
                lock(&self.recording)
                    .iter()
                    .filter(|_| was_empty)
                    .for_each(|it| it.send_event(Event::DownloadWasEmpty));
            }
            (_, Some(tab)) => tab.event(self, method, params),
            _ if is_new && frame.is_null() && params["userContext"] == *self.id => drop(self.add_tab(params)),
            _ => {}
        }
    }

    fn closed(&self) {
        self.opened.tabs().iter().for_each(|tab| tab.end(self, BrowserError::Closed));
    }
}

fn frame_of(params: &Value) -> &Value {
    &params.get("source").unwrap_or(params)["context"]
}

impl BidiTab {
    fn event(self: &Arc<Self>, context: &Context, method: &str, params: &Value) {
        let (frame, url) = (text(frame_of(params)), text(&params["url"]));
        match method {
            "browsingContext.contextDestroyed" if frame == self.id => return self.end(context, BrowserError::Closed),
            "browsingContext.contextDestroyed" => drop(lock(&self.cores).remove(&frame)),
            "browsingContext.navigationStarted" => context.permit(&url),
            "browsingContext.navigationCommitted" if url.starts_with("file:") && context.rules.is_confined() => {
                return self.end(context, BrowserError::Blocked(LOCAL_PAGES.failure().into()));
            }
            "browsingContext.downloadWillBegin" => context.download_began(params),
            "browsingContext.userPromptOpened" => self.decide_dialog(context, params),
            "network.beforeRequestSent" if params["isBlocked"] == true => self.decide_request(context, params),
            "network.authRequired" => context.answer_challenge(params),
            "script.message" if params["channel"] == triggers::CHANNEL => {
                lock(&self.triggers).note(params["data"]["value"].as_str().unwrap_or_default());
            }
            "input.fileDialogOpened" => {
                *lock(&self.chooser) = values::node(&params["element"]).ok().map(|field| (frame.clone(), field));
            }
            _ => {}
        }
        self.update_activity(&frame, method, params);
        lock(&context.log).iter_mut().for_each(|log| log.handle(method, params));
        if method == "browsingContext.navigationCommitted" {
            let kept = lock(&self.navigations).document_of(&frame);
            lock(&context.log).iter_mut().for_each(|log| log.requests.abandon(&frame, Some(&kept)));
            lock(&self.recorder).iter_mut().for_each(|recorder| recorder.requests.abandon(&frame, Some(&kept)));
        }
        if let Some(event) = self.read_request_event(method, params) {
            self.pass_on(context, text(&params["request"]["request"]), &event);
        }
        lock(&self.recorder).iter_mut().for_each(|recorder| recorder.handle(self, method, params));
    }

    /// Every event changes the activity, which wakes those who wait for something else of the tab too.
    fn update_activity(&self, frame: &str, method: &str, params: &Value) {
        let parent = self.activity.borrow().frames.get(frame).and_then(|frame| frame.parent.clone());
        let event = lock(&self.navigations).translate(frame, method, params, parent);
        let request = text(&params["request"]["request"]);
        let is_waited_for = is_from_a_script(params) || params["request"]["destination"] == "script";
        self.activity.send_modify(|activity| match (event, method) {
            (Some(event), _) => activity.note(frame, event),
            (None, "network.beforeRequestSent") if is_waited_for => activity.note_request_began(request),
            (None, "network.responseCompleted" | "network.fetchError") if redirect_of(params).is_none() => {
                activity.note_request_ended(&request)
            }
            (None, _) => {}
        });
    }

    /// Gives an event about a request to the run's log and to the recorder, and fetches the response's content if one
    /// of them wants it.
    fn pass_on(self: &Arc<Self>, context: &Context, id: String, event: &RequestEvent) {
        let mut wants_content = false;
        if let Some(log) = &mut *lock(&context.log) {
            wants_content |= event.apply(&id, &mut log.requests).is_some_and(|request| request.is_unread);
        }
        if let Some(recorder) = &mut *lock(&self.recorder) {
            wants_content |= recorder.note_request(&id, event);
        }
        if wants_content && matches!(event, RequestEvent::Finished(_)) {
            let (tab, reply) =
                (Arc::clone(self), context.call("network.getData", json!({ "dataType": "response", "request": id })));
            tokio::spawn(async move {
                // The browser has not kept the content if it was too long.
                let content = reply.await.ok().and_then(|reply| bytes(&reply["bytes"])).unwrap_or_default();
                tab.context().map(|context| tab.pass_on(&context, id, &RequestEvent::Content(content)))
            });
        }
    }

    fn decide_dialog(&self, context: &Context, params: &Value) {
        let (connection, frame) = (self.connection.clone(), params["context"].clone());
        context.rules.decide_dialog(self.read_dialog(params), move |DialogAnswer { accept, text }| {
            let answer = json!({ "context": frame, "accept": accept, "userText": text });
            connection.notify(&None, "browsingContext.handleUserPrompt", answer);
        });
    }

    /// Reads a `browsingContext.userPromptOpened` event.
    pub fn read_dialog(&self, params: &Value) -> OpenDialog {
        let kind = serde_json::from_value(params["type"].clone()).unwrap_or(DialogKind::Alert);
        let url = self.activity.borrow().frames.get(&text(&params["context"])).map(|frame| frame.url.clone());
        // The question before leaving a page is the browser's own, and Chrome gives no text for it.
        let message = if params["type"] == "beforeunload" { String::new() } else { text(&params["message"]) };
        OpenDialog { kind, message, url: url.unwrap_or_default() }
    }

    fn end(&self, context: &Context, why: BrowserError) {
        tracing::debug!(reason = %why, "a tab has ended");
        self.activity.send_modify(|activity| _ = activity.ended.get_or_insert(why.clone()));
        self.connection.abandon(&Some(self.id.clone()), &why);
        lock(&context.log).iter_mut().for_each(|log| log.requests.abandon(&self.id, None));
        lock(&self.recorder).take().into_iter().for_each(RecorderEvents::end);
    }
}
