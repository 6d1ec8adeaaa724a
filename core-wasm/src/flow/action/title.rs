//! Describes an action in a tester's words.

use super::{Action, CheckAction, ControlAction, InputAction, TabAction};
use crate::flow::parts::{MouseButton, Read, SelectMode, SelectOption};
use crate::pixels::PixelKind;
use crate::target::Target;
use crate::words::{clip, fold};

const LONGEST_CODE: usize = 80;

impl Action {
    /// The action in a tester's words. A secret appears by name only.
    pub fn describe(&self) -> String {
        use CheckAction::*;
        use ControlAction::*;
        use InputAction::*;
        use TabAction::*;
        let target = self.target().map(Target::describe);
        let it = target.as_deref().unwrap_or("the page");
        let verb = |contains: &bool, exact| if *contains { "contains" } else { exact };
        let code = self.script().map(|(code, _)| clip(fold(code), LONGEST_CODE)).unwrap_or_default();
        match self {
            Action::Tab(Navigate { url }) => format!("Open {url}"),
            Action::Tab(Reload {}) => "Reload the page".to_owned(),
            Action::Tab(Back {}) => "Go back".to_owned(),
            Action::Tab(Forward {}) => "Go forward".to_owned(),
            Action::Tab(CloseTab {}) => "Close the page".to_owned(),
            Action::Control(Call { flow, .. }) => format!("Run {flow}"),
            Action::Tab(SetViewport { viewport }) => {
                format!("Set the viewport to {}x{}", viewport.width, viewport.height)
            }
            Action::Input(Click { button, menu, target, .. }) if !menu.is_empty() => {
                let (path, first) = (menu.join(" > "), target.pixels.as_ref().map_or("", |it| it.text.as_str()));
                match button {
                    MouseButton::Left if !first.is_empty() => format!("Choose {first} > {path}"),
                    _ => format!("Choose {path} from the menu of {it}"),
                }
            }
            Action::Input(Click { button, modifiers, .. }) => {
                let held: String = modifiers.iter().map(|modifier| format!("{modifier:?}+")).collect();
                match button {
                    MouseButton::Left => format!("{held}Click {it}"),
                    other => format!("{held}{other:?}-click {it}"),
                }
            }
            Action::Input(DoubleClick { .. }) => format!("Double-click {it}"),
            Action::Input(Hover { .. }) => format!("Hover over {it}"),
            Action::Input(Drag { to, .. }) => format!("Drag {it} to {}", to.describe()),
            Action::Input(Upload { files, drop, .. }) => {
                let names: Vec<_> = files.iter().filter_map(|file| file.rsplit(['/', '\\']).next()).collect();
                match (names.join(", "), drop) {
                    (names, _) if names.is_empty() => format!("Choose no file in {it}"),
                    (names, true) => format!("Drop {names} on {it}"),
                    (names, false) => format!("Upload {names} with {it}"),
                }
            }
            Action::Input(Type { value, .. }) => format!("Type {value} into {it}"),
            Action::Input(Paste { .. }) => format!("Paste into {it}"),
            Action::Input(PickDate { date, .. }) => format!("Pick {date} in the calendar"),
            Action::Input(TypeText { value }) => format!("Type {value}"),
            Action::Input(Wheel { right, down, .. }) => {
                let ways = [(*down, "down", "up"), (*right, "right", "left")].into_iter().filter(|(by, ..)| *by != 0);
                let ways: Vec<String> = ways
                    .map(|(by, on, back)| format!(" {} {}", by.unsigned_abs(), if by > 0 { on } else { back }))
                    .collect();
                format!("Turn the wheel{} over {it}", ways.join(" and"))
            }
            Action::Check(Store { variable, read, attribute, .. }) => {
                let what = match (read, attribute) {
                    (_, Some(attribute)) => attribute,
                    (Some(Read::Value), _) => "value",
                    (Some(Read::Count), _) => "number",
                    _ => "text",
                };
                format!("Store the {what} of {it} as {variable}")
            }
            Action::Tab(FindTab { name, url, title, index }) => match (url, title) {
                (Some(url), _) => format!("Find the tab or frame at {url} as {name}"),
                (_, Some(title)) => format!("Find the tab \"{title}\" as {name}"),
                _ => format!("Find tab number {} as {name}", u64::from(index.unwrap_or_default()) + 1),
            },
            Action::Tab(SetNetwork { .. }) => "Set the speed of the network".to_owned(),
            Action::Input(MouseDown { .. }) => format!("Press the mouse button on {it}"),
            Action::Input(MouseUp { .. }) => format!("Release the mouse button on {it}"),
            Action::Input(MouseOut { .. }) => format!("Move the pointer off {it}"),
            Action::Input(SetHtml { html, .. }) => format!("Fill {it} with the markup \"{html}\""),
            Action::Control(Set { variable, value, .. }) => format!("Set {variable} to {value}"),
            Action::Control(Script { variable: Some(variable), .. }) => {
                format!("Set {variable} by the script {code}")
            }
            Action::Control(Script { .. }) => format!("Run the script {code}"),
            Action::Control(Wait { ms }) => format!("Wait {ms} ms"),
            Action::Control(Log { text }) => format!("Log: {text}"),
            Action::Control(Do { text, .. }) => format!("Do: {text}"),
            Action::Control(Comment { text }) => format!("// {text}"),
            Action::Control(If { .. }) => format!("If {code}"),
            Action::Control(ElseIf { .. }) => format!("Or else if {code}"),
            Action::Control(Else {}) => "Or else".to_owned(),
            Action::Control(While { at_least_once: true, .. }) => format!("Once, and then while {code}"),
            Action::Control(While { .. }) => format!("While {code}"),
            Action::Control(Repeat { times }) => format!("Repeat {times} times"),
            Action::Control(ForEach { list, variable }) => format!("For each {variable} in {list}"),
            Action::Control(End {}) => "End".to_owned(),
            Action::Input(Fill { value, .. }) => format!("Fill {it} with {value}"),
            Action::Input(Select { options, .. }) if options.is_empty() => {
                format!("Select nothing in {it}")
            }
            Action::Input(Select { options, mode, .. }) => {
                let options: Vec<_> = options.iter().map(SelectOption::describe).collect();
                let verb = match mode {
                    SelectMode::Replace => "Select",
                    SelectMode::Add => "Also select",
                    SelectMode::Remove => "Deselect",
                };
                format!("{verb} {} in {it}", options.join(", "))
            }
            Action::Input(Check { checked, target }) if is_a_tree_item(target) => {
                format!("{} {it}", if *checked { "Expand" } else { "Collapse" })
            }
            Action::Check(AssertChecked { checked, target }) if is_a_tree_item(target) => {
                format!("Expect that {it} is {}", if *checked { "expanded" } else { "collapsed" })
            }
            Action::Input(Check { checked: true, .. }) => format!("Check {it}"),
            Action::Input(Check { checked: false, .. }) => format!("Uncheck {it}"),
            Action::Input(Press { key, target: None }) => format!("Press {key}"),
            Action::Input(Press { key, .. }) => format!("Press {key} in {it}"),
            Action::Input(KeyDown { key }) => format!("Press {key} down"),
            Action::Input(KeyUp { key }) => format!("Release {key}"),
            Action::Input(Scroll { x, y, .. }) => format!("Scroll {it} to {x}, {y}"),
            Action::Input(Submit { .. }) => format!("Submit {it}"),
            Action::Check(AssertText { text, contains, not: true, .. }) => {
                format!("Expect that {it} does not {} \"{text}\"", if *contains { "contain" } else { "read" })
            }
            Action::Check(AssertText { text, contains, .. }) => {
                format!("Expect that {it} {} \"{text}\"", verb(contains, "reads"))
            }
            Action::Check(AssertValue { value, not: true, .. }) => {
                format!("Expect that {it} does not hold {value}")
            }
            Action::Check(AssertValue { value, .. }) => format!("Expect that {it} holds {value}"),
            Action::Check(AssertUrl { url, contains }) => {
                format!("Expect that the URL {} {url}", verb(contains, "is"))
            }
            Action::Check(AssertTitle { title, contains }) => {
                format!("Expect that the title {} \"{title}\"", verb(contains, "is"))
            }
            Action::Check(AssertChecked { checked: true, .. }) => format!("Expect that {it} is checked"),
            Action::Check(AssertChecked { checked: false, .. }) => {
                format!("Expect that {it} is not checked")
            }
            Action::Check(AssertCount { count, target }) => match counted(target) {
                Some(noun) => format!("Expect {count} {noun}{} in the list", if *count == 1 { "" } else { "s" }),
                None => format!("Expect {count} of {it}"),
            },
            Action::Check(AssertMatches { count, compare, attributes, properties, not, .. }) => {
                let names: Vec<&str> = attributes.keys().chain(properties.keys()).map(String::as_str).collect();
                let with =
                    if names.is_empty() { String::new() } else { format!(" with the given {}", names.join(", ")) };
                format!("Expect {}{} {count} of {it}{with}", if *not { "not " } else { "" }, compare.words())
            }
            Action::Check(AssertSelected { label, .. }) => {
                format!("Expect that \"{label}\" is selected in {it}")
            }
            Action::Check(AssertEditable { editable: true, .. }) => {
                format!("Expect that {it} is editable")
            }
            Action::Check(AssertEditable { editable: false, .. }) => {
                format!("Expect that {it} is not editable")
            }
            Action::Check(AssertVariable { variable, text }) => {
                format!("Expect that {variable} is \"{text}\"")
            }
            Action::Check(AssertScript { .. }) => format!("Expect that {code}"),
            Action::Check(AssertScreenshot { baseline, .. }) => {
                format!("Expect that {it} looks like {baseline}")
            }
            Action::Check(AssertPresent { .. }) => format!("Expect that {it} is there"),
            Action::Check(AssertVisible { .. }) => format!("Expect that {it} is visible"),
            Action::Check(AssertHidden { .. }) => format!("Expect that {it} is not visible"),
        }
    }
}

fn is_a_tree_item(target: &Target) -> bool {
    target.pixels.as_ref().is_some_and(|pixels| pixels.kind == Some(PixelKind::Expander))
}

/// What a recorded count is of. Its selector is a path that ends in the items of a list, and says nothing to a reader.
fn counted(target: &Target) -> Option<&'static str> {
    let (_, item) = target.selectors.first()?.css.as_deref()?.rsplit_once(" > ")?;
    Some(match item.split('.').next()? {
        "tr" => "row",
        "a" => "link",
        "option" => "option",
        _ => "item",
    })
}
