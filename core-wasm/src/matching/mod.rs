//! Deciding whether an element is the one that was recorded. See docs/healing.md.
//!
//! Every rung only proposes. The [`Verifier`] answers, and only it can make a [`Verified`].

mod evidence;
mod meaning;
mod recency;
mod record;
mod titles;
mod verifier;
mod veto;
mod vocabulary;

pub use meaning::{contradicts, names_an_action};
pub use recency::recency;
pub use titles::is_bare_title;
pub use verifier::{Refusal, Verified, Verifier};
pub use veto::Veto;
