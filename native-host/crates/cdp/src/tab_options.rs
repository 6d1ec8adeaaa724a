//! What all the tabs of one run share: the emulation, the handlers for dialogs and requests, and the log.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use surefoot_base::files::real_path;
use surefoot_base::threads::lock;
use surefoot_core::flow::DialogKind;
use surefoot_driver::{
    BrowserError, Capabilities, DialogAnswer, DialogHandler, Emulation, Held, HeldRequest, OpenDialog,
};
use tokio::sync::mpsc::UnboundedSender;

use crate::connection::{Connection, Session, text};
use crate::log::Log;

#[derive(Default)]
pub struct TabOptions {
    pub emulation: Mutex<Emulation>,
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

    /// Sets the locale and the time zone. Each session has its own, so cross-origin frames need this too.
    pub fn emulate_region(&self, connection: &Connection, session: &Session) {
        let Emulation { locale, timezone, .. } = lock(&self.emulation).clone();
        if let Some(locale) = locale {
            connection.notify(session, "Emulation.setLocaleOverride", json!({ "locale": locale }));
            // An empty user agent keeps the browser's own.
            let language = json!({ "userAgent": "", "acceptLanguage": locale });
            connection.notify(session, "Emulation.setUserAgentOverride", language);
        }
        if let Some(timezone) = timezone {
            connection.notify(session, "Emulation.setTimezoneOverride", json!({ "timezoneId": timezone }));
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
