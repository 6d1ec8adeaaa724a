//! Holding back a page's dialogs and some of its requests, until someone has decided on them.

use std::sync::atomic::Ordering;

use chromiumoxide::cdp::browser_protocol::network::{ErrorReason, ResourceType};
use chromiumoxide::cdp::browser_protocol::{fetch, page};
use serde_json::Value;
use tokio::sync::mpsc;

use super::connection::{Connection, Session};
use super::manner::{Answer, Question};
use super::tab::Shared;
use super::tabs::Tabs;
use crate::threads::lock;

/// Dropping it refuses the request, or dismisses the dialog.
pub struct Held {
    pub what: What,
    connection: Connection,
    session: Session,
    /// The browser's id for a request.
    id: String,
    answer: Answer,
}

pub enum What {
    Dialog(Question),
    /// A page for a tab or a frame.
    Page {
        url: String,
        method: String,
        is_top: bool,
    },
    /// A script's request that may change something.
    Write {
        url: String,
        method: String,
        body: String,
    },
}

/// Holding ends when this is dropped.
pub struct Holds<'a> {
    pub incoming: mpsc::UnboundedReceiver<Held>,
    tabs: &'a Tabs,
}

impl Held {
    /// `text` is the answer to a prompt.
    pub fn release(mut self, text: Option<String>) {
        self.answer = Answer { accept: true, text };
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let (Held { connection, session, .. }, id) = (&*self, self.id.clone());
        match (&self.what, self.answer.accept) {
            (What::Dialog(_), accept) => connection
                .tell(session, page::HandleJavaScriptDialogParams { accept, prompt_text: self.answer.text.clone() }),
            (_, true) => connection.tell(session, fetch::ContinueRequestParams::new(id)),
            // For this reason alone the tab keeps its page, and shows no error.
            (_, false) => connection.tell(session, fetch::FailRequestParams::new(id, ErrorReason::Aborted)),
        }
    }
}

impl Tabs {
    pub fn hold(&self) -> Holds<'_> {
        let (holder, incoming) = mpsc::unbounded_channel();
        *lock(&self.group.manner.holder) = Some(holder);
        self.renew_interception();
        Holds { incoming, tabs: self }
    }

    fn renew_interception(&self) {
        for tab in self.all() {
            let inner: Vec<Session> = tab.shared.activity.borrow().sessions.values().cloned().collect();
            inner.iter().chain([&tab.shared.session]).for_each(|session| tab.shared.intercept(session));
        }
    }
}

impl Drop for Holds<'_> {
    fn drop(&mut self) {
        lock(&self.tabs.group.manner.holder).take();
        // What is still held is refused first, since ending the interception would let it through.
        while self.incoming.try_recv().is_ok() {}
        self.tabs.renew_interception();
    }
}

impl Shared {
    /// Has the browser pause the requests that must be looked at now, and no others.
    pub(super) fn intercept(&self, session: &Session) {
        let of_kind = |kind| fetch::RequestPattern { resource_type: Some(kind), ..Default::default() };
        let mut patterns = Vec::new();
        if lock(&self.manner.holder).is_some() {
            patterns.extend([ResourceType::Document, ResourceType::Xhr, ResourceType::Fetch].map(of_kind));
        }
        if self.manner.shows_files.load(Ordering::Relaxed) {
            patterns.push(fetch::RequestPattern { url_pattern: Some("file:*".to_owned()), ..Default::default() });
        }
        if patterns.is_empty() {
            self.connection.tell(session, fetch::DisableParams::default());
        } else {
            self.connection.tell(session, fetch::EnableParams { patterns: Some(patterns), ..Default::default() });
        }
    }

    /// Takes an event that opens a dialog or pauses a request. Returns false unless holding is on.
    pub(super) fn hold(&self, session: &Session, params: &Value) -> bool {
        let Some(holder) = lock(&self.manner.holder).clone() else { return false };
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (id, url, method) =
            (text(&params["requestId"]), text(&params["request"]["url"]), text(&params["request"]["method"]));
        let what = match params["resourceType"].as_str() {
            None => What::Dialog(Question::of(params)),
            Some("Document") => What::Page { url, method, is_top: params["frameId"] == *self.activity.borrow().top },
            Some(_) if !matches!(method.as_str(), "GET" | "HEAD" | "OPTIONS") => {
                What::Write { url, method, body: text(&params["request"]["postData"]) }
            }
            Some(_) => {
                self.connection.tell(session, fetch::ContinueRequestParams::new(id));
                return true;
            }
        };
        let (connection, answer) = (self.connection.clone(), Answer { accept: false, text: None });
        let _ = holder.send(Held { what, connection, session: session.clone(), id, answer });
        true
    }
}
