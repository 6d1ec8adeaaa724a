//! Waiting for Ctrl+C and for a request to terminate.

#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};

/// Resolves on Ctrl+C or a request to terminate. From this call on, neither ends the process by
/// itself, so that the browser can be closed first.
#[cfg(unix)]
pub(super) fn interrupted() -> impl Future<Output = ()> {
    any_of(vec![SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()])
}

/// Resolves on a request to terminate, after which nobody is there to answer a question.
#[cfg(unix)]
pub(super) fn terminated() -> impl Future<Output = ()> {
    any_of(vec![SignalKind::terminate(), SignalKind::hangup()])
}

#[cfg(unix)]
fn any_of(kinds: Vec<SignalKind>) -> impl Future<Output = ()> {
    let waits = kinds.into_iter().flat_map(signal).map(|mut signal| Box::pin(async move { signal.recv().await }));
    let mut waits: futures_util::stream::FuturesUnordered<_> = waits.collect();
    async move {
        if futures_util::StreamExt::next(&mut waits).await.is_none() {
            std::future::pending().await
        }
    }
}

#[cfg(not(unix))]
pub(super) async fn interrupted() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

/// Windows ends the process itself when its console closes.
#[cfg(not(unix))]
pub(super) async fn terminated() {
    std::future::pending().await
}
