//! Finding an installed Firefox.

use std::path::{Path, PathBuf};

use surefoot_base::files::real_path;
use surefoot_base::outcome::Failure;

/// Where installers put it without adding it to the PATH.
const INSTALLED: &[&str] = if cfg!(windows) {
    &[r"C:\Program Files\Mozilla Firefox\firefox.exe", r"C:\Program Files (x86)\Mozilla Firefox\firefox.exe"]
} else if cfg!(target_os = "macos") {
    &["/Applications/Firefox.app/Contents/MacOS/firefox"]
} else {
    &[]
};

/// Whether a name or a path in the settings stands for Firefox.
pub fn is_firefox(chosen: &Path) -> bool {
    let says_so =
        |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("firefox"));
    says_so(chosen) || which::which(chosen).is_ok_and(|program| says_so(&real_path(&program)))
}

/// The name `firefox` stands for any edition that is installed.
pub fn find_browser(chosen: &Path) -> Result<PathBuf, Failure> {
    let for_one_user = std::env::var_os("LOCALAPPDATA").map(|it| Path::new(&it).join(r"Mozilla Firefox\firefox.exe"));
    let usual = ["firefox", "firefox-esr"].iter().chain(INSTALLED).map(PathBuf::from).chain(for_one_user);
    let usual = usual.filter(|_| chosen.as_os_str().eq_ignore_ascii_case("firefox"));
    [chosen.to_owned()].into_iter().chain(usual).find_map(|program| which::which(program).ok()).ok_or_else(|| {
        Failure::environment(format!("The browser {} was not found.", chosen.display()))
            .with_remedy("Install Firefox, or give its path with --browser or as `browser` in surefoot.toml.")
    })
}
