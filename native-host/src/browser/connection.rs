//! One DevTools connection, whatever carries it: commands out, replies and events in.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use chromiumoxide::types::Command;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::outcome::Failure;
use crate::threads::lock;

/// A cheap handle. One task reads the wire and routes what arrives.
#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<Value>,
    routes: Arc<Mutex<Routes>>,
}

/// The ends that a transport holds. Dropping `incoming` closes the connection.
pub struct Wire {
    pub outgoing: mpsc::UnboundedReceiver<Value>,
    pub incoming: mpsc::UnboundedSender<Value>,
}

/// A flat session's id. `None` is whatever the connection itself is attached to.
pub type Session = Option<String>;

/// Hears events before any later reply is delivered, so a caller never sees stale state.
pub trait Listener: Send + Sync {
    fn event(&self, session: &Session, method: &str, params: &Value);
    fn closed(&self);
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BrowserError {
    #[error("The browser or its tab was closed.")]
    Closed,
    #[error("The tab crashed.")]
    Crashed,
    #[error("The page did not answer within {0:.0?}.")]
    Unresponsive(Duration),
    /// The document or frame went away, which is no fault: look again.
    #[error("The page kept navigating.")]
    Gone,
    #[error("The browser refused {method}: {message}.")]
    Refused { method: String, message: String },
    /// The extension says, in a sentence, what it cannot do without the debugger.
    #[error("{0}")]
    NeedsDebugger(String),
    #[error("{0} is outside the project.")]
    Outside(String),
    #[error("Surefoot's code in the page failed: {0}")]
    Script(String),
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    waiting: HashMap<u64, (Session, oneshot::Sender<Result<Value, String>>)>,
    listeners: Vec<Weak<dyn Listener>>,
    is_closed: bool,
}

/// How Chromium words it when a command outlives its document.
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

    /// Sends at once, so commands keep their order however their replies are awaited.
    pub(super) fn call<C: Command>(
        &self,
        session: &Session,
        command: C,
        patience: Duration,
    ) -> impl Future<Output = Result<C::Response, BrowserError>> + use<C> {
        let method = command.identifier().into_owned();
        let reply = self.send(session, &method, json!(command));
        async move {
            let reply =
                tokio::time::timeout(patience, reply).await.map_err(|_| BrowserError::Unresponsive(patience))?;
            let parsed = reply.map_err(|_| BrowserError::Closed)?.and_then(|result| {
                serde_json::from_value(result).map_err(|error| format!("its reply was unreadable: {error}"))
            });
            parsed.map_err(|message| match message {
                _ if message.starts_with("Without the debugger") => BrowserError::NeedsDebugger(message),
                _ if GONE.iter().any(|sign| message.contains(sign)) => BrowserError::Gone,
                _ if message.contains("crashed") => BrowserError::Crashed,
                _ => BrowserError::Refused { method, message },
            })
        }
    }

    /// Sends a command whose reply nobody needs.
    pub(super) fn tell<C: Command>(&self, session: &Session, command: C) {
        self.send(session, &command.identifier(), json!(command));
    }

    /// The listener is heard for as long as someone else keeps it alive.
    pub(super) fn listen(&self, listener: Weak<dyn Listener>) {
        let mut routes = lock(&self.routes);
        routes.listeners.retain(|listener| listener.strong_count() > 0);
        routes.listeners.push(listener);
    }

    /// Fails the commands that a session will never answer now.
    pub(super) fn abandon(&self, session: &Session, why: &str) {
        for (_, (_, waiter)) in lock(&self.routes).waiting.extract_if(|_, (own, _)| own == session) {
            let _ = waiter.send(Err(why.to_owned()));
        }
    }

    fn send(&self, session: &Session, method: &str, params: Value) -> oneshot::Receiver<Result<Value, String>> {
        let (waiter, reply) = oneshot::channel();
        let mut routes = lock(&self.routes);
        routes.last_id += 1;
        let id = routes.last_id;
        let mut message = json!({ "id": id, "method": method });
        message["params"] = params;
        if let Some(session) = session {
            message["sessionId"] = session.as_str().into();
        }
        if !routes.is_closed && self.outgoing.send(message).is_ok() {
            routes.waiting.insert(id, (session.clone(), waiter));
        }
        reply
    }
}

impl From<BrowserError> for Failure {
    fn from(error: BrowserError) -> Failure {
        match error {
            BrowserError::Unresponsive(_) => Failure::test(error.to_string())
                .with_remedy("A script may be stuck in a loop. If the server is only slow, raise the timeout."),
            BrowserError::Gone => Failure::test(error.to_string()),
            BrowserError::Outside(_) => Failure::usage(error.to_string())
                .with_remedy("Run it from a folder that holds that page, or name the page's folder with --base-url."),
            BrowserError::Closed | BrowserError::Crashed => Failure::environment(error.to_string())
                .with_remedy("Run it again. If that keeps happening, check that the machine has memory to spare."),
            _ => Failure::environment(error.to_string()),
        }
    }
}

async fn route(mut messages: mpsc::UnboundedReceiver<Value>, routes: Arc<Mutex<Routes>>) {
    let listeners = || lock(&routes).listeners.iter().filter_map(Weak::upgrade).collect::<Vec<_>>();
    while let Some(mut message) = messages.recv().await {
        if let Some(method) = message["method"].as_str() {
            let session = message["sessionId"].as_str().map(str::to_owned);
            listeners().iter().for_each(|listener| listener.event(&session, method, &message["params"]));
        } else if let Some((_, waiter)) = message["id"].as_u64().and_then(|id| lock(&routes).waiting.remove(&id)) {
            let _ = waiter.send(match message.get("error") {
                Some(error) => Err(error["message"].as_str().unwrap_or("no reason given").to_owned()),
                None => {
                    Ok(message.get_mut("result").map(Value::take).filter(Value::is_object).unwrap_or_else(|| json!({})))
                }
            });
        }
    }
    listeners().iter().for_each(|listener| listener.closed());
    let mut routes = lock(&routes);
    routes.is_closed = true;
    routes.waiting.clear();
}
