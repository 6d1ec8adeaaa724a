//! The page core in one frame's document. It runs in a sandbox, where the page's scripts cannot reach it.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use surefoot_base::threads::lock;
use surefoot_core::geometry::Point;
use surefoot_core::probe::Handle;
use surefoot_core::target::Target;
use surefoot_driver::activity::Wait;
use surefoot_driver::support::connection::{parse, text};
use surefoot_driver::support::scripts::{DEEPEST_CLOSED_ROOT, SET_CLIPBOARD};
use surefoot_driver::support::upload::{contents, paths};
use surefoot_driver::{BrowserError, Document, DocumentDriver, Mark, PageObject, Reply};
use surefoot_page_assets::CORE_WASM;
use tokio::time::Instant;

use crate::tab::BidiTab;
use crate::values::{self, from_json, node, returned};

pub const SANDBOX: &str = "surefoot";

#[derive(Clone)]
pub struct BidiDocument {
    tab: Arc<BidiTab>,
    frame: String,
    realm: String,
}

struct BidiPageObject {
    document: BidiDocument,
    node: Value,
}

impl BidiTab {
    /// Loads the page core on first use. No policy of a page applies in the sandbox, so the wasm always loads.
    pub async fn document(&self, frame: &str) -> Result<BidiDocument, BrowserError> {
        let number = self.activity.borrow().documents(frame);
        let known = lock(&self.cores).get(frame).filter(|(_, own)| *own == number).map(|(realm, _)| realm.clone());
        let realm = match known {
            Some(realm) => realm,
            None => {
                let target = json!({ "context": frame, "sandbox": SANDBOX });
                let params =
                    json!({ "expression": format!("{CORE_WASM};void 0"), "target": target, "awaitPromise": false });
                let reply = self.call("script.evaluate", params).await?;
                let realm = text(&reply["realm"]);
                returned(reply).map(|_| realm)?
            }
        };
        if self.activity.borrow().documents(frame) != number {
            return Err(BrowserError::Gone);
        }
        lock(&self.cores).insert(frame.to_owned(), (realm.clone(), number));
        Ok(BidiDocument { tab: self.shared()?, frame: frame.to_owned(), realm })
    }
}

impl BidiDocument {
    /// Calls a function in the sandbox, and gives the `RemoteValue` that it returns. `params` has further parameters
    /// of `script.callFunction`.
    pub async fn run(&self, source: &str, arguments: Vec<Value>, mut params: Value) -> Result<Value, BrowserError> {
        (params["target"], params["awaitPromise"]) = (json!({ "realm": self.realm }), true.into());
        (params["functionDeclaration"], params["arguments"]) = (source.into(), arguments.into());
        let reply = self.tab.call("script.callFunction", params).await;
        if reply == Err(BrowserError::Gone) {
            lock(&self.tab.cores).retain(|_, (realm, _)| *realm != self.realm);
        }
        returned(reply?)
    }

    /// Calls a function with the page core as `this`, and with the nodes and then the data as its arguments. The data
    /// and the result travel as JSON text, which is far quicker than the protocol's own form.
    pub async fn invoke(&self, function: &str, nodes: Vec<Value>, data: Vec<Value>) -> Result<Value, BrowserError> {
        let source = format!(
            "async (data, ...nodes) => JSON.stringify(await ({function}).call(surefoot, ...nodes, ...JSON.parse(data)) ?? null)"
        );
        let arguments = [from_json(&Value::from(data).to_string().into())].into_iter().chain(nodes).collect();
        let result = self.run(&source, arguments, json!({})).await?;
        parse(result["value"].as_str().unwrap_or("null").as_bytes())
            .map_err(|error| BrowserError::Script(error.to_string()))
    }

    async fn element(&self, handle: Handle) -> Result<Value, BrowserError> {
        node(&self.run("(handle) => surefoot.element(handle)", vec![from_json(&json!(handle))], json!({})).await?)
    }

    async fn put_files(&self, field: Value, files: &[PathBuf]) -> Reply<()> {
        let params = json!({ "context": self.frame, "element": field, "files": paths(files) });
        self.tab.call("input.setFiles", params).await.map(|_| Ok(()))
    }
}

#[async_trait]
impl DocumentDriver for BidiDocument {
    fn id(&self) -> &str {
        &self.realm
    }

    fn mark(&self) -> Mark {
        self.tab.activity.borrow().mark(Some(&self.frame))
    }

    async fn call_core(&self, function: &str, arguments: Vec<Value>) -> Result<Value, BrowserError> {
        self.invoke(&format!("surefoot.{function}"), Vec::new(), arguments).await
    }

