//! Reads controls from a screen capture, and finds them again in a later one. See docs/pixels.md.
//!
//! This crate only proposes candidates. The matcher decides whether one is the recorded control.

mod cells;
mod change;
mod compare;
mod controls;
mod describe;
mod distinguish;
mod echo;
mod find;
mod fingerprints;
mod grey;
mod known_texts;
mod layout;
pub mod likeness;
mod numbers;
mod ocr;
mod patch;
pub mod pictures;
mod pointing;
mod popups;
mod screen;
mod shape;
pub mod space;
mod spelling;
mod surroundings;
mod toggles;
mod values;
pub mod windows;

pub use change::{change, changed_regions, is_blank, on_white, paint_row, press_feedback_area};
pub use compare::{Comparison, find_again, in_parallel};
pub use describe::{Described, describe, describe_cell, describe_mark_of, of_picture};
pub use echo::TypedInto;
pub use find::{Outcome, RankedCandidate, find, judge_pick};
pub use fingerprints::as_recorded;
pub use ocr::{Ocr, OcrError};
pub use patch::Patch;
pub use pointing::Pointer;
pub use popups::{is_on_a_scroll_bar, popups};
pub use screen::{Content, Screen};
pub use values::OcrReading;
