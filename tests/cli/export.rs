//! `surefoot export`: the portable file, and what cannot be exported.

use serde_json::{Value, json};

use crate::harness::Project;

fn flow(steps: Value) -> String {
    json!({ "version": 1, "name": "Order", "baseUrl": "https://shop.example", "steps": steps }).to_string()
}

fn upload(file: &str) -> Value {
    json!({ "action": "upload", "files": [file], "target": { "selectors": [{ "css": "input" }] } })
}

#[test]
fn a_portable_file_imports_again_unchanged_with_all_that_it_needs() {
    let (here, there) = (Project::new(), Project::new());
    let pixels = json!({ "action": "click", "target": { "pixels": { "image": "files/screen/a.png" } } });
    let looks = |name| json!({ "action": "assertScreenshot", "baseline": name });
    let steps =
        json!([{ "action": "call", "flow": "../parts/in.flow.json" }, pixels, looks("b.png"), looks("none.png")]);
    here.write("draft.json", flow(steps));
    here.surefoot(&["import", "draft.json", "-o", "flows/order.flow.json"]).expect(0, &[]);
    here.write("parts/in.flow.json", flow(json!([upload("files\\é.bin")])));
    let files = ["parts/files/é.bin", "flows/files/screen/a.png", "flows/b.png"];
    files.iter().for_each(|file| drop(here.write(file, [b"\0\xff\r\n", file.as_bytes()].concat())));

    let exported = here.surefoot(&["export", "flows/order.flow.json", "--to", "portable"]);
    there.write("order.json", &exported.expect(0, &[]).stdout);
    there.surefoot(&["run", "order.json"]).expect(2, &["surefoot import order.json"]);
    there.surefoot(&["import", "order.json"]).expect(2, &["outside the project", "subfolder"]);
    there.surefoot(&["import", "order.json", "-o", "flows/order.flow.json"]).expect(0, &[]);
    for file in files.iter().chain(&["flows/order.flow.json", "parts/in.flow.json"]) {
        assert_eq!(std::fs::read(here.path(file)).unwrap(), std::fs::read(there.path(file)).unwrap(), "{file}");
    }
    there.write("flows/b.png", "mine");
    there.surefoot(&["import", "order.json", "-o", "flows/order.flow.json"]).expect(2, &["b.png exists", "--force"]);
}

#[test]
fn a_portable_file_writes_only_what_its_flow_needs_and_nothing_that_is_hidden() {
    let project = Project::new();
    let import = |file: &str, files: Value| {
        let flow: Value = serde_json::from_str(&flow(json!([upload(file)]))).unwrap();
        project.write("in.json", json!({ "surefootPortable": 1, "flow": flow, "files": files }).to_string());
        project.surefoot(&["import", "in.json"])
    };
    for file in [".git/config", "surefoot.toml", "a/../../out.txt"] {
        import(file, json!({ file.replace("a/../", ""): "" })).expect(2, &["in.json: field `files`"]);
    }
    import("a.txt", json!({ "a.txt": "?" })).expect(2, &["a.txt is damaged"]);
    assert!(!project.path("in.flow.json").exists());
    import("a.txt", json!({ "a.txt": "YQ==", "b.txt": "" })).expect(0, &[]);
    assert!(project.read("a.txt") == "a" && !project.path("b.txt").exists());
}

#[test]
fn each_step_without_an_equivalent_is_named_and_nothing_is_written() {
    let project = Project::new();
    let field = json!({ "selectors": [{ "css": "input" }] });
    let steps = json!([
        { "action": "navigate", "url": "/" },
        { "action": "click", "target": { "selectors": [{ "css": "canvas" }], "pixels": { "text": "Save" } } },
        { "action": "call", "flow": "part.flow.json" },
        { "action": "fill", "value": { "secret": "PIN" }, "target": field },
        { "action": "fill", "value": "${$random}", "target": field },
    ]);
    project.write("a.flow.json", flow(steps));
    project.write("part.flow.json", flow(json!([{ "action": "press", "key": "é" }])));
    let export = |to| project.surefoot(&["export", "a.flow.json", "--to", to, "-o", "out"]);
    for to in ["playwright-ts", "playwright-js", "playwright-python", "playwright-java", "playwright-csharp"] {
        let ended = export(to);
        ended.expect(2, &["a.flow.json: step 2: ", "by its pixels", "step 3: in step 1 of \"Order\""]);
        assert!(!ended.stderr.contains("step 4"));
    }
    export("recorder").expect(2, &["step 2: ", "step 3: ", "step 4: ", "no secrets", "step 5: ", "${$random}"]);
    assert!(!project.path("out").exists());
}

#[test]
fn an_export_replaces_another_file_only_by_force() {
    let project = Project::new();
    project.write("a.flow.json", flow(json!([{ "action": "navigate", "url": "/" }])));
    let export = |more: &[&str]| project.surefoot(&[&["export", "a.flow.json", "--to", "Python"], more].concat());
    export(&["-o", "."]).expect(0, &["test_order.py"]);
    export(&["-o", "."]).expect(0, &[]);
    export(&["-o", ".", "--browser", "firefox"]).expect(2, &["test_order.py exists", "--force"]);
    export(&["-o", ".", "--browser", "firefox", "--force"]).expect(0, &[]);
    assert!(project.read("test_order.py").contains("return playwright.firefox"));
    export(&["-o", "a.flow.json", "--force"]).expect(2, &["is the file that is being exported"]);
}

#[test]
fn java_gives_a_script_more_variables_than_map_of_takes() {
    let project = Project::new();
    let variables: serde_json::Map<_, _> = (0..11).map(|at| (format!("v{at}"), "x".into())).collect();
    let code: String = variables.keys().map(|name| format!("console.log(${{{name}}});")).collect();
    let flow = json!({ "version": 1, "variables": variables, "steps": [{ "action": "script", "code": code }] });
    project.write("many.flow.json", flow.to_string());
    let ended = project.surefoot(&["export", "many.flow.json", "--to", "playwright-java"]);
    ended.expect(0, &["namedValues(\"v0\", v0, ", "\"v9\", v9", "Map<String, Object> namedValues(Object... pairs)"]);
}
