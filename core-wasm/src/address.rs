//! Generalises and compares the URLs in a step's expected effect. Such a URL has no query, has `*` for parts that
//! differ between runs, and has `${variables}` for values that the flow supplied.

use url::form_urlencoded;

use crate::credentials::REMOVED;
use crate::flow::reference;
use crate::word_lists::pages::{ERRORS, SIGN_IN, SIGN_OUT};
use crate::words::{has_digit, looks_generated, words};

/// The values that the flow has entered into the application so far, which may reappear in a URL.
#[derive(Clone, Debug, Default)]
pub struct Supplied {
    /// Each variable's name and value.
    pub variables: Vec<(String, String)>,
    pub typed: Vec<String>,
    /// The URLs that the flow opens. Their segments are fixed parts of the application, even if one equals typed text.
    pub opened: Vec<String>,
}

/// How well an address fits a recorded one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// A plain word matched a `*`. It may be a record's name, or a different page such as `new` or `login`.
    Perhaps,
    Yes,
}

impl Supplied {
    /// Converts a URL to the generalised form stored in an effect. The result is relative if the origin is `home`.
    pub fn generalize(&self, address: &str, home: &str) -> String {
        let (origin, path, route) = split(address);
        let general = |path: &str| path.split('/').map(|segment| self.general(segment)).collect::<Vec<_>>().join("/");
        let origin = if origin == home && !path.starts_with("//") { "" } else { origin };
        let route = if route.is_empty() { String::new() } else { format!("#{}", general(route)) };
        format!("{origin}{}{route}", general(path))
    }

    /// Compares only the paths of the two URLs. `folder` is the base URL's path, which `address` may have as a prefix.
    pub fn fit(&self, recorded: &str, address: &str, folder: &str) -> Fit {
        let with_route = !split(recorded).2.is_empty();
        let (wanted, found) = (segments(recorded, true), segments(address, with_route));
        let fit = |found: &[&str]| match found.len() == wanted.len() {
            true => wanted.iter().zip(found).map(|(a, b)| self.segment_fit(a, b)).min().unwrap_or(Fit::Yes),
            false => Fit::No,
        };
        fit(&found).max(found.strip_prefix(&segments(folder, false)[..]).map_or(Fit::No, fit))
    }

    /// Whether two file names are the same apart from dates, numbers and values that the flow supplied.
    pub fn is_same_name(&self, recorded: &str, name: &str) -> bool {
        let supplied = self.words();
        let parts = |name: &str| name.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect::<Vec<_>>();
        let lasting = |name: &str, other: &str| {
            let other = parts(other);
            // A random id occasionally contains no digit, so it is compared with the ids in the other name by length.
            let is_like_an_id = |part: &str| {
                looks_like_random_letters(part) && other.iter().any(|id| is_an_id(id) && id.len() == part.len())
            };
            let parts =
                parts(name).into_iter().filter(|part| !part.is_empty() && !is_an_id(part) && !is_like_an_id(part));
            parts.map(|part| part.to_lowercase()).filter(|part| !crate::words::is_a_month(part)).collect::<Vec<_>>()
        };
        let (recorded, now) = (lasting(recorded, name), lasting(name, recorded));
        let (kept, added): (Vec<_>, Vec<_>) = now.iter().partition(|word| recorded.contains(word));
        // If the new words are values that the flow supplied, the missing words are assumed to be the values that were
        // supplied during recording.
        if added.is_empty() { kept.len() == recorded.len() } else { added.iter().all(|word| supplied.contains(word)) }
    }

    fn general(&self, segment: &str) -> String {
        let (segment, _) = segment.split_once(';').unwrap_or((segment, ""));
        let text = letters(segment);
        let is_fixed = || self.opened.iter().any(|opened| segments(opened, true).contains(&segment));
        // A short value may equal a segment by chance: 7 could be a record's id as easily as the typed quantity.
        let is_telling = text.len() >= if text.bytes().all(|byte| byte.is_ascii_digit()) { 4 } else { 3 };
        match self.variables.iter().find(|(_, value)| is_telling && letters(value) == text) {
            Some((name, _)) if !is_fixed() => reference(name),
            _ if is_an_id(segment) || (self.is_typed(&text) && !is_fixed()) => "*".to_owned(),
            _ => segment.to_owned(),
        }
    }

    fn segment_fit(&self, wanted: &str, found: &str) -> Fit {
        let found = found.split(';').next().unwrap_or(found);
        let variable = self.variables.iter().find(|(name, _)| reference(name) == wanted);
        let holds = match variable {
            // An application appends a number to a name that is already taken, as in `my-page-2`.
            Some((_, value)) => {
                let unnumbered = found.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(['-', '_']);
                [found].into_iter().chain(unnumbered).any(|found| letters(found) == letters(value))
            }
            None if wanted == "*" || wanted.contains("${") => {
                let is_a_record =
                    is_an_id(found) || looks_like_random_letters(found) || self.is_made_of_supplied_text(found);
                return if is_a_record { Fit::Yes } else { Fit::Perhaps };
            }
            // An imported or hand-written flow has a literal record id instead of `*`, so any id matches it.
            None => {
                letters(wanted.split(';').next().unwrap_or(wanted)) == letters(found) || {
                    is_an_id(wanted) && is_an_id(found)
                }
            }
        };
        if holds { Fit::Yes } else { Fit::No }
    }

