//! The one step executor. The command line and the side panel both act through it.

mod act;
mod address;
mod camera;
mod expect;
mod fill;
mod plan;
mod ready;
mod step;

use std::path::Path;
use std::time::Duration;

use surefoot_core::flow::{Effect, Viewport};
use surefoot_core::target::Target;

pub use plan::Plan;

use crate::browser::Tab;
use crate::models::Vision;
use crate::outcome::{Status, StepResult};
use crate::settings::Screenshots;
use camera::Camera;

/// The viewport of a flow that names none.
pub const DEFAULT_VIEWPORT: Viewport = Viewport { width: 1280, height: 720, scale: None, mobile: false, touch: false };

pub struct Options<'a> {
    /// The deadline of a step that has none of its own.
    pub timeout: Duration,
    pub may_heal: bool,
    /// Describe the targets that have no fingerprint yet.
    pub learns: bool,
    pub screenshots: Screenshots,
    /// Where screenshots go.
    pub folder: &'a Path,
    pub test_id_attributes: &'a [String],
    pub vision: Option<&'a Vision>,
}

/// What a step without a fingerprint acted on, and what it caused.
#[derive(Clone, Debug)]
pub struct Lesson {
    pub target: Target,
    /// Whether the step's own selectors reach that same element.
    pub is_same_element: bool,
    pub effect: Option<Effect>,
}

/// Replays a plan's steps in a tab, one by one.
pub struct Replay<'a> {
    tab: &'a Tab,
    plan: &'a Plan,
    options: Options<'a>,
    camera: Camera<'a>,
    has_failed: bool,
}

impl<'a> Replay<'a> {
    pub fn new(tab: &'a Tab, plan: &'a Plan, options: Options<'a>) -> Replay<'a> {
        let camera = Camera::new(tab, &plan.secrets, options.folder, options.screenshots);
        Replay { tab, plan, options, camera, has_failed: false }
    }

    /// Whether a step has failed, so that the rest are skipped.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Takes the step at `index`. Nothing that it returns holds a secret.
    pub async fn step(&mut self, index: usize) -> (StepResult, Option<Lesson>) {
        let step = &self.plan.steps[index];
        let mut result = StepResult {
            id: step.id.clone(),
            number: index + 1,
            title: step.action.describe(),
            status: Status::Skipped,
            duration_ms: 0,
            url: None,
            selector: None,
            warnings: Vec::new(),
            heal: None,
            failure: None,
            before: None,
            after: None,
        };
        let mut lesson = None;
        if !self.has_failed {
            lesson = step::take(self, step, &mut result).await;
            self.has_failed = result.status == Status::Failed;
        }
        let secrets = &self.plan.secrets;
        let lesson = lesson.map(|lesson| Lesson {
            target: secrets.redact_all(lesson.target),
            effect: secrets.redact_all(lesson.effect),
            ..lesson
        });
        (secrets.redact_all(result), lesson)
    }
}
