//! What a replay remembers from one step to the next.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use surefoot_base::outcome::{Failure, Shot};
use surefoot_base::settings::Settings;
use surefoot_core::address::Supplied;
use surefoot_core::flow::{Action, Effect, Input, InputAction, Step, TabAction};
use surefoot_core::target::Target;
use surefoot_core::traffic;
use surefoot_desktop::Screen;
use surefoot_driver::{Document, Mark, Tab, Tabs, now};
use surefoot_formats::flat_flow::PlannedStep;
use surefoot_formats::variables::Variables;
use surefoot_pixels::Ocr;
use surefoot_store::{Store, StoredHeal};
use tokio::sync::MutexGuard;
use tokio::time::Instant;

use super::camera::Camera;
use super::control_flow::ControlFlow;
use super::dialogs::Dialogs;
use super::plan::Plan;
use super::records;
use super::surface::Surface;
use crate::heal::HealOptions;
use crate::trial::Trial;

/// Which heals from earlier runs this run uses.
#[derive(Clone, Copy, PartialEq)]
pub enum HealReuse {
    All,
    /// Rejections apply, but pending heals are not tried. New heals are still stored for review.
    Rejections,
    /// No heals are read or stored.
    Nothing,
}

/// A cache of the stored heals of each flow file, so that a passing step needs no database query.
#[derive(Default)]
pub struct HealCache(pub(super) BTreeMap<PathBuf, Vec<StoredHeal>>);

impl HealCache {
    /// Drops the file's heals from the cache, so that they are read again.
    pub fn forget(&mut self, file: &Path) {
        self.0.remove(file);
    }
}

/// What a step acted on, and what it caused.
#[derive(Clone, Debug)]
pub struct LearntStep {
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
    /// The screenshot that shows its target.
    pub shot: Option<Shot>,
    /// The index of the step's input among the run's inputs, and the values that the flow had supplied by then.
    pub(super) input: Option<(usize, Supplied)>,
}

#[derive(Default)]
pub struct LearntSteps {
    pub(super) all: Vec<LearntStep>,
    /// The targets of upcoming absence checks by step index, described while their elements still existed.
    pub(super) absent: BTreeMap<usize, Target>,
}

impl LearntStep {
    pub(super) fn of(planned: &PlannedStep) -> LearntStep {
        let (target, to, effect, origin, shot, input) = Default::default();
        let PlannedStep { index, flow_length, .. } = *planned;
        let (file, id) = (planned.called.as_ref().map(|(_, file)| file.clone()), planned.own_id.clone());
        let action = planned.step.action.clone();
        LearntStep {
            file,
            index,
            flow_length,
            id,
            action,
            target,
            is_same_element: true,
            to,
            effect,
            origin,
            shot,
            input,
        }
    }
}

/// What a tab name refers to: a tab, or a frame in a tab.
#[derive(Clone)]
pub struct NamedTab {
    pub tab: Tab,
    pub frames: Vec<Target>,
}

impl From<Tab> for NamedTab {
    fn from(tab: Tab) -> NamedTab {
        NamedTab { tab, frames: Vec::new() }
    }
}

/// The inputs that a run has sent to its pages so far.
#[derive(Clone, Default)]
pub struct InputHistory {
    pub inputs: Vec<traffic::Input>,
    /// The URL of the page on which the run first typed a secret.
    pub sign_in_page: Option<String>,
    /// The last URL that a step led to instead of its recorded one.
    pub other_address: Option<String>,
    pub(super) typed: Vec<String>,
    pub(super) opened: Vec<String>,
    /// The requests that have already been attributed to earlier steps.
    pub(super) credited: Vec<String>,
}

impl InputHistory {
    /// Records a step's input, which started at the time `began` on the page at `url`.
    pub fn add(&mut self, step: &Step, began: f64, url: &str) {
        if let Some(Input::Secret { .. }) = step.action.input() {
            self.sign_in_page.get_or_insert_with(|| url.to_owned());
        }
        self.inputs.push(traffic::Input::of(&step.action, began, now()));
        let (list, texts): (_, Vec<&String>) = match (&step.action, step.action.input()) {
            (Action::Tab(TabAction::Navigate { url }), _) => {
                (&mut self.opened, step.effect.iter().flat_map(|effect| &effect.navigates).chain([url]).collect())
            }
            (Action::Input(InputAction::Select { options, .. }), _) => {
                (&mut self.typed, options.iter().flat_map(|it| &it.value).collect())
            }
            (_, Some(Input::Text(text))) => (&mut self.typed, vec![text]),
            _ => return,
        };
        list.extend(texts.into_iter().filter(|text| !text.is_empty()).cloned());
        list.drain(..list.len().saturating_sub(MAX_RECENT));
    }
}

