//! Tells a request that did something else than the recorded write from one that only took another route.

use std::collections::BTreeSet;

use super::body::COUNT;
use super::comparison::{is_graver_or_opposite, only_in, words_of};
use super::constants::{english_terms, names_an_id, spelt_out};
use super::{Body, Request};
use crate::flow::Write;
use crate::labels::{Risk, is_action, is_commit, says_all};
use crate::word_lists::requests::READS;

/// Two words that begin with this many equal letters are forms of one word, as "approve" and "approval" are.
const STEM: usize = 5;
/// A command has an operation, its ids, a value and perhaps a token.
const MOST_FIELDS_OF_A_COMMAND: usize = 4;

/// The constants by which a request to the recorded address does something else: it covers another number of records,
/// turns on a switch that puts more at stake, or sets other things. Other constants vary with the data.
pub(super) fn changed_constants(recorded: &Write, now: &Write, has_typed_text: bool) -> Vec<String> {
    // A form that saves a record also lists the ids of its tags or members, which vary with the data.
    let saves_a_record = has_typed_text && recorded.fields.len() > MOST_FIELDS_OF_A_COMMAND;
    let is_recounted = |name: &&String| {
        !saves_a_record
            && name.ends_with(COUNT)
            && recorded.constants.get(*name).is_some_and(|before| *before != now.constants[*name])
    };
    let is_a_switch = |write: &Write, name: &String| write.constants.get(name).is_some_and(|value| value == "true");
    let is_kept = |name: &String| now.constants.keys().any(|other| spelt_out(other) == spelt_out(name));
    let is_replaced =
        recorded.constants.keys().any(|name| is_a_switch(recorded, name)) && !recorded.constants.keys().any(is_kept);
    let is_graver = |name: &String| Risk::of_words(&spelt_out(name)).is_some();
    let switches = only_in(now, recorded).filter(|name| is_a_switch(now, name) && (is_replaced || is_graver(name)));
    // A request that carries a whole record repeats its switches, which may be set differently in another database.
    let sets_one_thing = !has_typed_text
        && recorded.fields.iter().filter(|name| !recorded.operation.contains_key(*name)).count() <= 2
        && recorded.constants.keys().filter(|name| !name.ends_with(COUNT)).count() == 1;
    let orders_harm = |name: &String| {
        let words = spelt_out(name.rsplit('.').next().unwrap_or(name));
        english_terms(&words).first().is_some_and(|term| is_action(term)) && Risk::grows(None, Risk::of_words(&words))
    };
    let is_flipped = |name: &&String| match (recorded.constants.get(*name).map(String::as_str), &*now.constants[*name])
    {
        (Some("false"), "true") => sets_one_thing || orders_harm(name),
        (Some("true"), "false") => sets_one_thing,
        _ => false,
    };
    let names = now.constants.keys().filter(|name| is_recounted(name) || is_flipped(name)).chain(switches);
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
    if is_graver_or_opposite(&known, &said) || (says_all(&said) && !says_all(&known) && !is_named_as_a_read(now)) {
        return true;
    }
    let named = actions_in(&said);
    let names_another_action =
        !actions_in(&before).is_empty() && !named.is_empty() && named.is_disjoint(&actions_in(&known));
    let is_replaced =
        |(name, value): (&String, &String)| now.operation.get(name).is_some_and(|other| !may_be_renamed(value, other));
    let calls_another = recorded.url == now.url && recorded.operation.iter().any(is_replaced);
    (names_another_action || calls_another || is_another_route_beside(recorded, now))
        && !(is_named_as_a_read(recorded) && is_named_as_a_read(now))
}

/// Whether the recorded route ends in an action, and `now` goes to one beside it that says nothing of that action.
/// The new word need not be a known one, as `/jobs/rehash` shows beside `/jobs/pause`.
fn is_another_route_beside(recorded: &Write, now: &Write) -> bool {
    let [(folder, old), (other_folder, new)] =
        [recorded, now].map(|write| write.url.trim_end_matches('/').rsplit_once('/').unwrap_or_default());
    let own: BTreeSet<String> = actions_in(&spelt_out(old)).into_iter().filter(|action| action != "save").collect();
    let said = now.operation.iter().chain(&now.constants).flat_map(|(name, value)| [name.as_str(), value]).chain([new]);
    let said = said.map(spelt_out).collect::<Vec<_>>().join(" ");
    let shares_a_stem = spelt_out(old)
        .split(' ')
        .filter(|word| !actions_in(word).is_empty())
        .any(|word| said.split(' ').any(|other| other.chars().take(STEM).eq(word.chars().take(STEM))));
    folder == other_folder && !own.is_empty() && own.is_disjoint(&actions_in(&said)) && !shares_a_stem
}

/// Whether these requests, which all fit one write, are for different records.
pub(super) fn cover_several_records(requests: &[&Request]) -> bool {
    let names_records = |body: &Body| {
        body.constants.keys().any(|name| name.ends_with(COUNT)) || body.fields.iter().any(|name| names_an_id(name))
    };
    let mut succeeded = requests.iter().filter(|request| request.has_succeeded() && !request.trigger.is_timed());
    let Some(first) = succeeded.next() else { return false };
    // Where a request has more than its id, that may be what differs.
    let has_only_ids = names_records(&first.body) && first.body.fields.len() == 1;
    succeeded.any(|other| {
        other.url != first.url
            || other.body.ids != first.body.ids
            || (has_only_ids && other.body.values != first.body.values)
    })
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
