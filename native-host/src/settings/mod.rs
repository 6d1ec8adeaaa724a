//! Loads settings from the environment, or else from `surefoot.toml`. The command line overrides both.

mod agent;
pub mod file;
mod fleet;
mod models;
mod screen;
mod source;

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_core::flow::{Viewport, is_locale};
use surefoot_core::matching::DEFAULT_THRESHOLD;
use url::Url;

pub use agent::{AgentSettings, Replies, parse_steps};
pub use fleet::{Occasion, Place, Private, Storage, Webhook, parse_age, parse_label, parse_web_url};
pub use models::{Answering, ModelSettings, Provider, Use};
pub use screen::{Address, ScreenChoice, parse_screen};

use crate::files;
use crate::outcome::Failure;
use source::Source;

pub const FILE_NAME: &str = "surefoot.toml";

#[derive(Clone, Debug)]
pub struct Settings {
    /// Where all stored state lives.
    pub home: PathBuf,
    /// The settings files that were read, highest priority first.
    pub files: Vec<PathBuf>,
    /// The folder of the nearest `surefoot.toml`, or else the working directory.
    pub root: PathBuf,
    /// Where the side panel saves flows.
    pub flows: PathBuf,
    pub browser: Option<PathBuf>,
    pub base_url: Option<Url>,
    /// The timeout of each step.
    pub timeout: Duration,
    /// The pause before each step.
    pub slow_mo: Duration,
    /// `viewport`, `locale` and `timezone` override the flow's own values.
    pub viewport: Option<Viewport>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    /// Overrides the flow's own screen.
    pub screen: Option<ScreenChoice>,
    /// The pause after each keystroke on a pixel-only screen, such as a remote desktop.
    pub key_delay: Duration,
    pub ocr_program: Option<PathBuf>,
    pub ocr_language: String,
    /// Whether to capture a tab from the desktop when the browser is not allowed to take screenshots.
    pub desktop_capture: bool,
    /// CSS selectors of controls that close a banner or a widget, for all flows.
    pub dismiss: Vec<String>,
    pub jobs: usize,
    pub screenshots: Screenshots,
    pub test_id_attributes: Vec<String>,
    /// The confidence that a heal needs.
    pub threshold: f64,
    /// Whether to use the embedding model, if it has been downloaded.
    pub embeddings: bool,
    /// Where local models are kept.
    pub models_folder: PathBuf,
    /// `text` and `vision` are `None` unless the user named a model for them.
    pub text: Option<ModelSettings>,
    pub vision: Option<ModelSettings>,
    pub agent: AgentSettings,
    /// The most that one command may spend on models, in US dollars.
    pub spend_cap: f64,
    pub storage: Storage,
    pub webhook: Webhook,
    /// The interval between a worker's heartbeats.
    pub heartbeat: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Screenshots {
    All,
    Failures,
    Off,
}

impl Settings {
    /// Reads the nearest `surefoot.toml` from the working directory up, and then the one in the home.
    pub fn load() -> Result<Settings, Failure> {
        let home = home()?;
        let here = env::current_dir().unwrap_or_default();
        let project = here.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file());
        let root = project.as_deref().and_then(Path::parent).unwrap_or(&here).to_owned();
        let mut files: Vec<PathBuf> =
            project.into_iter().chain(Some(home.join(FILE_NAME)).filter(|file| file.is_file())).collect();
        files.dedup();

        let mut source = Source::read(&files)?;
        let default_test_ids =
            || ["data-testid", "data-cy", "data-test", "data-test-id", "data-qa"].map(String::from).to_vec();
        let settings = Settings {
            flows: source.path("flows").unwrap_or_else(|| home.join("flows")),
            browser: source.path("browser"),
            base_url: source.get("base_url", parse_url)?,
            timeout: source.get("timeout", parse_duration)?.unwrap_or(Duration::from_secs(15)),
            slow_mo: source.get("slow_mo", parse_pause)?.unwrap_or_default(),
            viewport: source.get("viewport", parse_viewport)?,
            locale: source.get("locale", parse_locale)?,
            timezone: source.get("timezone", |text| Ok(text.to_owned()))?,
            screen: source.get("screen", parse_screen)?,
            key_delay: source.get("key_delay", parse_pause)?.unwrap_or(Duration::from_millis(20)),
            ocr_program: source.path("ocr.program"),
            ocr_language: source.get("ocr.language", parse_languages)?.unwrap_or_else(|| "eng".to_owned()),
            desktop_capture: source.get("desktop_capture", parse_switch)?.unwrap_or(false),
            dismiss: source.get("dismiss", |text| Ok(text.lines().map(str::to_owned).collect()))?.unwrap_or_default(),
            jobs: source.get("jobs", parse_jobs)?.unwrap_or(1),
            screenshots: source.get("screenshots", parse_screenshots)?.unwrap_or(Screenshots::All),
            test_id_attributes: source.get("test_id_attributes", parse_names)?.unwrap_or_else(default_test_ids),
            threshold: source.get("heal.threshold", parse_threshold)?.unwrap_or(DEFAULT_THRESHOLD),
            embeddings: source.get("heal.embeddings", parse_switch)?.unwrap_or(true),
            models_folder: source.path("models.folder").unwrap_or_else(|| home.join("models")),
            spend_cap: source.get("models.spend_cap", parse_dollars)?.unwrap_or(1.0),
            text: ModelSettings::read(&mut source, Use::Text)?.if_named(),
            vision: ModelSettings::read(&mut source, Use::Vision)?.if_named(),
            agent: AgentSettings::read(&mut source)?,
            storage: Storage::read(&mut source)?,
            webhook: Webhook::read(&mut source)?,
            heartbeat: source.get("queue.heartbeat", fleet::parse_heartbeat)?.unwrap_or(Duration::from_secs(5)),
            home,
            root,
            files,
        };
        source.refuse_unknown_keys()?;
        Ok(settings)
    }

