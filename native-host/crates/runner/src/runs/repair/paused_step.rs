//! The state of a repair while it waits at a step that has failed.

use surefoot_base::outcome::{Failure, StepResult};
use surefoot_core::recording::Event;
use surefoot_engine::replay::{Examination, Plan, Replay};
use surefoot_formats::flat_flow::PlannedStep;

use super::Repair;
use crate::runs::RunSpec;

pub struct PausedStep<'p, 'r, 'a> {
    pub repair: &'p mut Repair<'r>,
    pub replay: &'p mut Replay<'a>,
    pub job: &'p RunSpec,
    pub plan: &'a Plan,
    /// The failed step's position in the plan.
    pub index: usize,
    /// The position of the step that the run had got to, which may be a later one.
    pub current: usize,
    pub result: StepResult,
    pub failure: Failure,
    pub examination: Examination,
    /// When the failed step's input began, if it gave any.
    pub input: Option<f64>,
    /// What the browser reported during that step.
    pub caused: Vec<Event>,
}

/// How the run goes on.
pub struct Next {
    /// The ids of the steps that are still to be taken, as far as the edited flows have them.
    pub steps: Vec<String>,
    /// The variables that recorded steps have added.
    pub variables: Vec<(String, String)>,
}

impl<'p, 'r, 'a> PausedStep<'p, 'r, 'a> {
    pub async fn new(
        repair: &'p mut Repair<'r>,
        replay: &'p mut Replay<'a>,
        (job, plan): (&'p RunSpec, &'a Plan),
        (index, current): (usize, usize),
        (result, failure): (StepResult, Failure),
    ) -> PausedStep<'p, 'r, 'a> {
        let input = replay.last_input().filter(|_| index == current);
        let examination = replay.examine(index, &failure).await;
        let caused = repair.watcher.as_mut().map(|watcher| watcher.take_events()).unwrap_or_default();
        repair.place.tabs.iter().for_each(|tabs| tabs.answer_dialogs(None));
        PausedStep { repair, replay, job, plan, index, current, result, failure, examination, input, caused }
    }

    pub fn planned(&self) -> &'a PlannedStep {
        &self.plan.steps()[self.index]
    }

    /// Takes the failed step again.
    pub fn again(&self) -> Next {
        self.from(self.index)
    }

    /// Goes on without the failed step.
    pub fn onward(&self) -> Next {
        self.from(self.current + usize::from(self.index == self.current || self.replay.last_input().is_some()))
    }

    fn from(&self, index: usize) -> Next {
        Next { steps: self.plan.steps()[index..].iter().map(|it| it.step.id.clone()).collect(), variables: Vec::new() }
    }
}
