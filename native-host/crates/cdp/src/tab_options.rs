//! What all the tabs of one run share: the emulation, the handlers for dialogs and requests, and the log.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use surefoot_base::files::real_path;
use surefoot_base::threads::lock;
use surefoot_core::flow::DialogKind;
use surefoot_driver::access::Credentials;
use surefoot_driver::{
    BrowserError, Capabilities, DialogAnswer, DialogHandler, Emulation, Held, HeldRequest, OpenDialog,
};
use tokio::sync::mpsc::UnboundedSender;

use crate::connection::{Connection, Session, text};
use crate::log::Log;

#[derive(Default)]
pub struct TabOptions {
    pub emulation: Mutex<Emulation>,
    /// What the browser calls itself unless the emulation says otherwise. `None` keeps its own name.
    pub user_agent: Option<String>,
    pub proxy_credentials: Vec<Credentials>,
    /// Each request that was answered with credentials, and the origin that asked.
    pub challenges: Mutex<HashSet<(String, String)>>,
    /// Without one, dialogs are left to the person at the browser.
    pub dialog_handler: Mutex<Option<DialogHandler>>,
    /// Present while dialogs and requests are paused for someone to decide on.
    pub holder: Mutex<Option<UnboundedSender<Held>>>,
    /// Present while a step's requests are compared with the recorded ones before they leave.
    pub request_holder: Mutex<Option<UnboundedSender<HeldRequest>>>,
    /// During a run, the only folders whose files a tab may show.
    pub folders: Mutex<Option<Vec<PathBuf>>>,
    /// A tab has opened a `file:` page. Only such a page can request local files, so only then are they intercepted.
    pub shows_files: AtomicBool,
    /// Present during a run.
    pub log: Mutex<Option<Log>>,
    /// The tabs are the user's own, and are reached through the extension.
    pub is_relayed: bool,
    /// A person works in the tabs, and is being recorded.
    pub is_recorded: AtomicBool,
    /// The extension may not use the debugger, and answers the commands with a content script.
    pub uses_content_script: AtomicBool,
}

impl TabOptions {
    pub fn uses_content_script(&self) -> bool {
        self.uses_content_script.load(Ordering::Relaxed)
    }

    pub fn capabilities(&self) -> Capabilities {
        if self.uses_content_script() { Capabilities::NONE } else { Capabilities::ALL }
    }

    /// Fails for a local file outside the allowed folders.
    pub fn check_address(&self, address: &str) -> Result<(), BrowserError> {
        let Some(url) = url::Url::parse(address).ok().filter(|url| url.scheme() == "file") else { return Ok(()) };
        let file = url.to_file_path().map(|file| real_path(&file));
        let holds_it = |folder: &PathBuf| file.as_ref().is_ok_and(|file| file.starts_with(folder));
        let is_allowed = lock(&self.folders).as_ref().is_none_or(|folders| folders.iter().any(holds_it));
        is_allowed.then_some(()).ok_or_else(|| BrowserError::Outside(address.to_owned()))
    }

    /// Each session has its own emulation, so cross-origin frames need this too.
    pub fn emulate(&self, connection: &Connection, session: &Session) {
        let Emulation { locale, timezone, color_scheme, geolocation, .. } = lock(&self.emulation).clone();
        let notify =
            |method, params: Option<Value>| params.into_iter().for_each(|it| connection.notify(session, method, it));
        notify("Emulation.setLocaleOverride", locale.map(|locale| json!({ "locale": locale })));
        notify("Emulation.setTimezoneOverride", timezone.map(|zone| json!({ "timezoneId": zone })));
        let feature = color_scheme.map(|scheme| json!({ "name": "prefers-color-scheme", "value": scheme }));
        notify("Emulation.setEmulatedMedia", feature.map(|feature| json!({ "features": [feature] })));
        let position =
            geolocation.map(|at| json!({ "latitude": at.latitude, "longitude": at.longitude, "accuracy": 1 }));
        notify("Emulation.setGeolocationOverride", position);
        self.emulate_user_agent(connection, session, "Emulation.setUserAgentOverride");
    }

    pub fn emulate_user_agent(&self, connection: &Connection, session: &Session, method: &'static str) {
        let Emulation { locale, user_agent: chosen, .. } = lock(&self.emulation).clone();
        // Without these, the browser would send no client hints, which a browser with a window always does.
        let hints = self.user_agent.as_ref().filter(|_| chosen.is_none()).map(|_| {
            let platform = if cfg!(windows) { "Windows" } else if cfg!(target_os = "macos") { "macOS" } else { "Linux" };
            let architecture = if cfg!(target_arch = "aarch64") { "arm" } else { "x86" };
            json!({ "platform": platform, "platformVersion": "", "architecture": architecture, "model": "", "mobile": false })
        });
        // An empty user agent keeps the browser's own.
        let name = chosen.or(self.user_agent.clone()).unwrap_or_default();
        if locale.is_some() || !name.is_empty() {
            connection.notify(
                session,
                method,
                json!({ "userAgent": name, "acceptLanguage": locale, "userAgentMetadata": hints }),
            );
        }
    }
}

/// Reads a `Page.javascriptDialogOpening` event.
pub fn read_dialog(params: &Value) -> OpenDialog {
    let kind = serde_json::from_value(params["type"].clone()).unwrap_or(DialogKind::Alert);
    OpenDialog { kind, message: text(&params["message"]), url: text(&params["url"]) }
}

pub fn answer_dialog(connection: &Connection, session: &Session, DialogAnswer { accept, text }: DialogAnswer) {
    connection.notify(session, "Page.handleJavaScriptDialog", json!({ "accept": accept, "promptText": text }));
}
