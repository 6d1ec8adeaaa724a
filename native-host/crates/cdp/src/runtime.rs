//! Small helpers for the protocol's `Runtime` domain.

use serde_json::{Value, json};
use surefoot_driver::BrowserError;

use crate::connection::{Connection, Session};

/// The isolated world that the page core runs in, where the page's scripts cannot reach it.
pub const WORLD: &str = "surefoot";
/// Deep enough to get through a framework's promises to the timer that started them.
const ASYNC_STACK_DEPTH: i64 = 8;

/// From now on the session reports its console, and the call stack behind each request.
pub fn enable(connection: &Connection, session: &Session) {
    connection.notify(session, "Runtime.enable", json!({}));
    connection.notify(session, "Debugger.setAsyncCallStackDepth", json!({ "maxDepth": ASYNC_STACK_DEPTH }));
}

/// A `CallArgument` that is plain data.
pub fn by_value(value: Value) -> Value {
    Value::Object([("value".to_owned(), value)].into_iter().collect())
}

/// A `CallArgument` that refers to a `RemoteObject`.
pub fn by_reference(object: &Value) -> Result<Value, BrowserError> {
    Ok(json!({ "objectId": object["objectId"].as_str().ok_or(BrowserError::Gone)? }))
}

/// The `RemoteObject` in the reply to an evaluation or a call, or the first line of what was thrown.
pub fn returned(mut reply: Value) -> Result<Value, BrowserError> {
    match reply.get("exceptionDetails") {
        Some(thrown) => {
            let text = thrown["exception"]["description"].as_str().or(thrown["text"].as_str()).unwrap_or_default();
            Err(BrowserError::Script(text.lines().next().unwrap_or_default().to_owned()))
        }
        None => Ok(reply["result"].take()),
    }
}

/// The same for a call with `returnByValue`.
pub fn returned_value(reply: Value) -> Result<Value, BrowserError> {
    Ok(returned(reply)?["value"].take())
}
