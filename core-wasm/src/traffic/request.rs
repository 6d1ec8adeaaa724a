//! A summary of an HTTP request, with only what is needed to identify it. It has no query string,
//! headers or form values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Body;
use crate::flow::StatusClass;

/// Times are milliseconds since the Unix epoch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub id: String,
    pub kind: RequestKind,
    pub method: String,
    pub url: String,
    pub body: Body,
    /// Whether the request has an authentication header.
    pub is_authorized: bool,
    /// The URL of the document that sent the request. `document` is the id of the request that loaded that document.
    pub page: String,
    pub document: String,
    pub trigger: Trigger,
    /// A digest of the call stack that sent it.
    pub call_site: u32,
    /// A digest of the outermost function that was running when it was sent, such as an event's listener.
    pub sent_by: u32,
    /// The same for the moment at which its interval was set, if one sent it.
    pub interval_set_by: Option<u32>,
    pub began: f64,
    pub ended: Option<f64>,
    pub answer: Answer,
    pub reply: Reply,
    /// Whether the response body has not been read yet, and so may still turn out to report an error.
    pub is_unread: bool,
    /// Which of the JSON response's `result` and `status` hold a word for success.
    pub confirmed: Vec<String>,
    /// What those fields hold if it is another text. It is not written to a recording's journal.
    #[serde(skip)]
    pub other_results: BTreeMap<String, String>,
    /// The error message from the JSON response. It is not written to a recording's journal.
    #[serde(skip)]
    pub error: String,
    /// Where its last redirect led.
    pub redirect: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RequestKind {
    /// The request loads a tab's top-level document.
    Page,
    Frame,
    #[default]
    Script,
}

/// What started the code that sent a request, according to the browser's async stack trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trigger {
    /// There is no async trace. The request was sent directly by an event handler, or by code that
    /// resumed after an `await`.
    #[default]
    Event,
    /// It waited for a promise or for another request.
    Callback,
    Timer,
    /// It waited for a timer that reschedules itself.
    TimerLoop,
    Interval,
}

/// The first response to a request. For a form that redirects, this is the redirect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Answer {
    #[default]
    Pending,
    /// The page aborted the request, or navigated away.
    Cancelled,
    /// The request failed with this network error.
    Lost(String),
    Status(u16),
    /// This status is a success, but the content reports an error.
    ErrorInContent(u16),
}

/// The kind of the final response, after any redirects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    #[default]
    Other,
    Json,
    Html,
    Failed,
}

impl Request {
    pub fn is_a_write(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS") && !self.body.only_reads
    }

    /// Whether the request is certainly background polling, which no input caused and which attribution can ignore.
    pub fn is_a_poll(&self) -> bool {
        let is_repeated = self.trigger == Trigger::Interval
            || (self.trigger == Trigger::TimerLoop && self.kind == RequestKind::Script);
        is_repeated && !self.is_a_write()
    }

    pub fn status_class(&self) -> Option<StatusClass> {
        match self.answer {
            Answer::Pending | Answer::Cancelled => None,
            Answer::Lost(_) => Some(StatusClass::NoAnswer),
            Answer::Status(status) => Some(StatusClass::of(status)),
            Answer::ErrorInContent(_) => Some(StatusClass::ErrorInContent),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.status_class().is_some_and(|class| !class.is_a_success())
    }

    pub fn has_succeeded(&self) -> bool {
        self.status_class().is_some_and(StatusClass::is_a_success)
    }

    /// Returns the method, URL and operation. Two requests with the same key count as repeats of each other.
    pub(super) fn key(&self) -> (&str, &str, &BTreeMap<String, String>) {
        (&self.method, &self.url, &self.body.operation)
    }
}

impl Trigger {
    pub fn is_timed(self) -> bool {
        !matches!(self, Trigger::Event | Trigger::Callback)
    }
}
