//! Records clicks and drags.

use js_sys::Date;
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{Modifier, MouseButton};
use surefoot_core::geometry::Point;
use surefoot_core::probe::Purpose;
use surefoot_core::recording::{Gesture, Observation};
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, Element, Event, MouseEvent};

use super::drag::Layout;
use super::later;
use super::prefetch::REST_MS;
use super::state::{PointerState, Press, Recorder, SCROLL_WINDOW_MS};
use super::stepper::FIRST_STEP_MS;
use crate::events::client_point;
use crate::{calendar, closed_shadow, code_editor, describe, dom, fields, handles, roles};

/// A press in which the pointer moves at most this many CSS pixels is a click, not a drag.
const CLICK_TOLERANCE: f64 = 6.0;
/// A drawing that is no larger than this is an icon, on which every point means the same.
const LARGEST_ICON: f64 = 64.0;
const TOGGLES: &str = "input:is([type=checkbox i], [type=radio i])";

impl Recorder {
    pub(super) fn pointer_over(&mut self, event: &Event, origin: Element) {
        closed_shadow::examine(&origin);
        if event.unchecked_ref::<MouseEvent>().buttons() == 0 {
            self.ahead.entered(roles::control_of(&origin));
            later(REST_MS, |recorder| {
                if let Some(control) = recorder.ahead.prepare(&recorder.options.reader(Purpose::Point)) {
                    recorder.offer_picture(&control);
                }
            });
            self.hovers.entered(origin);
        }
    }

    /// Describes the target on `pointerdown`, because by the time of the `click` it may be gone or covered by a menu.
    pub(super) fn pointer_down(&mut self, event: &Event, origin: Element) {
        let (mouse, point) = (event.unchecked_ref::<MouseEvent>(), client_point(event));
        self.typing.leave();
        self.typing.selection_in.take_if(|field| *field == origin);
        (self.pointer, self.wheeled, self.typing.typed) = (PointerState::default(), None, None);
        // This click may be on "Show password", so remember the password fields while they still have that type.
        dom::select(&origin.get_root_node(), "input[type=password i]")
            .iter()
            .for_each(|field| _ = fields::is_secret(field));
        if is_on_scrollbar(mouse, &origin) {
            self.may_scroll_until = f64::INFINITY;
            return;
        }
        let Some(button) = button(mouse) else { return };
        let day = (button == MouseButton::Left).then(|| calendar::day(&origin)).flatten();
        let control = code_editor::input_around(&origin).or_else(|| roles::control_of(&origin)).unwrap_or(origin);
        let hovers = self.hovers_before(&control);
        // These controls are recorded by their new value, which is more useful than the click.
        let reports_itself = dom::is(&control, TOGGLES)
            || dom::is(&control, "select, select *, input:is([type=range i], [type=color i])");
        if button == MouseButton::Left && reports_itself {
            // A row may select itself on the press, which changes its checkbox's state and label before the click.
            if dom::is(&control, TOGGLES) {
                let checks = fields::checked(&control) == Some(false) || roles::kind(&control) == Kind::Radio;
                self.pointer.toggling = Some((control.clone(), self.observe(Gesture::Check(checks), Some(&control))));
            }
            return hovers.into_iter().for_each(|hover| self.send(hover));
        }
        let frame = code_editor::frame(&control);
        let (rect, kind) = (dom::rect(frame.as_ref().unwrap_or(&control)), roles::kind(&control));
        let gesture = match (fields::checked(&control), kind) {
            (Some(checked), Kind::Checkbox | Kind::Radio) if button == MouseButton::Left => {
                Gesture::Check(!checked || kind == Kind::Radio)
            }
            _ => {
                let is_a_surface = dom::is(&control, "html, body, [role=slider]")
                    || roles::is_editor(&control)
                    || frame.is_some()
                    || is_a_chart(&control)
                    || (kind == Kind::Content && control.child_element_count() > 0);
                Gesture::Click {
                    button,
                    modifiers: modifiers(mouse),
                    position: is_a_surface.then(|| rect.offset_of(point)),
                }
            }
        };
        let (click, pages) = (self.observe(gesture, Some(&control)), calendar::pages(&control));
        let date = day.map(|(calendar, date)| {
            self.offer_picture(&calendar);
            let (target, number) = (describe::calendar(&self.options, &calendar), handles::number(&calendar));
            Observation {
                gesture: Gesture::PickDate(date.to_string()),
                target: Some(target),
                element: number,
                ..click.clone()
            }
        });
        self.pointer.pressed = Some(Press { control, rect, point, hovers, click, date, layout: None, pages });
        later(FIRST_STEP_MS, Recorder::note_first_step);
    }

