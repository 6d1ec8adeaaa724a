//! Searches a pixel surface for a step's control until the step's deadline.

use std::sync::Arc;

use surefoot_base::outcome::{Failure, Heal, Rung, Usage};
use surefoot_core::flow::{Action, CheckAction};
use surefoot_core::pixels::{PixelKind, PixelTarget};
use surefoot_core::target::Target;
use surefoot_pixels::space::Spot;
use surefoot_pixels::{change, is_blank, pictures};
use surefoot_store::Slot;
use tokio::time::Instant;

use super::{FoundControl, PixelStepRun};
use crate::heal::{PixelFinder, PixelMatch, QUIET_BEFORE_MODEL_CALL};
use crate::replay::act::needs_of;
use crate::replay::surface::{Surface, SurfaceCapture};

const MAX_QUESTIONS: usize = 2;

impl<'t, 'a: 't> PixelStepRun<'t, 'a> {
    /// Finds the target's control. Returns `None` if the step is optional and its target did not appear.
    pub async fn find(
        &mut self,
        surface: &Surface<'_>,
        target: &Target,
        slot: Slot,
        kind: Option<PixelKind>,
        deadline: Instant,
    ) -> Result<Option<FoundControl>, Failure> {
        let mut finder = self.finder(target, slot, kind)?;
        let found = self.seek(surface, &mut finder, deadline).await;
        self.result.usage = Usage::total(self.result.usage.into_iter().chain([finder.usage]));
        match found? {
            Ok((view, matched)) => {
                self.record_match(target, slot, &finder, &view, &matched).await?;
                Ok(Some(FoundControl { view, area: matched.area }))
            }
            Err(view) => {
                self.slot = slot;
                self.missing(&view, finder.failure(&self.replay.plan.secrets)).await.map(|()| None)
            }
        }
    }

    /// Searches each time the screen has changed and settled. At the deadline, returns the last capture as the inner
    /// `Err`.
    async fn seek(
        &mut self,
        surface: &Surface<'_>,
        finder: &mut PixelFinder<'_>,
        deadline: Instant,
    ) -> Result<Result<(SurfaceCapture, PixelMatch), SurfaceCapture>, Failure> {
        let (mut view, mut looked_at) = (None, None::<(SurfaceCapture, Instant)>);
        let (mut questions, mut has_asked, mut has_had_grace) = (0, false, false);
        loop {
            let is_last = Instant::now() >= deadline;
            let now = self.view(surface, view.take()).await?;
            let mut matched = None;
            if !looked_at.as_ref().is_some_and(|(last, _)| last.frame == now.frame) && !is_blank(&now.frame) {
                let is_new =
                    looked_at.as_ref().is_none_or(|(last, _)| change(&last.frame, &now.frame, None, None).is_some());
                let since = looked_at.filter(|_| !is_new).map_or_else(Instant::now, |(_, since)| since);
                (looked_at, has_asked) = (Some((now.clone(), since)), has_asked && !is_new);
                matched = finder.look(&now.frame).await?;
            }
            // The pointer may rest where its highlight or a tooltip hides the control.
            if let Some(own) = now.window.as_ref().filter(|_| matched.is_none() && self.obstacle.is_none())
                && std::mem::take(&mut self.replay.pixels.may_move_the_pointer)
            {
                surface
                    .point(&now, Spot::new(own.area.to_f64().center().x, f64::from(own.area.min.y.max(0) + 8)), None)
                    .await?;
            }
            let is_quiet =
                looked_at.as_ref().is_some_and(|(_, since)| is_last || since.elapsed() >= QUIET_BEFORE_MODEL_CALL);
            let may_ask =
                !self.step.optional && !self.replay.pixels.shows_a_secret && !has_asked && questions < MAX_QUESTIONS;
            if matched.is_none() && is_quiet && may_ask && self.obstacle.is_none() {
                (questions, has_asked) = (questions + 1, true);
                matched = finder.ask(&now.frame, needs_of(&self.step.action).verb, &self.replay.plan.secrets).await?;
            }
            if let Some(matched) = matched {
                // The search took time, so check that the control and its row have not changed since the capture.
                let fresh = self.in_its_window(surface, surface.capture().await?).await?;
                let has_a_row = finder.has_a_row();
                let watched = matched.area.inflate(if has_a_row { i32::from(u16::MAX) } else { 4 }, 2);
                if self.obstacle.is_none() && change(&now.frame, &fresh.frame, Some(watched), None).is_none() {
                    return Ok(Ok((fresh, matched)));
                }
                looked_at = None;
                if !std::mem::replace(&mut has_had_grace, is_last) {
                    continue;
                }
            }
            if is_last {
                return Ok(Err(now));
            }
            view = Some(now);
        }
    }

    /// Builds the search for a target. `kind` is used only if the target specifies no kind.
    pub fn finder(&mut self, target: &Target, slot: Slot, kind: Option<PixelKind>) -> Result<PixelFinder<'a>, Failure> {
        let mut pixels: PixelTarget = target.pixels.as_deref().cloned().unwrap_or_default();
        pixels.kind = pixels.kind.or(kind.filter(|_| pixels.column.is_empty()));
        let picture = match (
            self.planned.pictures.iter().find(|(name, _)| *name == pixels.image),
            pictures::inline(&pixels.image),
        ) {
            (Some((_, file)), _) => Some(pictures::load(file)?),
            (None, inline) => {
                inline.transpose().map_err(|problem| Failure::usage(format!("Its picture: {problem}")))?
            }
        };
        // The recorded image shows the recorded text, so do not match it exactly if a variable supplies the text.
        let written = slot.of(&self.planned.step.action).and_then(|written| written.pixels.as_deref());
        let has_variables = written.is_some_and(|written| {
            PixelTarget { kind: pixels.kind, window: pixels.window.clone(), ..written.clone() } != pixels
        });
        pixels.image_at.take_if(|_| has_variables);
        let heals = if matches!(self.step.action, Action::Check(CheckAction::AssertHidden { .. })) {
            Default::default()
        } else {
            self.replay.recall(self.planned, slot)
        };
        let options = &self.replay.options;
        Ok(PixelFinder::new(
            pixels,
            picture.map(|picture| picture.into_rgba8()),
            Arc::clone(options.ocr),
            options.heal_options,
            heals,
        ))
    }

    async fn record_match(
        &mut self,
        target: &Target,
        slot: Slot,
        finder: &PixelFinder<'_>,
        view: &SurfaceCapture,
        matched: &PixelMatch,
    ) -> Result<(), Failure> {
        if matched.rung == Rung::Selectors {
            let by = if matched.is_unchanged { "its picture" } else { "its words, labels and shape" };
            self.result.selector = Some(by.to_owned()).filter(|_| self.result.heal.is_none());
            return Ok(());
        }
        let window = target.pixels.as_ref().and_then(|old| old.window.clone());
        let new = finder.describe(&view.frame, matched.area).await?.map(|new| Box::new(PixelTarget { window, ..new }));
        let PixelMatch { rung, confidence, reasons, area, .. } = matched.clone();
        let point = view.outline(area).centre();
        let new = Target { pixels: new.or_else(|| target.pixels.clone()), ..target.clone() };
        self.result.heal =
            Some(Box::new(Heal { confidence, reasons, old: target.clone(), new, point, ..Heal::by(rung) }));
        (self.slot, self.result.selector) = (slot, None);
        Ok(())
    }
}
