//! Opening and saving a test file.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::flow::{Flow, FormatError, parse_json, read_part};

use crate::file_names::{has_suffix, stem};
use crate::flat_flow::Files;
use crate::opened::{Format, Opened, assign_step_ids};
use crate::selenium::readers::{selenese, ui_vision};
use crate::{detect, foreign, passwords, portable, recorder, selenium};

const MAX_ERRORS_SHOWN: usize = 20;

/// A parsed file and its detected format.
pub(crate) struct Source<'a> {
    pub(crate) path: &'a Path,
    pub(crate) document: Value,
    /// Set if the file parsed directly as a valid flow, in which case `document` is null.
    pub(crate) flow: Option<Flow>,
    /// Set for a relative of Selenium IDE, which has a reader of its own. Then too `document` is null.
    pub(crate) project: Option<selenium::source::Project>,
    pub(crate) format: Format,
}

impl Source<'_> {
    pub(crate) fn read(path: &Path) -> Result<Source<'_>, Failure> {
        Source::parse(path, &files::read_bytes(path)?)
    }

    pub(crate) fn parse<'a>(path: &'a Path, bytes: &[u8]) -> Result<Source<'a>, Failure> {
        let source = |format| Source { path, document: Value::Null, flow: None, project: None, format };
        let of_project = |project: Result<_, FormatError>| match project {
            Ok(project) => Ok(Source { project: Some(project), ..source(Format::Selenium) }),
            Err(error) => Err(refusal(path, &[error])),
        };
        foreign::refuse_binary(path, bytes)?;
        let text = files::text_of(path, bytes)?;
        if let flow @ Some(_) = Flow::parse_sparingly(&text) {
            return Ok(Source { flow, ..source(Format::Flow) });
        }
        if let Some(project) = selenese::read(&text, path) {
            return of_project(project);
        }
        foreign::refuse_text(path, &text)?;
        let document = parse_json(&text).map_err(|error| refusal(path, &[error]))?;
        if ui_vision::is_macro(&document) {
            return of_project(ui_vision::read(document, path));
        }
        foreign::refuse_json(path, &document)?;
        let is_a_project = has_suffix(path, ".side") && document.get("steps").is_none();
        let format = if is_a_project { Format::Selenium } else { detect::format_of(&document) };
        Ok(Source { document, ..source(format) })
    }

    /// Converts a file of the Selenium family to its flows.
    pub(crate) fn convert_project(self) -> Result<selenium::Project, Failure> {
        let project = self.project.map_or_else(|| read_part(self.document), Ok);
        project.and_then(|it| selenium::convert(it, self.path)).map_err(|error| refusal(self.path, &[error]))
    }

    /// Converts the file to a single flow. Fails for a Selenium project, and for a portable file with embedded files.
    pub(crate) fn open(self) -> Result<Opened, Failure> {
        let Source { path, document, flow, format, .. } = self;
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

/// Replaces the passwords in a learnt recording with secrets, and returns the names of the new secrets.
pub fn hide_passwords(flow: &mut Flow) -> Vec<String> {
    let secrets = passwords::extract(flow);
    if !secrets.is_empty() {
        assign_step_ids(flow);
    }
    secrets.into_keys().collect()
}

/// Returns the context for resolving the files that a flow refers to. A recording that is not saved yet (`file` is
/// `None`) is treated as being in the flows folder.
pub fn files_around<'a>(file: Option<&'a Path>, settings: &'a Settings) -> Files<'a> {
    let folder = file.and_then(Path::parent).unwrap_or(&settings.flows);
    let folder = if folder == Path::new("") { Path::new(".") } else { folder };
    Files { file, folder, root: settings.root_of(folder), load: &load }
}

pub(crate) fn refusal(path: &Path, errors: &[FormatError]) -> Failure {
    let mut lines: Vec<_> =
        errors.iter().take(MAX_ERRORS_SHOWN).map(|error| format!("{}: {error}", path.display())).collect();
    if errors.len() > MAX_ERRORS_SHOWN {
        lines.push(format!("And {} more.", errors.len() - MAX_ERRORS_SHOWN));
    }
    Failure::usage(lines.join("\n"))
}
