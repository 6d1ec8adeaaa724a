//! DOM helpers that follow the rendered tree, through shadow roots and slots.

use std::cell::RefCell;
use std::iter::successors;

use js_sys::{Array, Function, JsString, Object, Reflect};
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::words::fold;
use wasm_bindgen::prelude::*;
use web_sys::{
    CssStyleDeclaration, Document, DomRect, Element, HtmlLabelElement, HtmlSlotElement, Node, NodeList, ShadowRoot,
    Window,
};

use crate::closed_shadow;

#[wasm_bindgen]
extern "C" {
    /// Bindings for methods that documents, shadow roots and elements share, and for some that web-sys lacks.
    type Native;
    #[wasm_bindgen(method, catch, js_name = querySelectorAll)]
    fn query_all(this: &Native, css: &str) -> Result<NodeList, JsValue>;
    #[wasm_bindgen(method, js_name = checkVisibility)]
    fn is_rendered(this: &Native) -> bool;
    #[wasm_bindgen(method, getter)]
    fn labels(this: &Native) -> Option<NodeList>;
    #[wasm_bindgen(method, getter, js_name = firstElementChild)]
    fn first_child_element(this: &Native) -> Option<Element>;
    #[wasm_bindgen(method, getter, js_name = textContent)]
    fn text(this: &Native) -> JsString;
}

thread_local! {
    pub(crate) static PRETENDED_HIDDEN: RefCell<Option<Element>> = const { RefCell::new(None) };
}

pub fn window() -> Window {
    js_sys::global().unchecked_into()
}

pub fn document() -> Document {
    window().document().unwrap_throw()
}

/// Returns the document's origin. An `about:blank` frame has its parent's. A sandboxed frame has none, so the origin of
/// its URL is used.
pub fn origin() -> String {
    let of_its_address = || surefoot_core::address::origin(&document().url().unwrap_or_default()).to_owned();
    Some(window().origin()).filter(|origin| origin != "null").unwrap_or_else(of_its_address)
}

pub fn viewport() -> Rect {
    let side = |length: Result<JsValue, JsValue>| length.ok().and_then(|length| length.as_f64()).unwrap_or_default();
    Rect::new(0.0, 0.0, side(window().inner_width()), side(window().inner_height()))
}

pub fn scroll_offset() -> Point {
    Point { x: window().scroll_x().unwrap_or_default(), y: window().scroll_y().unwrap_or_default() }
}

/// Returns an attribute's value, or an empty string. DOM properties are unreliable here, because a form's fields shadow
/// them: `<input name="id">` replaces `form.id`.
pub fn attribute(element: &Element, name: &str) -> String {
    element.get_attribute(name).unwrap_or_default()
}

pub fn is(element: &Element, css: &str) -> bool {
    element.matches(css).unwrap_or(false)
}

/// `None` if the browser cannot parse the CSS.
pub fn try_select(scope: &Node, css: &str) -> Option<Vec<Element>> {
    scope.unchecked_ref::<Native>().query_all(css).ok().map(elements)
}

pub fn select(scope: &Node, css: &str) -> Vec<Element> {
    try_select(scope, css).unwrap_or_default()
}

pub fn select_first(scope: &Element, css: &str) -> Option<Element> {
    scope.query_selector(css).ok().flatten()
}

/// Returns `scope` and every shadow root on or below it.
pub fn roots(scope: &Node) -> Vec<Node> {
    let mut roots = vec![scope.clone()];
    roots.extend(scope.dyn_ref::<Element>().and_then(shadow_root).map(Node::from));
    let mut next = 0;
    while let Some(root) = roots.get(next) {
        let inner: Vec<_> = possible_hosts(root).iter().filter_map(shadow_root).collect();
        roots.extend(inner.into_iter().map(Node::from));
        next += 1;
    }
    roots
}

fn possible_hosts(root: &Node) -> Vec<Element> {
    if closed_shadow::has_any() { select(root, "*") } else { select_having(root, "*", "Element", "shadowRoot") }
}

