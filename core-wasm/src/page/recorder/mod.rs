//! Watches the user and reports each gesture. It listens in the capture phase, ignores what scripts
//! dispatch, and never changes what the page does.

mod keys;

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use js_sys::{Date, Function};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, MouseEvent};

use super::reader::Reader;
use super::{describe, dom, fields, frames, handles, roles};
use crate::fingerprint::Kind;
use crate::flow::{Modifier, MouseButton};
use crate::geometry::Point;
use crate::probe::{Entry, Lens, Purpose};
use crate::recording::{Gesture, Observation};
use crate::target::Target;

/// A pointer that moved further than this, in CSS pixels, and left its control was dragging.
const CLICK_SLACK: f64 = 6.0;
/// A scroll this soon after the wheel, a key or a scrollbar is the user's.
const SCROLL_WINDOW_MS: f64 = 1000.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    test_id_attributes: Vec<String>,
    salt: u32,
}

struct Recorder {
    options: Options,
    emit: Function,
    /// The click that the pointer will make if it comes up again where it went down.
    pressed: Option<(Element, Point, Observation)>,
    /// A key that counts only if it turns out not to edit its field.
    held_key: Option<Observation>,
    /// The key that is down, and whether a step stands for it.
    key_down: Option<bool>,
    /// The element of the last step, whose description a continued gesture reuses.
    last: Option<(Element, Target)>,
    scrolled: Option<Element>,
    may_scroll_until: f64,
}

type Active = (Rc<RefCell<Recorder>>, Vec<EventListener>);
type Handler = fn(&mut Recorder, &Event, Element);

thread_local! {
    static ACTIVE: RefCell<Option<Active>> = const { RefCell::new(None) };
}

