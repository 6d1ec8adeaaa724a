//! The driver trait for a document.

use std::path::PathBuf;

use async_trait::async_trait;
use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::geometry::Point;
use surefoot_core::probe::Handle;
use surefoot_core::target::Target;
use surefoot_driver::activity::Wait;
use surefoot_driver::support::scripts::{DEEPEST_CLOSED_ROOT, SET_CLIPBOARD};
use surefoot_driver::{BrowserError, Document, DocumentDriver, Mark, PageObject, Reply};
use tokio::time::Instant;

use crate::document::{CdpDocument, forward_to};
use crate::frame_sessions::Chooser;
use crate::runtime::{by_reference, by_value, returned_value};

struct CdpPageObject {
    document: CdpDocument,
    object_id: Value,
}

#[async_trait]
impl DocumentDriver for CdpDocument {
    fn id(&self) -> &str {
        &self.core
    }

    fn mark(&self) -> Mark {
        self.tab.activity.borrow().mark(Some(&self.frame))
    }

    async fn call_core(&self, function: &str, arguments: Vec<Value>) -> Result<Value, BrowserError> {
        self.invoke(function, arguments.into_iter().map(by_value).collect()).await
    }

    async fn set_clipboard(&self, text: &str) -> Result<(), BrowserError> {
        let arguments = vec![by_value(text.into())];
        self.call_on_core(SET_CLIPBOARD.to_owned(), arguments, json!({ "userGesture": true })).await.map(drop)
    }

    async fn call_isolated(&self, source: String) -> Result<Value, BrowserError> {
        Ok(self.call_on_core(source, Vec::new(), json!({ "returnByValue": true })).await?["value"].take())
    }

    async fn in_page(&self, element: Option<Handle>) -> Result<Box<dyn PageObject>, BrowserError> {
        let isolated = match element {
            Some(handle) => self.element(handle).await?,
            None => {
                let context = self.tab.world(&self.frame, &self.session).await?;
                let own = self.call("Runtime.evaluate", json!({ "expression": "document", "contextId": context }));
                by_reference(&own.await?["result"])?
            }
        };
        let described = self.call("DOM.describeNode", isolated).await?;
        // Without an execution context, a node is resolved in its frame's main world.
        let resolved = self.call("DOM.resolveNode", json!({ "backendNodeId": described["node"]["backendNodeId"] }));
        let object_id = by_reference(&resolved.await?["object"])?["objectId"].take();
        Ok(Box::new(CdpPageObject { document: self.clone(), object_id }))
    }

    async fn enter(&self, frame: Handle) -> Result<Document, BrowserError> {
        let described = self.call("DOM.describeNode", self.element(frame).await?).await?;
        let inner = described["node"]["frameId"].as_str().ok_or(BrowserError::Gone)?;
        self.tab.document(inner.to_owned(), self.session.clone()).await.map(Document::new)
    }

    async fn describe_child(&self, child: &str, test_id_attributes: &[String]) -> Result<Target, BrowserError> {
        let owner = self.call("DOM.getFrameOwner", json!({ "frameId": child })).await?;
        let arguments = vec![self.node(&owner["backendNodeId"]).await?, by_value(json!(test_id_attributes))];
        BrowserError::parse(self.invoke("describeFrame", arguments).await?)
    }

    async fn open_closed_roots(&self, all: bool) -> Result<bool, BrowserError> {
        // A content script can open closed roots by itself.
        if self.tab.options.uses_content_script() {
            return Ok(false);
        }
        let with_roots = json!({ "serializationOptions": {
            "serialization": "deep",
            "additionalParameters": { "includeShadowTree": "all", "maxNodeDepth": 0 },
        } });
        let mut opened = 0;
        for _ in 0..DEEPEST_CLOSED_ROOT {
            let hosts =
                self.call_on_core(forward_to("suspects"), vec![by_value(all.into())], with_roots.clone()).await?;
            let hosts = hosts["deepSerializedValue"]["value"].as_array().into_iter().flatten();
            let roots = hosts.map(|host| &host["value"]["shadowRoot"]["value"]);
            let closed: Vec<&Value> =
                roots.filter(|root| root["mode"] == "closed" && root["backendNodeId"].is_i64()).collect();
            if closed.is_empty() {
                break;
            }
            for root in closed {
                self.invoke("adoptRoot", vec![self.node(&root["backendNodeId"]).await?]).await?;
                opened += 1;
            }
        }
        Ok(opened > 0)
    }

    async fn set_files(&self, field: Handle, files: &[PathBuf]) -> Reply<()> {
        self.put_files(self.element(field).await?, files).await
    }

    async fn drop_files(&self, element: Handle, at: Point, files: &[PathBuf]) -> Reply<()> {
        // A browser that the extension drives may not be allowed to read paths.
        if self.tab.options.is_relayed {
            return self.send_contents(self.element(element).await?, files).await;
        }
        self.drop_paths(at, files).await.map(Ok)
    }

    async fn catch_choosers(&self, is_on: bool) -> Result<(), BrowserError> {
        lock(&self.tab.input).chooser = None;
        self.call("Page.setInterceptFileChooserDialog", json!({ "enabled": is_on })).await.map(drop)
    }

    async fn choose_files(&self, files: &[PathBuf], deadline: Instant) -> Reply<bool> {
        let chooser = || lock(&self.tab.input).chooser.clone();
        self.tab.handle().wait(deadline, |_| chooser().is_none().then_some(Wait::ToTheDeadline)).await?;
        let Some(Chooser { session, frame, node }) = chooser() else { return Ok(Ok(false)) };
        let document = self.tab.document(frame, session).await?;
        Ok(document.put_files(document.node(&node.into()).await?, files).await?.map(|()| true))
    }
}

#[async_trait]
impl PageObject for CdpPageObject {
    async fn call(&self, source: String, arguments: Vec<Value>) -> Result<Result<Value, String>, BrowserError> {
        let params = json!({
            "objectId": self.object_id,
            "functionDeclaration": source,
            "arguments": arguments.into_iter().map(by_value).collect::<Value>(),
            "awaitPromise": true,
            "returnByValue": true,
            // Without this, a script could not open a tab.
            "userGesture": true,
        });
        let reply = match self.document.call("Runtime.callFunctionOn", params).await {
            Err(BrowserError::Refused { message, .. }) => return Ok(Err(message)),
            reply => reply?,
        };
        if let Some(thrown) = reply["exceptionDetails"]["exception"]["value"].as_str() {
            return Ok(Err(thrown.to_owned()));
        }
        match returned_value(reply) {
            Err(BrowserError::Script(thrown)) => Ok(Err(thrown)),
            other => other.map(Ok),
        }
    }
}
