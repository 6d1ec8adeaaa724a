//! The wire format of the Anthropic Messages API.

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};

use super::wire_format::{
    MAX_OUTPUT_TOKENS, ProviderError, Tokens, WireFormat, declined, not_a_message, stopped_early, text_of,
};
use crate::error::ModelError;
use crate::http::Response;
use crate::prompt::Prompt;
use crate::table::Model;

const VERSION: &str = "2026-10-21";

pub struct Anthropic;

impl WireFormat for Anthropic {
    fn default_url(&self) -> &'static str {
        "https://api.anthropic.com"
    }

    fn paths(&self) -> (&'static str, &'static str) {
        ("/v1", "/messages")
    }

    fn headers(&self) -> HeaderMap {
        HeaderMap::from_iter([(HeaderName::from_static("anthropic-version"), HeaderValue::from_static(VERSION))])
    }

    fn key_header(&self, key: &str) -> (&'static str, String) {
        ("x-api-key", key.to_owned())
    }

    /// Current models return HTTP 400 for sampling parameters, a prefilled reply or a forced tool, so none is sent.
    fn request(&self, model: &Model, prompt: &Prompt) -> Value {
        let images = prompt.pictures.iter().map(|picture| {
            json!({
                "type": "image",
                "source": { "type": "base64", "media_type": picture.media_type, "data": picture.base64() },
                // Otherwise the server silently shrinks an oversized image, and every box in the answer is misplaced.
                "transformations": { "oversized_image": "error" },
            })
        });
        let content: Value = images.chain([json!({ "type": "text", "text": prompt.text })]).collect();
        let mut request = json!({
            "model": model.id,
            "max_tokens": MAX_OUTPUT_TOKENS,
            "system": prompt.instructions,
            "messages": [{ "role": "user", "content": content }],
        });
        if let Some(schema) = &prompt.schema {
            request["output_config"]["format"] = json!({ "type": "json_schema", "schema": schema });
        }
        if let Some(effort) = &model.effort {
            request["output_config"]["effort"] = json!(effort);
        }
        if !prompt.tools.is_empty() {
            request["tools"] = json!(prompt.tools);
        }
        request
    }

    fn calls(&self, body: &Value) -> Option<Value> {
        let uses = body["content"].as_array()?.iter().filter(|block| block["type"] == "tool_use");
        let actions: Value = uses.map(|block| json!({ "tool": block["name"], "arguments": block["input"] })).collect();
        let reason = text_of(&body["content"]).unwrap_or_default();
        (body["stop_reason"] == "tool_use").then(|| json!({ "reason": reason, "actions": actions }))
    }

    fn read(&self, response: &Response, body: &Value, key: Option<&str>) -> Result<String, ModelError> {
        if response.is_success() { text(body) } else { Err(error(response, body, key)) }
    }

    fn tokens(&self, body: &Value) -> Option<Tokens> {
        let usage = &body["usage"];
        Some(Tokens { input: usage["input_tokens"].as_u64()?, output: usage["output_tokens"].as_u64()?, cost: None })
    }
}

fn text(message: &Value) -> Result<String, ModelError> {
    // An unknown stop reason counts as a normal end, because the API may add new ones.
    match message["stop_reason"].as_str() {
        Some("refusal") => Err(declined()),
        Some(reason @ ("max_tokens" | "model_context_window_exceeded" | "pause_turn" | "tool_use")) => {
            Err(stopped_early(reason))
        }
        Some("schema_enforcement_failed") => {
            Err(ModelError::UnparsableReply("the API could not hold it to the schema".into()))
        }
        _ if message["content"].is_array() => text_of(&message["content"]),
        _ => Err(not_a_message()),
    }
}

fn error(response: &Response, body: &Value, key: Option<&str>) -> ModelError {
    let error = &body["error"];
    let complaint =
        ProviderError { status: response.status, message: error["message"].as_str().unwrap_or_default(), key };
    let code = error["details"]["error_code"].as_str().unwrap_or_default();
    // With status 400, only the message distinguishes an exhausted account from a bad request.
    let is_empty = response.status == 400 && complaint.says(&["credit balance", "usage limit", "spend limit"]);
    if is_empty || code.ends_with("spend_limit_reached") || error["type"] == "billing_error" {
        ModelError::Quota(complaint.detail())
    } else {
        complaint.by_status()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::retry::RequestFailure;

    fn message(stop_reason: &str) -> Value {
        let thinking = json!({ "type": "thinking", "thinking": "{\"found\": false}", "signature": "s" });
        let content = json!([thinking, { "type": "text", "text": "{\"found\":" }, { "type": "text", "text": "true}" }]);
        json!({ "type": "message", "stop_reason": stop_reason, "content": content })
    }

    fn classify(status: u16, details: Value) -> RequestFailure {
        let response = Response { status, headers: HeaderMap::new(), body: Vec::new() };
        response.request_failure(error(&response, &json!({ "error": details }), Some("made-up-key")))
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
        assert!(matches!(text(&message("refusal")), Err(ModelError::Refused(..))));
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
            let failure = classify(status, details);
            assert!(format!("{:?}", failure.error).starts_with(kind), "{status}: {failure:?}");
            assert_eq!(failure.is_final, is_final, "{status}");
        }
    }

    #[test]
    fn a_key_that_the_server_repeats_is_not_shown() {
        let error = classify(401, json!({ "message": "made-up-key is not a key." })).error;
        assert_eq!(error, ModelError::Authentication("HTTP 401: [key] is not a key".into()));
    }
}
