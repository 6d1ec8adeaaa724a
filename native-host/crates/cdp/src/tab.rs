//! One tab's state, its sessions, and sending commands to it.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, Weak};

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::flow::Viewport;
use surefoot_driver::activity::Activity;
use surefoot_driver::support::requests::LONGEST_REPLY;
use surefoot_driver::support::scripts::WITHOUT_PRINT_DIALOG;
use surefoot_driver::support::timeout::CommandTimeout;
use surefoot_driver::{BrowserError, Tab};
use tokio::sync::watch;

use crate::connection::{Connection, Listener, Session};
use crate::frame_sessions::{Chooser, FrameSessions};
use crate::recorder_events::RecorderEvents;
use crate::runtime;
use crate::tab_options::TabOptions;

/// To avoid a deadlock, no mutex here is held while `activity` is being changed.
pub struct CdpTab {
    this: Weak<CdpTab>,
    pub connection: Connection,
    pub session: Session,
    /// The browser's id for it, which is also its top frame's. It is empty for a tab that the extension relays.
    pub target: String,
    pub options: Arc<TabOptions>,
    pub activity: watch::Sender<Activity>,
    pub frames: Mutex<FrameSessions>,
    pub input: Mutex<InputState>,
    /// Present while a person's actions in the tab are being recorded.
    pub recorder: Mutex<Option<RecorderEvents>>,
    pub timeout: CommandTimeout,
}

#[derive(Default)]
pub struct InputState {
    /// The modifier keys that are down, as the protocol's bit field.
    pub modifiers: i64,
    /// The data of an HTML5 drag that the page has begun.
    pub drag_data: Option<Value>,
    /// Whether that drag has been sent its `dragEnter`, after which it takes drag events and no mouse events.
    pub has_drag_entered: bool,
    /// The file chooser that the page last asked for.
    pub chooser: Option<Chooser>,
}

impl CdpTab {
    /// Sends every command that must precede the tab's first page, and waits for no reply.
    pub fn new(connection: Connection, session: Session, target: String, options: Arc<TabOptions>) -> Arc<CdpTab> {
        let tab = Arc::new_cyclic(|this| CdpTab {
            this: Weak::clone(this),
            connection,
            session,
            activity: watch::Sender::new(Activity::new(target.clone())),
            target,
            options,
            frames: Mutex::default(),
            input: Mutex::default(),
            recorder: Mutex::default(),
            timeout: CommandTimeout::default(),
        });
        tab.connection.listen(Arc::downgrade(&tab) as Weak<dyn Listener>);
        tab.prepare(&tab.session);
        // The side panel or another window has the real focus.
        tab.notify("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        let viewport = lock(&tab.options.rules.emulation).viewport;
        viewport.iter().for_each(|viewport| drop(tab.send_viewport(viewport)));
        tab
    }

    /// Fails only while the tab is being dropped.
    pub fn shared(&self) -> Result<Arc<CdpTab>, BrowserError> {
        self.this.upgrade().ok_or(BrowserError::Closed)
    }

    pub fn handle(self: &Arc<CdpTab>) -> Tab {
        Tab::new(Arc::<CdpTab>::clone(self))
    }

    /// Asks which page the tab showed before its events were listened to.
    pub async fn read_first_document(&self) -> Result<(), BrowserError> {
        let tree = self.call("Page.getFrameTree", json!({})).await?;
        self.options.uses_content_script.fetch_or(tree["isSynthetic"] == true, Ordering::Relaxed);
        let (id, document) = lock(&self.frames).new_document(&tree["frameTree"]["frame"]);
        self.activity.send_modify(|activity| activity.note_first_document(&id, document));
        Ok(())
    }

    pub fn top_frame(&self) -> String {
        self.activity.borrow().top.clone()
    }

    pub fn has_frame(&self, frame: &str) -> bool {
        self.target == frame || self.activity.borrow().frames.contains_key(frame)
    }

    /// The sessions of its cross-origin frames, and its own.
    pub fn sessions(&self) -> Vec<Session> {
        lock(&self.frames).sessions.values().chain([&self.session]).cloned().collect()
    }

    /// Takes effect whether or not it is awaited.
    pub fn send_viewport(&self, viewport: &Viewport) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
        let Viewport { width, height, scale, mobile, touch } = *viewport;
        lock(&self.options.rules.emulation).viewport = Some(*viewport);
        self.notify("Emulation.setTouchEmulationEnabled", json!({ "enabled": touch }));
        let metrics =
            json!({ "width": width, "height": height, "deviceScaleFactor": scale.unwrap_or(1.0), "mobile": mobile });
        self.call("Emulation.setDeviceMetricsOverride", metrics)
    }

    /// Subscribes a session to the events that are read. The browser holds a new frame back until this is done.
    pub fn prepare(&self, session: &Session) {
        let notify = |method, params| self.connection.notify(session, method, params);
        notify("Page.enable", json!({}));
        notify("Page.setLifecycleEventsEnabled", json!({ "enabled": true }));
        // Only small replies are read, as soon as they end, so the browser needs to keep little.
        notify(
            "Network.enable",
            json!({ "maxTotalBufferSize": 8 * LONGEST_REPLY, "maxResourceBufferSize": LONGEST_REPLY }),
        );
        notify("Target.setAutoAttach", json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }));
        self.options.emulate(&self.connection, session);
        if lock(&self.options.log).is_some() {
            self.prepare_for_a_run(session);
        }
        if !self.interception_patterns().is_empty() {
            self.update_interception(session);
        }
        if let Some(recorder) = &*lock(&self.recorder) {
            recorder.prepare(session);
        }
    }

    pub fn prepare_for_a_run(&self, session: &Session) {
        runtime::enable(&self.connection, session);
        // The user's own tab keeps its print dialog, because the page would stay without one after the run.
        if !self.options.is_relayed {
            let script = json!({ "source": WITHOUT_PRINT_DIALOG, "runImmediately": true });
            self.connection.notify(session, "Page.addScriptToEvaluateOnNewDocument", script);
        }
    }

    pub fn notify(&self, method: &'static str, params: Value) {
        self.connection.notify(&self.session, method, params);
    }

    pub fn call(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
        self.call_in(&self.session, method, params)
    }

    pub fn call_in(
        &self,
        session: &Session,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<> {
        let (connection, session) = (self.connection.clone(), session.clone());
        self.timeout.call(&self.activity, move |left| connection.call(&session, method, params, left))
    }
}
