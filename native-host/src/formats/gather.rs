//! The tests that a command names, ready to run.

use std::path::{Path, PathBuf};

use super::find::find;
use super::{Format, Opened, flow_path, open};
use crate::outcome::Failure;

#[derive(Default)]
pub struct Gathered {
    pub tests: Vec<Test>,
    /// What the user should know of the files, such as which tests were passed over.
    pub notices: Vec<String>,
}

/// Several may come from one file.
pub struct Test {
    pub opened: Opened,
    pub file: PathBuf,
    /// When learning, the flow file to write.
    pub out: Option<PathBuf>,
}

/// Every file is checked before any flow runs, so a typing error costs no half-done suite.
pub fn gather(paths: &[PathBuf], is_learning: bool) -> Result<Gathered, Failure> {
    let mut gathered = Gathered::default();
    for file in find(paths)? {
        let opened = open(&file)?;
        match &opened.flow.skip {
            Some(why) if !paths.contains(&file) => {
                gathered.notices.push(format!("{} is passed over: {why}", file.display()))
            }
            _ => {
                let out = is_learning.then(|| learnt_file(&file, opened.format)).transpose()?;
                gathered.tests.push(Test { opened, file, out });
            }
        }
    }
    Ok(gathered)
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
