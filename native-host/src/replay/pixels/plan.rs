//! Decides which of a flow's steps act on pixels, and refuses the actions that pixels do not support.

use surefoot_core::flow::{Action, FormatError, MouseButton, Step};

/// For each step, whether it acts on pixels. Keys without a target go where the last input went.
pub fn on_pixels<'a>(steps: impl Iterator<Item = &'a Step>, has_a_screen: bool) -> Vec<bool> {
    let mut has_focus = has_a_screen;
    let each = steps.map(|step| {
        let is_keys = matches!(
            step.action,
            Action::Press { .. } | Action::KeyDown { .. } | Action::KeyUp { .. } | Action::TypeText { .. }
        ) || step.action.needs_the_agent();
        let is_on_pixels = step.action.target().map_or(is_keys && has_focus, |target| target.pixels.is_some());
        has_focus = if step.action.is_check() || step.action.is_plain() || step.action.steers() {
            has_focus
        } else {
            is_on_pixels
        };
        is_on_pixels
    });
    each.collect()
}

pub fn check(step: &Step) -> Result<(), FormatError> {
    let is_on_pixels = step.action.target().is_some_and(|target| target.pixels.is_some());
    let instead = match &step.action {
        Action::Drag { to, .. } if to.pixels.is_some() != is_on_pixels => {
            "Give both ends of a drag pixel targets, or neither."
        }
        _ if !is_on_pixels => return Ok(()),
        Action::Scroll { .. } => "Use `wheel`.",
        Action::Check { .. }
        | Action::Select { .. }
        | Action::Submit { .. }
        | Action::Upload { .. }
        | Action::SetHtml { .. } => "Use clicks and keys.",
        Action::MouseDown { .. } | Action::MouseUp { .. } | Action::MouseOut { .. } => "Use `drag` or `hover`.",
        Action::Click { hold: Some(_), .. }
        | Action::Click { button: MouseButton::Back | MouseButton::Forward, .. }
        | Action::DoubleClick { button: MouseButton::Middle | MouseButton::Right, .. }
        | Action::DoubleClick { button: MouseButton::Back | MouseButton::Forward, .. } => "Use an ordinary click.",
        Action::Store { read: Some(_), .. } | Action::Store { attribute: Some(_), .. } => "Store its text.",
        Action::AssertChecked { .. }
        | Action::AssertCount { .. }
        | Action::AssertMatches { .. }
        | Action::AssertPresent { .. }
        | Action::AssertSelected { .. }
        | Action::AssertEditable { .. }
        | Action::AssertScreenshot { .. }
        | Action::AssertText { not: true, .. }
        | Action::AssertValue { not: true, .. } => "Use `assertVisible` or `assertHidden`, with a text or a picture.",
        _ => return Ok(()),
    };
    Err(FormatError::new("action", format!("this cannot be done where there are only pixels. {instead}")))
}
