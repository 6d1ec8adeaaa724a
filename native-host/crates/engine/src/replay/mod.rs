//! Executes a flow's steps. The command line, the side panel, jobs, the agent and MCP all use this one executor.

mod absence;
mod act;
mod action_target;
mod agent_steps;
mod calendar;
mod camera;
mod changes;
mod clipboard;
mod control_flow;
mod dialogs;
mod download;
mod drag;
mod effects;
mod element;
mod error_page;
mod evidence;
mod examine;
mod expect;
mod fields;
mod fill;
mod heal_cache;
mod learnt_target;
mod matches;
mod navigation_check;
mod obstacles;
mod origins;
mod page;
mod pixel_plan;
mod pixels;
mod plain;
mod plan;
mod postback;
mod read;
mod ready;
mod records;
mod resume;
mod script;
mod snapshot;
mod state;
mod step;
mod step_run;
mod surface;
mod trials;
mod upload;
mod visual;
mod windows;
mod writes;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use surefoot_base::outcome::{Failure, FailureKind, Status, StepResult};
use surefoot_core::flow::{Action, CheckAction, ControlAction, Step, TabAction};
use surefoot_driver::Tabs;
use surefoot_formats::flat_flow::PlannedStep;
use tokio::time::Instant;

pub use agent_steps::{Sentence, check_fixed};
pub use examine::{Examination, Suggestion};
pub use pixel_plan::on_pixels;
pub use plan::{Plan, Row};
pub use resume::{Surroundings, Suspended};
pub use state::{BeforeActing, BeforeTrial, HealReuse, LearntStep, Options, RepairOptions, Replay};

use camera::Camera;
use control_flow::ControlFlow;
use dialogs::Dialogs;
use state::HealCache;
use step_run::StepExtras;

/// The most steps that one run may execute. Nested loops can run almost for ever, and every step's result is kept.
const MAX_STEPS_TAKEN: usize = 200_000;

/// The files of the flows that a flow calls.
pub fn called_files(plan: &Plan) -> std::collections::BTreeSet<&Path> {
    plan.layout.steps.iter().flat_map(|planned| &planned.called).map(|(_, file)| file.as_path()).collect()
}

impl<'a> Replay<'a> {
    pub fn new(tabs: Option<&'a Tabs>, plan: &'a Plan, options: Options<'a>) -> Replay<'a> {
        let mut variables = plan.layout.variables.clone();
        variables.timezone = options.timezone.clone();
        let (history, fields, learnt_steps, last_origin, new_effect) = Default::default();
        Replay {
            camera: Camera::new(&plan.secrets, options.folder, options.settings.screenshots),
            dialogs: tabs.map(|tabs| Dialogs::of(tabs, &plan.secrets, options.learns)).unwrap_or_default(),
            history,
            fields,
            learnt_steps,
            last_origin,
            new_effect,
            trial: None,
            must_leave_page: false,
            clipboard: None,
            last_input: None,
            last_action: None,
            edited: None,
            judged: None,
            named: BTreeMap::new(),
            front: tabs.map(|tabs| tabs.first().clone()),
            pixels: state::PixelState::default(),
            records: records::ExistingRecords::of(plan),
            memory: HealCache::default(),
            control_flow: ControlFlow::new(&plan.layout.steps, &plan.blocks),
            count: 0,
            began: Instant::now(),
            has_warned_synthetic: false,
            is_agent_step: false,
            tabs,
            plan,
            options,
            variables,
        }
    }

    /// The id of the next step. Inside a loop, the same id comes up repeatedly.
    pub fn upcoming(&self) -> Option<&'a str> {
        self.control_flow.upcoming().map(|(_, planned)| planned.step.id.as_str())
    }

    /// Whether the next step will run. It is skipped if an earlier failure has stopped the run.
    pub fn takes_upcoming(&self) -> bool {
        !self.control_flow.has_stopped
    }

    /// Awaits the `before_acting` callback for permission to act. After one success, later calls do nothing. After an
    /// error, the next step that would act asks again.
    pub async fn ask_permission_to_act(&mut self) -> Result<(), Failure> {
        if let Some(ask) = self.options.before_acting {
            ask().await?;
        }
        self.options.before_acting = None;
        Ok(())
    }

    /// Whether a step in a page may change something in the application. The first navigation counts as read-only.
    fn acts(&self, index: usize, action: &Action) -> bool {
        let opens = |planned: &PlannedStep| matches!(planned.step.action, Action::Tab(TabAction::Navigate { .. }));
        match action {
            Action::Tab(TabAction::Navigate { .. }) => {
                self.plan.layout.steps[..index].iter().any(opens) || self.count > index + 1
            }
            Action::Tab(TabAction::SetViewport { .. } | TabAction::SetNetwork { .. })
            | Action::Check(CheckAction::Store { .. }) => false,
            action => action.script().is_some() || !action.is_check(),
        }
    }

