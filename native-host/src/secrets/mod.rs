//! A run's secrets, and keeping them out of everything that the run writes or sends.

pub mod credentials;
pub mod keyring;

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use surefoot_core::flow::{Input, Step, secret_names};
use url::form_urlencoded;

use crate::settings::Provider;

/// What S3 storage is reached with.
pub const STORAGE_KEYS: [&str; 2] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];
pub const REDACTED: &str = "[secret]";
/// Shorter text occurs by chance, and blanking it would both spoil the report and give it away.
const SHORTEST_HIDDEN: usize = 4;
/// Fields that hold our own words or the page's markup, never what was typed.
const STRUCTURAL_FIELDS: [&str; 15] = [
    "image",
    "shape",
    "side",
    "id",
    "status",
    "rung",
    "kind",
    "file",
    "tag",
    "role",
    "type",
    "fieldName",
    "classes",
    "path",
    "attribute",
];

/// It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone)]
pub struct Secrets {
    values: BTreeMap<String, String>,
    hidden: Vec<String>,
}

/// The environment variable that supplies a secret. The prefix keeps a flow from reading any other.
pub fn variable(name: &str) -> String {
    format!("SUREFOOT_SECRET_{}", name.to_uppercase())
}

pub fn from_environment(name: &str) -> Option<String> {
    std::env::var(variable(name)).ok()
}

/// From the environment, or else the keyring. [`keyring::check`] says why a keyring gave nothing.
pub fn lookup(name: &str) -> Option<String> {
    // A flow from someone else must not be able to type a provider's key into a page.
    let keys = Provider::value_variants().iter().map(|provider| provider.key_name());
    let is_a_key = keys.chain(STORAGE_KEYS.map(String::from)).any(|key| key.eq_ignore_ascii_case(name));
    from_environment(name).or_else(|| if is_a_key { None } else { keyring::get(name).ok().flatten() })
}

impl Secrets {
    /// Takes each of these steps' secrets from `row`, or else the environment or the keyring, or else `given`.
    /// Fails with the names that none of them has.
    pub fn gather(
        steps: &[&Step],
        row: &BTreeMap<String, String>,
        given: &BTreeMap<String, String>,
    ) -> Result<Secrets, Vec<String>> {
        let (mut values, mut missing) = (BTreeMap::new(), Vec::new());
        for name in secret_names(steps.iter().copied()) {
            match row.get(&name.to_uppercase()).cloned().or_else(|| lookup(name)).or_else(|| given.get(name).cloned()) {
                Some(value) => drop(values.insert(name.to_owned(), value)),
                None => missing.push(name.to_owned()),
            }
        }
        if !missing.is_empty() {
            return Err(missing);
        }
        // A password such as "admin" that the flow also types as a user name is no secret from its readers.
        let is_typed_openly =
            |value: &String| steps.iter().any(|step| step.action.input() == Some(&Input::Text(value.clone())));
        let hidden =
            values.values().filter(|value| value.trim().chars().count() >= SHORTEST_HIDDEN && !is_typed_openly(value));
        let mut hidden: Vec<String> = hidden.flat_map(|value| spellings(value)).collect();
        hidden.sort_by_key(|text| (std::cmp::Reverse(text.len()), text.clone()));
        hidden.dedup();
        Ok(Secrets { values, hidden })
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn value(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    /// The texts that must not show, longest first.
    pub fn hidden_texts(&self) -> &[String] {
        &self.hidden
    }

    pub fn redact(&self, text: &str) -> String {
        self.hidden.iter().fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
    }

    /// A backstop for a page that repeats a secret in its text or its address.
    pub fn redact_all<T: Serialize + DeserializeOwned>(&self, item: T) -> T {
        let Some(mut value) = serde_json::to_value(&item).ok().filter(|_| !self.hidden.is_empty()) else { return item };
        self.redact_value(&mut value);
        serde_json::from_value(value).unwrap_or(item)
    }

    fn redact_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_value(item)),
            Value::Object(fields) => {
                let texts = fields.iter_mut().filter(|(name, _)| !STRUCTURAL_FIELDS.contains(&name.as_str()));
                texts.for_each(|(_, field)| self.redact_value(field));
            }
            _ => {}
        }
    }
}

/// A secret as a page may repeat it: as typed, as text, in a quoted selector, and in a URL.
fn spellings(secret: &str) -> [String; 6] {
    let in_form: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    let in_link = in_form.replace('+', "%20");
    let by_script = [("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")]
        .iter()
        .fold(in_link.clone(), |text, (code, plain)| text.replace(code, plain));
    let quoted = secret.replace('\\', "\\\\").replace('"', "\\\"");
    [secret.to_owned(), surefoot_core::words::fold(secret), quoted, in_form, in_link, by_script]
}
