//! The small values that actions are made of.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum MouseButton {
    #[default]
    Left,
    Middle,
    Right,
    Back,
    Forward,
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
/// or where the label was reworded. `id` and `index` are for an option that has neither.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SelectOption {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Its position in the list, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<u32>,
}

/// What a `select` step does with the options that were chosen before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum SelectMode {
    #[default]
    Replace,
    Add,
    Remove,
}

/// What a `store` step takes of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Read {
    Text,
    Value,
    /// How many elements match, visible or not.
    Count,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Compare {
    #[default]
    Exactly,
    AtLeast,
    AtMost,
}

/// A whole number, or text such as `${rows}` that gives one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a whole number, or a variable such as \"${rows}\"")]
pub enum Amount {
    Number(u64),
    Text(String),
}

impl Amount {
    /// `None` for text that is no whole number.
    pub fn get(&self) -> Option<u64> {
        match self {
            Amount::Number(number) => Some(*number),
            Amount::Text(text) => text.trim().parse().ok(),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Amount::Number(number) => number.fmt(f),
            Amount::Text(text) => text.fmt(f),
        }
    }
}

impl Compare {
    pub fn holds(self, actual: u32, expected: u32) -> bool {
        match self {
            Compare::Exactly => actual == expected,
            Compare::AtLeast => actual >= expected,
            Compare::AtMost => actual <= expected,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Compare::Exactly => "exactly",
            Compare::AtLeast => "at least",
            Compare::AtMost => "at most",
        }
    }
}

impl MouseButton {
    /// The buttons that every mouse has, in the order of `MouseEvent.button`.
    pub const ALL: [MouseButton; 3] = [MouseButton::Left, MouseButton::Middle, MouseButton::Right];
}

impl SelectOption {
    pub fn new(label: Option<String>, value: Option<String>) -> SelectOption {
        SelectOption { label, value, id: None, index: None }
    }

    pub fn describe(&self) -> String {
        match (self.label.as_ref().or(self.value.as_ref()), &self.id, self.index) {
            (None, Some(id), _) => format!("#{id}"),
            (None, None, Some(index)) => format!("number {}", u64::from(index) + 1),
            (text, ..) => format!("\"{}\"", text.map_or("", String::as_str)),
        }
    }
}

pub(super) fn yes() -> bool {
    true
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
