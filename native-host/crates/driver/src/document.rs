//! The page core in one frame's current document. Most methods here call the function of the same name in
//! `core-wasm/page`.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use surefoot_core::flow::{SelectMode, SelectOption};
use surefoot_core::geometry::{Placement, Point};
use surefoot_core::outline::{ControlInfo, Outline, Scroller};
use surefoot_core::probe::{
    Aim, Aimed, CalendarClick, Candidate, Caret, Guard, Handle, InspectOptions, Masks, NotYet, PageState, Reading,
    Rewritten, Search, Snapshot, Under, View,
};
use surefoot_core::selector::Selector;
use surefoot_core::target::Target;
use tokio::time::Instant;

use crate::activity::Mark;
use crate::error::BrowserError;

/// The outer error is the browser's. The inner one is the page's reason why the element cannot be used yet.
pub type Reply<T> = Result<Result<T, NotYet>, BrowserError>;

/// Once the frame navigates, every call fails with [`BrowserError::Gone`].
#[async_trait]
pub trait DocumentDriver: Send + Sync {
    /// The same for two values only if they stand for the same document.
    fn id(&self) -> &str;

    /// Marks the moment before an action in this document.
    fn mark(&self) -> Mark;

    /// Calls one of the page core's functions. The arguments must travel as data, so that no text of a flow is ever
    /// read as code.
    async fn call_core(&self, function: &str, arguments: Vec<Value>) -> Result<Value, BrowserError>;

    /// Calls a function of Surefoot's own, given as source text, in the page core's isolated world.
    async fn call_isolated(&self, source: String) -> Result<Value, BrowserError>;

    /// Puts the text on the clipboard, without the page's scripts hearing of it.
    async fn set_clipboard(&self, text: &str) -> Result<(), BrowserError>;

    /// An element, or else the document itself, as the page's own scripts see it.
    async fn in_page(&self, element: Option<Handle>) -> Result<Box<dyn PageObject>, BrowserError>;

    /// The document inside one of this document's `<iframe>` elements.
    async fn enter(&self, frame: Handle) -> Result<Document, BrowserError>;

    /// The target for the `<iframe>` that shows one of this document's child frames.
    async fn describe_child(&self, child: &str, test_id_attributes: &[String]) -> Result<Target, BrowserError>;

    /// Gives the page core the closed shadow roots of custom elements, or with `all` those of any element.
    /// Returns whether one of them was new to it.
    async fn open_closed_roots(&self, all: bool) -> Result<bool, BrowserError>;

    /// Puts the files into a file field.
    async fn set_files(&self, field: Handle, files: &[PathBuf]) -> Reply<()>;

    /// Drops the files on an element, which lies at this point of the top viewport.
    async fn drop_files(&self, element: Handle, at: Point, files: &[PathBuf]) -> Reply<()>;

    /// While this is on, the browser opens no file chooser, and `choose_files` answers in its place.
    async fn catch_choosers(&self, is_on: bool) -> Result<(), BrowserError>;

    /// Answers the file chooser that the page asks for. Returns false if it asks for none before the deadline.
    async fn choose_files(&self, files: &[PathBuf], deadline: Instant) -> Reply<bool>;
}

/// A node in the page's own JavaScript world.
#[async_trait]
pub trait PageObject: Send + Sync {
    /// Calls a function with the node as `this`, and awaits it. The inner error is what it threw.
    async fn call(&self, source: String, arguments: Vec<Value>) -> Result<Result<Value, String>, BrowserError>;
}

#[derive(Clone)]
pub struct Document(Arc<dyn DocumentDriver>);

impl Deref for Document {
    type Target = dyn DocumentDriver;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Document) -> bool {
        self.id() == other.id()
    }
}

impl Document {
    pub fn new(driver: impl DocumentDriver + 'static) -> Document {
        Document(Arc::new(driver))
    }

    pub async fn search(&self, search: &Search) -> Result<Snapshot, BrowserError> {
        self.ask("search", [json!(search)]).await
    }

    /// How many visible elements match. `None` if the selector cannot be parsed.
    pub async fn count(
        &self,
        selector: &Selector,
        inspect_options: &InspectOptions,
    ) -> Result<Option<u32>, BrowserError> {
        self.ask("count", [json!(selector), json!(inspect_options)]).await
    }

    /// The matches of the first selector that has any, and whether they all have the attributes.
    /// `None` if no selector can be parsed.
    pub async fn match_all(
        &self,
        selectors: &[Selector],
        inspect_options: &InspectOptions,
        attributes: &[(&String, &String)],
    ) -> Result<Option<(Vec<Handle>, bool)>, BrowserError> {
        self.ask("matchAll", [json!(selectors), json!(inspect_options), json!(attributes)]).await
    }

