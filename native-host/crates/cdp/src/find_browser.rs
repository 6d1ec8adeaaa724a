//! Finding an installed Chrome, Chromium or Edge.

use std::path::{Path, PathBuf};

use surefoot_base::outcome::Failure;

use crate::policies::Policies;

/// Looked for on the PATH, in this order.
const NAMES: [&str; 8] = [
    "chrome",
    "chrome-browser",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "msedge",
    "microsoft-edge",
    "microsoft-edge-stable",
];

/// Where installers put a browser without adding it to the PATH.
const INSTALLED: &[&str] = if cfg!(windows) {
    &[r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe"]
} else if cfg!(target_os = "macos") {
    &[
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    ]
} else {
    &["/opt/chromium.org/chromium", "/opt/google/chrome/chrome"]
};

/// `chosen` is the name or the path in the settings.
pub fn find_browser(chosen: Option<&Path>) -> Result<PathBuf, Failure> {
    let remedy =
        "Install Chrome, Chromium or Edge, or give its path in SUREFOOT_BROWSER or as `browser` in surefoot.toml.";
    match chosen {
        Some(program) => by_name(program).ok_or_else(|| format!("The browser {} was not found.", program.display())),
        None => detect().ok_or_else(|| "No browser was found.".to_owned()),
    }
    .map_err(|message| Failure::environment(message).with_remedy(remedy))
}

/// The names `chrome`, `chromium` and `edge` stand for that browser wherever it is installed.
fn by_name(chosen: &Path) -> Option<PathBuf> {
    let brand = |program: &Path| {
        let path = program.to_string_lossy().to_lowercase();
        ["edge", "chromium", "chrome"].into_iter().find(|brand| path.contains(brand))
    };
    let is_it = |program: &PathBuf| brand(program).is_some_and(|brand| chosen.as_os_str().eq_ignore_ascii_case(brand));
    which::which(chosen).ok().or_else(|| installed().find(is_it))
}

fn installed() -> impl Iterator<Item = PathBuf> {
    let on_the_path = NAMES.iter().filter_map(|name| which::which(name).ok());
    on_the_path.chain(registered()).chain(INSTALLED.iter().map(PathBuf::from)).filter(|program| program.is_file())
}

/// Passes over a browser that a policy keeps from starting, if there is another.
fn detect() -> Option<PathBuf> {
    let named = std::env::var_os("CHROME").map(PathBuf::from);
    let mut all = named.filter(|program| program.is_file()).into_iter().chain(installed()).peekable();
    let first = all.peek().cloned();
    all.find(|program| Policies::of(program).obstacle().is_none()).or(first)
}

#[cfg(windows)]
fn registered() -> Option<PathBuf> {
    use windows_registry::{CURRENT_USER, LOCAL_MACHINE};
    let key = r"SOFTWARE\Microsoft\Windows\CurrentVersion\App Paths\chrome.exe";
    [LOCAL_MACHINE, CURRENT_USER].iter().find_map(|root| root.open(key).ok()?.get_string("").ok()).map(PathBuf::from)
}

#[cfg(not(windows))]
fn registered() -> Option<PathBuf> {
    None
}
