//! What rules a candidate out, whatever speaks for it and whoever proposed it.

use std::fmt;

use super::evidence::{Anchor, Evidence, attribute_terms, identifier_terms};
use super::judged::Case;
use super::lexicon::Kin;
use super::meaning::{Relation, differ_in_numbers, dropped_terms, is_common, relate, terms};
use super::proof::suffices;
use super::record::key_texts;
use super::standing::Standing;
use super::titles::{Kinship, is_bare_title, kinship};
use super::vocabulary::{is_action, is_commit, is_destructive, is_filler};
use super::wording::{swapped_kin, with_lexicon};
use crate::fingerprint::{Fingerprint, Kind, Landmark};
use crate::words::has_digit;

/// More than a numbered id weighs, which moves on to the next element when one goes.
const SURELY_BETTER: f64 = 0.4;

#[derive(Clone, Debug, PartialEq)]
pub enum Veto {
    Kind {
        recorded: Kind,
        found: Kind,
    },
    /// It is not in the row with this key.
    Row(Vec<String>),
    Column(String),
    /// It is not under this title.
    Section(String),
    /// It is not in the dialog with this title, or it is in one although the target was not.
    Dialog(Option<String>),
    /// Its label does not mean what this one did.
    Meaning(String),
    /// Its label says nothing, and it does not lead here.
    Destination(String),
    /// It is this other element, which was on the page at recording.
    Taken(String),
}

impl fmt::Display for Veto {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Veto::Kind { recorded, found } => write!(f, "it is a {}, not a {}", found.noun(), recorded.noun()),
            Veto::Row(key) => write!(f, "it is not in the row or card \"{}\"", key.join("\", \"")),
            Veto::Column(column) => write!(f, "it is not in the column \"{column}\""),
            Veto::Section(title) => write!(f, "it is not under \"{title}\""),
            Veto::Dialog(Some(title)) if title.is_empty() => f.write_str("it is not in a dialog"),
            Veto::Dialog(Some(title)) => write!(f, "it is not in the dialog \"{title}\""),
            Veto::Dialog(None) => f.write_str("it is in a dialog, and the recorded one was not"),
            Veto::Meaning(wording) => write!(f, "its label does not mean \"{wording}\""),
            Veto::Destination(link) => write!(f, "it no longer leads to {link}"),
            Veto::Taken(other) => write!(f, "it is {other}, which was a different control at recording"),
        }
    }
}

/// The vetoes that need nothing but the two elements and, where there is one, the whole page.
pub fn direct(case: &Case, old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    kind(old, new)
        .or_else(|| row(old, new, evidence))
        .or_else(|| meaning(old, new, evidence))
        .or_else(|| column(old, new, evidence))
        .or_else(|| destination(old, new, evidence))
        .or_else(|| dialog(old, new, evidence))
        .or_else(|| section(case, old, new, evidence))
}

/// Whether the candidate is better explained by something else that was on the page.
pub fn taken(case: &Case, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    let old = case.recorded;
    let explains_better = |other: &&Fingerprint| {
        let theirs = Evidence::weigh(other, new, case.lexicon, evidence.is_translated);
        theirs.identity > evidence.identity + SURELY_BETTER
            && !are_twins(old, other)
            && suffices(other, new, &theirs, &Standing::unknown())
            && direct(&Case { page: None, ..*case }, other, new, &theirs).is_none()
    };
    if let Some(other) = old.look_alikes.iter().find(explains_better) {
        return Some(Veto::Taken(other.describe()));
    }
    let took_a_synonym = evidence.relation == Relation::Reworded && !evidence.anchors.is_empty();
    if evidence.relation == Relation::Same || took_a_synonym || evidence.has(Anchor::Destination) {
        return None;
    }
    let namesake = old.neighbours.iter().find(|name| relate(name, new.wording(), &[]) == Relation::Same);
    // A control with new words or none is still known by its markup.
    let mark = new.mark();
    let is_marked = |other: &&Landmark| other.mark == mark && !mark.is_empty() && mark != old.mark();
    let marked = old.landmarks.iter().find(is_marked).filter(|_| evidence.relation != Relation::Reworded);
    let name = namesake.or(marked.map(|other| if other.name.is_empty() { &other.mark } else { &other.name }));
    name.map(|name| Veto::Taken(format!("\"{name}\"")))
}

