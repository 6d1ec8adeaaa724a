//! Reads the protocol's network events.

use serde_json::Value;
use surefoot_core::traffic::{Request, RequestKind, Trigger};
use surefoot_driver::support::requests::{Outgoing, Progress, Requests, without_query};

use crate::connection::text;

/// An event that Surefoot makes up, with the `requestId` and the `content` of a response that it has fetched.
pub const CONTENT_READ: &str = "Network.contentRead";
/// On Windows the browser's clock may be behind ours by one tick of the system's timer.
const CLOCK_TICK_MS: f64 = 16.0;

/// Reads the events of one request, each with its time, which the side panel's recorder has collected.
/// It gives `None` for a poll that only reads, since those would fill the panel's journal.
pub fn read_request(top: &str, events: &[(String, Value, f64)]) -> Option<Request> {
    let mut requests = Requests::default();
    events.iter().for_each(|(method, params, time)| _ = handle(&mut requests, method, params, top, *time));
    requests.all().iter().find(|request| !request.is_a_poll()).cloned()
}

/// Whether this event ends a response whose content is wanted. It is then given in a `CONTENT_READ` event.
pub fn wants_content_of(requests: &Requests, method: &str, params: &Value) -> bool {
    method == "Network.loadingFinished" && params["requestId"].as_str().is_some_and(|id| requests.wants_content(id))
}

/// Handles an event of the tab whose top frame is `top`, and returns the request that it changed.
/// `received` is the time at which the event arrived.
pub fn handle<'a>(
    requests: &'a mut Requests,
    method: &str,
    params: &Value,
    top: &str,
    received: f64,
) -> Option<&'a Request> {
    if method == "Page.frameNavigated" {
        let frame = &params["frame"];
        requests.abandon(frame["id"].as_str()?, frame["loaderId"].as_str());
    }
    let (id, clock) = (params["requestId"].as_str()?, params["timestamp"].as_f64());
    let status = |response: &str| u16::try_from(params[response]["status"].as_u64()?).ok();
    let progress = match method {
        "Network.requestWillBeSent" if !requests.is_open(id) => {
            return requests.begin(
                read_sent(id, params, top, received)?,
                [top.to_owned(), text(&params["frameId"])],
                clock,
            );
        }
        CONTENT_READ => return requests.read_content(id, params["content"].as_str().unwrap_or_default()),
        "Network.requestWillBeSent" => {
            Progress::Redirected { status: status("redirectResponse")?, to: params["request"]["url"].as_str()? }
        }
        "Network.responseReceived" => {
            let media_type = params["response"]["mimeType"].as_str().unwrap_or_default();
            Progress::Answered { status: status("response")?, media_type }
        }
        "Network.loadingFailed" if params["canceled"] == true => Progress::Cancelled,
        "Network.loadingFailed" => Progress::Lost(params["errorText"].as_str().unwrap_or_default()),
        "Network.loadingFinished" => Progress::Finished,
        _ => return None,
    };
    requests.note(id, progress, clock, received)
}

fn read_sent(id: &str, params: &Value, top: &str, received: f64) -> Option<Request> {
    let (kind, stack) = (kind_of(&params["type"], params["frameId"] == top)?, &params["initiator"]["stack"]);
    Some(Request {
        id: id.to_owned(),
        page: without_query(&text(&params["documentURL"])),
        document: if kind == RequestKind::Script { text(&params["loaderId"]) } else { String::new() },
        trigger: trigger(stack),
        call_site: call_site(stack),
        sent_by: outermost_function(stack),
        interval_set_by: parents(stack).find(|parent| parent["description"] == "setInterval").map(outermost_function),
        began: params["wallTime"].as_f64().map_or(received, |seconds| received.min(seconds * 1000.0 + CLOCK_TICK_MS)),
        ..outgoing(&params["request"]).summary(kind)
    })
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

/// Reads a `Network.Request`.
pub fn outgoing(sent: &Value) -> Outgoing<'_> {
    Outgoing {
        method: sent["method"].as_str().unwrap_or_default(),
        url: sent["url"].as_str().unwrap_or_default(),
        headers: headers(&sent["headers"]),
        body: sent["postData"].as_str(),
        has_body: sent["hasPostData"] == true,
    }
}

/// The protocol joins the values of a repeated header with line breaks.
pub fn headers(described: &Value) -> Vec<(String, String)> {
    let each = described.as_object().into_iter().flatten().flat_map(|(name, values)| {
        values.as_str().unwrap_or_default().split('\n').map(|value| (name.clone(), value.to_owned()))
    });
    each.collect()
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

fn outermost_function(stack: &Value) -> u32 {
    let frame = stack["callFrames"].as_array().and_then(|frames| frames.last()).unwrap_or(&Value::Null);
    surefoot_core::digest(&format!("{} {}", frame["functionName"], frame["url"]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use surefoot_core::traffic::Answer;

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
            handle(&mut requests, method, &params, "top", 0.0);
        }
        requests.all()[0].clone()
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
