//! The last stage: which candidate is accepted, or why none is.

mod expected_text;
mod explain;
mod look_alikes;
mod lookup;
mod match_context;
mod rivals;
mod scored_candidate;
mod self_check;
mod trial;
mod verdict;
mod verifier;

pub use explain::{MAX_EXPLAINED, NotFound};
pub use lookup::{Found, Lookup};
pub use match_context::{Rules, rule_names};
pub use self_check::trouble_with;
pub use verdict::{Refusal, Verified};
pub use verifier::Verifier;
