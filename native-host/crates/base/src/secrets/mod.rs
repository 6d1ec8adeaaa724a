//! Gathers a run's secrets, and redacts them from everything that the run writes or sends.

pub mod credentials;
pub mod keyring;
mod one_time_codes;
mod spellings;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use clap::ValueEnum;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use surefoot_core::credentials::may_name_a_credential;
use surefoot_core::flow::{BrowserOptions, Input, Step, secret_names};
use surefoot_core::words::fold;

pub use one_time_codes::note_recorded;
pub use spellings::REDACTED;

use crate::outcome::Failure;
use crate::settings::Provider;
use crate::threads::lock;
use one_time_codes::OneTimeCodes;
use spellings::Spelling;

/// The names of the credentials for S3 storage.
pub const STORAGE_KEYS: [&str; 2] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];
/// The variables that name a proxy, perhaps with a user and a password.
pub const PROXY_VARIABLES: [&str; 6] =
    ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"];
/// Shorter secrets are not redacted. They occur in other text by chance, so redacting them would both spoil the report
/// and reveal the secret.
const SHORTEST_HIDDEN: usize = 4;
/// Fields that are not redacted, because they hold Surefoot's own keywords or the page's markup, never typed text.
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

/// The secrets of one run. The type does not implement `Debug`, so that it cannot be printed by accident.
#[derive(Clone, Default)]
pub struct Secrets {
    values: BTreeMap<String, String>,
    /// The secrets that stand for one-time codes.
    codes: BTreeMap<String, OneTimeCodes>,
    hidden: Vec<String>,
    spellings: Vec<Spelling>,
}

/// Returns the environment variable that supplies a secret. The prefix keeps a flow from reading other variables.
pub fn variable(name: &str) -> String {
    format!("SUREFOOT_SECRET_{}", name.to_uppercase())
}

pub fn from_environment(name: &str) -> Option<String> {
    std::env::var(variable(name)).ok()
}

/// The environment variables that may hold a secret or a key. A program that Surefoot starts must not see them.
pub fn private_variables() -> impl Iterator<Item = std::ffi::OsString> {
    let is_private = |name: &str| {
        name.starts_with("SUREFOOT_") || name.starts_with("AWS_") || name.ends_with("_API_KEY") || name == "PGPASSWORD"
    };
    std::env::vars_os().map(|(name, _)| name).filter(move |name| name.to_str().is_some_and(is_private))
}

/// Looks up a secret in the environment, or else the keyring. [`keyring::check`] explains a keyring failure.
pub fn lookup(name: &str) -> Option<String> {
    // A flow from someone else must not be able to type a provider's key into a page.
    let keys = Provider::value_variants().iter().map(|provider| provider.key_name());
    let is_a_key = keys.chain(STORAGE_KEYS.map(String::from)).any(|key| key.eq_ignore_ascii_case(name));
    from_environment(name).or_else(|| if is_a_key { None } else { keyring::get(name).ok().flatten() })
}

/// The failure for secrets that have no value. `user` names what needs them.
pub fn missing(user: &str, names: &[String]) -> Failure {
    let variables: Vec<String> = names.iter().map(|name| variable(name)).collect();
    let noun = if names.len() == 1 { "secret" } else { "secrets" };
    Failure::usage(format!("{user} needs the {noun} {}.", names.join(", "))).with_remedy(format!(
        "Set {} in the environment, or keep it in the keyring with `surefoot secret set {}`.",
        variables.join(" and "),
        names[0]
    ))
}

/// Whether the secret's value stands for one-time codes.
pub fn gives_codes(name: &str) -> bool {
    lookup(name).is_some_and(|value| one_time_codes::is_an_address(&value))
}

/// The spellings of every secret and key that this process has read, longest text first. The log belongs to no one
/// run, so it is redacted with all of them.
static KNOWN: Mutex<BTreeMap<LongestFirst, Vec<Spelling>>> = Mutex::new(BTreeMap::new());

type LongestFirst = (Reverse<usize>, String);

pub fn hide_from_log(secret: &str) {
    if secret.trim().chars().count() >= SHORTEST_HIDDEN {
        let key = (Reverse(secret.len()), secret.to_owned());
        lock(&KNOWN).entry(key).or_insert_with(|| Spelling::all_of(secret).into_iter().collect());
    }
}

/// Removes every secret that was given to [`hide_from_log`], and all that looks like a credential.
pub(crate) fn redact_known(text: &str) -> String {
    let text = lock(&KNOWN).values().flatten().fold(text.to_owned(), |text, spelling| spelling.redact(&text));
    credentials::clean_text(&credentials::clean_addresses(&text))
}

