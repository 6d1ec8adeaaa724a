//! What a step can do.

use serde::{Deserialize, Serialize};

use super::{Input, Viewport};
use crate::geometry::Point;
use crate::target::Target;

/// In a file the variant is the step's `action` field, and its fields stand beside that.
/// `Step` does the flattening, which lets an error name the field that it is in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(tag = "action", description = ""))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub enum Action {
    /// Opens a URL, absolute or relative to the base URL.
    Navigate {
        url: String,
    },
    Reload {},
    Back {},
    Forward {},
    SetViewport {
        viewport: Viewport,
    },
    Click {
        #[serde(default, skip_serializing_if = "MouseButton::is_left")]
        button: MouseButton,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        modifiers: Vec<Modifier>,
        /// Where to click, from the element's top left corner. Its centre if left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
        target: Target,
    },
    DoubleClick {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
        target: Target,
    },
    Hover {
        target: Target,
    },
    /// Replaces the content of a field.
    Fill {
        value: Input,
        target: Target,
    },
    /// Chooses exactly these options of a `<select>`.
    Select {
        options: Vec<SelectOption>,
        target: Target,
    },
    /// Brings a checkbox or radio button to this state.
    Check {
        #[serde(default = "yes")]
        checked: bool,
        target: Target,
    },
    /// Presses a key or a chord such as `Control+S`, on the target or wherever the focus is.
    Press {
        key: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        target: Option<Target>,
    },
    KeyDown {
        key: String,
    },
    KeyUp {
        key: String,
    },
    /// Scrolls the target, or the page, to this offset.
    Scroll {
        #[serde(default)]
        x: f64,
        #[serde(default)]
        y: f64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        target: Option<Target>,
    },
    /// Submits the target form as its submit button would.
    Submit {
        target: Target,
    },
    /// The target's visible text is this, or with `contains` has it. White space is folded.
    AssertText {
        text: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        contains: bool,
        target: Target,
    },
    AssertValue {
        value: Input,
        target: Target,
    },
    /// The page's URL is this one, resolved against the base URL, or with `contains` has this text.
    AssertUrl {
        url: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        contains: bool,
    },
    AssertVisible {
        target: Target,
    },
    /// The target is hidden or not there.
    AssertHidden {
        target: Target,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum MouseButton {
    #[default]
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

/// An option of a `<select>`. The label decides; the value serves where there is none,
/// or where the label was reworded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SelectOption {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

impl MouseButton {
    fn is_left(&self) -> bool {
        *self == MouseButton::Left
    }
}

impl SelectOption {
    pub fn describe(&self) -> String {
        format!("\"{}\"", self.label.as_ref().or(self.value.as_ref()).map_or("", String::as_str))
    }
}

fn yes() -> bool {
    true
}

/// The target of an action, borrowed the way the action is.
macro_rules! target_of {
    ($action:expr, $borrow:ident) => {
        match $action {
            Action::Click { target, .. }
            | Action::DoubleClick { target, .. }
            | Action::Hover { target }
            | Action::Fill { target, .. }
            | Action::Select { target, .. }
            | Action::Check { target, .. }
            | Action::Submit { target }
            | Action::AssertText { target, .. }
            | Action::AssertValue { target, .. }
            | Action::AssertVisible { target }
            | Action::AssertHidden { target } => Some(target),
            Action::Press { target, .. } | Action::Scroll { target, .. } => target.$borrow(),
            Action::Navigate { .. }
            | Action::Reload {}
            | Action::Back {}
            | Action::Forward {}
            | Action::SetViewport { .. }
            | Action::KeyDown { .. }
            | Action::KeyUp { .. }
            | Action::AssertUrl { .. } => None,
        }
    };
}

impl Action {
    /// A plain left click.
    pub fn click(target: Target) -> Action {
        Action::Click { button: MouseButton::Left, modifiers: Vec::new(), position: None, target }
    }

    pub fn target(&self) -> Option<&Target> {
        target_of!(self, as_ref)
    }

    pub fn target_mut(&mut self) -> Option<&mut Target> {
        target_of!(self, as_mut)
    }

    /// What it types or expects in a field.
    pub fn input(&self) -> Option<&Input> {
        match self {
            Action::Fill { value, .. } | Action::AssertValue { value, .. } => Some(value),
            _ => None,
        }
    }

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
            Action::AssertVisible { .. } => format!("Expect that {it} is visible"),
            Action::AssertHidden { .. } => format!("Expect that {it} is not visible"),
        }
    }
}
