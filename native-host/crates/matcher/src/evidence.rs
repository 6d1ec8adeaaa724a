//! Scores what a candidate has in common with the recorded control. `proof` decides whether that evidence is enough,
//! and `veto` decides whether the candidate is ruled out.

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::word_lists::labels::GENERIC_IDENTIFIERS;
use surefoot_core::words::{has_digit, identifier_words, is_stable_id, looks_generated};

use crate::lexicon::Lexicon;
use crate::link::{LinkMatch, leads, without_numbers};
use crate::meaning::{Relation, relate};
use crate::wording::{only_elaborates, relate_wording};

#[derive(Clone, Debug)]
pub struct Evidence {
    pub relation: Relation,
    /// The stable attributes that both elements share.
    pub anchors: Vec<Anchor>,
    pub leads: LinkMatch,
    pub is_translated: bool,
    /// The log-likelihood ratio (natural logarithm) of this evidence for the same control against a different one.
    /// Position on the page is not included.
    pub identity: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    TestId,
    Id,
    FieldName,
    Destination,
    Icon,
}

impl Anchor {
    const ALL: [Anchor; 5] = [Anchor::TestId, Anchor::Id, Anchor::FieldName, Anchor::Destination, Anchor::Icon];

    pub fn name(self) -> &'static str {
        match self {
            Anchor::TestId => "test id",
            Anchor::Id => "id",
            Anchor::FieldName => "field name",
            Anchor::Destination => "destination",
            Anchor::Icon => "icon",
        }
    }

    pub fn is_shared(self, a: &Fingerprint, b: &Fingerprint) -> bool {
        let same = |a: &str, b: &str| !a.is_empty() && a == b;
        match self {
            Anchor::TestId => same(&a.test_id, &b.test_id) && !has_digit(&a.test_id),
            Anchor::Id => a.id == b.id && is_stable_id(&a.id),
            // The value of a row's checkbox is the record's id, which differs between databases, so it may change.
            Anchor::FieldName => {
                // Some frameworks give every submit button the same name, which then identifies none of them.
                let is_any_button = || a.kind() == Kind::Button && a.value.is_empty() && is_generic(&a.field_name);
                same(&a.field_name, &b.field_name)
                    && !is_any_button()
                    && (a.value == b.value || (a.row.is_some() && has_digit(&a.value)))
            }
            // Numbers are ignored here, or the exact link would pull this run to a record that an earlier run created.
            Anchor::Destination if a.newest => same(&without_numbers(&a.link), &without_numbers(&b.link)),
            Anchor::Destination => leads(&a.link, &b.link) == LinkMatch::SameUrl,
            Anchor::Icon => same(&a.icon, &b.icon),
        }
    }
}

impl Evidence {
    /// Compares two fingerprints. `is_translated` says that the page's visible text is in another language. A change in
    /// the declared language is detected here.
    pub fn weigh(old: &Fingerprint, new: &Fingerprint, lexicon: Lexicon, is_translated: bool) -> Evidence {
        let is_translated = is_translated || declares_another_language(old, new);
        // An attribute does not identify the recorded control if a look-alike with a different label had it too.
        let is_own = |anchor: &Anchor| {
            let is_rival = |other: &&Fingerprint| other.wording() != old.wording() && other.row_key() == old.row_key();
            !old.look_alikes.iter().filter(is_rival).any(|other| anchor.is_shared(old, other))
        };
        let anchors: Vec<_> =
            Anchor::ALL.into_iter().filter(|anchor| anchor.is_shared(old, new)).filter(is_own).collect();
        let leads = match leads(&old.link, &new.link) {
            LinkMatch::SameUrl if old.newest => LinkMatch::SimilarUrl,
            leads => leads,
        };
        let relation = match relate_wording(old, new, lexicon, is_translated) {
            Relation::Conflicting if leads == LinkMatch::SameUrl && only_elaborates(old.wording(), new.wording()) => {
                Relation::Loose
            }
            relation => relation,
        };
        let mut evidence = Evidence { relation, anchors, leads, is_translated, identity: 0.0 };
        evidence.identity = evidence.for_wording(old, new) + evidence.for_markup(old, new) + for_context(old, new);
        evidence
    }

    pub fn has(&self, anchor: Anchor) -> bool {
        self.anchors.contains(&anchor)
    }

    fn for_wording(&self, old: &Fingerprint, new: &Fingerprint) -> f64 {
        let spelling = || {
            let [before, now] = [old, new].map(|fingerprint| fingerprint.wording().to_lowercase());
            (5.0 * strsim::sorensen_dice(&before, &now) - 2.0).max(0.0)
        };
        match self.relation {
            Relation::Same => 6.8,
            Relation::Reworded => 4.4,
            Relation::Synonymous => 3.2,
            Relation::Loose | Relation::Renumbered => 2.6,
            Relation::Substituted | Relation::OtherVerb => 0.2 + spelling(),
            Relation::Unnamed if old.wording().is_empty() && new.wording().is_empty() => 2.0,
            Relation::Unnamed => 0.3,
            Relation::Unrelated if self.is_translated => 2.0,
            Relation::Unrelated => -0.9 + spelling(),
            Relation::Conflicting => -1.1 + spelling(),
        }
    }

