//! The fast path for an unchanged control: finds the recorded pixels of the control and its labels, without OCR.

use image::{RgbImage, Rgba, RgbaImage};
use surefoot_core::geometry::Point;
use surefoot_core::pixels::PixelTarget;

use crate::change::difference;
use crate::space::{Area, area, restored};

/// The tolerance for each colour channel. Even two lossless captures of a screen can differ this much.
const TOLERANCE: u8 = 10;
const PROBES: usize = 24;
/// If the probe pixels match in more places than this, the picture is too plain to search for.
const MAX_TRIES: usize = 400;
/// The furthest that a control's title is assumed to be above it or to its side, in pixels.
const REACH: i32 = 480;

/// A cut-out of a screen. Its transparent pixels match anything.
pub struct Patch {
    pub picture: RgbaImage,
    /// The boxes of the picture and of the control on the original screen.
    place: Area,
    control: Area,
}

impl Patch {
    /// Cuts `parts` out of the screen. `left_out` stays transparent, and is used to hide a field's content.
    pub(crate) fn of(screen: &RgbImage, control: Area, parts: &[Area], left_out: Option<Area>) -> Patch {
        let whole = area(0, 0, screen.width() as i32, screen.height() as i32);
        // The margin ensures that a text does not match the start of a longer one.
        let margin = |part: &Area| part.inflate(part.height().min(16), 2).intersection(&whole);
        let parts: Vec<Area> = parts.iter().filter_map(margin).collect();
        let place = parts.iter().fold(control, |all, part| all.union(part));
        let mut picture = RgbaImage::new(place.width() as u32, place.height() as u32);
        for (x, y) in parts.iter().flat_map(|part| part.y_range().flat_map(|y| part.x_range().map(move |x| (x, y)))) {
            if left_out.is_none_or(|inside| !inside.contains((x, y).into())) {
                let [red, green, blue] = screen.get_pixel(x as u32, y as u32).0;
                picture.put_pixel((x - place.min.x) as u32, (y - place.min.y) as u32, Rgba([red, green, blue, 255]));
            }
        }
        Patch { picture, place, control }
    }

    /// Whether the pixels of the control, its row and the area of its title are unchanged. This needs no OCR.
    pub fn is_unchanged(then: &RgbImage, now: &RgbImage, control: Area) -> bool {
        let row = area(0, control.min.y - 24, then.width() as i32, control.height() + 48);
        let above = area(control.min.x - REACH, control.min.y - REACH, control.width() + REACH * 3 / 2, REACH);
        [row, above].iter().all(|part| difference(then, now, Some(*part), None, TOLERANCE).is_none())
    }

    pub fn recorded(target: &PixelTarget, picture: RgbaImage) -> Option<Patch> {
        let (corner, control) = (target.image_at?, restored(target.rect?));
        let place = area(corner.x as i32, corner.y as i32, picture.width() as i32, picture.height() as i32);
        place.contains_box(&control).then_some(Patch { picture, place, control })
    }

    pub(crate) fn corner(&self) -> Point {
        Point { x: self.place.min.x.into(), y: self.place.min.y.into() }
    }

    /// The control's box, if the screen has this picture exactly once.
    pub fn find(&self, screen: &RgbImage) -> Option<Area> {
        let (width, height) = (screen.width() as i32, screen.height() as i32);
        let probes = self.probes();
        let (&(first, colour), rest) = probes.split_first()?;
        let is_near = |a: &[u8], b: &[u8]| (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= TOLERANCE);
        let at = |x: i32, y: i32| Some(screen.get_pixel_checked(x.try_into().ok()?, y.try_into().ok()?)?.0);
        let (mut found, mut tries) = (None, 0);
        for (index, _) in screen.as_raw().chunks_exact(3).enumerate().filter(|(_, pixel)| is_near(pixel, &colour)) {
            let (left, top) = (index as i32 % width - first.0, index as i32 / width - first.1);
            if !rest.iter().all(|((x, y), colour)| at(left + x, top + y).is_some_and(|pixel| is_near(&pixel, colour))) {
                continue;
            }
            tries += 1;
            let is_there = |(x, y, own): (u32, u32, &Rgba<u8>)| {
                own[3] == 0 || at(left + x as i32, top + y as i32).is_some_and(|pixel| is_near(&pixel, &own.0))
            };
            let is_inside =
                left >= 0 && top >= 0 && left + self.place.width() <= width && top + self.place.height() <= height;
            if tries > MAX_TRIES
                || (is_inside && self.picture.enumerate_pixels().all(is_there) && found.replace((left, top)).is_some())
            {
                return None;
            }
        }
        found.map(|(left, top)| self.control.translate((left - self.place.min.x, top - self.place.min.y).into()))
    }

    /// Samples pixels on edges, which quickly rule out most positions. The one with the rarest shade comes first.
    fn probes(&self) -> Vec<((i32, i32), [u8; 3])> {
        let (mut edges, mut counts) = (Vec::new(), [0_u32; 32]);
        for (y, row) in (0..).zip(self.picture.as_raw().chunks_exact(4 * self.picture.width().max(1) as usize)) {
            for (x, (before, own)) in (1..).zip(row.chunks_exact(4).zip(row.chunks_exact(4).skip(1))) {
                counts[usize::from(own[1] / 8)] += u32::from(own[3] > 0);
                if before[3] > 0 && own[3] > 0 && before[1].abs_diff(own[1]) > 40 {
                    edges.push(((x, y), [own[0], own[1], own[2]]));
                }
            }
        }
        let mut probes: Vec<_> = edges.iter().copied().step_by(edges.len() / PROBES + 1).collect();
        probes.sort_by_key(|(_, colour)| counts[usize::from(colour[1] / 8)]);
        probes
    }
}
