//! Detects changes between two captures of a screen, and recognises blank or locked screens.

use image::{RgbImage, RgbaImage};
use surefoot_core::word_lists::pages::LOCK_SCREEN_PHRASES;

use crate::layout::components;
use crate::ocr::OcrError;
use crate::screen::Screen;
use crate::space::{Area, area};

/// The largest change in a channel that is ignored. A lossy remote display changes less as it sharpens its picture.
const NOISE: u8 = 32;
/// A popup may be nearly of the colour of what it covers.
pub(crate) const NOISE_OF_A_POPUP: u8 = 6;
/// Changes that are closer than this, in pixels, belong together.
const TILE: usize = 6;
/// The maximum width of a blinking caret, in pixels.
const CARET: i32 = 4;

/// The bounding box of all changes within `part`, ignoring those in `left_out`. Returns `None` if nothing changed, or
/// if the change is no wider than a caret.
pub fn change(before: &RgbImage, now: &RgbImage, part: Option<Area>, left_out: Option<Area>) -> Option<Area> {
    difference(before, now, part, left_out, NOISE).filter(|changed| changed.width() > CARET)
}

/// The box of each separate change, except those no wider than a caret.
pub fn changed_regions(before: &RgbImage, now: &RgbImage) -> Vec<Area> {
    let mut regions = Changes::between(before, now, NOISE).regions();
    regions.retain(|region| region.width() > CARET);
    regions
}

/// Which pixels differ between two captures.
pub(crate) struct Changes {
    width: usize,
    is_changed: Vec<bool>,
}

impl Changes {
    pub fn between(before: &RgbImage, now: &RgbImage, noise: u8) -> Changes {
        let (width, mut is_changed) =
            (now.width().max(1) as usize, vec![before.dimensions() != now.dimensions(); now.len() / 3]);
        let rows =
            before.as_raw().chunks(3 * width).zip(now.as_raw().chunks(3 * width)).zip(is_changed.chunks_mut(width));
        for ((then, here), own) in rows.filter(|((then, here), _)| then != here) {
            for ((a, b), is_changed) in then.chunks(3).zip(here.chunks(3)).zip(own) {
                *is_changed |= a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > noise);
            }
        }
        Changes { width, is_changed }
    }

    pub fn at(&self, x: i32, y: i32) -> bool {
        (0..self.width as i32).contains(&x)
            && y >= 0
            && self.is_changed.get(y as usize * self.width + x as usize) == Some(&true)
    }

    pub fn regions(&self) -> Vec<Area> {
        let across = self.width.div_ceil(TILE);
        let mut tiles = vec![false; across * (self.is_changed.len() / self.width).div_ceil(TILE)];
        for (y, row) in self.is_changed.chunks(self.width).enumerate().filter(|(_, row)| row.contains(&true)) {
            tiles[y / TILE * across..]
                .iter_mut()
                .zip(row.chunks(TILE))
                .for_each(|(tile, own)| *tile |= own.contains(&true));
        }
        let tighten = |tiles: Area| {
            let all = tiles.scale(TILE as i32, TILE as i32);
            let pixels =
                all.y_range().flat_map(|y| all.x_range().map(move |x| (x, y))).filter(|(x, y)| self.at(*x, *y));
            pixels.map(|(x, y)| area(x, y, 1, 1)).reduce(|all, pixel| all.union(&pixel))
        };
        let all: Vec<Area> = components(across, tiles).into_iter().filter_map(tighten).collect();
        all.iter().copied().filter(|own| !all.iter().any(|other| other != own && other.contains_box(own))).collect()
    }
}

