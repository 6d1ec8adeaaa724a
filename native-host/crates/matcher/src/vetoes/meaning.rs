//! Rules out a candidate of another kind, or whose label or destination shows that it does something else.

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::labels::{
    Risk, are_opposites, identifier_terms, is_action, is_commit, is_destructive, is_filler, terms,
};
use surefoot_core::words::has_other_numbers;

use super::veto::Veto;
use crate::features::label_change::{changes_its_amount, shows_its_rows_name, widens};
use crate::features::record::both_select_their_row;
use crate::features::{Anchor, Pair};
use crate::labels::Relation;
use crate::labels::meaning::{differ_in_numbers, dropped_terms};
use crate::labels::opposites::says_the_opposite;

pub fn kind(&Pair { old, new, .. }: &Pair) -> Option<Veto> {
    let (recorded, found) = (old.kind(), new.kind());
    // Clicked text may have been a button all along, without markup that said so.
    let fits = recorded == found || (recorded, found) == (Kind::Content, Kind::Button);
    (!fits).then_some(Veto::Kind { recorded, found })
}

/// Following a link would leave the form unsent, whatever role it has. An `<a>` that leads nowhere is a button that a script handles.
pub fn link_for_submit(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    let is_a_button = new.link.is_empty() && (!new.form.is_empty() || evidence.relation == Relation::Same);
    (old.submits() && (new.role == "link" || new.tag == "a") && !is_a_button).then_some(Veto::Link)
}

/// A menu bar often has an item with the label of a toolbar's button, such as "Run", and that item only opens a menu.
pub fn menu_for_button(&Pair { old, new, .. }: &Pair) -> Option<Veto> {
    (old.role == "button" && !old.opens_a_menu && new.role == "menuitem" && new.opens_a_menu).then_some(Veto::Menu)
}

pub fn opposite(&Pair { old, new, evidence, lexicon, .. }: &Pair) -> Option<Veto> {
    let is_open = evidence.relation < Relation::Loose && evidence.relation != Relation::Unnamed;
    let [drawn, drawn_now] = [old, new].map(|fingerprint| identifier_terms(&fingerprint.icon));
    let is_turned =
        |a: &String| !drawn_now.contains(a) && drawn_now.iter().any(|b| !drawn.contains(b) && are_opposites(a, b));
    // A caret icon flips when its list opens, but the control is still the same.
    let is_a_caret = drawn.iter().any(|term| matches!(term.as_str(), "caret" | "chevron" | "angle"));
    let is_drawn_so = evidence.relation == Relation::Unnamed && !is_a_caret && drawn.iter().any(is_turned);
    let is_said_so = is_open && says_the_opposite(old.wording(), new.wording(), lexicon);
    (old.kind() == Kind::Button && (is_said_so || is_drawn_so)).then(|| Veto::Opposite(label_of(old)))
}

pub fn amount(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    let is_another = match evidence.relation {
        // A number on a link that still leads to the same place is a counter.
        _ if evidence.has(Anchor::Destination) => false,
        Relation::Conflicting => has_other_numbers(old.wording(), new.wording()),
        Relation::Renumbered => is_named_by_number(old),
        Relation::Same => {
            old.row.is_none() && differ_in_numbers(old.wording(), new.wording()) && is_named_by_number(old)
        }
        _ => false,
    };
    (is_another || changes_its_amount(old, new)).then(|| Veto::Opposite(label_of(old)))
}

pub fn scope(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    (widens(old, new) && !evidence.is_translated).then(|| Veto::Opposite(label_of(old)))
}

/// The new label deletes or pays, and the recorded one did not.
pub fn risk(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    let is_reworded = evidence.relation >= Relation::Reworded || evidence.has(Anchor::Destination);
    let is_open = old.kind() == Kind::Button && !old.wording().is_empty() && !is_reworded && !evidence.is_translated;
    let said = |fingerprint: &Fingerprint| Risk::of_label(fingerprint.wording());
    (is_open && Risk::grows(said(old), said(new))).then(|| Veto::Risk(label_of(old)))
}

pub fn meaning(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    let differs = match evidence.relation {
        _ if both_select_their_row(old, new) => false,
        Relation::Conflicting => true,
        Relation::Substituted => {
            let has_only_a_caption = old.name.is_empty() && old.text.is_empty() && old.kind() == Kind::Content;
            !(evidence.does_the_same(old) || (evidence.is_anchored() && has_only_a_caption))
        }
        Relation::Unnamed => names_different_action(old, new),
        // An option is a value, so "Support EU" is another one than "Support".
        Relation::Loose if old.role == "option" => true,
        // Plain text is identified by its exact words: "Partially paid" is not "Paid".
        Relation::Loose if old.kind() == Kind::Content => old.role != "heading" && !shows_its_rows_name(old, new),
        Relation::Loose => gains_an_object(old, new) && !evidence.has(Anchor::Destination),
        _ => false,
    };
    differs.then(|| Veto::Meaning(label_of(old)))
}

fn label_of(old: &Fingerprint) -> String {
    if old.wording().is_empty() { &old.icon } else { old.wording() }.to_owned()
}

/// Whether another control's label differed from the recorded label only by a number.
pub fn is_named_by_number(old: &Fingerprint) -> bool {
    let mut others = old.look_alikes.iter().map(Fingerprint::wording).chain(old.neighbours.iter().map(String::as_str));
    others.any(|other| differ_in_numbers(old.wording(), other))
}

/// Whether a destructive action outside a row has gained an object: "Cancel" to "Cancel subscription".
fn gains_an_object(old: &Fingerprint, new: &Fingerprint) -> bool {
    let before = terms(old.wording());
    old.row.is_none()
        && before.iter().any(|term| is_destructive(term))
        && !dropped_terms(new.wording(), &before).is_empty()
}

/// Vetoes a link with a generic label, such as "Learn more", that now leads elsewhere. Only the
/// destination identifies such a link.
pub fn destination(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    let said = terms(old.wording());
    let is_bare = !said.is_empty()
        && said
            .iter()
            .all(|term| is_filler(term) || matches!(term.as_str(), "learn" | "read" | "view" | "expand" | "all"));
    let page = |link: &str| {
        identifier_terms(
            link.split(['?', '#'])
                .next()
                .unwrap_or(link)
                .rsplit("//")
                .next()
                .and_then(|rest| rest.split_once('/'))
                .map_or("", |(_, path)| path),
        )
    };
    let (before, now) = (page(&old.link), page(&new.link));
    let differs = !before.is_empty() && !now.is_empty() && !before.iter().any(|term| now.contains(term));
    (is_bare && differs && old.row.is_none() && evidence.anchors.is_empty())
        .then(|| Veto::Destination(old.link.clone()))
}

/// Whether the labels or icons of the two elements name different actions.
fn names_different_action(old: &Fingerprint, new: &Fingerprint) -> bool {
    let actions = |fingerprint: &Fingerprint| {
        let said = terms(fingerprint.wording());
        let said = if said.is_empty() { identifier_terms(&fingerprint.icon) } else { said };
        said.into_iter().filter(|term| is_action(term)).collect::<Vec<_>>()
    };
    let (before, now) = (actions(old), actions(new));
    let agree = |a: &String| now.iter().any(|b| a == b || (is_commit(a) && is_commit(b)));
    old.kind() == Kind::Button && !before.is_empty() && !now.is_empty() && !before.iter().any(agree)
}
