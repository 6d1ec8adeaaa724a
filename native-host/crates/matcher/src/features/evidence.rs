//! Compares the labels and the markup of two elements.

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::word_lists::languages::GENERIC_IDENTIFIERS;
use surefoot_core::words::{has_digit, identifier_words, is_stable_id};

use crate::labels::lexicon::Lexicon;
use crate::labels::meaning::Relation;
use crate::labels::wording::{only_elaborates, relate_wording};
use crate::link::{LinkMatch, leads, without_numbers};

#[derive(Clone, Debug)]
pub struct Evidence {
    pub relation: Relation,
    /// The stable attributes that both elements share.
    pub anchors: Vec<Anchor>,
    pub leads: LinkMatch,
    pub is_translated: bool,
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
    pub fn of(old: &Fingerprint, new: &Fingerprint, lexicon: Lexicon, is_translated: bool) -> Evidence {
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
        Evidence { relation, anchors, leads, is_translated }
    }

    pub fn has(&self, anchor: Anchor) -> bool {
        self.anchors.contains(&anchor)
    }

    /// Whether the server gets the same from both: a link's destination, or a field's name. That is more reliable than
    /// a label, unless it is numbered or generic. An id or a test id may be left on a repurposed button.
    pub fn does_the_same(&self, old: &Fingerprint) -> bool {
        let says_nothing = has_digit(&old.field_name)
            || (old.kind() == Kind::Button && has_digit(&old.value))
            || (old.kind() == Kind::Field && is_generic(&old.field_name));
        self.has(Anchor::Destination) || (self.has(Anchor::FieldName) && !says_nothing)
    }

    /// Whether they share a lasting attribute other than their icon.
    pub fn is_anchored(&self) -> bool {
        self.anchors.iter().any(|anchor| *anchor != Anchor::Icon)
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
        Relation::Unnamed if old.is_a_cell() && old.wording().is_empty() => true,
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
    identifier_words(identifier).iter().all(|word| GENERIC_IDENTIFIERS.contains(word.as_str()))
}

pub fn overlap(a: &[String], b: &[String]) -> f64 {
    let shared = a.iter().filter(|item| b.contains(item)).count();
    shared as f64 / (a.len() + b.len()).saturating_sub(shared).max(1) as f64
}

fn declares_another_language(old: &Fingerprint, new: &Fingerprint) -> bool {
    let [old, new] = [old, new].map(|fingerprint| fingerprint.language.split(['-', '_']).next().unwrap_or_default());
    !old.is_empty() && !new.is_empty() && !old.eq_ignore_ascii_case(new)
}
