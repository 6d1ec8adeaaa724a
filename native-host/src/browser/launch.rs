//! Finding, starting and ending a browser of our own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{
    CloseParams, GetVersionParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide::cdp::browser_protocol::target::{
    CreateBrowserContextParams, CreateTargetParams, DisposeBrowserContextParams, FilterEntry, SetAutoAttachParams,
    TargetFilter,
};
use chromiumoxide::detection::{DetectionOptions, default_executable};
use chromiumoxide::types::Command as CdpCommand;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::connection::{BrowserError, Connection};
use super::pipe;
use super::tabs::{Group, Scope, Tabs};
use crate::outcome::Failure;

const PATIENCE: Duration = Duration::from_secs(60);
const TIME_TO_QUIT: Duration = Duration::from_secs(5);

/// No network traffic but the test's, and no throttling or prompts that would make runs differ.
const FLAGS: [&str; 22] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-popup-blocking",
    "--disable-search-engine-choice-screen",
    "--disable-sync",
    // The address bar's popups would cost every fresh context two more processes.
    "--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,PaintHolding,HttpsUpgrades,\
        WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
    "--force-color-profile=srgb",
    "--password-store=basic",
    "--use-mock-keychain",
];

pub struct LaunchOptions {
    /// Found on the machine if not given.
    pub program: Option<PathBuf>,
    pub headed: bool,
}

pub struct Browser {
    connection: Connection,
    program: PathBuf,
    child: Child,
    // Declared last, so that it is removed after the browser has been ended.
    profile: TempDir,
}

impl Browser {
    pub async fn launch(options: &LaunchOptions) -> Result<Browser, Failure> {
        let program = find_program(options.program.as_deref())?;
        let has_screen = ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .any(|name| std::env::var_os(name).is_some_and(|screen| !screen.is_empty()));
        let cannot_start = |why: String| {
            Failure::environment(format!("The browser {} did not start: {why}", program.display())).with_remedy(
                match options.headed && cfg!(target_os = "linux") && !has_screen {
                    true => "There is no screen. Run this on a desktop, or under xvfb-run.",
                    false => "Check that it starts by hand and that policy allows remote debugging, or name another in SUREFOOT_BROWSER.",
                },
            )
        };
        let profile = tempfile::Builder::new()
            .prefix("surefoot-profile-")
            .tempdir()
            .map_err(|error| cannot_start(error.to_string()))?;
        let log = profile.path().join("browser.log");

        let mut command = Command::new(&program);
        let mut profile_flag = std::ffi::OsString::from("--user-data-dir=");
        profile_flag.push(profile.path());
        command
            .args(FLAGS)
            .arg(profile_flag)
            .args((!options.headed).then_some("--headless"))
            .args(is_root().then_some("--no-sandbox"));
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&log).map_or_else(|_| Stdio::null(), Stdio::from));
        // The browser has no use for secrets or keys, and what it runs must not see them.
        let is_private = |name: &str| {
            name.starts_with("SUREFOOT_") || name.starts_with("AWS_") || name.ends_with("_API_KEY") || name == "PGPASSWORD"
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_private)) {
            command.env_remove(name);
        }
        command.kill_on_drop(true);
        let (child, connection) = pipe::spawn(command).map_err(|error| cannot_start(format!("{error}.")))?;

        let browser = Browser { connection, program: program.clone(), child, profile };
        if let Err(error) = browser.version().await {
            let said = fs::read_to_string(&log).unwrap_or_default();
            let last_words = said.lines().rev().find(|line| !line.trim().is_empty()).map(str::to_owned);
            browser.close().await;
            return Err(cannot_start(last_words.unwrap_or_else(|| error.to_string())));
        }
        // Each new tab is held back until it is set up, so that nothing of its first page is missed.
        let pages = TargetFilter::new([FilterEntry { r#type: Some("page".to_owned()), exclude: None }]);
        browser
            .call(SetAutoAttachParams {
                flatten: Some(true),
                filter: Some(pages),
                ..SetAutoAttachParams::new(true, true)
            })
            .await?;
        Ok(browser)
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Such as `Chrome/156.0.8078.159`.
    pub async fn version(&self) -> Result<String, BrowserError> {
        Ok(self.call(GetVersionParams::default()).await?.product)
    }

    /// Runs `work` in tabs that share no cookies or storage with any others.
    pub async fn with_fresh_tabs<T>(&self, work: impl AsyncFnOnce(&Tabs) -> T) -> Result<T, BrowserError> {
        let context = self.call(CreateBrowserContextParams::default()).await?.browser_context_id;
        // A download must not land in the user's own folder.
        let downloads = self.profile.path().join("downloads").join(context.inner());
        self.call(SetDownloadBehaviorParams {
            browser_context_id: Some(context.clone()),
            download_path: Some(downloads.to_string_lossy().into_owned()),
            events_enabled: Some(true),
            ..SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::AllowAndName)
        })
        .await?;
        let group = Group::new(
            self.connection.clone(),
            Scope::Context { id: context.inner().clone(), downloads: downloads.clone() },
        );
        let outcome = work(&Tabs::start(group, CreateTargetParams::new("about:blank")).await?).await;
        // The work is done, so a browser that has gone by now changes nothing.
        let _ = self.call(DisposeBrowserContextParams::new(context)).await;
        let _ = tokio::fs::remove_dir_all(downloads).await;
        Ok(outcome)
    }

    /// Opens a window for a person to use.
    pub async fn open_window(&self) -> Result<Tabs, BrowserError> {
        let as_usual = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Default);
        self.call(SetDownloadBehaviorParams { events_enabled: Some(true), ..as_usual }).await?;
        let window = CreateTargetParams {
            new_window: Some(true),
            width: Some(1280),
            height: Some(860),
            ..CreateTargetParams::new("about:blank")
        };
        Tabs::start(Group::new(self.connection.clone(), Scope::Browser), window).await
    }

    /// Ends the browser and removes its profile.
    pub async fn close(mut self) {
        self.connection.tell(&None, CloseParams::default());
        let group = self.child.id();
        let _ = tokio::time::timeout(TIME_TO_QUIT, self.child.wait()).await;
        // Its helpers can outlive it, and would write to the profile as it is being removed.
        end_group(group);
        let _ = self.child.kill().await;
        for _ in 0..20 {
            if fs::remove_dir_all(self.profile.path()).is_ok() {
                break;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn call<C: CdpCommand>(&self, command: C) -> Result<C::Response, BrowserError> {
        self.connection.call(&None, command, PATIENCE).await
    }
}

fn find_program(chosen: Option<&Path>) -> Result<PathBuf, Failure> {
    let remedy =
        "Install Chrome, Chromium or Edge, or give its path in SUREFOOT_BROWSER or as `browser` in surefoot.toml.";
    match chosen {
        Some(program) => which::which(program).map_err(|_| format!("The browser {} was not found.", program.display())),
        None => default_executable(DetectionOptions { msedge: true, unstable: false })
            .map_err(|_| "No browser was found.".to_owned()),
    }
    .map_err(|message| Failure::environment(message).with_remedy(remedy))
}

/// Chromium refuses to run its sandbox as root. Everyone else keeps it.
#[cfg(unix)]
fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}

#[cfg(unix)]
fn end_group(leader: Option<u32>) {
    if let Some(group) = leader.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}

#[cfg(not(unix))]
fn end_group(_: Option<u32>) {}
