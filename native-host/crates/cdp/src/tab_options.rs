//! What all the tabs of one run share: the emulation, the handlers for dialogs and requests, and the log.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::flow::DialogKind;
use surefoot_driver::support::rules::Rules;
use surefoot_driver::{Capabilities, Emulation, OpenDialog};

use crate::connection::{Connection, Session, text};
use crate::log::Log;

#[derive(Default)]
pub struct TabOptions {
    pub rules: Rules,
    /// What the browser calls itself unless the emulation says otherwise. `None` keeps its own name.
    pub user_agent: Option<String>,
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

    /// Each session has its own emulation, so cross-origin frames need this too.
    pub fn emulate(&self, connection: &Connection, session: &Session) {
        let Emulation { locale, timezone, color_scheme, geolocation, .. } = lock(&self.rules.emulation).clone();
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
        let Emulation { locale, user_agent: chosen, .. } = lock(&self.rules.emulation).clone();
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