/// The matches of `css` whose `property`, which `class` defines, is truthy. The browser's own getter serves as the
/// filter, so the many elements that lack it never cross into wasm.
pub fn select_having(scope: &Node, css: &str, class: &str, property: &str) -> Vec<Element> {
    let get = |object: &JsValue, name: &str| Reflect::get(object, &name.into()).ok();
    let filtered = || {
        let prototype = get(&get(&window(), class)?, "prototype")?;
        let getter =
            get(&Object::get_own_property_descriptor(prototype.unchecked_ref::<Object>(), &property.into()), "get")?;
        let has_it = get(&getter, "call")?.unchecked_into::<Function>().bind0(&getter);
        let all = scope.unchecked_ref::<Native>().query_all(css).ok()?;
        get(&Array::new(), "filter")?.unchecked_into::<Function>().call1(&all, &has_it).ok()
    };
    match filtered() {
        Some(found) => found.unchecked_into::<Array>().iter().map(JsCast::unchecked_into).collect(),
        // The getter refuses an element of another class, such as an `<input>` inside SVG.
        None => select(scope, css),
    }
}

pub fn shadow_root(element: &Element) -> Option<ShadowRoot> {
    element.shadow_root().or_else(|| closed_shadow::root(element))
}

/// The host of the shadow root that the element is in.
pub fn host(element: &Element) -> Option<Element> {
    element.get_root_node().dyn_ref::<ShadowRoot>().map(ShadowRoot::host)
}

pub fn parent(node: &Node) -> Option<Element> {
    let Some(parent) = node.parent_element() else {
        return Some(node.parent_node()?.dyn_ref::<ShadowRoot>()?.host());
    };
    // `assignedSlot` is null when the slot is in a closed root, so search the root's slots instead.
    let closed_slot = || {
        let mut slots = select(&closed_shadow::root(&parent)?.into(), "slot").into_iter();
        slots.find(|slot| slot.unchecked_ref::<HtmlSlotElement>().assigned_nodes().includes(node, 0))
    };
    let slot = node.dyn_ref::<Element>().and_then(Element::assigned_slot).map(Element::from);
    slot.or_else(closed_slot).or(Some(parent))
}

/// The element, and then its ancestors.
pub fn self_and_ancestors(element: &Element) -> impl Iterator<Item = Element> + use<> {
    successors(Some(element.clone()), |element| parent(element))
}

pub fn contains(outer: &Element, inner: &Element) -> bool {
    self_and_ancestors(inner).any(|element| element == *outer)
}

pub fn child_elements(parent: &Node) -> impl Iterator<Item = Element> + use<> {
    successors(parent.unchecked_ref::<Native>().first_child_element(), Element::next_element_sibling)
}

pub fn earlier_siblings(element: &Element) -> impl Iterator<Item = Element> + use<> {
    successors(element.previous_element_sibling(), Element::previous_element_sibling)
}

pub fn later_siblings(element: &Element) -> impl Iterator<Item = Element> + use<> {
    successors(element.next_element_sibling(), Element::next_element_sibling)
}

/// Up to `most` siblings on each side.
pub fn nearest_siblings(element: &Element, most: usize) -> impl Iterator<Item = Element> + use<> {
    earlier_siblings(element).take(most).chain(later_siblings(element).take(most))
}

/// The nodes that are drawn inside the element, whose tag is `tag`.
pub fn drawn_children(element: &Element, tag: &str) -> Vec<Node> {
    if tag == "slot"
        && let Some(slot) = element.dyn_ref::<HtmlSlotElement>()
        && let assigned = slot.assigned_nodes()
        && assigned.length() > 0
    {
        return assigned.iter().map(JsCast::unchecked_into).collect();
    }
    let first = shadow_root(element).map_or_else(|| element.first_child(), |root| root.first_child());
    successors(first, Node::next_sibling).collect()
}

pub fn text_content(node: &Node) -> String {
    fold(&node.text_content().unwrap_or_default())
}

