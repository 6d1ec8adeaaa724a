//! One tab: what a driver implements for it, and the waits that all drivers share.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use surefoot_core::flow::Viewport;
use surefoot_core::geometry::Point;
use surefoot_core::target::Target;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::activity::{Activity, Mark, Wait};
use crate::capabilities::Capabilities;
use crate::document::Document;
use crate::error::BrowserError;
use crate::input::{DragPhase, InputEvent};
use crate::load_error::LoadError;

#[async_trait]
pub trait TabDriver: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// For a browser that draws pages unlike Chromium, the word by which its baselines are kept apart.
    fn baseline_variant(&self) -> Option<&'static str> {
        None
    }

    /// The driver updates this with each event before it delivers any later reply, so callers never read stale state.
    fn activity(&self) -> &watch::Sender<Activity>;

    /// Sets how long the page may take to answer one call before it counts as unresponsive.
    fn set_timeout(&self, timeout: Duration);

    fn bring_to_front(&self);

    /// Returns once the tab has closed.
    async fn close(&self) -> Result<(), BrowserError>;

    /// Starts loading a URL, and returns the network's error if that failed.
    async fn navigate(&self, url: &str) -> Result<Option<LoadError>, BrowserError>;

    async fn reload(&self) -> Result<(), BrowserError>;

    /// While this is on, the tab's pages send nothing, not even as they are left.
    async fn block_sending(&self, is_on: bool) -> Result<(), BrowserError>;

    /// Moves through the history, backwards if `steps` is negative. Returns whether there was such an entry.
    async fn go(&self, steps: i64) -> Result<bool, BrowserError>;

    async fn set_viewport(&self, viewport: &Viewport) -> Result<(), BrowserError>;

    async fn limit_network(&self, limits: NetworkLimits) -> Result<(), BrowserError>;

    /// The top frame's current document, with the page core loaded into it.
    async fn top(&self) -> Result<Document, BrowserError>;

    /// The same for the frame with this id.
    async fn document_in(&self, frame: &str) -> Result<Document, BrowserError>;

    /// Delivers the events in order, without waiting for the page between them.
    async fn send_input(&self, events: Vec<InputEvent>) -> Result<(), BrowserError>;

    async fn send_drag(&self, phase: DragPhase, at: Point) -> Result<(), BrowserError>;

    /// An encoded picture of the viewport, in which nothing is masked. Callers use [`Tab::screenshot`].
    async fn capture(&self, format: ImageFormat) -> Result<Vec<u8>, BrowserError>;

    /// Evaluates Surefoot's own script in a page that Surefoot itself shows, and awaits its value.
    async fn evaluate(&self, script: String) -> Result<Value, BrowserError>;
}

#[derive(Clone)]
pub struct Tab(Arc<dyn TabDriver>);

/// With both rates at 0 the tab is offline.
#[derive(Clone, Copy)]
pub struct NetworkLimits {
    /// In bytes a second, or `None` for no limit.
    pub download: Option<f64>,
    pub upload: Option<f64>,
    pub latency_ms: f64,
}

#[derive(Clone, Copy)]
pub enum ImageFormat {
    Png,
    Jpeg { quality: u8 },
}

