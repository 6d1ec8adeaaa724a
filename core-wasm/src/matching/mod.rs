//! Decides whether an element is the one that was recorded. See docs/healing.md.
//!
//! Each healing strategy (a "rung") only proposes candidates. The [`Verifier`] accepts or refuses them, and only it can
//! create a [`Verified`].

mod context;
mod evidence;
mod icons;
mod judged;
mod label_change;
mod lexicon;
mod link;
mod meaning;
mod proof;
mod recency;
mod record;
mod rivals;
mod seen;
mod standing;
pub mod surround;
mod titles;
mod translations;
mod twins;
mod verdict;
mod verifier;
mod veto;
mod vocabulary;
mod wording;

pub use lexicon::Lexicon;
pub use meaning::{Message, contradicts, is_common, names_an_action, relate_messages};
pub use recency::recency;
pub use record::answers_to_its_key;
pub use titles::is_bare_title;
pub use verdict::{Refusal, Verified, Veto};
pub use verifier::{DEFAULT_THRESHOLD, Rules, Verifier};
