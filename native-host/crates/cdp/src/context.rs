//! Following which tabs and downloads belong to one run or recording.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_driver::support::opened::Opened;
use surefoot_driver::{BrowserError, Download};
use tokio::time::Instant;

use crate::connection::{Connection, Listener, Session, text};
use crate::policies;
use crate::tab::CdpTab;
use crate::tab_options::TabOptions;

const TIME_TO_OPEN: Duration = Duration::from_secs(60);

/// Called for a new tab, with its `TargetInfo`, while the browser still holds its first page back.
pub type OnOpen = Box<dyn Fn(&CdpTab, &Value) + Send>;

/// Which tabs belong together.
pub enum Scope {
    /// Those of one browser context, which is like a private window.
    Isolated { id: String, downloads: PathBuf },
    /// All the tabs of a browser that the host launched.
    Browser,
    /// All the tabs that the extension announces.
    Relayed,
}

pub struct Context {
    pub connection: Connection,
    /// The browser context's id, and the folder that its downloads go to. Both are `None` unless it is isolated.
    pub id: Option<String>,
    pub download_folder: Option<PathBuf>,
    pub on_open: Mutex<Option<OnOpen>>,
    pub opened: Opened<CdpTab>,
    pub options: Arc<TabOptions>,
}

impl Context {
    pub fn new(connection: Connection, scope: Scope, options: TabOptions) -> Arc<Context> {
        let (on_open, opened) = Default::default();
        let options = Arc::new(TabOptions { is_relayed: matches!(scope, Scope::Relayed), ..options });
        let (id, download_folder) = match scope {
            Scope::Isolated { id, downloads } => (Some(id), Some(downloads)),
            Scope::Browser | Scope::Relayed => (None, None),
        };
        let context = Arc::new(Context { connection, id, download_folder, on_open, opened, options });
        context.connection.listen(Arc::downgrade(&context) as Weak<dyn Listener>);
        context
    }

    pub fn tabs(&self) -> Vec<Arc<CdpTab>> {
        self.opened.tabs()
    }

    /// Opens an empty tab. `params` are further parameters of `Target.createTarget`.
    pub async fn create_tab(&self, mut params: Value) -> Result<Arc<CdpTab>, BrowserError> {
        (params["url"], params["browserContextId"]) = ("about:blank".into(), self.id.clone().into());
        let created = match self.connection.call(&None, "Target.createTarget", params, TIME_TO_OPEN).await {
            Err(BrowserError::Refused { message, .. })
                if message.contains("Failed to open") && self.tabs().is_empty() =>
            {
                return Err(BrowserError::Blocked(policies::no_new_tabs().into()));
            }
            other => other?,
        };
        let is_it = |tab: &&Arc<CdpTab>| created["targetId"] == *tab.target;
        let is_announced = self.options.is_relayed || self.tabs().iter().any(|tab| is_it(&tab));
        if !is_announced && self.is_forbidden(&text(&created["targetId"])).await {
            return Err(BrowserError::Blocked(policies::no_developer_tools().into()));
        }
        let tab =
            self.opened.wait(Instant::now() + TIME_TO_OPEN, |opened| opened.tabs.iter().find(is_it).cloned()).await;
        let tab = tab.ok_or(BrowserError::Unresponsive(TIME_TO_OPEN))?;
        tab.read_first_document().await.map(|()| tab)
    }

    /// Whether a policy keeps the driver from this tab.
    pub async fn is_forbidden(&self, target: &str) -> bool {
        let params = json!({ "targetId": target, "flatten": true });
        let reply = self.connection.call(&None, "Target.attachToTarget", params, TIME_TO_OPEN).await;
        matches!(reply, Err(BrowserError::Refused { message, .. }) if message == "Not allowed")
    }

    pub fn add_tab(&self, session: Session, target_info: &Value) -> Arc<CdpTab> {
        let target = text(&target_info["targetId"]);
        let tab = CdpTab::new(self.connection.clone(), session, target, Arc::clone(&self.options));
        if let Some(on_open) = &*lock(&self.on_open) {
            on_open(&tab, target_info);
        }
        self.opened.change(|opened| opened.tabs.push(Arc::clone(&tab)));
        tab
    }

    fn attached(&self, params: &Value) {
        let (target_info, session) = (&params["targetInfo"], params["sessionId"].as_str().map(str::to_owned));
        let is_foreign = self.id.as_ref().is_some_and(|own| target_info["browserContextId"] != **own);
        if target_info["type"] != "page" || is_foreign {
            return;
        }
        if !text(&target_info["url"]).starts_with("devtools:") {
            self.add_tab(session.clone(), target_info);
        }
        self.connection.notify(&session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    /// A launched browser reports each download twice: once for the page, and once for the whole browser.
    fn download_began(&self, params: &Value) {
        let (id, frame) = (text(&params["guid"]), text(&params["frameId"]));
        if self.options.rules.check_address(&text(&params["url"])).is_err() {
            return;
        }
        self.opened.change(|opened| {
            let is_ours = self.id.is_none() || opened.tabs.iter().any(|tab| tab.has_frame(&frame));
            if is_ours && opened.downloads.iter().all(|(known, _)| *known != id) {
                let name = text(&params["suggestedFilename"]);
                let file = self.download_folder.as_ref().map(|folder| folder.join(&id));
                opened.downloads.push((id, Download { name, is_complete: None, size: None, file }));
            }
        });
    }

    fn download_ended(&self, params: &Value) {
        self.opened.change(|opened| {
            for (_, download) in opened.downloads.iter_mut().filter(|(id, _)| params["guid"] == **id) {
                download.is_complete = Some(params["state"] == "completed");
                download.size = params["receivedBytes"].as_f64().map(|bytes| bytes as u64);
            }
        });
    }
}

impl Listener for Context {
    fn event(&self, session: &Session, method: &str, params: &Value) {
        match method {
            "Target.attachedToTarget" if session.is_none() => self.attached(params),
            "Page.downloadWillBegin" | "Browser.downloadWillBegin" => self.download_began(params),
            "Page.downloadProgress" | "Browser.downloadProgress" if params["state"] != "inProgress" => {
                self.download_ended(params)
            }
            _ => {}
        }
    }

    fn closed(&self) {}
}
