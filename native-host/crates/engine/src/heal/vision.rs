//! The vision rung: a model gets a screenshot, and either picks a numbered candidate or proposes boxes. `grid` then
//! finds the control inside each box.

use image::RgbImage;
use surefoot_base::outcome::Rung;
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::geometry::{Placement, Point, Rect};
use surefoot_core::probe::Candidate;
use surefoot_driver::{BrowserError, Tab};
use surefoot_matcher::Verified;
use surefoot_models::{Detection, OfferedControl, Question, ScreenBox, Vision, VisionInput};

use super::element_search::ElementSearch;
use super::hosted_models::{MAX_OFFERS, ModelHealer, verify};
use super::question::{offer, question};
use super::{FramedDocument, grid};

/// The margin around the recorded control in its cropped screenshot, in CSS pixels.
const CROP_MARGIN: f64 = 12.0;

impl ModelHealer<'_> {
    pub(super) async fn show(
        &mut self,
        vision: &Vision,
        tab: &Tab,
        place: &FramedDocument,
        search: &mut ElementSearch<'_>,
        recorded: &Fingerprint,
    ) -> Result<Option<Verified>, BrowserError> {
        let last_position = show_last_position(place, recorded.rect).await?;
        let screenshot = tab.screenshot(true, Some(self.secrets.hidden_texts())).await?;
        let (screen, view) = (screenshot.to_image()?, screenshot.view);
        let ratio = f64::from(screen.width()) / view.width;
        let question = Question {
            last_position: last_position.map(|rect| to_screen(rect, ratio)),
            ..question(search.target, recorded, self.action, &view, self.secrets)
        };
        let scenery = VisionInput { screen, crop: self.crop().await };
        if vision.coordinates.is_none() {
            let (offered, offers) =
                self.on_screen(place, search, Rect::new(0.0, 0.0, view.width, view.height), ratio).await?;
            if offers.is_empty() {
                self.refuse(
                    Rung::Vision,
                    String::new(),
                    "it was not asked, since a veto rules out every control in view".into(),
                );
                return Ok(None);
            }
            let choice = vision.choose(scenery, &question, &offers, &mut self.usage).await;
            return self.judge_choice(Rung::Vision, choice, &offered, place, search).await;
        }

        let scroll = (view.scroll, place.document.view().await?.scroll);
        let answer = vision.locate(scenery, &question, &mut self.usage).await;
        let Ok(answer) = answer.map_err(|why| self.refuse(Rung::Vision, String::new(), why)) else { return Ok(None) };
        answer.discarded.iter().for_each(|why| self.refuse(Rung::Vision, String::new(), why.clone()));
        if answer.sightings.is_empty() && answer.discarded.is_empty() {
            self.refuse(Rung::Vision, String::new(), format!("the model did not find it: {}", answer.evidence));
        }

        // Restore the scroll positions: the boxes refer to the screenshot, and the page may have scrolled since.
        let _ = tab.top().await?.scroll(None, scroll.0).await?;
        let _ = place.document.scroll(None, scroll.1).await?;
        for sighting in &answer.sightings {
            let area = sighting.area;
            let area = Rect::new(area.x / ratio, area.y / ratio, area.width / ratio, area.height / ratio);
            if let Some(verified) = self.judge_box(tab, place, search, area, sighting).await? {
                return Ok(Some(verified));
            }
        }
        Ok(None)
    }

    /// Returns the candidates that are in the screenshot and have no veto, with their descriptions for the model.
    async fn on_screen(
        &self,
        place: &FramedDocument,
        search: &mut ElementSearch<'_>,
        viewport: Rect,
        ratio: f64,
    ) -> Result<(Vec<Candidate>, Vec<OfferedControl>), BrowserError> {
        // Take a new snapshot, because scrolling has changed the page coordinates of fixed-position elements.
        search.refresh_snapshot(&place.document).await?;
        let (own, placement) = (place.document.view().await?, place.placement(None).await?.unwrap_or(Placement::TOP));
        let shown = |candidate: &Candidate| {
            let rect = candidate.fingerprint.rect.moved_by(Point::default().minus(own.scroll));
            let rect = placement.outward_rect(rect.intersection(Rect::new(0.0, 0.0, own.width, own.height))?);
            let area = Some(to_screen(rect.intersection(viewport)?, ratio));
            Some((candidate.clone(), OfferedControl { area, ..offer(candidate, &search.snapshot, self.secrets) }))
        };
        Ok(search
            .lookup()
            .verifier()
            .iter()
            .flat_map(|verifier| verifier.open())
            .filter_map(shown)
            .take(MAX_OFFERS)
            .unzip())
    }

    async fn judge_box(
        &mut self,
        tab: &Tab,
        place: &FramedDocument,
        search: &mut ElementSearch<'_>,
        area: Rect,
        sighting: &Detection,
    ) -> Result<Option<Verified>, BrowserError> {
        search.refresh_snapshot(&place.document).await?;
        let centre = area.centre();
        let boxed = format!("the box at {:.0}, {:.0}", centre.x, centre.y);
        let Some((found_in, handle)) = grid::lookup(tab, area, &search.inspect_options).await? else {
            self.refuse(Rung::Vision, boxed, "there is no control in it".to_owned());
            return Ok(None);
        };
        let Ok(candidate) = found_in.document.candidate(handle, &search.inspect_options).await? else {
            return Ok(None);
        };
        let verdict = match found_in.document == place.document {
            true => verify(search, &candidate, Rung::Vision, sighting.confidence, &sighting.evidence),
            false => Err("it is in another frame".to_owned()),
        };
        let proposal = format!("{} in {boxed}", candidate.fingerprint.describe());
        Ok(verdict.map_err(|why| self.refuse(Rung::Vision, proposal, why)).ok())
    }

    /// Crops the control from the screenshot of the last run in which its step passed. Secrets were already masked in
    /// that screenshot.
    async fn crop(&self) -> Option<RgbImage> {
        let (store, flow, step) = self.history?;
        let (file, shot) = store.last_passing_shot(flow, step).await.ok()??;
        let Rect { x, y, width, height } = shot.outline?;
        let around = Rect::new(x - CROP_MARGIN, y - CROP_MARGIN, width + 2.0 * CROP_MARGIN, height + 2.0 * CROP_MARGIN);
        let around = around.intersection(Rect::new(0.0, 0.0, shot.width, shot.height))?;
        let image = tokio::task::spawn_blocking(move || image::open(file)).await.ok()?.ok()?;
        let area = to_screen(around, f64::from(image.width()) / shot.width);
        Some(image.crop_imm(area.x as u32, area.y as u32, area.width as u32, area.height as u32).into_rgb8())
    }
}

