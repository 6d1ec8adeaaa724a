//! What a tab is loading. A driver reports the browser's events here, and the waits of a tab read the result.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use tokio::time::Instant;

use crate::error::BrowserError;
use crate::load_error::LoadError;

/// A navigation that a page asked for, and that has not begun after this long, is taken to be cancelled.
const TIME_TO_BEGIN: Duration = Duration::from_secs(1);
/// How long to wait for a parsed page's images and requests. Some pages are never idle.
const TIME_TO_SETTLE: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub struct Activity {
    /// The id of the top frame.
    pub top: String,
    pub url: String,
    /// The address that the top frame failed to load, while it shows the browser's error page.
    pub unreachable: Option<String>,
    pub load_error: Option<LoadError>,
    pub frames: HashMap<String, Frame>,
    /// Every origin that the top frame has shown.
    pub origins: BTreeSet<String>,
    /// Why the tab can no longer be used.
    pub ended: Option<BrowserError>,
    /// A step has pressed the left mouse button, and no step has released it.
    pub(crate) is_mouse_down: bool,
    /// When a frame last loaded, or a request for a script or for data last ended.
    pub(crate) last_traffic: Option<Instant>,
    /// The pending requests for scripts and data, each with the time that it began.
    requests: HashMap<String, Instant>,
}

#[derive(Debug, Default)]
pub struct Frame {
    pub parent: Option<String>,
    pub url: String,
    /// How many documents it has had.
    pub documents: u64,
    /// The HTTP status of its current document.
    pub status: Option<u16>,
    /// How many addresses it has had. `history.pushState` gives a new address without a new document.
    navigations: u64,
    phase: Phase,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Requested(Instant),
    Loading,
    Parsed(Instant),
}

/// What happened to one frame.
pub enum FrameEvent {
    Attached {
        parent: String,
    },
    Detached,
    /// The page asked for a navigation, which may yet be cancelled.
    NavigationRequested,
    LoadStarted,
    /// The frame has a new document. `is_loaded` is true for one that came whole, as from the back-forward cache.
    Committed {
        document: NewDocument,
        is_loaded: bool,
    },
    /// `DOMContentLoaded`.
    Parsed,
    LoadStopped,
    NavigatedWithinDocument {
        url: String,
    },
}

pub struct NewDocument {
    /// `None` for the top frame.
    pub parent: Option<String>,
    pub url: String,
    pub origin: Option<String>,
    pub status: Option<u16>,
    /// If the document is the browser's error page, the address that could not be loaded.
    pub unreachable: Option<String>,
    pub load_error: Option<LoadError>,
}

/// The state of a tab just before an action, used afterwards to tell what the action caused.
#[derive(Clone, Debug)]
pub struct Mark {
    frames: Vec<MarkedFrame>,
    time: Instant,
}

#[derive(Clone, Debug)]
struct MarkedFrame {
    id: String,
    navigations: u64,
    documents: u64,
}

/// How long something that is pending is worth waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    /// The wait succeeds at this time even if it is still pending.
    Until(Instant),
    /// It must end before the caller's deadline, or the wait fails.
    ToTheDeadline,
}

impl Activity {
    pub fn new(top: String) -> Activity {
        Activity { top, ..Activity::default() }
    }

    /// Notes the document that a tab had before the driver listened to it. A later event takes precedence.
    pub fn note_first_document(&mut self, id: &str, document: NewDocument) {
        let known = self.frames.get(id);
        if known.is_none_or(|frame| frame.documents == 0) {
            self.commit(id, document, known.is_none_or(|frame| frame.phase == Phase::Idle));
        }
    }

    pub fn note(&mut self, id: &str, event: FrameEvent) {
        self.last_traffic = Some(Instant::now());
        match event {
            FrameEvent::Attached { parent } => self.frame(id).parent = Some(parent),
            FrameEvent::Detached => drop(self.frames.remove(id)),
            FrameEvent::NavigationRequested => self.frame(id).phase = Phase::Requested(Instant::now()),
            FrameEvent::LoadStarted => self.frame(id).phase = Phase::Loading,
            FrameEvent::Committed { document, is_loaded } => self.commit(id, document, is_loaded),
            FrameEvent::Parsed => self.frame(id).set_parsed(),
            FrameEvent::LoadStopped => self.frame(id).phase = Phase::Idle,
            FrameEvent::NavigatedWithinDocument { url } => {
                self.frame(id).set_parsed();
                self.set_url(id, url);
            }
        }
    }

    /// For a request for a script or for data. Pictures and style sheets are not waited for.
    pub fn note_request_began(&mut self, id: String) {
        self.requests.retain(|_, since| since.elapsed() < TIME_TO_SETTLE);
        self.requests.insert(id, Instant::now());
    }

    pub fn note_request_ended(&mut self, id: &str) {
        self.last_traffic = self.requests.remove(id).map(|_| Instant::now()).or(self.last_traffic);
    }

    /// Marks the top frame, and the frame that is about to be acted in.
    pub fn mark(&self, frame: Option<&str>) -> Mark {
        let marked = |id: &str| MarkedFrame {
            id: id.to_owned(),
            navigations: self.navigations(id),
            documents: self.documents(id),
        };
        Mark { frames: [self.top.as_str()].into_iter().chain(frame).map(marked).collect(), time: Instant::now() }
    }

