//! The code that runs in the page, in an isolated world. This file is its whole interface: each export
//! becomes a method of `globalThis.surefoot`.
//!
//! It reads the page without adding attributes, globals or elements to it, except for the highlight
//! outline that a user asks for.

#![cfg(target_arch = "wasm32")]

mod aim;
mod calendar;
mod captions;
mod closed_shadow;
mod code_boxes;
mod code_editor;
mod columns;
mod control_info;
mod describe;
mod dom;
mod drawing;
mod editor;
mod events;
mod fields;
mod files;
mod fingerprints;
mod frames;
mod generate;
mod guard;
mod handles;
mod hover_rules;
mod js;
mod labels;
mod lines;
mod list_items;
mod masks;
mod names;
mod options;
mod outline;
mod overlay;
mod picker;
mod picture_area;
mod pieces;
mod query;
mod reader;
mod recorder;
mod repeats;
mod roles;
mod row_keys;
mod rows;
mod search;
mod shortlist;
mod state;
mod stillness;
mod surroundings;
mod sweep;
mod watched;

use js_sys::{Function, Promise};
use serde::Serialize;
use surefoot_core::probe::{Handle, InspectOptions, NotYet, Purpose};
use wasm_bindgen::prelude::*;
use web_sys::{Element, ShadowRoot};

use js::{Reply, take, to_js};
use reader::Reader;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&format!("the page core {panic}"))));
    stillness::watch();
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
    picker::start(take(options)?, take(pick)?, done, recorder::picked);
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
    let reader = Reader::new(InspectOptions { purpose: Purpose::Inspect, test_id_attributes: Vec::new() });
    let only_match = |selector| query::matches(&reader, selector).filter(|found| found.len() == 1)?.pop();
    let selectors: Vec<_> = take(selectors)?;
    let found = selectors.iter().find_map(only_match);
    overlay::show(found.as_ref());
    Ok(found.is_some())
}

/// Outlines and numbers the elements. An empty list removes the outlines.
#[wasm_bindgen(js_name = highlightAll)]
pub fn highlight_all(elements: JsValue) -> Result<(), JsValue> {
    overlay::show_numbered(&take::<Vec<Handle>>(elements)?.into_iter().filter_map(handles::get).collect::<Vec<_>>());
    Ok(())
}

/// Where the element of a recent `Gesture::Shows` is now.
#[wasm_bindgen(js_name = pictureArea)]
pub fn picture_area(element: Handle) -> Reply {
    to_js(&picture_area::after(element))
}

/// Registers `alert`, which is called when the user hovers over or focuses an element that may have a
/// closed shadow root.
#[wasm_bindgen(js_name = onSuspects)]
pub fn on_suspects(alert: Function) {
    closed_shadow::on_suspects(alert);
}

/// Returns the elements that may have a closed shadow root: custom elements and, with `all`, built-in ones too.
#[wasm_bindgen]
pub fn suspects(all: bool) -> Vec<Element> {
    closed_shadow::suspects(dom::roots(&dom::document()).iter().flat_map(|root| dom::select(root, "*")).collect(), all)
}

#[wasm_bindgen(js_name = adoptRoot)]
pub fn adopt_root(root: &ShadowRoot) {
    closed_shadow::adopt(root);
}

/// The target for an `<iframe>` of this document.
#[wasm_bindgen(js_name = describeFrame)]
pub fn describe_frame(frame: &Element, test_id_attributes: Vec<String>) -> Reply {
    to_js(&describe::target(&Reader::new(InspectOptions { purpose: Purpose::Inspect, test_id_attributes }), frame))
}

/// The target for an element, with its look-alikes and fresh selectors.
#[wasm_bindgen]
pub fn describe(handle: Handle, inspect_options: JsValue) -> Reply {
    let reader = Reader::new(take(inspect_options)?);
    with(handle, |element| Ok(describe::target(&reader, element)))
}

#[wasm_bindgen]
pub fn search(request: JsValue) -> Reply {
    to_js(&search::search(take(request)?))
}

#[wasm_bindgen]
pub fn count(selector: JsValue, inspect_options: JsValue) -> Reply {
    to_js(&search::count(&Reader::new(take(inspect_options)?), &take(selector)?))
}

/// Returns the matches, visible or not, of the first selector that has any, and whether they all have `attributes`.
#[wasm_bindgen(js_name = matchAll)]
pub fn match_all(selectors: JsValue, inspect_options: JsValue, attributes: JsValue) -> Reply {
    to_js(&search::match_all(
        &Reader::new(take(inspect_options)?),
        &take::<Vec<_>>(selectors)?,
        &take::<Vec<_>>(attributes)?,
    ))
}

