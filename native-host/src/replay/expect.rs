//! Assertions. One that does not hold is tried again until the step's deadline.

use surefoot_core::flow::Input;
use surefoot_core::probe::{NotYet, Reading};
use surefoot_core::words::{clip, fold};
use url::Url;

use super::address::Base;
use super::ready::Halt;
use crate::outcome::Failure;

const LONGEST_SHOWN: usize = 500;

pub fn text(reading: &Reading, expected: &str, contains: bool) -> Result<(), Halt> {
    let expected = fold(expected);
    let holds = |text: &String| if contains { text.contains(&expected) } else { *text == expected };
    if holds(&reading.text) || reading.shown_text.iter().any(holds) {
        return Ok(());
    }
    let actual = if reading.is_secret { "a secret".to_owned() } else { quoted(&reading.text) };
    let expected = format!("{}{}", if contains { "text that contains " } else { "" }, quoted(&expected));
    Err(unmet(mismatch("Its text is not the expected one.", expected, actual)))
}

/// `expected` is what `input` stands for.
pub fn value(reading: &Reading, expected: &str, input: &Input) -> Result<(), Halt> {
    match &reading.value {
        Some(value) if value == expected => Ok(()),
        Some(_) => Err(unmet(other_value("Its value is not the expected one.", reading, input))),
        None => Err(NotYet::NotA("a field".to_owned()).into()),
    }
}

pub fn other_value(message: &str, reading: &Reading, expected: &Input) -> Failure {
    let is_secret = reading.is_secret || matches!(expected, Input::Secret { .. });
    let actual =
        if is_secret { "something else".to_owned() } else { quoted(reading.value.as_deref().unwrap_or_default()) };
    mismatch(message, expected.to_string(), actual)
}

pub fn url(actual: String, expected: &str, contains: bool, base: &Base) -> Result<(), Halt> {
    let whole = base.resolve(expected).ok().filter(|_| !contains);
    let holds = match &whole {
        Some(whole) => Url::parse(&actual).as_ref() == Ok(whole),
        None => actual.contains(expected),
    };
    let expected = whole.map_or_else(|| format!("a URL that contains {expected}"), String::from);
    if holds { Ok(()) } else { Err(unmet(mismatch("The page is at another address.", expected, actual))) }
}

pub fn unmet(failure: Failure) -> Halt {
    Halt::Unmet(Box::new(failure))
}

fn mismatch(message: &str, expected: String, actual: String) -> Failure {
    let failure = Failure::test(message).with_remedy("If the change is intended, update the step.");
    Failure { expected: Some(expected), actual: Some(actual), ..failure }
}

fn quoted(text: &str) -> String {
    let shown = clip(text.to_owned(), LONGEST_SHOWN);
    format!("\"{shown}{}\"", if shown.len() < text.len() { "…" } else { "" })
}
