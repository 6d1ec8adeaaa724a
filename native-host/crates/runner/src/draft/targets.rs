//! Gives a step another target.

use surefoot_base::outcome::Failure;
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{Action, CheckAction, InputAction};
use surefoot_core::recording::PickKind;
use surefoot_core::target::Target;

/// With `is_drop`, it is the end of a drag that changes. Fails if the action does not suit the element.
pub fn retarget(action: &mut Action, is_drop: bool, new: Target) -> Result<(), Failure> {
    check_kind(action, &new)?;
    // An offset into the old element means nothing in the new one.
    match action {
        Action::Input(InputAction::Drag { to, to_position, .. }) if is_drop => {
            (**to, *to_position) = (new, None);
            return Ok(());
        }
        Action::Input(
            InputAction::Click { position, .. }
            | InputAction::DoubleClick { position, .. }
            | InputAction::Drag { position, .. },
        ) => *position = None,
        _ => {}
    }
    *action.target_mut().ok_or_else(has_no_target)? = new;
    Ok(())
}

/// Fails if the action does not suit the element, such as filling a button.
pub(super) fn check_kind(action: &Action, target: &Target) -> Result<(), Failure> {
    use InputAction::*;
    let wanted = match (action, kind(target)) {
        _ if target.pixels.is_some() => return Ok(()),
        (
            Action::Input(Fill { .. } | Type { .. } | Paste { .. }),
            Some(Kind::Field | Kind::Password | Kind::Slider),
        ) => return Ok(()),
        (Action::Input(Fill { .. } | Type { .. } | Paste { .. }), _) => Kind::Field,
        (Action::Input(Select { .. }), found) if found != Some(Kind::Select) => Kind::Select,
        _ => return Ok(()),
    };
    Err(Failure::usage(format!("This step needs a {}, and that is {}.", wanted.noun(), target.describe()))
        .with_remedy("Point at another element."))
}

/// Whether both actions are on the same control, so that a new target for one suits the other. A target whose text is
/// read is described without that text, and so suits only others of its kind.
pub fn is_same_control(a: &Action, b: &Action) -> bool {
    let identity = |action: &Action| {
        let (target, pick) = (action.target()?, pick_for(action)?);
        let reading = matches!(pick, PickKind::Text | PickKind::Store).then_some(PickKind::Text);
        let purpose = reading.or(Some(pick).filter(|it| matches!(it, PickKind::Count | PickKind::Calendar)));
        let key = action.fingerprint().map(|fingerprint| fingerprint.row_key().to_vec());
        Some((target.best_selector(), target.describe(), key, purpose))
    };
    identity(a).is_some() && identity(a) == identity(b)
}

/// Returns the picker mode for choosing a new target for the action. The mode matters because an assertion's target
/// must not depend on the value that it checks.
pub fn pick_for(action: &Action) -> Option<PickKind> {
    use CheckAction::*;
    use InputAction::*;
    action.target().map(|_| match action {
        Action::Check(AssertText { .. }) => PickKind::Text,
        Action::Check(AssertValue { .. }) => PickKind::Value,
        Action::Check(AssertChecked { .. }) | Action::Input(Check { .. }) => PickKind::Checked,
        Action::Check(AssertCount { .. }) => PickKind::Count,
        Action::Check(AssertVisible { .. } | AssertHidden { .. }) | Action::Input(Scroll { .. }) => PickKind::Visible,
        Action::Check(Store { .. } | AssertScreenshot { .. }) => PickKind::Store,
        Action::Check(AssertPresent { .. }) => PickKind::Visible,
        Action::Input(PickDate { .. }) => PickKind::Calendar,
        _ => PickKind::Control,
    })
}

pub(super) fn kind(target: &Target) -> Option<Kind> {
    target.fingerprint.as_deref().map(|fingerprint| fingerprint.kind())
}

pub(super) fn has_no_target() -> Failure {
    Failure::usage("That step has no target.")
}
