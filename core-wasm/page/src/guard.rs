//! Checks replayed input once more as its events arrive. The input is blocked before the page's handlers see it if the
//! element under the pointer changed, the focus moved, or the page rewrote a field that was filled earlier.

use std::cell::{Cell, RefCell};

use gloo_events::EventListener;
use js_sys::Date;
use surefoot_core::probe::{Guard, NotYet, Rewritten};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent};

use crate::reader::Reader;
use crate::watched::{WatchedFields, shown};
use crate::{code_editor, control_info, dom, events, roles};

/// The guard expires after this time. An aborted replay never disarms it, and must not leave the user's input blocked.
const LIFETIME_MS: f64 = 10_000.0;

const EVENTS: [&str; 15] = [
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
    "change",
    "focusout",
    "submit",
];

#[derive(Clone, Copy, PartialEq)]
enum GuardState {
    Waiting,
    Landed,
    Stopped,
}

thread_local! {
    static STATE: Cell<GuardState> = const { Cell::new(GuardState::Waiting) };
    static LISTENERS: RefCell<Vec<EventListener>> = const { RefCell::new(Vec::new()) };
    static FIELDS: RefCell<WatchedFields> = RefCell::default();
    /// The first rewritten field that was found. It is kept until the host asks for it.
    static REWRITTEN: RefCell<Option<Rewritten>> = const { RefCell::new(None) };
    static SECRET_BLOCKERS: RefCell<Vec<EventListener>> = const { RefCell::new(Vec::new()) };
}

/// Blocks key input to secret fields, in case the page moves the focus to one while a model's text is being typed.
pub fn bar_secrets(is_on: bool) {
    let expiry = Date::now() + 3.0 * LIFETIME_MS;
    let listen = |name| {
        events::listen(name, true, move |event, hit| {
            if Date::now() < expiry && control_info::is_secret(&hit) {
                event.prevent_default();
                event.stop_immediate_propagation();
            }
        })
    };
    SECRET_BLOCKERS.set(["keydown", "keypress", "beforeinput"].into_iter().filter(|_| is_on).map(listen).collect());
}

pub fn arm(element: &Element, guard: Guard) -> Result<(), NotYet> {
    disarm();
    if !is_unchanged(element, &guard) {
        return Err(NotYet::Changed);
    }
    if !guard.watch.checks_earlier {
        FIELDS.take();
        REWRITTEN.take();
    }
    if let Some((id, _)) = guard.watch.field {
        FIELDS.with_borrow_mut(|fields| fields.remove(id, element));
    }
    if finds_a_rewritten_field(false) {
        return Err(NotYet::FieldRewritten);
    }
    if let Some((id, accepted)) = guard.watch.field.clone() {
        FIELDS.with_borrow_mut(|fields| fields.add(id, element, accepted));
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
    STATE.replace(GuardState::Waiting) == GuardState::Stopped
}

/// Records a watched `<select>`'s current selection as an expected value, so that it is not reported as a rewrite.
pub fn accept_choice(list: &Element) {
    FIELDS.with_borrow_mut(|fields| fields.accept(list, shown(list)));
}

pub fn rewritten_field(leaves: bool) -> Option<Rewritten> {
    let focused = dom::focused().filter(|focused| leaves && FIELDS.with_borrow(|fields| fields.has(focused)));
    focused.iter().filter_map(|field| field.dyn_ref::<HtmlElement>()).for_each(|field| drop(field.blur()));
    finds_a_rewritten_field(false);
    REWRITTEN.take()
}

fn finds_a_rewritten_field(only_committed: bool) -> bool {
    let found = FIELDS.with_borrow_mut(|fields| fields.rewritten(only_committed)).into_iter().next();
    REWRITTEN.with_borrow_mut(|first| {
        *first = first.take().or(found);
        first.is_some()
    })
}

fn check(event: &Event, hit: &Element, element: &Element, guard: &Guard) {
    if !event.is_trusted() && !guard.is_synthetic {
        return;
    }
    let is_filling = guard.watch.field.is_some();
    match event.type_().as_str() {
        "change" | "focusout" if !is_filling => return FIELDS.with_borrow_mut(|fields| fields.commit(hit)),
        "change" | "focusout" => return,
        // By now the field has lost the focus, so the page may have rewritten it, but the form has not been sent yet.
        "click" | "submit" if STATE.get() == GuardState::Landed && !is_filling => {
            if finds_a_rewritten_field(true) {
                STATE.set(GuardState::Stopped);
            }
            if !dom::is(element, "input:not([type=submit i], [type=button i], [type=image i]), textarea")
                || hit != element
            {
                FIELDS.take();
            }
        }
        "submit" if STATE.get() == GuardState::Waiting => return,
        // The modifier keys of a click go to whatever has the focus, before the click itself arrives.
        "keydown" if STATE.get() == GuardState::Waiting && is_a_modifier(event) => return,
        _ => {}
    }
    // Only the first event is checked, because a menu that opens on `mousedown` legitimately receives the `mouseup`.
    if STATE.get() == GuardState::Waiting {
        let is_on_target = dom::contains(element, hit)
            || [roles::control_of(hit), code_editor::input_around(hit)].iter().flatten().any(|it| it == element);
        STATE.set(if is_on_target && is_unchanged(element, guard) { GuardState::Landed } else { GuardState::Stopped });
    }
    if STATE.get() == GuardState::Stopped {
        event.prevent_default();
        event.stop_immediate_propagation();
    }
}

fn is_a_modifier(event: &Event) -> bool {
    event.dyn_ref::<KeyboardEvent>().is_some_and(|it| matches!(&*it.key(), "Shift" | "Control" | "Alt" | "Meta"))
}

fn is_unchanged(element: &Element, guard: &Guard) -> bool {
    let reader = Reader::new(guard.inspect_options.clone());
    let mut now = reader.own_fingerprint(element);
    if !guard.row_texts.is_empty() {
        now.row = reader.row(element, &now);
    }
    guard.admits(&now)
}
