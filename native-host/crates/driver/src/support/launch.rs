//! What is the same in starting any browser.

use std::path::Path;
use std::process::Stdio;

use surefoot_base::outcome::Failure;
use surefoot_base::scratch::{Scratch, Use};
use surefoot_base::secrets;
use surefoot_base::settings::proxies_in_environment;
use tokio::process::Command;

/// An empty folder for the browser's profile.
pub fn new_profile() -> Result<Scratch, Failure> {
    Scratch::new(Use::Profile).map_err(|error| {
        let folder = std::env::temp_dir();
        Failure::environment(format!("The browser's profile cannot be made in {}: {error}.", folder.display()))
            .with_remedy("Make room there, or name another folder in TMPDIR (on Windows, TMP).")
    })
}

/// A command whose environment holds no secret.
pub fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).stdout(Stdio::null()).kill_on_drop(true);
    for name in secrets::private_variables() {
        command.env_remove(name);
    }
    let with_a_user = proxies_in_environment().filter(|(_, proxy)| proxy.username.is_some());
    command.envs(with_a_user.map(|(name, proxy)| (name, proxy.server)));
    // The browser gets its own process group, so that Ctrl+C reaches only Surefoot, which then closes it properly.
    #[cfg(unix)]
    command.process_group(0);
    command
}

pub fn cannot_start(program: &Path, headed: bool, why: &str) -> Failure {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|screen| !screen.is_empty());
    let remedy = match headed && cfg!(target_os = "linux") && !["DISPLAY", "WAYLAND_DISPLAY"].iter().any(is_set) {
        true => "There is no screen. Run this on a desktop, or under xvfb-run.",
        false => {
            "Check that it starts by hand and that policy allows remote debugging, or name another in SUREFOOT_BROWSER."
        }
    };
    Failure::environment(format!("The browser {} did not start: {why}", program.display())).with_remedy(remedy)
}
