//! The driver trait for the tabs of one run or recording.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use surefoot_base::outcome::Failure;
use surefoot_base::threads::lock;
use surefoot_core::traffic::Request;
use surefoot_driver::access::Credentials;
use surefoot_driver::support::timeout::SHORTEST_TIMEOUT;
use surefoot_driver::{
    BrowserError, ContextDriver, DialogHandler, Download, Emulation, Exchange, Held, HeldRequest, PageErrors, Recorder,
    SignIn, Tab, Tabs,
};
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use crate::connection::Connection;
use crate::context::{Context, Scope};
use crate::log::Log;
use crate::tab::CdpTab;
use crate::{policies, recorder, storage};

const TIME_TO_DISPOSE: Duration = Duration::from_secs(5);

struct CdpTabs {
    context: Arc<Context>,
    first: Arc<CdpTab>,
    first_handle: Tab,
}

/// Takes over the user's tab, which the extension has attached the connection to.
pub async fn adopt(connection: Connection) -> Result<Tabs, BrowserError> {
    let context = Context::new(connection, Scope::Relayed, Default::default());
    let first = context.add_tab(None, &Value::Null);
    first.read_first_document().await?;
    Ok(tabs_of(context, first))
}

pub fn tabs_of(context: Arc<Context>, first: Arc<CdpTab>) -> Tabs {
    Tabs::new(CdpTabs { context, first_handle: first.handle(), first })
}

impl CdpTabs {
    fn update_interception(&self) {
        for tab in self.context.tabs() {
            tab.sessions().iter().for_each(|session| tab.update_interception(session));
        }
    }

    fn with_log<T: Default>(&self, read: impl FnOnce(&mut Log) -> T) -> T {
        lock(&self.context.options.log).as_mut().map(read).unwrap_or_default()
    }
}

#[async_trait]
impl ContextDriver for CdpTabs {
    fn first(&self) -> &Tab {
        &self.first_handle
    }

    fn all(&self) -> Vec<Tab> {
        self.context.tabs().iter().map(CdpTab::handle).collect()
    }

    fn counts(&self) -> (usize, usize) {
        self.context.opened.counts()
    }

    async fn open(&self) -> Result<Tab, BrowserError> {
        Ok(self.context.create_tab(json!({})).await?.handle())
    }

    async fn wait_for_tab(&self, index: usize, deadline: Instant) -> Option<Tab> {
        let tab = self.context.opened.wait(deadline, |opened| opened.tabs.get(index).cloned()).await?;
        // This fails for a tab that has closed again, which still counts as opened.
        let _ = tab.read_first_document().await;
        Some(tab.handle())
    }

    async fn wait_for_download(&self, index: usize, deadline: Instant) -> Option<Download> {
        self.context.opened.wait_for_download(index, deadline).await
    }

    async fn emulate(&self, emulation: Emulation) -> Result<bool, BrowserError> {
        let options = &self.context.options;
        *lock(&options.rules.emulation) = emulation.clone();
        if !options.capabilities().emulation {
            return Ok(true);
        }
        options.emulate(&self.context.connection, &self.first.session);
        if !self.first.access_patterns().is_empty() {
            self.first.update_interception(&self.first.session);
        }
        // In the user's own browser, permissions stay the user's to give.
        for name in emulation.permissions.iter().filter(|_| !options.is_relayed) {
            let grant =
                json!({ "permission": { "name": name }, "setting": "granted", "browserContextId": self.context.id });
            self.context.connection.call(&None, "Browser.setPermission", grant, SHORTEST_TIMEOUT).await?;
        }
        if let Some(viewport) = &emulation.viewport {
            self.first.send_viewport(viewport).await?;
        }
        let Some(timezone) = emulation.timezone else { return Ok(true) };
        match self.first.call("Emulation.setTimezoneOverride", json!({ "timezoneId": timezone })).await {
            Err(BrowserError::Refused { message, .. }) => Ok(!message.starts_with("Invalid")),
            other => other.map(|_| true),
        }
    }

    fn use_credentials(&self, credentials: Credentials) {
        lock(&self.context.options.rules.emulation).credentials.insert(0, credentials);
        self.update_interception();
    }

    async fn blocking_policy(&self) -> Option<Failure> {
        for tab in self.context.tabs().iter().filter(|tab| tab.handle().is_closed()) {
            if self.context.is_forbidden(&tab.target).await {
                return Some(policies::no_developer_tools_here());
            }
        }
        None
    }

    fn confine_to(&self, folders: &[&Path]) {
        self.context.options.rules.confine_to(folders);
    }

    fn answer_dialogs(&self, handler: Option<DialogHandler>) {
        *lock(&self.context.options.rules.dialog_handler) = handler;
    }

    fn set_holder(&self, holder: Option<UnboundedSender<Held>>) {
        *lock(&self.context.options.rules.holder) = holder;
        self.update_interception();
    }

    async fn hold_requests(&self, holder: Option<UnboundedSender<HeldRequest>>) -> Result<(), BrowserError> {
        *lock(&self.context.options.rules.request_holder) = holder;
        for tab in self.context.tabs() {
            for session in tab.sessions() {
                let (method, params) = tab.interception_command();
                match tab.call_in(&session, method, params).await {
                    Err(BrowserError::Gone | BrowserError::Closed) => {}
                    other => drop(other?),
                }
            }
        }
        Ok(())
    }

    fn start_log(&self, keeps_traffic: bool) {
        *lock(&self.context.options.log) = Some(Log::new(keeps_traffic));
        self.first.sessions().iter().for_each(|session| self.first.prepare_for_a_run(session));
    }

    fn take_errors(&self) -> PageErrors {
        self.with_log(|log| std::mem::take(&mut log.errors))
    }

    fn read_requests(&self, read: &mut dyn FnMut(&[Request])) {
        self.with_log(|log| read(log.requests.all()));
    }

    fn take_traffic(&self) -> Vec<Exchange> {
        self.with_log(Log::take_traffic)
    }

    async fn restore(&self, sign_in: &SignIn) -> Result<(), BrowserError> {
        storage::restore(&self.context, &self.first, sign_in).await
    }

    async fn sign_in(&self) -> Result<SignIn, BrowserError> {
        storage::read(&self.context, &self.first).await
    }

    fn start_recording(&self, test_id_attributes: &[String]) -> Box<dyn Recorder> {
        recorder::start(&self.context, &self.first, test_id_attributes)
    }

    async fn dispose(&self) {
        let Context { connection, id: Some(id), download_folder: Some(folder), .. } = &*self.context else { return };
        // The run is over, so it no longer matters if the browser has gone.
        let params = json!({ "browserContextId": id });
        let _ = connection.call(&None, "Target.disposeBrowserContext", params, TIME_TO_DISPOSE).await;
        let _ = tokio::fs::remove_dir_all(folder).await;
    }
}
