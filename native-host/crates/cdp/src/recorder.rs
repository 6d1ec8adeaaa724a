//! Recording in a browser that the host launched.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use serde_json::json;
use surefoot_base::threads::lock;
use surefoot_core::flow::{Action, Step};
use surefoot_core::recording::{Event, Gesture, Observation, PickKind, Picked, TabKey};
use surefoot_core::target::Target;
use surefoot_driver::{BrowserError, DocumentDriver, Recorder, RecorderControl, Tab, TabDriver, now};
use tokio::sync::mpsc;

use crate::connection::Listener;
use crate::context::Context;
use crate::frame_sessions::Chooser;
use crate::recorder_events::{Channel, RecorderEvents, Report, Signal};
use crate::recorder_pictures::RecorderPictures;
use crate::tab::CdpTab;

/// A tab that opens this soon after a page asked for one was opened by that page, and not by the user.
const OPENING_WINDOW_MS: f64 = 2000.0;

pub struct CdpRecorder {
    control: Arc<Control>,
    test_id_attributes: Vec<String>,
    signals: mpsc::UnboundedReceiver<Signal>,
    /// The targets that last led to each frame. A click may remove its own frame before that can be described.
    frame_targets: HashMap<String, Vec<Target>>,
    pictures: RecorderPictures,
}

struct Control {
    context: Arc<Context>,
    channel: Arc<Channel>,
    /// The tab that the user last acted in.
    current: AtomicU64,
}

impl CdpRecorder {
    pub fn start(context: &Arc<Context>, first: &CdpTab, test_id_attributes: &[String]) -> CdpRecorder {
        let (sender, signals) = mpsc::unbounded_channel();
        let channel = Arc::new(Channel::new(test_id_attributes, sender));
        context.connection.listen(Arc::downgrade(&channel) as Weak<dyn Listener>);
        context.options.is_recorded.store(true, Ordering::Relaxed);
        record_in(first, &channel, 0);
        let (own_channel, count) = (Arc::clone(&channel), AtomicU64::new(1));
        *lock(&context.on_open) = Some(Box::new(move |tab, target_info| {
            let (key, time) = (count.fetch_add(1, Ordering::Relaxed), now());
            let was_requested = time - std::mem::take(&mut *lock(&own_channel.tab_requested)) < OPENING_WINDOW_MS;
            let by_user = !was_requested && target_info["openerId"].is_null();
            let _ = own_channel.signals.send(Signal::Event(Event::TabOpened { tab: key, by_user, time }));
            record_in(tab, &own_channel, key);
        }));
        let control = Arc::new(Control { context: Arc::clone(context), channel, current: AtomicU64::default() });
        let (frame_targets, pictures) = Default::default();
        CdpRecorder { control, test_id_attributes: test_id_attributes.to_vec(), signals, frame_targets, pictures }
    }

    /// Describes the frame that a report came from, and makes an event of the observation if there is one.
    async fn in_its_frame(
        &mut self,
        tab: TabKey,
        frame: String,
        observation: Option<Box<Observation>>,
    ) -> Option<Result<Event, BrowserError>> {
        self.control.current.store(tab, Ordering::Relaxed);
        let frames = match async { self.control.tab(tab)?.frames_to(&frame, &self.test_id_attributes).await }.await {
            Ok(frames) => Ok(self.frame_targets.entry(frame).insert_entry(frames).get().clone()),
            Err(error) => self.frame_targets.get(&frame).cloned().ok_or(error),
        };
        let observation = observation?;
        Some(frames.map(|frames| Event::Observed { tab, frames, observation }))
    }

    async fn watch_chooser(&self, key: TabKey, Chooser { session, frame, node }: Chooser) -> Result<(), BrowserError> {
        let document = self.control.tab(key)?.document(frame, session).await?;
        document.invoke("watchChooser", vec![document.node(&node.into()).await?]).await.map(drop)
    }

    async fn open_closed_roots(&self, key: TabKey, frame: &str) -> Result<bool, BrowserError> {
        let tab = self.control.tab(key)?;
        let (frame, session) = tab.path_to(frame)?.pop().ok_or(BrowserError::Gone)?;
        tab.document(frame, session).await?.open_closed_roots(false).await
    }
}

