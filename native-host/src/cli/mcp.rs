//! `surefoot mcp`: starts the MCP server on stdin and stdout.

use std::path::PathBuf;
use std::process::ExitCode;

use super::agent::Place;
use super::interrupted;
use crate::mcp::{self, Setup};
use crate::outcome::Failure;
use crate::settings::Settings;

/// The default limit on tool calls. It is higher than the agent's, because an MCP client needs many more calls to read
/// a page.
const MOST_STEPS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// The folder whose flows are listed, run and saved [default: the `flows` setting]
    #[arg(long, value_name = "FOLDER")]
    flows: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

pub async fn run(Args { flows, place }: Args) -> Result<ExitCode, Failure> {
    let mut settings = Settings::load()?;
    settings.flows = flows.map_or(settings.flows, |folder| crate::files::real_path(&folder));
    settings.agent.max_steps = MOST_STEPS;
    let runner = place.runner(settings).await?;
    let setup = Setup {
        task: place.task("MCP session", None, &runner.settings),
        launch: place.launch_options(&runner.settings),
        oversight: place.oversight(),
        is_watched: place.is_watched(),
        runner,
    };
    mcp::serve(setup, interrupted()).await.map(|()| ExitCode::SUCCESS)
}