impl Secrets {
    /// Takes each secret of the steps and the options from `row`, or else the environment or the keyring, or else
    /// `given`. Fails with the names that none of them has.
    pub fn gather(
        (steps, options): (&[&Step], &BrowserOptions),
        row: &BTreeMap<String, String>,
        given: &BTreeMap<String, String>,
    ) -> Result<Secrets, Failure> {
        let (mut values, mut codes, mut absent) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for name in options.secrets().chain(secret_names(steps.iter().copied())) {
            match row.get(&name.to_uppercase()).cloned().or_else(|| lookup(name)).or_else(|| given.get(name).cloned()) {
                Some(value) => drop(values.insert(name.to_owned(), value)),
                None => absent.push(name.to_owned()),
            }
        }
        if !absent.is_empty() {
            return Err(missing("the flow", &absent));
        }
        for (name, address) in values.iter().filter(|(_, value)| one_time_codes::is_an_address(value)) {
            let refuse = |problem| Failure::usage(format!("the secret {name} gives no one-time code: {problem}."));
            codes.insert(name.clone(), OneTimeCodes::parse(address).map_err(refuse)?);
        }
        let passwords =
            options.http_credentials.iter().map(|it| &it.password).chain(options.proxy.iter().map(|it| &it.password));
        let headers =
            options.extra_http_headers.iter().filter(|it| may_name_a_credential(&it.name)).map(|it| &it.value);
        let written =
            passwords.chain(headers).filter_map(|it| if let Some(Input::Text(text)) = it { Some(text) } else { None });
        let all = values.values().chain(codes.values().map(|it| &it.key)).chain(written);
        // A password such as "admin" that the flow also types as plain text is not redacted, since the flow shows it.
        let is_typed_openly =
            |value: &String| steps.iter().any(|step| step.action.input() == Some(&Input::Text(value.clone())));
        let hidden = all.filter(|value| value.trim().chars().count() >= SHORTEST_HIDDEN && !is_typed_openly(value));
        let mut hidden: Vec<String> = hidden.flat_map(|value| [value.clone(), fold(value)]).collect();
        hidden.sort_by_key(|text| (Reverse(text.len()), text.clone()));
        hidden.dedup();
        hidden.iter().for_each(|text| hide_from_log(text));
        let spellings = hidden.iter().flat_map(|text| Spelling::all_of(text)).collect();
        Ok(Secrets { values, codes, hidden, spellings })
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.hidden.is_empty()
    }

    pub fn value(&self, name: &str) -> String {
        self.codes.get(name).map(OneTimeCodes::code).or_else(|| self.values.get(name).cloned()).unwrap_or_default()
    }

    pub fn text(&self, input: &Input) -> String {
        match input {
            Input::Text(text) => text.clone(),
            Input::Secret { secret } => self.value(secret),
        }
    }

    /// Call this before a step, so that each one-time code that it enters is one that nobody has used.
    pub async fn reserve_codes(&self, step: &Step, home: &Path) -> Result<(), Failure> {
        let is_entered = !step.action.is_check() && !step.action.needs_the_agent();
        for (name, codes) in step.secrets().filter_map(|name| self.codes.get_key_value(name)).filter(|_| is_entered) {
            codes.reserve(name, home).await?;
        }
        Ok(())
    }

    /// Returns the texts that must be redacted, longest first.
    pub fn hidden_texts(&self) -> &[String] {
        &self.hidden
    }

    /// Whether the text has one of the secrets in it.
    pub fn is_in(&self, text: &str) -> bool {
        self.hidden.iter().any(|secret| text.contains(secret))
    }

    /// Returns the text without the secrets, and without the credentials in its URLs.
    pub fn redact(&self, text: &str) -> String {
        let text = self.spellings.iter().fold(text.to_owned(), |text, spelling| spelling.redact(&text));
        credentials::clean_addresses(&text)
    }

    /// Redacts the strings in a serializable value, as a safeguard against a page that repeats a secret in its text or
    /// URL.
    pub fn redact_all<T: Serialize + DeserializeOwned>(&self, item: T) -> T {
        let (mut value, mut changes) = (serde_json::json!(item), Vec::new());
        self.find_changes(&value, &mut Vec::new(), &mut changes);
        // Changes are applied one at a time, and one that makes the value fail to deserialize is undone. That only
        // happens when a secret matches part of an enum variant's name.
        changes.into_iter().fold(item, |item, (pointer, redacted)| {
            let put = |value: &mut Value, new| value.pointer_mut(&pointer).map(|old| std::mem::replace(old, new));
            let old = put(&mut value, redacted.into());
            T::deserialize(&value).unwrap_or_else(|_| {
                put(&mut value, old.into());
                item
            })
        })
    }

    /// Collects the JSON pointer and the redacted text of each string that redaction would change.
    fn find_changes(&self, value: &Value, path: &mut Vec<String>, changes: &mut Vec<(String, String)>) {
        let parts: Vec<(String, &Value)> = match value {
            Value::String(text) => {
                return changes.extend(Some(self.redact(text)).filter(|it| it != text).map(|it| (path.concat(), it)));
            }
            Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
            Value::Object(fields) => {
                let texts = fields.iter().filter(|(name, _)| !STRUCTURAL_FIELDS.contains(&name.as_str()));
                texts.map(|(name, field)| (name.replace('~', "~0").replace('/', "~1"), field)).collect()
            }
            _ => return,
        };
        for (name, part) in parts {
            path.push(format!("/{name}"));
            self.find_changes(part, path, changes);
            path.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use surefoot_core::flow::InputAction;
    use surefoot_core::flow::{Action, DialogKind};

    use super::*;

    #[test]
    fn a_secret_that_is_also_one_of_our_words_is_still_redacted_elsewhere() {
        let step = Step::new(
            String::new(),
            Action::Input(InputAction::TypeText { value: Input::Secret { secret: "A".to_owned() } }),
        );
        let row = BTreeMap::from([("A".to_owned(), "confirm".to_owned())]);
        let secrets = Secrets::gather((&[&step], &BrowserOptions::default()), &row, &BTreeMap::new()).unwrap();
        let redacted = secrets.redact_all((DialogKind::Confirm, "It is confirm".to_owned()));
        assert_eq!(redacted, (DialogKind::Confirm, "It is [secret]".to_owned()));
    }
}
