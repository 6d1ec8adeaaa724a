//! The MCP tools that list, run and save flows. They can access only flows inside the flows folder.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use surefoot_agent::tools::registry::{Kind, Parameter, may, must};
use surefoot_agent::tools::{Arguments, Code, Fault};
use surefoot_base::files;
use surefoot_base::outcome::Status;
use surefoot_core::flow::{Flow, Step};
use surefoot_driver::Browser;
use surefoot_formats::library;
use surefoot_runner::report::text;
use surefoot_runner::runs;
use surefoot_runner::runs::RunSpec;
use surefoot_runner::suite::parse_variable;

use super::setup::Setup;

pub const LIST: &str = "list_flows";
pub const RUN: &str = "run_flow";
pub const SAVE: &str = "save_flow";

pub const TOOLS: [(&str, &str, &[Parameter]); 3] = [
    (LIST, "List the saved flows.", &[]),
    (
        RUN,
        "Replay a saved flow in a browser context of its own. It needs no model, and asks nothing.",
        &[
            must("flow", Kind::Text, "Its `file` or its `name`, as list_flows gives them."),
            may("variables", Kind::Text, "NAME=VALUE, one on each line."),
        ],
    ),
    (
        SAVE,
        "Save the steps of this task, or of the one that has just ended, as a self-healing flow.",
        &[
            must("name", Kind::Text, "Its file is named after it."),
            may("replace", Kind::Flag, "Replace a flow of that name."),
        ],
    ),
];

pub fn arguments(tool: &str, given: &Map<String, Value>) -> Result<Arguments, Fault> {
    Arguments::read(TOOLS.iter().find(|(name, ..)| *name == tool).map_or(&[], |(.., parameters)| parameters), given)
}

pub fn list(setup: &Setup) -> Result<Value, Fault> {
    let folder = &setup.runner.settings.flows;
    let listing = library::list(folder)?;
    let each =
        listing.files.iter().map(|file| match (files::relative_path(folder, file), surefoot_formats::load(file)) {
            (file, Ok(flow)) => {
                json!({ "file": file, "name": flow.name, "steps": flow.steps.len(), "tags": flow.tags })
            }
            (file, Err(failure)) => json!({ "file": file, "error": failure.message }),
        });
    Ok(json!({ "folder": folder, "flows": each.collect::<Value>(), "truncated": listing.truncated }))
}

pub fn save(setup: &Setup, steps: &[Step], arguments: &Arguments) -> Result<Value, Fault> {
    if steps.is_empty() {
        return Err(Fault::new(Code::NotFound, "No step has been taken yet.", "Do the task first."));
    }
    let mut flow = Flow { name: arguments.given("name").trim().to_owned(), ..setup.task.flow(steps) };
    let file = library::file_for(&setup.runner.settings.flows, &flow.name)?;
    // Refuse a symlink, because writing through it could change a file outside the folder.
    if file.is_symlink() || (file.exists() && !arguments.is_on("replace")) {
        return Err(Fault::new(
            Code::BadArguments,
            format!("{} exists already.", file.display()),
            "Give another name, or `replace`.",
        ));
    }
    runs::save_with_pictures(&mut flow, &mut library::AutosavedFlow::new(&file))?;
    Ok(json!({ "file": file, "steps": flow.steps.iter().map(Step::describe).collect::<Value>() }))
}

pub fn job(setup: &Setup, arguments: &Arguments) -> Result<RunSpec, Fault> {
    let (folder, wanted) = (&setup.runner.settings.flows, arguments.given("flow").trim());
    let listed = library::list(folder)?.files;
    let is_named =
        |file: &&PathBuf| surefoot_formats::load(file).is_ok_and(|flow| flow.name.eq_ignore_ascii_case(wanted));
    let file = listed.iter().find(|file| **file == folder.join(wanted)).or_else(|| listed.iter().find(is_named));
    let file =
        file.ok_or_else(|| Fault::new(Code::NotFound, format!("There is no flow {wanted:?}."), "Call list_flows."))?;
    let mut job = RunSpec {
        agent_controls: setup.agent_controls.clone(),
        ..RunSpec::new(surefoot_formats::load(file)?, Some(file.clone()))
    };
    let variables = arguments.given("variables").lines().map(parse_variable);
    job.row.variables = variables
        .collect::<Result<_, _>>()
        .map_err(|remedy| Fault::bad_arguments(format!("`variables`: {remedy}.")))?;
    Ok(job)
}

/// Runs a flow. A failed run is returned as an error, with the same text that the terminal would show.
pub async fn run(setup: &Setup, browser: Option<&Browser>, job: &RunSpec) -> Result<Value, Fault> {
    let run = setup.runner.run(browser, job, &|_| {}).await;
    let lines: Vec<String> = run.steps.iter().map(text::step_lines).chain([text::run_summary(&run)]).collect();
    if run.status == Status::Failed {
        return Err(Fault::new(Code::AssertionFailed, lines.join("\n"), "Tell the user which step failed, and why."));
    }
    Ok(
        json!({ "status": run.status, "durationMs": run.duration_ms, "usage": run.usage, "report": run.report, "log": lines.join("\n") }),
    )
}
