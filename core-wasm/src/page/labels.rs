//! The `<label>`s of a field. The browser walks the whole document each time that it is asked for them.

use std::cell::Cell;

use js_sys::{Array, Map};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node};

use super::dom;

thread_local! {
    /// For each root that was asked about, its fields and their labels.
    static ROOTS: Map = Map::new();
    static INDEXES: Cell<usize> = const { Cell::new(0) };
}

/// While one of these lives, each root's labels are collected only once. The page must not change meanwhile.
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

/// `None` unless an index lives.
pub fn indexed(field: &Element) -> Option<Vec<Element>> {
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
