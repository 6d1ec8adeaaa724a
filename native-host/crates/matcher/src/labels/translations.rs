//! Relates labels that are not in English, by the words that the word files know.

use surefoot_core::labels::in_english;

use super::meaning::{Relation, relate};

/// Relates two labels after putting their known words into English. Returns `None` if neither has such a word, or if
/// the result is inconclusive.
pub fn relate_translated(old: &str, new: &str) -> Option<Relation> {
    let (before, now) = (in_english(old), in_english(new));
    before.as_ref().or(now.as_ref())?;
    match relate(before.as_deref().unwrap_or(old), now.as_deref().unwrap_or(new), &[]) {
        Relation::Same | Relation::Reworded => Some(Relation::Reworded),
        // A translator may shorten "Save order" to one word, so a looser match proves nothing. A conflict such as
        // "Save" and "Cancel" still counts.
        Relation::Conflicting => Some(Relation::Conflicting),
        _ => None,
    }
}
