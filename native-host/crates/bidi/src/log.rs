//! Collects a run's console errors, failed requests and network traffic.

use std::collections::HashMap;

use serde_json::Value;
use surefoot_base::outcome::FailedRequest;
use surefoot_driver::support::connection::text;
use surefoot_driver::support::requests::Requests;
use surefoot_driver::{Exchange, MAX_EXCHANGES, PageErrors, Timings};

use crate::network::{bytes, headers, is_cancelled, status_of};
use crate::values::to_json;

/// Secrets are removed later. Nothing is shortened here, because a secret that is cut in two would not be found.
#[derive(Default)]
pub struct Log {
    pub errors: PageErrors,
    pub requests: Requests,
    pending: HashMap<String, Exchange>,
    /// `None` unless the run keeps its traffic.
    ended: Option<Vec<Exchange>>,
}

impl Log {
    pub fn new(keeps_traffic: bool) -> Log {
        Log { ended: keeps_traffic.then(Vec::new), ..Log::default() }
    }

    /// In the order that they began, with those that are still under way.
    pub fn take_traffic(&mut self) -> Vec<Exchange> {
        let Some(mut all) = self.ended.take() else { return Vec::new() };
        all.extend(self.pending.drain().map(|(_, exchange)| exchange));
        all.sort_by(|a, b| a.started.total_cmp(&b.started));
        all
    }

    pub fn handle(&mut self, method: &str, params: &Value) {
        let request = &params["request"];
        match method {
            "log.entryAdded" if params["level"] == "error" => self.errors.note_console(entry_text(params)),
            _ if !request["url"].as_str().is_some_and(|url| url.starts_with("http")) => {}
            "network.beforeRequestSent" if self.ended.is_some() && self.pending.len() < MAX_EXCHANGES => {
                let exchange = Exchange {
                    started: params["timestamp"].as_f64().unwrap_or_default(),
                    method: text(&request["method"]),
                    url: text(&request["url"]),
                    request_headers: headers(request),
                    request_body: bytes(&request["body"]),
                    ..Exchange::default()
                };
                self.pending.insert(text(&request["request"]), exchange);
            }
            "network.responseCompleted" | "network.fetchError" => self.end(params),
            _ => {}
        }
    }

    fn end(&mut self, params: &Value) {
        let (request, response, status) = (&params["request"], &params["response"], status_of(params));
        let error = params["errorText"].as_str().map(str::to_owned);
        // A cancelled request is no failure: a page cancels its requests whenever it is left.
        if status >= Some(400) || (error.is_some() && !is_cancelled(params)) {
            let (method, url) = (text(&request["method"]), text(&request["url"]));
            self.errors.note_request(FailedRequest { method, url, status, error: error.clone() });
        }
        let Some(sent) = self.pending.remove(&text(&request["request"])) else { return };
        let exchange = Exchange {
            protocol: response["protocol"].as_str().map(str::to_owned),
            status,
            status_text: text(&response["statusText"]),
            response_headers: headers(response),
            size: response["content"]["size"].as_u64().max(response["bodySize"].as_u64()).unwrap_or_default(),
            transferred: response["bytesReceived"].as_f64(),
            timings: timings(&request["timings"]),
            error,
            ..sent
        };
        if let Some(ended) = self.ended.as_mut().filter(|ended| ended.len() < MAX_EXCHANGES) {
            ended.push(exchange);
        }
    }
}

/// Reads a `network.FetchTimingInfo`, whose marks are in milliseconds, or 0 for a phase that did not take place.
fn timings(marks: &Value) -> Timings {
    let at = |name: &str| marks[name].as_f64().filter(|ms| *ms > 0.0);
    let span = |from, to| at(from).zip(at(to)).map(|(from, to)| (to - from).max(0.0));
    let first = ["dnsStart", "connectStart", "requestStart"].into_iter().find_map(|mark| span("requestTime", mark));
    Timings {
        blocked: first.unwrap_or_default(),
        dns: span("dnsStart", "dnsEnd"),
        connect: span("connectStart", "connectEnd"),
        ssl: span("tlsStart", "connectEnd"),
        send: 0.0,
        wait: span("requestStart", "responseStart").unwrap_or_default(),
        receive: span("responseStart", "responseEnd").unwrap_or_default(),
    }
}

/// An entry as the console would show it. Firefox's own text has only the size of an object.
fn entry_text(entry: &Value) -> String {
    let arguments = entry["args"].as_array().into_iter().flatten();
    let objects =
        arguments.filter(|it| it["type"] == "object" || it["type"] == "array").map(|it| format!(" {}", to_json(it)));
    let start = if entry["type"] == "javascript" { "Uncaught " } else { "" };
    format!("{start}{}{}", text(&entry["text"]), objects.collect::<String>())
}