/// The text that is directly in the element, and not in its children.
pub fn own_text(element: &Element) -> String {
    let children = std::iter::successors(element.first_child(), Node::next_sibling);
    let texts = children.filter(|child| child.node_type() == Node::TEXT_NODE).map(|text| text_content(&text));
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Returns the page's text as a JavaScript string, because copying a large page's text into WebAssembly is slow.
pub fn page_text() -> JsString {
    document().document_element().map_or_else(|| "".into(), |root| root.unchecked_ref::<Native>().text())
}

pub fn style(element: &Element, property: &str) -> String {
    let style: Option<CssStyleDeclaration> = window().get_computed_style(element).ok().flatten();
    style.and_then(|style| style.get_property_value(property).ok()).unwrap_or_default()
}

/// Whether the element takes part in the layout.
pub fn is_rendered(element: &Element) -> bool {
    if PRETENDED_HIDDEN.with_borrow(|hidden| hidden.as_ref() == Some(element)) {
        return false;
    }
    element.unchecked_ref::<Native>().is_rendered()
        || (style(element, "display") == "contents" && parent(element).is_some_and(|parent| is_rendered(&parent)))
}

/// Whether the element is rendered and its CSS `visibility` is `visible`.
pub fn is_drawn(element: &Element) -> bool {
    is_rendered(element) && style(element, "visibility") == "visible"
}

/// Runs `read` while treating `shown` as hidden, to read the page as it was before that element appeared.
pub fn without<T>(shown: &Element, read: impl FnOnce() -> T) -> T {
    PRETENDED_HIDDEN.set(Some(shown.clone()));
    let result = read();
    PRETENDED_HIDDEN.take();
    result
}

pub fn floats(element: &Element) -> bool {
    matches!(style(element, "position").as_str(), "fixed" | "absolute")
}

/// Whether the element is drawn and has a non-empty box. A transparent element counts as visible, because pages lay
/// transparent inputs over custom-drawn controls.
pub fn is_visible(element: &Element) -> bool {
    is_drawn(element) && rect(element).area() > 0.0
}

/// Returns the element's box in the viewport. If that is empty, as for a link around floats, a child's box is used.
pub fn rect(element: &Element) -> Rect {
    let own = to_rect(&element.get_bounding_client_rect());
    if own.area() > 0.0 || style(element, "overflow") != "visible" {
        return own;
    }
    let children = child_elements(element).take(4).map(|child| to_rect(&child.get_bounding_client_rect()));
    children.into_iter().find(|child| child.area() > 0.0).unwrap_or(own)
}

pub fn to_rect(rect: &DomRect) -> Rect {
    Rect::new(rect.x(), rect.y(), rect.width(), rect.height())
}

/// Slow on a large page. `labels::of` is the cached form.
pub fn uncached_labels(element: &Element) -> Vec<Element> {
    let is_labelable = is(element, "input, select, textarea, button, output, meter, progress");
    is_labelable.then(|| element.unchecked_ref::<Native>().labels()).flatten().map(elements).unwrap_or_default()
}

/// The field that a `<label>` is for.
pub fn labelled_control(element: &Element) -> Option<Element> {
    element.dyn_ref::<HtmlLabelElement>()?.control().map(Element::from)
}

/// The innermost element at a point of the viewport.
pub fn element_at(point: Point) -> Option<Element> {
    let (x, y) = (point.x as f32, point.y as f32);
    // Hit-testing slotted text returns the shadow host, although the text is drawn by an element inside the root.
    let inner = |outer: &Element| {
        let root = shadow_root(outer)?;
        let is_inside = |inner: &Element| inner.get_root_node() == **root;
        let behind_text = || root.elements_from_point(x, y).iter().map(JsCast::unchecked_into).find(is_inside);
        root.element_from_point(x, y).filter(|inner| inner != outer).or_else(behind_text)
    };
    successors(document().element_from_point(x, y), inner).take(32).last()
}

pub fn focused() -> Option<Element> {
    successors(document().active_element(), |outer| shadow_root(outer)?.active_element()).last()
}

fn elements(list: NodeList) -> Vec<Element> {
    (0..list.length()).filter_map(|index| list.item(index)).map(JsCast::unchecked_into).collect()
}
