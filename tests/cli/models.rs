//! The model table, and what users add to it.

use serde_json::Value;

use crate::harness::Project;

const OWN: &str =
    "[[model]]\nid = 'ours'\nprovider = 'openai'\ninput_price = 1.5\noutput_price = 3\nreads_images = false\n";

fn listed(project: &Project, id: &str) -> Vec<Value> {
    let table = project.surefoot(&["models", "--json"]).expect(0, &[]).json();
    table["models"].as_array().unwrap().iter().filter(|model| model["id"] == id).cloned().collect()
}

#[test]
fn a_projects_file_adds_models_and_replaces_built_in_ones() {
    let project = Project::new();
    project.surefoot(&["models"]).expect(0, &["claude-sonnet-5-6", "thousandths", "`surefoot models pull`"]);
    let cheaper = "[[model]]\nid = 'gpt-6-luna'\nprovider = 'openai'\ninput_price = 0\noutput_price = 0\n";
    project.write("models.toml", format!("\u{feff}{OWN}{cheaper}").replace('\n', "\r\n"));
    assert_eq!(listed(&project, "ours")[0]["inputPrice"], 1.5);
    assert_eq!(listed(&project, "gpt-6-luna").iter().map(|model| &model["outputPrice"]).collect::<Vec<_>>(), [0.0]);
}

#[test]
fn a_mistake_in_the_table_is_named_with_its_place() {
    let project = Project::new();
    for (wrong, right, said) in [
        ("'opnai'", "'openai'", "line 3"),
        ("output_prize", "output_price", "output_prize"),
        ("-1", "1.5", "\"ours\": keep its prices"),
        ("", "output_price = 3", "give both"),
    ] {
        project.write("models.toml", OWN.replace(right, wrong));
        project.surefoot(&["models"]).expect(2, &["models.toml", said, "Correct the file"]);
    }
}

#[test]
fn a_model_that_cannot_be_used_is_refused_before_any_step() {
    let project = Project::new();
    project.write("models.toml", OWN);
    project.write("a.flow.json", r#"{"version": 1, "steps": [{"action": "navigate", "url": "http://127.0.0.1:1/"}]}"#);
    project.write("surefoot.toml", "[vision]\nmodel = 'ours'\nurl = 'http://127.0.0.1:1'");
    project.surefoot(&["run", "a.flow.json"]).expect(2, &["ours reads no images"]);
    project.write("surefoot.toml", "[text]\nmodel = 'ours'");
    project.surefoot(&["run", "a.flow.json"]).expect(2, &["OPENAI_API_KEY"]);
}

#[test]
fn a_heal_that_does_not_exist_is_a_usage_error() {
    let project = Project::new();
    project.surefoot(&["heals", "accept", "h0000000"]).expect(2, &["h0000000", "surefoot heals list"]);
    project.surefoot(&["heals", "accept"]).expect(2, &["WHICH"]);
    project.surefoot(&["heals", "accept", "--all"]).expect(0, &["no heals"]);
}
