//! `surefoot mcp`: starts the MCP server on stdin and stdout.

use std::path::PathBuf;
use std::process::ExitCode;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;

use super::agent::SessionArgs;
use super::signals::interrupted;
use crate::mcp;
use crate::mcp::Setup;

/// The default limit on tool calls. It is higher than the agent's, because an MCP client needs many more calls to read
/// a page.
const MAX_STEPS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// The folder whose flows are listed, run and saved [default: the `flows` setting]
    #[arg(long, value_name = "FOLDER")]
    flows: Option<PathBuf>,
    #[command(flatten)]
    place: SessionArgs,
}

pub async fn run(Args { flows, place }: Args) -> Result<ExitCode, Failure> {
    let mut settings = Settings::load()?;
    settings.flows = flows.map_or(settings.flows, |folder| surefoot_base::files::real_path(&folder));
    settings.agent.max_steps = MAX_STEPS;
    let runner = place.runner(settings).await?;
    let setup = Setup {
        task: place.task("MCP session", None, &runner.settings)?,
        is_headed: place.headed,
        agent_controls: place.agent_controls(),
        is_watched: place.is_watched(),
        runner,
    };
    mcp::serve(setup, interrupted()).await.map(|()| ExitCode::SUCCESS)
}
