//! What a step causes.

use serde::{Deserialize, Serialize};

use super::Input;

/// What the step caused when it was recorded. Replay waits for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Effect {
    /// The page opens these dialogs, which get these answers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogs: Vec<Dialog>,
    /// The page navigates, and did so to this address. Empty for any address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub navigates: Option<String>,
    /// A tab opens, which later steps know by this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens_tab: Option<String>,
    /// The step's own tab closes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub closes_tab: bool,
    /// Where there are only pixels: something changes on the screen, other than on the target itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub changes: bool,
    /// A file is downloaded, and had this name. Empty for any name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub downloads: Option<String>,
}

/// One of the browser's own dialogs, and the answer to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: DialogKind,
    /// What it said. A question that now means something else is not accepted.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// Any other message fails the step.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
    /// OK or Leave, and not Cancel.
    #[serde(default = "super::parts::yes")]
    pub accept: bool,
    /// What is typed into a prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Input>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

impl DialogKind {
    pub fn word(self) -> &'static str {
        match self {
            DialogKind::Alert => "alert",
            DialogKind::Confirm => "confirm",
            DialogKind::Prompt => "prompt",
            DialogKind::BeforeUnload => "beforeunload",
        }
    }
}
