//! The file that holds a saved sign-in.

use std::path::{Path, PathBuf};

use surefoot_core::flow::parse_json;

use super::{SignIn, Tabs};
use crate::files;
use crate::outcome::Failure;

pub fn load(path: &Path) -> Result<SignIn, Failure> {
    let refuse = |problem: String| {
        Failure::usage(format!("{}: {problem}", path.display()))
            .with_remedy("Save the sign-in again with --save-state.")
    };
    let document = parse_json(&files::read_text(path)?).map_err(|error| refuse(error.to_string()))?;
    read(document).map_err(refuse)
}

pub fn read(document: serde_json::Value) -> Result<SignIn, String> {
    // The parser's own message would quote the value, which is as good as a password.
    let state: SignIn = serde_path_to_error::deserialize(document)
        .map_err(|error| format!("it is not a saved sign-in: see `{}`.", error.path()))?;
    match state.odd_origin() {
        Some(index) => Err(format!("`origins[{index}].origin` must be like https://example.com.")),
        None => Ok(state),
    }
}

pub async fn save(tabs: &Tabs, path: &Path) -> Result<(), Failure> {
    files::write_privately(path, format!("{:#}\n", serde_json::json!(tabs.sign_in().await?)).as_bytes())
}

/// Refuses a path that holds anything but an older sign-in, before the run and not after it.
pub fn check_place(path: &Path) -> Result<PathBuf, Failure> {
    if path.metadata().is_ok_and(|file| file.len() > 0) && load(path).is_err() {
        return Err(Failure::usage(format!("{} exists, and is not a saved sign-in.", path.display()))
            .with_remedy("Name another file with --save-state."));
    }
    Ok(path.to_owned())
}
