//! Finds the control that is boxed in one screenshot in another, as recording and then replaying a step would.

use image::RgbImage;
use surefoot_matcher::Rules;

use crate::describe::{Described, describe};
use crate::find::{RankedCandidate, find};
use crate::ocr::{Ocr, OcrError};
use crate::patch::Patch;
use crate::pointing::Pointer;
use crate::screen::Screen;
use crate::space::Area;
use crate::windows::{self, PicturedWindow, lasting_title};

pub struct Comparison {
    /// The boxed control, in words.
    pub sought: String,
    pub found: Option<Area>,
    pub sightings: Vec<RankedCandidate>,
}

pub fn find_again(
    recorded: &RgbImage,
    boxed: Area,
    now: &RgbImage,
    ocr: &Ocr,
    rules: Rules,
) -> Result<Comparison, OcrError> {
    let (then, present) = in_parallel(|| windows::windows(recorded, ocr, None), || windows::windows(now, ocr, None));
    let (then, mut present) = (then?, present?);
    let own = then.iter().position(|window| window.area.contains(boxed.center()));
    let title = own.map(|own| lasting_title(then[own].title.text())).unwrap_or_default();
    if own.is_some() && !present.iter().any(|window| window.title.is(&title)) {
        present = windows::windows(now, ocr, Some(&title))?;
    }
    let same = own.and_then(|_| present.iter().position(|window| window.title.is(&title)));
    let (recorded, now) = (visible_part(recorded, &then, own), visible_part(now, &present, same));
    let (screen, described) = in_parallel(
        || Screen::new(&now, ocr),
        || describe(&Screen::new(&recorded, ocr).titled(&title), Pointer::Box(boxed)),
    );
    let nothing = |sought: String| Ok(Comparison { sought, found: None, sightings: Vec::new() });
    let Some(Described { target, picture, .. }) = described? else {
        return nothing("a box in which nothing is drawn".to_owned());
    };
    let sought = own.map_or(target.describe(), |_| format!("{} in the window \"{title}\"", target.describe()));
    if own.is_some() && same.is_none() {
        return nothing(format!("{sought}, which is not there"));
    }
    let patch = Patch::recorded(&target, picture);
    let by_pixels = |area: Area| {
        let same = RankedCandidate { area, description: "the same pixels".to_owned(), score: 1.0, refusal: None };
        Ok(Comparison { sought: sought.clone(), found: Some(area), sightings: vec![same] })
    };
    if let Some(area) = patch.as_ref().and_then(|patch| patch.find(&now)) {
        return by_pixels(area);
    }
    let outcome = find(&screen, &target, rules)?;
    match patch.filter(|_| outcome.showing().is_none()).and_then(|patch| patch.find_icon(&target, &now)) {
        Some(area) => by_pixels(area),
        None => Ok(Comparison { sought, found: outcome.found.map(|(area, _)| area), sightings: outcome.sightings }),
    }
}

fn visible_part(picture: &RgbImage, all: &[PicturedWindow], own: Option<usize>) -> RgbImage {
    let in_front = |own: usize| all[..own].iter().map(|window| window.area).collect::<Vec<_>>();
    own.map_or_else(|| picture.clone(), |own| windows::only(picture, &[all[own].area], &in_front(own)))
}

pub fn in_parallel<A: Send, B>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (thread, own) = (scope.spawn(a), b());
        (thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), own)
    })
}
