//! The wire format of Ollama's native chat API. Its OpenAI-compatible API cannot set the context size.

use serde_json::{Value, json};

use super::wire_format::{MAX_OUTPUT_TOKENS, ProviderError, Tokens, WireFormat, not_a_message, stopped_early, text_of};
use crate::error::{ModelError, RefusalReason};
use crate::http::Response;
use crate::prompt::Prompt;
use crate::shrink::Picture;
use crate::table::Model;

/// The context size in tokens. Ollama's default is often 4096. The size is
/// fixed because changing it makes Ollama reload the model.
const CONTEXT: u64 = 16_384;

pub struct Ollama;

impl WireFormat for Ollama {
    fn default_url(&self) -> &'static str {
        "http://127.0.0.1:11434"
    }

    fn paths(&self) -> (&'static str, &'static str) {
        ("/api", "/chat")
    }

    fn request(&self, model: &Model, prompt: &Prompt) -> Value {
        let mut question = json!({ "role": "user", "content": prompt.text });
        if !prompt.pictures.is_empty() {
            question["images"] = prompt.pictures.iter().map(Picture::base64).collect();
        }
        let mut request = json!({
            "model": model.id,
            "messages": [{ "role": "system", "content": prompt.instructions }, question],
            "stream": false,
            // Ollama would otherwise cut a long prompt without a word, and spend the answer's tokens on thinking.
            "truncate": false,
            "shift": false,
            "think": false,
            "options": { "num_ctx": CONTEXT, "num_predict": MAX_OUTPUT_TOKENS },
        });
        prompt.schema.iter().for_each(|schema| request["format"] = schema.clone());
        request
    }

    fn read(&self, response: &Response, body: &Value, key: Option<&str>) -> Result<String, ModelError> {
        if !response.is_success() || !body["error"].is_null() {
            let status = if response.is_success() { 500 } else { response.status };
            let error = ProviderError { status, message: body["error"].as_str().unwrap_or_default(), key };
            return Err(match error.says(&["context length", "context size"]) {
                true => ModelError::Refused(error.detail(), RefusalReason::Size),
                false => error.by_status(),
            });
        }
        match body["done_reason"].as_str() {
            _ if !body["message"].is_object() => Err(not_a_message()),
            // Versions that lack `truncate` cut the prompt to the whole context.
            _ if body["prompt_eval_count"].as_u64().is_some_and(|count| count >= CONTEXT) => {
                Err(ModelError::Refused("the question filled its context, and was cut".into(), RefusalReason::Size))
            }
            _ if body["done"] == false => Err(stopped_early("more to come")),
            Some(reason @ ("length" | "load" | "unload")) => Err(stopped_early(reason)),
            _ => text_of(&body["message"]["content"]),
        }
    }

    /// Ollama omits the input count when the prompt was cached.
    fn tokens(&self, body: &Value) -> Option<Tokens> {
        let output = body["eval_count"].as_u64()?;
        Some(Tokens { input: body["prompt_eval_count"].as_u64().unwrap_or(0), output, cost: None })
    }
}
