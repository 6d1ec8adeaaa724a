//! The folder of flows that the side panel, MCP and the server list and save into.

use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use surefoot_base::digest::sha256;
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::Flow;

use crate::file_names::FLOW_SUFFIX;
use crate::{file_names, source};

const UPLOADS: &str = "files";
const MAX_FLOWS: usize = 500;
const DEEPEST_FOLDER: usize = 4;

#[derive(Debug, Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    /// Whether the folder has more than `MAX_FLOWS` flows, so that some are not listed.
    pub truncated: bool,
}

#[derive(Debug, PartialEq)]
pub enum Saved {
    To(PathBuf),
    /// Nothing was written, because a file of this name already exists.
    NameInUse(PathBuf),
    /// Nothing was written, because the file has changed since it was read.
    Changed(PathBuf),
}

/// The flow files in the folder and its subfolders, in order of path. A folder not yet made has none.
pub fn list(folder: &Path) -> Result<Listing, Failure> {
    let mut listing = Listing::default();
    match collect(folder, 0, &mut listing) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(Failure::environment(format!("The flows folder {} cannot be read: {error}.", folder.display()))
                .with_remedy("Check its permissions, or name another with the `flows` setting."))
        }
        _ => Ok(listing),
    }
}

/// Writes the flow to a file named after it.
pub fn save(folder: &Path, flow: &Flow, replace: bool) -> Result<Saved, Failure> {
    let file = file_for(folder, &flow.name)?;
    let _lock = files::lock(&file)?;
    if !replace && file.symlink_metadata().is_ok() {
        return Ok(Saved::NameInUse(file));
    }
    source::save(flow, &file)?;
    Ok(Saved::To(file))
}

pub fn file_for(folder: &Path, name: &str) -> Result<PathBuf, Failure> {
    file_names::slug(name).map(|stem| folder.join(stem + FLOW_SUFFIX)).ok_or_else(|| {
        Failure::usage("A flow's name needs a letter or a digit.").with_remedy("Give it a name such as \"Sign in\".")
    })
}

/// Writes the flow back to the file that it came from. `read` is the file's `stamp` at the time it was read. If the
/// file has changed since, it is overwritten only with `replace`.
pub fn save_again(file: &Path, read: &str, flow: &Flow, replace: bool) -> Result<Saved, Failure> {
    let _lock = files::lock(file)?;
    if !replace && stamp(file) != read {
        return Ok(Saved::Changed(file.to_owned()));
    }
    source::save(flow, file)?;
    Ok(Saved::To(file.to_owned()))
}

/// A flow file that is saved again after each step, for example during a recording.
pub struct AutosavedFlow {
    pub file: PathBuf,
    stamp: String,
    /// A message for the user, set when `save` had to switch to another file.
    pub notice: Option<String>,
}

impl AutosavedFlow {
    pub fn new(file: &Path) -> AutosavedFlow {
        AutosavedFlow { file: file.to_owned(), stamp: stamp(file), notice: None }
    }

    /// Saves the flow. If someone else has changed the file meanwhile, their version is kept and the flow goes to a
    /// numbered file beside it, such as `login-2.flow.json`.
    pub fn save(&mut self, flow: &Flow) -> Result<(), Failure> {
        let _lock = files::lock(&self.file)?;
        if self.file.exists() && stamp(&self.file) != self.stamp {
            let numbered =
                |number| self.file.with_file_name(format!("{}-{number}{FLOW_SUFFIX}", file_names::stem(&self.file)));
            let free = (2..).map(numbered).find(|file| !file.exists()).unwrap_or_default();
            let (old, new) = (self.file.display(), free.display());
            self.notice = Some(format!("{old} was changed by someone else, so the flow goes to {new} instead."));
            self.file = free;
        }
        source::save(flow, &self.file)?;
        self.stamp = sha256(flow.to_text().as_bytes());
        Ok(())
    }
}

/// Returns a hash of the file's content, for detecting changes. The modification time is not reliable: a checkout
/// changes it, and a quick edit may not.
pub fn stamp(file: &Path) -> String {
    sha256(&fs::read(file).unwrap_or_default())
}

/// Deletes a flow's file. What it keeps in `files` stays, because other flows may use that too.
pub fn delete(folder: &Path, file: &Path) -> Result<(), Failure> {
    require_inside(folder, file)?;
    let is_a_flow = file_names::has_suffix(file, FLOW_SUFFIX);
    let removed = if is_a_flow { fs::remove_file(file) } else { Err(ErrorKind::InvalidInput.into()) };
    removed.map_err(|error| Failure::environment(format!("{} cannot be deleted: {error}.", file.display())))
}

/// Deletes a file from the `files` folder beside a flow, along with any folders that this leaves empty.
pub fn remove_upload(folder: &Path, path: &str) {
    let file = folder.join(path);
    if require_inside(&folder.join(UPLOADS), &file).is_ok() && fs::remove_file(&file).is_ok() {
        let _ = file.ancestors().skip(1).take_while(|parent| *parent != folder).try_for_each(fs::remove_dir);
    }
}

pub fn require_inside(folder: &Path, file: &Path) -> Result<(), Failure> {
    match file.strip_prefix(folder) {
        Ok(rest) if rest.components().all(|part| matches!(part, Component::Normal(_))) => Ok(()),
        _ => Err(Failure::usage(format!("{} is not in the flows folder, {}.", file.display(), folder.display()))
            .with_remedy("Move it there, or name its folder with the `flows` setting.")),
    }
}

fn collect(folder: &Path, depth: usize, listing: &mut Listing) -> std::io::Result<()> {
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if depth < DEEPEST_FOLDER && !name.starts_with('.') && name != "node_modules" {
                // An unreadable subfolder should not keep the other flows from being listed.
                let _ = collect(&entry.path(), depth + 1, listing);
            }
        } else if name.ends_with(FLOW_SUFFIX) {
            if listing.files.len() == MAX_FLOWS {
                listing.truncated = true;
                break;
            }
            listing.files.push(entry.path());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_a_plain_file_name() {
        let cases = [
            ("Sign in", Some("sign-in")),
            ("../../etc/passwd", Some("etc-passwd")),
            ("C:\\a: b?*", Some("c-a-b")),
            ("Größe ändern", Some("größe-ändern")),
            ("Order.flow.json", Some("order")),
            ("NUL", Some("nul-flow")),
            ("com1", Some("com1-flow")),
            (" ../ ", None),
        ];
        for (name, expected) in cases {
            assert_eq!(file_names::slug(name).as_deref(), expected, "{name}");
        }
        assert!(file_names::slug(&"𠀀".repeat(500)).unwrap().len() + FLOW_SUFFIX.len() <= 255);
    }

    #[test]
    fn a_listing_stops_at_its_limit_and_says_so() {
        let folder = tempfile::tempdir().unwrap();
        for number in 0..=MAX_FLOWS {
            assert!(!(number == MAX_FLOWS && list(folder.path()).unwrap().truncated));
            fs::write(folder.path().join(format!("{number}{FLOW_SUFFIX}")), "").unwrap();
        }
        let listing = list(folder.path()).unwrap();
        assert_eq!((listing.files.len(), listing.truncated), (MAX_FLOWS, true));
    }
}
