//! Repairs a flow in one run. The run pauses at each step that fails, a person says what is to become of that step, and
//! the run goes on. Nothing is written to a flow before the person has confirmed all changes at the end.

mod by_hand;
mod dialogue;
mod differences;
mod edited_flows;
mod pause;
mod paused_step;
mod watcher;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use surefoot_base::outcome::{Failure, FailureKind, StepResult};
use surefoot_base::secrets;
use surefoot_base::threads::lock;
use surefoot_core::flow::Flow;
use surefoot_driver::{Browser, Tabs};
use surefoot_engine::replay::{Options, RepairOptions, Replay, Suspended};
use surefoot_store::TRIAL;

pub use dialogue::{Difference, Guide, Pause, RepairAnswer, RepairEnd, RepairPrompt};

use super::progress::{OnProgress, Progress};
use super::spec::RunSpec;
use super::state::{Run, Runner};
use edited_flows::EditedFlows;
use paused_step::{Next, PausedStep};
use watcher::Watcher;

/// How long a step looks for its target before the person is asked, unless they have set a timeout for this run.
pub const TIME_TO_SEARCH: Duration = Duration::from_secs(5);

/// Where a repair takes place.
pub struct Workplace<'a> {
    /// The flow's pages, if it has any.
    pub tabs: Option<&'a Tabs>,
    /// A browser in which a VNC server can be shown, so that the person can work on it.
    pub browser: Option<&'a Browser>,
    pub time_to_search: Duration,
}

pub(super) struct Repair<'a> {
    place: Workplace<'a>,
    guide: Guide<'a>,
    flows: EditedFlows,
    watcher: Option<Watcher>,
    has_skipped: bool,
    /// The ids of the later steps that the person has chosen to skip.
    to_skip: Vec<String>,
    has_reached_the_end: bool,
    /// Each step's number in its own file, by id.
    positions: &'a Mutex<BTreeMap<String, usize>>,
}

impl Runner {
    /// `job` must be a flow as it is in its file.
    pub async fn repair(
        &self,
        place: Workplace<'_>,
        job: &RunSpec,
        guide: Guide<'_>,
        on_progress: OnProgress<'_>,
    ) -> Result<RepairEnd, Failure> {
        let file = job.file.as_deref().ok_or_else(|| Failure::usage("Save the flow before you repair it."))?;
        if self.plan(job)?.needs_the_agent() {
            return Err(Failure::usage("The flow has a sentence that the agent has yet to perform.")
                .with_remedy("Replay it once, so that the sentence gets its steps."));
        }
        if place.tabs.is_some_and(|tabs| !tabs.first().capabilities().trusted_input) {
            return Err(Failure::environment("A repair needs the debugger, which is blocked here.")
                .with_remedy("Open the step that fails, and press Pick again or Record from here."));
        }
        let (tabs, flows) = (place.tabs, EditedFlows::open(file)?);
        let watcher = tabs.map(|tabs| Watcher::start(tabs, &self.settings.test_id_attributes));
        // What a person has helped along says nothing about the flow, so it does not become the flow's last result.
        let flow = Flow { name: job.flow.name.clone() + TRIAL, ..Flow::clone(&job.flow) };
        let job =
            RunSpec { secrets: job.secrets.clone(), row: job.row.clone(), ..RunSpec::new(flow, job.file.clone()) };
        // A run numbers its attempts, but the person knows a step by its position.
        let positions = Mutex::new(BTreeMap::new());
        let renumbered = |progress: Progress| match progress {
            Progress::Finished(step) => {
                let number = lock(&positions).get(&step.id).copied().unwrap_or(step.number);
                on_progress(Progress::Finished(&StepResult { number, ..step.clone() }))
            }
            other => on_progress(other),
        };
        let mut run = Run::new(&job, &renumbered, false);
        run.repair = Some(Box::new(Repair {
            place,
            guide,
            flows,
            watcher,
            has_skipped: false,
            to_skip: Vec::new(),
            has_reached_the_end: false,
            positions: &positions,
        }));
        let Run { repair, result, .. } = self.run_in_tabs_or_on_screen(tabs, run).await;
        match repair {
            Some(repair) => repair.conclude(self, result.failure).await,
            None => Err(result.failure.unwrap_or_else(|| Failure::environment("The repair did not begin."))),
        }
    }
}

