//! Vetoes: the checks that rule out a candidate, whatever its score and whichever strategy proposed it.

use surefoot_core::fingerprint::{Fingerprint, Kind, Landmark};
use surefoot_core::geometry::Rect;
use surefoot_core::labels::{are_opposites, identifier_terms, is_action, is_commit, is_destructive, is_filler, terms};

use crate::context::{attributes_still_say, column, dialog, page, section};
use crate::evidence::{Anchor, Evidence};
use crate::label_change::{changes_its_amount, widens};
use crate::layout_evidence::LayoutEvidence;
use crate::link::LinkMatch;
use crate::match_context::MatchContext;
use crate::meaning::{Relation, differ_in_numbers, dropped_terms, relate};
use crate::pixel_rules;
use crate::proof::has_enough_evidence;
use crate::record::key_texts;
use crate::twins::are_twins;
use crate::verdict::Veto;

/// The margin by which a look-alike must match better. It exceeds the weight of a numbered id, because such an id
/// passes to the next element when one is removed.
const LOOK_ALIKE_MARGIN: f64 = 0.4;

/// Applies the vetoes that compare the two elements directly, using the page snapshot if there is one.
pub fn direct(context: &MatchContext, old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    kind(old, new)
        .or_else(|| row(old, new, evidence))
        .or_else(|| meaning(old, new, evidence))
        .or_else(|| column(old, new, evidence))
        .or_else(|| destination(old, new, evidence))
        .or_else(|| dialog(old, new, evidence))
        .or_else(|| match old.is_from_pixels() {
            true => pixel_rules::veto(context, old, new),
            false => section(context, old, new, evidence).or_else(|| page(context, old, new, evidence)),
        })
}

/// Vetoes a candidate that better matches a different element that was on the page during recording.
pub fn taken(context: &MatchContext, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    let old = context.recorded;
    let explains_better = |other: &&Fingerprint| {
        let theirs = Evidence::weigh(other, new, context.lexicon, evidence.is_translated);
        // If the recorded control had a label, and both the look-alike and the candidate have none, the candidate is
        // probably the look-alike. Otherwise one control must have lost its label just as the other disappeared.
        let is_as_wordless =
            !old.wording().is_empty() && [other, new].iter().all(|fingerprint| fingerprint.wording().is_empty());
        theirs.identity > evidence.identity + LOOK_ALIKE_MARGIN
            && (theirs.relation == Relation::Same || evidence.relation != Relation::Same)
            && !are_twins(old, other)
            && !(other.wording() == old.wording() && !old.newest && Anchor::Destination.is_shared(old, other))
            && (is_as_wordless || has_enough_evidence(other, new, &theirs, &LayoutEvidence::unknown()))
            && direct(&MatchContext { page: None, ..*context }, other, new, &theirs).is_none()
    };
    if let Some(other) = old.others().find(explains_better) {
        return Some(Veto::Taken(other.describe()));
    }
    let took_a_synonym = evidence.relation == Relation::Reworded && !evidence.anchors.is_empty();
    if evidence.relation == Relation::Same || took_a_synonym || evidence.has(Anchor::Destination) {
        return None;
    }
    // When a screen-reader label is removed, the control's visible text becomes its name. That does not make it the
    // neighbour of the same name.
    let was_its_text = !old.text.is_empty() && old.text == new.wording();
    let is_its_name = |name: &&String| !was_its_text && relate(name, new.wording(), &[]) == Relation::Same;
    let namesake = old.neighbours.iter().find(is_its_name);
    if new.wording().is_empty() && !old.wording().is_empty() && evidence.anchors.is_empty() {
        let distance = |rect: Rect| rect.centre().distance(new.rect.centre());
        let stood_nearer = |other: &Landmark| other.name.is_empty() && 2.0 * distance(other.rect) < distance(old.rect);
        if old.row.is_none() && old.landmarks.iter().any(stood_nearer) {
            return Some(Veto::Taken("a control without words".to_owned()));
        }
    }
    // A neighbour can still be recognised by its markup after its label has changed or been removed.
    let mark = new.mark();
    let is_marked = |other: &&Landmark| other.mark == mark && !mark.is_empty() && mark != old.mark();
    let marked = old.landmarks.iter().find(is_marked).filter(|_| evidence.relation != Relation::Reworded);
    let name = namesake.or(marked.map(|other| if other.name.is_empty() { &other.mark } else { &other.name }));
    name.map(|name| Veto::Taken(format!("\"{name}\"")))
}

