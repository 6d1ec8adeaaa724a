//! JUnit XML as CI servers read it: a test case for each flow and row, with Surefire's elements for retries.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use surefoot_base::files;
use surefoot_base::outcome::{CaseResult, Failure, FailureKind, RunResult, SuiteResult};
use surefoot_formats::FLOW_SUFFIX;

use super::{fill, folder_of, text};

/// Writes the XML, and copies the screenshots of failed steps into a folder beside it, where a CI server can collect
/// them. Flows are named from `root`, so that a test has the same name on every machine.
pub fn write(suite: &SuiteResult, root: &Path, file: &Path) -> Result<(), Failure> {
    let folder = files::real_path(file)
        .with_file_name(format!("{}-attachments", file.file_stem().unwrap_or_default().display()));
    // GitLab and Jenkins count an attachment's path from the checkout.
    let checkout =
        ["CI_PROJECT_DIR", "WORKSPACE"].iter().find_map(std::env::var_os).map_or(root.to_owned(), PathBuf::from);
    let attach = |run: &RunResult, shot: &str| {
        let copy = folder.join(format!("{}-{shot}", run.id));
        files::write_privately(&copy, &std::fs::read(folder_of(run)?.join(shot)).ok()?).ok()?;
        Some(slashed(&copy, &files::real_path(&checkout)))
    };
    let files = suite.runs.chunk_by(|a, b| a.run.file == b.run.file).map(|cases| {
        let file = cases[0].run.file.as_deref().unwrap_or(root);
        let mut file_suite = totals(cases, cases.iter().map(|case| case.run.duration_ms).sum());
        let name = slashed(file, root);
        (file_suite["class"], file_suite["name"]) = (class_name(&name).into(), name.into());
        file_suite["timestamp"] = cases[0].run.started.strftime("%Y-%m-%dT%H:%M:%S").to_string().into();
        file_suite["cases"] = cases.iter().map(|case| test_case(case, &attach)).collect();
        file_suite
    });
    let values = json!({ "all": totals(&suite.runs, suite.duration_ms), "suites": files.collect::<Vec<_>>() });
    // XML does not allow these characters, even escaped.
    let is_forbidden = |c: char| (c < ' ' && !"\n\t".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
    files::write_privately(file, (fill("junit.xml", values)?.replace(is_forbidden, "\u{fffd}") + "\n").as_bytes())
}

fn slashed(file: &Path, from: &Path) -> String {
    file.strip_prefix(from).unwrap_or(file).to_string_lossy().replace('\\', "/")
}

/// Jenkins takes what follows the last dot for the class, and the rest for its package.
fn class_name(path: &str) -> String {
    let stem = path.strip_suffix(FLOW_SUFFIX).or(path.rsplit_once('.').map(|(stem, _)| stem)).unwrap_or(path);
    stem.trim_start_matches('/').replace('.', "_").replace('/', ".")
}

fn totals(cases: &[CaseResult], ms: u64) -> Value {
    let count = |kind| cases.iter().filter(|case| kind_of(&case.run) == Some(kind)).count();
    json!({ "tests": cases.len(), "failures": count("Failure"), "errors": count("Error"), "time": seconds(ms) })
}

fn test_case(case: &CaseResult, attach: &impl Fn(&RunResult, &str) -> Option<String>) -> Value {
    let run = &case.run;
    let retry = if case.flaky { "flaky" } else { "rerun" };
    let earlier = case.earlier.iter().filter_map(|run| fault(run, format!("{retry}{}", kind_of(run)?)));
    let shots = run.steps.iter().filter(|step| step.failure.is_some()).flat_map(|step| &step.after);
    let attachments = shots.filter_map(|shot| Some(format!("[[ATTACHMENT|{}]]", attach(run, &shot.file)?)));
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
