//! Sends mouse and keyboard input to a pixel surface, and checks that the screen changes. Input is never sent twice.

use std::time::Duration;

use surefoot_base::outcome::Failure;
use surefoot_core::flow::{Action, InputAction, Modifier, MouseButton};
use surefoot_core::geometry::Point;
use surefoot_core::target::Target;
use surefoot_pixels::space::{Area, Spot, centre};
use surefoot_pixels::{change, is_blank, press_feedback_area};
use tokio::time::{Instant, sleep};

use super::{FoundControl, PixelStepRun};
use crate::replay::action_target::chord;
use crate::replay::ready::misrouted;
use crate::replay::surface::{CAPTURE_INTERVAL, Surface, SurfaceCapture};

/// The pause between the events of a gesture. A remote program, or one that polls for input, misses faster events.
const PACE: Duration = Duration::from_millis(25);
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
                if self.expects_a_change() { surface.settled(None).await? } else { aimed.view.clone() }
            }
            None => self.wait_for_live_screen(surface, deadline).await?,
        };
        let own = aimed.map(|aimed| aimed.area);
        let click = async |button, count| match spot {
            Some(spot) => click(surface, &before, spot, button, count).await,
            None => Ok(()),
        };
        let Action::Input(input) = action else { return Err(misrouted()) };
        match (input, spot) {
            (Click { button, modifiers, .. }, _) => with_held(surface, modifiers, click(*button, 1)).await?,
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

    fn expects_a_change(&self) -> bool {
        self.step.effect.as_ref().is_some_and(|effect| effect.changes)
    }

    /// Waits for a screen that is neither blank nor locked, because keys without a target go to whatever has the focus.
    async fn wait_for_live_screen(
        &mut self,
        surface: &Surface<'_>,
        deadline: Instant,
    ) -> Result<SurfaceCapture, Failure> {
        let mut view = surface.settled(None).await?;
        while is_blank(&view.frame) && Instant::now() < deadline {
            view = surface.settled(Some(view)).await?;
        }
        self.require_live_screen(&view).await.map(|()| view)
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
            if !self.expects_a_change() {
                return Ok(());
            }
            let now = surface.capture().await?;
            if change(&before.frame, &now.frame, None, left_out).is_some() {
                return Ok(());
            }
            if Instant::now() >= deadline {
                self.require_live_screen(&now).await?;
                return Err(Failure::test("The step was carried out, but unlike at recording nothing on the screen changed.")
                    .with_remedy("See whether the control is disabled. If it no longer shows anything, repair the flow and accept the new outcome."));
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

async fn click(
    surface: &Surface<'_>,
    view: &SurfaceCapture,
    at: Spot,
    button: MouseButton,
    count: i64,
) -> Result<(), Failure> {
    for (nth, is_down) in (1..=count).flat_map(|nth| [(nth, true), (nth, false)]) {
        surface.button(view, at, button, is_down, nth).await?;
        sleep(PACE).await;
    }
    Ok(())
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
