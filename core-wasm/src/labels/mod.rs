//! Reading what a control's label says. The page core and the matcher both use this.

pub mod icons;
pub mod neighbours;
mod risk;
mod terms;
mod translation;

pub use risk::Risk;
pub use terms::*;
pub use translation::in_english;
