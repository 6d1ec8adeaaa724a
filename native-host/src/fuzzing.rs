//! The fuzz targets that scripts/fuzz runs. No parser may panic, and whatever a parser accepts must be usable.

use std::path::Path;

use futures_util::FutureExt;
use serde_json::{Value, json};
use surefoot_base::{files, framing};
use surefoot_core::flow::{Flow, parse_json};
use surefoot_runner::draft::{Draft, Entry};

use crate::messaging;

/// Runs one fuzz target on `bytes`. `target` is the name of a folder in tests/fuzz/seeds.
pub fn feed(target: &str, bytes: &[u8]) {
    if target == "frames" {
        return frames(bytes);
    }
    let Ok(text) = files::text_of(Path::new("input"), bytes) else { return };
    match target {
        "flow" => {
            let flow = Flow::parse(&text);
            flow.iter().for_each(use_flow);
            if let Some(spared) = Flow::parse_sparingly(&text) {
                assert_eq!(Ok(spared.to_text()), flow.map(|flow| flow.to_text()).map_err(|error| error.to_string()));
            }
        }
        "import" => parse_json(&text).into_iter().for_each(import),
        "selector" => {
            let commands = ["click", "selectFrame", "selectWindow", "select", "sendKeys", "executeScript"];
            for command in commands.map(|name| json!({ "command": name, "target": text, "value": text })) {
                import(json!({ "url": "http://a.test", "tests": [{ "id": "1", "name": "t", "commands": [command] }] }));
            }
            let click = json!({ "type": "click", "selectors": [text.split('\n').collect::<Value>()], "offsetX": 1, "offsetY": 1 });
            import(json!({ "title": "t", "steps": [click] }));
        }
        "reply" => {
            for said in surefoot_models::read_as_any_reply(&text) {
                surefoot_agent::read_as_a_decision(&said);
            }
        }
        other => panic!("{other} is no target"),
    }
}

fn use_flow(flow: &Flow) {
    flow.steps.iter().for_each(|step| drop((step.describe(), step.variables_used())));
    let again = Flow::parse(&flow.to_text()).unwrap_or_else(|error| panic!("It cannot be read back: {error}"));
    assert_eq!(again.steps.len(), flow.steps.len());
}

fn import(document: Value) {
    surefoot_formats::convert_as_any(document).iter().filter(|flow| flow.check().is_ok()).for_each(use_flow);
}

/// Reads the bytes as native-messaging frames twice: unchanged, and with each line wrapped in a valid frame, because a
/// fuzzer rarely produces a correct length prefix.
fn frames(bytes: &[u8]) {
    let lines = bytes.split(|byte| *byte == b'\n');
    let framed: Vec<u8> = lines.flat_map(|line| [&(line.len() as u32).to_ne_bytes(), line].concat()).collect();
    let mut draft = Draft::default();
    for mut input in [bytes, &framed] {
        while let Some(Ok(Some(message))) = framing::read(&mut input).now_or_never() {
            serde_json::from_value::<Entry>(message.clone()).into_iter().for_each(|entry| draft.add(entry));
            drop(serde_json::from_value::<messaging::Request>(message));
        }
    }
    draft.flow().steps.iter().for_each(|step| drop((step.describe(), surefoot_runner::draft::fields(step))));
}

#[test]
fn the_seeds_and_all_that_fuzzing_has_found_are_survived() {
    let (seeds, mut count) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fuzz/seeds"), 0);
    for target in seeds.read_dir().unwrap().flatten() {
        for seed in target.path().read_dir().unwrap().flatten() {
            feed(&target.file_name().to_string_lossy(), &std::fs::read(seed.path()).unwrap());
            count += 1;
        }
    }
    assert!(count >= 5);
}
