//! The tabs and the downloads of one run or recording.

use std::sync::Arc;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::tabs::Download;

/// Both lists are in the order of arrival. A closed tab keeps its position.
pub struct Lists<T> {
    pub tabs: Vec<Arc<T>>,
    /// Each with the browser's id for it.
    pub downloads: Vec<(String, Download)>,
}

pub struct Opened<T>(watch::Sender<Lists<T>>);

impl<T> Default for Opened<T> {
    fn default() -> Opened<T> {
        Opened(watch::Sender::new(Lists { tabs: Vec::new(), downloads: Vec::new() }))
    }
}

impl<T> Opened<T> {
    pub fn tabs(&self) -> Vec<Arc<T>> {
        self.0.borrow().tabs.clone()
    }

    pub fn tab(&self, index: usize) -> Option<Arc<T>> {
        self.0.borrow().tabs.get(index).cloned()
    }

    pub fn counts(&self) -> (usize, usize) {
        let lists = self.0.borrow();
        (lists.tabs.len(), lists.downloads.len())
    }

    pub fn change(&self, change: impl FnOnce(&mut Lists<T>)) {
        self.0.send_modify(change);
    }

    /// Waits until `find` gives something, or the deadline has passed.
    pub async fn wait<F>(&self, deadline: Instant, find: impl Fn(&Lists<T>) -> Option<F>) -> Option<F> {
        let mut changes = self.0.subscribe();
        let lists = timeout_at(deadline, changes.wait_for(|lists| find(lists).is_some())).await.ok()?.ok()?;
        find(&lists)
    }

    pub async fn wait_for_download(&self, index: usize, deadline: Instant) -> Option<Download> {
        self.wait(deadline, |lists| lists.downloads.get(index)?.1.is_complete).await;
        self.0.borrow().downloads.get(index).map(|(_, download)| download.clone())
    }
}
