//! The driver trait for the tabs of one run or recording.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::try_join_all;
use serde_json::json;
use surefoot_base::outcome::Failure;
use surefoot_base::threads::lock;
use surefoot_core::traffic::Request;
use surefoot_driver::access::Credentials;
use surefoot_driver::support::scripts::WITHOUT_PRINT_DIALOG;
use surefoot_driver::{
    BrowserError, ContextDriver, DialogHandler, Download, Emulation, Exchange, Held, HeldRequest, PageErrors, Recorder,
    SignIn, Tab, Tabs,
};
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::{Instant, timeout};

use crate::context::{Context, DEFAULT_CONTEXT};
use crate::log::Log;
use crate::tab::{BidiTab, viewport_parameters};
use crate::{navigation, recorder, storage, triggers};

const TIME_TO_DISPOSE: Duration = Duration::from_secs(5);

struct BidiTabs {
    context: Arc<Context>,
    first: Arc<BidiTab>,
    first_handle: Tab,
}

pub fn tabs_of(context: Arc<Context>, first: Arc<BidiTab>) -> Tabs {
    context.preload(navigation::SCRIPT, None, navigation::CHANNEL);
    context.preload(triggers::SCRIPT, None, triggers::CHANNEL);
    Tabs::new(BidiTabs { context, first_handle: first.handle(), first })
}

impl BidiTabs {
    fn with_log<T: Default>(&self, read: impl FnOnce(&mut Log) -> T) -> T {
        lock(&self.context.log).as_mut().map(read).unwrap_or_default()
    }
}

#[async_trait]
impl ContextDriver for BidiTabs {
    fn first(&self) -> &Tab {
        &self.first_handle
    }

    fn all(&self) -> Vec<Tab> {
        self.context.opened.tabs().iter().map(BidiTab::handle).collect()
    }

    fn counts(&self) -> (usize, usize) {
        self.context.opened.counts()
    }

    async fn open(&self) -> Result<Tab, BrowserError> {
        Ok(self.context.create_tab("tab").await?.handle())
    }

    async fn wait_for_tab(&self, index: usize, deadline: Instant) -> Option<Tab> {
        self.context.opened.wait(deadline, |opened| opened.tabs.get(index).map(BidiTab::handle)).await
    }

    async fn wait_for_download(&self, index: usize, deadline: Instant) -> Option<Download> {
        self.context.opened.wait_for_download(index, deadline).await
    }

    /// The colour scheme is set when Firefox starts, and the permissions as each origin is opened.
    async fn emulate(&self, emulation: Emulation) -> Result<bool, BrowserError> {
        let context = &self.context;
        *lock(&context.rules.emulation) = emulation.clone();
        if !emulation.headers.is_empty() {
            context.intercept();
        }
        let position =
            |at: surefoot_core::flow::Geolocation| json!({ "latitude": at.latitude, "longitude": at.longitude });
        let commands = [
            ("browsingContext.setViewport", emulation.viewport.as_ref().map(viewport_parameters)),
            ("emulation.setLocaleOverride", emulation.locale.map(|it| json!({ "locale": it }))),
            ("emulation.setUserAgentOverride", emulation.user_agent.map(|it| json!({ "userAgent": it }))),
            (
                "emulation.setGeolocationOverride",
                emulation.geolocation.map(|it| json!({ "coordinates": position(it) })),
            ),
        ];
        try_join_all(commands.into_iter().filter_map(|(method, params)| Some(context.apply(method, params?)))).await?;
        let Some(timezone) = emulation.timezone else { return Ok(true) };
        match context.apply("emulation.setTimezoneOverride", json!({ "timezone": timezone })).await {
            Err(BrowserError::Refused { message, .. }) if message.starts_with("invalid argument") => Ok(false),
            other => other.map(|_| true),
        }
    }

    fn use_credentials(&self, credentials: Credentials) {
        lock(&self.context.rules.emulation).credentials.insert(0, credentials);
    }

    async fn blocking_policy(&self) -> Option<Failure> {
        None
    }

    fn confine_to(&self, folders: &[&Path]) {
        self.context.rules.confine_to(folders);
    }

    fn answer_dialogs(&self, handler: Option<DialogHandler>) {
        *lock(&self.context.rules.dialog_handler) = handler;
    }

    fn set_holder(&self, holder: Option<UnboundedSender<Held>>) {
        *lock(&self.context.rules.holder) = holder;
        self.context.intercept();
    }

    async fn hold_requests(&self, holder: Option<UnboundedSender<HeldRequest>>) -> Result<(), BrowserError> {
        *lock(&self.context.rules.request_holder) = holder;
        self.context.intercept();
        self.context.prepared().await
    }

    fn start_log(&self, keeps_traffic: bool) {
        *lock(&self.context.log) = Some(Log::new(keeps_traffic));
        self.context.preload(&format!("() => {{ {WITHOUT_PRINT_DIALOG} }}"), None, "unused");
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
        let context = &self.context;
        if context.id == DEFAULT_CONTEXT {
            return;
        }
        let interception = lock(&context.interception).take();
        // The run is over, so it no longer matters if the browser has gone.
        let _ = timeout(TIME_TO_DISPOSE, async {
            context.call("browser.removeUserContext", json!({ "userContext": context.id })).await?;
            context.call("network.removeIntercept", interception.ok_or(BrowserError::Gone)?.await?).await
        })
        .await;
        let _ = tokio::fs::remove_dir_all(&context.download_folder).await;
    }
}
