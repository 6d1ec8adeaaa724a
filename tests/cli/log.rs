//! `--verbose` and `SUREFOOT_LOG`.

use crate::harness::{Ended, Project};

fn list_heals(project: &Project, level: &str, more: &[&str]) -> Ended {
    let args = [&["heals", "list", "--json"], more].concat();
    project.command(&args).env("SUREFOOT_LOG", level).output().unwrap().into()
}

#[test]
fn the_log_is_off_by_default_and_never_reaches_stdout() {
    let project = Project::new();
    let (quiet, verbose) = (list_heals(&project, "", &[]), list_heals(&project, "", &["--verbose"]));
    verbose.expect(0, &["DEBUG surefoot_base::settings: reading the settings", "opening the database"]);
    assert_eq!((quiet.stderr.as_str(), &quiet.stdout), ("", &verbose.stdout));
}

#[test]
fn the_variable_chooses_the_level_and_the_crates() {
    let project = Project::new();
    assert_eq!(list_heals(&project, "WARN", &["--verbose"]).stderr, "");
    let stderr = list_heals(&project, "off, surefoot_store=debug", &[]).stderr;
    assert!(stderr.contains("opening the database") && !stderr.contains("settings"), "{stderr}");
    list_heals(&project, "surefoot_cdp=trace", &["--verbose"]).expect(0, &["opening the database"]);
    assert!(!list_heals(&project, "trace", &[]).stderr.contains("sqlx"), "libraries are not logged");
    list_heals(&project, "debgu", &[]).expect(2, &["SUREFOOT_LOG is \"debgu\"", "info, debug or trace"]);
}
