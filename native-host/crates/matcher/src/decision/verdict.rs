//! The verifier's results: an accepted element, or the reason why a candidate was refused.

use std::fmt;

use surefoot_core::probe::{Candidate, Guard, InspectOptions, Watch};

use crate::features::twins::are_twins;
use crate::vetoes::Veto;

/// An element that a step may act on. Only the verifier can make one.
#[derive(Clone, Debug)]
pub struct Verified {
    pub(crate) candidate: Candidate,
    pub(crate) row_texts: Vec<String>,
    /// The probability that this is the recorded control, from 0 to 1.
    pub confidence: f64,
    pub reasons: Vec<String>,
    /// The element's label is the same as the recorded one.
    pub has_same_wording: bool,
    /// The label changed in a way that a reviewer should see, even if the meaning is the same.
    pub has_new_label: bool,
    /// It is as it was recorded, in its own record's row, wherever that row now is.
    pub(crate) has_only_moved: bool,
}

/// Why a candidate was refused.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    Veto(Veto),
    /// No veto applies, but there is too little evidence for the candidate.
    Weak,
    /// Its confidence is under the threshold.
    Unsure {
        confidence: f64,
        threshold: f64,
    },
    /// Another candidate, described here, matches about as well or better.
    Ambiguous(String),
    /// The candidate belongs to a record that existed before the flow created its own.
    Old,
    /// The candidate is one of several that differ only in their order, and their number has changed.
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
    /// Accepts a selector's match unchecked. A step without a fingerprint has nothing to verify against.
    pub fn unlearnt(candidate: &Candidate) -> Verified {
        let candidate = candidate.clone();
        let (row_texts, reasons) = Default::default();
        Verified {
            candidate,
            row_texts,
            confidence: 0.0,
            reasons,
            has_same_wording: true,
            has_new_label: false,
            has_only_moved: false,
        }
    }

    pub fn candidate(&self) -> &Candidate {
        &self.candidate
    }

    /// Whether the two elements are interchangeable: they have the same label, row, and destination or form.
    pub fn is_twin_of(&self, other: &Verified) -> bool {
        are_twins(&self.candidate.fingerprint, &other.candidate.fingerprint)
    }

    /// What the page must check to be unchanged at the moment when the input arrives.
    pub fn guard(&self, inspect_options: InspectOptions) -> Guard {
        let wording = self.candidate.fingerprint.wording().to_owned();
        let (handle, row_texts) = (self.candidate.handle, self.row_texts.clone());
        Guard { handle, inspect_options, wording, row_texts, is_synthetic: false, watch: Watch::default() }
    }
}
