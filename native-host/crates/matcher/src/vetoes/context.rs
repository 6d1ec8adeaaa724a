//! Vetoes that rule out a candidate because it is in a different dialog, section or page.

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::labels::{is_generic_title, terms};
use surefoot_core::probe::Snapshot;
use surefoot_core::words::has_digit;

use super::veto::Veto;
use crate::features::twins::are_twins;
use crate::features::{Anchor, Pair};
use crate::labels::lexicon::WordRelation;
use crate::labels::meaning::{Relation, dropped_terms, is_common, needs_an_object, relate};
use crate::labels::titles::{TitleRelation, is_error_or_sign_in_title, title_relation};
use crate::labels::wording::{swapped_words_relation, with_lexicon};
use crate::link::attribute_terms;

/// Vetoes a candidate on a different page, such as an error or sign-in page. Such a page has none of the recorded
/// titles, and either its title gives it away or hardly any of the recorded neighbours are left.
pub fn page(&Pair { old, new, evidence, page, .. }: &Pair) -> Option<Veto> {
    let page =
        page.filter(|_| !old.is_from_pixels() && !evidence.has(Anchor::Destination) && !evidence.is_translated)?;
    if new.sections.is_empty() || (!old.row_key().is_empty() && new.row.is_some()) {
        return None;
    }
    let titles = || page.headings.iter().chain(&new.sections).chain(&new.dialog);
    let is_kept = |title: &String| titles().any(|now| title_relation(title, now) == TitleRelation::Kept);
    // An error or sign-in page often keeps the site's menus, so its title counts even if the neighbours remain.
    let says_so = new.sections.iter().any(|title| is_error_or_sign_in_title(title))
        && !old.sections.is_empty()
        && !old.sections.iter().chain([&old.name]).chain(&old.neighbours).any(|text| is_error_or_sign_in_title(text));
    let (near, kept) = kept_neighbours(old, page, 8);
    // Without a recorded title, only the neighbours can tell, so all of them must be gone.
    let most_kept = if old.sections.is_empty() { 0 } else { near / 4 };
    let is_another =
        !old.sections.iter().chain(&old.dialog).any(is_kept) && (says_so || (near >= 3 && kept <= most_kept));
    is_another.then(|| Veto::Page(new.sections.last().cloned().unwrap_or_default()))
}

/// Returns the number of recorded neighbours, capped at `most`, and how many of those are still on the page.
fn kept_neighbours(old: &Fingerprint, page: &Snapshot, most: usize) -> (usize, usize) {
    let is_there = |name: &&String| {
        let mark = old.landmarks.iter().find(|landmark| landmark.name == **name).map_or("", |landmark| &landmark.mark);
        let mut controls = page.controls.iter();
        controls.any(|now| (!mark.is_empty() && now.mark == mark) || relate(name, &now.name, &[]) >= Relation::Loose)
    };
    (old.neighbours.len().min(most), old.neighbours.iter().take(most).filter(is_there).count())
}

pub fn dialog(&Pair { old, new, evidence, .. }: &Pair) -> Option<Veto> {
    let is_section_of = |title: &str, fingerprint: &Fingerprint| {
        fingerprint.sections.iter().any(|section| relate(title, section, &[]) >= Relation::Reworded)
    };
    let is_same = match (&old.dialog, &new.dialog) {
        (None, None) => true,
        (Some(title), None) => is_section_of(title, new),
        (None, Some(title)) => is_section_of(title, old),
        (Some(before), Some(now)) if is_generic_title(before) || is_generic_title(now) || evidence.is_translated => {
            true
        }
        (Some(before), Some(now)) => match title_relation(before, now) {
            TitleRelation::Kept => true,
            // The title is unrelated. Any dialog has an OK button, but a distinctive label or attribute suggests that
            // this is still the same dialog.
            TitleRelation::Unrelated if old.kind() == Kind::Button => !is_common(old.wording()),
            TitleRelation::Unrelated => !evidence.anchors.is_empty(),
            TitleRelation::Sibling => false,
        },
    };
    (!is_same).then(|| Veto::Dialog(old.dialog.clone()))
}

pub fn section(&Pair { old, new, evidence, page, lexicon, .. }: &Pair) -> Option<Veto> {
    // A link with the same destination is the same link, whichever section it is in.
    if (evidence.has(Anchor::Destination) && old.kind() == Kind::Button)
        || evidence.is_translated
        || old.is_from_pixels()
    {
        return None;
    }
    let is_namesake = |other: &&Fingerprint| {
        other.wording() == old.wording() && other.row_key() == old.row_key() && !are_twins(old, other)
    };
    let namesakes: Vec<&Fingerprint> = old.others().filter(is_namesake).collect();
    let titles: Vec<&String> = new.sections.iter().chain(&new.dialog).collect();
    let closest =
        |title: &str| titles.iter().map(|other| with_lexicon(relate(title, other, &[]), title, other, lexicon)).max();

    // If a section title distinguished the recorded control from another with the same label, that title must still be
    // there, unless an attribute distinguishes the two as well.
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
    if titles.iter().any(|other| title_relation(title, other) == TitleRelation::Kept)
        || attributes_still_say(title, &titles, new)
    {
        return None;
    }
    let is_on_page =
        |texts: &[String], text: &str| texts.iter().any(|other| relate(text, other, &[]) >= Relation::Loose);
    let has_moved = page.is_some_and(|page| is_on_page(&page.headings, title));
    let is_a_sibling = match (title_relation(title, nearest), swapped_words_relation(title, nearest, lexicon)) {
        (_, WordRelation::Synonyms) => false,
        (title_relation, kin) => {
            title_relation == TitleRelation::Sibling || matches!(kin, WordRelation::Opposites | WordRelation::Siblings)
        }
    };
    // If the recorded section is still elsewhere on the page, a candidate with a generic label belongs to another
    // section. The exception is a control that only moved out into an enclosing section.
    let is_anothers = (old.kind() != Kind::Button || is_common(old.wording())) && !old.sections.contains(nearest);
    // A section whose title was only reworded keeps its controls. An error page, a sign-in page or
    // another tab does not.
    let has_other_controls = page.map(|page| kept_neighbours(old, page, 4)).is_some_and(|(near, kept)| kept * 2 < near);
    // The pages of two records have the same controls, so only the title says what a lone verb acts on: "Terminate"
    // under one employee's name is not "Terminate" under another's.
    let has_another_object = old.role == "button"
        && old.row.is_none()
        && needs_an_object(old.wording())
        && swapped_words_relation(title, nearest, lexicon) != WordRelation::Synonyms;
    let differs = if has_moved {
        (is_a_sibling || is_anothers) && evidence.anchors.is_empty()
    } else {
        is_a_sibling || has_other_controls || has_another_object
    };
    differs.then(|| Veto::Section(title.clone()))
}

/// Whether the words that a title lost still appear in the candidate's attributes, as "Billing" does in
/// `billing_street`. If so, the title was reworded rather than replaced.
pub fn attributes_still_say(title: &str, now: &[&String], new: &Fingerprint) -> bool {
    let shown: Vec<String> = now.iter().flat_map(|text| terms(text)).collect();
    let (lost, attributes) = (dropped_terms(title, &shown), attribute_terms(new));
    let is_contradicted = now.first().is_some_and(|text| relate(title, text, &[]) == Relation::Conflicting);
    !lost.is_empty() && !is_contradicted && lost.iter().all(|term| !has_digit(term) && attributes.contains(term))
}
