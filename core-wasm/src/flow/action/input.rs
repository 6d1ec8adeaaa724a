//! Actions that give the page input from the mouse or the keyboard.

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use crate::flow::parts::{Modifier, MouseButton, SelectMode, SelectOption, is_default, yes};
use crate::flow::text::Input;
use crate::geometry::Point;
use crate::target::Target;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, VariantNames)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(tag = "action"))]
#[serde(deny_unknown_fields, rename_all = "camelCase", rename_all_fields = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum InputAction {
    Click {
        #[serde(default, skip_serializing_if = "is_default")]
        button: MouseButton,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        modifiers: Vec<Modifier>,
        /// Where to click, from the element's top left corner. Its centre if left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
        /// How long the button stays down, in milliseconds.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hold: Option<u64>,
        /// Where there are only pixels: the items to choose after the click, one in each menu that opens.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        menu: Vec<String>,
        target: Target,
    },
    DoubleClick {
        #[serde(default, skip_serializing_if = "is_default")]
        button: MouseButton,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
        target: Target,
    },
    Hover {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
        target: Target,
    },
    /// Presses the left button on the target, and keeps it down.
    MouseDown {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
        target: Target,
    },
    /// Moves to the target, and releases the left button.
    MouseUp {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        position: Option<Point>,
        target: Target,
    },
    /// Moves the pointer off the target.
    MouseOut {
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
    /// Pastes what the page has copied during the run, at the end of a field.
    Paste {
        target: Target,
    },
    /// Clicks a day in the target calendar, after paging to its month.
    PickDate {
        /// An ISO date, or a variable such as `${$today+7}`.
        date: String,
        target: Target,
    },
    /// Replaces the markup inside an editable element.
    SetHtml {
        html: String,
        target: Target,
    },
    /// Chooses exactly these options of a `<select>`, or with `mode` adds or removes them.
    Select {
        options: Vec<SelectOption>,
        #[serde(default, skip_serializing_if = "is_default")]
        mode: SelectMode,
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
}
