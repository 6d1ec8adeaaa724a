//! Computes ARIA roles, following <https://www.w3.org/TR/html-aam-1.0/>, and finds the control that an
//! element is part of.

use surefoot_core::fingerprint::Kind;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlButtonElement, HtmlInputElement};

use crate::{dom, hover_rules, list_items};

/// A CSS selector for every element whose markup makes it a control.
pub const CONTROLS: &str = "a[href], area[href], button, summary, input:not([type=hidden i]), select, textarea, \
    [contenteditable]:not([contenteditable=false]), [onclick], [role=button], [role=link], [role=tab], \
    [role^=menuitem], [role=option], [role=treeitem], [role=checkbox], [role=switch], [role=radio], [role=slider], \
    [role=textbox], [role=searchbox], [role=spinbutton], [role=combobox]";

pub const FIELDS: &str = "input:not([type=hidden i]), select, textarea";
pub const MENU_OPENERS: &str =
    "[aria-haspopup=true], [aria-haspopup=menu], [data-toggle=dropdown], [data-bs-toggle=dropdown]";
pub const SHAPES: &str = "svg :is(rect, circle, ellipse, polygon, image, use)";
pub const HEADINGS: &str = "h1, h2, h3, h4, h5, h6, [role=heading]";

/// Each role, with the tags that have it implicitly.
const IMPLIED: [(&str, &str); 22] = [
    ("button", "button summary"),
    ("textbox", "textarea"),
    ("heading", "h1 h2 h3 h4 h5 h6"),
    ("img", "img"),
    ("row", "tr"),
    ("cell", "td"),
    ("table", "table"),
    ("list", "ul ol menu"),
    ("listitem", "li"),
    ("option", "option"),
    ("dialog", "dialog"),
    ("form", "form"),
    ("group", "fieldset details"),
    ("navigation", "nav"),
    ("main", "main"),
    ("region", "section"),
    ("article", "article"),
    ("complementary", "aside"),
    ("banner", "header"),
    ("contentinfo", "footer"),
    ("status", "output"),
    ("paragraph", "p"),
];

/// Returns the element's explicit or implicit ARIA role, or an empty string.
pub fn aria_role(element: &Element) -> String {
    let stated = dom::attribute(element, "role").to_ascii_lowercase();
    if let Some(role) = stated.split_whitespace().next().filter(|role| !matches!(*role, "none" | "presentation")) {
        return role.to_owned();
    }
    let tag = element.local_name();
    let implied = match tag.as_str() {
        "a" | "area" if element.has_attribute("href") => "link",
        "input" => match input_type(element).as_str() {
            "button" | "submit" | "reset" | "image" | "file" => "button",
            "checkbox" => "checkbox",
            "radio" => "radio",
            "range" => "slider",
            "number" => "spinbutton",
            "hidden" => "",
            _ if element.has_attribute("list") => "combobox",
            "search" => "searchbox",
            _ => "textbox",
        },
        "select" if dom::is(element, "[multiple], [size]:not([size='1'], [size='0'])") => "listbox",
        "select" => "combobox",
        "th" if dom::is(element, "[scope=row], :has(~ td)") && !dom::is(element, "thead *") => "rowheader",
        "th" => "columnheader",
        _ if is_editor(element) => "textbox",
        tag => {
            IMPLIED.iter().find(|(_, tags)| tags.split(' ').any(|listed| listed == tag)).map_or("", |(role, _)| role)
        }
    };
    implied.to_owned()
}

/// Returns a CSS selector that matches every element that might have the role.
pub fn css_for_role(role: &str) -> String {
    let tags = match role {
        "button" => "button summary input",
        "link" => "a area",
        "textbox" => "input textarea [contenteditable]",
        "checkbox" | "radio" | "slider" | "spinbutton" | "searchbox" => "input",
        "combobox" | "listbox" => "input select",
        "rowheader" | "columnheader" => "th",
        _ => IMPLIED.iter().find(|(implied, _)| *implied == role).map_or("", |(_, tags)| tags),
    };
    tags.split_whitespace().chain(["[role]"]).collect::<Vec<_>>().join(",")
}

