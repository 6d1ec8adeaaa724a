//! Gives access to closed shadow roots without changing the page.
//!
//! The extension's content script can ask the browser for a closed root. Under the runner, the host inspects the
//! elements that `suspects` returns over the DevTools protocol, and passes each root that it finds to `adopt`.

use std::cell::{Cell, RefCell};

use js_sys::{Function, Reflect, WeakMap, WeakSet};
use wasm_bindgen::prelude::*;
use web_sys::{Element, ShadowRoot};

/// The built-in elements that can have a shadow root.
const HOSTS: [&str; 18] = [
    "article",
    "aside",
    "blockquote",
    "body",
    "div",
    "footer",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "main",
    "nav",
    "p",
    "section",
    "span",
];

thread_local! {
    static ROOTS: WeakMap = WeakMap::new();
    static HAS_ANY: Cell<bool> = const { Cell::new(false) };
    static ASKED: WeakSet = WeakSet::new();
    static OPENER: Option<Function> = ["chrome", "dom", "openOrClosedShadowRoot"]
        .iter()
        .try_fold(js_sys::global().into(), |object: JsValue, name| Reflect::get(&object, &(*name).into()).ok())
        .and_then(|opener| opener.dyn_into().ok());
    /// Possible hosts of closed roots that the user has hovered over or focused. Calling `ALERT` tells
    /// the host of them.
    static NEARBY: RefCell<Vec<Element>> = const { RefCell::new(Vec::new()) };
    static ALERT: RefCell<Option<Function>> = const { RefCell::new(None) };
}

pub fn root(host: &Element) -> Option<ShadowRoot> {
    HAS_ANY.get().then(|| ROOTS.with(|roots| roots.get(host)).dyn_into().ok()).flatten()
}

pub fn has_any() -> bool {
    HAS_ANY.get()
}

pub fn adopt(root: &ShadowRoot) {
    ROOTS.with(|roots| roots.set(&root.host(), root));
    HAS_ANY.set(true);
}

pub fn on_suspects(alert: Function) {
    ALERT.set(Some(alert));
}

/// Checks whether a hovered or focused element has a closed root: at once in the extension, or else by asking the host.
pub fn examine(element: &Element) {
    if !is_suspect(element, true) {
        return;
    }
    if let Some(opener) = OPENER.with(Clone::clone) {
        let root = opener.call1(&JsValue::NULL, element).ok().and_then(|root| root.dyn_into::<ShadowRoot>().ok());
        return root.iter().for_each(adopt);
    }
    ALERT.with_borrow(|alert| {
        if let Some(alert) = alert {
            NEARBY.with_borrow_mut(|nearby| nearby.push(element.clone()));
            let _ = alert.call0(&JsValue::NULL);
        }
    });
}

/// Returns those of `elements` that may have a closed root, plus those that `examine` queued. A defined element is not
/// returned by later calls.
pub fn suspects(elements: Vec<Element>, with_built_in: bool) -> Vec<Element> {
    let mut suspects = NEARBY.take();
    suspects.extend(elements.into_iter().filter(|element| is_suspect(element, with_built_in)));
    // A custom element that is not defined yet may still get a root, so it is not marked as checked.
    for suspect in suspects.iter().filter(|suspect| suspect.matches(":defined").unwrap_or(false)) {
        ASKED.with(|asked| asked.add(suspect));
    }
    suspects
}

fn is_suspect(element: &Element, with_built_in: bool) -> bool {
    let tag = element.local_name();
    (tag.contains('-') || (with_built_in && HOSTS.contains(&tag.as_str())))
        && element.shadow_root().is_none()
        && root(element).is_none()
        && !ASKED.with(|asked| asked.has(element))
}
