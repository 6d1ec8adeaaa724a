//! The page core in one frame's current document. Its methods are those of `core-wasm/src/page`.

use chromiumoxide::cdp::browser_protocol::{dom, page};
use chromiumoxide::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId, SerializationOptions,
    SerializationOptionsSerialization,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use surefoot_core::flow::{SelectMode, SelectOption};
use surefoot_core::geometry::{Placement, Point};
use surefoot_core::outline::{Nature, Outline, Scroller};
use surefoot_core::probe::{
    Aim, Aimed, Candidate, Caret, Guard, Handle, Lens, Masks, NotYet, PageState, Reading, Rewritten, Search, Snapshot,
    Under, View,
};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;

use super::activity::Mark;
use super::connection::{BrowserError, Session};
use super::tab::Tab;
use super::untyped::Loose;
use crate::assets::{CORE_JS, CORE_WASM};
use crate::threads::lock;

/// The isolated world that the core runs in, out of the page's reach.
pub(super) const WORLD: &str = "surefoot";

const DEEPEST_CLOSED_ROOT: usize = 16;

/// What the page says of an element, unless the browser fails first.
pub type Reply<T> = Result<Result<T, NotYet>, BrowserError>;

/// Once the frame navigates, every call fails with [`BrowserError::Gone`].
#[derive(Clone)]
pub struct Document {
    pub(super) tab: Tab,
    pub(super) session: Session,
    pub(super) frame: String,
    core: String,
}

impl PartialEq for Document {
    fn eq(&self, other: &Document) -> bool {
        self.core == other.core
    }
}

impl Tab {
    pub async fn top(&self) -> Result<Document, BrowserError> {
        let top = self.shared.activity.borrow().top.clone();
        self.document(top, self.shared.session.clone()).await
    }

    /// Injects the core on first use. A frame without a session of its own shares `outer`, its parent's.
    pub(super) async fn document(&self, frame: String, outer: Session) -> Result<Document, BrowserError> {
        let known = || {
            let activity = self.shared.activity.borrow();
            let (core, documents) =
                activity.frames.get(&frame).map_or((None, 0), |frame| (frame.core.clone(), frame.documents));
            (activity.sessions.get(&frame).unwrap_or(&outer).clone(), core, documents)
        };
        let (session, core, documents) = known();
        let core = match core {
            Some(core) => core,
            None => self.inject(&frame, &session).await?,
        };
        // A context's number can mean another context in the next document's process.
        if known().2 != documents {
            return Err(BrowserError::Gone);
        }
        self.shared.activity.send_modify(|activity| activity.frame(frame.clone()).core = Some(core.clone()));
        Ok(Document { tab: self.clone(), session, frame, core })
    }

    async fn inject(&self, frame: &str, session: &Session) -> Result<String, BrowserError> {
        let context = self.world(frame, session).await?;
        let refuses_wasm = lock(&self.shared.refusing_wasm).iter().any(|known| known == frame);
        for script in [CORE_WASM, CORE_JS].into_iter().skip(refuses_wasm.into()) {
            let expression = format!("{script};Object.hasOwn(globalThis, 'surefoot') && surefoot");
            let reply = self
                .call_in(
                    session,
                    Loose(EvaluateParams { context_id: Some(context), ..EvaluateParams::new(expression) }),
                )
                .await?;
            if let Some(core) = result(reply)?["objectId"].as_str() {
                return Ok(core.to_owned());
            }
            lock(&self.shared.refusing_wasm).push(frame.to_owned());
        }
        Err(BrowserError::Script("it did not load.".to_owned()))
    }

    pub(super) async fn world(&self, frame: &str, session: &Session) -> Result<ExecutionContextId, BrowserError> {
        let world = page::CreateIsolatedWorldParams {
            world_name: Some(WORLD.to_owned()),
            ..page::CreateIsolatedWorldParams::new(frame.to_owned())
        };
        Ok(self.call_in(session, world).await?.execution_context_id)
    }
}

impl Document {
    /// Marks the moment before an action in this document.
    pub fn mark(&self) -> Mark {
        self.tab.shared.activity.borrow().mark(Some(&self.frame))
    }

