//! What a step causes.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Input;

/// What the step caused when it was recorded. Replay waits for it, and holds the step to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Effect {
    /// The page opens these dialogs, which get these answers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogs: Vec<Dialog>,
    /// The page sends these requests, which change something.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Write>,
    /// The page navigates, and did so to this address. `*` stands for a record's number. Empty for any address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub navigates: Option<String>,
    /// The HTTP status of the page that the step leads to. Without it, 400 and above fail the step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// A tab opens, which later steps know by this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens_tab: Option<String>,
    /// The step's own tab closes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub closes_tab: bool,
    /// Where there are only pixels: something changes on the screen, other than on the target itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub changes: bool,
    /// On a desktop: a window with this title opens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens_window: Option<String>,
    /// On a desktop: the step's own window closes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub closes_window: bool,
    /// A file is downloaded, and had this name. Empty for any name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub downloads: Option<String>,
    /// That file is empty.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub empty_download: bool,
    /// The page turns what is typed or chosen into this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub becomes: Option<String>,
    /// For an absence check: the heading of the page on which it held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
}

/// A request that changes something. It holds nothing that was typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Write {
    pub method: String,
    /// Without its query. `*` stands for a record's number.
    pub url: String,
    /// How it was answered. Any success will do if this is left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<StatusClass>,
    /// It is answered with JSON, so a web page in its place is a failure.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub json: bool,
    /// Which of its JSON response's `result` and `status` say `success` or `ok`. Any other text there is a failure.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub confirmed: Vec<String>,
    /// The constant values that name what it does, such as `"action": "approve"`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub operation: BTreeMap<String, String>,
    /// Its other values that the page supplies. A control with a new label must send the same ones. A value such as
    /// `#9f3a` is a digest.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub constants: BTreeMap<String, String>,
    /// The names of the fields that it sends.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    /// It waited for a timer, so it may come a little before or after the step.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub delayed: bool,
    /// The step sends it more than once, so it may be for several records.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum StatusClass {
    #[serde(rename = "2xx")]
    Success,
    #[serde(rename = "3xx")]
    Redirect,
    #[serde(rename = "4xx")]
    ClientError,
    #[serde(rename = "5xx")]
    ServerError,
    /// A status from 200 to 299, with JSON that reports an error.
    #[serde(rename = "error")]
    ErrorInContent,
    #[serde(rename = "none")]
    NoAnswer,
}

impl Effect {
    /// Takes from `more` what it lacks itself.
    pub fn complete(&mut self, more: Effect) {
        if self.dialogs.is_empty() {
            self.dialogs = more.dialogs;
        }
        if self.writes.is_empty() {
            self.writes = more.writes;
        }
        if self.downloads.is_none() {
            (self.downloads, self.empty_download) = (more.downloads, more.empty_download);
        }
        self.navigates = self.navigates.take().or(more.navigates);
        self.opens_tab = self.opens_tab.take().or(more.opens_tab);
        self.heading = self.heading.take().or(more.heading);
        self.status = self.status.or(more.status);
    }
}

impl StatusClass {
    pub fn of(status: u16) -> StatusClass {
        match status {
            ..300 => StatusClass::Success,
            300..400 => StatusClass::Redirect,
            400..500 => StatusClass::ClientError,
            500.. => StatusClass::ServerError,
        }
    }

    pub fn is_a_success(self) -> bool {
        matches!(self, StatusClass::Success | StatusClass::Redirect)
    }
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.url)?;
        if !self.operation.is_empty() {
            let pairs: Vec<String> = self.operation.iter().map(|(name, value)| format!("{name}={value}")).collect();
            write!(f, " ({})", pairs.join(", "))?;
        }
        f.write_str(match self.status {
            None => "",
            Some(StatusClass::Success) => ", answered 2xx",
            Some(StatusClass::Redirect) => ", answered 3xx",
            Some(StatusClass::ClientError) => ", answered 4xx",
            Some(StatusClass::ServerError) => ", answered 5xx",
            Some(StatusClass::ErrorInContent) => ", answered 2xx with an error in its JSON",
            Some(StatusClass::NoAnswer) => ", not answered",
        })
    }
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
