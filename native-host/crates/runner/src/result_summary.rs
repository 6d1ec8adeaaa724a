//! Results cut down to what the side panel and the dashboard show. Their TypeScript types are generated from these.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use surefoot_agent::{Card, Ending};
use surefoot_base::outcome::{Comparison, Failure, Heal, NewOutcome, RunResult, Rung, Shot, Status, StepResult, Usage};
use surefoot_core::flow::Flow;
use surefoot_core::geometry::Point;
use surefoot_core::words::abridge;

use crate::runs::TaskResult;

const LONGEST_TITLE: usize = 240;

/// Stands in the generated types for a JSON object that the TypeScript code only passes on.
pub type OpaqueJson = Map<String, Value>;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunEnd {
    pub id: String,
    status: Status,
    duration_ms: u64,
    steps: Vec<StepEnd>,
    failure: Option<Failure>,
    /// What hosted models cost, in words.
    usage: Option<String>,
    report: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepEnd {
    /// A called flow's step has the call's id and a slash before its own id.
    id: String,
    number: usize,
    title: String,
    status: Status,
    duration_ms: u64,
    warnings: Vec<String>,
    heal: Option<StepHeal>,
    failure: Option<Failure>,
    /// What hosted models cost, in words.
    usage: Option<String>,
    from_pixels: bool,
    before: Option<Shot>,
    after: Option<Shot>,
    console_errors: Vec<String>,
    failed_requests: Vec<String>,
    /// For a visual check that failed.
    comparison: Option<Box<Comparison>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StepHeal {
    /// It has one if it waits for a review.
    id: Option<String>,
    rung: Rung,
    confidence: f64,
    reasons: Vec<String>,
    proof: Option<String>,
    /// Whether the step then had its recorded outcome.
    confirmed: bool,
    old_selector: String,
    new_selector: String,
    point: Point,
    /// Set if the step succeeded in another way than at recording.
    outcome: Option<NewOutcome>,
}

/// One tool call of the agent, without the tool's result, which can be long.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentAction {
    number: usize,
    title: String,
    reason: String,
    error: Option<String>,
    shot: Option<Shot>,
    usage: Option<Usage>,
    tool: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskEnd {
    status: Ending,
    summary: String,
    failure: Option<Failure>,
    assertion: Option<String>,
    warnings: Vec<String>,
    usage: Usage,
    duration_ms: u64,
    /// The flow that repeats the task, if the agent did anything.
    #[schemars(with = "Option<OpaqueJson>")]
    flow: Option<Flow>,
    /// The page that it ended on.
    url: Option<String>,
    /// How many tool calls it made.
    steps: usize,
}

pub fn run(run: &RunResult) -> RunEnd {
    RunEnd {
        id: run.id.clone(),
        status: run.status,
        duration_ms: run.duration_ms,
        steps: run.steps.iter().map(step).collect(),
        failure: run.failure.clone(),
        usage: run.usage.map(|usage| usage.to_string()),
        report: run.report.as_deref().map(|path| path.display().to_string()),
    }
}

pub fn step(step: &StepResult) -> StepEnd {
    StepEnd {
        id: step.id.clone(),
        number: step.number,
        title: clipped(&step.title),
        status: step.status,
        duration_ms: step.duration_ms,
        warnings: step.warnings.clone(),
        heal: step.heal.as_deref().map(heal),
        failure: step.failure.clone(),
        usage: step.usage.map(|usage| usage.to_string()),
        from_pixels: step.from_pixels,
        before: step.before.clone(),
        after: step.after.clone(),
        console_errors: step.evidence.console_errors.clone(),
        failed_requests: step.evidence.failed_requests.iter().map(ToString::to_string).collect(),
        comparison: step.evidence.comparison.clone(),
    }
}

pub fn action(card: &Card) -> AgentAction {
    let is_done = card.tool == "done" && card.result.is_some();
    AgentAction {
        number: card.number,
        title: if is_done { "Done".to_owned() } else { card.title.clone() },
        reason: card.reason.clone(),
        error: card.error.as_ref().map(|fault| fault.message.clone()),
        shot: card.shot.clone(),
        usage: card.usage,
        tool: card.tool.clone(),
    }
}

pub fn task(TaskResult { report, flow, .. }: &TaskResult) -> TaskEnd {
    TaskEnd {
        status: report.status,
        summary: report.summary.clone(),
        failure: report.failure.clone(),
        assertion: report.assertion.clone(),
        warnings: report.warnings.clone(),
        usage: report.usage,
        duration_ms: report.duration_ms,
        // The first step only opens the page, so a flow with no other step is left out.
        flow: (flow.steps.len() > 1).then(|| flow.clone()),
        url: report.url.clone(),
        steps: report.steps.len(),
    }
}

/// Shortens a step title. A title can be very long, because that of a `fill` step quotes all the typed text.
pub fn clipped(title: &str) -> String {
    abridge(title, LONGEST_TITLE)
}

fn heal(heal: &Heal) -> StepHeal {
    StepHeal {
        id: heal.id.clone(),
        rung: heal.rung,
        confidence: heal.confidence,
        reasons: heal.reasons.clone(),
        proof: heal.proof.clone(),
        confirmed: heal.confirmed,
        old_selector: heal.old.best_selector(),
        new_selector: heal.new.best_selector(),
        point: heal.point,
        outcome: heal.outcome.clone(),
    }
}
