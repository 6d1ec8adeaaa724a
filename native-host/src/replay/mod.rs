//! Executes a flow's steps. The command line, the side panel, jobs, the agent and MCP all use this one executor.

mod absence;
mod act;
mod address;
mod arrival;
mod calls;
mod camera;
mod changes;
mod course;
mod dialogs;
mod download;
mod drag;
mod effects;
mod element;
mod evidence;
mod expect;
mod fields;
mod fill;
mod improvise;
mod lesson;
mod matches;
mod memory;
mod obstacles;
mod origins;
mod page;
mod pixels;
mod plain;
mod plan;
mod read;
mod ready;
mod records;
mod script;
mod snapshot;
mod step;
mod upload;
mod variables;
mod visual;
mod windows;
mod writes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use surefoot_core::flow::{Action, Effect, Flow, Step, Viewport, secret_names};
use surefoot_sight::Ocr;
use tokio::time::Instant;

pub use address::{Base, with_variables};
pub use calls::{Files, variables_of};
pub use improvise::{Sentence, check_fixed};
pub use lesson::Lesson;
pub use memory::Recall;
pub use pixels::plan::on_pixels;
pub use plan::{Plan, Row};

use crate::browser::{Tab, Tabs};
use crate::desktop::Screen;
use crate::heal::Means;
use crate::outcome::{Failure, FailureKind, Status, StepResult};
use crate::settings::Settings;
use crate::store::{Slot, Store};
use calls::{Layout, Planned};
use camera::Camera;
pub use effects::is_unreachable;

use course::Course;
use dialogs::Dialogs;
use memory::Memory;
use variables::Variables;
use windows::Named;

/// The viewport of a flow that names none.
pub const DEFAULT_VIEWPORT: Viewport = Viewport { width: 1280, height: 720, scale: None, mobile: false, touch: false };

/// The most steps that one run may execute. Nested loops can run almost for ever, and every step's result is kept.
const MOST_STEPS_TAKEN: usize = 200_000;

#[derive(Clone)]
pub struct Options<'a> {
    pub settings: &'a Settings,
    pub means: Means<'a>,
    pub recall: Recall,
    pub store: &'a Store,
    /// The run's id.
    pub run: &'a str,
    pub file: Option<&'a Path>,
    /// Whether to record the fingerprints and effects that steps lack, as `surefoot learn` does.
    pub learns: bool,
    /// Where screenshots and downloads go.
    pub folder: &'a Path,
    /// The time zone that pages see.
    pub timezone: Option<String>,
    /// The desktop or the VNC server, if the plan acts on one.
    pub screen: Option<Arc<Screen>>,
    pub ocr: &'a Arc<Ocr>,
    pub before_acting: Option<&'a BeforeActing>,
}

/// A callback that a worker's run awaits before its first action that cannot be undone.
pub type BeforeActing = Box<dyn Fn() -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

/// Replays a plan's steps, one by one.
pub struct Replay<'a> {
    /// `None` if every step acts on a screen.
    tabs: Option<&'a Tabs>,
    plan: &'a Plan,
    options: Options<'a>,
    /// The tabs that steps have opened, by name. `front` is the tab of the last step.
    named: BTreeMap<String, Named>,
    front: Option<Tab>,
    variables: Variables,
    records: records::Old,
    memory: Memory,
    history: writes::History,
    fields: fields::Fields,
    lessons: lesson::Lessons,
    /// The last origin that a step opened, or led to at recording.
    last_origin: Option<String>,
    /// The updated effect of the current step, if its outcome was healed.
    new_effect: Option<Effect>,
    dialogs: Dialogs,
    camera: Camera<'a>,
    pixels: pixels::State<'a>,
    course: Course<'a>,
    /// How many steps have been run or skipped so far.
    count: usize,
    began: Instant,
    has_said_synthetic: bool,
    /// Whether this replay runs a single step that an agent has just chosen.
    is_improvising: bool,
}

/// What running a step produces besides its `StepResult`.
#[derive(Default)]
struct Taken {
    lesson: Option<Lesson>,
    /// Which of the step's targets a heal applies to.
    slot: Option<Slot>,
    /// For a condition or a loop, whether its body runs.
    enters: bool,
}

