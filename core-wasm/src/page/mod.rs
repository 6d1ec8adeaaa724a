//! The code that runs in the page, in an isolated world. This file is its whole interface: each export
//! becomes a method of `globalThis.surefoot`.
//!
//! It reads the page without adding attributes, globals or elements to it, except for the highlight
//! outline that a user asks for.

mod aim;
mod closed;
mod describe;
mod dom;
mod drawing;
mod editor;
mod events;
mod fields;
mod files;
mod frames;
mod generate;
mod guard;
mod handles;
mod labels;
mod lines;
mod masks;
mod names;
mod nature;
mod options;
mod outline;
mod overlay;
mod picker;
mod pieces;
mod query;
mod reader;
mod recorder;
mod roles;
mod rows;
mod search;
mod shortlist;
mod state;
mod surroundings;
mod sweep;
mod watched;

use js_sys::{Function, Promise};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ShadowRoot};

use crate::probe::{Handle, Lens, NotYet, Purpose};
use reader::Reader;

type Reply = Result<JsValue, JsValue>;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("the page core {panic}"))));
}

#[wasm_bindgen(js_name = startRecording)]
pub fn start_recording(options: JsValue, emit: Function) -> Result<(), JsValue> {
    recorder::start(take(options)?, emit)
}

#[wasm_bindgen(js_name = stopRecording)]
pub fn stop_recording() {
    recorder::stop();
}

#[wasm_bindgen(js_name = watchChooser)]
pub fn watch_chooser(input: Element) {
    recorder::watch_chooser(input);
}

/// Starts the element picker. Until `done` or `stopPicking` is called, a click picks an element and is not recorded.
#[wasm_bindgen(js_name = startPicking)]
pub fn start_picking(options: JsValue, pick: JsValue, done: Function) -> Result<(), JsValue> {
    picker::start(take(options)?, take(pick)?, done);
    Ok(())
}

#[wasm_bindgen(js_name = stopPicking)]
pub fn stop_picking() {
    picker::stop();
}

/// Outlines the element found by the first selector that has exactly one match in this document, and returns whether
/// any selector had. An empty list removes the outline.
#[wasm_bindgen]
pub fn highlight(selectors: JsValue) -> Result<bool, JsValue> {
    let reader = Reader::new(Lens { purpose: Purpose::Inspect, test_id_attributes: Vec::new() });
    let only_match = |selector| query::matches(&reader, selector).filter(|found| found.len() == 1)?.pop();
    let selectors: Vec<_> = take(selectors)?;
    let found = selectors.iter().find_map(only_match);
    overlay::show(found.as_ref());
    Ok(found.is_some())
}

/// Registers `alert`, which is called when the user hovers over or focuses an element that may have a
/// closed shadow root.
#[wasm_bindgen(js_name = onSuspects)]
pub fn on_suspects(alert: Function) {
    closed::on_suspects(alert);
}

/// Returns the elements that may have a closed shadow root: custom elements and, with `all`, built-in ones too.
#[wasm_bindgen]
pub fn suspects(all: bool) -> Vec<Element> {
    closed::suspects(dom::roots(&dom::document()).iter().flat_map(|root| dom::select(root, "*")).collect(), all)
}

#[wasm_bindgen(js_name = adoptRoot)]
pub fn adopt_root(root: &ShadowRoot) {
    closed::adopt(root);
}

/// The target for an `<iframe>` of this document.
#[wasm_bindgen(js_name = describeFrame)]
pub fn describe_frame(frame: &Element, test_id_attributes: Vec<String>) -> Reply {
    give(&describe::target(&Reader::new(Lens { purpose: Purpose::Inspect, test_id_attributes }), frame))
}

/// The target for an element, with its look-alikes and fresh selectors.
#[wasm_bindgen]
pub fn describe(handle: Handle, lens: JsValue) -> Reply {
    let reader = Reader::new(take(lens)?);
    with(handle, |element| Ok(describe::target(&reader, element)))
}

#[wasm_bindgen]
pub fn search(request: JsValue) -> Reply {
    give(&search::search(take(request)?))
}

#[wasm_bindgen]
pub fn count(selector: JsValue, lens: JsValue) -> Reply {
    give(&search::count(&Reader::new(take(lens)?), &take(selector)?))
}

/// Returns the matches, visible or not, of the first selector that has any, and whether they all have `attributes`.
#[wasm_bindgen(js_name = matchAll)]
pub fn match_all(selectors: JsValue, lens: JsValue, attributes: JsValue) -> Reply {
    give(&search::match_all(&Reader::new(take(lens)?), &take::<Vec<_>>(selectors)?, &take::<Vec<_>>(attributes)?))
}

/// Returns whether the element is in a virtual list, which `sweepOn` then scrolls through.
#[wasm_bindgen(js_name = beginSweep)]
pub fn begin_sweep(handle: Handle) -> bool {
    handles::get(handle).is_some_and(|element| sweep::begin(&element))
}

#[wasm_bindgen(js_name = sweepOn)]
pub fn sweep_on() -> bool {
    sweep::advance()
}

/// Returns the element to hover over in order to reveal a hidden one.
#[wasm_bindgen]
pub fn holder(handle: Handle) -> Reply {
    give(&handles::get(handle).and_then(|hidden| aim::holder(&hidden)).map(|holder| handles::add(&holder)))
}

#[wasm_bindgen]
pub fn keep(handle: Handle) {
    handles::keep(handle);
}

#[wasm_bindgen]
pub fn candidate(handle: Handle, lens: JsValue) -> Reply {
    let reader = Reader::new(take(lens)?);
    with(handle, |element| Ok(search::candidate(&reader, element)))
}