    /// Returns the root folder within which a flow in `folder` may read and write. A flow in the flows folder is
    /// confined to that folder unless it is also inside a project, because a working directory without a
    /// `surefoot.toml` could be anywhere.
    pub fn root_of(&self, folder: &Path) -> &Path {
        let folder = files::real_path(folder);
        let is_in = |outer: &Path| folder.starts_with(files::real_path(outer));
        let is_a_project = self.root != self.home && self.root.join(FILE_NAME).is_file();
        if is_in(&self.flows) && !(is_a_project && is_in(&self.root)) { &self.flows } else { &self.root }
    }

    /// Turns off healing by hosted models. The agent keeps its model, even if it inherited that from a healing model.
    pub fn drop_healing_models(&mut self) {
        self.agent.executor = self.executor();
        (self.text, self.vision) = (None, None);
    }

    /// Returns the settings of the agent's executor. If it has neither a model nor a URL of its own, it inherits the
    /// vision model, or else the text model.
    pub fn executor(&self) -> ModelSettings {
        let own = self.agent.executor.clone();
        match self.vision.clone().or(self.text.clone()) {
            Some(ModelSettings { model, provider, url, .. }) if own.model.is_empty() && own.url.is_none() => {
                ModelSettings { model, provider, url, ..own }
            }
            _ => own,
        }
    }
}

/// `SUREFOOT_HOME`, or else the user's local data folder.
pub fn home() -> Result<PathBuf, Failure> {
    let chosen = env::var_os("SUREFOOT_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let home = chosen.or_else(|| Some(dirs::data_local_dir()?.join("surefoot")));
    home.and_then(|home| std::path::absolute(home).ok()).ok_or_else(|| {
        Failure::environment("This user has no home folder.").with_remedy("Set SUREFOOT_HOME to a writable folder.")
    })
}

pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let duration = humantime::parse_duration(&text.to_lowercase()).ok();
    duration
        .filter(|duration| (Duration::from_millis(1)..=Duration::from_secs(24 * 60 * 60)).contains(duration))
        .ok_or_else(|| "give a time with its unit, such as 15s or 500ms, up to 24h".to_owned())
}

/// Parses a pause such as `1s`. A bare number means milliseconds, as in other tools.
pub fn parse_pause(text: &str) -> Result<Duration, String> {
    let pause =
        text.parse().map(Duration::from_millis).or_else(|_| humantime::parse_duration(&text.to_lowercase())).ok();
    pause.filter(|pause| pause.as_secs() <= 600).ok_or_else(|| "give a time such as 500ms or 1s, up to 10m".to_owned())
}

pub fn parse_viewport(text: &str) -> Result<Viewport, String> {
    let side = |text: &str| between(1, 10_000)(text.trim()).ok();
    let sides = text.split_once(['x', 'X', '×', ',']).and_then(|(width, height)| side(width).zip(side(height)));
    sides
        .map(|(width, height)| Viewport::new(width, height))
        .ok_or_else(|| "give a width and a height up to 10000, such as 1280x720".to_owned())
}

pub fn parse_locale(text: &str) -> Result<String, String> {
    Some(text.replace('_', "-"))
        .filter(|tag| is_locale(tag))
        .ok_or_else(|| "give a language tag, such as en-GB or de-CH".to_owned())
}

pub fn parse_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file"));
    url.ok_or_else(|| "give a whole URL, such as https://example.com".to_owned())
}

pub fn parse_jobs(text: &str) -> Result<usize, String> {
    between(1, 64)(text)
}

pub fn parse_threshold(text: &str) -> Result<f64, String> {
    between(0.0, 1.0)(&text.replace(',', "."))
}

fn parse_languages(text: &str) -> Result<String, String> {
    let names: Vec<&str> = text.split(['+', ',', ';', ' ', '\n']).filter(|name| !name.is_empty()).collect();
    let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let joined = (!names.is_empty() && names.iter().all(is_plain)).then(|| names.join("+").to_lowercase());
    joined.ok_or_else(|| "give languages as Tesseract names them, such as eng or deu+eng".to_owned())
}

pub fn parse_dollars(text: &str) -> Result<f64, String> {
    between(0.0, 10_000.0)(text.trim_start_matches('$'))
}

fn parse_switch(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => Err("give true or false".to_owned()),
    }
}

pub fn parse_screenshots(text: &str) -> Result<Screenshots, String> {
    clap::ValueEnum::from_str(text, true).map_err(|_| "give all, failures or off".to_owned())
}

pub fn parse_names(text: &str) -> Result<Vec<String>, String> {
    let names: Vec<String> =
        text.split([',', ';', ' ', '\n']).filter(|name| !name.is_empty()).map(str::to_lowercase).collect();
    let is_plain = |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:.".contains(c));
    if names.iter().all(is_plain) {
        Ok(names)
    } else {
        Err("give attribute names, such as data-testid, data-cy".to_owned())
    }
}

fn between<T>(least: T, most: T) -> impl Fn(&str) -> Result<T, String>
where
    T: std::str::FromStr + PartialOrd + std::fmt::Display,
{
    move |text| {
        let number = text.parse().ok().filter(|number| least <= *number && *number <= most);
        number.ok_or_else(|| format!("give a number from {least} to {most}"))
    }
}
