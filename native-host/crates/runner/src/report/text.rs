//! Results as plain lines, for a terminal, a log or a JUnit file.

use surefoot_base::outcome::{Failure, NewOutcome, RunResult, Rung, Status, StepResult};

const UNCONFIRMED: &str =
    "The heal is unconfirmed: the step was not seen to have its recorded effect. Check that this is the same control.";

/// Formats a failure with all its details. Lines after the first start with `indent`.
pub fn explain(failure: &Failure, indent: &str) -> String {
    let details = [("sought", &failure.sought), ("expected", &failure.expected), ("actual", &failure.actual)];
    let details = details.into_iter().filter_map(|(label, text)| Some(format!("{label}: {}", text.as_ref()?)));
    let attempts = failure.attempts.iter().map(|attempt| match attempt.proposal.as_str() {
        "" => format!("{}: {}", attempt.rung.word(), attempt.refusal),
        proposal => format!("{}: {proposal}: {}", attempt.rung.word(), attempt.refusal),
    });
    let lines = [failure.message.clone()].into_iter().chain(details).chain(attempts).chain(failure.remedy.clone());
    lines.collect::<Vec<_>>().join(&format!("\n{indent}"))
}

/// Formats a step's result: one line, followed by the details of any heal, warning or failure.
pub fn step_lines(step: &StepResult) -> String {
    const INDENT: &str = "               ";
    let how = if step.from_pixels { " (pixels only)" } else { "" };
    let mut lines = vec![format!("  {:<7} {:>3}. {}{how}", step.status.word(), step.number, step.title)];
    if let Some(heal) = step.heal.as_ref().filter(|heal| heal.rung != Rung::Outcome) {
        let (rung, percent) = (heal.rung.made_by(), heal.confidence * 100.0);
        lines.push(format!("now {} (by {rung}, {percent:.0}%): {}", heal.new.describe(), heal.reasons.join("; ")));
        if !heal.confirmed {
            lines.push(UNCONFIRMED.to_owned());
        } else if step.failure.is_none() && heal.rung != Rung::Baseline {
            lines.push(surefoot_base::outcome::describe_proof(heal.proof.as_deref()));
        }
    }
    if let Some(NewOutcome { expected, actual, .. }) = step.heal.as_ref().and_then(|heal| heal.outcome.as_ref()) {
        lines.extend([
            "It succeeded in another way.".into(),
            format!("expected: {expected}"),
            format!("actual: {actual}"),
        ]);
    }
    lines.extend(step.usage.iter().map(ToString::to_string));
    lines.extend(step.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.extend(step.failure.iter().map(|failure| explain(failure, INDENT)));
    // Console errors and failed requests are printed only for a failed step. The HTML report has them for every step.
    if step.failure.is_some() {
        let first_line = |error: &String| format!("console: {}", error.lines().next().unwrap_or_default());
        lines.extend(step.evidence.console_errors.iter().map(first_line));
        lines.extend(step.evidence.failed_requests.iter().map(|request| format!("request: {request}")));
    }
    lines.join(&format!("\n{INDENT}"))
}

/// How a run ended, and where its report is.
pub fn run_summary(run: &RunResult) -> String {
    let counts = [Status::Passed, Status::Healed, Status::Failed, Status::Skipped].into_iter().filter_map(|status| {
        let count = run.steps.iter().filter(|step| step.status == status).count();
        (count > 0).then(|| format!("{count} {}", status.word()))
    });
    let (counts, seconds) = (counts.collect::<Vec<_>>().join(", "), run.duration_ms as f64 / 1000.0);
    let steps = if counts.is_empty() { String::new() } else { format!(" (steps: {counts})") };
    let took = if seconds < 60.0 { format!("{seconds:.1} s") } else { super::view::duration(run.duration_ms) };
    let mut lines = vec![format!("  {} in {took}{steps}", run.status.word().to_uppercase())];
    lines.extend(run.usage.iter().map(ToString::to_string));
    lines.extend(run.failure.iter().map(|failure| explain(failure, "  ")));
    lines.extend(run.report.iter().map(|report| format!("Report: {}", report.display())));
    lines.join("\n  ")
}
