//! Records the user's input and reports it as gestures. It listens in the capture phase, makes no steps from events
//! that scripts dispatch, and never changes the page's behaviour.

mod canvas;
mod clipboard;
mod drag;
mod hover;
mod keys;
mod permissions;
mod pointer;
mod prefetch;
mod rewrites;
mod state;
mod stepper;
mod typing;
mod upload;

use std::cell::RefCell;

use gloo_events::EventListener;
use js_sys::{Array, Date, Function, Reflect};
use surefoot_core::probe::Purpose;
use surefoot_core::recording::{Gesture, Observation, PickKind};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, MutationObserver, MutationObserverInit};

pub use upload::watch_chooser;

use super::options::Options;
use super::{closed_shadow, describe, dom, events, fields, frames, handles, picker};
use crate::{js, labels, picture_area};
use state::{Recorder, SCROLL_WINDOW_MS};

type Handler = fn(&mut Recorder, &Event, Element);

const HANDLERS: [(&str, Handler); 23] = [
    ("pointerover", Recorder::pointer_over),
    ("pointerdown", Recorder::pointer_down),
    ("pointermove", Recorder::pointer_move),
    ("pointerup", Recorder::pointer_up),
    ("click", Recorder::click),
    ("dblclick", Recorder::double_click),
    ("dragstart", Recorder::drag_start),
    ("drop", Recorder::drop),
    ("focusin", |_, _, origin| closed_shadow::examine(&origin)),
    ("focusout", |_, _, _| {}),
    ("change", |_, _, _| {}),
    ("keydown", Recorder::key_down),
    ("keyup", Recorder::key_up),
    ("beforeinput", Recorder::before_input),
    ("copy", Recorder::copy),
    ("paste", Recorder::paste),
    ("cut", Recorder::before_input),
    ("input", Recorder::input),
    ("submit", Recorder::submit),
    ("wheel", Recorder::expect_scroll),
    ("touchmove", Recorder::expect_scroll),
    ("scroll", Recorder::scroll),
    ("scrollend", |recorder, _, _| recorder.flush_scroll()),
];

/// The recorder's event listeners and mutation observer. Dropping this removes the listeners.
struct Subscriptions {
    listeners: Vec<EventListener>,
    observer: MutationObserver,
    _on_changes: Closure<dyn Fn(Array)>,
    root: Option<Element>,
}

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
    static SUBSCRIPTIONS: RefCell<Option<Subscriptions>> = const { RefCell::new(None) };
}

pub fn start(options: Options, emit: Function) -> Result<(), JsValue> {
    stop();
    let (canvas, pointer, typing, rewrites, hovers, ahead) = Default::default();
    let (last, chooser, pictured, scrolled, may_scroll_until, wheeled) = Default::default();
    RECORDER.set(Some(Recorder {
        options,
        emit,
        canvas,
        pointer,
        typing,
        rewrites,
        hovers,
        ahead,
        last,
        chooser,
        pictured,
        scrolled,
        may_scroll_until,
        wheeled,
    }));

    let on_changes = Closure::new(|changes: Array| {
        with(|recorder| {
            recorder.hovers.changed(&changes);
            recorder.ahead.page_changed();
        });
        // Some editors fill their frame with `document.open()`, which removes every listener, so add them again.
        SUBSCRIPTIONS.with_borrow_mut(|ears| {
            let root = dom::document().document_element();
            if let Some(ears) = ears.as_mut().filter(|ears| ears.root != root) {
                (ears.root, ears.listeners) = (root, listen());
            }
        });
    });
    let observer = MutationObserver::new(on_changes.as_ref().unchecked_ref())?;
    let watched = MutationObserverInit::new();
    watched.set_subtree(true);
    watched.set_child_list(true);
    watched.set_character_data(true);
    watched.set_attribute_filter(&["class", "style", "hidden", "open"].map(JsValue::from).iter().collect::<Array>());
    observer.observe_with_options(&dom::document(), &watched)?;
    SUBSCRIPTIONS.set(Some(Subscriptions {
        listeners: listen(),
        observer,
        _on_changes: on_changes,
        root: dom::document().document_element(),
    }));
    permissions::watch();
    Ok(())
}

