//! Takes a secret out of the answer to a prompt, before the extension stores it.

use surefoot_core::credentials::{asks_for_a_secret, looks_like_a_secret};

/// Returns the answer, or a fake key if it seems to be a secret. The recording only compares secret answers with each
/// other, so it does not need the real one.
pub fn answer(question: &str, answer: &str) -> String {
    match asks_for_a_secret(question) || looks_like_a_secret(answer) {
        true => format!("sk_test_0000{:08x}", surefoot_core::digest(question)),
        false => answer.to_owned(),
    }
}
