//! Converts gestures to actions, and merges an action with the step before it.

use super::{Gesture, Picked};
use crate::flow::{Action, CheckAction, Input, InputAction, MouseButton, SelectOption, Step, escape_variables};
use crate::geometry::Point;
use crate::selector::Selector;
use crate::target::Target;

/// Returns the gesture's action, or `None` if it is not a step. Secrets and stored variables are named later.
pub fn action(gesture: Gesture, target: Option<Target>, frames: &[Target]) -> Option<Action> {
    use CheckAction::*;
    use InputAction::*;
    let placed = |target: Target| Target { frames: frames.to_vec(), ..target }.escaped();
    let text = |text: &str| Input::Text(escape_variables(text));
    let target = match (&gesture, target.map(placed)) {
        (Gesture::Press(key) | Gesture::Walk(key), target) => {
            return Some(Action::Input(Press { key: key.clone(), target }));
        }
        (&Gesture::Scroll(Point { x, y }), target) => {
            let root = || placed(Target { selectors: vec![Selector::css(":root")], ..Target::default() });
            return Some(Action::Input(Scroll { x, y, target: target.or_else(|| (!frames.is_empty()).then(root)) }));
        }
        (_, target) => target?,
    };
    Some(match gesture {
        Gesture::Click { button, modifiers, position } => {
            Action::Input(Click { button, modifiers, position, hold: None, menu: Vec::new(), target })
        }
        Gesture::Choose | Gesture::Picked(Picked::Control) => Action::click(target),
        Gesture::DoubleClick => Action::Input(DoubleClick { button: MouseButton::Left, position: None, target }),
        Gesture::Hover => Action::Input(Hover { position: None, target }),
        Gesture::Drag { position, to, to_position } => Action::Input(Drag {
            position: Some(position),
            to_position: Some(to_position),
            target,
            to: placed(*to).into(),
        }),
        Gesture::Fill(value) => Action::Input(Fill { value: text(&value), target }),
        Gesture::Append(value) => Action::Input(Type { value: text(&value), target }),
        Gesture::FillSecret(_) => Action::Input(Fill { value: text(""), target }),
        Gesture::Select(options) => {
            let escaped = |text: Option<String>| text.as_deref().map(escape_variables);
            let escaped = |SelectOption { label, value, .. }| SelectOption::new(escaped(label), escaped(value));
            Action::select(options.into_iter().map(escaped).collect(), target)
        }
        Gesture::PickDate(date) => Action::Input(PickDate { date, target }),
        Gesture::Pasting { .. } => Action::Input(Paste { target }),
        Gesture::Copied { pattern, .. } => {
            Action::Check(Store { variable: "text".to_owned(), pattern, read: None, attribute: None, target })
        }
        Gesture::Check(checked) => Action::Input(Check { checked, target }),
        Gesture::Submit => Action::Input(Submit { target }),
        Gesture::Upload { files, drop } => Action::Input(Upload { files, drop, target }),
        Gesture::Picked(Picked::Text { text, is_whole }) => {
            Action::Check(AssertText { text: escape_variables(&text), contains: !is_whole, not: false, target })
        }
        Gesture::Picked(Picked::Value(value)) => Action::Check(AssertValue { value: text(&value), not: false, target }),
        Gesture::Picked(Picked::SecretValue(_)) => Action::Check(AssertValue { value: text(""), not: false, target }),
        Gesture::Picked(Picked::Checked(checked)) => Action::Check(AssertChecked { checked, target }),
        Gesture::Picked(Picked::Visible) => Action::Check(AssertVisible { target }),
        Gesture::Picked(Picked::Absent(_)) => Action::Check(AssertHidden { target }),
        Gesture::Picked(Picked::Count(count)) => Action::Check(AssertCount { count, target }),
        Gesture::Picked(Picked::Store(_)) => {
            Action::Check(Store { variable: "text".to_owned(), pattern: None, read: None, attribute: None, target })
        }
        Gesture::Press(_)
        | Gesture::Walk(_)
        | Gesture::Scroll(_)
        | Gesture::Taken
        | Gesture::Paged
        | Gesture::Granted(_)
        | Gesture::PageCopied
        | Gesture::Shows(_)
        | Gesture::Screenshot { .. }
        | Gesture::Pictured(_)
        | Gesture::Became(_)
        | Gesture::Gone { .. }
        | Gesture::Canvas { .. }
        | Gesture::OnCanvas(_)
        | Gesture::File { .. }
        | Gesture::ScriptNavigates => return None,
    })
}

fn is_plain_click(action: &Action) -> bool {
    matches!(action, Action::Input(InputAction::Click { button: MouseButton::Left, modifiers, .. }) if modifiers.is_empty())
}

/// Whether `action` takes the place of the step before it on the same element.
pub fn replaces(action: &Action, last: &Step) -> bool {
    use InputAction::*;
    let types = |action: &Action| matches!(action, Action::Input(Fill { .. } | Type { .. }));
    match (action, &last.action) {
        (_, earlier) if types(action) && types(earlier) => true,
        (Action::Input(Scroll { .. }), Action::Input(Scroll { .. })) => true,
        (Action::Input(Select { .. }), Action::Input(Select { .. })) => last.effect.is_none(),
        // The double click or key only selected text, which the fill has replaced.
        (Action::Input(Fill { .. }), Action::Input(DoubleClick { .. })) => true,
        (Action::Input(Fill { .. }), Action::Input(Press { key, .. })) => selects_text(key),
        // The click is redundant, because typing focuses the field itself and an upload opens its own chooser.
        (Action::Input(Fill { .. } | Type { .. } | Paste { .. } | Upload { drop: false, .. }), earlier) => {
            is_plain_click(earlier) && last.effect.is_none()
        }
        (Action::Input(DoubleClick { .. }), earlier) => is_plain_click(earlier),
        _ => false,
    }
}

/// Whether the step did nothing but select or copy a text. `is_on_it` says whether its target holds that text.
pub fn only_copies(step: &Step, is_on_it: bool) -> bool {
    step.effect.is_none()
        && match &step.action {
            Action::Input(InputAction::Press { key, .. }) => {
                matches!(key.as_str(), "Control+c" | "Meta+c" | "Control+Insert") || (is_on_it && selects_text(key))
            }
            Action::Input(InputAction::DoubleClick { .. }) => is_on_it,
            _ => false,
        }
}

/// Whether both actions choose in the same list, which the page may have drawn anew between them.
pub fn choose_in_one_list(a: &Action, b: &Action) -> bool {
    let list = |action: &Action| match action {
        Action::Input(InputAction::Select { target, .. }) => Some((target.best_selector(), target.describe())),
        _ => None,
    };
    list(a).is_some() && list(a) == list(b)
}

/// Gives the earlier step the new action. It keeps its id and its target, which describes the element before any input.
pub fn merged(mut earlier: Step, mut action: Action) -> Step {
    if let (Some(first), Some(target)) = (earlier.action.target_mut(), action.target_mut()) {
        std::mem::swap(first, target);
    }
    if let (
        Action::Input(InputAction::Click { position: first, .. }),
        Action::Input(InputAction::DoubleClick { position, .. }),
    ) = (&earlier.action, &mut action)
    {
        *position = *first;
    }
    Step { action, ..earlier }
}

/// Whether the key or chord selects text in a field.
pub fn selects_text(chord: &str) -> bool {
    let moves =
        ["Home", "End", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"].iter().any(|key| chord.ends_with(key));
    matches!(chord, "Control+a" | "Meta+a") || (moves && chord.contains("Shift+"))
}
