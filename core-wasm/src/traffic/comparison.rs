//! Compares a request that the browser is holding with a recorded write, before the server has seen it.

use std::collections::BTreeSet;

use super::constants::{english_terms, is_a_default, names_an_action, spelt_out};
use super::writes::write_of;
use super::{Body, Request};
use crate::address::{self, Fit, Supplied};
use crate::fingerprint::Fingerprint;
use crate::flow::Write;
use crate::labels::{Risk, are_opposites, identifier_terms, is_action};
use crate::word_lists::requests::{ENDPOINTS, TOGGLES};
use crate::words::{has_digit, identifier_words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// It goes elsewhere, or names another operation.
    Other,
    /// Nothing in it contradicts the recorded write, but it has other fields or cannot be read. That proves nothing.
    Compatible,
    Same,
}

/// What a held request is compared in the light of.
pub struct Comparison<'a> {
    pub supplied: &'a Supplied,
    /// The origin of the base URL. `folder` is its path.
    pub home: &'a str,
    pub folder: &'a str,
    /// The address of the page that gets the input.
    pub page: &'a str,
    /// The control as it was recorded, and the one that gets the input now.
    pub controls: [&'a Fingerprint; 2],
}

impl Comparison<'_> {
    pub fn likeness(&self, recorded: &Write, request: &Request) -> Likeness {
        let now = self.write(request);
        let fit = self.supplied.fit(&recorded.url, &request.url, self.folder);
        let has_operation = |(name, value): (&String, &String)| request.body.says(name, value);
        let mut shared = recorded.constants.iter().filter_map(|(name, value)| Some((value, now.constants.get(name)?)));
        let kept = recorded.fields.iter().filter(|name| now.fields.contains(name)).count();
        if !recorded.method.eq_ignore_ascii_case(&request.method)
            || fit == Fit::No
            || self.is_for_another_record(request)
            || !recorded.operation.iter().all(has_operation)
            || shared.any(|(before, now)| before != now)
            || 2 * kept < recorded.fields.len()
        {
            return Likeness::Other;
        }

        let changed: Vec<&String> = only_in(recorded, &now).chain(only_in(&now, recorded)).collect();
        let [old, new] = self.controls;
        let is_another_submitter = old.field_name != new.field_name
            && (recorded.fields.contains(&old.field_name) || now.fields.contains(&new.field_name));
        let names_an_operation = |name: &&String| names_an_action(name) || now.operation.contains_key(*name);
        if changed.iter().any(names_an_operation) || (is_another_submitter && names_differ_in_action(old, new)) {
            return Likeness::Other;
        }
        // A plain word in the place of a record's number may be a record's name, or another operation.
        let is_certain = fit == Fit::Yes && !is_another_submitter && !self.is_named_by_its_label(request);
        let is_readable = !request.body.is_opaque || names_an_action(last_segment(&recorded.url));
        match (changed.is_empty() && is_certain && is_readable, fit) {
            (true, _) => Likeness::Same,
            (_, Fit::Perhaps) if names_an_action(last_segment(&request.url)) => Likeness::Other,
            _ => Likeness::Compatible,
        }
    }

    /// Whether the request does something graver than the recorded step, or its opposite, judging by its method and
    /// address. Some applications delete on a plain `GET`.
    pub fn is_harmful(&self, recorded: &[Write], led_to: &str, request: &Request) -> bool {
        let before = recorded.iter().map(words_of).chain([self.controls[0].wording().to_owned(), spelt_out(led_to)]);
        is_graver_or_opposite(&before.collect::<Vec<_>>().join(" "), &words_of(&self.write(request)))
    }

    /// Describes both requests, each with the constants in which they differ.
    pub fn contrast(&self, recorded: &[Write], request: &Request) -> (String, String) {
        let path = request.url.strip_prefix(self.home).filter(|rest| rest.starts_with('/')).unwrap_or(&request.url);
        let now = Write { url: path.to_owned(), ..self.write(request) };
        let is_its_address = |write: &&Write| self.supplied.fit(&write.url, &request.url, self.folder) != Fit::No;
        let describe = |write: &Write, other: Option<&Write>, unread: &str| {
            let differs =
                |(name, value): &(String, String)| other.is_some_and(|it| it.constants.get(name) != Some(value));
            let mut shown = Write { status: None, ..write.clone() };
            // A digest would mean nothing to the reader.
            let readable = |(name, value): (String, String)| {
                (name, if value.starts_with('#') { unread.to_owned() } else { value })
            };
            shown.operation.extend(write.constants.clone().into_iter().filter(differs).map(readable).take(4));
            let is_its_own = |name: &&String| other.is_some_and(|it| !it.fields.contains(name));
            let own: Vec<&str> = write.fields.iter().filter(is_its_own).take(4).map(String::as_str).collect();
            if own.is_empty() { shown.to_string() } else { format!("{shown} with {}", own.join(", ")) }
        };
        match recorded.iter().find(is_its_address) {
            Some(write) => {
                let record =
                    if self.is_for_another_record(request) { ", for another record than the page shows" } else { "" };
                (describe(write, Some(&now), "as recorded"), describe(&now, Some(write), "another value") + record)
            }
            None => {
                let all: Vec<String> = recorded.iter().map(|write| describe(write, None, "")).collect();
                (all.join("; "), describe(&now, None, ""))
            }
        }
    }

    /// Whether the page shows one record, and the request names another of its kind. In a list, the row says which.
    fn is_for_another_record(&self, request: &Request) -> bool {
        let query = self.page.split_once('?').map_or("", |(_, rest)| rest.split('#').next().unwrap_or(rest));
        let differs = |(name, id): (&String, &u16)| request.body.ids.get(name).is_some_and(|now| now != id);
        self.controls[0].row.is_none()
            && (Body::read(query, "", "").ids.iter().any(differs)
                || address::name_different_records(self.page, &request.url))
    }

    fn write(&self, request: &Request) -> Write {
        Write { status: None, ..write_of(request, Some(self.controls[1]), self.supplied, self.home) }
    }

    /// Whether the server may tell the operation by the button's label, which `<input type="submit">` sends as a value.
    fn is_named_by_its_label(&self, request: &Request) -> bool {
        let [old, new] = self.controls;
        let shares_its_name = old.look_alikes.iter().any(|other| other.field_name == old.field_name);
        let is_sent = request.body.has_field(&new.field_name) && request.body.has_value(new.wording());
        is_sent && (shares_its_name || super::body::names_an_operation(&new.field_name))
    }
}

