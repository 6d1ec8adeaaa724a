//! Runs steps that an agent has just chosen and that are not in the plan. They use the same executor as planned steps.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use surefoot_base::outcome::{Failure, Status, StepResult};
use surefoot_base::secrets::Secrets;
use surefoot_core::flow::{Action, ControlAction, Flow, Step};
use surefoot_desktop::Screen;
use surefoot_driver::{Tab, Tabs};
use surefoot_formats::base_url::Base;
use surefoot_formats::flat_flow::{Files, FlatFlow};

use super::pixel_plan;
use super::plan::Plan;
use super::state::{HealReuse, Options, Replay};
use crate::heal::HealOptions;

/// A `do` step (an instruction in natural language) that the agent is to perform next.
pub struct Sentence<'a> {
    /// The step as written in its flow. `text` is its instruction with the variables filled in.
    pub written: &'a Step,
    pub text: String,
    pub secrets: &'a [String],
    /// The file of the called flow that contains the step, if any. `id` is the step's id in that flow.
    pub called: Option<&'a Path>,
    pub id: &'a str,
    /// Each variable reference in the instruction, such as `${name}`, with its value.
    pub variables: Vec<(String, String)>,
    /// Whether the last input went to a surface without a DOM, such as a canvas or a remote desktop.
    pub is_on_pixels: bool,
    /// The screen to act on, if the step is not performed in a tab.
    pub screen: Option<Arc<Screen>>,
}

/// Fails if a variable has changed although the `do` step's saved steps do not use it. Those steps would act on the old
/// record and still pass.
pub fn check_fixed(fixed: &BTreeMap<String, String>, variables: &[(String, String)]) -> Result<(), Failure> {
    let changed = variables.iter().find_map(|(name, now)| Some((name, now, fixed.get(name).filter(|it| *it != now)?)));
    let Some((name, now, then)) = changed else { return Ok(()) };
    Err(Failure::test(format!(
        "Its steps were taken when {name} was {then:?}, and none of them uses it. Now it is {now:?}."
    ))
    .with_remedy(format!(
        "Put {name} into the steps and remove `fixed`, or reword the sentence to have it performed anew."
    )))
}

