//! Writes network requests as HAR 1.2, without credentials. See <http://www.softwareishard.com/blog/har-12-spec/>.

use std::path::Path;

use jiff::Timestamp;
use serde_json::{Value, json};
use surefoot_base::files;
use surefoot_base::outcome::{CaseResult, Failure, RunResult, SuiteResult};
use surefoot_base::secrets::{Secrets, credentials};
use surefoot_core::credentials::{REMOVED, may_name_a_credential};
use surefoot_driver::{Exchange, Timings};
use url::{Url, form_urlencoded};

use super::folder_of;

const FILE_NAME: &str = "network.har";
const LONGEST_BODY: usize = 64 << 10;

/// Writes a run's requests to a HAR file in its folder.
pub fn keep(run: &RunResult, traffic: Vec<Exchange>, secrets: &Secrets, folder: &Path) -> Result<(), Failure> {
    let page = json!({ "id": run.id, "title": run.flow, "startedDateTime": moment(run.started), "pageTimings": {} });
    let entries = traffic.iter().map(|exchange| entry(exchange, &run.id, secrets)).collect();
    files::write_privately(&folder.join(FILE_NAME), document(vec![page], entries).as_bytes())
}

/// Merges the HAR files of all the runs into one, with a HAR page for each run.
pub fn render(suite: &SuiteResult) -> String {
    let (mut pages, mut entries) = (Vec::new(), Vec::new());
    for folder in suite.runs.iter().flat_map(CaseResult::attempts).filter_map(folder_of) {
        // A run on a desktop has no HAR file.
        let kept = std::fs::read(folder.join(FILE_NAME)).ok().and_then(|text| serde_json::from_slice(&text).ok());
        let mut kept: Value = kept.unwrap_or_default();
        for (list, name) in [(&mut pages, "pages"), (&mut entries, "entries")] {
            kept["log"][name].as_array_mut().into_iter().for_each(|own| list.append(own));
        }
    }
    document(pages, entries)
}

fn document(pages: Vec<Value>, mut entries: Vec<Value>) -> String {
    entries.sort_by(|a, b| a["startedDateTime"].as_str().cmp(&b["startedDateTime"].as_str()));
    let creator = json!({ "name": "Surefoot", "version": env!("CARGO_PKG_VERSION") });
    format!("{:#}\n", json!({ "log": { "version": "1.2", "creator": creator, "pages": pages, "entries": entries } }))
}

fn entry(exchange: &Exchange, page: &str, secrets: &Secrets) -> Value {
    let url = credentials::clean_url(&secrets.redact(&exchange.url));
    let url = Url::parse(&url).map_or(url, String::from).replace('[', "%5B").replace(']', "%5D");
    let (sent, received) = (headers(&exchange.request_headers, secrets), headers(&exchange.response_headers, secrets));
    let version = exchange.protocol.as_deref().unwrap_or("http/1.1").to_uppercase();
    let timings = timings(&exchange.timings);
    let time: f64 = ["blocked", "dns", "connect", "send", "wait", "receive"]
        .iter()
        .filter_map(|it| timings[it].as_f64())
        .filter(|ms| *ms > 0.0)
        .sum();
    let mut entry = json!({
        "pageref": page,
        "startedDateTime": moment(Timestamp::from_millisecond(exchange.started as i64).unwrap_or_default()),
        "time": time,
        "request": {
            "method": exchange.method, "url": url, "httpVersion": version, "cookies": [], "headers": pairs(&sent),
            "queryString": pairs(&decoded(url.split_once('?').unwrap_or_default().1)), "headersSize": -1,
            "bodySize": exchange.request_body.as_deref().map_or(0, str::len),
        },
        "response": {
            "status": exchange.status.unwrap_or_default(), "statusText": secrets.redact(&exchange.status_text),
            "httpVersion": version, "cookies": [], "headers": pairs(&received),
            "content": { "size": exchange.size, "mimeType": header(&received, "content-type") },
            "redirectURL": header(&received, "location"), "headersSize": -1, "bodySize": -1,
            "_transferSize": exchange.transferred, "_error": exchange.error,
        },
        "cache": {},
        "timings": timings,
    });
    if let Some(body) = exchange.request_body.as_deref() {
        entry["request"]["postData"] = posted(body, header(&sent, "content-type"), secrets);
    }
    entry
}

/// Builds a request's `postData`. Only form and JSON bodies are kept, because credentials cannot be recognised and
/// removed in other formats.
fn posted(body: &str, kind: &str, secrets: &Secrets) -> Value {
    let text = match serde_json::from_str::<Value>(body).ok().filter(|json| json.is_object() || json.is_array()) {
        _ if body.len() > LONGEST_BODY => None,
        Some(mut json) => {
            credentials::clean_json(&mut json);
            Some(secrets.redact(&secrets.redact_all(json).to_string()))
        }
        None if kind.contains("x-www-form-urlencoded") && body.contains('=') => {
            Some(credentials::clean_text(&credentials::clean_form(&secrets.redact(body))))
        }
        None => None,
    };
    match text {
        Some(text) => json!({ "mimeType": kind, "text": text }),
        None => {
            json!({ "mimeType": kind, "text": "", "comment": "The body is left out, since it may hold credentials." })
        }
    }
}

fn headers(headers: &[(String, String)], secrets: &Secrets) -> Vec<(String, String)> {
    let clean = |(name, value): &(String, String)| {
        let (lower_case, value) = (name.to_lowercase(), secrets.redact(value));
        let is_an_address =
            ["location", "referer", "content-location", "refresh", "link", ":path"].contains(&lower_case.as_str());
        let value = match may_name_a_credential(name) && !lower_case.starts_with("access-control") {
            true => REMOVED.to_owned(),
            false if is_an_address => credentials::clean_url(&value),
            false => credentials::clean_text(&value),
        };
        (name.clone(), value)
    };
    headers.iter().map(clean).collect()
}

fn header<'a>(headers: &'a [(String, String)], wanted: &str) -> &'a str {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map_or("", |(_, value)| value)
}

fn decoded(query: &str) -> Vec<(String, String)> {
    form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

fn pairs(pairs: &[(String, String)]) -> Value {
    pairs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

/// Returns the HAR timings in milliseconds. `dns`, `connect` and `ssl` are -1 if that phase did not take place.
fn timings(&Timings { blocked, dns, connect, ssl, send, wait, receive }: &Timings) -> Value {
    let round = |ms: f64| (ms.max(0.0) * 1000.0).round() / 1000.0;
    let [dns, connect, ssl] = [dns, connect, ssl].map(|phase| phase.map_or(-1.0, round));
    json!({
        "blocked": round(blocked), "dns": dns, "connect": connect, "ssl": ssl,
        "send": round(send), "wait": round(wait), "receive": round(receive),
    })
}

fn moment(time: Timestamp) -> String {
    format!("{time:.3}")
}