/// Returns whether the element is in a virtual list, which `sweepOn` then scrolls through, or in a grid that has
/// not drawn the `column`.
#[wasm_bindgen(js_name = beginSweep)]
pub fn begin_sweep(handle: Handle, column: String) -> bool {
    handles::get(handle).is_some_and(|element| sweep::begin(&element, column))
}

#[wasm_bindgen(js_name = sweepOn)]
pub fn sweep_on() -> bool {
    sweep::advance()
}

/// Returns the element to hover over in order to reveal a hidden one.
#[wasm_bindgen]
pub fn holder(handle: Handle) -> Reply {
    to_js(&handles::get(handle).and_then(|hidden| aim::holder(&hidden)).map(|holder| handles::add(&holder)))
}

#[wasm_bindgen]
pub fn keep(handle: Handle) {
    handles::keep(handle);
}

#[wasm_bindgen]
pub fn candidate(handle: Handle, inspect_options: JsValue) -> Reply {
    let reader = Reader::new(take(inspect_options)?);
    with(handle, |element| Ok(search::candidate(&reader, element)))
}

#[wasm_bindgen]
pub fn aim(request: JsValue) -> Reply {
    let request: surefoot_core::probe::Aim = take(request)?;
    with(request.handle, |element| aim::aim(element, &request))
}

/// Resolves after the next animation frame, or soon if the page draws none.
#[wasm_bindgen(js_name = nextFrame)]
pub fn next_frame() -> Promise {
    drawing::next_frame()
}

/// Resolves once no popup's animation is about to end near a point of the viewport.
#[wasm_bindgen(js_name = popupsAtRest)]
pub fn popups_at_rest(point: JsValue) -> Result<Promise, JsValue> {
    Ok(drawing::popups_at_rest(take(point)?))
}

#[wasm_bindgen]
pub fn arm(request: JsValue) -> Reply {
    let request: surefoot_core::probe::Guard = take(request)?;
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
    to_js(&guard::rewritten_field(leaves))
}

#[wasm_bindgen(js_name = pageState)]
pub fn page_state() -> Reply {
    to_js(&state::read())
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
    to_js(&files::give(element, &take::<Vec<_>>(files)?))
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

#[wasm_bindgen(js_name = nextInCalendar)]
pub fn next_in_calendar(handle: Handle, date: &str) -> Reply {
    let date = surefoot_core::calendar::Date::parse(date).ok_or_else(|| NotYet::NoOption(date.to_owned()));
    with(handle, |element| calendar::next_click(element, date?))
}

#[wasm_bindgen(js_name = pickOption)]
pub fn pick_option(handle: Handle) -> Reply {
    with(handle, |element| Ok(fields::pick_option(element)))
}

#[wasm_bindgen]
pub fn paste(handle: Handle, text: &str) -> Reply {
    with(handle, |editor| code_editor::paste(editor, text).map_err(|_| NotYet::NotA("editable".to_owned())))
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
    to_js(&frames::view())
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
pub fn under(x: f64, y: f64, inspect_options: JsValue) -> Reply {
    to_js(&frames::under(&Reader::new(take(inspect_options)?), x, y))
}

#[wasm_bindgen]
pub fn outline(inspect_options: JsValue) -> Reply {
    to_js(&outline::outline(&Reader::new(take(inspect_options)?)))
}

#[wasm_bindgen(js_name = controlInfo)]
pub fn control_info(handle: Handle, inspect_options: JsValue) -> Reply {
    let reader = Reader::new(take(inspect_options)?);
    with(handle, |element| Ok(control_info::nature(&reader, element)))
}

#[wasm_bindgen]
pub fn receiver(point: JsValue) -> Reply {
    to_js(&frames::receiver(take(point)?))
}

#[wasm_bindgen]
pub fn scroller(inner: Option<Handle>) -> Reply {
    to_js(&frames::scroller(inner.and_then(handles::get)))
}

#[wasm_bindgen(js_name = barSecrets)]
pub fn bar_secrets(is_on: bool) {
    guard::bar_secrets(is_on);
}

#[wasm_bindgen]
pub fn masks(secrets: Vec<String>) -> Reply {
    to_js(&masks::find(&secrets))
}

/// The element itself, so that the host can ask the browser about it.
#[wasm_bindgen]
pub fn element(handle: Handle) -> Option<Element> {
    handles::get(handle)
}

fn with<T: Serialize>(handle: Handle, work: impl FnOnce(&Element) -> Result<T, NotYet>) -> Reply {
    to_js(&handles::get(handle).ok_or(NotYet::Detached).and_then(|element| work(&element)))
}