    /// Runs the next step and returns its result, with secrets redacted.
    pub async fn step(&mut self) -> StepResult {
        let (index, planned) = self.control_flow.upcoming().unwrap_or((0, &self.plan.layout.steps[0]));
        (self.count, self.last_input) = (self.count + 1, None);
        let mut result = StepResult::skipped(planned.step.id.clone(), self.count, planned.step.describe());
        let mut taken = StepExtras::default();
        if !self.control_flow.has_stopped {
            match self.options.settings.slow_mo {
                // Yield instead of sleeping, because even a zero-length sleep lasts until the timer's next tick.
                Duration::ZERO => tokio::task::yield_now().await,
                pause => tokio::time::sleep(pause).await,
            }
            tracing::debug!(number = result.number, title = %result.title, "beginning a step");
            result.evidence.offset_ms = self.began.elapsed().as_millis() as u64;
            match self.take(index, planned, &mut result).await {
                Ok(outcome) => taken = outcome,
                Err(failure) => (result.status, result.failure) = (Status::Failed, Some(failure)),
            }
            self.gather_evidence(&mut result).await;
            self.end_trial().await;
            let may_go_on = |failure: &Failure| {
                planned.step.soft
                    && failure.kind == FailureKind::Test
                    && !planned.step.action.is_control_flow()
                    && self.fields.earlier_failure.is_none()
                    && !self.must_leave_page
            };
            self.control_flow.has_stopped =
                !result.failure.as_ref().is_none_or(may_go_on) || self.count > MAX_STEPS_TAKEN;
            let decides = planned.step.action.is_control_flow()
                && !matches!(planned.step.action, Action::Control(ControlAction::Do { .. }));
            if decides && !self.control_flow.has_stopped {
                result.title += &self.control_flow.verdict(taken.enters);
            }
        }
        self.control_flow.advance(taken.enters);
        let StepExtras { learnt, slot, .. } = taken;
        if let Some((flow, _)) = &planned.called {
            result.title = format!("{flow}: {}", result.title);
        }
        if let Some(Err(why)) = learnt.map(|learnt| self.keep_learnt_step(learnt, planned)) {
            result.warnings.push(format!("Its target was not learnt, because {why}."));
        }
        // If an earlier step's field caused the failure, it proves nothing about this step's heals.
        if self.fields.earlier_failure.is_none() {
            self.keep_heals(planned, slot, &mut result).await;
        }
        let result = self.plan.secrets.redact_all(result);
        let (failure, heal) = (result.failure.as_ref(), result.heal.as_ref());
        tracing::debug!(
            number = result.number,
            status = result.status.word(),
            ms = result.duration_ms,
            reason = failure.map(|it| display(&it.message)),
            expected = failure.and_then(|it| it.expected.as_ref().map(display)),
            actual = failure.and_then(|it| it.actual.as_ref().map(display)),
            heal = heal.map(|it| display(it.reasons.join("; "))),
            "step"
        );
        result
    }

    fn timeout_of(&self, step: &Step) -> Duration {
        step.timeout.map_or(self.options.settings.timeout, Duration::from_millis)
    }

    /// A person who repairs a flow can try a step again, and so should not have to sit out its whole timeout.
    fn time_to_search(&self, step: &Step, timeout: Duration) -> Duration {
        self.options.repair.filter(|_| step.timeout.is_none()).map_or(timeout, |it| it.time_to_search.min(timeout))
    }

    async fn take(
        &mut self,
        index: usize,
        planned: &PlannedStep,
        result: &mut StepResult,
    ) -> Result<StepExtras, Failure> {
        if self.count > MAX_STEPS_TAKEN {
            return Err(Failure::test(format!("With its loops, a run may take {MAX_STEPS_TAKEN} steps."))
                .with_remedy("Check that each loop ends, or split the flow."));
        }
        let mut step = self.variables.fill(&planned.step, planned.scope).map_err(|error| {
            Failure::test(error.to_string()).with_remedy("The step that stores it may have been passed over.")
        })?;
        result.title = step.describe();
        if let Action::Control(ControlAction::Do { fixed, .. }) = &step.action {
            check_fixed(fixed, &self.variables.used_in(&planned.step, planned.scope))?;
        }
        if step.action.needs_no_page() {
            let began = Instant::now();
            let enters = self.take_without_page(&step.action, planned.scope).await?;
            (result.status, result.duration_ms) = (Status::Passed, began.elapsed().as_millis() as u64);
            return Ok(StepExtras { enters, ..StepExtras::default() });
        }
        // A pixel step asks for permission later, once it has checked that the screen is available.
        if !self.plan.on_pixels[index] && self.acts(index, &step.action) {
            self.ask_permission_to_act().await?;
        }
        self.plan.secrets.reserve_codes(&step, &self.options.settings.home).await?;
        let tab = match self.tabs {
            Some(tabs) => Some(self.tab_for(&mut step, tabs).await?),
            None => None,
        };
        if let Some(tab) = tab.as_ref().filter(|tab| self.front.replace((*tab).clone()).as_ref() != Some(tab)) {
            tab.bring_to_front();
        }
        let taken = match self.tabs.zip(tab.as_ref()).filter(|_| !self.plan.on_pixels[index]) {
            Some(in_tab) => step::take(self, index, &step, in_tab, result).await,
            None => StepExtras {
                slot: pixels::take(self, index, &step, tab.as_ref(), result).await,
                ..StepExtras::default()
            },
        };
        self.last_origin = origins::named_by(&step, self.plan).or(self.last_origin.take());
        Ok(taken)
    }
}
