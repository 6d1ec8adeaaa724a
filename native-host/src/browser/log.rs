//! What a run's pages complain of, and what they ask their servers.

use std::collections::HashMap;

use serde_json::Value;

use super::requests::Requests;
use super::tap::now;
use crate::outcome::FailedRequest;

/// Of each kind, between two readings. A page can complain without end.
const MOST_COMPLAINTS: usize = 20;
const MOST_EXCHANGES: usize = 20_000;

/// Nothing in it has been cleaned of secrets, and so nothing has been cut short.
#[derive(Default)]
pub struct Log {
    pub errors: Vec<String>,
    pub failed: Vec<FailedRequest>,
    pub requests: Requests,
    /// In milliseconds since 1970.
    began: f64,
    pending: HashMap<String, Exchange>,
    /// `None` unless they are kept.
    ended: Option<Vec<Exchange>>,
}

/// A request and its response, as the protocol's `Network` domain describes them.
#[derive(Default)]
pub struct Exchange {
    pub request: Value,
    pub response: Value,
    /// In seconds: since 1970, and by the clock of the response's `timing`.
    pub wall_time: f64,
    pub began: f64,
    pub ended: Option<f64>,
    /// The bytes of its content, and those that the response took on the wire.
    pub size: u64,
    pub transferred: Option<f64>,
    pub error: Option<String>,
}

impl Log {
    pub(super) fn new(keeps_traffic: bool) -> Log {
        Log { began: now(), ended: keeps_traffic.then(Vec::new), ..Log::default() }
    }

    /// In the order that they began, with those that are still under way.
    pub fn take_traffic(&mut self) -> Vec<Exchange> {
        let Some(mut all) = self.ended.take() else { return Vec::new() };
        all.extend(self.pending.drain().map(|(_, exchange)| exchange));
        all.sort_by(|a, b| a.began.total_cmp(&b.began));
        all
    }

    pub(super) fn hear(&mut self, method: &str, params: &Value, top: &str) {
        self.requests.hear(method, params, top, now());
        let id = params["requestId"].as_str().unwrap_or_default();
        match method {
            // The browser repeats what a user's tab logged before the run.
            _ if method.starts_with("Runtime.") && params["timestamp"].as_f64() < Some(self.began) => {}
            "Runtime.consoleAPICalled" if params["type"] == "error" || params["type"] == "assert" => {
                let parts = params["args"].as_array().into_iter().flatten().map(in_words);
                self.complain(parts.collect::<Vec<_>>().join(" "));
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let text =
                    format!("{} {}", details["text"].as_str().unwrap_or_default(), in_words(&details["exception"]));
                self.complain(text.trim().to_owned());
            }
            "Network.requestWillBeSent" => self.begin(id, params),
            "Network.responseReceived" => self.answer(id, &params["response"]),
            "Network.dataReceived" => {
                let more = params["dataLength"].as_u64().unwrap_or_default();
                self.pending.get_mut(id).into_iter().for_each(|exchange| exchange.size += more);
            }
            "Network.loadingFinished" | "Network.loadingFailed" => self.end(id, params),
            _ => {}
        }
    }

    fn complain(&mut self, text: String) {
        if self.errors.len() < MOST_COMPLAINTS {
            self.errors.push(text);
        }
    }

    fn begin(&mut self, id: &str, params: &Value) {
        // A redirect goes on under the same id.
        if params["redirectResponse"].is_object() {
            self.answer(id, &params["redirectResponse"]);
            self.end(id, params);
        }
        let request = &params["request"];
        if request["url"].as_str().is_some_and(|url| url.starts_with("http")) && self.pending.len() < MOST_EXCHANGES {
            let time = |name: &str| params[name].as_f64().unwrap_or_default();
            let (wall_time, began) = (time("wallTime"), time("timestamp"));
            self.pending
                .insert(id.to_owned(), Exchange { request: request.clone(), wall_time, began, ..Exchange::default() });
        }
    }

    fn answer(&mut self, id: &str, response: &Value) {
        let Some(exchange) = self.pending.get_mut(id) else { return };
        exchange.response = response.clone();
        let status = response["status"].as_u64().and_then(|status| u16::try_from(status).ok());
        if status >= Some(400) {
            note_failure(&mut self.failed, exchange, status);
        }
    }

    fn end(&mut self, id: &str, params: &Value) {
        let Some(mut exchange) = self.pending.remove(id) else { return };
        (exchange.ended, exchange.transferred) = (params["timestamp"].as_f64(), params["encodedDataLength"].as_f64());
        exchange.error = params["errorText"].as_str().map(str::to_owned);
        // A page calls requests off all the time, as when it is left.
        if exchange.error.is_some() && params["canceled"] != true && exchange.response["status"].as_u64() < Some(400) {
            note_failure(&mut self.failed, &exchange, None);
        }
        if let Some(ended) = self.ended.as_mut().filter(|ended| ended.len() < MOST_EXCHANGES) {
            ended.push(exchange);
        }
    }
}

fn note_failure(failed: &mut Vec<FailedRequest>, exchange: &Exchange, status: Option<u16>) {
    let text = |name: &str| exchange.request[name].as_str().unwrap_or_default().to_owned();
    // The browser asks for this one by itself.
    if failed.len() < MOST_COMPLAINTS && !text("url").ends_with("/favicon.ico") {
        failed.push(FailedRequest { method: text("method"), url: text("url"), status, error: exchange.error.clone() });
    }
}

/// A value of the page, as its console would show it.
fn in_words(object: &Value) -> String {
    let property = |it: &Value| format!("{}: {}", in_words(&it["name"]), in_words(&it["value"]));
    match (object.as_str().or(object["value"].as_str()), object["preview"]["properties"].as_array()) {
        (Some(text), _) => text.to_owned(),
        (_, Some(properties)) if object["subtype"].is_null() => {
            format!("{{{}}}", properties.iter().map(property).collect::<Vec<_>>().join(", "))
        }
        _ => match (object["description"].as_str(), object.get("value")) {
            (None, Some(value)) => value.to_string(),
            (description, _) => description.or(object["type"].as_str()).unwrap_or_default().to_owned(),
        },
    }
}
