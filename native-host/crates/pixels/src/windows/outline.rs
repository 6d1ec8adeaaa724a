//! Finds the outlines of windows in a picture. Whatever the system and the theme, a window is a rectangle with a cross
//! in its top right corner.

use crate::grey::Grey;
use crate::space::{Area, area};

/// The minimum difference in shade across a window's border, and between a cross and its background.
const BORDER_CONTRAST: i32 = 14;
const CROSS_CONTRAST: i32 = 22;
/// The lengths of a cross's arms that are tried, in pixels.
const ARMS: [i32; 5] = [2, 3, 4, 6, 8];
const MIN_WIDTH: i32 = 100;
const MIN_HEIGHT: i32 = 56;
/// How far apart the ends of two sides may be at a corner, which may be rounded.
pub const CORNER: i32 = 9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    pub area: Area,
    /// The title bar, without its buttons if they were seen.
    pub bar: Area,
}

/// The rectangles that have a cross in their top right corner.
pub fn with_a_cross(grey: &Grey) -> Vec<Outline> {
    let mut found: Vec<Outline> = Vec::new();
    for y in 3..grey.height - MIN_HEIGHT / 2 {
        let row = grey.row(y);
        for x in MIN_WIDTH..grey.width - 4 {
            let differs = |by: i32| row.get((x - by) as usize).is_some_and(|it| it.abs_diff(row[x as usize]) >= 16);
            let arm =
                ARMS.into_iter().find(|arm| differs(*arm) && (0..2).any(|even| is_a_cross(grey, x, y, *arm, even)));
            let is_known = |it: &Outline| it.bar.y_range().contains(&y) && it.area.x_range().contains(&x);
            let Some(arm) = arm.filter(|_| !found.iter().any(is_known)) else { continue };
            let (cross, reach) = (area(x - arm, y - arm, 2 * arm + 2, 2 * arm + 2), 6 * arm + 5);
            let outline = around(grey, cross, reach, reach);
            found.extend(
                outline.map(|it| Outline { bar: Area::new(it.bar.min, (cross.min.x, it.bar.max.y).into()), ..it }),
            );
        }
    }
    found
}

/// The rectangle in whose title bar `thing` is. Its top and right sides are at most `above` and `beside` pixels away.
pub fn around(grey: &Grey, thing: Area, above: i32, beside: i32) -> Option<Outline> {
    let middle = thing.center();
    let is_long = |x: &i32| share(thing.min.y..thing.min.y + MIN_HEIGHT, |y| is_side(grey, *x, y)) >= 0.92;
    // A border is several lines, and compression adds more. The one that goes on furthest counts.
    let best = |first: i32, outward: i32| {
        let near = (0..CORNER).map(|by| first + by * outward).filter(|x| (0..grey.width).contains(x) && is_long(x));
        near.map(|x| (x, end(thing.min.y + MIN_HEIGHT, grey.height, |y| is_side(grey, x, y)))).max_by_key(|it| it.1)
    };
    // A window hides what is behind it, so the first line that crosses its title bar is its own side.
    let (right, right_end) = best((thing.max.x + 1..=(thing.max.x + beside).min(grey.width - 1)).find(is_long)?, 1)?;
    let (left, left_end) = best((0..thing.min.x - 1).rev().find(is_long)?, -1)?;
    let across = |y: i32| share(left + CORNER..right - CORNER, |x| is_top_or_bottom(grey, x, y));
    let drawn = |x: i32, rows: std::ops::Range<i32>| share(rows, |y| is_side(grey, x, y));
    let is_a_corner = |x: i32, y: i32| y < 2 * CORNER || drawn(x, y - 2 * CORNER..y - CORNER / 2) < 0.9;
    let mut tops = ((thing.min.y - above).max(0)..thing.min.y - 1).rev();
    let top = tops.find(|y| across(*y) >= 0.9).filter(|y| is_a_corner(left, *y) || is_a_corner(right, *y))?;
    if right - left < MIN_WIDTH {
        return None;
    }
    let bottom_near =
        |end: i32, least: f64| (end - CORNER..=(end + CORNER).min(grey.height - 1)).rev().find(|y| across(*y) >= least);
    // One side may go on along another window's, or be covered together with a part of the bottom.
    let (short, long) = (left_end.min(right_end), left_end.max(right_end));
    let above_both = || (top + MIN_HEIGHT..short).rev().find(|y| across(*y) >= 0.93);
    let bottom = bottom_near(short, 0.93).or_else(|| bottom_near(long, 0.4)).or_else(above_both)?;
    let whole = Area::new((left, top).into(), (right + 1, bottom + 1).into());
    let bar = Area::new(whole.min, (whole.max.x, 2 * middle.y - top + 1).into());
    Some(Outline { area: whole.inflate(2, 2).intersection(&grey.bounds())?, bar })
}

