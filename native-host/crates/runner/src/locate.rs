//! Implements `surefoot locate`: finds a control in a screenshot as a replay would, and lists the candidates.

use std::path::Path;

use image::RgbImage;
use image::imageops::crop_imm;
use serde::Serialize;
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_core::geometry::{Point, Rect};
use surefoot_core::pixels::{PixelKind, PixelTarget};
use surefoot_matcher::Rules;
use surefoot_models::marks;
use surefoot_pixels::space::{Area, centre, restored, stored};
use surefoot_pixels::{Comparison, Ocr, Patch, RankedCandidate, Screen, in_parallel, is_blank, pictures};

pub enum Sought<'a> {
    Boxed { reference: &'a Path, area: Area },
    Written(Box<PixelTarget>),
}

/// The output of `locate --json`, so its format must stay stable. Coordinates are pixels of the searched screenshot.
#[derive(Serialize)]
pub struct Location {
    pub found: bool,
    pub point: Option<Point>,
    #[serde(rename = "box")]
    pub rect: Option<Rect>,
    pub sought: String,
    /// The best match comes first.
    pub candidates: Vec<Candidate>,
}

#[derive(Serialize)]
pub struct Candidate {
    #[serde(rename = "box")]
    pub rect: Rect,
    pub description: String,
    pub score: f64,
    pub refusal: Option<String>,
}

/// Searches the screenshot `screen`. If `annotated` is given, writes a copy there with the candidates outlined.
pub fn locate(
    screen: &Path,
    sought: Sought,
    annotated: Option<&Path>,
    settings: &Settings,
) -> Result<Location, Failure> {
    let (ocr, load) = (pictures::ocr(settings), |file: &Path| pictures::load(file).map(|picture| picture.into_rgb8()));
    let rules = Rules { threshold: settings.threshold, ..Rules::new(surefoot_matcher::LEXICON) };
    let (picture, location) = match sought {
        Sought::Written(target) => {
            ocr.warm_up()?;
            let picture = load(screen)?;
            let location = written(&Screen::new(&picture, &ocr), *target, rules)?;
            (picture, location)
        }
        Sought::Boxed { reference, area } => {
            // Tesseract starts while the pictures are decoded. If that fails, the first reading says so.
            let _ = ocr.warm_up();
            let (picture, recorded) = in_parallel(|| load(screen), || load(reference));
            let (picture, recorded) = (picture?, recorded?);
            let whole = surefoot_pixels::space::area(0, 0, recorded.width() as i32, recorded.height() as i32);
            let area =
                area.intersection(&whole).filter(|inside| inside.area() >= area.area() / 4).ok_or_else(|| {
                    Failure::usage(format!(
                        "{}: the box lies outside it, which is {}x{}.",
                        reference.display(),
                        whole.width(),
                        whole.height()
                    ))
                    .with_remedy("Give --box as x,y,width,height in the pixels of the reference.")
                })?;
            let location = boxed(&picture, &recorded, area, &ocr, rules)?;
            (picture, location)
        }
    };
    annotated.map_or(Ok(()), |file| annotate(picture, &location, file)).map(|()| location)
}

fn written(screen: &Screen, target: PixelTarget, rules: Rules) -> Result<Location, Failure> {
    let mut outcome = surefoot_pixels::find(screen, &target, rules)?;
    if outcome.showing().is_none() && target.kind() == PixelKind::Text {
        outcome =
            surefoot_pixels::find(screen, &PixelTarget { kind: Some(PixelKind::Words), ..target.clone() }, rules)?;
    }
    Ok(Location::of(target.describe(), outcome.found.map(|(area, _)| area), outcome.sightings))
}

fn boxed(picture: &RgbImage, recorded: &RgbImage, area: Area, ocr: &Ocr, rules: Rules) -> Result<Location, Failure> {
    let [x, y, width, height] = [area.min.x, area.min.y, area.width(), area.height()].map(|length| length as u32);
    let is_drawn =
        || !is_blank(&crop_imm(recorded, x.saturating_sub(2), y.saturating_sub(2), width + 4, height + 4).to_image());
    if Patch::is_unchanged(recorded, picture, area) && is_drawn() {
        let same =
            Candidate { rect: stored(area), description: "the same pixels".to_owned(), score: 1.0, refusal: None };
        return Ok(Location::at(Some(area), "the boxed control".to_owned(), vec![same]));
    }
    let Comparison { sought, found, sightings } = surefoot_pixels::find_again(recorded, area, picture, ocr, rules)?;
    Ok(Location::of(sought, found, sightings))
}

impl Location {
    fn of(sought: String, found: Option<Area>, sightings: Vec<RankedCandidate>) -> Location {
        let candidate = |it: RankedCandidate| Candidate {
            rect: stored(it.area),
            description: it.description,
            score: (it.score * 1000.0).floor() / 1000.0,
            refusal: it.refusal.map(|refusal| refusal.to_string()),
        };
        Location::at(found, sought, sightings.into_iter().map(candidate).collect())
    }

    fn at(area: Option<Area>, sought: String, candidates: Vec<Candidate>) -> Location {
        let point = area.map(centre).map(|spot| Point { x: spot.x.floor(), y: spot.y.floor() });
        Location { found: area.is_some(), point, rect: area.map(stored), sought, candidates }
    }
}

fn annotate(mut picture: RgbImage, location: &Location, file: &Path) -> Result<(), Failure> {
    let outlined = |it: &Candidate| (restored(it.rect).inflate(3, 3).into(), format!(": {:.0}%", it.score * 100.0));
    marks::draw_with_remarks(&mut picture, location.candidates.iter().map(outlined));
    files::write_atomically(file, &pictures::to_png(picture))
}
