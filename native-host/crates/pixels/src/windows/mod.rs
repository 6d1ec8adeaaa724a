//! Reads the windows of a remote desktop from its picture: their outlines, their titles, and which covers which.

mod outline;
mod title;

use image::{Rgb, RgbImage};

use crate::grey::Grey;
use crate::ocr::{Ocr, OcrError};
use crate::screen::Screen;
use crate::space::{Area, area};
use crate::spelling::could_fit;
use outline::{CORNER, Outline};
pub use title::{Title, lasting_title};

/// A picture with more crosses than this in corners shows something else, such as a board of cards.
const MAX_WINDOWS: usize = 12;
/// The colour of everything that is not part of the window that is searched.
const HIDDEN: Rgb<u8> = Rgb([128; 3]);

#[derive(Clone, Debug)]
pub struct PicturedWindow {
    pub area: Area,
    /// Where the title is written. A click there brings the window forward, and does nothing else.
    pub title_area: Area,
    pub title: Title,
    /// The shades of the title bar and its text, which change when the window gets the keyboard.
    pub look: (i32, i32),
}

impl PicturedWindow {
    pub fn has_look(&self, (paper, ink): (i32, i32)) -> bool {
        (self.look.0 - paper).abs() <= 10 && (self.look.1 - ink).abs() <= 30
    }
}

/// The windows in a picture, from front to back. One with the `wanted` title is found even without a cross.
pub fn windows(picture: &RgbImage, ocr: &Ocr, wanted: Option<&str>) -> Result<Vec<PicturedWindow>, OcrError> {
    let screen = Screen::without_layout(picture, ocr);
    let grey = &screen.layout.grey;
    let outlines = outline::with_a_cross(grey);
    let mut found: Vec<PicturedWindow> = Vec::new();
    for own in
        outlines.iter().filter(|own| !outlines.iter().any(|other| is_a_pane(own.area, other.area))).take(MAX_WINDOWS)
    {
        found.extend(titled(&screen, *own)?);
    }
    if let Some(wanted) = wanted.filter(|wanted| !found.iter().any(|it| it.title.is(wanted))) {
        let own = window_titled(picture, ocr, wanted)?;
        found.retain(|other| own.as_ref().is_none_or(|own| !own.title_area.intersects(&other.title_area)));
        found.extend(own);
    }
    let depth = |own: &PicturedWindow| found.iter().filter(|other| covers(grey, other.area, own.area)).count();
    let mut ordered: Vec<(usize, PicturedWindow)> = found.iter().map(|it| (depth(it), it.clone())).collect();
    ordered.sort_by_key(|(depth, _)| *depth);
    Ok(ordered.into_iter().map(|(_, window)| window).collect())
}

/// Finds a window by its title alone, for one whose cross is missing or too blurred to see.
fn window_titled(picture: &RgbImage, ocr: &Ocr, wanted: &str) -> Result<Option<PicturedWindow>, OcrError> {
    let screen = Screen::new(picture, ocr);
    let (grey, runs) = (&screen.layout.grey, screen.layout.runs.iter());
    let fitting = runs.filter(|run| wanted.contains('*') || could_fit(wanted, run.width(), run.height()));
    let mut outlines: Vec<Outline> =
        fitting.filter_map(|run| outline::around(grey, *run, run.height() * 3 / 2, grey.width)).collect();
    outlines.dedup_by_key(|it| it.area);
    for own in outlines.into_iter().filter(|it| outline::has_a_bar(grey, *it)).take(2 * MAX_WINDOWS) {
        if let Some(window) = titled(&screen, own)?.filter(|it| it.title.is(wanted)) {
            return Ok(Some(window));
        }
    }
    Ok(None)
}

/// A copy of the picture that shows only the `shown` parts, less those that are `covered`.
pub fn only(picture: &RgbImage, shown: &[Area], covered: &[Area]) -> RgbImage {
    let whole = area(0, 0, picture.width() as i32, picture.height() as i32);
    let mut copy =
        RgbImage::from_raw(picture.width(), picture.height(), vec![HIDDEN[0]; picture.len()]).unwrap_or_default();
    let parts = shown.iter().map(|part| (part, true)).chain(covered.iter().map(|part| (part, false)));
    for (part, is_shown) in parts.filter_map(|(part, is_shown)| Some((part.intersection(&whole)?, is_shown))) {
        for y in part.y_range() {
            let start = 3 * (y * whole.width() + part.min.x) as usize;
            let row = start..start + 3 * part.width() as usize;
            match is_shown {
                true => (*copy)[row.clone()].copy_from_slice(&picture.as_raw()[row]),
                false => (*copy)[row].fill(HIDDEN[0]),
            }
        }
    }
    copy
}

/// A side panel or a document has a cross too, but shares sides with its window.
fn is_a_pane(own: Area, other: Area) -> bool {
    let distances = [own.min - other.min, other.max - own.max].into_iter().flat_map(|by| by.to_array());
    own.area() < other.area()
        && other.inflate(CORNER, CORNER).contains_box(&own)
        && distances.filter(|by| by.abs() <= CORNER).count() >= 2
}

/// Where two windows overlap, only the border of the one in front shows.
fn covers(grey: &Grey, front: Area, back: Area) -> bool {
    let Some(shared) = front.intersection(&back).filter(|_| front != back) else { return false };
    let shows = |own: Area, other: Area| outline::border_in(grey, own, other.inflate(-CORNER / 2, -CORNER / 2));
    shared.width().min(shared.height()) > CORNER
        && shows(front, back).unwrap_or(0.0) > shows(back, front).unwrap_or(0.0)
}

fn titled(screen: &Screen, Outline { area, bar }: Outline) -> Result<Option<PicturedWindow>, OcrError> {
    let Some(line) = outline::writing_in(&screen.layout.grey, bar) else { return Ok(None) };
    screen.read_until_sure([line])?;
    let look = screen.layout.grey.background_and_foreground(line);
    Ok(Title::read(screen.readings(line)).map(|title| PicturedWindow { area, title_area: line, title, look }))
}
