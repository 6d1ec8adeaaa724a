//! One tab, with the sessions of its cross-origin frames.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{emulation, network, page, target};
use chromiumoxide::cdp::js_protocol::runtime;
use chromiumoxide::types::{Command, Method, MethodId};
use serde_json::Value;
use surefoot_core::flow::Viewport;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::activity::{Activity, Mark, Wait};
use super::connection::{BrowserError, Connection, Listener, Session, lock};
use super::watch::Tap;

/// However short a step's deadline, a busy machine gets this long to answer one command.
const LEAST_PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Tab {
    pub(super) shared: Arc<Shared>,
}

pub(super) struct Shared {
    pub connection: Connection,
    pub session: Session,
    pub activity: watch::Sender<Activity>,
    pub patience: Mutex<Duration>,
    /// The modifier keys that are down, as the protocol's bits.
    pub held_keys: Mutex<i64>,
    /// The frames whose last document refused wasm, as their next one probably will.
    pub refusing_wasm: Mutex<Vec<String>>,
    /// Present while a person uses the tab and is being recorded.
    pub tap: Mutex<Option<Tap>>,
}

impl Tab {
    /// Takes over the tab that the connection itself is attached to.
    pub async fn adopt(connection: Connection) -> Result<Tab, BrowserError> {
        Tab::attach(connection, None).await
    }

    pub(super) async fn attach(connection: Connection, session: Session) -> Result<Tab, BrowserError> {
        let shared = Arc::new(Shared {
            connection,
            session,
            activity: watch::Sender::default(),
            patience: Mutex::new(LEAST_PATIENCE),
            held_keys: Mutex::default(),
            refusing_wasm: Mutex::default(),
            tap: Mutex::default(),
        });
        shared.connection.listen(Arc::downgrade(&shared) as Weak<dyn Listener>);
        shared.prepare(&shared.session);
        let tab = Tab { shared };
        // The side panel or another window has the real focus.
        tab.shared.connection.tell(&tab.shared.session, emulation::SetFocusEmulationEnabledParams::new(true));
        let tree = tab.call(Loose(page::GetFrameTreeParams::default())).await?;
        tab.shared.activity.send_modify(|activity| activity.committed(&tree["frameTree"]["frame"], true));
        Ok(tab)
    }

    /// How long the page may take to answer before it counts as stuck.
    pub fn set_patience(&self, patience: Duration) {
        *lock(&self.shared.patience) = patience.max(LEAST_PATIENCE);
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

    /// The dialogs that the page opened since this was last asked.
    pub fn take_dialogs(&self) -> Vec<String> {
        let mut dialogs = Vec::new();
        self.shared.activity.send_modify(|activity| dialogs = std::mem::take(&mut activity.dialogs));
        dialogs
    }

    /// Starts loading a URL. Returns the network's error if nothing could be loaded.
    pub async fn navigate(&self, url: &str) -> Result<Option<String>, BrowserError> {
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

    pub async fn set_viewport(&self, viewport: &Viewport) -> Result<(), BrowserError> {
        let Viewport { width, height, scale, mobile, touch } = *viewport;
        self.shared.connection.tell(&self.shared.session, emulation::SetTouchEmulationEnabledParams::new(touch));
        self.call(emulation::SetDeviceMetricsOverrideParams::new(width, height, scale.unwrap_or(1.0), mobile))
            .await
            .map(drop)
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

    async fn wait(&self, deadline: Instant, awaited: impl Fn(&Activity) -> Option<Wait>) -> Result<bool, BrowserError> {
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
        let reply = self.shared.connection.call(session, command, *lock(&self.shared.patience));
        let activity = self.shared.activity.subscribe();
        async move {
            let ended = || activity.borrow().ended.clone();
            ended().map_or(Ok(()), Err)?;
            reply.await.map_err(|error| ended().unwrap_or(error))
        }
    }
}

impl Shared {
    /// Subscribes a session to the events that `Activity` reads. A new frame waits until this is done.
    fn prepare(&self, session: &Session) {
        let connection = &self.connection;
        connection.tell(session, page::EnableParams::default());
        connection.tell(session, page::SetLifecycleEventsEnabledParams::new(true));
        // Only the comings and goings matter, so the browser need keep no bodies.
        let unbuffered = network::EnableParams {
            max_total_buffer_size: Some(0),
            max_resource_buffer_size: Some(0),
            ..Default::default()
        };
        connection.tell(session, unbuffered);
        connection.tell(
            session,
            target::SetAutoAttachParams { flatten: Some(true), ..target::SetAutoAttachParams::new(true, true) },
        );
        if let Some(tap) = &*lock(&self.tap) {
            tap.prepare(connection, session);
        }
    }

    fn attached(&self, params: &Value) {
        let session = params["sessionId"].as_str().map(str::to_owned);
        let target = &params["targetInfo"];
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

    fn end(&self, why: BrowserError) {
        self.activity.send_modify(|activity| _ = activity.ended.get_or_insert(why));
        self.connection.abandon(&self.session, "the tab is gone");
        lock(&self.tap).take();
    }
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
        match method {
            "Target.attachedToTarget" => self.attached(params),
            "Target.detachedFromTarget" => self.detached(&named()),
            "Inspector.targetCrashed" if is_top => self.end(BrowserError::Crashed),
            _ => self.activity.send_modify(|activity| activity.note(method, params)),
        }
        match &mut *lock(&self.tap) {
            Some(tap) => tap.hear(session, method, params, &self.activity.borrow()),
            // An open dialog stops the page. Leaving is what the flow asked for; anything else is declined.
            None if method == "Page.javascriptDialogOpening" => {
                self.connection
                    .tell(session, page::HandleJavaScriptDialogParams::new(params["type"] == "beforeunload"));
            }
            None => {}
        }
    }

    fn closed(&self) {
        self.end(BrowserError::Closed);
    }
}

/// A typed command whose reply is read as plain JSON, because newer browsers add enum values to it.
#[derive(serde::Serialize)]
#[serde(transparent)]
pub(super) struct Loose<C>(pub C);

impl<C: Method> Method for Loose<C> {
    fn identifier(&self) -> MethodId {
        self.0.identifier()
    }
}

impl<C: Command> Command for Loose<C> {
    type Response = Value;
}
