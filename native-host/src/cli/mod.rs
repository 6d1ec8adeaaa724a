//! The command line, with one file for each command. A command only parses arguments, calls other modules and prints.

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use surefoot_base::outcome::Failure;

#[macro_use]
mod output;
mod signals;

mod address;
mod agent;
mod completions;
mod demo;
mod doctor;
mod examples;
mod export;
mod heals;
mod import;
mod install;
mod locate;
mod mcp;
mod models;
mod oversight;
mod prune;
mod queue;
mod record;
mod repair;
mod run;
mod schedule;
mod secret;
mod selection;
mod serve;
mod token;

/// A self-healing browser test recorder. It finds the same control, or stops and says why.
#[derive(Parser)]
#[command(name = "surefoot", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log what Surefoot does on stderr. SUREFOOT_LOG chooses another level of detail
    #[arg(long, global = true, help_heading = "Logging")]
    verbose: bool,
}

const STACK_BYTES: usize = 8 << 20;
const EXIT_CODES: &str = "Exit codes: 0 passed or healed, 1 a test failed, 2 bad usage or an unreadable file, 3 the environment, 130 interrupted.";

#[derive(Subcommand)]
enum Command {
    /// See a bundled flow pass, heal after a redesign, and refuse a look-alike
    Demo(demo::Args),
    /// Record a flow in a browser, on the desktop or over VNC
    Record(record::Args),
    /// Replay flows, healing the steps whose selectors no longer reach their control
    Run(run::Args),
    /// Run flows and, where one passes, write fingerprints into it so that it can heal
    Learn(run::Args),
    /// Replay a flow in a visible browser, and fix each step that fails as it comes
    Repair(repair::Args),
    /// Have a model do a task in words, and keep what it did as a flow
    Agent(agent::Args),
    /// Serve the agent's tools and your flows to an MCP client, on stdin and stdout
    Mcp(mcp::Args),
    /// List, review, accept or reject the heals that runs have made
    Heals(heals::Args),
    /// Run the scheduler, a worker, the API and the dashboard
    Serve(serve::Args),
    /// Run the jobs in the queue
    Worker(serve::WorkerArgs),
    /// Queue flows for workers, and look at the queue
    Queue(queue::Args),
    /// Run flows at set times
    Schedule(schedule::Args),
    /// Make API tokens, and set their budgets
    Token(token::Args),
    /// Delete old runs, and the files that only they used
    Prune(prune::Args),
    /// Find a control in a picture of a screen, as a replay would
    Locate(locate::Args),
    /// List the hosted models that Surefoot knows, or fetch the embedding model
    Models(models::Args),
    /// Convert another recorder's tests, or a portable file, into flows
    Import(import::Args),
    /// Convert a flow into a Playwright test, a DevTools recording, a portable file or a GitHub workflow
    Export(export::Args),
    /// Keep a password in the system's keyring, where flows find it by name
    Secret(secret::Args),
    /// Unpack the extension and register the native host with the browsers
    Install(install::Args),
    /// Check the browser, the installation, the desktop, the storage, the keyring and the settings
    Doctor(doctor::Args),
    /// Print a script that has a shell complete these commands
    Completions(completions::Args),
}

/// Runs the `surefoot` command with this process's arguments.
pub fn main() -> ExitCode {
    if surefoot_base::scratch::serve_as_janitor() {
        return ExitCode::SUCCESS;
    }
    // Windows gives the main thread 1 MiB of stack, and a run needs more.
    let worker = std::thread::Builder::new().name("main".to_owned()).stack_size(STACK_BYTES).spawn(run_command);
    worker
        .map_or_else(|_| run_command(), |worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

fn run_command() -> ExitCode {
    surefoot_runner::report::set_style_sheets(crate::assets::REPORT_STYLES);
    let outcome = tokio::runtime::Runtime::new()
        .map_err(|error| Failure::environment(format!("Surefoot cannot start its threads: {error}.")))
        .and_then(|runtime| {
            let outcome = runtime.block_on(dispatch());
            runtime.block_on(surefoot_store::checkpoint_wal_files());
            // Do not wait for the runtime's threads, because one may still be blocked reading stdin.
            runtime.shutdown_background();
            outcome
        });
    outcome.unwrap_or_else(|failure| {
        warn!("error: {}", surefoot_runner::report::text::explain(&failure, "  "));
        ExitCode::from(failure.kind.exit_code())
    })
}

async fn dispatch() -> Result<ExitCode, Failure> {
    // Handle SIGXFSZ, so that a write past the file size limit returns an error instead of killing the process.
    #[cfg(unix)]
    let _ =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()));
    if crate::messaging::is_started_by_browser() {
        return crate::messaging::serve().await;
    }
    let cli = Cli::from_arg_matches(&examples::add_to(Cli::command()).get_matches());
    let Cli { command, verbose } = cli.unwrap_or_else(|error| error.exit());
    surefoot_base::log::to_stderr(verbose)?;
    match command {
        Command::Completions(args) => Ok(completions::run(&args, Cli::command())),
        Command::Demo(args) => demo::run(args).await,
        Command::Record(args) => record::run(args).await,
        Command::Run(args) => run::run(args, run::Mode::Run).await,
        Command::Learn(args) => run::run(args, run::Mode::Learn).await,
        Command::Repair(args) => repair::run(args).await,
        Command::Agent(args) => agent::run(args).await,
        Command::Mcp(args) => mcp::run(args).await,
        Command::Heals(args) => heals::run(args).await,
        Command::Serve(args) => serve::serve(args).await,
        Command::Worker(args) => serve::worker(args).await,
        Command::Queue(args) => queue::run(args).await,
        Command::Schedule(args) => schedule::run(args).await,
        Command::Token(args) => token::run(args).await,
        Command::Prune(args) => prune::run(args).await,
        Command::Locate(args) => locate::run(args),
        Command::Models(args) => models::run(args).await,
        Command::Import(args) => import::run(args),
        Command::Export(args) => export::run(args),
        Command::Secret(args) => secret::run(args),
        Command::Install(args) => install::run(args),
        Command::Doctor(args) => doctor::run(args).await,
    }
}
