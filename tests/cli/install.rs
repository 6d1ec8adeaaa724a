//! `surefoot install`. Only on Linux can every place that it writes be moved into a temporary folder.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Ended, Project, binary};

const MANIFEST: &str = "NativeMessagingHosts/dev.surefoot.host.json";

/// Everything below a folder, as sorted relative paths.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        found.extend(entries(&entry.path()).iter().map(|inner| name.join(inner)));
        found.push(name);
    }
    found.sort();
    found
}

fn files(folder: &Path) -> Vec<String> {
    entries(folder).iter().filter(|path| folder.join(path).is_file()).map(|path| path.display().to_string()).collect()
}

fn read_json(file: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn registers_with_every_browser_and_says_how_to_load_the_extension() {
    let project = Project::new();
    let ended = Ended::from(project.command(&["install"]).env_remove("SUREFOOT_HOME").output().unwrap());

    let extension = project.user_home().join(".local/share/surefoot/extension");
    ended.expect(0, &["chrome://extensions", &format!("\"Load unpacked\" and pick {}", extension.display())]);
    assert_eq!(read_json(extension.join("manifest.json"))["version"], env!("CARGO_PKG_VERSION"));
    assert!(extension.join("core-wasm.js").is_file() && extension.join("core-js.js").is_file());

    let config = project.user_home().join(".config");
    let browsers = ["chromium", "google-chrome", "google-chrome-for-testing", "microsoft-edge"];
    assert_eq!(files(&config), browsers.map(|browser| format!("{browser}/{MANIFEST}")));
    let expected = json!({
        "name": "dev.surefoot.host",
        "description": "Surefoot's native host",
        "path": binary().canonicalize().unwrap(),
        "type": "stdio",
        "allowed_origins": ["chrome-extension://eadnocjeflgcbgghomdnnbkllbboaldl/"],
    });
    for browser in browsers {
        assert_eq!(read_json(config.join(browser).join(MANIFEST)), expected);
    }
}

#[test]
fn a_chosen_home_reaches_a_host_started_without_it() {
    let project = Project::new();
    let home = project.path("it's $HOME `x` é");
    let install = project.command(&["install", "--user-data-dir", "profile"]).env("SUREFOOT_HOME", &home).output();
    Ended::from(install.unwrap()).expect(0, &[]);
    assert_eq!(files(&project.path("profile")), [MANIFEST]);
    assert_eq!(files(&project.user_home()), [""; 0]);

    // The launcher passes its arguments on, so any command shows which home it set.
    let manifest = project.read_json(&format!("profile/{MANIFEST}"));
    let mut host = Command::new(manifest["path"].as_str().unwrap());
    host.env_clear().env("HOME", project.user_home()).args(["install", "--user-data-dir"]).arg(project.path("other"));
    Ended::from(host.output().unwrap()).expect(0, &[&format!("extension to {}/extension", home.display())]);
}

#[test]
fn an_older_or_damaged_extension_is_replaced_whole() {
    let project = Project::new();
    let extension = project.home().join("extension");
    project.surefoot(&["install"]).expect(0, &[]);
    let fresh = entries(&project.home());

    fs::write(extension.join("retired.js"), "").unwrap();
    fs::write(extension.join("worker.js"), "older").unwrap();
    project.surefoot(&["install"]).expect(0, &[]);
    assert_eq!(entries(&project.home()), fresh);
    assert_ne!(fs::read(extension.join("worker.js")).unwrap(), b"older");

    fs::remove_file(extension.join("manifest.json")).unwrap();
    project.surefoot(&["install"]).expect(0, &[]);
    assert_eq!(entries(&project.home()), fresh);
}

#[test]
fn a_folder_of_the_users_own_is_neither_replaced_nor_removed() {
    for (name, content) in [("manifest.json", r#"{"name": "Mine"}"#), ("notes.txt", "mine")] {
        let project = Project::new();
        fs::create_dir_all(project.home().join("extension")).unwrap();
        fs::write(project.home().join("extension").join(name), content).unwrap();

        project.surefoot(&["install"]).expect(2, &["is not Surefoot's extension", "SUREFOOT_HOME"]);
        project.surefoot(&["install", "--uninstall"]).expect(0, &["nothing to remove"]);
        assert_eq!(files(&project.home()), [format!("extension/{name}")]);
        assert_eq!(files(&project.user_home()), [""; 0]);
    }
}

#[test]
fn uninstalling_keeps_flows_history_and_other_hosts() {
    let project = Project::new();
    let config = project.user_home().join(".config");
    project.surefoot(&["install", "--browser", "Edge,chromium"]).expect(0, &[]);
    fs::write(config.join("chromium/NativeMessagingHosts/other.json"), "{}").unwrap();
    fs::create_dir(project.home().join("flows")).unwrap();
    let kept = ["flows/a.flow.json", "surefoot.db", "surefoot.toml"];
    for file in kept {
        fs::write(project.home().join(file), "").unwrap();
    }

    project.surefoot(&["install", "--uninstall", "--browser", "edge"]).expect(0, &["The extension stays"]);
    assert_eq!(files(&config), [format!("chromium/{MANIFEST}"), "chromium/NativeMessagingHosts/other.json".into()]);
    assert!(project.home().join("extension/manifest.json").is_file());

    project.surefoot(&["install", "--uninstall"]).expect(0, &["Removed", "were kept"]);
    assert_eq!(files(&config), ["chromium/NativeMessagingHosts/other.json"]);
    assert_eq!(files(&project.home()), kept);
}

#[test]
fn a_system_installation_is_staged_below_a_root_for_every_user_to_read() {
    let project = Project::new();
    let mut strict = Command::new("sh");
    strict.args(["-c", r#"umask 077 && exec "$0" install --system --root stage"#]).arg(binary());
    strict.current_dir(project.path("")).env("SUREFOOT_HOME", project.home());
    Ended::from(strict.output().unwrap()).expect(0, &["pick /opt/surefoot/extension"]);

    let stage = project.path("stage");
    let manifest = read_json(stage.join("etc/opt/chrome/native-messaging-hosts/dev.surefoot.host.json"));
    assert_eq!(manifest["path"], "/opt/surefoot/host/surefoot");
    let copy = Command::new(stage.join("opt/surefoot/host/surefoot")).arg("--version").output().unwrap();
    Ended::from(copy).expect(0, &["surefoot"]);
    for path in entries(&stage).iter().map(|entry| stage.join(entry)) {
        let expected = if path.is_dir() || path.ends_with("host/surefoot") { 0o755 } else { 0o644 };
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, expected, "{}", path.display());
    }
    assert!(!project.home().exists());

    project.surefoot(&["install", "--uninstall", "--system", "--root", "stage"]).expect(0, &[]);
    assert_eq!(files(&stage), [""; 0]);
    assert!(!stage.join("opt/surefoot").exists());
}

#[test]
fn mistakes_are_named() {
    let project = Project::new();
    project.surefoot(&["install", "--browser", "firefox"]).expect(2, &["chrome, chromium, edge"]);
    project.surefoot(&["install", "--root", "stage"]).expect(2, &["--system"]);
    project.surefoot(&["install", "--user-data-dir", "profile", "--browser", "edge"]).expect(2, &["cannot be used"]);
    project.write("taken", "");
    project.surefoot(&["install", "--user-data-dir", "taken"]).expect(3, &["taken/NativeMessagingHosts", "writable"]);
}
