//! The native-messaging host, which Chrome starts for the extension. See docs/extension.md.

mod agent;
mod desk;
mod history;
mod port;
mod protocol;
mod replay;
mod session;
mod shapes;
mod transfer;

use std::process::ExitCode;

#[cfg(any(test, fuzzing))]
pub use protocol::Request;

use crate::framing;
use crate::outcome::Failure;
use crate::settings::Settings;
use port::Port;
use session::Session;

/// Whether the first argument is an extension's origin, which is how Chrome starts a host.
pub fn is_started_by_browser() -> bool {
    std::env::args_os().nth(1).is_some_and(|first| first.to_string_lossy().starts_with("chrome-extension://"))
}

/// Serves the extension until it closes the port.
pub async fn serve() -> Result<ExitCode, Failure> {
    let mut port = Port::open().map_err(|error| failed(error.into()))?;
    Session::new(port.outgoing.clone(), Settings::load()).serve(&mut port.incoming).await;
    port.close().await.map_err(failed)?;
    Ok(ExitCode::SUCCESS)
}

fn failed(error: framing::Error) -> Failure {
    Failure::environment(format!("Native messaging failed: {error}."))
        .with_remedy("Try again. If it keeps happening, run `surefoot doctor` in a terminal.")
}
