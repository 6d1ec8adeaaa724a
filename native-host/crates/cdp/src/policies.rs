//! The enterprise policies that the machine sets for a browser. Those that come from a cloud console are not seen here.

use std::path::Path;

use serde_json::{Map, Value};
use surefoot_base::outcome::Failure;

/// Where each browser's policies are kept: a part of its path, and the place on Linux, on Windows and on macOS.
const BRANDS: [(&str, [&str; 3]); 3] = [
    ("edge", ["/etc/opt/edge", r"Microsoft\Edge", "com.microsoft.Edge"]),
    ("chromium", ["/etc/chromium", "Chromium", "org.chromium.Chromium"]),
    ("chrome", ["/etc/opt/chrome", r"Google\Chrome", "com.google.Chrome"]),
];

pub struct Policies(Map<String, Value>);

impl Policies {
    pub fn of(program: &Path) -> Policies {
        let path = surefoot_base::files::real_path(program);
        // The nearest name counts, and Chromium's own program is called chrome, in a folder that tells them apart.
        let end =
            path.iter().rev().take(3).map(|part| part.to_string_lossy().to_lowercase()).collect::<Vec<_>>().join("/");
        // The headless shell has no policies.
        let brand = BRANDS.iter().find(|(name, _)| end.contains(name) && !end.contains("headless"));
        Policies(brand.map(|(_, places)| read(places)).unwrap_or_default())
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// A number or a switch. The registry has only numbers, so `false` is 0.
    pub fn number(&self, name: &str) -> Option<u64> {
        self.get(name).and_then(|value| value.as_u64().or(value.as_bool().map(u64::from)))
    }

    pub fn lists(&self, name: &str, entry: &str) -> bool {
        self.get(name).and_then(Value::as_array).is_some_and(|list| list.iter().any(|it| it == entry))
    }

    /// The policy that forbids starting this browser at all. With `UserDataDir`, it would open the user's own profile.
    pub fn obstacle(&self) -> Option<Failure> {
        if self.get("UserDataDir").is_some() && cfg!(any(windows, target_os = "macos")) {
            return Some(blocked(
                "UserDataDir",
                "makes the browser use your own profile",
                "Ask an administrator to lift it",
            ));
        }
        (self.number("RemoteDebuggingAllowed") == Some(0)).then(no_remote_debugging)
    }
}

fn blocked(policy: &str, effect: &str, remedy: &str) -> Failure {
    Failure::environment(format!("The browser's policy {policy} {effect}."))
        .with_remedy(format!("{remedy}, or name another browser in SUREFOOT_BROWSER."))
}

fn no_remote_debugging() -> Failure {
    blocked(
        "RemoteDebuggingAllowed",
        "is off, so no program may drive it",
        "Use the side panel, ask an administrator to turn it on",
    )
}

pub fn no_developer_tools() -> Failure {
    blocked(
        "DeveloperToolsAvailability",
        "forbids driving its tabs",
        "Use the side panel, ask an administrator to set it to 0 or 1",
    )
}

pub fn no_developer_tools_here() -> Failure {
    let (policy, remedy) = (
        "DeveloperToolsAvailabilityBlocklist",
        "Ask an administrator to add the address to DeveloperToolsAvailabilityAllowlist",
    );
    blocked(policy, "or its allowlist forbids driving this page", remedy)
}

pub fn no_new_tabs() -> Failure {
    blocked(
        "IncognitoModeAvailability",
        "seems to be 2, since a run's own window did not open",
        "Ask an administrator to set it to 0 or 1",
    )
}

/// The policy that a browser's output blames for its refusal to start.
pub fn named_in(output: &str) -> Option<Failure> {
    let refusal = output.lines().find(|line| line.contains("disallowed by the system admin"))?;
    Some(match refusal.contains("Headless") {
        true => blocked("HeadlessMode", "forbids a browser without a window", "Add --headed"),
        false => no_remote_debugging(),
    })
}

#[cfg(not(any(windows, target_os = "macos")))]
fn read([folder, ..]: &[&str; 3]) -> Map<String, Value> {
    let entries = std::fs::read_dir(Path::new(folder).join("policies/managed")).into_iter().flatten().flatten();
    let files: std::collections::BTreeSet<_> = entries.map(|entry| entry.path()).collect();
    let read = |file| serde_json::from_str::<Map<_, _>>(&surefoot_base::files::read_text(file).ok()?).ok();
    files.iter().filter_map(|file| read(file)).flatten().collect()
}

/// The machine's policies come last, and so override the user's. A list is a key with numbered values.
#[cfg(windows)]
fn read([_, key, _]: &[&str; 3]) -> Map<String, Value> {
    use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};
    let values = |key: &Key| -> Vec<(String, Value)> {
        let plain = |value: windows_registry::Value| match u32::try_from(value.clone()) {
            Ok(number) => number.into(),
            Err(_) => String::try_from(value).ok().into(),
        };
        key.values().into_iter().flatten().map(|(name, value)| (name, plain(value))).collect()
    };
    let mut policies = Map::new();
    for key in [CURRENT_USER, LOCAL_MACHINE].iter().flat_map(|hive| hive.open(format!(r"Software\Policies\{key}"))) {
        policies.extend(values(&key));
        for (name, list) in
            key.keys().into_iter().flatten().filter_map(|name| Some((name.clone(), key.open(name).ok()?)))
        {
            policies.insert(name, values(&list).into_iter().map(|(_, entry)| entry).collect());
        }
    }
    policies
}

#[cfg(target_os = "macos")]
fn read([.., domain]: &[&str; 3]) -> Map<String, Value> {
    let read = |user: String| {
        let file = Path::new("/Library/Managed Preferences").join(user).join(format!("{domain}.plist"));
        let mut convert = std::process::Command::new("/usr/bin/plutil");
        let output = file.exists().then(|| convert.args(["-convert", "json", "-o", "-"]).arg(&file).output())?.ok()?;
        serde_json::from_slice::<Map<_, _>>(&output.stdout).ok()
    };
    [String::new(), std::env::var("USER").unwrap_or_default()].into_iter().filter_map(read).flatten().collect()
}