/// Whether the top of a rectangle is a title bar: it has a button at one end, or a colour of its own. The first line of
/// a list or a panel has neither.
pub fn has_a_bar(grey: &Grey, Outline { area: whole, bar }: Outline) -> bool {
    let side = bar.height();
    let is_drawn = |x: i32| grey.contrast(area(x, bar.min.y, side * 3 / 2, side).inflate(-4, -4)) >= 40;
    let is_below = |x: &i32| (grey.at(*x, bar.min.y + 4) - grey.at(*x, bar.max.y + side / 3)).abs() >= BORDER_CONTRAST;
    is_drawn(whole.max.x - 2 * side)
        || (whole.x_range().filter(is_below).count() as i32 * 10 >= whole.width() * 8 && side < whole.height() / 2)
}

/// The box of the title in a title bar. The bar's colour may fade from top to bottom or from left to right.
pub fn writing_in(grey: &Grey, bar: Area) -> Option<Area> {
    let inside = bar.inflate(-4, -2);
    let step = |x: i32, y: i32| (grey.at(x + 1, y) - grey.at(x - 1, y)).abs();
    let steepest = |x: i32| inside.y_range().map(|y| step(x, y)).max().unwrap_or(0);
    let columns: Vec<i32> = inside.x_range().filter(|x| steepest(*x) >= 45).collect();
    let groups = columns.chunk_by(|a, b| b - a <= bar.height() * 2 / 3).map(|it| it[0]..it[it.len() - 1] + 1);
    let is_buttons =
        |it: &std::ops::Range<i32>| inside.max.x - it.end < bar.height() && it.len() < 4 * bar.height() as usize;
    let widest =
        groups.filter(|it| !is_buttons(it) && it.len() as i32 > bar.height().min(20)).max_by_key(|it| it.len())?;
    // An icon may begin the line, so its height is measured further on.
    let letters = widest.start + (widest.len() as i32 / 3).min(bar.height())..widest.end;
    let strongest = letters.clone().map(steepest).max()?;
    let mut rows = inside.y_range().filter(|y| letters.clone().any(|x| step(x, *y) * 5 >= strongest * 2));
    let top = rows.next()?;
    Some(area(widest.start, top, widest.len() as i32, rows.next_back()? + 1 - top))
}

/// How much of a window's border shows inside `part`, from 0 to 1. Returns `None` if none of it lies there.
pub fn border_in(grey: &Grey, window: Area, part: Area) -> Option<f64> {
    let Area { min, max } = window.inflate(-2, -2);
    let sides = [min.x, max.x - 1].into_iter().flat_map(|x| (min.y..max.y).map(move |y| (x, y, is_side(grey, x, y))));
    let ends =
        [min.y, max.y - 1].into_iter().flat_map(|y| (min.x..max.x).map(move |x| (x, y, is_top_or_bottom(grey, x, y))));
    let inside: Vec<bool> =
        sides.chain(ends).filter(|(x, y, _)| part.contains((*x, *y).into())).map(|it| it.2).collect();
    (!inside.is_empty()).then(|| inside.iter().filter(|is_drawn| **is_drawn).count() as f64 / inside.len() as f64)
}

/// `even` is 1 for a cross whose centre lies between pixels.
fn is_a_cross(grey: &Grey, x: i32, y: i32, arm: i32, even: i32) -> bool {
    let (before, after) = (|by: i32| -by, |by: i32| by + even);
    let sign = (grey.at(x, y) - grey.at(x - arm, y)).signum();
    let shade = |(right, down): (i32, i32)| sign * grey.at(x + right, y + down);
    let paper = [(before(arm), 0), (after(arm), even), (0, before(arm)), (even, after(arm))].map(shade);
    let (strongest, mean) = (paper.into_iter().fold(i32::MIN, i32::max), paper.iter().sum::<i32>() / 4);
    let stands_out = |by: i32| {
        let ink = [(before(by), before(by)), (after(by), before(by)), (before(by), after(by)), (after(by), after(by))];
        let ink = ink.map(shade);
        let own = ink.iter().sum::<i32>() / 4;
        ink.iter().all(|it| *it > strongest) && own - mean >= CROSS_CONTRAST
    };
    (0..=arm).rev().all(stands_out)
}

/// The screen's edge counts as a border, because a maximised window has no other.
fn is_side(grey: &Grey, x: i32, y: i32) -> bool {
    x == 0 || x == grey.width - 1 || spread([-1, 0, 1].map(|by| grey.at(x + by, y))) >= BORDER_CONTRAST
}

fn is_top_or_bottom(grey: &Grey, x: i32, y: i32) -> bool {
    y == 0 || y == grey.height - 1 || spread([-1, 0, 1].map(|by| grey.at(x, y + by))) >= BORDER_CONTRAST
}

fn spread([a, b, c]: [i32; 3]) -> i32 {
    a.max(b).max(c) - a.min(b).min(c)
}

/// Where a line that has reached `start` ends. It may have small gaps.
fn end(start: i32, limit: i32, is_drawn: impl Fn(i32) -> bool) -> i32 {
    let (mut end, mut at) = (start, start);
    while at < limit && at - end <= 4 {
        end = if is_drawn(at) { at } else { end };
        at += 1;
    }
    end
}

fn share(range: std::ops::Range<i32>, holds: impl Fn(i32) -> bool) -> f64 {
    range.clone().filter(|at| holds(*at)).count() as f64 / range.len().max(1) as f64
}
