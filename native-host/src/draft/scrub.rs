//! Takes a secret out of the answer to a prompt, before the extension stores it.

use surefoot_core::credentials::{asks_for_a_secret, looks_like_a_secret};

/// The recording only compares secret answers with each other, so a made-up key serves in place of one.
pub fn answer(question: &str, answer: &str) -> String {
    match asks_for_a_secret(question) || looks_like_a_secret(answer) {
        true => format!("sk_test_0000{:08x}", surefoot_core::digest(question)),
        false => answer.to_owned(),
    }
}