    fn words(&self) -> Vec<String> {
        self.typed.iter().chain(self.variables.iter().map(|(_, value)| value)).flat_map(|text| words(text)).collect()
    }

    /// Whether a segment derives from a supplied value. An application may shorten or extend a name to make a URL.
    fn is_made_of_supplied_text(&self, segment: &str) -> bool {
        let supplied = self.words();
        self.is_typed(&letters(segment))
            || words(&decoded(segment)).iter().any(|word| word.len() >= 3 && supplied.contains(word))
    }

    fn is_typed(&self, text: &str) -> bool {
        text.len() >= 3 && self.typed.iter().any(|typed| letters(typed) == text)
    }
}

/// Returns `https://host:port`, or an empty string for a relative address.
pub fn origin(address: &str) -> &str {
    split(address).0
}

/// The address without its query. The fragment is kept only if it is a client-side route, such as `#/orders`.
pub fn page(address: &str) -> String {
    let (origin, path, route) = split(address);
    [origin, path, if route.is_empty() { "" } else { "#" }, route].concat()
}

/// Whether both addresses have the same path and route, ignoring their hosts and queries.
pub fn is_same_path(a: &str, b: &str) -> bool {
    segments(a, true) == segments(b, true)
}

/// Whether both paths are the same up to a record's id, and have different ones there.
pub fn name_different_records(a: &str, b: &str) -> bool {
    let mut pairs = segments(a, false).into_iter().zip(segments(b, false));
    pairs.find(|(a, b)| a != b).is_some_and(|(a, b)| is_an_id(a) && is_an_id(b))
}

/// Whether a segment of the path looks like a record's id.
pub fn names_a_record(address: &str) -> bool {
    segments(address, false).into_iter().any(is_an_id)
}

/// Whether a segment of the address spells the text, as `/posts/spring-sale` does "Spring sale".
pub fn has_segment(address: &str, text: &str) -> bool {
    let wanted = letters(text);
    !wanted.is_empty() && segments(address, true).into_iter().any(|segment| letters(segment) == wanted)
}

/// Whether the last segment of the address names a sign-in page: `/users/sign_in`, `/wp-login.php`.
pub fn is_for_signing_in(address: &str) -> bool {
    let last = segments(address, true).pop().unwrap_or_default();
    let name = letters(last.split(['.', ';']).next().unwrap_or(last));
    SIGN_IN.split('|').any(|word| name == word || (word.starts_with("log") && name.ends_with(word)))
}

/// Whether the address is that of an error page, or has an error in its query: `/oops.html`, `/orders?error=1`.
pub fn reports_an_error(address: &str) -> bool {
    let query = address.split_once('?').map_or("", |(_, query)| query);
    let pairs = form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !matches!(&**value, "" | "0" | "false"));
    let names = pairs.flat_map(|(name, value)| [letters(&name), letters(&value)]);
    let parts = segments(address, true).into_iter().map(|part| letters(part.split('.').next().unwrap_or(part)));
    parts.chain(names).any(|word| ERRORS.split('|').any(|known| word == known))
}

/// Whether a title is that of a sign-in page: "Sign in", "Log in to Shop", "Anmelden | Shop".
pub fn is_a_sign_in_title(title: &str) -> bool {
    title.replace(" - ", "|").split(['|', '·', '–', '—', ':']).any(|part| {
        let words = words(part);
        let said = words.iter().filter(|word| *word != "please").take_while(|word| !matches!(&***word, "to" | "with"));
        let said: String = said.map(String::as_str).collect();
        SIGN_IN.split('|').any(|word| word == said)
    })
}

/// Whether a label, a selector or an address is about signing out.
pub fn mentions_signing_out(text: &str) -> bool {
    let (words, joined) = (words(text), letters(text));
    SIGN_OUT
        .split('|')
        .any(|word| if word.len() > 4 { joined.contains(word) } else { words.iter().any(|it| it == word) })
}

/// Splits an address into its origin, its path and the client-side route in its fragment.
fn split(address: &str) -> (&str, &str, &str) {
    let (rest, fragment) = address.split_once('#').unwrap_or((address, ""));
    let rest = rest.split('?').next().unwrap_or(rest);
    let host = rest.find("://").filter(|_| !rest.starts_with('/')).map(|at| at + 3);
    let (origin, path) =
        rest.split_at(host.map_or(0, |host| rest[host..].find('/').map_or(rest.len(), |at| host + at)));
    let route = fragment.split('?').next().filter(|route| route.starts_with(['/', '!']));
    (origin, path, route.unwrap_or_default())
}

