//! A screen capture whose text is read on demand, because running OCR on all of it takes seconds.

use std::cell::RefCell;
use std::collections::HashMap;

use image::imageops::{FilterType, resize};
use image::{GrayImage, RgbImage};
use surefoot_core::words::is_volatile;

use crate::grey::Grey;
use crate::layout::{Layout, USUAL_EM};
use crate::ocr::{Ocr, OcrError, RawWord};
use crate::shape::Shape;
use crate::space::{Area, area};
use crate::spelling::normalize_for_ocr;

/// The heights that a line is scaled to for OCR. Each reading uses a different one, and so makes different errors.
const HEIGHTS: [f32; 3] = [27.0, 36.0, 21.0];
/// The maximum number of lines that a search reads on one screen.
pub const MAX_LINES: usize = 1200;
const MARGIN: u32 = 10;
const LONGEST_LINE: f32 = 4000.0;

pub struct Screen<'a> {
    pub(crate) colours: &'a RgbImage,
    pub(crate) layout: Layout,
    ocr: &'a Ocr,
    lines: RefCell<HashMap<(Area, usize), Line>>,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub area: Area,
    pub confidence: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Line(pub Vec<Word>);

impl Line {
    pub fn text(&self) -> String {
        self.0.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// The lowest OCR confidence among the line's words.
    pub fn confidence(&self) -> f32 {
        self.0.iter().map(|word| word.confidence).reduce(f32::min).unwrap_or(0.0)
    }

    pub fn area(&self) -> Option<Area> {
        self.0.iter().map(|word| word.area).reduce(|all, word| all.union(&word))
    }

    /// The line without its first word if that could be an icon, even one that OCR confidently read as a digit.
    pub fn without_its_icon(&self) -> Line {
        let is_an_icon =
            |word: &Word| word.text.chars().count() == 1 && word.area.width() <= word.area.height() * 3 / 2;
        Line(self.0[usize::from(self.0.len() > 1 && self.0.first().is_some_and(is_an_icon))..].to_vec())
    }

    /// The line without the icons, arrows and specks at its ends, which OCR mistakes for letters.
    pub fn trimmed(&self) -> Line {
        let is_junk = |word: &Word, is_first: bool| {
            let letters: Vec<char> = word.text.chars().filter(|letter| letter.is_alphanumeric()).collect();
            let is_squarish = word.area.width() * 10 <= word.area.height() * 17;
            match letters[..] {
                [] => true,
                [only] if only.is_alphabetic() && (is_first || "vVyYxX".contains(only)) => is_squarish,
                _ if letters.iter().all(char::is_ascii_digit) => is_squarish && word.confidence < 45.0,
                _ => letters.len() <= 3 && is_squarish && word.confidence < 72.0,
            }
        };
        let first = self.0.iter().position(|word| !is_junk(word, true));
        let words = first.zip(self.0.iter().rposition(|word| !is_junk(word, false)));
        words.map_or_else(|| self.clone(), |(first, last)| Line(self.0[first..=last].to_vec()))
    }
}

/// One item on a screen. A drawing appears as a `Text` that could not be read.
pub enum Content {
    Text(String),
    Field,
    Checkbox,
}

impl<'a> Screen<'a> {
    pub fn new(colours: &'a RgbImage, ocr: &'a Ocr) -> Screen<'a> {
        Screen { colours, layout: Layout::of(Grey::of(colours)), ocr, lines: RefCell::default() }
    }

    /// The size of the screen's text, where 1 is the usual size at 100% scaling.
    pub fn scale(&self) -> f64 {
        f64::from(self.layout.em) / f64::from(USUAL_EM)
    }

    /// The lines of text from the top, and then the boxes that could be typed into and the checkboxes.
    pub fn contents(&self) -> Result<Vec<(Area, Content)>, OcrError> {
        let Layout { runs, fields, marks, .. } = &self.layout;
        self.read(runs.iter().copied())?;
        let lines = runs.iter().map(|run| (*run, Content::Text(self.text(*run))));
        let boxes =
            fields.iter().map(|it| (*it, Content::Field)).chain(marks.iter().map(|it| (*it, Content::Checkbox)));
        Ok(lines.chain(boxes).collect())
    }

