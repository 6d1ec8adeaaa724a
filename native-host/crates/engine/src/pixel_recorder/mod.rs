//! Records a user's mouse and keyboard input on a surface without a DOM as steps. It serves a canvas, the desktop and
//! remote screens alike.

mod effects;
mod menus;
mod pointing;
mod state;
mod typed;

use std::path::PathBuf;
use std::sync::Arc;

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, CheckAction, Input, InputAction, MouseButton, Step, escape_variables};
use surefoot_core::geometry::Point;
use surefoot_core::pixels::PixelKind;
use surefoot_core::recording::Touch;
use surefoot_core::target::Target;
use surefoot_pixels::space::{Area, Spot};
use surefoot_pixels::{Ocr, describe_cell, describe_mark_of, is_on_a_scroll_bar};

pub use state::{PixelRecorder, PointedTarget};

use crate::scene::{OpenWindow, Scene};
use pointing::{Sighting, alone};
use state::{Glimpse, LastStep, Press};

/// The shortcut that records an assertion on the control under the pointer.
pub const CHECK_KEY: &str = "Control+Shift+F8";
/// If the pointer moves at most this many pixels between press and release, it is a click and not a drag.
const CLICK_SLACK: f64 = 6.0;
const DOUBLE_CLICK_MS: f64 = 500.0;
const MAX_CAPTURES: usize = 14;

impl PixelRecorder {
    pub fn new(ocr: Arc<Ocr>, folder: Option<PathBuf>, canvas: Option<(Target, f64)>) -> PixelRecorder {
        let (history, pointer, used, warnings, steps, kept, last, pressed, typing, secrets, application) =
            Default::default();
        PixelRecorder {
            ocr,
            folder,
            canvas,
            history,
            pointer,
            used,
            warnings,
            steps,
            kept,
            last,
            pressed,
            typing,
            secrets,
            application,
        }
    }

    pub fn see(&mut self, scene: Scene) {
        if self.history.front().is_some_and(|last| last.scene.frame == scene.frame && last.scene.system == scene.system)
        {
            return;
        }
        // While the pointer rests, a blinking caret must not push out the capture from before it arrived.
        if self.pointer.is_some() && self.history.iter().take(2).filter(|it| it.pointer == self.pointer).count() == 2 {
            self.history.pop_front();
        }
        self.history.push_front(Glimpse { scene, step: self.steps.len(), pointer: self.pointer });
        self.history.truncate(MAX_CAPTURES);
    }

    /// Records one input event. `time` is in milliseconds.
    pub fn touch(&mut self, touch: Touch, time: f64) -> Result<(), Failure> {
        match touch {
            Touch::Move { at } => {
                self.pointer = Some(at);
                return Ok(());
            }
            Touch::Rest => return self.note_effect(false).and_then(|()| self.write_typing(false)),
            Touch::Up { at } => return self.release(at, time),
            Touch::Key { ref key, ref modifiers, .. } if self.types(key, modifiers)? => return Ok(()),
            _ => {}
        }
        self.write_typing(true)?;
        self.note_effect(true)?;
        match touch {
            Touch::Down { at, button, modifiers } => {
                self.pressed = Some(Press { history: self.history.clone(), at, button, modifiers })
            }
            Touch::Wheel { at, right, down } => self.turn_wheel(at, right, down, time)?,
            Touch::Key { at, key, modifiers } => {
                let held: String = modifiers.iter().map(|modifier| format!("{modifier:?}+")).collect();
                match held + if key == " " { "Space" } else { &key } {
                    key if key == CHECK_KEY => self.check(at, time)?,
                    key => self.push(
                        Action::Input(InputAction::Press { key, target: None }),
                        self.scene(),
                        None,
                        at,
                        time,
                    )?,
                }
            }
            _ => self.last = None,
        }
        Ok(())
    }

    pub(super) fn scene(&self) -> Scene {
        self.history.front().map(|latest| latest.scene.clone()).unwrap_or_default()
    }

