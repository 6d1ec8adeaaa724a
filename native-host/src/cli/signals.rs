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

#[cfg(windows)]
pub(super) fn interrupted() -> impl Future<Output = ()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c};
    let (keys, terminated) = (ctrl_c().and_then(|first| Ok((first, ctrl_break()?))), terminated());
    async move {
        let Ok((mut control_c, mut control_break)) = keys else { return terminated.await };
        tokio::select! { _ = control_c.recv() => {}, _ = control_break.recv() => {}, () = terminated => {} }
    }
}

/// Resolves when the console closes or Windows shuts down. Windows ends the process about five seconds later.
#[cfg(windows)]
pub(super) fn terminated() -> impl Future<Output = ()> {
    use tokio::signal::windows::{ctrl_close, ctrl_shutdown};
    let ends = ctrl_close().and_then(|first| Ok((first, ctrl_shutdown()?)));
    async move {
        let Ok((mut close, mut shutdown)) = ends else { return std::future::pending().await };
        tokio::select! { _ = close.recv() => {}, _ = shutdown.recv() => {} }
    }
}
