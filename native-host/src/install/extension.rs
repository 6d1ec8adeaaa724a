//! Unpacks, checks and removes the extension's folder.

use std::fs;
use std::path::Path;

use serde_json::Value;
use surefoot_base::outcome::Failure;

use super::disk;
use super::plan::Plan;
use crate::assets;

/// Replaces the folder whole, so that no file of an older version stays.
pub fn unpack(plan: &Plan) -> Result<(), Failure> {
    let Plan { scope, folder, extension, .. } = plan;
    let refused = |error| disk::refused(scope, extension, &error);
    let exists = fs::symlink_metadata(extension).is_ok();
    if exists && !is_ours(extension) {
        return Err(Failure::usage(format!(
            "{} is not Surefoot's extension, so it was left alone.",
            extension.display()
        ))
        .with_remedy("Move it away, or set SUREFOOT_HOME to another folder."));
    }
    disk::create_folder(scope, folder)?;
    let work = tempfile::Builder::new().prefix(".surefoot-").tempdir_in(folder).map_err(refused)?;
    let (new, old) = (work.path().join("new"), work.path().join("old"));
    for (name, content) in assets::extension_files() {
        disk::write_file(scope, &new.join(name), content)?;
    }
    if exists {
        fs::rename(extension, &old).map_err(refused)?;
    }
    fs::rename(&new, extension).map_err(|error| {
        // Try to restore the old folder. If that fails too, the next installation creates the folder again.
        let _ = fs::rename(&old, extension);
        refused(error)
    })
}

/// Removes the folder if it is Surefoot's extension, and returns whether it did.
pub fn remove(plan: &Plan) -> Result<bool, Failure> {
    if !is_ours(&plan.extension) {
        return Ok(false);
    }
    fs::remove_dir_all(&plan.extension).map_err(|error| disk::refused(&plan.scope, &plan.extension, &error))?;
    Ok(true)
}

/// The first file that is missing from the folder or differs from this build's.
pub fn stale_file(folder: &Path) -> Option<&'static str> {
    let is_current = |name: &str, content: &[u8]| fs::read(folder.join(name)).is_ok_and(|found| found == content);
    assets::extension_files().find(|(name, content)| !is_current(name, content)).map(|(name, _)| name)
}

/// Returns whether the folder is Surefoot's extension. `SUREFOOT_HOME` may point to a project with an unrelated folder
/// named `extension`.
fn is_ours(folder: &Path) -> bool {
    let manifest = fs::read(folder.join("manifest.json")).ok();
    if let Some(manifest) = manifest.and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok()) {
        return manifest["name"] == "Surefoot";
    }
    // Without a readable manifest, treat the folder as a damaged copy only if all its files are ones that we ship.
    let is_shipped = |entry: fs::DirEntry| assets::extension_files().any(|(name, _)| entry.file_name() == name);
    fs::read_dir(folder).is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(is_shipped)))
}
