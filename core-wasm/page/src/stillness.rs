//! Tells how long the document has gone without a change.

use std::cell::Cell;

use js_sys::Date;
use wasm_bindgen::prelude::*;
use web_sys::{MutationObserver, MutationObserverInit};

use crate::{dom, drawing};

/// After a change, the observer rests this long, so that a busy page does not pay for a record of every mutation.
const REST_MS: i32 = 30;

thread_local! {
    /// Up to this time the document may have changed.
    static CHANGED: Cell<f64> = const { Cell::new(f64::MAX) };
}

/// In milliseconds. A transition that is under way counts as a change.
pub fn at_rest_for() -> u32 {
    if drawing::is_in_transition() { 0 } else { (Date::now() - CHANGED.get()) as u32 }
}

/// Changes inside shadow roots are not seen.
pub fn watch() {
    CHANGED.set(Date::now());
    let on_change = Closure::once_into_js(|_: JsValue, observer: MutationObserver| {
        observer.disconnect();
        CHANGED.set(f64::MAX);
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
        CHANGED.set(f64::MAX);
    }
}
