//! Decides whether an element is the one that was recorded. See docs/healing.md.
//!
//! It is a pipeline, and each stage uses only those before it: `labels`, `features`, `vetoes`, `score`, `decision`.
//! Each healing strategy (a "rung") only proposes candidates. The [`Verifier`] accepts or refuses them, and only it can
//! create a [`Verified`].

mod decision;
mod features;
mod labels;
mod link;
mod score;
mod vetoes;

pub use decision::{
    Found, Lookup, MAX_EXPLAINED, NotFound, Refusal, Rules, Verified, Verifier, rule_names, trouble_with,
};
pub use features::matches_own_row_key;
pub use labels::{LEXICON, Lexicon, Message, contradicts, is_common, relate_messages};
pub use score::{Term, WEIGHTS, Weight, Weights};
pub use vetoes::Veto;
