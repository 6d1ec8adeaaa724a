//! Imports other tools' tests, and portable files, as flow files. Every file is checked before any is written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::Flow;

use crate::file_names::{FLOW_SUFFIX, flow_name, flow_path, flows_folder, has_suffix, names_a_folder};
use crate::opened::Format;
use crate::source::{Source, open, refusal};
use crate::{file_names, opened, portable};

#[derive(Default)]
pub struct Destination<'a> {
    /// The file or folder to write. Beside the source if left out.
    pub out: Option<&'a Path>,
    /// The project's root. A portable file may unpack its files anywhere inside it, not only beside the flow.
    pub root: Option<&'a Path>,
    /// Whether to replace existing files that have different content.
    pub force: bool,
}

/// The result of an import. It has no `Debug`, so that its secrets cannot be printed by accident.
#[derive(Default)]
pub struct Imported {
    /// The file, or the folder of a project with several tests.
    pub place: PathBuf,
    pub flows: Vec<(PathBuf, Flow)>,
    /// Pictures, uploads and called flows.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    pub notices: Vec<String>,
    /// The passwords that were kept out of the flows.
    pub secrets: BTreeMap<String, String>,
}

impl Imported {
    pub fn can_be_learnt(&self) -> bool {
        let mut targets = self.flows.iter().flat_map(|(_, flow)| &flow.steps).filter_map(|step| step.action.target());
        targets.any(|target| target.fingerprint.is_none() && target.pixels.is_none())
    }
}

pub fn import(path: &Path, to: &Destination) -> Result<Imported, Failure> {
    let source = Source::read(path)?;
    if files::real_path(&to.out.map_or_else(|| flow_path(path), Path::to_owned)) == files::real_path(path) {
        return Err(Failure::usage(format!("{} is the file that is being imported.", path.display()))
            .with_remedy("Name another file with -o."));
    }
    write(source, to)?.map_err(|taken| {
        Failure::usage(format!("{} exists already, with other content.", taken.display()))
            .with_remedy("Use that one, import to another place with -o, or replace it with --force.")
    })
}

/// Imports `bytes` as if they were a file at `path`. The inner error is an existing file with different content.
pub fn import_text(path: &Path, bytes: &[u8], to: &Destination) -> Result<Result<Imported, PathBuf>, Failure> {
    write(Source::parse(path, bytes)?, to)
}

fn write(source: Source, to: &Destination) -> Result<Result<Imported, PathBuf>, Failure> {
    let path = source.path;
    let imported = convert(source, to)?;
    let mut pending = Vec::new();
    for (file, flow) in &imported.flows {
        if file.is_dir() {
            return Err(Failure::usage(format!("{} is a folder.", file.display()))
                .with_remedy(format!("Name the file to write, such as {}.", file.join(flow_name(path)).display())));
        }
        flow.check().map_err(|error| refusal(path, &[error]))?;
        if to.force || !file.exists() {
            pending.push((file, flow.to_text().into_bytes()));
        } else if !open(file).is_ok_and(|old| old.format == Format::Flow && old.flow == *flow) {
            return Ok(Err(file.clone()));
        }
    }
    for (file, content) in &imported.files {
        if to.force || !file.exists() {
            pending.push((file, content.clone()));
        } else if !files::read_bytes(file).is_ok_and(|old| old == *content) {
            return Ok(Err(file.clone()));
        }
    }
    pending.iter().try_for_each(|(file, content)| files::write_atomically(file, content))?;
    Ok(Ok(imported))
}

fn convert(source: Source, to: &Destination) -> Result<Imported, Failure> {
    let path = source.path;
    let place = to.out.map_or_else(|| flow_path(path), Path::to_owned);
    match source.format {
        Format::Selenium => convert_project(source, to),
        Format::Portable => {
            let portable = portable::read(source.document).map_err(|error| refusal(path, &[error]))?;
            let files = portable.place(&place, to.root).map_err(|error| refusal(path, &[error]))?;
            Ok(Imported { flows: vec![(place.clone(), portable.flow)], files, place, ..Imported::default() })
        }
        Format::Flow | Format::Recorder => {
            let opened::Opened { flow, secrets, notices, .. } = source.open()?;
            Ok(Imported { flows: vec![(place.clone(), flow)], files: Vec::new(), place, notices, secrets })
        }
    }
}

fn convert_project(source: Source, to: &Destination) -> Result<Imported, Failure> {
    let (path, project) = (source.path, source.convert_project()?);
    let errors = project.errors();
    if !errors.is_empty() {
        return Err(refusal(path, &errors));
    }
    let (secrets, mut notices) = (project.secrets.clone(), project.notices.clone());
    for notice in project.tests.iter().flat_map(|test| &test.notices) {
        notices.extend(Some(notice.clone()).filter(|notice| !notices.contains(notice)));
    }
    let mut flows = project.into_files();
    let place = match to.out {
        out if flows.len() == 1 && !out.is_some_and(names_a_folder) => {
            flows[0].0 = out.map_or_else(|| flow_path(path), Path::to_owned);
            return Ok(Imported { place: flows[0].0.clone(), flows, files: Vec::new(), notices, secrets });
        }
        Some(out) if out.is_file() || (has_suffix(out, FLOW_SUFFIX) && !out.is_dir()) => {
            let folder = out.with_file_name(file_names::stem(out));
            let problem = format!("{} holds {} tests, so it imports to a folder.", path.display(), flows.len());
            return Err(Failure::usage(problem).with_remedy(format!("Name one, such as -o {}.", folder.display())));
        }
        out => out.map_or_else(|| flows_folder(path), Path::to_owned),
    };
    flows.iter_mut().for_each(|(file, _)| *file = place.join(&*file));
    Ok(Imported { place, flows, files: Vec::new(), notices, secrets })
}
