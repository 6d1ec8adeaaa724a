//! The entrance for the extension, which Chrome starts as a native-messaging host.

mod port;

use std::process::ExitCode;

use serde_json::json;

use crate::framing;
use crate::outcome::Failure;
use port::Port;

/// Whether the first argument is an extension's origin, which is how Chrome starts a host.
pub fn is_started_by_browser() -> bool {
    std::env::args_os().nth(1).is_some_and(|first| first.to_string_lossy().starts_with("chrome-extension://"))
}

/// Serves the extension until it closes the port.
pub async fn serve() -> Result<ExitCode, Failure> {
    let broken = |error: framing::Error| Failure::environment(format!("Native messaging failed: {error}."));
    let mut port = Port::open().map_err(|error| broken(error.into()))?;
    while let Some(message) = port.incoming.recv().await {
        let refuse = |failure: Failure| json!({ "type": "error", "failure": failure });
        let _ = port.outgoing.send(match message {
            Ok(message) if message["type"] == "echo" => message,
            Ok(message) if message["type"] == "hello" && message["protocol"] == framing::PROTOCOL => framing::hello(),
            Ok(message) if message["type"] == "hello" => refuse(
                Failure::environment("The extension and the host are of different versions.")
                    .with_remedy("Run `surefoot install`, then reload the extension."),
            ),
            Ok(_) => refuse(Failure::usage("The host does not know this message.")),
            Err(error) => refuse(broken(error)),
        });
    }
    port.close().await.map_err(broken)?;
    Ok(ExitCode::SUCCESS)
}
