//! The Model Context Protocol on stdin and stdout: the agent's tools, and listing, running and saving flows.

mod asking;
mod flows;
mod server;
mod worker;

use rmcp::ServiceExt;
use tokio::sync::mpsc;

use crate::browser::LaunchOptions;
use crate::outcome::Failure;
use crate::runs::{Oversight, Runner, Task};
use crate::tools::Person;

pub struct Setup {
    pub runner: Runner,
    pub task: Task,
    pub oversight: Oversight,
    pub launch: LaunchOptions,
    /// Whether the user can see the page, and so can be asked to type a password or solve a CAPTCHA.
    pub is_watched: bool,
}

/// Serves until the client disconnects or `stop` resolves, and then closes the browser.
pub async fn serve(mut setup: Setup, stop: impl Future<Output = ()>) -> Result<(), Failure> {
    setup.runner.check_without_a_model(&setup.task.job(Oversight::default(), false)?)?;
    let ((requests, requested), (questions, asked)) = (mpsc::channel(1), mpsc::unbounded_channel());
    setup.oversight.person = Some(Person { questions, sees_the_page: setup.is_watched });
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
