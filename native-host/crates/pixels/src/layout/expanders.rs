//! Recognises the triangles, chevrons, plus and minus signs that open the items of a tree.

use super::{Layout, pieces};
use crate::space::{Area, area, shared_rows};

/// The expander before a tree item's label. An icon and a checkbox may stand between them.
pub fn expander_before(layout: &Layout, label: Area) -> Option<Area> {
    let (em, half) = (layout.em, layout.ems(0.8).max(7));
    let is_a_word =
        |run: &&Area| run.width() > 3 * em && shared_rows(**run, label) > em / 2 && run.max.x <= label.min.x;
    let left = layout.runs.iter().filter(is_a_word).map(|run| run.max.x).fold(label.min.x - 6 * em, i32::max);
    // The colour of the pane's border would be taken for the row's, so each stretch has its own background.
    let mut stretches = (left..label.min.x - em / 2)
        .rev()
        .step_by(2)
        .map(|x| area(x - em, label.center().y - half, 2 * em + 2, 2 * half + 1));
    stretches.find_map(|part| expander_among(layout, &pieces(&layout.grey, part), part)).map(|(expander, _)| expander)
}

/// The triangle, chevron, plus or minus that lies wholly inside `part`, and whether it stands for an open item.
pub fn expander_among(layout: &Layout, pieces: &[Area], part: Area) -> Option<(Area, bool)> {
    let (em, middle) = (layout.em, part.center().y);
    let is_whole =
        |it: &&Area| it.min.x > part.min.x && it.max.x < part.max.x && (it.center().y - middle).abs() <= em / 3 + 1;
    pieces.iter().filter(is_whole).find_map(|piece| {
        let (width, height) = (piece.width(), piece.height());
        if !(em * 2 / 5..=em * 8 / 5).contains(&width.max(height)) || width.max(height) < 5 {
            return None;
        }
        let (paper, ink) = layout.grey.background_and_foreground(*piece);
        let amount = |x: i32, y: i32| {
            (layout.grey.at(piece.min.x + x, piece.min.y + y) - paper).abs() as f32 / (ink - paper).abs().max(1) as f32
        };
        let cells: Vec<Vec<f32>> = (0..height).map(|y| (0..width).map(|x| amount(x, y)).collect()).collect();
        let turned: Vec<Vec<f32>> = (0..width).map(|x| (0..height).map(|y| amount(x, y)).collect()).collect();
        let outer = pieces.iter().find(|other| *other != piece && other.contains_box(piece));
        let is_centred = |outer: &Area| {
            let off = (outer.center() - piece.center()).abs();
            off.x.max(off.y) <= 1 && outer.width() <= 2 * width + 3 && (outer.width() - outer.height()).abs() <= em / 2
        };
        let frame = piece.inflate(2, 2 + (width - height).max(0) / 2);
        let is_boxed = outer.is_some_and(is_centred)
            || layout.marks.iter().any(|mark| mark.contains_box(piece) && is_centred(mark));
        let is_alone =
            !pieces.iter().any(|other| other != piece && other.area() > 4 && other.intersects(&piece.inflate(2, 2)));
        match () {
            () if is_a_plus(&cells) && (is_boxed || is_alone) => Some((frame, false)),
            () if height <= 1 + em / 8 && (is_boxed || is_alone && (ink - paper).abs() > 120) => Some((frame, true)),
            () if !is_alone || outer.is_some() => None,
            () if points_down(&cells) => Some((*piece, true)),
            () if points_down(&turned) => Some((*piece, false)),
            () => is_a_corner(&cells).then_some((*piece, true)),
        }
    })
}

/// The first and last place in a row that has ink.
fn span(row: &[f32]) -> Option<(i32, i32)> {
    Some((row.iter().position(|it| *it > 0.35)? as i32, row.iter().rposition(|it| *it > 0.35)? as i32))
}

/// Whether the drawing is centred, and narrows steadily from its whole width to a point.
fn points_down(rows: &[Vec<f32>]) -> bool {
    let (spans, width) = (rows.iter().filter_map(|row| span(row)).collect::<Vec<_>>(), rows[0].len() as i32);
    let widths: Vec<i32> = spans.iter().map(|(first, last)| last + 1 - first).collect();
    let is_as_wide_as_due = |(index, own): (usize, &i32)| {
        let due = width as f32 * (1.0 - (index as f32 + 0.3) / widths.len() as f32);
        (*own as f32 - due).abs() <= (width as f32 / 4.0).max(2.2)
    };
    widths.len() >= 3
        && width as usize >= rows.len()
        && spans.iter().all(|(first, last)| (first + last + 1 - width).abs() <= 2)
        && widths[0] >= widths[widths.len() - 1] + 3
        && widths.iter().enumerate().all(is_as_wide_as_due)
}

/// Windows draws an open item's expander as a triangle in the lower right corner of a square.
fn is_a_corner(rows: &[Vec<f32>]) -> bool {
    let size = rows.len() as i32;
    let fits = |(y, row): (i32, &Vec<f32>)| {
        span(row).is_some_and(|(first, last)| last >= size - 2 && (first + y + 1 - size).abs() <= 1)
    };
    (rows[0].len() as i32 - size).abs() <= 1 && (0..).zip(rows).all(fits)
}

fn is_a_plus(rows: &[Vec<f32>]) -> bool {
    let (height, width) = (rows.len() as i32, rows[0].len() as i32);
    let is_on_an_arm = |at: i32, size: i32| (2 * at + 1 - size).abs() <= 1 + size / 5;
    let is_on_the_axis = |at: i32, size: i32| (2 * at + 1 - size).abs() <= 1;
    let fits = |(y, row): (i32, &Vec<f32>)| {
        let is_drawn = |x: i32| row[x as usize] > 0.45;
        (0..width).any(|x| is_on_the_axis(x, width) && is_drawn(x))
            && (is_on_an_arm(y, height) || (0..width).all(|x| is_on_an_arm(x, width) || !is_drawn(x)))
    };
    (width - height).abs() <= 1 && (0..).zip(rows).all(fits)
}