pub fn stop() {
    with(|recorder| {
        recorder.leave_canvas();
        recorder.flush_typing();
        recorder.flush_scroll();
        recorder.report_rewrites();
    });
    SUBSCRIPTIONS.take().iter().for_each(|ears| ears.observer.disconnect());
    RECORDER.take();
}

/// Follows up on an element that the user has picked.
pub fn picked(pick: PickKind, element: Element) {
    with(|recorder| recorder.offer_picture(&element));
    if pick == PickKind::Absent {
        report_when_gone(element);
    }
}

/// Polls until the element disappears and reports that, so that its absence check can be placed after
/// the step that removed it.
fn report_when_gone(element: Element) {
    events::after(50, move || match labels::visible_parts(&element).is_empty() {
        true => with(|recorder| {
            recorder.emit_non_step(Gesture::Gone { heading: crate::state::read().name() }, Some(&element))
        }),
        false if RECORDER.with_borrow(Option::is_some) => report_when_gone(element),
        false => {}
    });
}

fn listen() -> Vec<EventListener> {
    let listen = |(name, handler): (&'static str, Handler)| {
        events::listen(name, false, move |event, origin| match event.is_trusted() {
            true if !picker::is_active() => with(|recorder| {
                if !recorder.handle_canvas_event(name, event, &origin) {
                    if matches!(name, "pointerdown" | "keydown") {
                        recorder.flush_typing();
                    }
                    recorder.follow_fields(name, &origin);
                    handler(recorder, event, origin);
                }
            }),
            false if name == "click" => with(|recorder| recorder.scripted_click(origin)),
            _ => {}
        })
    };
    let navigation = Reflect::get(&dom::window(), &"navigation".into()).ok().and_then(|api| api.dyn_into().ok());
    let navigations =
        navigation.map(|api| EventListener::new(&api, "navigate", |event| with(|recorder| recorder.navigate(event))));
    let clipboard =
        Reflect::get(&dom::window().navigator(), &"clipboard".into()).ok().and_then(|it| it.dyn_into().ok());
    let copies =
        clipboard.map(|api| EventListener::new(&api, "clipboardchange", |_| with(Recorder::clipboard_changed)));
    HANDLERS.into_iter().map(listen).chain(navigations).chain(copies).collect()
}

fn with(work: impl FnOnce(&mut Recorder)) {
    RECORDER.with(|recorder| recorder.try_borrow_mut().ok().and_then(|mut recorder| recorder.as_mut().map(work)));
}

/// Runs `work` after a delay, to see how the page reacted to an event.
fn later(milliseconds: i32, work: fn(&mut Recorder)) {
    events::after(milliseconds, move || with(work));
}

impl Recorder {
    fn navigate(&mut self, event: &Event) {
        let field = |name: &str| Reflect::get(event, &name.into()).unwrap_or_default();
        let is_like_a_button = matches!(field("navigationType").as_string().as_deref(), Some("reload" | "traverse"));
        if event.is_trusted() && is_like_a_button && field("userInitiated").is_falsy() {
            self.emit_non_step(Gesture::ScriptNavigates, None);
        }
        let stays = Reflect::get(&field("destination"), &"sameDocument".into()).is_ok_and(|same| same.is_truthy());
        if event.is_trusted() && !stays {
            self.release_early();
        }
    }

