//! Takes passwords out of what the browser reports, before the extension stores it.

use surefoot_core::words::names_a_password;
use url::{Url, form_urlencoded};

/// The recording only compares secret answers with each other, so the question serves in place of one.
pub fn answer<'a>(question: &'a str, answer: &'a str) -> &'a str {
    if names_a_password(question) { question } else { answer }
}

/// Without credentials, and without the password that a form sent by GET. The rest keeps its spelling.
pub fn address(url: &str) -> String {
    let Ok(mut url) = Url::parse(url) else { return String::new() };
    // These fail only for URLs that cannot hold credentials.
    let _ = (url.set_username(""), url.set_password(None));
    let blank = |pair: &str| match form_urlencoded::parse(pair.as_bytes()).next() {
        Some((name, _)) if names_a_password(&name) => pair.split_inclusive('=').next().unwrap_or_default().to_owned(),
        _ => pair.to_owned(),
    };
    let query = url.query().map(|query| query.split('&').map(blank).collect::<Vec<_>>().join("&"));
    url.set_query(query.as_deref());
    url.into()
}
