//! Distinguishes checkboxes and radio buttons ("marks") from letters and icons.

use std::sync::LazyLock;

use crate::grey::Grey;
use crate::space::{Area, area, centre};

const RAYS: usize = 16;
/// The sine and cosine of each ray.
static DIRECTIONS: LazyLock<[(f32, f32); RAYS]> =
    LazyLock::new(|| std::array::from_fn(|ray| (ray as f32 * std::f32::consts::TAU / RAYS as f32).sin_cos()));
const MIN_OUTLINE_CONTRAST: i32 = 14;

/// Looks for a mark just before a line of text, or at its start. Such a mark may be too faint or too close to its label
/// to be a blob of its own. `pieces` are the line's letters, from left to right.
pub fn at_start(grey: &Grey, line: Area, pieces: &[Area], em: i32) -> Option<Area> {
    let middle = line.center().y;
    let fits = |mark: &Area| {
        let (inside, after) = pieces.split_at(pieces.partition_point(|piece| piece.min.x < mark.max.x));
        // A round or square letter is no taller than the other letters.
        let is_taller =
            |letter: &Area| letter.height() + 2 <= mark.height() || letter.width() * 5 > letter.height() * 4;
        inside.iter().all(|piece| mark.inflate(2, 2).contains_box(piece))
            && after.first().is_some_and(|next| next.min.x >= mark.max.x + 2)
            && (inside.is_empty() || after.iter().skip(1).take(6).filter(|it| !is_taller(it)).count() <= 1)
            && (inside.is_empty() || mark.height() >= em + 2)
    };
    let sizes = (em * 2 / 3).max(9)..=em * 2;
    // Only a place where the background ends can be a mark's left side.
    let begins = |x: &i32| (grey.at(*x, middle) - grey.at(x - 2, middle)).abs() >= MIN_OUTLINE_CONTRAST;
    let lefts: Vec<i32> = (line.min.x - em * 13 / 4..=line.min.x + 1).filter(begins).collect();
    let mut boxes = sizes.rev().flat_map(|size| {
        let tops = move || middle - size / 2 - em / 4..=middle - size / 2 + em / 4;
        let near = lefts.iter().filter(move |x| *x + size + em * 5 / 4 >= line.min.x);
        near.flat_map(move |x| tops().map(move |y| area(*x, y, size, size)))
    });
    boxes.find(|mark| is_outlined(grey, *mark) && fits(mark) && is_plain_inside(grey, *mark))
}

/// Whether the box holds a square or a circle that stands free on its background.
fn is_outlined(grey: &Grey, mark: Area) -> bool {
    let (middle, Area { min, max }) = (mark.center(), mark);
    // The middle of each side, and the way out from there.
    let sides =
        [(min.x, middle.y, -1, 0), (max.x - 1, middle.y, 1, 0), (middle.x, min.y, 0, -1), (middle.x, max.y - 1, 0, 1)];
    let paper = grey.at(min.x - 2, middle.y);
    let stands_free = |&(x, y, right, down): &(i32, i32, i32, i32)| {
        let contrast = (grey.at(x, y) - paper).abs();
        contrast >= MIN_OUTLINE_CONTRAST
            && (grey.at(x + 2 * right, y + 2 * down) - paper).abs() <= (contrast / 2).min(40)
    };
    let is_straight = |&(x, y, right, down): &(i32, i32, i32, i32)| {
        let (own, half) = (grey.at(x, y), mark.width() / 2 - 1 - mark.width() / 8);
        let slack = (own - paper).abs() * 3 / 5;
        let is_off = |by: &i32| {
            let (x, y) = (x + by * down.abs(), y + by * right.abs());
            (grey.at(x, y) - own).abs() > slack || (grey.at(x + 2 * right, y + 2 * down) - paper).abs() > slack.min(40)
        };
        // A tick may reach across a side.
        (-half..half).filter(is_off).nth(half as usize / 2).is_none()
    };
    sides.iter().all(stands_free) && (sides.iter().all(is_straight) || is_a_circle(grey, mark, paper))
}

