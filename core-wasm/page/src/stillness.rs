//! Tells how long the document has gone without a change.

use std::cell::Cell;

use js_sys::Date;
use wasm_bindgen::prelude::*;
use web_sys::{MutationObserver, MutationObserverInit};

use crate::{dom, drawing};

/// After a change, the observer rests this long, so that a busy page does not pay for a record of every mutation.
const REST_MS: i32 = 30;

thread_local! {
    /// Up to this time the document may have changed. It is `None` until the document is watched.
    static CHANGED: Cell<Option<f64>> = const { Cell::new(None) };
}

/// Begins to watch the document, unless that has begun. Changes inside shadow roots are not seen.
pub fn begin() {
    if CHANGED.get().is_none() {
        watch();
    }
}

/// In milliseconds. A transition that is under way counts as a change.
pub fn at_rest_for() -> u32 {
    CHANGED.get().filter(|_| !drawing::is_in_transition()).map_or(0, |changed| (Date::now() - changed) as u32)
}

fn watch() {
    CHANGED.set(Some(Date::now()));
    let on_change = Closure::once_into_js(|_: JsValue, observer: MutationObserver| {
        observer.disconnect();
        CHANGED.set(Some(f64::MAX));
        let again = Closure::once_into_js(watch);
        let _ = dom::window().set_timeout_with_callback_and_timeout_and_arguments_0(again.unchecked_ref(), REST_MS);
    });
    let all = MutationObserverInit::new();
    all.set_subtree(true);
    all.set_child_list(true);
    all.set_character_data(true);
    all.set_attributes(true);
    if MutationObserver::new(on_change.unchecked_ref())
        .and_then(|it| it.observe_with_options(&dom::document(), &all))
        .is_err()
    {
        CHANGED.set(Some(f64::MAX));
    }
}
