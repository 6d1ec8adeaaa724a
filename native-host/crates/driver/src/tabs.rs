//! The tabs of one run or recording, which share cookies and storage: the first tab, and those that open from it.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::{ColorScheme, Geolocation, Viewport};
use surefoot_core::traffic::Request;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::Instant;

use crate::access::{Credentials, ExtraHeader};
use crate::dialog::DialogHandler;
use crate::error::BrowserError;
use crate::held::{Held, HeldRequest};
use crate::network::{Exchange, PageErrors};
use crate::recorder::Recorder;
use crate::sign_in::SignIn;
use crate::tab::Tab;

#[async_trait]
pub trait ContextDriver: Send + Sync {
    fn first(&self) -> &Tab;

    /// Every tab that has opened, in that order. Some may have closed since.
    fn all(&self) -> Vec<Tab>;

    /// How many tabs have opened, and how many downloads have begun.
    fn counts(&self) -> (usize, usize);

    /// Opens an empty tab.
    async fn open(&self) -> Result<Tab, BrowserError>;

    /// The tab at this position of `all`, or `None` if it has not opened by the deadline.
    async fn wait_for_tab(&self, index: usize, deadline: Instant) -> Option<Tab>;

    /// The download at this position, once it has ended or else as it is at the deadline.
    async fn wait_for_download(&self, index: usize, deadline: Instant) -> Option<Download>;

    /// Applies to the first tab and to those that open later. Returns false if the time zone is unknown.
    async fn emulate(&self, emulation: Emulation) -> Result<bool, BrowserError>;

    /// From now on their origin gets these, in place of any others.
    fn use_credentials(&self, credentials: Credentials);

    /// If a policy has taken a tab away from the driver, the failure that names it.
    async fn blocking_policy(&self) -> Option<Failure>;

    /// From now on, a tab that shows or loads a local file outside these folders ends with [`BrowserError::Outside`].
    fn confine_to(&self, folders: &[&Path]);

    /// An open dialog blocks its page, so the handler is called for each one as it opens. Without a handler, dialogs are
    /// left to the person at the browser.
    fn answer_dialogs(&self, handler: Option<DialogHandler>);

    /// With `Some`, pauses dialogs, navigations and writing requests, and sends them there. Callers use [`Tabs::hold`].
    fn set_holder(&self, holder: Option<UnboundedSender<Held>>);

    /// With `Some`, holds every page load, script request and write, and sends it there. It returns once that is in
    /// force. While the receiver is closed, those requests are aborted.
    async fn hold_requests(&self, holder: Option<UnboundedSender<HeldRequest>>) -> Result<(), BrowserError>;

    /// Starts to note the pages' errors and requests. With `keeps_traffic`, it also keeps their headers and bodies.
    fn start_log(&self, keeps_traffic: bool);

    /// The errors since the last call.
    fn take_errors(&self) -> PageErrors;

    /// Calls `read` once with the requests since `start_log`, oldest first. Callers use [`Tabs::requests`].
    fn read_requests(&self, read: &mut dyn FnMut(&[Request]));

    /// All that `keeps_traffic` kept, oldest first, with the requests that are still pending.
    fn take_traffic(&self) -> Vec<Exchange>;

    /// Sets cookies and storage. Call this before the first page is opened.
    async fn restore(&self, sign_in: &SignIn) -> Result<(), BrowserError>;

    /// Reads the cookies, and the storage of each origin that a tab has shown. It leaves the first tab on an empty page.
    async fn sign_in(&self) -> Result<SignIn, BrowserError>;

    /// Call this before the first page is opened.
    fn start_recording(&self, test_id_attributes: &[String]) -> Box<dyn Recorder>;

    /// Closes a context that [`crate::BrowserDriver::open_context`] made, and deletes its downloads.
    async fn dispose(&self);
}

#[derive(Clone)]
pub struct Tabs(Arc<dyn ContextDriver>);

/// A field that is `None` stays as the browser has it.
#[derive(Clone, Default)]
pub struct Emulation {
    pub viewport: Option<Viewport>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub user_agent: Option<String>,
    pub color_scheme: Option<ColorScheme>,
    pub geolocation: Option<Geolocation>,
    pub permissions: Vec<String>,
    pub credentials: Vec<Credentials>,
    pub headers: Vec<ExtraHeader>,
}

#[derive(Clone, Debug)]
pub struct Download {
    /// The name that the page gave it.
    pub name: String,
    /// `None` while it is in progress.
    pub is_complete: Option<bool>,
    /// In bytes, once it is complete.
    pub size: Option<u64>,
    /// Where the file is. `None` in the user's own browser, which saves it where the user has chosen.
    pub file: Option<PathBuf>,
}

/// Receives the dialogs and requests that the browser pauses. The pausing ends when this is dropped.
pub struct Holds<'a> {
    pub incoming: UnboundedReceiver<Held>,
    tabs: &'a Tabs,
}

impl Deref for Tabs {
    type Target = dyn ContextDriver;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Tabs {
    pub fn new(driver: impl ContextDriver + 'static) -> Tabs {
        Tabs(Arc::new(driver))
    }

    pub fn hold(&self) -> Holds<'_> {
        let (holder, incoming) = mpsc::unbounded_channel();
        self.set_holder(Some(holder));
        Holds { incoming, tabs: self }
    }

    /// Reads the requests since `start_log` without copying them.
    pub fn requests<T: Default>(&self, mut read: impl FnMut(&[Request]) -> T) -> T {
        let mut result = T::default();
        self.read_requests(&mut |requests| result = read(requests));
        result
    }
}

impl Drop for Holds<'_> {
    fn drop(&mut self) {
        // Requests that are still paused are aborted first, because ending the pausing would let them through.
        self.incoming.close();
        while self.incoming.try_recv().is_ok() {}
        self.tabs.set_holder(None);
    }
}
