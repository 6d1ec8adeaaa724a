//! Detects errors that an API reports in a JSON body with status 200, as GraphQL and JSON-RPC do.

use serde_json::Value;

/// A longer message is dropped, not truncated. Truncating could split a secret, which redaction would then miss.
const LONGEST_MESSAGE: usize = 300;

/// Returns the error message, which may be empty, if the response body says that the request failed.
pub fn error_in(content: &str) -> Option<String> {
    let content: Value = serde_json::from_str(content).ok()?;
    // A batch of calls has a reply for each.
    let replies = content.as_array().map_or(std::slice::from_ref(&content), Vec::as_slice);
    let reply = replies.iter().find(|reply| is_an_error(reply))?;
    let places = ["/error/message", "/errors/0/message", "/errors/0", "/message", "/error"];
    let message = places.iter().find_map(|place| reply.pointer(place)?.as_str());
    Some(message.filter(|message| message.len() <= LONGEST_MESSAGE).unwrap_or_default().to_owned())
}

fn is_an_error(reply: &Value) -> bool {
    // An object with an `id` is a stored record, so its `status` or `error` describes the record and not the request.
    if reply.get("id").is_some() && reply.get("jsonrpc").is_none() {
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
    use super::error_in;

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
            assert!(error_in(error).is_some(), "{error}");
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
            assert!(error_in(result).is_none(), "{result}");
        }
    }
}
