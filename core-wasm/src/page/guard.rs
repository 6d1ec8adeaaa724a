//! The last check, made as the input arrives: if the page changed under the pointer or moved the
//! focus, the input is stopped before the page's handlers see it.

use std::cell::{Cell, RefCell};

use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event};

use super::reader::Reader;
use super::{dom, roles};
use crate::probe::{Guard, NotYet};

const EVENTS: [&str; 12] = [
    "pointerdown",
    "mousedown",
    "pointerup",
    "mouseup",
    "click",
    "auxclick",
    "dblclick",
    "contextmenu",
    "keydown",
    "keypress",
    "keyup",
    "beforeinput",
];

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Landed,
    Stopped,
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Waiting) };
    static LISTENERS: RefCell<Vec<EventListener>> = const { RefCell::new(Vec::new()) };
}

pub fn arm(element: &Element, guard: Guard) -> Result<(), NotYet> {
    disarm();
    if !is_unchanged(element, &guard) {
        return Err(NotYet::Changed);
    }
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
    let listen = |name| {
        let (element, guard) = (element.clone(), guard.clone());
        EventListener::new_with_options(&dom::window(), name, options, move |event| check(event, &element, &guard))
    };
    LISTENERS.set(EVENTS.into_iter().map(listen).collect());
    Ok(())
}

pub fn disarm() -> bool {
    LISTENERS.take();
    STATE.replace(State::Waiting) == State::Stopped
}

fn check(event: &Event, element: &Element, guard: &Guard) {
    if !event.is_trusted() {
        return;
    }
    // Only the first event is judged: a menu that opens on mousedown rightly gets the mouseup.
    if STATE.get() == State::Waiting {
        let hit = event.composed_path().get(0).dyn_into::<Element>().ok();
        let is_on_target =
            hit.is_some_and(|hit| dom::contains(element, &hit) || roles::control_of(&hit).as_ref() == Some(element));
        STATE.set(if is_on_target && is_unchanged(element, guard) { State::Landed } else { State::Stopped });
    }
    if STATE.get() == State::Stopped {
        event.prevent_default();
        event.stop_immediate_propagation();
    }
}

fn is_unchanged(element: &Element, guard: &Guard) -> bool {
    guard.admits(&Reader::new(guard.lens.clone()).fingerprint(element))
}
