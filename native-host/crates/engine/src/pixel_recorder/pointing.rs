//! Turns a point on the screen into a target. It describes the control as it looked before the pointer reached it, which
//! is how a replay will see it, and then tries the description.

use std::collections::VecDeque;

use surefoot_base::outcome::Failure;
use surefoot_core::geometry::Point;
use surefoot_core::pixels::{PixelKind, PixelTarget};
use surefoot_core::target::Target;
use surefoot_desktop::Frame;
use surefoot_matcher::{LEXICON, Rules};
use surefoot_pixels::space::{Area, Spot, stored};
use surefoot_pixels::{Described, Patch, Pointer, Screen, change, changed_regions, is_blank, pictures};

use super::state::{Glimpse, PixelRecorder, PointedTarget};
use crate::scene::{OpenWindow, window_at};

/// On a canvas, a click more than this many pixels from any control is recorded by its coordinates.
const FAR: f64 = 120.0;
/// A highlight and the tooltip below it are no higher than this together, in pixels. A higher change is new content.
const HIGHEST_HOVER: i32 = 120;

/// How far the caption of a toolbar button may be below its icon.
const CAPTION_REACH: i32 = 30;

/// A control, the capture of its window in which it was described, and that window.
pub(super) struct Sighting {
    pub described: Described,
    pub frame: Frame,
    pub window: Option<OpenWindow>,
}

impl PixelRecorder {
    /// Describes the control at a point of the latest capture. With `is_exact`, the position on it is always kept.
    pub fn point_at(&mut self, at: Point, is_exact: bool) -> Result<PointedTarget, Failure> {
        let sighting = self.sight(&self.history.clone(), at)?;
        self.pointed(sighting, at, is_exact)
    }

    /// Finds the control at a point. `history` ends with the button press.
    pub(super) fn sight(&self, history: &VecDeque<Glimpse>, at: Point) -> Result<Option<Sighting>, Failure> {
        let (spot, Some(latest)) = (Spot::new(at.x, at.y), history.front()) else { return Ok(None) };
        let window = window_at(&latest.scene.windows(&self.ocr)?, spot).filter(|it| it.named().is_some()).cloned();
        let now = alone(window.as_ref(), &latest.scene.frame);
        let is_near = |it: &Described| self.canvas.is_none() || it.area.to_f64().inflate(FAR, FAR).contains(spot);
        let describe = |frame: &Frame, unsteady: Vec<Area>| {
            let screen = self.screen(frame, window.as_ref()).with_unsteady(unsteady);
            let described =
                if is_blank(frame) { None } else { surefoot_pixels::describe(&screen, Pointer::Click(spot))? };
            Ok::<_, Failure>(described.filter(is_near))
        };
        let Some(hovered) = describe(&now, Vec::new())? else { return Ok(None) };
        let own = hovered.frame.unwrap_or(hovered.area).union(&Area::new(spot.to_i32(), spot.to_i32()).inflate(1, 1));
        let was_elsewhere = |it: &&Glimpse| match it.pointer {
            // A highlight may span a whole row.
            Some(pointer) => !own.to_f64().inflate(160.0, 10.0).contains(Spot::new(pointer.x, pointer.y)),
            None => change(&it.scene.frame, &latest.scene.frame, Some(hovered.area), None).is_some(),
        };
        let has_moved = |it: &&Glimpse| {
            it.pointer.is_some_and(|it| !own.to_f64().inflate(8.0, 8.0).contains(Spot::new(it.x, it.y)))
        };
        // An older capture than the one at the last step may show other data.
        let recent = || history.iter().take(1 + history.iter().take_while(|it| it.step == self.steps.len()).count());
        let earlier = [recent().find(was_elsewhere), recent().find(has_moved)];
        for then in earlier.into_iter().flatten().map(|it| alone(window.as_ref(), &it.scene.frame)) {
            if then == now {
                break;
            }
            let changed = changed_regions(&then, &now);
            let (near, elsewhere): (Vec<Area>, Vec<Area>) = changed.into_iter().partition(|it| it.intersects(&own));
            let Some(plain) = describe(&then, elsewhere)? else { continue };
            let is_hover = near.iter().all(|it| it.height() <= HIGHEST_HOVER)
                && plain.area.inflate(4, CAPTION_REACH).intersects(&own);
            let (before, after) = (plain.target.wording(), hovered.target.wording());
            let has_its_words =
                after.is_empty() || after.split(' ').any(|word| before.contains(word)) && before.len() >= after.len();
            // The frame that a flat button gets under the pointer may pass for a field's.
            let has_a_new_frame = hovered.target.kind() == PixelKind::Field
                && !plain.target.text.is_empty()
                && hovered.area.contains_box(&plain.area)
                && plain.frame.is_none();
            if is_hover && (has_its_words || has_a_new_frame || self.is_found(&plain, &now)?) {
                return Ok(Some(Sighting { described: plain, frame: then, window }));
            }
        }
        Ok(Some(Sighting { described: hovered, frame: now, window }))
    }

