//! Recognises requests that a click may cause but that do not change the application's data, such as
//! analytics and token refreshes.

use super::{Request, RequestKind};
use crate::address;
use crate::word_lists::requests::{LIKELY_NOISE_WORDS, NOISE_WORDS};
use crate::words::{identifier_words, words};

const EVENT_FIELDS: [&str; 6] = ["event", "events", "eventName", "event_name", "eventType", "metric"];

/// How sure it is that a request is analytics or housekeeping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noise {
    /// It has a word that a real feature may use too, or goes to another site.
    Likely,
    Certain,
}

/// Returns `None` for a request that may change the application's data. `label` is that of the control that was used.
pub fn noise_in(request: &Request, label: &str, typed: &[String]) -> Option<Noise> {
    if request.kind == RequestKind::Page || (request.kind == RequestKind::Frame && !request.is_a_write()) {
        return None;
    }
    let has_data = request.method != "POST" || contains_typed_text(request, typed);
    let is_third_party = !is_same_site(&request.url, &request.page) && !has_data && !request.is_authorized;
    // Ignore words that are in the label or the page's URL. "Track parcel" may post to `/track`, and an application may
    // be served under `/analytics`.
    let own_words = [words(label), words(&request.page)].concat();
    let is_its_own = |word: &str| own_words.iter().any(|own| own.trim_end_matches('s') == word.trim_end_matches('s'));
    let said = identifier_words(&request.url);
    let says = |list: &str| list.split(' ').any(|word| said.iter().any(|it| it == word) && !is_its_own(word));
    let renews_a_token = said.last().is_some_and(|last| last == "token" && !is_its_own(last))
        || (says("refresh renew") && says("token auth oauth session jwt"));
    let reports_an_event = EVENT_FIELDS.iter().any(|name| request.body.has_field(name));
    let is_bare = !has_data && !address::names_a_record(&request.url);
    if (says(NOISE_WORDS) && request.method == "POST") || (is_bare && renews_a_token) {
        return Some(Noise::Certain);
    }
    (is_third_party || (is_bare && (says(LIKELY_NOISE_WORDS) || reports_an_event))).then_some(Noise::Likely)
}

pub fn contains_typed_text(request: &Request, typed: &[String]) -> bool {
    typed.iter().any(|text| !text.is_empty() && request.body.has_value(text))
}

/// Whether both URLs are on the same site, as `app.shop.example` and `api.shop.example` are.
pub fn is_same_site(a: &str, b: &str) -> bool {
    let (a, b) = (site(a), site(b));
    a == b || a.is_empty() || b.is_empty()
}

fn site(address: &str) -> Vec<&str> {
    let host = address::origin(address).split_once("://").map_or("", |(_, host)| host);
    let host = host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(host, |(host, _)| host);
    let labels: Vec<&str> = host.rsplit('.').filter(|label| !label.is_empty()).collect();
    let length = match labels[..] {
        [last, ..] if last.parse::<u8>().is_ok() => labels.len(),
        [country, second, _, ..] if country.len() == 2 && second.len() <= 3 => 3,
        _ => 2,
    };
    labels.into_iter().take(length).collect()
}
