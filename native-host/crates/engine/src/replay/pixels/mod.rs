//! Runs a step on a surface without a DOM (a canvas, a desktop or a remote screen): waits for the screen to settle, finds
//! the control, acts, and checks the effect.

mod act;
mod canvas;
mod check;
mod menus;
mod seek;
mod states;
mod typing;
mod window;

use std::sync::Arc;
use std::time::Duration;

use surefoot_base::outcome::{Failure, FailureKind, Shot, Status, StepResult};
use surefoot_base::settings::Screenshots;
use surefoot_base::threads::blocking;
use surefoot_core::flow::{Action, InputAction, Step};
use surefoot_core::pixels::PixelKind;
use surefoot_desktop::unusable;
use surefoot_driver::Tab;
use surefoot_formats::flat_flow::PlannedStep;
use surefoot_pixels::space::Area;
use surefoot_pixels::{OcrError, Screen, is_blank};
use surefoot_store::Slot;
use tokio::time::Instant;

use super::effects::BeforeInput;
use super::origins::Origins;
use super::state::Replay;
use super::step::{search_timeout, wait_for_effects};
use super::surface::{Surface, SurfaceCapture};
use window::Obstacle;
pub use window::WindowState;

/// If getting permission to act takes longer than this, the control may have moved and is searched for again.
const STILL_FRESH: Duration = Duration::from_millis(150);

/// A pixel step that is running. Its variables have been filled in.
struct PixelStepRun<'t, 'a> {
    replay: &'t mut Replay<'a>,
    planned: &'a PlannedStep,
    step: &'t Step,
    tab: Option<&'t Tab>,
    result: &'t mut StepResult,
    timeout: Duration,
    slot: Slot,
    /// Why the step's window could not be used at the last look.
    obstacle: Option<Obstacle>,
    has_a_window_system: bool,
    aimed_at: Option<Area>,
}

/// An accepted control: its area, and the capture in which it was found.
struct FoundControl {
    view: SurfaceCapture,
    area: Area,
}

/// Runs a pixel step, and returns which of its targets a heal applies to. `tab` is `None` in a run without a browser.
pub async fn take<'a>(
    replay: &mut Replay<'a>,
    index: usize,
    step: &Step,
    tab: Option<&Tab>,
    result: &mut StepResult,
) -> Option<Slot> {
    let (started, planned) = (Instant::now(), &replay.plan.layout.steps[index]);
    let timeout = replay.timeout_of(step);
    tab.iter().for_each(|tab| tab.set_timeout(timeout));
    let since = replay.tabs.zip(tab).map(|(tabs, tab)| ((tabs, tab), BeforeInput::now(tabs, tab)));
    let mut run = PixelStepRun {
        replay,
        planned,
        step,
        tab,
        result,
        timeout,
        slot: Slot::Target,
        obstacle: None,
        has_a_window_system: false,
        aimed_at: None,
    };
    let mut outcome = run.carry_out().await;
    // Like any other click, a click on a canvas may navigate, open a tab or download a file.
    if let (Ok(true), Some((in_tab, since))) = (&outcome, since) {
        outcome = wait_for_effects(run.replay, index, step, in_tab, run.result, &since).await.map(|()| true);
    }
    run.result.duration_ms = started.elapsed().as_millis() as u64;
    let wants_picture = match (&outcome, run.replay.camera.mode) {
        (_, Screenshots::Off) | (Ok(false), _) => false,
        (Ok(true), mode) => mode == Screenshots::All,
        (Err(failure), _) => failure.kind != FailureKind::Usage,
    };
    if wants_picture && run.result.after.is_none() {
        run.result.after = run.picture(None).await;
    }
    let slot = run.slot;
    result.status = Status::of(&outcome, result.heal.is_some());
    (result.failure, result.from_pixels) = (outcome.err(), true);
    result.url = tab.map(Tab::url);
    result.warnings.extend(replay.camera.trouble.take());
    replay.dialogs.finish(result.failure.is_some());
    step.action.target().map(|_| slot)
}

