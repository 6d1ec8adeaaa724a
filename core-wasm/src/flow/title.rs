//! Steps in a tester's words.

use super::{Action, DialogKind, MouseButton, Read, SelectMode, SelectOption, Step};
use crate::target::Target;
use crate::words::{clip, fold};

const LONGEST_CODE: usize = 80;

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
        let code = self.script().map(|(code, _)| clip(fold(code), LONGEST_CODE)).unwrap_or_default();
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
            Action::Store { variable, read, attribute, .. } => {
                let what = match (read, attribute) {
                    (_, Some(attribute)) => attribute,
                    (Some(Read::Value), _) => "value",
                    (Some(Read::Count), _) => "number",
                    _ => "text",
                };
                format!("Store the {what} of {it} as {variable}")
            }
            Action::FindTab { name, url, title, index } => match (url, title) {
                (Some(url), _) => format!("Find the tab or frame at {url} as {name}"),
                (_, Some(title)) => format!("Find the tab \"{title}\" as {name}"),
                _ => format!("Find tab number {} as {name}", u64::from(index.unwrap_or_default()) + 1),
            },
            Action::SetNetwork { .. } => "Set the speed of the network".to_owned(),
            Action::MouseDown { .. } => format!("Press the mouse button on {it}"),
            Action::MouseUp { .. } => format!("Release the mouse button on {it}"),
            Action::MouseOut { .. } => format!("Move the pointer off {it}"),
            Action::SetHtml { html, .. } => format!("Fill {it} with the markup \"{html}\""),
            Action::Set { variable, value, .. } => format!("Set {variable} to {value}"),
            Action::Script { variable: Some(variable), .. } => format!("Set {variable} by the script {code}"),
            Action::Script { .. } => format!("Run the script {code}"),
            Action::Wait { ms } => format!("Wait {ms} ms"),
            Action::Log { text } => format!("Log: {text}"),
            Action::Do { text, .. } => format!("Do: {text}"),
            Action::Comment { text } => format!("// {text}"),
            Action::If { .. } => format!("If {code}"),
            Action::ElseIf { .. } => format!("Or else if {code}"),
            Action::Else {} => "Or else".to_owned(),
            Action::While { at_least_once: true, .. } => format!("Once, and then while {code}"),
            Action::While { .. } => format!("While {code}"),
            Action::Repeat { times } => format!("Repeat {times} times"),
            Action::ForEach { list, variable } => format!("For each {variable} in {list}"),
            Action::End {} => "End".to_owned(),
            Action::Fill { value, .. } => format!("Fill {it} with {value}"),
            Action::Select { options, .. } if options.is_empty() => format!("Select nothing in {it}"),
            Action::Select { options, mode, .. } => {
                let options: Vec<_> = options.iter().map(SelectOption::describe).collect();
                let verb = match mode {
                    SelectMode::Replace => "Select",
                    SelectMode::Add => "Also select",
                    SelectMode::Remove => "Deselect",
                };
                format!("{verb} {} in {it}", options.join(", "))
            }
            Action::Check { checked: true, .. } => format!("Check {it}"),
            Action::Check { checked: false, .. } => format!("Uncheck {it}"),
            Action::Press { key, target: None } => format!("Press {key}"),
            Action::Press { key, .. } => format!("Press {key} in {it}"),
            Action::KeyDown { key } => format!("Press {key} down"),
            Action::KeyUp { key } => format!("Release {key}"),
            Action::Scroll { x, y, .. } => format!("Scroll {it} to {x}, {y}"),
            Action::Submit { .. } => format!("Submit {it}"),
            Action::AssertText { text, contains, not: true, .. } => {
                format!("Expect that {it} does not {} \"{text}\"", if *contains { "contain" } else { "read" })
            }
            Action::AssertText { text, contains, .. } => {
                format!("Expect that {it} {} \"{text}\"", verb(contains, "reads"))
            }
            Action::AssertValue { value, not: true, .. } => format!("Expect that {it} does not hold {value}"),
            Action::AssertValue { value, .. } => format!("Expect that {it} holds {value}"),
            Action::AssertUrl { url, contains } => format!("Expect that the URL {} {url}", verb(contains, "is")),
            Action::AssertTitle { title, contains } => {
                format!("Expect that the title {} \"{title}\"", verb(contains, "is"))
            }
            Action::AssertChecked { checked: true, .. } => format!("Expect that {it} is checked"),
            Action::AssertChecked { checked: false, .. } => format!("Expect that {it} is not checked"),
            Action::AssertCount { count, .. } => format!("Expect {count} of {it}"),
            Action::AssertMatches { count, compare, attributes, properties, not, .. } => {
                let names: Vec<&str> = attributes.keys().chain(properties.keys()).map(String::as_str).collect();
                let with =
                    if names.is_empty() { String::new() } else { format!(" with the given {}", names.join(", ")) };
                format!("Expect {}{} {count} of {it}{with}", if *not { "not " } else { "" }, compare.words())
            }
            Action::AssertSelected { label, .. } => format!("Expect that \"{label}\" is selected in {it}"),
            Action::AssertEditable { editable: true, .. } => format!("Expect that {it} is editable"),
            Action::AssertEditable { editable: false, .. } => format!("Expect that {it} is not editable"),
            Action::AssertVariable { variable, text } => format!("Expect that {variable} is \"{text}\""),
            Action::AssertScript { .. } => format!("Expect that {code}"),
            Action::AssertScreenshot { baseline, .. } => format!("Expect that {it} looks like {baseline}"),
            Action::AssertPresent { .. } => format!("Expect that {it} is there"),
            Action::AssertVisible { .. } => format!("Expect that {it} is visible"),
            Action::AssertHidden { .. } => format!("Expect that {it} is not visible"),
        }
    }
}
