//! Pausing a page's dialogs and some of its requests until someone has decided on them.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::traffic::Request;
use surefoot_driver::{Held, HeldEvent, HeldRequest};

use crate::connection::{Session, text};
use crate::requests::{kind_of, summary};
use crate::tab::CdpTab;
use crate::tab_options::{answer_dialog, read_dialog};

impl CdpTab {
    /// The requests that must be looked at now.
    pub fn interception_patterns(&self) -> Vec<Value> {
        let mut patterns = self.access_patterns();
        if lock(&self.options.holder).is_some() {
            patterns.extend(["Document", "XHR", "Fetch"].map(|kind| json!({ "resourceType": kind })));
        }
        if lock(&self.options.request_holder).is_some() {
            patterns.push(json!({ "urlPattern": "*" }));
        }
        if self.options.shows_files.load(Ordering::Relaxed) {
            patterns.push(json!({ "urlPattern": "file:*" }));
        }
        patterns
    }

    /// The command that has the browser pause those requests, and no others.
    pub fn interception_command(&self) -> (&'static str, Value) {
        match self.interception_patterns() {
            patterns if patterns.is_empty() => ("Fetch.disable", json!({})),
            patterns => (
                "Fetch.enable",
                json!({ "patterns": patterns, "handleAuthRequests": !self.access_patterns().is_empty() }),
            ),
        }
    }

    pub fn update_interception(&self, session: &Session) {
        let (method, params) = self.interception_command();
        self.connection.notify(session, method, params);
    }

    /// Sends a paused request to the step that holds requests. Returns false if none does, or if the request only
    /// fetches something to show, such as a picture.
    pub fn hold_request(&self, session: &Session, params: &Value) -> bool {
        let Some(holder) = lock(&self.options.request_holder).clone() else { return false };
        let kind = kind_of(&params["resourceType"], params["frameId"] == *self.top_frame());
        let request =
            Request { id: text(&params["networkId"]), ..summary(kind.unwrap_or_default(), &params["request"]) };
        let is_held = request.url.starts_with("http") && (kind.is_some() || request.is_a_write());
        if is_held {
            let _ = holder.send(HeldRequest::new(request, self.resumer(session, params)));
        }
        is_held
    }

    fn resumer(&self, session: &Session, params: &Value) -> impl FnOnce(bool) + Send + Sync + use<> {
        let (connection, session, id) = (self.connection.clone(), session.clone(), params["requestId"].clone());
        let continuation = self.continuation(params);
        move |accept| match accept {
            true => connection.notify(&session, "Fetch.continueRequest", continuation),
            // "Aborted" is the only reason for which the tab keeps its page and shows no error page.
            false => {
                connection.notify(&session, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }))
            }
        }
    }

    /// Sends an open dialog or a paused request to the holder. Returns false if there is no holder.
    pub fn hold(&self, session: &Session, params: &Value) -> bool {
        let Some(holder) = lock(&self.options.holder).clone() else { return false };
        let (connection, session, request) = (self.connection.clone(), session.clone(), &params["request"]);
        let Some(kind) = params["resourceType"].as_str() else {
            let dialog = HeldEvent::Dialog(read_dialog(params));
            let _ = holder.send(Held::new(dialog, move |answer| answer_dialog(&connection, &session, answer)));
            return true;
        };
        let resume = self.resumer(&session, params);
        let (url, method) = (text(&request["url"]), text(&request["method"]));
        let event = if kind == "Document" {
            HeldEvent::Page { url, method, is_top: params["frameId"] == *self.top_frame() }
        } else if matches!(method.as_str(), "GET" | "HEAD" | "OPTIONS") {
            resume(true);
            return true;
        } else {
            HeldEvent::Write { url, method, body: text(&request["postData"]) }
        };
        let _ = holder.send(Held::new(event, move |answer| resume(answer.accept)));
        true
    }
}
