//! Decides whether a candidate is in the same record (row or card) as the recorded control.

use surefoot_core::fingerprint::{Fingerprint, Kind, Row};
use surefoot_core::labels::names_an_action;
use surefoot_core::word_lists::languages::REMARKS;
use surefoot_core::words::{has_digit, is_volatile, signs, words};

/// The texts of the candidate's row that make up the recorded key, or `None` if it is another row.
pub fn key_texts(old: &Row, new: &Fingerprint) -> Option<Vec<String>> {
    let none = Row::default();
    let row = new.row.as_ref().unwrap_or(&none);
    if !old.id.is_empty() && !row.id.is_empty() && old.id != row.id {
        return None;
    }
    let mut found = Vec::new();
    for key in &old.key {
        let wanted = words(key);
        let whole =
            (0..row.texts.len()).find(|at| holds_key(&row.texts[*at], key, old) && is_in_its_place(key, old, row, *at));
        // A redesign may split one cell into two or three.
        let split = || (2..=3).flat_map(|length| row.texts.windows(length)).find(|run| words(&run.join(" ")) == wanted);
        let is_its_title = || {
            new.sections
                .first()
                .into_iter()
                .chain([&new.caption, &new.beside, &new.name])
                .any(|text| words(text) == wanted)
        };
        match whole.map(|at| &row.texts[at..=at]).or_else(split) {
            Some(texts) => found.extend_from_slice(texts),
            None if is_its_title() => {}
            None => return None,
        }
    }
    Some(found)
}

/// The recorded row's other lasting texts, which tell it from a namesake. There are none if the key came from a
/// variable and so names another record than at recording.
pub fn details(old: &Fingerprint) -> Vec<&String> {
    let is_as_recorded = |row: &&Row| !row.key.is_empty() && row.key.iter().all(|key| row.texts.contains(key));
    let row = old.row.iter().filter(|row| is_as_recorded(row) && !old.newest);
    let is_a_detail = |text: &&String| {
        text.contains(char::is_alphabetic) && !is_volatile(text) && !text.ends_with(':') && !names_an_action(text)
    };
    row.flat_map(|row| row.texts.iter().filter(|text| !row.key.contains(text))).filter(is_a_detail).collect()
}

/// How many of the recorded row's details the candidate's row has.
pub fn details_kept(old: &Fingerprint, new: &Fingerprint) -> usize {
    details(old).into_iter().filter(|text| new.row.as_ref().is_some_and(|row| row.texts.contains(text))).count()
}

/// Whether both are the checkbox that selects its row. Its label, if it has one, is only a hint for screen readers.
pub fn both_select_their_row(old: &Fingerprint, new: &Fingerprint) -> bool {
    const WORDS_IN_A_HINT: usize = 5;
    let selects = |it: &Fingerprint| {
        let said = words(it.wording());
        let says_so = |text: &str| words(text).iter().any(|word| word == "select" || word == "selection");
        let has_only_a_tooltip = it.label.is_empty() && said.len() >= WORDS_IN_A_HINT && it.caption.is_empty();
        let is_captioned = !it.column.is_empty() && !says_so(&it.column);
        it.kind() == Kind::Checkbox
            && it.row.is_some()
            && (says_so(it.wording()) || (has_only_a_tooltip && !is_captioned))
    };
    !old.row_key().is_empty() && selects(old) && selects(new)
}

/// Whether the fingerprint's row matches its own key. True if it has no row.
pub fn matches_own_row_key(fingerprint: &Fingerprint) -> bool {
    fingerprint.row.as_ref().is_none_or(|row| key_texts(row, fingerprint).is_some())
}

/// Whether a row's text contains the key. An exact match is not required, because a redesign may merge cells or put a
/// caption before one.
fn holds_key(text: &str, key: &str, old: &Row) -> bool {
    let value = text.rsplit_once(": ").filter(|_| !key.contains(':')).map_or(text, |(_, value)| value);
    let (wanted, has) = (words(key), words(value));
    let turned = |text: &str| text.split_once(", ").map(|(last, first)| words(&format!("{first} {last}")));
    if has == wanted || turned(value).as_ref() == Some(&wanted) || turned(key).as_ref() == Some(&has) {
        return !has.is_empty() && signs(key) == signs(value);
    }
    if !has.windows(wanted.len().max(1)).any(|run| run == wanted) || !signs(value).contains(&signs(key)) {
        return false;
    }
    let is_old = |text: &str| old.texts.iter().any(|other| other == text);
    // The key may be only part of a text, such as "Acme" in "#17 Acme", where the number differs in each run.
    let is_numbered = !is_old(key) && old.texts.iter().any(|text| text.contains(key) && has_digit(text));
    let own: Vec<String> = old.texts.iter().flat_map(|text| words(text)).collect();
    let is_explained = |word: &String| {
        wanted.contains(word)
            || own.contains(word)
            || (is_numbered && has_digit(word))
            || (REMARKS.contains(word.as_str()) && text.ends_with(')'))
    };
    has.iter().all(is_explained) && (is_numbered || !is_old(text))
}

/// Whether the key is in the same column or position as before. Another record may mention the key elsewhere, as the
/// rows of employees mention their manager's name.
fn is_in_its_place(key: &str, old: &Row, new: &Row, at: usize) -> bool {
    let Some(was_at) = old.texts.iter().position(|text| text == key) else { return true };
    if let Some(column) = old.columns.get(was_at).filter(|column| !column.is_empty() && new.columns.contains(column)) {
        return new.columns.get(at) == Some(column);
    }
    let is_a_name = |text: &&String| !is_volatile(text) && !has_digit(text) && !text.ends_with(':');
    let led = !old.texts[..was_at].iter().any(|text| is_a_name(&text));
    let has_new_lead =
        new.texts[..at].iter().filter(is_a_name).any(|text| !old.texts.contains(text) && !old.columns.contains(text));
    !(led && has_new_lead) || old.texts.iter().filter(is_a_name).all(|text| new.texts.contains(text))
}