fn segments(address: &str, with_route: bool) -> Vec<&str> {
    let (_, path, route) = split(address);
    let route = if with_route { route } else { "" };
    path.split('/').chain(route.split('/')).filter(|segment| !matches!(*segment, "" | "!")).collect()
}

fn is_an_id(segment: &str) -> bool {
    let is_a_version = segment.strip_prefix('v').is_some_and(|rest| rest.len() == 1 && has_digit(rest));
    let text = decoded(segment);
    let is_random = text.len() >= 8 && text.chars().all(char::is_alphabetic) && looks_generated(&text);
    (has_digit(&text) && !is_a_version) || is_random || segment == REMOVED || segment.contains("[secret]")
}

/// Whether the letters look more like a random id than a word. The test is too loose to use for generalising a URL.
fn looks_like_random_letters(text: &str) -> bool {
    let has_a_run_of_consonants = text.split(['a', 'e', 'i', 'o', 'u']).any(|run| run.len() >= 5);
    let has_rare_letters = text.matches(['j', 'k', 'q', 'x', 'z']).count() >= 2;
    text.len() >= 8
        && text.bytes().all(|byte| byte.is_ascii_alphabetic())
        && (has_a_run_of_consonants || has_rare_letters || text.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Normalises a name so that "Spring sale", `spring-sale` and `Spring%20sale` compare equal.
fn letters(text: &str) -> String {
    words(&decoded(text)).concat()
}

fn decoded(text: &str) -> String {
    form_urlencoded::parse(text.as_bytes()).flat_map(|(name, value)| [name, value]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn supplied(repository: &str) -> Supplied {
        Supplied {
            variables: [("repo", repository), ("user", "admin"), ("count", "7")]
                .map(|(a, b)| (a.into(), b.into()))
                .into(),
            typed: vec!["Spring sale".to_owned()],
            opened: vec!["/admin/".to_owned()],
        }
    }

    #[test]
    fn an_address_is_made_general() {
        for (address, expected) in [
            ("http://a.test/admin/billing/issues/7?token=x#top", "/admin/${repo}/issues/*"),
            ("http://a.test/api/v2/pages/spring-sale/", "/api/v2/pages/*/"),
            ("http://a.test/app;jsessionid=1#/orders/3f2a9c1e-77?tab=1", "/app#/orders/*"),
            ("https://sso.test/caf%C3%A9/kQwErTyU", "https://sso.test/caf%C3%A9/*"),
        ] {
            assert_eq!(supplied("billing").generalize(address, "http://a.test"), expected);
        }
    }

    #[test]
    fn an_address_fits_under_another_number_but_not_under_another_name() {
        for (recorded, address, expected) in [
            ("/ada/${repo}", "http://b.test/ada/my-pay/?x=1", Fit::Yes),
            ("/ada/${repo}", "http://b.test/ada/my-pay-2", Fit::Yes),
            ("/ada/${repo}", "http://b.test/ada/billing", Fit::No),
            ("/users/*", "http://b.test/staging/users/71", Fit::Yes),
            ("/users/*", "http://b.test/users/new", Fit::Perhaps),
            ("/*/", "http://b.test/authenticate", Fit::Perhaps),
            ("/users/*", "http://b.test/users/wsohgukzebmixog", Fit::Yes),
            ("/pages/*", "http://b.test/pages/copy-of-spring", Fit::Yes),
            ("http://a.test/users/5/edit", "http://b.test/users/71/edit#/tab", Fit::Yes),
            ("/#/users", "http://b.test/#/groups", Fit::No),
            ("/api/v1/save", "http://b.test/api/v2/save", Fit::No),
        ] {
            assert_eq!(supplied("My pay").fit(recorded, address, "/staging/"), expected, "{recorded} {address}");
        }
    }

    #[test]
    fn a_file_keeps_its_name_under_another_date_or_value() {
        let same = |recorded, name| supplied("globex").is_same_name(recorded, name);
        assert!(same("orders-2026-March.csv", "orders-2027-April.csv") && same("bill-acme.pdf", "bill-globex.pdf"));
        assert!(same("users_fwzqyqg3qf5dlo6.json", "users_wsohgukzebmixog.json"));
        assert!(!same("bill-acme.pdf", "bill-initech.pdf") && !same("open-orders.csv", "orders.csv"));
    }

    #[test]
    fn a_sign_in_page_is_known_by_its_address_or_title() {
        assert!(["/users/sign_in", "/wp-login.php?x=1", "/#/login"].into_iter().all(is_for_signing_in));
        assert!(!["/login/history", "/admin/auth/user/", "/espresso"].into_iter().any(is_for_signing_in));
        assert!(["Sign in", "Log in to Shop", "Shop | Anmelden"].into_iter().all(is_a_sign_in_title));
        assert!(!["Login history", "Sign in successful"].into_iter().any(is_a_sign_in_title));
    }
}
