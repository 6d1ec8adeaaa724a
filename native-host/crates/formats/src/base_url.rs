//! Resolves a flow's URLs against the base URL, and decides whether two URLs are the same page.

use surefoot_base::web::take_user;
use surefoot_core::credentials::clean_address;
use surefoot_core::recording::relative_to;
use surefoot_core::words::has_digit;
use url::{ParseError, Position, Url};

#[derive(Clone, Debug, Default)]
pub struct Base {
    /// The base URL written in the flow. `current` is the one that this run uses.
    pub recorded: Option<Url>,
    pub current: Option<Url>,
}

impl Base {
    /// Resolves a URL of the flow against the current base URL, and leaves out `user:password@`. The error is a message
    /// for the user.
    pub fn resolve(&self, text: &str) -> Result<Url, String> {
        let shown = clean_address(text);
        let mut url = self.locate(text).map_err(|problem| problem.replace(text, &shown))?;
        take_user(&mut url);
        Ok(url)
    }

    fn locate(&self, text: &str) -> Result<Url, String> {
        let url = match (Url::parse(text), &self.current) {
            // An absolute URL on the recorded origin is moved to the current base URL too.
            (Ok(url), Some(base))
                if self
                    .recorded
                    .as_ref()
                    .is_some_and(|recorded| recorded.origin() == url.origin() && recorded != base) =>
            {
                join(base, &url[Position::BeforePath..])
            }
            (Err(ParseError::RelativeUrlWithoutBase), Some(base)) => join(base, text),
            (Err(ParseError::RelativeUrlWithoutBase), None) => {
                return Err(format!(
                    "\"{text}\" is relative, and there is no base URL. Give --base-url, or `baseUrl` in the flow."
                ));
            }
            (parsed, _) => parsed,
        };
        match url {
            Ok(url) if matches!(url.scheme(), "http" | "https" | "file" | "data") || url.as_str() == "about:blank" => {
                Ok(url)
            }
            Ok(_) => Err(format!("\"{text}\" is not a page's address. Start it with https://, http:// or /.")),
            Err(error) => Err(format!("\"{text}\" is not a URL: {error}.")),
        }
    }

    /// The origin of the base URL, or an empty string if there is no base URL.
    pub fn home(&self) -> String {
        self.current.as_ref().map(|base| base.origin().ascii_serialization()).unwrap_or_default()
    }

    pub fn folder(&self) -> &str {
        self.current.as_ref().map_or("", Url::path)
    }

    /// Returns the URL as a step's effect stores it: relative to the base's origin, without query or fragment.
    pub fn shorten(&self, address: &str) -> String {
        let address = address.split(['?', '#']).next().unwrap_or_default();
        self.current.as_ref().map_or(address, |base| relative_to(&base.origin(), address)).to_owned()
    }
}

/// Returns the URL with its percent-encoded `${variables}` restored, so that they can still be filled in.
pub fn with_variables(url: &Url) -> String {
    let mut pieces = url.as_str().split("$%7B");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |address, piece| address + "${" + &piece.replacen("%7D", "}", 1))
}

/// Whether two URLs are the same page, ignoring hosts, queries and path segments with digits (record ids).
pub fn is_same_page(recorded: &Url, now: &Url) -> bool {
    let outline = |url: &Url, with_route: bool| {
        let route = url.fragment().filter(|_| with_route).and_then(|route| route.split('?').next()).unwrap_or_default();
        let parts = url.path().split('/').chain(route.split('/')).filter(|part| !part.is_empty());
        parts.map(|part| if has_digit(part) { "*" } else { part }).collect::<Vec<_>>().join("/")
    };
    let with_route = recorded.fragment().is_some();
    outline(recorded, with_route) == outline(now, with_route)
}

/// Joins a relative URL to the base and keeps the base's folder: `/a` on `https://host/staging` gives
/// `https://host/staging/a`.
fn join(base: &Url, relative: &str) -> Result<Url, ParseError> {
    let folder = base.path().trim_end_matches('/');
    let names_a_file = !base.path().ends_with('/') && folder.rsplit('/').next().is_some_and(|last| last.contains('.'));
    let is_in_folder =
        relative.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']));
    if names_a_file || relative.starts_with("//") || (is_in_folder && relative.starts_with('/')) {
        return base.join(relative);
    }
    base.join(&format!("{folder}/{}", relative.trim_start_matches('/')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_follow_the_base() {
        let resolve = |base: &str, text: &str| {
            let base = Base { recorded: Url::parse("http://old.test").ok(), current: Url::parse(base).ok() };
            base.resolve(text).map(String::from)
        };
        assert_eq!(resolve("http://new.test", "/a?b=1").unwrap(), "http://new.test/a?b=1");
        assert_eq!(resolve("http://new.test/app", "/a").unwrap(), "http://new.test/app/a");
        assert_eq!(resolve("http://new.test/app/", "/app/a").unwrap(), "http://new.test/app/a");
        assert_eq!(resolve("http://new.test/app", "/apple").unwrap(), "http://new.test/app/apple");
        assert_eq!(resolve("http://new.test/x/index.html", "b.html").unwrap(), "http://new.test/x/b.html");
        assert_eq!(resolve("http://new.test", "http://old.test/a").unwrap(), "http://new.test/a");
        assert_eq!(resolve("http://new.test", "http://third.test/a").unwrap(), "http://third.test/a");
        assert!(resolve("http://new.test", "javascript:alert(1)").is_err());
        assert!(resolve("", "/a").unwrap_err().contains("--base-url"));
    }

    #[test]
    fn a_page_is_the_same_under_another_record_number() {
        let same = |a, b| is_same_page(&Url::parse(a).unwrap(), &Url::parse(b).unwrap());
        assert!(same("http://a.test/users/5/edit", "http://b.test/users/71/edit/?token=x#top"));
        assert!(!same("http://a.test/users/5/edit", "http://a.test/login"));
        assert!(!same("http://a.test/#/users", "http://a.test/#/groups"));
    }
}
