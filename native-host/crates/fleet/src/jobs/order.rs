//! The requests that jobs carry to workers. Jobs and schedules store them, so their serialized form must stay stable.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use surefoot_agent::tools::{Class, Rules, parse_origin};
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{self, Settings};
use surefoot_models::table::Model;
use surefoot_runner::runs::{AgentControls, RunOptions, Task, parse_option};

/// The typical input and output tokens of one agent step, for cost estimates.
const USUAL_STEP: (f64, f64) = (3000.0, 150.0);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum JobRequest {
    Flow { options: RunOptions, row: Option<usize>, variables: BTreeMap<String, String> },
    Task(TaskRequest),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskRequest {
    pub prompt: String,
    pub url: String,
    pub model: String,
    pub max_steps: usize,
    pub max_cost: Option<f64>,
    pub allow: Vec<Class>,
    pub allow_origins: Vec<String>,
    pub secrets: Vec<String>,
}

impl TaskRequest {
    pub fn task(&self) -> Result<(Task, AgentControls), Failure> {
        let url = parse_option("start URL", &Some(self.url.clone()), settings::parse_web_url)?;
        let origins =
            self.allow_origins.iter().map(|origin| parse_option("allowed origin", &Some(origin.clone()), parse_origin));
        let origins = origins.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let rules = Rules { classes: self.allow.clone(), origins, output: None };
        let (text, secrets) = (self.prompt.clone(), self.secrets.clone());
        let task =
            Task { text, url, secrets, viewport: Some(surefoot_core::flow::DEFAULT_VIEWPORT), ..Task::default() };
        Ok((task, AgentControls { rules, model: Some(self.model.clone()), ..AgentControls::default() }))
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
