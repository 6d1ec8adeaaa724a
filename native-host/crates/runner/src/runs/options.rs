//! The options of a run. They are declared once, for `run`, `learn`, `queue add`, `schedule add` and the HTTP API.
//! Jobs and schedules store them, so their serialized form must stay stable.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_base::outcome::Failure;
use surefoot_base::secrets::credentials::without_user;
use surefoot_base::settings::{self, ScreenChoice, Screenshots, Settings};
use surefoot_core::flow::BrowserOptions;
use surefoot_formats::browser_options::hide_passwords;
use url::Url;

use crate::browsers::{is_firefox, label};

const BROWSER_NAMES: [&str; 6] = ["chrome", "chromium", "edge", "msedge", "firefox", "firefox-esr"];

/// How a flow is run. What is left out comes from the settings where it is queued, and then from the worker's.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "Options")]
pub struct RunOptions {
    /// Run against this address instead of the one in the flow
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// Run in this browser: chrome, chromium, edge, firefox, or a path. With several, as in chrome,firefox, each flow runs in each
    #[arg(long, value_name = "NAME")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(description = "The browsers to run each flow in: chrome, chromium, edge, firefox or firefox-esr")]
    pub browser: Vec<String>,
    /// How long each step may wait [default: 15s]
    #[arg(long, value_name = "TIME", value_parser = checked(settings::parse_duration))]
    pub timeout: Option<String>,
    /// The page's size instead of the flow's, such as 1920x1080
    #[arg(long, value_name = "WxH", value_parser = checked(settings::parse_viewport))]
    pub viewport: Option<String>,
    /// The language and region instead of the flow's, such as de-CH
    #[arg(long, value_name = "TAG", value_parser = checked(settings::parse_locale))]
    pub locale: Option<String>,
    /// The time zone that pages see instead of the flow's, such as Europe/Zurich
    #[arg(long = "page-timezone", id = "page_timezone", value_name = "ZONE")]
    pub timezone: Option<String>,
    /// Where pixel targets are, instead of the flow's: desktop, rdp://USER@HOST, vnc://HOST:PORT, or a web client's URL
    #[arg(long, value_name = "WHERE", value_parser = checked(settings::parse_screen))]
    pub screen: Option<String>,
    /// The confidence that a heal needs, from 0 to 1 [default: 0.7]
    #[arg(long, value_name = "N", value_parser = settings::parse_threshold)]
    pub threshold: Option<f64>,
    /// Which steps get a screenshot [default: all]
    #[arg(long, value_name = "WHICH", ignore_case = true)]
    pub screenshots: Option<Screenshots>,
    /// CSS selectors of controls that close a banner
    #[arg(skip)]
    pub dismiss: Option<Vec<String>>,
    #[arg(skip)]
    pub test_id_attributes: Option<Vec<String>>,
    /// Fail the run if a step heals
    #[arg(long)]
    pub strict: bool,
    /// Use recorded selectors only
    #[arg(long)]
    pub no_heal: bool,
    /// Keep the requests too, as HAR without credentials
    #[arg(skip)]
    pub trace: bool,
    /// Show the browser
    #[arg(long)]
    pub headed: bool,
    /// How the browser gets into the application, as in a flow's `use`
    #[arg(skip)]
    #[serde(rename = "use", skip_serializing_if = "Option::is_none")]
    pub browser_options: Option<Box<BrowserOptions>>,
}

impl RunOptions {
    pub fn apply(&self, to: &mut Settings) -> Result<(), Failure> {
        to.base_url = parse_option("base URL", &self.base_url, settings::parse_url)?.or(to.base_url.take());
        to.choose_browsers(&self.browser);
        to.timeout = parse_option("timeout", &self.timeout, settings::parse_duration)?.unwrap_or(to.timeout);
        to.viewport = parse_option("viewport", &self.viewport, settings::parse_viewport)?.or(to.viewport);
        to.locale = parse_option("locale", &self.locale, settings::parse_locale)?.or(to.locale.take());
        to.timezone = self.timezone.clone().or(to.timezone.take());
        to.screen = parse_option("screen", &self.screen, settings::parse_screen)?.or(to.screen.take());
        let threshold = self.threshold.map(|number| number.to_string());
        to.threshold = parse_option("threshold", &threshold, settings::parse_threshold)?.unwrap_or(to.threshold);
        to.screenshots = self.screenshots.unwrap_or(to.screenshots);
        self.dismiss.iter().for_each(|dismiss| to.dismiss.clone_from(dismiss));
        self.test_id_attributes.iter().for_each(|names| to.test_id_attributes.clone_from(names));
        if let Some(options) = &self.browser_options {
            options.check().map_err(|error| Failure::usage(format!("The options: {error}")))?;
            to.use_browser_options(BrowserOptions::clone(options));
        }
        if self.no_heal {
            to.drop_healing_models();
        }
        Ok(())
    }

