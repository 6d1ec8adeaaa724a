//! Finds a control in a screen capture: by its exact image, by its text and labels, by a remembered heal, or with a
//! vision model.

use std::sync::Arc;

use image::RgbaImage;
use surefoot_base::outcome::{Attempt, Failure, Rung, Usage};
use surefoot_base::secrets::Secrets;
use surefoot_base::threads::blocking;
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::pixels::{PixelKind, PixelTarget};
use surefoot_core::target::Target;
use surefoot_desktop::Frame;
use surefoot_matcher::{MAX_EXPLAINED, Refusal, Rules, Veto};
use surefoot_pixels::space::{Area, restored};
use surefoot_pixels::{Ocr, Outcome, Patch, Pointer, Screen, pictures};

use super::options::HealOptions;

/// The search for one step's control. The caller repeats `look` until the step's deadline.
pub struct PixelFinder<'a> {
    pub(super) sought: Arc<PixelQuery>,
    pub(super) heal_options: HealOptions<'a>,
    remembered: Option<Arc<PixelTarget>>,
    /// The result of the last OCR search. The vision model's refused proposals are kept apart from it.
    last: Option<Outcome>,
    pub(super) model_attempts: Vec<Attempt>,
    pub usage: Usage,
}

/// The inputs of a search, as owned data that can be shared with a blocking thread.
pub(super) struct PixelQuery {
    pub target: PixelTarget,
    pub picture: Option<RgbaImage>,
    patch: Option<Patch>,
    ocr: Arc<Ocr>,
    threshold: f64,
    rejected: Vec<Fingerprint>,
}

/// A control that the search found and accepted.
#[derive(Clone)]
pub struct PixelMatch {
    pub area: Area,
    pub rung: Rung,
    pub confidence: f64,
    pub reasons: Vec<String>,
    /// Whether the control's pixels match the recorded image exactly.
    pub is_unchanged: bool,
}

impl<'a> PixelFinder<'a> {
    /// `remembered` and `rejected` are the step's earlier heals.
    pub fn new(
        mut target: PixelTarget,
        picture: Option<RgbaImage>,
        ocr: Arc<Ocr>,
        heal_options: HealOptions<'a>,
        (remembered, rejected): (Option<Target>, Vec<Target>),
    ) -> PixelFinder<'a> {
        if let Some(picture) =
            picture.as_ref().filter(|_| target.kind() == PixelKind::Picture && target.shape.is_empty())
        {
            target = surefoot_pixels::of_picture(picture, target);
        }
        let patch = picture.clone().and_then(|picture| Patch::recorded(&target, picture));
        let rejected =
            rejected.iter().filter_map(|heal| heal.pixels.as_deref()).map(surefoot_pixels::as_recorded).collect();
        PixelFinder {
            sought: Arc::new(PixelQuery { target, picture, patch, ocr, threshold: heal_options.threshold, rejected }),
            remembered: remembered.and_then(|heal| heal.pixels).map(Arc::from),
            heal_options,
            last: None,
            model_attempts: Vec::new(),
            usage: Usage::default(),
        }
    }

    pub async fn look(&mut self, frame: &Frame) -> Result<Option<PixelMatch>, Failure> {
        let (sought, remembered, frame) = (Arc::clone(&self.sought), self.remembered.clone(), Arc::clone(frame));
        let (matched, outcome) = blocking(move || sought.look(&frame, remembered.as_deref())).await?;
        self.last = outcome;
        Ok(matched)
    }

    /// Returns where the last attempt saw a plausible match, even one that was refused, for example as ambiguous.
    pub fn showing(&self) -> Option<Area> {
        self.last.as_ref()?.showing()
    }

    pub fn has_a_row(&self) -> bool {
        !self.sought.target.row.is_empty()
    }

    /// Returns the last attempt's candidates that have no veto, and so may be offered to a model.
    pub(super) fn unvetoed_candidates(&self) -> Vec<surefoot_pixels::RankedCandidate> {
        let sightings = self.last.iter().flat_map(|outcome| &outcome.sightings);
        sightings.filter(|sighting| !matches!(sighting.refusal, Some(Refusal::Veto(_)))).cloned().collect()
    }

    /// Describes the control in `area` as it looks now, with its image inline, to serve as a heal's new target.
    pub async fn describe(&self, frame: &Frame, area: Area) -> Result<Option<PixelTarget>, Failure> {
        let (ocr, frame) = (Arc::clone(&self.sought.ocr), Arc::clone(frame));
        blocking(move || {
            Ok(surefoot_pixels::describe(&Screen::new(&frame, &ocr), Pointer::Box(area))?.map(pictures::target_of))
        })
        .await
    }

    /// Builds the failure for the last attempt: what was sought, what was seen, and why that was refused.
    pub fn failure(&self, secrets: &Secrets) -> Failure {
        let sightings = self.last.iter().flat_map(|outcome| &outcome.sightings).take(MAX_EXPLAINED);
        let attempt = |sighting: &surefoot_pixels::RankedCandidate| Attempt {
            rung: Rung::Pixels,
            proposal: secrets.redact(&format!(
                "{} at {}, {}",
                sighting.description,
                sighting.area.center().x,
                sighting.area.center().y
            )),
            refusal: sighting
                .refusal
                .as_ref()
                .map_or_else(|| "the screen did not come to rest".to_owned(), Refusal::to_string),
        };
        let mut attempts: Vec<Attempt> = sightings.clone().map(attempt).collect();
        if attempts.is_empty() {
            attempts.push(Attempt {
                rung: Rung::Pixels,
                proposal: String::new(),
                refusal: "the screen shows nothing of its kind".to_owned(),
            });
        }
        attempts.extend(self.model_attempts.iter().cloned());
        let (message, remedy) = match sightings.map(|sighting| &sighting.refusal).next() {
            Some(Some(Refusal::Ambiguous(_) | Refusal::Recounted { .. })) => (
                "Several controls on the screen could be it, so none was touched.",
                "Repair the flow, and point at the right one.",
            ),
            Some(Some(Refusal::Veto(Veto::Row(_)))) => (
                "Its row is not on the screen. No other row was touched.",
                "Check the earlier steps, or repair the flow and point at the row that is meant.",
            ),
            _ => (
                "It is gone, and nothing on the screen is the same control.",
                "If it was changed on purpose, repair the flow and point at what has taken its place.",
            ),
        };
        Failure { sought: Some(self.sought.target.describe()), attempts, ..Failure::test(message).with_remedy(remedy) }
    }
}

