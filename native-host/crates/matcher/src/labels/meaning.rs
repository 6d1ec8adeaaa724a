//! Classifies how the meaning of a label or a dialog message relates to the recorded one.

use surefoot_core::labels::{
    are_opposites, is_action, is_commit, is_filler, is_negation, is_qualifier, is_thing, names_an_action,
    significant_words, terms, terms_of_words,
};
use surefoot_core::words::{has_digit, has_other_numbers, signs, without_digits, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    /// It says the opposite, or names a different action or thing.
    Conflicting,
    Unrelated,
    /// At least one of the two labels has no words.
    Unnamed,
    /// Some words stayed and others were swapped: "Delete user" and "Delete group".
    Substituted,
    /// The object is the same, and the dictionary does not relate the verbs: "Generate report" and "Build report".
    OtherVerb,
    /// Only a number differs, which may be a counter or may name another record.
    Renumbered,
    /// The dictionary lists the swapped words as synonyms.
    Synonymous,
    /// Words were only added or only dropped, or one verb that submits a form replaced another: "Save" and "Submit".
    Loose,
    /// The labels differ only in built-in synonyms, filler words, word order or spelling.
    Reworded,
    /// The labels differ at most in case, punctuation and counters.
    Same,
}

/// Classifies how the label `new` relates to `old`. `context` holds terms from the surrounding text, which a label may
/// gain or lose without changing its meaning.
pub fn relate(old: &str, new: &str, context: &[String]) -> Relation {
    let (old_words, new_words) = (significant_words(old), significant_words(new));
    if old_words.is_empty() || new_words.is_empty() {
        return Relation::Unnamed;
    }
    if old_words == new_words {
        let (before, now) = (signs(old), signs(new));
        let differs = before != now && ((!before.is_empty() && !now.is_empty()) || has_digit(old));
        return if differs { Relation::Conflicting } else { Relation::Same };
    }
    if without_detail(&old_words) == without_detail(&new_words) {
        return Relation::Reworded;
    }
    // An application numbers a name that is taken: "Untitled" becomes "Untitled1".
    let is_numbered = |long: &str, short: &str| !has_digit(short) && long.trim_end_matches(char::is_numeric) == short;
    if is_numbered(old, new) || is_numbered(new, old) {
        return Relation::Renumbered;
    }
    // "Create account" is read as a single term, which "Create free account" lacks although it has both words. This
    // check recognises one word inserted into such a phrase.
    let inserts = |short: &[String], long: &[String]| {
        let is_plain = |word: &String| {
            terms(word).iter().all(|term| !is_action(term) && !is_qualifier(term) && !is_negation(term))
        };
        short.len() == 2 && long.len() == 3 && [&long[0], &long[2]] == [&short[0], &short[1]] && is_plain(&long[1])
    };
    let (old, new) = (terms_of_words(&old_words), terms_of_words(&new_words));
    if (old.len() == 1 && inserts(&old_words, &new_words)) || (new.len() == 1 && inserts(&new_words, &old_words)) {
        return Relation::Loose;
    }
    let (dropped, added) = (missing_from(&new, &old), missing_from(&old, &new));
    if dropped.iter().any(|a| added.iter().any(|b| are_opposites(a, b))) || swaps_roles(&old, &new) {
        return Relation::Conflicting;
    }
    if old_words.concat() == new_words.concat() && !has_digit(&old_words.concat()) {
        return Relation::Reworded;
    }
    let shares_a_term = old.iter().any(|term| !is_filler(term) && !dropped.contains(&term.as_str()));
    let [dropped, added] =
        [dropped, added].map(|terms| terms.into_iter().filter(|term| !is_filler(term)).collect::<Vec<_>>());
    let either = || dropped.iter().chain(&added).copied();
    let swaps = |is_kind: fn(&str) -> bool| dropped.iter().any(|a| is_kind(a)) && added.iter().any(|b| is_kind(b));

    if shares_a_term && either().filter(|term| is_negation(term)).count() == 1 {
        Relation::Conflicting
    } else if swaps(is_action) {
        let only_commits = either().all(|term| is_commit(term) || !is_action(term));
        match (only_commits, dropped.len() + added.len()) {
            (false, _) => Relation::Conflicting,
            (true, 2) => Relation::Loose,
            (true, _) => Relation::Unrelated,
        }
    } else if swaps(is_thing) {
        Relation::Conflicting
    } else if !shares_a_term {
        // Two bare numbers, such as the days of a calendar, name different things.
        if either().next().is_some() && either().all(has_digit) { Relation::Conflicting } else { Relation::Unrelated }
    } else if either().next().is_none() {
        Relation::Reworded
    } else if either().all(has_digit) {
        Relation::Renumbered
    } else if !dropped.is_empty() && !added.is_empty() {
        Relation::Substituted
    } else {
        relate_extra(either(), if added.is_empty() { &new } else { &old }, context)
    }
}

