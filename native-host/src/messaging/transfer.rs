//! Handles the extension's import and export requests.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::shapes;
use crate::formats::export::{self, Engine, To};
use crate::formats::{self, Destination};
use crate::library;
use crate::outcome::Failure;
use crate::settings::Settings;

/// `content` is the file in base64.
pub fn import(name: &str, content: &str, replace: bool, settings: &Settings) -> Result<Value, Failure> {
    let unreadable = || Failure::usage(format!("{name} did not arrive whole.")).with_remedy("Choose it again.");
    let (content, name) = (BASE64_STANDARD.decode(content).map_err(|_| unreadable())?, Path::new(name));
    let stem = formats::slug(&formats::stem(name)).unwrap_or_else(|| "imported".to_owned());
    let is_a_project = name.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("side"));
    let path = settings.flows.join(stem + if is_a_project { ".side" } else { ".json" });
    let to = Destination { out: None, root: Some(&settings.flows), force: replace };
    let by_its_own_name = |failure: Failure| Failure {
        message: failure.message.replace(&shapes::path(&path), &shapes::path(name)),
        ..failure
    };
    Ok(match formats::import_text(&path, &content, &to).map_err(by_its_own_name)? {
        Err(taken) => json!({ "taken": shapes::path(&taken) }),
        Ok(imported) => {
            let secret = |name| format!("A password was kept out as the secret {name}. A replay asks for it.");
            let learn = format!("To make it self-healing, run: surefoot learn {}", shapes::path(&imported.place));
            let notices = imported.notices.iter().cloned().chain(imported.secrets.keys().map(secret));
            let notices: Vec<_> = notices.chain(imported.can_be_learnt().then_some(learn)).collect();
            json!({ "flows": imported.flows.len(), "notices": notices })
        }
    })
}

pub fn export(file: &Path, to: To, browser: Option<Engine>, settings: &Settings) -> Result<Value, Failure> {
    library::require_inside(&settings.flows, file)?;
    let exported = export::export(file, to, browser, file.parent().unwrap_or(file), settings)?;
    Ok(json!({ "name": exported.name, "text": exported.text, "notices": exported.notices }))
}
