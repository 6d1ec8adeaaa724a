//! Reading what a control shows: for checks, and to see that typed text has arrived.

use crate::ocr::OcrError;
use crate::screen::{Line, Screen};
use crate::space::{Area, share_in};
use crate::spelling::{SURE, skeleton};

/// The text in a box, read in several ways. The surest comes first.
pub struct Reading {
    lines: Vec<Line>,
    /// It shows a row of like dots or stars.
    pub is_masked: bool,
}

/// How a reading stands to a text that should be there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Echo {
    Same,
    /// It cannot be read well enough to say, or only a part of it shows.
    Unclear,
    Other,
}

impl Screen<'_> {
    pub fn reading(&self, inside: Area) -> Result<Reading, OcrError> {
        let layout = &self.layout;
        let is_inside = |thing: &Area| share_in(*thing, inside.inflate(1, 1)) > 0.6;
        // A caret is no text.
        let mut runs: Vec<Area> = layout.runs.iter().filter_map(|run| run.intersection(&inside)).collect();
        runs.retain(|run| run.width() * 4 > run.height() && run.height() * 2 >= layout.em);
        runs.sort_by_key(|run| (run.center().y / layout.ems(1.2), run.min.x));
        self.read_again(runs.iter().copied())?;
        let way = |way: usize| {
            Line(
                runs.iter()
                    .filter_map(|run| self.readings(*run).into_iter().nth(way))
                    .flat_map(|line| line.0)
                    .collect(),
            )
        };
        let drawn = layout
            .blobs
            .iter()
            .copied()
            .filter(|blob| is_inside(blob) && blob.width() * 4 > blob.height())
            .reduce(|all, blob| all.union(&blob));
        Ok(Reading { lines: (0..3).map(way).collect(), is_masked: drawn.is_some_and(|drawn| self.repeats(drawn)) })
    }

    /// Whether the box holds one small sign several times over.
    fn repeats(&self, drawn: Area) -> bool {
        let (paper, ink) = self.layout.grey.paper_and_ink(drawn);
        let column = |x: i32| drawn.y_range().map(|y| (self.layout.grey.at(x, y) - paper).abs()).sum::<i32>();
        // The caret may be at the end.
        let inks: Vec<i32> = drawn.x_range().take((drawn.width() - 3).max(0) as usize).map(column).collect();
        let differs = |by: usize| {
            inks.iter().zip(&inks[by..]).map(|(a, b)| (a - b).abs()).sum::<i32>() * 5 > inks[by..].iter().sum()
        };
        paper != ink
            && (4..=(inks.len() / 3).min(2 * self.layout.em as usize)).any(|by| !differs(by) && differs(by / 2))
    }
}

impl Reading {
    pub fn text(&self) -> String {
        self.lines.first().map(Line::text).unwrap_or_default().trim_end_matches(['|', ' ']).to_owned()
    }

    /// Whether it says this, or with `contains` has it. Signs count, since they are what a keyboard layout gets wrong.
    pub fn says(&self, wanted: &str, contains: bool) -> bool {
        let wanted = with_signs(wanted);
        let fits = |read: String| if contains { read.contains(&wanted) } else { read == wanted };
        // A caret reads as a bar or an l, and a figure of which one reading is sure overrules the others.
        let is_sure = |line: &&Line| line.confidence() >= self.lines[0].confidence() - 15.0;
        self.lines
            .iter()
            .filter(is_sure)
            .map(Line::text)
            .any(|text| fits(with_signs(text.trim_end_matches(['|', ' ']))))
    }

    pub fn echo(&self, typed: &str) -> Echo {
        let (own, read) = (skeleton(typed), skeleton(&self.text()));
        let has_a_caret = read.strip_suffix('l') == Some(&own);
        // A field that is too short shows the end.
        let is_its_end = read.len() >= 6 && own.len() > read.len() && own.ends_with(read.get(2..).unwrap_or(&read));
        let agrees = self.lines.iter().all(|line| with_signs(&line.text()) == with_signs(&self.lines[0].text()));
        let is_sure = agrees && self.lines[0].confidence() >= SURE && typed.is_ascii();
        match strsim::normalized_levenshtein(&own, &read) {
            _ if self.says(typed, true) || has_a_caret => Echo::Same,
            _ if self.is_masked || is_its_end => Echo::Unclear,
            _ if read.is_empty() && own.len() > 1 => Echo::Other,
            nearness
                if is_sure
                    || (nearness < 0.4 && typed.is_ascii() && own.len() > 3 && self.lines[0].confidence() >= 60.0) =>
            {
                Echo::Other
            }
            _ => Echo::Unclear,
        }
    }

    /// Whether most of the text is to be seen in it, so that it is no secret.
    pub fn shows_most_of(&self, typed: &str) -> bool {
        let (own, read): (Vec<char>, Vec<char>) =
            (skeleton(typed).chars().collect(), skeleton(&self.text()).chars().collect());
        let is_shown = |run: &&[char]| read.windows(run.len()).any(|other| other == *run);
        let runs: Vec<&[char]> = own.windows(own.len().clamp(1, 3)).collect();
        !self.is_masked
            && !runs.is_empty()
            && runs.iter().copied().filter(is_shown).count() * 5 >= runs.len().min(read.len().max(8)) * 2
    }
}

/// The skeleton, with the signs that OCR reads well.
fn with_signs(text: &str) -> String {
    let between_digits =
        |at: usize| text[..at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric);
    let part = |(at, letter): (usize, char)| match letter {
        '@' | '#' | '$' | '%' | '&' | '+' | '=' | '/' | '\\' => letter.to_string(),
        '.' | ',' if between_digits(at) => ".".to_owned(),
        '-' if !text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_numeric) => {
            "-".to_owned()
        }
        _ => skeleton(letter.encode_utf8(&mut [0; 4])),
    };
    text.char_indices().map(part).collect::<String>().replace("rn", "m")
}
