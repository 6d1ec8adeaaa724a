//! Reads and writes test files: Surefoot's own flows, and recordings made with other tools.

mod detect;
pub mod export;
mod find;
mod gather;
mod import;
mod passwords;
pub mod portable;
mod recorder;
mod selenium;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use surefoot_core::flow::{Flow, FormatError, StepIds, parse_json};

pub use gather::{Filter, Gathered, Test, gather};
pub use import::{Destination, Imported, import, import_text};

use crate::files;
use crate::outcome::Failure;
use crate::replay::Files;
use crate::settings::Settings;

pub const FLOW_SUFFIX: &str = ".flow.json";
const MOST_ERRORS_SHOWN: usize = 20;
const FILE_IS_NEEDED: &str = "Only the name of the file to upload was recorded. Put the file beside the test.";
/// In characters. Even at four bytes a character, a file name fits the 255 bytes that file systems allow.
const LONGEST_STEM: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Flow,
    /// The JSON that Chrome DevTools' Recorder panel exports.
    Recorder,
    /// A Selenium IDE project, which may hold many tests.
    Selenium,
    /// A single file that bundles a flow with the files that it needs.
    Portable,
}

/// A test, read as a flow. It has no `Debug`, so that its secrets cannot be printed by accident.
pub struct Opened {
    pub flow: Flow,
    pub format: Format,
    /// The passwords found in a recording, keyed by the secret names that `flow` uses for them.
    pub secrets: BTreeMap<String, String>,
    /// Warnings about where the flow behaves differently from its source.
    pub notices: Vec<String>,
}

/// A parsed file and its detected format.
struct Source<'a> {
    path: &'a Path,
    document: Value,
    /// Set if the file parsed directly as a valid flow, in which case `document` is null.
    flow: Option<Flow>,
    format: Format,
}

impl Source<'_> {
    fn read(path: &Path) -> Result<Source<'_>, Failure> {
        Source::parse(path, &files::read_text(path)?)
    }

    fn parse<'a>(path: &'a Path, text: &str) -> Result<Source<'a>, Failure> {
        if let flow @ Some(_) = Flow::parse_sparingly(text) {
            return Ok(Source { path, document: Value::Null, flow, format: Format::Flow });
        }
        let document = parse_json(text).map_err(|error| refusal(path, &[error]))?;
        let is_a_project = has_suffix(path, ".side") && document.get("steps").is_none();
        let format = if is_a_project { Format::Selenium } else { detect::format_of(&document) };
        Ok(Source { path, document, flow: None, format })
    }

    /// Converts the file to a single flow. Fails for a Selenium project, and for a portable file with embedded files.
    fn open(self) -> Result<Opened, Failure> {
        let Source { path, document, flow, format } = self;
        let plain = |flow| Opened { flow, format, secrets: BTreeMap::new(), notices: Vec::new() };
        let opened = match format {
            Format::Flow => flow.map_or_else(|| Flow::from_value(document), Ok).map(plain).map_err(|error| vec![error]),
            Format::Recorder => recorder::convert(document),
            Format::Portable | Format::Selenium => match portable::read(document) {
                Ok(portable) if portable.files.is_empty() => Ok(plain(portable.flow)),
                Err(error) if format == Format::Portable => Err(vec![error]),
                _ => {
                    return Err(Failure::usage(format!("{}: this file holds more than one flow can.", path.display()))
                        .with_remedy(format!("Convert it first: surefoot import {}", path.display())));
                }
            },
        };
        let mut opened = opened.map_err(|errors| refusal(path, &errors))?;
        if opened.flow.name.trim().is_empty() {
            opened.flow.name = stem(path);
        }
        Ok(opened)
    }
}

/// Reads a flow or a recording, whichever the content shows it to be.
pub fn open(path: &Path) -> Result<Opened, Failure> {
    Source::read(path)?.open()
}

/// `open`, for a caller that needs only the flow.
pub fn load(path: &Path) -> Result<Flow, Failure> {
    open(path).map(|opened| opened.flow)
}

/// Validates a flow and writes it. An invalid flow is refused, because it could not be loaded again.
pub fn save(flow: &Flow, path: &Path) -> Result<(), Failure> {
    flow.check().map_err(|error| refusal(path, &[error]))?;
    files::write_atomically(path, flow.to_text().as_bytes())
}