    /// How many documents a frame has had.
    pub fn documents(&self, id: &str) -> u64 {
        self.frames.get(id).map_or(0, |frame| frame.documents)
    }

    /// The ids of the frames from the top one down to this one.
    pub fn path_to(&self, frame: &str) -> Result<Vec<String>, BrowserError> {
        let mut path = vec![frame.to_owned()];
        while path[0] != self.top {
            let parent = self.frames.get(&path[0]).and_then(|frame| frame.parent.clone());
            path.insert(0, parent.ok_or(BrowserError::Gone)?);
        }
        Ok(path)
    }

    pub(crate) fn has_navigated(&self, since: &Mark) -> bool {
        since.frames.iter().any(|marked| self.navigations(&marked.id) > marked.navigations)
    }

    pub(crate) fn has_a_new_page(&self, since: &Mark) -> bool {
        since.frames.iter().any(|marked| marked.id == self.top && self.documents(&marked.id) > marked.documents)
    }

    pub(crate) fn status_since(&self, mark: &Mark) -> Option<u16> {
        let reloaded =
            |marked: &MarkedFrame| self.frames.get(&marked.id).filter(|now| now.documents > marked.documents);
        mark.frames.iter().filter_map(reloaded).filter_map(|frame| frame.status).max()
    }

    /// How long to wait for the loads in the marked frames and the requests made since. `None` if none is pending.
    pub(crate) fn wait_after(&self, mark: &Mark) -> Option<Wait> {
        let loads = mark.frames.iter().filter_map(|marked| match self.frames.get(&marked.id)?.phase {
            Phase::Idle => None,
            Phase::Requested(since) => Some(Wait::Until(since + TIME_TO_BEGIN)),
            Phase::Loading => Some(Wait::ToTheDeadline),
            Phase::Parsed(since) => Some(Wait::Until(since + TIME_TO_SETTLE)),
        });
        let since_mark = self.requests.values().filter(|since| **since >= mark.time);
        let requests = since_mark.map(|_| Wait::Until(mark.time + TIME_TO_SETTLE));
        loads.chain(requests).max().filter(|wait| *wait > Wait::Until(Instant::now()))
    }

    pub(crate) fn is_loading(&self) -> bool {
        self.frames.get(&self.top).is_some_and(|top| top.phase == Phase::Loading)
    }

    pub(crate) fn is_any_frame_loading(&self) -> bool {
        self.frames.values().any(|frame| frame.phase == Phase::Loading)
    }

    pub(crate) fn is_fetching(&self) -> bool {
        self.requests.values().any(|since| since.elapsed() < TIME_TO_SETTLE)
    }

    fn commit(&mut self, id: &str, document: NewDocument, is_loaded: bool) {
        let NewDocument { parent, url, origin, status, unreachable, load_error } = document;
        if parent.is_none() {
            id.clone_into(&mut self.top);
            self.unreachable.clone_from(&unreachable);
            self.load_error = load_error;
            self.origins.extend(origin.filter(|_| unreachable.is_none()));
            self.requests.clear();
        }
        let frame = self.frame(id);
        (frame.parent, frame.status) = (parent, status);
        frame.documents += 1;
        frame.phase = if is_loaded { Phase::Idle } else { Phase::Loading };
        self.set_url(id, unreachable.unwrap_or(url));
    }

    fn set_url(&mut self, id: &str, url: String) {
        if id == self.top {
            self.url.clone_from(&url);
        }
        let frame = self.frame(id);
        frame.url = url;
        frame.navigations += 1;
    }

    fn navigations(&self, id: &str) -> u64 {
        self.frames.get(id).map_or(0, |frame| frame.navigations)
    }

    fn frame(&mut self, id: &str) -> &mut Frame {
        self.frames.entry(id.to_owned()).or_default()
    }
}

impl Frame {
    fn set_parsed(&mut self) {
        if self.phase != Phase::Idle {
            self.phase = Phase::Parsed(Instant::now());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn committed(status: u16) -> FrameEvent {
        let (url, status) = ("http://a.test/".to_owned(), Some(status));
        let document = NewDocument { parent: None, url, origin: None, status, unreachable: None, load_error: None };
        FrameEvent::Committed { document, is_loaded: false }
    }

    #[test]
    fn a_load_must_end_and_a_request_is_only_worth_a_wait() {
        let mut activity = Activity::new("top".to_owned());
        let mark = activity.mark(None);
        assert_eq!(activity.wait_after(&mark), None);
        activity.note_request_began("1".to_owned());
        assert!(matches!(activity.wait_after(&mark), Some(Wait::Until(_))));
        activity.note("top", committed(404));
        assert_eq!(activity.wait_after(&mark), Some(Wait::ToTheDeadline));
        activity.note("top", FrameEvent::LoadStopped);
        assert_eq!((activity.wait_after(&mark), activity.status_since(&mark)), (None, Some(404)));
    }

    #[test]
    fn a_new_address_in_the_same_document_is_a_navigation_without_a_status() {
        let mut activity = Activity::new("top".to_owned());
        activity.note("top", committed(404));
        let mark = activity.mark(None);
        activity.note("top", FrameEvent::NavigatedWithinDocument { url: "http://a.test/#b".to_owned() });
        assert_eq!((activity.has_navigated(&mark), activity.status_since(&mark)), (true, None));
    }
}
