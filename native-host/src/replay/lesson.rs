//! Collects the targets and effects that a `learn` run observes, in a form that can be written into the flow.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use surefoot_core::address::Supplied;
use surefoot_core::flow::{Action, Dialog, DialogKind, Effect, Step, escape_variables, reference};
use surefoot_core::probe::Purpose;
use surefoot_core::target::Target;
use surefoot_core::traffic;
use surefoot_core::words::replace_words;

use super::Replay;
use super::calls::Planned;
use super::step::Taking;
use crate::heal::Finder;

/// How long to watch the page after the last step. Requests sent in this time are background traffic.
const TIME_TO_IDLE: Duration = Duration::from_secs(1);
/// How far ahead a step looks for absence checks whose targets it may remove.
const MOST_STEPS_AHEAD: usize = 5;

/// What a step acted on, and what it caused.
#[derive(Clone, Debug)]
pub struct Lesson {
    /// The file of the called flow that contains the step, if any.
    pub file: Option<PathBuf>,
    /// The step's position in its flow. This and the next three fields describe the step as it was written.
    pub index: usize,
    pub flow_length: usize,
    pub id: String,
    pub action: Action,
    /// The learnt target. `None` if the step already had a fingerprint, or if no target could be learnt.
    pub target: Option<Target>,
    /// Whether the step's own selectors match the element in `target` itself, and not a wrapper around it.
    pub is_same_element: bool,
    /// The learnt destination of a drag.
    pub to: Option<Target>,
    pub effect: Effect,
    /// The origin on which the step typed a secret.
    pub origin: Option<String>,
    /// The index of the step's input among the run's inputs, and the values that the flow had supplied by then.
    pub(super) input: Option<(usize, Supplied)>,
}

#[derive(Default)]
pub struct Lessons {
    all: Vec<Lesson>,
    /// The targets of upcoming absence checks by step index, described while their elements still existed.
    absent: BTreeMap<usize, Target>,
}

impl Lesson {
    pub(super) fn of(planned: &Planned) -> Lesson {
        let (target, to, effect, origin, input) = Default::default();
        let Planned { index, flow_length, .. } = *planned;
        let (file, id) = (planned.called.as_ref().map(|(_, file)| file.clone()), planned.own_id.clone());
        let action = planned.step.action.clone();
        Lesson { file, index, flow_length, id, action, target, is_same_element: true, to, effect, origin, input }
    }
}

impl Replay<'_> {
    /// Saves what was learnt about a step. The error says why the step's target cannot be written into the flow.
    pub(super) fn keep_lesson(&mut self, mut lesson: Lesson, planned: &Planned) -> Result<(), &'static str> {
        let fitted = lesson.target.take().map(|target| {
            let target = self.fit_for_a_flow(target, planned).ok_or("a secret is a part of what identifies it")?;
            // If only the selector has the variable, another value selects another element, which this fingerprint
            // would refuse.
            let print = Target { fingerprint: target.fingerprint.clone(), ..Target::default() };
            if planned.step.action.target().is_some_and(has_variables) && !has_variables(&print) {
                return Err("a variable in its selector decides which element it is");
            }
            Ok(target)
        });
        lesson.target = fitted.clone().and_then(Result::ok);
        lesson.to = lesson.to.take().and_then(|to| self.fit_for_a_flow(to, planned));
        self.lessons.all.push(lesson);
        fitted.transpose().map(drop)
    }

    /// Returns what was learnt, with each step's write requests. These are assigned only now, because the page's
    /// background requests cannot be recognised until after the last step.
    pub async fn finish_lessons(&mut self) -> Vec<Lesson> {
        let mut lessons = std::mem::take(&mut self.lessons.all);
        let Some(tabs) = self.tabs.filter(|_| !lessons.is_empty()) else { return lessons };
        if tabs.read_log(|log| {
            log.requests.all().iter().any(|it| it.is_a_write() && it.kind == traffic::RequestKind::Script)
        }) {
            tokio::time::sleep(TIME_TO_IDLE).await;
        }
        let (requests, home) = (tabs.read_log(|log| log.requests.all().to_vec()), self.plan.base.home());
        let own = traffic::attribute(&requests, &self.history.inputs, &self.supplied(0).typed);
        for lesson in &mut lessons {
            if let Some((input, supplied)) = lesson.input.take() {
                let mut action = lesson.action.clone();
                action.target_mut().into_iter().zip(&lesson.target).for_each(|(old, new)| old.clone_from(new));
                lesson.effect.writes = traffic::writes_of(&own[input], &action, &supplied, &home);
            }
            let effect = &mut lesson.effect;
            for address in effect.writes.iter_mut().map(|write| &mut write.url).chain(&mut effect.navigates) {
                *address = self.plan.secrets.redact(address).replace(crate::secrets::REDACTED, "*");
            }
            *effect = self.plan.secrets.redact_all(std::mem::take(effect));
        }
        lessons
    }

    fn fit_for_a_flow(&self, mut target: Target, planned: &Planned) -> Option<Target> {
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

impl Taking<'_, '_> {
    /// Describes the targets of upcoming absence checks now, because this step may remove their elements.
    pub async fn learn_absent_targets(&mut self) {
        let Some(lesson) = &mut self.lesson else { return };
        lesson.target = self.replay.lessons.absent.remove(&self.index);
        let steps = self.replay.plan.layout.steps.iter().enumerate().skip(self.index + 1).take(MOST_STEPS_AHEAD);
        for (index, planned) in steps.filter(|(_, it)| !self.step.action.is_check() && it.step.tab == self.step.tab) {
            let Action::AssertHidden { target } = &planned.step.action else { continue };
            let filled = self.replay.variables.fill_rule(target, planned.scope).ok();
            let Some(target) = filled.filter(|target| target.fingerprint.is_none()) else { continue };
            let lens = self.lens(Purpose::Inspect);
            let Ok(Some(located)) =
                Finder::new(self.tab, &target, lens.clone(), self.replay.options.means).look(true).await
            else {
                continue;
            };
            if let (Some((_, 1)), Ok(Ok(seen))) =
                (located.found.selector, located.place.describe(located.handle(), &lens).await)
            {
                self.replay.lessons.absent.insert(index, seen);
            }
        }
    }

    pub fn learn_heading(&mut self, heading: String) {
        let Some(lesson) = self.lesson.as_mut().filter(|_| !heading.is_empty()) else { return };
        let variables = self.replay.supplied(self.planned.scope).variables;
        let follow = |text: String, (name, value): &(String, String)| replace_words(&text, value, &reference(name));
        lesson.effect.heading = Some(variables.iter().fold(escape_variables(&heading), follow));
    }

    pub fn learn_alerts(&mut self, alerts: Vec<String>) {
        for message in alerts {
            self.remarks.push(format!("The page showed the alert \"{message}\", which the step expects from now on."));
            let message = escape_variables(&message);
            let dialog = Dialog { kind: DialogKind::Alert, message, exact: false, accept: true, text: None };
            self.lesson.iter_mut().for_each(|lesson| lesson.effect.dialogs.push(dialog.clone()));
        }
    }
}

fn has_variables(target: &Target) -> bool {
    !Step::new(String::new(), Action::click(target.clone())).variables_used().is_empty()
}
