//! Recording what a user does in a browser that the host launched.

use std::sync::Arc;

use async_trait::async_trait;
use surefoot_core::flow::Action;
use surefoot_core::recording::{Event, PickKind};

use crate::error::BrowserError;
use crate::tab::Tab;

/// Yields what the user does in the tabs, in order. An event names its tab by the order in which the tabs opened.
#[async_trait]
pub trait Recorder: Send {
    fn control(&self) -> Arc<dyn RecorderControl>;

    /// Whether more events are waiting already.
    fn has_more(&self) -> bool;

    /// `None` once the first tab is closed. An error stands for one action whose frame could not be described.
    async fn next(&mut self) -> Option<Result<Event, BrowserError>>;
}

/// Gives commands to a recorder while another task waits in [`Recorder::next`].
pub trait RecorderControl: Send + Sync {
    /// Ends the recording. The events so far are still yielded.
    fn stop(&self);

    /// While it is paused, the pages report nothing that is done in them. The browser's own events still come.
    fn set_paused(&self, is_paused: bool);

    /// Makes the user's next click pick an element for a check. With `None`, clicks act on the page again.
    /// If the user presses Escape instead, the pick has no target.
    fn pick(&self, pick: Option<PickKind>);

    /// The tab that the user last acted in.
    fn current_tab(&self) -> Result<Tab, BrowserError>;

    /// Adds a step in that tab.
    fn add(&self, action: Action);
}
