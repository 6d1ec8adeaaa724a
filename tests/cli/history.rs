//! The database, as processes meet it. A run opens it before it looks for the browser.

use std::fs;
use std::process::{Command, Stdio};

use crate::harness::{Ended, Project};

fn run_without_a_browser(project: &Project) -> Command {
    let mut command = project.command(&["run", "a.flow.json"]);
    command.env("SUREFOOT_BROWSER", project.path("no-browser")).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn project() -> Project {
    let project = Project::new();
    project.write("a.flow.json", r#"{"version": 1, "steps": [{"action": "navigate", "url": "about:blank"}]}"#);
    project
}

#[test]
fn processes_that_start_together_all_open_a_new_database() {
    for _ in 0..5 {
        let project = project();
        let started: Vec<_> = (0..8).map(|_| run_without_a_browser(&project).spawn().unwrap()).collect();
        for process in started {
            Ended::from(process.wait_with_output().unwrap()).expect(3, &["no-browser"]);
        }
        assert!(fs::read(project.home().join("surefoot.db")).unwrap().starts_with(b"SQLite format 3"));
    }
}

#[test]
fn a_damaged_database_is_named_and_kept() {
    let project = project();
    let database = project.home().join("surefoot.db");
    fs::create_dir(project.home()).unwrap();
    fs::write(&database, "damage".repeat(200)).unwrap();
    Ended::from(run_without_a_browser(&project).output().unwrap()).expect(3, &["surefoot.db is damaged", "Move it"]);
    assert_eq!(fs::read_to_string(database).unwrap(), "damage".repeat(200));
}

#[test]
fn prune_takes_what_a_broken_run_left_and_nothing_else() {
    let project = project();
    let runs = project.home().join("runs");
    let [broken, fresh, finished] = ["a", "b", "c"].map(|letter| format!("20200101-000000-{}", letter.repeat(11)));
    for (name, file) in [(&*broken, "0001.jpg"), (&fresh, "0001.jpg"), (&finished, "report.html"), ("mine", "notes")] {
        fs::create_dir_all(runs.join(name)).unwrap();
        fs::write(runs.join(name).join(file), "x").unwrap();
        if name != fresh {
            fs::File::open(runs.join(name)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
    }
    project.surefoot(&["prune", "--older-than", "6m"]).expect(2, &["min for minutes, or months"]);
    project.surefoot(&["prune", "--older-than", "0s"]).expect(0, &["not in the history: 1."]);
    assert_eq!([&*broken, &fresh, &finished, "mine"].map(|name| runs.join(name).exists()), [false, true, true, true]);
}
