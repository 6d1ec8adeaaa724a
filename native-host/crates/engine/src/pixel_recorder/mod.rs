//! Records a user's mouse and keyboard input on a surface without a DOM as steps. Canvas, desktop and VNC recording all
//! use it.

mod state;
mod typed;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, CheckAction, Effect, Input, InputAction, MouseButton, Step, escape_variables};
use surefoot_core::geometry::Point;
use surefoot_core::pixels::{PixelKind, PixelTarget};
use surefoot_core::recording::Touch;
use surefoot_core::target::Target;
use surefoot_desktop::Frame;
use surefoot_pixels::space::{Area, Spot, centre};
use surefoot_pixels::{Described, Ocr, Pointer, Screen, change, pictures};

pub use state::{PixelRecorder, PointedTarget};

use state::{LastStep, Press};
use typed::edits;

/// The shortcut that records an assertion on the control under the pointer.
pub const CHECK_KEY: &str = "Control+Shift+F8";
/// If the pointer moves at most this many pixels between press and release, it is a click and not a drag.
const CLICK_SLACK: f64 = 6.0;
const DOUBLE_CLICK_MS: f64 = 500.0;
const MAX_FRAMES: usize = 6;
/// On a canvas, a click more than this many pixels from any control is recorded by its coordinates.
const FAR: f64 = 120.0;

impl PixelRecorder {
    pub fn new(ocr: Arc<Ocr>, folder: Option<PathBuf>, canvas: Option<(Target, f64)>) -> PixelRecorder {
        let (frames, steps, kept, last, pressed, typing, secrets, application) = Default::default();
        PixelRecorder { ocr, folder, canvas, frames, steps, kept, last, pressed, typing, secrets, application }
    }

    pub fn see(&mut self, frame: Frame) {
        if self.frames.front() != Some(&frame) {
            self.frames.push_front(frame);
            self.frames.truncate(MAX_FRAMES);
        }
    }

    /// Records one input event. `time` is in milliseconds.
    pub fn touch(&mut self, touch: Touch, time: f64) -> Result<(), Failure> {
        match touch {
            Touch::Rest => {
                self.note_effect();
                return self.write_typing(false);
            }
            Touch::Up { at } => return self.release(at, time),
            Touch::Key { ref key, ref modifiers, .. } if self.types(key, modifiers) => return Ok(()),
            _ => {}
        }
        self.write_typing(true)?;
        self.note_effect();
        match touch {
            Touch::Down { at, button, modifiers } => {
                self.pressed = Some(Press { frames: self.frames.clone(), at, button, modifiers })
            }
            Touch::Wheel { at, right, down } => self.turn_wheel(at, right, down, time)?,
            Touch::Key { at, key, modifiers } => {
                let held: String = modifiers.iter().map(|modifier| format!("{modifier:?}+")).collect();
                match held + if key == " " { "Space" } else { &key } {
                    key if key == CHECK_KEY => self.check(at, time)?,
                    key => {
                        self.push(Action::Input(InputAction::Press { key, target: None }), self.frame(), None, at, time)
                    }
                }
            }
            _ => self.last = None,
        }
        Ok(())
    }

    /// Describes the control at a point of the latest capture. With `is_exact`, the position on it is always kept.
    pub fn point_at(&mut self, at: Point, is_exact: bool) -> Result<PointedTarget, Failure> {
        self.pointed(&self.frames.clone(), at, is_exact)
    }

    pub(super) fn frame(&self) -> Frame {
        self.frames.front().cloned().unwrap_or_default()
    }

