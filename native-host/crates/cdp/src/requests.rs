//! Reduces the protocol's network events to what is needed to tell which step caused a request, and how it ended.

use std::collections::HashMap;

use serde_json::Value;
use surefoot_core::credentials::clean_address;
use surefoot_core::traffic::{Answer, Body, Reply, Request, RequestKind, Trigger, error_in};

/// The browser keeps the content of responses up to this size. An API's report of an error is far smaller.
pub const LONGEST_REPLY: i64 = 256 << 10;
/// An event that Surefoot makes up, with the `requestId` and the `content` of a response that it has fetched.
pub const CONTENT_READ: &str = "Network.contentRead";
/// When there are this many, the older half is dropped.
const MAX_REQUESTS: usize = 4000;
/// On Windows the browser's clock may be behind ours by one tick of the system's timer.
const CLOCK_TICK_MS: f64 = 16.0;
const LONGEST_BODY: usize = 1 << 20;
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
    /// When it began, in seconds by the clock of the events' `timestamp`.
    timestamp: Option<f64>,
}

/// Reads the events of one request, each with its time, which the side panel's recorder has collected.
/// It gives `None` for a poll, since polls would fill the panel's journal.
pub fn read_request(top: &str, events: &[(String, Value, f64)]) -> Option<Request> {
    let mut requests = Requests::default();
    events.iter().for_each(|(method, params, time)| _ = requests.handle(method, params, top, *time));
    requests.all.into_iter().find(|request| !request.is_a_poll())
}

impl Requests {
    pub fn all(&self) -> &[Request] {
        &self.all
    }

    /// Whether this event ends a response whose content is wanted. It is then given in a `CONTENT_READ` event.
    pub fn wants_content(&self, method: &str, params: &Value) -> bool {
        method == "Network.loadingFinished"
            && self.all.iter().rfind(|request| request.id == params["requestId"]).is_some_and(|it| it.is_unread)
    }

    /// Handles an event of the tab whose top frame is `top`, and returns the request that it changed.
    /// `received` is the time at which the event arrived.
    pub fn handle(&mut self, method: &str, params: &Value, top: &str, received: f64) -> Option<&Request> {
        if method == "Page.frameNavigated" {
            let frame = &params["frame"];
            self.abandon(frame["id"].as_str()?, frame["loaderId"].as_str());
        }
        let id = params["requestId"].as_str().filter(|_| method.starts_with("Network."))?;
        if method == "Network.requestWillBeSent" && !self.open.contains_key(id) {
            return self.begin(id, params, top, received);
        }
        if method == CONTENT_READ {
            return self.read_content(id, params["content"].as_str().unwrap_or_default());
        }
        let elapsed = params["timestamp"].as_f64().zip(self.open.get(id)?.timestamp).map(|(now, then)| now - then);
        let request = self.all.iter_mut().rfind(|request| request.id == id)?;
        let status = |response: &Value| Some(Answer::Status(response["status"].as_u64()?.try_into().ok()?));
        let answer = match method {
            "Network.requestWillBeSent" => {
                // 307 and 308 repeat the same request at the new address, so the next response is the real answer.
                let answer = status(&params["redirectResponse"]).filter(|it| !matches!(it, Answer::Status(307 | 308)));
                request.redirect = Some(without_query(params["request"]["url"].as_str()?));
                answer?
            }
            "Network.responseReceived" => status(&params["response"])?,
            "Network.loadingFailed" if params["canceled"] != true => {
                Answer::Lost(params["errorText"].as_str().unwrap_or_default().to_owned())
            }
            "Network.loadingFinished" | "Network.loadingFailed" => Answer::Cancelled,
            _ => return None,
        };
        let mime_type = params["response"]["mimeType"].as_str().unwrap_or_default();
        request.reply = match answer {
            Answer::Status(400..) | Answer::Lost(_) => Reply::Failed,
            Answer::Status(_) if mime_type.ends_with("json") => Reply::Json,
            Answer::Status(_) if mime_type == "text/html" => Reply::Html,
            _ => request.reply,
        };
        if method != "Network.loadingFinished" {
            let has_more = method == "Network.requestWillBeSent" || request.reply == Reply::Json;
            let is_a_call = request.kind == RequestKind::Script && request.is_a_write();
            request.is_unread = has_more && is_a_call && matches!(answer, Answer::Status(_));
        }
        if request.answer == Answer::Pending {
            request.answer = answer;
        }
        request.ended = Some(elapsed.map_or(received, |seconds| request.began + seconds * 1000.0));
        if method.starts_with("Network.loading") {
            self.open.remove(id);
        }
        Some(request)
    }

