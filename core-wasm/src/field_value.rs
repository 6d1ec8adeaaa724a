//! Checks whether a field still holds what was typed. An input mask may add spacing and symbols, but
//! must change nothing else.

/// Separators that an input mask may also drop or replace, since they only group the typed characters.
const GROUPING: &str = " -()/+_";

pub fn holds(value: &str, typed: &str) -> bool {
    let [value, typed] = [value, typed].map(|text| crate::words::fold(text).to_lowercase().replace('−', "-"));
    if value == typed {
        return true;
    }
    match (Number::read(&value), Number::read(&typed)) {
        (Some(now), Some(typed)) => now.is(&typed),
        (None, Some(number)) if number.is_negative => false,
        _ => has_same_characters(&value, &typed) || is_same_date(&value, &typed),
    }
}

fn has_same_characters(value: &str, typed: &str) -> bool {
    let (now, then) = (pieces(value), pieces(typed));
    let keeps = |index: usize| {
        let ((added, character), (symbols, typed)) = (&now[index], &then[index]);
        let is_digit = |character: Option<char>| character.is_some_and(|it| it.is_ascii_digit());
        let parts_digits = index > 0 && is_digit(then[index - 1].1) && is_digit(*typed);
        let is_kept =
            |symbol: char| GROUPING.contains(symbol) || added.contains(symbol) || (parts_digits && !added.is_empty());
        character == typed && symbols.chars().all(is_kept)
    };
    now.len() == then.len() && (0..now.len()).all(keeps)
}

/// Pairs each letter or digit with the symbols before it. The last item holds the trailing symbols.
fn pieces(text: &str) -> Vec<(String, Option<char>)> {
    let (mut pieces, mut symbols) = (Vec::new(), String::new());
    for character in text.chars() {
        match character.is_alphanumeric() {
            true => pieces.push((std::mem::take(&mut symbols), Some(character))),
            false => symbols.push(character),
        }
    }
    pieces.push((symbols, None));
    pieces
}

/// Whether both are the same date or time: "1.3.26" equals "01.03.2026", and "9:05" equals "09:05".
fn is_same_date(value: &str, typed: &str) -> bool {
    let groups = |text: &str| text.split(['.', '/', '-', ':', ' ']).map(str::parse).collect::<Result<Vec<u32>, _>>();
    let (Ok(now), Ok(then)) = (groups(value), groups(typed)) else { return false };
    let is_short = |text: &str| text.split(|c: char| !c.is_ascii_digit()).filter(|group| group.len() > 2).count() <= 1;
    (now.len() >= 3 || typed.contains(':'))
        && is_short(typed)
        && now.len() == then.len()
        && now.iter().zip(&then).all(|(now, then)| now == then || (*then < 100 && *now == 2000 + then))
}

/// An amount, which may have a currency or a unit beside it.
struct Number {
    is_negative: bool,
    unit: String,
    /// The number consists only of digits, with no separator between them.
    is_bare: bool,
    /// Each possible reading, as integer digits and decimal digits. "1,250" has two: 1250 and 1.25.
    readings: Vec<(String, String)>,
}

impl Number {
    fn read(text: &str) -> Option<Number> {
        let (start, end) = (text.find(|c: char| c.is_ascii_digit())?, text.rfind(|c: char| c.is_ascii_digit())? + 1);
        let (before, digits, after) = (&text[..start], &text[start..end], &text[end..]);
        let unit: String = [before, after].concat().chars().filter(|c| c.is_alphabetic()).collect();
        // "a-17" is a name, and its hyphen is not a minus sign.
        if unit.chars().count() > 3 || before.trim_end_matches('-').ends_with(char::is_alphabetic) {
            return None;
        }
        let is_a_fraction = matches!(before.trim_start_matches('-'), "." | ",");
        let digits = if is_a_fraction { format!("0.{digits}") } else { digits.to_owned() };
        let decimal = digits.rfind(['.', ',']).and_then(|at| {
            let (whole, decimals) = (&digits[..at], &digits[at + 1..]);
            let is_sound = !whole.contains(&digits[at..=at]) && decimals.bytes().all(|byte| byte.is_ascii_digit());
            Some((ungrouped(whole).filter(|_| is_sound)?, decimals.trim_end_matches('0').to_owned()))
        });
        let readings: Vec<_> =
            ungrouped(&digits).map(|whole| (whole, String::new())).into_iter().chain(decimal).collect();
        let is_negative = before.contains('-') || after.trim() == "-" || (before.contains('(') && after.contains(')'));
        let is_bare = digits.bytes().all(|byte| byte.is_ascii_digit());
        (!readings.is_empty()).then_some(Number { is_negative, unit, is_bare, readings })
    }

