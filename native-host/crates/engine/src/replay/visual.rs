//! Compares a screenshot of the page or an element with its baseline. A different screenshot is proposed for review.

use std::path::Path;

use image::{DynamicImage, Rgba, RgbaImage};
use surefoot_base::files;
use surefoot_base::outcome::{Comparison, Failure, Heal, Rung, Shot};
use surefoot_core::flow::{Action, CheckAction, baseline_for};
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::probe::{NotYet, Purpose};
use surefoot_core::target::Target;
use surefoot_pixels::likeness::{Difference, compare};
use surefoot_pixels::pictures;
use surefoot_store::{HealKey, NewBaseline, Proposal, Slot};

use super::expect;
use super::ready::Halt;
use super::step_run::{StepRun, VisualMismatch};
use crate::heal::TargetFinder;

impl StepRun<'_, '_> {
    /// Makes one attempt at a visual check. `area` is the element's box, or `None` for the whole viewport.
    pub async fn try_visual(&mut self, area: Option<Rect>) -> Result<(), Halt> {
        let (Action::Check(CheckAction::AssertScreenshot { baseline, tolerance, masks, .. }), Some(file)) =
            (&self.step.action, &self.planned.baseline)
        else {
            return Ok(());
        };
        let baseline = baseline_for(baseline, self.tab.baseline_variant());
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let file = &file.with_file_name(baseline_for(&name, self.tab.baseline_variant()));
        let (actual, last) = (self.look(area, masks).await?, self.visual_mismatch.take());
        if !file.exists() {
            // Require two equal screenshots, because no run would match a baseline taken while the page is changing.
            let is_at_rest = last.is_some_and(|last| last.actual == actual);
            if is_at_rest && self.replay.options.saves_baselines {
                self.remarks.push(format!("There was no baseline, so this picture was saved as {baseline}."));
                return Ok(files::write_atomically(file, &pictures::to_png(actual))?);
            }
            self.visual_mismatch =
                Some(VisualMismatch { actual, against: None, how: "there is no baseline yet".to_owned() });
            let failure = Failure::test(format!("There is no baseline {baseline} yet."));
            return Err(if is_at_rest { failure.into() } else { expect::unmet(failure) });
        }
        let expected = pictures::load(file)?.into_rgba8();
        let Difference { changed, compared, picture } = compare(&expected, &actual);
        let (share, tolerance) = (changed as f64 / compared.max(1) as f64, tolerance.unwrap_or_default());
        let size = |picture: &RgbaImage| format!("{}×{} pixels", picture.width(), picture.height());
        let (wanted, how) = match share <= tolerance {
            true => return Ok(()),
            false if expected.dimensions() != actual.dimensions() => (size(&expected), size(&actual)),
            false => (
                format!("at most {:.2}% of the pixels differ", tolerance * 100.0),
                format!("{changed} pixels differ, which is {:.2}%", share * 100.0),
            ),
        };
        self.visual_mismatch = Some(VisualMismatch { actual, against: Some((expected, picture)), how: how.clone() });
        Err(expect::unmet(expect::mismatch(&format!("It does not look like {baseline}."), wanted, how)))
    }

    /// Takes the screenshot to compare. Masked elements are transparent, and secrets are painted over.
    async fn look(&mut self, area: Option<Rect>, masks: &[Target]) -> Result<RgbaImage, Halt> {
        let secrets = &self.replay.plan.secrets;
        let shot = self.tab.screenshot(true, (!secrets.is_empty()).then(|| secrets.hidden_texts())).await?;
        let mut picture = DynamicImage::from(shot.to_image()?).into_rgba8();
        let (ratio, (width, height)) = (f64::from(picture.width()) / shot.view.width, picture.dimensions());
        let spans = |rect: Rect| {
            let span = |start: f64, length: f64, most: u32| {
                ((start * ratio) as u32).min(most)..(((start + length) * ratio).ceil() as u32).min(most)
            };
            (span(rect.x, rect.width, width), span(rect.y, rect.height, height))
        };
        for mask in masks {
            for rect in self.boxes_of(mask).await? {
                // The boxes are rounded, so extend each by one pixel on every side.
                let (across, down) = spans(Rect::new(rect.x - 1.0, rect.y - 1.0, rect.width + 2.0, rect.height + 2.0));
                down.for_each(|y| across.clone().for_each(|x| picture.put_pixel(x, y, Rgba([0; 4]))));
            }
        }
        let Some((across, down)) = area.map(spans) else { return Ok(picture) };
        let (width, height) = (across.len() as u32, down.len() as u32);
        if width.min(height) < 3 {
            return Err(NotYet::OutOfView.into());
        }
        Ok(image::imageops::crop_imm(&picture, across.start, down.start, width, height).to_image())
    }