    /// The document inside one of this one's `<iframe>`s.
    pub async fn enter(&self, frame: Handle) -> Result<Document, BrowserError> {
        let object_id = self.element(frame).await?.object_id;
        let described =
            self.tab.call_in(&self.session, Loose(dom::DescribeNodeParams { object_id, ..Default::default() })).await?;
        let inner = described["node"]["frameId"].as_str().ok_or(BrowserError::Gone)?;
        self.tab.document(inner.to_owned(), self.session.clone()).await
    }

    /// The target for the `<iframe>` that shows one of this document's child frames.
    pub(super) async fn describe_child(
        &self,
        child: &str,
        test_id_attributes: &[String],
    ) -> Result<Target, BrowserError> {
        let owner = self.tab.call_in(&self.session, dom::GetFrameOwnerParams::new(child.to_owned())).await?;
        let arguments = vec![self.node(*owner.backend_node_id.inner()).await?, argument(json!(test_id_attributes))];
        parse(self.invoke("describeFrame", arguments, true).await?)
    }

    /// Hands the core the closed shadow roots of custom elements, or with `all` of any. Returns whether one was new.
    pub async fn open_closed_roots(&self, all: bool) -> Result<bool, BrowserError> {
        // A content script needs no help.
        if self.tab.is_synthetic() {
            return Ok(false);
        }
        let with_roots = SerializationOptions {
            additional_parameters: Some(json!({ "includeShadowTree": "all", "maxNodeDepth": 0 })),
            ..SerializationOptions::new(SerializationOptionsSerialization::Deep)
        };
        let mut opened = 0;
        // A root can hold further hosts.
        for _ in 0..DEEPEST_CLOSED_ROOT {
            let call = self.call_of("suspects", vec![argument(json!(all))]);
            let suspects =
                self.send(CallFunctionOnParams { serialization_options: Some(with_roots.clone()), ..call }).await?;
            let hosts = suspects["deepSerializedValue"]["value"].as_array().into_iter().flatten();
            let roots = hosts.map(|host| &host["value"]["shadowRoot"]["value"]).filter(|root| root["mode"] == "closed");
            let before = opened;
            for root in roots.filter_map(|root| root["backendNodeId"].as_i64()) {
                self.invoke("adoptRoot", vec![self.node(root).await?], true).await?;
                opened += 1;
            }
            if opened == before {
                break;
            }
        }
        Ok(opened > 0)
    }

    pub async fn search(&self, search: &Search) -> Result<Snapshot, BrowserError> {
        self.ask("search", [json!(search)]).await
    }

    /// How many visible elements match. `None` if the selector cannot be parsed.
    pub async fn count(&self, selector: &Selector, lens: &Lens) -> Result<Option<u32>, BrowserError> {
        self.ask("count", [json!(selector), json!(lens)]).await
    }

    /// The matches of the first selector that has any, and whether all have the attributes. `None` if none can be parsed.
    pub async fn match_all(
        &self,
        selectors: &[Selector],
        lens: &Lens,
        attributes: &[(&String, &String)],
    ) -> Result<Option<(Vec<Handle>, bool)>, BrowserError> {
        self.ask("matchAll", [json!(selectors), json!(lens), json!(attributes)]).await
    }

    pub async fn begin_sweep(&self, handle: Handle) -> Result<bool, BrowserError> {
        self.ask("beginSweep", [json!(handle)]).await
    }

    pub async fn sweep_on(&self) -> Result<bool, BrowserError> {
        self.ask("sweepOn", []).await
    }

    pub async fn holder(&self, hidden: Handle) -> Result<Option<Handle>, BrowserError> {
        self.ask("holder", [json!(hidden)]).await
    }

    /// Keeps one handle good through later searches.
    pub async fn keep(&self, handle: Handle) -> Result<(), BrowserError> {
        self.ask("keep", [json!(handle)]).await
    }

    pub async fn candidate(&self, handle: Handle, lens: &Lens) -> Reply<Candidate> {
        self.ask("candidate", [json!(handle), json!(lens)]).await
    }

