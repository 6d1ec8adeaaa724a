//! Actions that only read: assertions, and storing a value.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::VariantNames;

use crate::flow::parts::{Compare, Read, is_default, yes};
use crate::flow::text::Input;
use crate::target::Target;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, VariantNames)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(tag = "action"))]
#[serde(deny_unknown_fields, rename_all = "camelCase", rename_all_fields = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum CheckAction {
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
