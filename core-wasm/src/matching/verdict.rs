//! The verifier's answers.

use std::fmt;

use super::twins::are_twins;
use crate::fingerprint::Kind;
use crate::probe::{Candidate, Guard, Lens, Watch};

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
    /// Its label has words that a reviewer should see, even if they mean the same.
    pub has_new_label: bool,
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

/// What rules a candidate out.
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
    /// It is on a page with this title, which has taken the place of the recorded one.
    Page(String),
    /// Hardly any of the text that was around it is on the screen.
    Screen,
    /// Its label does not mean what this one did.
    Meaning(String),
    /// It is another picture.
    Drawing,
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
            Veto::Page(title) => write!(f, "it is on another page, \"{title}\""),
            Veto::Screen => f.write_str("the text that was around it is gone, so this is another screen"),
            Veto::Meaning(wording) => write!(f, "its label does not mean \"{wording}\""),
            Veto::Drawing => f.write_str("it does not look like the recorded picture"),
            Veto::Destination(link) => write!(f, "it no longer leads to {link}"),
            Veto::Taken(other) => write!(f, "it is {other}, which was a different control at recording"),
        }
    }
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
        let (row_texts, reasons) = Default::default();
        Verified { candidate, row_texts, confidence: 0.0, reasons, has_same_wording: true, has_new_label: false }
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
        let (handle, row_texts) = (self.candidate.handle, self.row_texts.clone());
        Guard { handle, lens, wording, row_texts, is_synthetic: false, watch: Watch::default() }
    }
}
