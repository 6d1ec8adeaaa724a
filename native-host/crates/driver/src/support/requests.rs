//! Follows requests far enough to tell which step caused each, and how it ended.

use std::collections::HashMap;

use surefoot_core::credentials::clean_address;
use surefoot_core::traffic::{Answer, Body, Reply, Request, RequestKind};

/// The browser keeps the content of responses up to this size. An API's report of an error is far smaller.
pub const LONGEST_REPLY: i64 = 256 << 10;
/// When there are this many, the older half is dropped.
const MAX_REQUESTS: usize = 4000;
pub const LONGEST_BODY: usize = 1 << 20;
const OPERATION_HEADERS: [&str; 4] = ["x-http-method-override", "x-http-method", "x-action", "soapaction"];

/// Requests in the order that they began. The names of their fields are kept, and never the values.
#[derive(Default)]
pub struct Requests {
    all: Vec<Request>,
    open: HashMap<String, Open>,
}

struct Open {
    /// The tab's top frame, and the frame that made the request.
    frames: [String; 2],
    /// When it began, in seconds by the browser's own clock.
    clock: Option<f64>,
}

/// A request as the browser is about to send it.
#[derive(Default)]
pub struct Outgoing<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub headers: Vec<(String, String)>,
    /// `None` also for a body that the browser does not give.
    pub body: Option<&'a str>,
    pub has_body: bool,
}

/// What happened to a request that has been sent.
#[derive(Clone, Copy)]
pub enum Progress<'a> {
    Redirected {
        status: u16,
        to: &'a str,
    },
    Answered {
        status: u16,
        media_type: &'a str,
    },
    Finished,
    /// With the network's error.
    Lost(&'a str),
    Cancelled,
}

impl Requests {
    pub fn all(&self) -> &[Request] {
        &self.all
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.open.contains_key(id)
    }

    /// Whether the driver should fetch this response's content once it has ended, and give it to `read_content`.
    pub fn wants_content(&self, id: &str) -> bool {
        self.all.iter().rfind(|request| request.id == id).is_some_and(|it| it.is_unread)
    }

    /// `frames` are the tab's top frame and the frame that made the request.
    pub fn begin(&mut self, request: Request, frames: [String; 2], clock: Option<f64>) -> Option<&Request> {
        if !request.url.starts_with("http") {
            return None;
        }
        if self.all.len() == MAX_REQUESTS {
            self.all.drain(..MAX_REQUESTS / 2).for_each(|old| drop(self.open.remove(&old.id)));
        }
        self.open.insert(request.id.clone(), Open { frames, clock });
        let at = self.all.partition_point(|earlier| earlier.began <= request.began);
        self.all.insert(at, request);
        self.all.get(at)
    }

    /// Returns the request that changed. `received` is the time at which the browser's event arrived.
    pub fn note(&mut self, id: &str, progress: Progress, clock: Option<f64>, received: f64) -> Option<&Request> {
        let elapsed = clock.zip(self.open.get(id)?.clock).map(|(now, then)| now - then);
        let request = self.all.iter_mut().rfind(|request| request.id == id)?;
        let (answer, media_type) = match progress {
            Progress::Redirected { status, to } => {
                request.redirect = Some(without_query(to));
                // 307 and 308 repeat the same request at the new address, so the next response is the real answer.
                ((!matches!(status, 307 | 308)).then_some(Answer::Status(status))?, "")
            }
            Progress::Answered { status, media_type } => (Answer::Status(status), media_type),
            Progress::Lost(error) => (Answer::Lost(error.to_owned()), ""),
            Progress::Finished | Progress::Cancelled => (Answer::Cancelled, ""),
        };
        request.reply = match answer {
            Answer::Status(400..) | Answer::Lost(_) => Reply::Failed,
            Answer::Status(_) if media_type.ends_with("json") => Reply::Json,
            Answer::Status(_) if media_type == "text/html" => Reply::Html,
            _ => request.reply,
        };
        if !matches!(progress, Progress::Finished) {
            let has_more = matches!(progress, Progress::Redirected { .. }) || request.reply == Reply::Json;
            let is_a_call = request.kind == RequestKind::Script && request.is_a_write();
            request.is_unread = has_more && is_a_call && matches!(answer, Answer::Status(_));
        }
        if request.answer == Answer::Pending {
            request.answer = answer;
        }
        request.ended = Some(elapsed.map_or(received, |seconds| request.began + seconds * 1000.0));
        if !matches!(progress, Progress::Redirected { .. } | Progress::Answered { .. }) {
            self.open.remove(id);
        }
        Some(request)
    }

    /// Cancels the pending requests of a frame's earlier documents, about which the browser sends no more events.
    /// `kept` is the id of the request that loaded the frame's current document.
    pub fn abandon(&mut self, frame: &str, kept: Option<&str>) {
        for request in self.all.iter_mut().filter(|request| request.answer == Answer::Pending || request.is_unread) {
            let is_current = kept.is_some_and(|kept| request.kind != RequestKind::Script || request.document == kept);
            if !is_current && self.open.get(&request.id).is_some_and(|open| open.frames.iter().any(|it| it == frame)) {
                if !std::mem::take(&mut request.is_unread) {
                    request.answer = Answer::Cancelled;
                }
                self.open.remove(&request.id);
            }
        }
    }

    pub fn read_content(&mut self, id: &str, content: &str) -> Option<&Request> {
        let request = self.all.iter_mut().rfind(|request| request.id == id)?;
        if std::mem::take(&mut request.is_unread) {
            request.read_reply(content);
        }
        Some(request)
    }
}

impl Outgoing<'_> {
    pub fn header(&self, wanted: &str) -> Option<&str> {
        self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.as_str())
    }

    /// What it sends, without any value.
    pub fn summary(&self, kind: RequestKind) -> Request {
        let content = self.body.filter(|content| content.len() <= LONGEST_BODY);
        let query = self.url.split_once('?').map_or("", |(_, query)| query);
        let mut body = Body::read(query, self.header("content-type").unwrap_or_default(), content.unwrap_or_default());
        body.is_opaque |= content.is_none() && self.has_body;
        for (name, value) in OPERATION_HEADERS.iter().filter_map(|name| Some((name, self.header(name)?))) {
            body.note_constant(name, value.trim_matches('"').rsplit('/').next().unwrap_or(value));
        }
        Request {
            kind,
            method: self.method.to_owned(),
            url: without_query(self.url),
            body,
            is_authorized: self.header("authorization").or(self.header("x-api-key")).is_some(),
            ..Request::default()
        }
    }
}

pub fn without_query(url: &str) -> String {
    clean_address(url.split(['?', '#']).next().unwrap_or_default())
}
