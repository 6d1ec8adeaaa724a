//! What a step can do.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Input, Viewport};
use crate::geometry::Point;
use crate::target::Target;

/// In a file the variant is the step's `action` field, and its fields stand beside that.
/// `Step` does the flattening, which lets an error name the field that it is in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(tag = "action", description = ""))]
#[serde(deny_unknown_fields, rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    /// Opens a URL, absolute or relative to the base URL.
    Navigate {
        url: String,
    },
    Reload {},
    Back {},
    Forward {},
    /// Closes the step's tab.
    CloseTab {},
    /// Takes the steps of another flow, such as a login, in this tab.
    Call {
        /// Its file, relative to this one.
        flow: String,
        /// Values in place of its own.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        variables: BTreeMap<String, String>,
    },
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
    /// Drags the target onto another element. Each position is from its element's top left corner.
    Drag {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        to_position: Option<Point>,
        target: Target,
        to: Box<Target>,
    },
    /// Gives files to a file field, or to the file chooser that a click on the target opens.
    Upload {
        /// Paths relative to the flow file.
        files: Vec<String>,
        /// Drops them on the target instead.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        drop: bool,
        target: Target,
    },
    /// Types at the end of a field, and keeps what it holds.
    Type {
        value: Input,
        target: Target,
    },
    /// Types wherever the focus is.
    TypeText {
        value: Input,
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
    /// Turns the mouse wheel over the target by so many notches. Less than zero is left, or up.
    Wheel {
        #[serde(default)]
        right: i32,
        #[serde(default)]
        down: i32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
        target: Target,
    },
    /// Submits the target form as its submit button would.
    Submit {
        target: Target,
    },
    /// Puts the target's text, or a field's value, into a variable.
    Store {
        variable: String,
        /// A regular expression. Only its first group, or else its match, is stored.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pattern: Option<String>,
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
    AssertTitle {
        title: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        contains: bool,
    },
    AssertChecked {
        #[serde(default = "yes")]
        checked: bool,
        target: Target,
    },
    /// This many visible elements match the target's first selector.
    AssertCount {
        count: u32,
        target: Target,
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
    /// In the order of their numbers in a page.
    pub const ALL: [MouseButton; 3] = [MouseButton::Left, MouseButton::Middle, MouseButton::Right];

    fn is_left(&self) -> bool {
        *self == MouseButton::Left
    }
}

impl SelectOption {
    pub fn describe(&self) -> String {
        format!("\"{}\"", self.label.as_ref().or(self.value.as_ref()).map_or("", String::as_str))
    }
}

pub(super) fn yes() -> bool {
    true
}

/// The target of an action, borrowed the way the action is.
macro_rules! target_of {
    ($action:expr, $borrow:ident) => {
        match $action {
            Action::Click { target, .. }
            | Action::DoubleClick { target, .. }
            | Action::Hover { target }
            | Action::Drag { target, .. }
            | Action::Upload { target, .. }
            | Action::Type { target, .. }
            | Action::Fill { target, .. }
            | Action::Store { target, .. }
            | Action::AssertChecked { target, .. }
            | Action::AssertCount { target, .. }
            | Action::Select { target, .. }
            | Action::Check { target, .. }
            | Action::Submit { target }
            | Action::Wheel { target, .. }
            | Action::AssertText { target, .. }
            | Action::AssertValue { target, .. }
            | Action::AssertVisible { target }
            | Action::AssertHidden { target } => Some(target),
            Action::Press { target, .. } | Action::Scroll { target, .. } => target.$borrow(),
            Action::Navigate { .. }
            | Action::Reload {}
            | Action::Back {}
            | Action::Forward {}
            | Action::CloseTab {}
            | Action::Call { .. }
            | Action::AssertTitle { .. }
            | Action::SetViewport { .. }
            | Action::TypeText { .. }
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

    /// Its target, and where a drag ends.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.target().into_iter().chain(if let Action::Drag { to, .. } = self { Some(&**to) } else { None })
    }

    /// The files that its pixel targets' pictures are in.
    pub fn pictures(&self) -> impl Iterator<Item = &String> {
        let images = self.targets().filter_map(|target| target.pixels.as_ref()).map(|pixels| &pixels.image);
        images.filter(|image| !image.is_empty() && !image.starts_with("data:"))
    }

    /// Whether it only looks at the page.
    pub fn is_check(&self) -> bool {
        matches!(
            self,
            Action::Store { .. }
                | Action::AssertText { .. }
                | Action::AssertValue { .. }
                | Action::AssertUrl { .. }
                | Action::AssertTitle { .. }
                | Action::AssertChecked { .. }
                | Action::AssertCount { .. }
                | Action::AssertVisible { .. }
                | Action::AssertHidden { .. }
        )
    }

    /// What it types or expects in a field.
    pub fn input(&self) -> Option<&Input> {
        match self {
            Action::Fill { value, .. }
            | Action::Type { value, .. }
            | Action::TypeText { value }
            | Action::AssertValue { value, .. } => Some(value),
            _ => None,
        }
    }
}
