//! One tab: its state, and the driver trait for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_core::flow::{FIREFOX_BASELINES, Viewport};
use surefoot_core::geometry::Point;
use surefoot_driver::activity::{Activity, NewDocument};
use surefoot_driver::input::{DragPhase, InputEvent};
use surefoot_driver::support::connection::{Connection, text};
use surefoot_driver::support::timeout::{CommandTimeout, SHORTEST_TIMEOUT};
use surefoot_driver::{
    BrowserError, Capabilities, Document, ImageFormat, LoadError, LoadProblem, NetworkLimits, Tab, TabDriver,
};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::context::Context;
use crate::limits::LOCAL_PAGES;
use crate::navigation::Navigations;
use crate::recorder::RecorderEvents;
use crate::triggers::Triggers;
use crate::{load_errors, values};

const TIME_FOR_ERROR_PAGE: Duration = Duration::from_secs(2);

/// To avoid a deadlock, no mutex here is held while `activity` is being changed.
pub struct BidiTab {
    this: Weak<BidiTab>,
    context: Weak<Context>,
    pub connection: Connection,
    /// The id of its top frame.
    pub id: String,
    pub activity: watch::Sender<Activity>,
    pub navigations: Mutex<Navigations>,
    pub triggers: Mutex<Triggers>,
    /// For each frame, the id of the page core's realm, and the number of the document that it was loaded into.
    pub cores: Mutex<HashMap<String, (String, u64)>>,
    /// Where the mouse is.
    pub pointer: Mutex<Option<Point>>,
    /// The frame and the file field whose chooser the page last asked for.
    pub chooser: Mutex<Option<(String, Value)>>,
    /// Present while a person's actions in the tab are being recorded.
    pub recorder: Mutex<Option<RecorderEvents>>,
    timeout: CommandTimeout,
}

impl BidiTab {
    pub fn new(context: &Context, info: &Value) -> Arc<BidiTab> {
        let (id, url) = (text(&info["context"]), text(&info["url"]));
        let mut activity = Activity::new(id.clone());
        let first = NewDocument { parent: None, url, origin: None, status: None, unreachable: None, load_error: None };
        activity.note_first_document(&id, first);
        Arc::new_cyclic(|this| BidiTab {
            this: Weak::clone(this),
            context: Weak::clone(&context.this),
            connection: context.connection.clone(),
            id,
            activity: watch::Sender::new(activity),
            navigations: Mutex::default(),
            triggers: Mutex::default(),
            cores: Mutex::default(),
            pointer: Mutex::default(),
            chooser: Mutex::default(),
            recorder: Mutex::default(),
            timeout: CommandTimeout::default(),
        })
    }

    /// Fails only while the tab is being dropped.
    pub fn shared(&self) -> Result<Arc<BidiTab>, BrowserError> {
        self.this.upgrade().ok_or(BrowserError::Closed)
    }

    pub fn context(&self) -> Result<Arc<Context>, BrowserError> {
        self.context.upgrade().ok_or(BrowserError::Closed)
    }

    pub fn handle(self: &Arc<BidiTab>) -> Tab {
        Tab::new(Arc::<BidiTab>::clone(self))
    }

    pub fn call(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
        let (connection, session) = (self.connection.clone(), Some(self.id.clone()));
        self.timeout.call(&self.activity, move |left| connection.call(&session, method, params, left))
    }

    /// Sends a command about the top frame, once what prepares for it is in force.
    pub async fn command(&self, method: &'static str, mut params: Value) -> Result<Value, BrowserError> {
        self.context()?.prepared().await?;
        params["context"] = self.id.as_str().into();
        self.call(method, params).await
    }

    async fn set_offline(&self, is_offline: bool) -> Result<(), BrowserError> {
        let conditions = is_offline.then(|| json!({ "type": "offline" }));
        let params = json!({ "networkConditions": conditions, "contexts": [self.id] });
        self.connection
            .call_with_nulls(&None, "emulation.setNetworkConditions", params, SHORTEST_TIMEOUT)
            .await
            .map(drop)
    }
}

pub fn viewport_parameters(viewport: &Viewport) -> Value {
    json!({
        "viewport": { "width": viewport.width, "height": viewport.height },
        "devicePixelRatio": viewport.scale.unwrap_or(1.0),
    })
}

#[async_trait]
impl TabDriver for BidiTab {
    fn capabilities(&self) -> Capabilities {
        Capabilities::ALL
    }

