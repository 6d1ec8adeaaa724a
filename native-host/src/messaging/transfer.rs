//! Handles the extension's import and export requests.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_formats::export::{self, Engine, To};
use surefoot_formats::{Destination, library};

use super::replies::{ImportOutcome, Reply};

/// `content` is the file in base64.
pub fn import(name: &str, content: &str, replace: bool, settings: &Settings) -> Result<Reply, Failure> {
    let unreadable = || Failure::usage(format!("{name} did not arrive whole.")).with_remedy("Choose it again.");
    let (content, name) = (BASE64_STANDARD.decode(content).map_err(|_| unreadable())?, Path::new(name));
    let stem = surefoot_formats::slug(&surefoot_formats::stem(name)).unwrap_or_else(|| "imported".to_owned());
    let is_a_project = name.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("side"));
    let path = settings.flows.join(stem + if is_a_project { ".side" } else { ".json" });
    let to = Destination { out: None, root: Some(&settings.flows), force: replace };
    let by_its_own_name = |failure: Failure| Failure {
        message: failure.message.replace(&path.display().to_string(), &name.display().to_string()),
        ..failure
    };
    Ok(match surefoot_formats::import_text(&path, &content, &to).map_err(by_its_own_name)? {
        Err(taken) => Reply::Import(ImportOutcome::Taken { taken: taken.display().to_string() }),
        Ok(imported) => {
            let secret = |name| format!("A password was kept out as the secret {name}. A replay asks for it.");
            let learn = format!("To make it self-healing, run: surefoot learn {}", imported.place.display());
            let notices = imported.notices.iter().cloned().chain(imported.secrets.keys().map(secret));
            let notices: Vec<_> = notices.chain(imported.can_be_learnt().then_some(learn)).collect();
            Reply::Import(ImportOutcome::Imported { flows: imported.flows.len(), notices })
        }
    })
}

pub fn export(file: &Path, to: To, browser: Option<Engine>, settings: &Settings) -> Result<Reply, Failure> {
    library::require_inside(&settings.flows, file)?;
    let exported = export::export(file, to, browser, file.parent().unwrap_or(file), settings)?;
    Ok(Reply::Export { name: exported.name, text: exported.text, notices: exported.notices })
}
