//! Chooses a row's key: the least text that distinguishes the row from its siblings.

use std::collections::BTreeSet;

use crate::labels::names_an_action;
use crate::word_lists::languages::{CATEGORY_COLUMNS, NAME_COLUMNS, NUMBER_COLUMNS, Phrases};
use crate::words::{has_digit, is_volatile, words};

/// A run of text in a row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Piece {
    pub text: String,
    /// The text is in a heading or a row header.
    pub is_title: bool,
    pub is_link: bool,
    /// The text is in a badge or a status column.
    pub is_status: bool,
    /// The header of its table column.
    pub column: String,
    /// Where in its row it is. Texts of different rows with the same slot are values of one column.
    pub slot: String,
}

impl Piece {
    /// Whether the text is stable enough to identify a record.
    pub fn is_stable_text(&self) -> bool {
        self.text.chars().any(char::is_alphanumeric) && !self.is_status && !is_volatile(&self.text)
    }

    fn is_under(&self, headers: &Phrases) -> bool {
        words(&self.column).last().is_some_and(|word| headers.contains(word.as_str()))
    }

    /// Whether the text is a record number, such as `INV-7001` or `#1042`. A bare number could be a quantity, so it
    /// counts only if it is a link or its column header says so.
    fn is_a_record_number(&self) -> bool {
        let is_bare = !self.text.contains(|c: char| c.is_alphabetic() || c == '#');
        (!is_bare || self.is_link || self.column.contains('#') || self.is_under(&NUMBER_COLUMNS))
            && self.is_stable_text()
            && !self.text.contains([' ', '@'])
            && self.text.bytes().filter(u8::is_ascii_digit).count() >= 3
    }
}

/// With fewer other rows than this, a column's values may differ by chance.
const FEWEST_TO_JUDGE: usize = 3;

/// Chooses the key from a row's texts. `sample` has the texts of some other rows, and `is_shared` says whether any
/// other row has all of the given texts.
pub fn choose(pieces: &[Piece], sample: &[&[Piece]], is_shared: impl Fn(&[&str]) -> bool) -> Vec<String> {
    // A column whose values repeat holds categories, even if this row's value happens to be alone today.
    let is_a_category = |piece: &Piece| {
        let rows = sample.iter().copied().chain([pieces]);
        let each =
            rows.flat_map(|row| BTreeSet::from_iter(row.iter().filter(|it| it.slot == piece.slot).map(|it| &it.text)));
        let values: Vec<&String> = each.collect();
        piece.is_under(&CATEGORY_COLUMNS) || BTreeSet::from_iter(&values).len() < values.len()
    };
    let is_a_name = |piece: &Piece| piece.is_title || piece.is_under(&NAME_COLUMNS);
    let mut ranked: Vec<&Piece> = pieces.iter().filter(|piece| piece.text.chars().any(char::is_alphanumeric)).collect();
    ranked.sort_by_cached_key(|piece| {
        (!piece.is_stable_text(), !piece.is_title, !is_a_name(piece) && is_a_category(piece), piece.text.ends_with(':'))
    });
    let texts: Vec<&str> = ranked.iter().map(|piece| piece.text.as_str()).collect();
    let Some(&lead) = texts.first() else { return Vec::new() };
    let lasting = ranked.iter().filter(|piece| piece.is_stable_text()).count();

    // The best-ranked text names the row, so it stays in the key even when a second text is needed to make the key
    // unique. It does no harm if every row repeats that text, as with a caption.
    let mut key = vec![lead];
    if is_shared(&key) {
        let settles = |text: &&&str| !is_shared(&[lead, **text]);
        let all_lasting = &texts[..lasting.max(1)];
        match texts[..lasting].iter().find(settles) {
            Some(text) => key.push(text),
            None if !is_shared(all_lasting) => key = all_lasting.to_vec(),
            None => key.extend(texts[lasting..].iter().find(settles)),
        }
    } else if !is_a_name(ranked[0]) {
        let further = ranked[1..].iter();
        // A customer with one invoice may get another, so the record's number or link joins a text that is unique now.
        let number = further.clone().find(|piece| piece.is_a_record_number() && !has_digit(lead));
        let is_in_doubt = is_a_category(ranked[0]) || (sample.len() < FEWEST_TO_JUDGE && !ranked[0].is_link);
        let names_it = |piece: &&&Piece| {
            (is_a_name(piece) || piece.is_link)
                && piece.is_stable_text()
                && !is_a_category(piece)
                && !names_an_action(&piece.text)
        };
        let name = further.clone().find(names_it).filter(|_| is_in_doubt && !ranked[0].is_a_record_number());
        key.extend(number.or(name).map(|piece| piece.text.as_str()));
    }
    // A caption such as "Status:" is in every row.
    key.retain(|text| !text.ends_with(':'));
    key.into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(row: &[&str], others: &[&[&str]]) -> Vec<String> {
        let piece = |(at, text): (usize, &&str)| Piece {
            text: (*text).to_owned(),
            is_status: *text == "Open",
            slot: at.to_string(),
            ..Piece::default()
        };
        let pieces = |row: &[&str]| row.iter().enumerate().map(piece).collect::<Vec<_>>();
        let sample: Vec<Vec<Piece>> = others.iter().map(|other| pieces(other)).collect();
        let is_shared = |texts: &[&str]| others.iter().any(|other| texts.iter().all(|text| other.contains(text)));
        choose(&pieces(row), &sample.iter().map(Vec::as_slice).collect::<Vec<_>>(), is_shared)
    }

    #[test]
    fn a_column_whose_values_repeat_names_no_row() {
        assert_eq!(key(&["Feature", "Export"], &[&["Bug", "Logo"], &["Bug", "Fonts"]]), ["Export"]);
        assert_eq!(key(&["Acme", "$5", "Berlin"], &[&["Acme", "$6", "Paris"]]), ["Berlin"]);
    }

    #[test]
    fn a_row_is_known_by_its_first_lasting_text() {
        assert_eq!(key(&["2", "Open", "2026-01-02", "Alice", "$5"], &[&["1", "Bob"]]), ["Alice"]);
        assert_eq!(key(&["INV-7001", "Acme"], &[]), ["INV-7001"]);
        assert_eq!(key(&["Tipper", "Hull", "48211"], &[]), ["Tipper"]);
    }

    #[test]
    fn a_second_text_joins_only_where_the_first_is_shared() {
        assert_eq!(key(&["Acme", "Bonn"], &[&["Acme", "Paris"], &["Bolt", "Bonn"]]), ["Acme", "Bonn"]);
        assert_eq!(key(&["Acme", "$5"], &[&["Acme", "$6"]]), ["Acme", "$5"]);
        assert_eq!(key(&["Acme", "$5"], &[&["Acme", "$5"]]), ["Acme"]);
    }
}
