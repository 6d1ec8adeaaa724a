//! Decides whether an OCR result is a known text with reading errors, or a different text.

use surefoot_core::words::signs;
use surefoot_matcher::contradicts;

use crate::numbers::{has_an_amount, has_numbers_of};

/// A word that was read with at least this confidence is assumed to be correct.
pub const HIGH_CONFIDENCE: f32 = 88.0;

/// Stands in a name for a short word that could not be read for certain.
pub const UNREAD: &str = "…";

/// Normalises away what OCR cannot distinguish: case, spaces, punctuation, accents and similar letters (0 and o).
pub fn normalize_for_ocr(text: &str) -> String {
    const ACCENTED: [(&str, char); 7] =
        [("àáâãäå", 'a'), ("ç", 'c'), ("èéêë", 'e'), ("ìíîï", 'l'), ("ñ", 'n'), ("òóôõöø", 'o'), ("ùúûü", 'u')];
    let plain = |letter: char| match letter {
        'i' | '1' | 'j' => 'l',
        '0' => 'o',
        _ => ACCENTED.iter().find(|(accented, _)| accented.contains(letter)).map_or(letter, |(_, plain)| *plain),
    };
    let letters: String = text.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).map(plain).collect();
    letters.replace("rn", "m")
}

/// The number of OCR errors that would turn `known` into `read`, or `None` if they are different texts. `confidence` is
/// the lowest confidence among the words that were read.
pub fn ocr_errors(read: &str, confidence: f32, known: &str) -> Option<usize> {
    if let Some((before, after)) = known.split_once(&format!(" {UNREAD} ")) {
        let words: Vec<&str> = read.split_whitespace().collect();
        let at = before.split_whitespace().count().min(words.len());
        let skips = words.get(at).is_some_and(|word| word.chars().count() <= 2);
        let rest = [&words[..at], &words[at + usize::from(skips)..]].concat();
        return ocr_errors(&rest.join(" "), confidence, &format!("{before} {after}"));
    }
    let (ours, theirs) = (normalize_for_ocr(known), normalize_for_ocr(read));
    if ours.is_empty() {
        return (read.trim() == known.trim() && !known.is_empty()).then_some(0);
    }
    if ours == theirs {
        let (before, now) = (signs(known), signs(read));
        let has_its_amounts = !(has_an_amount(known) || has_an_amount(read)) || has_numbers_of(read, known);
        return ((before == now || before.is_empty() || now.is_empty()) && has_its_amounts).then_some(0);
    }
    let length = ours.chars().count();
    let allowed = if confidence >= HIGH_CONFIDENCE { 0 } else { (length + 1) / 5 }.min(3);
    let ocr_errors = strsim::levenshtein(&ours, &theirs);
    // Two record numbers may differ by a single character, just like an OCR error, so the digits must match.
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let has_its_digits = digits(&ours) == digits(&theirs) && has_numbers_of(read, known);
    // "Ann Lee" and "Anna Lee" also differ by one character, but OCR rarely invents a letter at the end of a word.
    let extends = |long: &str, short: &str| {
        let pairs = long
            .split_whitespace()
            .zip(short.split_whitespace())
            .map(|(a, b)| (normalize_for_ocr(a), normalize_for_ocr(b)));
        pairs.into_iter().any(|(a, b)| a != b && a.starts_with(&b) && !a.ends_with('l'))
    };
    let is_longer = confidence >= 60.0 && (extends(read, known) || extends(known, read));
    (ocr_errors <= allowed && has_its_digits && !is_longer && !contradicts(known, read)).then_some(ocr_errors)
}

/// The known text that is closest to what was read. Returns `None` if none matches or two are equally close.
pub fn recognise<'a>(read: &str, confidence: f32, known: &'a [String]) -> Option<&'a str> {
    if let Some(exact) = known.iter().find(|known| *known == read) {
        return Some(exact);
    }
    let mut near: Vec<(usize, &str)> =
        known.iter().filter_map(|it| Some((ocr_errors(read, confidence, it)?, it.as_str()))).collect();
    near.sort_by_key(|(ocr_errors, _)| *ocr_errors);
    let (least, nearest) = *near.first()?;
    let is_as_near = |(ocr_errors, other): &(usize, &str)| {
        *ocr_errors == least && normalize_for_ocr(other) != normalize_for_ocr(nearest)
    };
    (!near.iter().any(is_as_near)).then_some(nearest)
}

/// Whether the text is in capitals. Returns `None` if too few of its letters differ in shape between the two cases.
pub fn is_in_capitals(text: &str) -> Option<bool> {
    let count = |letters: &str| text.chars().filter(|letter| letters.contains(*letter)).count();
    match (count("ABDEFGHNQRT"), count("abdefghnqrt")) {
        (2.., 0) => Some(true),
        (_, 2..) => Some(false),
        _ => None,
    }
}

/// About how wide the text is, in units of its font's size.
pub fn usual_width(text: &str) -> f32 {
    let advance = |letter: char| match letter {
        'i' | 'l' | 'j' | 't' | 'f' | 'r' | 'I' | ' ' | '.' | ',' | ':' | '\'' => 0.36,
        'm' | 'w' | 'M' | 'W' | '@' => 0.82,
        _ if letter > '\u{2e80}' => 1.0,
        _ if letter.is_uppercase() => 0.66,
        _ => 0.55,
    };
    text.chars().map(advance).sum()
}

/// Whether a line of this width and height could hold the text in any common font.
pub fn could_fit(text: &str, width: i32, height: i32) -> bool {
    let expected = usual_width(text);
    let ratio = width as f32 / height.max(1) as f32;
    // A line's height ranges from half an em (small letters only) to a whole em, and an icon may precede the text.
    ratio >= expected * 0.68 - 0.5 && ratio <= expected * 2.1 + 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_told_from_another_text() {
        for (read, confidence, known, is_same) in [
            ("lnvoice  date:", 95.0, "Invoice date", true),
            ("Custorner", 95.0, "Customer", true),
            ("Custamer", 70.0, "Customer", true),
            ("Mary Smith", 95.0, "Mark Smith", false),
            ("Anna Lee", 70.0, "Ann Lee", false),
            ("INV-1043", 40.0, "INV-1042", false),
            ("INV-10421", 40.0, "INV-1042", false),
            ("Unsubscribe", 40.0, "Subscribe", false),
            ("Plasma O-", 95.0, "Plasma O+", false),
            ("Use a proxy", 95.0, "Use … proxy", true),
            ("Use another proxy", 95.0, "Use … proxy", false),
            ("No", 20.0, "Go", false),
        ] {
            assert_eq!(ocr_errors(read, confidence, known).is_some(), is_same, "{read} / {known}");
        }
    }
}