#[wasm_bindgen]
pub fn aim(request: JsValue) -> Reply {
    let request: crate::probe::Aim = take(request)?;
    with(request.handle, |element| aim::aim(element, &request))
}

/// Resolves after the next animation frame, or soon if the page draws none.
#[wasm_bindgen(js_name = nextFrame)]
pub fn next_frame() -> Promise {
    drawing::next_frame()
}

#[wasm_bindgen]
pub fn arm(request: JsValue) -> Reply {
    let request: crate::probe::Guard = take(request)?;
    with(request.handle, |element| guard::arm(element, request))
}

/// Returns whether the guard had to stop the input.
#[wasm_bindgen]
pub fn disarm() -> bool {
    guard::disarm()
}

/// Returns the first watched field that no longer holds its value. With `leaves`, a focused watched
/// field is blurred first.
#[wasm_bindgen(js_name = rewrittenField)]
pub fn rewritten_field(leaves: bool) -> Reply {
    give(&guard::rewritten_field(leaves))
}

#[wasm_bindgen(js_name = pageState)]
pub fn page_state() -> Reply {
    give(&state::read())
}

#[wasm_bindgen]
pub fn read(handle: Handle) -> Reply {
    with(handle, |element| Ok(fields::read(element)))
}

#[wasm_bindgen]
pub fn focus(handle: Handle, caret: JsValue) -> Reply {
    let caret = take(caret)?;
    with(handle, |element| fields::focus(element, caret))
}

#[wasm_bindgen(js_name = giveFiles)]
pub fn give_files(element: &Element, files: JsValue) -> Reply {
    give(&files::give(element, &take::<Vec<_>>(files)?))
}

#[wasm_bindgen(js_name = setValue)]
pub fn set_value(handle: Handle, value: &str) -> Reply {
    with(handle, |element| fields::set_value(element, value))
}

#[wasm_bindgen]
pub fn choose(handle: Handle, options: JsValue, mode: JsValue) -> Reply {
    let (options, mode): (Vec<_>, _) = (take(options)?, take(mode)?);
    with(handle, |element| fields::choose(element, &options, mode, || guard::accept_choice(element)))
}

#[wasm_bindgen(js_name = pickOption)]
pub fn pick_option(handle: Handle) -> Reply {
    with(handle, |element| Ok(fields::pick_option(element)))
}

#[wasm_bindgen(js_name = setHtml)]
pub fn set_html(handle: Handle, html: &str) -> Reply {
    with(handle, |element| fields::set_html(element, html))
}

#[wasm_bindgen]
pub fn attribute(handle: Handle, name: &str) -> Reply {
    with(handle, |element| Ok(fields::attribute(element, name)))
}

#[wasm_bindgen]
pub fn submit(handle: Handle) -> Reply {
    with(handle, fields::submit)
}

/// Scrolls an element, or the document, and returns the resulting scroll position.
#[wasm_bindgen]
pub fn scroll(handle: Option<Handle>, x: f64, y: f64) -> Reply {
    let scroller = handle.or_else(|| dom::document().scrolling_element().map(|root| handles::add(&root)));
    with(scroller.unwrap_or_default(), |element| Ok(frames::scroll(element, x, y)))
}

#[wasm_bindgen]
pub fn view() -> Reply {
    give(&frames::view())
}

/// Returns where a frame's viewport lies in this one. Given a point in the frame, also checks that nothing covers it.
#[wasm_bindgen(js_name = placeFrame)]
pub fn place_frame(handle: Handle, point: JsValue) -> Reply {
    let point = take(point)?;
    with(handle, |frame| frames::place(frame, point))
}

#[wasm_bindgen(js_name = revealFrame)]
pub fn reveal_frame(handle: Handle, point: JsValue) -> Reply {
    let point = take(point)?;
    with(handle, |frame| frames::reveal(frame, point))
}

/// What lies under a point of the viewport.
#[wasm_bindgen]
pub fn under(x: f64, y: f64, lens: JsValue) -> Reply {
    give(&frames::under(&Reader::new(take(lens)?), x, y))
}

#[wasm_bindgen]
pub fn outline(lens: JsValue) -> Reply {
    give(&outline::outline(&Reader::new(take(lens)?)))
}

#[wasm_bindgen]
pub fn nature(handle: Handle, lens: JsValue) -> Reply {
    let reader = Reader::new(take(lens)?);
    with(handle, |element| Ok(nature::nature(&reader, element)))
}

#[wasm_bindgen]
pub fn receiver(point: JsValue) -> Reply {
    give(&frames::receiver(take(point)?))
}

#[wasm_bindgen]
pub fn scroller(inner: Option<Handle>) -> Reply {
    give(&frames::scroller(inner.and_then(handles::get)))
}

#[wasm_bindgen(js_name = barSecrets)]
pub fn bar_secrets(is_on: bool) {
    guard::bar_secrets(is_on);
}

#[wasm_bindgen]
pub fn masks(secrets: Vec<String>) -> Reply {
    give(&masks::find(&secrets))
}

/// The element itself, so that the host can ask the browser about it.
#[wasm_bindgen]
pub fn element(handle: Handle) -> Option<Element> {
    handles::get(handle)
}

fn with<T: Serialize>(handle: Handle, work: impl FnOnce(&Element) -> Result<T, NotYet>) -> Reply {
    give(&handles::get(handle).ok_or(NotYet::Detached).and_then(|element| work(&element)))
}

fn take<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}

fn give(value: &impl Serialize) -> Reply {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
