//! One DevTools connection, whatever carries it: commands go out, replies and events come in.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_driver::BrowserError;
use tokio::sync::{mpsc, oneshot};

/// A cheap handle. One task reads the incoming messages and routes them.
#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<Value>,
    routes: Arc<Mutex<Routes>>,
}

/// The two channel ends that a transport holds. Dropping `incoming` closes the connection.
pub struct Wire {
    pub outgoing: mpsc::UnboundedReceiver<Value>,
    pub incoming: mpsc::UnboundedSender<Value>,
}

/// A flat session's id. `None` stands for the browser or the tab that the connection itself is attached to.
pub type Session = Option<String>;

/// Receives each event before any later reply is delivered, so a caller never reads stale state.
pub trait Listener: Send + Sync {
    fn event(&self, session: &Session, method: &str, params: &Value);
    fn closed(&self);
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    pending: HashMap<u64, Pending>,
    listeners: Vec<Weak<dyn Listener>>,
    is_closed: bool,
}

struct Pending {
    session: Session,
    method: &'static str,
    reply: oneshot::Sender<Result<Value, BrowserError>>,
}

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

impl Connection {
    pub fn open() -> (Connection, Wire) {
        let (outgoing, commands) = mpsc::unbounded_channel();
        let (incoming, messages) = mpsc::unbounded_channel();
        let routes = Arc::default();
        tokio::spawn(route(messages, Arc::clone(&routes)));
        (Connection { outgoing, routes }, Wire { outgoing: commands, incoming })
    }

    /// Sends the command before it returns, so commands keep their order however their replies are awaited.
    pub(crate) fn call(
        &self,
        session: &Session,
        method: &'static str,
        params: Value,
        timeout: Duration,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
        let reply = self.send(session, method, params);
        async move {
            let reply = tokio::time::timeout(timeout, reply).await.map_err(|_| BrowserError::Unresponsive(timeout))?;
            reply.map_err(|_| BrowserError::Closed)?
        }
    }

    /// Sends a command whose reply nobody needs.
    pub(crate) fn notify(&self, session: &Session, method: &'static str, params: Value) {
        self.send(session, method, params);
    }

    /// The listener receives events for as long as someone else keeps it alive.
    pub(crate) fn listen(&self, listener: Weak<dyn Listener>) {
        let mut routes = lock(&self.routes);
        routes.listeners.retain(|listener| listener.strong_count() > 0);
        routes.listeners.push(listener);
    }

    /// Fails the pending commands of a session that has ended and will never answer them.
    pub(crate) fn abandon(&self, session: &Session, error: &BrowserError) {
        for (_, pending) in lock(&self.routes).pending.extract_if(|_, pending| pending.session == *session) {
            let _ = pending.reply.send(Err(error.clone()));
        }
    }

    fn send(
        &self,
        session: &Session,
        method: &'static str,
        params: Value,
    ) -> oneshot::Receiver<Result<Value, BrowserError>> {
        let (reply, receiver) = oneshot::channel();
        let mut routes = lock(&self.routes);
        routes.last_id += 1;
        let id = routes.last_id;
        // Parameters may hold a password, so they are never logged. Key events and command ids are left out too,
        // because counting them would give away its length.
        if method != "Input.dispatchKeyEvent" {
            tracing::trace!(method, "command");
        }
        let mut message = json!({ "id": id, "method": method });
        message["params"] = without_nulls(params);
        if let Some(session) = session {
            message["sessionId"] = session.as_str().into();
        }
        if !routes.is_closed && self.outgoing.send(message).is_ok() {
            routes.pending.insert(id, Pending { session: session.clone(), method, reply });
        }
        receiver
    }
}

/// The protocol wants an optional parameter left out, and rejects `null`.
pub fn without_nulls(mut params: Value) -> Value {
    params.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    params
}

/// A text of a reply or an event, which is empty if it is missing.
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

async fn route(mut messages: mpsc::UnboundedReceiver<Value>, routes: Arc<Mutex<Routes>>) {
    let listeners = || lock(&routes).listeners.iter().filter_map(Weak::upgrade).collect::<Vec<_>>();
    while let Some(mut message) = messages.recv().await {
        if let Some(method) = message["method"].as_str() {
            tracing::trace!(method, "event");
            let session = message["sessionId"].as_str().map(str::to_owned);
            listeners().iter().for_each(|listener| listener.event(&session, method, &message["params"]));
        } else if let Some(pending) = message["id"].as_u64().and_then(|id| lock(&routes).pending.remove(&id)) {
            let _ = pending.reply.send(match message.get("error") {
                Some(error) => Err(read_error(pending.method, error)),
                None => {
                    Ok(message.get_mut("result").map(Value::take).filter(Value::is_object).unwrap_or_else(|| json!({})))
                }
            });
        }
    }
    tracing::debug!("the connection to the browser has closed");
    listeners().iter().for_each(|listener| listener.closed());
    let mut routes = lock(&routes);
    routes.is_closed = true;
    routes.pending.clear();
}

/// The extension marks its own errors with a `kind`: see `extension/src/worker/relay/protocol.ts`.
fn read_error(method: &str, error: &Value) -> BrowserError {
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
    use super::*;

    #[test]
    fn the_extensions_errors_go_by_their_kind_and_not_by_their_words() {
        let read = |error| read_error("Page.reload", &error);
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
