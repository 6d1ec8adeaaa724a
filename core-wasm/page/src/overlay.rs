//! Draws the outline that highlights an element for the user. It is the only thing that the page core adds to a page.

use std::cell::RefCell;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use crate::{dom, labels};

thread_local! {
    static SHOWN: RefCell<Option<HtmlElement>> = const { RefCell::new(None) };
}

pub fn show(element: Option<&Element>) {
    SHOWN.take().iter().for_each(|outline| outline.remove());
    let Some(face) = element.and_then(|element| labels::visible_parts(element).into_iter().next()) else { return };
    let (Ok(outline), Some(root)) =
        (dom::document().create_element("surefoot-outline"), dom::document().document_element())
    else {
        return;
    };
    let (outline, rect): (HtmlElement, _) = (outline.unchecked_into(), dom::rect(&face).rounded());
    // A style that is set through the CSSOM is not blocked by a Content-Security-Policy.
    outline.style().set_css_text(&format!(
        "all:initial;position:fixed;pointer-events:none;left:{}px;top:{}px;width:{}px;height:{}px;\
        outline:2px solid #1a66d6;outline-offset:1px;border-radius:2px;background:#1a66d62e",
        rect.x as i32, rect.y as i32, rect.width as i32, rect.height as i32
    ));
    // A popover is in the top layer, so it shows above modal dialogs too.
    let _ = outline.set_attribute("popover", "manual").and_then(|()| root.append_child(&outline));
    let _ = outline.show_popover();
    SHOWN.set(Some(outline));
}
