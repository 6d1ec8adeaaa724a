//! JUnit XML as CI servers read it: a test case for each flow and row, with Surefire's elements for retries.

use std::path::Path;

use serde_json::{Value, json};
use surefoot_base::outcome::{CaseResult, Failure, FailureKind, RunResult, SuiteResult};

use super::{fill, folder_of, text};

/// Renders the XML. File paths are made relative to `root`, so that a test has the same name on every machine.
pub fn render(suite: &SuiteResult, root: &Path) -> Result<String, Failure> {
    let files = suite.runs.chunk_by(|a, b| a.run.file == b.run.file).map(|cases| {
        let file = cases[0].run.file.as_deref().unwrap_or(root);
        let mut file_suite = totals(cases, cases.iter().map(|case| case.run.duration_ms).sum());
        file_suite["name"] = file.strip_prefix(root).unwrap_or(file).to_string_lossy().replace('\\', "/").into();
        file_suite["timestamp"] = cases[0].run.started.strftime("%Y-%m-%dT%H:%M:%S").to_string().into();
        file_suite["cases"] = cases.iter().map(test_case).collect();
        file_suite
    });
    let values = json!({ "all": totals(&suite.runs, suite.duration_ms), "suites": files.collect::<Vec<_>>() });
    // XML does not allow these characters, even escaped.
    let is_forbidden = |c: char| (c < ' ' && !"\n\t".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
    Ok(fill("junit.xml", values)?.replace(is_forbidden, "\u{fffd}") + "\n")
}

fn totals(cases: &[CaseResult], ms: u64) -> Value {
    let count = |kind| cases.iter().filter(|case| kind_of(&case.run) == Some(kind)).count();
    json!({ "tests": cases.len(), "failures": count("Failure"), "errors": count("Error"), "time": seconds(ms) })
}

fn test_case(case: &CaseResult) -> Value {
    let run = &case.run;
    let retry = if case.flaky { "flaky" } else { "rerun" };
    let earlier = case.earlier.iter().filter_map(|run| fault(run, format!("{retry}{}", kind_of(run)?)));
    let shots = run.steps.iter().filter(|step| step.failure.is_some()).flat_map(|step| &step.after);
    let attachments =
        shots.filter_map(|shot| Some(format!("[[ATTACHMENT|{}]]", folder_of(run)?.join(&shot.file).display())));
    let lines = run.steps.iter().map(text::step_lines).chain([text::run_summary(run)]).chain(attachments);
    json!({
        "name": run.flow,
        "time": seconds(run.duration_ms),
        "outcome": case.word(),
        "tags": case.tags,
        "fault": kind_of(run).and_then(|kind| fault(run, kind.to_lowercase())),
        "earlier": earlier.collect::<Vec<_>>(),
        "output": lines.collect::<Vec<_>>().join("\n"),
    })
}

fn fault(run: &RunResult, element: String) -> Option<Value> {
    let (failure, step) = (run.first_failure()?, run.steps.iter().find(|step| step.failure.is_some()));
    let place = step.map(|step| format!("Step {}, {}: ", step.number, step.title)).unwrap_or_default();
    // A run that `--strict` failed has no failed step, so list the healed steps as the cause.
    let healed = run.steps.iter().filter(|it| step.is_none() && it.heal.is_some()).map(text::step_lines);
    let details = [text::explain(failure, "")].into_iter().chain(healed).collect::<Vec<_>>().join("\n");
    let message = place + &failure.message;
    Some(json!({ "element": element, "type": failure.kind, "message": message, "details": details }))
}

/// Returns the JUnit category: "Failure" if the application is at fault, "Error" for any other failure.
fn kind_of(run: &RunResult) -> Option<&'static str> {
    run.first_failure().map(|failure| if failure.kind == FailureKind::Test { "Failure" } else { "Error" })
}

fn seconds(ms: u64) -> String {
    format!("{:.3}", ms as f64 / 1000.0)
}