pub(crate) fn difference(
    before: &RgbImage,
    now: &RgbImage,
    part: Option<Area>,
    left_out: Option<Area>,
    noise: u8,
) -> Option<Area> {
    let whole = area(0, 0, now.width() as i32, now.height() as i32);
    if before.dimensions() != now.dimensions() {
        return Some(whole);
    }
    let part = part.map_or(Some(whole), |part| part.intersection(&whole))?;
    let mut changed: Option<Area> = None;
    for y in part.y_range() {
        let [then, here] = [before, now]
            .map(|image| &image.as_raw()[3 * (y * whole.width() + part.min.x) as usize..][..3 * part.width() as usize]);
        let pixels =
            (then != here).then(|| part.x_range().zip(then.chunks(3).zip(here.chunks(3)))).into_iter().flatten();
        for (x, (a, b)) in pixels {
            if a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > noise)
                && left_out.is_none_or(|it| !it.contains((x, y).into()))
            {
                changed = Some(changed.map_or(area(x, y, 1, 1), |all| all.union(&area(x, y, 1, 1))));
            }
        }
    }
    changed
}

/// The area around a control that may change just because it is pressed, even if the click has no effect.
pub fn press_feedback_area(control: Area) -> Area {
    control.inflate(control.height().min(24) * 6, control.height().min(24) * 3 / 2)
}

/// Blends a picture onto white. A canvas is transparent where nothing is drawn, and most pages are white behind it.
pub fn on_white(picture: RgbaImage) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [colour @ .., alpha] = picture.get_pixel(x, y).0;
        colour.map(|channel| 255 - (u16::from(255 - channel) * u16::from(alpha) / 255) as u8).into()
    })
}

/// Whether the picture is a single colour, apart from something as small as a mouse pointer.
pub fn is_blank(picture: &RgbImage) -> bool {
    let Some(paper) = picture.get_pixel_checked(picture.width() / 3, picture.height() / 3) else { return true };
    let is_drawn = |pixel: &&[u8]| pixel.iter().zip(paper.0).any(|(a, b)| a.abs_diff(b) > 12);
    picture.as_raw().chunks_exact(3).filter(is_drawn).nth((picture.len() / 3 / 50).min(200)).is_none()
}

/// Copies a row of four-byte pixels into a picture. `channels` are the byte offsets of red, green and blue.
pub fn paint_row(picture: &mut RgbImage, x: u32, y: u32, row: &[u8], channels: [usize; 3]) {
    let (width, x) = (picture.width() as usize, x as usize);
    let Some(own) = picture.chunks_exact_mut(3 * width.max(1)).nth(y as usize).and_then(|own| own.get_mut(3 * x..))
    else {
        return;
    };
    for (pixel, theirs) in own.chunks_exact_mut(3).zip(row.chunks_exact(4)) {
        pixel.copy_from_slice(&channels.map(|channel| theirs[channel & 3]));
    }
}

impl Screen<'_> {
    /// Whether text has appeared, disappeared or moved outside `left_out`. A new highlight or focus ring is ignored.
    pub fn has_other_text_than(&self, before: &Screen, left_out: Option<Area>) -> bool {
        let lacks = |ours: &Screen, theirs: &Screen| {
            let counts =
                |run: &&Area| run.width() >= 3 * ours.layout.em && left_out.is_none_or(|it| !it.intersects(run));
            let is_as_it_was = |run: &Area, other: &Area| {
                (run.min - other.min)
                    .abs()
                    .to_array()
                    .iter()
                    .chain(&[(run.width() - other.width()).abs()])
                    .all(|by| *by <= ours.layout.em / 2)
            };
            ours.layout
                .runs
                .iter()
                .filter(counts)
                .any(|run| !theirs.layout.runs.iter().any(|other| is_as_it_was(run, other)))
        };
        lacks(self, before) || lacks(before, self)
    }

    /// The field that holds this part of the screen.
    pub fn field_around(&self, part: Area) -> Option<Area> {
        self.layout.fields.iter().copied().find(|field| field.inflate(4, 4).contains_box(&part))
    }

    /// Returns the message on the screen, if it is a lock screen or a notice of a lost connection.
    pub fn interruption(&self) -> Result<Option<String>, OcrError> {
        let runs = &self.layout.runs[..if self.layout.runs.len() <= 16 { self.layout.runs.len() } else { 0 }];
        self.read(runs.iter().copied())?;
        let says_so = |text: &String| LOCK_SCREEN_PHRASES.iter().any(|phrase| text.to_lowercase().contains(phrase));
        Ok(runs.iter().map(|run| self.line(*run).text()).find(says_so))
    }
}
