//! The files that hold tests: Surefoot's own flows, and recordings made with other tools.

mod detect;
mod find;
mod gather;
mod recorder;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use surefoot_core::flow::{Flow, FormatError, parse_json};

pub use gather::{Gathered, Test, gather};
pub use recorder::hide_passwords;

use crate::files;
use crate::outcome::Failure;

const FLOW_SUFFIX: &str = ".flow.json";
const MOST_ERRORS_SHOWN: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Flow,
    /// The JSON that Chrome DevTools' Recorder panel exports.
    Recorder,
}

/// A file, read as a flow. It has no `Debug`, so that its secrets cannot be printed by accident.
pub struct Opened {
    pub flow: Flow,
    pub format: Format,
    /// The passwords that stood in a recording, under the names by which `flow` refers to them.
    pub secrets: BTreeMap<String, String>,
}

/// Reads a flow or a recording, whichever the content shows it to be.
pub fn open(path: &Path) -> Result<Opened, Failure> {
    let text = files::read_text(path)?;
    let document = parse_json(&text);
    if has_suffix(path, ".side") || document.as_ref().is_ok_and(detect::is_selenium_project) {
        return Err(Failure::usage(format!("{}: Selenium IDE projects are not supported yet.", path.display()))
            .with_remedy("Record the test again with `surefoot record`. In a folder, move this file out of it."));
    }
    let opened = document.map_err(|error| vec![error]).and_then(|document| match detect::format_of(&document) {
        Format::Flow => match Flow::from_value(document) {
            Ok(flow) => Ok(Opened { flow, format: Format::Flow, secrets: BTreeMap::new() }),
            Err(error) => Err(vec![error]),
        },
        Format::Recorder => recorder::convert(document),
    });
    let mut opened = opened.map_err(|errors| refusal(path, &errors))?;
    if opened.flow.name.trim().is_empty() {
        opened.flow.name = stem(path);
    }
    Ok(opened)
}

/// `open`, for a caller that needs only the flow.
pub fn load(path: &Path) -> Result<Flow, Failure> {
    open(path).map(|opened| opened.flow)
}

/// Writes a flow, unless it could not be read again.
pub fn save(flow: &Flow, path: &Path) -> Result<(), Failure> {
    flow.check().map_err(|error| refusal(path, &[error]))?;
    files::write_atomically(path, flow.to_text().as_bytes())
}

/// Converts `source` into the flow file `out`. Only `force` replaces a file that says something else.
pub fn import(source: &Path, out: &Path, force: bool) -> Result<Flow, Failure> {
    let flow = load(source)?;
    if out.is_dir() {
        return Err(Failure::usage(format!("{} is a folder.", out.display()))
            .with_remedy(format!("Name the file to write, such as {}.", out.join(flow_name(source)).display())));
    }
    if dunce::canonicalize(out).ok() == dunce::canonicalize(source).ok() {
        return Err(Failure::usage(format!("{} is the file that is being imported.", out.display()))
            .with_remedy("Name another file with -o."));
    }
    if out.exists() && !force {
        return match open(out) {
            Ok(old) if old.format == Format::Flow && old.flow == flow => Ok(flow),
            _ => Err(Failure::usage(format!("{} exists already, with other content.", out.display()))
                .with_remedy("Name another file with -o, or replace this one with --force.")),
        };
    }
    save(&flow, out).map(|()| flow)
}

/// `NAME.flow.json` beside `NAME.json`: where the flow made from a recording belongs.
pub fn flow_path(source: &Path) -> PathBuf {
    source.with_file_name(flow_name(source))
}

fn flow_name(source: &Path) -> String {
    stem(source) + FLOW_SUFFIX
}

pub fn stem(path: &Path) -> String {
    let mut name = Path::new(path.file_stem().unwrap_or_default());
    if has_suffix(path, FLOW_SUFFIX) {
        name = Path::new(name.file_stem().unwrap_or_default());
    }
    name.to_string_lossy().into_owned()
}

fn has_suffix(path: &Path, suffix: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().ends_with(suffix))
}

fn refusal(path: &Path, errors: &[FormatError]) -> Failure {
    let mut lines: Vec<_> =
        errors.iter().take(MOST_ERRORS_SHOWN).map(|error| format!("{}: {error}", path.display())).collect();
    if errors.len() > MOST_ERRORS_SHOWN {
        lines.push(format!("And {} more.", errors.len() - MOST_ERRORS_SHOWN));
    }
    Failure::usage(lines.join("\n"))
}
