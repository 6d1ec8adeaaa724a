//! Actions of the flow itself: calls, variables, scripts, conditions and loops.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::VariantNames;

use crate::flow::parts::Amount;
use crate::flow::text::Input;
use crate::target::Target;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, VariantNames)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(tag = "action"))]
#[serde(deny_unknown_fields, rename_all = "camelCase", rename_all_fields = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum ControlAction {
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
}
