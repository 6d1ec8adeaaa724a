//! Sends mouse and keyboard input to a pixel surface, and checks that the screen changes. Input is never sent twice.

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, InputAction, Modifier, MouseButton};
use surefoot_core::geometry::Point;
use surefoot_core::target::Target;
use surefoot_pixels::space::{Area, Spot, centre};
use surefoot_pixels::{change, is_blank, press_feedback_area};
use tokio::time::{Instant, sleep};

use super::window::Obstacle;
use super::{FoundControl, PixelStepRun};
use crate::replay::action_target::chord;
use crate::replay::ready::misrouted;
use crate::replay::surface::{CAPTURE_INTERVAL, PACE, Surface, SurfaceCapture};

const MOVES: u32 = 12;

impl PixelStepRun<'_, '_> {
    /// Performs the step's action on the control in `aimed`. `end` is the destination of a drag.
    pub async fn act(
        &mut self,
        surface: &Surface<'_>,
        aimed: Option<FoundControl>,
        end: Option<FoundControl>,
        deadline: Instant,
    ) -> Result<(), Failure> {
        use InputAction::*;
        let action = &self.step.action;
        let position = crate::replay::act::needs_of(action).position;
        let spot = aimed.as_ref().zip(action.target()).map(|(aimed, target)| aimed.spot(target, position));
        let before = match aimed.as_ref().zip(spot) {
            Some((aimed, spot)) => {
                surface.point(&aimed.view, spot, None).await?;
                sleep(PACE).await;
                // Capture again after the move, so that a hover highlight does not count as the step's effect.
                let watches =
                    self.expects_a_change() || matches!(action, Action::Input(Click { menu, .. }) if !menu.is_empty());
                let now = if watches { surface.settled(None).await? } else { surface.capture().await? };
                let now = self.in_its_window(surface, now).await?;
                if let Some(Obstacle::Missing(failure) | Obstacle::Other(failure)) = self.obstacle.take() {
                    return Err(failure);
                }
                self.replay.pixels.may_move_the_pointer = !matches!(action, Action::Input(Hover { .. }));
                if !matches!(action, Action::Input(Hover { .. } | Wheel { .. })) {
                    self.note_click(&now, spot);
                }
                now
            }
            None => self.wait_for_live_screen(surface, deadline).await?,
        };
        let own = aimed.as_ref().map(|aimed| aimed.area);
        self.aimed_at = own;
        let click = async |button, count| match spot {
            Some(spot) => surface.click(&before, spot, button, count).await,
            None => Ok(()),
        };
        let Action::Input(input) = action else { return Err(misrouted()) };
        match (input, spot) {
            (Click { button, modifiers, menu, .. }, _) => {
                with_held(surface, modifiers, click(*button, 1)).await?;
                self.choose_items(surface, &before, menu).await?;
            }
            (Check { checked, .. }, _) => {
                let FoundControl { view, area } = aimed.as_ref().ok_or_else(misrouted)?;
                if !self.set_state(surface, view, *area, *checked).await? {
                    // Without a click, the window may not have the keyboard, and the recorded effect cannot follow.
                    self.replay.pixels.windows.forget_click();
                    return Ok(());
                }
            }
            (Select { options, .. }, _) => {
                let option = options.first().and_then(|option| option.label.as_deref()).ok_or_else(misrouted)?;
                self.select(surface, &before, own.ok_or_else(misrouted)?, option).await?;
            }
            (DoubleClick { .. }, _) => click(MouseButton::Left, 2).await?,
            (Drag { to, to_position, .. }, Some(from)) => {
                drag(surface, &before, from, end.map_or(from, |end| end.spot(to, *to_position))).await?
            }
            (Wheel { right, down, .. }, Some(spot)) => {
                for (way, count) in [((right.signum(), 0), right.abs()), ((0, down.signum()), down.abs())] {
                    for _ in 0..count {
                        surface.wheel_tick(&before, spot, way.0, way.1).await?;
                        sleep(PACE).await;
                    }
                }
            }
            (Fill { value, .. } | Type { value, .. } | TypeText { value }, _) => {
                click(MouseButton::Left, 1).await?;
                self.type_in(surface, &before, own, value).await?;
            }
            (Press { key, .. }, _) => {
                click(MouseButton::Left, 1).await?;
                if spot.is_some() {
                    surface.settled(None).await?;
                }
                self.require_keyboard(surface, &before).await?;
                surface.chord(&names(key)?.iter().map(String::as_str).collect::<Vec<_>>()).await?;
            }
            (KeyDown { key } | KeyUp { key }, _) => {
                for name in names(key)? {
                    surface.key(&name, matches!(input, KeyDown { .. })).await?;
                }
            }
            // For `hover`, moving the pointer above was all there is to do.
            (Hover { .. }, _) => {}
            // `plan::check` has refused the others before the run.
            _ => return Err(misrouted()),
        }
        self.wait_for_change(surface, &before, own).await
    }

