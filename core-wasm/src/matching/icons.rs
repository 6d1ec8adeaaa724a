//! Maps the icon names of common icon sets to the labels that they stand for.

use super::evidence::identifier_terms;
use super::meaning::terms;
use crate::words::identifier_words;

/// Pairs of icon names and the labels that the icon replaces. A name that the vocabulary already knows, such as
/// `trash`, needs no entry.
const PICTURES: &[(&str, &str)] = &[
    ("x|xmark|times|cross", "close"),
    ("check|checkmark|tick", "confirm|accept"),
    ("paperclip|attachment", "attach"),
    ("cart|basket|bag", "buy|add to cart"),
    ("printer", "print"),
    ("eye|visibility", "view"),
    ("funnel", "filter"),
    ("pen", "edit"),
    ("disk", "save"),
    ("magnifying|magnify|loupe", "search"),
    ("sync|rotate", "refresh"),
    ("plane", "send"),
    ("clipboard", "copy"),
    ("house", "home"),
    ("envelope", "email|messages"),
    ("bell", "notifications|alerts"),
    ("clock", "history"),
    ("star|heart|bookmark", "favourites|favorites"),
    ("question", "help"),
    ("bars|hamburger", "menu"),
    ("person|avatar", "account|profile"),
    ("arrow right|chevron right|angle right", "next"),
    ("arrow left|chevron left|angle left", "back"),
];

/// Whether the icon means the same as a label with the given terms.
pub fn shows(icon: &str, label: &[String]) -> bool {
    let words = format!(" {} ", identifier_words(icon).join(" "));
    let is_drawn = |names: &str| names.split('|').any(|name| words.contains(&format!(" {name} ")));
    let mut meanings = PICTURES.iter().filter(|(names, _)| is_drawn(names)).flat_map(|(_, labels)| labels.split('|'));
    label.first().is_some_and(|first| identifier_terms(icon).contains(first))
        || meanings.any(|meaning| {
            label.starts_with(&terms(meaning).into_iter().filter(|term| term != "to").collect::<Vec<_>>())
        })
}

/// Whether the icon has no name and is identified only by a hash of its drawing.
pub fn is_nameless(icon: &str) -> bool {
    !icon.contains(char::is_alphabetic)
}
