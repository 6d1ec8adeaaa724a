//! Reads and fills code editors. Most of them draw their text themselves, and take keys through a hidden input, which
//! stands for the whole editor as a styled checkbox's hidden input does for its label.

use js_sys::{Array, Function, Object, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DataTransfer, Element, Event};

use crate::{dom, roles};

/// CodeMirror 5, Ace and Monaco. CodeMirror 6 is an ordinary editable element.
const FRAMES: &str = ".CodeMirror, .ace_editor, .monaco-editor";
const INPUTS: &str = ".CodeMirror > div > textarea, .ace_text-input, .monaco-editor .inputarea";
const LINES: &str = ".CodeMirror-code .CodeMirror-line, .ace_text-layer .ace_line, .view-lines > .view-line";

/// Whether the element takes code. Such an editor closes brackets and indents as keys arrive.
pub fn takes_code(element: &Element) -> bool {
    frame(element).is_some() || dom::is(element, ".cm-content[contenteditable]")
}

/// The editor's visible box, if the element is its hidden input.
pub fn frame(input: &Element) -> Option<Element> {
    (input.local_name() == "textarea" && dom::is(input, INPUTS)).then(|| input.closest(FRAMES).ok().flatten())?
}

/// The hidden input of the editor whose text the element is a part of.
pub fn input_around(element: &Element) -> Option<Element> {
    let frame = element.closest(FRAMES).ok().flatten()?;
    let is_a_widget = roles::control_of(element).is_some_and(|control| dom::contains(&frame, &control));
    dom::select_first(&frame, INPUTS).filter(|_| !is_a_widget)
}

/// The lines that the editor has drawn. Of a long text, those are only the ones in view.
pub fn text(frame: &Element) -> String {
    let plain = |line: &Element| line.text_content().unwrap_or_default().replace('\u{a0}', " ").replace('\u{200b}', "");
    lines(frame).iter().map(plain).collect::<Vec<_>>().join("\n")
}

/// Whether `text` gives the editor's whole content, which it does if no line lies across the editor's edge.
pub fn is_whole(frame: &Element) -> bool {
    let (outer, lines) = (dom::rect(frame), lines(frame));
    let is_inside = |line: &Element| {
        let line = dom::rect(line);
        line.y >= outer.y - 2.0 && line.y + line.height <= outer.y + outer.height + 2.0
    };
    lines.first().into_iter().chain(lines.last()).all(is_inside)
}

/// Pastes the text at the caret. An editor takes pasted text as it is, and would add to typed text.
pub fn paste(input: &Element, text: &str) -> Result<(), JsValue> {
    let (data, options) = (DataTransfer::new()?, Object::new());
    data.set_data("text/plain", text)?;
    for (name, value) in [("clipboardData", data.into()), ("bubbles", JsValue::TRUE), ("cancelable", JsValue::TRUE)] {
        Reflect::set(&options, &name.into(), &value)?;
    }
    // Firefox ignores `clipboardData`, and takes these instead.
    Reflect::set(&options, &"dataType".into(), &"text/plain".into())?;
    Reflect::set(&options, &"data".into(), &text.into())?;
    let class: Function = Reflect::get(&dom::window(), &"ClipboardEvent".into())?.unchecked_into();
    let event: Event = Reflect::construct(&class, &Array::of2(&"paste".into(), &options))?.unchecked_into();
    input.dispatch_event(&event).map(drop)
}

/// From top to bottom. Monaco reuses its lines' elements in any order.
fn lines(frame: &Element) -> Vec<Element> {
    let mut lines = dom::select(frame, LINES);
    lines.sort_by_cached_key(|line| line.get_bounding_client_rect().y() as i64);
    lines
}
