//! Reads and writes the settings that the side panel edits, in the home folder's `surefoot.toml`. The rest of that file
//! is preserved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use schemars::JsonSchema;
use serde::Serialize;
use toml_edit::{DocumentMut, Item, Value};

use super::source::{malformed, plain, variable};
use super::{FILE_NAME, parse};
use crate::outcome::Failure;
use crate::settings::Settings;
use crate::{files, settings};

const KEYS: [&str; 5] = ["base_url", "timeout", "screenshots", "test_id_attributes", "flows"];

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    /// The value as it is written in the file, or empty if the file does not set it.
    value: String,
    /// The environment variable or project file that overrides the value.
    overridden_by: Option<String>,
}

pub fn path() -> Result<PathBuf, Failure> {
    Ok(settings::home()?.join(FILE_NAME))
}

/// Returns the editable settings. Their values are not validated, so that the user can see and correct invalid ones.
pub fn read(in_force: Option<&Settings>) -> Result<BTreeMap<&'static str, Setting>, Failure> {
    let file = path()?;
    let own = parse(&file)?;
    let project = in_force.and_then(|settings| settings.files.first()).filter(|first| **first != file);
    let project = project.and_then(|file| Some((file, parse(file).ok()?)));
    let setting = |key: &'static str| {
        let variable = variable(key);
        let by_variable = env::var(&variable).is_ok_and(|text| !text.trim().is_empty()).then_some(variable);
        let by_file = project.as_ref().filter(|(_, document)| spelling(document, key).is_some());
        let value = spelling(&own, key).and_then(|key| own[&key].as_value().map(text)).unwrap_or_default();
        (key, Setting { value, overridden_by: by_variable.or(by_file.map(|(file, _)| file.display().to_string())) })
    };
    Ok(KEYS.map(setting).into())
}

/// Sets these keys. An empty value removes its key. Nothing is written unless all values are valid.
pub fn write(values: &BTreeMap<String, String>) -> Result<(), Failure> {
    let file = path()?;
    let mut document = parse(&file)?;
    for (key, text) in values {
        let (text, written) = (text.trim(), spelling(&document, key).unwrap_or_else(|| key.clone()));
        if text.is_empty() && KEYS.contains(&key.as_str()) {
            document.remove(&written);
            continue;
        }
        let mut value = value(key, text, &file)
            .map_err(|remedy| Failure::usage(format!("`{key}` cannot be \"{text}\": {remedy}.")))?;
        if let Some(old) = document.get(&written).and_then(Item::as_value) {
            value.decor_mut().clone_from(old.decor());
        }
        document[&written] = Item::Value(value);
    }
    files::write_atomically(&file, document.to_string().as_bytes())
}

fn value(key: &str, text: &str, file: &Path) -> Result<Value, String> {
    match key {
        "base_url" => parse::parse_url(text).map(drop)?,
        "timeout" => parse::parse_duration(text).map(drop)?,
        "screenshots" => settings::parse_screenshots(text).map(drop)?,
        "test_id_attributes" => return Ok(parse::parse_names(text)?.into_iter().collect()),
        "flows" if fs::metadata(file.with_file_name("").join(text)).is_ok_and(|found| !found.is_dir()) => {
            return Err("that is a file, so name a folder".to_owned());
        }
        "flows" => {}
        _ => return Err("the panel does not change that setting".to_owned()),
    }
    Ok(text.into())
}

fn parse(file: &Path) -> Result<DocumentMut, Failure> {
    let text = if file.exists() { files::read_text(file)? } else { String::new() };
    text.parse().map_err(|error| malformed(file, error))
}

fn spelling(document: &DocumentMut, key: &str) -> Option<String> {
    document.iter().map(|(written, _)| written.to_owned()).find(|written| plain(written) == key)
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.clone().decorated("", "").to_string(),
    }
}
