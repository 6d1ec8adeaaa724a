//! Matches the lines on a screen to the texts known from a recording, allowing for OCR errors and font changes.

use surefoot_core::pixels::{PixelKind, PixelTarget};

use crate::ocr::OcrError;
use crate::screen::{Line, MAX_LINES, Screen, Word};
use crate::space::{Area, gap, shared_columns, shared_rows};
use crate::spelling::{HIGH_CONFIDENCE, could_fit, normalize_for_ocr, ocr_errors, recognise, usual_width};

/// A line with more words than this is prose, and holds no control.
const MAX_WORDS: usize = 40;

pub struct KnownTexts<'a> {
    pub screen: &'a Screen<'a>,
    known: Vec<String>,
    /// The target's name, if OCR was unsure of it at recording.
    unsure_name: Option<String>,
    /// The target's own text, and how wide the recording makes it on this screen.
    recorded: Option<(String, f32)>,
    /// Set when matching on the recorded screen itself. There, a text that is only nearly the target's is a different
    /// text, and the lines that could match have already been read.
    pub is_exact: bool,
}

impl<'a> KnownTexts<'a> {
    pub fn new(screen: &'a Screen<'a>, target: &PixelTarget) -> KnownTexts<'a> {
        let own = |it: &PixelTarget| {
            [vec![it.text.clone(), it.label.clone(), it.column.clone(), it.under.clone()], it.row.clone()].concat()
        };
        let mut known: Vec<String> = [target].into_iter().chain(&target.look_alikes).flat_map(own).collect();
        known.extend(target.row_texts.iter().cloned().chain(target.around.iter().map(|near| near.text.clone())));
        known.retain(|text| !text.is_empty());
        let width = target.rect.zip(target.scale).map(|(rect, scale)| (rect.width * screen.scale() / scale) as f32);
        let recorded = width
            .filter(|_| target.label.is_empty() && target.kind() != PixelKind::Field)
            .map(|it| (target.text.clone(), it));
        KnownTexts {
            screen,
            known,
            unsure_name: target.unsure.then(|| target.wording().to_owned()),
            recorded,
            is_exact: false,
        }
    }

    /// Runs OCR on the lines whose size could fit the text, likeliest first. Once one has the text, only those of about
    /// its length are read, because a text is as long everywhere on a screen.
    pub fn look_for(&self, text: &str, runs: impl IntoIterator<Item = Area>) -> Result<(), OcrError> {
        let fits = |run: &Area| !text.is_empty() && !self.is_exact && could_fit(text, run.width(), run.height());
        let mut runs: Vec<Area> = runs.into_iter().filter(fits).take(MAX_LINES).collect();
        let recorded = self.recorded.as_ref().filter(|(own, _)| own == text).map(|(_, width)| *width);
        let expected = recorded.unwrap_or(usual_width(text) * self.screen.layout.em as f32 * 1.25);
        runs.sort_by_key(|run| ((run.width() as f32 / expected).ln().abs() * 1000.0) as i32);
        let mut rest = &runs[..];
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(rest.len().min((runs.len() - rest.len()).max(4)));
            self.screen.read(batch.iter().copied())?;
            if let Some(found) = batch.iter().find(|run| self.known(**run) == Some(text)) {
                let is_as_long = |run: &Area| self.screen.could_have_the_same_text(*found, *run);
                return self.screen.read(rest.iter().copied().filter(is_as_long));
            }
        }
        Ok(())
    }

    /// The text of a line: the known text that it matches, or else what OCR read.
    pub fn of(&self, run: Area) -> String {
        self.known(run).map_or_else(|| self.screen.text(run), str::to_owned)
    }

    /// The known text that the line matches, either alone or joined with an adjacent line.
    pub fn known(&self, run: Area) -> Option<&str> {
        let readings = self.screen.readings(run);
        let surest = readings.first()?.trimmed();
        // Another reading may correct an OCR error, but must not overrule a reading with much higher confidence.
        let trusted = readings.iter().filter(|line| line.trimmed().confidence() >= surest.confidence() - 12.0);
        let whole = trusted
            .flat_map(|line| [line.clone(), line.trimmed(), line.without_its_icon()])
            .find_map(|line| self.recognise(&line.0));
        whole.or_else(|| self.joined(run, &surest)).or_else(|| self.cut_off(run, &surest))
    }

    /// The only known text of which a line that runs into its pane's side shows nearly all. No number may be hidden.
    fn cut_off(&self, run: Area, line: &Line) -> Option<&str> {
        let mut read: Vec<char> = normalize_for_ocr(&line.text()).chars().collect();
        // The last letter may be cut in two.
        read.pop();
        let is_its_start = |known: &&String| {
            let own: Vec<char> = normalize_for_ocr(known).chars().collect();
            let hidden = own.len().saturating_sub(read.len());
            own.starts_with(&read)
                && hidden * 4 <= own.len()
                && !known.chars().rev().take(hidden + 1).any(char::is_numeric)
        };
        let mut fitting = self.known.iter().filter(|_| read.len() >= 8 && !self.is_exact).filter(is_its_start);
        let first = fitting.next()?;
        (fitting.all(|other| other == first) && self.screen.layout.is_cut_off(run)).then_some(first)
    }

    /// Splits the line into known texts if it consists only of those. Otherwise returns the whole line.
    pub fn pieces(&self, run: Area) -> Vec<(String, Area)> {
        let cut = || self.screen.readings(run).iter().find_map(|line| self.cut(&line.trimmed().0));
        match self.known(run) {
            Some(known) => vec![(known.to_owned(), run)],
            None => cut().unwrap_or_else(|| vec![(self.screen.text(run), run)]),
        }
    }

    /// The boxes of the occurrences of `wanted` within the line.
    pub fn phrases(&self, run: Area, wanted: &str) -> Vec<Area> {
        let words = self.screen.line(run).0;
        let mut found: Vec<Area> = Vec::new();
        for length in 1..=wanted.split_whitespace().count() + 2 {
            for phrase in words.windows(length).map(|words| Line(words.to_vec())) {
                let is_it = ocr_errors(&phrase.text(), phrase.confidence(), wanted).is_some();
                found.extend(phrase.area().filter(|area| is_it && !found.iter().any(|known| known.intersects(area))));
            }
        }
        found
    }

    fn recognise(&self, words: &[Word]) -> Option<&str> {
        let line = Line(words.to_vec());
        let (text, confidence) =
            (line.text(), if self.is_exact { line.confidence() + 15.0 } else { line.confidence() });
        // The slip may be in the recorded name, however sure this reading is.
        let is_it =
            |name: &&str| !self.is_exact && ocr_errors(&text, confidence.min(HIGH_CONFIDENCE - 1.0), name).is_some();
        recognise(&text, confidence, &self.known).or_else(|| self.unsure_name.as_deref().filter(is_it))
    }

    fn cut(&self, words: &[Word]) -> Option<Vec<(String, Area)>> {
        let mut rest = &words[..Some(words.len()).filter(|count| (2..=MAX_WORDS).contains(count))?];
        let mut pieces = Vec::new();
        while let Some(first) = rest.first() {
            let longest =
                (1..=rest.len().min(8)).rev().find_map(|length| Some((length, self.recognise(&rest[..length])?)));
            match longest {
                _ if normalize_for_ocr(&first.text).is_empty() => rest = &rest[1..],
                Some((length, known)) => {
                    pieces.push((known.to_owned(), Line(rest[..length].to_vec()).area()?));
                    rest = &rest[length..];
                }
                None => return None,
            }
        }
        Some(pieces)
    }

    fn joined(&self, run: Area, own: &Line) -> Option<&str> {
        let (layout, part) = (&self.screen.layout, normalize_for_ocr(&own.text()));
        if part.len() < 2 || !self.known.iter().any(|known| normalize_for_ocr(known).contains(&part)) {
            return None;
        }
        let is_next = |other: &&Area| {
            let is_beside = shared_rows(**other, run) > 2 && gap(**other, run) <= layout.ems(2.5);
            **other != run && (is_beside || (shared_columns(**other, run) > 0 && gap(**other, run) <= layout.em))
        };
        layout.runs.iter().filter(is_next).find_map(|other| {
            let theirs = self.screen.line(*other).0;
            let is_before =
                if shared_rows(*other, run) > 2 { other.min.x < run.min.x } else { other.min.y < run.min.y };
            let words = if is_before { [theirs, own.0.clone()] } else { [own.0.clone(), theirs] };
            // Both lines must be needed: neither may match the whole text by itself.
            let whole = self.recognise(&words.concat())?;
            words.iter().all(|words| !words.is_empty() && self.recognise(words) != Some(whole)).then_some(whole)
        })
    }
}
