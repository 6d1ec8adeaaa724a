//! Choosing what a suite runs.

use serde_json::json;

use crate::harness::Project;

fn suite() -> Project {
    let project = Project::new();
    for (name, tags) in [("Pay", &["Smoke", "slow"][..]), ("Sign in", &["smoke"]), ("Sign out", &[])] {
        let flow =
            json!({ "version": 1, "name": name, "tags": tags, "steps": [{ "action": "log", "text": "${user}" }] });
        project.write(&format!("{name}.flow.json"), flow.to_string());
    }
    project.write("part.flow.json", r#"{"version": 1, "name": "Part", "skip": "It is called.", "steps": []}"#);
    project.write("rows.csv", "user,spare\nada,\nbob,\n");
    project
}

fn listed(project: &Project, args: &[&str]) -> Vec<String> {
    let ended = project.surefoot(&[&["run", ".", "--list", "--json"], args].concat());
    let flows = ended.expect(0, &[]).json()["flows"].take();
    flows.as_array().unwrap().iter().map(|flow| flow["flow"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn tags_and_names_choose_flows() {
    let project = suite();
    assert_eq!(listed(&project, &[]), ["Pay", "Sign in", "Sign out"]);
    assert_eq!(listed(&project, &["--tag", "SMOKE,other"]), ["Pay", "Sign in"]);
    assert_eq!(listed(&project, &["--tag", "smoke", "--exclude-tag", "slow"]), ["Sign in"]);
    assert_eq!(listed(&project, &["--name", "sign", "--name", "part"]), ["Sign in", "Sign out", "Part"]);
    project.surefoot(&["run", ".", "--tag", "nightly"]).expect(2, &["No flow is left to run"]);
}

#[test]
fn the_shards_hold_each_flow_and_row_once() {
    let project = suite();
    let shards = ["1/4", "2/4", "3/4", "4/4"].map(|shard| listed(&project, &["--data", "rows.csv", "--shard", shard]));
    assert_eq!(shards.each_ref().map(Vec::len), [2, 2, 1, 1]);
    let mut all = shards.concat();
    all.sort();
    assert_eq!(all, listed(&project, &["--data", "rows.csv"]));
    project.surefoot(&["run", ".", "--shard", "4/4", "--junit", "none.xml"]).expect(0, &["0 flows"]);
    assert!(project.read("none.xml").contains("tests=\"0\""));
}

#[test]
#[cfg(target_os = "linux")]
fn the_rows_of_a_data_file_share_their_flow() {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Resource, Rlimit, setrlimit};

    let project = Project::new();
    let steps = vec![json!({ "action": "log", "text": "${user}", "note": "n".repeat(1000) }); 500];
    project.write("long.flow.json", json!({ "version": 1, "steps": steps }).to_string());
    project.write("rows.csv", format!("user\n{}", "ada\n".repeat(10_000)));
    let mut command = project.command(&["run", ".", "--list", "--json", "--data", "rows.csv"]);
    // A copy for each row would take 5 GB.
    let limit = Rlimit { current: Some(1 << 30), maximum: Some(1 << 30) };
    // SAFETY: it makes one system call.
    unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Data, limit)?)) };
    let ended = crate::harness::Ended::from(command.output().unwrap());
    assert_eq!(ended.expect(0, &[]).json()["flows"].as_array().unwrap().len(), 10_000);
}

#[test]
fn a_slip_is_named_before_anything_runs() {
    let project = suite();
    project.write("book.xlsx", b"PK\x03\x04");
    project.write("ragged.csv", "user\tspare\nada\t1\t2\n");
    for (args, message) in [
        (["--shard", "0/2"], "The first part is 1"),
        (["--shard", "3/2"], "such as 2/4"),
        (["--var", "user"], "NAME=VALUE"),
        (["--var", "usr=ada"], "--var usr: no flow uses this variable"),
        (["--data", "book.xlsx"], "book.xlsx: this is a workbook"),
        (["--data", "ragged.csv"], "ragged.csv: line 2 has a value in column 3"),
        (["--html", "."], ". is a folder"),
    ] {
        project.surefoot(&["run", ".", args[0], args[1]]).expect(2, &[message]);
    }
    project.surefoot(&["run", ".", "--list", "--data", "rows.csv"]).expect(0, &["No flow uses the column \"spare\""]);
}