/// Reloads the flow under a lock, applies `edit` and saves it. Nothing is written if `edit` fails or changes nothing.
pub fn update<T>(path: &Path, edit: impl FnOnce(&mut Flow) -> Result<T, Failure>) -> Result<T, Failure> {
    let _lock = files::lock(path)?;
    let old = load(path)?;
    let mut flow = old.clone();
    let outcome = edit(&mut flow)?;
    if flow != old {
        save(&flow, path)?;
    }
    Ok(outcome)
}

/// Refuses to write `output` over one of the `others` that the command uses, or over any test.
pub fn check_output<'a>(output: &Path, mut others: impl Iterator<Item = &'a Path>) -> Result<(), Failure> {
    let is_a_test = || {
        let is_read_as_one = Source::read(output).is_ok_and(|it| it.flow.is_some() || it.document["steps"].is_array());
        is_read_as_one || [FLOW_SUFFIX, ".portable.json", ".side"].iter().any(|suffix| has_suffix(output, suffix))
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

/// Replaces the passwords in a learnt recording with secrets, and returns the names of the new secrets.
pub fn hide_passwords(flow: &mut Flow) -> Vec<String> {
    let secrets = passwords::extract(flow);
    if !secrets.is_empty() {
        give_ids(flow);
    }
    secrets.into_keys().collect()
}

/// Returns the context for resolving the files that a flow refers to. A recording that is not saved yet (`file` is
/// `None`) is treated as being in the flows folder.
pub fn files_around<'a>(file: Option<&'a Path>, settings: &'a Settings) -> Files<'a> {
    let folder = file.and_then(Path::parent).unwrap_or(&settings.flows);
    let folder = if folder == Path::new("") { Path::new(".") } else { folder };
    Files { file, folder, root: settings.root_of(folder), load }
}

/// Gives every step an id. Ids are digests of the steps, so call this only after the passwords have been removed.
pub fn give_ids(flow: &mut Flow) {
    let mut ids = StepIds::default();
    for step in &mut flow.steps {
        step.id = ids.next(&step.action);
    }
}

/// Returns the file name from `C:\fakepath\NAME`. Browsers give a file input that value, so other recorders store it.
fn chosen_file(value: &str) -> Option<&str> {
    value.strip_prefix("C:\\fakepath\\")
}

/// Returns the default path for the flow made from a recording: `NAME.flow.json` beside `NAME.json`.
pub fn flow_path(source: &Path) -> PathBuf {
    source.with_file_name(flow_name(source))
}

fn flow_name(source: &Path) -> String {
    stem(source) + FLOW_SUFFIX
}

pub fn stem(path: &Path) -> String {
    let mut name = Path::new(path.file_stem().unwrap_or_default());
    if has_suffix(path, FLOW_SUFFIX) || has_suffix(path, ".portable.json") {
        name = Path::new(name.file_stem().unwrap_or_default());
    }
    name.to_string_lossy().into_owned()
}

/// Turns a name into lower-case words joined by hyphens, which is safe in every file system and shell.
pub fn slug(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let words =
        name.trim_end_matches(FLOW_SUFFIX).split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem: String = words.collect::<Vec<_>>().join("-").chars().take(LONGEST_STEM).collect();
    match stem.trim_end_matches('-') {
        "" => None,
        stem if is_windows_device(stem) => Some(format!("{stem}-flow")),
        stem => Some(stem.to_owned()),
    }
}

fn is_windows_device(stem: &str) -> bool {
    matches!(stem, "con" | "prn" | "aux" | "nul") || matches!(stem.strip_suffix(char::is_numeric), Some("com" | "lpt"))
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

#[cfg(any(test, fuzzing))]
pub fn convert_as_any(document: Value) -> Vec<Flow> {
    let project = selenium::convert(document.clone(), Path::new("input.side")).ok().filter(|it| it.errors().is_empty());
    let tests = project.into_iter().flat_map(|project| project.into_files()).map(|(_, flow)| flow);
    let recording = recorder::convert(document.clone()).map(|opened| opened.flow);
    tests.chain(recording).chain(portable::read(document).map(|portable| portable.flow)).collect()
}
