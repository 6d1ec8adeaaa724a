//! The tabs of one run or recording: the first one, and those that open from it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{emulation, target};
use chromiumoxide::cdp::js_protocol::runtime;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::connection::{BrowserError, Connection, Listener, Session};
use super::log::Log;
use super::manner::{Answer, Emulation, Manner, Question};
use super::tab::{Tab, enable_runtime};
use crate::threads::lock;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Tabs {
    pub(super) group: Arc<Group>,
    first: Tab,
}

#[derive(Clone, Debug)]
pub struct Download {
    id: String,
    /// The name that the page gave it.
    pub name: String,
    /// `None` while it is under way.
    pub is_complete: Option<bool>,
    /// In bytes, once it is complete.
    pub size: Option<u64>,
    /// Where it is kept, unless the user's own browser took it.
    pub file: Option<PathBuf>,
}

/// Called for a new tab while its page is still held back, with the browser's description of it.
pub(super) type OnOpen = Box<dyn Fn(&Tab, &Value) + Send>;

/// Which tabs belong together.
pub(super) enum Scope {
    Context {
        id: String,
        downloads: PathBuf,
    },
    /// All that a browser of our own has.
    Browser,
    /// All that the extension announces.
    Relayed,
}

pub(super) struct Group {
    pub connection: Connection,
    pub context: Option<String>,
    pub on_open: Mutex<Option<OnOpen>>,
    pub seen: watch::Sender<Seen>,
    pub manner: Arc<Manner>,
    download_folder: Option<PathBuf>,
}

/// Both in the order that they came. A closed tab keeps its place.
#[derive(Default)]
pub(super) struct Seen {
    pub tabs: Vec<Tab>,
    downloads: Vec<Download>,
}

impl Tabs {
    /// Takes over the tab that the connection itself is attached to.
    pub async fn adopt(connection: Connection) -> Result<Tabs, BrowserError> {
        let group = Group::new(connection, Scope::Relayed);
        let first = group.add(None, &Value::Null);
        first.describe_itself().await?;
        Ok(Tabs { group, first })
    }

    pub(super) async fn start(group: Arc<Group>, first: target::CreateTargetParams) -> Result<Tabs, BrowserError> {
        Ok(Tabs { first: group.create(first).await?, group })
    }

    pub fn first(&self) -> &Tab {
        &self.first
    }

    /// Opens an empty tab.
    pub async fn open(&self) -> Result<Tab, BrowserError> {
        self.group.create(target::CreateTargetParams::new("about:blank")).await
    }

    /// Applies to the first tab, and to those that open from now on. Returns false if the time zone is unknown.
    pub async fn emulate(&self, emulation: Emulation) -> Result<bool, BrowserError> {
        *lock(&self.group.manner.emulation) = emulation.clone();
        if self.first.is_synthetic() {
            return Ok(true);
        }
        self.group.manner.emulate_region(&self.group.connection, &self.first.shared.session);
        if let Some(viewport) = &emulation.viewport {
            self.first.set_viewport(viewport).await?;
        }
        let Some(timezone) = emulation.timezone else { return Ok(true) };
        match self.first.call(emulation::SetTimezoneOverrideParams::new(timezone)).await {
            Err(BrowserError::Refused { message, .. }) => Ok(!message.starts_with("Invalid")),
            other => other.map(|_| true),
        }
    }

    /// A tab that comes to show or load any other local file, in any frame, can no longer be used.
    pub fn confine_to(&self, folders: &[&Path]) {
        *lock(&self.group.manner.folders) = Some(folders.iter().map(|it| crate::files::real_path(it)).collect());
    }

    /// An open dialog stops its page, so each is answered as it opens.
    pub fn answer_dialogs(&self, answerer: impl Fn(Question) -> Answer + Send + 'static) {
        *lock(&self.group.manner.answerer) = Some(Box::new(answerer));
    }

    /// From now on, notes what goes wrong in the pages, and with `keeps_traffic` every request.
    pub fn start_log(&self, keeps_traffic: bool) {
        *lock(&self.group.manner.log) = Some(Log::new(keeps_traffic));
        let inner: Vec<Session> = self.first.shared.activity.borrow().sessions.values().cloned().collect();
        for session in inner.iter().chain([&self.first.shared.session]) {
            enable_runtime(&self.group.connection, session);
        }
    }

    pub fn read_log<T: Default>(&self, read: impl FnOnce(&mut Log) -> T) -> T {
        lock(&self.group.manner.log).as_mut().map(read).unwrap_or_default()
    }

    /// How many tabs there have been, and how many downloads.
    pub fn counts(&self) -> (usize, usize) {
        let seen = self.group.seen.borrow();
        (seen.tabs.len(), seen.downloads.len())
    }

    /// All that have opened, in that order. Some may have closed.
    pub fn all(&self) -> Vec<Tab> {
        self.group.seen.borrow().tabs.clone()
    }

