//! `scripts/setup` on machines that lack things, made by giving it a PATH of small stand-ins.
#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use crate::harness::{Ended, Project};

/// A machine with Rust, Node.js and fonts, and these programs, each given as a line of shell.
fn set_up(programs: &[(&str, &str)]) -> (Project, Ended) {
    let project = Project::new();
    let usual = [("cargo", ""), ("rustc", "echo /"), ("node", ""), ("npm", ""), ("fc-list", "echo font")];
    for (name, script) in usual.iter().chain(&[("sudo", r#"exec "$@""#)]).chain(programs) {
        let file = project.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(file, Permissions::from_mode(0o755)).unwrap();
    }
    for tool in ["dirname", "env", "ln"] {
        symlink(Path::new("/usr/bin").join(tool), project.path("bin").join(tool)).unwrap();
    }
    let mut setup = Command::new("/bin/bash");
    setup.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/setup")).env_clear().env("PATH", project.path("bin"));
    let ended = setup.output().unwrap().into();
    (project, ended)
}

#[test]
fn installs_only_what_is_missing() {
    let apt = r#"echo "$*" >> "$PATH/../log"; ln -sf npm "$PATH/chromium""#;
    let (project, ended) = set_up(&[("cc", ""), ("apt-get", apt)]);
    ended.expect(0, &[]);
    assert!(project.read("log").ends_with("install -y --no-install-recommends chromium\n"));

    let (project, ended) = set_up(&[("cc", ""), ("google-chrome", ""), ("apt-get", apt)]);
    ended.expect(0, &[]);
    assert!(!project.path("log").exists());
}

#[test]
fn names_what_it_cannot_install() {
    set_up(&[]).1.expect(3, &["a C compiler", "Chrome, Chromium or Edge"]);
    set_up(&[("node", "exit 1"), ("apt-get", "")]).1.expect(3, &["Node.js 20 or later"]);
    set_up(&[("rustc", "echo /no/target")]).1.expect(3, &["wasm32-unknown-unknown"]);
}
