//! The native-messaging host, which Chrome starts for the extension. See docs/extension.md.

mod agent;
mod desktop_capture;
mod draft_requests;
mod draft_view;
#[cfg(test)]
mod generated_types;
mod history;
mod port;
mod protocol;
mod replay;
mod replies;
mod session;
mod transfer;

use std::process::ExitCode;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_base::{log, settings};

use port::{Port, failed};
use session::Session;

#[cfg(any(test, fuzzing))]
pub use protocol::Request;

/// Whether the first argument is an extension's origin, which is how Chrome starts a host.
pub fn is_started_by_browser() -> bool {
    std::env::args_os().nth(1).is_some_and(|first| first.to_string_lossy().starts_with("chrome-extension://"))
}

/// Serves the extension until it closes the port.
pub async fn serve() -> Result<ExitCode, Failure> {
    // A browser shows its host's stderr nowhere.
    settings::home().iter().for_each(|home| log::to_host_file(home));
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "the host has started");
    let mut port = Port::open().map_err(|error| failed(error.into()))?;
    Session::new(port.outgoing.clone(), Settings::load()).serve(&mut port.incoming).await;
    tracing::info!("the extension has disconnected");
    port.close().await.map_err(failed)?;
    Ok(ExitCode::SUCCESS)
}
