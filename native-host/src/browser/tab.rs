//! One tab, with the sessions of its cross-origin frames.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{emulation, fetch, network, page, target};
use chromiumoxide::cdp::js_protocol::{debugger, runtime};
use chromiumoxide::types::Command;
use serde_json::Value;
use surefoot_core::flow::Viewport;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::activity::{Activity, Mark, Wait};
use super::connection::{BrowserError, Connection, Listener, Session};
use super::manner::{Answer, Manner, Question};
use super::requests::{ASYNC_STACK_DEPTH, CONTENT_READ, LONGEST_REPLY};
use super::tap::Tap;
use super::untyped::Loose;
use crate::threads::lock;

/// However short a step's deadline, a busy machine gets this long to answer one command.
const LEAST_PATIENCE: Duration = Duration::from_secs(15);
/// What follows a command that got no answer, such as the picture of the failure, is not waited for as long again.
const PATIENCE_WHEN_STUCK: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Tab {
    pub(super) shared: Arc<Shared>,
}

pub(super) struct Shared {
    this: Weak<Shared>,
    pub connection: Connection,
    pub session: Session,
    /// The browser's id for it. The tab that a connection itself is attached to has none.
    pub target: String,
    pub manner: Arc<Manner>,
    pub activity: watch::Sender<Activity>,
    pub patience: Mutex<Duration>,
    is_stuck: Arc<AtomicBool>,
    /// The modifier keys that are down, as the protocol's bits.
    pub held_keys: Mutex<i64>,
    /// The frames whose last document refused wasm, as their next one probably will.
    pub refusing_wasm: Mutex<Vec<String>>,
    /// Present while a person uses the tab and is being recorded.
    pub tap: Mutex<Option<Tap>>,
}

impl PartialEq for Tab {
    fn eq(&self, other: &Tab) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }
}

impl Tab {
    /// Sends all that must precede the tab's first page, and waits for nothing.
    pub(super) fn new(connection: Connection, session: Session, target: String, manner: Arc<Manner>) -> Tab {
        let shared = Arc::new_cyclic(|this| Shared {
            this: Weak::clone(this),
            connection,
            session,
            activity: watch::Sender::new(Activity::of(target.clone())),
            target,
            manner,
            patience: Mutex::new(LEAST_PATIENCE),
            is_stuck: Arc::default(),
            held_keys: Mutex::default(),
            refusing_wasm: Mutex::default(),
            tap: Mutex::default(),
        });
        shared.connection.listen(Arc::downgrade(&shared) as Weak<dyn Listener>);
        shared.prepare(&shared.session);
        // The side panel or another window has the real focus.
        shared.connection.tell(&shared.session, emulation::SetFocusEmulationEnabledParams::new(true));
        let (viewport, tab) = (lock(&shared.manner.emulation).viewport, Tab { shared: Arc::clone(&shared) });
        viewport.iter().for_each(|viewport| drop(tab.set_viewport(viewport)));
        tab
    }

    /// Learns of the page that the tab showed before its events were heard.
    pub(super) async fn describe_itself(&self) -> Result<(), BrowserError> {
        let tree = self.call(Loose(page::GetFrameTreeParams::default())).await?;
        self.shared.manner.is_synthetic.fetch_or(tree["isSynthetic"] == true, Ordering::Relaxed);
        self.shared.activity.send_modify(|activity| activity.began_with(&tree["frameTree"]["frame"]));
        Ok(())
    }

    pub fn is_synthetic(&self) -> bool {
        self.shared.manner.is_synthetic.load(Ordering::Relaxed)
    }

    pub fn is_closed(&self) -> bool {
        self.shared.activity.borrow().ended == Some(BrowserError::Closed)
    }

    pub fn has_crashed(&self) -> bool {
        self.shared.activity.borrow().ended == Some(BrowserError::Crashed)
    }

    pub async fn close(&self) -> Result<(), BrowserError> {
        let close = target::CloseTargetParams::new(self.shared.target.clone());
        let closing = self.shared.connection.call(&None, close, LEAST_PATIENCE).await;
        // It may have closed by itself in the meantime.
        if self.wait_until_closed(Instant::now() + LEAST_PATIENCE).await { Ok(()) } else { closing.map(drop) }
    }

    /// Returns whether it closed before the deadline.
    pub async fn wait_until_closed(&self, deadline: Instant) -> bool {
        self.wait(deadline, |_| Some(Wait::ToTheDeadline)).await == Err(BrowserError::Closed)
    }

