//! Detects a file's format from its content, so that a damaged file gets the error messages of its own format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::Value;
use surefoot_base::files;
use surefoot_core::flow::parse_json;

use crate::opened::Format;
use crate::recorder::STEP_TYPES;

const SNIFFED_BYTES: u64 = 64 << 10;

/// Guesses the format from several fields, because any single field may be misspelt.
pub fn format_of(document: &Value) -> Format {
    let has = |field| document.get(field).is_some();
    if !has("steps") && (has("tests") || has("suites")) {
        return Format::Selenium;
    }
    if !has("steps") && has("flow") {
        return Format::Portable;
    }
    let steps = document.get("steps").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let steps_with = |field| steps.iter().filter(|step| step.get(field).is_some()).count();
    let for_flow = steps_with("action") + usize::from(has("baseUrl"));
    let for_recorder = steps_with("type") + usize::from(has("title"));
    let says_it_is_a_flow = has("version") && !has("title");
    if !says_it_is_a_flow && for_recorder > for_flow { Format::Recorder } else { Format::Flow }
}

/// Whether a JSON file found in a folder is a DevTools recording. A damaged recording counts, because skipping it would
/// let a suite pass with a test missing.
pub fn is_recording(path: &Path) -> bool {
    let mut head = Vec::new();
    if File::open(path).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut head)).is_err() {
        return false;
    }
    // This removes white space, and the zero bytes of UTF-16.
    head.retain(u8::is_ascii_graphic);
    let head = String::from_utf8_lossy(&head);
    let has_step = |kind: &&str| head.contains(&format!("\"type\":\"{kind}\""));
    if !head.contains("\"steps\":[") || !STEP_TYPES.iter().any(has_step) {
        return false;
    }
    match files::read_text(path).ok().and_then(|text| parse_json(&text).ok()) {
        Some(document) => document["steps"].is_array() && format_of(&document) == Format::Recorder,
        None => true,
    }
}
