//! Running a flow's own JavaScript in the page's world, where it sees what the page's scripts see.

use chromiumoxide::cdp::browser_protocol::dom;
use chromiumoxide::cdp::js_protocol::runtime::{CallFunctionOnParams, EvaluateParams, RemoteObjectId};
use serde_json::Value;
use surefoot_core::probe::Handle;

use super::connection::BrowserError;
use super::document::{Document, argument, result};
use super::untyped::Loose;

/// A node as the page's scripts know it.
pub struct InPage<'a> {
    document: &'a Document,
    object: RemoteObjectId,
}

impl Document {
    /// One of its elements, or else the document itself.
    pub async fn in_page(&self, element: Option<Handle>) -> Result<InPage<'_>, BrowserError> {
        let object_id = match element {
            Some(handle) => self.element(handle).await?.object_id,
            None => {
                let context_id = Some(self.tab.world(&self.frame, &self.session).await?);
                let own = EvaluateParams { context_id, ..EvaluateParams::new("document") };
                self.tab.call_in(&self.session, own).await?.result.object_id
            }
        };
        let described =
            self.tab.call_in(&self.session, Loose(dom::DescribeNodeParams { object_id, ..Default::default() })).await?;
        let backend_node_id = described["node"]["backendNodeId"].as_i64().map(dom::BackendNodeId::new);
        // Without a context, a node is resolved in its frame's main world.
        let resolved =
            self.tab.call_in(&self.session, dom::ResolveNodeParams { backend_node_id, ..Default::default() });
        Ok(InPage { document: self, object: resolved.await?.object.object_id.ok_or(BrowserError::Gone)? })
    }
}

impl InPage<'_> {
    /// Calls a function on the node and awaits it. The inner error is what it threw.
    pub async fn call(&self, function: String, arguments: Vec<Value>) -> Result<Result<Value, String>, BrowserError> {
        let call = CallFunctionOnParams {
            object_id: Some(self.object.clone()),
            arguments: Some(arguments.into_iter().map(argument).collect()),
            await_promise: Some(true),
            return_by_value: Some(true),
            // Without this, a script could open no tab.
            user_gesture: Some(true),
            ..CallFunctionOnParams::new(function)
        };
        match self.document.tab.call_in(&self.document.session, Loose(call)).await {
            Ok(reply) if reply["exceptionDetails"]["exception"]["value"].is_string() => {
                Ok(Err(reply["exceptionDetails"]["exception"]["value"].as_str().unwrap_or_default().to_owned()))
            }
            Ok(reply) => match result(reply) {
                Ok(mut returned) => Ok(Ok(returned["value"].take())),
                Err(BrowserError::Script(thrown)) => Ok(Err(thrown)),
                Err(other) => Err(other),
            },
            Err(BrowserError::Refused { message, .. }) => Ok(Err(message)),
            Err(other) => Err(other),
        }
    }
}