    pub fn bring_to_front(&self) {
        self.shared.connection.tell(&self.shared.session, page::BringToFrontParams::default());
    }

    pub(super) fn has_frame(&self, frame: &str) -> bool {
        self.shared.target == frame || self.shared.activity.borrow().frames.contains_key(frame)
    }

    /// How long the page may take to answer before it counts as stuck.
    pub fn set_patience(&self, patience: Duration) {
        *lock(&self.shared.patience) = patience.max(LEAST_PATIENCE);
        self.shared.is_stuck.store(false, Ordering::Relaxed);
    }

    pub fn url(&self) -> String {
        self.shared.activity.borrow().url.clone()
    }

    /// The address that failed to load, while the tab shows the browser's error page.
    pub fn unreachable(&self) -> Option<String> {
        self.shared.activity.borrow().unreachable.clone()
    }

    pub fn is_loading(&self) -> bool {
        self.shared.activity.borrow().is_loading()
    }

    pub fn is_fetching(&self) -> bool {
        self.shared.activity.borrow().is_fetching()
    }

    /// The HTTP status that the top frame's page came with.
    pub fn status(&self) -> Option<u16> {
        let activity = self.shared.activity.borrow();
        activity.frames.get(&activity.top)?.status
    }

    /// The worst status among the documents that the marked frames have got since.
    pub fn status_since(&self, mark: &Mark) -> Option<u16> {
        self.shared.activity.borrow().status_since(mark)
    }

    /// Starts loading a URL. Returns the network's error if nothing could be loaded.
    pub async fn navigate(&self, url: &str) -> Result<Option<String>, BrowserError> {
        self.shared.manner.check_address(url)?;
        if url::Url::parse(url).is_ok_and(|url| url.scheme() == "file") {
            self.shared.manner.shows_files.store(true, Ordering::Relaxed);
            self.shared.intercept(&self.shared.session);
        }
        Ok(self.call(page::NavigateParams::new(url)).await?.error_text.filter(|error| !error.is_empty()))
    }

    pub async fn reload(&self) -> Result<(), BrowserError> {
        self.call(page::ReloadParams::default()).await.map(drop)
    }

