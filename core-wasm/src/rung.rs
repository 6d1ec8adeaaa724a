//! The ways of finding a step's element, which the manual calls rungs.

use serde::{Deserialize, Serialize};

/// Where a candidate came from, in the order that they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Rung {
    Selectors,
    Remembered,
    Fingerprint,
    Embeddings,
    /// A control with another label was clicked with its requests held, and did what the recorded one did.
    Trial,
    /// What was read on a screen.
    Pixels,
    Text,
    Vision,
    /// Nothing was sought: a visual check proposes another baseline.
    Baseline,
    /// Nothing was sought: the step succeeded in another way than at recording.
    Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Attempt {
    pub rung: Rung,
    /// The selector or the candidate. Empty where the rung proposed nothing.
    pub proposal: String,
    pub refusal: String,
}

impl Rung {
    pub fn word(self) -> &'static str {
        match self {
            Rung::Selectors => "selectors",
            Rung::Remembered => "remembered",
            Rung::Fingerprint => "fingerprint",
            Rung::Trial => "trial",
            Rung::Embeddings => "embeddings",
            Rung::Pixels => "pixels",
            Rung::Text => "text",
            Rung::Vision => "vision",
            Rung::Baseline => "baseline",
            Rung::Outcome => "outcome",
        }
    }

    /// Returns the words that complete "healed by ...", such as "the text model".
    pub fn made_by(self) -> &'static str {
        match self {
            Rung::Remembered => "a remembered heal",
            Rung::Trial => "a trial",
            Rung::Text => "the text model",
            Rung::Baseline => "a visual check",
            Rung::Outcome => "its outcome",
            other => other.word(),
        }
    }
}
