//! Collects a run's console errors, failed requests and network traffic.

use std::collections::HashMap;

use serde_json::Value;
use surefoot_base::outcome::FailedRequest;
use surefoot_driver::support::requests::Requests;
use surefoot_driver::{Exchange, MAX_EXCHANGES, PageErrors, Timings, now};

use crate::connection::text;
use crate::requests::{self, headers};

/// Secrets are removed later. Nothing is shortened here, because a secret that is cut in two would not be found.
#[derive(Default)]
pub struct Log {
    pub errors: PageErrors,
    pub requests: Requests,
    /// In milliseconds since 1970.
    began: f64,
    pending: HashMap<String, RawExchange>,
    /// `None` unless the run keeps its traffic.
    ended: Option<Vec<RawExchange>>,
}

/// A request and its response, as the protocol's `Network` domain describes them.
#[derive(Default)]
struct RawExchange {
    request: Value,
    response: Value,
    /// Seconds since the Unix epoch.
    wall_time: f64,
    /// Both in seconds, by the monotonic clock that the response's `timing` uses.
    began: f64,
    ended: Option<f64>,
    size: u64,
    transferred: Option<f64>,
    error: Option<String>,
}

impl Log {
    pub fn new(keeps_traffic: bool) -> Log {
        Log { began: now(), ended: keeps_traffic.then(Vec::new), ..Log::default() }
    }

    /// In the order that they began, with those that are still under way.
    pub fn take_traffic(&mut self) -> Vec<Exchange> {
        let Some(mut all) = self.ended.take() else { return Vec::new() };
        all.extend(self.pending.drain().map(|(_, exchange)| exchange));
        all.sort_by(|a, b| a.began.total_cmp(&b.began));
        all.into_iter().map(RawExchange::finish).collect()
    }

    pub fn handle(&mut self, method: &str, params: &Value, top: &str) {
        requests::handle(&mut self.requests, method, params, top, now());
        let id = params["requestId"].as_str().unwrap_or_default();
        match method {
            // On `Runtime.enable` the browser replays what the user's tab logged before the run.
            _ if method.starts_with("Runtime.") && params["timestamp"].as_f64() < Some(self.began) => {}
            "Runtime.consoleAPICalled" if params["type"] == "error" || params["type"] == "assert" => {
                let parts = params["args"].as_array().into_iter().flatten().map(format_value);
                self.errors.note_console(parts.collect::<Vec<_>>().join(" "));
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let text =
                    format!("{} {}", details["text"].as_str().unwrap_or_default(), format_value(&details["exception"]));
                self.errors.note_console(text.trim().to_owned());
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

    fn begin(&mut self, id: &str, params: &Value) {
        // A redirect goes on under the same id.
        if params["redirectResponse"].is_object() {
            self.answer(id, &params["redirectResponse"]);
            self.end(id, params);
        }
        let request = &params["request"];
        if request["url"].as_str().is_some_and(|url| url.starts_with("http")) && self.pending.len() < MAX_EXCHANGES {
            let time = |name: &str| params[name].as_f64().unwrap_or_default();
            let (wall_time, began) = (time("wallTime"), time("timestamp"));
            self.pending.insert(
                id.to_owned(),
                RawExchange { request: request.clone(), wall_time, began, ..RawExchange::default() },
            );
        }
    }

    fn answer(&mut self, id: &str, response: &Value) {
        let Some(exchange) = self.pending.get_mut(id) else { return };
        exchange.response = response.clone();
        let status = response["status"].as_u64().and_then(|status| u16::try_from(status).ok());
        if status >= Some(400) {
            note_failure(&mut self.errors, exchange, status);
        }
    }

    fn end(&mut self, id: &str, params: &Value) {
        let Some(mut exchange) = self.pending.remove(id) else { return };
        (exchange.ended, exchange.transferred) = (params["timestamp"].as_f64(), params["encodedDataLength"].as_f64());
        exchange.error = params["errorText"].as_str().map(str::to_owned);
        // A cancelled request is no failure: a page cancels its requests whenever it is left.
        if exchange.error.is_some() && params["canceled"] != true && exchange.response["status"].as_u64() < Some(400) {
            note_failure(&mut self.errors, &exchange, None);
        }
        if let Some(ended) = self.ended.as_mut().filter(|ended| ended.len() < MAX_EXCHANGES) {
            ended.push(exchange);
        }
    }
}

impl RawExchange {
    fn finish(self) -> Exchange {
        let RawExchange { request, response, .. } = &self;
        Exchange {
            started: self.wall_time * 1000.0,
            method: text(&request["method"]),
            url: text(&request["url"]),
            request_headers: headers(&request["headers"]),
            request_body: request["postData"].as_str().map(str::to_owned),
            protocol: response["protocol"].as_str().map(str::to_owned),
            status: response["status"].as_u64().and_then(|status| status.try_into().ok()),
            status_text: text(&response["statusText"]),
            response_headers: headers(&response["headers"]),
            size: self.size,
            transferred: self.transferred,
            timings: self.timings(),
            error: self.error,
        }
    }

    /// Reads a `ResourceTiming`, whose marks are milliseconds after its `requestTime`, or -1.
    fn timings(&self) -> Timings {
        let timing = &self.response["timing"];
        let at = |name: &str| timing[name].as_f64().filter(|ms| *ms >= 0.0);
        let span = |from, to| at(from).zip(at(to)).map(|(from, to)| to - from);
        let start = timing["requestTime"].as_f64().unwrap_or(self.began);
        let first = at("dnsStart").or(at("connectStart")).or(at("sendStart")).unwrap_or_default();
        let end = self.ended.map_or(0.0, |ended| (ended - start) * 1000.0);
        Timings {
            blocked: (start - self.began) * 1000.0 + first,
            dns: span("dnsStart", "dnsEnd"),
            connect: span("connectStart", "connectEnd"),
            ssl: span("sslStart", "sslEnd"),
            send: span("sendStart", "sendEnd").unwrap_or_default(),
            wait: span("sendEnd", "receiveHeadersEnd").unwrap_or_default(),
            receive: end - at("receiveHeadersEnd").unwrap_or_default(),
        }
    }
}

fn note_failure(errors: &mut PageErrors, exchange: &RawExchange, status: Option<u16>) {
    let (method, url) = (text(&exchange.request["method"]), text(&exchange.request["url"]));
    errors.note_request(FailedRequest { method, url, status, error: exchange.error.clone() });
}

/// A value of the page, as its console would show it.
fn format_value(object: &Value) -> String {
    let property = |it: &Value| format!("{}: {}", format_value(&it["name"]), format_value(&it["value"]));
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