    pub(super) fn pointer_move(&mut self, event: &Event, _: Element) {
        if let Some(press) =
            self.pointer.pressed.as_mut().filter(|press| press.point.distance(client_point(event)) > 2.0)
        {
            press.layout.get_or_insert_with(Layout::take);
        }
    }

    pub(super) fn pointer_up(&mut self, event: &Event, _: Element) {
        self.may_scroll_until = self.may_scroll_until.min(Date::now() + SCROLL_WINDOW_MS);
        if self.pointer.toggling.is_some() {
            later(30, Recorder::toggled_by_script);
        }
        let Some(press) = self.pointer.pressed.take() else { return };
        let (point, kind) = (client_point(event), roles::kind(&press.control));
        let has_followed = dom::rect(&press.control) != press.rect;
        let slipped = !matches!(kind, Kind::Content | Kind::Slider)
            && !roles::is_editor(&press.control)
            && (kind == Kind::Field || (press.rect.contains(point) && !has_followed));
        let selects_text =
            || dom::window().get_selection().ok().flatten().is_some_and(|selection| !selection.is_collapsed());
        if press.point.distance(point) <= CLICK_TOLERANCE || slipped {
            let is_left = matches!(press.click.gesture, Gesture::Click { button: MouseButton::Left, .. });
            self.pointer.left_clicked = if is_left && kind == Kind::Button { Date::now() } else { 0.0 };
            let pressed = Some(press.click.time);
            let click = Observation { time: Date::now(), pressed, ..press.date.unwrap_or(press.click) };
            press.hovers.into_iter().chain([click]).for_each(|observation| self.send(observation));
            if press.pages {
                self.emit_non_step(Gesture::Paged, Some(&press.control));
            }
            if self.has_repeated() {
                later(30, Recorder::report_repeats);
            }
        } else if has_followed || roles::is_editor(&press.control) || !selects_text() {
            self.dragged(press, point);
        }
    }

    /// Reports a pending click at once. A page that navigates on `pointerdown` never receives the `pointerup`.
    pub(super) fn release_early(&mut self) {
        if let Some(press) = self.pointer.pressed.take_if(|press| press.layout.is_none()) {
            press.hovers.into_iter().chain([press.click]).for_each(|observation| self.send(observation));
        }
    }

    pub(super) fn drag_start(&mut self, _: &Event, _: Element) {
        self.pointer.pressed.iter_mut().for_each(|press| _ = press.layout.get_or_insert_with(Layout::take));
    }

    pub(super) fn drop(&mut self, event: &Event, origin: Element) {
        let files = event.unchecked_ref::<DragEvent>().data_transfer().and_then(|transfer| transfer.files());
        match (self.pointer.pressed.take(), files.filter(|files| files.length() > 0)) {
            (Some(press), _) => self.dragged(press, client_point(event)),
            (None, Some(files)) => self.dropped(&files, origin),
            (None, None) => {}
        }
    }

    pub(super) fn click(&mut self, event: &Event, origin: Element) {
        if dom::is(&origin, TOGGLES) {
            if let Some((_, check)) = self.pointer.toggling.take().filter(|(toggle, _)| *toggle == origin) {
                return self.send(Observation { time: Date::now(), ..check });
            }
            // The click came from the keyboard, and the checked state is up to date by now.
            return self.report(Gesture::Check(fields::checked(&origin) == Some(true)), Some(&origin));
        }
        // This is a click without a pointer: Enter or Space on a button, an access key, or a screen reader. Enter in a
        // field also clicks the form's submit button, but that key press already has a step.
        if event.unchecked_ref::<MouseEvent>().detail() == 0
            && !self.typing.key_has_step()
            && let Some(control) = roles::control_of(&origin).filter(|control| roles::kind(control) == Kind::Button)
        {
            self.report(
                Gesture::Click { button: MouseButton::Left, modifiers: Vec::new(), position: None },
                Some(&control),
            );
        }
    }

