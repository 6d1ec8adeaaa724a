//! Chooses a row's key: the least text that distinguishes the row from its siblings.

use crate::word_lists::rows::{CATEGORY_COLUMNS, NAME_COLUMNS, NUMBER_COLUMNS};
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
}

impl Piece {
    /// Whether the text is stable enough to identify a record.
    pub fn is_stable_text(&self) -> bool {
        self.text.chars().any(char::is_alphanumeric) && !self.is_status && !is_volatile(&self.text)
    }

    fn is_under(&self, headers: &str) -> bool {
        words(&self.column).last().is_some_and(|word| headers.split_whitespace().any(|header| header == word))
    }

    /// Whether the text is a record number, such as `INV-7001` or `#1042`. A bare number could be a quantity, so it
    /// counts only if it is a link or its column header says so.
    fn is_a_record_number(&self) -> bool {
        let is_bare = !self.text.contains(|c: char| c.is_alphabetic() || c == '#');
        (!is_bare || self.is_link || self.column.contains('#') || self.is_under(NUMBER_COLUMNS))
            && self.is_stable_text()
            && !self.text.contains([' ', '@'])
            && self.text.bytes().filter(u8::is_ascii_digit).count() >= 3
    }
}

/// Chooses the key from a row's texts. `is_shared` says whether another row has all of the given texts.
pub fn choose(pieces: &[Piece], is_shared: impl Fn(&[&str]) -> bool) -> Vec<String> {
    let mut ranked: Vec<&Piece> = pieces.iter().filter(|piece| piece.text.chars().any(char::is_alphanumeric)).collect();
    ranked.sort_by_key(|piece| (!piece.is_stable_text(), !piece.is_title, piece.is_under(CATEGORY_COLUMNS)));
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
    } else if lead.ends_with(':') {
        key.extend(texts[..lasting].iter().find(|text| !text.ends_with(':')));
    } else if !ranked[0].is_title && !ranked[0].is_under(NAME_COLUMNS) && !has_digit(lead) {
        // Add the record number even though the text is unique now: a customer with one invoice may get another.
        key.extend(ranked.iter().find(|piece| piece.is_a_record_number()).map(|piece| piece.text.as_str()));
    }
    key.into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(row: &[&str], others: &[&[&str]]) -> Vec<String> {
        let piece = |text: &&str| Piece { text: (*text).to_owned(), is_status: *text == "Open", ..Piece::default() };
        let pieces: Vec<Piece> = row.iter().map(piece).collect();
        choose(&pieces, |texts| others.iter().any(|other| texts.iter().all(|text| other.contains(text))))
    }

    #[test]
    fn a_row_is_known_by_its_first_lasting_text() {
        assert_eq!(key(&["2", "Open", "2026-01-02", "Alice", "$5"], &[&["1", "Bob"]]), ["Alice"]);
        assert_eq!(key(&["INV-7001", "Acme"], &[]), ["INV-7001"]);
        assert_eq!(key(&["Tipper", "Hull", "48211"], &[]), ["Tipper"]);
    }

    #[test]
    fn a_second_text_joins_only_where_the_first_is_shared() {
        assert_eq!(key(&["Acme", "$5", "Berlin"], &[&["Acme", "$6", "Paris"]]), ["Acme", "Berlin"]);
        assert_eq!(key(&["Acme", "$5"], &[&["Acme", "$6"]]), ["Acme", "$5"]);
        assert_eq!(key(&["Acme", "$5"], &[&["Acme", "$5"]]), ["Acme"]);
    }
}
