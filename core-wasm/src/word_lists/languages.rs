//! Reads the word files in `core-wasm/words`, of which there is one for each language.

use std::collections::BTreeSet;
use std::sync::LazyLock;

const ENGLISH: &str = include_str!("../../words/en.txt");
const OTHERS: [&str; 13] = [
    include_str!("../../words/de.txt"),
    include_str!("../../words/es.txt"),
    include_str!("../../words/fr.txt"),
    include_str!("../../words/it.txt"),
    include_str!("../../words/ja.txt"),
    include_str!("../../words/ko.txt"),
    include_str!("../../words/nl.txt"),
    include_str!("../../words/pl.txt"),
    include_str!("../../words/pt.txt"),
    include_str!("../../words/ru.txt"),
    include_str!("../../words/sv.txt"),
    include_str!("../../words/tr.txt"),
    include_str!("../../words/zh.txt"),
];

/// A list's phrases, whatever line they are on.
pub type Phrases = LazyLock<BTreeSet<&'static str>>;
/// A list whose lines each hold phrases that belong together.
pub type Lines = LazyLock<Vec<Vec<&'static str>>>;

pub static ACTIONS: Lines = LazyLock::new(|| lines(&[ENGLISH], "actions"));
pub static THINGS: Lines = LazyLock::new(|| lines(&[ENGLISH], "things"));
pub static OPPOSITES: Lines = LazyLock::new(|| lines(&[ENGLISH], "opposites"));
pub static TRANSLATIONS: Lines = LazyLock::new(|| lines(&OTHERS, "translations"));
pub static OPPOSITE_PREFIXES: Lines = LazyLock::new(|| lines(&all(), "opposite prefixes"));

pub static COMMITS: Phrases = LazyLock::new(|| in_english("commits"));
pub static CONTAINERS: Phrases = LazyLock::new(|| in_english("containers"));
pub static DESTRUCTIVE_ACTIONS: Phrases = LazyLock::new(|| in_english("destructive actions"));
pub static FILLERS: Phrases = LazyLock::new(|| in_english("fillers"));
pub static GENERAL_NOUNS: Phrases = LazyLock::new(|| in_english("general nouns"));
pub static GENERIC_IDENTIFIERS: Phrases = LazyLock::new(|| in_english("generic identifiers"));
pub static GENERIC_TITLE_TERMS: Phrases = LazyLock::new(|| in_english("generic title terms"));
pub static QUALIFIERS: Phrases = LazyLock::new(|| in_english("qualifiers"));
pub static REMARKS: Phrases = LazyLock::new(|| in_english("remarks"));
pub static STANDALONE_ACTIONS: Phrases = LazyLock::new(|| in_english("standalone actions"));
pub static STOP_WORDS: Phrases = LazyLock::new(|| in_english("stop words"));

pub static NEGATING_PREFIXES: Phrases = LazyLock::new(|| in_any_language("negating prefixes"));
pub static NEGATIONS: Phrases = LazyLock::new(|| in_any_language("negations"));
pub static UNIVERSALS: Phrases = LazyLock::new(|| in_any_language("universals"));
pub static DELETING: Phrases = LazyLock::new(|| in_any_language("deleting"));
pub static PAYING: Phrases = LazyLock::new(|| in_any_language("paying"));
pub static SUBMITTING: Phrases = LazyLock::new(|| in_any_language("submitting"));
pub static HARMLESS: Phrases = LazyLock::new(|| in_any_language("harmless"));
pub static COSTING: Phrases = LazyLock::new(|| in_any_language("costing"));
pub static UNFINISHED: Phrases = LazyLock::new(|| in_any_language("unfinished"));
pub static CLOSING: Phrases = LazyLock::new(|| in_any_language("closing"));
pub static SEARCHING: Phrases = LazyLock::new(|| in_any_language("searching"));
pub static AGREEING: Phrases = LazyLock::new(|| in_any_language("agreeing"));
pub static DECLINING: Phrases = LazyLock::new(|| in_any_language("declining"));
pub static CATEGORY_COLUMNS: Phrases = LazyLock::new(|| in_any_language("category columns"));
pub static NAME_COLUMNS: Phrases = LazyLock::new(|| in_any_language("name columns"));
pub static NUMBER_COLUMNS: Phrases = LazyLock::new(|| in_any_language("number columns"));

/// Whether the words contain one of the phrases.
pub fn mentions<'a>(words: &[String], phrases: impl IntoIterator<Item = &'a &'a str>) -> bool {
    let spaced = format!(" {} ", words.join(" "));
    phrases.into_iter().any(|phrase| spaced.contains(&bounded(phrase)))
}

/// The phrase as it is searched for in words that are joined by spaces. Chinese, Japanese and Korean phrases need no
/// spaces around them, because those languages join their words.
pub fn bounded(phrase: &str) -> String {
    if phrase.chars().all(|letter| letter >= '\u{2e80}') { phrase.to_owned() } else { format!(" {phrase} ") }
}

fn all() -> Vec<&'static str> {
    [ENGLISH].into_iter().chain(OTHERS).collect()
}

fn in_english(list: &str) -> BTreeSet<&'static str> {
    lines(&[ENGLISH], list).concat().into_iter().collect()
}

fn in_any_language(list: &str) -> BTreeSet<&'static str> {
    lines(&all(), list).concat().into_iter().collect()
}

fn lines(files: &[&'static str], list: &str) -> Vec<Vec<&'static str>> {
    let header = format!("[{list}]");
    let each = files.iter().flat_map(|file| {
        file.lines().skip_while(|line| *line != header).skip(1).take_while(|line| !line.trim().is_empty())
    });
    each.map(|line| line.split(", ").collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_list_of_another_language_is_one_that_english_has() {
        let headers = |file: &'static str| file.lines().filter(|line| line.starts_with('['));
        for header in OTHERS.into_iter().flat_map(headers).filter(|header| *header != "[translations]") {
            assert!(headers(ENGLISH).any(|known| known == header), "{header}");
        }
    }

    #[test]
    fn a_translation_names_an_english_term_and_has_one_meaning() {
        let english: BTreeSet<&str> = [&ACTIONS, &THINGS, &OPPOSITES].iter().flat_map(|it| it.concat()).collect();
        for line in TRANSLATIONS.iter() {
            assert!(english.contains(line[0]), "{line:?}");
            for other in TRANSLATIONS.iter().filter(|other| other[0] != line[0]) {
                assert!(line[1..].iter().all(|phrase| !other.contains(phrase)), "{line:?} and {other:?}");
            }
        }
    }
}