    async fn call_isolated(&self, source: String) -> Result<Value, BrowserError> {
        self.invoke(&source, Vec::new(), Vec::new()).await
    }

    async fn set_clipboard(&self, text: &str) -> Result<(), BrowserError> {
        self.run(SET_CLIPBOARD, vec![from_json(&text.into())], json!({ "userActivation": true })).await.map(drop)
    }

    async fn in_page(&self, element: Option<Handle>) -> Result<Box<dyn PageObject>, BrowserError> {
        let node = match element {
            Some(handle) => self.element(handle).await?,
            None => node(&self.run("() => document", Vec::new(), json!({})).await?)?,
        };
        Ok(Box::new(BidiPageObject { document: self.clone(), node }))
    }

    async fn enter(&self, frame: Handle) -> Result<Document, BrowserError> {
        let source = "(handle) => surefoot.element(handle)?.contentWindow";
        let window = self.run(source, vec![from_json(&json!(frame))], json!({})).await?;
        self.tab.document(window["value"]["context"].as_str().ok_or(BrowserError::Gone)?).await.map(Document::new)
    }

    async fn describe_child(&self, child: &str, test_id_attributes: &[String]) -> Result<Target, BrowserError> {
        let locator = json!({ "type": "context", "value": { "context": child } });
        let found = self.tab.call("browsingContext.locateNodes", json!({ "context": self.frame, "locator": locator }));
        let (owner, data) = (node(&found.await?["nodes"][0])?, json!(test_id_attributes));
        BrowserError::parse(self.invoke("surefoot.describeFrame", vec![owner], vec![data]).await?)
    }

    async fn open_closed_roots(&self, all: bool) -> Result<bool, BrowserError> {
        let with_roots = json!({ "serializationOptions": { "includeShadowTree": "all", "maxDomDepth": 0 } });
        let mut has_opened = false;
        for _ in 0..DEEPEST_CLOSED_ROOT {
            let arguments = vec![from_json(&all.into())];
            let hosts = self.run("(all) => surefoot.suspects(all)", arguments, with_roots.clone()).await?;
            let roots = hosts["value"].as_array().into_iter().flatten().map(|host| &host["value"]["shadowRoot"]);
            let closed: Vec<Value> = roots.filter(|root| root["value"]["mode"] == "closed").flat_map(node).collect();
            if closed.is_empty() {
                break;
            }
            self.run("(...roots) => roots.forEach((root) => surefoot.adoptRoot(root))", closed, json!({})).await?;
            has_opened = true;
        }
        Ok(has_opened)
    }

    async fn set_files(&self, field: Handle, files: &[PathBuf]) -> Reply<()> {
        self.put_files(self.element(field).await?, files).await
    }

    /// The protocol cannot drag a file from the desktop, so the page core makes the events.
    async fn drop_files(&self, element: Handle, _: Point, files: &[PathBuf]) -> Reply<()> {
        let (element, contents) = (self.element(element).await?, contents(files, "for a drop in Firefox").await?);
        BrowserError::parse(self.invoke("surefoot.giveFiles", vec![element], vec![json!(contents)]).await?)
    }

    /// A run's context opens no file chooser at any time.
    async fn catch_choosers(&self, _: bool) -> Result<(), BrowserError> {
        *lock(&self.tab.chooser) = None;
        Ok(())
    }

    async fn choose_files(&self, files: &[PathBuf], deadline: Instant) -> Reply<bool> {
        let chooser = || lock(&self.tab.chooser).clone();
        self.tab.handle().wait(deadline, |_| chooser().is_none().then_some(Wait::ToTheDeadline)).await?;
        let Some((frame, field)) = chooser() else { return Ok(Ok(false)) };
        Ok(self.tab.document(&frame).await?.put_files(field, files).await?.map(|()| true))
    }
}

#[async_trait]
impl PageObject for BidiPageObject {
    async fn call(&self, source: String, arguments: Vec<Value>) -> Result<Result<Value, String>, BrowserError> {
        let params = json!({
            "target": { "context": self.document.frame },
            "this": self.node,
            "functionDeclaration": source,
            "arguments": arguments.iter().map(from_json).collect::<Value>(),
            "awaitPromise": true,
            // Without this, a script could not open a tab.
            "userActivation": true,
        });
        match returned(self.document.tab.call("script.callFunction", params).await?) {
            Err(BrowserError::Script(thrown)) => Ok(Err(thrown)),
            other => other.map(|result| Ok(values::to_json(&result))),
        }
    }
}
