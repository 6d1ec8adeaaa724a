//! The HTML report of one run. It needs no script and no network, only the pictures beside it.

mod changes;
mod picture;
mod view;

use std::path::{Path, PathBuf};

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};

use crate::files;
use crate::outcome::{Failure, RunResult};

/// Templates whose names end in `.html` escape every value.
const TEMPLATES: [(&str, &str); 3] = [
    ("report.html", include_str!("templates/report.html.jinja")),
    ("parts.html", include_str!("templates/parts.html.jinja")),
    ("report.css", include_str!("templates/report.css")),
];

/// Writes `report.html` into the run's folder, and returns its path.
pub fn write(run: &RunResult, folder: &Path) -> Result<PathBuf, Failure> {
    let html = render(run).map_err(|error| Failure::environment(format!("The report cannot be made: {error}.")))?;
    let path = folder.join("report.html");
    files::write_atomically(&path, html.as_bytes())?;
    Ok(path)
}

fn render(run: &RunResult) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    environment.get_template("report.html")?.render(Serde(view::Run::of(run)))
}