impl Deref for Tab {
    type Target = dyn TabDriver;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl PartialEq for Tab {
    fn eq(&self, other: &Tab) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Tab {
    pub fn new(driver: Arc<dyn TabDriver>) -> Tab {
        Tab(driver)
    }

    pub fn is_closed(&self) -> bool {
        self.activity().borrow().ended == Some(BrowserError::Closed)
    }

    pub fn has_crashed(&self) -> bool {
        self.activity().borrow().ended == Some(BrowserError::Crashed)
    }

    pub fn url(&self) -> String {
        self.activity().borrow().url.clone()
    }

    /// The address that failed to load, while the tab shows the browser's error page.
    pub fn unreachable(&self) -> Option<String> {
        self.activity().borrow().unreachable.clone()
    }

    /// Why the top frame's last load failed, if that is known.
    pub fn load_error(&self) -> Option<LoadError> {
        self.activity().borrow().load_error.clone()
    }

    /// Whether the top frame is loading a document that has not been parsed yet.
    pub fn is_loading(&self) -> bool {
        self.activity().borrow().is_loading()
    }

    pub fn is_fetching(&self) -> bool {
        self.activity().borrow().is_fetching()
    }

    /// When the tab last loaded anything that may change its page.
    pub fn last_traffic(&self) -> Option<Instant> {
        self.activity().borrow().last_traffic
    }

    /// The HTTP status of the top frame's document.
    pub fn status(&self) -> Option<u16> {
        let activity = self.activity().borrow();
        activity.frames.get(&activity.top)?.status
    }

    /// The highest HTTP status among the documents that the marked frames have loaded since the mark.
    pub fn status_since(&self, mark: &Mark) -> Option<u16> {
        self.activity().borrow().status_since(mark)
    }

    /// The id and the address of each frame but the top one.
    pub fn frame_urls(&self) -> Vec<(String, String)> {
        let activity = self.activity().borrow();
        let inner = activity.frames.iter().filter(|(id, _)| **id != activity.top);
        inner.map(|(id, frame)| (id.clone(), frame.url.clone())).collect()
    }

    /// The targets of the `<iframe>` elements that lead from the top document to the frame with this id. A cross-origin
    /// frame cannot see its own element, so each parent describes its child.
    pub async fn frames_to(&self, frame: &str, test_id_attributes: &[String]) -> Result<Vec<Target>, BrowserError> {
        let (path, mut targets) = (self.activity().borrow().path_to(frame)?, Vec::new());
        for (parent, child) in path.iter().zip(&path[1..]) {
            targets.push(self.document_in(parent).await?.describe_child(child, test_id_attributes).await?);
        }
        Ok(targets)
    }

    /// Marks the moment before an action in the top frame.
    pub fn mark(&self) -> Mark {
        self.activity().borrow().mark(None)
    }

    pub fn has_navigated(&self, since: &Mark) -> bool {
        self.activity().borrow().has_navigated(since)
    }

    /// Whether the top frame has another document than at the mark.
    pub fn has_a_new_page(&self, since: &Mark) -> bool {
        self.activity().borrow().has_a_new_page(since)
    }

    /// Opens a page that Surefoot itself serves.
    pub async fn open_and_wait(&self, url: &str) -> Result<(), BrowserError> {
        let (mark, deadline) = (self.mark(), Instant::now() + Duration::from_secs(30));
        if let Some(error) = self.navigate(url).await? {
            return Err(BrowserError::Refused { method: format!("to open {url}"), message: error.reason });
        }
        self.wait_for_navigation(&mark, deadline).await?;
        self.settle(&mark, deadline).await.map(drop)
    }

    /// Returns whether it closed before the deadline.
    pub async fn wait_until_closed(&self, deadline: Instant) -> bool {
        self.wait(deadline, |_| Some(Wait::ToTheDeadline)).await == Err(BrowserError::Closed)
    }

    /// Returns whether a marked frame navigated before the deadline.
    pub async fn wait_for_navigation(&self, since: &Mark, deadline: Instant) -> Result<bool, BrowserError> {
        self.wait(deadline, |activity| (!activity.has_navigated(since)).then_some(Wait::ToTheDeadline)).await
    }

    /// Waits for the loads and requests that began since the mark. Returns false if a page still loads at the deadline.
    pub async fn settle(&self, since: &Mark, deadline: Instant) -> Result<bool, BrowserError> {
        self.wait(deadline, |activity| activity.wait_after(since)).await
    }

    /// Loads the page core as soon as a page that is on its way has come, so that this overlaps with the page's own
    /// loading. A failure shows when the core is used.
    pub async fn prepare_next_page(&self, since: &Mark, deadline: Instant) {
        let pending = |activity: &Activity| activity.wait_after(since).filter(|_| !activity.has_navigated(since));
        if self.wait(deadline, pending).await == Ok(true) && self.has_navigated(since) {
            let _ = self.top().await;
        }
    }

    /// Returns whether every frame had its document before the deadline.
    pub async fn wait_for_frames(&self, deadline: Instant) -> Result<bool, BrowserError> {
        self.wait(deadline, |activity| activity.is_any_frame_loading().then_some(Wait::ToTheDeadline)).await
    }

    /// Waits for a new tab to leave `about:blank`. A tab that a script writes into never does, so that part of the
    /// wait ends after `time_to_leave`.
    pub async fn wait_for_first_page(&self, time_to_leave: Duration, deadline: Instant) -> Result<bool, BrowserError> {
        let (mark, until) = (self.mark(), Instant::now() + time_to_leave);
        let is_blank =
            |activity: &Activity| matches!(activity.url.as_str(), "" | "about:blank") && Instant::now() < until;
        self.wait(deadline, |activity| activity.wait_after(&mark).or(is_blank(activity).then_some(Wait::Until(until))))
            .await
    }

    /// Waits until `pending` gives `None`. Returns false if it still gives [`Wait::ToTheDeadline`] at the deadline.
    pub async fn wait(
        &self,
        deadline: Instant,
        pending: impl Fn(&Activity) -> Option<Wait>,
    ) -> Result<bool, BrowserError> {
        let mut changes = self.activity().subscribe();
        loop {
            let wait = {
                let activity = changes.borrow_and_update();
                activity.ended.clone().map_or_else(|| Ok(pending(&activity)), Err)?
            };
            let until = match wait {
                None => return Ok(true),
                Some(wait) if Instant::now() >= deadline => return Ok(wait != Wait::ToTheDeadline),
                Some(Wait::Until(time)) => time.min(deadline),
                Some(Wait::ToTheDeadline) => deadline,
            };
            let _ = timeout_at(until, changes.changed()).await;
        }
    }
}
