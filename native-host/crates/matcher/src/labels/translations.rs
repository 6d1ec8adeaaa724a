//! Relates labels that are not in English, by the words that the word files know.

use surefoot_core::labels::{in_english, is_qualifier, says_all};

use super::meaning::{Relation, relate, swapped_words};

/// Relates two labels after putting their known words into English. Returns `None` if neither has such a word, or if
/// the result is inconclusive.
pub fn relate_translated(old: &str, new: &str) -> Option<Relation> {
    let (before, now) = (in_english(old), in_english(new));
    before.as_ref().or(now.as_ref())?;
    let (before, now) = (before.as_deref().unwrap_or(old), now.as_deref().unwrap_or(new));
    let (dropped, added) = swapped_words(before, now);
    let is_only_shorter = added.is_empty() && dropped.iter().all(|word| is_qualifier(word)) && !says_all(before);
    match relate(before, now, &[]) {
        // A translated phrase often leaves out a word such as "another".
        Relation::Conflicting if is_only_shorter && !dropped.is_empty() && now.contains(' ') => None,
        Relation::Same | Relation::Reworded => Some(Relation::Reworded),
        // A translator may shorten "Save order" to one word, so a looser match proves nothing. A conflict such as
        // "Save" and "Cancel" still counts.
        Relation::Conflicting => Some(Relation::Conflicting),
        _ => None,
    }
}
