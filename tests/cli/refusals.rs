//! Commands that would pass without testing anything, or would overwrite the user's work, exit 2 before they run.

use serde_json::{Value, json};

use crate::harness::Project;

fn write_flow(project: &Project, name: &str, variables: Value, steps: Value) {
    let flow = json!({ "version": 1, "baseUrl": "http://127.0.0.1:1", "variables": variables, "steps": steps });
    project.write(name, flow.to_string());
}

fn greeting() -> Project {
    let project = Project::new();
    let steps =
        json!([{ "action": "navigate", "url": "/${user}" }, { "action": "assertTitle", "title": "${expected}" }]);
    write_flow(&project, "a.flow.json", json!({ "user": "ada", "expected": "Hello" }), steps);
    project
}

#[test]
fn a_flow_that_could_not_fail_is_refused() {
    let (open, target) = (json!({ "action": "navigate", "url": "/" }), json!({ "selectors": [{ "css": "h1" }] }));
    for (steps, message) in [
        (json!([]), "no step that does or checks anything"),
        (json!([{ "action": "comment", "text": "To do" }, { "action": "wait", "ms": 1 }]), "no step that does"),
        (
            json!([open, { "action": "assertText", "text": " ", "contains": true, "target": target }]),
            "step 2, field `text`",
        ),
        (json!([open, { "action": "assertTitle", "title": "${none}", "contains": true }]), "every text contains that"),
        (json!([{ "action": "assertHidden", "target": target }]), "no page is open yet"),
        (json!([{ "action": "call", "flow": "a.flow.json", "variables": { "expectd": "Hi" } }]), "mean \"expected\"?"),
    ] {
        let project = greeting();
        write_flow(&project, "b.flow.json", json!({ "none": "" }), steps);
        project.surefoot(&["run", "b.flow.json"]).expect(2, &["b.flow.json", message]);
    }
}

#[test]
fn data_has_to_reach_a_variable() {
    let project = greeting();
    let list = |text: &str| {
        project.write("rows.csv", text);
        project.surefoot(&["run", "a.flow.json", "--data", "rows.csv", "--list", "--json"])
    };
    list("name,greeting\nben,Hi\n")
        .expect(2, &["rows.csv: no flow uses the column \"name\", nor any", "expected, user"]);
    list("user,expectd\nben,Hi\n").expect(2, &["\"expectd\"", "Did you mean \"expected\"?"]);
    list("user,greeting\nben,Hi\n").expect(2, &["column \"greeting\", and no column fills the variable \"expected\""]);
    list("user,expected,note\nben,Hi,first\n").expect(0, &["No flow uses the column \"note\""]);
    let titled = list("Customers, March\r\n\r\nuser;expected\r\nben;Hi\r\ncy;Ho\r\n");
    assert_eq!(titled.expect(0, &[]).json()["flows"].as_array().unwrap().len(), 2);
}

#[test]
fn no_output_takes_the_place_of_a_flow_or_of_an_input() {
    let project = greeting();
    let flow = project.read("a.flow.json");
    for name in ["b.flow.json", "renamed.json"] {
        project.write(name, &flow);
    }
    project.write("rows.csv", "user\nben\n");
    for option in ["--junit", "--html", "--har", "--trace"] {
        for file in ["a.flow.json", "b.flow.json", "renamed.json", "rows.csv"] {
            let before = project.read(file);
            project
                .surefoot(&["run", option, file, "a.flow.json", "--data", "rows.csv"])
                .expect(2, &["is not overwritten"]);
            assert_eq!(project.read(file), before);
        }
    }
    project.surefoot(&["run", "a.flow.json", "--junit", "out", "--html", "./out"]).expect(2, &["is not overwritten"]);
    project
        .surefoot(&["export", "a.flow.json", "--to", "ts", "-o", "b.flow.json", "--force"])
        .expect(2, &["is a flow"]);
    assert_eq!(project.read("b.flow.json"), flow);
}

#[test]
fn variables_that_multiply_are_refused_at_their_limit() {
    let project = Project::new();
    let level = |level: u8| (format!("v{level}"), Value::from(format!("${{v{}}}", level + 1).repeat(8)));
    let variables = (0..14).map(level).chain([("v14".to_owned(), "xxxxxxxx".into())]).collect();
    write_flow(&project, "a.flow.json", Value::Object(variables), json!([{ "action": "navigate", "url": "/${v0}" }]));
    project.surefoot(&["run", "a.flow.json"]).expect(2, &["1 MiB"]);
    project.surefoot(&["export", "a.flow.json", "--to", "recorder"]).expect(2, &["1 MiB"]);
}