/// The secrets that a flow and the flows that it calls need. A call that cannot be followed adds none.
pub fn needed_secrets(flow: &Flow, files: &Files) -> Vec<String> {
    secret_names(flow.steps.iter().chain(&all_steps(flow, files))).into_iter().map(str::to_owned).collect()
}

/// Fails if a flow that this flow calls, or a file that it refers to, cannot be resolved.
pub fn check_files(flow: &Flow, files: &Files) -> Result<(), Failure> {
    Layout::of(flow, files).map(drop)
}

/// The flows that a flow calls, and the files that their steps name.
pub fn files_used(flow: &Flow, files: &Files) -> Vec<PathBuf> {
    let each = Layout::of(flow, files).unwrap_or_default().steps.into_iter().flat_map(|planned| {
        let named = planned.called.into_iter().chain(planned.pictures).map(|(_, file)| file);
        named.chain(planned.uploads).chain(planned.baseline)
    });
    each.collect()
}

/// The files of the flows that a flow calls.
pub fn called_files(plan: &Plan) -> std::collections::BTreeSet<&Path> {
    plan.layout.steps.iter().flat_map(|planned| &planned.called).map(|(_, file)| file.as_path()).collect()
}

/// Returns a flow's steps with each call replaced by the called flow's steps. Empty if a call cannot be resolved.
pub fn all_steps(flow: &Flow, files: &Files) -> Vec<Step> {
    Layout::of(flow, files).unwrap_or_default().steps.into_iter().map(|planned| planned.step).collect()
}

impl<'a> Replay<'a> {
    pub fn new(tabs: Option<&'a Tabs>, plan: &'a Plan, options: Options<'a>) -> Replay<'a> {
        let mut variables = plan.layout.variables.clone();
        variables.timezone = options.timezone.clone();
        let (history, fields, lessons, last_origin, new_effect) = Default::default();
        Replay {
            camera: Camera::new(&plan.secrets, options.folder, options.settings.screenshots),
            dialogs: tabs.map(|tabs| Dialogs::of(tabs, &plan.secrets, options.learns)).unwrap_or_default(),
            history,
            fields,
            lessons,
            last_origin,
            new_effect,
            named: BTreeMap::new(),
            front: tabs.map(|tabs| tabs.first().clone()),
            pixels: pixels::State::default(),
            records: records::Old::of(plan),
            memory: Memory::default(),
            course: Course::new(&plan.layout.steps, &plan.blocks),
            count: 0,
            began: Instant::now(),
            has_said_synthetic: false,
            is_improvising: false,
            tabs,
            plan,
            options,
            variables,
        }
    }

    /// The id of the next step. Inside a loop, the same id comes up repeatedly.
    pub fn upcoming(&self) -> Option<&'a str> {
        self.course.upcoming().map(|(_, planned)| planned.step.id.as_str())
    }

    /// Whether the next step will run. It is skipped if an earlier failure has stopped the run.
    pub fn takes_upcoming(&self) -> bool {
        !self.course.has_stopped
    }

    /// Awaits the `before_acting` callback for permission to act. After one success, later calls do nothing. After an
    /// error, the next step that would act asks again.
    pub async fn ask_leave_to_act(&mut self) -> Result<(), Failure> {
        if let Some(ask) = self.options.before_acting {
            ask().await?;
        }
        self.options.before_acting = None;
        Ok(())
    }

    /// Whether a step in a page may change something in the application. The first navigation counts as read-only.
    fn acts(&self, index: usize, action: &Action) -> bool {
        let opens = |planned: &Planned| matches!(planned.step.action, Action::Navigate { .. });
        match action {
            Action::Navigate { .. } => self.plan.layout.steps[..index].iter().any(opens) || self.count > index + 1,
            Action::SetViewport { .. } | Action::SetNetwork { .. } | Action::Store { .. } => false,
            action => action.script().is_some() || !action.is_check(),
        }
    }