impl Repair<'_> {
    pub(super) async fn take_steps(
        &mut self,
        runner: &Runner,
        tabs: Option<&Tabs>,
        options: Options<'_>,
        run: &mut Run<'_>,
    ) -> Result<(), Failure> {
        let options = Options { repair: Some(RepairOptions { time_to_search: self.place.time_to_search }), ..options };
        let mut earlier: Option<(Suspended, Next)> = None;
        loop {
            let plan = self.flows.plan(run.job, &runner.settings)?;
            let mut replay = Replay::new(tabs, &plan, options.clone());
            if let Some((mut suspended, Next { steps, variables })) = earlier.take() {
                variables.iter().for_each(|(name, value)| suspended.define(name, value));
                replay.resume(suspended, &steps);
            }
            self.guide.show(RepairPrompt::Running);
            let (index_of, first) =
                (|id: &str| plan.steps().iter().position(|it| it.step.id == id), run.result.steps.len());
            let (current, failed) = loop {
                let Some(current) = replay.upcoming().and_then(index_of).filter(|_| !self.guide.stop.is_requested())
                else {
                    run.announce(None);
                    self.has_reached_the_end = replay.upcoming().is_none();
                    return Ok(());
                };
                let planned = &plan.steps()[current];
                if self.to_skip.contains(&planned.step.id) {
                    replay.skip();
                    continue;
                }
                let position = self.flows.number_of(planned)?;
                lock(self.positions).insert(planned.step.id.clone(), position);
                (run.on_progress)(Progress::Started { id: &planned.step.id });
                self.watcher.iter_mut().for_each(|watcher| drop(watcher.take_events()));
                run.result.steps.push(replay.step().await);
                run.settle(&mut replay);
                if let Some(failed) = run.result.steps[first..].iter().rfind(|step| step.failure.is_some()) {
                    break (current, failed.clone());
                }
                if let Some(last) = run.result.steps.last() {
                    self.flows.learn_from(planned, last, options.store, options.folder).await?;
                }
            };
            run.announce(None);
            let Some(failure) = failed.failure.clone() else { return Ok(()) };
            if failure.kind != FailureKind::Test {
                return Err(failure);
            }
            // A field that has lost its value is blamed on the step that filled it.
            let index = index_of(&failed.id).unwrap_or(current);
            let paused =
                PausedStep::new(self, &mut replay, (run.job, &plan), (index, current), (failed, failure)).await;
            let Some(next) = paused.ask().await? else { return Ok(()) };
            earlier = Some((replay.suspend(), next));
        }
    }

    /// Asks whether to save the changes. `failure` is what ended the run, if no step and no person did.
    async fn conclude(mut self, runner: &Runner, failure: Option<Failure>) -> Result<RepairEnd, Failure> {
        let (changes, mut remarks) = (self.flows.differences(), Vec::new());
        let is_whole = self.has_reached_the_end && !self.has_skipped;
        match failure {
            Some(failure) if changes.is_empty() => return Err(failure),
            Some(failure) => remarks.push(format!("The run ended early. {}", failure.message)),
            None if !self.has_reached_the_end => remarks.push("The later steps have not been tried.".to_owned()),
            None => {}
        }
        remarks.extend(self.has_skipped.then(|| "A step that was skipped will fail again.".to_owned()));
        let supply = |name| format!("It types a new password. Supply that in {}.", secrets::variable(name));
        remarks.extend(self.flows.new_secrets().map(supply));
        let (outcome, is_repaired) = if changes.is_empty() {
            (
                if is_whole { "Every step passed. There was nothing to repair." } else { "Nothing was changed." },
                is_whole,
            )
        } else if self.guide.agrees(RepairPrompt::Confirm { changes, remarks: remarks.clone() }).await {
            let notices = self.flows.save(&runner.store).await?;
            let is_in_place = notices.is_empty();
            remarks.extend(notices);
            ("The changes are saved.", is_whole && is_in_place)
        } else {
            remarks.clear();
            ("Nothing was changed.", false)
        };
        Ok(RepairEnd { is_repaired, summary: [vec![outcome.to_owned()], remarks].concat().join(" ") })
    }
}
