//! Finds the tests among files and folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use surefoot_base::files::real_path;
use surefoot_base::outcome::Failure;

use crate::detect;
use crate::file_names::{FLOW_SUFFIX, flows_folder, has_suffix, stem};
use crate::source::Source;

const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

/// Returns the given files, and the tests under each given folder in name order, without duplicates. A test that cannot
/// be read is listed too, so that opening it reports the error.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let mut in_suites = BTreeSet::new();
        let mut below = search(path, &mut BTreeSet::new(), &mut in_suites)?;
        below.retain(|file| !in_suites.contains(&real_path(file)));
        if below.is_empty() {
            return Err(Failure::usage(format!("{}: there are no flows in this folder.", path.display()))
                .with_remedy("A flow is a file named NAME.flow.json, or a test saved by DevTools Recorder, Selenium IDE, Katalon Recorder or UI.Vision."));
        }
        found.extend(below);
    }
    let mut seen = BTreeSet::new();
    found.retain(|file| seen.insert(real_path(file)));
    if found.is_empty() {
        return Err(Failure::usage("No flows were named.").with_remedy("Name a flow file, or a folder of them."));
    }
    Ok(found)
}

/// Adds to `in_suites` the test cases that Selenese suites link to. They run as a part of their suite.
fn search(
    folder: &Path,
    visited: &mut BTreeSet<PathBuf>,
    in_suites: &mut BTreeSet<PathBuf>,
) -> Result<Vec<PathBuf>, Failure> {
    let real = real_path(folder);
    // Skip a symbolic link to a visited folder or its ancestor: it would loop, or reach files that were not asked for.
    if visited.range(real.clone()..).next().is_some_and(|seen| seen.starts_with(&real)) {
        return Ok(Vec::new());
    }
    visited.insert(real);
    let entries = entries(folder).map_err(|error| {
        Failure::usage(format!("{}: this folder cannot be read: {error}.", folder.display()))
            .with_remedy("Check its permissions, or name the flows one by one.")
    })?;
    let is_flow = |path: &Path| has_suffix(path, FLOW_SUFFIX);
    let converted: BTreeSet<_> =
        entries.iter().filter(|path| is_flow(path)).map(|path| stem(path).to_lowercase()).collect();
    let holds_flows = |folder: &Path| self::entries(folder).is_ok_and(|inside| inside.iter().any(|it| is_flow(it)));
    let is_converted = |path: &Path| {
        // A lone test becomes a file, so a folder of the same name says nothing about it.
        let may_become_a_folder = || {
            has_suffix(path, ".side")
                || Source::read(path).is_ok_and(|it| it.project.is_some_and(|it| it.tests.len() > 1))
        };
        converted.contains(&stem(path).to_lowercase()) || (holds_flows(&flows_folder(path)) && may_become_a_folder())
    };
    let mut found = Vec::new();
    for path in &entries {
        if path.is_dir() {
            if !SKIPPED_FOLDERS.iter().any(|name| path.ends_with(name)) {
                found.extend(search(path, visited, in_suites)?);
            }
        } else if is_flow(path) {
            found.push(path.clone());
        } else if let Some(cases) = foreign_test(path) {
            if !is_converted(path) {
                found.push(path.clone());
            }
            in_suites.extend(cases);
        }
    }
    Ok(found)
}

/// If the file is another tool's test, returns the test cases that it links to.
fn foreign_test(path: &Path) -> Option<Vec<PathBuf>> {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        _ if !path.is_file() => None,
        "side" | "krecorder" => Some(Vec::new()),
        "json" => detect::is_json_test(path).then(Vec::new),
        // The old Selenium IDE adds no extension to the name that is typed.
        "html" | "htm" | "xhtml" | "" => detect::html_test(path),
        _ => None,
    }
}

/// Lists a folder in sorted order, without hidden entries.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORDING: &str = r#"{"title": "t", "steps": [{"type": "navigate", "url": "https://example.com/"}]}"#;

    fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        folder
    }

    fn names(root: &Path, paths: &[&str]) -> Vec<String> {
        let found = find(&paths.iter().map(|path| root.join(path)).collect::<Vec<_>>()).unwrap();
        found.iter().map(|path| path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/")).collect()
    }

    #[test]
    fn a_folder_gives_its_tests_in_order_and_nothing_else() {
        let folder = folder_with(&[
            ("b/deep/LOUD.FLOW.JSON", ""),
            ("a.flow.json", ""),
            ("a.json", RECORDING),
            ("c.json", RECORDING),
            ("cut.json", &RECORDING[..60]),
            ("old.side", "{}"),
            ("package.json", r#"{"name": "app", "version": "1.0.0"}"#),
            ("recipe.json", r#"{"title": "Tea", "steps": [{"type": "boil"}]}"#),
            ("nested.json", &format!(r#"{{"title": "t", "fixture": {RECORDING}}}"#)),
            ("tsconfig.json", "// not JSON"),
            ("._a.flow.json", ""),
            (".git/x.flow.json", ""),
            ("node_modules/x.flow.json", ""),
            ("target/x.flow.json", ""),
        ]);
        let all = ["a.flow.json", "b/deep/LOUD.FLOW.JSON", "c.json", "cut.json", "old.side"];
        assert_eq!(names(folder.path(), &[""]), all);
        let named = names(folder.path(), &["package.json", "target", "b", "b/deep"]);
        assert_eq!(named, ["package.json", "target/x.flow.json", "b/deep/LOUD.FLOW.JSON"]);
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_but_not_back_up() {
        let folder = folder_with(&[("suite/a.flow.json", ""), ("shared/b.flow.json", ""), ("c.flow.json", "")]);
        for (link, to) in [("suite/loop", "."), ("suite/up", ".."), ("suite/more", "../shared"), ("suite/x", "x")] {
            std::os::unix::fs::symlink(to, folder.path().join(link)).unwrap();
        }
        assert_eq!(names(folder.path(), &["suite"]), ["suite/a.flow.json", "suite/more/b.flow.json"]);
    }

    #[test]
    fn a_folder_without_flows_is_an_error() {
        let folder = folder_with(&[("notes.json", "{}")]);
        assert!(find(&[folder.path().to_owned()]).unwrap_err().message.contains("no flows"));
    }
}
