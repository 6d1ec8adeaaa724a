//! Distinguishes checkboxes and radio buttons ("marks") from letters and icons.

use crate::grey::Grey;
use crate::space::{Area, area, centre};

const RAYS: usize = 16;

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
        let (down, across) = (ray as f32 * std::f32::consts::TAU / RAYS as f32).sin_cos();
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
