//! Removes credentials that no flow declares, such as session cookies and tokens, by their names and patterns.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;
use surefoot_core::credentials::{REMOVED, clean_address, may_name_a_credential};

static TOKEN_PATTERNS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*|(?i:bearer) [\w.~+/=-]{8,}|(?i:;jsessionid=)[\w.!-]+|Basic [\w+/]{12,}=+",
    )
    .ok()
});

/// Removes what is certainly a credential from each URL in the text, including relative URLs.
pub fn clean_addresses(text: &str) -> String {
    let clean = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| c.is_whitespace() || "\"'.,:;)>…".contains(c));
        let is_an_address = word.contains("://") || word.starts_with('/') || (word.contains('?') && word.contains('='));
        if is_an_address { clean_address(word) + &piece[word.len()..] } else { piece.to_owned() }
    };
    text.split_inclusive(|c: char| c.is_whitespace() || c == '"').map(clean).collect()
}

/// For an address that could not be parsed, whose password may hold any character.
pub fn without_user(text: &str) -> String {
    let parts = text.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)));
    parts.map_or(text.to_owned(), |(scheme, rest)| format!("{scheme}://{rest}"))
}

/// Removes JSON Web Tokens, bearer tokens and similar patterns from the text, and credentials from its URLs.
pub fn clean_text(text: &str) -> String {
    let clean = |word: &str| match word.find("://").filter(|_| word.contains(['=', '@'])) {
        Some(_) => clean_url(word.trim_end()) + &word[word.trim_end().len()..],
        None => word.to_owned(),
    };
    without_tokens(&text.split_inclusive(char::is_whitespace).map(clean).collect::<String>())
}

fn without_tokens(text: &str) -> String {
    TOKEN_PATTERNS.as_ref().map_or_else(String::new, |shapes| shapes.replace_all(text, REMOVED).into_owned())
}

/// Removes credentials from an absolute or relative URL, including parameters that only might be credentials.
pub fn clean_url(url: &str) -> String {
    let url = &clean_address(url);
    let (address, rest) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    without_tokens(&(address.to_owned() + &clean_form(rest)))
}

/// Removes credentials from a form such as `name=value&name=value`. The other pairs keep their exact encoding.
pub fn clean_form(form: &str) -> String {
    let clean = |piece: &str| {
        let pair = piece.trim_end_matches(['&', '?', '#']);
        // A value may itself be a URL or JSON that contains a credential.
        let holds_one = |value: &str| {
            let inner = value.split(['?', '#', '&', '{', ',']).skip(1);
            inner
                .filter_map(|part| part.split_once(['=', ':']))
                .any(|(name, _)| may_name_a_credential(name.trim_matches('"')))
        };
        match (pair.split_once('='), url::form_urlencoded::parse(pair.as_bytes()).next()) {
            (Some((written, _)), Some((name, value))) if may_name_a_credential(&name) || holds_one(&value) => {
                format!("{written}={REMOVED}{}", &piece[pair.len()..])
            }
            _ => piece.to_owned(),
        }
    };
    form.split_inclusive(['&', '?', '#']).map(clean).collect()
}

pub fn clean_json(value: &mut Value) {
    match value {
        Value::String(text) => *text = clean_text(text),
        Value::Array(items) => items.iter_mut().for_each(clean_json),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match may_name_a_credential(name) {
            true => *field = REMOVED.into(),
            false => clean_json(field),
        }),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_loses_its_credentials_and_nothing_else() {
        for (url, expected) in [
            ("https://a:b@x.test/p@q?author=a%20b&apiKey=1", "https://x.test/p@q?author=a%20b&apiKey=REMOVED"),
            ("/cb?code=1#access_token=2&tab=3", "/cb?code=REMOVED#access_token=REMOVED&tab=3"),
            ("/in?next=%2Fa%3Ftoken%3D1&to=%2Fb%3Fx%3D1", "/in?next=REMOVED&to=%2Fb%3Fx%3D1"),
            ("/a;jsessionid=1F/eyJhbGciOiJI.eyJzdWIi.c2ln", "/aREMOVED/REMOVED"),
        ] {
            assert_eq!(clean_url(url), expected);
        }
    }
}
