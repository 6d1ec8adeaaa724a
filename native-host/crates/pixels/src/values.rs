//! Reads the value that a control shows, for checks and to confirm that typed text has arrived.

use crate::numbers::has_numbers_of;
use crate::ocr::OcrError;
use crate::screen::{Line, Screen};
use crate::space::{Area, area};
use crate::spelling::{HIGH_CONFIDENCE, normalize_for_ocr, ocr_errors};

/// The minimum difference in shade between text and its background.
const INK: i32 = 45;
const MAX_CHANGED_LINES: usize = 40;

/// The OCR readings of the text in a box, highest confidence first.
#[derive(Clone)]
pub struct OcrReading {
    pub(crate) lines: Vec<Line>,
    /// The text reaches from one end of the box to the other, so more of it may be out of view.
    pub(crate) is_full: bool,
    /// The box shows a row of identical dots or stars, as a password field does.
    pub is_masked: bool,
    /// The box shows nothing, or only a placeholder.
    pub is_empty: bool,
}

impl Screen<'_> {
    pub fn reading(&self, inside: Area) -> Result<OcrReading, OcrError> {
        let layout = &self.layout;
        let drawn = self.writing_in(inside);
        let runs: Vec<Area> = match drawn {
            Some(lines) if lines.height() > layout.ems(2.2) => {
                layout.runs.iter().filter_map(|run| run.intersection(&lines)).collect()
            }
            line => Vec::from_iter(line),
        };
        let lines = self.read_together(runs)?;
        let is_masked = !is_a_number(&lines[0]) && drawn.is_some_and(|drawn| self.repeats(drawn));
        let is_full = drawn.is_some_and(|drawn| drawn.width() + 3 * layout.em >= inside.width());
        Ok(OcrReading { lines, is_full, is_masked, is_empty: drawn.is_none_or(|drawn| self.is_faint(drawn)) })
    }

    /// The box around what is written in a field, without its border, its buttons and its caret.
    pub(crate) fn writing_in(&self, field: Area) -> Option<Area> {
        let (grey, em) = (&self.layout.grey, self.layout.em);
        let mut inner = field.intersection(&grey.bounds())?;
        let mut shades: Vec<i32> =
            inner.y_range().flat_map(|y| inner.x_range().step_by(2).map(move |x| grey.at(x, y))).collect();
        let middle = shades.len() / 2;
        let paper = *shades.select_nth_unstable(middle).1;
        let count = |part: Area, least: i32| {
            part.y_range()
                .flat_map(|y| part.x_range().map(move |x| (x, y)))
                .filter(|(x, y)| (grey.at(*x, *y) - paper).abs() >= least)
                .count() as i32
        };
        let row = |inner: Area, y: i32| area(inner.min.x, y, inner.width(), 1);
        let column = |inner: Area, x: i32| area(x, inner.min.y, 1, inner.height());
        let is_a_line = |part: Area| count(part, 14) * 10 >= part.area() * 9;
        let reach = (3 + em / 4).min(inner.height() / 3).min(inner.width() / 3);
        let border = |is_one: &dyn Fn(i32) -> bool| (0..reach).rfind(|by| is_one(*by)).map_or(0, |by| by + 1);
        let (above, below) = (
            border(&|by| is_a_line(row(inner, inner.min.y + by))),
            border(&|by| is_a_line(row(inner, inner.max.y - 1 - by))),
        );
        (inner.min.y, inner.max.y) = (inner.min.y + above, inner.max.y - below);
        if above + below > 0 {
            let (left, right) = (
                border(&|by| is_a_line(column(inner, inner.min.x + by))),
                border(&|by| is_a_line(column(inner, inner.max.x - 1 - by))),
            );
            (inner.min.x, inner.max.x) = (inner.min.x + left, inner.max.x - right);
        }
        // Ignore rounded corners, and a dropdown arrow that follows a gap.
        let core = inner.inflate(0, -i32::from(above + below > 0) * inner.height() / 5);
        let mut columns: Vec<i32> = inner.x_range().filter(|x| count(column(core, *x), INK) > 0).collect();
        let is_an_arrow = |pair: &[i32]| pair[1] - pair[0] > em && pair[1] > inner.max.x - 3 * em && above + below > 0;
        columns.truncate(columns.windows(2).position(is_an_arrow).map_or(columns.len(), |at| at + 1));
        let heights: Vec<i32> = columns.iter().map(|x| count(column(inner, *x), INK)).collect();
        let text = heights.len().saturating_sub(2 + em as usize / 10);
        let tallest = heights[..text].iter().copied().max().unwrap_or(em);
        let caret = (text..heights.len()).find(|at| heights[*at] * 10 > tallest * 11 && heights[*at] > em);
        let end = caret.map_or(*columns.last()? + 1, |at| columns[at] - 1);
        let line = Area::new((*columns.first()?, inner.min.y).into(), (end, inner.max.y).into());
        let line = Some(line).filter(|line| !line.is_empty())?;
        let mut rows = line.y_range().filter(|y| count(row(line, *y), INK) > 0);
        let top = rows.next()?;
        Some(area(line.min.x, top, line.width(), rows.next_back().unwrap_or(top) + 1 - top))
    }

    /// Reads the lines that touch `parts` as one text.
    pub fn reading_of_lines(&self, parts: &[Area]) -> Result<OcrReading, OcrError> {
        let is_there = |run: &&Area| parts.iter().any(|part| part.intersects(run));
        let runs: Vec<Area> = self.layout.runs.iter().filter(is_there).take(MAX_CHANGED_LINES).copied().collect();
        let is_masked = parts.iter().any(|part| self.writing_in(part.inflate(3, 3)).is_some_and(|it| self.repeats(it)));
        let lines = self.read_together(runs)?;
        let is_masked = is_masked && !is_a_number(&lines[0]);
        Ok(OcrReading { is_empty: lines[0].0.is_empty(), lines, is_full: false, is_masked })
    }

    /// Each way in which OCR reads these lines, in reading order. There is at least one, which may be empty.
    fn read_together(&self, mut runs: Vec<Area>) -> Result<Vec<Line>, OcrError> {
        runs.sort_by_key(|run| run.center().y);
        runs.chunk_by_mut(|a, b| b.center().y - a.center().y <= self.layout.em / 2)
            .for_each(|row| row.sort_by_key(|run| run.min.x));
        self.read_again(runs.iter().copied())?;
        let way = |way: usize| {
            Line(
                runs.iter()
                    .filter_map(|run| self.readings(*run).into_iter().nth(way))
                    .flat_map(|line| line.0)
                    .collect(),
            )
        };
        let mut lines: Vec<Line> = (0..3).map(way).filter(|line| !line.0.is_empty()).collect();
        lines.resize_with(lines.len().max(1), Line::default);
        Ok(lines)
    }

    /// Whether nothing at all is written in the box, not even a placeholder.
    pub fn is_blank_inside(&self, inside: Area) -> bool {
        self.writing_in(inside).is_none_or(|drawn| drawn.width() <= 2 && drawn.height() > self.layout.em)
    }

    /// Whether the box holds one small symbol repeated several times.
    fn repeats(&self, drawn: Area) -> bool {
        let (paper, ink) = self.layout.grey.background_and_foreground(drawn);
        let column = |x: i32| drawn.y_range().map(|y| (self.layout.grey.at(x, y) - paper).abs()).sum::<i32>();
        let inks: Vec<i32> = drawn.x_range().map(column).collect();
        let differs = |by: usize| {
            inks.iter().zip(&inks[by..]).map(|(a, b)| (a - b).abs()).sum::<i32>() * 5 > inks[by..].iter().sum()
        };
        paper != ink
            && (4..=(inks.len() / 3).min(2 * self.layout.em as usize)).any(|by| !differs(by) && differs(by / 2))
    }
}