    /// The tab with this position among all that have opened, unless the deadline comes first.
    pub async fn wait_for_tab(&self, index: usize, deadline: Instant) -> Option<Tab> {
        let tab = self.group.wait(deadline, |seen| seen.tabs.get(index).cloned()).await?;
        // One that has closed again has still opened.
        let _ = tab.describe_itself().await;
        Some(tab)
    }

    /// The download with this position, once it has ended or else as it is at the deadline.
    pub async fn wait_for_download(&self, index: usize, deadline: Instant) -> Option<Download> {
        self.group.wait(deadline, |seen| seen.downloads.get(index)?.is_complete).await;
        self.group.seen.borrow().downloads.get(index).cloned()
    }
}

impl Group {
    pub fn new(connection: Connection, scope: Scope) -> Arc<Group> {
        let (on_open, seen) = Default::default();
        let manner = Arc::new(Manner { is_relayed: matches!(scope, Scope::Relayed), ..Manner::default() });
        let (context, download_folder) = match scope {
            Scope::Context { id, downloads } => (Some(id), Some(downloads)),
            Scope::Browser | Scope::Relayed => (None, None),
        };
        let group = Arc::new(Group { connection, context, on_open, seen, manner, download_folder });
        group.connection.listen(Arc::downgrade(&group) as Weak<dyn Listener>);
        group
    }

    async fn create(&self, params: target::CreateTargetParams) -> Result<Tab, BrowserError> {
        let params = target::CreateTargetParams { browser_context_id: self.context.clone().map(Into::into), ..params };
        let id = self.connection.call(&None, params, PATIENCE).await?.target_id;
        let is_it = |tab: &&Tab| tab.shared.target == *id.inner();
        let tab = self.wait(Instant::now() + PATIENCE, |seen| seen.tabs.iter().find(is_it).cloned()).await;
        let tab = tab.ok_or(BrowserError::Unresponsive(PATIENCE))?;
        tab.describe_itself().await.map(|()| tab)
    }

    fn add(&self, session: Session, described: &Value) -> Tab {
        let target = described["targetId"].as_str().unwrap_or_default().to_owned();
        let tab = Tab::new(self.connection.clone(), session, target, Arc::clone(&self.manner));
        if let Some(on_open) = &*lock(&self.on_open) {
            on_open(&tab, described);
        }
        self.seen.send_modify(|seen| seen.tabs.push(tab.clone()));
        tab
    }

    fn attached(&self, params: &Value) {
        let (described, session) = (&params["targetInfo"], params["sessionId"].as_str().map(str::to_owned));
        if described["type"] != "page"
            || self.context.as_ref().is_some_and(|own| described["browserContextId"] != **own)
        {
            return;
        }
        if !described["url"].as_str().is_some_and(|url| url.starts_with("devtools:")) {
            self.add(session.clone(), described);
        }
        self.connection.tell(&session, runtime::RunIfWaitingForDebuggerParams::default());
    }

    /// A browser of our own reports a download twice: for the page, and for the whole browser.
    fn download_began(&self, params: &Value) {
        let text = |name: &str| params[name].as_str().unwrap_or_default().to_owned();
        let (id, frame) = (text("guid"), text("frameId"));
        if self.manner.check_address(&text("url")).is_err() {
            return;
        }
        self.seen.send_modify(|seen| {
            let is_ours = self.context.is_none() || seen.tabs.iter().any(|tab| tab.has_frame(&frame));
            if is_ours && seen.downloads.iter().all(|known| known.id != id) {
                let file = self.download_folder.as_ref().map(|folder| folder.join(&id));
                seen.downloads.push(Download {
                    id,
                    name: text("suggestedFilename"),
                    is_complete: None,
                    size: None,
                    file,
                });
            }
        });
    }

    async fn wait<T>(&self, deadline: Instant, find: impl Fn(&Seen) -> Option<T>) -> Option<T> {
        let mut changes = self.seen.subscribe();
        let seen = timeout_at(deadline, changes.wait_for(|seen| find(seen).is_some())).await.ok()?.ok()?;
        find(&seen)
    }
}

impl Listener for Group {
    fn event(&self, session: &Session, method: &str, params: &Value) {
        match method {
            "Target.attachedToTarget" if session.is_none() => self.attached(params),
            "Page.downloadWillBegin" | "Browser.downloadWillBegin" => self.download_began(params),
            "Page.downloadProgress" | "Browser.downloadProgress" if params["state"] != "inProgress" => {
                self.seen.send_modify(|seen| {
                    for download in seen.downloads.iter_mut().filter(|download| params["guid"] == *download.id) {
                        download.is_complete = Some(params["state"] == "completed");
                        download.size = params["receivedBytes"].as_f64().map(|bytes| bytes as u64);
                    }
                });
            }
            _ => {}
        }
    }

    fn closed(&self) {}
}
