//! What a driver reports of a run's requests and errors. No secret has been removed from any of it yet.

use std::time::{SystemTime, UNIX_EPOCH};

use surefoot_base::outcome::FailedRequest;

/// The most console errors, and the most failed requests, that are kept for one step. A page can log without end.
const MAX_ERRORS: usize = 20;
/// The most exchanges that a run keeps.
pub const MAX_EXCHANGES: usize = 20_000;

#[derive(Default)]
pub struct PageErrors {
    /// Uncaught exceptions, and what pages gave to `console.error`.
    pub console: Vec<String>,
    pub requests: Vec<FailedRequest>,
}

impl PageErrors {
    pub fn note_console(&mut self, text: String) {
        if self.console.len() < MAX_ERRORS {
            self.console.push(text);
        }
    }

    pub fn note_request(&mut self, failed: FailedRequest) {
        // The browser requests the icon by itself, so its failure says nothing about the page.
        if self.requests.len() < MAX_ERRORS && !failed.url.ends_with("/favicon.ico") {
            self.requests.push(failed);
        }
    }
}

/// One request and its response, with what a HAR entry needs.
#[derive(Default)]
pub struct Exchange {
    /// Milliseconds since the Unix epoch.
    pub started: f64,
    pub method: String,
    pub url: String,
    /// A repeated header has one entry for each value.
    pub request_headers: Vec<(String, String)>,
    pub request_body: Option<String>,
    /// Such as `h2`.
    pub protocol: Option<String>,
    /// `None` if no response came.
    pub status: Option<u16>,
    pub status_text: String,
    pub response_headers: Vec<(String, String)>,
    /// The size of the response's content in bytes, and how many bytes it took on the wire.
    pub size: u64,
    pub transferred: Option<f64>,
    pub error: Option<String>,
    pub timings: Timings,
}

/// How long each phase of a request took, in milliseconds. A phase that did not take place is `None`.
#[derive(Default)]
pub struct Timings {
    pub blocked: f64,
    pub dns: Option<f64>,
    pub connect: Option<f64>,
    pub ssl: Option<f64>,
    pub send: f64,
    pub wait: f64,
    pub receive: f64,
}

/// Milliseconds since the Unix epoch, which is how pages and requests give their times.
pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1000.0
}