/// Whether the new text says the opposite of the old one, widens it, or names a different action or thing.
pub fn contradicts(old: &str, new: &str) -> bool {
    relate(old, new, &[]) == Relation::Conflicting
}

/// How a dialog's message relates to the recorded one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message {
    /// The messages differ at most in record numbers.
    Same,
    Reworded,
    Unrelated,
    /// It asks for the opposite, for more, or about something else.
    Contrary,
}

/// Classifies how a dialog's message relates to the recorded one. `asks` is true for a question and false for an alert,
/// whose numbers are only information and may change.
pub fn relate_messages(old: &str, new: &str, asks: bool) -> Message {
    // A number before a plural is an amount ("Delete 2 orders?"). A number at the end names a record
    // ("Delete order 2?").
    let amounts = |text: &str| {
        let tokens: Vec<&str> = text.split_whitespace().collect();
        let counts = tokens
            .windows(2)
            .filter(|pair| pair[0].parse::<u32>().is_ok() && pair[1].trim_end_matches(['?', '.']).ends_with('s'));
        let money = tokens.iter().filter(|token| token.contains(['$', '€', '£', '¥']));
        counts.map(|pair| pair[0]).chain(money.copied()).collect::<Vec<_>>().join(" ")
    };
    let has_another_amount = asks && amounts(old) != amounts(new) && has_other_numbers(old, new);
    match relate(old, new, &[]) {
        _ if has_another_amount => Message::Contrary,
        _ if without_digits(old) == without_digits(new) => Message::Same,
        Relation::Conflicting | Relation::Substituted => Message::Contrary,
        Relation::Same | Relation::Renumbered | Relation::Reworded => Message::Reworded,
        Relation::Loose if asks => Message::Reworded,
        _ => Message::Unrelated,
    }
}

/// Whether the label is a lone verb, so that only the section title says what it acts on. Verbs such as "Save" are
/// excluded, because every form has one.
pub fn needs_an_object(label: &str) -> bool {
    matches!(&terms(label)[..], [only] if !is_action(only) || names_an_action(label))
}

/// Whether the label is so generic that it could appear anywhere, like "Save" or "Learn more".
pub fn is_common(label: &str) -> bool {
    terms(label)
        .iter()
        .all(|term| is_action(term) || is_filler(term) || matches!(term.as_str(), "learn" | "read" | "all" | "no"))
}

/// Whether the two labels differ only in their numbers.
pub fn differ_in_numbers(a: &str, b: &str) -> bool {
    let numbers = |label: &str| words(label).into_iter().filter(|word| has_digit(word)).collect::<Vec<_>>();
    matches!(relate(a, b, &[]), Relation::Same | Relation::Renumbered) && numbers(a) != numbers(b)
}

/// The terms of `old` that `new` lacks, ignoring filler words.
pub fn dropped_terms(old: &str, new: &[String]) -> Vec<String> {
    terms(old).into_iter().filter(|term| !is_filler(term) && !new.contains(term)).collect()
}

/// Returns the words that only `old` has and those that only `new` has, ignoring synonyms and filler words.
pub fn swapped_words(old: &str, new: &str) -> (Vec<String>, Vec<String>) {
    let own = |label: &str, other: &str| {
        let theirs = terms(other);
        let is_own = |word: &String| terms(word).iter().any(|term| !is_filler(term) && !theirs.contains(term));
        significant_words(label).into_iter().filter(is_own).collect()
    };
    (own(old, new), own(new, old))
}

/// Classifies two labels where one is the other plus the `extra` terms. `shorter` holds the shorter label's terms.
fn relate_extra<'a>(extra: impl Iterator<Item = &'a str>, shorter: &[String], context: &[String]) -> Relation {
    let acts_already = shorter.iter().any(|term| is_action(term));
    let each = extra.map(|term| match term {
        // In "Save changes", "changes" is an object and not a second action. "Add new" names one action twice.
        "edit" | "add" | "ok" if acts_already && shorter.iter().all(|term| term != "save") => Relation::Loose,
        "edit" if acts_already => Relation::Reworded,
        // "Show more" and "More" both expand something.
        "view" if shorter.first().is_some_and(|first| first == "expand") => Relation::Reworded,
        _ if is_qualifier(term) || (is_action(term) && (acts_already || term != "view")) => Relation::Conflicting,
        _ if context.iter().any(|known| known == term) => Relation::Reworded,
        _ => Relation::Loose,
    });
    each.min().unwrap_or(Relation::Reworded)
}

/// The words without an inner "as" ("Mark as paid") or a count between verb and object ("Approve 3 timesheets").
fn without_detail(words: &[String]) -> Vec<&String> {
    let is_detail = |at: usize| {
        let is_a_count = || at == 1 && words[at].parse::<u16>().is_ok() && words[at + 1].ends_with('s');
        at + 1 < words.len() && (words[at] == "as" || (is_a_count() && is_action(&terms(&words[0]).concat())))
    };
    (0..words.len()).filter(|at| !is_detail(*at)).map(|at| &words[at]).collect()
}

