//! The draft and its steps as the side panel shows them.

use schemars::JsonSchema;
use serde::Serialize;
use surefoot_base::settings::Settings;
use surefoot_core::flow::{Action, ControlAction, Flow, InputAction, Step};
use surefoot_core::recording::PickKind;
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use surefoot_runner::draft::{self, Draft};
use surefoot_runner::offers::{Offer, offers};
use surefoot_runner::result_summary::{OpaqueJson, clipped};
use surefoot_runner::runs;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DraftView {
    name: String,
    /// A recording has none until it is saved.
    file: Option<String>,
    /// The hash of that file as it was read.
    stamp: Option<String>,
    steps: Vec<StepView>,
    variables: Vec<(String, String)>,
    /// The controls that its dismissal rules click.
    dismiss: Vec<String>,
    /// The secrets that it needs and that the host cannot supply.
    missing_secrets: Vec<String>,
    /// Whether it has anything to save.
    is_changed: bool,
    safe_to_repeat: bool,
    offers: Vec<Offer>,
    can_undo: bool,
    can_redo: bool,
    /// During a recording, how many steps come before the next one.
    cursor: Option<usize>,
    /// The id of a step that was just inserted, and still needs its value.
    unfinished: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StepView {
    id: String,
    /// How many conditions and loops it is inside.
    depth: usize,
    title: String,
    note: Option<String>,
    is_optional: bool,
    is_call: bool,
    is_drag: bool,
    /// How the user picks another target for it, if it has one.
    pick: Option<PickKind>,
    row_key: Vec<String>,
    warnings: Vec<String>,
}

/// What the extension needs to find a step's target on a page and highlight it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TargetLocation {
    #[schemars(with = "Vec<OpaqueJson>")]
    selectors: Vec<Selector>,
    /// How many frames deep it is, and the address of the innermost one.
    depth: usize,
    frame_link: String,
    /// The origins that the flow visits.
    sites: Vec<String>,
}

impl DraftView {
    /// `flow` is the draft's.
    pub fn of(draft: &Draft, flow: Flow, settings: &Settings) -> DraftView {
        let warnings = draft::warnings(&flow, draft.folder(&settings.flows));
        DraftView {
            name: flow.name.clone(),
            file: draft.file().map(|file| file.display().to_string()),
            stamp: draft.origin.as_ref().map(|origin| origin.stamp.clone()),
            steps: flow.steps.iter().zip(warnings).scan(0, step_view).collect(),
            variables: flow.variables.clone().into_iter().collect(),
            dismiss: flow.dismiss.iter().map(Target::describe).collect(),
            missing_secrets: runs::missing_secrets(&flow, draft.file(), settings),
            is_changed: draft.is_changed(&flow),
            safe_to_repeat: flow.safe_to_repeat,
            offers: offers(&flow),
            can_undo: draft.can_undo(),
            can_redo: draft.can_redo(),
            cursor: draft.cursor(&flow),
            unfinished: draft.unfinished.clone(),
        }
    }
}

impl TargetLocation {
    pub fn of(target: &Target, flow: &Flow, settings: &Settings) -> TargetLocation {
        let frame = target.frames.last().and_then(|frame| frame.fingerprint.as_deref());
        TargetLocation {
            selectors: draft::with_values(target, flow).selectors,
            depth: target.frames.len(),
            frame_link: frame.map(|fingerprint| fingerprint.link.clone()).unwrap_or_default(),
            sites: draft::sites(flow, settings.base_url.as_ref()).into_iter().collect(),
        }
    }
}

/// `open` counts the conditions and loops that the steps so far have left open.
fn step_view(open: &mut usize, (step, warnings): (&Step, Vec<String>)) -> Option<StepView> {
    let action = &step.action;
    let depth = open.saturating_sub(usize::from(action.is_control_flow() && !action.opens_block()));
    *open = depth + usize::from(action.is_control_flow() && *action != Action::Control(ControlAction::End {}));
    let fingerprint = action.fingerprint();
    Some(StepView {
        id: step.id.clone(),
        depth,
        title: clipped(&step.describe()),
        note: step.note.clone(),
        is_optional: step.optional,
        is_call: matches!(action, Action::Control(ControlAction::Call { .. })),
        is_drag: matches!(action, Action::Input(InputAction::Drag { .. })),
        pick: draft::pick_for(action),
        row_key: fingerprint.map(|fingerprint| fingerprint.row_key().to_vec()).unwrap_or_default(),
        warnings,
    })
}