impl<'t, 'a: 't> PixelStepRun<'t, 'a> {
    /// Finds the control and acts on it or checks it. Returns false if the step is optional and was skipped.
    async fn carry_out(&mut self) -> Result<bool, Failure> {
        let deadline = Instant::now() + search_timeout(self.step, self.replay.time_to_search(self.step, self.timeout));
        self.replay.load_heals(self.planned).await?;
        let dialogs = self.step.effect.as_ref().map_or(&[][..], |effect| &effect.dialogs);
        let origins = Origins::of(self.step, self.replay.last_origin.as_ref(), self.replay.plan);
        self.replay.dialogs.expect(dialogs, self.replay.plan, origins);
        let Some(surface) = self.surface(deadline).await? else { return Ok(false) };
        self.replay.pixels.surface = Some(surface.clone());
        surface.require_unlocked().await?;
        if self.step.action.is_check() {
            return self.check(&surface, deadline).await;
        }
        if self.replay.pixels.has_stray_input {
            return Err(Failure::test(
                "An earlier step left text half typed, which this one might confirm, so nothing was touched.",
            ));
        }
        let end = match &self.step.action {
            Action::Input(InputAction::Drag { to, .. }) => {
                self.find(&surface, to, Slot::To, None, deadline).await?.map(Some)
            }
            _ => Some(None),
        };
        let aimed = match self.step.action.target() {
            Some(target) if end.is_some() => {
                let is_a_state = matches!(self.step.action, Action::Input(InputAction::Check { .. }));
                self.find(&surface, target, Slot::Target, is_a_state.then_some(PixelKind::Checkbox), deadline)
                    .await?
                    .map(Some)
            }
            Some(_) => None,
            None => Some(None),
        };
        let (Some(aimed), Some(end)) = (aimed, end) else { return Ok(false) };
        self.replay.pixels.has_found_a_target |= aimed.is_some();
        let asked = Instant::now();
        if self.replay.options.before_acting.is_some() {
            self.replay.ask_permission_to_act().await?;
            if asked.elapsed() > STILL_FRESH {
                return Box::pin(self.carry_out()).await;
            }
        }
        if let Some(FoundControl { view, area }) =
            aimed.as_ref().filter(|_| self.replay.camera.mode == Screenshots::All)
        {
            self.result.before = self.picture(Some((view, *area))).await;
        }
        self.check_origin(&surface).await?;
        self.replay.last_input = Some(surefoot_driver::now());
        self.act(&surface, aimed, end, deadline).await?;
        self.result.heal.iter_mut().for_each(|heal| heal.confirmed = true);
        Ok(true)
    }

    /// Handles a target that is not in the last capture. An optional step gets a warning, and any other step fails.
    async fn missing(&mut self, view: &SurfaceCapture, failure: Failure) -> Result<(), Failure> {
        self.require_live_screen(view).await?;
        self.result.heal = None;
        let failure = match self.obstacle.take() {
            Some(Obstacle::Other(failure)) if failure.kind == FailureKind::Environment => return Err(failure),
            Some(Obstacle::Missing(own) | Obstacle::Other(own)) => Failure { sought: failure.sought, ..own },
            None => failure,
        };
        if !self.step.optional {
            // Drop the OCR results: a misread secret differs from the real text, so redaction would miss it.
            let attempts = if self.replay.pixels.shows_a_secret { Vec::new() } else { failure.attempts };
            return Err(Failure { attempts, ..failure });
        }
        self.result.warnings.push("It is optional, and its target did not turn up.".to_owned());
        Ok(())
    }

    /// Fails if the screen is blank, locked or disconnected, because it then shows nothing about the application.
    async fn require_live_screen(&self, view: &SurfaceCapture) -> Result<(), Failure> {
        if let Some(surface) = &self.replay.pixels.surface {
            surface.require_unlocked().await?;
        }
        if is_blank(&view.whole) {
            return Err(unusable("is blank, as it is when a session is locked, asleep or disconnected"));
        }
        let said = self.read(&view.as_a_whole(), |screen| screen.interruption()).await?;
        said.map_or(Ok(()), |said| Err(unusable(&format!("is locked or disconnected: it says \"{said}\""))))
    }

    async fn read<T: Send + 'static>(
        &self,
        view: &SurfaceCapture,
        work: impl FnOnce(&Screen) -> Result<T, OcrError> + Send + 'static,
    ) -> Result<T, Failure> {
        let (frame, ocr) = (Arc::clone(&view.frame), Arc::clone(self.replay.options.ocr));
        blocking(move || Ok(work(&Screen::new(&frame, &ocr))?)).await
    }

    /// Saves a screenshot of the surface, with the `found` control outlined. On a screen, it reuses that control's
    /// capture.
    async fn picture(&mut self, found: Option<(&SurfaceCapture, Area)>) -> Option<Shot> {
        let outline = found.map(|(view, area)| view.outline(area));
        match (self.replay.pixels.surface.clone(), self.tab, found) {
            (Some(Surface::Screen(_)), _, Some((view, _))) => {
                self.replay.camera.keep(Arc::clone(&view.whole), outline).await
            }
            (Some(Surface::Screen(screen)), ..) => self.replay.camera.keep(screen.capture().await.ok()?, None).await,
            (_, tab, _) => self.replay.camera.take(tab?, outline).await,
        }
    }
}
