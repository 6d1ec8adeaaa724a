//! Combines the evidence, the layout evidence and the vetoes for one candidate into a score and a result.

use std::cell::OnceCell;

use super::evidence::Evidence;
use super::label_change::is_a_new_label;
use super::lexicon::Lexicon;
use super::meaning::Relation;
use super::proof::suffices;
use super::record::key_texts;
use super::standing::Standing;
use super::verdict::{Verified, Veto};
use super::veto;
use crate::fingerprint::Fingerprint;
use crate::probe::{Candidate, Snapshot};

/// The context shared by all candidates: the recorded control and the page that is being searched.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub recorded: &'a Fingerprint,
    /// `None` when a single element is checked without a snapshot of the page.
    pub page: Option<&'a Snapshot>,
    pub lexicon: Lexicon,
    pub is_translated: bool,
}

pub struct Judged<'a> {
    case: Case<'a>,
    pub candidate: &'a Candidate,
    pub evidence: Evidence,
    pub standing: Standing,
    /// The cosine similarity of the two labels' embeddings, if it is high enough to count.
    pub closeness: Option<f64>,
    /// Computed lazily, because most candidates score too low for their vetoes to matter.
    veto: OnceCell<Option<Veto>>,
}

impl Case<'_> {
    pub fn weigh(&self, old: &Fingerprint, new: &Fingerprint) -> Evidence {
        Evidence::weigh(old, new, self.lexicon, self.is_translated)
    }
}

impl<'a> Judged<'a> {
    pub fn new(case: Case<'a>, candidate: &'a Candidate, standing: Standing) -> Judged<'a> {
        let evidence = case.weigh(case.recorded, &candidate.fingerprint);
        Judged { case, candidate, evidence, standing, closeness: None, veto: OnceCell::new() }
    }

    pub fn print(&self) -> &'a Fingerprint {
        &self.candidate.fingerprint
    }

    /// The log-odds that this candidate, rather than an arbitrary element, is the recorded control.
    pub fn score(&self) -> f64 {
        // Rows move with their data, so distance is not penalised for them. Other controls rarely change both label and
        // position, so distance costs more when the label differs.
        let per_remoteness = match self.evidence.relation {
            _ if self.case.recorded.row.is_some() => 0.0,
            Relation::Same => 0.7,
            _ => 1.7,
        };
        self.evidence.identity + self.standing.weight() - per_remoteness * self.standing.remoteness()
            + 5.0 * self.closeness.unwrap_or(0.0)
    }

    pub fn veto(&self) -> Option<&Veto> {
        let find = || {
            let (old, new) = (self.case.recorded, self.print());
            veto::direct(&self.case, old, new, &self.evidence).or_else(|| veto::taken(&self.case, new, &self.evidence))
        };
        self.veto.get_or_init(find).as_ref()
    }

    /// Whether both labels use only ASCII letters. The embedding model knows no other letters, and would rate all
    /// labels written in them as similar.
    pub fn may_be_english(&self) -> bool {
        let letters = self.case.recorded.wording().chars().chain(self.print().wording().chars());
        letters.filter(|c| c.is_alphabetic()).all(|letter| letter.is_ascii())
    }

    pub fn is_eligible(&self) -> bool {
        (self.closeness.is_some() || suffices(self.case.recorded, self.print(), &self.evidence, &self.standing))
            && self.veto().is_none()
    }

    pub fn verified(&self, confidence: f64) -> Verified {
        let (recorded, found) = (self.case.recorded, self.print());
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
        if self.standing.keeps_its_slot || self.standing.landmarks >= 0.6 {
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
