//! The trait that each provider implements, and what their implementations share.

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::error::{ModelError, RefusalReason};
use crate::http::Response;
use crate::prompt::Prompt;
use crate::question::one_line;
use crate::table::Model;

/// An answer needs a few hundred tokens. The rest is for the model's thinking, which counts as output too.
pub const MAX_OUTPUT_TOKENS: u64 = 4096;

pub trait WireFormat: Sync {
    fn default_url(&self) -> &'static str;

    /// Returns the API's version prefix and the endpoint's path below it, such as `/v1` and `/messages`.
    fn paths(&self) -> (&'static str, &'static str);

    fn headers(&self) -> HeaderMap {
        HeaderMap::new()
    }

    fn key_header(&self, key: &str) -> (&'static str, String) {
        ("authorization", format!("Bearer {key}"))
    }

    fn request(&self, model: &Model, prompt: &Prompt) -> Value;

    /// Returns the model's text, or the error in the response. `body` is null if the response is not JSON.
    fn read(&self, response: &Response, body: &Value, key: Option<&str>) -> Result<String, ModelError>;

    /// Returns a reply's text and tool calls as `{"reason", "actions": [{"tool", "arguments"}]}`, if it calls tools.
    fn calls(&self, _body: &Value) -> Option<Value> {
        None
    }

    /// Returns the token usage that the reply reports.
    fn tokens(&self, body: &Value) -> Option<Tokens>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    /// In US dollars, where the provider states it.
    pub cost: Option<f64>,
}

/// An error as the provider reported it.
pub(super) struct ProviderError<'a> {
    pub(super) status: u16,
    pub(super) message: &'a str,
    pub(super) key: Option<&'a str>,
}

impl ProviderError<'_> {
    /// Returns the status and message as one short line for the user, with the API key removed.
    pub(super) fn detail(&self) -> String {
        let safe = self.key.map_or_else(|| self.message.to_owned(), |key| self.message.replace(key, "[key]"));
        match one_line(&safe, 300).trim_end_matches('.') {
            "" => format!("HTTP {}", self.status),
            shown => format!("HTTP {}: {shown}", self.status),
        }
    }

    pub(super) fn says(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.message.to_lowercase().contains(word))
    }

    /// Classifies the error by its HTTP status, for when no provider-specific rule applies.
    pub(super) fn by_status(&self) -> ModelError {
        let detail = self.detail();
        let is_too_large = self.says(&["image", "context"]) && self.says(&["exceed", "dimension", "too large"]);
        match self.status {
            402 => ModelError::Quota(detail),
            401 | 403 => ModelError::Authentication(detail),
            429 => ModelError::RateLimit(detail),
            408 | 409 | 500.. => ModelError::Server(detail),
            300..400 => ModelError::Refused(detail, RefusalReason::Redirect),
            407 => ModelError::Refused(detail, RefusalReason::Proxy),
            413 => ModelError::Refused(detail, RefusalReason::Size),
            400 if is_too_large => ModelError::Refused(detail, RefusalReason::Size),
            _ => ModelError::Refused(detail, RefusalReason::Request),
        }
    }
}

pub(super) fn declined() -> ModelError {
    ModelError::Refused("the model declined to answer".into(), RefusalReason::Content)
}

/// The error for an unfinished answer, which is never used even if it parses.
pub(super) fn stopped_early(reason: &str) -> ModelError {
    ModelError::UnparsableReply(format!("it stopped early, with {reason}"))
}

pub(super) fn not_a_message() -> ModelError {
    ModelError::InvalidReply("it is not a message".into())
}

/// Joins a reply's text blocks, leaving out the model's thinking.
pub(super) fn text_of(content: &Value) -> Result<String, ModelError> {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    let text: String = content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect();
    // A local model may put its reasoning, with draft answers, in `<think>` tags in the text.
    let thought = text.rsplit("</think>").next().unwrap_or_default();
    match thought.split("<think>").next().unwrap_or_default().trim() {
        "" => Err(ModelError::UnparsableReply("it holds no text".into())),
        answer => Ok(answer.to_owned()),
    }
}
