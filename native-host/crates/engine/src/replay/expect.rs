//! Evaluates assertions. An assertion that does not hold is retried until the step's deadline.

use serde_json::Value;
use surefoot_base::outcome::Failure;
use surefoot_core::flow::Input;
use surefoot_core::probe::{Entry, NotYet, Reading};
use surefoot_core::words::{abridge, fold};
use surefoot_formats::base_url::Base;
use url::Url;

use super::plan::compile;
use super::ready::Halt;

const LONGEST_SHOWN: usize = 500;

pub fn text(reading: &Reading, expected: &str, contains: bool, not: bool) -> Result<(), Halt> {
    let expected = fold(expected);
    require_text(&expected, contains)?;
    let holds = |text: &String| if contains { text.contains(&expected) } else { *text == expected };
    if (holds(&reading.text) || reading.shown_text.iter().any(holds)) != not {
        return Ok(());
    }
    let actual = if reading.is_secret { "a secret".to_owned() } else { quoted(&reading.text) };
    let expected = format!(
        "{}{}{}",
        if not { "anything but " } else { "" },
        if contains { "text that contains " } else { "" },
        quoted(&expected)
    );
    Err(unmet(mismatch("Its text is not the expected one.", expected, actual)))
}

/// Checks a field's value. `expected` is the text of `input`, with a secret resolved to its value.
pub fn value(reading: &Reading, expected: &str, input: &Input, not: bool) -> Result<(), Halt> {
    match &reading.value {
        Some(value) if (value == expected) != not => Ok(()),
        // Selenium IDE gives a checkbox's value as "on" or "off".
        _ if !not && reading.checked.is_some_and(|is_on| expected == if is_on { "on" } else { "off" }) => Ok(()),
        Some(_) if not => {
            let failure = other_value("Its value is the one that it should not be.", reading, input);
            Err(unmet(Failure {
                expected: failure.expected.as_ref().map(|it| format!("anything but {it}")),
                ..failure
            }))
        }
        Some(_) => Err(unmet(other_value("Its value is not the expected one.", reading, input))),
        None => Err(NotYet::NotA("a field".to_owned()).into()),
    }
}

pub fn other_value(message: &str, reading: &Reading, expected: &Input) -> Failure {
    let is_secret = reading.is_secret || matches!(expected, Input::Secret { .. });
    let actual =
        if is_secret { "something else".to_owned() } else { quoted(reading.value.as_deref().unwrap_or_default()) };
    let is_typed_openly = reading.is_secret && matches!(expected, Input::Text(_));
    mismatch(message, if is_typed_openly { "the step's value".to_owned() } else { expected.to_string() }, actual)
}

pub fn url(actual: String, expected: &str, contains: bool, base: &Base) -> Result<(), Halt> {
    require_text(expected, contains)?;
    let whole = base.resolve(expected).ok().filter(|_| !contains);
    let holds = match &whole {
        Some(whole) => Url::parse(&actual).as_ref() == Ok(whole),
        None => actual.contains(expected),
    };
    let expected = whole.map_or_else(|| format!("a URL that contains {expected}"), String::from);
    if holds { Ok(()) } else { Err(unmet(mismatch("The page is at another address.", expected, actual))) }
}

pub fn title(actual: &str, expected: &str, contains: bool) -> Result<(), Halt> {
    let (actual, expected) = (fold(actual), fold(expected));
    require_text(&expected, contains)?;
    if actual == expected || (contains && actual.contains(&expected)) {
        return Ok(());
    }
    let expected = format!("{}{}", if contains { "a title that contains " } else { "" }, quoted(&expected));
    Err(unmet(mismatch("The page has another title.", expected, quoted(&actual))))
}

/// Refuses an empty text in a `contains` check, which would always pass. The plan checks this too, but a stored
/// variable's value is known only at run time.
fn require_text(expected: &str, contains: bool) -> Result<(), Failure> {
    let empty = || Failure::test("The expected text is empty, and every text contains that.");
    if contains && expected.is_empty() { Err(empty().with_remedy("Check the step that stores it.")) } else { Ok(()) }
}

