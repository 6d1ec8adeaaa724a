//! Naming and making the folders that runs are kept in.

use std::fs::DirBuilder;
use std::path::Path;
use std::{fs, io};

use jiff::Timestamp;
use surefoot_base::outcome::Failure;

/// Returns a new id. Ids sort by the time of their creation.
pub fn new_id() -> String {
    let now = Timestamp::now();
    format!("{}-{:06}-{:04x}", now.strftime("%Y%m%d-%H%M%S"), now.subsec_microsecond(), fastrand::u16(..))
}

/// Creates a folder that only its owner can read, because screenshots show the application's data and the machine may
/// have other users. An existing folder keeps its permissions, since `SUREFOOT_HOME` may name one that is not ours to
/// change.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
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
