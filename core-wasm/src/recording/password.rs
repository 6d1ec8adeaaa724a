//! Knowing a password again without keeping it, to take it out of a page that repeats it.

use serde::{Deserialize, Serialize};
use url::{Url, form_urlencoded};

use crate::words::{fold, names_a_password};

/// Shorter text occurs by chance.
const SHORTEST_SOUGHT: usize = 6;

/// What the page core tells of a password. It stays in memory, and never reaches a flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    salt: u32,
    /// Tells whether two passwords of one recording are the same.
    pub(super) digest: u32,
    /// In bytes, and of its digest, as a page would show it.
    shown: (usize, u32),
}

impl Trace {
    pub fn of(password: &str, salt: u32) -> Trace {
        let shown = fold(password);
        Trace { salt, digest: salted(salt, password), shown: (shown.len(), salted(salt, &shown)) }
    }

    pub(super) fn is_of(&self, text: &str) -> bool {
        salted(self.salt, text) == self.digest
    }

    pub(super) fn redact(&self, text: &str) -> String {
        let (length, digest) = self.shown;
        let mut parts = (0..text.len()).filter_map(|start| text.get(start..start + length));
        match (length >= SHORTEST_SOUGHT).then(|| parts.find(|part| salted(self.salt, part) == digest)).flatten() {
            Some(password) => text.replace(password, "[secret]"),
            None => text.to_owned(),
        }
    }
}

/// Drops credentials, and the password that a form sent by GET. The rest keeps its spelling.
pub fn without_passwords(mut url: Url) -> Url {
    // These fail only for URLs that cannot hold credentials.
    let _ = (url.set_username(""), url.set_password(None));
    let blank = |pair: &str| match form_urlencoded::parse(pair.as_bytes()).next() {
        Some((name, _)) if names_a_password(&name) => pair.split_inclusive('=').next().unwrap_or_default().to_owned(),
        _ => pair.to_owned(),
    };
    let query = url.query().map(|query| query.split('&').map(blank).collect::<Vec<_>>().join("&"));
    url.set_query(query.as_deref());
    url
}

fn salted(salt: u32, text: &str) -> u32 {
    crate::digest(&format!("{salt} {text}"))
}
