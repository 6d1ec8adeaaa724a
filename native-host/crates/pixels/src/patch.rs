//! The fast path for an unchanged control: finds the recorded pixels of the control and its labels, without OCR.

use image::{RgbImage, Rgba, RgbaImage};
use surefoot_core::geometry::Point;
use surefoot_core::pixels::{PixelKind, PixelTarget};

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

    /// The icon's box, if the screen shows it exactly once on another background. A dark theme often keeps the icons of
    /// a light one, so that their dark lines vanish and their white parts appear.
    pub fn find_icon(&self, target: &PixelTarget, screen: &RgbImage) -> Option<Area> {
        if target.kind() != PixelKind::Picture || !target.row.is_empty() || !target.under.is_empty() {
            return None;
        }
        let own = self.control.translate(-self.place.min.to_vector());
        let colour = |pixel: &[u8]| [0, 1, 2].map(|channel| i32::from(pixel[channel]));
        let distance = |a: [i32; 3], b: [i32; 3]| (0..3).map(|it| (a[it] - b[it]).abs()).max().unwrap_or(0);
        let then = |x: i32, y: i32| Some(colour(&self.picture.get_pixel_checked(x as u32, y as u32)?.0));
        let paper = then(own.min.x - 2, own.center().y)?;
        let points = own.y_range().flat_map(|y| own.x_range().map(move |x| (x, y)));
        let mut points: Vec<_> =
            points.filter_map(|(x, y)| Some((x - own.min.x, y - own.min.y, then(x, y)?))).collect();
        let colourfulness = |it: [i32; 3]| distance(it, [it[1]; 3]);
        points.sort_by_key(|(.., it)| -(2 * colourfulness(*it) + distance(*it, paper)));
        let now = |x: i32, y: i32| colour(&screen.get_pixel(x as u32, y as u32).0);
        let is_there = |&(left, top): &(i32, i32)| {
            let new = now(left - 2, top + own.height() / 2);
            let shift = [0, 1, 2].map(|channel| new[channel] - paper[channel]);
            // A pixel lets through at most as much of the background as its difference from that allows.
            let fits = |&(x, y, old): &(i32, i32, [i32; 3])| {
                let (seen, most) = (now(left + x, top + y), 255 - distance(old, paper) * 5 / 4);
                let through = ((seen[1] - old[1]) * 255 / shift[1]).clamp(0, most.max(0));
                distance(seen, [0, 1, 2].map(|channel| old[channel] + shift[channel] * through / 255)) <= 24
            };
            let shows = |&&(x, y, old): &&(i32, i32, [i32; 3])| {
                distance(old, paper).min(distance(now(left + x, top + y), new)) > 40
            };
            shift[1].abs() > 60 && points.iter().all(fits) && points.iter().filter(shows).count() >= 24
        };
        let (width, height) = (screen.width() as i32 - own.width(), screen.height() as i32 - own.height());
        let mut places = (0..height).flat_map(|top| (2..width).map(move |left| (left, top))).filter(is_there);
        let (left, top) = places.next()?;
        let is_the_same = |(x, y): (i32, i32)| (x - left).abs().max((y - top).abs()) <= 2;
        places.all(is_the_same).then(|| area(left, top, own.width(), own.height()))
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
