//! Waiting for Ctrl+C.

/// Resolves on Ctrl+C or a request to terminate. From this call on, neither ends the process by
/// itself, so that the browser can be closed first.
#[cfg(unix)]
pub(super) fn interrupted() -> impl Future<Output = ()> {
    use tokio::signal::unix::{SignalKind, signal};
    let signals = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(signal);
    let waits = signals.into_iter().flatten().map(|mut signal| Box::pin(async move { signal.recv().await }));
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