    pub async fn describe(&self, handle: Handle, lens: &Lens) -> Reply<Target> {
        self.ask("describe", [json!(handle), json!(lens)]).await
    }

    pub async fn aim(&self, aim: &Aim) -> Reply<Aimed> {
        self.ask("aim", [json!(aim)]).await
    }

    pub async fn next_frame(&self) -> Result<(), BrowserError> {
        self.invoke("nextFrame", Vec::new(), true).await.map(drop)
    }

    pub async fn arm(&self, guard: &Guard) -> Reply<()> {
        self.ask("arm", [json!(guard)]).await
    }

    /// Returns whether the guard stopped the input. A document that the input unloaded did not.
    pub async fn disarm(&self) -> Result<bool, BrowserError> {
        match self.ask("disarm", []).await {
            Err(BrowserError::Gone | BrowserError::Closed) => Ok(false),
            other => other,
        }
    }

    /// The first watched field that has lost its value. With `leaves`, the focus is taken from it first.
    pub async fn rewritten_field(&self, leaves: bool) -> Result<Option<Rewritten>, BrowserError> {
        self.ask("rewrittenField", [json!(leaves)]).await
    }

    pub async fn page_state(&self) -> Result<PageState, BrowserError> {
        self.ask("pageState", []).await
    }

    pub async fn read(&self, handle: Handle) -> Reply<Reading> {
        self.ask("read", [json!(handle)]).await
    }

    pub async fn focus(&self, handle: Handle, caret: Caret) -> Reply<()> {
        self.ask("focus", [json!(handle), json!(caret)]).await
    }

    pub async fn set_value(&self, handle: Handle, value: &str) -> Reply<()> {
        self.ask("setValue", [json!(handle), json!(value)]).await
    }

    pub async fn choose(&self, handle: Handle, options: &[SelectOption], mode: SelectMode) -> Reply<Vec<SelectOption>> {
        self.ask("choose", [json!(handle), json!(options), json!(mode)]).await
    }

    /// Returns whether it is an option of a list, which is then chosen.
    pub async fn pick_option(&self, handle: Handle) -> Reply<bool> {
        self.ask("pickOption", [json!(handle)]).await
    }

    pub async fn set_html(&self, handle: Handle, html: &str) -> Reply<()> {
        self.ask("setHtml", [json!(handle), json!(html)]).await
    }

    pub async fn attribute(&self, handle: Handle, name: &str) -> Reply<Option<String>> {
        self.ask("attribute", [json!(handle), json!(name)]).await
    }

    pub async fn submit(&self, handle: Handle) -> Reply<()> {
        self.ask("submit", [json!(handle)]).await
    }

    /// Scrolls an element, or the document, and returns how far it got.
    pub async fn scroll(&self, handle: Option<Handle>, to: Point) -> Reply<Point> {
        self.ask("scroll", [json!(handle), json!(to.x), json!(to.y)]).await
    }

    pub async fn view(&self) -> Result<View, BrowserError> {
        self.ask("view", []).await
    }

    pub async fn place_frame(&self, frame: Handle, uncovered: Option<Point>) -> Reply<Placement> {
        self.ask("placeFrame", [json!(frame), json!(uncovered)]).await
    }

    pub async fn reveal_frame(&self, frame: Handle, point: Point) -> Reply<Point> {
        self.ask("revealFrame", [json!(frame), json!(point)]).await
    }

    pub async fn under(&self, point: Point, lens: &Lens) -> Result<Under, BrowserError> {
        self.ask("under", [json!(point.x), json!(point.y), json!(lens)]).await
    }

    pub async fn outline(&self, lens: &Lens) -> Result<Outline, BrowserError> {
        self.ask("outline", [json!(lens)]).await
    }

    pub async fn nature(&self, handle: Handle, lens: &Lens) -> Reply<Nature> {
        self.ask("nature", [json!(handle), json!(lens)]).await
    }

    /// What input at a point, or else at the focus, would reach.
    pub async fn receiver(&self, point: Option<Point>) -> Result<Under, BrowserError> {
        self.ask("receiver", [json!(point)]).await
    }

