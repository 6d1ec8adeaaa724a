//! Ranks the controls and lines of a large page, to decide which of them a model is shown.

use surefoot_core::word_lists::languages::STOP_WORDS;
use surefoot_core::words::words;

use super::listing::{Entry, Survey};

/// The words of a task or a query that are worth looking for.
pub struct Keywords(Vec<String>);

impl Keywords {
    pub fn in_text(text: &str) -> Keywords {
        Keywords(words(text).into_iter().filter(|word| !STOP_WORDS.contains(word.as_str())).collect())
    }

    /// Counts how many of the keywords occur in `text`. A plural matches its singular.
    pub fn count_in(&self, text: &str) -> usize {
        let said = words(text);
        let begins =
            |long: &str, short: &str| long.starts_with(short) && short.len() >= 3 && long.len() <= short.len() + 3;
        let is_said = |wanted: &&String| {
            said.iter().any(|word| {
                word == *wanted
                    || (!word.starts_with(char::is_numeric) && (begins(word, wanted) || begins(wanted, word)))
            })
        };
        self.0.iter().filter(is_said).count()
    }

    /// Scores an entry; higher scores are shown first. Entries in view rank above those out of view, unless the latter
    /// contain keywords of the task. Among entries out of view, those nearer the viewport rank higher.
    pub fn score(&self, survey: &Survey, entry: &Entry) -> f64 {
        let place = match (entry.is_in_view, entry.line.is_covered) {
            (true, false) => 100.0,
            (true, true) => 10.0,
            (false, _) => 40.0 - (entry.line.rect.gap(survey.viewport()) / 500.0).min(25.0),
        };
        let named = self.count_in(&entry.line.name).min(3) + self.count_in(&entry.context).min(3);
        let is_of_use = entry.line.role != "icon" && !entry.line.states.iter().any(|state| state == "disabled");
        // Pages have many links and few fields, so other controls rank slightly above links.
        let kind = if entry.line.role == "link" { 0.0 } else { 5.0 };
        place + 70.0 * named as f64 + if is_of_use { kind } else { -20.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_match_and_numbers_are_exact() {
        let interest = Keywords::in_text("Add the mugs to order 100");
        assert_eq!(["Blue mug", "The mugshots", "1001", "Order 100"].map(|text| interest.count_in(text)), [1, 0, 0, 2]);
    }
}
