//! Classifies how a candidate's label relates to the recorded one, using the dictionary, translations and the context
//! of both elements.

use surefoot_core::fingerprint::{Fingerprint, Kind};
use surefoot_core::labels::{is_action, is_commit, is_destructive, is_negation, terms};
use surefoot_core::words::{has_digit, has_other_numbers, words};

use super::lexicon::{Lexicon, WordRelation};
use super::meaning::{Relation, relate, swapped_words};
use super::translations::relate_translated;
use crate::link::attribute_terms;

pub fn relate_wording(old: &Fingerprint, new: &Fingerprint, lexicon: Lexicon, is_translated: bool) -> Relation {
    let (before, now) = (old.wording(), new.wording());
    if before == now && before.chars().any(char::is_alphanumeric) {
        return Relation::Same;
    }
    let unnumbered = |label| words(label).into_iter().map(|word| Some(word).filter(|word| !has_digit(word)));
    if old.newest && old.row.is_some() && has_digit(before) && unnumbered(before).eq(unnumbered(now)) {
        return Relation::Same;
    }
    // A row's checkbox that was named by the text beside it may gain or lose a screen-reader label with that text.
    let restates_caption = |bare: &Fingerprint, labelled: &Fingerprint| {
        let (caption, label) = (words(&bare.caption), words(&labelled.name));
        bare.name.is_empty() && !caption.is_empty() && label.windows(caption.len()).any(|run| run == caption)
    };
    if old.row.is_some() && old.kind() == Kind::Checkbox && (restates_caption(old, new) || restates_caption(new, old)) {
        return Relation::Reworded;
    }
    if is_translated {
        // Two languages may share words by chance, so a partial overlap is no evidence for or against a match.
        let plain = relate(before, now, &[]);
        let is_sure = plain == Relation::Unnamed || plain >= Relation::Renumbered;
        let unsure = || if has_other_numbers(before, now) { Relation::Conflicting } else { Relation::Unrelated };
        return relate_translated(before, now).unwrap_or_else(|| if is_sure { plain } else { unsure() });
    }
    if [(before, now), (now, before)].iter().any(|(long, short)| adds_screen_reader_hint(long, short)) {
        return Relation::Same;
    }
    let mut main = with_lexicon(relate(before, now, &[]), before, now, lexicon);
    if matches!(main, Relation::Unrelated | Relation::Substituted) {
        // The word files know only a word's commonest sense, so a match needs more evidence than an English one.
        main = relate_translated(before, now).map_or(main, |translated| translated.min(Relation::Synonymous));
    }
    if main == Relation::Substituted && has_another_verb(old, new, lexicon) {
        main = Relation::OtherVerb;
    }
    // A verb has many senses and a button may use any of them, so a rare synonym is enough.
    let is_open = matches!(main, Relation::Unrelated | Relation::OtherVerb);
    if is_open && old.role == "button" && swapped_words_relation(before, now, lexicon) == WordRelation::RareSynonyms {
        main = Relation::Synonymous;
    }
    // A label may become the title of a group of fields, or the other way round.
    let titles = |fingerprint: &Fingerprint, label| {
        fingerprint.sections.first().is_some_and(|title| relate(title, label, &[]) == Relation::Same)
    };
    if !old.field_name.is_empty()
        && old.field_name == new.field_name
        && main == Relation::Unrelated
        && (titles(new, before) || titles(old, now))
    {
        main = Relation::Reworded;
    }
    if main == Relation::Loose {
        // A label may gain words that used to surround it, and lose words that surround it now.
        let marked = if now.len() > before.len() { old } else { new };
        let around = old.row.iter().flat_map(|row| &row.key).chain(marked.sections.first()).chain(&marked.dialog);
        let context: Vec<String> = around.flat_map(|text| terms(text)).chain(attribute_terms(marked)).collect();
        main = relate(before, now, &context);
    }
    // One has a longer label for screen readers, and the same words on the screen.
    if main == Relation::Loose && old.kind() == Kind::Button && (old.text == now || new.text == before) {
        main = Relation::Reworded;
    }
    if !matches!(main, Relation::Unrelated | Relation::Unnamed) {
        return main;
    }
    // The words may have moved, as from a label into a placeholder or from the text into a tooltip.
    let mut pairs = [before, &old.label, &old.text]
        .into_iter()
        .flat_map(|a| [now, &new.label, &new.text, &new.placeholder].map(|b| (a, b)))
        .filter(|(a, b)| !a.is_empty() && !b.is_empty() && (*a, *b) != (before, now));
    let is_unlabelled_before = old.name.is_empty() && old.placeholder.is_empty() && old.kind() != Kind::Content;
    if pairs.any(|(a, b)| relate(a, b, &[]) >= Relation::Reworded) {
        Relation::Reworded
    // A caption is only a guess at a label, so a real label that differs does not count against it.
    } else if is_unlabelled_before && !new.name.is_empty() {
        Relation::Unnamed
    } else {
        main
    }
}

