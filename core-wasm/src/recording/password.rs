//! Recognises a password by its salted digest, so that it can be redacted from page text without being stored.

use serde::{Deserialize, Serialize};

use crate::words::fold;

/// Shorter passwords are not redacted, because they would match unrelated text by chance.
const SHORTEST_REDACTED: usize = 6;

/// The salted digests that the page core reports in place of a password. They are never written to a flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    salt: u32,
    /// Tells whether two passwords of one recording are the same.
    pub(super) digest: u32,
    /// The byte length and the digest of the password as a page would show it, with whitespace collapsed.
    shown: (usize, u32),
    /// It is a one-time code. Its field's label may not say so, as when that names only a digit.
    pub(super) is_a_code: bool,
}

impl Trace {
    pub fn of(password: &str, salt: u32) -> Trace {
        let shown = fold(password);
        Trace { salt, digest: salted(salt, password), shown: (shown.len(), salted(salt, &shown)), is_a_code: false }
    }

    pub fn of_a_code(self) -> Trace {
        Trace { is_a_code: true, ..self }
    }

    pub(super) fn is_of(&self, text: &str) -> bool {
        salted(self.salt, text) == self.digest
    }

    pub(super) fn redact(&self, text: &str) -> String {
        let (length, digest) = self.shown;
        let mut parts = (0..text.len()).filter_map(|start| text.get(start..start + length));
        match (length >= SHORTEST_REDACTED).then(|| parts.find(|part| salted(self.salt, part) == digest)).flatten() {
            Some(password) => text.replace(password, "[secret]"),
            None => text.to_owned(),
        }
    }
}

fn salted(salt: u32, text: &str) -> u32 {
    crate::digest(&format!("{salt} {text}"))
}
