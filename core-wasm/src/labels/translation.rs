//! Puts the common words of labels into English, from any language that has a word file.

use std::cmp::Reverse;
use std::sync::LazyLock;

use crate::word_lists::languages::{TRANSLATIONS, bounded};
use crate::words::words;

/// Each foreign phrase with its English term. Longer ones come first, so that "cerrar sesión" is not read as "close".
static PHRASES: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
    let each = TRANSLATIONS.iter().flat_map(|line| line[1..].iter().map(|phrase| (bounded(phrase), line[0])));
    let mut phrases: Vec<_> = each.collect();
    phrases.sort_by_key(|(phrase, _)| Reverse(phrase.len()));
    phrases
});

/// Returns the label with the words that are known put into English, or `None` if it has no such word.
pub fn in_english(label: &str) -> Option<String> {
    let own = format!(" {} ", words(label).join(" "));
    let known = PHRASES.iter().filter(|(phrase, _)| own.contains(phrase));
    let english = known.fold(own.clone(), |text, (phrase, term)| text.replace(phrase, &format!(" {term} ")));
    (english != own).then(|| words(&english).join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_phrases_become_english_and_the_rest_stays() {
        for (label, english) in [
            ("Antrag genehmigen", Some("antrag accept")),
            ("Cerrar sesión", Some("sign out")),
            ("申請を却下する", Some("申請を reject する")),
            ("비활성화", Some("disable")),
            ("Approve", None),
        ] {
            assert_eq!(in_english(label).as_deref(), english);
        }
    }
}
