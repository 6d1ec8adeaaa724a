//! Checks each thing that Surefoot needs by using it, and says how to fix what fails.

mod check;
mod models;
mod policies;
mod registration;
mod round_trip;
mod screen;

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Serialize;
use surefoot_base::outcome::{Failure, Status};
use surefoot_base::secrets::{PROXY_VARIABLES, keyring};
use surefoot_base::settings;
use surefoot_base::settings::Settings;
use surefoot_driver::LaunchOptions;
use surefoot_models::{Models, embeddings, table};
use surefoot_runner::browsers;
use surefoot_store::Store;

pub use check::Check;

use crate::install;
use crate::install::Plan;
use check::Finding;

/// The output of `doctor --json`, so its format must stay stable.
#[derive(Serialize)]
pub struct Diagnosis {
    pub version: &'static str,
    /// Whether no check failed.
    pub ok: bool,
    pub checks: Vec<Check>,
}

const SIDE_PANEL_CHECKS: [&str; 4] = ["policies", "extension", "registration", "messaging"];

/// Runs all checks. With `profile`, checks the registration for that `--user-data-dir` instead of the default profiles.
pub async fn examine(profile: Option<PathBuf>, browsers: &[String]) -> Diagnosis {
    let mut settings = Settings::load();
    settings.iter_mut().for_each(|settings| settings.choose_browsers(browsers));
    let programs = match &settings {
        Ok(settings) => settings.browsers.clone(),
        Err(_) => Vec::from_iter(env::var_os("SUREFOOT_BROWSER").filter(|name| !name.is_empty()).map(PathBuf::from)),
    };
    let (firefoxes, chromiums): (Vec<_>, Vec<_>) = programs.into_iter().partition(|it| browsers::is_firefox(it));
    let (program, is_only_firefox) = (chromiums.first().cloned(), chromiums.is_empty() && !firefoxes.is_empty());
    let mut checks = vec![
        Check::new("settings", settings.as_ref().map(sources).map_err(correctable)),
        Check::new("storage", storage().await),
    ];
    checks.push(match is_only_firefox {
        true => Check::skipped("browser", "Only Firefox is named."),
        false => Check::new("browser", each_browser(chromiums).await),
    });
    checks.push(match firefoxes.is_empty() {
        true => Check::skipped("firefox", "It is not in the `browser` setting. To check it, add --browser firefox."),
        false => Check::new("firefox", each_browser(firefoxes).await),
    });
    checks.extend(match is_only_firefox {
        true => SIDE_PANEL_CHECKS.map(|name| Check::skipped(name, "Firefox has no side panel.")).into(),
        false => side_panel(program.as_deref(), profile).await,
    });
    checks.push(match &settings {
        Ok(settings) => Check::new("model", model(settings)),
        Err(_) => Check::skipped("model", "The settings cannot be read."),
    });
    checks.extend(settings.iter().map(embeddings));
    checks.extend(settings.iter().flat_map(outgoing_proxy));
    checks.push(keyring());
    checks.extend(settings.iter().map(screen::ocr));
    checks.extend(screen::desktop().await);
    Diagnosis::of(checks)
}

async fn side_panel(program: Option<&Path>, profile: Option<PathBuf>) -> Vec<Check> {
    let mut checks = Vec::new();
    let registered = registration::find(profile);
    let installation = policies::Installation {
        is_per_user: registered.as_ref().is_ok_and(|found| !found.plan.scope.is_system()),
        extensions: registered.iter().flat_map(|found| found.extensions.clone()).collect(),
    };
    checks.push(match surefoot_cdp::find_browser(program) {
        Ok(browser) => Check::new("policies", policies::check(&browser, &installation)),
        Err(_) => Check::skipped("policies", "There is no browser."),
    });
    match registered {
        Ok(found) => {
            checks.push(Check::new("extension", extension(&found.plan)));
            checks.push(Check::new("registration", found.finding));
            checks.push(match found.hosts.as_slice() {
                [] => Check::skipped("messaging", "There is no registered host to talk to."),
                hosts => Check::new("messaging", round_trip::with_each(hosts, &found.plan.scope).await),
            });
        }
        Err(failure) => checks.extend([
            Check::skipped("extension", "Its place is unknown."),
            Check::new("registration", Err(failure)),
            Check::skipped("messaging", "There is no registered host to talk to."),
        ]),
    }
    checks
}

/// Calls each configured model once. Nothing else is checked.
pub async fn examine_models() -> Result<Diagnosis, Failure> {
    models::check_each(&Settings::load()?).await.map(Diagnosis::of)
}

impl Diagnosis {
    fn of(checks: Vec<Check>) -> Diagnosis {
        let ok = checks.iter().all(|check| check.status != Status::Failed);
        Diagnosis { version: env!("CARGO_PKG_VERSION"), ok, checks }
    }
}

fn sources(settings: &Settings) -> String {
    let files: Vec<String> = settings.files.iter().map(|file| file.display().to_string()).collect();
    if files.is_empty() { "There is no surefoot.toml, and none is needed.".to_owned() } else { files.join(", ") }
}

fn correctable(failure: &Failure) -> Failure {
    let remedy = failure.remedy.as_deref().unwrap_or("Correct that setting, or remove it to get the default.");
    failure.clone().with_remedy(remedy)
}

