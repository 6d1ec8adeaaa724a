//! Decides which of a flow's steps act on pixels, and refuses the actions that pixels do not support.

use surefoot_core::flow::{Action, CheckAction, FormatError, InputAction, MouseButton, SelectMode, Step};

/// For each step, whether it acts on pixels. Keys without a target go where the last input went.
pub fn on_pixels<'a>(steps: impl Iterator<Item = &'a Step>, has_a_screen: bool) -> Vec<bool> {
    let mut has_focus = has_a_screen;
    let each = steps.map(|step| {
        let is_keys = matches!(
            step.action,
            Action::Input(
                InputAction::Press { .. }
                    | InputAction::KeyDown { .. }
                    | InputAction::KeyUp { .. }
                    | InputAction::TypeText { .. }
            )
        ) || step.action.needs_the_agent();
        let is_on_pixels = step
            .action
            .target()
            .map_or(is_keys && (has_focus || step.window.is_some()), |target| target.pixels.is_some());
        has_focus = if step.action.is_check() || step.action.needs_no_page() || step.action.is_control_flow() {
            has_focus
        } else {
            is_on_pixels
        };
        is_on_pixels
    });
    each.collect()
}

#[deny(clippy::wildcard_enum_match_arm)]
pub fn check(step: &Step) -> Result<(), FormatError> {
    use CheckAction::*;
    use InputAction::*;
    let is_on_pixels = step.action.target().is_some_and(|target| target.pixels.is_some());
    let instead = match &step.action {
        Action::Input(Drag { to, .. }) if to.pixels.is_some() != is_on_pixels => {
            "Give both ends of a drag pixel targets, or neither."
        }
        _ if !is_on_pixels => return Ok(()),
        Action::Input(Select { options, mode, .. })
            if *mode != SelectMode::Replace || !matches!(&options[..], [only] if only.label.is_some()) =>
        {
            "Give one option, by its `label`."
        }
        Action::Input(Scroll { .. }) => "Use `wheel`.",
        Action::Input(Submit { .. } | Upload { .. } | SetHtml { .. } | Paste { .. } | PickDate { .. }) => {
            "Use clicks and keys."
        }
        Action::Input(MouseDown { .. } | MouseUp { .. } | MouseOut { .. }) => "Use `drag` or `hover`.",
        Action::Input(
            Click { hold: Some(_), .. }
            | Click { button: MouseButton::Back | MouseButton::Forward, .. }
            | DoubleClick { button: MouseButton::Middle | MouseButton::Right, .. }
            | DoubleClick { button: MouseButton::Back | MouseButton::Forward, .. },
        ) => "Use an ordinary click.",
        Action::Check(Store { read: Some(_), .. } | Store { attribute: Some(_), .. }) => "Store its text.",
        Action::Check(
            AssertCount { .. }
            | AssertMatches { .. }
            | AssertPresent { .. }
            | AssertEditable { .. }
            | AssertScreenshot { .. }
            | AssertText { not: true, .. }
            | AssertValue { not: true, .. },
        ) => "Use `assertVisible` or `assertHidden`, with a text or a picture.",
        Action::Tab(_)
        | Action::Input(
            Click { .. }
            | Check { .. }
            | Select { .. }
            | DoubleClick { .. }
            | Hover { .. }
            | Drag { .. }
            | Type { .. }
            | TypeText { .. }
            | Fill { .. }
            | Press { .. }
            | KeyDown { .. }
            | KeyUp { .. }
            | Wheel { .. },
        )
        | Action::Check(
            Store { .. }
            | AssertChecked { .. }
            | AssertSelected { .. }
            | AssertText { .. }
            | AssertValue { .. }
            | AssertUrl { .. }
            | AssertTitle { .. }
            | AssertVariable { .. }
            | AssertScript { .. }
            | AssertVisible { .. }
            | AssertHidden { .. },
        )
        | Action::Control(_) => return Ok(()),
    };
    Err(FormatError::new("action", format!("this cannot be done where there are only pixels. {instead}")))
}
