//! A project as its `.side` file has it. Fields that only Selenium IDE's editor uses are ignored.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Deserialize)]
pub struct Project {
    #[serde(default, deserialize_with = "text")]
    pub version: String,
    #[serde(default, deserialize_with = "text")]
    pub url: String,
    pub tests: Vec<Test>,
    #[serde(default)]
    pub suites: Vec<Suite>,
}

#[derive(Deserialize)]
pub struct Test {
    #[serde(default, deserialize_with = "text")]
    pub id: String,
    #[serde(default, deserialize_with = "text")]
    pub name: String,
    pub commands: Vec<Command>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Suite {
    #[serde(default, deserialize_with = "text")]
    pub name: String,
    /// Its tests share one browser and their variables.
    pub persist_session: Option<bool>,
    /// Their ids. The first releases wrote whole tests.
    #[serde(default)]
    pub tests: Vec<Value>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Command {
    #[serde(deserialize_with = "text")]
    pub command: String,
    #[serde(default, deserialize_with = "text")]
    pub target: String,
    #[serde(default, deserialize_with = "text")]
    pub value: String,
    #[serde(default, deserialize_with = "text")]
    pub comment: String,
    #[serde(default)]
    targets: Value,
    #[serde(default)]
    target_fallback: Value,
    #[serde(default)]
    fallback_targets: Value,
    pub skip: Option<bool>,
    pub opens_window: Option<bool>,
    #[serde(default, deserialize_with = "text")]
    pub window_handle_name: String,
}

impl Command {
    pub fn run(test: &str) -> Command {
        Command { command: "run".to_owned(), target: test.to_owned(), ..Command::default() }
    }

    /// The other locators that were recorded for its element. Each is written with the name of its strategy.
    pub fn fallbacks(&self) -> impl Iterator<Item = &str> {
        let lists = [&self.targets, &self.target_fallback, &self.fallback_targets];
        lists.into_iter().filter_map(Value::as_array).flatten().filter_map(|entry| entry.as_str().or(entry[0].as_str()))
    }
}

/// Projects that scripts have written hold numbers and nulls where the IDE writes text.
fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => Ok(text),
        Value::Null => Ok(String::new()),
        Value::Array(_) | Value::Object(_) => Err(serde::de::Error::custom("it should be text in quotes")),
        other => Ok(other.to_string()),
    }
}
