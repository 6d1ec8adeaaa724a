//! Waits for rendered frames and for animations, so that input does not go to a page that is still moving.

use js_sys::{Array, Date, Function, Promise, Reflect};
use surefoot_core::geometry::{Point, Rect};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

use crate::dom;

/// The timeout for one frame. A hidden page renders no frames, and may never start its animations.
const LONGEST_FRAME_MS: i32 = 100;
const MAX_FRAMES: u32 = 5;
/// The longest wait for an animation. One that has longer to go outlasts a click, unless its button is held.
const LONGEST_ANIMATION_MS: f64 = 1000.0;

pub fn next_frame() -> Promise {
    let mut frames = 0;
    frames_while(move || {
        frames += 1;
        frames < MAX_FRAMES && is_about_to_move()
    })
}

/// Resolves when no animation is about to put a popup back over `point`. A menu that shrinks or slides away has its
/// full size again for a moment before the page hides it, and a button released in that moment would choose from it.
pub fn popups_at_rest(point: Point) -> Promise {
    let under = dom::element_at(point);
    let all = dom::roots(&dom::document()).into_iter().flat_map(|root| running_animations(&root));
    let near: Vec<_> = all.filter(|it| under.as_ref().is_some_and(|under| may_cover(it, under, point))).collect();
    if near.is_empty() {
        return Promise::resolve(&JsValue::NULL);
    }
    let deadline = Date::now() + LONGEST_ANIMATION_MS;
    frames_while(move || Date::now() < deadline && near.iter().any(is_running))
}

/// Whether the animation will soon be undone, and is of a popup that lies no further from `point` than its own size.
fn may_cover(animation: &JsValue, under: &Element, point: Point) -> bool {
    let Ok(animated) = field(&field(animation, "effect"), "target").dyn_into::<Element>() else { return false };
    let number = |object: &JsValue, name| field(object, name).as_f64().unwrap_or_default();
    let timing = timing(animation);
    let fill = field(&timing, "fill");
    let keeps_its_end = fill == "forwards" || fill == "both" || field(animation, "transitionProperty").is_string();
    let reach = number(&animated, "offsetWidth").max(number(&animated, "scrollHeight"));
    !keeps_its_end
        && number(&timing, "endTime") - number(&timing, "localTime") <= LONGEST_ANIMATION_MS
        && dom::style(&animated, "pointer-events") != "none"
        && dom::self_and_ancestors(&animated).take_while(|it| !dom::contains(it, under)).any(|it| dom::floats(&it))
        && dom::rect(&animated).gap(Rect::new(point.x, point.y, 0.0, 0.0)) <= reach
}

/// Resolves after the first frame at which `goes_on` is false.
fn frames_while(goes_on: impl FnMut() -> bool + 'static) -> Promise {
    let mut goes_on = Some(goes_on);
    Promise::new(&mut |resolve, _| goes_on.take().into_iter().for_each(|it| after_frames(resolve.clone(), it)))
}

fn after_frames(resolve: Function, mut goes_on: impl FnMut() -> bool + 'static) {
    let frame = Promise::new(&mut |drawn, _| {
        let _ = dom::window().request_animation_frame(&drawn);
        let _ = dom::window().set_timeout_with_callback_and_timeout_and_arguments_0(&drawn, LONGEST_FRAME_MS);
    });
    let go_on = Closure::once_into_js(move || match goes_on() {
        true => after_frames(resolve, goes_on),
        false => drop(resolve.call0(&JsValue::NULL)),
    });
    if let Some(then) = method(&frame, "then") {
        let _ = then.call1(&frame, &go_on);
    }
}

/// Whether an animation has started but not advanced yet. That lasts one frame, or several on a busy machine.
fn is_about_to_move() -> bool {
    running_animations(&dom::document())
        .any(|it| field(&it, "pending").is_truthy() || field(&it, "currentTime").as_f64() == Some(0.0))
}

/// Whether an animation is running that will end, unlike that of a spinner.
pub fn is_in_transition() -> bool {
    running_animations(&dom::document()).any(|it| field(&timing(&it), "endTime").as_f64().is_some_and(f64::is_finite))
}

/// Those of the document or of one shadow root, without the roots inside it.
fn running_animations(root: &Node) -> impl Iterator<Item = JsValue> + use<> {
    let animations = method(root, "getAnimations").and_then(|get| get.call0(root).ok());
    animations.as_ref().map(Array::from).unwrap_or_default().into_iter().filter(is_running)
}

fn is_running(animation: &JsValue) -> bool {
    field(animation, "playState") == "running"
}

fn timing(animation: &JsValue) -> JsValue {
    let effect = field(animation, "effect");
    method(&effect, "getComputedTiming").and_then(|get| get.call0(&effect).ok()).unwrap_or_default()
}

fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

fn method(object: &JsValue, name: &str) -> Option<Function> {
    Reflect::get(object, &name.into()).ok()?.dyn_into().ok()
}
