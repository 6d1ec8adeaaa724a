//! Translates the protocol's events about frames for a tab's `Activity`.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use surefoot_driver::activity::{FrameEvent, NewDocument};
use surefoot_driver::sign_in::site_origin;
use surefoot_driver::support::connection::text;

use crate::load_errors;
use crate::network::{is_cancelled, status_of};

/// Firefox may announce a navigation long after the click that asked for it has been delivered, so the page tells of
/// it first. It also tells when it cancels the navigation, or handles it by itself.
pub const SCRIPT: &str = "(send) => {
    navigation.addEventListener('navigate', (event) => {
        if (!event.destination.sameDocument && event.downloadRequest === null) send('requested');
    });
    for (const type of ['navigateerror', 'currententrychange']) navigation.addEventListener(type, () => send('withdrawn'));
}";
pub const CHANNEL: &str = "navigations";

/// Each map is keyed by frame id.
#[derive(Default)]
pub struct Navigations {
    /// Each frame's latest navigation.
    latest: HashMap<String, Navigation>,
    /// The id of the request that loaded each frame's document.
    documents: HashMap<String, String>,
    /// The frames whose page has asked for a navigation that has not begun.
    requested: HashSet<String>,
}

#[derive(Default)]
struct Navigation {
    id: Value,
    url: String,
    request: String,
    status: Option<u16>,
    error: String,
    /// It has begun, and has neither brought a document nor been given up.
    is_under_way: bool,
}

impl Navigations {
    pub fn document_of(&self, frame: &str) -> String {
        self.documents.get(frame).cloned().unwrap_or_default()
    }

    /// What the event means for its frame, whose parent is `parent`.
    pub fn translate(
        &mut self,
        frame: &str,
        method: &str,
        params: &Value,
        parent: Option<String>,
    ) -> Option<FrameEvent> {
        let event = self.read(frame.to_owned(), method, params, parent)?;
        if matches!(event, FrameEvent::LoadStopped | FrameEvent::Committed { .. }) {
            self.latest.get_mut(frame).into_iter().for_each(|latest| latest.is_under_way = false);
        }
        Some(event)
    }

    fn read(&mut self, frame: String, method: &str, params: &Value, parent: Option<String>) -> Option<FrameEvent> {
        let url = text(&params["url"]);
        match method {
            "script.message" if params["channel"] == CHANNEL && params["data"]["value"] == "withdrawn" => {
                return self.requested.remove(&frame).then_some(FrameEvent::LoadStopped);
            }
            "script.message" if params["channel"] == CHANNEL => {
                let has_begun = self.latest.get(&frame).is_some_and(|latest| latest.is_under_way);
                return (!has_begun).then(|| self.requested.insert(frame)).and(Some(FrameEvent::NavigationRequested));
            }
            "browsingContext.contextCreated" => return Some(FrameEvent::Attached { parent: text(&params["parent"]) }),
            "browsingContext.contextDestroyed" => {
                self.latest.remove(&frame);
                self.documents.remove(&frame);
                return Some(FrameEvent::Detached);
            }
            "browsingContext.navigationStarted" => {
                self.requested.remove(&frame);
                self.latest.insert(
                    frame,
                    Navigation { id: params["navigation"].clone(), url, is_under_way: true, ..Navigation::default() },
                );
                return Some(FrameEvent::LoadStarted);
            }
            "browsingContext.fragmentNavigated" | "browsingContext.historyUpdated" => {
                return Some(FrameEvent::NavigatedWithinDocument { url });
            }
            "browsingContext.navigationCommitted" => return Some(self.commit(frame, url, params, parent)),
            _ => {}
        }
        // An event of an earlier navigation says nothing about the one that has replaced it.
        let latest = self.latest.get_mut(&frame).filter(|latest| latest.id == params["navigation"])?;
        match method {
            "network.beforeRequestSent" => {
                (latest.request, latest.url) = (text(&params["request"]["request"]), text(&params["request"]["url"]))
            }
            "network.responseStarted" | "network.authRequired" => latest.status = status_of(params),
            "network.fetchError" if is_cancelled(params) => return Some(FrameEvent::LoadStopped),
            "network.fetchError" => latest.error = text(&params["errorText"]),
            "browsingContext.domContentLoaded" if load_errors::is_an_error_page(&url) => {
                return Some(FrameEvent::LoadStopped);
            }
            "browsingContext.domContentLoaded" => return Some(FrameEvent::Parsed),
            "browsingContext.load" | "browsingContext.navigationFailed" | "browsingContext.downloadWillBegin" => {
                return Some(FrameEvent::LoadStopped);
            }
            _ => {}
        }
        None
    }

    fn commit(&mut self, frame: String, url: String, params: &Value, parent: Option<String>) -> FrameEvent {
        let latest = self.latest.entry(frame.clone()).or_default();
        latest.id = params["navigation"].clone();
        self.documents.insert(frame, latest.request.clone());
        let has_failed = load_errors::is_an_error_page(&url);
        let document = NewDocument {
            parent,
            origin: site_origin(&url),
            status: latest.status,
            unreachable: has_failed.then(|| latest.url.clone()),
            load_error: has_failed.then(|| load_errors::read(&latest.error, &url, latest.status)),
            url,
        };
        FrameEvent::Committed { document, is_loaded: has_failed }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_latest_navigation_ends_a_load() {
        let mut all = Navigations::default();
        let mut event = |method, id: &str| {
            let params = json!({ "context": "top", "navigation": id, "errorText": "NS_BINDING_ABORTED" });
            all.translate("top", method, &params, None)
        };
        event("browsingContext.navigationStarted", "1");
        event("browsingContext.navigationStarted", "2");
        assert!(event("network.fetchError", "1").is_none());
        assert!(matches!(event("network.fetchError", "2"), Some(FrameEvent::LoadStopped)));
    }
}
