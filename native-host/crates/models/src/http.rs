//! Posts JSON to a model's API, with a timeout, a limit on the reply's size, and no redirects.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Client, redirect};
use serde_json::Value;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Outgoing;
use surefoot_base::web::{client, root_cause};
use url::Url;

use crate::ModelError;
use crate::retry::RequestFailure;

/// An answer is a few kilobytes, even with the model's thinking.
const LARGEST_REPLY: usize = 1024 * 1024;

pub struct Endpoint {
    client: Client,
    url: Url,
    timeout: Duration,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Endpoint {
    pub fn new(url: Url, headers: HeaderMap, timeout: Duration, outgoing: &Outgoing) -> Result<Endpoint, Failure> {
        // A redirect would take the key and the screenshot to a host that the user never named.
        let client = client(&url, outgoing, |builder| {
            builder.default_headers(headers).timeout(timeout).redirect(redirect::Policy::none())
        })?;
        Ok(Endpoint { client, url, timeout })
    }

    /// Sends the request and returns the response, whatever its HTTP status. The timeout includes reading the body.
    pub async fn post(&self, json: &Value) -> Result<Response, RequestFailure> {
        let request = self.client.post(self.url.clone()).json(json);
        let mut incoming = request.send().await.map_err(|error| self.broken(error))?;
        let mut response =
            Response { status: incoming.status().as_u16(), headers: incoming.headers().clone(), body: Vec::new() };
        while let Some(chunk) = incoming.chunk().await.map_err(|error| response.request_failure(self.broken(error)))? {
            if response.body.len() + chunk.len() > LARGEST_REPLY {
                return Err(ModelError::InvalidReply("it is larger than 1 MiB".into()).into());
            }
            response.body.extend_from_slice(&chunk);
        }
        tracing::debug!(
            host = self.url.host_str(),
            response.status,
            bytes = response.body.len(),
            "a model has answered"
        );
        Ok(response)
    }

    /// Returns only the URL's origin, because the rest of a gateway's URL may contain a credential.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    fn broken(&self, error: reqwest::Error) -> ModelError {
        if error.is_timeout() {
            return ModelError::Timeout(self.timeout);
        }
        ModelError::Network(format!("{}: {}", self.origin(), root_cause(&error.without_url())))
    }
}

impl Response {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Combines an error with the retry advice in the `x-should-retry` and `Retry-After` headers.
    pub fn request_failure(&self, error: ModelError) -> RequestFailure {
        let header = |name: &str| self.headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let usual = RequestFailure::from(error);
        let should_retry = header("x-should-retry").and_then(|value| value.to_lowercase().parse::<bool>().ok());
        RequestFailure {
            is_final: should_retry.map_or(usual.is_final, |should_retry| !should_retry),
            retry_after: header(RETRY_AFTER.as_str()).and_then(|value| retry_after(value, Timestamp::now())),
            ..usual
        }
    }
}

/// Parses `Retry-After`, which is seconds or a date: <https://www.rfc-editor.org/rfc/rfc9110#field.retry-after>.
fn retry_after(value: &str, now: Timestamp) -> Option<Duration> {
    let seconds = value.parse::<f64>().ok().or_else(|| {
        let date = DateTimeParser::new().parse_timestamp(value).ok()?;
        Some((date.as_millisecond() - now.as_millisecond()) as f64 / 1000.0)
    });
    seconds
        .filter(|seconds| *seconds >= 0.0)
        .map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-03-01T12:00:00Z".parse().unwrap();
        for (value, expected) in [
            ("7", Some(Duration::from_secs(7))),
            ("0.5", Some(Duration::from_millis(500))),
            ("1e99", Some(Duration::MAX)),
            ("Sun, 01 Mar 2026 12:00:30 GMT", Some(Duration::from_secs(30))),
            ("Sun, 01 Mar 2026 11:00:00 GMT", None),
            ("-1", None),
            ("NaN", None),
            ("soon", None),
        ] {
            assert_eq!(retry_after(value, now), expected, "{value}");
        }
    }
}
