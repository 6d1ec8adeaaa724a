//! The interface to each provider's request, reply and error formats.

mod anthropic;
mod ollama;
mod openai;

use reqwest::header::HeaderMap;
use serde_json::Value;
use url::Url;

use super::error::{ModelError, Objection};
use super::http::Response;
use super::prompt::Prompt;
use super::question::one_line;
use super::table::Model;
use crate::settings::Provider;

/// An answer needs a few hundred tokens. The rest is for the model's thinking, which counts as output too.
pub const MOST_OUTPUT_TOKENS: u64 = 4096;

pub trait Wire: Sync {
    fn usual_url(&self) -> &'static str;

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

pub fn wire(provider: Provider) -> &'static dyn Wire {
    match provider {
        Provider::Anthropic => &anthropic::Anthropic,
        Provider::OpenAi => &openai::Chat::OpenAi,
        Provider::OpenRouter => &openai::Chat::OpenRouter,
        Provider::Ollama => &ollama::Ollama,
    }
}

/// Returns the endpoint's URL. Users may give the base URL with or without the API's path, such as `/v1`.
pub fn address(wire: &dyn Wire, base: &Url) -> Url {
    let (version, request) = wire.paths();
    let path = base.path().trim_end_matches('/');
    let path = path.strip_suffix(request).unwrap_or(path);
    // A compatible server may have a version of its own, as in `/v1beta/openai`.
    let is_versioned = |part: &str| part.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let mut url = base.clone();
    url.set_path(&match version {
        "/api" => format!("{}/api{request}", path.trim_end_matches("/v1").trim_end_matches("/api")),
        _ if path.split('/').any(is_versioned) && (request != "/messages" || path.ends_with("/v1")) => {
            format!("{path}{request}")
        }
        _ => format!("{}{version}{request}", path.strip_suffix("/api").filter(|_| version != "/v1").unwrap_or(path)),
    });
    url
}

/// An error as the provider reported it.
struct Complaint<'a> {
    status: u16,
    message: &'a str,
    key: Option<&'a str>,
}

impl Complaint<'_> {
    /// Returns the status and message as one short line for the user, with the API key removed.
    fn detail(&self) -> String {
        let safe = self.key.map_or_else(|| self.message.to_owned(), |key| self.message.replace(key, "[key]"));
        match one_line(&safe, 300).trim_end_matches('.') {
            "" => format!("HTTP {}", self.status),
            shown => format!("HTTP {}: {shown}", self.status),
        }
    }

    fn says(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.message.to_lowercase().contains(word))
    }

    /// Classifies the error by its HTTP status, for when no provider-specific rule applies.
    fn by_status(&self) -> ModelError {
        let detail = self.detail();
        let is_too_large = self.says(&["image", "context"]) && self.says(&["exceed", "dimension", "too large"]);
        match self.status {
            402 => ModelError::Quota(detail),
            401 | 403 => ModelError::Authentication(detail),
            429 => ModelError::RateLimit(detail),
            408 | 409 | 500.. => ModelError::Server(detail),
            300..400 => ModelError::Refused(detail, Objection::Redirect),
            407 => ModelError::Refused(detail, Objection::Proxy),
            413 => ModelError::Refused(detail, Objection::Size),
            400 if is_too_large => ModelError::Refused(detail, Objection::Size),
            _ => ModelError::Refused(detail, Objection::Request),
        }
    }
}

fn declined() -> ModelError {
    ModelError::Refused("the model declined to answer".into(), Objection::Content)
}

/// The error for an unfinished answer, which is never used even if it parses.
fn stopped_early(reason: &str) -> ModelError {
    ModelError::UnparsableReply(format!("it stopped early, with {reason}"))
}

fn not_a_message() -> ModelError {
    ModelError::InvalidReply("it is not a message".into())
}

/// Joins a reply's text blocks, leaving out the model's thinking.
fn text_of(content: &Value) -> Result<String, ModelError> {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    let text: String = content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect();
    // A local model may put its reasoning, with draft answers, in `<think>` tags in the text.
    let thought = text.rsplit("</think>").next().unwrap_or_default();
    match thought.split("<think>").next().unwrap_or_default().trim() {
        "" => Err(ModelError::UnparsableReply("it holds no text".into())),
        answer => Ok(answer.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_base_url_may_end_in_the_apis_own_path() {
        let cases: [(_, &[&str], _); 6] = [
            (Provider::Anthropic, &["", "/", "/v1", "/v1/", "/v1/messages"], "/v1/messages"),
            (Provider::Anthropic, &["/v2/claude", "/v2/claude/v1"], "/v2/claude/v1/messages"),
            (Provider::OpenAi, &["", "/v1/", "/v1/chat/completions"], "/v1/chat/completions"),
            (Provider::OpenAi, &["/v1beta/openai/"], "/v1beta/openai/chat/completions"),
            (Provider::OpenRouter, &["", "/api", "/api/v1"], "/api/v1/chat/completions"),
            (Provider::Ollama, &["", "/api", "/v1", "/api/chat"], "/api/chat"),
        ];
        for (provider, given, expected) in cases {
            for path in given {
                let base = format!("https://gateway.test{path}").parse().unwrap();
                assert_eq!(address(wire(provider), &base).path(), expected, "{provider:?} {path}");
            }
        }
    }
}
