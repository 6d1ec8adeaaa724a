//! Classifies an HTTP request as deleting, submitting or paying. Applications also read data by POST, so, unlike in
//! `risk`, a doubtful case is not treated as risky.

use serde_json::Value;
use surefoot_core::word_lists::requests::{READS, REPORTS, SENDS};
use surefoot_core::words::{has_digit, identifier_words};
use url::{Url, form_urlencoded};

use super::risk::{self, Class};

/// Typed text shorter than this is ignored, because it could appear in a request by chance.
const SHORTEST_TEXT: usize = 4;

/// Classifies a request other than a GET. `typed` holds the texts typed earlier, which a button press may be sending.
pub fn of_request(method: &str, address: &str, body: &str, typed: &[String]) -> Option<Class> {
    if method.eq_ignore_ascii_case("DELETE") {
        return Some(Class::Delete);
    }
    let said = operation(body).unwrap_or_else(|| last_words(address));
    if has_any(&said, READS) || has_any(&said, REPORTS) {
        return None;
    }
    let grave = risk::of_words(&said.join(" ")).filter(|class| *class != Class::Submit).max(risk::of_address(address));
    let cancels = has_any(&said, "cancel").then_some(Class::Delete);
    grave.max(cancels).max(has_any(&said, SENDS).then_some(Class::Submit)).max(of_what_it_carries(body, typed))
}

fn has_any(said: &[String], list: &str) -> bool {
    list.split(' ').any(|listed| said.iter().any(|word| word == listed))
}

fn of_what_it_carries(body: &str, typed: &[String]) -> Option<Class> {
    let decoded = form_urlencoded::parse(body.as_bytes()).map(|(name, value)| name + value).collect::<String>();
    let sent = letters(&decoded.replace("\\n", ""));
    let carried = typed.iter().map(|text| letters(text));
    let carried = carried.filter(|text| text.chars().count() >= SHORTEST_TEXT && sent.contains(text));
    carried.map(|text| if is_a_card_number(&text) { Class::Pay } else { Class::Submit }).max()
}

/// Returns the words that name a GraphQL request's operation. They come from the body, since GraphQL uses one URL for
/// everything.
fn operation(body: &str) -> Option<Vec<String>> {
    let body: Value = serde_json::from_str(body).ok()?;
    let query = body.get(0).unwrap_or(&body)["query"].as_str().filter(|query| query.contains('{'))?;
    Some(match query.trim_start().strip_prefix("mutation").and_then(|rest| rest.split_once('{')) {
        Some((_, fields)) => identifier_words(fields.split(['(', '{']).next().unwrap_or_default()),
        None => vec!["query".to_owned()],
    })
}

/// Returns the words of the last path segment that is not an id, such as `delete` in `/orders/delete/7`.
fn last_words(address: &str) -> Vec<String> {
    let path = Url::parse(address).map(|url| url.path().to_owned()).unwrap_or_default();
    path.rsplit('/').find(|part| !part.is_empty() && !has_digit(part)).map(identifier_words).unwrap_or_default()
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// Whether the text has the length of a payment card number and passes the Luhn check.
fn is_a_card_number(text: &str) -> bool {
    let digits: Option<Vec<u32>> = text.chars().rev().map(|letter| letter.to_digit(10)).collect();
    let weigh = |(at, digit): (usize, &u32)| if at % 2 == 1 { digit * 2 / 10 + digit * 2 % 10 } else { *digit };
    digits.is_some_and(|all| (14..=19).contains(&all.len()) && all.iter().enumerate().map(weigh).sum::<u32>() % 10 == 0)
}

#[cfg(test)]
mod tests {
    use super::Class::{Delete, Pay, Submit};
    use super::*;

    #[test]
    fn a_request_is_judged_by_its_path_its_operation_and_what_it_carries() {
        let typed = ["Dear Zoë,\nhello", "4242 4242 4242 4242", "2"].map(str::to_owned);
        for (path, body, class) in [
            ("/orders/7/delete", "", Some(Delete)),
            ("/invoices/7/cancel/", "", Some(Delete)),
            ("/api/payInvoice", "", Some(Pay)),
            ("/tickets/7/comments", "", Some(Submit)),
            ("/graphql", r#"{"query":"mutation M($id: ID) { removeUser(id: $id) { id } }"}"#, Some(Delete)),
            ("/x", r#"{"text":"Dear Zoë,\nhello"}"#, Some(Submit)),
            ("/x", "text=Dear+Zo%C3%AB%2C%0Ahello", Some(Submit)),
            ("/x", r#"{"n":"4242424242424242"}"#, Some(Pay)),
            ("/graphql", r#"{"query":"{ messages(text: \"Dear Zoë, hello\") { id } }"}"#, None),
            ("/messages/search", "q=Dear+Zoë+hello", None),
            ("/purchase-orders/7", "", None),
            ("/basket/add", "count=2", None),
        ] {
            assert_eq!(of_request("POST", &format!("http://a.test{path}"), body, &typed), class, "{path} {body}");
        }
    }
}
