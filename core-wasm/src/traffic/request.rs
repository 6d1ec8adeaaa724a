//! A request, cut down to what tells it from others. It holds no query, no header and no value of a form.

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
    /// It carries a header by which an API knows its user.
    pub is_authorized: bool,
    /// The address of the document that made it, and the id of the request that loaded that document.
    pub page: String,
    pub document: String,
    pub trigger: Trigger,
    /// A digest of the call stack that sent it.
    pub call_site: u32,
    pub began: f64,
    pub ended: Option<f64>,
    pub answer: Answer,
    pub reply: Reply,
    /// Its reply has not been read yet, and may still turn out to be an error.
    pub is_unread: bool,
    /// What the error in its JSON says. A recording's journal does not keep that.
    #[serde(skip)]
    pub error: String,
    /// Where its last redirect led.
    pub redirect: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RequestKind {
    /// It loads a tab's page.
    Page,
    Frame,
    #[default]
    Script,
}

/// What ran the code that sent a request, by the browser's trace of asynchronous calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trigger {
    /// There is no trace. An event's handler sent it at once, or code that had been through an `await`.
    #[default]
    Event,
    /// It waited for a promise or for another request.
    Callback,
    Timer,
    /// It waited for a timer that sets itself again.
    TimerLoop,
    Interval,
}

/// The first answer, so for a form that redirects it is the redirect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Answer {
    #[default]
    Pending,
    /// The page called it off, or was left.
    Cancelled,
    /// The network's error.
    Lost(String),
    Status(u16),
    /// This status is a success, but the content reports an error.
    ErrorInContent(u16),
}

/// The last response, after any redirects.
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

    /// Whether it is certain that no input caused it, and that it tells nothing about the requests that one did.
    pub fn is_a_poll(&self) -> bool {
        let only_reads = self.kind == RequestKind::Script && !self.is_a_write();
        self.trigger == Trigger::Interval || (self.trigger == Trigger::TimerLoop && only_reads)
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

    /// What two requests share if one repeats the other.
    pub(super) fn key(&self) -> (&str, &str, &std::collections::BTreeMap<String, String>) {
        (&self.method, &self.url, &self.body.operation)
    }
}

impl Trigger {
    pub fn is_timed(self) -> bool {
        !matches!(self, Trigger::Event | Trigger::Callback)
    }
}
