//! Detects a file's format from its content, so that a damaged file gets the error messages of its own format.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;
use surefoot_base::files;
use surefoot_core::flow::parse_json;

use crate::opened::Format;
use crate::recorder::STEP_TYPES;
use crate::selenium::readers::{selenese, ui_vision};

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

/// Whether a JSON file found in a folder is a DevTools recording or a UI.Vision macro. A damaged one counts, because
/// skipping it would let a suite pass with a test missing.
pub fn is_json_test(path: &Path) -> bool {
    let head = head_of(path);
    let has_step = |kind: &&str| head.contains(&format!("\"type\":\"{kind}\""));
    let may_be_a_recording = head.contains("\"steps\":[") && STEP_TYPES.iter().any(has_step);
    // Other programs have lists of commands too, but those have no such date and open no page.
    let may_be_a_macro = ["\"Commands\":[", "\"Command\":", "\"Target\":"].iter().all(|field| head.contains(field))
        && (head.contains("\"CreationDate\":") || head.contains("\"Command\":\"open\",\"Target\":\"http"));
    if !may_be_a_recording && !may_be_a_macro {
        return false;
    }
    match files::read_text(path).ok().and_then(|text| parse_json(&text).ok()) {
        Some(document) if may_be_a_macro && ui_vision::is_macro(&document) => true,
        Some(document) => {
            may_be_a_recording && document["steps"].is_array() && format_of(&document) == Format::Recorder
        }
        None => true,
    }
}

/// If an HTML file found in a folder has the marks that a recorder leaves, returns the test cases that it links to.
pub fn html_test(path: &Path) -> Option<Vec<PathBuf>> {
    let head = head_of(path).to_lowercase();
    if !["selenium", "suitetable", "<datalist"].iter().any(|mark| head.contains(mark)) {
        return None;
    }
    // A test in another encoding counts too, so that opening it reports the error.
    let bytes = files::read_bytes(path).ok()?;
    let text = files::text_of(path, &bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
    selenese::recorded_links(&text, path)
}

/// The start of a file, without white space and without the zero bytes of UTF-16. It is empty if it cannot be read.
fn head_of(path: &Path) -> String {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut head)).ok();
    head.into_iter().filter(u8::is_ascii_graphic).map(char::from).collect()
}
