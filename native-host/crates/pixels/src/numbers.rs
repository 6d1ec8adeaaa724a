//! Compares the numbers in two texts with their signs and decimal points, which other comparisons leave out.

const MINUS: [char; 5] = ['-', '−', '–', '—', '~'];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

/// Whether each number of `wanted` is one that was read. Digits that were read as letters count as digits.
pub fn has_numbers_of(read: &str, wanted: &str) -> bool {
    let as_digit = |letter: char| match letter {
        'l' | 'I' => '1',
        'o' | 'O' => '0',
        other => other,
    };
    let read = [numbers(read), numbers(&read.chars().map(as_digit).collect::<String>())].concat();
    numbers(wanted).iter().all(|number| read.contains(number))
}

/// Whether the text has a negative number or one with a decimal point.
pub fn has_an_amount(text: &str) -> bool {
    numbers(text).iter().any(|number| number.contains(['-', '.', ',']))
}

/// Each number, with `-` before it if it is negative in any of the usual notations.
fn numbers(text: &str) -> Vec<String> {
    let (letters, mut found, mut at) = (text.chars().collect::<Vec<char>>(), Vec::new(), 0);
    let is_digit = |at: usize| letters.get(at).is_some_and(char::is_ascii_digit);
    while let Some(start) = (at..letters.len()).find(|at| is_digit(*at)) {
        let goes_on = |at: &usize| is_digit(*at) || (matches!(letters[*at], '.' | ',') && is_digit(at + 1));
        at = (start..letters.len()).find(|at| !goes_on(at)).unwrap_or(letters.len());
        let (before, after) = (String::from_iter(&letters[..start]), String::from_iter(&letters[at..]));
        let mut digits = String::from_iter(&letters[start..at]);
        // OCR confuses points and commas. They only matter in a number such as 1,250, which could be either.
        if digits.matches(['.', ',']).count() != 1 || digits.rfind(['.', ',']) != digits.len().checked_sub(4) {
            digits = digits.replace(',', ".");
        }
        let point = if before
            .strip_suffix('.')
            .is_some_and(|rest| !rest.ends_with(char::is_alphanumeric) && !rest.ends_with('.'))
        {
            "."
        } else {
            ""
        };
        let sign =
            if is_negative(&before[..before.len() - point.len()], &after, digits.contains('.')) { "-" } else { "" };
        found.push(format!("{sign}{point}{digits}"));
    }
    found
}

fn is_negative(before: &str, after: &str, has_decimals: bool) -> bool {
    let before = before.trim_end().strip_suffix(CURRENCIES).unwrap_or(before);
    // A hyphen joins two words, and a dash has a space on both sides.
    let has_a_minus = match before.strip_suffix(MINUS) {
        Some(rest) => !rest.ends_with(char::is_alphanumeric),
        None => {
            before.trim_end().strip_suffix(MINUS).is_some_and(|rest| rest.trim().trim_matches(CURRENCIES).is_empty())
        }
    };
    let ends_with_a_minus = after.strip_prefix(MINUS).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    has_a_minus || (has_decimals && (ends_with_a_minus || (before.ends_with('(') && after.starts_with(')'))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_its_sign_and_its_point() {
        for (read, wanted, is_same) in [
            ("-$42.50", "$42.50", false),
            ("$-42.50", "42.50", false),
            ("- $42.50", "$42.50", false),
            ("(42.50)", "42.50", false),
            ("42.50-", "42.50", false),
            ("$42.50", "-$42.50", false),
            ("—$42.50", "-$42.50", true),
            ("4250", "42.50", false),
            ("142.50", "42.50", false),
            (".5", "5", false),
            ("42,5O", "42.50", true),
            ("1.250", "1,250", false),
            ("INV-1042", "1042", true),
            ("Order - 17 (3)", "17 3", true),
            ("No.7", "7", true),
        ] {
            assert_eq!(has_numbers_of(read, wanted), is_same, "{read} / {wanted}");
        }
    }
}
