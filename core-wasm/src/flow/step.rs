//! A step: an action, and what every action may carry.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::{Map, Value};

use super::Action;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Step {
    /// Unique in the flow, and kept through edits: history is filed under it.
    /// A step without one is known by its position.
    #[cfg_attr(feature = "schema", schemars(default))]
    pub id: String,
    /// A remark for readers.
    pub note: Option<String>,
    /// This step's own deadline in milliseconds.
    pub timeout: Option<u64>,
    /// The tab to act in, by the name that an earlier effect gave it. The first tab if left out.
    pub tab: Option<String>,
    #[cfg_attr(feature = "schema", schemars(flatten))]
    pub action: Action,
    pub effect: Option<Effect>,
}

/// What the step caused when it was recorded. Replay waits for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Effect {
    /// The page navigates, and did so to this address. Empty for any address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub navigates: Option<String>,
    /// A tab opens, which later steps know by this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens_tab: Option<String>,
}

impl Step {
    /// The fields that every step may have, whatever its action.
    pub(super) const COMMON_FIELDS: [&str; 6] = ["id", "action", "note", "timeout", "tab", "effect"];

    pub fn new(id: String, action: Action) -> Step {
        Step { id, note: None, timeout: None, tab: None, action, effect: None }
    }
}

impl Serialize for Step {
    /// Writes what a person reads first, and the long target last.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tagged: Map<String, Value> =
            serde_json::to_value(&self.action).and_then(serde_json::from_value).map_err(ser::Error::custom)?;
        let Some((action, Value::Object(mut fields))) = tagged.into_iter().next() else {
            return Err(ser::Error::custom("an action must have named fields"));
        };
        let target = fields.shift_remove("target");
        let effect = serde_json::to_value(&self.effect).map_err(ser::Error::custom)?;
        let head = [("id", self.id.as_str().into()), ("action", action.into()), ("note", self.note.clone().into())];
        let tail = [
            ("tab", self.tab.clone().into()),
            ("timeout", self.timeout.into()),
            ("effect", effect),
            ("target", target.into()),
        ];
        let owned = |(key, value): (&str, Value)| (key.to_owned(), value);
        let entries = head.map(owned).into_iter().chain(fields).chain(tail.map(owned));
        serializer.collect_map(entries.filter(|(_, value)| !value.is_null()))
    }
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Step, D::Error> {
        super::read::read_step(Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

/// Hands out step ids that are short, unique, and say nothing of the step's position,
/// so that inserting a step renumbers nothing.
#[derive(Debug, Default)]
pub struct StepIds {
    taken: BTreeSet<String>,
}

impl StepIds {
    /// The same actions in the same order get the same ids, so a second import gives the same file.
    pub fn next(&mut self, action: &Action) -> String {
        let mut seed = format!("{}{}", self.taken.len(), action.describe());
        loop {
            let id = format!("s{:05x}", crate::digest(&seed) & 0xf_ffff);
            if self.taken.insert(id.clone()) {
                return id;
            }
            seed.push('+');
        }
    }
}
