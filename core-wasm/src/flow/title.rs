//! Steps in a tester's words.

use super::{Action, DialogKind, MouseButton, SelectOption, Step};
use crate::target::Target;

impl Step {
    /// The action, its tab, and the answers that it gives.
    pub fn describe(&self) -> String {
        let mut title = self.action.describe();
        if let Some(tab) = &self.tab {
            title += &format!(" in {tab}");
        }
        for dialog in self.effect.iter().flat_map(|effect| &effect.dialogs) {
            title += &match (dialog.kind, dialog.accept, &dialog.text) {
                (DialogKind::BeforeUnload, true, _) => ", and leave the page".to_owned(),
                (DialogKind::BeforeUnload, false, _) => ", and stay on the page".to_owned(),
                (_, true, Some(text)) => format!(", and answer {text}"),
                (DialogKind::Alert, ..) | (_, true, None) => ", and press OK".to_owned(),
                (_, false, _) => ", and press Cancel".to_owned(),
            };
        }
        title
    }
}

impl Action {
    /// The action in a tester's words. A secret appears by name only.
    pub fn describe(&self) -> String {
        let target = self.target().map(Target::describe);
        let it = target.as_deref().unwrap_or("the page");
        let verb = |contains: &bool, exact| if *contains { "contains" } else { exact };
        match self {
            Action::Navigate { url } => format!("Open {url}"),
            Action::Reload {} => "Reload the page".to_owned(),
            Action::Back {} => "Go back".to_owned(),
            Action::Forward {} => "Go forward".to_owned(),
            Action::CloseTab {} => "Close the page".to_owned(),
            Action::Call { flow, .. } => format!("Run {flow}"),
            Action::SetViewport { viewport } => format!("Set the viewport to {}x{}", viewport.width, viewport.height),
            Action::Click { button, modifiers, .. } => {
                let held: String = modifiers.iter().map(|modifier| format!("{modifier:?}+")).collect();
                match button {
                    MouseButton::Left => format!("{held}Click {it}"),
                    other => format!("{held}{other:?}-click {it}"),
                }
            }
            Action::DoubleClick { .. } => format!("Double-click {it}"),
            Action::Hover { .. } => format!("Hover over {it}"),
            Action::Drag { to, .. } => format!("Drag {it} to {}", to.describe()),
            Action::Upload { files, drop, .. } => {
                let names: Vec<_> = files.iter().filter_map(|file| file.rsplit(['/', '\\']).next()).collect();
                match (names.join(", "), drop) {
                    (names, _) if names.is_empty() => format!("Choose no file in {it}"),
                    (names, true) => format!("Drop {names} on {it}"),
                    (names, false) => format!("Upload {names} with {it}"),
                }
            }
            Action::Type { value, .. } => format!("Type {value} into {it}"),
            Action::TypeText { value } => format!("Type {value}"),
            Action::Wheel { right, down, .. } => {
                let ways = [(*down, "down", "up"), (*right, "right", "left")].into_iter().filter(|(by, ..)| *by != 0);
                let ways: Vec<String> = ways
                    .map(|(by, on, back)| format!(" {} {}", by.unsigned_abs(), if by > 0 { on } else { back }))
                    .collect();
                format!("Turn the wheel{} over {it}", ways.join(" and"))
            }
            Action::Store { variable, .. } => format!("Store the text of {it} as {variable}"),
            Action::Fill { value, .. } => format!("Fill {it} with {value}"),
            Action::Select { options, .. } if options.is_empty() => format!("Select nothing in {it}"),
            Action::Select { options, .. } => {
                let options: Vec<_> = options.iter().map(SelectOption::describe).collect();
                format!("Select {} in {it}", options.join(", "))
            }
            Action::Check { checked: true, .. } => format!("Check {it}"),
            Action::Check { checked: false, .. } => format!("Uncheck {it}"),
            Action::Press { key, target: None } => format!("Press {key}"),
            Action::Press { key, .. } => format!("Press {key} in {it}"),
            Action::KeyDown { key } => format!("Press {key} down"),
            Action::KeyUp { key } => format!("Release {key}"),
            Action::Scroll { x, y, .. } => format!("Scroll {it} to {x}, {y}"),
            Action::Submit { .. } => format!("Submit {it}"),
            Action::AssertText { text, contains, .. } => {
                format!("Expect that {it} {} \"{text}\"", verb(contains, "reads"))
            }
            Action::AssertValue { value, .. } => format!("Expect that {it} holds {value}"),
            Action::AssertUrl { url, contains } => format!("Expect that the URL {} {url}", verb(contains, "is")),
            Action::AssertTitle { title, contains } => {
                format!("Expect that the title {} \"{title}\"", verb(contains, "is"))
            }
            Action::AssertChecked { checked: true, .. } => format!("Expect that {it} is checked"),
            Action::AssertChecked { checked: false, .. } => format!("Expect that {it} is not checked"),
            Action::AssertCount { count, .. } => format!("Expect {count} of {it}"),
            Action::AssertVisible { .. } => format!("Expect that {it} is visible"),
            Action::AssertHidden { .. } => format!("Expect that {it} is not visible"),
        }
    }
}
