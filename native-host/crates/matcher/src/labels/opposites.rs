//! Recognises a label that says the opposite of another. Not even the same request makes up for that, because one
//! request may serve both meanings.

use surefoot_core::labels::{are_opposites, in_english, is_negation, terms};
use surefoot_core::word_lists::languages::{NEGATIONS, mentions};
use surefoot_core::words::{signs, words};

use super::lexicon::{Lexicon, WordRelation};
use super::meaning::swaps_roles;

pub fn says_the_opposite(old: &str, new: &str, lexicon: Lexicon) -> bool {
    let english = |label: &str| terms(&in_english(label).unwrap_or_else(|| label.to_owned()));
    let opposes = |before: &[String], now: &[String]| {
        let is_opposed = |a: &String| {
            let mut added = now.iter().filter(|b| !before.contains(b));
            added.any(|b| are_opposites(a, b) || lexicon.word_relation(a, b) == WordRelation::Opposites)
        };
        before.iter().filter(|a| !now.contains(a)).any(is_opposed)
    };
    let (before, now) = (english(old), english(new));
    let is_negated = |label: &str, terms: &[String]| {
        terms.iter().any(|term| is_negation(term)) || mentions(&words(label), NEGATIONS.iter())
    };
    let shares_a_term = before.iter().any(|term| now.contains(term));
    opposes(&before, &now)
        || opposes(&words(old), &words(new))
        || (shares_a_term && (is_negated(old, &before) != is_negated(new, &now) || signs(old) != signs(new)))
        || swaps_roles(&before, &now)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labels::LEXICON;

    #[test]
    fn opposites_are_known_in_every_language_with_a_word_file() {
        for (old, new) in [
            ("Approve", "Decline request"),
            ("Promote", "Demote"),
            ("Genehmigen", "Ablehnen"),
            ("Konto sperren", "Konto entsperren"),
            ("Verrouiller", "Déverrouiller"),
            ("Speichern", "Nicht speichern"),
            ("承認する", "却下する"),
            ("Включить", "Выключить"),
        ] {
            assert!(says_the_opposite(old, new, LEXICON) && says_the_opposite(new, old, LEXICON), "{old} / {new}");
        }
        for (old, new) in [("Approve", "Sign off on it"), ("Genehmigen", "Freigeben"), ("Send", "Dispatch")] {
            assert!(!says_the_opposite(old, new, LEXICON), "{old} / {new}");
        }
    }
}
