//! Starting and ending a browser.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::scratch::Scratch;
use surefoot_driver::access::Credentials;
use surefoot_driver::support::launch;
use surefoot_driver::support::rules::Rules;
use surefoot_driver::{Browser, BrowserDriver, BrowserError, LaunchOptions, Tabs};
use tokio::process::Child;
use tokio::time::timeout;

use crate::connection::{Connection, text};
use crate::context::{Context, Scope};
use crate::context_driver::tabs_of;
use crate::find_browser::find_browser;
use crate::policies::{self, Policies};
use crate::tab_options::TabOptions;
use crate::{flags, pipe};

const TIMEOUT: Duration = Duration::from_secs(60);
const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
/// Chromium makes a socket in its temporary folder, and the whole path of that may have about 100 bytes.
const LONGEST_TEMPORARY_PATH: usize = 56;
const TIME_TO_QUIT: Duration = Duration::from_secs(5);

struct Chromium {
    connection: Connection,
    program: PathBuf,
    child: Child,
    /// What it would call itself with a window, if it has none.
    user_agent: Option<String>,
    proxy_credentials: Vec<Credentials>,
    /// All its temporary files are inside the profile, so it can be killed without being asked to quit.
    leaves_nothing: bool,
    // Declared last, so that it is removed after the browser has been ended.
    profile: Scratch,
}

pub async fn launch(options: &LaunchOptions) -> Result<Browser, Failure> {
    let program = find_browser(options.program.as_deref())?;
    Policies::of(&program).obstacle().map_or(Ok(()), Err)?;
    let cannot_start = |why: String| launch::cannot_start(&program, options.headed, &why);
    let mut profile = launch::new_profile()?;
    let log = profile.path().join("browser.log");
    for (name, content) in flags::profile_files(&options.network) {
        files::write_atomically(&profile.path().join(name), content.to_string().as_bytes())?;
    }

    let mut command = launch::command(&program);
    let mut profile_flag = std::ffi::OsString::from("--user-data-dir=");
    profile_flag.push(profile.path());
    command
        .args(flags::FLAGS)
        .args(flags::for_network(&options.network))
        .arg(profile_flag)
        .args((!options.headed).then_some("--headless"))
        .args(is_root().then_some("--no-sandbox"));
    command.stderr(File::create(&log).map_or_else(|_| Stdio::null(), Stdio::from));
    let leaves_nothing = cfg!(target_os = "linux") && profile.path().as_os_str().len() <= LONGEST_TEMPORARY_PATH;
    command.envs(leaves_nothing.then(|| ("TMPDIR", profile.path())));
    let (child, connection) = pipe::spawn(command).map_err(|error| cannot_start(format!("{error}.")))?;
    profile.belongs_to(child.id());

    let (user_agent, proxy_credentials) = (None, options.network.proxy_credentials.clone());
    let mut browser = Chromium {
        connection,
        program: program.clone(),
        child,
        user_agent,
        proxy_credentials,
        leaves_nothing,
        profile,
    };
    // A browser that a policy forbids to be driven says so, and then runs on without answering.
    let output = || fs::read_to_string(&log).unwrap_or_default();
    let forbidden = async {
        loop {
            tokio::time::sleep(Duration::from_millis(250)).await;
            if let Some(failure) = policies::named_in(&output()) {
                return failure;
            }
        }
    };
    let answer = tokio::select! {
        answer = browser.call("Browser.getVersion", json!({})) => answer.map_err(|error| {
            let output = output();
            let last_line = output.lines().rev().find(|line| !line.trim().is_empty()).map(str::to_owned);
            policies::named_in(&output).unwrap_or_else(|| cannot_start(last_line.unwrap_or_else(|| error.to_string())))
        }),
        failure = forbidden => Err(failure),
    };
    let user_agent = match answer {
        Ok(version) => text(&version["userAgent"]),
        Err(failure) => {
            browser.leaves_nothing = true;
            Browser::new(browser).close().await;
            return Err(failure);
        }
    };
    browser.user_agent = user_agent.contains("HeadlessChrome").then(|| user_agent.replace("HeadlessChrome", "Chrome"));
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
        let (user_agent, rules) = (self.user_agent.clone(), Rules::new(self.proxy_credentials.clone()));
        let options = TabOptions { user_agent, rules, ..TabOptions::default() };
        let context = Context::new(self.connection.clone(), scope, options);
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
        // Chrome lets a page copy on a click, but the headless shell does so only when told.
        let may_copy =
            json!({ "permission": { "name": "clipboard-write" }, "setting": "granted", "browserContextId": id });
        let (_, _, tabs) = tokio::try_join!(
            self.call("Browser.setDownloadBehavior", behavior),
            self.call("Browser.setPermission", may_copy),
            self.open_tabs(Scope::Isolated { id, downloads }, json!({})),
        )?;
        Ok(tabs)
    }

    async fn open_window(&self) -> Result<Tabs, BrowserError> {
        self.call("Browser.setDownloadBehavior", json!({ "behavior": "default", "eventsEnabled": true })).await?;
        let tabs = self.open_tabs(Scope::Browser, json!({ "newWindow": true, "width": 1280, "height": 860 })).await?;
        // This window has the profile's cookies and passwords, and a launcher script or a policy can swap the profile.
        let entries = fs::read_dir(self.profile.path().join("Default")).into_iter().flatten().flatten();
        if entries.filter(|entry| entry.file_name() != "Preferences").count() == 0 {
            let failure = Failure::environment("The browser opened another profile than the empty one that it was given.")
                .with_remedy("Look for the policy UserDataDir, or a --user-data-dir in its launcher. Or name another browser in SUREFOOT_BROWSER.");
            return Err(BrowserError::Blocked(failure.into()));
        }
        Ok(tabs)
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
