//! What all the candidates of one search are compared against.

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::probe::Snapshot;

use crate::evidence::Evidence;
use crate::lexicon::Lexicon;

/// The context shared by all candidates: the recorded control and the page that is being searched.
#[derive(Clone, Copy)]
pub struct MatchContext<'a> {
    pub recorded: &'a Fingerprint,
    /// `None` when a single element is checked without a snapshot of the page.
    pub page: Option<&'a Snapshot>,
    pub lexicon: Lexicon,
    pub is_translated: bool,
}

impl MatchContext<'_> {
    pub fn weigh(&self, old: &Fingerprint, new: &Fingerprint) -> Evidence {
        Evidence::weigh(old, new, self.lexicon, self.is_translated)
    }
}
