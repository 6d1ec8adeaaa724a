//! Caches the `<label>`s of each field, because the browser walks the whole document on every read of `labels`.

use std::cell::Cell;

use js_sys::{Array, Map};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use crate::dom::{is, is_visible};
use crate::{code_editor, dom};

thread_local! {
    /// Maps each root that was queried to a map from its fields to their labels.
    static ROOTS: Map = Map::new();
    static INDEXES: Cell<usize> = const { Cell::new(0) };
}

/// While an `Index` exists, each root's labels are collected only once. The page must not change during that time.
pub struct Index(());

impl Index {
    pub fn begin() -> Index {
        INDEXES.set(INDEXES.get() + 1);
        Index(())
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        INDEXES.set(INDEXES.get() - 1);
        if INDEXES.get() == 0 {
            ROOTS.with(Map::clear);
        }
    }
}

/// Returns the field's labels from the cache, or `None` if no `Index` exists.
fn indexed(field: &Element) -> Option<Vec<Element>> {
    let root = (INDEXES.get() > 0).then(|| field.get_root_node())?;
    let fields: Map = ROOTS.with(|roots| roots.get(&root).dyn_into()).unwrap_or_else(|_| collect(&root));
    let labels = fields.get(field).dyn_into::<Array>();
    Some(labels.map(|labels| labels.iter().map(JsCast::unchecked_into).collect()).unwrap_or_default())
}

fn collect(root: &Node) -> Map {
    let fields = Map::new();
    for label in dom::select(root, "label") {
        if let Some(field) = dom::labelled_control(&label) {
            let labels: Array = fields.get(&field).dyn_into().unwrap_or_default();
            labels.push(&label);
            fields.set(&field, &labels);
        }
    }
    ROOTS.with(|roots| roots.set(root, &fields));
    fields
}

pub fn of(element: &Element) -> Vec<Element> {
    indexed(element).unwrap_or_else(|| dom::uncached_labels(element))
}

/// Returns the visible elements that represent this one: itself and, for a checkbox, radio button or file field, its
/// labels. Pages often hide such an input and show only the label. A code editor's input is represented by the editor.
pub fn visible_parts(element: &Element) -> Vec<Element> {
    let labels = if is(element, "input:is([type=checkbox i], [type=radio i], [type=file i])") {
        of(element)
    } else {
        Vec::new()
    };
    std::iter::once(code_editor::frame(element).unwrap_or_else(|| element.clone()))
        .chain(labels)
        .filter(is_visible)
        .collect()
}
