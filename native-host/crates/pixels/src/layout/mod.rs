//! Analyses the layout of a screen capture before any OCR: lines, boxes, words, checkboxes and fields.

mod expanders;
mod frames;
mod grids;
mod ink;
mod marks;
mod prefixes;
mod relations;

use crate::grey::Grey;
use crate::space::{Area, area, share_in, shared_columns, shared_rows};
pub use expanders::{expander_among, expander_before};
pub use grids::Grid;
use ink::Edges;
pub use ink::{components, pieces};
use prefixes::Split;

/// The height of a line of text at 100% scaling. It is the default for a picture without text.
pub const USUAL_EM: i32 = 12;

pub struct Layout {
    pub grey: Grey,
    /// The typical height of a line of text, in pixels. Distances are measured in this unit to be independent of scale.
    pub em: i32,
    /// Horizontal lines.
    pub lines: Vec<Area>,
    /// Boxes, smallest first.
    pub frames: Vec<Area>,
    /// Words and icons.
    pub blobs: Vec<Area>,
    /// Checkboxes and radio buttons.
    pub marks: Vec<Area>,
    /// Runs of text on one line, from top to bottom.
    pub runs: Vec<Area>,
    /// The frames that could be typed into.
    pub fields: Vec<Area>,
}

impl Layout {
    pub fn empty(grey: Grey) -> Layout {
        let (lines, frames, blobs, marks, runs, fields) = Default::default();
        Layout { grey, em: USUAL_EM, lines, frames, blobs, marks, runs, fields }
    }

    /// Analyses only the part that is drawn on, which for a dialog is a small part of the screen.
    pub fn of(grey: Grey) -> Layout {
        let drawn = grey.drawn_part();
        let mut layout = Layout::of_all(grey.cropped(drawn));
        let Layout { lines, frames, blobs, marks, runs, fields, .. } = &mut layout;
        for each in [lines, frames, blobs, marks, runs, fields].into_iter().flatten() {
            *each = each.translate(drawn.min.to_vector());
        }
        Layout { grey, ..layout }
    }

