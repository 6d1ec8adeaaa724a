//! Writes an installation's files with the permissions that its users need.

use std::path::Path;
use std::{fs, io};

use surefoot_base::files;
use surefoot_base::outcome::Failure;

use super::plan::Scope;

/// Creates the folder and whichever of its parents are missing.
pub fn create_folder(scope: &Scope, folder: &Path) -> Result<(), Failure> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    fs::create_dir_all(folder).map_err(|error| refused(scope, folder, &error))?;
    missing.into_iter().try_for_each(|folder| share(scope, folder, 0o755))
}

pub fn write_file(scope: &Scope, file: &Path, content: &[u8]) -> Result<(), Failure> {
    create_folder(scope, file.parent().unwrap_or(file))?;
    files::write_atomically(file, content).map_err(|failure| failure.with_remedy(remedy(scope)))?;
    share(scope, file, 0o644)
}

pub fn write_program(scope: &Scope, file: &Path, content: &[u8]) -> Result<(), Failure> {
    // Windows neither replaces nor deletes a program that runs, but lets it be renamed.
    let old = file.with_extension("old");
    let _ = fs::remove_file(&old);
    let is_moved = cfg!(windows) && fs::rename(file, &old).is_ok();
    write_file(scope, file, content).inspect_err(|_| drop(is_moved.then(|| fs::rename(&old, file))))?;
    let _ = fs::remove_file(&old);
    set_mode(file, 0o755).map_err(|error| refused(scope, file, &error))
}

/// Removes the file, and returns whether it existed.
pub fn remove_file(scope: &Scope, file: &Path) -> Result<bool, Failure> {
    match fs::remove_file(file) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(refused(scope, file, &error)),
    }
}

pub fn refused(scope: &Scope, place: &Path, error: &io::Error) -> Failure {
    Failure::environment(format!("{} cannot be changed: {error}.", place.display())).with_remedy(remedy(scope))
}

pub fn remedy(scope: &Scope) -> &'static str {
    match scope {
        Scope::System { root: None } => "Run this as an administrator, or leave out --system to act for yourself only.",
        _ => "Check that the folder is writable and that the disk has room.",
    }
}

/// Sets the permissions in a system-wide installation, where an administrator's strict umask would lock users out.
fn share(scope: &Scope, path: &Path, mode: u32) -> Result<(), Failure> {
    if scope.is_system() { set_mode(path, mode).map_err(|error| refused(scope, path, &error)) } else { Ok(()) }
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

/// On Windows a file inherits its folder's permissions.
#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}