    pub(super) fn double_click(&mut self, _: &Event, origin: Element) {
        let control = roles::control_of(&origin).unwrap_or(origin);
        let is_last = self.last.as_ref().is_some_and(|(last, _)| *last == control);
        if is_last && fields::checked(&control).is_none() && !calendar::pages(&control) {
            self.report(Gesture::DoubleClick, Some(&control));
        }
    }

    /// Reports a checkbox that changed without a `click`. Some widgets cancel the label's click and set
    /// the state by script.
    fn toggled_by_script(&mut self) {
        let has_changed = |(toggle, check): &(Element, Observation)| {
            fields::checked(toggle).map(Gesture::Check).as_ref() == Some(&check.gesture)
        };
        if let Some((_, check)) = self.pointer.toggling.take().filter(has_changed) {
            self.send(Observation { time: Date::now(), ..check });
        }
    }

    fn dragged(&mut self, press: Press, point: Point) {
        let Press { control, rect, point: start, hovers, click, layout, .. } = press;
        let Some((to, purpose, to_position)) =
            layout.and_then(|layout| layout.destination(&self.options.reader(Purpose::Inspect), &control, point))
        else {
            return;
        };
        let to = describe::target(&self.options.reader(purpose), &to).into();
        let gesture = Gesture::Drag { position: rect.offset_of(start), to, to_position };
        let drag = Observation { gesture, time: Date::now(), ..click };
        hovers.into_iter().chain([drag]).for_each(|observation| self.send(observation));
    }

    /// The hovers that made a control show, outermost first.
    fn hovers_before(&self, control: &Element) -> Vec<Observation> {
        // Replay leaves the pointer on the last step's element, so that element needs no hover step.
        let is_covered_by_last = |trigger: &Element| self.last.as_ref().is_some_and(|(last, _)| last == trigger);
        let chain = std::iter::successors(self.hovers.cause(control), |(trigger, _)| self.hovers.cause(trigger));
        let mut hovers: Vec<Observation> = chain
            .take(4)
            .take_while(|(trigger, _)| !is_covered_by_last(trigger))
            .map(|(trigger, shown)| {
                let target = dom::without(&shown, || describe::target(&self.options.reader(Purpose::Point), &trigger));
                Observation::new(Gesture::Hover, Some(target), handles::number(&trigger), Date::now())
            })
            .collect();
        hovers.reverse();
        hovers
    }
}

pub fn button(mouse: &MouseEvent) -> Option<MouseButton> {
    MouseButton::ALL.get(mouse.button() as usize).copied()
}

pub fn modifiers(mouse: &MouseEvent) -> Vec<Modifier> {
    let held = [
        (mouse.alt_key(), Modifier::Alt),
        (mouse.ctrl_key(), Modifier::Control),
        (mouse.meta_key(), Modifier::Meta),
        (mouse.shift_key(), Modifier::Shift),
    ];
    held.into_iter().filter_map(|(is_held, modifier)| is_held.then_some(modifier)).collect()
}

/// Whether the element is a drawing, or the part of one, on which the position of a click matters.
fn is_a_chart(element: &Element) -> bool {
    let rect = dom::rect(element);
    let is_drawn = dom::is(element, "svg, svg *")
        || dom::select_first(element, "svg").is_some_and(|it| dom::rect(&it).area() >= 0.5 * rect.area());
    is_drawn && rect.width.max(rect.height) > LARGEST_ICON
}

fn is_on_scrollbar(mouse: &MouseEvent, element: &Element) -> bool {
    let is_page = dom::is(element, "html");
    let (x, y) = if is_page { (mouse.client_x(), mouse.client_y()) } else { (mouse.offset_x(), mouse.offset_y()) };
    let scrolls = is_page || !matches!(dom::style(element, "overflow").as_str(), "visible" | "hidden" | "clip");
    let is_past = |content: i32, shown: i32, across: i32, at: i32| content > shown && across > 0 && at >= across;
    scrolls
        && (is_past(element.scroll_height(), element.client_height(), element.client_width(), x)
            || is_past(element.scroll_width(), element.client_width(), element.client_height(), y))
}
