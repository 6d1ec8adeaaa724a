//! A flow that is wrong exits 2 and names the file, step and field. One that is merely saved
//! another way reads the same.

use std::fs::File;

use serde_json::{Value, json};
use surefoot_core::flow::Flow;

use crate::harness::Project;

const EVERY_ACTION: &str = include_str!("../fixtures/every-action.flow.json");

#[track_caller]
fn refused(text: impl AsRef<[u8]>, texts: &[&str]) {
    let project = Project::new();
    project.write("shop.flow.json", text);
    project.surefoot(&["run", "shop.flow.json"]).expect(2, &["shop.flow.json: "]).expect(2, texts);
}

#[track_caller]
fn edited(from: &str, to: &str) -> String {
    assert!(EVERY_ACTION.contains(from), "{from}");
    EVERY_ACTION.replacen(from, to, 1)
}

#[test]
fn a_truncated_flow_names_where_it_ends() {
    let cut = |text| &EVERY_ACTION[..EVERY_ACTION.find(text).unwrap()];
    refused(cut("tr\""), &["step 6, field `target.selectors[0].within.css`", "ends too early"]);
    refused(&EVERY_ACTION.as_bytes()[..=cut("ë").len()], &["field `variables.customer`", "ends too early"]);
    refused("", &["empty"]);
}

#[test]
fn no_beginning_of_a_flow_passes_for_a_flow() {
    let whole = EVERY_ACTION.trim_end();
    for (end, _) in whole.char_indices().skip(1) {
        let beginning = &whole[..end];
        let error = Flow::parse(beginning).unwrap_err();
        assert!(error.problem.contains("ends too early"), "at {end}: {error}");
        let open_objects = beginning.matches('{').count() - beginning.matches('}').count();
        if beginning.contains("\"steps\"") && open_objects > 1 {
            let begun = beginning.matches("\n    {").count();
            assert_eq!(error.step, Some(begun), "at {end}: {error}");
        }
    }
}

#[test]
fn an_unknown_version_is_named_before_anything_else() {
    let version = |text| edited("\"version\": 1,", text);
    refused(version("\"version\": 2, \"loops\": [],"), &["field `version`", "version 2", "Update Surefoot"]);
    refused(version("\"version\": 0,"), &["field `version`", "not a known format version"]);
    refused(version("\"version\": \"1\","), &["field `version`", "Write \"version\": 1"]);
    refused(version("\"verison\": 1,"), &["field `version`", "missing"]);
}

#[test]
fn a_misspelling_is_placed_and_corrected() {
    for (right, wrong, place) in [
        ("baseUrl", "baseURL", "field `baseURL`"),
        ("steps", "stesp", "field `stesp`"),
        ("action", "acton", "step 1, field `acton`"),
        ("timeout", "timout", "step 1, field `timout`"),
        ("click", "clik", "step 6, field `action`"),
        ("target", "traget", "step 6, field `traget`"),
        ("middle", "midle", "step 6, field `button`"),
        ("Shift", "shift", "step 6, field `modifiers[0]`"),
        ("opensTab", "openTab", "step 6, field `effect.openTab`"),
        ("hasText", "hastext", "step 6, field `target.selectors[0].within.hastext`"),
        ("frameIndex", "frameIndx", "step 6, field `target.frames[0].selectors[0].frameIndx`"),
        ("row", "rows", "step 6, field `target.fingerprint.rows`"),
    ] {
        let text = edited(&format!("\"{right}\""), &format!("\"{wrong}\""));
        refused(text, &[place, &format!("Did you mean `{right}`?")]);
    }
}

#[test]
fn a_wrong_value_is_placed_and_explained() {
    for (from, to, message) in [
        ("30000", "\"30s\"", "step 1, field `timeout`: it should be a whole number"),
        ("30000", "-1", "step 1, field `timeout`: it should be a whole number"),
        ("30000", "0", "step 1, field `timeout`: give it in milliseconds"),
        ("\"url\": \"/\", ", "", "step 1, field `url`: it is missing"),
        ("\"action\": \"reload\"", "\"action\": 7", "step 2, field `action`: it should be text"),
        ("{ \"id\": \"back\", \"action\": \"back\" }", "\"back\"", "step 3: a step must be an object"),
        ("\"width\": 400", "\"width\": 0", "step 5, field `viewport`"),
        ("[\"Shift\"]", "\"Shift\"", "step 6, field `modifiers`: it should be a list"),
        ("\"middle\"", "1", "step 6, field `button`: it should be text"),
        ("{ \"selectors\": [{ \"xpath\": \"//h1\" }] }", "\"h1\"", "step 7, field `target`: it should be an object"),
        ("{ \"xpath\": \"//h1\" }", "", "step 7, field `target`: it names no element"),
        ("\"//h1\"", "\"//h1\", \"css\": \"h1\"", "step 7, field `target.selectors[0]`: a selector needs exactly one"),
        ("\"secret\"", "\"secrte\"", "step 10, field `value`: expected text in quotes, or {\"secret\""),
        ("false", "\"no\"", "step 12, field `checked`: it should be true or false"),
        ("\"Zoë\"", "7", "field `variables.customer`: it should be text"),
    ] {
        refused(edited(from, to), &[message]);
    }
}

