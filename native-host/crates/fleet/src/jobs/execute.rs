//! Executes one attempt at a claimed job and records the result.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use serde_json::{Value, json};
use surefoot_base::outcome::{Failure, RunResult};
use surefoot_driver::sign_in;
use surefoot_engine::replay::{HealReuse, Row};
use surefoot_models::Models;
use surefoot_runner::runs::{Progress, RunOptions, RunSpec, Runner, Task};
use surefoot_runner::{browsers, report, result_summary};
use surefoot_store::{Claim, Fence, JobRecord};

use super::bundle::Unpacked;
use super::job_budget::JobBudget;
use super::node::Node;
use super::order::JobRequest;
use super::relay::Relay;
use super::{bundle, ending};

/// How long a cancelled agent gets to report what it has done.
const TIME_TO_STOP: Duration = Duration::from_secs(4);
/// How long to wait for the run's files to upload before ending the job, so that clients can fetch them once it ends.
const TIME_TO_STORE: Duration = Duration::from_secs(5);

struct Prepared {
    runner: Runner,
    job: RunSpec,
    task: Option<Task>,
    unpacked: Option<Unpacked>,
    is_headed: bool,
}

pub async fn execute(node: &Arc<Node>, claim: Claim, entry: JobRecord) {
    (node.log)(&format!("{} started: {} (attempt {})", entry.id, entry.name, entry.attempt));
    let relay = Relay::start(node.clone(), claim.clone());
    let budget = Arc::new(JobBudget::new(node.clone(), claim.clone(), entry.token.clone()));
    let outcome = match prepare(node, &claim, &entry, budget.clone()).await {
        Ok(prepared) => run(node, prepared, &relay).await,
        Err(failure) => Err(failure),
    };
    budget.charge_cancelled_calls().await;
    let unsent = relay.flush().await;
    let (run, result) = match outcome {
        Ok(ended) => ended,
        Err(failure) => {
            (node.retry_until_ok(|| ending::interrupted_run(&node.store, &entry.id, &failure)).await, Value::Null)
        }
    };
    let run = ending::named(run, &entry);
    let store = node.store.clone();
    let mut storing = unsent.map(|unsent| {
        // A failure is ignored, because the server renders a missing report on request.
        let _ = report::write(&run, &store.run_folder(&run.id));
        tokio::spawn(async move { store.send_all(unsent).await }).map(Result::ok).shared()
    });
    if let Some(storing) = storing.clone() {
        let _ = tokio::time::timeout(TIME_TO_STORE, storing).await;
    }
    drop(relay);
    node.retry_until_ok(|| ending::record(node, &claim, Fence::Holder, &run, &result)).await;
    if let Some(storing) = storing.take()
        && let Some(Err(failure)) = storing.await
    {
        node.log_failure(&failure);
    }
}

async fn prepare(
    node: &Arc<Node>,
    claim: &Claim,
    entry: &JobRecord,
    budget: Arc<JobBudget>,
) -> Result<Prepared, Failure> {
    let [request, bundle, state] = node.retry_until_ok(|| claim.contents()).await;
    let order = serde_json::from_str(&request.unwrap_or_default()).map_err(|error| {
        Failure::environment(format!("The job cannot be read: {error}.")).with_remedy("Update Surefoot on this worker.")
    })?;
    let (mut settings, mut store) = (node.settings.clone(), node.store.clone());
    let (job, task, unpacked, options) = match order {
        JobRequest::Flow { options, row, variables } => {
            let unpacked = bundle::unpack(&bundle.unwrap_or_default())?;
            surefoot_runner::runs::refuse_a_program_in(&options.browser)?;
            options.apply(&mut settings)?;
            unpacked.confine(&mut settings);
            store = store.with_aliases(&unpacked.aliases);
            let row = Row { number: row, variables, ..Row::default() };
            (
                RunSpec { row, ..RunSpec::new(unpacked.flow.clone(), Some(unpacked.file.clone())) },
                None,
                Some(unpacked),
                options,
            )
        }
        JobRequest::Task(order) => {
            order.apply(&mut settings);
            let (task, agent_controls) = order.task()?;
            (task.job(agent_controls, false)?, Some(task), None, RunOptions::default())
        }
    };
    budget.restrict(&mut settings).await;
    let models = Models::paid_by(&settings, Some(budget))?;
    let mut runner = Runner::with(settings, store, models);
    runner.use_options(&options);
    // Stored heals are not used for a flow without a file, because there is no file to accept them into.
    runner.recall = if entry.file.is_some() { HealReuse::All } else { HealReuse::Nothing };
    let state = state.map(|state| sign_in::read(serde_json::from_str(&state).unwrap_or_default()));
    runner.sign_in = state.transpose().map_err(|problem| Failure::usage(format!("The job's sign-in: {problem}")))?;
    let (node, claim) = (node.clone(), claim.clone());
    runner.stores_runs = false;
    runner.before_acting = Some(Box::new(move || {
        let (node, claim) = (node.clone(), claim.clone());
        async move { node.retry_until_ok(|| claim.mark_acted()).await.then_some(()).ok_or_else(ending::cancelled) }
            .boxed()
    }));
    Ok(Prepared { runner, job, task, unpacked, is_headed: options.headed })
}

/// Runs the flow or task. Returns an error only if the run never began or was interrupted.
async fn run(node: &Node, prepared: Prepared, relay: &Relay) -> Result<(RunResult, Value), Failure> {
    let Prepared { runner, mut job, task, unpacked, is_headed } = prepared;
    (job.agent_controls.person, job.agent_controls.stop) = (Some(relay.person()), relay.stop.clone());
    let at_origin = |value: Value| unpacked.iter().fold(value, |value, unpacked| unpacked.with_original_paths(value));
    let refusal =
        |failure| unpacked.iter().fold(failure, |failure: Failure, unpacked| unpacked.with_original_paths(failure));
    let browser = browsers::launch_if(runner.browser_for(&job, is_headed).map_err(refusal)?).await?;
    let on_progress = |progress: Progress| match progress {
        Progress::Began { run } => relay.tell("run", json!({ "run": run })),
        Progress::Finished(step) => relay.tell("step", at_origin(json!({ "step": step }))),
        Progress::Planned(parts) => relay.tell("plan", json!({ "parts": parts })),
        Progress::Acted { card: Some(card), .. } => {
            relay.tell("action", json!({ "action": result_summary::action(card) }))
        }
        _ => {}
    };
    let running = async {
        let Some(task) = &task else {
            let run = runner.run(browser.as_ref(), &job, &on_progress).await;
            return (unpacked.iter().fold(run, |run, unpacked| unpacked.with_original_paths(run)), Value::Null);
        };
        let task_result = runner.perform(browser.as_ref(), task, &job, &on_progress).await;
        let result = json!(result_summary::task(&task_result));
        (task_result.run, result)
    };
    let stopped = async {
        relay.stop.requested().await;
        tokio::time::sleep(if task.is_some() { TIME_TO_STOP } else { Duration::ZERO }).await;
    };
    let outcome = tokio::select! {
        ended = Box::pin(running) => Ok(ended),
        () = stopped => Err(ending::cancelled()),
        () = node.abort.requested() => Err(Failure::environment(format!("The worker {} was stopped.", node.machine.name))),
    };
    if let Some(browser) = browser {
        browser.close().await;
    }
    outcome
}