    fn for_markup(&self, old: &Fingerprint, new: &Fingerprint) -> f64 {
        // Numbered attributes shift when rows are added or removed, so they get little weight, as do generated ones.
        let lasting = |text: &str, full| if has_digit(text) || looks_generated(text) { 0.3 } else { full };
        let destination = match self.leads {
            LinkMatch::SameUrl => 3.0,
            LinkMatch::SamePage => 1.8,
            LinkMatch::SimilarUrl => 1.2,
            LinkMatch::Unknown if old.link.is_empty() => 0.0,
            LinkMatch::Unknown | LinkMatch::Elsewhere => -0.5,
        };
        let kind = match (old.kind(), new.kind()) {
            (recorded, found) if recorded == found => 0.0,
            (Kind::Content, Kind::Button) => -0.5,
            _ => -3.0,
        };
        let field_name = if has_digit(&old.field_name) { 1.5 } else { 4.5 };
        // A page has few notices and only one main heading, so two of either are probably the same element.
        let is_one_of_few = (is_notice(old) && is_notice(new)) || (old.tag == "h1" && new.tag == "h1");
        destination
            + if is_one_of_few { 3.5 } else { 0.0 }
            + kind
            + attribute(&old.test_id, &new.test_id, lasting(&old.test_id, 4.5))
            + attribute(&old.id, &new.id, lasting(&old.id, 3.5))
            + attribute(&old.field_name, &new.field_name, field_name)
            + attribute(&old.value, &new.value, lasting(&old.value, 2.0))
            + attribute(&old.icon, &new.icon, 2.5)
            + attribute(&old.placeholder, &new.placeholder, 1.0)
            + attribute(&old.tag, &new.tag, 1.6)
            + attribute(&old.role, &new.role, 0.5)
            + attribute(&old.input_type, &new.input_type, 0.6)
            + 0.8 * overlap(&old.classes, &new.classes)
    }
}

/// Whether everything that identifies the element is unchanged, in which case no other element can match better.
pub fn is_unchanged(old: &Fingerprint, new: &Fingerprint, evidence: &Evidence) -> bool {
    let lasting = |fingerprint: &Fingerprint| {
        let id = if is_stable_id(&fingerprint.id) { fingerprint.id.as_str() } else { "" };
        [&fingerprint.role, &fingerprint.test_id, id, &fingerprint.field_name, &fingerprint.column].map(str::to_owned)
    };
    let same_words = match evidence.relation {
        Relation::Same => true,
        Relation::Unnamed => old.wording() == new.wording() && (!evidence.anchors.is_empty() || old.path == new.path),
        _ => false,
    };
    let same_link = old.link == new.link || evidence.leads >= LinkMatch::SimilarUrl;
    same_words && same_link && lasting(old) == lasting(new) && old.sections.first() == new.sections.first()
}

/// Whether the element is a message to the user, such as an alert or a toast.
pub fn is_notice(fingerprint: &Fingerprint) -> bool {
    let names_one = |word: &String| matches!(word.as_str(), "toast" | "snackbar" | "alert" | "flash" | "notification");
    matches!(fingerprint.role.as_str(), "alert" | "status")
        || fingerprint.classes.iter().flat_map(|class| identifier_words(class)).any(|word| names_one(&word))
}

/// Whether an identifier has only generic words, such as `btn-primary`, and so could belong to any button.
pub fn is_generic(identifier: &str) -> bool {
    identifier_words(identifier).iter().all(|word| GENERIC_IDENTIFIERS.split(' ').any(|generic| generic == word))
}

pub fn overlap(a: &[String], b: &[String]) -> f64 {
    let shared = a.iter().filter(|item| b.contains(item)).count();
    shared as f64 / (a.len() + b.len()).saturating_sub(shared).max(1) as f64
}

fn declares_another_language(old: &Fingerprint, new: &Fingerprint) -> bool {
    let [old, new] = [old, new].map(|fingerprint| fingerprint.language.split(['-', '_']).next().unwrap_or_default());
    !old.is_empty() && !new.is_empty() && !old.eq_ignore_ascii_case(new)
}

fn for_context(old: &Fingerprint, new: &Fingerprint) -> f64 {
    let section = |(title, weight): (&String, f64)| match new.sections.iter().map(|now| relate(title, now, &[])).max() {
        Some(Relation::Same | Relation::Reworded) => weight,
        Some(Relation::Loose | Relation::Renumbered) => weight / 2.0,
        _ => 0.0,
    };
    // Candidates in other rows are vetoed, so being in the right row narrows the choice a lot.
    let row = if old.row_key().is_empty() { 0.0 } else { 3.0 };
    row + old.sections.iter().zip([2.4, 1.2]).map(section).sum::<f64>()
        + attribute(&old.column, &new.column, 2.0)
        + attribute(&old.form, &new.form, 0.8)
}

/// Scores one attribute. Redesigns often rename attributes, so the penalty for a mismatch is much smaller than the
/// reward for a match.
fn attribute(old: &str, new: &str, weight: f64) -> f64 {
    match (old, new) {
        ("", _) | (_, "") => 0.0,
        _ if old == new => weight,
        _ => -0.1 * weight,
    }
}
