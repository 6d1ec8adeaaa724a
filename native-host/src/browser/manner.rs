//! What all the tabs of one run have in common: what pages are told of the machine, and who answers their dialogs.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use chromiumoxide::cdp::browser_protocol::emulation;
use serde_json::Value;
use surefoot_core::flow::{DialogKind, Viewport};
use tokio::sync::mpsc::UnboundedSender;

use super::connection::{BrowserError, Connection, Session};
use super::hold::Held;
use super::log::Log;
use crate::threads::lock;

/// What is left out stays as the browser has it.
#[derive(Clone, Debug, Default)]
pub struct Emulation {
    pub viewport: Option<Viewport>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
}

/// One of the browser's own dialogs.
#[derive(Clone, Debug)]
pub struct Question {
    pub kind: DialogKind,
    pub message: String,
    /// The address of the document that asks.
    pub url: String,
}

pub struct Answer {
    pub accept: bool,
    /// Without one, a prompt keeps the text that it offers.
    pub text: Option<String>,
}

pub(super) type Answerer = Box<dyn Fn(Question) -> Answer + Send>;

#[derive(Default)]
pub(super) struct Manner {
    pub emulation: Mutex<Emulation>,
    /// Without one, dialogs are left to the person at the browser.
    pub answerer: Mutex<Option<Answerer>>,
    /// Present while dialogs and requests are held back for someone to decide on.
    pub holder: Mutex<Option<UnboundedSender<Held>>>,
    /// During a run, the only folders whose files a tab may show.
    pub folders: Mutex<Option<Vec<PathBuf>>>,
    /// A tab has opened a local page. Only such a page can ask for local files.
    pub shows_files: AtomicBool,
    /// Present during a run.
    pub log: Mutex<Option<Log>>,
    /// The tabs are the user's own, and are reached through the extension.
    pub is_relayed: bool,
    /// The extension gives input by script, because it may not use the debugger.
    pub is_synthetic: AtomicBool,
}

impl Manner {
    pub fn check_address(&self, address: &str) -> Result<(), BrowserError> {
        let Some(url) = url::Url::parse(address).ok().filter(|url| url.scheme() == "file") else { return Ok(()) };
        let file = url.to_file_path().map(|file| crate::files::real_path(&file));
        let holds_it = |folder: &PathBuf| file.as_ref().is_ok_and(|file| file.starts_with(folder));
        let is_allowed = lock(&self.folders).as_ref().is_none_or(|folders| folders.iter().any(holds_it));
        is_allowed.then_some(()).ok_or_else(|| BrowserError::Outside(address.to_owned()))
    }

    /// A frame in a process of its own has to be told separately.
    pub fn emulate_region(&self, connection: &Connection, session: &Session) {
        let Emulation { locale, timezone, .. } = lock(&self.emulation).clone();
        if locale.is_some() {
            connection.tell(session, emulation::SetLocaleOverrideParams { locale: locale.clone() });
            let own_agent = emulation::SetUserAgentOverrideParams::new("");
            connection.tell(session, emulation::SetUserAgentOverrideParams { accept_language: locale, ..own_agent });
        }
        if let Some(timezone) = timezone {
            connection.tell(session, emulation::SetTimezoneOverrideParams::new(timezone));
        }
    }
}

impl Question {
    /// Reads a `Page.javascriptDialogOpening` event.
    pub(super) fn of(params: &Value) -> Question {
        let kind = serde_json::from_value(params["type"].clone()).unwrap_or(DialogKind::Alert);
        let text = |name: &str| params[name].as_str().unwrap_or_default().to_owned();
        Question { kind, message: text("message"), url: text("url") }
    }
}
