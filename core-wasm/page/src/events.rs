//! Listens to events on the whole document, and finds each event's real target, even inside closed shadow roots.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use surefoot_core::geometry::Point;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, MouseEvent, ShadowRoot};

use crate::{closed_shadow, dom};

type Handler = dyn Fn(&Event, Element);

struct Relay {
    handler: Box<Handler>,
    options: EventListenerOptions,
    /// The listeners that follow the current event into closed roots.
    inner: RefCell<Vec<EventListener>>,
}

/// Listens on the window in the capture phase, so that `stopPropagation` in the page cannot hide an event.
pub fn listen(name: &'static str, may_cancel: bool, handler: impl Fn(&Event, Element) + 'static) -> EventListener {
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: !may_cancel };
    let relay = Rc::new(Relay { handler: Box::new(handler), options, inner: RefCell::default() });
    EventListener::new_with_options(&dom::window(), name, options, move |event| {
        relay.inner.take();
        deliver(&relay, event);
    })
}

pub fn client_point(event: &Event) -> Point {
    let mouse: &MouseEvent = event.unchecked_ref();
    Point { x: f64::from(mouse.client_x()), y: f64::from(mouse.client_y()) }
}

pub fn after(milliseconds: i32, work: impl FnOnce() + 'static) {
    let work = Closure::once_into_js(work);
    let _ = dom::window().set_timeout_with_callback_and_timeout_and_arguments_0(work.unchecked_ref(), milliseconds);
}

fn deliver(relay: &Rc<Relay>, event: &Event) {
    // The target of a page scroll is the document, which is not an element, so the scrolling element is used instead.
    let origin = event.composed_path().get(0).dyn_into::<Element>().ok();
    let Some(origin) = origin.or_else(|| dom::document().scrolling_element()) else { return };
    match closed_shadow::root(&origin).filter(|root| comes_from(root, event)) {
        // A closed root hides the real target from outside listeners. The event has not reached the root yet, so a
        // listener added there now still receives it.
        Some(root) => {
            let (name, outer) = (event.type_(), Rc::downgrade(relay));
            let inner = EventListener::once_with_options(&root, name, relay.options, move |event| {
                outer.upgrade().iter().for_each(|relay| deliver(relay, event));
            });
            relay.inner.borrow_mut().push(inner);
        }
        None => (relay.handler)(event, origin),
    }
}

fn comes_from(root: &ShadowRoot, event: &Event) -> bool {
    let point = event.is_instance_of::<MouseEvent>().then(|| client_point(event));
    // A click made with the keyboard has the coordinates (0, 0), so the focus decides in that case.
    match point.filter(|point| *point != Point::default()) {
        Some(Point { x, y }) => root.element_from_point(x as f32, y as f32).is_some_and(|hit| hit != root.host()),
        None => root.active_element().is_some(),
    }
}
