//! Executes MCP tool calls. The browser starts with the first call that needs it, and a task lasts until `done`.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, OptionFuture};
use serde_json::{Map, Value};
use surefoot_agent::tools::Fault;
use surefoot_base::outcome::{Failure, RunResult};
use surefoot_core::flow::{Action, Step, TabAction};
use surefoot_driver::{Browser, LaunchOptions};
use surefoot_runner::browsers::SharedBrowsers;
use surefoot_runner::runs::{Call, Reply, RunSpec};
use tokio::sync::{mpsc, oneshot};
use url::{Origin, Url};

use super::flows;
use super::setup::Setup;

/// How long the current task gets to write its report at shutdown.
const TIME_TO_END: Duration = Duration::from_secs(1);

struct Worker<'a> {
    setup: &'a Setup,
    browsers: SharedBrowsers,
    /// The channel to the current task. `run` is that task's future.
    calls: Option<mpsc::Sender<Call>>,
    run: Option<LocalBoxFuture<'a, RunResult>>,
    /// The steps of the current or most recent task, for `save_flow`.
    steps: Vec<Step>,
    /// The first origin that the session opened. Later tasks inherit it, so that a client cannot reach another site
    /// without confirmation by starting a new task.
    origin: Option<Origin>,
}

pub async fn work<T>(setup: &Setup, mut requests: mpsc::Receiver<Call>, ended: impl Future<Output = T>) -> T {
    let mut worker =
        Worker { setup, browsers: SharedBrowsers::default(), calls: None, run: None, steps: Vec::new(), origin: None };
    let serve = async {
        while let Some(Call { tool, arguments, mut reply }) = while_polling_task(&mut worker.run, requests.recv()).await
        {
            let outcome = tokio::select! {
                outcome = worker.carry_out(tool, arguments) => outcome,
                () = reply.closed() => continue,
            };
            let _ = reply.send(outcome.unwrap_or_else(|fault| plain(Err(fault))));
        }
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = ended => outcome,
        never = serve => never,
    };
    worker.calls = None;
    if let Some(run) = worker.run.take() {
        let _ = tokio::time::timeout(TIME_TO_END, run).await;
    }
    worker.browsers.close().await;
    outcome
}

impl Worker<'_> {
    async fn carry_out(&mut self, tool: String, arguments: Map<String, Value>) -> Result<Reply, Fault> {
        let setup = self.setup;
        Ok(match tool.as_str() {
            flows::LIST => plain(flows::list(setup)),
            flows::SAVE => plain(flows::save(setup, &self.steps, &flows::arguments(&tool, &arguments)?)),
            flows::RUN => {
                let job = flows::job(setup, &flows::arguments(&tool, &arguments)?)?;
                let browser = self.browser_if(setup.runner.browser_for(&job, setup.is_headed)?).await?;
                plain(while_polling_task(&mut self.run, flows::run(setup, browser.as_deref(), &job)).await)
            }
            _ => self.in_the_task(tool, arguments).await?,
        })
    }

    async fn in_the_task(&mut self, tool: String, arguments: Map<String, Value>) -> Result<Reply, Fault> {
        if self.calls.as_ref().is_none_or(mpsc::Sender::is_closed) {
            self.begin().await?;
        }
        let (reply, replied) = oneshot::channel();
        if let Some(calls) = &self.calls {
            let _ = calls.send(Call { tool, arguments, reply }).await;
        }
        let Some(run) = self.run.as_mut() else { return Err(Failure::environment("The task has ended.").into()) };
        let mut replied = replied.fuse();
        let reply = tokio::select! {
            biased;
            Ok(reply) = &mut replied => reply,
            result = run => {
                (self.calls, self.run) = (None, None);
                let failure = result.first_failure().cloned().unwrap_or(Failure::environment("The task has ended."));
                replied.now_or_never().and_then(Result::ok).ok_or(failure)?
            }
        };
        if !reply.steps.is_empty() {
            self.steps.clone_from(&reply.steps);
        }
        let opened = |step: &Step| {
            if let Action::Tab(TabAction::Navigate { url }) = &step.action { Url::parse(url).ok() } else { None }
        };
        self.origin = self.origin.take().or_else(|| self.steps.iter().find_map(opened).map(|url| url.origin()));
        Ok(reply)
    }

    async fn begin(&mut self) -> Result<(), Failure> {
        if let Some(last) = self.run.take() {
            last.await;
        }
        let setup = self.setup;
        let mut job: RunSpec = setup.task.job(setup.agent_controls.clone(), false)?;
        job.agent_controls.rules.origins.extend(self.origin.clone());
        let browser = self.browser_if(setup.runner.browser_without_a_model(&job, setup.is_headed)?).await?;
        let (calls, called) = mpsc::channel(1);
        self.run = Some(async move { setup.runner.serve(browser.as_deref(), &job, called).await }.boxed_local());
        self.calls = Some(calls);
        Ok(())
    }

    /// Returns the browser if one is needed. Launches one if there is none with these options, or if the user has
    /// closed it.
    async fn browser_if(&self, options: Option<LaunchOptions>) -> Result<Option<Arc<Browser>>, Failure> {
        OptionFuture::from(options.as_ref().map(|options| self.browsers.get(options))).await.transpose()
    }
}

/// Awaits `work` while also polling the current task, so that the task keeps handling page events between calls.
async fn while_polling_task<T>(run: &mut Option<LocalBoxFuture<'_, RunResult>>, work: impl Future<Output = T>) -> T {
    let drive = async {
        if let Some(under_way) = run {
            under_way.await;
            *run = None;
        }
        std::future::pending().await
    };
    tokio::select! {
        outcome = work => outcome,
        never = drive => never,
    }
}

fn plain(outcome: Result<Value, Fault>) -> Reply {
    Reply { outcome, seen: None, steps: Vec::new() }
}
