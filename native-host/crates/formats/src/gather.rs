//! Loads and filters the tests named on the command line, ready to run.

use std::path::{Path, PathBuf};

use surefoot_base::outcome::Failure;
use surefoot_core::flow::Flow;

use crate::file_names::flow_path;
use crate::find::find;
use crate::opened::{Format, Opened};
use crate::source::{Source, refusal};
use crate::{Destination, import, selenium};

#[derive(Default)]
pub struct Gathered {
    pub tests: Vec<Test>,
    /// Messages for the user about the files, such as which tests were skipped.
    pub notices: Vec<String>,
}

/// A loaded test. One file may hold several, as a Selenium IDE project does.
pub struct Test {
    pub opened: Opened,
    pub file: PathBuf,
    /// When learning, the flow file to write.
    pub out: Option<PathBuf>,
}

/// Selects flows by tag and name. Matching ignores case, and an empty list imposes no condition.
#[derive(Default)]
pub struct Filter {
    /// A flow must have at least one of these tags.
    pub tags: Vec<String>,
    pub excluded_tags: Vec<String>,
    /// A flow's name must contain at least one of these.
    pub names: Vec<String>,
}

impl Filter {
    fn admits(&self, flow: &Flow) -> bool {
        let has = |tag: &String| flow.tags.iter().any(|own| own.to_lowercase() == tag.to_lowercase());
        let is_called = |part: &String| flow.name.to_lowercase().contains(&part.to_lowercase());
        (self.tags.is_empty() || self.tags.iter().any(has))
            && !self.excluded_tags.iter().any(has)
            && (self.names.is_empty() || self.names.iter().any(is_called))
    }

    fn names_in_full(&self, flow: &Flow) -> bool {
        self.names.iter().any(|name| name.to_lowercase() == flow.name.to_lowercase())
    }
}

/// Loads the tests under `paths`. Every file is validated before any flow runs, so a typo cannot stop a suite halfway.
pub fn gather(paths: &[PathBuf], filter: &Filter, is_learning: bool) -> Result<Gathered, Failure> {
    let mut gathered = Gathered::default();
    for file in find(paths)? {
        let source = Source::read(&file)?;
        match source.format {
            Format::Selenium if is_learning => {
                let imported = import(&file, &Destination::default())?;
                gathered.notices.extend(imported.notices.iter().map(|notice| format!("{}: {notice}", file.display())));
                for (file, flow) in imported.flows {
                    if gathered.takes(&flow, &file, filter, false) {
                        let secrets = imported.secrets.clone();
                        let opened = Opened { flow, format: Format::Flow, secrets, notices: Vec::new() };
                        gathered.tests.push(Test { opened, out: Some(file.clone()), file });
                    }
                }
            }
            Format::Selenium => {
                let project = source.convert_project()?;
                gathered.notices.extend(project.notices.iter().map(|notice| format!("{}: {notice}", file.display())));
                let mut errors = Vec::new();
                for selenium::Converted { flow, errors: own, notices, .. } in project.tests {
                    if gathered.takes(&flow, &file, filter, false) {
                        errors.extend(own.into_iter().filter(|error| !errors.contains(error)).collect::<Vec<_>>());
                        let secrets = project.secrets.clone();
                        gathered.add(Opened { flow, format: Format::Selenium, secrets, notices }, &file, None);
                    }
                }
                if !errors.is_empty() {
                    return Err(refusal(&file, &errors));
                }
            }
            _ => {
                let opened = source.open()?;
                if gathered.takes(&opened.flow, &file, filter, paths.contains(&file)) {
                    let out = is_learning.then(|| learnt_file(&file, opened.format)).transpose()?;
                    gathered.add(opened, &file, out);
                }
            }
        }
    }
    Ok(gathered)
}

impl Gathered {
    fn takes(&mut self, flow: &Flow, file: &Path, filter: &Filter, is_named: bool) -> bool {
        let skip = flow.skip.as_ref().filter(|_| !is_named && !filter.names_in_full(flow));
        if let Some(why) = skip.filter(|_| filter.admits(flow)) {
            self.notices.push(format!("{}: \"{}\" is passed over. {why}", file.display(), flow.name));
        }
        skip.is_none() && filter.admits(flow)
    }

    fn add(&mut self, opened: Opened, file: &Path, out: Option<PathBuf>) {
        self.notices.extend(opened.notices.iter().map(|notice| format!("{}: {notice}", file.display())));
        self.tests.push(Test { opened, file: file.to_owned(), out });
    }
}

fn learnt_file(file: &Path, format: Format) -> Result<PathBuf, Failure> {
    match flow_path(file) {
        _ if format == Format::Flow => Ok(file.to_owned()),
        out if out.exists() => {
            Err(Failure::usage(format!("{}: learning it would replace {}.", file.display(), out.display()))
                .with_remedy("Learn that flow instead, or move it away first."))
        }
        out => Ok(out),
    }
}
