//! Reduces a label to its terms, which are its words with synonyms merged, and classifies terms.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use crate::word_lists::languages::{
    ACTIONS, COMMITS, CONTAINERS, DESTRUCTIVE_ACTIONS, FILLERS, GENERIC_TITLE_TERMS, NEGATING_PREFIXES, NEGATIONS,
    OPPOSITES, QUALIFIERS, STANDALONE_ACTIONS, THINGS, UNIVERSALS, mentions,
};
use crate::words::{has_digit, identifier_words, is_volatile, words};

static HEADWORDS: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    let lines = ACTIONS.iter().chain(THINGS.iter());
    lines.flat_map(|line| line.iter().map(|phrase| (*phrase, line[0]))).collect()
});

/// Normalises words into terms: known phrases are joined, plurals become singular, and each synonym is replaced by the
/// first word of its entry.
pub fn terms_of_words(words: &[String]) -> Vec<String> {
    let mut terms = Vec::new();
    let mut rest = words;
    while !rest.is_empty() {
        let longest = if starts_a_phrase(&rest[0]) { rest.len().min(3) } else { 1 };
        let known = (1..=longest).rev().find_map(|length| {
            let phrase = rest[..length].join(" ");
            Some((length, headword(&phrase).or_else(|| headword(singular(&phrase)))?))
        });
        let (length, term) = known.unwrap_or_else(|| (1, singular(&rest[0])));
        // A final "ie" becomes "y", so that "categories" matches "category" and "movies" still matches "movie".
        terms.push(
            term.strip_suffix("ie").filter(|stem| stem.len() >= 3).map_or(term.to_owned(), |stem| format!("{stem}y")),
        );
        rest = &rest[length..];
    }
    terms
}

/// The terms of a label or an identifier's words.
pub fn terms(text: &str) -> Vec<String> {
    terms_of_words(&significant_words(text))
}

/// The terms of an id, a class or another identifier, such as `saveButton`.
pub fn identifier_terms(identifier: &str) -> Vec<String> {
    terms_of_words(&identifier_words(identifier))
}

/// Whether the label starts with a verb that needs an object, as "Delete" does and "Sign out" does not.
pub fn names_an_action(label: &str) -> bool {
    terms(label)
        .first()
        .is_some_and(|term| is_action(term) && !is_commit(term) && !STANDALONE_ACTIONS.contains(term.as_str()))
}

/// Whether a dialog's title is so generic that it fits any question, like "Are you sure?".
pub fn is_generic_title(title: &str) -> bool {
    terms(title).iter().all(|term| GENERIC_TITLE_TERMS.contains(term.as_str()))
}

/// The words of a label without its counters and amounts. A label made only of symbols counts as one word.
pub fn significant_words(label: &str) -> Vec<String> {
    let is_counter = |token: &str| {
        let is_marked = token.starts_with(['(', '[']) || token.contains(['$', '€', '£', '¥']);
        let is_a_year = token.trim_matches(['(', ')']).parse().is_ok_and(|year: u16| (1990..2100).contains(&year));
        is_marked && has_digit(token) && is_volatile(token) && !is_a_year
    };
    // Matches a keyboard shortcut, or a ligature such as `swap_horiz` that an icon font draws as a picture.
    let is_decoration = |token: &str| {
        ["Ctrl+", "Alt+", "Cmd+", "⌘"].iter().any(|key| token.trim_start_matches('(').starts_with(key))
            || (token.contains('_')
                && label.starts_with(token)
                && token.bytes().all(|c| matches!(c, b'a'..=b'z' | b'_'))
                && label.contains(char::is_uppercase))
    };
    let mut kept: Vec<&str> =
        label.split_whitespace().filter(|token| !is_counter(token) && !is_decoration(token)).collect();
    for at in 1..kept.len() {
        kept[at] = match kept[at].trim_end_matches(':') {
            "→" | "->" if at + 1 < kept.len() => "to",
            "no." | "No." | "nr." | "Nr." | "#" => "number",
            _ => kept[at],
        };
    }
    let attempts = [words(&kept.join(" ")), words(label)];
    attempts.into_iter().find(|words| !words.is_empty()).unwrap_or_else(|| {
        // An icon font's private-use glyph has no meaning of its own, and changes with the font.
        let is_mute = |c: &char| c.is_whitespace() || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fe0f}');
        let symbols: String = label.chars().filter(|c| !is_mute(c)).collect();
        Some(symbols).filter(|symbols| !symbols.is_empty()).into_iter().collect()
    })
}

pub fn is_action(term: &str) -> bool {
    static FIRSTS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| ACTIONS.iter().map(|line| line[0]).collect());
    FIRSTS.contains(term)
}

pub fn is_thing(term: &str) -> bool {
    THINGS.iter().any(|line| line[0] == term)
}

pub fn is_commit(term: &str) -> bool {
    COMMITS.contains(term)
}

pub fn is_destructive(term: &str) -> bool {
    DESTRUCTIVE_ACTIONS.contains(term)
}

pub fn is_container(term: &str) -> bool {
    CONTAINERS.contains(term)
}

pub fn is_filler(term: &str) -> bool {
    FILLERS.contains(term)
}

pub fn is_negation(term: &str) -> bool {
    NEGATIONS.contains(term)
}

/// Whether the label makes its action apply to everything.
pub fn says_all(label: &str) -> bool {
    mentions(&words(label), UNIVERSALS.iter())
}

pub fn is_qualifier(term: &str) -> bool {
    QUALIFIERS.contains(term)
}

pub fn are_opposites(a: &str, b: &str) -> bool {
    let negates = |long: &str, short: &str| {
        short.len() >= 3 && long.strip_suffix(short).is_some_and(|prefix| NEGATING_PREFIXES.contains(prefix))
    };
    negates(a, b) || negates(b, a) || OPPOSITES.iter().any(|pair| *pair == [a, b] || *pair == [b, a])
}

fn headword(phrase: &str) -> Option<&'static str> {
    HEADWORDS.get(phrase).copied()
}

fn starts_a_phrase(word: &str) -> bool {
    static STARTS: LazyLock<BTreeSet<&str>> =
        LazyLock::new(|| HEADWORDS.keys().filter_map(|phrase| Some(phrase.split_once(' ')?.0)).collect());
    STARTS.contains(word)
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() >= 3 && !stem.ends_with('s') && *stem != "thi").unwrap_or(word)
}