    pub fn changes_windows(&self) -> bool {
        self.step.effect.as_ref().is_some_and(|effect| effect.opens_window.is_some() || effect.closes_window)
    }

    pub fn expects_a_change(&self) -> bool {
        self.step.effect.as_ref().is_some_and(|effect| effect.changes)
    }

    /// Waits for a screen that is neither blank nor locked, and for the step's window, because keys without a target go to whatever has the focus.
    async fn wait_for_live_screen(
        &mut self,
        surface: &Surface<'_>,
        deadline: Instant,
    ) -> Result<SurfaceCapture, Failure> {
        let mut view = self.view(surface, None).await?;
        while is_blank(&view.frame) && Instant::now() < deadline {
            view = self.view(surface, Some(view)).await?;
        }
        self.require_live_screen(&view).await?;
        match self.obstacle.take() {
            Some(Obstacle::Missing(failure) | Obstacle::Other(failure)) => Err(failure),
            None => Ok(view),
        }
    }

    async fn wait_for_change(
        &mut self,
        surface: &Surface<'_>,
        before: &SurfaceCapture,
        own: Option<Area>,
    ) -> Result<(), Failure> {
        let left_out = own.filter(|_| self.step.action.input().is_none()).map(press_feedback_area);
        let deadline = Instant::now() + self.timeout;
        loop {
            sleep(CAPTURE_INTERVAL).await;
            let Some(effect) = self.step.effect.as_ref().filter(|it| it.changes || self.changes_windows()) else {
                return Ok(());
            };
            let now = if self.changes_windows() { surface.settled(None).await? } else { surface.capture().await? };
            let is_unchanged = effect.changes
                && change(&before.whole, &now.whole, before.window.as_ref().map(|own| own.area), left_out).is_none();
            let amiss = match self.missing_window_effect(surface, (before, &now), effect).await? {
                Some(amiss) => amiss,
                None if is_unchanged => "nothing on the screen changed.".to_owned(),
                None => {
                    if effect.closes_window {
                        self.replay.pixels.windows.forget_window();
                    }
                    return Ok(());
                }
            };
            if Instant::now() >= deadline {
                self.require_live_screen(&now).await?;
                return Err(Failure::test(format!("The step was carried out, but unlike at recording {amiss}"))
                    .with_remedy("See whether the control is disabled. If its outcome was changed on purpose, repair the flow and accept the new one."));
            }
        }
    }
}

impl FoundControl {
    /// Maps a recorded position to the control's current box. A position inside the control scales with the box. A
    /// distance outside it scales with the control's height, which follows the text size.
    fn spot(&self, target: &Target, position: Option<Point>) -> Spot {
        let (now, Some(position)) = (self.area.to_f64(), position) else { return centre(self.area) };
        let then = target
            .pixels
            .as_ref()
            .and_then(|pixels| pixels.rect)
            .map_or((now.width(), now.height()), |then| (then.width, then.height));
        let growth = now.height() / then.1.max(1.0);
        let along = |at: f64, old: f64, new: f64| match at {
            _ if at < 0.0 => at * growth,
            _ if at <= old => at * new / old.max(1.0),
            _ => new + (at - old) * growth,
        };
        let (width, height) = self.view.frame.dimensions();
        let (x, y) =
            (now.min.x + along(position.x, then.0, now.width()), now.min.y + along(position.y, then.1, now.height()));
        Spot::new(x.clamp(0.0, f64::from(width - 1)), y.clamp(0.0, f64::from(height - 1)))
    }
}

/// Splits a chord into key names. In `Control+S` the letter names a key, so it is lower case unless Shift is held.
fn names(key: &str) -> Result<Vec<String>, Failure> {
    let mut names = chord(key)?.names();
    let (is_a_chord, has_shift) = (names.len() > 1, names.iter().any(|name| name == "Shift"));
    for name in names.iter_mut().filter(|name| is_a_chord && name.chars().count() == 1) {
        *name = if has_shift { name.to_uppercase() } else { name.to_lowercase() };
    }
    Ok(names)
}

async fn with_held(
    surface: &Surface<'_>,
    modifiers: &[Modifier],
    work: impl Future<Output = Result<(), Failure>>,
) -> Result<(), Failure> {
    for modifier in modifiers {
        surface.key(&format!("{modifier:?}"), true).await?;
    }
    let done = work.await;
    for modifier in modifiers {
        surface.key(&format!("{modifier:?}"), false).await?;
    }
    done
}

async fn drag(surface: &Surface<'_>, view: &SurfaceCapture, from: Spot, to: Spot) -> Result<(), Failure> {
    surface.button(view, from, MouseButton::Left, true, 1).await?;
    for done in 0..=MOVES {
        surface.point(view, from.lerp(to, f64::from(done) / f64::from(MOVES)), Some(MouseButton::Left)).await?;
        sleep(PACE).await;
    }
    surface.button(view, to, MouseButton::Left, false, 1).await
}