    pub async fn scroller(&self, inner: Option<Handle>) -> Result<Option<Scroller>, BrowserError> {
        self.ask("scroller", [json!(inner)]).await
    }

    pub async fn bar_secrets(&self, is_on: bool) -> Result<(), BrowserError> {
        self.ask("barSecrets", [json!(is_on)]).await
    }

    pub(super) async fn masks(&self, secrets: &[String]) -> Result<Masks, BrowserError> {
        self.ask("masks", [json!(secrets)]).await
    }

    /// Calls a function of our own beside the page core.
    pub(super) async fn evaluate<T: DeserializeOwned>(&self, function: String) -> Result<T, BrowserError> {
        let call = self.call_of("", Vec::new());
        parse(
            self.send(CallFunctionOnParams { function_declaration: function, return_by_value: Some(true), ..call })
                .await?,
        )
    }

    async fn ask<T: DeserializeOwned, const N: usize>(
        &self,
        method: &str,
        arguments: [Value; N],
    ) -> Result<T, BrowserError> {
        parse(self.invoke(method, arguments.map(argument).into(), true).await?)
    }

    /// The element of a handle, as the browser knows it.
    pub(super) async fn element(&self, handle: Handle) -> Result<CallArgument, BrowserError> {
        let element = self.invoke("element", vec![argument(json!(handle))], false).await?;
        let object_id = Some(element["objectId"].as_str().ok_or(BrowserError::Gone)?.to_owned().into());
        Ok(CallArgument { object_id, ..Default::default() })
    }

    /// A node that the browser named, as the core's world knows it.
    pub(super) async fn node(&self, id: i64) -> Result<CallArgument, BrowserError> {
        let in_our_world = dom::ResolveNodeParams {
            backend_node_id: Some(dom::BackendNodeId::new(id)),
            execution_context_id: Some(self.tab.world(&self.frame, &self.session).await?),
            ..Default::default()
        };
        let object_id = self.tab.call_in(&self.session, in_our_world).await?.object.object_id;
        Ok(CallArgument { object_id, ..Default::default() })
    }

    pub(super) async fn invoke(
        &self,
        method: &str,
        arguments: Vec<CallArgument>,
        by_value: bool,
    ) -> Result<Value, BrowserError> {
        self.send(CallFunctionOnParams { return_by_value: Some(by_value), ..self.call_of(method, arguments) }).await
    }

    /// Arguments travel as data, so no text of a flow is ever read as code.
    fn call_of(&self, method: &str, arguments: Vec<CallArgument>) -> CallFunctionOnParams {
        CallFunctionOnParams {
            object_id: Some(self.core.clone().into()),
            arguments: Some(arguments),
            await_promise: Some(true),
            ..CallFunctionOnParams::new(format!("function (...values) {{ return this.{method}(...values); }}"))
        }
    }

    async fn send(&self, call: CallFunctionOnParams) -> Result<Value, BrowserError> {
        let reply = self.tab.call_in(&self.session, Loose(call)).await;
        if reply == Err(BrowserError::Gone) {
            self.tab
                .shared
                .activity
                .send_modify(|activity| _ = activity.frame(self.frame.clone()).core.take_if(|core| *core == self.core));
        }
        result(reply?)
    }
}

pub(super) fn argument(value: Value) -> CallArgument {
    CallArgument { value: Some(value), ..Default::default() }
}

pub(super) fn result(mut reply: Value) -> Result<Value, BrowserError> {
    match reply.get("exceptionDetails") {
        Some(thrown) => {
            let text = thrown["exception"]["description"].as_str().or(thrown["text"].as_str()).unwrap_or_default();
            Err(BrowserError::Script(text.lines().next().unwrap_or_default().to_owned()))
        }
        None => Ok(reply["result"].take()),
    }
}

pub(super) fn parse<T: DeserializeOwned>(mut result: Value) -> Result<T, BrowserError> {
    serde_json::from_value(result["value"].take()).map_err(|error| BrowserError::Script(error.to_string()))
}
