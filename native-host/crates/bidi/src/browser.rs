//! Starting and ending Firefox.
//!
//! Firefox has no debugging pipe, only a port that every user of the machine can connect to. It allows one session,
//! though, and takes no command outside of it. Surefoot takes that session as soon as the port opens, which is before
//! Firefox has a window, and never gives it up. If someone else was quicker, Firefox is ended at once.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::scratch::Scratch;
use surefoot_driver::access::Network;
use surefoot_driver::support::connection::{Connection, text};
use surefoot_driver::support::launch;
use surefoot_driver::support::requests::LONGEST_BODY;
use surefoot_driver::{Browser, BrowserDriver, BrowserError, LaunchOptions, Tabs};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStderr};
use tokio::time::timeout;

use crate::context::{Context, DEFAULT_CONTEXT};
use crate::context_driver::tabs_of;
use crate::{preferences, socket};

const TIMEOUT: Duration = Duration::from_secs(60);
const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
const TIME_TO_QUIT: Duration = Duration::from_secs(5);
/// The ESR that the driver is tested with. The one before it cannot give a request's body.
const OLDEST_VERSION: u32 = 153;
const EVENTS: [&str; 5] = ["browsingContext", "network", "log", "script.message", "input.fileDialogOpened"];

struct Firefox {
    connection: Connection,
    program: PathBuf,
    version: String,
    network: Network,
    process: Process,
}

struct Process {
    child: Child,
    // Declared last, so that it is removed after the browser has been ended.
    profile: Scratch,
}

/// `program` is what [`crate::find_browser`] has found.
pub async fn launch(program: PathBuf, options: &LaunchOptions) -> Result<Browser, Failure> {
    let cannot_start = |why: String| launch::cannot_start(&program, options.headed, &why);
    let mut process = spawn(&program, options)?;
    let output = process.child.stderr.take().ok_or_else(|| cannot_start("its output cannot be read.".to_owned()))?;
    let silent = |_| Err("it opened no port. The policy DisableDeveloperTools keeps it from that.".to_owned());
    let address = timeout(TIMEOUT, read_address(output)).await.unwrap_or_else(silent).map_err(cannot_start)?;
    let connection = socket::connect(&address).await.map_err(|error| cannot_start(format!("{error}.")))?;
    let wanted = json!({
        "acceptInsecureCerts": options.network.ignores_https_errors,
        "unhandledPromptBehavior": { "default": "ignore", "beforeUnload": "ignore", "file": "ignore" },
    });
    let session = connection.call(&None, "session.new", json!({ "capabilities": { "alwaysMatch": wanted } }), TIMEOUT);
    let session = session.await.map_err(|error| match error.to_string() {
        said if said.contains("active sessions") => {
            Failure::environment("Another program connected to Firefox first, so Firefox was ended.")
                .with_remedy("Run it again. If that keeps happening, tell the machine's administrator.")
        }
        said => cannot_start(said),
    })?;
    let version = text(&session["capabilities"]["browserVersion"]);
    if version.split('.').next().and_then(|major| major.parse().ok()) < Some(OLDEST_VERSION) {
        return Err(Failure::environment(format!("{} is Firefox {version}, which is too old.", program.display()))
            .with_remedy(format!("Install Firefox {OLDEST_VERSION} or later.")));
    }
    let browser = Firefox { connection, program, version, network: options.network.clone(), process };
    let bodies = json!({ "dataTypes": ["request", "response"], "maxEncodedDataSize": LONGEST_BODY });
    tokio::try_join!(
        browser.call("session.subscribe", json!({ "events": EVENTS })),
        browser.call("network.addDataCollector", bodies),
        browser.call("network.addIntercept", json!({ "phases": ["authRequired"] })),
    )?;
    tracing::info!(program = %browser.program.display(), headed = options.headed, "the browser has started");
    Ok(Browser::new(browser))
}

