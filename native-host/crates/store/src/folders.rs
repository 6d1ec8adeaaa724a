//! Naming and making the folders that runs are kept in.

use std::path::Path;
use std::{fs, io};

use jiff::Timestamp;
use surefoot_base::outcome::Failure;

/// Returns a new id. Ids sort by the time of their creation.
pub fn new_id() -> String {
    let now = Timestamp::now();
    format!("{}-{:06}-{:04x}", now.strftime("%Y%m%d-%H%M%S"), now.subsec_microsecond(), fastrand::u16(..))
}

pub(crate) fn unwritable(folder: &Path, error: &io::Error) -> Failure {
    Failure::environment(format!("Runs cannot be stored in {}: {error}.", folder.display()))
        .with_remedy("Set SUREFOOT_HOME to a writable folder on a disk with room.")
}

/// Returns the key of a flow file's history. It is the canonical path, so every path or link to the file shares one
/// history.
pub fn file_key(file: &Path) -> String {
    fs::canonicalize(file).as_deref().unwrap_or(file).to_string_lossy().into_owned()
}