/// Twins have one name, one row and one destination or form, so either does the job.
pub fn are_twins(a: &Fingerprint, b: &Fingerprint) -> bool {
    let same_row = match (&a.row, &b.row) {
        (Some(a), Some(b)) if a.key.is_empty() || b.key.is_empty() => a.texts == b.texts,
        (Some(a), Some(b)) => a.key == b.key,
        (None, None) => true,
        _ => false,
    };
    let submits = |print: &Fingerprint| print.input_type == "submit" && !print.form.is_empty();
    let same_form =
        submits(a) && submits(b) && (&a.form, &a.field_name, &a.value) == (&b.form, &b.field_name, &b.value);
    let same_destination = Anchor::Destination.is_shared(a, b) && !a.newest && a.kind() == Kind::Button;
    (a.holds(b) || b.holds(a) || (same_row && (same_form || same_destination)))
        && a.dialog == b.dialog
        && relate(a.wording(), b.wording(), &[]) == Relation::Same
}

fn kind(old: &Fingerprint, new: &Fingerprint) -> Option<Veto> {
    let (recorded, found) = (old.kind(), new.kind());
    // Text that was clicked may have been a button all along, without saying so.
    let fits = recorded == found || (recorded, found) == (Kind::Content, Kind::Button);
    (!fits).then_some(Veto::Kind { recorded, found })
}

