//! Recording in a browser that the host launched.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use surefoot_core::flow::{Action, Step};
use surefoot_core::recording::{Event, Gesture, Observation, PickKind, Picked, TabKey};
use surefoot_core::target::Target;
use tokio::sync::mpsc::UnboundedReceiver;

use super::recorder_pictures::RecorderPictures;
use super::recording_channel::{Channel, Report, Signal};
use crate::error::BrowserError;
use crate::network::now;
use crate::recorder::{Recorder, RecorderControl};
use crate::tab::Tab;

/// What a driver does for a recorder, besides sending signals to its channel.
pub trait RecordedTabs: Send + Sync {
    fn tab(&self, key: TabKey) -> Option<Tab>;

    /// Calls `surefootRecord` in every document.
    fn record(&self, is_on: bool);

    /// Calls `surefootPick` in every document.
    fn pick(&self, pick: Option<PickKind>);
}

pub struct ChannelRecorder {
    control: Arc<Control>,
    test_id_attributes: Vec<String>,
    signals: UnboundedReceiver<Signal>,
    /// The targets that last led to each frame. A click may remove its own frame before that can be described.
    frame_targets: HashMap<String, Vec<Target>>,
    pictures: RecorderPictures,
}

struct Control {
    tabs: Arc<dyn RecordedTabs>,
    channel: Arc<Channel>,
    /// The tab that the user last acted in.
    current: AtomicU64,
}

impl ChannelRecorder {
    /// `connect` has the tabs report to the channel.
    pub fn start(
        tabs: Arc<dyn RecordedTabs>,
        test_id_attributes: &[String],
        connect: impl FnOnce(Arc<Channel>),
    ) -> Box<dyn Recorder> {
        let (channel, signals) = Channel::new(test_id_attributes);
        let control = Arc::new(Control { tabs, channel: Arc::new(channel), current: AtomicU64::default() });
        connect(Arc::clone(&control.channel));
        let (test_id_attributes, (frame_targets, pictures)) = (test_id_attributes.to_vec(), Default::default());
        Box::new(ChannelRecorder { control, test_id_attributes, signals, frame_targets, pictures })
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

    async fn open_closed_roots(&self, key: TabKey, frame: &str) -> Result<bool, BrowserError> {
        self.control.tab(key)?.document_in(frame).await?.open_closed_roots(false).await
    }
}

#[async_trait]
impl Recorder for ChannelRecorder {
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
                        self.pictures.take((key, tab), frame, *observation, Arc::clone(&self.control.channel));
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
    fn tab(&self, key: TabKey) -> Result<Tab, BrowserError> {
        self.tabs.tab(key).ok_or(BrowserError::Gone)
    }
}

impl RecorderControl for Control {
    fn stop(&self) {
        self.channel.send(Signal::Stopped);
    }

    fn set_paused(&self, is_paused: bool) {
        self.channel.is_paused.store(is_paused, Ordering::Relaxed);
        self.tabs.record(!is_paused);
    }

    fn pick(&self, pick: Option<PickKind>) {
        self.tabs.pick(pick);
    }

    fn current_tab(&self) -> Result<Tab, BrowserError> {
        self.tab(self.current.load(Ordering::Relaxed))
    }

    fn add(&self, action: Action) {
        let (tab, step) = (self.current.load(Ordering::Relaxed), Step::new(String::new(), action).into());
        self.channel.send_event(Event::Added { tab, step, time: now() });
    }
}