/// The filled fields that the script injected into the page is watching.
#[derive(Default)]
pub struct Fields {
    pub(super) document: Option<Document>,
    /// For each field, the number in the run of the step that filled it, and the value entered.
    pub(super) filled: Vec<(usize, Input)>,
    /// The number of an earlier step that seemed to pass but whose field lost its value, and the failure for it.
    pub earlier_failure: Option<(usize, Failure)>,
}

/// The state that is carried from one pixel step to the next.
#[derive(Default)]
pub struct PixelState<'a> {
    pub(super) surface: Option<Surface<'a>>,
    /// The canvas that was found last, and when.
    pub(super) canvas: Option<(Target, Mark)>,
    /// The document that holds the canvas of `surface`, if that is a canvas.
    pub(super) document: Option<Document>,
    /// Whether a secret was typed where it is legible. If so, no more screenshots are saved or sent to a model.
    pub shows_a_secret: bool,
    /// Whether a failed step has left typed text behind that could not be taken back.
    pub(super) has_stray_input: bool,
    /// Whether a step has found its target, which shows that the application has come up.
    pub(super) has_found_a_target: bool,
    /// Whether the pointer rests on the last step's control, and no step needs it there.
    pub(super) may_move_the_pointer: bool,
    pub(super) windows: super::pixels::WindowState,
}

#[derive(Clone)]
pub struct Options<'a> {
    pub settings: &'a Settings,
    pub heal_options: HealOptions<'a>,
    pub recall: HealReuse,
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
    pub before_trial: Option<&'a BeforeTrial>,
    /// Whether a visual check without a baseline saves one, instead of failing.
    pub saves_baselines: bool,
    /// Set if a person waits to repair the step that fails.
    pub repair: Option<RepairOptions>,
}

#[derive(Clone, Copy)]
pub struct RepairOptions {
    /// How long a step without a timeout of its own looks for its target.
    pub time_to_search: Duration,
}

/// Asks the user a question, and returns whether they agree to a trial in their own tab.
pub type BeforeTrial = Box<dyn Fn(String) -> BoxFuture<'static, bool> + Send + Sync>;

/// A callback that a worker's run awaits before its first action that cannot be undone.
pub type BeforeActing = Box<dyn Fn() -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

/// Replays a plan's steps, one by one.
pub struct Replay<'a> {
    /// `None` if every step acts on a screen.
    pub(super) tabs: Option<&'a Tabs>,
    pub(super) plan: &'a Plan,
    pub(super) options: Options<'a>,
    /// The tabs that steps have opened, by name. `front` is the tab of the last step.
    pub(super) named: BTreeMap<String, NamedTab>,
    pub(super) front: Option<Tab>,
    pub(super) variables: Variables,
    pub(super) records: records::ExistingRecords,
    pub(super) memory: HealCache,
    pub(super) history: InputHistory,
    pub(super) fields: Fields,
    pub(super) learnt_steps: LearntSteps,
    /// The last origin that a step opened, or led to at recording.
    pub(super) last_origin: Option<String>,
    /// The updated effect of the current step, if its outcome was healed.
    pub(super) new_effect: Option<Effect>,
    /// Present while the current step's requests are held.
    pub(super) trial: Option<Trial>,
    /// A trial has failed. The page may try its request again, so no further step can be taken on it.
    pub(super) must_leave_page: bool,
    /// Held by a run that pastes.
    pub(super) clipboard: Option<MutexGuard<'static, ()>>,
    /// When the last step's input began, if it gave any.
    pub(super) last_input: Option<f64>,
    /// When the last step ended that gave other input than a field's value.
    pub(super) last_action: Option<Instant>,
    /// When text was last typed into an editor for rich text or code.
    pub(super) edited: Option<Instant>,
    /// The state of the last step's tab when that step ended. A page that has come since has not been judged.
    pub(super) judged: Option<Mark>,
    pub(super) dialogs: Dialogs,
    pub(super) camera: Camera<'a>,
    pub(super) pixels: PixelState<'a>,
    pub(super) control_flow: ControlFlow<'a>,
    /// How many steps have been run or skipped so far.
    pub(super) count: usize,
    pub(super) began: Instant,
    pub(super) has_warned_synthetic: bool,
    /// Whether this replay runs a single step that an agent has just chosen.
    pub(super) is_agent_step: bool,
}

/// How many of the texts that a run has typed, and of the addresses that it has opened, are remembered.
const MAX_RECENT: usize = 300;
