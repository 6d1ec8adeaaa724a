//! Computes accessible names, following <https://www.w3.org/TR/accname-1.2/#computation-steps>.
//!
//! There are two differences from the specification. A field's value is never part of a name, because typing changes it
//! and it may be secret. CSS `content` is left out, because it is nearly always an icon font's glyph.

use surefoot_core::escape::css_attribute;
use surefoot_core::words::fold;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::{dom, labels, roles};

const LONGEST_TEXT: usize = 2000;
const DEEPEST: usize = 64;

const NAMED_BY_CONTENT: [&str; 16] = [
    "button",
    "link",
    "tab",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "treeitem",
    "checkbox",
    "radio",
    "switch",
    "heading",
    "cell",
    "gridcell",
    "columnheader",
    "rowheader",
];

pub fn accessible_name(element: &Element, role: &str) -> String {
    let attribute = |name| fold(&dom::attribute(element, name));
    let sources: [&dyn Fn() -> String; 6] = [
        &|| label(element),
        &|| native_name(element),
        &|| if NAMED_BY_CONTENT.contains(&role) { gather(element, true) } else { String::new() },
        &|| attribute("title"),
        &|| attribute("placeholder"),
        &|| attribute("aria-placeholder"),
    ];
    sources.iter().map(|source| source()).find(|name| !name.is_empty()).unwrap_or_default()
}

/// What labels the element: `aria-labelledby`, `aria-label` or its `<label>`s.
pub fn label(element: &Element) -> String {
    let join =
        |labels: Vec<Element>| fold(&labels.iter().map(|label| gather(label, true)).collect::<Vec<_>>().join(" "));
    if let Some(ids) = element.get_attribute("aria-labelledby") {
        let root = element.get_root_node();
        let referred =
            ids.split_whitespace().filter_map(|id| dom::select(&root, &css_attribute("id", id)).into_iter().next());
        // A dropdown lists itself in `aria-labelledby` to announce its current value, which is not part of its label.
        let text = join(
            referred
                .filter(|other| other != element || !dom::is(element, "[aria-haspopup], [role=combobox]"))
                .collect(),
        );
        if !text.is_empty() {
            return text;
        }
    }
    let stated = fold(&dom::attribute(element, "aria-label"));
    if stated.is_empty() { join(labels::of(element)) } else { stated }
}

/// Returns the element's visible text as written in the DOM, ignoring CSS `text-transform`.
pub fn visible_text(element: &Element) -> String {
    gather(element, false)
}

/// The visible text without the parts that are shrunk to a point for screen readers.
pub fn text_on_screen(element: &Element) -> String {
    let is_a_point = |part: &Element| dom::rect(part).area() <= 1.0 && dom::style(part, "position") == "absolute";
    let hints = dom::select(element, "span").into_iter().take(8).filter(is_a_point);
    hints.fold(visible_text(element), |text, hint| fold(&text.replacen(&visible_text(&hint), "", 1)))
}

fn native_name(element: &Element) -> String {
    let titled_by =
        |css| dom::child_elements(element).find(|child| dom::is(child, css)).map(|title| gather(&title, true));
    let name = match element.local_name().as_str() {
        "img" | "area" => element.get_attribute("alt"),
        "input" => match roles::input_type(element).as_str() {
            "image" => element.get_attribute("alt"),
            "button" => element.get_attribute("value"),
            "submit" => element.get_attribute("value").or_else(|| Some("Submit".to_owned())),
            "reset" => element.get_attribute("value").or_else(|| Some("Reset".to_owned())),
            _ => None,
        },
        "svg" => dom::select_first(element, ":scope > title").map(|title| dom::text_content(&title)),
        "fieldset" => titled_by("legend"),
        "table" => titled_by("caption"),
        _ => None,
    };
    fold(&name.unwrap_or_default())
}

/// Collects the element's text. With `for_name` it follows ARIA: `aria-hidden` content is skipped, and a descendant's
/// `aria-label` or `alt` replaces its content.
fn gather(element: &Element, for_name: bool) -> String {
    // If the element itself is hidden, its hidden descendants are included, so that it still has a name.
    let mut gatherer = TextCollector { for_name, skips_hidden: dom::is_drawn(element), text: String::new() };
    gatherer.children(element, &element.local_name(), 0);
    fold(&gatherer.text)
}

struct TextCollector {
    for_name: bool,
    skips_hidden: bool,
    text: String,
}

impl TextCollector {
    fn children(&mut self, element: &Element, tag: &str, depth: usize) {
        for child in dom::drawn_children(element, tag) {
            match child.node_type() {
                _ if self.text.len() > LONGEST_TEXT => return,
                Node::TEXT_NODE => self.push(&child.node_value().unwrap_or_default()),
                Node::ELEMENT_NODE if depth < DEEPEST => self.element(child.unchecked_ref(), depth + 1),
                _ => {}
            }
        }
    }

    fn element(&mut self, element: &Element, depth: usize) {
        let tag = element.local_name();
        let is_skipped = matches!(
            tag.as_str(),
            "script" | "style" | "template" | "noscript" | "select" | "textarea" | "title" | "desc"
        );
        if is_skipped
            || roles::is_editor(element)
            || (self.for_name && dom::attribute(element, "aria-hidden") == "true")
            || (self.skips_hidden && tag != "br" && !dom::is_drawn(element))
        {
            return;
        }
        let stated = [fold(&dom::attribute(element, "aria-label")), native_name(element)];
        if let Some(name) =
            stated.iter().find(|name| self.for_name && !name.is_empty() && !dom::is(element, roles::FIELDS))
        {
            return self.push(&format!(" {name} "));
        }
        let is_inline = tag != "br" && matches!(dom::style(element, "display").as_str(), "inline" | "contents");
        let gap = if is_inline { "" } else { " " };
        self.push(gap);
        self.children(element, &tag, depth);
        self.push(gap);
    }

    /// Collapses whitespace while appending, so that indentation does not count towards `LONGEST_TEXT`.
    fn push(&mut self, text: &str) {
        for c in text.chars() {
            if !c.is_whitespace() {
                self.text.push(c);
            } else if !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
    }
}