#[async_trait]
impl Recorder for CdpRecorder {
    fn control(&self) -> Arc<dyn RecorderControl> {
        Arc::<Control>::clone(&self.control)
    }

    fn has_more(&self) -> bool {
        !self.signals.is_empty()
    }

    async fn next(&mut self) -> Option<Result<Event, BrowserError>> {
        loop {
            let (key, frame, report) = match self.signals.recv().await? {
                Signal::Stopped | Signal::Closed(0, _) => return None,
                Signal::Closed(tab, time) => {
                    let _ = self.control.current.compare_exchange(tab, 0, Ordering::Relaxed, Ordering::Relaxed);
                    return Some(Ok(Event::TabClosed { tab, time }));
                }
                Signal::Event(event) => {
                    if let Event::TabOpened { tab, .. } = &event {
                        self.control.current.store(*tab, Ordering::Relaxed);
                    }
                    return Some(Ok(event));
                }
                Signal::Chooser(key, chooser) => {
                    // This fails if the document has gone, and then there are no files to report.
                    let _ = self.watch_chooser(key, chooser).await;
                    continue;
                }
                Signal::InFrame(key, frame, report) => (key, frame, report),
            };
            let observation = match report {
                Report::Suspects => {
                    let _ = self.open_closed_roots(key, &frame).await;
                    continue;
                }
                Report::Entered => None,
                Report::Observed(observation) if matches!(observation.gesture, Gesture::Shows(_)) => {
                    if let Ok(tab) = self.control.tab(key) {
                        self.pictures.take((key, tab), frame, *observation, self.control.channel.signals.clone());
                    }
                    continue;
                }
                Report::Observed(observation) => Some(observation),
                Report::Picked(observation) => {
                    self.control.pick(None);
                    let nothing = || Observation::new(Gesture::Picked(Picked::Control), None, 0, now()).into();
                    Some(observation.unwrap_or_else(nothing))
                }
            };
            if let Some(event) = self.in_its_frame(key, frame, observation).await {
                return Some(event);
            }
        }
    }
}

impl Control {
    fn tab(&self, key: TabKey) -> Result<Arc<CdpTab>, BrowserError> {
        self.context.opened.borrow().tabs.get(key as usize).cloned().ok_or(BrowserError::Gone)
    }
}

impl RecorderControl for Control {
    fn stop(&self) {
        let _ = self.channel.signals.send(Signal::Stopped);
    }

    fn set_paused(&self, is_paused: bool) {
        self.channel.is_paused.store(is_paused, Ordering::Relaxed);
        for tab in self.context.tabs() {
            show_real_focus(&tab, !is_paused);
            lock(&tab.recorder).iter().for_each(|events| events.record(!is_paused));
        }
    }

    fn pick(&self, pick: Option<PickKind>) {
        for tab in self.context.tabs() {
            lock(&tab.recorder).iter().for_each(|events| events.pick(pick));
        }
    }

    fn current_tab(&self) -> Result<Tab, BrowserError> {
        Ok(self.tab(self.current.load(Ordering::Relaxed))?.handle())
    }

    fn add(&self, action: Action) {
        let (tab, step) = (self.current.load(Ordering::Relaxed), Step::new(String::new(), action).into());
        let _ = self.channel.signals.send(Signal::Event(Event::Added { tab, step, time: now() }));
    }
}

fn record_in(tab: &CdpTab, channel: &Arc<Channel>, key: TabKey) {
    let events = RecorderEvents::new(Arc::clone(channel), tab.connection.clone(), key);
    show_real_focus(tab, !channel.is_paused.load(Ordering::Relaxed));
    lock(&tab.recorder).insert(events).prepare(&tab.session);
}

/// The page must see the real focus while a person uses it.
fn show_real_focus(tab: &CdpTab, is_real: bool) {
    tab.notify("Emulation.setFocusEmulationEnabled", json!({ "enabled": !is_real }));
}
