//! Draws the outlines that highlight elements for the user. They are all that the page core adds to a page.

use std::cell::RefCell;

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use crate::{dom, labels};

thread_local! {
    static SHOWN: RefCell<Vec<HtmlElement>> = const { RefCell::new(Vec::new()) };
}

pub fn show(element: Option<&Element>) {
    replace(element.and_then(outline).into_iter().collect());
}

/// Outlines the elements, and numbers them from 1.
pub fn show_numbered(elements: &[Element]) {
    let numbered = (1..).zip(elements).filter_map(|(number, element): (u32, _)| {
        let outline = outline(element)?;
        let badge = styled(
            "all:initial;position:absolute;pointer-events:none;left:-11px;top:-11px;width:18px;border-radius:9px;background:#1a66d6;\
            color:#fff;font:bold 12px/18px sans-serif;text-align:center",
        )?;
        badge.set_text_content(Some(&number.to_string()));
        outline.append_child(&badge).ok().map(|_| outline)
    });
    replace(numbered.collect());
}

fn replace(outlines: Vec<HtmlElement>) {
    SHOWN.replace(outlines).iter().for_each(|old| old.remove());
}

fn outline(element: &Element) -> Option<HtmlElement> {
    let rect = dom::rect(labels::visible_parts(element).first()?).moved_by(dom::scroll_offset()).rounded();
    let outline = styled(&format!(
        "all:initial;position:absolute;pointer-events:none;left:{}px;top:{}px;width:{}px;height:{}px;\
        outline:2px solid #1a66d6;outline-offset:1px;border-radius:2px;background:#1a66d62e",
        rect.x as i32, rect.y as i32, rect.width as i32, rect.height as i32
    ))?;
    // A popover is in the top layer, so it shows above modal dialogs too.
    outline.set_attribute("popover", "manual").ok()?;
    dom::document().document_element()?.append_child(&outline).ok()?;
    let _ = outline.show_popover();
    Some(outline)
}

fn styled(css: &str) -> Option<HtmlElement> {
    let element: HtmlElement = dom::document().create_element("surefoot-outline").ok()?.unchecked_into();
    // A style that is set through the CSSOM is not blocked by a Content-Security-Policy.
    element.style().set_css_text(css);
    Some(element)
}
