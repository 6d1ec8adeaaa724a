//! Classifies how the title of a section or a dialog relates to the recorded one.

use surefoot_core::labels::{is_action, is_commit, is_container, is_destructive, is_filler, terms};
use surefoot_core::word_lists::languages::GENERAL_NOUNS;
use surefoot_core::word_lists::pages::ERROR_TITLES;
use surefoot_core::words::{has_digit, is_a_month, words};

use super::meaning::{Relation, relate};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TitleRelation {
    /// The title has the same form but names something else: "Project Alpha" and "Project Beta".
    Sibling,
    /// The title may be a rewording, or may belong to a different place.
    Unrelated,
    Kept,
}

/// Classifies how the title `new` relates to `old`. Numbers and months are ignored as data, because earlier steps have
/// already chosen the record.
pub fn title_relation(old: &str, new: &str) -> TitleRelation {
    let relation = relate(old, new, &[]);
    if relation >= Relation::Reworded || relation == Relation::Renumbered || (greets(old) && greets(new)) {
        return TitleRelation::Kept;
    }
    let telling = |title| {
        terms(title)
            .into_iter()
            .filter(|term| !is_filler(term) && !has_digit(term) && !is_a_month(term))
            .map(as_a_verb)
            .collect::<Vec<_>>()
    };
    let (old, new) = (telling(old), telling(new));
    let (dropped, added): (Vec<&str>, Vec<&str>) = (lacking(&old, &new).collect(), lacking(&new, &old).collect());
    let has = |terms: &[&str], is_kind: fn(&str) -> bool| terms.iter().any(|term| is_kind(term));
    let is_verb = |term: &str| is_action(term) && !is_container(term);
    let is_object = |term: &str| !is_action(term) && !is_container(term);

    let either = [&dropped[..], &added[..]].concat();
    let swaps_verbs =
        has(&dropped, is_verb) && has(&added, is_verb) && either.iter().any(|term| is_verb(term) && !is_commit(term));
    let shared = old.len() - dropped.len();
    // A known verb was replaced by a word that is not a known verb: "will submit your timesheet" and
    // "will wipe your timesheet".
    let loses_its_verb = [(&dropped, &added), (&added, &dropped)]
        .iter()
        .any(|(one, other)| has(one, is_verb) && !has(other, is_verb) && has(other, is_object));
    let is_general = |terms: &[&str]| terms.iter().all(|term| GENERAL_NOUNS.contains(term));
    let destroys = old.iter().any(|term| is_destructive(term));
    if shared > 0
        && !swaps_verbs
        && !destroys
        && [&dropped, &added].iter().any(|it| !it.is_empty() && is_general(it))
        && relation != Relation::Conflicting
    {
        // One title only says in a general word what the other names: "Rename Notebook" and "Rename File".
        TitleRelation::Kept
    } else if swaps_verbs
        || (relation == Relation::Conflicting
            && (has(&either, is_object) && !has(&either, is_verb) || has(&either, is_destructive)))
    {
        TitleRelation::Sibling
    } else if shared == 0 || (loses_its_verb && shared >= 2) {
        TitleRelation::Unrelated
    } else if !(has(&dropped, is_object) && has(&added, is_object)) {
        TitleRelation::Kept
    } else if shared * 2 >= old.len() {
        TitleRelation::Sibling
    } else {
        TitleRelation::Unrelated
    }
}

/// Whether the title is that of a sign-in page or an error page.
pub fn is_error_or_sign_in_title(title: &str) -> bool {
    let said = format!(" {} ", words(title).join(" "));
    terms(title).iter().any(|term| term == "sign in")
        || ERROR_TITLES.split('|').any(|it| said.contains(&format!(" {it} ")))
}

/// A title may say what is being done, as in "Editing Ben".
fn as_a_verb(term: String) -> String {
    let stems = term.strip_suffix("ing").into_iter().flat_map(|stem| [stem.to_owned(), format!("{stem}e")]);
    stems.flat_map(|stem| terms(&stem)).find(|stem| is_action(stem)).unwrap_or(term)
}

fn lacking<'a>(terms: &'a [String], others: &'a [String]) -> impl Iterator<Item = &'a str> {
    terms.iter().filter(|term| !others.contains(term)).map(String::as_str)
}

fn greets(title: &str) -> bool {
    let words = words(title);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    matches!(words[..], ["hello" | "hi" | "hey" | "welcome", ..] | ["good", "morning" | "afternoon" | "evening", ..])
}

#[cfg(test)]
mod tests {
    use super::TitleRelation::*;
    use super::*;

    #[test]
    fn a_reworded_title_is_told_from_its_sibling() {
        for (old, new, expected) in [
            ("Edit user", "User details", Kept),
            ("Editing ben", "Ben Okri", Kept),
            ("Rename Notebook", "Rename File", Kept),
            ("Order 17", "Order 18", Kept),
            ("March payroll", "April payroll", Kept),
            ("This will submit your timesheet.", "This will wipe your timesheet.", Unrelated),
            ("Personal details", "Personal profile", Kept),
            ("Good morning, Ann", "Hello Ben", Kept),
            ("Your details", "Contact", Unrelated),
            ("Billing", "Shipping", Sibling),
            ("Project Alpha", "Project Beta", Sibling),
            ("Edit user", "Delete user", Sibling),
            ("Delete draft?", "Delete all drafts?", Sibling),
        ] {
            assert_eq!((title_relation(old, new), title_relation(new, old)), (expected, expected), "{old} / {new}");
        }
    }
}