pub fn checked(reading: &Reading, expected: bool) -> Result<(), Halt> {
    let word = |checked| if checked { "checked" } else { "not checked" }.to_owned();
    match reading.checked {
        Some(actual) if actual == expected => Ok(()),
        Some(actual) => Err(unmet(mismatch("It is in the other state.", word(expected), word(actual)))),
        None => Err(NotYet::NotA("a checkbox or radio button".to_owned()).into()),
    }
}

/// Checks the number of matches. `actual` is `None` if the browser cannot parse the selector.
pub fn count(actual: Option<u32>, expected: u32) -> Result<(), Halt> {
    match actual {
        Some(actual) if actual == expected => Ok(()),
        Some(actual) => {
            Err(unmet(mismatch("Their number is not the expected one.", expected.to_string(), actual.to_string())))
        }
        None => Err(unparsed().into()),
    }
}

pub fn unparsed() -> Failure {
    Failure::test("The browser cannot parse its selector.").with_remedy("Correct the selector.")
}

pub fn selected(reading: &Reading, label: &str) -> Result<(), Halt> {
    if reading.entry != Some(Entry::List) {
        return Err(NotYet::NotA("a list".to_owned()).into());
    }
    let failure = || mismatch("Another option is chosen.", quoted(label), quoted(&reading.chosen.join(", ")));
    if reading.chosen.contains(&fold(label)) { Ok(()) } else { Err(unmet(failure())) }
}

pub fn editable(reading: &Reading, expected: bool) -> Result<(), Halt> {
    let word = |editable| if editable { "editable" } else { "disabled or read-only" }.to_owned();
    let failure = || mismatch("It is in the other state.", word(expected), word(!expected));
    if reading.is_editable == expected { Ok(()) } else { Err(unmet(failure())) }
}

/// Checks a variable's value. A mismatch fails at once, because waiting cannot change a variable.
pub fn variable(actual: &str, expected: &str) -> Result<(), Failure> {
    // An element's text is stored with its white space collapsed.
    if actual == expected || actual == fold(expected) {
        return Ok(());
    }
    Err(mismatch("The variable has another value.", quoted(expected), quoted(actual)))
}

/// Checks that an expression is true. An exception is retried, since what the expression reads may not exist yet.
pub fn script(outcome: Result<Value, String>) -> Result<(), Halt> {
    match outcome {
        Ok(Value::Bool(true)) => Ok(()),
        other => Err(unmet(mismatch(
            "It did not become true.",
            "true".to_owned(),
            other.err().unwrap_or("false".to_owned()),
        ))),
    }
}

/// Returns the text that a `store` step saves. An empty text is assumed to be still loading, and is retried.
pub fn stored(reading: &Reading, pattern: Option<&str>) -> Result<String, Halt> {
    if reading.is_password {
        return Err(Failure::test("It is a password field, and those are not read.")
            .with_remedy("Use a secret instead.")
            .into());
    }
    let text = reading.value.as_ref().filter(|_| reading.entry.is_some()).unwrap_or(&reading.text);
    let part = match pattern.map(compile).transpose().map_err(|error| Failure::usage(error.to_string()))? {
        Some(pattern) => {
            pattern.captures(text).and_then(|groups| groups.get(1).or(groups.get(0))).map(|part| part.as_str())
        }
        None => Some(text.as_str()).filter(|text| !text.is_empty()),
    };
    let expected = pattern.map_or_else(|| "some text".to_owned(), |pattern| format!("text that matches {pattern}"));
    part.map(str::to_owned).ok_or_else(|| unmet(mismatch("It has no text to store.", expected, quoted(text))))
}

pub fn still_visible() -> Failure {
    Failure::test("It is still visible.").with_remedy("Check the earlier steps: one of them should make it go.")
}

pub fn unmet(failure: Failure) -> Halt {
    Halt::Unmet(Box::new(failure))
}

pub fn mismatch(message: &str, expected: String, actual: String) -> Failure {
    let failure = Failure::test(message).with_remedy("If the change is intended, repair the flow and accept it.");
    Failure { expected: Some(expected), actual: Some(actual), ..failure }
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", abridge(text, LONGEST_SHOWN))
}
