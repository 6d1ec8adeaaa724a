//! Runs a task in which an external program (an MCP client) calls the tools instead of the built-in agent.

use surefoot_agent::tools;
use surefoot_agent::tools::registry::Id;
use surefoot_agent::tools::{Code, Workbench, registry};
use surefoot_base::outcome::{RunResult, StepResult};
use surefoot_driver::Browser;
use surefoot_engine::replay::{Replay, Sentence};
use tokio::sync::mpsc;

use super::spec::RunSpec;
use super::state::{Call, Reply, Run, Runner};

impl Runner {
    /// Executes tool calls until the client calls `done`, the browser is gone, or the channel closes.
    pub async fn serve(&self, browser: Option<&Browser>, job: &RunSpec, calls: mpsc::Receiver<Call>) -> RunResult {
        self.run_fresh(browser, Run { calls: Some(calls), ..Run::new(job, &|_| {}, false) }).await.result
    }
}

pub(super) async fn serve(
    replay: &mut Replay<'_>,
    sentence: &Sentence<'_>,
    job: &RunSpec,
    mut calls: mpsc::Receiver<Call>,
    finished: impl Fn(StepResult),
) {
    let work = async |bench: &mut Workbench<'_, '_>| {
        while let Some(Call { tool, arguments, mut reply }) = calls.recv().await {
            let mut outcome = tokio::select! {
                outcome = bench.call(&tool, &arguments) => outcome,
                () = reply.closed() => continue,
            };
            let (tool, code) = (registry::find(&tool).ok(), outcome.as_ref().err().map(|fault| fault.code));
            let is_over = code == Some(Code::Environment)
                || (tool.is_some_and(|tool| tool.id == Id::Done) && code != Some(Code::BadArguments));
            let shows = tool.is_some_and(|tool| tool.changes_the_page || tool.id == Id::Screenshot)
                && !matches!(code, Some(Code::BadArguments | Code::StepLimit | Code::Environment));
            let seen = if shows { Some(bench.observe().await) } else { None };
            if let (Some(Err(fault)), Ok(said)) = (&seen, &mut outcome) {
                said["observationError"] = serde_json::json!(fault);
            }
            bench.results.drain(..).for_each(&finished);
            let _ = reply.send(Reply { outcome, seen: seen.and_then(Result::ok), steps: bench.steps.clone() });
            if is_over {
                break;
            }
        }
    };
    tools::with_workbench(replay, sentence, (&job.agent_controls.rules, job.agent_controls.person.clone()), work).await
}
