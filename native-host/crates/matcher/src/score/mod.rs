//! The fourth stage: how much a candidate's features weigh, and whether they are of a kind that is enough.

mod sufficiency;
mod terms;
mod weights;

pub use sufficiency::{IN_PLACE, SUFFICIENT, is_worth_embedding};
pub use terms::{Term, gone_terms, identity_terms, layout_terms, remoteness_term};
pub use weights::{WEIGHTS, Weight, Weights};
