//! Reads a UI.Vision macro, with the macros that it runs.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use surefoot_base::files;
use surefoot_core::flow::{FormatError, parse_json, read_part};

use super::first_origin;
use crate::file_names::stem;
use crate::selenium::source::{Command, Dialect, Project, Test, text};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Macro {
    #[serde(default, deserialize_with = "text")]
    name: String,
    commands: Vec<MacroCommand>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct MacroCommand {
    #[serde(deserialize_with = "text")]
    command: String,
    #[serde(default, deserialize_with = "text")]
    target: String,
    #[serde(default, deserialize_with = "text")]
    value: String,
    #[serde(default, deserialize_with = "text")]
    description: String,
    #[serde(default, alias = "targetOptions")]
    targets: Option<Vec<String>>,
}

pub fn is_macro(document: &Value) -> bool {
    document.get("Commands").is_some() && document.get("steps").is_none()
}

pub fn read(document: Value, path: &Path) -> Result<Project, FormatError> {
    let mut project = read_alone(document, path)?;
    let (mut paths, mut next) = (vec![files::real_path(path)], 0);
    // The list grows as the macros that are run are found.
    while let Some(caller) = paths.get(next).cloned() {
        let mut called = Vec::new();
        for command in project.tests[next].commands.iter_mut().filter(|it| it.command.eq_ignore_ascii_case("run")) {
            let Some(file) = macro_file(&caller, &command.target) else { continue };
            if !paths.contains(&file) {
                let in_file = |error: String| FormatError::new("", format!("the macro {}: {error}", command.target));
                let text = files::read_text(&file).map_err(|failure| in_file(failure.message))?;
                let test = parse_json(&text).and_then(|document| test(document, &file));
                called.push(test.map_err(|error| in_file(error.to_string()))?);
                paths.push(file.clone());
            }
            command.target = file.display().to_string();
        }
        project.tests.extend(called);
        next += 1;
    }
    Ok(project)
}

/// Like `read`, but it opens no other file.
pub fn read_alone(document: Value, path: &Path) -> Result<Project, FormatError> {
    let tests = vec![test(document, path)?];
    if tests[0].commands.is_empty() {
        return Err(FormatError::new("Commands", "the macro has no commands. Record some, and export it again."));
    }
    Ok(Project { dialect: Dialect::UiVision, url: first_origin(&tests), tests, ..Project::default() })
}

fn test(document: Value, path: &Path) -> Result<Test, FormatError> {
    let Macro { name, commands } = read_part(document)?;
    let commands = commands.into_iter().map(|MacroCommand { command, target, value, description, targets }| {
        // The list stays as it was recorded when the target is edited, and may then be that of another element.
        let targets = targets.filter(|all| all.contains(&target)).into();
        Command {
            command: command.trim().to_owned(),
            target,
            value,
            comment: description,
            targets,
            ..Command::default()
        }
    });
    let name = if name.trim().is_empty() { stem(path) } else { name };
    Ok(Test { id: files::real_path(path).display().to_string(), name, commands: commands.collect(), tags: Vec::new() })
}

/// A macro's name is a path from its caller's folder or from the folder of all macros, which is some folder above.
fn macro_file(caller: &Path, name: &str) -> Option<PathBuf> {
    let name = name.trim().replace('\\', "/");
    let name = format!("{}.json", name.trim_start_matches('/').trim_end_matches(".json"));
    let file = caller.ancestors().skip(1).map(|folder| folder.join(&name)).find(|file| file.is_file())?;
    Some(files::real_path(&file))
}