impl PixelQuery {
    fn look(
        &self,
        frame: &Frame,
        remembered: Option<&PixelTarget>,
    ) -> Result<(Option<PixelMatch>, Option<Outcome>), Failure> {
        let by_picture =
            |area| PixelMatch { area, rung: Rung::Selectors, confidence: 1.0, reasons: Vec::new(), is_unchanged: true };
        if let Some(area) = self.patch.as_ref().and_then(|patch| patch.find(frame)) {
            return Ok((Some(by_picture(area)), None));
        }
        self.ocr.warm_up()?;
        let screen = Screen::new(frame, &self.ocr);
        // Rejections apply only to heals, and a match on the recorded text is not a heal.
        let outcome = surefoot_pixels::find(&screen, &self.target, Rules { rejected: &[], ..self.rules() })?;
        let mut matched = PixelMatch::of(&outcome, Rung::Selectors);
        if let Some(patch) = self.patch.as_ref().filter(|_| outcome.showing().is_none()) {
            matched = patch.find_icon(&self.target, frame).map(by_picture);
        }
        if let Some(remembered) = remembered.filter(|_| matched.is_none())
            && let Some((area, _)) = surefoot_pixels::find(&screen, remembered, self.rules())?.found
        {
            matched = PixelMatch::of(
                &surefoot_pixels::judge_pick(&screen, &self.target, self.rules(), area)?,
                Rung::Remembered,
            );
        }
        Ok((matched, Some(outcome)))
    }

    pub fn judge_pick(&self, frame: &Frame, pick: Area) -> Result<Outcome, Failure> {
        Ok(surefoot_pixels::judge_pick(&Screen::new(frame, &self.ocr), &self.target, self.rules(), pick)?)
    }

    /// Crops the recorded image to the control itself, leaving out the labels around it.
    pub fn crop(&self) -> Option<image::RgbImage> {
        let picture = image::DynamicImage::from(self.picture.clone()?);
        let Some((own, corner)) = self.target.rect.map(restored).zip(self.target.image_at) else {
            return Some(picture.into_rgb8());
        };
        let (x, y) = ((own.min.x - corner.x as i32).max(0), (own.min.y - corner.y as i32).max(0));
        Some(picture.crop_imm(x as u32, y as u32, own.width().max(1) as u32, own.height().max(1) as u32).into_rgb8())
    }

    fn rules(&self) -> Rules<'_> {
        Rules { threshold: self.threshold, rejected: &self.rejected, ..Rules::new(surefoot_matcher::LEXICON) }
    }
}

impl PixelMatch {
    pub(super) fn of(outcome: &Outcome, rung: Rung) -> Option<PixelMatch> {
        let (area, verified) = outcome.found.as_ref()?;
        Some(PixelMatch {
            area: *area,
            rung,
            confidence: verified.confidence,
            reasons: verified.reasons.clone(),
            is_unchanged: false,
        })
    }
}
