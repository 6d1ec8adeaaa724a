//! The wire format of the Anthropic Messages API.

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::{Value, json};
use url::Url;

use super::ModelError;
use super::http::{Endpoint, Response};
use super::prompt::Prompt;
use super::question::one_line;
use super::retry::Setback;
use super::shrink::Picture;
use crate::outcome::Failure;
use crate::settings::VisionSettings;

pub const KEY_VARIABLE: &str = "ANTHROPIC_API_KEY";
const HOST: &str = "api.anthropic.com";
const VERSION: &str = "2026-10-21";
/// The answer needs a few hundred. The rest is room for thinking, which counts too.
const MAX_TOKENS: u32 = 4096;

pub struct Anthropic {
    endpoint: Endpoint,
    model: String,
    /// Kept to take it out of error messages, where a gateway may repeat it.
    key: Option<String>,
}

impl Anthropic {
    pub fn new(settings: &VisionSettings, key: Option<&str>) -> Result<Anthropic, Failure> {
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        let mut headers = HeaderMap::new();
        headers.insert("anthropic-version", HeaderValue::from_static(VERSION));
        if let Some(key) = key {
            let mut value = HeaderValue::from_str(key).ok().filter(|_| key.is_ascii()).ok_or_else(|| {
                Failure::usage(format!("{KEY_VARIABLE} holds a character that no key has."))
                    .with_remedy("Copy the key again, on one line.")
            })?;
            value.set_sensitive(true);
            headers.insert("x-api-key", value);
        } else if settings.url.host_str() == Some(HOST) {
            return Err(Failure::usage(format!("A vision model is set, but {KEY_VARIABLE} is not.")).with_remedy(
                format!("Set {KEY_VARIABLE}, or turn vision off: unset SUREFOOT_VISION_MODEL and vision.model."),
            ));
        }
        Ok(Anthropic {
            endpoint: Endpoint::new(messages_url(&settings.url)?, headers, settings.timeout)?,
            model: settings.model.clone(),
            key: key.map(str::to_owned),
        })
    }

    /// Current models answer 400 to sampling parameters, a prefilled reply or a forced tool.
    pub fn request(&self, prompt: &Prompt, picture: &Picture) -> Value {
        let mut output = json!({ "format": { "type": "json_schema", "schema": prompt.schema } });
        // Long thinking would outlast the timeout. Haiku 4.5 thinks only on request and predates the field.
        if !self.model.contains("haiku-4") {
            output["effort"] = json!("low");
        }
        let image = json!({
            "type": "image",
            "source": { "type": "base64", "media_type": picture.media_type, "data": BASE64_STANDARD.encode(&picture.bytes) },
            // Otherwise the server shrinks it without telling, and every box is misplaced.
            "transformations": { "oversized_image": "error" },
        });
        json!({
            "model": self.model,
            "max_tokens": MAX_TOKENS,
            "system": prompt.instructions,
            "messages": [{ "role": "user", "content": [image, { "type": "text", "text": prompt.text }] }],
            "output_config": output,
        })
    }

    /// Sends a request once, and gives the model's text.
    pub async fn send(&self, request: &Value) -> Result<String, Setback> {
        let response = self.endpoint.post(request).await?;
        let body = response.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&response.body);
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        match response.status {
            200..300 => Ok(text(&body)?),
            _ => Err(response.setback(error(&response, &body, self.key.as_deref()))),
        }
    }
}

/// People give the base URL with and without the API's own path.
fn messages_url(base: &Url) -> Result<Url, Failure> {
    if !matches!(base.scheme(), "http" | "https") {
        return Err(Failure::usage("The vision URL is not an http or https URL.")
            .with_remedy(format!("Set SUREFOOT_VISION_URL or vision.url to one such as https://{HOST}.")));
    }
    let path = base.path().trim_end_matches('/');
    let prefix = path.strip_suffix("/v1/messages").or(path.strip_suffix("/v1")).unwrap_or(path);
    let mut url = base.clone();
    url.set_path(&format!("{prefix}/v1/messages"));
    Ok(url)
}

