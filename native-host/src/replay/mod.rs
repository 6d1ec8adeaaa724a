//! The one step executor. The command line and the side panel both act through it.

mod act;
mod address;
mod calls;
mod camera;
mod dialogs;
mod drag;
mod effects;
mod element;
mod expect;
mod fill;
mod lesson;
mod memory;
mod obstacles;
mod page;
mod pixels;
mod plan;
mod ready;
mod records;
mod step;
mod upload;
mod variables;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use surefoot_core::flow::{Action, Flow, Step, Viewport, secret_names};
use surefoot_sight::Ocr;

pub use calls::Files;
pub use lesson::Lesson;
pub use memory::Recall;
pub use plan::Plan;

use crate::browser::{Tab, Tabs};
use crate::desktop::Screen;
use crate::heal::Means;
use crate::outcome::{Failure, Status, StepResult};
use crate::settings::Settings;
use crate::store::Store;
use calls::{Layout, Planned};
use camera::Camera;
use dialogs::Dialogs;
use memory::Memory;
use variables::Variables;

/// The viewport of a flow that names none.
pub const DEFAULT_VIEWPORT: Viewport = Viewport { width: 1280, height: 720, scale: None, mobile: false, touch: false };

pub struct Options<'a> {
    pub settings: &'a Settings,
    pub means: Means<'a>,
    pub recall: Recall,
    pub store: &'a Store,
    /// The run's id, and its flow's file if it has one.
    pub run: &'a str,
    pub file: Option<&'a Path>,
    /// Describe the targets that have no fingerprint yet.
    pub learns: bool,
    /// Where screenshots and downloads go.
    pub folder: &'a Path,
    /// The time zone that pages see.
    pub timezone: Option<String>,
    /// The desktop or the VNC server, if the plan acts on one.
    pub screen: Option<Arc<Screen>>,
    pub ocr: &'a Arc<Ocr>,
}

/// Replays a plan's steps, one by one.
pub struct Replay<'a> {
    /// `None` if every step acts on a screen.
    tabs: Option<&'a Tabs>,
    plan: &'a Plan,
    options: Options<'a>,
    /// The tabs that steps have opened, and the one that the last step was in.
    named: BTreeMap<String, Tab>,
    front: Option<Tab>,
    variables: Variables,
    records: records::Old,
    memory: Memory,
    dialogs: Dialogs,
    camera: Camera<'a>,
    pixels: pixels::State<'a>,
    next: usize,
    has_failed: bool,
    has_said_synthetic: bool,
}

/// The secrets that a flow and the flows that it calls need. A call that cannot be followed adds none.
pub fn needed_secrets(flow: &Flow, files: &Files) -> Vec<String> {
    let layout = Layout::of(flow, files).unwrap_or_default();
    let steps = flow.steps.iter().chain(layout.steps.iter().map(|planned| &planned.step));
    secret_names(steps).into_iter().map(str::to_owned).collect()
}

impl<'a> Replay<'a> {
    pub fn new(tabs: Option<&'a Tabs>, plan: &'a Plan, options: Options<'a>) -> Replay<'a> {
        let mut variables = plan.layout.variables.clone();
        variables.timezone = options.timezone.clone();
        Replay {
            camera: Camera::new(&plan.secrets, options.folder, options.settings.screenshots),
            dialogs: tabs.map(Dialogs::of).unwrap_or_default(),
            named: BTreeMap::new(),
            front: tabs.map(|tabs| tabs.first().clone()),
            pixels: pixels::State::default(),
            records: records::Old::of(plan),
            memory: Memory::default(),
            next: 0,
            has_failed: false,
            has_said_synthetic: false,
            tabs,
            plan,
            options,
            variables,
        }
    }

    /// The id of the step that comes next. In a loop a step comes again.
    pub fn upcoming(&self) -> Option<&'a str> {
        self.plan.layout.steps.get(self.next).map(|planned| planned.step.id.as_str())
    }

    /// Whether that step is taken, and not skipped.
    pub fn takes_upcoming(&self) -> bool {
        !self.has_failed
    }

    /// Takes the upcoming step. Nothing that it returns holds a secret.
    pub async fn step(&mut self) -> (StepResult, Option<Lesson>) {
        let index = self.next;
        self.next += 1;
        let planned = &self.plan.layout.steps[index];
        let mut result = StepResult::skipped(planned.step.id.clone(), index + 1, planned.step.describe());
        let (mut lesson, mut slot) = (None, None);
        if !self.has_failed {
            tokio::time::sleep(self.options.settings.slow_mo).await;
            match self.prepare(planned).await {
                Ok((step, tab)) => {
                    result.title = step.describe();
                    (lesson, slot) = match self.tabs.zip(tab.as_ref()).filter(|_| !self.plan.on_pixels[index]) {
                        Some((tabs, tab)) => step::take(self, index, &step, (tabs, tab), &mut result).await,
                        None => (None, pixels::take(self, index, &step, tab.as_ref(), &mut result).await),
                    };
                }
                Err(failure) => (result.status, result.failure) = (Status::Failed, Some(failure)),
            }
            self.has_failed = result.status == Status::Failed;
        }
        if let Some((flow, _)) = &planned.called {
            result.title = format!("{flow}: {}", result.title);
        }
        let lesson = lesson.filter(|_| planned.called.is_none()).and_then(|lesson| {
            let fit = lesson.fit_for_a_flow(&self.plan.secrets, &self.variables);
            result.warnings.extend(
                fit.is_none()
                    .then(|| "It was not learnt, because a secret is a part of what identifies it.".to_owned()),
            );
            fit
        });
        if let Some(slot) = slot {
            self.keep_heal(planned, slot, &mut result).await;
        }
        (self.plan.secrets.redact_all(result), lesson)
    }

    fn timeout_of(&self, step: &Step) -> Duration {
        step.timeout.map_or(self.options.settings.timeout, Duration::from_millis)
    }

    /// The step with today's values, and its tab.
    async fn prepare(&mut self, planned: &Planned) -> Result<(Step, Option<Tab>), Failure> {
        let step = self.variables.fill(&planned.step, planned.scope).map_err(|error| {
            Failure::test(error.to_string()).with_remedy("An optional step that stores it was passed over.")
        })?;
        let Some(tabs) = self.tabs else { return Ok((step, None)) };
        let tab =
            match (&step.tab, step.tab.as_ref().and_then(|name| self.named.get(name)).filter(|tab| !tab.is_closed())) {
                (None, _) => tabs.first().clone(),
                (_, Some(tab)) => tab.clone(),
                (Some(name), None) if matches!(step.action, Action::Navigate { .. }) => {
                    let tab = tabs.open().await?;
                    self.named.insert(name.clone(), tab.clone());
                    tab
                }
                (Some(name), None) if step.action == (Action::CloseTab {}) && self.named.contains_key(name) => {
                    return Ok((step.clone(), Some(self.named[name].clone())));
                }
                (Some(name), None) => {
                    return Err(Failure::test(format!("The tab \"{name}\" is not open."))
                        .with_remedy("Check the earlier steps: its page may have closed it."));
                }
            };
        if self.front.replace(tab.clone()).as_ref() != Some(&tab) {
            tab.bring_to_front();
        }
        Ok((step, Some(tab)))
    }
}
