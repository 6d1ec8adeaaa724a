//! Detects label changes that must not pass unnoticed: new words, a different amount, or a wider scope.

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::labels::{is_action, is_destructive, says_all, terms};
use surefoot_core::word_lists::values::CURRENCIES;
use surefoot_core::words::{has_digit, has_other_numbers, words};

use super::evidence::{Anchor, Evidence};
use crate::labels::meaning::Relation;

/// Whether the label differs by more than its case, its punctuation and a counter.
pub fn is_a_new_label(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> bool {
    let (before, now) = (words(old.wording()), words(new.wording()));
    // A cell is known by its row and column, and its text is only its value.
    if (old.is_a_cell() && before.is_empty()) || shows_its_rows_name(old, new) {
        return false;
    }
    if before == now {
        return now.is_empty() && evidence.relation != Relation::Same && evidence.relation != Relation::Unnamed;
    }
    let is_counted = old.role == "tab"
        || evidence.has(Anchor::Destination)
        || (evidence.relation == Relation::Same && (old.newest || !acts(old)));
    let unnumbered = |words: Vec<String>| words.into_iter().filter(|word| !has_digit(word)).collect::<Vec<_>>();
    // A caption is only a guess at a label, so an element that has nothing but a caption counts as unlabelled.
    let was_unlabelled = [&old.name, &old.label, &old.text, &old.placeholder].iter().all(|text| text.is_empty());
    let has_no_label = was_unlabelled && [&new.name, &new.label, &new.text].iter().all(|text| text.is_empty());
    let stays_unlabelled = has_no_label && evidence.relation >= Relation::Unnamed && now.is_empty();
    let only_counts_on = is_counted && unnumbered(before) == unnumbered(now);
    !stays_unlabelled && !only_counts_on
}

/// Whether both are the text that names the row. Such text often has a remark that shows only under the pointer.
pub fn shows_its_rows_name(old: &Fingerprint, new: &Fingerprint) -> bool {
    let ([key], true) = (old.row_key(), old.kind() == Kind::Content) else { return false };
    let is_in_row = |it: &Fingerprint| it.row.as_ref().is_some_and(|row| row.texts.contains(key));
    new.wording() == key && old.wording().starts_with(key) && old.tag == new.tag && is_in_row(old) && is_in_row(new)
}

/// Whether the amount in an action's label changed: "Pay $10" to "Pay $1000", or "Delete 1 item" to "Delete 250 items".
pub fn changes_its_amount(old: &Fingerprint, new: &Fingerprint) -> bool {
    let is_money = CURRENCIES.iter().any(|sign| old.wording().contains(sign));
    let is_a_button = old.role != "link" && old.role != "tab" && old.kind() == Kind::Button;
    !old.newest && (acts(old) || (is_a_button && is_money)) && has_other_numbers(old.wording(), new.wording())
}

/// Whether the action now applies to more: "Send" to "Send to everyone", or "Delete user" to "Delete users".
pub fn widens(old: &Fingerprint, new: &Fingerprint) -> bool {
    let (before, now) = (words(old.wording()), words(new.wording()));
    let mut added = now.iter().filter(|word| !before.contains(word));
    let destroys = terms(old.wording()).iter().any(|term| is_destructive(term));
    let is_a_plural = |word: &String| word.strip_suffix('s').is_some_and(|one| before.iter().any(|it| it == one));
    old.kind() == Kind::Button
        && (old.role != "link" || acts(old))
        && !says_all(old.wording())
        && (says_all(new.wording()) || (destroys && added.any(is_a_plural)))
}

/// Whether using the control has side effects, judging by its label and markup.
fn acts(control: &Fingerprint) -> bool {
    let only_shows =
        |term: &str| matches!(term, "view" | "search" | "expand" | "collapse" | "filter" | "sort" | "help");
    let leads = terms(control.wording()).into_iter().next().filter(|term| is_action(term) && !only_shows(term));
    let is_an_adjective =
        control.role == "link" && leads.as_deref().is_some_and(|term| !is_destructive(term) && term != "pay");
    control.kind() == Kind::Button
        && control.role != "tab"
        && ((leads.is_some() && !is_an_adjective) || (control.input_type == "submit" && !control.form.is_empty()))
}