    fn release(&mut self, end: Point, time: f64) -> Result<(), Failure> {
        let Some(Press { history, at, button, modifiers }) = self.pressed.take() else { return Ok(()) };
        let is_a_click = at.distance(end) <= CLICK_SLACK;
        if is_a_click && button == MouseButton::Left && self.makes_a_double_click(at, time) {
            return Ok(());
        }
        // A canvas may give no picture at all.
        let latest = &history.front().cloned().unwrap_or_default();
        let menus = if button == MouseButton::Left { self.open_menus(latest, at)? } else { Vec::new() };
        // A replay scrolls a list by itself, as far as it needs to.
        if let Some(menu) = menus.last()
            && (is_on_a_scroll_bar(&latest.scene.frame, *menu, Spot::new(at.x, at.y))
                || self.choose_item(&history, &menus, end)?)
        {
            return Ok(());
        }
        if menus.len() > 1 {
            self.warnings
                .push("The way to a submenu could not be read, so a replay may not open it. Use its keys.".to_owned());
        }
        let sighting = self.sight(&history, at)?;
        let is_plain = is_a_click && button == MouseButton::Left && modifiers.is_empty();
        let toggle =
            sighting.as_ref().filter(|_| is_plain).map(|it| self.toggle(it, &latest.scene)).transpose()?.flatten();
        let mut from = self.pointed(sighting, at, !is_a_click)?;
        let mut to =
            (!is_a_click).then(|| self.sight(&history, end).and_then(|it| self.pointed(it, end, true))).transpose()?;
        // If only one end of a drag is on a control, record both ends by coordinates, as they must be of one kind.
        if to.as_ref().is_some_and(|to| to.area.is_some() != from.area.is_some()) {
            (from, to) = (self.by_coordinates(at)?, Some(self.by_coordinates(end)?));
        }
        let PointedTarget { target, position, area } = from;
        let own = target.clone();
        let action = match to {
            Some(to) => {
                Action::Input(InputAction::Drag { position, to_position: to.position, target, to: to.target.into() })
            }
            None => {
                Action::Input(InputAction::Click { button, modifiers, position, hold: None, menu: Vec::new(), target })
            }
        };
        let Some((mark, was_set)) = toggle else { return self.push(action, latest.scene.clone(), area, end, time) };
        let (area, target) = match mark {
            Some(mark) => (Some(mark.described.area), self.target(mark)?),
            None => (area, own),
        };
        self.push(
            Action::Input(InputAction::Check { checked: !was_set, target }),
            latest.scene.clone(),
            area,
            end,
            time,
        )?;
        self.last.iter_mut().for_each(|last| last.fallback = Some(action.clone()));
        Ok(())
    }

    /// If the control is a checkbox, its label or an expander, returns its state. For a label, also returns the checkbox.
    fn toggle(
        &self,
        Sighting { described, frame, window }: &Sighting,
        now: &Scene,
    ) -> Result<Option<(Option<Sighting>, bool)>, Failure> {
        if !matches!(
            described.target.kind(),
            PixelKind::Expander | PixelKind::Checkbox | PixelKind::Text | PixelKind::Button
        ) {
            return Ok(None);
        }
        let now = alone(window.as_ref(), &now.frame);
        let screen = self.screen(&now, window.as_ref());
        Ok(match described.target.kind() {
            PixelKind::Expander => screen.is_expanded(described.area).map(|state| (None, state)),
            PixelKind::Checkbox => Some((None, screen.is_checked(described.area).unwrap_or(false))),
            PixelKind::Text | PixelKind::Button => {
                describe_mark_of(&self.screen(frame, window.as_ref()), described.area)?.map(|described| {
                    let state = screen.is_checked(described.area).unwrap_or(false);
                    (Some(Sighting { described, frame: Arc::clone(frame), window: window.clone() }), state)
                })
            }
            _ => None,
        })
    }

