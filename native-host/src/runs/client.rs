//! Runs a task in which an external program (an MCP client) calls the tools instead of the built-in agent.

use serde_json::{Map, Value};
use surefoot_core::flow::Step;
use tokio::sync::{mpsc, oneshot};

use super::{Job, Run, Runner};
use crate::browser::Browser;
use crate::outcome::{RunResult, StepResult};
use crate::replay::{Replay, Sentence};
use crate::tools::registry::{self, Id};
use crate::tools::{self, Code, Fault, Observation, Workbench};

pub struct Call {
    pub tool: String,
    pub arguments: Map<String, Value>,
    pub reply: oneshot::Sender<Reply>,
}

pub struct Reply {
    pub outcome: Result<Value, Fault>,
    /// The state of the page, after a screenshot or a tool that changes the page.
    pub seen: Option<Observation>,
    /// All the steps that the task has recorded so far.
    pub steps: Vec<Step>,
}

impl Runner {
    /// Executes tool calls until the client calls `done`, the browser is gone, or the channel closes.
    pub async fn serve(&self, browser: Option<&Browser>, job: &Job, calls: mpsc::Receiver<Call>) -> RunResult {
        self.run_fresh(browser, Run { calls: Some(calls), ..Run::new(job, &|_| {}, false) }).await.result
    }
}

pub(super) async fn serve(
    replay: &mut Replay<'_>,
    sentence: &Sentence<'_>,
    job: &Job,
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
    tools::with_workbench(replay, sentence, (&job.oversight.rules, job.oversight.person.clone()), work).await
}
