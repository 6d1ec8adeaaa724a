//! Decides whether two links lead to the same place.

use surefoot_core::credentials::is_a_credential;
use surefoot_core::fingerprint::Fingerprint;
use surefoot_core::labels::identifier_terms;
use surefoot_core::words::{has_digit, identifier_words, looks_generated};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LinkMatch {
    Elsewhere,
    /// At least one of the two elements is not a link.
    Unknown,
    /// The URLs differ only in numbers or query values, so the link may lead to a different record.
    SimilarUrl,
    /// The page is the same, but one URL has a query or a fragment that the other lacks.
    SamePage,
    SameUrl,
}

pub fn leads(old: &str, new: &str) -> LinkMatch {
    if old.is_empty() || new.is_empty() {
        return LinkMatch::Unknown;
    }
    let (old, new) = (Address::of(old), Address::of(new));
    let contradicts = |(key, value): &(&str, &str)| {
        let mut theirs = new.query.iter().filter(|other| other.0 == *key).peekable();
        theirs.peek().is_some() && theirs.all(|other| other.1 != *value)
    };
    let is_a_route = |address: &Address| address.fragment.contains('/') || address.page.is_empty();
    let has_other_fragment = old.fragment != new.fragment
        && (is_a_route(&old) || is_a_route(&new) || (!old.fragment.is_empty() && !new.fragment.is_empty()));
    if old == new {
        LinkMatch::SameUrl
    } else if old.page == new.page && !has_other_fragment {
        if old.query.iter().any(contradicts) { LinkMatch::SimilarUrl } else { LinkMatch::SamePage }
    } else if [(old.page, new.page), (old.fragment, new.fragment)]
        .iter()
        .all(|(a, b)| without_numbers(a) == without_numbers(b))
    {
        LinkMatch::SimilarUrl
    } else {
        LinkMatch::Elsewhere
    }
}

pub fn without_numbers(link: &str) -> String {
    link.split_inclusive(['/', '?', '&', '=', '#']).filter(|part| !has_digit(part)).collect()
}

/// The path segments, fragment and query values of a link, except those that look generated. The host is left out.
pub fn written_parts(link: &str) -> impl Iterator<Item = &str> {
    let Address { page, query, fragment } = Address::of(link);
    let path = if link.contains("://") { page.split_once('/').map_or("", |(_, path)| path) } else { page };
    let parts = [path, fragment].into_iter().chain(query.into_iter().map(|(_, value)| value));
    parts.flat_map(|part| part.split(['/', '%'])).filter(|part| !looks_generated(part))
}

/// The host of an absolute link, or an empty string for a relative one.
pub fn host(link: &str) -> &str {
    link.split_once("://").and_then(|(_, rest)| rest.split(['/', '?', '#']).next()).unwrap_or_default()
}

/// A normalised link, without the parts that differ between visits, such as session tokens and tracking parameters.
#[derive(PartialEq)]
struct Address<'a> {
    page: &'a str,
    query: Vec<(&'a str, &'a str)>,
    fragment: &'a str,
}

impl<'a> Address<'a> {
    fn of(link: &'a str) -> Address<'a> {
        let (rest, fragment) = link.split_once('#').unwrap_or((link, ""));
        let (page, query) = rest.split_once('?').unwrap_or((rest, ""));
        let page = page.split(';').next().unwrap_or(page);
        let page = ["https://", "http://", "www."].iter().fold(page, |page, start| page.trim_start_matches(start));
        let endings = [".html", ".htm", ".php", ".aspx", ".jsp", "/index", "/default"];
        let page = endings.iter().fold(page, |page, ending| page.strip_suffix(ending).unwrap_or(page));
        let page = if page.is_empty() && rest.starts_with('/') { "/" } else { page };
        let pairs = query.split('&').filter(|pair| !pair.is_empty());
        let mut query: Vec<_> = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, ""))).collect();
        query.retain(|(key, value)| !is_per_visit(key) && !is_a_credential(key, value));
        query.sort_unstable();
        Address { page: page.strip_suffix('/').filter(|page| !page.is_empty()).unwrap_or(page), query, fragment }
    }
}

fn is_per_visit(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    let is_a_session = |word: &String| {
        matches!(word.as_str(), "sess" | "session") || word.ends_with("sessid") || word.ends_with("sessionid")
    };
    ["utm_", "token", "csrf", "xsrf", "nonce", "clid", "timestamp"].iter().any(|part| key.contains(part))
        || identifier_words(&key).last().is_some_and(is_a_session)
        || matches!(key.as_str(), "_" | "ts" | "trk" | "ref_" | "referrer")
}

/// The terms in the developer-written attributes: id, test id, field name, form and link.
pub fn attribute_terms(fingerprint: &Fingerprint) -> Vec<String> {
    let attributes = [&fingerprint.id, &fingerprint.test_id, &fingerprint.field_name, &fingerprint.form];
    attributes
        .into_iter()
        .map(String::as_str)
        .chain(written_parts(&fingerprint.link))
        .flat_map(identifier_terms)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::LinkMatch::*;
    use super::*;

    #[test]
    fn tokens_and_spelling_do_not_change_a_destination_but_a_record_does() {
        for (old, new, expected) in [
            ("http://www.a.test/help/", "https://a.test/help", SameUrl),
            ("/help/index.html", "/help", SameUrl),
            ("/orders;jsessionid=1?a=1&csrf_token=x", "/orders;jsessionid=2?csrf_token=y&a=1", SameUrl),
            ("/orders", "/orders?status=open", SamePage),
            ("/order?id=1", "/order?id=2", SimilarUrl),
            ("/view?assessment=7", "/view?assessment=8", SimilarUrl),
            ("/orders/1/edit", "/orders/2/edit", SimilarUrl),
            ("/#/orders", "/#/users", Elsewhere),
            ("/app", "/app#/users", Elsewhere),
            ("#terms", "#privacy", Elsewhere),
            ("/orders", "/users", Elsewhere),
            ("/orders", "", Unknown),
        ] {
            assert_eq!((leads(old, new), leads(new, old)), (expected, expected), "{old} / {new}");
        }
    }
}
