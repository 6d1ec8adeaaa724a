//! The driver trait for a tab.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_core::flow::Viewport;
use surefoot_core::geometry::Point;
use surefoot_driver::activity::Activity;
use surefoot_driver::input::{DragPhase, InputEvent};
use surefoot_driver::support::timeout::SHORTEST_TIMEOUT;
use surefoot_driver::{
    BrowserError, Capabilities, Document, ImageFormat, LoadError, LoadProblem, NetworkLimits, TabDriver,
};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::load_errors;
use crate::runtime::returned_value;
use crate::tab::CdpTab;

const TIME_FOR_ERROR_PAGE: Duration = Duration::from_secs(2);

#[async_trait]
impl TabDriver for CdpTab {
    fn capabilities(&self) -> Capabilities {
        self.options.capabilities()
    }

    fn activity(&self) -> &watch::Sender<Activity> {
        &self.activity
    }

    fn set_timeout(&self, timeout: Duration) {
        self.timeout.reset(timeout);
    }

    fn bring_to_front(&self) {
        self.notify("Page.bringToFront", json!({}));
    }

    async fn close(&self) -> Result<(), BrowserError> {
        let (tab, target) = (self.shared()?.handle(), json!({ "targetId": self.target }));
        let closing = self.connection.call(&None, "Target.closeTarget", target, SHORTEST_TIMEOUT).await;
        // The command fails if the tab has closed by itself in the meantime.
        if tab.wait_until_closed(Instant::now() + SHORTEST_TIMEOUT).await { Ok(()) } else { closing.map(drop) }
    }

    async fn navigate(&self, url: &str) -> Result<Option<LoadError>, BrowserError> {
        self.options.rules.check_address(url)?;
        if url::Url::parse(url).is_ok_and(|url| url.scheme() == "file") {
            self.options.shows_files.store(true, Ordering::Relaxed);
            self.update_interception(&self.session);
        }
        let (tab, mark) = self.shared().map(|tab| tab.handle()).map(|tab| (tab.clone(), tab.mark()))?;
        let reply = match self.call("Page.navigate", json!({ "url": url })).await {
            Err(BrowserError::Unresponsive(time)) if tab.is_loading() => {
                self.notify("Page.stopLoading", json!({}));
                return Ok(Some(LoadError {
                    reason: format!("no answer in {time:.0?}"),
                    problem: LoadProblem::Silence,
                }));
            }
            other => other?,
        };
        let Some(reason) = reply["errorText"].as_str().filter(|reason| !reason.is_empty()) else { return Ok(None) };
        // Only the error page tells whether a server or a proxy asked for a sign-in. A download leaves the page as it is.
        if !reason.ends_with("ERR_ABORTED") {
            tab.wait_for_navigation(&mark, Instant::now() + TIME_FOR_ERROR_PAGE).await?;
        }
        Ok(Some(load_errors::read(reason, tab.status_since(&mark))))
    }

    async fn reload(&self) -> Result<(), BrowserError> {
        self.call("Page.reload", json!({})).await.map(drop)
    }

    /// The browser does not hold what a page sends while it is being left, so its scripts must not run then.
    async fn block_sending(&self, is_on: bool) -> Result<(), BrowserError> {
        for session in self.sessions() {
            self.call_in(&session, "Emulation.setScriptExecutionDisabled", json!({ "value": is_on })).await?;
        }
        Ok(())
    }

    async fn go(&self, steps: i64) -> Result<bool, BrowserError> {
        let history = self.call("Page.getNavigationHistory", json!({})).await?;
        let index = history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + steps).ok());
        let Some(entry) = index.and_then(|index| history["entries"][index]["id"].as_i64()) else { return Ok(false) };
        self.call("Page.navigateToHistoryEntry", json!({ "entryId": entry })).await.map(|_| true)
    }

    async fn set_viewport(&self, viewport: &Viewport) -> Result<(), BrowserError> {
        self.send_viewport(viewport).await.map(drop)
    }

    async fn limit_network(&self, limits: NetworkLimits) -> Result<(), BrowserError> {
        let NetworkLimits { download, upload, latency_ms } = limits;
        let conditions = json!({
            "offline": download == Some(0.0) && upload == Some(0.0),
            "latency": latency_ms,
            "downloadThroughput": download.unwrap_or(-1.0),
            "uploadThroughput": upload.unwrap_or(-1.0),
        });
        // This command is deprecated, but older browsers lack its successor.
        self.call("Network.emulateNetworkConditions", conditions).await.map(drop)
    }

    async fn top(&self) -> Result<Document, BrowserError> {
        self.document(self.top_frame(), self.session.clone()).await.map(Document::new)
    }

    async fn document_in(&self, frame: &str) -> Result<Document, BrowserError> {
        let (frame, session) = self.path_to(frame)?.pop().ok_or(BrowserError::Gone)?;
        self.document(frame, session).await.map(Document::new)
    }

    async fn send_input(&self, events: Vec<InputEvent>) -> Result<(), BrowserError> {
        self.dispatch(events).await
    }

    async fn send_drag(&self, phase: DragPhase, at: Point) -> Result<(), BrowserError> {
        self.dispatch_drag(phase, at).await
    }

    async fn capture(&self, format: ImageFormat) -> Result<Vec<u8>, BrowserError> {
        let (format, quality) = match format {
            ImageFormat::Png => ("png", None),
            ImageFormat::Jpeg { quality } => ("jpeg", Some(quality)),
        };
        let params = json!({ "format": format, "quality": quality, "optimizeForSpeed": true });
        let reply = self.call("Page.captureScreenshot", params).await?;
        let unreadable = |message: String| BrowserError::Refused { method: "a screenshot".to_owned(), message };
        let data = reply["data"].as_str().ok_or_else(|| unreadable("its reply held no picture".to_owned()))?;
        BASE64_STANDARD.decode(data).map_err(|error| unreadable(error.to_string()))
    }

    async fn evaluate(&self, script: String) -> Result<Value, BrowserError> {
        let params = json!({ "expression": script, "awaitPromise": true, "returnByValue": true });
        returned_value(self.call("Runtime.evaluate", params).await?)
    }
}