fn is_a_circle(grey: &Grey, mark: Area, paper: i32) -> bool {
    let (centre, radius) = (centre(mark).to_f32(), mark.width() as f32 / 2.0);
    let at = |ray: usize, out: f32| {
        let (down, across) = DIRECTIONS[ray];
        grey.between(centre.x + across * out, centre.y + down * out) - paper as f32
    };
    let edge = |ray: usize| at(ray, radius - 0.5).abs().max(at(ray, radius - 1.3).abs());
    let is_free = |ray: usize| at(ray, radius + 1.5).abs() <= (edge(ray) / 2.0).min(30.0);
    let inside = |ray: usize| at(ray, radius * 0.57);
    (0..RAYS).all(|ray| edge(ray) >= MIN_OUTLINE_CONTRAST as f32 && is_free(ray))
        && (0..RAYS).filter(|ray| (inside(*ray) - inside((ray + 5) % RAYS)).abs() > 50.0).count() <= 4
}

/// A mark holds at most a tick or a dot, so most of its inside has one shade. An icon is busier.
fn is_plain_inside(grey: &Grey, mark: Area) -> bool {
    let inside = mark.inflate(-2, -2);
    let strokes = |shades: Vec<i32>| shades.windows(2).filter(|pair| (pair[0] - pair[1]).abs() > 60).count();
    let down = |sixths: i32| inside.y_range().map(|y| grey.at(inside.min.x + inside.width() * sixths / 6, y)).collect();
    [2, 3, 4].into_iter().map(|sixths| strokes(down(sixths))).sum::<usize>() <= 11
}

/// Whether the blob's outline is a whole square or circle of about the size of text.
pub fn is_mark(grey: &Grey, blob: Area, em: i32) -> bool {
    if blob.width().max(blob.height()) > 3 * em {
        return false;
    }
    // Compression adds faint specks around a mark, so the box of the strong pixels alone is tested too.
    let (paper, ink) = grey.background_and_foreground(blob);
    let is_drawn = |(x, y): &(i32, i32)| (grey.at(*x, *y) - paper).abs() * 5 > (ink - paper).abs() * 2;
    let pixels = blob.y_range().flat_map(|y| blob.x_range().map(move |x| (x, y))).filter(is_drawn);
    has_an_outline(grey, blob, em)
        || pixels
            .map(|(x, y)| area(x, y, 1, 1))
            .reduce(|all, it| all.union(&it))
            .is_some_and(|core| core != blob && has_an_outline(grey, core, em))
}

fn has_an_outline(grey: &Grey, blob: Area, em: i32) -> bool {
    let (short, long) = (blob.width().min(blob.height()), blob.width().max(blob.height()));
    if short * 10 < em * 8 || long * 10 > em * 24 || long * 10 > short * 12 {
        return false;
    }
    let (paper, ink) = grey.background_and_foreground(blob);
    let (middle, least) = (centre(blob).to_f32(), ((paper - ink).abs() as f32 * 0.22).clamp(10.0, 45.0));
    // The distance from the centre to the outline along a ray, scaled so that the sides of the blob's box are at 1.
    let reach = |ray: usize| {
        let (down, across) = DIRECTIONS[ray];
        let square = 1.0 / across.abs().max(down.abs());
        let is_drawn = |out: &f32| {
            let (x, y) = (across * out * blob.width() as f32 / 2.0, down * out * blob.height() as f32 / 2.0);
            (grey.between(middle.x + x, middle.y + y) - paper as f32).abs() >= least
        };
        ((0..14).map(|step| square - step as f32 * 0.05).find(is_drawn).unwrap_or(0.0), square)
    };
    let rays: Vec<(f32, f32)> = (0..RAYS).map(reach).collect();
    let slack = 0.1 + 1.6 / short as f32;
    let is_whole = rays.iter().all(|(out, square)| *out >= square.min(1.0) - slack);
    // The corners of a rounded square may lie anywhere between the circle and the square, but all four must agree.
    let corners = rays.iter().skip(RAYS / 8).step_by(RAYS / 4).map(|(out, _)| *out);
    // A mark contains at most a tick or a dot, so a vertical scan crosses few strokes.
    let strokes = |shades: Vec<i32>| {
        shades
            .chunk_by(|a, b| {
                ((a - paper).abs() * 2 > (ink - paper).abs()) == ((b - paper).abs() * 2 > (ink - paper).abs())
            })
            .count()
    };
    let down = [2, 3, 4]
        .map(|sixths| strokes(blob.y_range().map(|y| grey.at(blob.min.x + blob.width() * sixths / 6, y)).collect()));
    is_whole
        && down.iter().all(|count| *count <= 6)
        && corners.clone().fold(0.0, f32::max) - corners.fold(f32::MAX, f32::min) <= slack
}