/// Refines an unrelated or substituted `relation` by looking up the swapped words in the dictionary.
pub fn with_lexicon(relation: Relation, old: &str, new: &str, lexicon: Lexicon) -> Relation {
    if !matches!(relation, Relation::Unrelated | Relation::Substituted) {
        return relation;
    }
    match swapped_words_relation(old, new, lexicon) {
        WordRelation::Opposites => Relation::Conflicting,
        WordRelation::Siblings => Relation::Substituted,
        WordRelation::Synonyms => Relation::Synonymous,
        WordRelation::RareSynonyms | WordRelation::BroaderOrNarrower | WordRelation::NoRelation => relation,
    }
}

/// Looks up how the words that differ between the two labels are related.
pub fn swapped_words_relation(old: &str, new: &str, lexicon: Lexicon) -> WordRelation {
    const LONGEST: usize = 6;
    let (dropped, added) = swapped_words(old, new);
    if dropped.len().max(added.len()) > LONGEST {
        return WordRelation::NoRelation;
    }
    let whole = lexicon.word_relation(&dropped.join("_"), &added.join("_"));
    let is_opposed =
        || dropped.iter().any(|a| added.iter().any(|b| lexicon.word_relation(a, b) == WordRelation::Opposites));
    if dropped.len() + added.len() > 2 && whole != WordRelation::Synonyms && is_opposed() {
        WordRelation::Opposites
    } else {
        whole
    }
}

/// Whether two buttons' labels differ only in their first word, which is taken to be the verb.
fn has_another_verb(old: &Fingerprint, new: &Fingerprint, lexicon: Lexicon) -> bool {
    let (before, now) = (old.wording(), new.wording());
    let (dropped, added) = swapped_words(before, now);
    let leads = |swapped: &[String], label| {
        swapped.len() == 1 && words(label).first() == swapped.first() && !has_digit(&swapped[0])
    };
    [old, new].iter().all(|fingerprint| fingerprint.role == "button")
        && leads(&dropped, before)
        && leads(&added, now)
        && swapped_words_relation(before, now, lexicon) != WordRelation::Siblings
}

/// Whether one label is the other plus some words, and names no action with side effects: "Deals" and "All deals".
pub fn only_elaborates(old: &str, new: &str) -> bool {
    let (old, new) = (terms(old), terms(new));
    let (shorter, longer) = if old.len() < new.len() { (old, new) } else { (new, old) };
    let only_shows = |term: &str| matches!(term, "view" | "search" | "expand" | "help" | "settings");
    let changes = |term: &String| is_commit(term) || is_destructive(term) || (is_action(term) && !only_shows(term));
    shorter.len() < longer.len()
        && shorter.iter().all(|term| longer.contains(term))
        && !longer.iter().any(|term| changes(term) || is_negation(term))
}

/// Whether the long label is the short one plus a hint for screen readers: "Help - opens in a new tab".
fn adds_screen_reader_hint(long: &str, short: &str) -> bool {
    let parts = [" - ", " – ", " — ", " ("].iter().find_map(|mark| long.split_once(mark));
    parts.is_some_and(|(lead, hint)| {
        let hint = words(hint);
        let tells_what_happens =
            hint.first().is_some_and(|verb| verb.ends_with('s') && is_action(&terms(verb).concat()));
        hint.len() >= 3 && tells_what_happens && relate(lead, short, &[]) == Relation::Same
    })
}