    fn is(&self, typed: &Number) -> bool {
        let is_equal = |(whole, decimals): &(String, String)| {
            // A mask may add leading zeros, but must keep typed ones, such as those of a postcode.
            let pads =
                |now: &str| now.strip_suffix(whole.as_str()).is_some_and(|zeros| zeros.bytes().all(|it| it == b'0'));
            self.readings.iter().any(|(now, now_decimals)| pads(now) && now_decimals == decimals)
        };
        // "1.250" may have meant one and a quarter, so "1250" without any separator is not accepted for it.
        let has_lost_its_mark = typed.readings.len() > 1 && self.is_bare;
        self.is_negative == typed.is_negative
            && (typed.unit.is_empty() || self.unit.is_empty() || self.unit == typed.unit)
            && typed.readings.iter().any(is_equal)
            && !has_lost_its_mark
    }
}

/// The digits of a whole number, which may be grouped in thousands or, as in India, in lakhs.
fn ungrouped(text: &str) -> Option<String> {
    let groups: Vec<&str> = text.split([',', '.', ' ', '\'', '’']).collect();
    let is_grouped = match groups[..] {
        [_] => true,
        [first, ref middle @ .., last] => {
            let is_lakhs = !text.contains('.') && middle.iter().all(|group| group.len() == 2);
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && (is_lakhs || middle.iter().all(|group| group.len() == 3))
        }
        [] => false,
    };
    Some(groups.concat()).filter(|digits| is_grouped && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_may_add_spacing_and_symbols() {
        for (typed, value) in [
            ("4111111111111111", "4111 1111 1111 1111"),
            ("555-123-4567", "(555) 123-4567"),
            ("555 123 4567", "5551234567"),
            ("1250", "$1,250.00"),
            ("1250,5", "1.250,50 €"),
            ("12,50", "12.5"),
            ("-12.5", "CHF -12.50"),
            ("-12.50", "(12.50)"),
            ("1,250", "$1,250.00"),
            ("42", "000042"),
            (".5", "0.50"),
            ("01032026", "01.03.2026"),
            ("1.3.26", "01/03/2026"),
            ("1226", "12/26"),
            ("sw1a1aa", "SW1A 1AA"),
            ("ab17", "AB-17"),
            ("12", "12_-___"),
            ("", "(___) ___"),
            ("a\nb ", "a b"),
        ] {
            assert!(holds(value, typed), "{typed} -> {value}");
        }
    }

    #[test]
    fn a_changed_digit_sign_or_decimal_point_does_not_hold() {
        for (typed, value) in [
            ("12,50", "1250"),
            ("12.50", "1,250"),
            ("1250", "12.50"),
            ("1.250", "1250"),
            ("0.125", "0125"),
            ("-12.50", "12.50"),
            ("12.50", "-12.50"),
            ("12.59", "12.6"),
            ("123456", "123"),
            ("01234", "1234"),
            ("500", "0"),
            ("500", ""),
            ("take 2.5 mg daily", "take 25 mg daily"),
            ("a.b@x.org", "abxorg"),
            ("O'Brien", "OBrien"),
            ("Zoë", "Zo"),
            ("1.3.26", "03.01.2026"),
            ("12 kg", "12 lb"),
        ] {
            assert!(!holds(value, typed), "{typed} -> {value}");
        }
    }
}
