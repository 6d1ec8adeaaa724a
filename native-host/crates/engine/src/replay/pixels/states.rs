//! Brings checkboxes, tree items and combo boxes to a state, and checks that they have reached it.

use surefoot_base::outcome::Failure;
use surefoot_core::flow::MouseButton;
use surefoot_core::pixels::PixelKind;
use surefoot_pixels::space::{Area, centre};
use tokio::time::Instant;

use super::PixelStepRun;
use crate::replay::surface::{Surface, SurfaceCapture};

impl PixelStepRun<'_, '_> {
    /// Whether the step's checkbox is set, or its tree item open. Returns `None` if it is neither clearly.
    pub async fn state_of(&self, view: &SurfaceCapture, area: Area) -> Result<Option<bool>, Failure> {
        let kind = self.step.action.target().and_then(|target| target.pixels.as_ref()?.kind);
        let is_an_expander = kind == Some(PixelKind::Expander);
        self.read(view, move |screen| {
            Ok(if is_an_expander { screen.is_expanded(area) } else { screen.is_checked(area) })
        })
        .await
    }

    /// Clicks the control, unless `view` shows it in the `wanted` state. Returns whether it was clicked.
    pub async fn set_state(
        &mut self,
        surface: &Surface<'_>,
        view: &SurfaceCapture,
        area: Area,
        wanted: bool,
    ) -> Result<bool, Failure> {
        let mut state = self.state_of(view, area).await?;
        let has_to_click = state != Some(wanted);
        // A checkbox that is partly set may need a second click.
        for _ in 0..if state.is_none() { 2 } else { usize::from(has_to_click) } {
            surface.click(view, centre(area), MouseButton::Left, 1).await?;
            let (was, deadline) = (state, Instant::now() + self.timeout);
            while state == was && Instant::now() < deadline {
                let now = surface.settled(None).await?;
                // A dialog that the click opens may cover the control. The step's effect is then all there is to check.
                let is_covered = surefoot_pixels::popups(&view.whole, &now.whole)
                    .iter()
                    .any(|it| it.height() > 5 * area.height() && it.contains_box(&area));
                state =
                    if is_covered && self.changes_windows() { Some(wanted) } else { self.state_of(&now, area).await? };
            }
            if state == Some(wanted) || state == was {
                break;
            }
        }
        match state == Some(wanted) {
            true => Ok(has_to_click),
            false => Err(Failure::test("It was clicked, but did not reach that state.")
                .with_remedy("See whether it is disabled.")),
        }
    }

    /// Opens a combo box and chooses an option.
    pub async fn select(
        &mut self,
        surface: &Surface<'_>,
        view: &SurfaceCapture,
        field: Area,
        option: &str,
    ) -> Result<(), Failure> {
        let arrow = self.read(view, move |screen| Ok(screen.arrow_after(field))).await?;
        surface.point(view, centre(arrow.unwrap_or(field)), None).await?;
        let before = SurfaceCapture { window: view.window.clone(), ..surface.settled(None).await? };
        surface.click(&before, centre(arrow.unwrap_or(field)), MouseButton::Left, 1).await?;
        self.choose_items(surface, &before, &[option.to_owned()]).await?;
        let deadline = Instant::now() + self.timeout;
        loop {
            let (is_last, now) = (Instant::now() >= deadline, surface.settled(None).await?);
            let reading = self.read(&now, move |screen| screen.reading(field)).await?;
            if reading.shows_option(option) {
                return Ok(());
            }
            if is_last {
                let (expected, actual) = (Some(format!("\"{option}\"")), Some(format!("\"{}\"", reading.text())));
                return Err(Failure {
                    expected,
                    actual,
                    ..Failure::test("The option was clicked, but the box shows another.")
                });
            }
        }
    }
}
