//! Maps the icon names of common icon sets to the labels that they stand for.

use super::terms::{identifier_terms, terms};
use crate::word_lists::icons::ICONS;
use crate::words::identifier_words;

/// Whether the icon means the same as a label with the given terms.
pub fn shows(icon: &str, label: &[String]) -> bool {
    let words = format!(" {} ", identifier_words(icon).join(" "));
    let is_drawn = |names: &str| names.split('|').any(|name| words.contains(&format!(" {name} ")));
    let mut meanings = ICONS.iter().filter(|(names, _)| is_drawn(names)).flat_map(|(_, labels)| labels.split('|'));
    label.first().is_some_and(|first| identifier_terms(icon).contains(first))
        || meanings.any(|meaning| {
            label.starts_with(&terms(meaning).into_iter().filter(|term| term != "to").collect::<Vec<_>>())
        })
}

/// Whether the icon has no name and is identified only by a hash of its drawing.
pub fn is_nameless(icon: &str) -> bool {
    !icon.contains(char::is_alphabetic)
}
