//! What a tab is doing, as its events tell it. Unknown events and fields are passed over.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::connection::{BrowserError, Session};

/// A navigation that was asked for and has not begun by now was cancelled.
const TIME_TO_BEGIN: Duration = Duration::from_secs(1);
/// How long a parsed page's images and requests are waited for. Some pages never rest.
const TIME_TO_REST: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub struct Activity {
    pub top: String,
    pub url: String,
    /// The address that the top frame failed to load, while it shows the browser's error page.
    pub unreachable: Option<String>,
    pub frames: HashMap<String, Frame>,
    /// The sessions of frames that run in a process of their own, by frame.
    pub sessions: HashMap<String, Session>,
    /// The origins that the top frame has shown.
    pub origins: BTreeSet<String>,
    /// The file field whose chooser the page last tried to open.
    pub chooser: Option<Chooser>,
    /// What the page began to drag, while the browser holds that drag back.
    pub dragged: Option<Value>,
    /// A step has pressed the left mouse button, and none has released it.
    pub is_mouse_down: bool,
    pub ended: Option<BrowserError>,
    /// Scripts and data on their way, and since when.
    requests: HashMap<String, Instant>,
}

#[derive(Clone, Debug)]
pub struct Chooser {
    pub session: Session,
    pub frame: String,
    pub node: i64,
}

#[derive(Debug, Default)]
pub struct Frame {
    pub parent: Option<String>,
    pub url: String,
    /// The page core in its current document.
    pub core: Option<String>,
    /// How many documents it has had, and how many addresses.
    pub documents: u64,
    /// The HTTP status of its document, and that of the one on its way with the id of its load.
    pub status: Option<u16>,
    next_status: Option<(Value, u16)>,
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

/// A moment before an action, to tell what the action caused.
#[derive(Clone, Debug)]
pub struct Mark {
    /// Each with how many addresses it has had, and how many documents.
    frames: Vec<(String, u64, u64)>,
    time: Instant,
}

/// How long something is worth waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    Until(Instant),
    /// It must end, or the step fails.
    ToTheDeadline,
}

impl Activity {
    /// A tab's top frame has the tab's id.
    pub fn of(top: String) -> Activity {
        Activity { top, ..Activity::default() }
    }

    /// Takes in the top frame as it was before any event, unless events have overtaken that.
    pub fn began_with(&mut self, described: &Value) {
        let known = self.frames.get(described["id"].as_str().unwrap_or_default());
        if known.is_none_or(|frame| frame.documents == 0) {
            self.committed(described, known.is_none_or(|frame| frame.phase == Phase::Idle));
        }
    }

