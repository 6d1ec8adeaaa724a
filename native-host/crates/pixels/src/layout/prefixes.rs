//! Splits checkboxes, expanders and icons off the start of a line. They may stand as close to their label as letters
//! stand to each other, and OCR would read them as letters.

use super::ink::pieces;
use super::marks;
use crate::grey::Grey;
use crate::space::{Area, shared_columns};

/// A tree item may have an expander, a checkbox and an icon.
const MAX_PREFIXES: usize = 3;

#[derive(Default)]
pub struct Split {
    pub marks: Vec<Area>,
    pub icons: Vec<Area>,
    pub text: Area,
}

pub fn split(grey: &Grey, run: Area, em: i32) -> Split {
    let mut split = Split { text: run, ..Split::default() };
    if run.width() < 2 * em || run.height() > 3 * em {
        return split;
    }
    let mut rest = columns(pieces(grey, run));
    for _ in 0..MAX_PREFIXES {
        let Some(all) = bounds(&rest) else { break };
        let is_before = |mark: &Area| split.marks.iter().chain(&split.icons).all(|it| it.max.x <= mark.min.x);
        let first = rest[0];
        let (prefix, is_a_mark) = match marks::at_start(grey, all, &rest, em).filter(is_before) {
            Some(mark) => (mark, true),
            None if is_an_icon(grey, first, &rest[1..], em) => (first, false),
            None => break,
        };
        rest.retain(|piece| piece.min.x >= prefix.max.x);
        let Some(text) = bounds(&rest) else { break };
        if is_a_mark { &mut split.marks } else { &mut split.icons }.push(prefix);
        split.text = if prefix.max.x > run.min.x { text } else { run };
    }
    // The arrow of a combo box or a submenu may be as close to the end of the text.
    if let [letters @ .., last, arrow] = &rest[..]
        && arrow.min.x - last.max.x >= 2
        && is_a_triangle(grey, *arrow, letters, em)
        && let Some(text) = bounds(&rest[..rest.len() - 1]).filter(|_| letters.len() >= 2)
    {
        split.text = text;
        split.icons.push(*arrow);
    }
    split
}

/// Joins the pieces that stand above each other, such as an i and its dot, and orders them from left to right.
fn columns(mut pieces: Vec<Area>) -> Vec<Area> {
    pieces.sort_by_key(|piece| piece.min.x);
    pieces.dedup_by(|next, last| {
        let is_joined = shared_columns(*next, *last) > 0;
        *last = if is_joined { last.union(next) } else { *last };
        is_joined
    });
    pieces
}

fn bounds(pieces: &[Area]) -> Option<Area> {
    pieces.iter().copied().reduce(|all, piece| all.union(&piece))
}

/// An icon is about square, and either stands out from the line of letters or is solid.
fn is_an_icon(grey: &Grey, first: Area, rest: &[Area], em: i32) -> bool {
    let Some(next) = rest.first().filter(|next| next.min.x > first.max.x) else { return false };
    // The next piece may be an icon too, so the letters are measured further on.
    let letters = &rest[usize::from(rest.len() > 3)..];
    let Some(line) = bounds(letters).filter(|line| line.width() >= em) else { return false };
    let mut bottoms: Vec<i32> = letters.iter().map(|it| it.max.y).collect();
    bottoms.sort_unstable();
    let baseline = bottoms[(bottoms.len() - 1) / 2];
    let is_squarish = first.width() * 10 >= first.height() * 7 && first.width() * 10 <= first.height() * 15;
    let stands_out = first.height() * 10 >= em * 11
        && first.min.y < line.min.y
        && first.max.y > baseline
        && first.height() >= (baseline - line.min.y).max(em * 9 / 10) + 3;
    (is_squarish && stands_out) || (next.min.x - first.max.x >= em / 3 && is_a_triangle(grey, first, letters, em))
}

/// No letter is solid, unless the others are too.
fn is_a_triangle(grey: &Grey, piece: Area, letters: &[Area], em: i32) -> bool {
    let is_solid = |piece: Area| has_a_solid_square(grey, piece, (em * 3 / 10).max(3));
    piece.width().max(piece.height()) <= em * 3 / 2 && is_solid(piece) && !letters.iter().any(|it| is_solid(*it))
}

fn has_a_solid_square(grey: &Grey, piece: Area, side: i32) -> bool {
    let (paper, ink) = grey.background_and_foreground(piece);
    let is_ink = |x: i32, y: i32| (grey.at(x, y) - paper).abs() * 4 > (ink - paper).abs() * 3;
    let is_solid = |x: i32, y: i32| (0..side * side).all(|index| is_ink(x + index % side, y + index / side));
    (piece.min.y..=piece.max.y - side).any(|y| (piece.min.x..=piece.max.x - side).any(|x| is_solid(x, y)))
}