    /// Returns these options with the gaps filled from `settings`, so that a worker runs the flow as this machine
    /// would.
    pub fn completed(&self, settings: &Settings) -> Result<RunOptions, Failure> {
        let mut all = settings.clone();
        // A proxy and a key's file belong to one machine, so a worker takes those from its own settings.
        (all.browser_options.0.proxy, all.browser_options.0.client_certificates) = Default::default();
        self.apply(&mut all)?;
        refuse_a_password_in(all.base_url.as_ref())?;
        refuse_a_password_in(if let Some(ScreenChoice::Page(url)) = &all.screen { Some(url) } else { None })?;
        if !hide_passwords(&mut all.browser_options.0.clone(), "").is_empty() {
            return Err(no_secret_in_a_job());
        }
        // The usual browser is each worker's own choice, and only its name means the same on another machine.
        let is_chosen =
            !self.browser.is_empty() || all.browsers.len() > 1 || all.browsers.iter().any(|it| is_firefox(it));
        let browser = all.browsers.iter().filter(|_| is_chosen).map(|it| label(it)).collect();
        refuse_a_program_in(&self.browser)?;
        Ok(RunOptions {
            base_url: all.base_url.map(String::from),
            browser,
            timeout: Some(humantime::format_duration(all.timeout).to_string()),
            viewport: all.viewport.map(|viewport| format!("{}x{}", viewport.width, viewport.height)),
            locale: all.locale,
            timezone: all.timezone,
            screen: all.screen.map(|screen| screen.to_string()),
            threshold: Some(all.threshold),
            screenshots: Some(all.screenshots),
            dismiss: Some(all.dismiss),
            test_id_attributes: Some(all.test_id_attributes),
            browser_options: Some(all.browser_options.0).filter(|it| *it != BrowserOptions::default()).map(Box::new),
            ..*self
        })
    }
}

/// A job must not choose which program a worker starts, so it may only name a browser.
pub fn refuse_a_program_in(browsers: &[String]) -> Result<(), Failure> {
    let mut names = browsers.iter().flat_map(|list| list.split(',')).map(|name| name.trim().to_lowercase());
    names.find(|name| !BROWSER_NAMES.contains(&name.as_str())).map_or(Ok(()), |other| {
        Err(Failure::usage(format!("A job cannot ask for the browser \"{}\".", surefoot_core::words::clip(other, 200)))
            .with_remedy(format!(
                "Name one of {}. Its path belongs in the worker's settings.",
                BROWSER_NAMES.join(", ")
            )))
    })
}

/// For an address that is to be stored with a job.
pub fn refuse_a_password_in(address: Option<&Url>) -> Result<(), Failure> {
    address.and_then(Url::password).map_or(Ok(()), |_| Err(no_secret_in_a_job()))
}

fn no_secret_in_a_job() -> Failure {
    Failure::usage("The options hold a password, and a job carries no secret.").with_remedy(
        "Give only the user's or the header's name, and set its secret on each worker. docs/access.md has the names.",
    )
}

/// Parses an option's text. `what` names the option in the error.
pub fn parse_option<T>(
    what: &str,
    text: &Option<String>,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, Failure> {
    let parse = |text: &String| {
        let shown = surefoot_core::words::clip(without_user(text), 200);
        parse(text.trim()).map_err(|remedy| Failure::usage(format!("The {what} is \"{shown}\": {remedy}.")))
    };
    text.as_ref().map(parse).transpose()
}

/// A parser for a flag that refuses a wrong value at once, and keeps a right one as text.
fn checked<T: 'static>(
    parse: fn(&str) -> Result<T, String>,
) -> impl Fn(&str) -> Result<String, String> + Clone + Send + Sync + 'static {
    move |text| parse(text).map(|_| text.to_owned())
}