pub fn start(options: Options, emit: Function) {
    stop();
    let recorder = Recorder {
        options,
        emit,
        pressed: None,
        held_key: None,
        key_down: None,
        last: None,
        scrolled: None,
        may_scroll_until: 0.0,
    };
    let recorder = Rc::new(RefCell::new(recorder));
    let handlers: [(&'static str, Handler); 12] = [
        ("pointerdown", Recorder::pointer_down),
        ("pointerup", Recorder::pointer_up),
        ("click", Recorder::click),
        ("dblclick", Recorder::double_click),
        ("input", Recorder::input),
        ("keydown", Recorder::key_down),
        ("keyup", Recorder::key_up),
        ("submit", Recorder::submit),
        ("wheel", Recorder::expect_scroll),
        ("touchmove", Recorder::expect_scroll),
        ("scroll", Recorder::scroll),
        ("scrollend", |recorder, _, _| recorder.flush_scroll()),
    ];
    let listen = |(name, handler): (&'static str, Handler)| {
        let recorder = Rc::clone(&recorder);
        EventListener::new_with_options(
            &dom::window(),
            name,
            EventListenerOptions::run_in_capture_phase(),
            move |event| {
                // The document's own scroll events come from the document, which is no element.
                let origin = event
                    .composed_path()
                    .get(0)
                    .dyn_into::<Element>()
                    .ok()
                    .or_else(|| dom::document().scrolling_element());
                if let (true, Some(origin), Ok(mut recorder)) = (event.is_trusted(), origin, recorder.try_borrow_mut())
                {
                    handler(&mut recorder, event, origin);
                }
            },
        )
    };
    let listeners = handlers.into_iter().map(listen).collect();
    ACTIVE.set(Some((recorder, listeners)));
}

pub fn stop() {
    if let Some((recorder, _)) = ACTIVE.take() {
        recorder.borrow_mut().flush_scroll();
    }
}

impl Recorder {
    /// The target is taken now: by the time of the click a menu may lie over it, or it may be gone.
    fn pointer_down(&mut self, event: &Event, origin: Element) {
        let mouse: &MouseEvent = event.unchecked_ref();
        self.pressed = None;
        self.key_down = None;
        // This click may be the one that reveals a password.
        dom::select(&origin.get_root_node(), "input[type=password i]")
            .iter()
            .for_each(|field| _ = fields::is_secret(field));
        if is_on_scrollbar(mouse, &origin) {
            self.may_scroll_until = f64::INFINITY;
            return;
        }
        let control = roles::control_of(&origin).unwrap_or(origin);
        let button = match mouse.button() {
            0 => MouseButton::Left,
            1 => MouseButton::Middle,
            2 => MouseButton::Right,
            _ => return,
        };
        // These report their own changes, which say more than the click does.
        if button == MouseButton::Left
            && dom::is(
                &control,
                "select, select *, input:is([type=checkbox i], [type=radio i], [type=range i], [type=color i])",
            )
        {
            return;
        }
        let (point, rect, kind) = (client_point(mouse), dom::rect(&control), roles::kind(&control));
        let gesture = match (fields::checked(&control), kind) {
            (Some(checked), Kind::Checkbox | Kind::Radio) if button == MouseButton::Left => {
                Gesture::Check(!checked || kind == Kind::Radio)
            }
            _ => {
                let is_a_surface = dom::is(&control, "canvas, html, body")
                    || (kind == Kind::Content && control.child_element_count() > 0);
                let position =
                    is_a_surface.then(|| Point { x: (point.x - rect.x).round(), y: (point.y - rect.y).round() });
                Gesture::Click { button, modifiers: modifiers(mouse), position }
            }
        };
        let observation = self.observe(gesture, Some(&control));
        self.pressed = Some((control, point, observation));
    }

    fn pointer_up(&mut self, event: &Event, origin: Element) {
        self.may_scroll_until = self.may_scroll_until.min(Date::now() + SCROLL_WINDOW_MS);
        let Some((control, start, observation)) = self.pressed.take() else { return };
        let stayed = start.distance(client_point(event.unchecked_ref())) <= CLICK_SLACK;
        if stayed || (roles::kind(&control) != Kind::Content && dom::contains(&control, &origin)) {
            self.send(Observation { time: Date::now(), ..observation });
        }
    }

    fn click(&mut self, event: &Event, origin: Element) {
        if dom::is(&origin, "input[type=checkbox i], input[type=radio i]") {
            // The box has changed by now, whether the click came from it, its label or the keyboard.
            return self.report(Gesture::Check(fields::checked(&origin) == Some(true)), Some(&origin));
        }
        // A click without a pointer: Enter or Space on a button, an access key, or a screen reader.
        // The click that Enter in a field makes on the form's button already has its step.
        let is_keyboard_click =
            event.unchecked_ref::<MouseEvent>().detail() == 0 && self.key_down != Some(true) && self.held_key.is_none();
        if is_keyboard_click
            && let Some(control) = roles::control_of(&origin).filter(|control| roles::kind(control) == Kind::Button)
        {
            self.report(
                Gesture::Click { button: MouseButton::Left, modifiers: Vec::new(), position: None },
                Some(&control),
            );
        }
    }

    fn double_click(&mut self, _: &Event, origin: Element) {
        let control = roles::control_of(&origin).unwrap_or(origin);
        if fields::checked(&control).is_none() && self.last.as_ref().is_some_and(|(last, _)| *last == control) {
            self.report(Gesture::DoubleClick, Some(&control));
        }
    }

    fn input(&mut self, _: &Event, origin: Element) {
        self.held_key = None;
        let field = dom::lineage(&origin).find(|outer| fields::entry(outer).is_some());
        let Some(field) = field else { return };
        let gesture = match (fields::entry(&field), fields::value(&field).unwrap_or_default()) {
            (Some(Entry::List), _) => Gesture::Select(fields::chosen(&field)),
            (_, value) if !value.is_empty() && fields::is_secret(&field) => {
                let mut hasher = DefaultHasher::new();
                (self.options.salt, value).hash(&mut hasher);
                Gesture::FillSecret(hasher.finish() as u32)
            }
            (_, value) => Gesture::Fill(value),
        };
        self.report(gesture, Some(&field));
    }

    fn key_down(&mut self, event: &Event, origin: Element) {
        self.flush_key();
        self.key_down = Some(false);
        let target = Some(&origin).filter(|origin| !dom::is(origin, "html, body"));
        match keys::interpret(event.unchecked_ref(), &origin) {
            keys::Key::Nothing => {}
            keys::Key::Scrolls => self.expect_scroll(event, origin),
            keys::Key::Press(key) => self.report(Gesture::Press(key), target),
            keys::Key::PressUnlessItEdits(key) => {
                self.held_key = Some(self.observe(Gesture::Press(key), target));
                // An edit is reported within the key's own task, and a form's answer takes longer.
                let flush = Closure::once_into_js(|| {
                    ACTIVE
                        .with_borrow(|active| active.iter().for_each(|(recorder, _)| recorder.borrow_mut().flush_key()))
                });
                let _ = dom::window().set_timeout_with_callback_and_timeout_and_arguments_0(flush.unchecked_ref(), 10);
            }
        }
    }

    fn key_up(&mut self, _: &Event, _: Element) {
        self.flush_key();
        self.key_down = None;
    }

    /// A click or key that submits has its own step, and a script that submits will do so again.
    /// What remains is a key that has no name here, such as an on-screen keyboard's Go.
    fn submit(&mut self, _: &Event, form: Element) {
        self.flush_key();
        if self.key_down == Some(false) {
            self.report(Gesture::Submit, Some(&form));
        }
    }

    fn expect_scroll(&mut self, _: &Event, _: Element) {
        self.may_scroll_until = Date::now() + SCROLL_WINDOW_MS;
    }

    fn scroll(&mut self, _: &Event, scroller: Element) {
        if Date::now() < self.may_scroll_until && fields::entry(&scroller).is_none() {
            if self.scrolled.as_ref() != Some(&scroller) {
                self.flush_scroll();
            }
            self.scrolled = Some(scroller);
        }
    }

    fn flush_scroll(&mut self) {
        if let Some(scroller) = self.scrolled.take().filter(|scroller| scroller.is_connected()) {
            let is_page = Some(&scroller) == dom::document().scrolling_element().as_ref();
            self.report(Gesture::Scroll(frames::scroll_position(&scroller)), Some(&scroller).filter(|_| !is_page));
        }
    }

    fn flush_key(&mut self) {
        if let Some(observation) = self.held_key.take() {
            self.send(observation);
        }
    }

    fn report(&mut self, gesture: Gesture, element: Option<&Element>) {
        let observation = self.observe(gesture, element);
        self.send(observation);
    }

    fn observe(&mut self, gesture: Gesture, element: Option<&Element>) -> Observation {
        self.flush_scroll();
        let is_scroll = matches!(gesture, Gesture::Scroll(_));
        if !is_scroll {
            // What scrolls from now on is the page's answer to this gesture.
            self.may_scroll_until = 0.0;
        }
        let continues =
            matches!(gesture, Gesture::Fill(_) | Gesture::FillSecret(_) | Gesture::DoubleClick | Gesture::Scroll(_));
        let target = element.map(|element| match self.last.take().filter(|(last, _)| continues && last == element) {
            Some((_, target)) => target,
            None => {
                let purpose = match gesture {
                    // What a scrolling list shows changes as it scrolls.
                    Gesture::Scroll(_) => Purpose::ReadText,
                    Gesture::Submit => Purpose::Inspect,
                    _ => Purpose::Point,
                };
                describe::target(
                    &Reader::new(Lens { purpose, test_id_attributes: self.options.test_id_attributes.clone() }),
                    element,
                )
            }
        });
        self.last = element.cloned().zip(target.clone());
        Observation { gesture, target, element: element.map_or(0, handles::number), time: Date::now() }
    }

    fn send(&mut self, observation: Observation) {
        self.key_down = self.key_down.map(|_| true);
        // If the other side is gone there is nobody to tell, and the page must not notice.
        let _ = super::give(&observation).and_then(|observation| self.emit.call1(&JsValue::NULL, &observation));
    }
}

fn client_point(mouse: &MouseEvent) -> Point {
    Point { x: f64::from(mouse.client_x()), y: f64::from(mouse.client_y()) }
}

fn modifiers(mouse: &MouseEvent) -> Vec<Modifier> {
    let held = [
        (mouse.alt_key(), Modifier::Alt),
        (mouse.ctrl_key(), Modifier::Control),
        (mouse.meta_key(), Modifier::Meta),
        (mouse.shift_key(), Modifier::Shift),
    ];
    held.into_iter().filter_map(|(is_held, modifier)| is_held.then_some(modifier)).collect()
}

fn is_on_scrollbar(mouse: &MouseEvent, element: &Element) -> bool {
    let is_page = dom::is(element, "html");
    let (x, y) = if is_page { (mouse.client_x(), mouse.client_y()) } else { (mouse.offset_x(), mouse.offset_y()) };
    (element.scroll_height() > element.client_height() && element.client_width() > 0 && x >= element.client_width())
        || (element.scroll_width() > element.client_width()
            && element.client_height() > 0
            && y >= element.client_height())
}
