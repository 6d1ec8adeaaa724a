//! `surefoot import` of DevTools Recorder JSON.

use serde_json::{Value, json};

use crate::harness::{Ended, Project};

fn import(steps: Value) -> (Project, Ended) {
    let project = Project::new();
    project.write("shop.json", json!({ "title": "Shop", "steps": steps }).to_string());
    let ended = project.surefoot(&["import", "shop.json"]);
    (project, ended)
}

/// The imported steps, without their ids.
fn steps_of(project: &Project) -> Value {
    let mut steps = project.read_json("shop.flow.json")["steps"].take();
    for step in steps.as_array_mut().unwrap() {
        step.as_object_mut().unwrap().shift_remove("id").unwrap();
    }
    steps
}

fn css(selector: &str) -> Value {
    json!({ "selectors": [{ "css": selector }] })
}

fn navigation(url: &str) -> Value {
    json!([{ "type": "navigation", "url": url, "title": "" }])
}

#[test]
fn each_kind_of_step_is_converted() {
    let (project, ended) = import(json!([
        { "type": "setViewport", "width": 800, "height": 600, "deviceScaleFactor": 2, "isMobile": false,
          "hasTouch": true, "isLandscape": false },
        { "type": "navigate", "url": "chrome://new-tab-page/" },
        { "type": "navigate", "url": "https://shop.example/a?b=1#c", "assertedEvents": navigation("") },
        { "type": "navigate", "url": "https://shop.example//twice" },
        { "type": "navigate", "url": "https://shop.example.org/" },
        { "type": "click", "target": "main", "selectors": [["#a"]], "offsetX": 3.27, "offsetY": 4, "frame": [1, 0],
          "button": "secondary", "timeout": 900, "assertedEvents": navigation("https://shop.example/next") },
        { "type": "doubleClick", "selectors": ["#a"], "comment": "another tool's field" },
        { "type": "hover", "selectors": ["text/${price}"] },
        { "type": "change", "selectors": ["#a"], "value": "${price}" },
        { "type": "keyDown", "key": "Shift" },
        { "type": "keyDown", "key": "Enter", "assertedEvents": [{ "type": "navigation" }] },
        { "type": "keyUp", "key": "Enter" },
        { "type": "keyUp", "key": "Shift" },
        { "type": "scroll", "y": 50 },
        { "type": "scroll", "x": 5, "selectors": ["#a"] },
        { "type": "waitForElement", "selectors": ["#a"] },
        { "type": "waitForElement", "selectors": ["#a"], "visible": false },
        { "type": "waitForElement", "selectors": ["#a"], "operator": "==", "count": 0 },
        { "type": "close" },
    ]));
    ended.expect(0, &["shop.flow.json (16 steps)", "surefoot learn shop.flow.json"]);
    let flow = project.read_json("shop.flow.json");
    assert_eq!((&flow["name"], &flow["baseUrl"]), (&json!("Shop"), &json!("https://shop.example")));
    assert_eq!(flow["viewport"], json!({ "width": 800, "height": 600, "scale": 2, "touch": true }));
    let frames = [1, 0].map(|index| json!({ "selectors": [{ "frameIndex": index }] }));
    assert_eq!(
        steps_of(&project),
        json!([
            { "action": "navigate", "url": "about:blank", "note": "The recording opened the new tab page." },
            { "action": "navigate", "url": "/a?b=1#c" },
            { "action": "navigate", "url": "https://shop.example//twice" },
            { "action": "navigate", "url": "https://shop.example.org/" },
            { "action": "click", "button": "right", "position": { "x": 3.2, "y": 4 }, "timeout": 900,
              "effect": { "navigates": "/next" }, "target": { "selectors": [{ "css": "#a" }], "frames": frames } },
            { "action": "doubleClick", "target": css("#a") },
            { "action": "hover", "target": { "selectors": [{ "text": "${$}{price}", "partial": true }] } },
            { "action": "fill", "value": "${$}{price}", "target": css("#a") },
            { "action": "keyDown", "key": "Shift" },
            { "action": "press", "key": "Enter", "effect": { "navigates": "" } },
            { "action": "keyUp", "key": "Shift" },
            { "action": "scroll", "x": 0, "y": 50 },
            { "action": "scroll", "x": 5, "y": 0, "target": css("#a") },
            { "action": "assertVisible", "target": css("#a") },
            { "action": "assertHidden", "target": css("#a") },
            { "action": "assertHidden", "target": css("#a") },
        ])
    );
}

#[test]
fn an_untitled_recording_takes_its_files_name_and_passes_its_timeout_to_each_step() {
    let project = Project::new();
    let steps = json!([{ "type": "scroll" }, { "type": "scroll", "timeout": 5 }]);
    project.write("Check out.v2.JSON", json!({ "timeout": 700, "steps": steps }).to_string());
    project.surefoot(&["import", "Check out.v2.JSON"]).expect(0, &[]);
    let flow = project.read_json("Check out.v2.flow.json");
    assert_eq!(flow["name"], "Check out.v2");
    assert_eq!([&flow["steps"][0]["timeout"], &flow["steps"][1]["timeout"]], [700, 5]);
}

