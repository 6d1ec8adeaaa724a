//! Compares a window's title with the one that a step names.

use surefoot_core::words::is_volatile;

use crate::screen::Line;
use crate::spelling::{normalize_for_ocr, ocr_errors};

/// OCR is less sure than this of a toolbar or a picture that only looks like a title.
const LEGIBLE: f32 = 45.0;

/// The ways in which a title was read, each with its confidence. The likeliest comes first.
#[derive(Clone, Debug)]
pub struct Title(Vec<(String, f32)>);

impl Title {
    /// A title that the window system gave.
    pub fn exact(text: &str) -> Title {
        Title(vec![(text.to_owned(), 100.0)])
    }

    pub(super) fn read(lines: Vec<Line>) -> Option<Title> {
        let best = lines.first()?.trimmed();
        let is_legible = best.mean_confidence() >= LEGIBLE && normalize_for_ocr(&best.text()).len() > 2;
        let each = lines.iter().flat_map(|line| [line.trimmed(), line.clone(), line.without_its_icon()]);
        is_legible.then(|| Title(each.map(|line| (line.text(), line.confidence())).collect()))
    }

    pub fn text(&self) -> &str {
        &self.0[0].0
    }

    /// Whether it is the `wanted` title, in which `*` stands for any text. Case, spaces and punctuation do not count.
    pub fn is(&self, wanted: &str) -> bool {
        self.0.iter().any(|(text, confidence)| match wanted.split_once('*') {
            None => ocr_errors(text, *confidence, wanted).is_some() || is_cut_short(text, wanted),
            Some(_) => fits(text, *confidence, wanted),
        })
    }
}

/// A narrow window shows the start of its title, and then dots.
fn is_cut_short(text: &str, wanted: &str) -> bool {
    let start = normalize_for_ocr(text);
    text.ends_with(['…', '.']) && start.len() >= 12 && normalize_for_ocr(wanted).starts_with(&start)
}

fn fits(text: &str, confidence: f32, pattern: &str) -> bool {
    let (last, mut rest) = (pattern.matches('*').count(), text);
    for (index, piece) in pattern.split('*').enumerate().filter(|(_, piece)| !normalize_for_ocr(piece).is_empty()) {
        let bounds = || rest.char_indices().map(|(at, _)| at).chain([rest.len()]);
        let is_whole =
            |at: usize| !(rest[..at].ends_with(char::is_numeric) && rest[at..].starts_with(char::is_numeric));
        let starts = bounds().filter(|start| (index > 0 || *start == 0) && is_whole(*start));
        let spans = starts.flat_map(|start| bounds().map(move |end| (start, end)));
        let is_likely = |(start, end): &(usize, usize)| {
            end > start
                && (end - start).abs_diff(piece.len()) <= 4
                && (index < last || *end == rest.len())
                && is_whole(*end)
        };
        match spans.filter(is_likely).find(|(start, end)| ocr_errors(&rest[*start..*end], confidence, piece).is_some())
        {
            Some((_, end)) => rest = &rest[end..],
            None => return false,
        }
    }
    true
}

/// A title as a flow stores it: without the mark of unsaved changes, and with `*` for a folder, a date or a time.
pub fn lasting_title(title: &str) -> String {
    let lasting = |word: &str| {
        let word = word.trim_matches(['*', '•', '●']);
        let is_a_date = word.matches(['/', '-', '.', ':']).count() > 0 && !word.contains(char::is_alphabetic);
        match word.rsplit_once(['/', '\\']) {
            _ if is_a_date && word.contains(char::is_numeric) && is_volatile(word) => "*".to_owned(),
            Some((folder, name)) if folder.is_empty() || folder.contains(['/', '\\', ':', '~']) => format!("*{name}"),
            _ => word.to_owned(),
        }
    };
    title.split_whitespace().map(lasting).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_stored_without_what_changes_and_still_tells_windows_apart() {
        for (recorded, now, is_same) in [
            ("*/home/qa/notes.txt - Editor", "/tmp/x/notes.txt - Editor", true),
            ("C:\\Users\\qa\\notes.txt - Editor", "D:\\other.txt - Editor", false),
            ("Untitled - Editor", "*Untitled - Editor", true),
            ("Journal 2026-12-31 09:15", "Journal 2027-01-04 16:40", true),
            ("Invoice 1042", "Invoice 1043", false),
            ("Invoice 1042 of 31.12.2026", "Invoice 10421 of 04.01.2027", false),
            ("Format Cells", "Delete Cells", false),
            ("Find", "Find and Replace", false),
            ("Import/Export", "Export", false),
        ] {
            assert_eq!(Title::exact(now).is(&lasting_title(recorded)), is_same, "{recorded} / {now}");
        }
    }
}
