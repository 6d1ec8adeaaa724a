//! Names for the secrets and variables that a recording makes.

use crate::flow::Flow;
use crate::words::{has_digit, words};

/// One password typed twice is one secret; two passwords with one label are two.
pub struct Secrets {
    named: Vec<(Option<u32>, String)>,
}

impl Secrets {
    pub fn beside(flow: &Flow) -> Secrets {
        Secrets { named: flow.secret_names().into_iter().map(|name| (None, name.to_owned())).collect() }
    }

    /// Such as `PASSWORD`, or `PASSWORD_2` if that is taken.
    pub fn name(&mut self, digest: u32, label: &str) -> String {
        if let Some((_, name)) = self.named.iter().find(|(known, _)| *known == Some(digest)) {
            return name.clone();
        }
        let name = secret_name("", label, |name| self.named.iter().any(|(_, other)| other == name));
        self.named.push((Some(digest), name.clone()));
        name
    }
}

/// A name for what is typed into the field with this label.
pub fn secret_name(prefix: &str, label: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = stem(label).filter(|stem| stem.is_ascii()).map_or("PASSWORD".to_owned(), |stem| stem.to_uppercase());
    unused(&format!("{prefix}{stem}"), is_taken)
}

/// A short label as a name: "Order number:" gives `order_number`.
pub fn stem(label: &str) -> Option<String> {
    let words: Vec<String> = words(label).into_iter().filter(|word| !has_digit(word)).collect();
    (1..=3).contains(&words.len()).then(|| words.join("_"))
}

pub fn unused(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
