//! Says in a line or two how each step of a repaired flow differs from the one in its file.

use surefoot_core::flow::{Effect, Step};
use surefoot_core::target::Target;

use super::dialogue::Difference;
use crate::result_summary::clipped;

/// The steps keep their order, so they are paired by their ids. Each difference is numbered as in the old flow.
pub fn between(file: &str, old: &[Step], new: &[Step]) -> Vec<Difference> {
    let (mut differences, mut rest) = (Vec::new(), old);
    let mut note = |number, old, new| differences.push(Difference { file: file.to_owned(), number, old, new });
    let is_gone = |step: &&Step| new.iter().all(|it| it.id != step.id);
    let number = |rest: &[Step]| old.len() - rest.len() + 1;
    for step in new.iter().map(Some).chain([None]) {
        while let Some(gone) = rest.first().filter(is_gone) {
            note(number(rest), Some(clipped(&gone.describe())), None);
            rest = &rest[1..];
        }
        match (rest.split_first(), step) {
            (Some((before, later)), Some(step)) if before.id == step.id => {
                if before != step {
                    note(number(rest), Some(title(before, step)), Some(title(step, before)));
                }
                rest = later;
            }
            (_, Some(step)) => note(number(rest), None, Some(clipped(&step.describe()))),
            (_, None) => {}
        }
    }
    differences
}

/// The step's title, with whatever else sets it apart from the other.
pub fn title(step: &Step, other: &Step) -> String {
    let selector = |step: &Step| step.action.targets().map(Target::best_selector).collect::<Vec<_>>().join(" to ");
    let mut title = clipped(&step.describe());
    if step.describe() == other.describe() && selector(step) != selector(other) {
        title += &format!(", by {}", clipped(&selector(step)));
    }
    if step.effect != other.effect {
        title += &format!(", and expect {}", outcome(&step.effect.clone().unwrap_or_default()));
    }
    title
}

fn outcome(effect: &Effect) -> String {
    let parts = effect.writes.iter().map(ToString::to_string).chain(
        [
            effect.navigates.as_ref().map(|address| format!("the page {address}")),
            effect.status.map(|status| format!("the status {status}")),
            effect.opens_tab.as_ref().map(|_| "a new tab".to_owned()),
            effect.downloads.as_ref().map(|name| format!("the download {name}")),
            effect.becomes.as_ref().map(|text| format!("it to become \"{text}\"")),
            effect.heading.as_ref().map(|text| format!("the heading \"{text}\"")),
            effect.opens_window.as_ref().map(|title| format!("the window \"{title}\"")),
            effect.closes_window.then(|| "its window closing".to_owned()),
            effect.changes.then(|| "a change on the screen".to_owned()),
        ]
        .into_iter()
        .flatten()
        .chain(effect.dialogs.iter().map(|dialog| format!("the {} \"{}\"", dialog.kind.word(), dialog.message))),
    );
    Some(parts.collect::<Vec<_>>().join("; ")).filter(|all| !all.is_empty()).unwrap_or_else(|| "nothing".to_owned())
}

#[cfg(test)]
mod tests {
    use surefoot_core::flow::{Action, InputAction};

    use super::*;

    fn press(id: &str, key: &str) -> Step {
        Step::new(id.to_owned(), Action::Input(InputAction::Press { key: key.to_owned(), target: None }))
    }

    #[test]
    fn only_the_steps_that_differ_are_listed() {
        let leads_on = Effect { navigates: Some("/done".to_owned()), ..Effect::default() };
        let old = [press("a", "A"), press("b", "B"), press("c", "C"), press("d", "D")];
        let new = [press("a", "A"), press("x", "X"), Step { effect: Some(leads_on), ..press("c", "C") }];
        let lines: Vec<_> = between("f", &old, &new).into_iter().map(|it| (it.number, it.old, it.new)).collect();
        let some = |text: &str| Some(text.to_owned());
        let expected = [
            (2, some("Press B"), None),
            (3, None, some("Press X")),
            (3, some("Press C, and expect nothing"), some("Press C, and expect the page /done")),
            (4, some("Press D"), None),
        ];
        assert_eq!(lines, expected);
    }
}
