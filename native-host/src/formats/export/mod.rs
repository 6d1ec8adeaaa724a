//! Exports a flow for another tool or another machine. A step with no equivalent in the target format is an error.

mod flatten;
mod playwright;
mod recorder;
mod workflow;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Deserialize;
use surefoot_core::flow::Flow;

use super::{Filter, files_around, gather, portable, refusal, slug};
use crate::files;
use crate::outcome::Failure;
use crate::replay::Files;
use crate::settings::Settings;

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

/// Exports the test at `path`. `folder` is where the export will be saved; paths in the export are relative to it.
pub fn export(
    path: &Path,
    to: To,
    engine: Option<Engine>,
    folder: &Path,
    settings: &Settings,
) -> Result<Exported, Failure> {
    let language = playwright::language(to);
    if engine.is_some() && language.is_none() {
        return Err(Failure::usage("Only the Playwright exports take a browser.").with_remedy("Leave --browser out."));
    }
    let mut tests = gather(&[path.to_owned()], &Filter::default(), false)?.tests;
    if to == To::GithubActions {
        return workflow::write(path, &tests, settings);
    }
    let Some(test) = tests.pop().filter(|_| tests.is_empty() && !path.is_dir()) else {
        let remedy = if path.is_dir() { "Name a flow in it." } else { "Import it, and export its flows one by one." };
        return Err(Failure::usage(format!("{}: this is not a single test.", path.display())).with_remedy(remedy));
    };
    let (flow, around): (Flow, Files) = (test.opened.flow, files_around(Some(path), settings));
    let stem = slug(&flow.name).unwrap_or_else(|| "flow".to_owned());
    let placed = |failure: Failure| failure.at(path.display());
    if to == To::Portable {
        let text = portable::write(&flow, &around).map_err(placed)?;
        return Ok(Exported { text, name: format!("{stem}.portable.json"), notices: Vec::new() });
    }
    let flat = flatten::flatten(&flow, &around, settings).map_err(placed)?;
    let written = match language {
        Some(language) => playwright::write(&flat, language, engine, folder),
        None => recorder::write(&flat).map(|text| Exported {
            text,
            name: format!("{stem}.recorder.json"),
            notices: Vec::new(),
        }),
    };
    written.map_err(|errors| refusal(path, &errors))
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
            && super::Source::read(&file).is_ok_and(|old| old.format == super::Format::Flow && old.flow.is_some())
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

pub fn names_a_folder(out: &Path) -> bool {
    out.is_dir() || out.to_string_lossy().ends_with(['/', '\\'])
}

/// Quotes text as a JSON string, which is also a valid literal in YAML and in every target language.
fn quoted(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control() || (c.is_whitespace() && c != ' ') || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    let each = |c: char| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    serde_json::Value::from(text).to_string().chars().map(each).collect()
}

/// Renders a template. Values are not escaped, so anything that comes from a flow must already be quoted.
fn fill(template: &str, values: serde_json::Value) -> Result<String, String> {
    let mut environment = minijinja::Environment::new();
    environment.set_undefined_behavior(minijinja::UndefinedBehavior::SemiStrict);
    let filled = environment.render_str(template, minijinja::value::Serde(values));
    filled.map(|text| text + "\n").map_err(|error| format!("the export cannot be made: {error}."))
}
