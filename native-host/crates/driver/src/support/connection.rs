//! One connection to a browser, whatever carries it: commands go out, replies and events come in. The DevTools protocol
//! and WebDriver BiDi frame their messages alike.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use surefoot_base::threads::lock;
use tokio::sync::{mpsc, oneshot};

use crate::error::BrowserError;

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

/// The tab or the frame that a command is for, which is sent as `sessionId`. `None` stands for the browser or the tab
/// that the connection itself is attached to.
pub type Session = Option<String>;

/// Receives each event before any later reply is delivered, so a caller never reads stale state.
pub trait Listener: Send + Sync {
    fn event(&self, session: &Session, method: &str, params: &Value);
    fn closed(&self);
}

/// Reads a reply that has an `error`, given the name of its command.
pub type ReadError = fn(&str, &Value) -> BrowserError;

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

impl Connection {
    pub fn open(read_error: ReadError) -> (Connection, Wire) {
        let (outgoing, commands) = mpsc::unbounded_channel();
        let (incoming, messages) = mpsc::unbounded_channel();
        let routes = Arc::default();
        tokio::spawn(route(messages, Arc::clone(&routes), read_error));
        (Connection { outgoing, routes }, Wire { outgoing: commands, incoming })
    }

    /// Sends the command before it returns, so commands keep their order however their replies are awaited.
    pub fn call(
        &self,
        session: &Session,
        method: &'static str,
        params: Value,
        timeout: Duration,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
        self.call_with_nulls(session, method, without_nulls(params), timeout)
    }

    /// For the few commands in which `null` means something.
    pub fn call_with_nulls(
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
    pub fn notify(&self, session: &Session, method: &'static str, params: Value) {
        self.send(session, method, without_nulls(params));
    }

    /// The listener receives events for as long as someone else keeps it alive.
    pub fn listen(&self, listener: Weak<dyn Listener>) {
        let mut routes = lock(&self.routes);
        routes.listeners.retain(|listener| listener.strong_count() > 0);
        routes.listeners.push(listener);
    }

    /// Fails the pending commands of a session that has ended and will never answer them.
    pub fn abandon(&self, session: &Session, error: &BrowserError) {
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
        message["params"] = params;
        if let Some(session) = session {
            message["sessionId"] = session.as_str().into();
        }
        if !routes.is_closed && self.outgoing.send(message).is_ok() {
            routes.pending.insert(id, Pending { session: session.clone(), method, reply });
        }
        receiver
    }
}

/// Both protocols want an optional parameter left out, and reject `null`.
pub fn without_nulls(mut params: Value) -> Value {
    params.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    params
}

/// A text of a reply or an event, which is empty if it is missing.
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

async fn route(mut messages: mpsc::UnboundedReceiver<Value>, routes: Arc<Mutex<Routes>>, read_error: ReadError) {
    let listeners = || lock(&routes).listeners.iter().filter_map(Weak::upgrade).collect::<Vec<_>>();
    while let Some(mut message) = messages.recv().await {
        if let Some(method) = message["method"].as_str() {
            tracing::trace!(method, "event");
            let session = message["sessionId"].as_str().map(str::to_owned);
            listeners().iter().for_each(|listener| listener.event(&session, method, &message["params"]));
        } else if let Some(pending) = message["id"].as_u64().and_then(|id| lock(&routes).pending.remove(&id)) {
            let _ = pending.reply.send(match message.get("error") {
                Some(_) => Err(read_error(pending.method, &message)),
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

/// Reads JSON that may hold text from a page.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(bytes).or_else(|_| serde_json::from_str(&mend_surrogates(bytes)))
}

/// A page's strings may hold half a surrogate pair, which browsers pass on and JSON parsers refuse.
/// Such a message must still arrive, so every surrogate in it becomes U+FFFD.
fn mend_surrogates(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut mended = String::with_capacity(text.len());
    let mut rest = &*text;
    while let Some((before, escape)) = rest.split_once('\\') {
        let unit = escape.strip_prefix('u').and_then(|digits| u16::from_str_radix(digits.get(..4)?, 16).ok());
        let is_surrogate = unit.is_some_and(|unit| (0xd800..0xe000).contains(&unit));
        let (escaped, after) = escape.split_at_checked(if is_surrogate { 5 } else { 1 }).unwrap_or((escape, ""));
        mended.extend([before, "\\", if is_surrogate { "ufffd" } else { escaped }]);
        rest = after;
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_message() {
        let mended = super::mend_surrogates(br#""a\ud83d \\ud83d \u00e9""#);
        assert_eq!(serde_json::from_str::<String>(&mended).unwrap(), "a\u{fffd} \\ud83d é");
    }
}
