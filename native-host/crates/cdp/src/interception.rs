//! Pausing a page's dialogs and some of its requests until someone has decided on them.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_driver::{Held, HeldEvent};

use crate::connection::{Session, text};
use crate::tab::CdpTab;
use crate::tab_options::{answer_dialog, read_dialog};

impl CdpTab {
    /// Has the browser pause the requests that must be looked at now, and no others.
    pub fn update_interception(&self, session: &Session) {
        let mut patterns = Vec::new();
        if lock(&self.options.holder).is_some() {
            patterns.extend(["Document", "XHR", "Fetch"].map(|kind| json!({ "resourceType": kind })));
        }
        if self.options.shows_files.load(Ordering::Relaxed) {
            patterns.push(json!({ "urlPattern": "file:*" }));
        }
        if patterns.is_empty() {
            self.connection.notify(session, "Fetch.disable", json!({}));
        } else {
            self.connection.notify(session, "Fetch.enable", json!({ "patterns": patterns }));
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
        let id = params["requestId"].clone();
        let resume = move |accept: bool| match accept {
            true => connection.notify(&session, "Fetch.continueRequest", json!({ "requestId": id })),
            // "Aborted" is the only reason for which the tab keeps its page and shows no error page.
            false => {
                connection.notify(&session, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }))
            }
        };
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
