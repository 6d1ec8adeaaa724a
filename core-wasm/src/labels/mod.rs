//! Reading what a control's label says. The page core and the matcher both use this.

pub mod icons;
pub mod neighbours;
mod terms;

pub use terms::*;