fn text(message: &Value) -> Result<String, ModelError> {
    let unparsable = |why: &str| Err(ModelError::UnparsableReply(why.to_owned()));
    // An unfinished answer is never used, even if it parses. Reasons that we do not know may be added.
    match message["stop_reason"].as_str() {
        Some("refusal") => {
            let remedy = "Choose another model with SUREFOOT_VISION_MODEL, or record this step again.";
            return Err(ModelError::Refused { detail: "the model declined to answer".into(), remedy });
        }
        Some(reason @ ("max_tokens" | "model_context_window_exceeded" | "pause_turn" | "tool_use")) => {
            return unparsable(&format!("it stopped early, with {reason}"));
        }
        Some("schema_enforcement_failed") => return unparsable("the API could not hold it to the schema"),
        _ => {}
    }
    let blocks = message["content"].as_array().ok_or_else(|| ModelError::InvalidReply("it is not a message".into()))?;
    let text: String =
        blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str()).collect();
    if text.trim().is_empty() { unparsable("it holds no text") } else { Ok(text) }
}

fn error(response: &Response, body: &Value, key: Option<&str>) -> ModelError {
    let status = response.status;
    let message = body["error"]["message"].as_str().unwrap_or_default();
    let shown = one_line(&key.map_or_else(|| message.to_owned(), |key| message.replace(key, "[key]")), 300);
    let detail = match shown.trim_end_matches('.') {
        "" => format!("HTTP {status}"),
        shown => format!("HTTP {status}: {shown}"),
    };
    let code = body["error"]["details"]["error_code"].as_str().unwrap_or_default();
    // Under status 400, only the words tell an empty account from a bad request.
    let says = |words: &[&str]| words.iter().any(|word| message.to_lowercase().contains(word));
    let refused = |remedy| ModelError::Refused { detail: detail.clone(), remedy };
    let smaller = "Lower SUREFOOT_VISION_IMAGE_EDGE and SUREFOOT_VISION_IMAGE_TOKENS to the model's limits.";
    match status {
        _ if code.ends_with("spend_limit_reached") || body["error"]["type"] == "billing_error" => {
            ModelError::Quota(detail)
        }
        400 if says(&["credit balance", "usage limit", "spend limit"]) => ModelError::Quota(detail),
        402 => ModelError::Quota(detail),
        401 | 403 => ModelError::Authentication(detail),
        429 => ModelError::RateLimit(detail),
        408 | 409 | 500.. => ModelError::Server(detail),
        300..400 => refused("Redirects are not followed: set SUREFOOT_VISION_URL to the API's own address."),
        407 => refused("Give the proxy's user and password in HTTPS_PROXY."),
        413 => refused(smaller),
        400 if says(&["image"]) && says(&["exceed", "dimension", "too large"]) => refused(smaller),
        _ => refused(
            "Check SUREFOOT_VISION_URL, and that SUREFOOT_VISION_MODEL names a current model that reads images.",
        ),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::outcome::FailureKind;

    fn connect(url: &str, key: Option<&str>) -> Result<Anthropic, Failure> {
        let second = Duration::from_secs(1);
        let settings = VisionSettings {
            model: "model".into(),
            url: url.parse().unwrap(),
            timeout: second,
            retries: 0,
            backoff_min: second,
            backoff_max: second,
            breaker_failures: 1,
            breaker_pause: second,
            confidence_floor: 0.5,
            image_edge: 1568,
            image_tokens: 1568,
        };
        Anthropic::new(&settings, key)
    }

    fn message(stop_reason: &str) -> Value {
        let thinking = json!({ "type": "thinking", "thinking": "{\"found\": false}", "signature": "s" });
        let content = json!([thinking, { "type": "text", "text": "{\"found\":" }, { "type": "text", "text": "true}" }]);
        json!({ "type": "message", "stop_reason": stop_reason, "content": content })
    }

    fn classify(status: u16, details: Value) -> Setback {
        let response = Response { status, headers: HeaderMap::new(), body: Vec::new() };
        response.setback(error(&response, &json!({ "error": details }), Some("made-up-key")))
    }

    #[test]
    fn only_the_default_host_needs_a_key() {
        for key in [None, Some(" \n")] {
            let failure = connect("https://api.anthropic.com/v1", key).err().unwrap();
            assert_eq!(failure.kind, FailureKind::Usage);
            assert!(failure.remedy.unwrap().contains(KEY_VARIABLE));
        }
        assert!(connect("http://127.0.0.1:1", None).is_ok());
    }

    #[test]
    fn a_mangled_key_or_a_file_url_is_refused_without_showing_the_key() {
        for (url, key) in [("http://127.0.0.1:1", "made\nup"), ("http://127.0.0.1:1", "“made”"), ("file:///a", "made")]
        {
            let failure = connect(url, Some(key)).err().unwrap();
            assert_eq!(failure.kind, FailureKind::Usage);
            assert!(!format!("{failure:?}").contains("made"));
        }
    }

    #[test]
    fn the_base_url_may_end_in_the_apis_own_path() {
        for prefix in ["https://gateway.test", "https://gateway.test/claude"] {
            for ending in ["", "/", "/v1", "/v1/", "/v1/messages"] {
                let url = messages_url(&format!("{prefix}{ending}").parse().unwrap()).unwrap();
                assert_eq!(url.as_str(), format!("{prefix}/v1/messages"));
            }
        }
    }

    #[test]
    fn text_blocks_are_joined_and_thinking_is_skipped() {
        for reason in ["end_turn", "stop_sequence", "a_reason_from_the_future"] {
            assert_eq!(text(&message(reason)).unwrap(), "{\"found\":true}");
        }
    }

    #[test]
    fn an_unfinished_or_declined_answer_is_not_used() {
        for reason in
            ["max_tokens", "model_context_window_exceeded", "pause_turn", "tool_use", "schema_enforcement_failed"]
        {
            assert!(matches!(text(&message(reason)), Err(ModelError::UnparsableReply(_))), "{reason}");
        }
        assert!(matches!(text(&message("refusal")), Err(ModelError::Refused { .. })));
        assert!(matches!(text(&json!({ "content": [] })), Err(ModelError::UnparsableReply(_))));
        for body in [Value::Null, json!([1]), json!({ "choices": [] })] {
            assert!(matches!(text(&body), Err(ModelError::InvalidReply(_))));
        }
    }

    #[test]
    fn each_status_has_its_kind_and_only_passing_faults_are_retried() {
        let code = |code| json!({ "details": { "error_code": code } });
        for (status, details, kind, is_final) in [
            (307, Value::Null, "Refused", true),
            (400, json!({ "message": "max_tokens: required" }), "Refused", true),
            (400, json!({ "message": "Your credit balance is too low." }), "Quota", true),
            (400, json!({ "message": "You have reached your API usage limits." }), "Quota", true),
            (401, Value::Null, "Authentication", true),
            (402, Value::Null, "Quota", true),
            (403, Value::Null, "Authentication", true),
            (404, Value::Null, "Refused", true),
            (408, Value::Null, "Server", false),
            (409, Value::Null, "Server", false),
            (413, Value::Null, "Refused", true),
            (429, json!("a gateway's own shape"), "RateLimit", false),
            (429, code("enforced_spend_limit_reached"), "Quota", true),
            (429, code("contract_spend_limit_reached"), "Quota", true),
            (500, Value::Null, "Server", false),
            (529, Value::Null, "Server", false),
        ] {
            let setback = classify(status, details);
            assert!(format!("{:?}", setback.error).starts_with(kind), "{status}: {setback:?}");
            assert_eq!(setback.is_final, is_final, "{status}");
        }
    }

    #[test]
    fn a_key_that_the_server_repeats_is_not_shown() {
        let error = classify(401, json!({ "message": "made-up-key is not a key." })).error;
        assert_eq!(error, ModelError::Authentication("HTTP 401: [key] is not a key".into()));
    }
}
