//! Combines the features, the vetoes and the score of one candidate into a result.

use std::cell::OnceCell;

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::probe::Candidate;

use super::look_alikes::taken;
use super::match_context::{Compared, MatchContext};
use super::verdict::Verified;
use crate::features::evidence::is_unchanged;
use crate::features::label_change::is_a_new_label;
use crate::features::record::key_texts;
use crate::features::{LayoutEvidence, Pair};
use crate::labels::Relation;
use crate::score::{Term, Weight, identity_terms, layout_terms, remoteness_term};
use crate::vetoes::Veto;

pub struct ScoredCandidate<'a> {
    context: MatchContext<'a>,
    pub candidate: &'a Candidate,
    pub compared: Compared,
    /// The cosine similarity of the two labels' embeddings, if it is high enough to count.
    pub closeness: Option<f64>,
    /// Computed lazily, because most candidates score too low for their vetoes to matter.
    veto: OnceCell<Option<Veto>>,
}

impl<'a> ScoredCandidate<'a> {
    pub fn new(context: MatchContext<'a>, candidate: &'a Candidate, layout: LayoutEvidence) -> ScoredCandidate<'a> {
        let compared = context.compare(&candidate.fingerprint, layout);
        ScoredCandidate { context, candidate, compared, closeness: None, veto: OnceCell::new() }
    }

    pub fn fingerprint(&self) -> &'a Fingerprint {
        &self.candidate.fingerprint
    }

    pub fn pair(&self) -> Pair<'_> {
        self.context.pair(self.fingerprint(), &self.compared)
    }

    /// The log-odds that this candidate, rather than an arbitrary element, is the recorded control.
    pub fn score(&self) -> f64 {
        self.compared.identity + self.context.rules.weights.sum(self.further_terms())
    }

    pub fn terms(&self) -> Vec<Term> {
        let identity = identity_terms(self.context.recorded, self.fingerprint(), &self.compared.evidence);
        identity.into_iter().chain(self.further_terms()).collect()
    }

    fn further_terms(&self) -> impl Iterator<Item = Term> {
        let Compared { evidence, layout, .. } = &self.compared;
        let closeness = (Weight::CloseInMeaning, self.closeness.unwrap_or_default());
        layout_terms(layout).into_iter().chain([remoteness_term(self.context.recorded, evidence, layout), closeness])
    }

    pub fn veto(&self) -> Option<&Veto> {
        self.veto.get_or_init(|| self.vetoes().next()).as_ref()
    }

    pub fn vetoes(&self) -> impl Iterator<Item = Veto> {
        let as_a_look_alike = std::iter::once_with(|| taken(&self.context, self.fingerprint(), &self.compared));
        self.context.vetoes(self.pair()).chain(as_a_look_alike.flatten())
    }

    /// Whether both labels use only ASCII letters. The embedding model knows no other letters, and would rate all
    /// labels written in them as similar.
    pub fn may_be_english(&self) -> bool {
        let letters = self.context.recorded.wording().chars().chain(self.fingerprint().wording().chars());
        letters.filter(|c| c.is_alphabetic()).all(|letter| letter.is_ascii())
    }

    pub fn is_eligible(&self) -> bool {
        (self.closeness.is_some() || self.context.suffices(self.pair())) && self.veto().is_none()
    }

    pub fn verified(&self, confidence: f64) -> Verified {
        let (recorded, found) = (self.context.recorded, self.fingerprint());
        let (before, now) = (recorded.wording(), found.wording());
        let has_new_label = is_a_new_label(recorded, found, &self.compared.evidence);
        let mut reasons = vec![match self.compared.evidence.relation {
            Relation::Same if !has_new_label => format!("same label \"{now}\""),
            Relation::Unnamed => format!("same kind of control, a {}", found.kind().noun()),
            _ if self.compared.evidence.is_translated => {
                format!("the page is in another language, and \"{before}\" is now \"{now}\"")
            }
            Relation::Synonymous => format!("\"{before}\" is now its synonym \"{now}\""),
            _ => format!("\"{before}\" is now \"{now}\""),
        }];
        reasons.extend(self.closeness.map(|closeness| format!("the two are close in meaning ({closeness:.2})")));
        reasons.extend(self.compared.evidence.anchors.iter().map(|anchor| format!("same {}", anchor.name())));
        let row = recorded.row.as_ref();
        reasons.extend(row.and_then(|row| row.key.first()).map(|key| format!("same row \"{key}\"")));
        let section = recorded.sections.first().filter(|title| found.sections.contains(title));
        reasons.extend(section.map(|title| format!("still under \"{title}\"")));
        if self.compared.layout.keeps_its_slot || self.compared.layout.landmarks >= 0.6 {
            reasons.push("same place among its neighbours".to_owned());
        }
        let is_as_bare =
            before.is_empty() && now.is_empty() && (&recorded.icon, &recorded.column) == (&found.icon, &found.column);
        Verified {
            candidate: self.candidate.clone(),
            row_texts: row.and_then(|row| key_texts(row, found)).unwrap_or_default(),
            // The confidence is only an estimate from the page, so it is never reported as certain.
            confidence: confidence.min(0.99),
            reasons,
            has_same_wording: self.compared.evidence.relation == Relation::Same
                || (self.compared.evidence.relation == Relation::Renumbered && !has_new_label)
                || before == now
                || (before.is_empty() && recorded.is_a_cell()),
            has_only_moved: !recorded.row_key().is_empty()
                && (is_unchanged(recorded, found, &self.compared.evidence) || is_as_bare)
                && (recorded.shape(), &recorded.classes, &recorded.test_id)
                    == (found.shape(), &found.classes, &found.test_id),
            has_new_label,
        }
    }
}
