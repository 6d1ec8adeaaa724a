//! The second stage: what a candidate has in common with the recorded control. It states facts, and weighs none.

pub mod evidence;
pub mod label_change;
pub mod layout;
pub mod record;
pub mod twins;

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::probe::Snapshot;

pub use evidence::{Anchor, Evidence};
pub use layout::LayoutEvidence;
pub use record::matches_own_row_key;

use crate::labels::Lexicon;

/// The recorded control and one candidate, as the rules of the later stages see them.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub old: &'a Fingerprint,
    pub new: &'a Fingerprint,
    pub evidence: &'a Evidence,
    pub layout: &'a LayoutEvidence,
    /// `None` when one element is checked without a snapshot of the page.
    pub page: Option<&'a Snapshot>,
    pub lexicon: Lexicon,
}
