//! Reports the permissions that the user has granted to the page, so that a replay can grant them too.

use gloo_events::EventListener;
use js_sys::{Function, Object, Promise, Reflect};
use surefoot_core::flow::PERMISSIONS;
use surefoot_core::recording::Gesture;
use wasm_bindgen::prelude::*;

use super::with;
use crate::dom;

/// A page has these without asking, so their state says nothing about what the user did.
const UNASKED: [&str; 3] = ["clipboard-write", "persistent-storage", "storage-access"];

pub(super) fn watch() {
    for name in PERMISSIONS.into_iter().filter(|name| !UNASKED.contains(name)) {
        // This fails for a permission that the browser does not know.
        let _ = watch_one(name);
    }
}

fn watch_one(name: &'static str) -> Result<(), JsValue> {
    let (permissions, wanted) = (Reflect::get(&dom::window().navigator(), &"permissions".into())?, Object::new());
    Reflect::set(&wanted, &"name".into(), &name.into())?;
    let query: Function = Reflect::get(&permissions, &"query".into())?.dyn_into()?;
    let follow = Closure::once(move |status: JsValue| {
        let target = status.clone().unchecked_into();
        let report = move || {
            if Reflect::get(&status, &"state".into()).is_ok_and(|state| state == "granted") {
                with(|recorder| recorder.emit_non_step(Gesture::Granted(name.to_owned()), None));
            }
        };
        report();
        EventListener::new(&target, "change", move |_| report()).forget();
    });
    let ignore = Closure::new(|_: JsValue| {});
    let _ = query.call1(&permissions, &wanted)?.dyn_into::<Promise>()?.then2(&follow, &ignore);
    follow.forget();
    ignore.forget();
    Ok(())
}
