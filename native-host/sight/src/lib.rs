//! Reads controls from a screen capture, and finds them again in a later one. See docs/pixels.md.
//!
//! This crate only proposes candidates, and the verifier in `surefoot-core` decides. It is a separate crate so that it
//! can be optimised in every build profile. It is internal to Surefoot and promises no stable API.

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