    fn release(&mut self, end: Point, time: f64) -> Result<(), Failure> {
        let Some(Press { frames, at, button, modifiers }) = self.pressed.take() else { return Ok(()) };
        let is_a_click = at.distance(end) <= CLICK_SLACK;
        let is_again = self
            .last
            .as_ref()
            .is_some_and(|last| last.at.distance(at) <= CLICK_SLACK && time - last.time <= DOUBLE_CLICK_MS);
        if let Some(step) = self.steps.last_mut().filter(|_| is_again && is_a_click && button == MouseButton::Left)
            && let Action::Input(
                InputAction::Click { button: MouseButton::Left, position, target, .. }
                | InputAction::DoubleClick { position, target, .. },
            ) = step.action.clone()
        {
            step.action = Action::Input(InputAction::DoubleClick { button, position, target });
            self.last.iter_mut().for_each(|last| (last.time, last.has_changed) = (time, None));
            return Ok(());
        }
        let mut from = self.pointed(&frames, at, !is_a_click)?;
        let mut to = (!is_a_click).then(|| self.pointed(&frames, end, true)).transpose()?;
        // If only one end of a drag is on a control, record both ends by coordinates, as they must be of one kind.
        if to.as_ref().is_some_and(|to| to.area.is_some() != from.area.is_some()) {
            (from, to) = (self.by_coordinates(at)?, Some(self.by_coordinates(end)?));
        }
        let PointedTarget { target, position, area } = from;
        let action = match to {
            Some(to) => {
                Action::Input(InputAction::Drag { position, to_position: to.position, target, to: to.target.into() })
            }
            None => Action::Input(InputAction::Click { button, modifiers, position, hold: None, target }),
        };
        self.push(action, frames.front().cloned().unwrap_or_default(), area, end, time);
        Ok(())
    }

    fn turn_wheel(&mut self, at: Point, by_right: i32, by_down: i32, time: f64) -> Result<(), Failure> {
        let is_in_place = self.last.as_ref().is_some_and(|last| last.at.distance(at) <= 4.0 * CLICK_SLACK);
        if let Some(Action::Input(InputAction::Wheel { right, down, .. })) =
            self.steps.last_mut().map(|step| &mut step.action).filter(|_| is_in_place)
        {
            (*right, *down) = (*right + by_right, *down + by_down);
            return Ok(());
        }
        let PointedTarget { target, position, area } = self.point_at(at, false)?;
        self.push(
            Action::Input(InputAction::Wheel { right: by_right, down: by_down, position, target }),
            self.frame(),
            area,
            at,
            time,
        );
        Ok(())
    }

    fn check(&mut self, at: Point, time: f64) -> Result<(), Failure> {
        let (PointedTarget { target, area, .. }, frame) = (self.point_at(at, false)?, self.frame());
        let is_a_field = target
            .pixels
            .as_ref()
            .is_some_and(|it| matches!(it.kind(), PixelKind::Field | PixelKind::Line) && !it.label.is_empty());
        let reading =
            area.filter(|_| is_a_field).map(|area| Screen::new(&frame, &self.ocr).reading(area)).transpose()?;
        let action = match reading.filter(|reading| !reading.is_masked && !reading.is_empty) {
            Some(reading) => Action::Check(CheckAction::AssertValue {
                value: Input::Text(escape_variables(&reading.text())),
                not: false,
                target,
            }),
            None => Action::Check(CheckAction::AssertVisible { target }),
        };
        self.push(action, frame, area, at, time);
        Ok(())
    }

    fn push(&mut self, action: Action, before: Frame, area: Option<Area>, at: Point, time: f64) {
        self.steps.push(Step::new(String::new(), action));
        self.last = Some(LastStep { before, area, at, time, has_changed: None });
    }

