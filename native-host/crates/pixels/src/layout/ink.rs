//! Segments a picture into strokes (connected edges), blobs (words or icons) and runs (blobs along a line of text).

use crate::grey::Grey;
use crate::space::{Area, area, gap, shared_columns, shared_rows};

/// The minimum difference in shade for the edge of a stroke.
const MIN_STROKE_CONTRAST: u8 = 28;
const TILE: usize = 8;
/// The limit on strokes, since a noisy picture has a huge number of them.
const MAX_STROKES: usize = 30_000;

/// A mask of the pixels where the shade changes sharply, horizontally or vertically.
pub struct Edges {
    width: usize,
    is_edge: Vec<bool>,
}

impl Edges {
    pub fn of(grey: &Grey) -> Edges {
        let (width, height) = (grey.width as usize, grey.height as usize);
        let (across, down) = (width.div_ceil(TILE), height.div_ceil(TILE));
        let (mut steps, mut peaks) = (vec![0_u8; width * height], vec![0_u8; across * down]);
        for (y, steps) in (0..).zip(steps.chunks_mut(width)) {
            let (above, row, below) = (grey.row(y - 1), grey.row(y), grey.row(y + 1));
            let each = steps[1..].iter_mut().zip(row.windows(3)).zip(above[1..].iter().zip(&below[1..]));
            for ((step, beside), (above, below)) in each {
                *step = beside[0].abs_diff(beside[2]).max(above.abs_diff(*below));
            }
            for (peak, tile) in peaks[y as usize / TILE * across..].iter_mut().zip(steps.chunks(TILE)) {
                *peak = tile.iter().fold(*peak, |peak, step| peak.max(*step));
            }
        }
        // Compression leaves ringing around a stroke, so the threshold rises with the strongest edge nearby.
        let least = |tile: usize| {
            let near = [tile.saturating_sub(across), tile.saturating_sub(1), tile, tile + 1, tile + across];
            let peak = near.iter().filter_map(|tile| peaks.get(*tile)).max().copied().unwrap_or(0);
            MIN_STROKE_CONTRAST.max((u32::from(peak) * 28 / 100) as u8)
        };
        let least: Vec<u8> = (0..peaks.len()).map(least).collect();
        let mut is_edge = Vec::with_capacity(steps.len());
        for (y, steps) in steps.chunks(width).enumerate() {
            for (tile, least) in steps.chunks(TILE).zip(&least[y / TILE * across..]) {
                is_edge.extend(tile.iter().map(|step| step >= least));
            }
        }
        Edges { width, is_edge }
    }

    pub fn clear(&mut self, part: Area) {
        let whole = area(0, 0, self.width as i32, (self.is_edge.len() / self.width) as i32);
        let Some(part) = part.intersection(&whole) else { return };
        for y in part.y_range() {
            self.is_edge[y as usize * self.width..][part.min.x as usize..part.max.x as usize].fill(false);
        }
    }

    /// Clears the top of a frame, but not where a label interrupts it.
    pub fn clear_around_text(&mut self, top: Area) {
        for x in top.x_range() {
            let has_edge = |y: i32| {
                y >= 0 && (0..self.width as i32).contains(&x) && self.is_edge[y as usize * self.width + x as usize]
            };
            if !has_edge(top.min.y - 1) {
                self.clear(area(x, top.min.y, 1, top.height()));
            }
        }
    }

    /// Clears the vertical lines that are at least `least` pixels long.
    pub fn clear_walls(&mut self, least: i32) {
        let mut lengths = vec![0; self.width];
        let mut walls = Vec::new();
        let blank = vec![false; self.width];
        for (y, row) in (0..).zip(self.is_edge.chunks(self.width).chain([&blank[..]])) {
            for (x, (length, is_edge)) in (0..).zip(lengths.iter_mut().zip(row)) {
                if !is_edge && *length >= least {
                    walls.push(area(x, y - *length, 1, *length));
                }
                *length = if *is_edge { *length + 1 } else { 0 };
            }
        }
        walls.into_iter().for_each(|wall| self.clear(wall));
    }