    /// Runs OCR on these lines as a batch, which is faster than one by one.
    pub(crate) fn read(&self, runs: impl IntoIterator<Item = Area>) -> Result<(), OcrError> {
        self.read_at(runs.into_iter().map(|run| (run, 0)).collect())
    }

    /// Runs OCR on these lines at each of the `HEIGHTS`.
    pub(crate) fn read_again(&self, runs: impl IntoIterator<Item = Area>) -> Result<(), OcrError> {
        self.read_at(runs.into_iter().flat_map(|run| (0..HEIGHTS.len()).map(move |way| (run, way))).collect())
    }

    /// All readings of a line so far, highest confidence first.
    pub(crate) fn readings(&self, run: Area) -> Vec<Line> {
        let lines = self.lines.borrow();
        let mut readings: Vec<Line> = (0..HEIGHTS.len()).filter_map(|way| lines.get(&(run, way)).cloned()).collect();
        readings.sort_by(|a, b| b.trimmed().confidence().total_cmp(&a.trimmed().confidence()));
        readings
    }

    /// The best reading of a line. It is empty if the line has not been read yet.
    pub(crate) fn line(&self, run: Area) -> Line {
        self.readings(run).into_iter().next().unwrap_or_default()
    }

    pub(crate) fn text(&self, run: Area) -> String {
        self.line(run).trimmed().text()
    }

    /// Whether the line was read with good confidence and is stable text, rather than a date or an amount.
    pub(crate) fn is_a_name(&self, run: Area) -> bool {
        let line = self.line(run).trimmed();
        line.confidence() >= 60.0 && normalize_for_ocr(&line.text()).len() > 2 && !is_volatile(&line.text())
    }

    pub(crate) fn shape(&self, drawn: Area) -> Shape {
        Shape::of(&self.layout.grey, self.colours, drawn)
    }

    pub(crate) fn likeness(&self, shape: &Shape, drawn: Area) -> f32 {
        shape.likeness(&self.layout.grey, self.colours, drawn)
    }

    fn read_at(&self, mut wanted: Vec<(Area, usize)>) -> Result<(), OcrError> {
        let mut seen = std::collections::HashSet::new();
        wanted.retain(|key| !key.0.is_empty() && seen.insert(*key) && !self.lines.borrow().contains_key(key));
        let (pictures, scales): (Vec<GrayImage>, Vec<f32>) =
            wanted.iter().map(|(run, way)| self.prepare(*run, HEIGHTS[*way])).unzip();
        for ((key, words), scale) in wanted.into_iter().zip(self.ocr.read(&pictures)?).zip(scales) {
            let run = key.0;
            let column = |x: i32| {
                (run.min.x - 1 + ((x - MARGIN as i32) as f32 / scale).round() as i32).clamp(run.min.x, run.max.x)
            };
            let word = |RawWord { text, left, right, confidence }| Word {
                text,
                area: area(column(left), run.min.y, (column(right) - column(left)).max(1), run.height()),
                confidence,
            };
            self.lines.borrow_mut().insert(key, Line(words.into_iter().map(word).collect()));
        }
        Ok(())
    }

    /// The line as dark text on white, whatever its colours, at the size that Tesseract reads best.
    fn prepare(&self, run: Area, height: f32) -> (GrayImage, f32) {
        let (paper, ink) = self.layout.grey.background_and_foreground(run);
        let around = run.inflate(1, 1);
        let shade = |x: u32, y: u32| {
            let inked = (self.layout.grey.at(around.min.x + x as i32, around.min.y + y as i32) - paper) as f32
                / (ink - paper) as f32;
            [(255.0 * (1.06 - 1.1 * inked)).clamp(0.0, 255.0) as u8].into()
        };
        let line = GrayImage::from_fn(around.width() as u32, around.height() as u32, shade);
        let scale = (height / run.height() as f32).min(LONGEST_LINE / run.width() as f32);
        let scaled = |length: u32| ((length as f32 * scale).round() as u32).max(1);
        let line = resize(&line, scaled(line.width()), scaled(line.height()), FilterType::CatmullRom);
        let mut page = GrayImage::from_pixel(line.width() + 2 * MARGIN, line.height() + 2 * MARGIN, [255].into());
        image::imageops::replace(&mut page, &line, MARGIN.into(), MARGIN.into());
        (page, scale)
    }
}
