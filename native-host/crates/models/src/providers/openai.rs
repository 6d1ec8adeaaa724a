//! The wire format of the Chat Completions API, used by OpenAI, OpenRouter and compatible servers.

use serde_json::{Value, json};

use super::wire_format::{
    MAX_OUTPUT_TOKENS, ProviderError, Tokens, WireFormat, declined, not_a_message, stopped_early, text_of,
};
use crate::error::{ModelError, RefusalReason};
use crate::http::Response;
use crate::prompt::Prompt;
use crate::table::Model;

#[derive(PartialEq)]
pub enum Chat {
    OpenAi,
    OpenRouter,
}

impl WireFormat for Chat {
    fn default_url(&self) -> &'static str {
        match self {
            Chat::OpenAi => "https://api.openai.com",
            Chat::OpenRouter => "https://openrouter.ai",
        }
    }

    fn paths(&self) -> (&'static str, &'static str) {
        (if *self == Chat::OpenAi { "/v1" } else { "/api/v1" }, "/chat/completions")
    }

    /// Current OpenAI models return HTTP 400 for a temperature, for `max_tokens`, and for tools combined with
    /// reasoning.
    fn request(&self, model: &Model, prompt: &Prompt) -> Value {
        let images = prompt.pictures.iter().map(|picture| {
            let url = format!("data:{};base64,{}", picture.media_type, picture.base64());
            json!({ "type": "image_url", "image_url": { "url": url, "detail": "high" } })
        });
        let content = match prompt.pictures.is_empty() {
            true => json!(prompt.text),
            false => images.chain([json!({ "type": "text", "text": prompt.text })]).collect(),
        };
        let mut request = json!({
            "model": model.id,
            "messages": [{ "role": "system", "content": prompt.instructions }, { "role": "user", "content": content }],
        });
        if let Some(schema) = &prompt.schema {
            request["response_format"] =
                json!({ "type": "json_schema", "json_schema": { "name": "answer", "strict": true, "schema": schema } });
        }
        if *self == Chat::OpenRouter {
            // Without `require_parameters`, OpenRouter may choose a host that silently ignores the schema. Its hosts
            // list the output limit under the older name `max_tokens`.
            request["provider"] = json!({ "require_parameters": true });
            request["max_tokens"] = json!(MAX_OUTPUT_TOKENS);
        } else {
            request["max_completion_tokens"] = json!(MAX_OUTPUT_TOKENS);
        }
        match (self, &model.effort) {
            (Chat::OpenAi, Some(effort)) => request["reasoning_effort"] = json!(effort),
            (Chat::OpenRouter, Some(effort)) => request["reasoning"] = json!({ "effort": effort }),
            (_, None) => {}
        }
        request
    }

    fn read(&self, response: &Response, body: &Value, key: Option<&str>) -> Result<String, ModelError> {
        let choice = &body["choices"][0];
        let error = [&body["error"], &choice["error"]].into_iter().find(|error| !error.is_null());
        // OpenRouter sends status 200 as soon as the model starts, and reports later errors in the body.
        if !response.is_success() || error.is_some() || choice["finish_reason"] == "error" {
            return Err(fault(response, error.unwrap_or(&Value::Null), key));
        }
        match choice["finish_reason"].as_str() {
            _ if !choice["message"].is_object() => Err(not_a_message()),
            _ if choice["message"]["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) => Err(declined()),
            Some("content_filter") => Err(declined()),
            Some(reason @ ("length" | "tool_calls" | "function_call")) => Err(stopped_early(reason)),
            _ => text_of(&choice["message"]["content"]),
        }
    }

    fn tokens(&self, body: &Value) -> Option<Tokens> {
        let usage = &body["usage"];
        Some(Tokens {
            input: usage["prompt_tokens"].as_u64()?,
            output: usage["completion_tokens"].as_u64().unwrap_or(0),
            cost: usage["cost"].as_f64().filter(|cost| *cost >= 0.0),
        })
    }
}

fn fault(response: &Response, error: &Value, key: Option<&str>) -> ModelError {
    let stated = error["code"].as_u64().and_then(|code| u16::try_from(code).ok()).filter(|code| *code >= 400);
    let status = if response.is_success() { stated.unwrap_or(502) } else { response.status };
    let complaint =
        ProviderError { status, message: error["message"].as_str().or(error.as_str()).unwrap_or_default(), key };
    let code = error["code"].as_str().unwrap_or_default();
    let is_billing = [error["type"].as_str(), Some(code)].contains(&Some("insufficient_quota"))
        || code == "credit_balance_exhausted"
        || code.ends_with("_usage_limit_exceeded")
        || code.ends_with("_spend_limit_exceeded");
    match status {
        // A billing error has status 429 like a rate limit, but retrying will not help.
        _ if is_billing => ModelError::Quota(complaint.detail()),
        402 if response.headers.contains_key("retry-after") => ModelError::RateLimit(complaint.detail()),
        403 if !error["metadata"]["reasons"].is_null() || complaint.says(&["moderation", "flagged"]) => {
            ModelError::Refused(complaint.detail(), RefusalReason::Content)
        }
        _ => complaint.by_status(),
    }
}
