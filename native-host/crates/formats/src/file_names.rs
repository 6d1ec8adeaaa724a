//! The names of flow files.

use std::path::{Path, PathBuf};

pub const FLOW_SUFFIX: &str = ".flow.json";

/// In characters. Even at four bytes a character, a file name fits the 255 bytes that file systems allow.
const LONGEST_STEM: usize = 60;

/// Returns the default path for the flow made from a recording: `NAME.flow.json` beside `NAME.json`.
pub fn flow_path(source: &Path) -> PathBuf {
    source.with_file_name(flow_name(source))
}

/// Returns the default folder for the flows made from a file with several tests: `NAME` beside `NAME.side`.
pub(crate) fn flows_folder(source: &Path) -> PathBuf {
    // The old Selenium IDE saves suites without an extension, so the file itself may have that name.
    if source.extension().is_some() {
        source.with_extension("")
    } else {
        source.with_file_name(stem(source) + "-flows")
    }
}

pub(crate) fn flow_name(source: &Path) -> String {
    stem(source) + FLOW_SUFFIX
}

pub fn stem(path: &Path) -> String {
    let mut name = Path::new(path.file_stem().unwrap_or_default());
    if has_suffix(path, FLOW_SUFFIX) || has_suffix(path, ".portable.json") {
        name = Path::new(name.file_stem().unwrap_or_default());
    }
    name.to_string_lossy().into_owned()
}

/// Turns a name into lower-case words joined by hyphens, which is safe in every file system and shell.
pub fn slug(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let words =
        name.trim_end_matches(FLOW_SUFFIX).split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem: String = words.collect::<Vec<_>>().join("-").chars().take(LONGEST_STEM).collect();
    match stem.trim_end_matches('-') {
        "" => None,
        stem if is_windows_device(stem) => Some(format!("{stem}-flow")),
        stem => Some(stem.to_owned()),
    }
}

fn is_windows_device(stem: &str) -> bool {
    matches!(stem, "con" | "prn" | "aux" | "nul") || matches!(stem.strip_suffix(char::is_numeric), Some("com" | "lpt"))
}

pub fn has_suffix(path: &Path, suffix: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().ends_with(suffix))
}

pub fn names_a_folder(out: &Path) -> bool {
    out.is_dir() || out.to_string_lossy().ends_with(['/', '\\'])
}