    pub(super) fn pointed(
        &mut self,
        sighting: Option<Sighting>,
        at: Point,
        is_exact: bool,
    ) -> Result<PointedTarget, Failure> {
        let Some(Sighting { described, frame, window }) = sighting else { return self.by_coordinates(at) };
        let (spot, area, target) = (Spot::new(at.x, at.y), described.area, &described.target);
        // In a line of several words, each word may be a separate link, so the position must be kept.
        let is_one_thing = target.kind() != PixelKind::Text || !target.text.contains(' ');
        let icon = self.screen(&frame, None).icon_above(area).filter(|_| target.kind() == PixelKind::Button);
        let parts = [Some(area.inflate(4, 4)), described.frame, icon.map(|icon| icon.union(&area).inflate(4, 4))];
        let is_on_it = parts.iter().flatten().any(|part| part.to_f64().contains(spot));
        let position = (is_exact || !is_one_thing || !is_on_it).then(|| stored(area).offset_of(at));
        Ok(PointedTarget { target: self.target(Sighting { described, frame, window })?, position, area: Some(area) })
    }

    /// Builds the control's target, tries it, and saves its image in the flow's folder if there is one.
    pub(super) fn target(&mut self, Sighting { described, frame, window }: Sighting) -> Result<Target, Failure> {
        if !self.is_found(&described, &frame)? {
            let patch = Patch::recorded(&described.target, described.picture.clone());
            let when = if patch.is_some_and(|it| it.find(&frame).is_some()) {
                "once the screen looks different"
            } else {
                "at all"
            };
            self.warnings.push(format!(
                "A replay will not find the {} {when}. Reach it with keys, or point at a text that names it.",
                described.target.describe()
            ));
        }
        let mut pixels: PixelTarget = pictures::target_of(described);
        if let Some(folder) = &self.folder {
            self.kept.extend(pictures::keep(&mut pixels, folder)?);
        }
        let canvas = self.canvas.clone().map(|(canvas, _)| canvas).unwrap_or_default();
        let mut target = Target { pixels: Some(pixels.into()), ..canvas }.escaped();
        target.pixels.iter_mut().for_each(|pixels| pixels.window = window.as_ref().and_then(OpenWindow::named));
        Ok(target)
    }

    pub(super) fn screen<'a>(&'a self, frame: &'a Frame, window: Option<&OpenWindow>) -> Screen<'a> {
        Screen::new(frame, &self.ocr).titled(window.map_or("", |own| own.title.text()))
    }

    pub(super) fn is_found(&self, described: &Described, frame: &Frame) -> Result<bool, Failure> {
        let outcome = surefoot_pixels::find(&Screen::new(frame, &self.ocr), &described.target, Rules::new(LEXICON))?;
        Ok(outcome.found.is_some_and(|(area, _)| area.intersects(&described.area)))
    }

    /// Targets the canvas element itself with a position, for a point where no control was recognised.
    pub(super) fn by_coordinates(&self, at: Point) -> Result<PointedTarget, Failure> {
        let (canvas, density) = self.canvas.clone().ok_or_else(|| Failure::test("The screen is blank there."))?;
        let position = Point { x: (at.x / density).round(), y: (at.y / density).round() };
        Ok(PointedTarget { target: canvas.escaped(), position: Some(position), area: None })
    }
}

/// The capture with nothing but the window, if there is one.
pub(super) fn alone(window: Option<&OpenWindow>, frame: &Frame) -> Frame {
    window.map_or_else(|| Frame::clone(frame), |own| own.alone(frame))
}