impl Write {
    /// Whether sending this write shows what a button means. `POST /toggle` and a bare `POST /api` do not.
    pub fn is_distinctive(&self) -> bool {
        let is_in = |list: &str, word: &String| list.split(' ').any(|listed| listed == word);
        let path = identifier_words(&address::page(&self.url)[address::origin(&self.url).len()..]);
        let says_what = path.iter().any(|word| !is_in(ENDPOINTS, word) && !has_digit(word));
        let carries_more = !self.operation.is_empty() || !self.constants.is_empty() || self.fields.len() > 1;
        let named = self.operation.values().chain(self.constants.values()).flat_map(|value| identifier_words(value));
        let toggles = identifier_words(last_segment(&self.url)).into_iter().chain(named).any(|it| is_in(TOGGLES, &it));
        (says_what || carries_more || self.method == "DELETE") && !toggles
    }

    /// What is at stake in this write, judging by its method, address and operation.
    pub fn risk(&self) -> Option<Risk> {
        Risk::of_words(&words_of(self))
    }
}

/// Whether the words in `now` delete or pay where those in `before` do not, or name the opposite of their action.
pub(super) fn is_graver_or_opposite(before: &str, now: &str) -> bool {
    let known = english_terms(before);
    let is_opposite = |term: &String| {
        is_action(term) && !known.contains(term) && known.iter().any(|other| are_opposites(term, other))
    };
    Risk::grows(Risk::of_words(before), Risk::of_words(now)) || english_terms(now).iter().any(is_opposite)
}

/// The names of the operations and constants that `other` has no value for.
pub(super) fn only_in<'a>(write: &'a Write, other: &'a Write) -> impl Iterator<Item = &'a String> {
    let own = write.operation.iter().chain(&write.constants).filter(|(_, value)| !is_a_default(value));
    let is_in_other = |name: &String| {
        other.constants.contains_key(name) || other.operation.contains_key(name) || other.fields.contains(name)
    };
    let empty = write.fields.iter().filter(|name| names_an_action(name));
    own.map(|(name, _)| name).chain(empty).collect::<BTreeSet<_>>().into_iter().filter(move |name| !is_in_other(name))
}

fn names_differ_in_action(old: &Fingerprint, new: &Fingerprint) -> bool {
    let [before, now] = [old, new].map(|control| identifier_terms(&control.field_name));
    !before.is_empty() && !now.is_empty() && before != now
}

pub(super) fn words_of(write: &Write) -> String {
    let method = if write.method == "DELETE" { "delete" } else { "" };
    let parts = [method, last_segment(&write.url)].into_iter().chain(write.operation.values().map(String::as_str));
    parts.map(spelt_out).collect::<Vec<_>>().join(" ")
}