/// Scrolls to where the element was, and returns that box in the top viewport if it can be seen.
async fn show_last_position(place: &FramedDocument, recorded: Rect) -> Result<Option<Rect>, BrowserError> {
    let view = place.document.view().await?;
    let viewport = Rect::new(0.0, 0.0, view.width, view.height);
    let in_viewport = |scroll: Point| recorded.moved_by(Point { x: -scroll.x, y: -scroll.y });
    let mut rect = in_viewport(view.scroll);
    if rect.intersection(viewport) != Some(rect) {
        let (there, middle) = (recorded.centre(), viewport.centre());
        let scrolled = place.document.scroll(None, Point { x: there.x - middle.x, y: there.y - middle.y }).await?;
        rect = in_viewport(scrolled.unwrap_or(view.scroll));
    }
    let shown = rect.intersection(viewport);
    place.reveal(shown.unwrap_or(viewport).centre()).await?;
    place.document.next_frame().await?;
    let placement = place.placement(None).await?.unwrap_or(Placement::TOP);
    Ok(shown.map(|rect| placement.outward_rect(rect)))
}

fn to_screen(rect: Rect, ratio: f64) -> ScreenBox {
    ScreenBox::new(rect.x * ratio, rect.y * ratio, rect.width * ratio, rect.height * ratio)
}
