//! Decides whether typed text has arrived on the screen.

use crate::numbers::has_numbers_of;
use crate::ocr::OcrError;
use crate::screen::{Line, Screen};
use crate::space::{Area, gap, shared_rows};
use crate::spelling::HIGH_CONFIDENCE;
use crate::values::{OcrReading, with_signs};

/// Stands for an accented letter, which OCR may read as one or two others.
const ACCENTED: char = 'Ɂ';
/// Stands for a letter of another alphabet, which OCR may not read at all.
const FOREIGN: char = 'Ʌ';

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypedInto {
    /// A field, which should hold nothing else.
    Field(Area),
    EndOfField(Area),
    /// A cell, whose editor may grow over its neighbours.
    Cell(Area),
    /// Whatever has the focus.
    Anywhere,
}

impl Screen<'_> {
    /// Whether the text shows in its place, and what was read there. `changed` is what the typing has changed.
    pub fn echo(&self, typed: &str, place: TypedInto, changed: &[Area]) -> Result<(bool, OcrReading), OcrError> {
        let reading = match place {
            TypedInto::Field(area) | TypedInto::EndOfField(area) => {
                // A field may have grown, or the box of its selected text may have been taken for it.
                let is_its_own = |field: &Area| {
                    (field.min.x - area.min.x).abs() <= self.layout.em
                        && field.width() > area.width() + 3 * field.height()
                        && field.height() <= 2 * area.height()
                };
                self.reading(self.field_around(area).filter(is_its_own).unwrap_or(area))?
            }
            TypedInto::Cell(area) => self.reading(area)?,
            TypedInto::Anywhere => self.reading_of_lines(changed)?,
        };
        let fits =
            |reading: &OcrReading| reading.trusted_lines().any(|line| echoes(line, typed, place, reading.is_full));
        let TypedInto::Cell(cell) = place else { return Ok((fits(&reading), reading)) };
        let mut level: Vec<Area> =
            changed.iter().copied().filter(|it| shared_rows(*it, cell) * 3 > cell.height()).collect();
        level.sort_by_key(|it| gap(*it, cell));
        let editor =
            level.iter().fold(cell, |all, it| if gap(all, *it) <= self.layout.em { all.union(it) } else { all });
        // A spreadsheet repeats the text in its formula bar, where it is easier to read.
        let others = self.layout.runs.iter().filter(|run| changed.iter().any(|it| it.intersects(run))).take(6);
        for other in [editor].into_iter().chain(others.map(|run| run.inflate(3, 3))) {
            let other = OcrReading { is_full: false, ..self.reading(other)? };
            if fits(&other) && !level.is_empty() {
                return Ok((true, other));
            }
        }
        Ok((fits(&OcrReading { is_full: false, ..reading.clone() }), reading))
    }
}

/// A misread character is tolerated only in a word that OCR was unsure of, and never in a number.
fn echoes(line: &Line, typed: &str, place: TypedInto, is_full: bool) -> bool {
    let known = |letter: char| match letter {
        _ if letter.is_ascii() || !letter.is_alphabetic() => letter,
        ..'\u{250}' => ACCENTED,
        _ => FOREIGN,
    };
    let letters = |text: &str| with_signs(text).chars().collect::<Vec<char>>();
    let (text, own) = (line.text(), letters(&typed.chars().map(known).collect::<String>()));
    let text = text.trim_end_matches(['|', ' ']);
    let read = letters(text);
    let unsure =
        line.0.iter().filter(|word| word.confidence < HIGH_CONFIDENCE && word.text.contains(char::is_alphabetic));
    let allowed: usize = unsure.map(|word| (word.text.chars().count() + 2) / 5).sum::<usize>().min(own.len() / 4);
    // A field that is too narrow shows only the end of its text, and the first letter may be cut in two.
    let is_cut = is_full && (3..own.len()).contains(&read.len());
    let (own, read) =
        if is_cut { (&own[own.len().saturating_sub(read.len() + 3)..], &read[1..]) } else { (&own[..], &read[..]) };
    let (skips_start, skips_end) =
        (!matches!(place, TypedInto::Field(_) | TypedInto::Cell(_)), place == TypedInto::Anywhere);
    let errors = |read: &[char]| match is_cut {
        true => distances(read, own, true)[own.len()],
        false if skips_end => distances(own, read, true).into_iter().min().unwrap_or(0),
        false => distances(own, read, skips_start)[read.len()],
    };
    // A caret may be read as a last letter.
    let errors = errors(read).min(read.strip_suffix(&['l']).map_or(usize::MAX, errors));
    let is_exact_enough = errors == 0 && (skips_start || is_cut || !typed.contains('-') && !text.contains(['-', '—']));
    is_exact_enough || (errors <= allowed && (is_cut || has_numbers_of(text, typed)))
}

/// The Levenshtein distance from `own` to each start of `other`. With `skips_start`, `other` may have more before.
fn distances(own: &[char], other: &[char], skips_start: bool) -> Vec<usize> {
    let [accented, foreign] = [ACCENTED, FOREIGN].map(|it| it.to_lowercase().next().unwrap_or(it));
    let mut last: Vec<usize> = (0..=other.len()).map(|skipped| if skips_start { 0 } else { skipped }).collect();
    for letter in own {
        let (is_unknown, missing) = (*letter == accented || *letter == foreign, usize::from(*letter != foreign));
        let mut row = vec![last[0] + missing];
        for (at, theirs) in (1_usize..).zip(other) {
            let differs = !is_unknown && letter != theirs && *theirs != accented && *theirs != foreign;
            let two = if is_unknown { last[at.saturating_sub(2)] } else { usize::MAX };
            row.push((last[at - 1] + usize::from(differs)).min(two).min(last[at] + missing).min(row[at - 1] + 1));
        }
        last = row;
    }
    last
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::Word;

    #[test]
    fn text_that_is_read_back_differently_has_not_arrived() {
        let (field, end) = (TypedInto::Field(Area::zero()), TypedInto::EndOfField(Area::zero()));
        for (read, confidence, typed, place, has_arrived) in [
            ("Zoé Miiller owes 5€", 90.0, "Zoë Müller owes 5€", field, true),
            ("Zo Mller owes 5", 95.0, "Zoë Müller owes 5€", field, false),
            ("oldnew", 95.0, "new", field, false),
            ("oldnew", 95.0, "new", end, true),
            ("Zurich", 95.0, "Yurich", field, false),
            ("Custamer", 70.0, "Customer", field, true),
            ("PO-2297", 40.0, "PO-2291", field, false),
            ("250", 95.0, "-250", field, false),
            ("1050", 60.0, "10.50", field, false),
            ("annexample.org", 95.0, "ann@example.org", field, false),
            ("Dear Ann, thanks", 95.0, "Ann", TypedInto::Anywhere, true),
        ] {
            let word = |text: &str| Word { text: text.to_owned(), area: Area::zero(), confidence };
            let line = Line(read.split(' ').map(word).collect());
            assert_eq!(echoes(&line, typed, place, false), has_arrived, "{read} / {typed}");
        }
    }
}