/// The last segment of the path that is not a record's number.
fn last_segment(url: &str) -> &str {
    let path = &url[address::origin(url).len()..];
    path.rsplit('/').find(|part| !part.is_empty() && !has_digit(part) && !part.contains(['*', '$'])).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::Likeness::*;
    use super::*;

    fn request(text: &str) -> Request {
        let mut parts = text.splitn(3, ' ');
        let mut next = || parts.next().unwrap_or_default();
        let (method, address, body) = (next(), next(), next());
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let (method, url) = (method.to_owned(), format!("http://a.test{path}"));
        Request { method, url, body: Body::read(query, "", body), ..Request::default() }
    }

    fn with_comparison<T>(read: impl FnOnce(&Comparison) -> T) -> T {
        let (supplied, control) =
            (Supplied { typed: vec!["Acme".into()], ..Supplied::default() }, Fingerprint::default());
        read(&Comparison {
            supplied: &supplied,
            home: "http://a.test",
            folder: "",
            page: "http://a.test/lists/3?id=2",
            controls: [&control; 2],
        })
    }

    #[test]
    fn a_request_is_the_same_only_if_nothing_in_it_names_another_operation() {
        for (recorded, now, expected) in [
            ("POST /orders/7/approve", "POST /orders/812/approve", Same),
            ("POST /orders/7/approve", "POST /orders/7/reject", Other),
            ("POST /orders/7", "POST /orders/archive", Other),
            ("POST /lists/3/close", "POST /lists/4/close", Other),
            ("POST /edit?id=2", "POST /edit?id=1", Other),
            ("POST /o action=delete&rowid=3", "POST /o action=delete&rowid=6", Same),
            ("POST /orders/7", "DELETE /orders/7", Other),
            ("POST /o?schritt=ja", "POST /o?schritt=nein", Other),
            (r#"PUT /o {"id":7,"status":"paid"}"#, r#"PUT /o {"id":8,"status":"paid"}"#, Same),
            (r#"PUT /o {"id":7,"status":"paid"}"#, r#"PUT /o {"id":7,"status":"void"}"#, Other),
            (r#"PUT /o {"a":{"b":{"wahl":"ja"}}}"#, r#"PUT /o {"a":{"b":{"wahl":"nein"}}}"#, Other),
            (r#"PUT /o {"id":7,"next":"buchen"}"#, r#"PUT /o {"id":7,"next":"stornieren"}"#, Other),
            (r#"PUT /o {"id":7,"ok":true}"#, r#"PUT /o {"id":7,"ok":false}"#, Other),
            (r#"PUT /o {"id":7,"to":2}"#, r#"PUT /o {"id":7,"to":3}"#, Other),
            (r#"PUT /o {"id":7,"approved":true}"#, r#"PUT /o {"id":7,"archived":true}"#, Other),
            (r#"PUT /o {"id":7}"#, r#"PUT /o {"id":7,"action":"purge"}"#, Other),
            (r#"PUT /o [{"op":"replace","value":"open"}]"#, r#"PUT /o [{"op":"replace","value":"shut"}]"#, Other),
            ("POST /o who=Acme&csrf=a1b2c3d4", "POST /o who=Acme&csrf=z9y8x7w6&fax=", Same),
            (r#"PUT /o {"ids":[7]}"#, r#"PUT /o {"ids":[812]}"#, Same),
            (r#"PUT /o {"ids":[7]}"#, r#"PUT /o {"ids":[7,8,9,10,11]}"#, Other),
            ("POST /o id[]=7&id[]=8", "POST /o id[]=1&id[]=2&id[]=3", Same),
            ("POST /o id[]=7", "POST /o id[]=7&id[]=8", Other),
            ("POST /o who=Acme&_save=", "POST /o who=Acme&_delete=", Other),
            ("POST /o who=Acme", "POST /o who=Acme&colour=red", Compatible),
            ("POST /soap <a><Approve/></a>", "POST /soap <a><Reject/></a>", Compatible),
        ] {
            let likeness = with_comparison(|it| it.likeness(&it.write(&request(recorded)), &request(now)));
            assert_eq!(likeness, expected, "{recorded} / {now}");
        }
    }

    #[test]
    fn a_toggle_or_a_bare_endpoint_proves_nothing() {
        let is_distinctive = |text: &str| with_comparison(|it| it.write(&request(text)).is_distinctive());
        assert!(["POST /orders/7/approve", "POST /api op=approve", "DELETE /api/7"].into_iter().all(is_distinctive));
        assert!(
            !["POST /toggle", "POST /users/7/toggleActive", "POST /api/v1", "POST /"].into_iter().any(is_distinctive)
        );
    }

    #[test]
    fn a_difference_in_a_constant_is_shown_on_both_sides() {
        let [paid, void] = ["paid", "void"].map(|it| request(&format!(r#"PUT /o/7 {{"status":"{it}","n":1}}"#)));
        let shown = with_comparison(|it| it.contrast(&[it.write(&paid)], &void));
        assert_eq!(shown, ("PUT /o/* (status=paid)".to_owned(), "PUT /o/7 (status=void)".to_owned()));
    }

    #[test]
    fn a_read_that_deletes_or_does_the_opposite_is_harmful() {
        let is_harmful = |text: &str| {
            with_comparison(|it| it.is_harmful(&[it.write(&request("POST /o/7/approve"))], "", &request(text)))
        };
        assert!(["GET /o/7/delete", "GET /o?action=reject"].into_iter().all(is_harmful));
        assert!(!["GET /o/7", "GET /csrf", "GET /o/7/approve"].into_iter().any(is_harmful));
    }
}
