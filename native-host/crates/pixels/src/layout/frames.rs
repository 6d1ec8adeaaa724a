//! Detects the straight lines in a picture and the boxes that they form: fields, buttons, cells and panels.

use crate::grey::Grey;
use crate::space::{Area, area, shared_columns};

/// The minimum difference in shade for an edge. It can be low, because a line must also be long.
const MIN_LINE_CONTRAST: i32 = 6;
/// The limit on lines. A picture with more, such as a photograph, has no frames worth the time to search for.
const MAX_HORIZONTAL_LINES: usize = 6000;

/// Finds the horizontal lines, from top to bottom. A line's height is the distance between its two edges.
pub fn lines(grey: &Grey, em: i32) -> Vec<Area> {
    let (mut lines, mut open): (Vec<Area>, usize) = (Vec::new(), 0);
    for y in 0..grey.height {
        open += lines[open..].iter().take_while(|line| line.min.y < y - 12).count();
        let (mut start, mut sign) = (0, 0);
        let steps = grey.row(y + 1).iter().zip(grey.row(y - 1)).map(|(a, b)| i32::from(*a) - i32::from(*b));
        for (x, step) in (0..).zip(steps.chain([0])) {
            let here = i32::from(step >= MIN_LINE_CONTRAST) - i32::from(step <= -MIN_LINE_CONTRAST);
            if here == sign {
                continue;
            }
            if sign != 0 && x - start >= em * 5 / 4 {
                let edge = area(start, y, x - start, 1);
                // The two edges of a border form one line, even if a rounded corner makes one of them shorter.
                let is_its_own = |line: &&mut Area| {
                    y - line.max.y <= 1
                        && line.height() <= em / 2
                        && shared_columns(**line, edge) * 3 >= line.width().max(edge.width()) * 2
                };
                match lines[open..].iter_mut().find(is_its_own) {
                    Some(line) => *line = line.union(&edge),
                    None => lines.push(edge),
                }
            }
            (start, sign) = (x, here);
        }
    }
    if lines.len() > MAX_HORIZONTAL_LINES {
        lines.retain(|line| line.width() > 4 * em);
        lines.truncate(MAX_HORIZONTAL_LINES);
    }
    // Drop the faint lines that compression leaves beside a strong one (ringing artefacts).
    let strengths: Vec<i32> = lines.iter().map(|line| strength(grey, *line)).collect();
    let rings = |(index, line): &(usize, &Area)| {
        let mut near = lines.iter().zip(&strengths).skip(index.saturating_sub(150)).take(300);
        strengths[*index] < 16
            && near.any(|(other, theirs)| {
                *theirs >= 4 * strengths[*index].max(8) && other.inflate(4, 7).contains_box(line)
            })
    };
    lines.iter().enumerate().filter(|line| !rings(line)).map(|(_, line)| *line).collect()
}

/// Finds each box that lies between two of the lines and has a vertical edge (a wall) at both ends, smallest first.
pub fn frames(grey: &Grey, lines: &[Area], em: i32) -> Vec<Area> {
    let mut frames = Vec::new();
    for (index, top) in lines.iter().enumerate() {
        let below = lines[index + 1..].iter().filter(|bottom| bottom.min.y - top.max.y >= em * 3 / 4);
        let spans = |bottom: &&Area| shared_columns(*top, **bottom) * 5 >= top.width() * 3;
        let ends_alike =
            |bottom: &&Area| (top.min.x - bottom.min.x).abs().max((top.max.x - bottom.max.x).abs()) <= em * 2 / 3;
        let nearest = below.clone().filter(spans).take(3).filter(|bottom| !ends_alike(bottom));
        for bottom in nearest.chain(below.filter(ends_alike).take(6)) {
            frames.extend(between(grey, *top, *bottom, em));
        }
    }
    frames.sort_by_key(|frame| frame.area());
    // Remove duplicates. A border with a shadow, a bevel or a focus ring is found several times, and a cell is also
    // found merged with the next one.
    let mut distinct: Vec<Area> = Vec::new();
    for frame in frames {
        let is_a_part = |known: &Area| {
            let is_as_wide = (known.min.x - frame.min.x).abs().max((known.max.x - frame.max.x).abs()) <= em / 2;
            is_as_wide
                && frame.inflate(em / 2, 2).contains_box(known)
                && (frame.height() <= 5 * em || is_repeated(*known, frame, &distinct))
        };
        if !distinct.iter().any(|known| is_about(*known, frame, em * 2 / 3) || is_a_part(known)) {
            distinct.push(frame);
        }
    }
    distinct
}

/// Whether the frame holds another just like `part`, as a column holds cells.
fn is_repeated(part: Area, frame: Area, all: &[Area]) -> bool {
    let is_its_like = |other: &Area| (other.size() - part.size()).abs().to_array().iter().all(|by| *by <= 3);
    all.iter().any(|other| *other != part && frame.inflate(4, 2).contains_box(other) && is_its_like(other))
}

fn is_about(a: Area, b: Area, slack: i32) -> bool {
    [a.min - b.min, a.max - b.max].iter().all(|by| by.x.abs().max(by.y.abs()) <= slack)
}