impl<'a> Replay<'a> {
    pub fn tabs(&self) -> Option<&'a Tabs> {
        self.tabs
    }

    pub fn secrets(&self) -> &'a Secrets {
        &self.plan.secrets
    }

    pub fn base(&self) -> &'a Base {
        &self.plan.base
    }

    pub fn options(&self) -> &Options<'a> {
        &self.options
    }

    /// The tabs that have a name so far.
    pub fn named_tabs(&self) -> impl Iterator<Item = (&String, &Tab)> {
        self.named.iter().map(|(name, named)| (name, &named.tab))
    }

    pub fn name_tab(&mut self, name: String, tab: Tab) {
        self.named.insert(name, tab.into());
        self.front = None;
    }

    /// Whether a secret was typed where a screenshot would show it.
    pub fn shows_a_secret(&self) -> bool {
        self.pixels.shows_a_secret
    }

    /// Returns the upcoming step if it is a `do` step that needs the agent. The caller then calls `end_sentence`
    /// instead of `step`.
    pub fn upcoming_sentence(&mut self) -> Option<Sentence<'a>> {
        let (index, planned) = self.control_flow.upcoming().filter(|_| self.takes_upcoming())?;
        let Action::Control(ControlAction::Do { secrets, text: written, .. }) = &planned.step.action else {
            return None;
        };
        let filled = self.variables.fill(&planned.step, planned.scope).ok();
        let Action::Control(ControlAction::Do { text, .. }) =
            filled.filter(|_| planned.step.action.needs_the_agent())?.action
        else {
            return None;
        };
        // Drop the variables that only an earlier wording of the instruction used.
        let mut variables = self.variables.used_in(&planned.step, planned.scope);
        variables.retain(|(reference, _)| written.contains(reference));
        Some(Sentence {
            variables,
            written: &planned.step,
            called: planned.called.as_ref().map(|(_, file)| file.as_path()),
            id: &planned.own_id,
            is_on_pixels: self.plan.on_pixels[index],
            screen: self.options.screen.clone().filter(|_| self.plan.on_pixels[index]),
            text,
            secrets,
        })
    }

    /// Reports the `do` step's result and moves past it, skipping any steps saved for an earlier wording.
    pub fn end_sentence(&mut self, sentence: &Sentence, failure: Option<Failure>) -> StepResult {
        self.count += 1;
        let mut result = StepResult::skipped(sentence.written.id.clone(), self.count, format!("Do: {}", sentence.text));
        (result.status, result.failure) = (if failure.is_some() { Status::Failed } else { Status::Passed }, failure);
        self.control_flow.has_stopped = result.failure.is_some() && !sentence.written.soft;
        self.control_flow.advance(false);
        result
    }

    /// Runs one step at once. It uses up a step number only if it passes. The agent has just described its target, so
    /// the target is not healed and is waited for only briefly.
    pub async fn run_agent_step(&mut self, step: Step, is_on_pixels: bool) -> StepResult {
        let mut result = StepResult::skipped(step.id.clone(), self.count + 1, step.describe());
        let plan = match self.plan_for(step, is_on_pixels) {
            Ok(plan) => plan,
            Err(failure) => {
                (result.status, result.failure) = (Status::Failed, Some(failure));
                return result;
            }
        };
        let heal_options = HealOptions { may_heal: false, ..self.options.heal_options };
        let options =
            Options { heal_options, recall: HealReuse::Nothing, learns: false, file: None, ..self.options.clone() };
        let mut own = Replay::new(None, &plan, options);
        (own.tabs, own.dialogs, own.is_agent_step) = (self.tabs, self.dialogs.clone(), true);
        (own.named, own.front, own.variables) = (self.named.clone(), self.front.clone(), self.variables.clone());
        (own.count, own.began, own.has_warned_synthetic) = (self.count, self.began, self.has_warned_synthetic);
        own.pixels.shows_a_secret = self.pixels.shows_a_secret;
        own.camera.continue_from(&self.camera);
        own.history = std::mem::take(&mut self.history);
        let result = Box::pin(own.step()).await;
        self.history = std::mem::take(&mut own.history);
        (self.named, self.front, self.has_warned_synthetic) = (own.named, own.front, own.has_warned_synthetic);
        self.pixels.shows_a_secret = own.pixels.shows_a_secret;
        self.camera.continue_from(&own.camera);
        self.count += usize::from(result.failure.is_none());
        result
    }

    /// Like `run_agent_step`, for a step that was run for the upcoming `do` step before and so may use its variables.
    pub async fn repeat(&mut self, step: &Step, is_on_pixels: bool) -> StepResult {
        let scope = self.control_flow.upcoming().map_or(0, |(_, planned)| planned.scope);
        let mut step = self.variables.fill(step, scope).unwrap_or_else(|_| step.clone());
        step.rewrite_texts(&mut |_, text| *text = surefoot_core::flow::escape_variables(text));
        self.run_agent_step(step, is_on_pixels).await
    }

    fn plan_for(&self, step: Step, is_on_pixels: bool) -> Result<Plan, Failure> {
        pixel_plan::check(&step).map_err(|error| Failure::usage(error.to_string()))?;
        let (flow, folder) = (Flow { steps: vec![step], ..Flow::new("") }, self.options.folder);
        let files =
            Files { file: None, folder, root: folder, load: &|_| Err(Failure::usage("It cannot call a flow.")) };
        let Plan { layout, base, secrets, screen, .. } = self.plan;
        let mut own = FlatFlow::of(&flow, &files)?;
        own.dismiss.clone_from(&layout.dismiss);
        let (base, secrets, screen) = (base.clone(), secrets.clone(), screen.clone());
        Ok(Plan {
            layout: own,
            blocks: vec![None],
            base,
            browser_options: self.plan.browser_options.clone(),
            secrets,
            screen,
            on_pixels: vec![is_on_pixels],
            pastes: false,
        })
    }
}
