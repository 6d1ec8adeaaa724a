//! What the page core and the host share: the flow format, fingerprints, selectors, word lists, and turning
//! recorded events and requests into steps.
//!
//! This crate does no I/O. It is internal to Surefoot and promises no stable API.

pub mod address;
pub mod calendar;
pub mod credentials;
pub mod escape;
pub mod field_value;
pub mod fingerprint;
mod fingerprint_title;
pub mod flow;
pub mod geometry;
pub mod grid;
pub mod labels;
pub mod outline;
pub mod pixels;
pub mod probe;
pub mod recency;
pub mod recording;
pub mod row_key;
pub mod rung;
pub mod selector;
pub mod target;
pub mod traffic;
pub mod word_lists;
pub mod words;

/// Hashes text with FNV-1a, which is short and the same on every platform and release. It is not cryptographic.
pub fn digest(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
