//! `surefoot import` of DevTools Recorder JSON and of Selenium IDE projects.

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
            { "action": "assertPresent", "target": css("#a") },
            { "action": "assertMatches", "count": 1, "compare": "atLeast", "not": true, "target": css("#a") },
            { "action": "assertMatches", "count": 0, "target": css("#a") },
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
    ended.expect(0, &["SUREFOOT_SECRET_PASSWORD_SHOP_EXAMPLE ", "SUREFOOT_SECRET_PASSWORD_2_SHOP_EXAMPLE "]);
    let written = project.read("shop.flow.json") + &ended.stdout;
    assert!(!written.contains('ÿ') && !written.contains("%C3%BF"), "{written}");
    let values: Vec<_> =
        steps_of(&project).as_array().unwrap().iter().filter_map(|step| step.get("value").cloned()).collect();
    let secret = |name| json!({ "secret": format!("{name}_SHOP_EXAMPLE") });
    assert_eq!(values, [json!("ada"), secret("PASSWORD"), secret("PASSWORD"), secret("PASSWORD_2")]);
}

#[test]
fn every_step_without_an_equivalent_is_named_and_nothing_is_written() {
    let (project, ended) = import(json!([
        { "type": "navigate", "url": "https://shop.example/" },
        { "type": "click", "selectors": ["#a"], "target": "popup" },
        { "type": "navigate", "url": "https://ada:hunter2@shop.example/" },
    ]));
    for (field, step) in ["target", "url"].iter().zip(2..) {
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

/// Each command is written `command|target|value`.
fn import_project(tests: &[(&str, &[&str])]) -> (Project, Ended) {
    let command = |text: &&str| {
        let fields = ["command", "target", "value"].into_iter().zip(text.split('|'));
        Value::Object(fields.map(|(name, text)| (name.to_owned(), text.into())).collect())
    };
    let test = |(name, commands): &(&str, &[&str])| json!({ "id": name, "name": name, "commands": commands.iter().map(command).collect::<Vec<_>>() });
    let tests: Vec<_> = tests.iter().map(test).collect();
    let project = Project::new();
    let side = json!({ "version": "1.1", "url": "https://shop.example/app", "tests": tests, "plugins": ["unused"] });
    project.write("shop.side", side.to_string());
    let ended = project.surefoot(&["import", "shop.side"]);
    (project, ended)
}

#[test]
fn a_project_with_one_test_becomes_one_flow() {
    let commands = ["open|/a", "open|/app/b", "//type|id=password|hunter2", "pause||50", "verify|${n}|1", "setSpeed|9"];
    let (project, ended) = import_project(&[("One", &commands)]);
    ended.expect(
        0,
        &["shop.flow.json (6 steps)", "command 6 (`setSpeed`): It does nothing", "nothing in it stores ${n}"],
    );
    assert_eq!(
        steps_of(&project),
        json!([
            { "action": "navigate", "url": "https://shop.example/a" },
            { "action": "navigate", "url": "/app/b" },
            { "action": "comment", "text": "type | id=password" },
            { "action": "wait", "ms": 50 },
            { "action": "assertVariable", "variable": "n", "text": "1", "soft": true },
            { "action": "comment", "text": "setSpeed | 9" },
        ])
    );
}

#[test]
fn a_run_becomes_a_call_unless_it_is_in_a_frame() {
    let outer = ["run|../Part", "selectFrame|index=0", "run|../Part"];
    let (project, ended) = import_project(&[("Outer", &outer), ("../Part", &["click|id=a"]), ("outer", &[])]);
    ended.expect(0, &["outer-2.flow.json", "Other tests run it"]);
    let steps = &project.read_json("shop/outer.flow.json")["steps"];
    assert_eq!(steps[0]["flow"], "part.flow.json");
    assert_eq!(steps[1]["target"]["frames"][0]["selectors"][0]["frameIndex"], 0);
    project.surefoot(&["import", "shop.side"]).expect(0, &[]);
    project.surefoot(&["import", "shop.side", "-o", "one.flow.json"]).expect(2, &["holds 3 tests", "-o one."]);
}

#[test]
fn every_command_without_an_equivalent_is_named_with_its_place() {
    for (commands, message) in [
        (&["customClick|id=a"][..], "1 (`customClick`): Selenium IDE has no such command, and plugins"),
        (&["clik|id=a"], "1 (`clik`): Selenium IDE has no such command. Did you mean `click`?"),
        (&["click|dom=document.body"], "1 (`click`): `dom=` is no kind of locator"),
        (&["click"], "1 (`click`): its locator is empty"),
        (&["sendKeys|id=a|${KEY_NOPE}"], "1 (`sendKeys`): ${KEY_NOPE} is no key"),
        (&["run|Bad"], "1 (`run`): \"Bad\" runs itself"),
        (&["run|Other"], "1 (`run`): the project has no test \"Other\""),
        (&["storeText|id=a|t", "run|${t}"], "2 (`run`): which test it runs is known only during a run"),
        (&["selectWindow|handle=${w}"], "1 (`selectWindow`): no earlier command stores"),
        (&["assertAlert|Hi"], "1 (`assertAlert`): no command just before it opens a dialog"),
        (&["do", "end"], "2 (`end`): it closes nothing"),
        (&["echo|a", "if|true"], "2 (`if`): no `end` closes it"),
        (&["if|a", "else", "else", "end"], "3 (`else`): it follows no `if`"),
        (&["if|a", "selectFrame|index=0", "end", "click|id=a"], "4 (`click`): its frame depends on an earlier"),
        (&["times|2", "selectFrame|index=0", "end"], "3 (`end`): the loop ends in another frame"),
    ] {
        let (project, ended) = import_project(&[("Good", &["open|/"]), ("Bad", commands)]);
        ended.expect(2, &[&format!("shop.side: test \"Bad\", command {message}")]);
        assert!(!project.path("shop").exists());
    }
    let (project, ended) = import_project(&[("Loop", &["times|2", "open|/", "selectFrame|index=0", "click|a", "end"])]);
    ended.expect(0, &[]);
    project.write("cut.side", r#"{"tests": [{"name": "a", "commands": [{"target": "a"}]}]}"#);
    project.surefoot(&["run", "cut.side"]).expect(2, &["cut.side", "tests[0].commands[0].command", "missing"]);
    project.surefoot(&["import", "nothing.json"]).expect(2, &["nothing.json", "no such file"]);
}

#[test]
fn runs_that_multiply_are_refused_quickly() {
    let runs: Vec<_> = (0..14).map(|level| (format!("T{level}"), format!("run|T{}", level + 1))).collect();
    let commands: Vec<_> = runs.iter().map(|(_, run)| [run.as_str(); 9]).collect();
    let tests = runs.iter().zip(&commands).map(|((name, _), commands)| (name.as_str(), &commands[..]));
    let tests: Vec<_> = tests.chain([("T14", &[][..])]).collect();
    import_project(&tests).1.expect(2, &["may have 500000 commands"]);
}
