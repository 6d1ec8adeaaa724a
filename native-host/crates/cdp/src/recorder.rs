//! Connects the tabs of a browser that the host launched to a recorder.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use serde_json::json;
use surefoot_base::threads::lock;
use surefoot_core::recording::{Event, PickKind, TabKey};
use surefoot_driver::support::recorder::{ChannelRecorder, RecordedTabs};
use surefoot_driver::{BrowserError, Recorder, Tab, now};

use crate::connection::Listener;
use crate::context::Context;
use crate::frame_sessions::Chooser;
use crate::recorder_events::{RecorderEvents, Recording};
use crate::tab::CdpTab;

/// A tab that opens this soon after a page asked for one was opened by that page, and not by the user.
const OPENING_WINDOW_MS: f64 = 2000.0;

pub fn start(context: &Arc<Context>, first: &CdpTab, test_id_attributes: &[String]) -> Box<dyn Recorder> {
    ChannelRecorder::start(Arc::<Context>::clone(context), test_id_attributes, |channel| {
        let recording = Arc::new(Recording { channel, tab_requested: Mutex::default() });
        context.connection.listen(Arc::downgrade(&recording) as Weak<dyn Listener>);
        context.options.is_recorded.store(true, Ordering::Relaxed);
        record_in(first, &recording, 0);
        let count = AtomicU64::new(1);
        *lock(&context.on_open) = Some(Box::new(move |tab, target_info| {
            let (key, time) = (count.fetch_add(1, Ordering::Relaxed), now());
            let was_requested = time - std::mem::take(&mut *lock(&recording.tab_requested)) < OPENING_WINDOW_MS;
            let by_user = !was_requested && target_info["openerId"].is_null();
            recording.channel.send_event(Event::TabOpened { tab: key, by_user, time });
            record_in(tab, &recording, key);
        }));
    })
}

impl RecordedTabs for Context {
    fn tab(&self, key: TabKey) -> Option<Tab> {
        self.opened.tab(key as usize).map(|tab| tab.handle())
    }

    fn record(&self, is_on: bool) {
        for tab in self.tabs() {
            show_real_focus(&tab, is_on);
            lock(&tab.recorder).iter().for_each(|events| events.record(is_on));
        }
    }

    fn pick(&self, pick: Option<PickKind>) {
        for tab in self.tabs() {
            lock(&tab.recorder).iter().for_each(|events| events.pick(pick));
        }
    }
}

impl CdpTab {
    /// During a recording, has the page core report the files that the user picks in the chooser that has just opened.
    pub fn watch_chooser(&self) {
        let chooser = lock(&self.input).chooser.clone().filter(|_| self.options.is_recorded.load(Ordering::Relaxed));
        let (Ok(tab), Some(Chooser { session, frame, node })) = (self.shared(), chooser) else { return };
        // This fails if the document has gone, and then there are no files to report.
        tokio::spawn(async move {
            let document = tab.document(frame, session).await?;
            Ok::<_, BrowserError>(document.invoke("watchChooser", vec![document.node(&node.into()).await?]).await)
        });
    }
}

fn record_in(tab: &CdpTab, recording: &Arc<Recording>, key: TabKey) {
    let events = RecorderEvents::new(Arc::clone(recording), tab.connection.clone(), key);
    show_real_focus(tab, !recording.channel.is_paused());
    lock(&tab.recorder).insert(events).prepare(&tab.session);
}

/// The page must see the real focus while a person uses it.
fn show_real_focus(tab: &CdpTab, is_real: bool) {
    tab.notify("Emulation.setFocusEmulationEnabled", json!({ "enabled": !is_real }));
}
