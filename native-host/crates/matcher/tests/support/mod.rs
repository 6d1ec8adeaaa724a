//! Reads the captured cases, and says what the matcher makes of one. The tests and the fitting of weights share it.

use std::fs::{self, File};
use std::io::read_to_string;
use std::path::Path;

use flate2::read::GzDecoder;
use serde::Deserialize;
use surefoot_core::probe::{Handle, Snapshot};
use surefoot_core::target::Target;
use surefoot_matcher::{Lookup, Rules};

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    pub expected: Expected,
    pub target: Target,
    pub snapshot: Snapshot,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Expected {
    /// The candidates that the page or the person marks as right, and whether finding one is a heal, if the case says so.
    Found { handles: Vec<Handle>, heals: Option<bool> },
    /// A regular expression for the reason why nothing is accepted.
    Refused { says: String },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Right,
    RefusedNeedlessly,
    Wrong,
}

impl Case {
    pub fn right_handles(&self) -> &[Handle] {
        match &self.expected {
            Expected::Found { handles, .. } => handles,
            Expected::Refused { .. } => &[],
        }
    }

    pub fn verdict(&self, rules: Rules) -> Verdict {
        match Lookup::new(&self.target, &self.snapshot, rules).accepted() {
            Some(found) if self.right_handles().contains(&found.verified.candidate().handle) => Verdict::Right,
            Some(_) => Verdict::Wrong,
            None if self.right_handles().is_empty() => Verdict::Right,
            None => Verdict::RefusedNeedlessly,
        }
    }
}

/// The cases of each file in this folder of `tests`, by the file's name without its extensions.
pub fn read_cases(folder: &str) -> Vec<(String, Vec<Case>)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: &Path| {
        let (name, file) = (path.file_name().unwrap().to_str().unwrap(), File::open(path).unwrap());
        let text = if name.ends_with(".gz") { read_to_string(GzDecoder::new(file)) } else { read_to_string(file) };
        let cases = text.unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        (name.split('.').next().unwrap().to_owned(), cases)
    };
    paths.iter().map(|path| read(path)).collect()
}
