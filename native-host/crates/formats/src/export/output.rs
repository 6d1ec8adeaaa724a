//! What an export is asked for and gives, and writing text into generated code.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Deserialize;
use surefoot_base::files;
use surefoot_base::outcome::Failure;

use crate::file_names::names_a_folder;
use crate::{opened, source};

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum To {
    /// Playwright Test in TypeScript
    #[value(aliases = ["playwright", "playwright-typescript", "typescript", "ts"])]
    PlaywrightTs,
    /// Playwright Test in JavaScript
    #[value(aliases = ["playwright-javascript", "javascript", "js"])]
    PlaywrightJs,
    /// Playwright for pytest
    #[value(aliases = ["playwright-py", "python", "pytest", "py"])]
    PlaywrightPython,
    /// Playwright for JUnit 5
    #[value(aliases = ["java"])]
    PlaywrightJava,
    /// Playwright for NUnit
    #[value(aliases = ["playwright-cs", "csharp", "nunit", "cs"])]
    PlaywrightCsharp,
    /// One JSON file with the flow's pictures, uploads and called flows, for `surefoot import`
    #[value(aliases = ["json", "portable-json"])]
    Portable,
    /// JSON for Chrome DevTools' Recorder and @puppeteer/replay
    #[value(aliases = ["recorder-json", "devtools", "puppeteer"])]
    Recorder,
    /// A workflow that runs the flow, or a folder of them, with Surefoot
    #[value(aliases = ["github", "workflow"])]
    GithubActions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Chromium,
    Firefox,
    Webkit,
}

pub struct Exported {
    pub text: String,
    /// The default file name.
    pub name: String,
    /// Warnings about where the export behaves differently from the flow.
    pub notices: Vec<String>,
}

impl Exported {
    /// Writes the export to the file or folder `out`, and returns the file's path. A file with different content is
    /// replaced only with `force`, and the source file or a flow never is.
    pub fn save(&self, out: &Path, source: &Path, force: bool) -> Result<PathBuf, Failure> {
        let file = if names_a_folder(out) { out.join(&self.name) } else { out.to_owned() };
        if files::is_same_file(&file, source) {
            return Err(Failure::usage(format!("{} is the file that is being exported.", file.display()))
                .with_remedy("Name another file with -o."));
        }
        if file.is_file()
            && source::Source::read(&file).is_ok_and(|old| old.format == opened::Format::Flow && old.flow.is_some())
        {
            return Err(Failure::usage(format!("{} is a flow, and is not overwritten.", file.display()))
                .with_remedy("Name another file with -o."));
        }
        if file.is_file() && !force && !files::read_text(&file).is_ok_and(|old| old.is_empty() || old == self.text) {
            return Err(Failure::usage(format!("{} exists already, with other content.", file.display()))
                .with_remedy("Name another file with -o, or replace this one with --force."));
        }
        files::write_atomically(&file, self.text.as_bytes()).map(|()| file)
    }
}

/// Quotes text as a JSON string, which is also a valid literal in YAML and in every target language.
pub(super) fn quoted(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control() || (c.is_whitespace() && c != ' ') || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    let each = |c: char| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    serde_json::Value::from(text).to_string().chars().map(each).collect()
}

/// Renders a template. Values are not escaped, so anything that comes from a flow must already be quoted.
pub(super) fn fill(template: &str, values: serde_json::Value) -> Result<String, String> {
    let mut environment = minijinja::Environment::new();
    environment.set_undefined_behavior(minijinja::UndefinedBehavior::SemiStrict);
    let filled = environment.render_str(template, minijinja::value::Serde(values));
    filled.map(|text| text + "\n").map_err(|error| format!("the export cannot be made: {error}."))
}