    /// Updates whether the last step is expected to change the screen. The change must show in every capture since the
    /// step, because tooltips come and go and a slow response arrives late.
    pub(super) fn note_effect(&mut self) {
        let now = self.frame();
        let Some((last, step)) = self.last.as_mut().zip(self.steps.last_mut()) else { return };
        let acts = matches!(
            step.action,
            Action::Input(
                InputAction::Click { .. }
                    | InputAction::DoubleClick { .. }
                    | InputAction::Drag { .. }
                    | InputAction::Press { .. }
            )
        );
        let only_edits = matches!(&step.action, Action::Input(InputAction::Press { key, .. }) if edits(key));
        if !acts || only_edits || step.action.target().is_some_and(|target| target.pixels.is_none()) {
            return;
        }
        // Ignore a wider margin around the control than a replay does, because text may be larger in a replay.
        let left_out = last.area.map(surefoot_pixels::press_feedback_area).map(surefoot_pixels::press_feedback_area);
        let has_changed = last.has_changed != Some(false)
            && change(&last.before, &now, None, left_out).is_some()
            && Screen::new(&now, &self.ocr).has_other_text_than(&Screen::new(&last.before, &self.ocr), left_out);
        last.has_changed = Some(has_changed);
        step.effect = has_changed.then(|| Effect { changes: true, ..Effect::default() });
    }

    /// Describes the control at a point. `frames` are the captures up to the button press, newest first. With
    /// `is_exact`, the position on the control is always kept.
    fn pointed(&mut self, frames: &VecDeque<Frame>, at: Point, is_exact: bool) -> Result<PointedTarget, Failure> {
        let spot = Spot::new(at.x, at.y);
        let describe = |frame: &Frame| match surefoot_pixels::is_blank(frame) {
            true => Ok(None),
            false => surefoot_pixels::describe(&Screen::new(frame, &self.ocr), Pointer::Click(spot)),
        };
        let is_near = |it: &Described| self.canvas.is_none() || it.area.to_f64().inflate(FAR, FAR).contains(spot);
        let Some((now, mut described)) = frames
            .front()
            .map(|now| Ok::<_, Failure>(describe(now)?.filter(is_near).map(|it| (now, it))))
            .transpose()?
            .flatten()
        else {
            return self.by_coordinates(at);
        };
        // Prefer a capture from before the hover highlight, because a replay searches before it moves the pointer.
        let before_the_pointer = frames.iter().find(|frame| change(frame, now, Some(described.area), None).is_some());
        let earlier = before_the_pointer.map(describe).transpose()?.flatten();
        let is_the_same = |it: &Described| {
            it.target.describe() == described.target.describe()
                && centre(it.area).distance_to(centre(described.area)) <= 3.0
        };
        if let Some(earlier) = earlier.filter(|it| is_the_same(it) && !it.target.wording().is_empty()) {
            described = earlier;
        }
        let (area, target) = (described.area, &described.target);
        // In a line of several words, each word may be a separate link, so the position must be kept.
        let is_one_thing = target.kind() != PixelKind::Text || !target.text.contains(' ');
        let is_on_it = area.to_f64().inflate(4.0, 4.0).contains(spot)
            || described.frame.is_some_and(|frame| frame.to_f64().contains(spot));
        let position =
            (is_exact || !is_one_thing || !is_on_it).then(|| surefoot_pixels::space::stored(area).offset_of(at));
        Ok(PointedTarget { target: self.target(described)?, position, area: Some(area) })
    }

    /// Builds the control's target, and saves its image in the flow's folder if there is one.
    pub(super) fn target(&mut self, described: Described) -> Result<Target, Failure> {
        let mut pixels: PixelTarget = pictures::target_of(described);
        if let Some(folder) = &self.folder {
            self.kept.extend(pictures::keep(&mut pixels, folder)?);
        }
        let canvas = self.canvas.clone().map(|(canvas, _)| canvas).unwrap_or_default();
        Ok(Target { pixels: Some(pixels.into()), ..canvas }.escaped())
    }

    /// Targets the canvas element itself with a position, for a point where no control was recognised.
    fn by_coordinates(&self, at: Point) -> Result<PointedTarget, Failure> {
        let (canvas, density) = self.canvas.clone().ok_or_else(|| Failure::test("The screen is blank there."))?;
        let position = Point { x: (at.x / density).round(), y: (at.y / density).round() };
        Ok(PointedTarget { target: canvas.escaped(), position: Some(position), area: None })
    }
}