    pub fn note(&mut self, session: &Session, method: &str, params: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let id = || text(&params["frameId"]);
        match method {
            "Page.frameAttached" => self.frame(id()).parent = Some(text(&params["parentFrameId"])),
            "Page.frameDetached" if params["reason"] == "swap" => self.frame(id()).core = None,
            "Page.frameDetached" => drop(self.frames.remove(&id())),
            "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => {
                self.frame(id()).phase = Phase::Requested(Instant::now());
            }
            "Page.frameStartedLoading" | "Page.frameStartedNavigating" => self.frame(id()).phase = Phase::Loading,
            "Page.frameStoppedLoading" => self.frame(id()).phase = Phase::Idle,
            "Page.lifecycleEvent" if params["name"] == "DOMContentLoaded" => self.frame(id()).parsed(),
            "Page.navigatedWithinDocument" => {
                self.frame(id()).parsed();
                self.arrived(id(), text(&params["url"]));
            }
            "Page.frameNavigated" => self.committed(&params["frame"], params["type"] == "BackForwardCacheRestore"),
            "Page.fileChooserOpened" => self.chooser = Chooser::of(session, params),
            "Input.dragIntercepted" => self.dragged = Some(params["data"].clone()),
            "Network.responseReceived" if params["type"] == "Document" => {
                let status = params["response"]["status"].as_u64().and_then(|status| status.try_into().ok());
                self.frame(id()).next_status = status.map(|status| (params["loaderId"].clone(), status));
            }
            // A worker's script has no loader, and the page never hears of its end.
            "Network.requestWillBeSent" if params["loaderId"] == "" => {}
            "Network.requestWillBeSent" if matches!(params["type"].as_str(), Some("XHR" | "Fetch" | "Script")) => {
                self.requests.retain(|_, since| since.elapsed() < TIME_TO_REST);
                self.requests.insert(text(&params["requestId"]), Instant::now());
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.requests.remove(&text(&params["requestId"]));
            }
            _ => {}
        }
    }

    /// Takes in a frame as `Page.frameNavigated` and `Page.getFrameTree` describe it.
    fn committed(&mut self, described: &Value, is_loaded: bool) {
        let text = |name: &str| described[name].as_str().map(str::to_owned);
        let id = text("id").unwrap_or_default();
        if text("parentId").is_none() {
            self.top = id.clone();
            self.unreachable = text("unreachableUrl");
            self.origins.extend(text("securityOrigin").filter(|_| self.unreachable.is_none()));
            self.requests.clear();
        }
        let frame = self.frame(id.clone());
        frame.parent = text("parentId");
        frame.core = None;
        frame.documents += 1;
        frame.status = frame.next_status.take().filter(|(load, _)| *load == described["loaderId"]).map(|(_, it)| it);
        frame.phase = if is_loaded { Phase::Idle } else { Phase::Loading };
        let url = text("url").unwrap_or_default() + &text("urlFragment").unwrap_or_default();
        self.arrived(id, text("unreachableUrl").unwrap_or(url));
    }

    /// Marks the top frame and the frame that is about to be acted in.
    pub fn mark(&self, frame: Option<&str>) -> Mark {
        let frames = [self.top.as_str()]
            .into_iter()
            .chain(frame)
            .map(|id| (id.to_owned(), self.navigations(id), self.frames.get(id).map_or(0, |frame| frame.documents)));
        Mark { frames: frames.collect(), time: Instant::now() }
    }

    pub fn has_navigated(&self, since: &Mark) -> bool {
        since.frames.iter().any(|(id, before, _)| self.navigations(id) > *before)
    }

    pub fn status_since(&self, mark: &Mark) -> Option<u16> {
        let new =
            mark.frames.iter().filter_map(|(id, _, before)| self.frames.get(id).filter(|it| it.documents > *before));
        new.filter_map(|frame| frame.status).max()
    }

    /// What is still under way of the loads in the marked frames and the requests made since.
    pub fn wait_after(&self, mark: &Mark) -> Option<Wait> {
        let loads = mark.frames.iter().filter_map(|(id, ..)| match self.frames.get(id)?.phase {
            Phase::Idle => None,
            Phase::Requested(since) => Some(Wait::Until(since + TIME_TO_BEGIN)),
            Phase::Loading => Some(Wait::ToTheDeadline),
            Phase::Parsed(since) => Some(Wait::Until(since + TIME_TO_REST)),
        });
        let since_mark = self.requests.values().filter(|since| **since >= mark.time);
        let requests = since_mark.map(|_| Wait::Until(mark.time + TIME_TO_REST));
        loads.chain(requests).max().filter(|wait| *wait > Wait::Until(Instant::now()))
    }

    /// Whether the top frame is between two documents.
    pub fn is_loading(&self) -> bool {
        self.frames.get(&self.top).is_some_and(|top| top.phase == Phase::Loading)
    }

    pub fn is_any_frame_loading(&self) -> bool {
        self.frames.values().any(|frame| frame.phase == Phase::Loading)
    }

    pub fn is_fetching(&self) -> bool {
        self.requests.values().any(|since| since.elapsed() < TIME_TO_REST)
    }

    fn arrived(&mut self, id: String, url: String) {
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

    pub fn frame(&mut self, id: String) -> &mut Frame {
        self.frames.entry(id).or_default()
    }
}

impl Frame {
    fn parsed(&mut self) {
        if self.phase != Phase::Idle {
            self.phase = Phase::Parsed(Instant::now());
        }
    }
}

impl Chooser {
    /// Reads a `Page.fileChooserOpened` event.
    pub fn of(session: &Session, params: &Value) -> Option<Chooser> {
        let (frame, node) = (params["frameId"].as_str()?.to_owned(), params["backendNodeId"].as_i64()?);
        Some(Chooser { session: session.clone(), frame, node })
    }
}
