//! Evaluates assertions on a pixel surface. An assertion that does not hold is retried until the step's deadline.

use surefoot_base::outcome::Failure;
use surefoot_base::settings::Screenshots;
use surefoot_core::flow::{Action, CheckAction, Input};
use surefoot_core::pixels::PixelKind;
use surefoot_core::probe;
use surefoot_core::target::Target;
use surefoot_pixels::is_blank;
use surefoot_store::Slot;
use tokio::time::Instant;

use super::window::Obstacle;
use super::{FoundControl, PixelStepRun};
use crate::replay::absence::TIME_TO_SHOW;
use crate::replay::expect;
use crate::replay::ready::{Halt, misrouted};
use crate::replay::surface::Surface;

impl PixelStepRun<'_, '_> {
    /// Runs the step's check. Returns false if the step is optional and was skipped.
    pub async fn check(&mut self, surface: &Surface<'_>, deadline: Instant) -> Result<bool, Failure> {
        let Some((target, pixels)) = self.step.action.target().and_then(|it| Some((it, it.pixels.as_deref()?))) else {
            return Ok(true);
        };
        let is_only_text = pixels.kind.is_none() && pixels.kind() == PixelKind::Text;
        let aimed = match &self.step.action {
            Action::Check(CheckAction::AssertHidden { .. }) => {
                return self.absent(surface, target, is_only_text, deadline).await.map(|()| true);
            }
            Action::Check(CheckAction::AssertVisible { .. }) if pixels.kind.is_none() => {
                self.anywhere(surface, target, is_only_text, deadline).await?
            }
            Action::Check(CheckAction::AssertVisible { .. }) => {
                self.find(surface, target, Slot::Target, None, deadline).await?
            }
            _ => self.holds(surface, target, deadline).await?,
        };
        if let Some(FoundControl { view, area }) =
            aimed.as_ref().filter(|_| self.replay.camera.mode == Screenshots::All)
        {
            self.result.before = self.picture(Some((view, *area))).await;
        }
        self.result.heal.iter_mut().for_each(|heal| heal.confirmed = true);
        self.replay.pixels.has_found_a_target |= aimed.is_some();
        Ok(aimed.is_some())
    }

    /// Finds a text or an image that was written into the flow by hand. It may appear any number of times, and a text
    /// may be part of a longer line.
    async fn anywhere(
        &mut self,
        surface: &Surface<'_>,
        target: &Target,
        is_only_text: bool,
        deadline: Instant,
    ) -> Result<Option<FoundControl>, Failure> {
        let mut finder = self.finder(target, Slot::Target, is_only_text.then_some(PixelKind::Words))?;
        loop {
            let (is_last, view) = (Instant::now() >= deadline, self.view(surface, None).await?);
            if let Some(area) = finder.look(&view.frame).await?.map(|matched| matched.area).or(finder.showing()) {
                return Ok(Some(FoundControl { view, area }));
            }
            if is_last {
                return self.missing(&view, finder.failure(&self.replay.plan.secrets)).await.map(|()| None);
            }
        }
    }

    /// Waits for the target to go. A target that is not there at first may be on its way, so the check watches for it.
    async fn absent(
        &mut self,
        surface: &Surface<'_>,
        target: &Target,
        is_only_text: bool,
        deadline: Instant,
    ) -> Result<(), Failure> {
        let mut finder = self.finder(target, Slot::Target, is_only_text.then_some(PixelKind::Words))?;
        let (began, mut has_seen_target) = (Instant::now(), false);
        loop {
            let (watched, is_last) = (began.elapsed(), Instant::now() >= deadline);
            let view = self.view(surface, None).await?;
            // A closed window shows nothing, but what a covered one shows is unknown.
            match self.obstacle.take() {
                Some(Obstacle::Other(failure)) if is_last => {
                    return self.require_live_screen(&view).await.and(Err(failure));
                }
                Some(Obstacle::Other(_)) => continue,
                _ => {}
            }
            let is_showing = finder.look(&view.frame).await?.is_some() || finder.showing().is_some();
            has_seen_target |= is_showing;
            // Until something of the application has been seen, the picture may be of a sign-in that will yet fail.
            let has_come_up = self.replay.pixels.has_found_a_target || view.window.is_some();
            let is_conclusive = has_seen_target || (has_come_up && watched >= TIME_TO_SHOW);
            if !is_showing && (is_last || (is_conclusive && !is_blank(&view.whole))) {
                self.replay.pixels.has_found_a_target |= has_seen_target;
                return self.require_live_screen(&view).await;
            }
            if is_last {
                return Err(Failure { sought: Some(target.describe()), ..expect::still_visible() });
            }
        }
    }