/// Whether source and destination are swapped, as in "Savings to checking" and "Checking to savings".
pub fn swaps_roles(old: &[String], new: &[String]) -> bool {
    let sides = |terms: &'_ [String]| {
        let at = terms.iter().position(|term| matches!(term.as_str(), "to" | "into" | "onto"))?;
        Some((terms[..at].last()?.clone(), terms.get(at + 1)?.clone()))
    };
    matches!((sides(old), sides(new)), (Some((a, b)), Some((c, d))) if a == d && b == c && a != b)
}

fn missing_from<'a>(others: &[String], terms: &'a [String]) -> Vec<&'a str> {
    let american = |word: &str| {
        let endings = [
            ("our", "or"),
            ("ise", "ize"),
            ("isation", "ization"),
            ("tre", "ter"),
            ("ence", "ense"),
            ("ogue", "og"),
            ("lled", "led"),
            ("ourite", "orite"),
        ];
        endings.iter().find_map(|(british, plain)| {
            Some(word.strip_suffix(british).filter(|stem| stem.len() >= 3)?.to_owned() + plain)
        })
    };
    let is_spelling = |a: &str, b: &str| american(a).as_deref() == Some(b) || american(b).as_deref() == Some(a);
    let is_there = |term: &str| others.iter().any(|other| other == term || is_spelling(term, other));
    terms.iter().map(String::as_str).filter(|term| !is_there(term)).collect()
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    #[test]
    fn labels_relate_by_meaning() {
        let cases = [
            ("Email:", "EMAIL *", Same),
            ("Yes, I'm sure", "Yes, I’m sure", Same),
            ("Cart (2)", "Cart (14)", Same),
            ("Pay $29.00", "Pay $31.50", Same),
            ("Sign in", "Log in", Reworded),
            ("Add to cart", "Add to basket", Reworded),
            ("Save", "Save changes", Reworded),
            ("Colour", "Your colours", Reworded),
            ("×", "Close", Reworded),
            ("Save", "Save order", Loose),
            ("Save", "Submit", Loose),
            ("Page 2", "Page 3", Renumbered),
            ("Delete user", "Delete group", Substituted),
            ("Save", "\u{f0c7}", Unnamed),
            ("Save", "Speichern", Unrelated),
            ("Save", "Don't save", Conflicting),
            ("Save", "Save as draft", Conflicting),
            ("Save", "Save and close", Conflicting),
            ("Save", "Save and add another", Conflicting),
            ("Delete", "Delete all", Conflicting),
            ("Subscribe", "Unsubscribe", Conflicting),
            ("Approve", "Reject", Conflicting),
            ("Stop instance", "Terminate instance", Conflicting),
            ("Close order", "Cancel order", Conflicting),
            ("Checkout", "Place order", Conflicting),
            ("Send", "Send to everyone", Conflicting),
            ("Sign in", "Sign out", Conflicting),
            ("Zoom in", "Zoom out", Conflicting),
            ("First name", "Last name", Conflicting),
            ("Password", "Confirm password", Conflicting),
            ("Savings to checking", "Checking to savings", Conflicting),
            ("14", "15", Conflicting),
            ("Adjust +10%", "Adjust -10%", Conflicting),
            ("Convert EUR → USD", "Convert USD → EUR", Conflicting),
            ("Send campaign", "Send test campaign", Conflicting),
            ("Close period (2025)", "Close period (2026)", Renumbered),
            ("Invoice number", "Invoice no.", Same),
            ("Recalculate", "swap_horiz Recalculate Ctrl+R", Same),
            ("Mark as paid", "Mark paid", Reworded),
            ("Approve 3 timesheets", "Approve 12 timesheets", Reworded),
        ];
        for (old, new, expected) in cases {
            assert_eq!(relate(old, new, &[]), expected, "{old} -> {new}");
            assert_eq!(relate(new, old, &[]), expected, "{new} -> {old}");
        }
    }

    #[test]
    fn a_question_may_name_another_number_but_not_another_amount_or_record() {
        for (old, new, expected) in [
            ("Delete order 17?", "Delete order 18?", Message::Same),
            ("Delete 2 orders?", "Delete 250 orders?", Message::Contrary),
            ("Pay $10?", "Pay $1000?", Message::Contrary),
            ("Delete Alice?", "Delete Bob?", Message::Contrary),
            ("Delete this user?", "Remove the user?", Message::Reworded),
        ] {
            assert_eq!(relate_messages(old, new, true), expected, "{old} -> {new}");
        }
    }

    #[test]
    fn words_from_the_surroundings_come_free() {
        assert_eq!(relate("Delete", "Delete Alice", &terms("Alice Admin")), Reworded);
    }
}