    pub async fn begin_sweep(&self, handle: Handle, column: &str) -> Result<bool, BrowserError> {
        self.ask("beginSweep", [json!(handle), json!(column)]).await
    }

    pub async fn sweep_on(&self) -> Result<bool, BrowserError> {
        self.ask("sweepOn", []).await
    }

    pub async fn holder(&self, hidden: Handle) -> Result<Option<Handle>, BrowserError> {
        self.ask("holder", [json!(hidden)]).await
    }

    /// Keeps this handle valid through later searches, which invalidate all others.
    pub async fn keep(&self, handle: Handle) -> Result<(), BrowserError> {
        self.ask("keep", [json!(handle)]).await
    }

    pub async fn candidate(&self, handle: Handle, inspect_options: &InspectOptions) -> Reply<Candidate> {
        self.ask("candidate", [json!(handle), json!(inspect_options)]).await
    }

    pub async fn describe(&self, handle: Handle, inspect_options: &InspectOptions) -> Reply<Target> {
        self.ask("describe", [json!(handle), json!(inspect_options)]).await
    }

    pub async fn aim(&self, aim: &Aim) -> Reply<Aimed> {
        self.ask("aim", [json!(aim)]).await
    }

    pub async fn next_frame(&self) -> Result<(), BrowserError> {
        self.call_core("nextFrame", Vec::new()).await.map(drop)
    }

    /// Waits, for a second at most, until no popup's animation is about to end near `point`.
    pub async fn popups_at_rest(&self, point: Point) -> Result<(), BrowserError> {
        self.call_core("popupsAtRest", vec![json!(point)]).await.map(drop)
    }

    pub async fn arm(&self, guard: &Guard) -> Reply<()> {
        self.ask("arm", [json!(guard)]).await
    }

    /// Returns whether the guard stopped the input. If the input unloaded the document, it was not stopped.
    pub async fn disarm(&self) -> Result<bool, BrowserError> {
        match self.ask("disarm", []).await {
            Err(BrowserError::Gone | BrowserError::Closed) => Ok(false),
            other => other,
        }
    }

    /// The first watched field that has lost its value. With `leaves`, the focused field is blurred first.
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

    /// If the element is an `<option>`, selects it and returns true.
    pub async fn pick_option(&self, handle: Handle) -> Reply<bool> {
        self.ask("pickOption", [json!(handle)]).await
    }

    pub async fn paste(&self, editor: Handle, text: &str) -> Reply<()> {
        self.ask("paste", [json!(editor), json!(text)]).await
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

    pub async fn under(&self, point: Point, inspect_options: &InspectOptions) -> Result<Under, BrowserError> {
        self.ask("under", [json!(point.x), json!(point.y), json!(inspect_options)]).await
    }

    pub async fn outline(&self, inspect_options: &InspectOptions) -> Result<Outline, BrowserError> {
        self.ask("outline", [json!(inspect_options)]).await
    }

    pub async fn control_info(&self, handle: Handle, inspect_options: &InspectOptions) -> Reply<ControlInfo> {
        self.ask("controlInfo", [json!(handle), json!(inspect_options)]).await
    }

    /// The element that would receive a click at the point, or with `None` a key.
    pub async fn receiver(&self, point: Option<Point>) -> Result<Under, BrowserError> {
        self.ask("receiver", [json!(point)]).await
    }

    pub async fn scroller(&self, inner: Option<Handle>) -> Result<Option<Scroller>, BrowserError> {
        self.ask("scroller", [json!(inner)]).await
    }

    pub async fn bar_secrets(&self, is_on: bool) -> Result<(), BrowserError> {
        self.ask("barSecrets", [json!(is_on)]).await
    }

    pub(crate) async fn masks(&self, secrets: &[String]) -> Result<Masks, BrowserError> {
        self.ask("masks", [json!(secrets)]).await
    }

    pub async fn next_in_calendar(&self, calendar: Handle, date: &str) -> Reply<CalendarClick> {
        self.ask("nextInCalendar", [json!(calendar), json!(date)]).await
    }

    /// Outlines and numbers the elements for the user. An empty list removes the outlines.
    pub async fn highlight_all(&self, elements: &[Handle]) -> Result<(), BrowserError> {
        self.call_core("highlightAll", vec![json!(elements)]).await.map(drop)
    }

    async fn ask<T: DeserializeOwned, const N: usize>(
        &self,
        function: &str,
        arguments: [Value; N],
    ) -> Result<T, BrowserError> {
        BrowserError::parse(self.call_core(function, arguments.into()).await?)
    }
}
