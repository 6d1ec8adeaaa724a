//! The vision rung: a model looks at the screen and proposes boxes, and the verifier judges
//! the control that the grid lookup finds in each.

use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::geometry::{Placement, Point, Rect};
use surefoot_core::matching::{Verified, Verifier};
use surefoot_core::probe::View;

use super::seeker::Seeker;
use super::{Found, Place, grid};
use crate::browser::{BrowserError, Tab};
use crate::models::{Question, ScreenBox, Sighting, Vision};
use crate::outcome::{Attempt, Rung};
use crate::secrets::Secrets;

/// A step asks again only if the page has changed since, and this often in all.
const MOST_CALLS: usize = 2;

/// The vision rung for one step.
pub struct Eyes<'a> {
    vision: &'a Vision,
    secrets: &'a Secrets,
    /// What the step does, as a verb.
    action: &'static str,
    /// The digest of each page that the model was shown.
    shown: Vec<u64>,
    /// An accepted pick, kept so that a control that is not ready yet costs no second call.
    pick: Option<(Place, Verified)>,
    pub(super) attempts: Vec<Attempt>,
}

impl<'a> Eyes<'a> {
    pub fn new(vision: &'a Vision, secrets: &'a Secrets, action: &'static str) -> Eyes<'a> {
        Eyes { vision, secrets, action, shown: Vec::new(), pick: None, attempts: Vec::new() }
    }

    pub(super) async fn look(
        &mut self,
        tab: &Tab,
        place: &Place,
        seeker: &mut Seeker<'_>,
    ) -> Result<Option<Found>, BrowserError> {
        let Some(recorded) = seeker.target.fingerprint.as_ref().filter(|_| !seeker.is_hidden()) else {
            return Ok(None);
        };
        let found = |verified| Found { verified, rung: Rung::Vision, selector: None };
        if let Some((_, pick)) = self.pick.as_ref().filter(|(picked_in, _)| picked_in == place) {
            let is_the_pick = |now: &Fingerprint| pick.guard(seeker.lens.clone()).admits(now);
            let now = place.document.candidate(pick.candidate().handle, &seeker.lens).await?;
            if now.is_ok_and(|now| is_the_pick(&now.fingerprint)) {
                return Ok(Some(found(pick.clone())));
            }
        }
        if self.shown.contains(&seeker.digest()) || self.shown.len() >= MOST_CALLS {
            return Ok(None);
        }

        let last_position = show_last_position(place, recorded.rect).await?;
        let screenshot = tab.screenshot(true, Some(self.secrets.hidden_texts())).await?;
        let (screen, view) = (screenshot.to_image()?, screenshot.view);
        let ratio = f64::from(screen.width()) / view.width;
        let question = self.question(seeker, recorded, &view, last_position.map(|rect| to_screen(rect, ratio)));
        let scroll = (view.scroll, place.document.view().await?.scroll);
        self.shown.push(seeker.digest());
        let answer = match self.vision.locate(screen, &question).await {
            Ok(answer) => answer,
            Err(error) => {
                self.refuse(String::new(), error.to_string());
                return Ok(None);
            }
        };
        answer.discarded.iter().for_each(|why| self.refuse(String::new(), why.clone()));
        if answer.sightings.is_empty() && answer.discarded.is_empty() {
            self.refuse(String::new(), format!("the model did not find it: {}", answer.evidence));
        }

        // The boxes hold only for the page as it was pictured, and the model took its time.
        let _ = tab.top().await?.scroll(None, scroll.0).await?;
        let _ = place.document.scroll(None, scroll.1).await?;
        for sighting in &answer.sightings {
            let area = sighting.area;
            let area = Rect::new(area.x / ratio, area.y / ratio, area.width / ratio, area.height / ratio);
            if let Some(verified) = self.judge(tab, place, seeker, area, sighting).await? {
                self.pick = Some((place.clone(), verified.clone()));
                return Ok(Some(found(verified)));
            }
        }
        Ok(None)
    }

    async fn judge(
        &mut self,
        tab: &Tab,
        place: &Place,
        seeker: &mut Seeker<'_>,
        area: Rect,
        sighting: &Sighting,
    ) -> Result<Option<Verified>, BrowserError> {
        let (lens, target, old) = (seeker.lens.clone(), seeker.target, seeker.old);
        let page = seeker.survey(&place.document).await?;
        let centre = area.centre();
        let boxed = format!("the box at {:.0}, {:.0}", centre.x, centre.y);
        let Some((found_in, handle)) = grid::lookup(tab, area, &lens).await? else {
            self.refuse(boxed, "there is no control in it".to_owned());
            return Ok(None);
        };
        let (Ok(candidate), Some(recorded)) = (found_in.document.candidate(handle, &lens).await?, &target.fingerprint)
        else {
            return Ok(None);
        };
        let verdict = match found_in.document == place.document {
            true => Verifier::new(recorded, page)
                .knowing(old)
                .verify_pick(&candidate)
                .map_err(|refusal| refusal.to_string()),
            false => Err("it is in another frame".to_owned()),
        };
        match verdict {
            Ok(mut verified) => {
                verified.confidence = sighting.confidence;
                verified.reasons.insert(0, format!("the model saw: {}", sighting.evidence));
                Ok(Some(verified))
            }
            Err(why) => {
                self.refuse(format!("{} in {boxed}", candidate.fingerprint.describe()), why);
                Ok(None)
            }
        }
    }

    fn question(
        &self,
        seeker: &Seeker,
        recorded: &Fingerprint,
        view: &View,
        last_position: Option<ScreenBox>,
    ) -> Question {
        let quoted = |what: &str, text: &String| format!("{what} \"{text}\"");
        let context = recorded.row_key().iter().map(|key| quoted("in the row", key));
        let context = context.chain(recorded.sections.first().map(|title| quoted("under", title)));
        let context: Vec<String> =
            context.chain(recorded.dialog.iter().map(|title| quoted("in the dialog", title))).collect();
        let safe = |text: &str| self.secrets.redact(text);
        Question {
            action: self.action.to_owned(),
            kind: recorded.kind().noun().to_owned(),
            label: safe(recorded.wording()),
            context: safe(&context.join(", ")),
            failed_selector: safe(&seeker.target.selectors.first().map(ToString::to_string).unwrap_or_default()),
            last_position,
            // A query or fragment may hold a session's token.
            page_url: safe(view.url.split(['?', '#']).next().unwrap_or_default()),
            page_title: safe(&view.title),
        }
    }

    fn refuse(&mut self, proposal: String, refusal: String) {
        self.attempts.push(Attempt { rung: Rung::Vision, proposal, refusal });
    }
}

/// Scrolls to where the element was, and returns that box in the top viewport if it can be seen.
async fn show_last_position(place: &Place, recorded: Rect) -> Result<Option<Rect>, BrowserError> {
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
    ScreenBox { x: rect.x * ratio, y: rect.y * ratio, width: rect.width * ratio, height: rect.height * ratio }
}
