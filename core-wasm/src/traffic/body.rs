//! Summarizes a request body: its field names, and the constant values that name its operation, such as `action=save`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::form_urlencoded;

use crate::credentials::may_name_a_credential;
use crate::words::{fold, has_digit, identifier_words};

const MAX_FIELDS: usize = 40;
const MAX_VALUES: usize = 200;
const LONGEST_NAME: usize = 60;
/// How deep in JSON an operation's name is looked for.
const DEEPEST_OPERATION: usize = 1;
const OPERATION_NAMES: [&str; 13] = [
    "action",
    "op",
    "operation",
    "operationname",
    "cmd",
    "command",
    "method",
    "do",
    "verb",
    "intent",
    "transition",
    "decision",
    "eventtarget",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Body {
    /// The field names, sorted, with each number replaced by `*`.
    pub fields: Vec<String>,
    pub operation: BTreeMap<String, String>,
    /// A digest of each value, used to recognise typed text. It is too short to reveal the value.
    pub values: Vec<u16>,
    /// Whether this is a GraphQL query, which only reads although it is sent as a POST.
    pub only_reads: bool,
}

impl Body {
    /// Parses a request body. `query` is the URL's query string, which may name the operation too.
    pub fn read(query: &str, content_type: &str, text: &str) -> Body {
        let mut body = Body::default();
        form_urlencoded::parse(query.as_bytes()).for_each(|(name, value)| body.note_value(&name, &value, 0));
        let boundary = content_type.split_once("boundary=").map(|(_, boundary)| boundary.trim_matches('"'));
        if let Ok(json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
            body.read_json("", &json, 0);
            body.read_graphql(&json);
        } else if let Some(boundary) = boundary {
            text.split(boundary).filter_map(form_part).for_each(|(name, value)| body.note_field(name, value));
        } else if content_type.contains("x-www-form-urlencoded") || is_a_bare_form(text) {
            form_urlencoded::parse(text.as_bytes()).for_each(|(name, value)| body.note_field(&name, &value));
        } else {
            body.note_value("", text, 0);
        }
        body.fields.sort();
        body
    }

    pub fn has_value(&self, text: &str) -> bool {
        self.values.contains(&digest(text))
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.fields.contains(&without_numbers(name))
    }

    fn read_json(&mut self, name: &str, value: &Value, depth: usize) {
        match value {
            Value::Object(fields) => {
                for (name, field) in fields {
                    if depth == 0 {
                        self.note_name(name);
                    }
                    self.read_json(name, field, depth + 1);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.read_json(name, item, depth)),
            Value::String(text) => self.note_value(name, text, depth.saturating_sub(1)),
            Value::Number(number) => self.note_value(name, &number.to_string(), usize::MAX),
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn read_graphql(&mut self, json: &Value) {
        let calls = json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice);
        let documents: Vec<&str> = calls.iter().filter_map(|call| Some(call["query"].as_str()?.trim_start())).collect();
        let mutation = documents.iter().find_map(|document| document.strip_prefix("mutation"));
        let reads =
            |document: &&str| document.contains('{') && (document.starts_with('{') || document.starts_with("query"));
        self.only_reads = !documents.is_empty() && documents.iter().all(reads);
        // A mutation without an `operationName` is identified by the first field that it calls.
        let called = mutation.and_then(|rest| rest.split_once('{')).and_then(|(_, fields)| {
            fields.split(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty())
        });
        if let Some(called) = called.filter(|_| !self.operation.contains_key("operationName")) {
            self.operation.insert("mutation".to_owned(), without_numbers(called));
        }
    }

    fn note_field(&mut self, name: &str, value: &str) {
        self.note_name(name);
        self.note_value(name, value, 0);
    }

    fn note_name(&mut self, name: &str) {
        // An application may send data as object keys, so keep only keys that look like field names.
        let is_a_name =
            name.len() <= LONGEST_NAME && name.chars().all(|c| c.is_alphanumeric() || "_-.$:[]".contains(c));
        let name = without_numbers(name);
        if is_a_name && !name.is_empty() && self.fields.len() < MAX_FIELDS && !self.fields.contains(&name) {
            self.fields.push(name);
        }
    }

    fn note_value(&mut self, name: &str, value: &str, depth: usize) {
        if value.is_empty() || self.values.len() >= MAX_VALUES || may_name_a_credential(name) {
            return;
        }
        self.values.push(digest(value));
        let words = identifier_words(name);
        let is_an_operation =
            OPERATION_NAMES.contains(&words.concat().as_str()) || words.last().is_some_and(|last| last == "action");
        // A value with digits is normally data, but ASP.NET's control names contain numbers, as in `grid$ctl02$edit`.
        let is_constant = !has_digit(value) || name == "__EVENTTARGET";
        let is_short = value.len() <= 2 * LONGEST_NAME && !value.contains([' ', '@']);
        if is_an_operation && is_constant && is_short && depth <= DEEPEST_OPERATION {
            self.operation.entry(name.to_owned()).or_insert_with(|| without_numbers(value));
        }
    }
}

/// Replaces each number with `*`, because a row index, as in `lines[3].amount`, differs from run to run.
pub(super) fn without_numbers(name: &str) -> String {
    let mut general = String::new();
    for character in name.chars() {
        match character.is_ascii_digit() {
            true if general.ends_with('*') => {}
            true => general.push('*'),
            false => general.push(character),
        }
    }
    general
}

fn digest(value: &str) -> u16 {
    let digest = crate::digest(&fold(value));
    (digest ^ (digest >> 16)) as u16
}

/// The name and the value of one part of a `multipart/form-data` body.
fn form_part(part: &str) -> Option<(&str, &str)> {
    let (headers, content) = part.split_once("\r\n\r\n")?;
    Some((headers.split_once(" name=\"")?.1.split_once('"')?.0, content.trim_end_matches("\r\n--")))
}

/// Whether the text looks URL-encoded. `fetch` sends a string body as `text/plain` even if it is a form.
fn is_a_bare_form(text: &str) -> bool {
    !text.contains(char::is_whitespace) && text.split('&').all(|pair| pair.split('=').count() == 2)
}
