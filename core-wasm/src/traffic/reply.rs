//! Failures that an API reports in its JSON, under the status 200. GraphQL and JSON-RPC report all theirs so.

use serde_json::Value;

/// Whether the content of a response says that the request failed.
pub fn reports_an_error(content: &str) -> bool {
    match serde_json::from_str(content) {
        // A batch of calls has a reply for each.
        Ok(Value::Array(replies)) => replies.iter().any(is_an_error),
        Ok(reply) => is_an_error(&reply),
        Err(_) => false,
    }
}

fn is_an_error(reply: &Value) -> bool {
    // What has an id is a stored record, whose own `status` or `error` says nothing of the request.
    if reply.get("id").is_some() && reply.get("jsonrpc").is_none() {
        return false;
    }
    if let Some(succeeded) = ["success", "Success", "ok"].iter().find_map(|name| reply[name].as_bool()) {
        return !succeeded;
    }
    // GraphQL also lists errors beside a result, when it had to leave out a detail of that.
    let has_a_result = reply["data"].as_object().is_some_and(|data| !data.values().any(Value::is_null));
    is_set(&reply["error"])
        || (is_set(&reply["errors"]) && !has_a_result)
        || matches!(reply["status"].as_str(), Some("error" | "fail"))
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
    use super::reports_an_error;

    #[test]
    fn an_error_is_told_from_a_result_that_mentions_one() {
        for error in [
            r#"{"errors":[{"message":"Forbidden"}],"data":{"approve":null}}"#,
            r#"[{"data":{"a":1}},{"errors":[{"message":"Forbidden"}]}]"#,
            r#"{"jsonrpc":"2.0","id":7,"error":{"code":200,"message":"Server error"}}"#,
            r#"{"success":false}"#,
            r#"{"status":"fail","data":{"title":"Required"}}"#,
            r#"{"errors":{"name":["Taken"]}}"#,
        ] {
            assert!(reports_an_error(error), "{error}");
        }
        for result in [
            r#"{"errors":[{"message":"No avatar"}],"data":{"approve":{"avatar":null}}}"#,
            r#"{"jsonrpc":"2.0","id":7,"result":false,"error":null}"#,
            r#"{"id":7,"status":"error","error":"The import had stopped"}"#,
            r#"{"ok":true,"error":"deprecated"}"#,
            r#"{"error":0,"errors":{"name":[]}}"#,
            "error",
        ] {
            assert!(!reports_an_error(result), "{result}");
        }
    }
}
