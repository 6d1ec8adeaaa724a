//! Translates the most common labels from German, French, Spanish, Italian, Portuguese and Dutch. The table is used
//! only when the page's language has changed, and only for whole labels.

use surefoot_core::word_lists::translations::TRANSLATIONS;
use surefoot_core::words::words;

use crate::meaning::{Relation, relate};

/// Relates two labels after translating them to English. Returns `None` if neither is in the table, or
/// if the result is inconclusive.
pub fn relate_translated(old: &str, new: &str) -> Option<Relation> {
    let english = |label: &str| {
        let label = words(label).join(" ");
        TRANSLATIONS.iter().find(|line| line.split('|').skip(1).any(|known| known == label))?.split('|').next()
    };
    let (before, now) = (english(old), english(new));
    before.or(now)?;
    match relate(before.unwrap_or(old), now.unwrap_or(new), &[]) {
        Relation::Same | Relation::Reworded => Some(Relation::Reworded),
        // A translator may shorten "Save order" to one word, so a looser match proves nothing. A conflict such as
        // "Save" and "Cancel" still counts.
        Relation::Conflicting => Some(Relation::Conflicting),
        _ => None,
    }
}
