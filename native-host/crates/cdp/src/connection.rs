//! A connection that speaks the DevTools protocol.

use serde_json::Value;
use surefoot_driver::BrowserError;
pub use surefoot_driver::support::connection::{Connection, Listener, Session, Wire, text, without_nulls};

/// Chromium has no error code for a command that outlived its document, only these messages.
const GONE: [&str; 9] = [
    "Cannot find context",
    "Could not find object",
    "context was destroyed",
    "navigated or closed",
    "Session with given id",
    "No frame",
    "Frame with the given",
    "Not attached to an active page",
    "does not belong to the document",
];

pub fn open_connection() -> (Connection, Wire) {
    Connection::open(read_error)
}

/// The extension marks its own errors with a `kind`: see `extension/src/worker/relay/protocol.ts`.
fn read_error(method: &str, reply: &Value) -> BrowserError {
    let error = &reply["error"];
    let message = error["message"].as_str().unwrap_or("no reason given").to_owned();
    tracing::trace!(method, reason = %message, "the browser refused a command");
    match error["kind"].as_str() {
        Some("unsupported") => BrowserError::Unsupported(message),
        Some("gone") => BrowserError::Gone,
        _ if GONE.iter().any(|part| message.contains(part)) => BrowserError::Gone,
        _ if message.contains("crashed") => BrowserError::Crashed,
        _ => BrowserError::Refused { method: method.to_owned(), message },
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_extensions_errors_go_by_their_kind_and_not_by_their_words() {
        let read = |error: Value| read_error("Page.reload", &json!({ "error": error }));
        let message = "No frame can be entered";
        assert_eq!(
            read(json!({ "kind": "unsupported", "message": message })),
            BrowserError::Unsupported(message.into())
        );
        assert_eq!(read(json!({ "kind": "gone", "message": "anything" })), BrowserError::Gone);
        assert_eq!(read(json!({ "code": -32000, "message": message })), BrowserError::Gone);
        assert!(matches!(read(json!({ "message": "Without the debugger" })), BrowserError::Refused { .. }));
    }
}