    fn of_all(own: Grey) -> Layout {
        let grey = &own;
        let mut edges = Edges::of(grey);
        let em = usual_height(&edges);
        let lines = frames::lines(grey, em);
        let mut frames = frames::frames(grey, &lines, em);
        // A smaller frame is a checkbox, a letter or a part of an icon.
        frames.retain(|frame| frame.height() * 10 >= em * 12 && frame.width().max(frame.height()) * 10 > em * 19);

        lines.iter().filter(|line| line.width() > 3 * em).for_each(|line| edges.clear(*line));
        for frame in &frames {
            let (outer, thick) = (frame.inflate(2, 2), 4 + em / 16);
            let (Area { min, max }, width, height) = (outer, outer.width(), outer.height());
            edges.clear_around_text(area(min.x, min.y, width, thick));
            edges.clear(area(min.x, max.y - thick, width, thick));
            [min.x, max.x - thick].into_iter().for_each(|x| edges.clear(area(x, min.y, thick, height)));
        }
        edges.clear_walls(4 * em);
        // The icons of a dense list touch each other and their labels.
        let is_a_stack =
            |stroke: &Area| stroke.height() > 3 * em && stroke.width() < 5 * em && edges.density(*stroke) > 0.3;
        let (stacks, mut strokes): (Vec<Area>, Vec<Area>) = edges.strokes().into_iter().partition(is_a_stack);
        strokes.extend(stacks.into_iter().flat_map(|stack| ink::pieces(grey, stack)));
        strokes.retain(|stroke| {
            (stroke.height() <= 8 * em || stroke.width() >= 2 * em && edges.density(*stroke) > 0.3)
                && !frames.iter().any(|frame| is_corner(*stroke, *frame, em))
        });

        let mut blobs = ink::blobs(&strokes, em);
        blobs.retain(|blob| blob.width().max(blob.height()) > 1);
        let (mut marks, words): (Vec<Area>, Vec<Area>) = blobs.iter().partition(|blob| {
            let follows = |other: &Area| {
                shared_rows(*other, **blob) > 0 && (0..=blob.width() / 3).contains(&(blob.min.x - other.max.x))
            };
            marks::is_mark(grey, **blob, em) && !blobs.iter().any(follows)
        });
        let is_walled =
            |a: Area, b: Area| frames.iter().any(|frame| (share_in(a, *frame) - share_in(b, *frame)).abs() > 0.8);
        let mut runs = Vec::new();
        for run in ink::runs(&words, em, is_walled).into_iter().flat_map(|run| ink::lines_in(grey, run, em)) {
            let whole = ink::completed(grey, run, em);
            let run = if marks.iter().any(|mark| mark.intersects(&whole)) { run } else { whole };
            let Split { marks: own, icons, text } = prefixes::split(grey, run, em);
            if text != run {
                blobs.retain(|blob| !run.contains_box(blob) || text.inflate(2, em).contains_box(blob));
            }
            runs.extend(icons.iter().chain([&text]));
            blobs.extend(icons.iter().chain(&own));
            marks.retain(|known| !own.iter().any(|mark| mark.intersects(known)));
            marks.extend(own);
        }
        runs.retain(|run| !marks.iter().any(|mark| mark.inflate(2, 2).contains_box(run)));
        let all = runs.clone();
        runs.retain(|run| {
            !all.iter().any(|other| {
                other != run
                    && other.height() <= 2 * em
                    && other.inflate(0, 2).contains_box(run)
                    && other.width() > run.width()
            })
        });
        runs.sort_by_key(|run| (run.min.y, run.min.x));
        runs.retain(|run| run.height() * 5 >= em * 2 && run.height() <= 5 * em);
        let mut layout = Layout { grey: own, em, lines, frames, blobs, marks, runs, fields: Vec::new() };
        layout.fields = layout.frames.iter().copied().filter(|frame| layout.is_field(*frame)).collect();
        layout
    }

    /// Converts a multiple of the text height to pixels.
    pub fn ems(&self, count: f64) -> i32 {
        (count * f64::from(self.em)).round() as i32
    }

    /// Selected text has a box around it, which fits it closely. A box with nothing drawn in it is an empty field.
    fn is_a_selection(&self, inner: Area, field: Area) -> bool {
        let text = self.runs_in(inner.inflate(2, 2)).reduce(|all, run| all.union(&run));
        let has_ink = || self.grey.contrast(inner.inflate(-4, -4)) >= 30;
        field.height() <= 4 * self.em
            && inner.width() < field.width() - self.em
            && inner.min.x - field.min.x <= self.em
            && text.map_or_else(has_ink, |text| inner.width() - text.width() <= self.em)
    }

