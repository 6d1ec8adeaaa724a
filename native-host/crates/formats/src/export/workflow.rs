//! Exports a GitHub Actions workflow that runs flows with Surefoot.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_base::{files, secrets};

use super::super::Test;
use super::output::{Exported, fill, quoted};
use crate::file_names::{slug, stem};
use crate::flat_flow;
use crate::source::files_around;

pub fn write(path: &Path, tests: &[Test], settings: &Settings) -> Result<Exported, Failure> {
    let (mut names, mut needs_ocr) = (BTreeSet::new(), false);
    for Test { opened, file, .. } in tests {
        if opened.flow.screen.as_deref() == Some("desktop") {
            return Err(Failure::usage(format!(
                "{}: it needs a desktop, and GitHub's runners have none.",
                file.display()
            ))
            .with_remedy("Export a folder without it, or run it over VNC."));
        }
        let around = files_around(Some(file), settings);
        let needed = flat_flow::secrets_in_force(&opened.flow, &around, settings)
            .into_iter()
            .chain(opened.flow.screen_secret.clone());
        // Passwords stored in a recording are left out: an unset repository secret would override them with "".
        names.extend(needed.filter(|name| !opened.secrets.contains_key(name)).map(|name| secrets::variable(&name)));
        needs_ocr |= flat_flow::all_steps(&opened.flow, &around)
            .iter()
            .flat_map(|step| step.action.targets())
            .any(|it| it.pixels.is_some());
    }
    let (real, project) = (files::real_path(path), files::real_path(&settings.root));
    let project = if real.starts_with(&project) { project } else { real.parent().unwrap_or(&real).to_owned() };
    let repository = project.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&project);
    let relative = |path: &Path, from: &Path| {
        let path = path.strip_prefix(from).unwrap_or(path).to_string_lossy().replace('\\', "/");
        // GitHub evaluates `${{ }}` even inside quotes, so it is escaped.
        quoted(&format!("./{path}").trim_end_matches('/').replace("${{", "${{ '${{' }}"))
    };
    let name = if let [test] = tests { test.opened.flow.name.clone() } else { stem(&real) };
    let values = json!({
        "name": quoted(&format!("Surefoot: {}", name.replace("${{", "{{"))),
        "flows": relative(&real, &project),
        "project": relative(&project, repository),
        "secrets": names,
        "needs_ocr": needs_ocr,
    });
    let secrets = names.iter().map(|name| format!("Add the secret {name} to the repository."));
    let source = "Set the repository's variable SUREFOOT_REPOSITORY to the OWNER/NAME that holds Surefoot's source.";
    Ok(Exported {
        text: fill(include_str!("workflow.yml.jinja"), values).map_err(Failure::environment)?,
        name: format!("surefoot-{}.yml", slug(&name).unwrap_or_else(|| "flows".to_owned())),
        notices: [source.to_owned()].into_iter().chain(secrets).collect(),
    })
}
