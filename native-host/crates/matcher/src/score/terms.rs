//! Turns features into the terms of a score. A score is the sum of each term's amount times its weight.

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::words::{has_digit, looks_generated};

use super::weights::Weight::{self, *};
use crate::features::evidence::{is_notice, overlap};
use crate::features::{Evidence, LayoutEvidence};
use crate::labels::{Relation, relate};
use crate::link::LinkMatch;

pub type Term = (Weight, f64);

/// Redesigns often rename attributes, so a mismatch counts only this much of what a match counts.
const MISMATCH: f64 = -0.1;
/// Unrelated labels share about this many of their pairs of letters.
const SPELLING_BY_CHANCE: f64 = 0.4;
/// Sizes that differ by less than this, as a logarithm, are within an ordinary restyling.
const ORDINARY_GROWTH: f64 = 0.6;

/// The terms for what the two elements are, without where they are on the page.
pub fn identity_terms(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Vec<Term> {
    let mut terms = label_terms(old, new, evidence);
    terms.extend(markup_terms(old, new, evidence));
    terms.extend(context_terms(old, new));
    terms
}

pub fn layout_terms(layout: &LayoutEvidence) -> [Term; 8] {
    [
        (SharedWords, layout.words),
        (RareWords, layout.rare_words.min(3.0)),
        (Size, layout.size),
        (Growth, (layout.growth - ORDINARY_GROWTH).clamp(0.0, 2.0)),
        (Path, layout.path),
        (Landmarks, layout.landmarks),
        (Nearness, layout.nearness()),
        (OffThePage, layout.is_off_the_page.into()),
    ]
}

/// Rows move with their data, so distance does not count for them. Other controls rarely change both their label and
/// their place.
pub fn remoteness_term(old: &Fingerprint, evidence: &Evidence, layout: &LayoutEvidence) -> Term {
    let weight = if evidence.relation == Relation::Same { RemoteWithItsLabel } else { RemoteWithAnotherLabel };
    (weight, if old.row.is_some() { 0.0 } else { layout.remoteness() })
}

/// The more there is on a page, the likelier it is that something resembles the control by chance.
pub fn gone_terms(candidates: usize) -> [Term; 2] {
    [(Gone, 1.0), (GoneOnALargePage, (candidates.clamp(10, 1000) as f64).ln())]
}

fn label_terms(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> Vec<Term> {
    let weight = match evidence.relation {
        Relation::Same => SameLabel,
        Relation::Reworded => RewordedLabel,
        Relation::Synonymous => SynonymousLabel,
        Relation::Loose | Relation::Renumbered => LooseLabel,
        Relation::Substituted | Relation::OtherVerb => SubstitutedLabel,
        Relation::Unnamed if old.wording().is_empty() && (new.wording().is_empty() || old.is_a_cell()) => {
            BothUnlabelled
        }
        Relation::Unnamed => OneUnlabelled,
        Relation::Unrelated if evidence.is_translated => TranslatedLabel,
        Relation::Unrelated => UnrelatedLabel,
        Relation::Conflicting => ConflictingLabel,
    };
    let mut terms = vec![(weight, 1.0)];
    if matches!(weight, SubstitutedLabel | UnrelatedLabel | ConflictingLabel) {
        let [before, now] = [old, new].map(|fingerprint| fingerprint.wording().to_lowercase());
        terms.push((Spelling, (strsim::sorensen_dice(&before, &now) - SPELLING_BY_CHANCE).max(0.0)));
    }
    terms
}

fn markup_terms(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> [Term; 13] {
    // Numbered attributes shift when rows are added or removed, and generated ones change with each build.
    let lasting =
        |text: &str, weight| if has_digit(text) || looks_generated(text) { NumberedAttribute } else { weight };
    let destination = match evidence.leads {
        LinkMatch::SameUrl => SameUrl,
        LinkMatch::SamePage => SamePage,
        LinkMatch::SimilarUrl => SimilarUrl,
        LinkMatch::Unknown | LinkMatch::Elsewhere => OtherUrl,
    };
    let kind = if (old.kind(), new.kind()) == (Kind::Content, Kind::Button) { TextToButton } else { OtherKind };
    // A page has few notices and only one main heading, so two of either are probably the same element.
    let is_one_of_few = (is_notice(old) && is_notice(new)) || (old.tag == "h1" && new.tag == "h1");
    [
        (destination, (!old.link.is_empty()).into()),
        (kind, (old.kind() != new.kind()).into()),
        (OneOfFew, is_one_of_few.into()),
        (lasting(&old.test_id, TestId), agreement(&old.test_id, &new.test_id)),
        (lasting(&old.id, Id), agreement(&old.id, &new.id)),
        (
            if has_digit(&old.field_name) { NumberedFieldName } else { FieldName },
            agreement(&old.field_name, &new.field_name),
        ),
        (lasting(&old.value, Value), agreement(&old.value, &new.value)),
        (Icon, agreement(&old.icon, &new.icon)),
        (Placeholder, agreement(&old.placeholder, &new.placeholder)),
        (Tag, agreement(&old.tag, &new.tag)),
        (Role, agreement(&old.role, &new.role)),
        (InputType, agreement(&old.input_type, &new.input_type)),
        (Classes, overlap(&old.classes, &new.classes)),
    ]
}

fn context_terms(old: &Fingerprint, new: &Fingerprint) -> [Term; 5] {
    let section = |index: usize| {
        let relations =
            old.sections.get(index).and_then(|title| new.sections.iter().map(|now| relate(title, now, &[])).max());
        match relations {
            Some(Relation::Same | Relation::Reworded) => 1.0,
            Some(Relation::Loose | Relation::Renumbered) => 0.5,
            _ => 0.0,
        }
    };
    [
        // Candidates in other rows are vetoed, so being in the right row narrows the choice a lot.
        (KeyedRow, (!old.row_key().is_empty()).into()),
        (NearestSection, section(0)),
        (NextSection, section(1)),
        (Column, agreement(&old.column, &new.column)),
        (Form, agreement(&old.form, &new.form)),
    ]
}

fn agreement(old: &str, new: &str) -> f64 {
    match (old, new) {
        ("", _) | (_, "") => 0.0,
        _ if old == new => 1.0,
        _ => MISMATCH,
    }
}
