//! Converts between JSON and the protocol's typed values.

use serde_json::{Value, json};
use surefoot_driver::BrowserError;
use surefoot_driver::support::connection::text;

/// The `RemoteValue` in the reply to an evaluation or a call, or the first line of what was thrown.
pub fn returned(mut reply: Value) -> Result<Value, BrowserError> {
    match reply["exceptionDetails"]["text"].as_str() {
        Some(thrown) => Err(BrowserError::Script(thrown.lines().next().unwrap_or_default().to_owned())),
        None => Ok(reply["result"].take()),
    }
}

/// A `LocalValue`.
pub fn from_json(value: &Value) -> Value {
    let (kind, value) = match value {
        Value::Null => return json!({ "type": "null" }),
        Value::Bool(_) => ("boolean", value.clone()),
        Value::Number(_) => ("number", value.clone()),
        Value::String(_) => ("string", value.clone()),
        Value::Array(items) => ("array", items.iter().map(from_json).collect()),
        Value::Object(fields) => ("object", fields.iter().map(|(name, it)| json!([name, from_json(it)])).collect()),
    };
    json!({ "type": kind, "value": value })
}

/// Reads a `RemoteValue`. As in Chrome, a thing that is no plain data, such as a node, becomes an empty object.
pub fn to_json(remote: &Value) -> Value {
    let (value, items) = (&remote["value"], remote["value"].as_array().into_iter().flatten());
    match remote["type"].as_str().unwrap_or_default() {
        "string" | "boolean" => value.clone(),
        "number" if value.is_number() => value.clone(),
        "number" if value == "-0" => 0.into(),
        "number" | "bigint" | "null" | "undefined" => Value::Null,
        "array" => items.map(to_json).collect(),
        "object" => {
            let fields = items.filter(|pair| pair[1]["type"] != "undefined");
            Value::Object(fields.map(|pair| (text(&pair[0]), to_json(&pair[1]))).collect())
        }
        _ => json!({}),
    }
}

/// An argument that stands for the node of a `RemoteValue`.
pub fn node(remote: &Value) -> Result<Value, BrowserError> {
    Ok(json!({ "sharedId": remote["sharedId"].as_str().ok_or(BrowserError::Gone)? }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_comes_back_as_it_went() {
        let data = json!({ "type": [1.5, "a", null, { "value": true }], "": {} });
        assert_eq!(to_json(&from_json(&data)), data);
    }
}
