//! Records input to a canvas. Only the host can recognise what is drawn there, so the input is sent to it with an image
//! of the canvas.

use js_sys::Date;
use surefoot_core::flow::Modifier;
use surefoot_core::geometry::Point;
use surefoot_core::probe::Purpose;
use surefoot_core::recording::{Gesture, Observation, Touch};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlCanvasElement, KeyboardEvent, MouseEvent, WheelEvent};

use super::keys::is_modifier_or_unnamed;
use super::later;
use super::pointer::{button, modifiers};
use super::state::{CanvasState, Recorder};
use crate::events::client_point;
use crate::{describe, dom, handles, labels, roles};

/// How long after the last input an image of the canvas is taken, to capture the input's effect.
const REST_MS: i32 = 500;

impl Recorder {
    /// Handles the event if it is canvas input, and returns whether it was. Such an event is not
    /// recorded as an element step.
    pub(super) fn handle_canvas_event(&mut self, name: &str, event: &Event, origin: &Element) -> bool {
        // A canvas inside a button is just the button's icon.
        let is_on_canvas =
            dom::is(origin, "canvas") && roles::control_of(origin).is_none_or(|control| control == *origin);
        // A remote desktop's web client may receive keys through an invisible field.
        let is_unseen = || {
            dom::is(origin, "html, body") || labels::visible_parts(origin).is_empty() || dom::rect(origin).area() <= 4.0
        };
        let has_the_keys = || self.canvas.current.is_some() && (is_on_canvas || is_unseen());
        match name {
            "pointerdown" if is_on_canvas => {
                self.activate_canvas(origin, event);
                let mouse: &MouseEvent = event.unchecked_ref();
                self.canvas.is_pressed = true;
                button(mouse).into_iter().for_each(|button| {
                    self.touch(Touch::Down { at: self.canvas.at, button, modifiers: modifiers(mouse) }, false)
                });
            }
            "pointerup" if std::mem::take(&mut self.canvas.is_pressed) => {
                self.follow(event);
                self.touch(Touch::Up { at: self.canvas.at }, false);
            }
            "pointermove" => {
                self.follow(event);
                return self.canvas.is_pressed;
            }
            // Until the canvas has been clicked, a wheel event over it is treated as scrolling the page.
            "wheel" if is_on_canvas && self.canvas.current.as_ref().is_some_and(|(canvas, _)| canvas == origin) => {
                let wheel: &WheelEvent = event.unchecked_ref();
                let way = |own: f64, other: f64| if own.abs() > other.abs() { own.signum() as i32 } else { 0 };
                self.follow(event);
                let (right, down) = (way(wheel.delta_x(), wheel.delta_y()), way(wheel.delta_y(), wheel.delta_x()));
                self.touch(Touch::Wheel { at: self.canvas.at, right, down }, true);
            }
            "keydown" if has_the_keys() => self.canvas_key(event.unchecked_ref()),
            "keyup" | "beforeinput" | "input" | "paste" | "cut" => return has_the_keys(),
            "click" | "dblclick" => return is_on_canvas,
            "pointerdown" | "keydown" => {
                self.leave_canvas();
                return false;
            }
            _ => return false,
        }
        true
    }

    pub(super) fn leave_canvas(&mut self) {
        self.touch(Touch::Leave, false);
        self.canvas = CanvasState::default();
    }

    fn activate_canvas(&mut self, canvas: &Element, event: &Event) {
        if self.canvas.current.as_ref().is_none_or(|(current, _)| current != canvas) {
            self.leave_canvas();
            self.flush_typing();
            self.flush_scroll();
            self.canvas.current =
                Some((canvas.clone(), describe::target(&self.options.reader(Purpose::Inspect), canvas)));
        }
        self.follow(event);
    }

    fn follow(&mut self, event: &Event) {
        if let Some((canvas, _)) = &self.canvas.current {
            let (at, density) = (dom::rect(canvas).offset_of(client_point(event)), density(canvas));
            self.canvas.at = Point { x: at.x * density, y: at.y * density };
        }
    }

    fn canvas_key(&mut self, event: &KeyboardEvent) {
        let key = event.key();
        if is_modifier_or_unnamed(&key) {
            return;
        }
        let held = [
            (event.ctrl_key(), Modifier::Control),
            (event.alt_key(), Modifier::Alt),
            (event.meta_key(), Modifier::Meta),
            (event.shift_key(), Modifier::Shift),
        ];
        // AltGr, which Windows reports as Control and Alt, types a character and does not count as a modifier.
        let held = held.into_iter().filter(|(is_held, _)| *is_held && !event.get_modifier_state("AltGraph"));
        let modifiers: Vec<Modifier> = held.map(|(_, modifier)| modifier).collect();
        let types = key.chars().count() == 1 && modifiers.iter().all(|modifier| *modifier == Modifier::Shift);
        self.touch(Touch::Key { at: self.canvas.at, key, modifiers }, types);
    }

    fn touch(&mut self, touch: Touch, is_of_a_run: bool) {
        let Some((canvas, target)) = &self.canvas.current else { return };
        let goes_on = std::mem::replace(&mut self.canvas.is_in_a_run, is_of_a_run) && is_of_a_run;
        // The image is taken before the page handles the input. A canvas tainted by a cross-origin image gives none.
        let wants_picture = !goes_on && !matches!(touch, Touch::Up { .. });
        let picture = wants_picture.then(|| canvas.unchecked_ref::<HtmlCanvasElement>().to_data_url().ok()).flatten();
        if !matches!(touch, Touch::Rest | Touch::Leave) {
            self.canvas.touched = Date::now();
            later(REST_MS, Recorder::rest);
        }
        let gesture = Gesture::Canvas { touch, picture, density: density(canvas) };
        self.emit(&Observation::new(gesture, Some(target.clone()), handles::number(canvas), Date::now()));
        self.last = None;
    }

    fn rest(&mut self) {
        if Date::now() - self.canvas.touched >= f64::from(REST_MS - 20) && !self.canvas.is_pressed {
            self.canvas.touched = f64::INFINITY;
            self.touch(Touch::Rest, false);
        }
    }
}

/// Returns the number of canvas pixels per CSS pixel.
fn density(canvas: &Element) -> f64 {
    f64::from(canvas.unchecked_ref::<HtmlCanvasElement>().width()) / dom::rect(canvas).width.max(1.0)
}