    fn expect_scroll(&mut self, event: &Event, origin: Element) {
        // A virtual list may remove the row under the pointer, so the list around it is kept.
        let scrolls = |outer: &Element| {
            outer.scroll_height() > outer.client_height() + 1 || outer.scroll_width() > outer.client_width() + 1
        };
        let is_a_scroller = |outer: &Element| {
            scrolls(outer) && dom::style(outer, "overflow").split(' ').any(|it| matches!(it, "auto" | "scroll"))
        };
        self.wheeled = dom::self_and_ancestors(&origin).find(is_a_scroller).filter(|_| event.type_() == "wheel");
        self.hovers.acted();
        self.may_scroll_until = Date::now() + SCROLL_WINDOW_MS;
    }

    fn scroll(&mut self, _: &Event, scroller: Element) {
        // A grid scrolls its header and its own scroll bars along with its body.
        let follows = self.wheeled.as_ref().is_some_and(|wheeled| !dom::contains(&scroller, wheeled));
        if Date::now() < self.may_scroll_until && !follows && fields::entry(&scroller).is_none() {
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

    fn report(&mut self, gesture: Gesture, element: Option<&Element>) {
        let observation = self.observe(gesture, element);
        self.send(observation);
    }

    fn observe(&mut self, gesture: Gesture, element: Option<&Element>) -> Observation {
        self.flush_scroll();
        if !matches!(gesture, Gesture::Scroll(_)) {
            // Any scrolling from now on is the page's reaction to this gesture, and is not recorded.
            self.may_scroll_until = 0.0;
        }
        let (continues, purpose) = match gesture {
            Gesture::Fill(_) | Gesture::Append(_) | Gesture::FillSecret(_) | Gesture::DoubleClick => {
                (true, Purpose::Point)
            }
            Gesture::Pasting { .. } => (true, Purpose::Point),
            Gesture::Upload { .. } => (true, Purpose::Upload),
            // A list's text changes as it scrolls, and `ReadText` describes an element without its text.
            Gesture::Scroll(_) => (true, Purpose::ReadText),
            Gesture::Submit => (false, Purpose::Inspect),
            _ => (false, Purpose::Point),
        };
        let is_new = |element: &&Element| self.last.as_ref().is_none_or(|(last, _)| last != *element);
        if let Some(element) = element.filter(is_new) {
            self.offer_picture(element);
        }
        let target = element.map(|element| match self.last.take().filter(|(last, _)| continues && last == element) {
            Some((_, target)) => target,
            None if purpose == Purpose::Point => self.ahead.describe(&self.options.reader(purpose), element),
            None => describe::target(&self.options.reader(purpose), element),
        });
        self.last = element.cloned().zip(target.clone());
        Observation {
            origin: dom::origin(),
            ..Observation::new(gesture, target, element.map_or(0, handles::number), Date::now())
        }
    }

    /// Tells the host where the element is, so that it can take a picture of it.
    fn offer_picture(&mut self, element: &Element) {
        let is_new = self.pictured.replace(element.clone()).as_ref() != Some(element);
        if let Some(area) = is_new.then(|| picture_area::before(element)).flatten() {
            self.emit_non_step(Gesture::Shows(area.into()), Some(element));
        }
    }

    /// Sends an observation that becomes a step.
    fn send(&mut self, observation: Observation) {
        if self.last.as_ref().is_some_and(|(element, _)| typing::only_moves_in_a_code(&observation, element)) {
            return;
        }
        self.pictured = None;
        self.typing.sent(&observation.gesture);
        self.note_step(&observation);
        if !matches!(observation.gesture, Gesture::Scroll(_)) {
            self.hovers.acted();
        }
        self.emit(&observation);
    }

    /// Sends a gesture that does not become a step.
    fn emit_non_step(&self, gesture: Gesture, element: Option<&Element>) {
        self.emit(&Observation::new(gesture, None, element.map_or(0, handles::number), Date::now()));
    }

    fn emit(&self, observation: &Observation) {
        // Errors are ignored: if the host has gone there is nowhere to report them, and the page must not see them.
        let _ = js::to_js(observation).and_then(|observation| self.emit.call1(&JsValue::NULL, &observation));
    }
}
