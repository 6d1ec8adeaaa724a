//! The requests that jobs carry to workers. Jobs and schedules store them, so their serialized form must stay stable.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::models::table::Model;
use crate::outcome::Failure;
use crate::runs::{Oversight, Task};
use crate::settings::{self, Screenshots, Settings};
use crate::tools::{Class, Rules, parse_origin};

/// The typical input and output tokens of one agent step, for cost estimates.
const USUAL_STEP: (f64, f64) = (3000.0, 150.0);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Order {
    Flow { options: Shaping, row: Option<usize>, variables: BTreeMap<String, String> },
    Task(TaskOrder),
}

/// How a flow is run. What is left out comes from the settings where it is queued, and then from the worker's.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "Options")]
#[command(next_help_heading = "How they run")]
pub struct Shaping {
    /// Run against this address instead of the one in the flow
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// How long each step may wait, such as 15s
    #[arg(long, value_name = "TIME")]
    pub timeout: Option<String>,
    /// The page's size instead of the flow's, such as 1920x1080
    #[arg(long, value_name = "WxH")]
    pub viewport: Option<String>,
    /// The language and region instead of the flow's, such as de-CH
    #[arg(long, value_name = "TAG")]
    pub locale: Option<String>,
    /// The time zone that pages see instead of the flow's, such as Europe/Zurich
    #[arg(long = "page-timezone", id = "page_timezone", value_name = "ZONE")]
    pub timezone: Option<String>,
    /// Where pixel targets are, instead of the flow's: desktop, vnc://HOST:PORT, or a web client's URL
    #[arg(long, value_name = "WHERE")]
    pub screen: Option<String>,
    /// The confidence that a heal needs, from 0 to 1
    #[arg(long, value_name = "N")]
    pub threshold: Option<f64>,
    /// Which steps get a screenshot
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
    #[arg(long)]
    pub trace: bool,
    /// Show the browser on the worker's desktop
    #[arg(long)]
    pub headed: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskOrder {
    pub prompt: String,
    pub url: String,
    pub model: String,
    pub max_steps: usize,
    pub max_cost: Option<f64>,
    pub allow: Vec<Class>,
    pub allow_origins: Vec<String>,
    pub secrets: Vec<String>,
}

impl Shaping {
    pub fn apply(&self, to: &mut Settings) -> Result<(), Failure> {
        to.base_url = read("base URL", &self.base_url, settings::parse_url)?.or(to.base_url.take());
        to.timeout = read("timeout", &self.timeout, settings::parse_duration)?.unwrap_or(to.timeout);
        to.viewport = read("viewport", &self.viewport, settings::parse_viewport)?.or(to.viewport);
        to.locale = read("locale", &self.locale, settings::parse_locale)?.or(to.locale.take());
        to.timezone = self.timezone.clone().or(to.timezone.take());
        to.screen = read("screen", &self.screen, settings::parse_screen)?.or(to.screen.take());
        let threshold = self.threshold.map(|number| number.to_string());
        to.threshold = read("threshold", &threshold, settings::parse_threshold)?.unwrap_or(to.threshold);
        to.screenshots = self.screenshots.unwrap_or(to.screenshots);
        self.dismiss.iter().for_each(|dismiss| to.dismiss.clone_from(dismiss));
        self.test_id_attributes.iter().for_each(|names| to.test_id_attributes.clone_from(names));
        if self.no_heal {
            to.drop_healing_models();
        }
        Ok(())
    }

    /// Returns these options with the gaps filled from `settings`, so that a worker runs the flow as this machine
    /// would.
    pub fn completed(&self, settings: &Settings) -> Result<Shaping, Failure> {
        self.timezone.as_deref().map(super::cron::zone_named).transpose()?;
        let mut all = settings.clone();
        self.apply(&mut all)?;
        Ok(Shaping {
            base_url: all.base_url.map(String::from),
            timeout: Some(humantime::format_duration(all.timeout).to_string()),
            viewport: all.viewport.map(|viewport| format!("{}x{}", viewport.width, viewport.height)),
            locale: all.locale,
            timezone: all.timezone,
            screen: all.screen.map(|screen| screen.to_string()),
            threshold: Some(all.threshold),
            screenshots: Some(all.screenshots),
            dismiss: Some(all.dismiss),
            test_id_attributes: Some(all.test_id_attributes),
            ..*self
        })
    }
}

impl TaskOrder {
    pub fn task(&self) -> Result<(Task, Oversight), Failure> {
        let url = read("start URL", &Some(self.url.clone()), settings::parse_web_url)?;
        let origins =
            self.allow_origins.iter().map(|origin| read("allowed origin", &Some(origin.clone()), parse_origin));
        let origins = origins.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let rules = Rules { classes: self.allow.clone(), origins, output: None };
        let (text, secrets) = (self.prompt.clone(), self.secrets.clone());
        let task = Task { text, url, secrets, screen: None, viewport: Some(crate::replay::DEFAULT_VIEWPORT) };
        Ok((task, Oversight { rules, model: Some(self.model.clone()), ..Oversight::default() }))
    }

    /// Estimates the cost in US dollars if the task uses all its steps, up to the spending cap. Returns `None` if the
    /// model's price is unknown.
    pub fn estimate(&self, model: &Model, settings: &Settings) -> Option<f64> {
        let a_step = (USUAL_STEP.0 * model.input_price? + USUAL_STEP.1 * model.output_price?) / 1e6;
        Some(((a_step * self.max_steps as f64).min(settings.spend_cap) * 1e6).round() / 1e6)
    }

    pub fn apply(&self, to: &mut Settings) {
        (to.base_url, to.screen, to.agent.max_steps) = (None, None, self.max_steps);
        to.spend_cap = self.max_cost.map_or(to.spend_cap, |most| most.min(to.spend_cap));
        to.agent.executor = to.executor();
        to.agent.executor.model.clone_from(&self.model);
    }
}

fn read<T>(what: &str, text: &Option<String>, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>, Failure> {
    let parse = |text: &String| {
        let shown = surefoot_core::words::clip(text.clone(), 200);
        parse(text.trim()).map_err(|remedy| Failure::usage(format!("The {what} is \"{shown}\": {remedy}.")))
    };
    text.as_ref().map(parse).transpose()
}
