//! What the protocol needs to remember of a tab's frames, and its events translated for the tab's `Activity`.

use std::collections::HashMap;

use serde_json::Value;
use surefoot_driver::activity::{FrameEvent, NewDocument};

use crate::connection::{Session, text};
use crate::load_errors;

/// Each map is keyed by frame id.
#[derive(Default)]
pub struct FrameSessions {
    /// A cross-origin frame runs in a process of its own, and so has its own session.
    pub sessions: HashMap<String, Session>,
    /// The object id of the page core, and the number of the document that it was loaded into.
    pub cores: HashMap<String, (String, u64)>,
    /// The frames whose last document forbade wasm. Their next one probably will too.
    pub without_wasm: Vec<String>,
    /// The sessions of the service workers whose requests are paused.
    pub workers: Vec<Session>,
    /// The last document that failed to load: its loader's id, and the browser's reason.
    failed_load: Option<(Value, String)>,
    /// The HTTP status of a document that is still on its way, with the id of its loader.
    next_statuses: HashMap<String, (Value, u16)>,
}

/// The file field whose chooser a page asked for.
#[derive(Clone, Debug)]
pub struct Chooser {
    pub session: Session,
    pub frame: String,
    pub node: i64,
}

impl FrameSessions {
    /// Gives the frame's id and what happened to it, if the event is about a frame.
    pub fn translate(&mut self, method: &str, params: &Value) -> Option<(String, FrameEvent)> {
        let id = text(&params["frameId"]);
        let event = match method {
            "Page.frameAttached" => FrameEvent::Attached { parent: text(&params["parentFrameId"]) },
            "Page.frameDetached" => {
                self.cores.remove(&id);
                // A frame that is "swapped" only moves to another process.
                if params["reason"] == "swap" {
                    return None;
                }
                self.next_statuses.remove(&id);
                FrameEvent::Detached
            }
            "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => FrameEvent::NavigationRequested,
            "Page.frameStartedLoading" | "Page.frameStartedNavigating" => FrameEvent::LoadStarted,
            "Page.frameStoppedLoading" => FrameEvent::LoadStopped,
            "Page.lifecycleEvent" if params["name"] == "DOMContentLoaded" => FrameEvent::Parsed,
            "Page.navigatedWithinDocument" => FrameEvent::NavigatedWithinDocument { url: text(&params["url"]) },
            "Page.frameNavigated" => {
                let (id, document) = self.new_document(&params["frame"]);
                let is_loaded = params["type"] == "BackForwardCacheRestore";
                return Some((id, FrameEvent::Committed { document, is_loaded }));
            }
            "Network.responseReceived" if params["type"] == "Document" => {
                let status = params["response"]["status"].as_u64()?.try_into().ok()?;
                self.next_statuses.insert(id, (params["loaderId"].clone(), status));
                return None;
            }
            // A document's request has the id of its loader.
            "Network.loadingFailed" if params["type"] == "Document" => {
                self.failed_load = Some((params["requestId"].clone(), text(&params["errorText"])));
                return None;
            }
            _ => return None,
        };
        Some((id, event))
    }

    /// Reads a `Page.Frame`, and gives its id too.
    pub fn new_document(&mut self, frame: &Value) -> (String, NewDocument) {
        let (id, optional) = (text(&frame["id"]), |name: &str| frame[name].as_str().map(str::to_owned));
        let is_its_status = self.next_statuses.get(&id).is_some_and(|(loader, _)| *loader == frame["loaderId"]);
        let status = is_its_status.then(|| self.next_statuses.remove(&id)).flatten().map(|(_, status)| status);
        let failed = self.failed_load.take_if(|(loader, _)| *loader == frame["loaderId"]);
        let document = NewDocument {
            parent: optional("parentId"),
            url: text(&frame["url"]) + &text(&frame["urlFragment"]),
            origin: optional("securityOrigin"),
            status,
            load_error: failed.map(|(_, reason)| load_errors::read(&reason, status)),
            unreachable: optional("unreachableUrl"),
        };
        (id, document)
    }
}

impl Chooser {
    /// Reads a `Page.fileChooserOpened` event.
    pub fn of(session: &Session, params: &Value) -> Option<Chooser> {
        let (frame, node) = (params["frameId"].as_str()?.to_owned(), params["backendNodeId"].as_i64()?);
        Some(Chooser { session: session.clone(), frame, node })
    }
}