    fn baseline_variant(&self) -> Option<&'static str> {
        Some(FIREFOX_BASELINES)
    }

    fn activity(&self) -> &watch::Sender<Activity> {
        &self.activity
    }

    fn set_timeout(&self, timeout: Duration) {
        self.timeout.reset(timeout);
    }

    fn bring_to_front(&self) {
        let activated = self.call("browsingContext.activate", json!({ "context": self.id }));
        // A tab that has closed meanwhile must not fail the commands of the others.
        let _ = self.context().map(|context| context.prepare(async { Ok(activated.await.unwrap_or_default()) }));
    }

    async fn close(&self) -> Result<(), BrowserError> {
        let closing = self.command("browsingContext.close", json!({})).await;
        // The command fails if the tab has closed by itself in the meantime.
        let has_closed = self.shared()?.handle().wait_until_closed(Instant::now() + SHORTEST_TIMEOUT).await;
        if has_closed { Ok(()) } else { closing.map(drop) }
    }

    async fn navigate(&self, url: &str) -> Result<Option<LoadError>, BrowserError> {
        let (context, tab) = (self.context()?, self.shared()?.handle());
        if url.starts_with("file:") && context.rules.is_confined() {
            return Err(BrowserError::Blocked(LOCAL_PAGES.failure().into()));
        }
        context.permit(url);
        let (mark, downloads) = (tab.mark(), context.opened.counts().1);
        let failed = |reason: String, problem| Ok(Some(LoadError { reason, problem }));
        match self.command("browsingContext.navigate", json!({ "url": url, "wait": "none" })).await {
            Err(BrowserError::Unresponsive(time)) if tab.is_loading() => {
                failed(format!("no answer in {time:.0?}"), LoadProblem::Silence)
            }
            Err(BrowserError::Refused { message, .. }) => {
                // Only the error page tells what was wrong with a certificate.
                tab.wait_for_navigation(&mark, Instant::now() + TIME_FOR_ERROR_PAGE).await?;
                let shown = tab.load_error().filter(|_| tab.has_navigated(&mark));
                Ok(shown.or_else(|| Some(load_errors::read(message.rsplit(' ').next().unwrap_or_default(), "", None))))
            }
            Ok(_) if context.opened.counts().1 > downloads => failed("it is a download".to_owned(), LoadProblem::Other),
            Ok(_) | Err(BrowserError::Gone) => Ok(tab.load_error().filter(|_| tab.has_navigated(&mark))),
            Err(other) => Err(other),
        }
    }

    /// A page that does not load is left to the step's own checks.
    async fn reload(&self) -> Result<(), BrowserError> {
        match self.command("browsingContext.reload", json!({ "wait": "none" })).await {
            Ok(_) | Err(BrowserError::Refused { .. } | BrowserError::Gone) => Ok(()),
            Err(other) => Err(other),
        }
    }

    async fn block_sending(&self, is_on: bool) -> Result<(), BrowserError> {
        self.set_offline(is_on).await
    }

    async fn go(&self, steps: i64) -> Result<bool, BrowserError> {
        match self.command("browsingContext.traverseHistory", json!({ "delta": steps })).await {
            Err(BrowserError::Refused { message, .. }) if message.starts_with("no such history entry") => Ok(false),
            other => other.map(|_| true),
        }
    }

    async fn set_viewport(&self, viewport: &Viewport) -> Result<(), BrowserError> {
        self.command("browsingContext.setViewport", viewport_parameters(viewport)).await.map(drop)
    }

    /// Other limits are refused before a run begins.
    async fn limit_network(&self, limits: NetworkLimits) -> Result<(), BrowserError> {
        self.set_offline(limits.download == Some(0.0) && limits.upload == Some(0.0)).await
    }

    async fn top(&self) -> Result<Document, BrowserError> {
        self.document_in(&self.id).await
    }

    async fn document_in(&self, frame: &str) -> Result<Document, BrowserError> {
        self.document(frame).await.map(Document::new)
    }

    async fn send_input(&self, events: Vec<InputEvent>) -> Result<(), BrowserError> {
        self.dispatch(events).await
    }

    async fn send_drag(&self, phase: DragPhase, at: Point) -> Result<(), BrowserError> {
        self.dispatch_drag(phase, at).await
    }

    async fn capture(&self, format: ImageFormat) -> Result<Vec<u8>, BrowserError> {
        let format = match format {
            ImageFormat::Png => json!({ "type": "image/png" }),
            ImageFormat::Jpeg { quality } => json!({ "type": "image/jpeg", "quality": f64::from(quality) / 100.0 }),
        };
        let reply = self.command("browsingContext.captureScreenshot", json!({ "format": format })).await?;
        BASE64_STANDARD
            .decode(reply["data"].as_str().unwrap_or_default())
            .map_err(|error| BrowserError::Refused { method: "a screenshot".to_owned(), message: error.to_string() })
    }

    async fn evaluate(&self, script: String) -> Result<Value, BrowserError> {
        let params = json!({ "expression": script, "target": { "context": self.id }, "awaitPromise": true });
        Ok(values::to_json(&values::returned(self.call("script.evaluate", params).await?)?))
    }
}
