//! Detects errors that an API reports in a JSON body with status 200, as GraphQL and JSON-RPC do.

use serde_json::Value;

use super::{Answer, Request};

/// A longer message is dropped, not truncated. Truncating could split a secret, which redaction would then miss.
const LONGEST_MESSAGE: usize = 300;
/// The fields in which an API may say "success", and otherwise what went wrong.
const RESULTS: [&str; 2] = ["result", "status"];

impl Request {
    /// Notes what the body of a successful response says about the request.
    pub fn read_reply(&mut self, content: &str) {
        let (Answer::Status(status @ 200..300), Ok(content)) = (&self.answer, serde_json::from_str(content)) else {
            return;
        };
        if let Some(error) = error_in(&content) {
            (self.answer, self.error) = (Answer::ErrorInContent(*status), error);
        } else if !is_a_record(&content) {
            for (name, text) in RESULTS.iter().filter_map(|name| Some((name.to_string(), content[name].as_str()?))) {
                if ["success", "ok"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
                    self.confirmed.push(name);
                } else {
                    self.other_results.insert(name, shown(text));
                }
            }
        }
    }

    /// Takes the response for an error if one of these fields has another text than a word for success.
    pub(super) fn expect_confirmation(&mut self, names: &[&String]) {
        let text = names.iter().find_map(|name| self.other_results.get(*name));
        if let (Answer::Status(status), Some(text)) = (&self.answer, text) {
            (self.answer, self.error) = (Answer::ErrorInContent(*status), text.clone());
        }
    }
}

fn shown(message: &str) -> String {
    if message.len() <= LONGEST_MESSAGE { message.to_owned() } else { String::new() }
}

/// Returns the error message, which may be empty, if the response body says that the request failed.
fn error_in(content: &Value) -> Option<String> {
    // A batch of calls has a reply for each.
    let replies = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    let reply = replies.iter().find(|reply| is_an_error(reply))?;
    let places = ["/error/message", "/errors/0/message", "/errors/0", "/message", "/error"];
    let message = places.iter().find_map(|place| reply.pointer(place)?.as_str());
    Some(shown(message.unwrap_or_default()))
}

/// An object with an `id` is a stored record, so its `status` or `error` describes the record and not the request.
fn is_a_record(reply: &Value) -> bool {
    reply.get("id").is_some() && reply.get("jsonrpc").is_none()
}

fn is_an_error(reply: &Value) -> bool {
    if is_a_record(reply) {
        return false;
    }
    if let Some(succeeded) = ["success", "Success", "ok"].iter().find_map(|name| reply[name].as_bool()) {
        return !succeeded;
    }
    // GraphQL also returns `errors` beside a usable result, when it could not resolve some nested field.
    let has_a_result = reply["data"].as_object().is_some_and(|data| !data.values().any(Value::is_null));
    is_set(&reply["error"])
        || (is_set(&reply["errors"]) && !has_a_result)
        || matches!(reply["status"].as_str(), Some("error" | "fail"))
        || (reply["message"].is_string()
            && ["status", "statusCode", "code"].iter().any(|name| is_an_http_error(&reply[name])))
}

fn is_an_http_error(value: &Value) -> bool {
    value.as_u64().is_some_and(|status| (400..600).contains(&status))
}

fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(is_set) => *is_set,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty() && text != "0",
        Value::Array(items) => items.iter().any(is_set),
        Value::Object(fields) => fields.values().any(is_set),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_failed(content: &str) -> bool {
        let mut request = Request { answer: Answer::Status(200), ..Request::default() };
        request.read_reply(content);
        request.has_failed()
    }

    #[test]
    fn an_error_is_told_from_a_result_that_mentions_one() {
        for error in [
            r#"{"errors":[{"message":"Forbidden"}],"data":{"approve":null}}"#,
            r#"[{"data":{"a":1}},{"errors":[{"message":"Forbidden"}]}]"#,
            r#"{"jsonrpc":"2.0","id":7,"error":{"code":200,"message":"Server error"}}"#,
            r#"{"success":false}"#,
            r#"{"status":400,"message":"Failed to update record.","data":{}}"#,
            r#"{"status":"fail","data":{"title":"Required"}}"#,
            r#"{"errors":{"name":["Taken"]}}"#,
        ] {
            assert!(has_failed(error), "{error}");
        }
        for result in [
            r#"{"errors":[{"message":"No avatar"}],"data":{"approve":{"avatar":null}}}"#,
            r#"{"jsonrpc":"2.0","id":7,"result":false,"error":null}"#,
            r#"{"id":7,"status":"error","error":"The import had stopped"}"#,
            r#"{"ok":true,"error":"deprecated"}"#,
            r#"{"error":0,"errors":{"name":[]}}"#,
            r#"{"code":404,"name":"Room 404"}"#,
            "error",
        ] {
            assert!(!has_failed(result), "{result}");
        }
    }
}
