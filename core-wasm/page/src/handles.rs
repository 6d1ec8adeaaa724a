//! Numeric handles for elements, and per-element caches that the page cannot see.

use std::cell::{Cell, RefCell};

use js_sys::{Map, Math, WeakMap};
use surefoot_core::probe::Handle;
use wasm_bindgen::JsCast;
use web_sys::Element;

thread_local! {
    static NUMBERS: WeakMap = WeakMap::new();
    static HELD: Map = Map::new();
    static PINNED: Map = Map::new();
    static KEPT: Cell<Handle> = const { Cell::new(0) };
    // Start at a random number, so that a handle from an earlier document does not match an element of this one.
    static LAST: Cell<Handle> = Cell::new((Math::random() * 2e9) as Handle);
}

/// Returns the element's handle, which never changes.
pub fn number(element: &Element) -> Handle {
    NUMBERS.with(|numbers| match numbers.get(element).as_f64() {
        Some(number) => number as Handle,
        None => {
            LAST.set(LAST.get() + 1);
            numbers.set(element, &LAST.get().into());
            LAST.get()
        }
    })
}

/// Holds the element until `release`, so that `get` finds it.
pub fn add(element: &Element) -> Handle {
    let handle = number(element);
    HELD.with(|held| held.set(&handle.into(), element));
    handle
}

/// The element, if it is still in the document.
pub fn get(handle: Handle) -> Option<Element> {
    let mut held = [&HELD, &PINNED].into_iter().map(|map| map.with(|map| map.get(&handle.into())));
    held.find(|held| !held.is_undefined()).map(JsCast::unchecked_into::<Element>).filter(|it| it.is_connected())
}

/// Holds the element until `unpin`. Unlike with `add`, the handle survives the `release` that each search makes.
pub fn pin(element: &Element) -> Handle {
    let handle = number(element);
    PINNED.with(|pinned| pinned.set(&handle.into(), element));
    handle
}

pub fn unpin() {
    PINNED.with(Map::clear);
}

pub fn release() {
    let kept = get(KEPT.get());
    HELD.with(Map::clear);
    kept.iter().for_each(|element| _ = add(element));
}

/// Exempts one handle from `release`.
pub fn keep(handle: Handle) {
    KEPT.set(handle);
}

/// A cache with one value per element.
pub struct Memo<T> {
    places: Map,
    answers: RefCell<Vec<T>>,
}

impl<T> Default for Memo<T> {
    fn default() -> Memo<T> {
        Memo { places: Map::new(), answers: RefCell::default() }
    }
}

impl<T: Clone> Memo<T> {
    pub fn get(&self, element: &Element) -> Option<T> {
        self.places.get(element).as_f64().map(|place| self.answers.borrow()[place as usize].clone())
    }

    pub fn get_or(&self, element: &Element, work_out: impl FnOnce() -> T) -> T {
        self.get(element).unwrap_or_else(|| {
            let answer = work_out();
            let mut answers = self.answers.borrow_mut();
            self.places.set(element, &(answers.len() as u32).into());
            answers.push(answer.clone());
            answer
        })
    }
}
