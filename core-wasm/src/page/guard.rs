//! The last check, made as the input arrives: if the page changed under the pointer or moved the
//! focus, the input is stopped before the page's handlers see it.

use std::cell::{Cell, RefCell};

use gloo_events::EventListener;
use js_sys::Date;
use web_sys::{Element, Event};

use super::reader::Reader;
use super::{dom, events, nature, roles};
use crate::probe::{Guard, NotYet};

/// A replay that is stopped disarms nothing, and must not leave the page deaf to its user.
const LIFETIME_MS: f64 = 10_000.0;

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
    static BARS: RefCell<Vec<EventListener>> = const { RefCell::new(Vec::new()) };
}

/// Keeps keys out of secret fields, for a page that moves the focus to one while a model's text is typed.
pub fn bar_secrets(is_on: bool) {
    let expiry = Date::now() + 3.0 * LIFETIME_MS;
    let listen = |name| {
        events::listen(name, true, move |event, hit| {
            if Date::now() < expiry && nature::is_secret(&hit) {
                event.prevent_default();
                event.stop_immediate_propagation();
            }
        })
    };
    BARS.set(["keydown", "keypress", "beforeinput"].into_iter().filter(|_| is_on).map(listen).collect());
}

pub fn arm(element: &Element, guard: Guard) -> Result<(), NotYet> {
    disarm();
    if !is_unchanged(element, &guard) {
        return Err(NotYet::Changed);
    }
    let expiry = Date::now() + LIFETIME_MS;
    let listen = |name| {
        let (element, guard) = (element.clone(), guard.clone());
        events::listen(name, true, move |event, hit| {
            if Date::now() < expiry {
                check(event, &hit, &element, &guard);
            }
        })
    };
    LISTENERS.set(EVENTS.into_iter().map(listen).collect());
    Ok(())
}

pub fn disarm() -> bool {
    LISTENERS.take();
    STATE.replace(State::Waiting) == State::Stopped
}

fn check(event: &Event, hit: &Element, element: &Element, guard: &Guard) {
    if !event.is_trusted() && !guard.is_synthetic {
        return;
    }
    // Only the first event is judged: a menu that opens on mousedown rightly gets the mouseup.
    if STATE.get() == State::Waiting {
        let is_on_target = dom::contains(element, hit) || roles::control_of(hit).as_ref() == Some(element);
        STATE.set(if is_on_target && is_unchanged(element, guard) { State::Landed } else { State::Stopped });
    }
    if STATE.get() == State::Stopped {
        event.prevent_default();
        event.stop_immediate_propagation();
    }
}

fn is_unchanged(element: &Element, guard: &Guard) -> bool {
    let reader = Reader::new(guard.lens.clone());
    let mut now = reader.own_fingerprint(element);
    if !guard.row_texts.is_empty() {
        now.row = reader.row(element, &now);
    }
    guard.admits(&now)
}