fn spawn(program: &Path, options: &LaunchOptions) -> Result<Process, Failure> {
    let mut profile = launch::new_profile()?;
    files::write_atomically(&profile.path().join("user.js"), preferences::user_js(options).as_bytes())?;
    let mut command = launch::command(program);
    command.args(["--no-remote", "--remote-debugging-port", "0", "--profile"]).arg(profile.path());
    // On Windows the program is a launcher, which would else end at once and leave the browser behind.
    command.args((!options.headed).then_some("--headless")).args(cfg!(windows).then_some("--wait-for-browser"));
    // Without the first, Firefox would ignore the preference that keeps it from its settings server.
    command.env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1").env("MOZ_CRASHREPORTER_DISABLE", "1");
    command.env_remove("MOZ_REMOTE_ALLOW_SYSTEM_ACCESS").env_remove("MOZ_MARIONETTE");
    // Firefox is killed and not asked to quit, so its temporary files must go with the profile.
    command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, profile.path())));
    let _turn = surefoot_base::program::starting();
    let child = command.stderr(Stdio::piped()).spawn();
    let child = child.map_err(|error| launch::cannot_start(program, options.headed, &format!("{error}.")))?;
    profile.belongs_to(child.id());
    Ok(Process { child, profile })
}

/// Only Firefox itself can write to its output, so no other program can pose as it. The error is its last line.
async fn read_address(output: ChildStderr) -> Result<String, String> {
    let (mut lines, mut last) = (BufReader::new(output).split(b'\n'), "it ended at once.".to_owned());
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line).trim().to_owned();
        if let Some(address) = line.strip_prefix("WebDriver BiDi listening on ws://") {
            // Firefox would stop once the pipe is full.
            tokio::spawn(async move { while let Ok(Some(_)) = lines.next_segment().await {} });
            return Ok(address.to_owned());
        }
        last = if line.is_empty() { last } else { line };
    }
    Err(last)
}

impl Firefox {
    async fn call(&self, method: &'static str, params: Value) -> Result<Value, BrowserError> {
        self.connection.call(&None, method, params, TIMEOUT).await
    }

    fn context(&self, id: String) -> std::sync::Arc<Context> {
        let downloads = self.process.profile.path().join("downloads").join(&id);
        Context::new(self.connection.clone(), id, downloads, self.network.clone())
    }
}

#[async_trait]
impl BrowserDriver for Firefox {
    fn program(&self) -> &Path {
        &self.program
    }

    async fn version(&self) -> Result<String, BrowserError> {
        Ok(format!("Firefox/{}", self.version))
    }

    /// Only one of its windows has the focus, and a field in another would miss its `focus` and `blur` events.
    fn serves_parallel_runs(&self) -> bool {
        false
    }

    async fn open_context(&self) -> Result<Tabs, BrowserError> {
        let prompts = json!({ "default": "ignore", "beforeUnload": "ignore", "file": "dismiss" });
        let created = self.call("browser.createUserContext", json!({ "unhandledPromptBehavior": prompts })).await?;
        let context = self.context(text(&created["userContext"]));
        context.keep_downloads().await?;
        let first = context.create_tab("window").await?;
        Ok(tabs_of(context, first))
    }

    /// Firefox has opened one window by itself.
    async fn open_window(&self) -> Result<Tabs, BrowserError> {
        let context = self.context(DEFAULT_CONTEXT.to_owned());
        let tree = self.call("browsingContext.getTree", json!({ "maxDepth": 0 })).await?;
        let own = tree["contexts"].as_array().into_iter().flatten().find(|it| it["userContext"] == DEFAULT_CONTEXT);
        let first = match own {
            Some(info) => context.add_tab(info),
            None => context.create_tab("window").await?,
        };
        Ok(tabs_of(context, first))
    }

    async fn is_alive(&self) -> bool {
        self.connection.call(&None, "session.status", json!({}), TIME_TO_ANSWER).await.is_ok()
    }

    async fn has_crashed(&mut self) -> bool {
        !self.is_alive().await
            && !timeout(TIME_TO_QUIT, self.process.child.wait()).await.is_ok_and(|it| it.is_ok_and(|it| it.success()))
    }

    /// Asked to quit, Firefox would end the session first, and so free the port for someone else.
    async fn close(self: Box<Self>) {
        let Process { mut child, profile } = self.process;
        let _ = child.start_kill();
        let _ = tokio::task::spawn_blocking(|| drop(profile)).await;
        let _ = child.wait().await;
    }
}
