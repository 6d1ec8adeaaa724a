//! Looks up each setting's text in the environment, or else in the settings files.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use crate::files;
use crate::outcome::Failure;
use crate::secrets::credentials::without_user;

/// The keys of the settings files, such as `vision.model`, each with its text and its file.
pub struct Source {
    unread: BTreeMap<String, (String, PathBuf)>,
    known: Vec<String>,
}

impl Source {
    pub fn read(files: &[PathBuf]) -> Result<Source, Failure> {
        let mut unread = BTreeMap::new();
        for file in files.iter().rev() {
            let table: toml::Table = files::read_text(file)?.parse().map_err(|error| malformed(file, error))?;
            flatten("", table, file, &mut unread);
        }
        Ok(Source { unread, known: Vec::new() })
    }

    /// The text of a setting, and the file that it came from unless the environment set it.
    fn take(&mut self, key: &str) -> Option<(String, Option<PathBuf>)> {
        self.known.push(key.to_owned());
        let in_file = self.unread.remove(key).map(|(text, file)| (text, Some(file)));
        let in_environment = env::var(variable(key)).ok().filter(|text| !text.trim().is_empty());
        in_environment.map(|text| (text, None)).or(in_file)
    }

    pub fn get<T>(&mut self, key: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, Failure> {
        self.get_with_folder(key, |text, _| parse(text))
    }

    /// Like `get`, but `parse` also receives the folder that relative paths in the setting are resolved against.
    pub fn get_with_folder<T>(
        &mut self,
        key: &str,
        parse: impl Fn(&str, &Path) -> Result<T, String>,
    ) -> Result<Option<T>, Failure> {
        let Some((text, file)) = self.take(key) else { return Ok(None) };
        let parsed = parse(text.trim(), file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")));
        let shown = without_user(&text);
        parsed.map(Some).map_err(|remedy| Failure::usage(format!("{} is \"{shown}\": {remedy}.", place(key, file))))
    }

    /// Like `get`, but an error does not quote the value, which may contain a password.
    pub fn private<T>(&mut self, key: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, Failure> {
        self.private_with_folder(key, |text, _| parse(text))
    }

    pub fn private_with_folder<T>(
        &mut self,
        key: &str,
        parse: impl FnOnce(&str, &Path) -> Result<T, String>,
    ) -> Result<Option<T>, Failure> {
        let Some((text, file)) = self.take(key) else { return Ok(None) };
        let parsed = parse(text.trim(), file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")));
        parsed.map(Some).map_err(|remedy| Failure::usage(format!("{}: {remedy}.", place(key, file))))
    }

    /// Returns a path setting. A relative path in a file is resolved against that file's folder, but a bare program
    /// name is left to be looked up in `PATH`.
    pub fn path(&mut self, key: &str) -> Option<PathBuf> {
        self.take(key).map(|(text, file)| resolve(&text, file.as_deref(), key == "ocr.program"))
    }

    /// A list of programs, each a name or a path.
    pub fn programs(&mut self, key: &str) -> Vec<PathBuf> {
        let Some((text, file)) = self.take(key) else { return Vec::new() };
        text.lines().flat_map(split_programs).map(|one| resolve(one, file.as_deref(), true)).collect()
    }

    /// The lists in a table of the settings files, each with its file's folder.
    pub fn lists(&mut self, table: &str) -> BTreeMap<String, (Vec<String>, PathBuf)> {
        self.known.push(format!("{table}.NAME"));
        let prefix = format!("{table}.");
        let own = self.unread.extract_if(.., |key, _| key.starts_with(&prefix));
        own.map(|(key, (text, file))| {
            (key[prefix.len()..].to_owned(), (text.lines().map(str::to_owned).collect(), file.with_file_name("")))
        })
        .collect()
    }

    pub fn refuse_unknown_keys(self) -> Result<(), Failure> {
        let Some((key, (_, file))) = self.unread.first_key_value() else { return Ok(()) };
        Err(Failure::usage(format!("{}: `{key}` is not a setting.", file.display()))
            .with_remedy(format!("The settings are: {}.", self.known.join(", "))))
    }
}

/// Commas part the programs of a list, unless the whole text is the path of one file.
pub(super) fn split_programs(text: &str) -> impl Iterator<Item = &str> {
    let is_one = Path::new(text).is_file();
    text.split(move |letter| letter == ',' && !is_one).map(str::trim).filter(|one| !one.is_empty())
}

fn resolve(text: &str, file: Option<&Path>, is_a_program: bool) -> PathBuf {
    let is_program_name = is_a_program && Path::new(text).components().count() == 1;
    let in_home = Path::new(text).strip_prefix("~").ok().and_then(|it| Some(std::env::home_dir()?.join(it)));
    match file.and_then(Path::parent) {
        _ if in_home.is_some() => in_home.unwrap_or_default(),
        Some(folder) if !is_program_name => folder.join(text),
        _ => text.into(),
    }
}

fn place(key: &str, file: Option<PathBuf>) -> String {
    file.map_or_else(|| variable(key), |file| format!("{}: `{key}`", file.display()))
}

pub(super) fn variable(key: &str) -> String {
    format!("SUREFOOT_{}", key.replace('.', "_").to_uppercase())
}

pub(super) fn malformed(file: &Path, error: impl std::fmt::Display) -> Failure {
    Failure::usage(format!("{}: {error}", file.display())).with_remedy("Correct the file at that place.")
}

/// Normalizes a key, so that a file may write `base_url` as `Base-URL`.
pub(super) fn plain(written: &str) -> String {
    written.to_lowercase().replace('-', "_")
}

fn flatten(prefix: &str, table: toml::Table, file: &Path, into: &mut BTreeMap<String, (String, PathBuf)>) {
    let text = |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    for (key, value) in table {
        let key = format!("{prefix}{}", plain(&key));
        let text = match value {
            toml::Value::Table(inner) => {
                flatten(&format!("{key}."), inner, file, into);
                continue;
            }
            toml::Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join("\n"),
            other => text(&other),
        };
        into.insert(key, (text, file.to_owned()));
    }
}