#[test]
fn nothing_may_be_given_twice() {
    refused(edited("\"id\": \"back\"", "\"id\": \"open\""), &["step 3, field `id`", "\"open\""]);
    refused(edited("\"url\": \"/\"", "\"url\": \"/\", \"url\": \"/b\""), &["step 1: `url` is given a second time"]);
    refused(edited("\n}", ", \"steps\": []}"), &["`steps` is given a second time"]);
    refused(EVERY_ACTION.repeat(2), &["trailing characters"]);
}

#[test]
fn a_flow_with_a_recordings_words_is_still_read_as_a_flow() {
    refused(EVERY_ACTION.replace("\"action\"", "\"type\""), &["step 1, field `action`"]);
    refused(edited("\"name\"", "\"title\""), &["field `title`"]);
    refused(edited("\"version\": 1,\n  \"name\"", "\"title\""), &["field `version`"]);
    refused("[]", &["this is not a flow"]);
}

#[test]
fn depth_and_size_have_limits() {
    let flow = |steps: String| format!("{{\"version\": 1, \"steps\": [{steps}]}}");
    refused(flow("[".repeat(1_000_000)), &["step 1", "too deep"]);
    refused(flow(vec!["0"; 100_001].join(",")), &["field `steps`", "at most 100000 steps"]);
    let frame = json!({ "selectors": [{ "css": "iframe" }] });
    let hover = json!({ "action": "hover", "target": { "selectors": [{ "css": "a" }], "frames": vec![frame; 17] } });
    refused(flow(hover.to_string()), &["step 1, field `target.frames`", "at most 16"]);

    let project = Project::new();
    File::create(project.path("big.flow.json")).unwrap().set_len(65 << 20).unwrap();
    project.surefoot(&["run", "big.flow.json"]).expect(2, &["big.flow.json", "64 MiB"]);
}

#[test]
fn a_flow_saved_another_way_reads_the_same() {
    let marked = format!("\u{feff}{EVERY_ACTION}");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for (name, content) in [
        ("plain", EVERY_ACTION.into()),
        ("bom", marked.clone().into_bytes()),
        ("crlf", EVERY_ACTION.replace('\n', "\r\n").into_bytes()),
        ("utf16le", utf16(&marked, u16::to_le_bytes)),
        ("utf16be", utf16(&marked, u16::to_be_bytes)),
        ("utf16 unmarked", utf16(EVERY_ACTION, u16::to_le_bytes)),
        ("floats", edited("1280", "1280.0").into_bytes()),
    ] {
        let project = Project::new();
        project.write("in.json", content);
        project.surefoot(&["import", "in.json"]).expect(0, &[]);
        assert_eq!(project.read("in.flow.json"), EVERY_ACTION, "{name}");
    }
    let latin1: Vec<u8> = EVERY_ACTION.chars().map(|c| c as u8).collect();
    refused(latin1, &["line 10 is not UTF-8"]);
}

#[test]
fn whatever_is_written_is_read_back() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut document: Value = serde_json::from_str(EVERY_ACTION).unwrap();
        scramble(&mut document, "", &mut random);
        let steps = document["steps"].as_array_mut().unwrap();
        let is_of_a_block = |step: &mut Value| {
            "if elseIf else while repeat forEach end".split(' ').any(|action| step["action"] == action)
        };
        let blocks: Vec<Value> = steps.extract_if(.., is_of_a_block).collect();
        random.shuffle(steps);
        steps.truncate(random.usize(..=steps.len()));
        steps.extend(blocks);

        let flow = Flow::from_value(document).unwrap();
        let text = flow.to_text();
        assert_eq!(Flow::parse(&text).as_ref(), Ok(&flow), "seed {seed}:\n{text}");
    }
}

/// Gives each free text and coordinate an awkward value.
fn scramble(value: &mut Value, key: &str, random: &mut fastrand::Rng) {
    const FIXED: &str = "id action button modifiers secret locale type kind variable flow files mode read compare";
    const PIECES: [&str; 12] =
        ["\"", "\\", "\n", "\0", "${", "}", ".0", "é", "😀", "\u{2028}", "\u{feff}", "some longer words, "];
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| scramble(value, key, random)),
        Value::Array(items) => items.iter_mut().for_each(|item| scramble(item, key, random)),
        Value::String(text) if !FIXED.split(' ').any(|fixed| fixed == key) => {
            *text = (0..random.usize(..12)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        }
        Value::Number(_) if key == "x" || key == "y" => {
            *value = (f64::from(random.i32(-99_999..99_999)) / 100.0).into()
        }
        _ => {}
    }
}