    /// Runs the next step and returns its result, with secrets redacted.
    pub async fn step(&mut self) -> StepResult {
        let (index, planned) = self.course.upcoming().unwrap_or((0, &self.plan.layout.steps[0]));
        self.count += 1;
        let mut result = StepResult::skipped(planned.step.id.clone(), self.count, planned.step.describe());
        let mut taken = Taken::default();
        if !self.course.has_stopped {
            match self.options.settings.slow_mo {
                // Yield instead of sleeping, because even a zero-length sleep lasts until the timer's next tick.
                Duration::ZERO => tokio::task::yield_now().await,
                pause => tokio::time::sleep(pause).await,
            }
            result.evidence.offset_ms = self.began.elapsed().as_millis() as u64;
            match self.take(index, planned, &mut result).await {
                Ok(outcome) => taken = outcome,
                Err(failure) => (result.status, result.failure) = (Status::Failed, Some(failure)),
            }
            self.gather_evidence(&mut result).await;
            let may_go_on = |failure: &Failure| {
                planned.step.soft
                    && failure.kind == FailureKind::Test
                    && !planned.step.action.steers()
                    && self.fields.blame.is_none()
            };
            self.course.has_stopped = !result.failure.as_ref().is_none_or(may_go_on) || self.count > MOST_STEPS_TAKEN;
            let decides = planned.step.action.steers() && !matches!(planned.step.action, Action::Do { .. });
            if decides && !self.course.has_stopped {
                result.title += &self.course.verdict(taken.enters);
            }
        }
        self.course.advance(taken.enters);
        let Taken { lesson, slot, .. } = taken;
        if let Some((flow, _)) = &planned.called {
            result.title = format!("{flow}: {}", result.title);
        }
        if let Some(Err(why)) = lesson.map(|lesson| self.keep_lesson(lesson, planned)) {
            result.warnings.push(format!("Its target was not learnt, because {why}."));
        }
        // If an earlier step's field caused the failure, it proves nothing about this step's heals.
        if self.fields.blame.is_none() {
            self.keep_heals(planned, slot, &mut result).await;
        }
        self.plan.secrets.redact_all(result)
    }

    fn timeout_of(&self, step: &Step) -> Duration {
        step.timeout.map_or(self.options.settings.timeout, Duration::from_millis)
    }

    async fn take(&mut self, index: usize, planned: &Planned, result: &mut StepResult) -> Result<Taken, Failure> {
        if self.count > MOST_STEPS_TAKEN {
            return Err(Failure::test(format!("With its loops, a run may take {MOST_STEPS_TAKEN} steps."))
                .with_remedy("Check that each loop ends, or split the flow."));
        }
        let mut step = self.variables.fill(&planned.step, planned.scope).map_err(|error| {
            Failure::test(error.to_string()).with_remedy("The step that stores it may have been passed over.")
        })?;
        result.title = step.describe();
        if let Action::Do { fixed, .. } = &step.action {
            check_fixed(fixed, &self.variables.used_in(&planned.step, planned.scope))?;
        }
        if step.action.is_plain() {
            let began = Instant::now();
            let enters = self.take_plain(&step.action, planned.scope).await?;
            (result.status, result.duration_ms) = (Status::Passed, began.elapsed().as_millis() as u64);
            return Ok(Taken { enters, ..Taken::default() });
        }
        // A pixel step asks for permission later, once it has checked that the screen is available.
        if !self.plan.on_pixels[index] && self.acts(index, &step.action) {
            self.ask_leave_to_act().await?;
        }
        let tab = match self.tabs {
            Some(tabs) => Some(self.tab_for(&mut step, tabs).await?),
            None => None,
        };
        if let Some(tab) = tab.as_ref().filter(|tab| self.front.replace((*tab).clone()).as_ref() != Some(tab)) {
            tab.bring_to_front();
        }
        let taken = match self.tabs.zip(tab.as_ref()).filter(|_| !self.plan.on_pixels[index]) {
            Some(in_tab) => step::take(self, index, &step, in_tab, result).await,
            None => Taken { slot: pixels::take(self, index, &step, tab.as_ref(), result).await, ..Taken::default() },
        };
        self.last_origin = origins::named_by(&step, self.plan).or(self.last_origin.take());
        Ok(taken)
    }
}
