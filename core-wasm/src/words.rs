//! Text helpers: splitting into words, and distinguishing text that identifies something from text that varies.

use crate::word_lists::values::{MOMENTS, MONTHS, UNITS};

/// The text with its white space collapsed and its invisible characters removed.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        let start = folded.len();
        folded.extend(word.chars().filter(|c| !matches!(c, '\u{200b}' | '\u{ad}' | '\u{feff}')));
        if folded.len() > start {
            folded.push(' ');
        }
    }
    folded.pop();
    folded
}

/// At most `most` characters of the text.
pub fn clip(mut text: String, most: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.truncate(end);
    }
    text
}

/// Like [`clip`], but appends an ellipsis if the text was cut.
pub fn abridge(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// The lower-case words and numbers of a text.
pub fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The signs that are a part of a word or a number, as in "O+", "C#" and "-10%".
pub fn signs(text: &str) -> String {
    let is_a_sign = |c: &char| matches!(c, '+' | '-' | '#');
    let of_token = |token: &str| {
        let token = token.trim_matches(['(', ')', ',']).replace('−', "-");
        let word = token.trim_matches(|c| is_a_sign(&c));
        let leading = token.chars().take(1).filter(|c| is_a_sign(c) && *c != '#' && word.starts_with(char::is_numeric));
        let trailing = token.chars().rev().take_while(|c| is_a_sign(c) && word.ends_with(char::is_alphabetic));
        leading.chain(trailing).collect::<String>()
    };
    text.split_whitespace().map(of_token).collect()
}

/// The words of an identifier such as `billingStreet_2`.
pub fn identifier_words(identifier: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for c in identifier.chars() {
        if (c.is_uppercase() && last.is_lowercase()) || c.is_ascii_digit() != last.is_ascii_digit() {
            spaced.push(' ');
        }
        spaced.push(c);
        last = c;
    }
    words(&spaced)
}

/// Replaces `wanted` with `with`, except inside a longer word or address, or where it is a variable's name.
pub fn replace_words(text: &str, wanted: &str, with: &str) -> String {
    let joins = |side: &mut dyn Iterator<Item = char>| match side.next() {
        Some('.' | '@' | '-' | '_') => side.next().is_some_and(char::is_alphanumeric),
        next => next.is_some_and(char::is_alphanumeric),
    };
    let (mut replaced, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(wanted) {
        let (before, after) = (&text[..start], &text[start + wanted.len()..]);
        if !joins(&mut before.chars().rev()) && !joins(&mut after.chars()) && !before.ends_with("${") {
            replaced.extend([&text[done..start], with]);
            done = start + wanted.len();
        }
    }
    replaced + &text[done..]
}

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether both texts contain numbers and those numbers differ. Times of day are ignored.
pub fn has_other_numbers(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| {
        let numbers =
            text.split_whitespace().filter(|token| has_digit(token) && !token.trim_end_matches(':').contains(':'));
        let digits = |token: &str| token.trim_end_matches(|c: char| !c.is_ascii_digit()).replace(',', ".");
        let bare =
            numbers.map(digits).map(|number| number.trim_start_matches(|c: char| !c.is_ascii_digit()).to_owned());
        bare.map(|number| number.trim_end_matches(".00").to_owned()).collect::<Vec<_>>()
    });
    !old.is_empty() && !new.is_empty() && old != new
}

pub fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

pub fn is_a_month(word: &str) -> bool {
    MONTHS.split(' ').any(|month| month == word)
}

/// Whether the text is a date, a time, an amount or a small count: data that changes by itself.
pub fn is_volatile(text: &str) -> bool {
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let parts = identifier_words(text);
    let (numbers, rest): (Vec<_>, Vec<_>) = parts.iter().partition(|word| has_digit(word));
    if !rest.iter().all(|word| is_in(UNITS, word) || is_a_month(word) || is_in(MOMENTS, word)) {
        return false;
    }
    // A long bare number, or a number after `#` or a single letter, is a record number and does not vary.
    let is_record_number = match numbers[..] {
        [number] => {
            let before = text.trim().strip_suffix(number.as_str());
            before.is_some_and(|before| {
                (before.is_empty() && number.len() >= 3) || before == "#" || (rest.len() == 1 && rest[0].len() == 1)
            })
        }
        _ => false,
    };
    !is_record_number && (!numbers.is_empty() || rest.iter().any(|word| is_in(MOMENTS, word)))
}

/// Whether an id or class was probably made by a framework, and so changes with each build or visit.
pub fn looks_generated(name: &str) -> bool {
    const PREFIXES: [&str; 16] = [
        "css-",
        "sc-",
        "jss",
        "jsx-",
        "svelte-",
        "ng-tns",
        "ember",
        "ext-",
        "yui_",
        "gwt-uid",
        "radix-",
        "headlessui-",
        "react-aria",
        "j_id",
        "_r_",
        "makeStyles-",
    ];
    if PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || name.contains(['«', '$']) || name.starts_with(':') {
        return true;
    }
    name.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| {
        let class = |byte: &u8| u8::from(byte.is_ascii_digit()) + 2 * u8::from(byte.is_ascii_uppercase());
        let pairs = || part.as_bytes().windows(2).map(|pair| (class(&pair[0]), class(&pair[1])));
        // Count the switches between digits, capitals and small letters. Going from a capital to a small letter is
        // normal in a word, so it is not counted.
        let switches = pairs().filter(|(a, b)| a != b && (*a, *b) != (2, 0)).count();
        let digits = part.bytes().filter(u8::is_ascii_digit).count();
        digits >= 3 || (digits > 0 && switches >= 2 && part.len() >= 5) || (switches >= 2 && switches * 3 >= part.len())
    })
}

/// Whether an id is likely to keep identifying the same element. A number in an id is usually a position index.
pub fn is_stable_id(id: &str) -> bool {
    !id.is_empty() && !has_digit(id) && !looks_generated(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_amounts_and_counts_vary_but_names_and_record_numbers_do_not() {
        for text in
            ["2026-03-04", "4 Mar 2026, 10:15 p.m.", "$1,204.50", "12", "45%", "3 days ago", "Yesterday", "5 items"]
        {
            assert!(is_volatile(text), "{text}");
        }
        for text in ["Alice", "INV-1001", "#17", "10442", "A-12", "May", "Room 12", "bob7@example.com", "王伟"] {
            assert!(!is_volatile(text), "{text}");
        }
    }

    #[test]
    fn generated_names_are_told_from_written_ones() {
        for name in
            [":r1:", "«r5»", "css-1x2y3z", "ember412", "mui-52817", "Button_root__a8Xk2", "kQwErT", "3f2a9c1e-77"]
        {
            assert!(looks_generated(name), "{name}");
        }
        for name in
            ["save", "id_username", "billingStreet", "MuiButton-root", "btn-primary", "address2", "col-6", "userID"]
        {
            assert!(!looks_generated(name), "{name}");
        }
    }

    #[test]
    fn only_whole_words_are_replaced() {
        assert_eq!(replace_words("Edit ann, not anna or ann@x.org.", "ann", "*"), "Edit *, not anna or ann@x.org.");
        assert_eq!(replace_words("/orders/17/edit #17 117 17.5", "17", "*"), "/orders/*/edit #* 117 17.5");
        assert_eq!(replace_words("${name} name.", "name", "*"), "${name} *.");
    }

    #[test]
    fn folding_and_clipping_respect_characters() {
        assert_eq!(fold(" a\u{a0}\n b\u{200b} \u{200b} c "), "a b c");
        assert_eq!(clip("héllo".into(), 2), "hé");
    }
}