    /// Whether a frame is an input field. A field is empty or has its text at one side, whereas a button centres it.
    fn is_field(&self, frame: Area) -> bool {
        let is_wide = |frame: Area| frame.width() * 10 >= frame.height() * 15 || frame.width() >= 8 * self.em;
        let is_inside = |inner: &&Area| **inner != frame && frame.inflate(2, 2).contains_box(inner);
        // Long text that fills a wide field from end to end does not count as centred.
        let is_centred = |run: Area| {
            let (left, right) = (run.min.x - frame.min.x, frame.max.x - run.max.x);
            (left - right).abs() <= self.ems(0.7) && (left > self.ems(0.5) || frame.width() < 12 * self.em)
        };
        let text = self.runs_in(frame).max_by_key(|run| run.width());
        // The number field of a spin box is hardly wider than it is high.
        let is_small = frame.width() * 10 >= self.em * 28
            && frame.width() > frame.height()
            && frame.height() <= 4 * self.em
            && text.is_some_and(|run| run.min.x - frame.min.x <= self.ems(1.2) && run.height() <= self.ems(1.3));
        let is_an_arrow = |run: Area| {
            Some(run) != text
                && run.width() <= self.ems(1.3)
                && run.height() < run.width()
                && frame.max.x - run.max.x < 2 * self.em
        };
        let mut words: Vec<Area> = self.runs_in(frame).filter(|run| run.width() > run.height()).collect();
        words.sort_by_key(|run| run.min.x);
        let is_a_menu_bar = frame.height() <= 4 * self.em
            && words.windows(2).filter(|it| it[1].min.x - it[0].max.x > self.ems(1.2)).count() >= 2;
        let is_a_combo_box = frame.height() <= 4 * self.em && self.runs_in(frame).any(is_an_arrow);
        (is_wide(frame) || is_small)
            && !is_a_menu_bar
            && frame.height() <= 20 * self.em
            && !self.frames.iter().filter(is_inside).any(|inner| is_wide(*inner) && !self.is_a_selection(*inner, frame))
            && !self.frames_around(frame).take(1).any(|outer| self.is_a_selection(frame, outer))
            && (is_a_combo_box
                || !self.marks.iter().any(|mark| is_inside(&mark) && mark.center().x < frame.max.x - 4 * self.em))
            && (!text.is_some_and(is_centred) || is_a_combo_box)
    }
}

/// Estimates the height of the text from that of its words. The taller ones reach from the baseline to the top of a
/// capital, or a little further.
fn usual_height(edges: &Edges) -> i32 {
    let is_text = |stroke: &Area| (5..=60).contains(&stroke.height()) && edges.density(*stroke) >= 0.45;
    let words = ink::words(&edges.strokes().into_iter().filter(is_text).collect::<Vec<_>>());
    // Weight each word by its estimated number of letters.
    let letters = |word: Area| std::iter::repeat_n(word.height(), (2 * word.width() / word.height()).min(24) as usize);
    let is_a_word = |word: &Area| word.height() >= 6 && word.width() * 2 >= word.height() * 3;
    let mut heights: Vec<i32> = words.into_iter().filter(is_a_word).flat_map(letters).collect();
    heights.sort_unstable();
    let usual = &heights[heights.len() * 3 / 10..heights.len() * 8 / 10];
    if usual.is_empty() {
        USUAL_EM
    } else {
        ((usual.iter().sum::<i32>() as f64 / usual.len() as f64).round() as i32).max(9)
    }
}

/// Whether the stroke is what is left of a frame's rounded corner or end.
fn is_corner(stroke: Area, frame: Area, em: i32) -> bool {
    let (reach, inner) = ((frame.height() / 2).min(2 * em), frame.inflate(-5 - em / 16, -5 - em / 16));
    let is_at_an_end = stroke.max.x <= frame.min.x + reach || stroke.min.x >= frame.max.x - reach;
    let is_at_a_side = stroke.min.y <= inner.min.y || stroke.max.y >= inner.max.y;
    shared_columns(stroke, frame) >= -1
        && shared_rows(stroke, frame) >= 0
        && is_at_an_end
        && is_at_a_side
        && (stroke.min.x <= inner.min.x || stroke.max.x >= inner.max.x)
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn an_inner_box_is_a_selection_only_if_something_is_drawn_in_it() {
        let (inner, outer) = (area(12, 14, 200, 26), area(10, 10, 260, 34));
        let fields = |has_letters: bool| {
            let is_ink = |x: u32, y: u32| has_letters && (20..200).contains(&x) && (22..32).contains(&y) && x % 4 < 2;
            let picture = RgbImage::from_fn(300, 60, |x, y| Rgb([if is_ink(x, y) { 0 } else { 255 }; 3]));
            let layout = Layout { frames: vec![inner, outer], ..Layout::empty(Grey::of(&picture)) };
            [inner, outer].into_iter().filter(|frame| layout.is_field(*frame)).collect::<Vec<_>>()
        };
        assert_eq!(fields(false), [inner]);
        assert_eq!(fields(true), [outer]);
    }
}
