//! Reads controls from a screen capture, and finds them again in a later one. See docs/pixels.md.
//!
//! This crate only proposes candidates. The matcher decides whether one is the recorded control.

mod change;
mod controls;
mod describe;
mod distinguish;
mod find;
mod fingerprints;
mod grey;
mod known_texts;
mod layout;
pub mod likeness;
mod ocr;
mod patch;
pub mod pictures;
mod pointing;
mod screen;
mod shape;
pub mod space;
mod spelling;
mod surroundings;
mod values;

pub use change::{change, is_blank, on_white, paint_row, press_feedback_area};
pub use describe::{Described, describe, of_picture};
pub use find::{Outcome, RankedCandidate, find, judge_pick};
pub use fingerprints::as_recorded;
pub use ocr::{Ocr, OcrError};
pub use patch::Patch;
pub use pointing::Pointer;
pub use screen::{Content, Screen};
pub use values::{OcrReading, TypedTextMatch};
