//! Decides whether an element is the one that was recorded. See docs/healing.md.
//!
//! Each healing strategy (a "rung") only proposes candidates. The [`Verifier`] accepts or refuses them, and only it can
//! create a [`Verified`].

mod context;
mod evidence;
mod explain;
mod label_change;
mod layout_evidence;
mod lexicon;
mod link;
mod lookup;
mod match_context;
mod meaning;
mod pixel_rules;
mod proof;
mod record;
mod rivals;
mod scored_candidate;
mod titles;
mod translations;
mod twins;
mod verdict;
mod verifier;
mod veto;
mod wording;

pub use explain::{MAX_EXPLAINED, NotFound};
pub use lexicon::{LEXICON, Lexicon};
pub use lookup::{Found, Lookup};
pub use meaning::{Message, contradicts, is_common, relate_messages};
pub use record::matches_own_row_key;
pub use verdict::{Refusal, Verified, Veto};
pub use verifier::{Rules, Verifier};
