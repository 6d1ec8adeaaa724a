//! Formats results as HTML (for a run or a suite), JUnit XML, HAR, a trace zip and plain text.

pub mod changes;
pub mod har;
pub mod junit;
mod picture;
pub mod suite;
pub mod text;
pub mod trace;
mod view;

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;
use surefoot_base::files;
use surefoot_base::outcome::{Failure, RunResult};

/// Templates whose names end in `.html` or `.xml` escape every value.
const TEMPLATES: [(&str, &str); 6] = [
    ("report.html", include_str!("templates/report.html.jinja")),
    ("suite.html", include_str!("templates/suite.html.jinja")),
    ("run.html", include_str!("templates/run.html.jinja")),
    ("timeline.html", include_str!("templates/timeline.html.jinja")),
    ("parts.html", include_str!("templates/parts.html.jinja")),
    ("junit.xml", include_str!("templates/junit.xml.jinja")),
];

pub const FILE_NAME: &str = "report.html";

/// The reports' style sheets. The binary embeds them, so that editing one does not recompile this crate.
#[derive(Clone, Copy, Default)]
pub struct StyleSheets {
    pub report: &'static str,
    pub suite: &'static str,
}

static STYLE_SHEETS: OnceLock<StyleSheets> = OnceLock::new();

/// Call this once, when the program starts.
pub fn set_style_sheets(style_sheets: StyleSheets) {
    STYLE_SHEETS.get_or_init(|| style_sheets);
}

/// Writes a run's HTML report into its folder and returns the path. The report needs no JavaScript and no network.
pub fn write(run: &RunResult, folder: &Path) -> Result<PathBuf, Failure> {
    let path = folder.join(FILE_NAME);
    files::stream_privately(&path, &mut |file| {
        let mut buffered = BufWriter::new(file);
        fill_into(&mut buffered, "report.html", values_of(run)).and_then(|()| buffered.flush())
    })?;
    Ok(path)
}

pub fn render(run: &RunResult) -> Result<String, Failure> {
    fill("report.html", values_of(run))
}

fn values_of(run: &RunResult) -> impl Serialize {
    BTreeMap::from([("run", view::Run::of(run, &picture::RunFiles::beside()))])
}

fn fill(template: &str, values: impl Serialize) -> Result<String, Failure> {
    let mut text = Vec::new();
    let filled =
        fill_into(&mut text, template, values).and_then(|()| String::from_utf8(text).map_err(io::Error::other));
    filled.map_err(|error| Failure::environment(format!("The report cannot be made: {error}.")))
}

fn fill_into(out: impl Write, template: &str, values: impl Serialize) -> io::Result<()> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let StyleSheets { report, suite } = STYLE_SHEETS.get().copied().unwrap_or_default();
    let mut all = TEMPLATES.into_iter().chain([("report.css", report), ("suite.css", suite)]);
    let added = all.try_for_each(|(name, source)| environment.add_template(name, source));
    let filled =
        added.and_then(|()| environment.get_template(template)?.render_captured_to(Serde(values), out).map(drop));
    // Unwrap I/O errors from the template error, so that a full disk is still reported as a full disk.
    filled.map_err(|error| match error.source().and_then(|cause| cause.downcast_ref::<io::Error>()) {
        Some(cause) => io::Error::new(cause.kind(), cause.to_string()),
        None => io::Error::other(error),
    })
}

/// Returns the folder with a run's files. A run that was refused before its first step has none.
fn folder_of(run: &RunResult) -> Option<&Path> {
    run.report.as_deref()?.parent()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_part_of_a_run_is_shown_and_stays_text() {
        let text = |name: &str| format!("<x-{name} \"'>");
        let shot = |name| {
            let outline = json!({ "x": 1, "y": 2, "width": 3, "height": 4 });
            json!({ "file": text(name), "width": 800, "height": 600, "outline": outline })
        };
        let target = |name: &str| {
            let fingerprint = json!({ "name": text(name), "id": text(&format!("{name}Id")) });
            json!({ "selectors": [{ "css": text(&format!("{name}Css")) }], "fingerprint": fingerprint })
        };
        let step = json!({
            "id": "s1", "number": 1, "title": text("title"), "status": "failed", "durationMs": 61_000,
            "url": text("url"), "selector": text("selector"), "warnings": [text("warning")],
            "before": shot("before"), "after": shot("after"), "consoleErrors": [text("console")],
            "failedRequests": [{ "method": text("method"), "url": text("request"), "error": text("error") }],
            "snapshot": text("snapshot"),
            "comparison": { "baseline": shot("baseline"), "actual": shot("now"), "difference": shot("difference") },
            "heal": {
                "rung": "vision", "confidence": 0.874, "reasons": [text("reason")], "confirmed": false,
                "old": target("old"), "new": target("new"), "point": { "x": 1, "y": 1 }, "oldShot": shot("oldShot"),
                "outcome": { "expected": text("recordedOutcome"), "actual": text("newOutcome"), "id": text("outcomeId") },
            },
            "failure": {
                "kind": "test", "message": text("message"), "sought": text("sought"), "expected": text("expected"),
                "actual": text("actual"), "remedy": text("remedy"),
                "attempts": [{ "rung": "selectors", "proposal": text("proposal"), "refusal": text("refusal") }],
            },
        });
        let run = json!({
            "id": text("id"), "flow": text("flow"), "file": text("file"), "started": "2026-01-02T03:04:05Z",
            "durationMs": 3_900_000, "status": "failed", "failure": Failure::test(text("runFailure")), "steps": [step],
        });

        let html = render(&serde_json::from_value(run.clone()).unwrap()).unwrap();
        assert!(!html.contains("<x-") && !html.contains("\"'>"));
        for part in run.to_string().split("<x-").skip(1) {
            let name = part.split(' ').next().unwrap();
            assert!(html.contains(&format!("&lt;x-{name} ")), "{name} is not shown");
        }
        for words in ["unconfirmed", "Healed by vision, with 87% confidence", "1 min 1 s", "1 h 5 min"] {
            assert!(html.contains(words), "{words} is not shown");
        }
    }
}
