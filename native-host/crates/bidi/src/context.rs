//! The tabs of one run or recording, and what they share.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, try_join_all};
use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_driver::access::Network;
use surefoot_driver::support::connection::{Connection, Listener, text};
use surefoot_driver::support::opened::Opened;
use surefoot_driver::support::recording_channel::Channel;
use surefoot_driver::support::rules::Rules;
use surefoot_driver::{BrowserError, Download};
use tokio::time::Instant;

use crate::log::Log;
use crate::tab::BidiTab;

/// The id of the profile's own user context, in which a person's window opens.
pub const DEFAULT_CONTEXT: &str = "default";
const TIMEOUT: Duration = Duration::from_secs(60);

type Setup = Shared<BoxFuture<'static, Result<Value, BrowserError>>>;

pub struct Context {
    pub this: Weak<Context>,
    pub connection: Connection,
    pub id: String,
    pub download_folder: PathBuf,
    pub network: Network,
    pub rules: Rules,
    pub opened: Opened<BidiTab>,
    /// Present during a run.
    pub log: Mutex<Option<Log>>,
    /// Present while a person is being recorded.
    pub recording: Mutex<Option<Arc<Channel>>>,
    /// The origins that have been given the run's permissions.
    pub permitted: Mutex<Vec<String>>,
    /// The command that has the browser pause every request, once that is needed.
    pub interception: Mutex<Option<Setup>>,
    /// Firefox carries out commands side by side, so a page must wait for those that prepare for it.
    setups: Mutex<Vec<Setup>>,
}

impl Context {
    pub fn new(connection: Connection, id: String, download_folder: PathBuf, network: Network) -> Arc<Context> {
        let (opened, log, recording, permitted, interception, setups) = Default::default();
        let rules = Rules::new(network.proxy_credentials.clone());
        let context = Arc::new_cyclic(|this| {
            let this = Weak::clone(this);
            Context {
                this,
                connection,
                id,
                download_folder,
                network,
                rules,
                opened,
                log,
                recording,
                permitted,
                interception,
                setups,
            }
        });
        context.connection.listen(Arc::downgrade(&context) as Weak<dyn Listener>);
        context
    }

    pub fn call(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
        self.connection.call(&None, method, params, TIMEOUT)
    }

    /// Sends a command that applies to all the tabs, now and later.
    pub fn apply(
        &self,
        method: &'static str,
        mut params: Value,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
        params["userContexts"] = json!([self.id]);
        self.call(method, params)
    }

    /// Makes [`Context::prepared`] wait for this reply.
    pub fn prepare(&self, reply: impl Future<Output = Result<Value, BrowserError>> + Send + 'static) -> Setup {
        let setup = reply.boxed().shared();
        let mut setups = lock(&self.setups);
        setups.retain(|earlier| !matches!(earlier.peek(), Some(Ok(_))));
        setups.push(setup.clone());
        setup
    }

    pub async fn prepared(&self) -> Result<(), BrowserError> {
        let setups = lock(&self.setups).clone();
        try_join_all(setups).await.map(drop)
    }

    /// Runs a function in every new document, before the page's own scripts. Its argument sends text to `channel`.
    pub fn preload(&self, function: &str, sandbox: Option<&str>, channel: &str) {
        let params = json!({ "functionDeclaration": function, "sandbox": sandbox, "arguments": [channel_to(channel)] });
        drop(self.prepare(self.apply("script.addPreloadScript", params)));
    }

    /// From now on every request is paused. This is for the whole browser, because a pop-up's first request would
    /// leave before it could be named.
    pub fn intercept(&self) {
        let params = json!({ "phases": ["beforeRequestSent"] });
        lock(&self.interception).get_or_insert_with(|| self.prepare(self.call("network.addIntercept", params)));
    }

    /// A download must not land in the user's own folder.
    pub async fn keep_downloads(&self) -> Result<(), BrowserError> {
        let _ = tokio::fs::create_dir_all(&self.download_folder).await;
        let behavior = json!({ "type": "allowed", "destinationFolder": self.download_folder.to_string_lossy() });
        self.apply("browser.setDownloadBehavior", json!({ "downloadBehavior": behavior })).await.map(drop)
    }

    /// `kind` is `tab` or `window`.
    pub async fn create_tab(&self, kind: &str) -> Result<Arc<BidiTab>, BrowserError> {
        let created = self.call("browsingContext.create", json!({ "type": kind, "userContext": self.id })).await?;
        let is_it = |tab: &&Arc<BidiTab>| created["context"] == *tab.id;
        let tab = self.opened.wait(Instant::now() + TIMEOUT, |opened| opened.tabs.iter().find(is_it).cloned()).await;
        tab.ok_or(BrowserError::Unresponsive(TIMEOUT))
    }

    /// `info` is a `browsingContext.Info`.
    pub fn add_tab(&self, info: &Value) -> Arc<BidiTab> {
        let tab = BidiTab::new(self, info);
        if let Some(channel) = lock(&self.recording).clone() {
            tab.record_as_new(channel, self.opened.counts().0 as u64, info);
        }
        self.opened.change(|opened| opened.tabs.push(Arc::clone(&tab)));
        tab
    }

    pub fn tab_with(&self, frame: &Value) -> Option<Arc<BidiTab>> {
        let frame = frame.as_str()?;
        self.opened.tabs().into_iter().find(|tab| tab.activity.borrow().frames.contains_key(frame))
    }

    pub fn download_began(&self, params: &Value) {
        let download = Download { name: text(&params["suggestedFilename"]), is_complete: None, size: None, file: None };
        self.opened.change(|opened| opened.downloads.push((download_id(params), download)));
    }

    /// Returns the size of the file, if the download is this context's and is complete.
    pub fn download_ended(&self, params: &Value) -> Option<u64> {
        let (id, file) = (download_id(params), params["filepath"].as_str().map(PathBuf::from));
        let (size, mut is_ours) = (file.as_ref().and_then(|file| Some(file.metadata().ok()?.len())), false);
        self.opened.change(|opened| {
            let mut pending = opened.downloads.iter_mut().filter(|(_, download)| download.is_complete.is_none());
            if let Some((_, download)) = pending.find(|(own, _)| *own == id) {
                (download.is_complete, download.size, download.file) =
                    (Some(params["status"] == "complete"), size, file);
                is_ours = true;
            }
        });
        size.filter(|_| is_ours)
    }
}

pub fn channel_to(name: &str) -> Value {
    json!({ "type": "channel", "value": { "channel": name } })
}

/// The protocol gives a download no id of its own.
fn download_id(params: &Value) -> String {
    format!("{} {}", params["navigation"], params["url"])
}