    /// Turns the last step into a double click, if this is its second click.
    fn makes_a_double_click(&mut self, at: Point, time: f64) -> bool {
        let is_again =
            |last: &&mut LastStep| last.at.distance(at) <= CLICK_SLACK && time - last.time <= DOUBLE_CLICK_MS;
        let Some((last, step)) = self.last.as_mut().filter(is_again).zip(self.steps.last_mut()) else { return false };
        let Action::Input(
            InputAction::Click { button: button @ MouseButton::Left, position, target, .. }
            | InputAction::DoubleClick { button, position, target },
        ) = last.fallback.clone().unwrap_or_else(|| step.action.clone())
        else {
            return false;
        };
        step.action = Action::Input(InputAction::DoubleClick { button, position, target });
        (last.time, last.has_changed, last.fallback) = (time, None, None);
        true
    }

    fn turn_wheel(&mut self, at: Point, by_right: i32, by_down: i32, time: f64) -> Result<(), Failure> {
        let is_in_place = self.last.as_ref().is_some_and(|last| last.at.distance(at) <= 4.0 * CLICK_SLACK);
        if let Some(Action::Input(InputAction::Wheel { right, down, .. })) =
            self.steps.last_mut().map(|step| &mut step.action).filter(|_| is_in_place)
        {
            (*right, *down) = (*right + by_right, *down + by_down);
            return Ok(());
        }
        if self.history.front().map(|latest| self.open_menus(latest, at)).transpose()?.is_some_and(|it| !it.is_empty())
        {
            return Ok(());
        }
        let PointedTarget { target, position, area } = self.point_at(at, false)?;
        self.push(
            Action::Input(InputAction::Wheel { right: by_right, down: by_down, position, target }),
            self.scene(),
            area,
            at,
            time,
        )
    }

    /// Adds a check of what the control under the pointer shows.
    fn check(&mut self, at: Point, time: f64) -> Result<(), Failure> {
        let (scene, mut sighting) = (self.scene(), self.sight(&self.history, at)?);
        let toggle = sighting.as_ref().map(|it| self.toggle(it, &scene)).transpose()?.flatten();
        let (mark, state) = toggle.unzip();
        sighting = mark.flatten().or(sighting);
        let mut shown = None;
        if let Some(Sighting { described, frame, window }) = sighting.as_mut().filter(|_| state.is_none()) {
            let screen = self.screen(frame, window.as_ref());
            if let Some(cell) = describe_cell(&screen, Spot::new(at.x, at.y))?
                .filter(|cell| !cell.target.row.contains(&described.target.text))
            {
                *described = cell;
            }
            let has_a_value = match described.target.kind() {
                PixelKind::Field | PixelKind::Line => !described.target.label.is_empty(),
                kind => kind == PixelKind::Cell,
            };
            let now = alone(window.as_ref(), &scene.frame);
            let reading = has_a_value.then(|| self.screen(&now, None).reading(described.area)).transpose()?;
            shown = reading
                .filter(|it| !it.is_masked && !it.is_empty)
                .map(|it| (described.target.kind(), escape_variables(&it.text())));
        }
        let PointedTarget { target, area, .. } = self.pointed(sighting, at, false)?;
        let action = match (state, shown) {
            (Some(checked), _) => CheckAction::AssertChecked { checked, target },
            (_, Some((PixelKind::Cell, text))) => CheckAction::AssertText { text, contains: false, not: false, target },
            (_, Some((_, text))) => CheckAction::AssertValue { value: Input::Text(text), not: false, target },
            _ => CheckAction::AssertVisible { target },
        };
        self.push(Action::Check(action), scene, area, at, time)
    }

    fn push(&mut self, action: Action, before: Scene, area: Option<Area>, at: Point, time: f64) -> Result<(), Failure> {
        let (windows, is_keys) = (before.windows(&self.ocr)?, action.target().is_none());
        let window = match area {
            Some(area) => {
                crate::scene::window_at(&windows, area.center().to_f64()).filter(|it| it.named().is_some()).cloned()
            }
            None => self.keyboard_window(&windows).filter(|_| is_keys),
        };
        if !action.is_check() {
            self.used = (window.clone(), windows.clone());
        }
        let named = window.as_ref().filter(|_| is_keys).and_then(OpenWindow::named);
        self.steps.push(Step { window: named, ..Step::new(String::new(), action) });
        self.last =
            Some(LastStep { before, window, windows, fallback: None, menu: None, area, at, time, has_changed: None });
        Ok(())
    }
}