fn row(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    let Some(recorded) = &old.row else { return lone_row(old, new).filter(|_| !evidence.is_translated) };
    if key_texts(recorded, new).is_some() {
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

/// A list of one is not known for a list. But an action that is built as before, beside another name, is another's.
fn lone_row(old: &Fingerprint, new: &Fingerprint) -> Option<Veto> {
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
        Relation::Substituted => !suffices(old, new, evidence, &Standing::unknown()),
        Relation::Unnamed => acts_otherwise(old, new),
        Relation::Renumbered => is_named_by_number(old),
        Relation::Same => {
            old.row.is_none() && differ_in_numbers(old.wording(), new.wording()) && is_named_by_number(old)
        }
        // Text is known by what it says: "Partially paid" is not "Paid".
        Relation::Loose if old.kind() == Kind::Content => old.role != "heading",
        Relation::Loose => widens(old, new) && !evidence.has(Anchor::TestId) && !evidence.has(Anchor::Destination),
        _ => false,
    };
    differs.then(|| Veto::Meaning(if old.wording().is_empty() { &old.icon } else { old.wording() }.to_owned()))
}

/// Whether another control differed from it by nothing but a number.
fn is_named_by_number(old: &Fingerprint) -> bool {
    let mut others = old.look_alikes.iter().map(Fingerprint::wording).chain(old.neighbours.iter().map(String::as_str));
    others.any(|other| differ_in_numbers(old.wording(), other))
}

/// Whether an action that takes something away now names a thing that nothing around it did: "Cancel subscription".
fn widens(old: &Fingerprint, new: &Fingerprint) -> bool {
    let before = terms(old.wording());
    old.row.is_none()
        && before.iter().any(|term| is_destructive(term))
        && !dropped_terms(new.wording(), &before).is_empty()
}

/// Only its destination says what "Learn more" is about.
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

/// Whether the words or icons of both name actions, and not the same one.
fn acts_otherwise(old: &Fingerprint, new: &Fingerprint) -> bool {
    let actions = |print: &Fingerprint| {
        let said = terms(print.wording());
        let said = if said.is_empty() { identifier_terms(&print.icon) } else { said };
        said.into_iter().filter(|term| is_action(term)).collect::<Vec<_>>()
    };
    let (before, now) = (actions(old), actions(new));
    let agree = |a: &String| now.iter().any(|b| a == b || (is_commit(a) && is_commit(b)));
    old.kind() == Kind::Button && !before.is_empty() && !now.is_empty() && !before.iter().any(agree)
}

/// Its column names a cell or a field without a name of its own, and a button that other columns have too.
fn column(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    let is_in_each_column = old.look_alikes.iter().any(|other| {
        other.wording() == old.wording() && other.row_key() == old.row_key() && other.column != old.column
    });
    let is_named_by_column =
        is_in_each_column || (old.wording().is_empty() && old.kind() != Kind::Button && evidence.anchors.is_empty());
    let relation = relate(&old.column, &new.column, &[]);
    let differs = relation != Relation::Unnamed && relation < Relation::Reworded && !evidence.is_translated;
    (is_named_by_column && differs).then(|| Veto::Column(old.column.clone()))
}

fn dialog(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    let is_section_of = |title: &str, print: &Fingerprint| {
        print.sections.iter().any(|section| relate(title, section, &[]) >= Relation::Reworded)
    };
    let is_same = match (&old.dialog, &new.dialog) {
        (None, None) => true,
        (Some(title), None) => is_section_of(title, new),
        (None, Some(title)) => is_section_of(title, old),
        (Some(before), Some(now)) if is_bare_title(before) || is_bare_title(now) || evidence.is_translated => true,
        (Some(before), Some(now)) => match kinship(before, now) {
            Kinship::Kept => true,
            // Any dialog has an OK, but few have this field or this button.
            Kinship::Unrelated if old.kind() == Kind::Button => !is_common(old.wording()),
            Kinship::Unrelated => !evidence.anchors.is_empty(),
            Kinship::Sibling => false,
        },
    };
    (!is_same).then(|| Veto::Dialog(old.dialog.clone()))
}

fn section(case: &Case, old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Option<Veto> {
    let page = case.page;
    // A link that leads to the same place is the same link wherever it stands.
    if (evidence.has(Anchor::Destination) && old.kind() == Kind::Button) || evidence.is_translated {
        return None;
    }
    let is_namesake = |other: &&Fingerprint| {
        other.wording() == old.wording() && other.row_key() == old.row_key() && !are_twins(old, other)
    };
    let namesakes: Vec<&Fingerprint> = old.look_alikes.iter().filter(is_namesake).collect();
    let titles: Vec<&String> = new.sections.iter().chain(&new.dialog).collect();
    let closest = |title: &str| {
        titles.iter().map(|other| with_lexicon(relate(title, other, &[]), title, other, case.lexicon)).max()
    };

    // A title that told it from a namesake must still be there, unless an attribute tells them apart too.
    if let Some(title) = old.sections.iter().find(|title| namesakes.iter().any(|other| !other.sections.contains(title)))
    {
        let is_theirs = |other: &&Fingerprint| {
            other
                .sections
                .first()
                .is_some_and(|theirs| !old.sections.contains(theirs) && closest(theirs) == Some(Relation::Same))
        };
        let tells_apart = |anchor| namesakes.iter().all(|other| !Anchor::is_shared(anchor, old, other));
        let is_told_apart = evidence.anchors.iter().any(|anchor| tells_apart(*anchor));
        let is_kept = match closest(title) {
            Some(Relation::Same) => true,
            _ if namesakes.iter().any(is_theirs) => false,
            Some(Relation::Reworded | Relation::Loose | Relation::Synonymous) => true,
            Some(Relation::Conflicting) => false,
            _ => is_told_apart,
        };
        return (!is_kept).then(|| Veto::Section(title.clone()));
    }

    let title = old.sections.first()?;
    let nearest = *titles.first()?;
    if titles.iter().any(|other| kinship(title, other) == Kinship::Kept) || attributes_still_say(title, &titles, new) {
        return None;
    }
    let is_on_page =
        |texts: &[String], text: &str| texts.iter().any(|other| relate(text, other, &[]) >= Relation::Loose);
    let has_moved = page.is_some_and(|page| is_on_page(&page.headings, title));
    let is_a_sibling = match (kinship(title, nearest), swapped_kin(title, nearest, case.lexicon)) {
        (_, Kin::Synonyms) => false,
        (kinship, kin) => kinship == Kinship::Sibling || matches!(kin, Kin::Opposites | Kin::Siblings),
    };
    // With its section still there, a label that any section could have means another's, unless it only moved outwards.
    let is_anothers = (old.kind() != Kind::Button || is_common(old.wording())) && !old.sections.contains(nearest);
    // A reworded title keeps its controls. An error page, a sign-in page or another tab does not.
    let has_other_controls = page.is_some_and(|page| {
        let nearest = &old.neighbours[..old.neighbours.len().min(4)];
        let is_there = |name: &&String| page.controls.iter().any(|now| relate(name, &now.name, &[]) >= Relation::Loose);
        nearest.iter().filter(is_there).count() * 2 < nearest.len()
    });
    let differs = if has_moved {
        (is_a_sibling || is_anothers) && evidence.anchors.is_empty()
    } else {
        is_a_sibling || has_other_controls
    };
    differs.then(|| Veto::Section(title.clone()))
}

/// Whether the words that a title lost live on in the candidate's attributes, as "Billing" does in
/// `billing_street`. Then the title was reworded, not replaced.
fn attributes_still_say(title: &str, now: &[&String], new: &Fingerprint) -> bool {
    let shown: Vec<String> = now.iter().flat_map(|text| terms(text)).collect();
    let (lost, attributes) = (dropped_terms(title, &shown), attribute_terms(new));
    let is_contradicted = now.first().is_some_and(|text| relate(title, text, &[]) == Relation::Conflicting);
    !lost.is_empty() && !is_contradicted && lost.iter().all(|term| !has_digit(term) && attributes.contains(term))
}
