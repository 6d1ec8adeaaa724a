//! The first stage: how two labels, titles or messages relate.

pub mod lexicon;
pub mod meaning;
pub mod opposites;
pub mod titles;
mod translations;
pub mod wording;

pub use lexicon::{LEXICON, Lexicon};
pub use meaning::{Message, Relation, contradicts, is_common, relate, relate_messages};
