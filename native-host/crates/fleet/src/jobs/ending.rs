//! Records how an attempt ended and decides whether to retry. The same rule applies to a failed run and a dead worker.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use surefoot_base::outcome::{Failure, FailureCode, FailureKind, RunResult, Status, StepResult, Usage};
use surefoot_store::{AttemptOutcome, Claim, Fence, JobKind, JobRecord, JobStatus, Store, new_id};

use super::node::Node;

const RETRIES: u32 = 3;
const NOT_REPEATED: &str = "It had already acted, so it was not run again. Check what it left in the application.";

pub fn cancelled() -> Failure {
    Failure::test("It was cancelled.")
}

pub async fn record(node: &Node, claim: &Claim, fence: Fence, run: &RunResult, result: &Value) -> Result<(), Failure> {
    let ended = claim.end(fence, |entry| judge(entry, named(run.clone(), entry), result.clone())).await?;
    let reason = |entry: &JobRecord| entry.failure.as_ref().map(|it| format!(": {}", it.message)).unwrap_or_default();
    match ended {
        Some(entry) if entry.status == JobStatus::Queued => {
            (node.log)(&format!("{} is queued again{}", entry.id, reason(&entry)))
        }
        Some(entry) => (node.log)(&format!("{} {}{}", entry.id, entry.status.word(), reason(&entry))),
        None if fence == Fence::Holder => (node.log)(&format!("{} had been ended already.", claim.job)),
        None => {}
    }
    Ok(())
}

/// Prepares a run for the history by giving it the job's name and file, and an id if it has none.
pub fn named(run: RunResult, entry: &JobRecord) -> RunResult {
    let id = if run.id.is_empty() { new_id() } else { run.id };
    RunResult { id, flow: entry.name.clone(), file: entry.file.clone().map(Into::into), report: None, ..run }
}

/// Builds a failed run for an attempt that never finished, from the steps that the attempt had reported.
pub async fn interrupted_run(store: &Store, job: &str, failure: &Failure) -> Result<RunResult, Failure> {
    let events = store.events(job, 0, u32::MAX).await?;
    let own = &events[events.iter().rposition(|event| event.kind == "started").unwrap_or_default()..];
    let steps = own.iter().filter_map(|event| serde_json::from_value(event.data.get("step")?.clone()).ok());
    let steps: Vec<StepResult> = steps.collect();
    let [began, last] = [own.first(), own.last()].map(|event| event.map_or(0, |event| event.at_ms));
    let id = own.iter().find(|event| event.kind == "run").and_then(|event| event.data.get("run")?.as_str());
    Ok(RunResult {
        id: id.map_or_else(new_id, str::to_owned),
        flow: String::new(),
        file: None,
        started: Timestamp::from_millisecond(began).unwrap_or_default(),
        duration_ms: last.abs_diff(began),
        status: Status::Failed,
        failure: Some(failure.clone()),
        usage: Usage::total(steps.iter().filter_map(|step| step.usage)),
        steps,
        report: None,
    })
}

fn judge(entry: &JobRecord, mut run: RunResult, result: Value) -> AttemptOutcome {
    let is_transient =
        |failure: &Failure| failure.kind == FailureKind::Environment || failure.code == Some(FailureCode::Unreachable);
    let could_pass = run.first_failure().is_some_and(is_transient);
    let may_repeat = !entry.has_acted || entry.is_safe_to_repeat;
    let status = match run.status {
        Status::Passed | Status::Skipped => JobStatus::Passed,
        Status::Healed => JobStatus::Healed,
        Status::Failed if entry.is_stopping => JobStatus::Cancelled,
        Status::Failed if could_pass && may_repeat && entry.attempt <= RETRIES => JobStatus::Queued,
        Status::Failed => JobStatus::Failed,
    };
    let failure = run.steps.iter_mut().find_map(|step| step.failure.as_mut()).or(run.failure.as_mut());
    if let Some(failure) = failure.filter(|_| status == JobStatus::Failed && could_pass && !may_repeat) {
        let mark = (entry.kind == JobKind::Flow)
            .then_some("If repeating it does no harm, give the flow \"safeToRepeat\": true.");
        let parts: Vec<&str> = failure.remedy.as_deref().into_iter().chain([NOT_REPEATED]).chain(mark).collect();
        failure.remedy = Some(parts.join(" "));
    }
    AttemptOutcome { run, status, delay: Duration::from_secs(1 << (entry.attempt.clamp(1, RETRIES) - 1)), result }
}
