//! Tells a request that did something else than the recorded write from one that only took another route.

use std::collections::BTreeSet;

use super::body::COUNT;
use super::comparison::{is_graver_or_opposite, only_in, words_of};
use super::constants::{english_terms, spelt_out};
use crate::flow::Write;
use crate::labels::{Risk, is_action, is_commit};
use crate::word_lists::requests::READS;

/// The constants by which a request to the recorded address does something else: it covers another number of records,
/// has a new switch that puts more at stake, or sets only other things. Other constants vary with the data.
pub(super) fn changed_constants(recorded: &Write, now: &Write) -> Vec<String> {
    let is_recounted = |name: &&String| {
        name.ends_with(COUNT) && recorded.constants.get(*name).is_some_and(|before| *before != now.constants[*name])
    };
    let is_a_switch = |write: &Write, name: &String| write.constants.get(name).is_some_and(|value| value == "true");
    let is_kept = |name: &String| now.constants.keys().any(|other| spelt_out(other) == spelt_out(name));
    let is_replaced =
        recorded.constants.keys().any(|name| is_a_switch(recorded, name)) && !recorded.constants.keys().any(is_kept);
    let is_graver = |name: &String| Risk::of_words(&spelt_out(name)).is_some();
    let switches = only_in(now, recorded).filter(|name| is_a_switch(now, name) && (is_replaced || is_graver(name)));
    let names = now.constants.keys().filter(is_recounted).chain(switches);
    names.map(|name| format!("{name}={}", now.constants[name])).collect()
}

/// Whether the name says that it only reads, as `orders.get` does although it is sent as a POST.
pub(super) fn is_named_as_a_read(write: &Write) -> bool {
    let words = words_of(write);
    words.split(' ').any(|word| READS.split_whitespace().any(|read| read == word))
        && actions_in(&words).iter().all(|action| matches!(action.as_str(), "search" | "filter" | "view"))
        && Risk::of_words(&words).is_none()
}

/// Whether `now`, which came in place of the recorded write, names another operation. `label` is the control's.
pub(super) fn is_another_operation(recorded: &Write, now: &Write, label: &str) -> bool {
    let (before, said) = (words_of(recorded), words_of(now));
    let known = format!("{before} {label}");
    if is_graver_or_opposite(&known, &said) {
        return true;
    }
    let named = actions_in(&said);
    let names_another_action =
        !actions_in(&before).is_empty() && !named.is_empty() && named.is_disjoint(&actions_in(&known));
    let is_replaced =
        |(name, value): (&String, &String)| now.operation.get(name).is_some_and(|other| !may_be_renamed(value, other));
    let calls_another = recorded.url == now.url && recorded.operation.iter().any(is_replaced);
    (names_another_action || calls_another) && !(is_named_as_a_read(recorded) && is_named_as_a_read(now))
}

/// Whether an upgrade may have turned one name into the other, by its spelling, a prefix or a synonym.
fn may_be_renamed(before: &str, now: &str) -> bool {
    let [before, now] = [before, now].map(spelt_out);
    let [old, new] = [&before, &now].map(|name| english_terms(name).into_iter().collect::<BTreeSet<_>>());
    let actions = actions_in(&before);
    actions == actions_in(&now) && (!actions.is_empty() || old.is_subset(&new) || new.is_subset(&old))
}

/// The actions that the words name. Routes say "create", "edit" and "update" for the same form, so these count as one.
fn actions_in(words: &str) -> BTreeSet<String> {
    let actions = english_terms(words).into_iter().filter(|term| is_action(term));
    actions.map(|term| if is_commit(&term) || term == "edit" { "save".to_owned() } else { term }).collect()
}
