//! Executes one attempt at a claimed job and records the result.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use serde_json::{Value, json};

use super::bundle::{self, Unpacked};
use super::order::{Order, Shaping};
use super::purse::Purse;
use super::relay::Relay;
use super::{Node, ending};
use crate::browser::{Browser, LaunchOptions, sign_in};
use crate::models::Models;
use crate::outcome::{Failure, RunResult};
use crate::replay::{Recall, Row};
use crate::runs::{Job, Progress, Runner, Task};
use crate::store::{Claim, Entry, Fence};
use crate::{brief, report};

/// How long a cancelled agent gets to report what it has done.
const TIME_TO_STOP: Duration = Duration::from_secs(4);
/// How long to wait for the run's files to upload before ending the job, so that clients can fetch them once it ends.
const TIME_TO_STORE: Duration = Duration::from_secs(5);

struct Prepared {
    runner: Runner,
    job: Job,
    task: Option<Task>,
    unpacked: Option<Unpacked>,
    is_headed: bool,
}

pub async fn execute(node: &Arc<Node>, claim: Claim, entry: Entry) {
    (node.log)(&format!("{} started: {} (attempt {})", entry.id, entry.name, entry.attempt));
    let relay = Relay::start(node.clone(), claim.clone());
    let purse = Arc::new(Purse::new(node.clone(), claim.clone(), entry.token.clone()));
    let outcome = match prepare(node, &claim, &entry, purse.clone()).await {
        Ok(prepared) => run(node, prepared, &relay).await,
        Err(failure) => Err(failure),
    };
    purse.pay_for_the_abandoned().await;
    let unsent = relay.flush().await;
    let (run, result) = match outcome {
        Ok(ended) => ended,
        Err(failure) => (node.persist(|| ending::cut_short(&node.store, &entry.id, &failure)).await, Value::Null),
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
    node.persist(|| ending::record(node, &claim, Fence::Holder, &run, &result)).await;
    if let Some(storing) = storing.take()
        && let Some(Err(failure)) = storing.await
    {
        node.complain(&failure);
    }
}

async fn prepare(node: &Arc<Node>, claim: &Claim, entry: &Entry, purse: Arc<Purse>) -> Result<Prepared, Failure> {
    let [request, bundle, state] = node.persist(|| claim.contents()).await;
    let order = serde_json::from_str(&request.unwrap_or_default()).map_err(|error| {
        Failure::environment(format!("The job cannot be read: {error}.")).with_remedy("Update Surefoot on this worker.")
    })?;
    let (mut settings, mut store) = (node.settings.clone(), node.store.clone());
    let (job, task, unpacked, options) = match order {
        Order::Flow { options, row, variables } => {
            let unpacked = bundle::unpack(&bundle.unwrap_or_default())?;
            options.apply(&mut settings)?;
            unpacked.confine(&mut settings);
            store = store.with_aliases(&unpacked.aliases);
            let row = Row { number: row, variables, ..Row::default() };
            (Job { row, ..Job::new(unpacked.flow.clone(), Some(unpacked.file.clone())) }, None, Some(unpacked), options)
        }
        Order::Task(order) => {
            order.apply(&mut settings);
            let (task, oversight) = order.task()?;
            (task.job(oversight, false)?, Some(task), None, Shaping::default())
        }
    };
    purse.restrict(&mut settings).await;
    let models = Models::paid_by(&settings, Some(purse))?;
    let mut runner = Runner::with(settings, store, models);
    (runner.may_heal, runner.is_strict, runner.keeps_traffic) = (!options.no_heal, options.strict, options.trace);
    // Stored heals are not used for a flow without a file, because there is no file to accept them into.
    runner.recall = if entry.file.is_some() { Recall::All } else { Recall::Nothing };
    let state = state.map(|state| sign_in::read(serde_json::from_str(&state).unwrap_or_default()));
    runner.sign_in = state.transpose().map_err(|problem| Failure::usage(format!("The job's sign-in: {problem}")))?;
    let (node, claim) = (node.clone(), claim.clone());
    runner.stores_runs = false;
    runner.before_acting = Some(Box::new(move || {
        let (node, claim) = (node.clone(), claim.clone());
        async move { node.persist(|| claim.mark_acted()).await.then_some(()).ok_or_else(ending::cancelled) }.boxed()
    }));
    Ok(Prepared { runner, job, task, unpacked, is_headed: options.headed })
}

/// Runs the flow or task. Returns an error only if the run never began or was interrupted.
async fn run(node: &Node, prepared: Prepared, relay: &Relay) -> Result<(RunResult, Value), Failure> {
    let Prepared { runner, mut job, task, unpacked, is_headed } = prepared;
    (job.oversight.person, job.oversight.stop) = (Some(relay.person()), relay.stop.clone());
    let at_origin = |value: Value| unpacked.iter().fold(value, |value, unpacked| unpacked.at_origin(value));
    let refusal = |failure| unpacked.iter().fold(failure, |failure: Failure, unpacked| unpacked.at_origin(failure));
    let options = LaunchOptions { program: runner.settings.browser.clone(), headed: is_headed };
    let needs_a_browser = runner.needs_a_browser(&job).map_err(refusal)?;
    let browser = if needs_a_browser { Some(Browser::launch(&options).await?) } else { None };
    let on_progress = |progress: Progress| match progress {
        Progress::Began { run } => relay.tell("run", json!({ "run": run })),
        Progress::Finished(step) => relay.tell("step", at_origin(json!({ "step": step }))),
        Progress::Planned(parts) => relay.tell("plan", json!({ "parts": parts })),
        Progress::Acted { card: Some(card), .. } => {
            let mut action = brief::card(card);
            action["tool"] = json!(card.tool);
            relay.tell("action", json!({ "action": action }));
        }
        _ => {}
    };
    let running = async {
        let Some(task) = &task else {
            let run = runner.run(browser.as_ref(), &job, &on_progress).await;
            return (unpacked.iter().fold(run, |run, unpacked| unpacked.at_origin(run)), Value::Null);
        };
        let performance = runner.perform(browser.as_ref(), task, &job, &on_progress).await;
        let mut result = brief::end(&performance);
        (result["url"], result["steps"]) = (json!(performance.report.url), json!(performance.report.steps.len()));
        (performance.run, result)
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