    /// The fraction of a stroke's box that is edge pixels. It is low for a hollow frame and high for a word.
    pub fn density(&self, stroke: Area) -> f64 {
        let row = |y: i32| &self.is_edge[y as usize * self.width..][stroke.min.x as usize..stroke.max.x as usize];
        stroke.y_range().map(|y| row(y).iter().filter(|is_edge| **is_edge).count()).sum::<usize>() as f64
            / f64::from(stroke.area())
    }

    /// The bounding box of each stroke. Its edges extend one pixel beyond it.
    pub fn strokes(&self) -> Vec<Area> {
        let strokes = self.components().into_iter().map(|stroke| stroke.inflate(-1, -1));
        strokes.filter(|stroke| !stroke.is_empty()).take(MAX_STROKES).collect()
    }

    fn components(&self) -> Vec<Area> {
        let (mut sets, mut above, mut here) = (Sets::default(), Vec::<(i32, i32, usize)>::new(), Vec::new());
        for (y, row) in (0..).zip(self.is_edge.chunks(self.width)) {
            let (mut x, mut passed) = (0, 0);
            for piece in row.chunk_by(|a, b| a == b) {
                let (start, end) = (x, x + piece.len() as i32);
                x = end;
                if piece[0] {
                    let own = sets.add(area(start, y, end - start, 1));
                    passed += above[passed..].iter().take_while(|(_, their_end, _)| *their_end < start).count();
                    let touching = above[passed..].iter().take_while(|(their_start, ..)| *their_start <= end);
                    touching.for_each(|(.., theirs)| sets.join(*theirs, own));
                    here.push((start, end, own));
                }
            }
            std::mem::swap(&mut above, &mut here);
            here.clear();
        }
        sets.boxes()
    }
}

/// The connected pieces of ink in a part of the picture. Unlike strokes, they are told apart by a gap of one pixel.
pub fn pieces(grey: &Grey, part: Area) -> Vec<Area> {
    let (paper, ink) = grey.background_and_foreground(part);
    let least = ((ink - paper).abs() * 3 / 10).max(12);
    let rows = part.y_range().flat_map(|y| part.x_range().map(move |x| (grey.at(x, y) - paper).abs() >= least));
    components(part.width() as usize, rows.collect())
        .into_iter()
        .map(|piece| piece.translate(part.min.to_vector()))
        .collect()
}

/// The box of each group of touching cells that are set, in a mask that is `width` cells wide.
pub fn components(width: usize, is_set: Vec<bool>) -> Vec<Area> {
    Edges { width: width.max(1), is_edge: is_set }.components()
}

/// Groups letters into words, whatever their size.
pub fn words(letters: &[Area]) -> Vec<Area> {
    let belong = |a: Area, b: Area| {
        let (low, high) = (a.height().min(b.height()), a.height().max(b.height()));
        shared_rows(a, b) * 3 >= low * 2 && high <= low * 2 && -shared_columns(a, b) * 3 <= low
    };
    group(letters, 20, belong)
}

/// Groups strokes that nearly touch into blobs, such as a word or the parts of an icon.
pub fn blobs(strokes: &[Area], em: i32) -> Vec<Area> {
    let belong = |a: Area, b: Area| {
        let is_beside =
            shared_rows(a, b) > 0 && -shared_columns(a, b) <= (em / 5).max(2).max(a.height().min(b.height()) / 4);
        let low = a.height().min(b.height());
        let is_part = low * 2 <= em || low < em && a.width().max(b.width()) <= em * 2 && gap(a, b) <= 2;
        is_beside || (is_part && shared_columns(a, b) > 0 && gap(a, b) <= (em / 3).max(3))
    };
    group(strokes, em, belong)
}

/// Groups blobs into runs: neighbours on a line of text with no frame edge between them.
pub fn runs(blobs: &[Area], em: i32, is_walled: impl Fn(Area, Area) -> bool) -> Vec<Area> {
    let belong = |a: Area, b: Area| {
        let (low, high) = (a.height().min(b.height()), a.height().max(b.height()));
        let is_in_line = shared_rows(a, b) * 5 >= low * 3 && (high <= low * 2 || low * 3 <= em * 2) && high <= em * 5;
        is_in_line && -shared_columns(a, b) <= high.clamp(em * 9 / 10, low.max(em) * 11 / 10) && !is_walled(a, b)
    };
    group(blobs, 5 * em, belong)
}