/// Returns the ARIA role, or `clickable` if only an `onclick` handler or the cursor shows that the
/// element is a control.
pub fn role(element: &Element) -> String {
    let role = aria_role(element);
    if kind_with(element, &role) == Kind::Content && is_clickable(element) { "clickable".to_owned() } else { role }
}

pub fn kind(element: &Element) -> Kind {
    kind_with(element, &role(element))
}

/// The `type` of an input or a button, as the browser reads it.
pub fn input_type(element: &Element) -> String {
    match element.local_name().as_str() {
        "input" => element.dyn_ref::<HtmlInputElement>().map(HtmlInputElement::type_),
        // A button's type defaults to `submit`, which has a meaning only in a form.
        "button" => element
            .dyn_ref::<HtmlButtonElement>()
            .filter(|button| button.form().is_some())
            .map(HtmlButtonElement::type_),
        _ => None,
    }
    .unwrap_or_default()
}

/// Whether the element is editable content, such as a rich-text editor.
pub fn is_editor(element: &Element) -> bool {
    element.get_attribute("contenteditable").is_some_and(|value| !value.eq_ignore_ascii_case("false"))
        || (element.local_name() == "body" && element.unchecked_ref::<web_sys::HtmlElement>().is_content_editable())
}

/// The control that the element is a part of. A label is a part of its field.
pub fn control_of(element: &Element) -> Option<Element> {
    dom::self_and_ancestors(element).find_map(|part| match kind(&part) {
        Kind::Content => dom::labelled_control(&part),
        _ => Some(part),
    })
}

fn kind_with(element: &Element, role: &str) -> Kind {
    Kind::of(&element.local_name(), role, &input_type(element))
}

fn is_clickable(element: &Element) -> bool {
    let has_handler = element.has_attribute("onclick");
    let is_marked = has_handler || has_pointer(element);
    if !(is_marked || handler_around(element).is_some())
        || dom::is(element, "html, body, svg *")
        || dom::labelled_control(element).is_some()
    {
        return false;
    }
    let Some(parent) = dom::parent(element) else { return false };
    if dom::self_and_ancestors(&parent).any(|outer| dom::is(&outer, "a[href], button, summary, label")) {
        return false;
    }
    // The `cursor` style is inherited, so the outermost element with a pointer cursor is the control. An icon beside
    // text is a control of its own, such as the cross on a chip or the delete icon in a clickable row.
    let with_pointer = || dom::self_and_ancestors(&parent).take_while(has_pointer).last();
    let is_icon_beside_text = || {
        dom::is(element, "svg, i, img, [class*=icon i]:empty")
            && dom::text_content(element).is_empty()
            && with_pointer().is_some_and(|outer| !dom::text_content(&outer).is_empty())
    };
    let is_an_item = || {
        let clickable = || with_pointer().or_else(|| handler_around(element));
        let has_no_role = |outer: &Element| kind_with(outer, &aria_role(outer)) == Kind::Content;
        list_items::may_be_an_item(element)
            && clickable().is_some_and(|outer| has_no_role(&outer) && list_items::is_an_item_in(element, &outer))
    };
    has_handler || (is_marked && (!has_pointer(&parent) || is_icon_beside_text())) || is_an_item()
}

/// A cursor that is set only on hover counts too. Otherwise a row would be a control at recording, and a text at replay.
fn has_pointer(element: &Element) -> bool {
    match dom::style(element, "cursor").as_str() {
        "pointer" => true,
        "auto" | "default" => hover_rules::gets_a_pointer(element),
        _ => false,
    }
}

/// The nearest element with an `onclick` that a click on this one reaches. One on the whole page marks no control.
fn handler_around(element: &Element) -> Option<Element> {
    element.closest("[onclick]:not(html, body)").ok().flatten()
}
