//! Waits for the next rendered frame, so that comparing two readings shows whether an element is moving.

use js_sys::{Array, Function, Promise, Reflect};
use wasm_bindgen::prelude::*;

use crate::dom;

/// The timeout for one frame. A hidden page renders no frames, and may never start its animations.
const LONGEST_FRAME_MS: i32 = 100;
const MAX_FRAMES: u32 = 5;

pub fn next_frame() -> Promise {
    Promise::new(&mut |resolve, _| after_frames(resolve, MAX_FRAMES))
}

fn after_frames(resolve: Function, most: u32) {
    let frame = Promise::new(&mut |drawn, _| {
        let _ = dom::window().request_animation_frame(&drawn);
        let _ = dom::window().set_timeout_with_callback_and_timeout_and_arguments_0(&drawn, LONGEST_FRAME_MS);
    });
    let go_on = Closure::once_into_js(move || match most > 1 && is_about_to_move() {
        true => after_frames(resolve, most - 1),
        false => drop(resolve.call0(&JsValue::NULL)),
    });
    if let Some(then) = method(&frame, "then") {
        let _ = then.call1(&frame, &go_on);
    }
}

/// Whether an animation has started but not advanced yet. That lasts one frame, or several on a busy machine.
fn is_about_to_move() -> bool {
    running_animations().any(|it| field(&it, "pending").is_truthy() || field(&it, "currentTime").as_f64() == Some(0.0))
}

/// Whether an animation is running that will end, unlike that of a spinner.
pub fn is_in_transition() -> bool {
    running_animations().any(|animation| {
        let effect = field(&animation, "effect");
        let timing = method(&effect, "getComputedTiming").and_then(|get| get.call0(&effect).ok());
        timing.and_then(|timing| field(&timing, "endTime").as_f64()).is_some_and(f64::is_finite)
    })
}

fn running_animations() -> impl Iterator<Item = JsValue> {
    let document = dom::document();
    let animations = method(&document, "getAnimations").and_then(|get| get.call0(&document).ok());
    animations
        .as_ref()
        .map(Array::from)
        .unwrap_or_default()
        .into_iter()
        .filter(|it| field(it, "playState") == "running")
}

fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

fn method(object: &JsValue, name: &str) -> Option<Function> {
    Reflect::get(object, &name.into()).ok()?.dyn_into().ok()
}
