//! Combines the evidence, the layout evidence and the vetoes for one candidate into a score and a result.

use std::cell::OnceCell;

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::probe::Candidate;

use crate::evidence::Evidence;
use crate::label_change::is_a_new_label;
use crate::layout_evidence::LayoutEvidence;
use crate::match_context::MatchContext;
use crate::meaning::Relation;
use crate::proof::has_enough_evidence;
use crate::record::key_texts;
use crate::verdict::{Verified, Veto};
use crate::veto;

pub struct ScoredCandidate<'a> {
    context: MatchContext<'a>,
    pub candidate: &'a Candidate,
    pub evidence: Evidence,
    pub layout: LayoutEvidence,
    /// The cosine similarity of the two labels' embeddings, if it is high enough to count.
    pub closeness: Option<f64>,
    /// Computed lazily, because most candidates score too low for their vetoes to matter.
    veto: OnceCell<Option<Veto>>,
}

impl<'a> ScoredCandidate<'a> {
    pub fn new(context: MatchContext<'a>, candidate: &'a Candidate, layout: LayoutEvidence) -> ScoredCandidate<'a> {
        let evidence = context.weigh(context.recorded, &candidate.fingerprint);
        ScoredCandidate { context, candidate, evidence, layout, closeness: None, veto: OnceCell::new() }
    }

    pub fn fingerprint(&self) -> &'a Fingerprint {
        &self.candidate.fingerprint
    }

    /// The log-odds that this candidate, rather than an arbitrary element, is the recorded control.
    pub fn score(&self) -> f64 {
        // Rows move with their data, so distance is not penalised for them. Other controls rarely change both label and
        // position, so distance costs more when the label differs.
        let per_remoteness = match self.evidence.relation {
            _ if self.context.recorded.row.is_some() => 0.0,
            Relation::Same => 0.7,
            _ => 1.7,
        };
        self.evidence.identity + self.layout.weight() - per_remoteness * self.layout.remoteness()
            + 5.0 * self.closeness.unwrap_or(0.0)
    }

    pub fn veto(&self) -> Option<&Veto> {
        let find = || {
            let (old, new) = (self.context.recorded, self.fingerprint());
            veto::direct(&self.context, old, new, &self.evidence)
                .or_else(|| veto::taken(&self.context, new, &self.evidence))
        };
        self.veto.get_or_init(find).as_ref()
    }

    /// Whether both labels use only ASCII letters. The embedding model knows no other letters, and would rate all
    /// labels written in them as similar.
    pub fn may_be_english(&self) -> bool {
        let letters = self.context.recorded.wording().chars().chain(self.fingerprint().wording().chars());
        letters.filter(|c| c.is_alphabetic()).all(|letter| letter.is_ascii())
    }

    pub fn is_eligible(&self) -> bool {
        (self.closeness.is_some()
            || has_enough_evidence(self.context.recorded, self.fingerprint(), &self.evidence, &self.layout))
            && self.veto().is_none()
    }

    pub fn verified(&self, confidence: f64) -> Verified {
        let (recorded, found) = (self.context.recorded, self.fingerprint());
        let (before, now) = (recorded.wording(), found.wording());
        let has_new_label = is_a_new_label(recorded, found, &self.evidence);
        let mut reasons = vec![match self.evidence.relation {
            Relation::Same if !has_new_label => format!("same label \"{now}\""),
            Relation::Unnamed => format!("same kind of control, a {}", found.kind().noun()),
            _ if self.evidence.is_translated => {
                format!("the page is in another language, and \"{before}\" is now \"{now}\"")
            }
            Relation::Synonymous => format!("\"{before}\" is now its synonym \"{now}\""),
            _ => format!("\"{before}\" is now \"{now}\""),
        }];
        reasons.extend(self.closeness.map(|closeness| format!("the two are close in meaning ({closeness:.2})")));
        reasons.extend(self.evidence.anchors.iter().map(|anchor| format!("same {}", anchor.name())));
        let row = recorded.row.as_ref();
        reasons.extend(row.and_then(|row| row.key.first()).map(|key| format!("same row \"{key}\"")));
        let section = recorded.sections.first().filter(|title| found.sections.contains(title));
        reasons.extend(section.map(|title| format!("still under \"{title}\"")));
        if self.layout.keeps_its_slot || self.layout.landmarks >= 0.6 {
            reasons.push("same place among its neighbours".to_owned());
        }
        Verified {
            candidate: self.candidate.clone(),
            row_texts: row.and_then(|row| key_texts(row, found)).unwrap_or_default(),
            // The confidence is only an estimate from the page, so it is never reported as certain.
            confidence: confidence.min(0.99),
            reasons,
            has_same_wording: self.evidence.relation == Relation::Same || before == now,
            has_new_label,
        }
    }
}
