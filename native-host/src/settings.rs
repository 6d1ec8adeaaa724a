//! Settings from the environment, then `surefoot.toml`. The command line overrides both.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use surefoot_core::flow::{Viewport, is_locale};
use url::Url;

use crate::files;
use crate::outcome::Failure;

const FILE_NAME: &str = "surefoot.toml";

#[derive(Clone, Debug)]
pub struct Settings {
    /// Where all stored state lives.
    pub home: PathBuf,
    /// The settings files that were read, the one that wins first.
    pub files: Vec<PathBuf>,
    /// The folder of the nearest `surefoot.toml`, or else the working directory.
    pub root: PathBuf,
    /// Where the side panel saves flows.
    pub flows: PathBuf,
    pub browser: Option<PathBuf>,
    pub base_url: Option<Url>,
    /// The deadline of each step.
    pub timeout: Duration,
    /// The pause before each step.
    pub slow_mo: Duration,
    /// These three take the place of a flow's own.
    pub viewport: Option<Viewport>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    /// CSS selectors of controls that close a banner or a widget, for all flows.
    pub dismiss: Vec<String>,
    pub jobs: usize,
    pub screenshots: Screenshots,
    pub test_id_attributes: Vec<String>,
    /// `None` unless the user named a model.
    pub vision: Option<VisionSettings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Screenshots {
    All,
    Failures,
    Off,
}

#[derive(Clone, Debug)]
pub struct VisionSettings {
    pub model: String,
    /// The API's base URL.
    pub url: Url,
    /// The deadline of each request.
    pub timeout: Duration,
    pub retries: u32,
    pub backoff_min: Duration,
    pub backoff_max: Duration,
    /// How many failed calls in a row open the breaker, and for how long.
    pub breaker_failures: u32,
    pub breaker_pause: Duration,
    /// Boxes that the model is less sure of are not tried.
    pub confidence_floor: f64,
    /// The model's image limits: the longer edge in pixels, and the image tokens.
    pub image_edge: u32,
    pub image_tokens: u32,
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
            dismiss: source.get("dismiss", |text| Ok(text.lines().map(str::to_owned).collect()))?.unwrap_or_default(),
            jobs: source.get("jobs", parse_jobs)?.unwrap_or(1),
            screenshots: source.get("screenshots", parse_screenshots)?.unwrap_or(Screenshots::All),
            test_id_attributes: source.get("test_id_attributes", parse_names)?.unwrap_or_else(default_test_ids),
            vision: vision(&mut source)?,
            home,
            root,
            files,
        };
        source.refuse_unknown_keys()?;
        Ok(settings)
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

/// A bare number is milliseconds, as other tools take it.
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

fn vision(source: &mut Source) -> Result<Option<VisionSettings>, Failure> {
    let seconds = Duration::from_secs;
    let default_url = || parse_url("https://api.anthropic.com").map_err(Failure::usage);
    // Read even with no model, so that a mistake in them shows at once.
    let settings = VisionSettings {
        model: source.get("vision.model", |text| Ok(text.to_owned()))?.unwrap_or_default(),
        url: source.get("vision.url", parse_url)?.map_or_else(default_url, Ok)?,
        timeout: source.get("vision.timeout", parse_duration)?.unwrap_or(seconds(30)),
        retries: source.get("vision.retries", between(0, 10))?.unwrap_or(2),
        backoff_min: source.get("vision.backoff_min", parse_duration)?.unwrap_or(seconds(1)),
        backoff_max: source.get("vision.backoff_max", parse_duration)?.unwrap_or(seconds(10)),
        breaker_failures: source.get("vision.breaker_failures", between(1, 1000))?.unwrap_or(3),
        breaker_pause: source.get("vision.breaker_pause", parse_duration)?.unwrap_or(seconds(60)),
        confidence_floor: source.get("vision.confidence_floor", between(0.0, 1.0))?.unwrap_or(0.6),
        image_edge: source.get("vision.image_edge", between(200, 8000))?.unwrap_or(1568),
        image_tokens: source.get("vision.image_tokens", between(64, 100_000))?.unwrap_or(1568),
    };
    Ok(Some(settings).filter(|settings| !settings.model.is_empty()))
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

/// The keys of the settings files, such as `vision.model`, each with its text and its file.
struct Source {
    unread: BTreeMap<String, (String, PathBuf)>,
    known: Vec<&'static str>,
}

impl Source {
    fn read(files: &[PathBuf]) -> Result<Source, Failure> {
        let mut unread = BTreeMap::new();
        for file in files.iter().rev() {
            let table: toml::Table = files::read_text(file)?.parse().map_err(|error| {
                Failure::usage(format!("{}: {error}", file.display())).with_remedy("Correct the file at that place.")
            })?;
            flatten("", table, file, &mut unread);
        }
        Ok(Source { unread, known: Vec::new() })
    }

    /// The text of a setting, and the file that it came from unless the environment set it.
    fn take(&mut self, key: &'static str) -> Option<(String, Option<PathBuf>)> {
        self.known.push(key);
        let in_file = self.unread.remove(key).map(|(text, file)| (text, Some(file)));
        let in_environment = env::var(variable(key)).ok().filter(|text| !text.trim().is_empty());
        in_environment.map(|text| (text, None)).or(in_file)
    }

    fn get<T>(&mut self, key: &'static str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, Failure> {
        let Some((text, file)) = self.take(key) else { return Ok(None) };
        parse(text.trim()).map(Some).map_err(|remedy| {
            let place = file.map_or_else(|| variable(key), |file| format!("{}: `{key}`", file.display()));
            Failure::usage(format!("{place} is \"{text}\": {remedy}."))
        })
    }

    /// A path in a file counts from that file's folder. A bare program name is left for `PATH`.
    fn path(&mut self, key: &'static str) -> Option<PathBuf> {
        self.take(key).map(|(text, file)| {
            let is_program_name = key == "browser" && Path::new(&text).components().count() == 1;
            match file.as_deref().and_then(Path::parent) {
                Some(folder) if !is_program_name => folder.join(text),
                _ => text.into(),
            }
        })
    }

    fn refuse_unknown_keys(self) -> Result<(), Failure> {
        let Some((key, (_, file))) = self.unread.first_key_value() else { return Ok(()) };
        Err(Failure::usage(format!("{}: `{key}` is not a setting.", file.display()))
            .with_remedy(format!("The settings are: {}.", self.known.join(", "))))
    }
}

fn variable(key: &str) -> String {
    format!("SUREFOOT_{}", key.replace('.', "_").to_uppercase())
}

fn flatten(prefix: &str, table: toml::Table, file: &Path, into: &mut BTreeMap<String, (String, PathBuf)>) {
    let text = |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    for (key, value) in table {
        let key = format!("{prefix}{}", key.to_lowercase().replace('-', "_"));
        let text = match value {
            toml::Value::Table(inner) => {
                flatten(&format!("{key}."), inner, file, into);
                continue;
            }
            toml::Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join("\n"),
            other => text(&other),
        };
        into.insert(key, (text, file.to_owned()));
    }
}
