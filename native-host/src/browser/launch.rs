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
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::connection::{BrowserError, Connection};
use super::pipe;
use super::tabs::{Group, Scope, Tabs};
use crate::outcome::Failure;
use crate::scratch::{Scratch, Use};

const PATIENCE: Duration = Duration::from_secs(60);
const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
/// Chromium makes a socket in its temporary folder, and the whole path of that may have about 100 bytes.
const LONGEST_TEMPORARY_PATH: usize = 56;
const TIME_TO_QUIT: Duration = Duration::from_secs(5);

/// No network traffic but the test's, and no throttling or prompts that would make runs differ.
const FLAGS: [&str; 24] = [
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
    // Builds without Google's brand try out every experiment otherwise, and are slower for it.
    "--disable-field-trial-config",
    // The address bar's popups and the spare renderer would cost every fresh context three more processes.
    "--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,PaintHolding,HttpsUpgrades,\
        WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,RenderDocument",
    // A screenshot then waits for one frame fewer.
    "--enable-features=CDPScreenshotNewSurface",
    "--force-color-profile=srgb",
    "--password-store=basic",
    "--use-mock-keychain",
];

#[derive(Clone)]
pub struct LaunchOptions {
    /// Found on the machine if not given.
    pub program: Option<PathBuf>,
    pub headed: bool,
}

pub struct Browser {
    connection: Connection,
    program: PathBuf,
    child: Child,
    /// All that it writes is in the profile, so it need not be given time to tidy up.
    leaves_nothing: bool,
    // Declared last, so that it is removed after the browser has been ended.
    profile: Scratch,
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
        let mut profile = Scratch::new(Use::Profile).map_err(|error| {
            Failure::environment(format!(
                "The browser's profile cannot be made in {}: {error}.",
                std::env::temp_dir().display()
            ))
            .with_remedy("Make room there, or name another folder in TMPDIR (on Windows, TMP).")
        })?;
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
            name.starts_with("SUREFOOT_")
                || name.starts_with("AWS_")
                || name.ends_with("_API_KEY")
                || name == "PGPASSWORD"
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_private)) {
            command.env_remove(name);
        }
        let leaves_nothing = cfg!(target_os = "linux") && profile.path().as_os_str().len() <= LONGEST_TEMPORARY_PATH;
        command.envs(leaves_nothing.then(|| ("TMPDIR", profile.path()))).kill_on_drop(true);
        let (child, connection) = pipe::spawn(command).map_err(|error| cannot_start(format!("{error}.")))?;
        profile.belongs_to(child.id());

        let browser = Browser { connection, program: program.clone(), child, leaves_nothing, profile };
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
        let _ = self.connection.call(&None, DisposeBrowserContextParams::new(context), TIME_TO_QUIT).await;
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

    /// False if it has ended or is frozen.
    pub async fn is_alive(&self) -> bool {
        self.connection.call(&None, GetVersionParams::default(), TIME_TO_ANSWER).await.is_ok()
    }

    /// Whether it has ended in another way than by being closed.
    pub async fn has_crashed(&mut self) -> bool {
        !self.is_alive().await
            && !timeout(TIME_TO_QUIT, self.child.wait()).await.is_ok_and(|end| end.is_ok_and(|it| it.success()))
    }

    /// Ends the browser and removes its profile.
    pub async fn close(mut self) {
        if !self.leaves_nothing {
            self.connection.tell(&None, CloseParams::default());
            let _ = timeout(TIME_TO_QUIT, self.child.wait()).await;
        }
        let _ = self.child.start_kill();
        let Browser { profile, mut child, .. } = self;
        let _ = tokio::task::spawn_blocking(|| drop(profile)).await;
        let _ = child.wait().await;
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
