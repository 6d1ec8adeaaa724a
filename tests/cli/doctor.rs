//! `surefoot doctor` on broken set-ups. tests/browser/setup.test.js has the sound one, with a browser.
#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Ended, Project, binary};

const MANIFEST: &str = "my profile/NativeMessagingHosts/dev.surefoot.host.json";
const PROFILE: [&str; 2] = ["--user-data-dir", "my profile"];

fn installed() -> Project {
    let project = Project::new();
    project.surefoot(&["install", PROFILE[0], PROFILE[1]]).expect(0, &[]);
    project
}

fn doctor(project: &Project, args: &[&str], variables: &[(&str, &str)]) -> Ended {
    let mut command = project.command(&["doctor"]);
    command.args(args).env("SUREFOOT_BROWSER", project.path("no-browser")).envs(variables.iter().copied());
    command.output().unwrap().into()
}

/// The checks of `doctor --json` by name.
fn checks(project: &Project, variables: &[(&str, &str)]) -> Value {
    let report = doctor(project, &["--json", PROFILE[0], PROFILE[1]], variables).expect(3, &[]).json();
    assert_eq!(report["ok"], false);
    let named = |check: &Value| (check["name"].as_str().unwrap().to_owned(), check.clone());
    report["checks"].as_array().unwrap().iter().map(named).collect()
}

#[track_caller]
fn assert_failed(check: &Value, message: &str, remedy: &str) {
    assert_eq!(check["status"], "failed", "{check:#}");
    assert!(check["message"].as_str().unwrap().contains(message), "{check:#}");
    assert!(check["remedy"].as_str().unwrap().contains(remedy), "{check:#}");
}

#[test]
fn a_missing_browser_fails_that_check_alone() {
    let checks = checks(&installed(), &[]);
    assert_failed(&checks["browser"], "no-browser", "SUREFOOT_BROWSER");
    for name in ["settings", "storage", "extension", "registration", "messaging", "model"] {
        assert_eq!(checks[name]["status"], "passed", "{checks:#}");
    }
}

#[test]
fn finds_the_browsers_own_registrations() {
    let project = Project::new();
    project.surefoot(&["install"]).expect(0, &[]);
    doctor(&project, &[], &[])
        .expect(3, &["registered for Chrome, Chromium, Edge, Chrome for Testing", "echoed 2 MiB"]);
}

#[test]
fn before_installing_the_remedy_is_a_command_to_paste() {
    let project = Project::new();
    let command = format!("`surefoot install --user-data-dir '{}'`", project.path("my profile").display());
    let checks = checks(&project, &[]);
    assert_failed(&checks["extension"], "not unpacked", &command);
    assert_failed(&checks["registration"], "not registered", &command);
    assert_eq!(checks["messaging"]["status"], "skipped");
    doctor(&project, &PROFILE, &[]).expect(3, &["failed   registration", &command]);
}

#[test]
fn an_outdated_extension_is_named() {
    let project = installed();
    fs::write(project.home().join("extension/worker.js"), "older").unwrap();
    assert_failed(&checks(&project, &[])["extension"], "worker.js", "reload");
}

#[test]
fn each_fault_of_a_manifest_is_named() {
    let project = installed();
    let sound = project.read_json(MANIFEST);
    for (field, value, message) in [
        ("name", json!("another.host"), "must have the name"),
        ("type", json!(null), "not a host manifest"),
        ("allowed_origins", json!(["chrome-extension://another/"]), "does not allow"),
        ("path", json!("surefoot"), "not an absolute path"),
        ("path", json!(project.path("moved")), "does not exist"),
        ("path", json!(binary()), "another SUREFOOT_HOME"),
    ] {
        let mut manifest = sound.clone();
        manifest[field] = value;
        project.write(MANIFEST, manifest.to_string());
        assert_failed(&checks(&project, &[])["registration"], message, "surefoot install");
    }
}

#[test]
fn each_fault_of_a_host_is_named() {
    let project = installed();
    let launcher = project.home().join("host/surefoot-host");
    let older = br#"{"type":"hello","protocol":1,"version":"0.0.1"}"#;
    let frame = project.write("frame", [&(older.len() as u32).to_ne_bytes()[..], older].concat());
    for (script, message) in [
        ("#!/no/shell".to_owned(), "cannot be started"),
        ("#!/bin/sh\necho out of luck >&2".to_owned(), "ended without an answer. It said: out of luck"),
        ("#!/bin/sh\necho Welcome!".to_owned(), "not a frame"),
        (format!("#!/bin/sh\ncat '{}'", frame.display()), "another version of Surefoot (0.0.1)"),
    ] {
        fs::write(&launcher, script).unwrap();
        assert_failed(&checks(&project, &[])["messaging"], message, "surefoot install");
    }
}

#[test]
fn unusable_storage_is_named() {
    let project = Project::new();
    fs::write(project.home(), "a file").unwrap();
    assert_failed(&checks(&project, &[])["storage"], "cannot be written", "SUREFOOT_HOME");

    let project = installed();
    fs::write(project.home().join("surefoot.db"), "not a database ".repeat(100)).unwrap();
    assert_failed(&checks(&project, &[])["storage"], "surefoot.db", "");
}

#[test]
fn broken_settings_do_not_stop_the_other_checks() {
    let project = installed();
    for (text, message, remedy) in [("timeout = ", "surefoot.toml", "Correct"), ("jobs = 0", "`jobs`", "default")] {
        project.write("surefoot.toml", text);
        let checks = checks(&project, &[]);
        assert_failed(&checks["settings"], message, remedy);
        assert_eq!([&checks["messaging"]["status"], &checks["model"]["status"]], ["passed", "skipped"]);
    }
}

#[test]
fn a_model_needs_its_key_and_is_not_called() {
    let project = Project::new();
    let model = ("SUREFOOT_VISION_MODEL", "some-model");
    assert_failed(&checks(&project, &[model])["model"], "ANTHROPIC_API_KEY", "turn vision off");

    let api = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    api.set_nonblocking(true).unwrap();
    let url = format!("http://{}", api.local_addr().unwrap());
    let checks = checks(&project, &[model, ("SUREFOOT_VISION_URL", &url), ("ANTHROPIC_API_KEY", "made-up-key")]);
    assert_eq!(checks["model"]["status"], "passed");
    assert!(!checks.to_string().contains("made-up-key"));
    assert!(api.accept().is_err());
}