async fn storage() -> Finding {
    let home = settings::home()?;
    fs::create_dir_all(&home).and_then(|()| tempfile::tempfile_in(&home)).map_err(|error| {
        Failure::environment(format!("{} cannot be written: {error}.", home.display()))
            .with_remedy("Make that folder writable, or set SUREFOOT_HOME to one that is.")
    })?;
    // Invalid settings are reported by their own check, so use the default storage here.
    let storage = Settings::load().map(|settings| settings.storage).unwrap_or_default();
    let store = Store::open(&home, &storage).await?;
    let mut found = match storage.database {
        Some(_) => format!("{} is writable. {} opens.", home.display(), store.site()),
        None => format!("{} is writable, and its database opens.", home.display()),
    };
    if store.shares_files() {
        store.check_storage().await?;
        found += &format!(" {} takes files.", store.storage_site());
    }
    Ok(found)
}

/// Without a program, the usual browser is checked.
async fn each_browser(programs: Vec<PathBuf>) -> Finding {
    let mut found = vec![browser(programs.first().cloned()).await?];
    for program in programs.into_iter().skip(1) {
        found.push(browser(Some(program)).await?);
    }
    Ok(found.join(". "))
}

async fn browser(program: Option<PathBuf>) -> Finding {
    let browser = browsers::launch(&LaunchOptions { program, ..LaunchOptions::default() }).await?;
    // A policy may let the browser start and still forbid its tabs, so a tab is used as a run would use it.
    let used = browser.with_fresh_tabs(async |tabs| tabs.first().top().await?.view().await).await.flatten();
    let found = used.and(browser.version().await);
    let found = found.map(|version| format!("{version} starts, and a tab answers: {}", browser.program().display()));
    browser.close().await;
    Ok(found?)
}

fn extension(plan: &Plan) -> Finding {
    let folder = &plan.extension;
    let problem = match install::stale_file(folder) {
        None => return Ok(format!("{} is current.", folder.display())),
        Some(_) if !folder.is_dir() => format!("The extension is not unpacked in {}.", folder.display()),
        Some(file) => format!("{} is missing or is not this version's.", folder.join(file).display()),
    };
    let remedy = format!("Run `{}`, then load or reload it on chrome://extensions.", install::command(&plan.scope));
    Err(Failure::environment(problem).with_remedy(remedy))
}

/// The browser follows a proxy script, but Surefoot's own requests cannot.
fn outgoing_proxy(settings: &Settings) -> Option<Check> {
    let is_named = settings.outgoing.proxy.is_some() || PROXY_VARIABLES.iter().any(|name| env::var_os(name).is_some());
    let failure = Failure::environment("Windows finds its proxy through a script, which only the browser follows.")
        .with_remedy("For models, webhooks and storage, name the proxy in the setting `outgoing.proxy`.");
    (has_a_proxy_script() && !is_named).then(|| Check::absent("proxy", failure))
}

#[cfg(windows)]
fn has_a_proxy_script() -> bool {
    let key = windows_registry::CURRENT_USER.open(r"Software\Microsoft\Windows\CurrentVersion\Internet Settings");
    key.and_then(|key| key.get_string("AutoConfigURL")).is_ok_and(|url| !url.is_empty())
}

#[cfg(not(windows))]
fn has_a_proxy_script() -> bool {
    false
}

/// A missing keyring is not a failure, because secrets can also come from the environment.
fn keyring() -> Check {
    match keyring::check() {
        Ok(()) => Check::new("keyring", Ok(format!("The {} answers.", keyring::NAME))),
        Err(failure) => Check::absent("keyring", failure),
    }
}

/// A missing embedding model is not a failure, because healing works without it.
fn embeddings(settings: &Settings) -> Check {
    let (models, pull) = (&settings.models_folder, "Run `surefoot models pull`.");
    let folder = embeddings::folder(models);
    if !settings.embeddings {
        Check::skipped("embeddings", "They are turned off.")
    } else if !embeddings::is_pulled(models) {
        let absent =
            Check::skipped("embeddings", "Their model is not on this machine, so fewer reworded controls heal.");
        Check { remedy: Some(pull.to_owned()), ..absent }
    } else if embeddings::verify(models) {
        Check::new("embeddings", Ok(format!("{} is whole.", folder.display())))
    } else {
        Check::new(
            "embeddings",
            Err(Failure::environment(format!("{} is damaged.", folder.display())).with_remedy(pull)),
        )
    }
}

fn model(settings: &Settings) -> Finding {
    table::load(settings)?;
    let models = Models::new(settings)?;
    let has_an_agent = !settings.agent.executor.model.is_empty();
    let team = has_an_agent.then(|| models.team(settings, None)).transpose()?;
    let clients = models.text.iter().chain(models.vision.iter().map(|vision| &vision.client));
    let clients = clients.chain(team.iter().map(|team| &team.executor));
    let set_up: Vec<String> =
        clients.map(|client| format!("{} at {} is set up.", client.model.id, client.origin())).collect();
    Ok(match set_up.is_empty() {
        true => "No hosted model is set, so none is ever called.".to_owned(),
        false => format!("{} Nothing was called: `surefoot doctor --models` does that.", set_up.join(" ")),
    })
}
