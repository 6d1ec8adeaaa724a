//! Exports a flow for another tool or another machine. A step with no equivalent in the target format is an error.

mod flatten;
mod output;
mod playwright;
mod recorder;
mod workflow;

use std::path::Path;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::flow::{BrowserOptions, Flow};

pub use crate::file_names::names_a_folder;
pub use output::{Engine, Exported, To};

use super::{Filter, gather, portable};
use crate::browser_options;
use crate::file_names::slug;
use crate::flat_flow::Files;
use crate::source::{files_around, refusal};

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
    let (mut flow, around): (Flow, Files) = (test.opened.flow, files_around(Some(path), settings));
    browser_options::move_credentials(&mut flow);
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
            notices: Vec::from_iter((flat.browser_options != BrowserOptions::default()).then(|| {
                "A DevTools recording has no place for the browser's options, such as a sign-in or a permission."
                    .to_owned()
            })),
        }),
    };
    written.map_err(|errors| refusal(path, &errors))
}
