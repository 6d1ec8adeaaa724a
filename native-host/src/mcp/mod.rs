//! The Model Context Protocol on stdin and stdout: the agent's tools, and listing, running and saving flows.

use rmcp::ServiceExt;
use surefoot_agent::tools::Person;
use surefoot_base::outcome::Failure;
use surefoot_runner::runs::AgentControls;
use tokio::sync::mpsc;

pub use setup::Setup;

mod asking;
mod flows;
mod server;
mod setup;
mod worker;

/// Serves until the client disconnects or `stop` resolves, and then closes the browser.
pub async fn serve(mut setup: Setup, stop: impl Future<Output = ()>) -> Result<(), Failure> {
    setup.runner.browser_without_a_model(&setup.task.job(AgentControls::default(), false)?, setup.is_headed)?;
    let ((requests, requested), (questions, asked)) = (mpsc::channel(1), mpsc::unbounded_channel());
    setup.agent_controls.person = Some(Person { questions, sees_the_page: setup.is_watched });
    let protocol = async {
        let service = server::Server::new(requests, asked).serve(rmcp::transport::stdio()).await;
        let service = service.map_err(|error| {
            Failure::usage(format!("No MCP client spoke to this server: {error}."))
                .with_remedy("docs/mcp.md says how to set one up.")
        })?;
        let _ = service.waiting().await;
        Ok(())
    };
    let ended = async {
        tokio::select! {
            outcome = protocol => outcome,
            () = stop => Ok(()),
        }
    };
    worker::work(&setup, requested, ended).await
}