    /// Cancels the pending requests of a frame's earlier documents, about which the browser sends no more events.
    /// `kept` is the loader id of the frame's current document.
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

    fn read_content(&mut self, id: &str, content: &str) -> Option<&Request> {
        let request = self.all.iter_mut().rfind(|request| request.id == id)?;
        if std::mem::take(&mut request.is_unread)
            && let Answer::Status(status @ 200..300) = request.answer
            && let Some(error) = error_in(content)
        {
            (request.answer, request.error) = (Answer::ErrorInContent(status), error);
        }
        Some(request)
    }

    fn begin(&mut self, id: &str, params: &Value, top: &str, received: f64) -> Option<&Request> {
        let (sent, text) = (&params["request"], |value: &Value| value.as_str().unwrap_or_default().to_owned());
        let kind = kind_of(&params["type"], params["frameId"] == top)?;
        sent["url"].as_str().filter(|url| url.starts_with("http"))?;
        let stack = &params["initiator"]["stack"];
        let request = Request {
            id: id.to_owned(),
            page: without_query(&text(&params["documentURL"])),
            document: if kind == RequestKind::Script { text(&params["loaderId"]) } else { String::new() },
            trigger: trigger(stack),
            call_site: call_site(stack),
            began: params["wallTime"]
                .as_f64()
                .map_or(received, |seconds| received.min(seconds * 1000.0 + CLOCK_TICK_MS)),
            ..summary(kind, sent)
        };
        if self.all.len() == MAX_REQUESTS {
            self.all.drain(..MAX_REQUESTS / 2).for_each(|old| drop(self.open.remove(&old.id)));
        }
        let open = Open { frames: [top.to_owned(), text(&params["frameId"])], timestamp: params["timestamp"].as_f64() };
        self.open.insert(request.id.clone(), open);
        let at = self.all.partition_point(|earlier| earlier.began <= request.began);
        self.all.insert(at, request);
        self.all.get(at)
    }
}

/// Returns `None` for a type of resource that is only shown, or that no script waits for.
pub fn kind_of(resource_type: &Value, is_in_top_frame: bool) -> Option<RequestKind> {
    match resource_type.as_str()? {
        "Document" if is_in_top_frame => Some(RequestKind::Page),
        "Document" => Some(RequestKind::Frame),
        "XHR" | "Fetch" => Some(RequestKind::Script),
        _ => None,
    }
}

/// Reads what a `Network.Request` sends.
pub fn summary(kind: RequestKind, sent: &Value) -> Request {
    let header = |wanted: &str| {
        let mut headers = sent["headers"].as_object().into_iter().flatten();
        headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).and_then(|(_, value)| value.as_str())
    };
    let url = sent["url"].as_str().unwrap_or_default();
    let content = sent["postData"].as_str().filter(|content| content.len() <= LONGEST_BODY);
    let query = url.split_once('?').map_or("", |(_, query)| query);
    let mut body = Body::read(query, header("content-type").unwrap_or_default(), content.unwrap_or_default());
    body.is_opaque |= content.is_none() && sent["hasPostData"] == true;
    for (name, value) in OPERATION_HEADERS.iter().filter_map(|name| Some((name, header(name)?))) {
        body.note_constant(name, value.trim_matches('"').rsplit('/').next().unwrap_or(value));
    }
    Request {
        kind,
        method: sent["method"].as_str().unwrap_or_default().to_owned(),
        url: without_query(url),
        body,
        is_authorized: header("authorization").or(header("x-api-key")).is_some(),
        ..Request::default()
    }
}