    /// Returns the boxes of the mask's visible matches, in the top viewport.
    async fn boxes_of(&mut self, mask: &Target) -> Result<Vec<Rect>, Halt> {
        let inspect_options = self.inspect_options(Purpose::ReadText);
        let Some(place) = TargetFinder::new(self.tab, mask, inspect_options.clone(), self.replay.options.heal_options)
            .place()
            .await?
        else {
            return Ok(Vec::new());
        };
        let (found, _) =
            place.document.match_all(&mask.selectors, &inspect_options, &[]).await?.ok_or_else(expect::unparsed)?;
        let (scroll, placement) = (place.document.view().await?.scroll, place.placement(None).await??);
        let mut boxes = Vec::new();
        for handle in found {
            let element = place.document.candidate(handle, &inspect_options).await??;
            let rect = element.fingerprint.rect.moved_by(Point::default().minus(scroll));
            boxes.extend(element.visible.then(|| placement.outward_rect(rect)));
        }
        Ok(boxes)
    }

    /// Saves a failed visual check's images for review. If the check passed, drops its pending baseline proposal.
    pub async fn finish_visual(&mut self, outcome: &mut Result<bool, Failure>) -> Result<(), Failure> {
        let Action::Check(CheckAction::AssertScreenshot { baseline, .. }) = &self.step.action else { return Ok(()) };
        let (variant, baseline) = (self.tab.baseline_variant(), baseline_for(baseline, self.tab.baseline_variant()));
        let (store, flow) = (self.replay.options.store, self.replay.file_of(self.planned));
        let mut known = if flow.is_some() { store.heals(flow).await? } else { Vec::new() };
        known.retain(|heal| heal.key.slot == Slot::Baseline && heal.key.step == self.planned.own_id);
        // A proposal is kept under its target. A baseline has none, so the variant tells those of two browsers apart.
        let recorded = Target { picture: variant.unwrap_or_default().to_owned(), ..Target::default() };
        known.retain(|heal| heal.key.recorded == recorded);
        let (Err(failure), Some(VisualMismatch { actual, against, how })) =
            (&mut *outcome, self.visual_mismatch.take())
        else {
            for pending in known.iter().filter(|_| *outcome == Ok(true)) {
                store.drop_pending_heal(&pending.id).await?;
            }
            return Ok(());
        };
        let (folder, number) = (self.replay.options.folder, self.result.number);
        let digest = pictures::digest(actual.as_raw());
        let (old, difference) = against.unzip();
        let mut comparison = Comparison {
            baseline: old.map(|picture| keep(picture, folder, "baseline", number)).transpose()?,
            difference: difference.map(|picture| keep(picture, folder, "difference", number)).transpose()?,
            actual: keep(actual, folder, "actual", number)?,
            id: None,
        };
        let mut rejected = known.iter().filter(|heal| heal.is_rejected).flat_map(|heal| &heal.proposal.baseline);
        failure.remedy = Some(match flow {
            None => "Save the flow, and run it again to review the picture.".to_owned(),
            Some(_) if rejected.any(|rejected| rejected.digest == digest) => {
                "This picture was rejected before. Fix the page, or take the rejection back among the heals.".into()
            }
            Some(flow) => {
                let new = NewBaseline { written: baseline.clone(), digest };
                let step = self.planned.own_id.clone();
                let key = HealKey { file: flow.to_owned(), step, slot: Slot::Baseline, recorded };
                let id = store.remember_heal(&key, &self.proposal(new, &comparison, how)).await?;
                format!("If it is as it should be, accept it among the heals, as {}.", comparison.id.insert(id))
            }
        });
        self.result.evidence.comparison = Some(comparison.into());
        Ok(())
    }

    fn proposal(&self, baseline: NewBaseline, comparison: &Comparison, how: String) -> Proposal {
        let (target, usage, effect) = Default::default();
        Proposal {
            heal: Heal { reasons: vec![how], old_shot: comparison.baseline.clone(), ..Heal::by(Rung::Baseline) },
            effect,
            title: self.replay.plan.secrets.redact(&self.result.title),
            run: self.replay.options.run.to_owned(),
            number: self.result.number,
            shot: Some(comparison.actual.clone()),
            baseline: Some(baseline),
            target,
            usage,
        }
    }
}

fn keep(picture: RgbaImage, folder: &Path, kind: &str, number: usize) -> Result<Shot, Failure> {
    let (file, width, height) = (format!("{kind}-{number}.png"), picture.width().into(), picture.height().into());
    files::write_privately(&folder.join(&file), &pictures::to_png(picture))?;
    Ok(Shot { file, width, height, outline: None })
}
