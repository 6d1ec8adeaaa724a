//! Picks out the values of a request that the page itself supplies, and that may decide what the request does, as
//! `"status": "approved"` does. They tell two requests to one address apart.

use crate::credentials::may_name_a_credential;
use crate::labels::{Risk, in_english, is_action, is_qualifier, terms};
use crate::word_lists::requests::{CHOICE_FIELDS, DATA_FIELDS, KEY_FIELDS};
use crate::words::{fold, identifier_words, is_volatile, looks_generated};

const LONGEST: usize = 40;
/// A longer value with digits in it is a record's number, a date or an amount.
const LONGEST_WITH_DIGITS: usize = 6;

/// Returns the value as a flow keeps it, or `None` if it is data that differs from run to run. A value that may be
/// someone's text is kept only as a digest, such as `#9f3a`.
pub fn stored_form(name: &str, value: &str) -> Option<String> {
    let (value, mut said) = (fold(value), identifier_words(name));
    let is_in =
        |list: &str, word: &String| list.split_whitespace().any(|it| it == word.trim_end_matches('s') || it == word);
    // `status_id` and `transition.key` hold a choice, as `status` does.
    if said.len() > 1 && is_in(CHOICE_FIELDS, &said[said.len() - 2]) {
        said.pop_if(|last| is_in(KEY_FIELDS, last));
    }
    let is_named = |list: &str| said.last().is_some_and(|last| is_in(list, last));
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_a_code = digits <= 2 && value.len() <= LONGEST_WITH_DIGITS;
    let is_words = digits == 0 && value.len() <= LONGEST && !is_volatile(&value) && !looks_generated(&value);
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || " _-./:'".contains(c));
    let is_a_choice = is_named(CHOICE_FIELDS);
    let is_constant = is_plain && (is_a_code || is_words || (is_a_choice && value.len() <= LONGEST));
    // A field of any name may hold the operation, as `"next": "publish"` does, and then its value is one word.
    let is_data = (is_named(DATA_FIELDS) || (names_an_id(name) && !is_a_choice))
        && !value.chars().all(|c| c.is_alphabetic() || "_-".contains(c));
    if !is_constant || value.is_empty() || is_data || may_name_a_credential(&said.join("_")) {
        return None;
    }
    let is_a_switch = matches!(value.as_str(), "true" | "false" | "null" | "on" | "off") || digits == value.len();
    let digest = crate::digest(&value);
    Some(if is_a_choice || is_a_switch { value } else { format!("#{:04x}", (digest ^ (digest >> 16)) as u16) })
}

/// Whether the field holds a record's id, as `id`, `rowid` and `order_pk` do.
pub fn names_an_id(name: &str) -> bool {
    let last = identifier_words(name).pop().unwrap_or_default();
    ["id", "ids", "pk"].iter().any(|end| last.ends_with(end))
}

/// Whether a field with this value says no more than one that is left out.
pub fn is_a_default(stored: &str) -> bool {
    matches!(stored, "false" | "null" | "off" | "0")
}

/// Whether a field's name, a value or a path segment has a word for an action, as `_save` and `archived` do.
pub fn names_an_action(identifier: &str) -> bool {
    let said = spelt_out(identifier);
    let is_past = |term: &str| {
        ["d", "ed"].iter().filter_map(|end| term.strip_suffix(end)).any(|verb| is_action(&terms(verb).concat()))
    };
    Risk::of_words(&said).is_some()
        || english_terms(&said).iter().any(|it| is_action(it) || is_qualifier(it) || is_past(it))
}

pub fn english_terms(text: &str) -> Vec<String> {
    terms(&in_english(text).unwrap_or_else(|| text.to_owned()))
}

pub fn spelt_out(identifier: &str) -> String {
    identifier_words(identifier).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_are_kept_as_they_are_other_words_as_a_digest_and_data_not_at_all() {
        for (name, value, kept) in
            [("order.status", "In review", "In review"), ("final", "true", "true"), ("status_id", "3", "3")]
        {
            assert_eq!(stored_form(name, value).as_deref(), Some(kept));
        }
        let [approve, reject] = ["genehmigen", "ablehnen"].map(|value| stored_form("wahl", value).unwrap());
        assert!(approve != reject && approve.starts_with('#'));
        for (name, value) in
            [("order", "1042"), ("orderId", "7"), ("due", "2026-01-02"), ("to", "a@b.test"), ("csrf_token", "abc")]
        {
            assert_eq!(stored_form(name, value), None, "{name}");
        }
    }
}
