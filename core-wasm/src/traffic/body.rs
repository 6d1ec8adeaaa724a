//! Summarizes a request body: its field names, and the constant values that name its operation, such as `action=save`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::form_urlencoded;

use super::constants::{names_an_id, stored_form};
use super::id_lists;
use crate::credentials::may_name_a_credential;
use crate::words::{fold, has_digit, identifier_words};

/// Ends the name of the constant that says how many ids a list has.
pub(super) const COUNT: &str = ".count";
const MAX_FIELDS: usize = 40;
const MAX_CONSTANTS: usize = 20;
/// Deeper levels of JSON, and longer lists, hold the application's data.
const DEEPEST_CONSTANT: usize = 4;
/// A list of ids deeper than `arguments.ids` is part of a document, and not the records that the request is for.
const DEEPEST_COUNT: usize = 2;
const LONGEST_LIST: usize = 4;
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
    /// The values that may decide what it does, by field name, as `constants::stored_form` gives them.
    pub constants: BTreeMap<String, String>,
    /// The digest of each record's id in the query, by its name.
    pub ids: BTreeMap<String, u16>,
    /// It has content that is neither a form nor JSON, or that the browser does not show.
    pub is_opaque: bool,
    /// A digest of each value, used to recognise typed text. It is too short to reveal the value.
    pub values: Vec<u16>,
    /// Whether this is a GraphQL query, which only reads although it is sent as a POST.
    pub only_reads: bool,
}

impl Body {
    /// Parses a request body. `query` is the URL's query string, which may name the operation too.
    pub fn read(query: &str, content_type: &str, text: &str) -> Body {
        let mut body = Body::default();
        form_urlencoded::parse(query.as_bytes()).for_each(|(name, value)| {
            body.note_value(&name, &value, 0);
            body.note_listed(&name, &value);
            if names_an_id(&name) {
                body.ids.insert(name.to_string(), digest(&value));
            }
            // A bare name in a query, as in `?approve`, is a switch.
            body.note_constant(
                &format!("?{name}"),
                if value.is_empty() && !query.contains('=') { "on" } else { &value },
            );
        });
        let boundary = content_type.split_once("boundary=").map(|(_, boundary)| boundary.trim_matches('"'));
        if let Ok(json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
            body.read_json("", &json, 0);
            body.read_graphql(&json);
            body.read_constants(&json);
        } else if let Some(boundary) = boundary {
            text.split(boundary).filter_map(form_part).for_each(|(name, value)| body.note_field(name, value));
        } else if content_type.contains("x-www-form-urlencoded") || is_a_bare_form(text) {
            form_urlencoded::parse(text.as_bytes()).for_each(|(name, value)| body.note_field(&name, &value));
        } else {
            body.note_value("", text, 0);
            body.note_constant("body", text);
            body.is_opaque = !text.is_empty() && !body.constants.contains_key("body");
        }
        body.fields.sort();
        body
    }

    pub fn has_value(&self, text: &str) -> bool {
        self.values.contains(&digest(text))
    }

    /// Whether it names this operation, also in a field that is not known to hold one.
    pub(super) fn says(&self, name: &str, value: &str) -> bool {
        self.operation.get(name).map_or_else(|| self.has_field(name) && self.has_value(value), |now| now == value)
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

    /// Goes through the JSON level by level, so that the outer values are kept if there are too many.
    fn read_constants(&mut self, json: &Value) {
        let mut level = vec![(String::new(), json)];
        for depth in 0..=DEEPEST_CONSTANT {
            for (path, value) in std::mem::take(&mut level) {
                match value {
                    _ if depth > DEEPEST_COUNT => {}
                    Value::Array(items) => {
                        self.note_count(&path, &items.iter().map(|it| it.as_str().unwrap_or("")).collect::<Vec<_>>())
                    }
                    // An array's items come here too, under the path that has been counted.
                    Value::String(text) if !self.has_count(&path) => self.note_listed(&path, text),
                    _ => {}
                }
                match value {
                    Value::Object(fields) => level.extend(fields.iter().map(|(name, field)| {
                        (if path.is_empty() { name.clone() } else { format!("{path}.{name}") }, field)
                    })),
                    Value::Array(items) if items.len() <= LONGEST_LIST => {
                        level.extend(items.iter().map(|item| (path.clone(), item)))
                    }
                    Value::Array(_) => {}
                    Value::String(text) => self.note_constant(&path, text),
                    other => self.note_constant(&path, &other.to_string()),
                }
            }
        }
    }

    /// Notes a value of the request, which may also be in a header.
    pub fn note_constant(&mut self, name: &str, value: &str) {
        let name = without_numbers(name);
        let has_room = self.constants.len() < MAX_CONSTANTS && is_a_name(name.trim_start_matches('?'));
        if let Some(value) = stored_form(&name, value).filter(|_| has_room) {
            let known = self.constants.entry(name).or_default();
            if !known.split(',').any(|it| it == value) && known.len() < LONGEST_NAME {
                *known = if known.is_empty() { value } else { format!("{known},{value}") };
            }
        }
    }

    fn note_count(&mut self, name: &str, items: &[&str]) {
        if is_a_name(name) && id_lists::are_ids(name, items) {
            self.constants.insert(without_numbers(name) + COUNT, id_lists::count(items).to_owned());
        }
    }

    fn has_count(&self, name: &str) -> bool {
        self.constants.contains_key(&(without_numbers(name) + COUNT))
    }

    /// Notes the count of a list that is written as one text, or whose field is repeated for each item.
    fn note_listed(&mut self, name: &str, value: &str) {
        let mut items = id_lists::items(value);
        if self.has_count(name) {
            items.push(value);
        }
        if id_lists::is_plural(name) {
            self.note_count(name, &items);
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
        self.note_listed(name, value);
        self.note_name(name);
        self.note_value(name, value, 0);
        self.note_constant(name, value);
    }

    fn note_name(&mut self, name: &str) {
        let name = without_numbers(name);
        if is_a_name(&name) && !name.is_empty() && self.fields.len() < MAX_FIELDS && !self.fields.contains(&name) {
            self.fields.push(name);
        }
    }

    fn note_value(&mut self, name: &str, value: &str, depth: usize) {
        if value.is_empty() || self.values.len() >= MAX_VALUES || may_name_a_credential(name) {
            return;
        }
        self.values.push(digest(value));
        // A value with digits is normally data, but ASP.NET's control names contain numbers, as in `grid$ctl02$edit`.
        let is_constant = !has_digit(value) || name == "__EVENTTARGET";
        let is_short = value.len() <= 2 * LONGEST_NAME && !value.contains([' ', '@']);
        if names_an_operation(name) && is_constant && is_short && depth <= DEEPEST_OPERATION {
            self.operation.entry(name.to_owned()).or_insert_with(|| without_numbers(value));
        }
    }
}

/// Whether a field with this name says what the request does.
pub(super) fn names_an_operation(name: &str) -> bool {
    let words = identifier_words(name);
    OPERATION_NAMES.contains(&words.concat().as_str()) || words.last().is_some_and(|last| last == "action")
}

/// An application may send data as object keys, so only keys that look like field names are kept.
fn is_a_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME && name.chars().all(|c| c.is_alphanumeric() || "_-.$:[]*".contains(c))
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
