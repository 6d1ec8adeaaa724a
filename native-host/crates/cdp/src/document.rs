//! Loading the page core into a frame's document, and calling it.

use std::sync::Arc;

use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::probe::Handle;
use surefoot_driver::BrowserError;
use surefoot_page_assets::{CORE_JS, CORE_WASM};

use crate::connection::Session;
use crate::runtime::{WORLD, by_reference, by_value, returned};
use crate::tab::CdpTab;

#[derive(Clone)]
pub struct CdpDocument {
    pub tab: Arc<CdpTab>,
    pub session: Session,
    pub frame: String,
    /// The object id of the page core.
    pub core: String,
}

impl CdpTab {
    /// Loads the page core on first use. `outer` is the parent's session, which a same-origin frame shares.
    pub async fn document(&self, frame: String, outer: Session) -> Result<CdpDocument, BrowserError> {
        let number = self.activity.borrow().documents(&frame);
        let (session, known) = {
            let frames = lock(&self.frames);
            let known = frames.cores.get(&frame).filter(|(_, own)| *own == number).map(|(core, _)| core.clone());
            (frames.sessions.get(&frame).cloned().unwrap_or(outer), known)
        };
        let core = match known {
            Some(core) => core,
            None => self.inject(&frame, &session).await?,
        };
        // If the frame navigated meanwhile, the same id may stand for another object in the new document's process.
        if self.activity.borrow().documents(&frame) != number {
            return Err(BrowserError::Gone);
        }
        lock(&self.frames).cores.insert(frame.clone(), (core.clone(), number));
        Ok(CdpDocument { tab: self.shared()?, session, frame, core })
    }

    /// The id of the isolated world's execution context in a frame.
    pub async fn world(&self, frame: &str, session: &Session) -> Result<Value, BrowserError> {
        let world = json!({ "frameId": frame, "worldName": WORLD });
        Ok(self.call_in(session, "Page.createIsolatedWorld", world).await?["executionContextId"].take())
    }

    /// The frames from the top one down to this one, each with its session.
    pub fn path_to(&self, frame: &str) -> Result<Vec<(String, Session)>, BrowserError> {
        let path = self.activity.borrow().path_to(frame)?;
        let (frames, mut session) = (lock(&self.frames), self.session.clone());
        let with_session = |frame| {
            session = frames.sessions.get(&frame).unwrap_or(&session).clone();
            (frame, session.clone())
        };
        Ok(path.into_iter().map(with_session).collect())
    }

    /// Tries the wasm first, and the JavaScript translation where the page's policy forbids wasm.
    async fn inject(&self, frame: &str, session: &Session) -> Result<String, BrowserError> {
        let context = self.world(frame, session).await?;
        let forbids_wasm = lock(&self.frames).without_wasm.iter().any(|known| known == frame);
        for script in [CORE_WASM, CORE_JS].into_iter().skip(forbids_wasm.into()) {
            let expression = format!("{script};Object.hasOwn(globalThis, 'surefoot') && surefoot");
            let params = json!({ "expression": expression, "contextId": context });
            if let Some(core) = returned(self.call_in(session, "Runtime.evaluate", params).await?)?["objectId"].as_str()
            {
                return Ok(core.to_owned());
            }
            lock(&self.frames).without_wasm.push(frame.to_owned());
        }
        Err(BrowserError::Script("it did not load.".to_owned()))
    }
}

impl CdpDocument {
    pub async fn call(&self, method: &'static str, params: Value) -> Result<Value, BrowserError> {
        self.tab.call_in(&self.session, method, params).await
    }

    /// Calls one of the page core's functions with `CallArgument`s, and gives its value.
    pub async fn invoke(&self, function: &str, arguments: Vec<Value>) -> Result<Value, BrowserError> {
        Ok(self.call_on_core(forward_to(function), arguments, json!({ "returnByValue": true })).await?["value"].take())
    }

    /// Calls `source` with the page core as `this`, and gives the `RemoteObject` that it returns.
    /// `params` has the options of `Runtime.callFunctionOn` that say how that is serialized.
    pub async fn call_on_core(
        &self,
        source: String,
        arguments: Vec<Value>,
        mut params: Value,
    ) -> Result<Value, BrowserError> {
        (params["objectId"], params["awaitPromise"]) = (self.core.as_str().into(), true.into());
        (params["functionDeclaration"], params["arguments"]) = (source.into(), arguments.into());
        let reply = self.call("Runtime.callFunctionOn", params).await;
        if reply == Err(BrowserError::Gone) {
            lock(&self.tab.frames).cores.retain(|_, (core, _)| *core != self.core);
        }
        returned(reply?)
    }

    /// The element of a handle, as a `CallArgument`.
    pub async fn element(&self, handle: Handle) -> Result<Value, BrowserError> {
        let arguments = vec![by_value(json!(handle))];
        by_reference(&self.call_on_core(forward_to("element"), arguments, json!({ "returnByValue": false })).await?)
    }

    /// The node with a `backendNodeId`, as a `CallArgument` for the page core's world.
    pub async fn node(&self, id: &Value) -> Result<Value, BrowserError> {
        let context = self.tab.world(&self.frame, &self.session).await?;
        let resolved = self.call("DOM.resolveNode", json!({ "backendNodeId": id, "executionContextId": context }));
        by_reference(&resolved.await?["object"])
    }
}

/// The source of a function that calls one of the page core's. The extension's content-script fallback reads the
/// function's name out of exactly this text.
pub fn forward_to(function: &str) -> String {
    format!("function (...values) {{ return this.{function}(...values); }}")
}
