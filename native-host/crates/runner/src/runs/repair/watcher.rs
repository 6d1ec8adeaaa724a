//! Follows the tabs throughout a repair. It tells what a replayed step has caused, and what the person does at a pause.

use std::sync::Arc;

use surefoot_core::recording::Event;
use surefoot_driver::{BrowserError, RecorderControl, Tabs};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::AbortHandle;

pub struct Watcher {
    pub control: Arc<dyn RecorderControl>,
    /// Unlike the recorder itself, this loses no event when a wait for one is given up.
    pub events: UnboundedReceiver<Result<Event, BrowserError>>,
    task: AbortHandle,
}

impl Watcher {
    /// Call this before the first page is opened.
    pub fn start(tabs: &Tabs, test_id_attributes: &[String]) -> Watcher {
        let (mut recorder, (sender, events)) = (tabs.start_recording(test_id_attributes), unbounded_channel());
        let control = recorder.control();
        control.set_paused(true);
        let task = tokio::spawn(async move {
            while let Some(event) = recorder.next().await
                && sender.send(event).is_ok()
            {}
        });
        Watcher { control, events, task: task.abort_handle() }
    }

    /// What the browser has reported since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        let all = std::iter::from_fn(|| self.events.try_recv().ok()).flatten();
        all.filter(|event| !matches!(event, Event::Observed { .. })).collect()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.task.abort();
    }
}
