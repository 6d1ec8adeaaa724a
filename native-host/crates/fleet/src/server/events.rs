//! The route that returns a job's events, as a list or as a WebSocket stream.

use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use axum::extract::{Path, WebSocketUpgrade};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use surefoot_store::Store;
use tokio::time::{Instant, timeout};

use super::jobs;
use super::wire::{ApiError, App, Params, list};

pub const MAX_EVENTS: u32 = 1000;
const POLL: Duration = Duration::from_millis(200);
/// Pings keep proxies from closing an idle connection.
const BETWEEN_PINGS: Duration = Duration::from_secs(20);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct After {
    /// Only the events after this number. A list has at most 1000.
    #[serde(default)]
    pub after: u64,
}

pub async fn follow(
    node: App,
    Path(id): Path<String>,
    Params(After { after }): Params<After>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, ApiError> {
    jobs::find(&node.store, &id).await?;
    let Ok(upgrade) = upgrade else {
        return Ok(list(node.store.events(&id, after, MAX_EVENTS).await?).into_response());
    };
    Ok(upgrade.protocols(["surefoot"]).max_message_size(4096).on_upgrade(async move |mut socket| {
        if stream(&node.store, &id, after, &mut socket).await.is_some() {
            let _ = socket
                .send(Message::Close(Some(CloseFrame { code: close_code::NORMAL, reason: "ended".into() })))
                .await;
            // Closing with the peer's reply unread would reset the connection, and could lose the last events.
            let _ = timeout(Duration::from_secs(5), async { while let Some(Ok(_)) = socket.recv().await {} }).await;
        }
    }))
}

/// Sends events until the job ends, waiting out database outages. Returns `None` if the client disconnected first.
async fn stream(store: &Store, job: &str, mut after: u64, socket: &mut WebSocket) -> Option<()> {
    let mut pinged = Instant::now();
    loop {
        // The status is read before the events, so that the last events of a job that has just ended are not missed.
        let has_ended = store.job(job).await.is_ok_and(|job| job.is_none_or(|job| job.status.has_ended()));
        let events = store.events(job, after, MAX_EVENTS).await;
        for event in events.iter().flatten() {
            socket.send(Message::text(json!(event).to_string())).await.ok()?;
            after = event.number;
        }
        if has_ended && events.is_ok_and(|events| events.len() < MAX_EVENTS as usize) {
            return Some(());
        }
        if pinged.elapsed() > BETWEEN_PINGS {
            socket.send(Message::Ping(Default::default())).await.ok()?;
            pinged = Instant::now();
        }
        if let Ok(None | Some(Err(_))) = timeout(POLL, socket.recv()).await {
            return None;
        }
    }
}