fn kind(old: &Fingerprint, new: &Fingerprint) -> Option<Veto> {
    let (recorded, found) = (old.kind(), new.kind());
    // Clicked text may have been a button all along, without markup that said so.
    let fits = recorded == found || (recorded, found) == (Kind::Content, Kind::Button);
    (!fits).then_some(Veto::Kind { recorded, found })
}

fn row(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    let Some(recorded) = &old.row else { return single_item_row(old, new).filter(|_| !evidence.is_translated) };
    // A link's URL or a field's id can identify the record when the row's text cannot, unless other rows shared it.
    let is_the_rows_own = |anchor: Anchor| {
        !old.look_alikes.iter().any(|other| other.row_key() != old.row_key() && anchor.is_shared(old, other))
    };
    let has_its_address = evidence.leads == LinkMatch::SameUrl && is_the_rows_own(Anchor::Destination);
    let was_no_row = new.row.is_none()
        && ((has_its_address && evidence.relation == Relation::Same)
            || (old.kind() == Kind::Field && evidence.has(Anchor::Id) && is_the_rows_own(Anchor::Id)));
    let has_a_counter =
        recorded.key == [old.wording()] && evidence.relation == Relation::Same && !is_named_by_number(old);
    if key_texts(recorded, new).is_some()
        || was_no_row
        || (has_its_address && (evidence.is_translated || has_a_counter))
    {
        return None;
    }
    let texts: Vec<&String> = new.row.iter().flat_map(|row| &row.texts).chain(new.sections.first()).collect();
    let is_a_known_other = old
        .look_alikes
        .iter()
        .filter_map(|other| other.row.as_ref())
        .any(|other| !other.key.is_empty() && key_texts(other, new).is_some());
    let is_renamed = !is_a_known_other && attributes_still_say(&recorded.key.join(" "), &texts, new);
    (!is_renamed).then(|| Veto::Row(recorded.key.clone()))
}

/// The row veto for a control that was recorded outside any row, because a list with one item is not detected as a
/// list. A control with the same markup beside a different name belongs to a different record.
fn single_item_row(old: &Fingerprint, new: &Fingerprint) -> Option<Veto> {
    let is_built_alike = (&old.tag, &old.classes) == (&new.tag, &new.classes);
    let beside = Some(&new.beside).filter(|beside| !beside.is_empty() && is_built_alike);
    let names: Vec<&String> = new.row.iter().flat_map(|row| &row.texts).chain(beside).collect();
    let is_kept = |name: &&String| matches!(relate(&old.beside, name, &[]), Relation::Same | Relation::Reworded);
    let differs = !old.beside.is_empty() && !names.is_empty() && !names.iter().any(is_kept);
    (differs && !old.sections.contains(&old.beside)).then(|| Veto::Row(vec![old.beside.clone()]))
}

fn meaning(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    let differs = match evidence.relation {
        Relation::Conflicting => true,
        _ if changes_its_amount(old, new) || (widens(old, new) && !evidence.is_translated) => true,
        Relation::Substituted => !has_enough_evidence(old, new, evidence, &LayoutEvidence::unknown()),
        Relation::Unnamed => names_different_action(old, new),
        Relation::Renumbered => is_named_by_number(old),
        Relation::Same => {
            old.row.is_none() && differ_in_numbers(old.wording(), new.wording()) && is_named_by_number(old)
        }
        // Plain text is identified by its exact words: "Partially paid" is not "Paid".
        Relation::Loose if old.kind() == Kind::Content => old.role != "heading",
        Relation::Loose => gains_an_object(old, new) && !evidence.has(Anchor::Destination),
        _ => false,
    };
    differs.then(|| Veto::Meaning(if old.wording().is_empty() { &old.icon } else { old.wording() }.to_owned()))
}

/// Whether another control's label differed from the recorded label only by a number.
fn is_named_by_number(old: &Fingerprint) -> bool {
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
fn destination(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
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
    let [drawn, drawn_now] = [old, new].map(|fingerprint| identifier_terms(&fingerprint.icon));
    let is_turned =
        |a: &String| !drawn_now.contains(a) && drawn_now.iter().any(|b| !drawn.contains(b) && are_opposites(a, b));
    // A caret icon flips when its list opens, but the control is still the same.
    let is_a_caret = drawn.iter().any(|term| matches!(term.as_str(), "caret" | "chevron" | "angle"));
    old.kind() == Kind::Button
        && ((!before.is_empty() && !now.is_empty() && !before.iter().any(agree))
            || (!is_a_caret && drawn.iter().any(is_turned)))
}
