//! Asks the vision model for a control on a surface without a DOM, such as a canvas or a remote desktop. The verifier
//! checks what OCR reads in the model's box.

use std::sync::Arc;

use image::imageops::{FilterType, crop_imm, resize};
use surefoot_base::outcome::{Attempt, Failure, Rung};
use surefoot_base::secrets::Secrets;
use surefoot_base::threads::blocking;
use surefoot_desktop::Frame;
use surefoot_models::{Choice, Detection, OfferedControl, Question, ScreenBox, Vision, VisionInput};
use surefoot_pixels::space::{Area, area};

use super::pixels::{PixelFinder, PixelMatch};
use super::question::question_about_pixels;

/// A model's box can be off by several pixels. For a control of this height or less, that is enough to hit its
/// neighbour, so the model is asked again with a close-up.
const SMALL: f64 = 28.0;
/// The size of the close-up in screen pixels. It is enlarged by `ZOOM` before the model sees it.
const CLOSE_UP: (i32, i32) = (300, 200);
const ZOOM: u32 = 4;

impl PixelFinder<'_> {
    /// Asks the vision model, and returns the first pick that the verifier accepts. `action` is the step's verb.
    pub async fn ask(&mut self, frame: &Frame, action: &str, secrets: &Secrets) -> Result<Option<PixelMatch>, Failure> {
        let Some(vision) = self.heal_options.models.vision.as_ref().filter(|_| self.heal_options.may_heal) else {
            return Ok(None);
        };
        let question = question_about_pixels(&self.sought.target, action, secrets);
        let scenery = VisionInput { screen: (**frame).clone(), crop: self.sought.crop() };
        let picks = match vision.coordinates {
            Some(_) => self.boxes(vision, scenery, frame, &question).await,
            None => self.numbered(vision, scenery, &question, secrets).await,
        };
        for Detection { area, confidence, evidence, .. } in
            picks.map_err(|why| self.refuse(String::new(), why)).unwrap_or_default()
        {
            let (sought, frame, pick) = (Arc::clone(&self.sought), Arc::clone(frame), area.area());
            let outcome = blocking(move || sought.judge_pick(&frame, pick)).await?;
            if let Some(mut matched) = PixelMatch::of(&outcome, Rung::Vision) {
                matched.reasons.insert(0, format!("the model saw: {evidence}"));
                return Ok(Some(PixelMatch { confidence, ..matched }));
            }
            let boxed = format!("the box at {}, {}", pick.center().x, pick.center().y);
            match outcome.sightings.first().and_then(|it| Some((&it.description, it.refusal.as_ref()?))) {
                Some((what, why)) => self.refuse(format!("{what} in {boxed}"), why.to_string()),
                None => self.refuse(boxed, "there is no control in it".to_owned()),
            }
        }
        Ok(None)
    }

    async fn boxes(
        &mut self,
        vision: &Vision,
        scenery: VisionInput,
        frame: &Frame,
        question: &Question,
    ) -> Result<Vec<Detection>, String> {
        let answer = vision.locate(scenery, question, &mut self.usage).await?;
        answer.discarded.into_iter().for_each(|why| self.refuse(String::new(), why));
        let first =
            answer.sightings.first().ok_or_else(|| format!("the model did not find it: {}", answer.evidence))?;
        if first.area.height > SMALL {
            return Ok(answer.sightings);
        }
        let part = close_up(first.area.area(), frame).to_u32();
        let seen = crop_imm(&**frame, part.min.x, part.min.y, part.width(), part.height()).to_image();
        let screen = resize(&seen, part.width() * ZOOM, part.height() * ZOOM, FilterType::CatmullRom);
        let closer = vision.locate(VisionInput { screen, crop: self.sought.crop() }, question, &mut self.usage).await?;
        let back = |sighting: Detection| {
            let [x, y, width, height] = sighting.area.sides().map(|length| length / f64::from(ZOOM));
            Detection {
                area: ScreenBox::new(x + f64::from(part.min.x), y + f64::from(part.min.y), width, height),
                ..sighting
            }
        };
        match closer.sightings.is_empty() {
            true => Err(format!("at a closer look, the model did not find it: {}", closer.evidence)),
            false => Ok(closer.sightings.into_iter().map(back).collect()),
        }
    }

    async fn numbered(
        &mut self,
        vision: &Vision,
        scenery: VisionInput,
        question: &Question,
        secrets: &Secrets,
    ) -> Result<Vec<Detection>, String> {
        let open = self.unvetoed_candidates();
        let offer = |(order, it): (usize, &surefoot_pixels::RankedCandidate)| OfferedControl {
            facts: vec![("label", secrets.redact(&it.description))],
            order,
            area: Some(it.area.into()),
        };
        let offers: Vec<OfferedControl> = open.iter().enumerate().map(offer).collect();
        if offers.is_empty() {
            return Err("it was not asked, since a veto rules out every control that was read".to_owned());
        }
        match vision.choose(scenery, question, &offers, &mut self.usage).await? {
            Choice::Offer { index, confidence, evidence } => Ok(vec![Detection {
                area: open[index].area.into(),
                confidence,
                evidence,
                kind: String::new(),
                text: String::new(),
            }]),
            Choice::Nothing(why) => Err(why),
        }
    }

    fn refuse(&mut self, proposal: String, refusal: String) {
        self.model_attempts.push(Attempt { rung: Rung::Vision, proposal, refusal });
    }
}

fn close_up(around: Area, frame: &Frame) -> Area {
    let (across, down) = (frame.width() as i32, frame.height() as i32);
    let (width, height) = (CLOSE_UP.0.max(around.width() + 60).min(across), CLOSE_UP.1.min(down));
    let (x, y) = (around.center().x - width / 2, around.center().y - height / 2);
    area(x.clamp(0, across - width), y.clamp(0, down - height), width, height)
}
