//! Holds the requests of a click on a control with a new label, and lets them go only if they are the recorded ones.
//! That proves a heal in any language, and keeps a repurposed control from reaching the server. See docs/healing.md.

mod expectation;
mod gate;
mod held;
mod sockets;

pub use expectation::Expectation;
pub use gate::{Gate, TIME_FOR_THE_WRITE};
pub use held::Trial;
pub use sockets::Sockets;
