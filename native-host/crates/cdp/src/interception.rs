//! Pausing a page's dialogs and some of its requests until someone has decided on them.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_driver::DialogAnswer;

use crate::connection::{Session, text};
use crate::requests::{kind_of, outgoing};
use crate::tab::CdpTab;
use crate::tab_options::read_dialog;

impl CdpTab {
    /// The requests that must be looked at now.
    pub fn interception_patterns(&self) -> Vec<Value> {
        let mut patterns = self.access_patterns();
        if lock(&self.options.rules.holder).is_some() {
            patterns.extend(["Document", "XHR", "Fetch"].map(|kind| json!({ "resourceType": kind })));
        }
        if lock(&self.options.rules.request_holder).is_some() {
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

    /// Answers a `Fetch.requestPaused` event, now or once someone has decided on it.
    pub fn decide_request(&self, session: &Session, params: &Value) {
        let (connection, session, id) = (self.connection.clone(), session.clone(), params["requestId"].clone());
        let continuation = self.continuation(params);
        let resume = move |accept| match accept {
            true => connection.notify(&session, "Fetch.continueRequest", continuation),
            // "Aborted" is the only reason for which the tab keeps its page and shows no error page.
            false => {
                connection.notify(&session, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }))
            }
        };
        let kind = kind_of(&params["resourceType"], params["frameId"] == *self.top_frame());
        self.options.rules.decide_request(text(&params["networkId"]), kind, &outgoing(&params["request"]), resume);
    }

    /// Answers a `Page.javascriptDialogOpening` event in the same way.
    pub fn decide_dialog(&self, session: &Session, params: &Value) {
        let (connection, session) = (self.connection.clone(), session.clone());
        self.options.rules.decide_dialog(read_dialog(params), move |DialogAnswer { accept, text }| {
            connection.notify(&session, "Page.handleJavaScriptDialog", json!({ "accept": accept, "promptText": text }));
        });
    }
}
