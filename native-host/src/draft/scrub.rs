//! Takes passwords out of what the browser reports, before the extension stores it.

use surefoot_core::recording::without_passwords;
use surefoot_core::words::names_a_password;
use url::Url;

/// The recording only compares secret answers with each other, so the question serves in place of one.
pub fn answer<'a>(question: &'a str, answer: &'a str) -> &'a str {
    if names_a_password(question) { question } else { answer }
}

pub fn address(url: &str) -> String {
    Url::parse(url).map(without_passwords).map(String::from).unwrap_or_default()
}
