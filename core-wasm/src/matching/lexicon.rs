//! What a dictionary says of two words. It knows the words that `vocabulary` does not.

use std::cmp::Ordering;

/// WordNet as sorted lines, which the host's build makes: a word, then with tabs between them its main
/// senses, its further senses, the broader senses of the main ones, and the senses of its opposites.
#[derive(Clone, Copy, Default)]
pub struct Lexicon(pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kin {
    Opposites,
    /// Two of one kind: Monday and Tuesday.
    Siblings,
    Strangers,
    /// One is a kind of the other.
    Relatives,
    /// A main sense of one is a further sense of the other.
    RareSynonyms,
    Synonyms,
}

const MAIN: usize = 1;
const FURTHER: usize = 2;
const BROADER: usize = 3;
const OPPOSITE: usize = 4;

/// Beginnings that make opposites of one stem, as in "encrypt" and "decrypt".
const OPPOSED_PREFIXES: [(&str, &str); 12] = [
    ("en", "de"),
    ("en", "dis"),
    ("in", "de"),
    ("in", "ex"),
    ("in", "out"),
    ("im", "ex"),
    ("on", "off"),
    ("up", "down"),
    ("pre", "post"),
    ("over", "under"),
    ("white", "black"),
    ("allow", "block"),
];

impl Lexicon {
    /// Each is one lower-case word, or two joined by `_`.
    pub fn kin(self, a: &str, b: &str) -> Kin {
        let (ours, theirs) = (self.entries(a, false), self.entries(b, false));
        let share = |ours: &[&str], own: &[usize], theirs: &[&str], other: &[usize]| {
            senses(ours, own).any(|sense| senses(theirs, other).any(|other| other == sense))
        };
        let either_way =
            |own: &[usize], other: &[usize]| share(&ours, own, &theirs, other) || share(&theirs, own, &ours, other);
        let (our_roots, their_roots) = (self.entries(a, true), self.entries(b, true));
        let is_prefixed = |a: &str, b: &str| {
            let rests = |(one, other)| a.strip_prefix(one).zip(b.strip_prefix(other));
            OPPOSED_PREFIXES.into_iter().filter_map(rests).any(|(a, b)| a == b && a.len() >= 3)
        };
        let opposes = |ours, theirs| share(ours, &[OPPOSITE], theirs, &[MAIN, FURTHER]);
        if is_prefixed(a, b)
            || is_prefixed(b, a)
            || opposes(&our_roots, &their_roots)
            || opposes(&their_roots, &our_roots)
        {
            Kin::Opposites
        } else if either_way(&[MAIN], &[MAIN]) {
            Kin::Synonyms
        } else if either_way(&[MAIN], &[FURTHER]) {
            Kin::RareSynonyms
        } else if either_way(&[MAIN], &[BROADER]) {
            Kin::Relatives
        } else if either_way(&[BROADER], &[BROADER]) {
            Kin::Siblings
        } else {
            Kin::Strangers
        }
    }

    /// The lines of the word and of its uninflected forms. With `roots`, also that of "buy" for "buyers".
    fn entries(self, word: &str, roots: bool) -> Vec<&'static str> {
        const INFLECTIONS: [(&str, &str); 4] = [("", ""), ("s", ""), ("es", ""), ("ies", "y")];
        const DERIVATIONS: [&str; 8] = ["ed", "ing", "er", "ers", "al", "als", "ion", "ions"];
        let derived = DERIVATIONS.into_iter().filter(|_| roots).flat_map(|ending| [(ending, ""), (ending, "e")]);
        let forms = INFLECTIONS.into_iter().chain(derived);
        let forms = forms.filter_map(|(ending, instead)| Some(word.strip_suffix(ending)?.to_owned() + instead));
        forms.filter(|form| form.len() >= 3 || form == word).filter_map(|form| self.line(&form)).collect()
    }

    /// Bisects the text itself, so that nothing is parsed at start-up.
    fn line(self, word: &str) -> Option<&'static str> {
        let mut rest = self.0;
        while !rest.is_empty() {
            let start = rest.get(..rest.len() / 2)?.rfind('\n').map_or(0, |end| end + 1);
            let (line, after) = rest[start..].split_once('\n').unwrap_or((&rest[start..], ""));
            match line.split('\t').next()?.cmp(word) {
                Ordering::Equal => return Some(line),
                Ordering::Less => rest = after,
                Ordering::Greater => rest = &rest[..start],
            }
        }
        None
    }
}

fn senses<'a>(entries: &'a [&'a str], columns: &'a [usize]) -> impl Iterator<Item = &'a str> {
    let cells = entries.iter().flat_map(move |line| columns.iter().filter_map(|column| line.split('\t').nth(*column)));
    cells.flat_map(str::split_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_in_any_form_and_related_by_their_senses() {
        let lexicon = Lexicon(
            " A licence.\nacquire\t9\t\t\t\nbuy\t1\t\t9\t2\npurchase\t1\t\t9\t\nrent\t3\t\t9\t\nsell\t2\t\t\t1\n",
        );
        for (a, b, expected) in [
            ("buy", "purchases", Kin::Synonyms),
            ("buy", "acquire", Kin::Relatives),
            ("buy", "rent", Kin::Siblings),
            ("buyers", "seller", Kin::Opposites),
            ("purchase", "sell", Kin::Opposites),
            ("upvote", "downvote", Kin::Opposites),
            ("buy", "zebra", Kin::Strangers),
            ("äpfel", "", Kin::Strangers),
        ] {
            assert_eq!((lexicon.kin(a, b), lexicon.kin(b, a)), (expected, expected), "{a} / {b}");
        }
    }
}