#[test]
fn no_trace_of_a_password_reaches_the_flow() {
    let field = |shown: &str| json!([["aria/Password"], ["#p"], [format!("text/{shown}")]]);
    let (project, ended) = import(json!([
        { "type": "navigate", "url": "https://shop.example/" },
        { "type": "change", "selectors": ["#user"], "value": "ada" },
        { "type": "change", "selectors": field("ÿ"), "value": "ÿ" },
        { "type": "keyUp", "key": "ÿ" },
        { "type": "change", "selectors": field("ÿ2 ${x}"), "value": "ÿ2 ${x}" },
        { "type": "change", "selectors": ["#again"], "value": "ÿ2 ${x}" },
        { "type": "click", "selectors": field("ÿ2 ${x}"),
          "assertedEvents": navigation("https://shop.example/in?p=%C3%BF2+%24%7Bx%7D") },
        { "type": "change", "selectors": ["#new_password"], "value": "ÿ3" },
        { "type": "click", "selectors": ["input.touched", "text/ÿ3"] },
    ]));
    ended.expect(0, &["SUREFOOT_SECRET_PASSWORD ", "SUREFOOT_SECRET_PASSWORD_2 ", "merged"]);
    let written = project.read("shop.flow.json") + &ended.stdout;
    assert!(!written.contains('ÿ') && !written.contains("%C3%BF"), "{written}");
    let values: Vec<_> =
        steps_of(&project).as_array().unwrap().iter().filter_map(|step| step.get("value").cloned()).collect();
    let secret = |name| json!({ "secret": name });
    assert_eq!(values, [json!("ada"), secret("PASSWORD"), secret("PASSWORD"), secret("PASSWORD_2")]);
}

#[test]
fn every_step_without_an_equivalent_is_named_and_nothing_is_written() {
    let (project, ended) = import(json!([
        { "type": "navigate", "url": "https://shop.example/" },
        { "type": "waitForExpression", "expression": "true" },
        { "type": "customStep", "name": "x", "parameters": {} },
        { "type": "emulateNetworkConditions", "download": 1, "upload": 1, "latency": 1 },
        { "type": "click", "selectors": ["#a"], "target": "https://shop.example/popup" },
        { "type": "click", "selectors": ["#a"], "button": "back" },
        { "type": "waitForElement", "selectors": ["#a"], "count": 3 },
        { "type": "waitForElement", "selectors": ["#a"], "properties": { "checked": true } },
        { "type": "close" },
        { "type": "navigate", "url": "https://ada:hunter2@shop.example/" },
    ]));
    let fields = ["type", "type", "type", "target", "button", "count", "properties", "type", "url"];
    for (field, step) in fields.iter().zip(2..) {
        ended.expect(2, &[&format!("shop.json: step {step}, field `{field}`")]);
    }
    assert!(!project.path("shop.flow.json").exists() && !ended.stderr.contains("hunter2"));
}

#[test]
fn a_damaged_recording_gets_a_recordings_errors() {
    for (step, message) in [
        (json!({ "type": "clik" }), "field `type`: unknown step type `clik`. Did you mean `click`?"),
        (json!({ "tpye": "click" }), "field `tpye`: unknown field `tpye`. Did you mean `type`?"),
        (json!({ "action": "click" }), "field `type`: it is missing"),
        (json!({ "type": "scroll", "selector": ["#a"] }), "field `selector`: unknown field"),
        (json!({ "type": "click" }), "field `selectors`: this step needs at least one"),
        (json!({ "type": "click", "selectors": ["#a", []] }), "field `selectors[1]`: this selector is empty"),
        (json!({ "type": "click", "selectors": [vec!["a"; 33]] }), "field `selectors[0]`: a chain holds at most 32"),
        (json!({ "type": "click", "selectors": ["#a"], "offsetX": "1" }), "field `offsetX`: it should be a number"),
        (json!({ "type": "change", "selectors": ["#a"] }), "field `value`: it is missing"),
        (json!({ "type": "scroll", "target": "Main" }), "field `target`: it should be \"main\""),
        (json!({ "type": "navigate", "url": "/a" }), "field `url`"),
        (json!({ "type": "setViewport", "width": 0, "height": 1 }), "field `viewport`"),
    ] {
        let (_, ended) = import(json!([{ "type": "keyDown", "key": "a" }, { "type": "keyUp", "key": "a" }, step]));
        ended.expect(2, &[&format!("shop.json: step 3, {message}")]);
    }
}

#[test]
fn an_existing_flow_is_replaced_only_by_force() {
    let (project, _) = import(json!([{ "type": "navigate", "url": "https://shop.example/" }]));
    let first = project.read("shop.flow.json");
    project.surefoot(&["import", "shop.json"]).expect(0, &[]);

    let edited = first.replace("Shop", "Edited");
    project.write("shop.flow.json", &edited);
    project.surefoot(&["import", "shop.json"]).expect(2, &["shop.flow.json exists", "--force"]);
    project.surefoot(&["import", "shop.json", "-o", "shop.json"]).expect(2, &["shop.json is the file that is being"]);
    project.surefoot(&["import", "shop.json", "-o", "new/b.flow.json"]).expect(0, &[]);
    project.surefoot(&["import", "shop.json", "-o", "new", "--force"]).expect(2, &["is a folder"]);
    assert_eq!((project.read("shop.flow.json"), project.read("new/b.flow.json")), (edited, first.clone()));

    project.surefoot(&["import", "shop.json", "--force"]).expect(0, &[]);
    assert_eq!(project.read("shop.flow.json"), first);
}

#[test]
fn a_selenium_project_and_a_missing_file_are_explained() {
    let project = Project::new();
    for name in ["old.side", "renamed.json"] {
        project.write(name, r#"{"version": "2.0", "tests": [], "suites": []}"#);
        project.surefoot(&["import", name]).expect(2, &[name, "Selenium IDE", "not supported yet"]);
    }
    project.surefoot(&["import", "nothing.json"]).expect(2, &["nothing.json", "no such file"]);
}
