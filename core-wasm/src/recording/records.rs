//! Makes a target identify its record by text that the flow typed or stored, instead of by a server-generated id.

use crate::fingerprint::{Fingerprint, Kind, Row};
use crate::flow::Step;
use crate::recency::recency;
use crate::selector::Selector;
use crate::target::Target;
use crate::word_lists::languages::CATEGORY_COLUMNS;
use crate::words::{has_digit, replace_words, words};

/// Identifies the target's row by `text`, which was stored from the page and so belongs to a single record.
pub fn identify_by(target: &mut Target, text: &str) {
    let is_shared = |fingerprint: &Fingerprint| {
        fingerprint.look_alikes.iter().any(|other| names_another_row(fingerprint, other, text))
    };
    if target.fingerprint.as_deref().is_some_and(|fingerprint| names_row(fingerprint, text) && !is_shared(fingerprint))
    {
        rekey(target, text);
    }
}

/// Identifies the target by `text`, which was typed and saved. Earlier runs may have left records with the same text,
/// so the target asks for the newest. `before` are the steps up to the one that typed it.
pub fn identify_as_new(target: &mut Target, text: &str, before: &[Step]) {
    let Some(fingerprint) = &target.fingerprint else { return };
    let is_its_name =
        fingerprint.kind() == Kind::Button && fingerprint.role != "option" && fingerprint.wording() == text;
    let other_keys = || fingerprint.row_key().iter().filter(|key| !holds(key, text));
    // If the row has another name, or an earlier step mentions its key, the flow edited the row and did not create it.
    let is_a_name = |key: &str| !has_digit(key) || key.split_whitespace().filter(|word| !has_digit(word)).count() > 2;
    let was_there = other_keys().any(|key| is_a_name(key) || before.iter().any(|step| mentions(step, key)));
    let is_newer = |other: &Fingerprint| {
        (names_another_row(fingerprint, other, text) || (is_its_name && other.wording() == text))
            && recency(other, fingerprint).is_none_or(|order| order.is_gt())
    };
    if !(names_row(fingerprint, text) || is_its_name) || was_there || fingerprint.look_alikes.iter().any(is_newer) {
        return;
    }
    rekey(target, text);
    target.fingerprint.iter_mut().for_each(|fingerprint| fingerprint.newest = true);
}

/// Makes the target that of the same control in another row: the one with `new` in place of the key text `old`.
pub fn change_row(target: &mut Target, old: &str, new: &str) {
    let Some(fingerprint) = &target.fingerprint else { return };
    let (role, is_its_name) = (fingerprint.role.clone(), holds(fingerprint.wording(), old));
    target.rewrite_texts(&mut |text| *text = replace_words(text, old, new));
    // A selector that does not name the row reaches the old one, by its position or its id.
    let names_it = |selector: &Selector| selector.to_string().contains(new);
    target.selectors.retain(names_it);
    target.picture.clear();
    let Some(fingerprint) = &mut target.fingerprint else { return };
    let key = fingerprint.row_key().to_vec();
    fingerprint.look_alikes.retain(|other| other.row_key() == key);
    fingerprint.row.iter_mut().for_each(|row| (row.id, row.texts, row.columns) = (String::new(), key.clone(), vec![]));
    let numbered = [&mut fingerprint.id, &mut fingerprint.test_id, &mut fingerprint.value, &mut fingerprint.link];
    numbered.into_iter().filter(|text| has_digit(text) && !text.contains(new)).for_each(String::clear);
    if target.selectors.is_empty() && !is_its_name {
        let name = Some(fingerprint.name.clone()).filter(|name| !name.is_empty());
        let control = match role.as_str() {
            "" | "clickable" => Selector::css(&fingerprint.tag),
            _ => Selector { role: Some(role), name, ..Selector::default() },
        };
        target.selectors.push(control.inside(row_with(new)));
    }
}

fn row_with(text: &str) -> Selector {
    Selector { has_text: Some(text.to_owned()), ..Selector::css("tr, li, article, [role=row], [role=listitem]") }
}

fn rekey(target: &mut Target, text: &str) {
    let Some(fingerprint) = &mut target.fingerprint else { return };
    let (wording, old_key) = (fingerprint.wording().to_owned(), fingerprint.row_key().to_vec());
    let is_a_row = names_row(fingerprint, text);
    fingerprint.look_alikes.retain(|other| other.wording() != wording && other.row_key() == old_key);
    let rows = fingerprint.look_alikes.iter_mut().map(|other| &mut other.row).chain([&mut fingerprint.row]).flatten();
    rows.filter(|_| is_a_row).for_each(|row| (row.key, row.id) = (vec![text.to_owned()], String::new()));
    for numbered in [&mut fingerprint.id, &mut fingerprint.test_id, &mut fingerprint.value]
        .into_iter()
        .filter(|text| has_digit(text))
    {
        numbered.clear();
    }

    let selectors = &mut target.selectors;
    let scopes = selectors.iter_mut().filter_map(|selector| selector.within.as_mut()?.has_text.as_mut());
    scopes.filter(|key| is_a_row && old_key.contains(key)).for_each(|key| *key = text.to_owned());
    let is_numbered =
        |part: &Option<String>| part.as_ref().is_some_and(|part| has_digit(&replace_words(part, text, "")));
    selectors.retain(|selector| {
        let has_numbered_attribute = selector.css.as_ref().is_some_and(|css| {
            css.split(' ').any(|part| {
                part.split(':')
                    .next()
                    .and_then(|part| part.split_once(['#', '[']))
                    .is_some_and(|(_, rest)| has_digit(rest))
            })
        });
        !has_numbered_attribute
            && ![&selector.test_id, &selector.name, &selector.label, &selector.text].into_iter().any(is_numbered)
    });
    if is_a_row
        && selectors.iter().all(|selector| selector.role.is_none())
        && !matches!(&*fingerprint.role, "" | "clickable")
    {
        selectors
            .insert(0, Selector { role: Some(fingerprint.role.clone()), ..Selector::default() }.inside(row_with(text)));
    }
}

/// Whether one of the row's texts equals `text`, ignoring numbers and punctuation. A mention within
/// longer text does not count.
fn names_row(fingerprint: &Fingerprint, text: &str) -> bool {
    let is_just = |shown: &String| {
        let rest = replace_words(shown, text, "");
        rest != *shown && rest.split_whitespace().all(|word| has_digit(word) || !word.contains(char::is_alphanumeric))
    };
    let is_linked = fingerprint.row_key().iter().any(|key| key.contains("${"));
    // The name that the flow signed in with stands under Owner in many rows.
    let is_a_category = |column: &String| words(column).last().is_some_and(|it| CATEGORY_COLUMNS.contains(it.as_str()));
    let names = |row: &Row| {
        row.texts
            .iter()
            .enumerate()
            .any(|(at, shown)| is_just(shown) && !row.columns.get(at).is_some_and(is_a_category))
    };
    !is_linked && fingerprint.row.as_ref().is_some_and(names)
}

fn names_another_row(fingerprint: &Fingerprint, other: &Fingerprint, text: &str) -> bool {
    other.row_key() != fingerprint.row_key() && names_row(other, text)
}

fn holds(shown: &str, text: &str) -> bool {
    replace_words(shown, text, "") != shown
}

fn mentions(step: &Step, text: &str) -> bool {
    let mut is_mentioned = false;
    step.clone().rewrite_texts(&mut |_, own| is_mentioned |= holds(own, text));
    is_mentioned
}
