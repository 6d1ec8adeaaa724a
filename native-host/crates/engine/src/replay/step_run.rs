//! The state of the step that is being taken.

use std::time::Duration;

use image::RgbaImage;
use surefoot_base::outcome::StepResult;
use surefoot_core::flow::{Effect, Step};
use surefoot_driver::{Mark, Tab, Tabs};
use surefoot_formats::flat_flow::PlannedStep;
use surefoot_store::Slot;
use tokio::time::Instant;

use super::LearntStep;
use super::ready::InView;
use super::state::Replay;
use crate::heal::TargetFinder;

/// How the step's outcome differs from the recording, and an updated effect that expects the new outcome.
#[derive(Default)]
pub struct Changes {
    pub(super) expected: Vec<String>,
    pub(super) actual: Vec<String>,
    pub(super) effect: Effect,
}

impl Changes {
    pub fn of(planned: &PlannedStep) -> Changes {
        Changes { effect: planned.step.effect.clone().unwrap_or_default(), ..Changes::default() }
    }

    /// Records one difference, and returns the effect so that the caller can update it to match.
    pub fn note(&mut self, expected: String, actual: String) -> &mut Effect {
        self.expected.push(expected);
        self.actual.push(actual);
        &mut self.effect
    }
}

/// The latest screenshot of a visual check that has not passed.
pub struct VisualMismatch {
    pub(super) actual: RgbaImage,
    /// The baseline and the difference image. `None` if there is no baseline yet.
    pub(super) against: Option<(RgbaImage, RgbaImage)>,
    pub(super) how: String,
}

/// A step that is running. Its variables have been filled in.
pub(super) struct StepRun<'t, 'a> {
    pub replay: &'t mut Replay<'a>,
    /// The step's position in the plan.
    pub index: usize,
    pub planned: &'a PlannedStep,
    pub step: &'t Step,
    pub tabs: &'t Tabs,
    pub tab: &'t Tab,
    pub result: &'t mut StepResult,
    pub began: Instant,
    pub timeout: Duration,
    /// For a condition, whether its body runs.
    pub enters: bool,
    /// When the step's input began, in milliseconds since the Unix epoch. `None` if it sent no input.
    pub input_began: Option<f64>,
    /// When the step moved the focus, which may cause a postback and so counts as the beginning of its input.
    pub postback: Option<(Mark, f64)>,
    /// What has been learnt about the step. `None` unless this is a `learn` run.
    pub learnt: Option<LearntStep>,
    pub changes: Changes,
    pub has_new_label: bool,
    /// Whether the user has been asked to allow this step's trial.
    pub has_asked: bool,
    /// Whether the step acts on pixels. Its write requests are then not checked, because a canvas may be a remote
    /// desktop that sends a request for every mouse move.
    pub is_on_pixels: bool,
    /// Whether an absence check saw its target on an earlier attempt.
    pub has_seen_target: bool,
    pub visual_mismatch: Option<VisualMismatch>,
    /// Where the element is, so that a check's screenshot can outline it.
    pub seen: Option<InView>,
    /// The search for a drag's destination.
    pub destination: Option<TargetFinder<'t>>,
    /// Warnings from the attempt that performed the step.
    pub remarks: Vec<String>,
    /// Which of the step's targets the heal, or the failure to find one, is about.
    pub slot: Slot,
}

/// What running a step produces besides its `StepResult`.
#[derive(Default)]
pub(super) struct StepExtras {
    pub(super) learnt: Option<LearntStep>,
    /// Which of the step's targets a heal applies to.
    pub(super) slot: Option<Slot>,
    /// For a condition or a loop, whether its body runs.
    pub(super) enters: bool,
}
