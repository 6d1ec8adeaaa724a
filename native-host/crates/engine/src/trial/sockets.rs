//! Keeps back what a page sends over a WebSocket during a trial. The browser cannot hold those messages, so the page's
//! own `send` is replaced for that time.

use serde_json::Value;
use surefoot_driver::{BrowserError, Document, PageObject};

/// Heartbeats go through, because a server closes a socket that misses them.
const HOLD: &str = r#"function () {
  const send = WebSocket.prototype.send;
  const isHeartbeat = (data) => typeof data === "string" && data.length < 80 && /^\d{0,2}$|\b(ping|pong|heartbeat)\b/i.test(data);
  const held = [];
  WebSocket.prototype.send = Object.assign(function (data) {
    if (isHeartbeat(data)) send.call(this, data);
    else held.push([this, data]);
  }, { send, held });
}"#;
const COUNT: &str = "function () { return WebSocket.prototype.send.held?.length ?? 0; }";
const RELEASE: &str = r#"function () {
  const { send, held } = WebSocket.prototype.send;
  if (!held) return;
  WebSocket.prototype.send = send;
  for (const [socket, data] of held) if (socket.readyState === WebSocket.OPEN) socket.send(data);
}"#;

pub struct Sockets(Vec<Box<dyn PageObject>>);

impl Sockets {
    pub async fn hold(documents: impl Iterator<Item = &Document>) -> Result<Sockets, BrowserError> {
        let mut sockets = Sockets(Vec::new());
        for document in documents {
            sockets.0.push(document.in_page(None).await?);
        }
        sockets.call(HOLD).await;
        Ok(sockets)
    }

    pub async fn has_held_a_message(&self) -> bool {
        self.call(COUNT).await.iter().any(|count| count.as_u64() > Some(0))
    }

    pub async fn release(&self) {
        self.call(RELEASE).await;
    }

    /// A document that has been left gives no answer, and its sockets have closed.
    async fn call(&self, source: &str) -> Vec<Value> {
        let mut answers = Vec::new();
        for document in &self.0 {
            answers.extend(document.call(source.to_owned(), Vec::new()).await.into_iter().flatten());
        }
        answers
    }
}