impl OcrReading {
    pub fn text(&self) -> String {
        self.lines.first().map(Line::text).unwrap_or_default().trim_end_matches(['|', ' ']).to_owned()
    }

    /// Whether the reading equals `wanted`, or with `contains`, includes it. Symbols are compared too, because they are
    /// what a wrong keyboard layout changes.
    pub fn says(&self, wanted: &str, contains: bool) -> bool {
        let own = with_signs(wanted);
        let fits = |read: &str| {
            has_numbers_of(read, wanted)
                && if contains { with_signs(read).contains(&own) } else { with_signs(read) == own }
        };
        // A caret may be read as a trailing bar.
        self.trusted_lines().any(|line| fits(line.text().trim_end_matches(['|', ' '])))
    }

    /// Whether a combo box shows this option, or as much of it as there is room for.
    pub fn shows_option(&self, option: &str) -> bool {
        let is_its_start = |line: &Line| {
            let read = with_signs(&line.text());
            (self.is_full || line.text().ends_with(['…', '.']))
                && read.len() > 3
                && with_signs(option).starts_with(read.get(..read.len() - 1).unwrap_or(&read))
        };
        let is_it = |line: &Line| ocr_errors(&line.trimmed().text(), line.trimmed().confidence(), option).is_some();
        self.says(option, false) || self.trusted_lines().any(|line| is_it(line) || is_its_start(line))
    }

    /// The readings, except those with much lower confidence than the best.
    pub(crate) fn trusted_lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.confidence() >= self.lines[0].confidence() - 15.0)
    }

    /// Whether most of the typed text is visible in the reading, which means that it is not a secret.
    pub fn shows_most_of(&self, typed: &str) -> bool {
        let (own, read): (Vec<char>, Vec<char>) =
            (normalize_for_ocr(typed).chars().collect(), normalize_for_ocr(&self.text()).chars().collect());
        let is_shown = |run: &&[char]| read.windows(run.len()).any(|other| other == *run);
        let runs: Vec<&[char]> = own.windows(own.len().clamp(1, 3)).collect();
        !self.is_masked
            && !runs.is_empty()
            && runs.iter().copied().filter(is_shown).count() * 5 >= runs.len().min(read.len().max(8)) * 2
    }
}

/// "1111" repeats like a masked password, but OCR can read it.
fn is_a_number(line: &Line) -> bool {
    line.confidence() >= HIGH_CONFIDENCE && line.text().contains(|sign: char| sign.is_ascii_digit())
}

/// Like `normalize_for_ocr`, but keeps the symbols that OCR reads reliably.
pub(crate) fn with_signs(text: &str) -> String {
    let between_digits =
        |at: usize| text[..at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric);
    let part = |(at, letter): (usize, char)| match letter {
        '@' | '#' | '$' | '%' | '&' | '+' | '=' | '/' | '\\' => letter.to_string(),
        '.' | ',' if between_digits(at) => ".".to_owned(),
        '-' | '—'
            if !text[..at].ends_with(char::is_alphanumeric)
                && text[at + letter.len_utf8()..].starts_with(char::is_numeric) =>
        {
            "-".to_owned()
        }
        _ => normalize_for_ocr(letter.encode_utf8(&mut [0; 4])),
    };
    text.char_indices().map(part).collect::<String>().replace("rn", "m")
}
