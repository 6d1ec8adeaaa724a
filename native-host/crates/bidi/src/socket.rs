//! The WebSocket to Firefox.

use std::collections::VecDeque;
use std::error::Error;
use std::time::Duration;

use futures_util::stream::SplitSink;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use surefoot_driver::BrowserError;
use surefoot_driver::support::connection::{Connection, Wire, parse, text};
use surefoot_driver::support::requests::LONGEST_BODY;
use tokio::net::TcpStream;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, timeout_at};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

/// The ids of the commands that ask for a request's body begin here, far above those of the connection.
const FIRST_BODY_ID: u64 = 1 << 40;
const TIME_FOR_A_BODY: Duration = Duration::from_secs(2);
/// Firefox has no error code for a command that outlived its document, only these messages.
const GONE: [&str; 5] = ["AbortError", "destroyed", "discarded", "Inactive", "dead object"];

/// `address` is like `127.0.0.1:4711`.
pub async fn connect(address: &str) -> Result<Connection, Box<dyn Error + Send + Sync>> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let config = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
    let (socket, _) = client_async_with_config(format!("ws://{address}/session"), stream, Some(config)).await?;
    let ((sink, mut frames), (connection, Wire { outgoing, incoming })) =
        (socket.split(), Connection::open(read_error));
    let ((ask, asked), (received, messages)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    tokio::spawn(write(sink, outgoing, asked));
    tokio::spawn(add_bodies(messages, ask, incoming));
    tokio::spawn(async move {
        while let Some(Ok(frame)) = frames.next().await {
            let _ = parse(&frame.into_data()).map(|message| received.send(message));
        }
    });
    Ok(connection)
}

async fn write(
    mut sink: SplitSink<WebSocketStream<TcpStream>, Message>,
    mut commands: UnboundedReceiver<Value>,
    mut asked: UnboundedReceiver<Value>,
) {
    while let Some(mut command) = tokio::select! { it = commands.recv() => it, it = asked.recv() => it } {
        // The session only tells the connection which tab a command belongs to.
        command.as_object_mut().into_iter().for_each(|fields| drop(fields.remove("sessionId")));
        if sink.send(Message::text(command.to_string())).await.is_err() {
            break;
        }
    }
}

/// A request's body is not in its event, so it is asked for and added as `request.body`. Later messages wait for that,
/// because a step must not hear that its click is done before it hears of the click's request.
async fn add_bodies(mut messages: UnboundedReceiver<Value>, ask: UnboundedSender<Value>, to: UnboundedSender<Value>) {
    let (mut waiting, mut id) = (VecDeque::new(), FIRST_BODY_ID);
    while let Some(mut message) = if waiting.is_empty() { messages.recv().await } else { waiting.pop_front() } {
        let request = &message["params"]["request"];
        let has_body = request["bodySize"].as_u64().is_some_and(|size| (1..=LONGEST_BODY as u64).contains(&size));
        if has_body && message["method"] == "network.beforeRequestSent" {
            id += 1;
            let params = json!({ "dataType": "request", "request": request["request"] });
            let _ = ask.send(json!({ "id": id, "method": "network.getData", "params": params }));
            let deadline = Instant::now() + TIME_FOR_A_BODY;
            while let Ok(Some(mut later)) = timeout_at(deadline, messages.recv()).await {
                if later["id"] == id {
                    message["params"]["request"]["body"] = later["result"]["bytes"].take();
                    break;
                }
                waiting.push_back(later);
            }
        }
        let _ = to.send(message);
    }
}

fn read_error(method: &str, reply: &Value) -> BrowserError {
    let (code, message) = (text(&reply["error"]), text(&reply["message"]));
    tracing::trace!(method, code, "the browser refused a command");
    match code.as_str() {
        "no such frame" | "no such node" | "no such handle" | "no such element" => BrowserError::Gone,
        "unknown error" if GONE.iter().any(|part| message.contains(part)) => BrowserError::Gone,
        // Firefox's own code stumbles in this way over a frame that is removed during a call.
        "unknown error" if message.starts_with("TypeError") && message.ends_with("is null") => BrowserError::Gone,
        _ => BrowserError::Refused { method: method.to_owned(), message: format!("{code}: {message}") },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_reply_does_not_overtake_a_request_whose_body_is_being_read() {
        let [(send, messages), (ask, mut asked), (to, mut delivered)] = [(); 3].map(|()| mpsc::unbounded_channel());
        tokio::spawn(add_bodies(messages, ask, to));
        let request = json!({ "request": "7", "bodySize": 3 });
        send.send(json!({ "method": "network.beforeRequestSent", "params": { "request": request } })).unwrap();
        send.send(json!({ "id": 1 })).unwrap();
        let id = asked.recv().await.unwrap()["id"].take();
        send.send(json!({ "id": id, "result": { "bytes": { "value": "a=1" } } })).unwrap();
        assert_eq!(delivered.recv().await.unwrap()["params"]["request"]["body"]["value"], "a=1");
        assert_eq!(delivered.recv().await.unwrap()["id"], 1);
    }
}
