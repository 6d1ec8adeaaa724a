//! Reads and writes portable files: one JSON file with a flow, its pictures, its uploads and the flows that it calls.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use surefoot_base::files::{self, real_path};
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, CheckAction, ControlAction, Flow, FormatError, InputAction, parse_json, read_part};

use crate::flat_flow::Files;

const VERSION: u32 = 1;
/// The limit on embedded files. After base64 encoding, the result still fits Surefoot's limit for reading a file.
const MAX_MIB: usize = 45;

pub struct Portable {
    pub flow: Flow,
    /// The contents of the embedded files, by path relative to the flow's folder.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// Returns the JSON text of a portable file for the flow.
pub fn write(flow: &Flow, around: &Files) -> Result<String, Failure> {
    let (mut files, mut size) = (BTreeMap::new(), 0);
    each_file(flow, &mut |path, is_optional| {
        let file = match around.find(path, around.folder) {
            Err(_) if is_optional => return Ok(None),
            file => file.map_err(|problem| {
                Failure::usage(problem)
                    .with_remedy("To travel with a flow, a file needs a path from the flow's own folder.")
            })?,
        };
        let content = files::read_bytes(&file)?;
        size += content.len();
        if size > MAX_MIB << 20 {
            return Err(Failure::usage(format!("A portable file holds at most {MAX_MIB} MiB of files."))
                .with_remedy("Pass the flow on with its folder instead."));
        }
        files.insert(path.to_owned(), BASE64_STANDARD.encode(&content));
        Ok(Some(content))
    })?;
    Ok(format!("{:#}\n", json!({ "surefootPortable": VERSION, "flow": flow, "files": files })))
}

pub fn read(document: Value) -> Result<Portable, FormatError> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields, rename_all = "camelCase")]
    struct Written {
        #[serde(rename = "surefootPortable")]
        _version: u32,
        flow: Value,
        #[serde(default)]
        files: BTreeMap<String, String>,
    }
    if document["surefootPortable"].as_u64().is_some_and(|version| version != u64::from(VERSION)) {
        return Err(FormatError::new("surefootPortable", "this version is not known. Update Surefoot."));
    }
    let Written { flow, files: written, .. } = read_part(document)?;
    let (flow, mut files) = (Flow::from_value(flow)?, BTreeMap::new());
    // Only files that the flow refers to are extracted, so a portable file cannot smuggle others into a project.
    each_file(&flow, &mut |path, is_optional| {
        let fault = |problem| FormatError::new("files", format!("{path} is {problem}. Export the flow again."));
        let content = match written.get(path) {
            None if is_optional => return Ok(None),
            text => BASE64_STANDARD.decode(text.ok_or_else(|| fault("missing"))?).map_err(|_| fault("damaged"))?,
        };
        files.insert(path.to_owned(), content.clone());
        Ok(Some(content))
    })?;
    Ok(Portable { flow, files })
}

impl Portable {
    /// Returns each file's destination and content if the flow is written to `out`. Refuses hidden files, settings
    /// files, and paths outside both the flow's folder and `root`.
    pub fn place(&self, out: &Path, root: Option<&Path>) -> Result<Vec<(PathBuf, Vec<u8>)>, FormatError> {
        let folder = real_path(out.parent().unwrap_or(out));
        let allowed = [Some(folder.clone()), root.map(real_path)];
        let place = |(path, content): (&String, &Vec<u8>)| {
            let file = real_path(&folder.join(path));
            let is_plain = |part: &str| part == ".." || !(part.starts_with('.') || part.contains(':'));
            let problem = if !path.split('/').all(is_plain) || path.to_lowercase().ends_with("surefoot.toml") {
                "would be a hidden file or a settings file. Unpack the flow by hand if you trust it"
            } else if !allowed.iter().flatten().any(|folder| file.starts_with(folder)) {
                "would land outside the project. Import into a subfolder with -o"
            } else {
                return Ok((file, content.clone()));
            };
            Err(FormatError::new("files", format!("{path} {problem}.")))
        };
        self.files.iter().map(place).collect()
    }
}

/// Calls `read` once for each file that the flow and its called flows need. It gets the path relative to the flow's
/// folder, and whether the file is optional.
fn each_file<E>(flow: &Flow, read: &mut impl FnMut(&str, bool) -> Result<Option<Vec<u8>>, E>) -> Result<(), E> {
    let (mut pending, mut seen) = (vec![(String::new(), flow.clone())], std::collections::BTreeSet::new());
    while let Some((folder, flow)) = pending.pop() {
        for action in flow.steps.iter().map(|step| &step.action) {
            let own: &[String] = match action {
                Action::Control(ControlAction::Call { flow: file, .. }) => std::slice::from_ref(file),
                Action::Check(CheckAction::AssertScreenshot { baseline, .. }) => {
                    &surefoot_core::flow::baselines(baseline)
                }
                Action::Input(InputAction::Upload { files, .. }) => files,
                _ => &[],
            };
            let shown = action.target().map(|target| &target.picture).filter(|path| path.ends_with(".jpg"));
            for written in own.iter().chain(action.pictures()).chain(shown) {
                let path = join(&folder, written);
                if !seen.insert(path.clone()) {
                    continue;
                }
                let is_a_baseline = matches!(action, Action::Check(CheckAction::AssertScreenshot { .. }));
                let content = read(&path, is_a_baseline || Some(written) == shown)?;
                // A called flow that cannot be parsed is not searched. The error is reported when it is run.
                let called = content
                    .filter(|_| matches!(action, Action::Control(ControlAction::Call { .. })))
                    .and_then(|content| {
                        Flow::from_value(parse_json(&files::text_of(Path::new(&path), &content).ok()?).ok()?).ok()
                    });
                pending.extend(called.map(|called| (join(&path, ".."), called)));
            }
        }
    }
    Ok(())
}

/// Joins and normalises a path, so that it has no `.` and has `..` only at its start.
fn join(folder: &str, path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])).filter(|part| !["", "."].contains(part)) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}
