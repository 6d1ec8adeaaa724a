//! The agent's settings: its limits, and a model for each of its roles.

use super::models::one_of;
use super::parse::between;
use super::source::Source;
use super::{ModelPurpose, ModelSettings};
use crate::outcome::Failure;

/// The agent's settings. A role's `model` is empty unless the user configured one.
#[derive(Clone, Debug)]
pub struct AgentSettings {
    pub executor: ModelSettings,
    pub planner: ModelSettings,
    pub analyser: ModelSettings,
    pub validator: ModelSettings,
    pub replies: Replies,
    pub max_steps: usize,
    /// The most controls that are numbered in one observation of the page.
    pub controls: usize,
    /// How many earlier messages the executor is shown.
    pub history: usize,
}

/// How the executor says what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Replies {
    /// JSON, held to a schema.
    Structured,
    /// Lines such as `ACTION: click(5)`.
    Lines,
    /// Calls to Claude's computer-use toolset.
    Computer,
}

impl AgentSettings {
    pub(super) fn read(source: &mut Source) -> Result<AgentSettings, Failure> {
        Ok(AgentSettings {
            executor: ModelSettings::read(source, ModelPurpose::Agent)?,
            planner: ModelSettings::read(source, ModelPurpose::Planner)?,
            analyser: ModelSettings::read(source, ModelPurpose::Analyser)?,
            validator: ModelSettings::read(source, ModelPurpose::Validator)?,
            replies: source
                .get("agent.replies", one_of("structured, lines or computer"))?
                .unwrap_or(Replies::Structured),
            max_steps: source.get("agent.max_steps", parse_steps)?.unwrap_or(30),
            controls: source.get("agent.controls", between(1, 500))?.unwrap_or(50),
            history: source.get("agent.history", between(2, 200))?.unwrap_or(20),
        })
    }
}

pub fn parse_steps(text: &str) -> Result<usize, String> {
    between(1, 10_000)(text)
}
