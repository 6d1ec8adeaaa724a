//! The verifier's answers.

use std::fmt;

use super::veto::{Veto, are_twins};
use crate::probe::{Candidate, Guard, Lens};

/// An element that a step may act on. Only the verifier can make one.
#[derive(Clone, Debug)]
pub struct Verified {
    pub(super) candidate: Candidate,
    pub(super) row_texts: Vec<String>,
    /// The chance that it is the recorded control, from 0 to 1.
    pub confidence: f64,
    pub reasons: Vec<String>,
    /// Its label is the recorded one.
    pub has_same_wording: bool,
}

/// Why a candidate is not taken.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Veto(Veto),
    /// Nothing rules it out, but too little speaks for it.
    Weak,
    /// Its confidence is under the threshold.
    Unsure {
        confidence: f64,
        threshold: f64,
    },
    /// This other candidate matches about as well, or better.
    Ambiguous(String),
    /// It belongs to a record that was there before the flow made its own.
    Old,
    /// It is one of several that only their order tells apart, and their number changed.
    Recounted {
        recorded: usize,
        found: usize,
    },
    /// Someone rejected it as a heal for this step.
    Rejected,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Veto(veto) => veto.fmt(f),
            Refusal::Weak => f.write_str("too little shows that it is the same control"),
            Refusal::Unsure { confidence, threshold } => {
                let percent = |share: &f64| (share * 1000.0).floor() / 10.0;
                write!(f, "its confidence is {}%, under the threshold of {}%", percent(confidence), percent(threshold))
            }
            Refusal::Ambiguous(rival) => write!(f, "{rival} matches as well"),
            Refusal::Old => f.write_str("it belongs to an older record than the one that this run made"),
            Refusal::Recounted { recorded, found } => {
                write!(
                    f,
                    "only its position told it from others like it, and there were {recorded} where there are now {found}"
                )
            }
            Refusal::Rejected => f.write_str("that heal was rejected in a review"),
        }
    }
}

impl Verified {
    /// A step that has not been learnt has nothing to verify against, so its selector is believed.
    pub fn unlearnt(candidate: &Candidate) -> Verified {
        let candidate = candidate.clone();
        Verified { candidate, row_texts: Vec::new(), confidence: 0.0, reasons: Vec::new(), has_same_wording: true }
    }

    pub fn candidate(&self) -> &Candidate {
        &self.candidate
    }

    /// Whether both have one name, one row and one destination or form, so that either does the job.
    pub fn is_twin_of(&self, other: &Verified) -> bool {
        are_twins(&self.candidate.fingerprint, &other.candidate.fingerprint)
    }

    /// What the page must find unchanged when the input arrives.
    pub fn guard(&self, lens: Lens) -> Guard {
        let wording = self.candidate.fingerprint.wording().to_owned();
        Guard { handle: self.candidate.handle, lens, wording, row_texts: self.row_texts.clone(), is_synthetic: false }
    }
}
