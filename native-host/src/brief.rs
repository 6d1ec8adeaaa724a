//! Summarises run, step and agent results as the JSON that the side panel and the dashboard show.

use serde_json::{Value, json};
use surefoot_core::words::abridge;

use crate::agent::Card;
use crate::heal::IF_THE_ROW_VARIES;
use crate::outcome::{Heal, RunResult, StepResult};
use crate::runs::Performance;

const LONGEST_TITLE: usize = 240;

pub fn step(step: &StepResult) -> Value {
    let remedy = step.failure.as_ref().and_then(|failure| failure.remedy.as_deref());
    json!({
        "id": step.id,
        "number": step.number,
        "title": clipped(step.title.clone()),
        "status": step.status,
        "durationMs": step.duration_ms,
        "warnings": step.warnings,
        "heal": step.heal.as_deref().map(heal),
        "failure": step.failure,
        "isRowRefused": remedy == Some(IF_THE_ROW_VARIES),
        "usage": step.usage.map(|usage| usage.to_string()),
        "fromPixels": step.from_pixels,
        "before": step.before,
        "after": step.after,
        "consoleErrors": step.evidence.console_errors,
        "failedRequests": step.evidence.failed_requests.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "comparison": step.evidence.comparison,
    })
}

pub fn run(run: &RunResult) -> Value {
    json!({
        "id": run.id,
        "status": run.status,
        "durationMs": run.duration_ms,
        "steps": run.steps.iter().map(step).collect::<Vec<_>>(),
        "failure": run.failure,
        "usage": run.usage.map(|usage| usage.to_string()),
        "report": run.report.as_deref().map(|path| path.display().to_string()),
    })
}

/// Summarises one tool call of the agent. The tool's result is left out, because it can be long.
pub fn card(card: &Card) -> Value {
    json!({
        "number": card.number,
        "title": card.result.as_ref().filter(|_| card.tool == "done").map_or(card.title.as_str(), |_| "Done"),
        "reason": card.reason,
        "error": card.error.as_ref().map(|fault| &fault.message),
        "shot": card.shot,
        "usage": card.usage,
    })
}

pub fn end(Performance { report, flow, .. }: &Performance) -> Value {
    json!({
        "status": report.status,
        "summary": report.summary,
        "failure": report.failure,
        "assertion": report.assertion,
        "warnings": report.warnings,
        "usage": report.usage,
        "durationMs": report.duration_ms,
        // The first step only opens the page, so a flow with no other step is left out.
        "flow": Some(flow).filter(|flow| flow.steps.len() > 1),
    })
}

/// Shortens a step title. A title can be very long, because that of a `fill` step quotes all the typed text.
pub fn clipped(title: String) -> String {
    abridge(&title, LONGEST_TITLE)
}

fn heal(heal: &Heal) -> Value {
    json!({
        "id": heal.id,
        "rung": heal.rung,
        "confidence": heal.confidence,
        "reasons": heal.reasons,
        "oldSelector": heal.old.best_selector(),
        "newSelector": heal.new.best_selector(),
        "point": heal.point,
        "outcome": heal.outcome,
    })
}