fn between(grey: &Grey, top: Area, bottom: Area, em: i32) -> Vec<Area> {
    let (first, last) = (top.max.y, bottom.min.y);
    let height = last - first;
    // A label may interrupt the top line, so the bottom line determines the box's width.
    let (left, right) = (bottom.min.x, bottom.max.x);
    // Only buttons and wide panels have very round corners. Any other such frame is made of stacked letters.
    let reach = if height > 4 * em && right - left < 10 * em { 2 } else { (height / 2 + 2).min(2 * em) };
    let is_wall = |x: i32, margin: i32| {
        // The stride is odd and short, so that the letters of evenly spaced lines do not pass for a wall.
        let rows = (first + margin..last - margin).step_by(if height > 72 { 3 } else { 1 });
        let (allowed, mut gaps) = ((rows.len() / 10).min(4), [0, 0]);
        rows.into_iter().all(|y| {
            let step = step(grey, x, y);
            // Text that is cut off at the end of its field touches the wall.
            let is_covered =
                margin == 0 && (x - right).abs().max((x - top.max.x).abs()) <= 2 && step.abs() > 8 * MIN_LINE_CONTRAST;
            gaps = [
                gaps[0] + usize::from(step < MIN_LINE_CONTRAST && !is_covered),
                gaps[1] + usize::from(step > -MIN_LINE_CONTRAST && !is_covered),
            ];
            gaps[0].min(gaps[1]) <= allowed
        })
    };
    let mut walls: Vec<i32> = (left - 2..right + 2).filter(|x| is_wall(*x, 0)).collect();
    // The wall of a rounded end lies beyond the end of the lines, and is vertical only at mid-height.
    let rounded = |end: i32, outward: i32| {
        let mut beyond = (-1..=reach).map(|by| end + by * outward);
        beyond.find(|x| is_wall(*x, (height * 2 / 5).min((x - end).abs() * 2 + 3)))
    };
    if walls.first().is_none_or(|wall| *wall > left + 3) {
        walls.splice(0..0, rounded(left, -1));
    }
    if walls.last().is_none_or(|wall| *wall < right - 4) {
        walls.extend(rounded(right - 1, 1));
    }
    // A caret or the end of a selection looks like a wall, but touches the text before it and stays inside its field.
    let (outermost, is_low) =
        (walls.first().zip(walls.last()).map(|(a, b)| a + em / 2..b - em / 2).unwrap_or(0..0), height <= 3 * em);
    let is_a_caret = |x: &i32| {
        let goes_on = [first - top.height() - 2, last + bottom.height() + 1]
            .iter()
            .any(|y| step(grey, *x, *y).abs() >= MIN_LINE_CONTRAST);
        let is_drawn = |x: i32| (first + 1..last - 1).any(|y| (grey.at(x, y + 1) - grey.at(x, y)).abs() > 60);
        is_low && outermost.contains(x) && !goes_on && (2..=4 + em / 6).any(|by| is_drawn(x - by))
    };
    let carets: Vec<i32> = walls.iter().copied().filter(is_a_caret).collect();
    walls.retain(|x| carets.iter().all(|caret| !(0..=4).contains(&(x - caret))));
    let (y, full) = (top.center().y, bottom.center().y - top.center().y);
    let boxes = walls.windows(2).map(|pair| area(pair[0], y, pair[1] - pair[0] + 1, full + 1));
    let has_a_top = |frame: &Area| shared_columns(*frame, top) * 5 >= (frame.width() - reach) * 2;
    // A wall that continues past a line without meeting it belongs to an enclosing panel.
    let has_corners = |frame: &Area| {
        let corners =
            [(top, -1), (bottom, 1)].into_iter().flat_map(|line| [(line, frame.min.x), (line, frame.max.x - 1)]);
        corners.into_iter().all(|((line, outward), x)| {
            let goes_on =
                (3..3 + em / 2).all(|by| step(grey, x, line.center().y + by * outward).abs() >= MIN_LINE_CONTRAST);
            line.inflate(3, 0).x_range().contains(&x) || !goes_on
        })
    };
    // Compression adds faint lines above and below a word, and its letters would then be mistaken for walls. So a wall
    // must not be much stronger than its line.
    let is_one_drawing = |frame: &Area| {
        let steepest = |x: i32, y: i32| (-1..=1).map(|by| step(grey, x + by, y).abs()).max().unwrap_or(0);
        let wall = |x: i32| (-2..=2).map(|by| steepest(x, frame.center().y + by * em / 5)).min().unwrap_or(0);
        let line = |line: Area| strength(grey, line.intersection(&frame.inflate(0, em)).unwrap_or(line));
        // A field's bevel is faint on two adjacent sides, so each wall is compared with the line that it pairs with.
        let fits = |x: i32, own: Area| wall(x) <= 4 * line(own).max(10);
        let beside = if frame.width() >= 5 * em { bottom } else { top };
        frame.height() > 3 * em || (fits(frame.min.x, top) && fits(frame.max.x - 1, beside))
    };
    let is_a_disc = |frame: &Area| frame.width() < 3 * em && bottom.width() * 4 < frame.width() * 3;
    // A small frame must be symmetric. A capital E and the next letter look like a frame rounded at one end only.
    let is_even = |frame: &Area| {
        frame.width() >= 4 * em || ((left - frame.min.x).max(0) - (frame.max.x - right).max(0)).abs() <= 2
    };
    boxes
        .filter(|frame| frame.width() >= em * 5 / 4)
        .filter(is_even)
        .filter(is_one_drawing)
        .filter(|frame| !is_a_disc(frame))
        .filter(has_a_top)
        .filter(has_corners)
        .collect()
}

/// The contrast that a line has along its whole length: the minimum of five samples.
fn strength(grey: &Grey, line: Area) -> i32 {
    let steepest = |x: i32| line.y_range().map(|y| (grey.at(x, y + 1) - grey.at(x, y - 1)).abs()).max().unwrap_or(0);
    (1..6).map(|sixths| steepest(line.min.x + line.width() * sixths / 6)).min().unwrap_or(0)
}

fn step(grey: &Grey, x: i32, y: i32) -> i32 {
    grey.at(x + 1, y) - grey.at(x - 1, y)
}
