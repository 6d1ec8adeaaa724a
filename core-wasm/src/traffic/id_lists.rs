//! Recognises the fields of a request that list records, and says how many they list.

use super::constants::names_an_id;
use crate::credentials::may_name_a_credential;

/// A shorter value of hexadecimal digits may be an amount or a date.
const SHORTEST_HASH: usize = 12;

/// Splits a value such as `3,7` or `3|7`.
pub fn items(value: &str) -> Vec<&str> {
    value.split([',', '|', ';']).map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// Whether the items are ids. Either the field's name says so, or they are hashes or UUIDs.
pub fn are_ids(name: &str, items: &[&str]) -> bool {
    let is_a_hash = |item: &&str| {
        item.len() >= SHORTEST_HASH
            && item.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
            && item.chars().any(|c| c.is_ascii_alphabetic())
    };
    let look_like_ids = is_all(items) || (!items.is_empty() && items.iter().all(is_a_hash));
    names_an_id(name) || (look_like_ids && !may_name_a_credential(name))
}

/// Whether a field with this name may hold several values.
pub fn is_plural(name: &str) -> bool {
    name.ends_with("[]") || (name.ends_with('s') && !name.ends_with("ss") && !name.ends_with("us"))
}

/// How many records the items stand for. The ids themselves differ between databases, so only this is kept.
pub fn count(items: &[&str]) -> &'static str {
    match items {
        _ if is_all(items) => "all",
        [] => "none",
        [_] => "one",
        _ => "several",
    }
}

fn is_all(items: &[&str]) -> bool {
    matches!(items, [only] if *only == "*" || only.eq_ignore_ascii_case("all"))
}
