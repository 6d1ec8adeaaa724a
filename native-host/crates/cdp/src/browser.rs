//! Starting and ending a browser.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use surefoot_base::outcome::Failure;
use surefoot_base::scratch::{Scratch, Use};
use surefoot_driver::{Browser, BrowserDriver, BrowserError, LaunchOptions, Tabs};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use crate::connection::{Connection, text};
use crate::context::{Context, Scope};
use crate::context_driver::tabs_of;
use crate::find_browser::find_browser;
use crate::pipe;

const TIMEOUT: Duration = Duration::from_secs(60);
const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
/// Chromium makes a socket in its temporary folder, and the whole path of that may have about 100 bytes.
const LONGEST_TEMPORARY_PATH: usize = 56;
const TIME_TO_QUIT: Duration = Duration::from_secs(5);

/// These turn off the browser's own network traffic, and the throttling and prompts that would make runs differ.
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
    // Without this, builds that are not Google's turn on every experiment, which makes them slower.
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

struct Chromium {
    connection: Connection,
    program: PathBuf,
    child: Child,
    /// All its temporary files are inside the profile, so it can be killed without being asked to quit.
    leaves_nothing: bool,
    // Declared last, so that it is removed after the browser has been ended.
    profile: Scratch,
}

pub async fn launch(options: &LaunchOptions) -> Result<Browser, Failure> {
    let program = find_browser(options.program.as_deref())?;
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
    for name in surefoot_base::secrets::private_variables() {
        command.env_remove(name);
    }
    let leaves_nothing = cfg!(target_os = "linux") && profile.path().as_os_str().len() <= LONGEST_TEMPORARY_PATH;
    command.envs(leaves_nothing.then(|| ("TMPDIR", profile.path()))).kill_on_drop(true);
    let (child, connection) = pipe::spawn(command).map_err(|error| cannot_start(format!("{error}.")))?;
    profile.belongs_to(child.id());

    let browser = Chromium { connection, program: program.clone(), child, leaves_nothing, profile };
    if let Err(error) = browser.version().await {
        let said = fs::read_to_string(&log).unwrap_or_default();
        let last_line = said.lines().rev().find(|line| !line.trim().is_empty()).map(str::to_owned);
        Browser::new(browser).close().await;
        return Err(cannot_start(last_line.unwrap_or_else(|| error.to_string())));
    }
    // Each new tab is held back until it is set up, so that nothing of its first page is missed.
    let pages = json!([{ "type": "page" }]);
    let params = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": pages });
    browser.call("Target.setAutoAttach", params).await?;
    tracing::info!(program = %program.display(), headed = options.headed, "the browser has started");
    Ok(Browser::new(browser))
}

impl Chromium {
    async fn call(&self, method: &'static str, params: Value) -> Result<Value, BrowserError> {
        self.connection.call(&None, method, params, TIMEOUT).await
    }

    async fn open_tabs(&self, scope: Scope, first_tab: Value) -> Result<Tabs, BrowserError> {
        let context = Context::new(self.connection.clone(), scope);
        let first = context.create_tab(first_tab).await?;
        Ok(tabs_of(context, first))
    }
}

#[async_trait]
impl BrowserDriver for Chromium {
    fn program(&self) -> &Path {
        &self.program
    }

    async fn version(&self) -> Result<String, BrowserError> {
        Ok(text(&self.call("Browser.getVersion", json!({})).await?["product"]))
    }

    async fn open_context(&self) -> Result<Tabs, BrowserError> {
        let id = text(&self.call("Target.createBrowserContext", json!({})).await?["browserContextId"]);
        // A download must not land in the user's own folder.
        let downloads = self.profile.path().join("downloads").join(&id);
        let behavior = json!({
            "behavior": "allowAndName",
            "browserContextId": id,
            "downloadPath": downloads.to_string_lossy(),
            "eventsEnabled": true,
        });
        self.call("Browser.setDownloadBehavior", behavior).await?;
        // Chrome lets a page copy on a click, but the headless shell does so only when told.
        let may_copy =
            json!({ "permission": { "name": "clipboard-write" }, "setting": "granted", "browserContextId": id });
        self.call("Browser.setPermission", may_copy).await?;
        self.open_tabs(Scope::Isolated { id, downloads }, json!({})).await
    }

    async fn open_window(&self) -> Result<Tabs, BrowserError> {
        self.call("Browser.setDownloadBehavior", json!({ "behavior": "default", "eventsEnabled": true })).await?;
        self.open_tabs(Scope::Browser, json!({ "newWindow": true, "width": 1280, "height": 860 })).await
    }

    async fn is_alive(&self) -> bool {
        self.connection.call(&None, "Browser.getVersion", json!({}), TIME_TO_ANSWER).await.is_ok()
    }

    async fn has_crashed(&mut self) -> bool {
        !self.is_alive().await
            && !timeout(TIME_TO_QUIT, self.child.wait()).await.is_ok_and(|end| end.is_ok_and(|it| it.success()))
    }

    async fn close(self: Box<Self>) {
        let Chromium { connection, profile, mut child, leaves_nothing, .. } = *self;
        if !leaves_nothing {
            connection.notify(&None, "Browser.close", json!({}));
            let _ = timeout(TIME_TO_QUIT, child.wait()).await;
        }
        let _ = child.start_kill();
        let _ = tokio::task::spawn_blocking(|| drop(profile)).await;
        let _ = child.wait().await;
    }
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
