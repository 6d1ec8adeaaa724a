//! Reading controls out of a picture of a screen, and finding them again in another. See docs/pixels.md.
//!
//! It only proposes: the verifier in `surefoot-core` decides. It is a crate of its own so that it is
//! optimised in every build. It is internal to Surefoot and promises no stable API.

mod change;
mod controls;
mod describe;
mod distinguish;
mod find;
mod grey;
mod layout;
pub mod likeness;
mod names;
mod ocr;
mod patch;
mod pointing;
mod prints;
mod screen;
mod shape;
pub mod space;
mod spelling;
mod surroundings;
mod values;

pub use change::{change, halo, is_blank, on_white, paint_row};
pub use describe::{Described, describe, of_picture};
pub use find::{Outcome, Sighting, find, judge_pick};
pub use ocr::{Ocr, OcrError};
pub use patch::Patch;
pub use pointing::Pointer;
pub use prints::as_recorded;
pub use screen::{Content, Screen};
pub use values::{Echo, Reading};
