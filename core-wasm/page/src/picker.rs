//! Lets the user pick an element by clicking it. The page does not receive that click.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::{Date, Function};
use surefoot_core::probe::Purpose;
use surefoot_core::recording::{Gesture, Observation, PickKind, Picked};
use surefoot_core::target::Target;
use surefoot_core::words::clip;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, KeyboardEvent};

use crate::options::Options;
use crate::reader::Reader;
use crate::{
    calendar, closed_shadow, code_editor, describe, dom, events, fields, generate, handles, js, overlay, roles, rows,
    search,
};

const EVENTS: [&str; 11] = [
    "pointerover",
    "pointerout",
    "pointerdown",
    "mousedown",
    "pointerup",
    "mouseup",
    "click",
    "auxclick",
    "dblclick",
    "contextmenu",
    "keydown",
];
/// A text check on longer text compares only this many leading characters.
const LONGEST_TEXT: usize = 200;

thread_local! {
    static LISTENERS: RefCell<Vec<EventListener>> = const { RefCell::new(Vec::new()) };
    /// Counts the picks that have ended, so that a delayed `stop` does not end a newer pick.
    static GENERATION: Cell<u32> = const { Cell::new(0) };
}

/// Starts picking. `done` receives an observation, or null if the user pressed Escape. Only an element that suits
/// `pick` can be picked, such as a field for a value check.
pub fn start(options: Options, pick: PickKind, done: Function, on_picked: fn(PickKind, Element)) {
    stop();
    let (is_done, turn) = (Cell::new(false), GENERATION.get());
    let on_event = Rc::new(move |event: &Event, origin: Element| {
        let finish = |observation: Option<Observation>| {
            if !is_done.replace(true) {
                // Stop later, so that the click's remaining events are blocked too. Do not stop if a
                // new pick has begun by then.
                events::after(0, move || (GENERATION.get() == turn).then(stop).unwrap_or_default());
                let _ = js::to_js(&observation).and_then(|observation| done.call1(&JsValue::NULL, &observation));
            }
        };
        match event.type_().as_str() {
            _ if !event.is_trusted() => return,
            "pointerout" => return overlay::show(None),
            "pointerover" => {
                closed_shadow::examine(&origin);
                return overlay::show(subject(&options, pick, &origin).as_ref());
            }
            "keydown" if event.unchecked_ref::<KeyboardEvent>().key() == "Escape" => finish(None),
            "keydown" => return,
            "pointerup" => {
                overlay::show(None);
                if let Some(element) = subject(&options, pick, &origin) {
                    finish(Some(observe(&options, pick, &element)));
                    on_picked(pick, element);
                }
            }
            _ => {}
        }
        event.prevent_default();
        event.stop_immediate_propagation();
    });
    let listen = |name| {
        let on_event = Rc::clone(&on_event);
        events::listen(name, true, move |event, origin| on_event(event, origin))
    };
    LISTENERS.set(EVENTS.into_iter().map(listen).collect());
}

pub fn stop() {
    GENERATION.set(GENERATION.get() + 1);
    LISTENERS.take();
    overlay::show(None);
}

pub fn is_active() -> bool {
    LISTENERS.with_borrow(|listeners| !listeners.is_empty())
}

/// What pointing at `origin` would pick.
fn subject(options: &Options, pick: PickKind, origin: &Element) -> Option<Element> {
    let control = roles::control_of(origin).or_else(|| code_editor::input_around(origin));
    let field = control.clone().filter(|control| fields::entry(control).is_some());
    let read = field.clone().filter(|field| dom::contains(field, origin)).unwrap_or_else(|| origin.clone());
    let subject = match pick {
        PickKind::Text => Some(read),
        PickKind::Store => Some(read).filter(|read| !fields::read(read).is_password),
        PickKind::Value => field,
        PickKind::Checked => control.filter(|control| fields::checked(control).is_some()),
        PickKind::Visible | PickKind::Absent | PickKind::Control => control.or(Some(read)),
        PickKind::Calendar => calendar::day(origin).map(|(calendar, _)| calendar),
        PickKind::Count => {
            let reader = options.reader(Purpose::Inspect);
            let has_like = |item: &Element| search::count(&reader, &generate::siblings(&reader, item)) > Some(1);
            let row = rows::find(&reader, origin, &reader.fingerprint(origin));
            row.and_then(|row| row.element)
                .or_else(|| dom::self_and_ancestors(origin).take(4).find(has_like))
                .or(Some(read))
        }
    };
    subject.filter(|subject| !dom::is(subject, "html, body"))
}

fn observe(options: &Options, pick: PickKind, element: &Element) -> Observation {
    let reading = fields::read(element);
    let value = reading.value.filter(|_| reading.entry.is_some());
    let (picked, purpose) = match (pick, value) {
        (PickKind::Text | PickKind::Value, Some(value)) if reading.is_secret && !value.is_empty() => {
            (Picked::SecretValue(options.trace(&value)), Purpose::Edit)
        }
        (PickKind::Text | PickKind::Value, Some(value)) => (Picked::Value(value), Purpose::Edit),
        (PickKind::Text | PickKind::Value, None) => {
            let text = clip(reading.text.clone(), LONGEST_TEXT);
            (Picked::Text { is_whole: text == reading.text, text }, Purpose::ReadText)
        }
        (PickKind::Store, _) if reading.is_secret => (Picked::Store(String::new()), Purpose::ReadText),
        (PickKind::Store, value) => (Picked::Store(value.unwrap_or(reading.text)), Purpose::ReadText),
        (PickKind::Checked, _) => (Picked::Checked(reading.checked == Some(true)), Purpose::Edit),
        (PickKind::Visible, _) => (Picked::Visible, Purpose::Inspect),
        (PickKind::Absent, _) => (Picked::Absent(super::state::read().name()), Purpose::Inspect),
        (PickKind::Control | PickKind::Calendar, _) => (Picked::Control, Purpose::Point),
        (PickKind::Count, _) => (Picked::Count(0), Purpose::Inspect),
    };
    let reader: Reader = options.reader(purpose);
    let (picked, target) = match picked {
        Picked::Count(_) => {
            let selector = generate::siblings(&reader, element);
            let count = search::count(&reader, &selector).unwrap_or_default();
            (Picked::Count(count as u32), Target { selectors: vec![selector], ..Target::default() })
        }
        picked if pick == PickKind::Calendar => (picked, describe::calendar(options, element)),
        picked => (picked, describe::target(&reader, element)),
    };
    Observation::new(Gesture::Picked(picked), Some(target), handles::number(element), Date::now())
}
