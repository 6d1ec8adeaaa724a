//! Decides which of two similar records is newer.

use std::cmp::Ordering;

use crate::fingerprint::Fingerprint;
use crate::words::{is_volatile, words};

/// Compares the records by serial number, or else by timestamp. Returns `None` if neither gives an order.
pub fn recency(a: &Fingerprint, b: &Fingerprint) -> Option<Ordering> {
    let by = |numbers: fn(&str) -> Option<Vec<u64>>| {
        let pairs = texts(a).zip(texts(b)).filter_map(|(a, b)| Some(numbers(a)?.cmp(&numbers(b)?)));
        pairs.into_iter().find(|order| order.is_ne())
    };
    by(serial).or_else(|| by(time))
}

/// The stable texts that distinguish a record from another with the same name.
pub fn identity(fingerprint: &Fingerprint) -> Vec<&str> {
    texts(fingerprint).filter(|text| serial(text).is_some() || time(text).is_some() || !is_volatile(text)).collect()
}

fn texts(fingerprint: &Fingerprint) -> impl Iterator<Item = &str> {
    [&fingerprint.link].into_iter().chain(fingerprint.row.iter().flat_map(|row| &row.texts)).map(String::as_str)
}

/// Parses the number in `#17`, `INV-0042` or `/orders/17`. Returns `None` for a random id, which mixes digits with
/// letters and has no order.
fn serial(text: &str) -> Option<Vec<u64>> {
    let words = words(text);
    let numbers: Option<Vec<u64>> =
        words.iter().filter(|word| word.contains(|c: char| c.is_ascii_digit())).map(|word| word.parse().ok()).collect();
    let is_bare = text.bytes().all(|byte| byte.is_ascii_digit());
    numbers.filter(|numbers| (1..=2).contains(&numbers.len()) && (is_bare || !is_volatile(text)))
}

/// Parses a date and time written year first, such as `2026-01-02 10:00`. Other formats could be
/// misread, so they give `None`.
fn time(text: &str) -> Option<Vec<u64>> {
    let numbers: Vec<u64> =
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect();
    let has_half_days = text.to_lowercase().replace('.', "").contains(['a', 'p']);
    (numbers.len() >= 5 && numbers[0] > 1900 && text.contains(':') && !has_half_days).then_some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fingerprint::Row;

    fn order(a: &[&str], b: &[&str]) -> Option<Ordering> {
        let row = |texts: &[&str]| Fingerprint {
            row: Some(Row { texts: texts.iter().map(|text| text.to_string()).collect(), ..Row::default() }),
            ..Fingerprint::default()
        };
        recency(&row(a), &row(b))
    }

    #[test]
    fn serial_numbers_and_times_tell_the_newer_and_random_ids_do_not() {
        assert_eq!(order(&["INV-10", "Acme"], &["INV-9", "Acme"]), Some(Ordering::Greater));
        assert_eq!(order(&["9f3a7", "2026-01-02T10:00:01Z"], &["1c0d2", "2026-01-02T10:00:02Z"]), Some(Ordering::Less));
        assert_eq!(order(&["9f3a7", "$5"], &["1c0d2", "$4"]), None);
        assert_eq!(order(&["Acme", "3 minutes ago"], &["Acme", "5 minutes ago"]), None);
    }
}
