//! Reads and writes test files: Surefoot's own flows, and recordings made with other tools.

pub mod base_url;
pub mod browser_options;
mod detect;
pub mod export;
mod file_names;
mod find;
pub mod flat_flow;
mod foreign;
mod gather;
mod import;
pub mod library;
mod opened;
mod passwords;
pub mod portable;
mod recorder;
mod selenium;
mod source;
pub mod variables;

use std::path::Path;

use serde_json::Value;
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Flow, read_part};

pub use file_names::{FLOW_SUFFIX, flow_path, has_suffix, slug, stem};
pub use gather::{Filter, Gathered, Test, gather};
pub use import::{Destination, Imported, import, import_text};
pub use opened::{Format, Opened, assign_step_ids};
pub use source::{files_around, hide_passwords, load, open, save, update};

use source::Source;

/// Refuses to write `output` over one of the `others` that the command uses, or over any test.
pub fn check_output<'a>(output: &Path, mut others: impl Iterator<Item = &'a Path>) -> Result<(), Failure> {
    let is_a_test = || {
        let is_read_as_one = Source::read(output)
            .is_ok_and(|it| it.flow.is_some() || it.project.is_some() || it.document["steps"].is_array());
        is_read_as_one
            || [FLOW_SUFFIX, ".portable.json", ".side", ".krecorder"].iter().any(|suffix| has_suffix(output, suffix))
    };
    let problem = if others.any(|other| files::is_same_file(output, other)) {
        "this command also uses it for something else"
    } else if output.is_file() && is_a_test() {
        "it holds a test"
    } else {
        return Ok(());
    };
    Err(Failure::usage(format!("{} is not overwritten, because {problem}.", output.display()))
        .with_remedy("Give the option a file of its own."))
}

pub fn convert_as_any(document: Value) -> Vec<Flow> {
    let path = Path::new("input.side");
    let sources = [read_part(document.clone()), selenium::readers::ui_vision::read_alone(document.clone(), path)];
    let projects = sources.into_iter().flatten().flat_map(|source| selenium::convert(source, path));
    let tests =
        projects.filter(|it| it.errors().is_empty()).flat_map(|project| project.into_files()).map(|(_, flow)| flow);
    let recording = recorder::convert(document.clone()).map(|opened| opened.flow);
    tests.chain(recording).chain(portable::read(document).map(|portable| portable.flow)).collect()
}