    /// Moves through the history. Returns whether there was such an entry.
    pub async fn go(&self, steps: i64) -> Result<bool, BrowserError> {
        let history = self.call(Loose(page::GetNavigationHistoryParams::default())).await?;
        let index = history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + steps).ok());
        let Some(entry) = index.and_then(|index| history["entries"][index]["id"].as_i64()) else { return Ok(false) };
        self.call(page::NavigateToHistoryEntryParams::new(entry)).await.map(|_| true)
    }

    /// Takes effect whether or not it is awaited.
    pub fn set_viewport(&self, viewport: &Viewport) -> impl Future<Output = Result<(), BrowserError>> + use<> {
        let Viewport { width, height, scale, mobile, touch } = *viewport;
        lock(&self.shared.manner.emulation).viewport = Some(*viewport);
        self.shared.connection.tell(&self.shared.session, emulation::SetTouchEmulationEnabledParams::new(touch));
        let reply =
            self.call(emulation::SetDeviceMetricsOverrideParams::new(width, height, scale.unwrap_or(1.0), mobile));
        async { reply.await.map(drop) }
    }

    /// Rates are in bytes a second, and the latency in milliseconds. With both rates at 0 it is offline.
    pub async fn limit_network(
        &self,
        download: Option<f64>,
        upload: Option<f64>,
        latency: f64,
    ) -> Result<(), BrowserError> {
        let is_offline = download == Some(0.0) && upload == Some(0.0);
        let [download, upload] = [download, upload].map(|rate| rate.unwrap_or(-1.0));
        // Its successor is missing from older browsers.
        #[allow(deprecated)]
        self.call(network::EmulateNetworkConditionsParams::new(is_offline, latency, download, upload)).await.map(drop)
    }

    /// Marks the moment before an action in the top frame.
    pub fn mark(&self) -> Mark {
        self.shared.activity.borrow().mark(None)
    }

    pub fn has_navigated(&self, since: &Mark) -> bool {
        self.shared.activity.borrow().has_navigated(since)
    }

    /// Returns whether a marked frame navigated before the deadline.
    pub async fn wait_for_navigation(&self, since: &Mark, deadline: Instant) -> Result<bool, BrowserError> {
        self.wait(deadline, |activity| (!activity.has_navigated(since)).then_some(Wait::ToTheDeadline)).await
    }

    /// Waits for what began since the mark. Returns false if a page is still loading at the deadline.
    pub async fn settle(&self, since: &Mark, deadline: Instant) -> Result<bool, BrowserError> {
        self.wait(deadline, |activity| activity.wait_after(since)).await
    }

    /// Returns whether every frame had its document before the deadline.
    pub async fn wait_for_frames(&self, deadline: Instant) -> Result<bool, BrowserError> {
        self.wait(deadline, |activity| activity.is_any_frame_loading().then_some(Wait::ToTheDeadline)).await
    }

    /// A new tab is blank at first. One that a script writes into stays so, which `patience` allows for.
    pub async fn wait_for_first_page(&self, patience: Duration, deadline: Instant) -> Result<bool, BrowserError> {
        let (mark, until) = (self.mark(), Instant::now() + patience);
        let is_blank =
            |activity: &Activity| matches!(activity.url.as_str(), "" | "about:blank") && Instant::now() < until;
        self.wait(deadline, |activity| activity.wait_after(&mark).or(is_blank(activity).then_some(Wait::Until(until))))
            .await
    }

    pub(super) async fn wait(
        &self,
        deadline: Instant,
        awaited: impl Fn(&Activity) -> Option<Wait>,
    ) -> Result<bool, BrowserError> {
        let mut changes = self.shared.activity.subscribe();
        loop {
            let wait = {
                let activity = changes.borrow_and_update();
                activity.ended.clone().map_or_else(|| Ok(awaited(&activity)), Err)?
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

    pub(super) fn call<C: Command>(
        &self,
        command: C,
    ) -> impl Future<Output = Result<C::Response, BrowserError>> + use<C> {
        self.call_in(&self.shared.session, command)
    }

    pub(super) fn call_in<C: Command>(
        &self,
        session: &Session,
        command: C,
    ) -> impl Future<Output = Result<C::Response, BrowserError>> + use<C> {
        let (activity, is_stuck) = (self.shared.activity.subscribe(), Arc::clone(&self.shared.is_stuck));
        let patience = *lock(&self.shared.patience);
        let left = if is_stuck.load(Ordering::Relaxed) { PATIENCE_WHEN_STUCK } else { patience };
        let reply = self.shared.connection.call(session, command, left);
        async move {
            let ended = || activity.borrow().ended.clone();
            ended().map_or(Ok(()), Err)?;
            let reply = reply.await;
            is_stuck.store(matches!(reply, Err(BrowserError::Unresponsive(_))), Ordering::Relaxed);
            reply.map_err(|error| match error {
                BrowserError::Unresponsive(_) => ended().unwrap_or(BrowserError::Unresponsive(patience)),
                other => ended().unwrap_or(other),
            })
        }
    }
}

impl Shared {
    /// Subscribes a session to the events that `Activity` reads. A new frame waits until this is done.
    fn prepare(&self, session: &Session) {
        let connection = &self.connection;
        connection.tell(session, page::EnableParams::default());
        connection.tell(session, page::SetLifecycleEventsEnabledParams::new(true));
        // Only small replies are read, as soon as they end, so the browser need keep little.
        let buffers = network::EnableParams {
            max_total_buffer_size: Some(8 * LONGEST_REPLY),
            max_resource_buffer_size: Some(LONGEST_REPLY),
            ..Default::default()
        };
        connection.tell(session, buffers);
        connection.tell(
            session,
            target::SetAutoAttachParams { flatten: Some(true), ..target::SetAutoAttachParams::new(true, true) },
        );
        self.manner.emulate_region(connection, session);
        if lock(&self.manner.log).is_some() {
            enable_runtime(connection, session);
        }
        if lock(&self.manner.holder).is_some() || self.manner.shows_files.load(Ordering::Relaxed) {
            self.intercept(session);
        }
        if let Some(tap) = &*lock(&self.tap) {
            tap.prepare(connection, session);
        }
    }

    fn attached(&self, params: &Value) {
        let session = params["sessionId"].as_str().map(str::to_owned);
        let target = &params["targetInfo"];
        // The group sees to tabs.
        if target["type"] == "page" {
            return;
        }
        if let (Some("iframe"), Some(frame)) = (target["type"].as_str(), target["targetId"].as_str()) {
            self.activity.send_modify(|activity| {
                activity.sessions.insert(frame.to_owned(), session.clone());
                activity.frame(frame.to_owned()).core = None;
            });
            self.prepare(&session);
        }
        self.connection.tell(&session, runtime::RunIfWaitingForDebuggerParams::default());
    }

    fn detached(&self, session: &Session) {
        self.activity.send_modify(|activity| {
            for (frame, _) in activity.sessions.extract_if(|_, own| own == session) {
                activity.frames.entry(frame).and_modify(|frame| frame.core = None);
            }
        });
        self.connection.abandon(session, "Session with given id not found");
    }

    fn answer(&self, session: &Session, question: Question) {
        if let Some(answerer) = &*lock(&self.manner.answerer) {
            let Answer { accept, text } = answerer(question);
            self.connection.tell(session, page::HandleJavaScriptDialogParams { accept, prompt_text: text });
        }
    }

    /// Asks for a response's content, and hears of it as of any other event.
    fn read_content(&self, session: &Session, request: &str) {
        let reply =
            self.connection.call(session, network::GetResponseBodyParams::new(request.to_owned()), LEAST_PATIENCE);
        let (this, session, request) = (Weak::clone(&self.this), session.clone(), request.to_owned());
        tokio::spawn(async move {
            // The content is gone if it was too long, or if the page has been left.
            let content = reply.await.map(|reply| reply.body).unwrap_or_default();
            if let Some(this) = this.upgrade() {
                this.pass_on(&session, CONTENT_READ, &serde_json::json!({ "requestId": request, "content": content }));
            }
        });
    }

    /// Gives an event to the run's log and to the recorder.
    fn pass_on(&self, session: &Session, method: &str, params: &Value) {
        let mut wants_content = false;
        if let Some(log) = &mut *lock(&self.manner.log) {
            log.hear(method, params, &self.activity.borrow().top);
            wants_content |= log.requests.wants_content(method, params);
        }
        if let Some(tap) = &mut *lock(&self.tap) {
            tap.hear(session, method, params, &self.activity.borrow());
            wants_content |= tap.requests.wants_content(method, params);
        }
        if wants_content {
            self.read_content(session, params["requestId"].as_str().unwrap_or_default());
        }
    }

    fn end(&self, why: BrowserError) {
        self.activity.send_modify(|activity| _ = activity.ended.get_or_insert(why));
        let inner: Vec<Session> = self.activity.borrow().sessions.values().cloned().collect();
        inner.iter().chain([&self.session]).for_each(|session| self.connection.abandon(session, "the tab is gone"));
        lock(&self.manner.log).iter_mut().for_each(|log| log.requests.abandon(&self.activity.borrow().top, None));
        lock(&self.tap).take().into_iter().for_each(Tap::end);
    }
}

/// From now on the session tells of its console, and of what led to each request.
pub(super) fn enable_runtime(connection: &Connection, session: &Session) {
    connection.tell(session, runtime::EnableParams::default());
    connection.tell(session, debugger::SetAsyncCallStackDepthParams::new(ASYNC_STACK_DEPTH));
}

impl Listener for Shared {
    fn event(&self, session: &Session, method: &str, params: &Value) {
        let named = || params["sessionId"].as_str().map(str::to_owned);
        if method == "Target.detachedFromTarget" && named() == self.session {
            return self.end(BrowserError::Closed);
        }
        let is_top = *session == self.session;
        if !is_top && !self.activity.borrow().sessions.values().any(|own| own == session) {
            return;
        }
        if method == "Page.frameNavigated"
            && let Err(outside) = self.manner.check_address(params["frame"]["url"].as_str().unwrap_or_default())
        {
            return self.end(outside);
        }
        if method == "Fetch.requestPaused"
            && let Err(outside) = self.manner.check_address(params["request"]["url"].as_str().unwrap_or_default())
        {
            let id = params["requestId"].as_str().unwrap_or_default().to_owned();
            self.connection.tell(session, fetch::FailRequestParams::new(id, network::ErrorReason::AccessDenied));
            return self.end(outside);
        }
        match method {
            "Target.attachedToTarget" => self.attached(params),
            "Target.detachedFromTarget" => self.detached(&named()),
            "Inspector.targetCrashed" if is_top => self.end(BrowserError::Crashed),
            "Page.javascriptDialogOpening" | "Fetch.requestPaused" if self.hold(session, params) => {}
            "Page.javascriptDialogOpening" => self.answer(session, Question::of(params)),
            "Surefoot.becameSynthetic" => self.manner.is_synthetic.store(true, Ordering::Relaxed),
            "Fetch.requestPaused" => super::storage::serve_blank_page(&self.connection, session, params),
            _ => self.activity.send_modify(|activity| activity.note(session, method, params)),
        }
        self.pass_on(session, method, params);
    }

    fn closed(&self) {
        self.end(BrowserError::Closed);
    }
}
