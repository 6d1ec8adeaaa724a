//! Loads settings from the environment, or else from `surefoot.toml`. The command line overrides both.

mod agent;
mod browser;
pub mod file;
mod fleet;
mod models;
mod outgoing;
mod parse;
mod screen;
mod source;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_core::fingerprint::DEFAULT_THRESHOLD;
use surefoot_core::flow::{BrowserOptions, Viewport};
use url::Url;

pub use agent::{AgentSettings, Replies, parse_steps};
pub use browser::{BrowserFlags, proxies_in_environment};
pub use fleet::{Private, Storage, StorageLocation, Webhook, WebhookTrigger, parse_age, parse_label, parse_web_url};
pub use models::{AnswerFormat, ModelPurpose, ModelSettings, Provider};
pub use outgoing::Outgoing;
pub use parse::{
    parse_dollars, parse_duration, parse_jobs, parse_locale, parse_names, parse_pause, parse_threshold, parse_url,
    parse_viewport,
};
pub use screen::{Address, Keyboard, ScreenChoice, parse_screen};

use crate::files;
use crate::outcome::Failure;
use parse::{parse_languages, parse_switch};
use source::Source;

pub const FILE_NAME: &str = "surefoot.toml";
/// The name of the host that belongs to one home.
pub const HOST_IN_HOME: &str = "surefoot-host";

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
    /// Names or paths. A suite runs in each, and every other command in the first. Without one, Chrome is looked for.
    pub browsers: Vec<PathBuf>,
    /// They override the flow's own.
    pub browser_options: Private<BrowserOptions>,
    pub outgoing: Outgoing,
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
    pub keyboard: Keyboard,
    /// The programs that flows may start: by name, each one's command and working folder.
    pub programs: BTreeMap<String, (Vec<String>, PathBuf)>,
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

        tracing::debug!(?files, home = %home.display(), "reading the settings");
        let mut source = Source::read(&files)?;
        let default_test_ids =
            || ["data-testid", "data-cy", "data-test", "data-test-id", "data-qa"].map(String::from).to_vec();
        let browser_options = browser::read(&mut source)?;
        let outgoing = Outgoing::read(&mut source, &browser_options)?;
        let settings = Settings {
            flows: source.path("flows").unwrap_or_else(|| home.join("flows")),
            browsers: source.programs("browser"),
            browser_options: Private(browser_options),
            base_url: source.get("base_url", parse_url)?,
            timeout: source.get("timeout", parse_duration)?.unwrap_or(Duration::from_secs(15)),
            slow_mo: source.get("slow_mo", parse_pause)?.unwrap_or_default(),
            viewport: source.get("viewport", parse_viewport)?,
            locale: source.get("locale", parse_locale)?,
            timezone: source.get("timezone", |text| Ok(text.to_owned()))?,
            screen: source.get("screen", parse_screen)?,
            key_delay: source.get("key_delay", parse_pause)?.unwrap_or(Duration::from_millis(20)),
            keyboard: source.get("keyboard", screen::parse_keyboard)?.unwrap_or_default(),
            programs: source.lists("programs"),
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
            text: ModelSettings::read(&mut source, ModelPurpose::Text)?.if_named(),
            vision: ModelSettings::read(&mut source, ModelPurpose::Vision)?.if_named(),
            agent: AgentSettings::read(&mut source)?,
            storage: Storage::read(&mut source, outgoing.clone())?,
            webhook: Webhook::read(&mut source)?,
            heartbeat: source.get("queue.heartbeat", fleet::parse_heartbeat)?.unwrap_or(Duration::from_secs(5)),
            outgoing,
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

    /// The browser of a command that uses only one.
    pub fn browser(&self) -> Option<PathBuf> {
        self.browsers.first().cloned()
    }

    /// Takes the values of `--browser`. A name stands for the path in the settings whose file has that name.
    pub fn choose_browsers(&mut self, chosen: &[String]) {
        let path_of = |name: &str| {
            let known =
                self.browsers.iter().find(|path| path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(name)));
            known.cloned().unwrap_or_else(|| name.into())
        };
        let browsers: Vec<_> = chosen.iter().flat_map(|text| source::split_programs(text)).map(path_of).collect();
        if !browsers.is_empty() {
            self.browsers = browsers;
        }
    }

    /// Puts the options of the command line or of a job before those of the settings.
    pub fn use_browser_options(&mut self, options: BrowserOptions) {
        self.browser_options.0 = options.or(std::mem::take(&mut self.browser_options.0));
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
            Some(ModelSettings { model, provider, url, headers, .. }) if own.model.is_empty() && own.url.is_none() => {
                ModelSettings { model, provider, url, headers: own.headers.clone().or(headers), ..own }
            }
            _ => own,
        }
    }
}

/// `SUREFOOT_HOME`, or else the user's local data folder.
pub fn home() -> Result<PathBuf, Failure> {
    let chosen = env::var_os("SUREFOOT_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let home = chosen.or_else(home_of_the_host).or_else(|| Some(dirs::data_local_dir()?.join("surefoot")));
    home.and_then(|home| std::path::absolute(home).ok()).ok_or_else(|| {
        Failure::environment("This user has no home folder.").with_remedy("Set SUREFOOT_HOME to a writable folder.")
    })
}

/// A browser starts its host without the user's variables, so a copy of the program in `HOME/host` knows its home by that.
fn home_of_the_host() -> Option<PathBuf> {
    let program =
        env::current_exe().ok().filter(|it| it.with_extension("").ends_with(Path::new("host").join(HOST_IN_HOME)))?;
    program.ancestors().nth(2).map(Path::to_owned)
}

pub fn parse_screenshots(text: &str) -> Result<Screenshots, String> {
    clap::ValueEnum::from_str(text, true).map_err(|_| "give all, failures or off".to_owned())
}