    /// Reads a control's value, and checks or stores it. The control is found by its label, never by the expected text.
    async fn holds(
        &mut self,
        surface: &Surface<'_>,
        target: &Target,
        deadline: Instant,
    ) -> Result<Option<FoundControl>, Failure> {
        let has_a_label = target.pixels.as_ref().is_some_and(|pixels| !pixels.label.is_empty());
        let is_a_state = matches!(self.step.action, Action::Check(CheckAction::AssertChecked { .. }));
        let kind = if is_a_state { PixelKind::Checkbox } else { PixelKind::Value };
        loop {
            let is_last = Instant::now() >= deadline;
            let Some(aimed) = self.find(surface, target, Slot::Target, has_a_label.then_some(kind), deadline).await?
            else {
                return Ok(None);
            };
            let area = aimed.area;
            let reading = self.read(&aimed.view, move |screen| screen.reading(area)).await?;
            // Reuse the DOM assertions for their failure messages. `says` is asked first, to allow for OCR confusions.
            let read = probe::Reading {
                text: reading.text(),
                value: Some(reading.text()),
                is_secret: reading.is_masked,
                checked: if is_a_state { self.state_of(&aimed.view, area).await? } else { None },
                ..Default::default()
            };
            let outcome = match &self.step.action {
                Action::Check(CheckAction::AssertChecked { checked, .. }) => expect::checked(&read, *checked),
                Action::Check(CheckAction::AssertText { text, contains, .. }) if !reading.says(text, *contains) => {
                    // "-42.50" contains "42.50" as a text, but not as a number.
                    expect::text(&read, text, *contains, false).and_then(|()| expect::text(&read, text, false, false))
                }
                Action::Check(CheckAction::AssertSelected { label, .. }) if !reading.shows_option(label) => {
                    expect::text(&read, label, false, false)
                }
                Action::Check(CheckAction::AssertValue { value, .. })
                    if !reading.says(&self.replay.plan.text(value), false) =>
                {
                    let is_secret = read.is_secret || matches!(value, Input::Secret { .. });
                    expect::value(&probe::Reading { is_secret, ..read }, &self.replay.plan.text(value), value, false)
                }
                Action::Check(CheckAction::Store { variable, pattern, .. }) => {
                    expect::stored(&read, pattern.as_deref()).map(|text| {
                        self.result.title = format!("{}: \"{text}\"", self.step.describe());
                        self.replay.variables.store(self.planned.scope, variable, text.into());
                    })
                }
                Action::Check(
                    CheckAction::AssertText { .. }
                    | CheckAction::AssertValue { .. }
                    | CheckAction::AssertSelected { .. },
                ) => Ok(()),
                // `plan::check` has refused the others before the run.
                _ => Err(misrouted().into()),
            };
            match outcome {
                Ok(()) => return Ok(Some(aimed)),
                Err(Halt::Failed(failure)) => return Err(*failure),
                Err(Halt::Unmet(failure)) if is_last => {
                    return Err(Failure { sought: Some(target.describe()), ..*failure });
                }
                Err(_) => {}
            }
        }
    }
}
