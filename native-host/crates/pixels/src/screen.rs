//! A screen capture whose text is read on demand, because running OCR on all of it takes seconds.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use image::imageops::{FilterType, resize};
use image::{GrayImage, RgbImage};
use surefoot_core::words::is_volatile;

use crate::grey::Grey;
use crate::layout::{Grid, Layout, USUAL_EM, pieces};
use crate::ocr::{Ocr, OcrError, RawWord};
use crate::shape::Shape;
use crate::space::{Area, area};
use crate::spelling::{HIGH_CONFIDENCE, normalize_for_ocr};

/// How a line is scaled for OCR: to which height, how much wider, and with which filter. Each reading differs in these,
/// and so makes different errors. Stretching keeps the thin letters of a font without smoothing apart.
const SCALINGS: [(f32, f32, FilterType); 3] =
    [(27.0, 1.0, FilterType::Triangle), (36.0, 1.3, FilterType::CatmullRom), (21.0, 1.0, FilterType::Gaussian)];
/// The maximum number of lines that a search reads on one screen.
pub const MAX_LINES: usize = 1200;
const MARGIN: u32 = 10;
const LONGEST_LINE: f32 = 4000.0;

pub struct Screen<'a> {
    pub(crate) colours: &'a RgbImage,
    pub(crate) layout: Layout,
    /// The title of the window that the capture shows, if it is known.
    pub(crate) title: String,
    /// The parts that come and go, such as a tooltip, and so cannot name a control.
    unsteady: Vec<Area>,
    grids: OnceCell<Vec<Grid>>,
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

    pub fn mean_confidence(&self) -> f32 {
        self.0.iter().map(|word| word.confidence).sum::<f32>() / self.0.len().max(1) as f32
    }

    pub fn is_sure(&self) -> bool {
        self.confidence() >= HIGH_CONFIDENCE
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
        let is_a_minus = |word: &Word| {
            matches!(&*word.text, "-" | "—" | "-$")
                && self.0.get(1).is_some_and(|next| next.text.contains(char::is_numeric))
        };
        let is_junk = |word: &Word, is_first: bool| {
            let letters: Vec<char> = word.text.chars().filter(|letter| letter.is_alphanumeric()).collect();
            let is_squarish = word.area.width() * 10 <= word.area.height() * 17;
            match letters[..] {
                [] => !(is_first && is_a_minus(word)),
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
        Screen::with(Layout::of(Grey::of(colours)), colours, ocr)
    }

    /// A screen on which only given boxes are read.
    pub(crate) fn without_layout(colours: &'a RgbImage, ocr: &'a Ocr) -> Screen<'a> {
        Screen::with(Layout::empty(Grey::of(colours)), colours, ocr)
    }

    fn with(layout: Layout, colours: &'a RgbImage, ocr: &'a Ocr) -> Screen<'a> {
        Screen {
            colours,
            layout,
            title: String::new(),
            unsteady: Vec::new(),
            grids: OnceCell::new(),
            ocr,
            lines: RefCell::default(),
        }
    }

    pub fn with_unsteady(self, unsteady: Vec<Area>) -> Screen<'a> {
        Screen { unsteady, ..self }
    }

    pub fn titled(self, title: &str) -> Screen<'a> {
        Screen { title: title.to_owned(), ..self }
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

    pub(crate) fn grids(&self) -> &[Grid] {
        self.grids.get_or_init(|| self.layout.grids())
    }

    /// Runs OCR on these lines, and again on those that it is unsure of.
    pub(crate) fn read_until_sure(&self, runs: impl IntoIterator<Item = Area>) -> Result<(), OcrError> {
        let runs: Vec<Area> = runs.into_iter().collect();
        self.read(runs.iter().copied())?;
        self.read_again(runs.into_iter().filter(|run| !self.line(*run).trimmed().is_sure()))
    }

    /// Runs OCR on these lines as a batch, which is faster than one by one.
    pub(crate) fn read(&self, runs: impl IntoIterator<Item = Area>) -> Result<(), OcrError> {
        self.read_at(runs.into_iter().map(|run| (run, 0)).collect())
    }

    /// Runs OCR on these lines with each of the `SCALINGS`.
    pub(crate) fn read_again(&self, runs: impl IntoIterator<Item = Area>) -> Result<(), OcrError> {
        self.read_at(runs.into_iter().flat_map(|run| (0..SCALINGS.len()).map(move |way| (run, way))).collect())
    }

    /// All readings of a line so far, the likeliest first: one that another agrees with, or else the most confident.
    pub(crate) fn readings(&self, run: Area) -> Vec<Line> {
        let lines = self.lines.borrow();
        let mut readings: Vec<Line> = (0..SCALINGS.len()).filter_map(|way| lines.get(&(run, way)).cloned()).collect();
        let texts: Vec<String> = readings.iter().map(|line| normalize_for_ocr(&line.trimmed().text())).collect();
        let likelihood = |line: &Line| {
            let (own, confidence) = (normalize_for_ocr(&line.trimmed().text()), line.trimmed().confidence());
            confidence
                + if texts.iter().filter(|text| **text == own && !own.is_empty()).count() > 1 { 15.0 } else { 0.0 }
        };
        readings.sort_by(|a, b| likelihood(b).total_cmp(&likelihood(a)));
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
        !self.unsteady.iter().any(|part| part.intersects(&run))
            && line.confidence() >= 60.0
            && !self.may_be_icons(run)
            && normalize_for_ocr(&line.text()).len() > 2
            && !is_volatile(&line.text())
    }

    /// A row of icons is often read as a few letters.
    pub(crate) fn may_be_icons(&self, run: Area) -> bool {
        run.height() > self.layout.ems(1.5) && self.text(run).len() <= 4 && !self.line(run).is_sure()
    }

    /// Whether two lines are alike enough to have the same text, in any size, or nearly the same text.
    pub(crate) fn could_have_the_same_text(&self, a: Area, b: Area) -> bool {
        let is_as_long = (a.width() * b.height() - b.width() * a.height()).abs() * 5 <= b.width() * a.height();
        // An icon or a descender that is cut off changes a line's box, but not by much.
        is_as_long || ((a.width() - b.width()).abs() <= 2 && (a.height() - b.height()).abs() <= self.layout.em / 2)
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
            wanted.iter().map(|(run, way)| self.prepare(*run, SCALINGS[*way])).unzip();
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
            let mut words: Vec<Word> = words.into_iter().map(word).collect();
            // OCR often drops a minus sign.
            let is_a_number =
                |word: &&mut Word| word.text.trim_start_matches(['$', '€', '£']).starts_with(char::is_numeric);
            if let Some(first) = words.first_mut().filter(is_a_number).filter(|_| self.begins_with_a_dash(run)) {
                first.text.insert(0, '-');
            }
            self.lines.borrow_mut().insert(key, Line(words));
        }
        Ok(())
    }

    fn begins_with_a_dash(&self, run: Area) -> bool {
        let (em, margin) = (self.layout.em, run.height() / 4);
        let start = area(run.min.x - em / 2, run.min.y, em * 3 / 2, run.height());
        let is_a_dash = |it: &Area| {
            it.width() >= (2 * it.height()).max(3) && it.min.y >= run.min.y + margin && it.max.y <= run.max.y - margin
        };
        let first =
            pieces(&self.layout.grey, start).into_iter().filter(|it| it.min.x > start.min.x).min_by_key(|it| it.min.x);
        first.as_ref().is_some_and(is_a_dash)
    }

    /// The line as dark text on white, whatever its colours, at the size that Tesseract reads best.
    fn prepare(&self, run: Area, (height, stretch, filter): (f32, f32, FilterType)) -> (GrayImage, f32) {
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
        let line = resize(&line, scaled((line.width() as f32 * stretch) as u32), scaled(line.height()), filter);
        let mut page = GrayImage::from_pixel(line.width() + 2 * MARGIN, line.height() + 2 * MARGIN, [255].into());
        image::imageops::replace(&mut page, &line, MARGIN.into(), MARGIN.into());
        (page, scale * stretch)
    }
}
