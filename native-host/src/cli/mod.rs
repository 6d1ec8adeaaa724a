//! The command line: one file for each command. They parse, call and print, and hold no logic.

#[macro_use]
mod output;

mod import;
mod install;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::outcome::Failure;

/// A self-healing browser test recorder. It finds the same control, or stops and says why.
#[derive(Parser)]
#[command(name = "surefoot", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_CODES: &str =
    "Exit codes: 0 passed or healed, 1 a test failed, 2 bad usage or an unreadable file, 3 the environment.";

#[derive(Subcommand)]
enum Command {
    /// Convert a DevTools Recorder recording into a flow
    Import(import::Args),
    /// Unpack the extension and register the native host with the browsers
    Install(install::Args),
}

/// Runs the `surefoot` command with this process's arguments.
pub fn main() -> ExitCode {
    let outcome = tokio::runtime::Runtime::new()
        .map_err(|error| Failure::environment(format!("Surefoot cannot start its threads: {error}.")))
        .and_then(|runtime| {
            let outcome = runtime.block_on(dispatch());
            // A thread may still be blocked on reading stdin.
            runtime.shutdown_background();
            outcome
        });
    outcome.unwrap_or_else(|failure| {
        warn!("error: {}", output::explain(&failure, "  "));
        ExitCode::from(failure.kind.exit_code())
    })
}

async fn dispatch() -> Result<ExitCode, Failure> {
    if crate::messaging::is_started_by_browser() {
        return crate::messaging::serve().await;
    }
    match Cli::parse().command {
        Command::Import(args) => import::run(args),
        Command::Install(args) => install::run(args),
    }
}