/// Splits a tall run at the pixel rows that are almost empty. The lines of a dense list touch, and so form one run.
pub fn lines_in(grey: &Grey, run: Area, em: i32) -> Vec<Area> {
    if run.height() < 2 * em || run.width() < 3 * em {
        return vec![run];
    }
    let (paper, ink) = grey.background_and_foreground(run.inflate(-1, 0));
    let is_ink = |x: i32, y: i32| (grey.at(x, y) - paper).abs() * 5 > (ink - paper).abs() * 2;
    let rows: Vec<(i32, bool)> =
        run.y_range().map(|y| (y, run.x_range().filter(|x| is_ink(*x, y)).count() > 3)).collect();
    let line = |rows: &[(i32, bool)]| {
        let (top, height) = (rows[0].0, rows.len() as i32);
        let mut columns = run.x_range().filter(|x| (top..top + height).any(|y| is_ink(*x, y)));
        let left = columns.next()?;
        Some(area(left, top, columns.next_back()? + 1 - left, height).inflate(0, 1))
    };
    let parts = rows.chunk_by(|a, b| a.1 == b.1).filter(|rows| rows[0].1 && rows.len() as i32 * 2 >= em);
    let lines: Vec<Area> = parts.filter_map(line).collect();
    if lines.len() > 1 { lines } else { vec![run] }
}

/// Extends a run over the letters at its ends that were cleared together with a frame's side.
pub fn completed(grey: &Grey, run: Area, em: i32) -> Area {
    let (paper, ink) = grey.background_and_foreground(run);
    let is_a_line = |x: i32| [run.min.y - 2, run.max.y + 1].iter().all(|y| (grey.at(x, *y) - paper).abs() >= 12);
    let has_ink = |x: i32| {
        run.y_range().filter(|y| (grey.at(x, *y) - paper) * (ink - paper) * 2 > (ink - paper).pow(2)).count() > 1
    };
    let extend = |mut end: i32, way: i32| {
        let limit = end + way * em;
        while let Some(next) = (1..=3).map(|by| end + way * by).take_while(|x| !is_a_line(*x)).find(|x| has_ink(*x)) {
            if (next - limit) * way > 0 || !(0..grey.width).contains(&next) {
                break;
            }
            end = next;
        }
        end
    };
    if run.height() > 2 * em || run.width() < run.height() || (ink - paper).abs() < 60 {
        return run;
    }
    Area::new((extend(run.min.x, -1), run.min.y).into(), (extend(run.max.x - 1, 1) + 1, run.max.y).into())
}

/// Merges the boxes for which `belong` holds. Boxes further apart than `reach` are never compared.
fn group(boxes: &[Area], reach: i32, belong: impl Fn(Area, Area) -> bool) -> Vec<Area> {
    let mut sorted = boxes.to_vec();
    sorted.sort_by_key(|each| each.min.x);
    let mut sets = Sets::default();
    for each in &sorted {
        sets.add(*each);
    }
    for (index, a) in sorted.iter().enumerate() {
        let near = sorted.iter().enumerate().skip(index + 1).take_while(|(_, b)| b.min.x <= a.max.x + reach);
        for (other, _) in near.filter(|(_, b)| shared_rows(*a, **b) >= -reach && belong(*a, **b)) {
            sets.join(index, other);
        }
    }
    let mut joined = sets.boxes();
    joined.sort_by_key(|each| (each.min.y, each.min.x));
    joined
}

/// A union-find structure over boxes. Each root holds the bounding box of its set.
#[derive(Default)]
struct Sets(Vec<(usize, Area)>);

impl Sets {
    fn add(&mut self, area: Area) -> usize {
        self.0.push((self.0.len(), area));
        self.0.len() - 1
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.0[index].0 != index {
            self.0[index].0 = self.0[self.0[index].0].0;
            index = self.0[index].0;
        }
        index
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a].1 = self.0[a].1.union(&self.0[b].1);
        self.0[b].0 = a;
    }

    fn boxes(self) -> Vec<Area> {
        self.0.into_iter().enumerate().filter(|(index, (root, _))| index == root).map(|(_, (_, area))| area).collect()
    }
}
