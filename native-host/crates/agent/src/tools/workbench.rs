//! The state that all tools share.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use surefoot_base::outcome::StepResult;
use surefoot_core::flow::Step;
use surefoot_core::geometry::Point;
use surefoot_core::outline::ControlInfo;
use surefoot_desktop::Screen;
use surefoot_driver::Document;
use surefoot_engine::replay::Replay;
use surefoot_models::shrink::Limits;

use super::gate::ApprovalGate;
use super::numbers::Numbers;
use super::watch::ActionState;

/// How long a name, a selector or a frame is waited for.
pub const APPEAR_TIMEOUT: Duration = Duration::from_secs(3);

pub const PAUSE: Duration = Duration::from_millis(100);

pub struct Workbench<'w, 'a> {
    /// The recorded steps. They have no ids yet, and their URLs are absolute.
    pub steps: Vec<Step>,
    /// The results of the steps that the caller has not yet collected.
    pub results: Vec<StepResult>,
    pub look: ObserveOptions,
    pub(super) replay: &'w mut Replay<'a>,
    pub(super) gate: &'w ApprovalGate,
    pub(super) ledger: &'w RefCell<ActionState>,
    pub(super) output: &'w Path,
    /// The names of the secrets that may be typed.
    pub(super) secrets: &'w [String],
    /// The screen that the tools act on, or `None` if they act on a browser tab.
    pub(super) screen: Option<Arc<Screen>>,
    /// The tab in use. The first has no name.
    pub(super) tab_name: Option<String>,
    pub(super) first_url: String,
    /// The frame selected with `switch_to_frame`, as the call wrote it.
    pub(super) frame: Option<String>,
    pub(super) numbers: Numbers,
    /// The factors that convert a model's coordinates to viewport coordinates.
    pub(super) scale: Point,
    /// `Some` if the last input went to a screen or canvas. The inner value is the focused field, if that is known.
    pub(super) pixel_focus: Option<Option<ControlInfo>>,
    /// The index of the step to which later effects, such as dialogs and downloads, are attributed.
    pub(super) last_action: Option<usize>,
    /// How many tabs and how many downloads have already been handled.
    pub(super) counts: (usize, usize),
    /// `Some` once the user has solved a CAPTCHA. The inner value is the page's document, or `None` on a screen.
    pub(super) solved: Option<Option<Document>>,
    /// Messages for the model, which go out with the next tool result or observation.
    pub(super) notices: Vec<String>,
    pub(super) steps_left: usize,
}

/// The options for building observations.
#[derive(Clone)]
pub struct ObserveOptions {
    /// The screenshot's size limits, or `None` for a model that cannot read images.
    pub limits: Option<Limits>,
    /// Whether the model's coordinates run from 0 to 1000 across the screenshot, instead of being pixels.
    pub is_in_thousandths: bool,
    /// Controls that contain words of the task get priority for numbers. Those listed in `favoured` rank higher still.
    pub task: String,
    pub favoured: Vec<u32>,
}
