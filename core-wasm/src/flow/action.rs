//! What a step can do.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::parts::{is_default, yes};
use super::{Amount, Compare, Input, Modifier, MouseButton, Read, SelectMode, SelectOption, Viewport};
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
    /// Waits for a tab that is open or about to be, and names it. By `url` it also finds a frame.
    FindTab {
        name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        url: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        title: Option<String>,
        /// Its position among the tabs in the order that they opened, from 0.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        index: Option<u32>,
    },
    /// Takes the steps of another flow, such as a login, in this tab.
    Call {
        /// Its file, relative to this one.
        flow: String,
        /// Values in place of its own.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        variables: BTreeMap<String, String>,
    },
    /// A sentence, which the agent performs once. The steps that it took then follow, up to an `end`.
    Do {
        text: String,
        /// The secrets that the agent may have typed. It never sees their values.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        secrets: Vec<String>,
        /// The sentence that those steps were taken for. While `text` is another, it is performed anew.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        performed: Option<String>,
        /// The variables that none of those steps uses, with the values that the steps hold for.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        fixed: BTreeMap<String, String>,
    },
    SetViewport {
        viewport: Viewport,
    },
    /// Slows the tab's network: bytes a second, and milliseconds of latency. What is left out is not limited.
    SetNetwork {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        download: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        upload: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        latency: Option<f64>,
    },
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
    /// Puts the target's text, or a field's value, into a variable.
    Store {
        variable: String,
        /// A regular expression. Only its first group, or else its match, is stored.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pattern: Option<String>,
        /// Takes just this, even if it is empty or the target is hidden.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        read: Option<Read>,
        /// The same for the attribute with this name.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attribute: Option<String>,
        target: Target,
    },
    /// Gives a variable this text, or with `json` the value that the text spells.
    Set {
        variable: String,
        value: Input,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        json: bool,
    },
    /// Runs the body of a JavaScript function in the page. In it, `${name}` is a variable's value, as data.
    Script {
        code: String,
        /// Takes what it returns.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        variable: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        frames: Vec<Target>,
    },
    /// Does nothing for this long.
    Wait {
        ms: Amount,
    },
    /// Shows this text in the output and the report.
    Log {
        text: String,
    },
    /// A line for readers, which does nothing.
    Comment {
        text: String,
    },
    /// Takes the steps up to its `elseIf`, `else` or `end` if this JavaScript expression is true.
    If {
        condition: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        frames: Vec<Target>,
    },
    ElseIf {
        condition: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        frames: Vec<Target>,
    },
    Else {},
    /// Takes the steps up to its `end` for as long as this JavaScript expression is true.
    While {
        condition: String,
        /// The first round is taken without asking.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        at_least_once: bool,
        /// More rounds than this fail the step. 1000 if left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        limit: Option<u64>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        frames: Vec<Target>,
    },
    /// Takes the steps up to its `end` this many times.
    Repeat {
        times: Amount,
    },
    /// Takes the steps up to its `end` once for each item of the variable `list`.
    ForEach {
        list: String,
        variable: String,
    },
    End {},
    /// The target's visible text is this, or with `contains` has it. White space is folded.
    AssertText {
        text: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        contains: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        not: bool,
        target: Target,
    },
    AssertValue {
        value: Input,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        not: bool,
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
    /// Counts the matches, visible or not, of the first selector that has any.
    AssertMatches {
        count: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        compare: Compare,
        /// Every match has these attributes.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        attributes: BTreeMap<String, String>,
        /// Every match has these JavaScript properties. An object stands for a part of one.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        properties: Map<String, Value>,
        /// Turns the whole condition round.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        not: bool,
        target: Target,
    },
    /// The chosen option of a `<select>` has this label.
    AssertSelected {
        label: String,
        target: Target,
    },
    /// The target is neither disabled nor read-only.
    AssertEditable {
        #[serde(default = "yes")]
        editable: bool,
        target: Target,
    },
    /// The variable's value, as text, is this.
    AssertVariable {
        variable: String,
        text: String,
    },
    /// This JavaScript expression is true, or becomes so.
    AssertScript {
        condition: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        frames: Vec<Target>,
    },
    /// The target, or the viewport, looks like the baseline.
    AssertScreenshot {
        /// A PNG file, relative to the flow file.
        baseline: String,
        /// The share of the pixels that may differ, from 0 to 1.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tolerance: Option<f64>,
        /// Elements that are left out of the comparison.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        masks: Vec<Target>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        target: Option<Target>,
    },
    /// The target is in the page, visible or not.
    AssertPresent {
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
