//! Collects the targets and effects that a `learn` run observes, in a form that can be written into the flow.

use std::time::Duration;

use surefoot_core::flow::{Action, CheckAction, Dialog, DialogKind, Step, escape_variables, reference};
use surefoot_core::probe::Purpose;
use surefoot_core::target::Target;
use surefoot_core::traffic;
use surefoot_core::words::replace_words;
use surefoot_formats::flat_flow::PlannedStep;

use super::state::{LearntStep, Replay};
use super::step_run::StepRun;
use crate::heal::TargetFinder;

/// How long to watch the page after the last step. Requests sent in this time are background traffic.
const TIME_TO_IDLE: Duration = Duration::from_secs(1);
/// How far ahead a step looks for absence checks whose targets it may remove.
const MAX_STEPS_AHEAD: usize = 5;

impl Replay<'_> {
    /// Saves what was learnt about a step. The error says why the step's target cannot be written into the flow.
    pub(super) fn keep_learnt_step(
        &mut self,
        mut learnt: LearntStep,
        planned: &PlannedStep,
    ) -> Result<(), &'static str> {
        let fitted = learnt.target.take().map(|target| {
            let target = self.storable_target(target, planned).ok_or("a secret is a part of what identifies it")?;
            // If only the selector has the variable, another value selects another element, which this fingerprint
            // would refuse.
            let fingerprint = Target { fingerprint: target.fingerprint.clone(), ..Target::default() };
            if planned.step.action.target().is_some_and(has_variables) && !has_variables(&fingerprint) {
                return Err("a variable in its selector decides which element it is");
            }
            Ok(target)
        });
        learnt.target = fitted.clone().and_then(Result::ok);
        learnt.to = learnt.to.take().and_then(|to| self.storable_target(to, planned));
        self.learnt_steps.all.push(learnt);
        fitted.transpose().map(drop)
    }

    /// Returns what was learnt, with each step's write requests. These are assigned only now, because the page's
    /// background requests cannot be recognised until after the last step.
    pub async fn finish_learning(&mut self) -> Vec<LearntStep> {
        let mut learnt_steps = std::mem::take(&mut self.learnt_steps.all);
        let Some(tabs) = self.tabs.filter(|_| !learnt_steps.is_empty()) else { return learnt_steps };
        if tabs
            .requests(|requests| requests.iter().any(|it| it.is_a_write() && it.kind == traffic::RequestKind::Script))
        {
            tokio::time::sleep(TIME_TO_IDLE).await;
        }
        let (requests, home) = (tabs.requests(|requests| requests.to_vec()), self.plan.base.home());
        let own = traffic::attribute(&requests, &self.history.inputs, &self.supplied(0).typed);
        for learnt in &mut learnt_steps {
            if let Some((input, supplied)) = learnt.input.take() {
                let mut action = learnt.action.clone();
                action.target_mut().into_iter().zip(&learnt.target).for_each(|(old, new)| old.clone_from(new));
                learnt.effect.writes = self.without_secrets(traffic::writes_of(&own[input], &action, &supplied, &home));
            }
            let effect = &mut learnt.effect;
            for address in effect.writes.iter_mut().map(|write| &mut write.url).chain(&mut effect.navigates) {
                *address = self.plan.secrets.redact(address).replace(surefoot_base::secrets::REDACTED, "*");
            }
            *effect = self.plan.secrets.redact_all(std::mem::take(effect));
        }
        learnt_steps
    }

    fn storable_target(&self, mut target: Target, planned: &PlannedStep) -> Option<Target> {
        let is_whole = target.leave_out(&|text| self.plan.secrets.redact(text) != text);
        let mut target = Some(target.escaped()).filter(|_| is_whole)?;
        // Replace a text that equals a variable's value with a reference, so that the target follows the variable.
        target.rewrite_texts(&mut |text| {
            let mut known = self.variables.known(planned.scope);
            if let Some((name, _)) = known.find(|(_, value)| !value.is_empty() && escape_variables(value) == *text) {
                *text = reference(name);
            }
        });
        Some(target)
    }
}

impl StepRun<'_, '_> {
    /// Describes the targets of upcoming absence checks now, because this step may remove their elements.
    pub async fn learn_absent_targets(&mut self) {
        let Some(learnt) = &mut self.learnt else { return };
        learnt.target = self.replay.learnt_steps.absent.remove(&self.index);
        let steps = self.replay.plan.layout.steps.iter().enumerate().skip(self.index + 1).take(MAX_STEPS_AHEAD);
        for (index, planned) in steps.filter(|(_, it)| !self.step.action.is_check() && it.step.tab == self.step.tab) {
            let Action::Check(CheckAction::AssertHidden { target }) = &planned.step.action else { continue };
            let filled = self.replay.variables.fill_rule(target, planned.scope).ok();
            let Some(target) = filled.filter(|target| target.fingerprint.is_none()) else { continue };
            let inspect_options = self.inspect_options(Purpose::Inspect);
            let Ok(Some(located)) =
                TargetFinder::new(self.tab, &target, inspect_options.clone(), self.replay.options.heal_options)
                    .look(true)
                    .await
            else {
                continue;
            };
            if let (Some((_, 1)), Ok(Ok(seen))) =
                (located.found.selector, located.place.describe(located.handle(), &inspect_options).await)
            {
                self.replay.learnt_steps.absent.insert(index, seen);
            }
        }
    }

    pub fn learn_heading(&mut self, heading: String) {
        let Some(learnt) = self.learnt.as_mut().filter(|_| !heading.is_empty()) else { return };
        let variables = self.replay.supplied(self.planned.scope).variables;
        let follow = |text: String, (name, value): &(String, String)| replace_words(&text, value, &reference(name));
        learnt.effect.heading = Some(variables.iter().fold(escape_variables(&heading), follow));
    }

    pub fn learn_alerts(&mut self, alerts: Vec<String>) {
        for message in alerts {
            self.remarks.push(format!("The page showed the alert \"{message}\", which the step expects from now on."));
            let message = escape_variables(&message);
            let dialog = Dialog { kind: DialogKind::Alert, message, exact: false, accept: true, text: None };
            self.learnt.iter_mut().for_each(|learnt| learnt.effect.dialogs.push(dialog.clone()));
        }
    }
}

fn has_variables(target: &Target) -> bool {
    !Step::new(String::new(), Action::click(target.clone())).variables_used().is_empty()
}