fn without_query(url: &str) -> String {
    clean_address(url.split(['?', '#']).next().unwrap_or_default())
}

fn parents(stack: &Value) -> impl Iterator<Item = &Value> {
    std::iter::successors(stack.get("parent"), |stack| stack.get("parent"))
}

fn trigger(stack: &Value) -> Trigger {
    let timers: Vec<&Value> = parents(stack).filter(|parent| parent["description"] == "setTimeout").collect();
    let is_set_twice = |(index, timer): (usize, &&Value)| {
        timers[..index].iter().any(|other| other["callFrames"][0] == timer["callFrames"][0])
    };
    if parents(stack).any(|parent| parent["description"] == "setInterval") {
        Trigger::Interval
    } else if timers.iter().enumerate().any(is_set_twice) {
        Trigger::TimerLoop
    } else if !timers.is_empty() {
        Trigger::Timer
    } else if parents(stack).next().is_some() {
        Trigger::Callback
    } else {
        Trigger::Event
    }
}

fn call_site(stack: &Value) -> u32 {
    let frames = [stack].into_iter().chain(parents(stack).take(1)).filter_map(|stack| stack["callFrames"].as_array());
    let place = |frame: &Value| format!("{}:{} ", frame["lineNumber"], frame["columnNumber"]);
    surefoot_core::digest(&frames.flatten().map(place).collect::<String>())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn after(events: &[(&str, Value)]) -> Request {
        let mut requests = Requests::default();
        let request =
            json!({ "url": "http://a.test/save?token=abcdef123456", "method": "POST", "postData": "pin=4711" });
        let sent =
            json!({ "requestId": "1", "type": "Fetch", "frameId": "top", "loaderId": "old", "request": request });
        for (method, params) in [&("Network.requestWillBeSent", sent)].into_iter().chain(events) {
            let mut params = params.clone();
            params["requestId"] = "1".into();
            requests.handle(method, &params, "top", 0.0);
        }
        requests.all[0].clone()
    }

    #[test]
    fn a_request_keeps_its_first_answer_and_no_value() {
        let redirect = |status: u16| {
            let params =
                json!({ "redirectResponse": { "status": status }, "request": { "url": "http://a.test/to?x" } });
            ("Network.requestWillBeSent", params)
        };
        let failed = || ("Network.responseReceived", json!({ "response": { "status": 500 } }));
        let request = after(&[redirect(302), failed()]);
        assert_eq!((&request.answer, request.redirect.as_deref()), (&Answer::Status(302), Some("http://a.test/to")));
        assert!(!["abcdef", "4711"].iter().any(|value| json!(request).to_string().contains(value)));
        assert_eq!(after(&[redirect(307), failed()]).answer, Answer::Status(500));
        let left = ("Page.frameNavigated", json!({ "frame": { "id": "top", "loaderId": "new" } }));
        assert_eq!(after(&[left]).answer, Answer::Cancelled);
    }

    #[test]
    fn a_timer_that_sets_itself_is_a_loop() {
        let timer = |line: u8, parent: Value| json!({ "description": "setTimeout", "callFrames": [{ "lineNumber": line }], "parent": parent });
        assert_eq!(trigger(&json!({ "parent": timer(1, timer(1, json!({}))) })), Trigger::TimerLoop);
        assert_eq!(trigger(&json!({ "parent": timer(1, timer(2, json!({}))) })), Trigger::Timer);
        assert_eq!(trigger(&json!({})), Trigger::Event);
    }
}
