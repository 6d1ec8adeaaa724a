//! The settings of a hosted model. Each purpose, such as vision or planning, has its own set.

use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Private;
use super::parse::{between, parse_duration, parse_url};
use super::source::Source;
use crate::outcome::Failure;

/// What a model is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelPurpose {
    Text,
    Vision,
    /// The agent's executor. The variants below are the agent's other roles.
    Agent,
    Planner,
    Analyser,
    Validator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Provider {
    Anthropic,
    /// Also any server that speaks its chat completions.
    OpenAi,
    OpenRouter,
    Ollama,
}

/// How a vision model points at a control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum AnswerFormat {
    Box,
    Number,
}

/// The settings of one hosted model. Fields that are `None` take their defaults from the model table or the provider.
#[derive(Clone, Debug)]
pub struct ModelSettings {
    pub used_for: ModelPurpose,
    pub model: String,
    pub provider: Option<Provider>,
    /// The API's base URL.
    pub url: Option<Url>,
    /// Sent with each request, for a gateway or a workspace.
    pub headers: Option<Private<HeaderMap>>,
    /// The timeout of each request.
    pub timeout: Duration,
    pub retries: u32,
    pub backoff_min: Duration,
    pub backoff_max: Duration,
    /// How many consecutive failed calls open the circuit breaker. It then stays open for `breaker_pause`.
    pub breaker_failures: u32,
    pub breaker_pause: Duration,
    /// Picks with a lower confidence than this are not tried.
    pub confidence_floor: f64,
    /// The model's image limits: the longer edge in pixels, and the image tokens.
    pub image_edge: Option<u32>,
    pub image_tokens: Option<u32>,
    pub answer: Option<AnswerFormat>,
}

impl ModelPurpose {
    /// Returns the name used in messages, which is also the name of its table in `surefoot.toml`.
    pub fn word(self) -> &'static str {
        match self {
            ModelPurpose::Text => "text",
            ModelPurpose::Vision => "vision",
            ModelPurpose::Agent => "agent",
            ModelPurpose::Planner => "planner",
            ModelPurpose::Analyser => "analyser",
            ModelPurpose::Validator => "validator",
        }
    }

    pub fn heals(self) -> bool {
        matches!(self, ModelPurpose::Text | ModelPurpose::Vision)
    }

    /// Returns the environment variable for one of this model's settings, such as `SUREFOOT_VISION_URL`.
    pub fn variable(self, setting: &str) -> String {
        format!("SUREFOOT_{}_{setting}", self.word()).to_uppercase()
    }
}

impl Provider {
    pub fn word(self) -> &'static str {
        match self {
            Provider::Anthropic => "anthropic",
            Provider::OpenAi => "openai",
            Provider::OpenRouter => "openrouter",
            Provider::Ollama => "ollama",
        }
    }

    /// Whether it runs on the user's own machine or network, and so needs no key and costs nothing.
    pub fn is_self_hosted(self) -> bool {
        match self {
            Provider::Ollama => true,
            Provider::Anthropic | Provider::OpenAi | Provider::OpenRouter => false,
        }
    }

    /// Returns the name of the provider's API key in the environment and the keyring, such as `OPENAI_API_KEY`.
    pub fn key_name(self) -> String {
        format!("{}_API_KEY", self.word().to_uppercase())
    }
}

impl ModelSettings {
    pub(super) fn if_named(self) -> Option<ModelSettings> {
        Some(self).filter(|settings| !settings.model.is_empty())
    }

    /// Reads one model's settings. They are validated even if no model is named, so that a mistake shows at once.
    pub(super) fn read(source: &mut Source, used_for: ModelPurpose) -> Result<ModelSettings, Failure> {
        let (key, seconds) = (|name: &str| format!("{}.{name}", used_for.word()), Duration::from_secs);
        let providers = "anthropic, openai, openrouter or ollama";
        let mut settings = ModelSettings {
            used_for,
            model: source.get(&key("model"), |text| Ok(text.to_owned()))?.unwrap_or_default(),
            provider: source.get(&key("provider"), one_of(providers))?,
            url: source.get(&key("url"), parse_url)?,
            headers: source.private(&key("headers"), parse_headers)?.map(Private),
            timeout: source.get(&key("timeout"), parse_duration)?.unwrap_or(seconds(if used_for.heals() {
                30
            } else {
                120
            })),
            retries: source.get(&key("retries"), between(0, 10))?.unwrap_or(2),
            backoff_min: source.get(&key("backoff_min"), parse_duration)?.unwrap_or(seconds(1)),
            backoff_max: source.get(&key("backoff_max"), parse_duration)?.unwrap_or(seconds(10)),
            breaker_failures: source.get(&key("breaker_failures"), between(1, 1000))?.unwrap_or(3),
            breaker_pause: source.get(&key("breaker_pause"), parse_duration)?.unwrap_or(seconds(60)),
            confidence_floor: 0.6,
            image_edge: None,
            image_tokens: None,
            answer: None,
        };
        if used_for.heals() {
            let floor = source.get(&key("confidence_floor"), between(0.0, 1.0))?;
            settings.confidence_floor = floor.unwrap_or(settings.confidence_floor);
        }
        if matches!(used_for, ModelPurpose::Vision | ModelPurpose::Agent) {
            settings.image_edge = source.get(&key("image_edge"), between(200, 8000))?;
            settings.image_tokens = source.get(&key("image_tokens"), between(64, 100_000))?;
        }
        if used_for == ModelPurpose::Vision {
            settings.answer = source.get(&key("answer"), one_of("box or number"))?;
        }
        Ok(settings)
    }
}

/// Parses one `Name: value` in each line.
fn parse_headers(text: &str) -> Result<HeaderMap, String> {
    let parse = |line: &str| {
        let (name, value) = line.split_once(':')?;
        Some((name.trim().parse::<HeaderName>().ok()?, HeaderValue::from_str(value.trim()).ok()?))
    };
    let headers = text.lines().map(parse);
    headers.collect::<Option<_>>().ok_or_else(|| "give each header as \"Name: value\"".to_owned())
}

pub(super) fn one_of<T: clap::ValueEnum>(choices: &str) -> impl Fn(&str) -> Result<T, String> {
    move |text| T::from_str(text, true).map_err(|_| format!("give {choices}"))
}
