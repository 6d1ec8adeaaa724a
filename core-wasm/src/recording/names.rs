//! Names for the secrets and variables that a recording makes.

use crate::address;
use crate::credentials::{names_a_password, names_a_secret, replace_credentials};
use crate::fingerprint::Fingerprint;
use crate::flow::{Flow, secret_reference};
use crate::words::{has_digit, identifier_words, words};

const LONGEST_SUFFIX: usize = 60;

/// Names the secrets of a recording. The same password always gets the same name, and different passwords get different
/// names even if their fields have the same label.
pub struct Secrets {
    application: String,
    named: Vec<(Option<u32>, String)>,
}

impl Secrets {
    pub fn beside(flow: &Flow, application: String) -> Secrets {
        Secrets { application, named: flow.secret_names().into_iter().map(|name| (None, name.to_owned())).collect() }
    }

    pub fn name(&mut self, digest: u32, label: &str) -> String {
        if let Some((_, name)) = self.named.iter().find(|(known, _)| *known == Some(digest)) {
            return name.clone();
        }
        let name = secret_name(label, &self.application, |name| self.named.iter().any(|(_, other)| other == name));
        self.named.push((Some(digest), name.clone()));
        name
    }
}

/// Returns the name for a secret typed into a field with this label, such as `PASSWORD_SHOP_EXAMPLE`. All of a user's
/// flows share one set of secrets, so the name includes `application`, which is a URL or another identifier.
pub fn secret_name(label: &str, application: &str, is_taken: impl Fn(&str) -> bool) -> String {
    // A label may include the text of a link, as in "Password Lost password?".
    let stem = stem(label).filter(|stem| stem.is_ascii() && !stem.starts_with("password_"));
    let stem = stem.unwrap_or_else(|| {
        if names_a_secret(label) && !names_a_password(label) { "secret" } else { "password" }.to_owned()
    });
    name_for_host(&unused(&stem, |stem| is_taken(&name_for_host(stem, application))), application)
}

/// Returns a secret's name that is made of the words of `stem` and of the application's host.
pub fn name_for_host(stem: &str, application: &str) -> String {
    let host = address::origin(application).split_once("://").map(|(_, host)| host).filter(|host| !host.is_empty());
    let application = host.map_or(application, |host| host.rsplit('@').next().unwrap_or(host));
    let suffix = match words(application).join("_") {
        short if short.is_ascii() && short.len() <= LONGEST_SUFFIX => short,
        _ => format!("{:08x}", crate::digest(application)),
    };
    let name = [stem, &suffix].join("_").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    name.trim_end_matches('_').to_uppercase()
}

/// Returns the URL for a `navigate` step, with each credential replaced by a reference to a secret.
pub fn with_secrets(address: &str, mut name: impl FnMut(&str) -> String) -> String {
    replace_credentials(address, &mut |parameter| secret_reference(&name(parameter)))
}

/// Returns a name for a variable that holds the text of this element.
pub fn variable_name(element: &Fingerprint, is_taken: impl Fn(&str) -> bool) -> String {
    let id = identifier_words(&format!("{} {}", element.test_id, element.id)).join(" ");
    let field = identifier_words(&element.field_name).join(" ");
    // A long label, such as "Enter a new file name", ends with what it asks for.
    let label = words(element.wording());
    let end = label[label.len().saturating_sub(2)..].join(" ");
    let stem = [element.wording(), &element.column, &field, &id, &end].into_iter().find_map(stem);
    unused(stem.as_deref().unwrap_or("text"), is_taken)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_named_after_its_field_and_its_application() {
        let name = |label, application| secret_name(label, application, |name| name == "PASSWORD_A_TEST");
        assert_eq!(name("Password Lost password?", "https://u:p@shop.example:8443/a"), "PASSWORD_SHOP_EXAMPLE_8443");
        assert_eq!(name("API key", "http://a.test"), "API_KEY_A_TEST");
        assert_eq!(name("Contraseña", "http://a.test"), "PASSWORD_2_A_TEST");
        assert_ne!(name("", "file:///größe/a.html"), name("", "file:///größe/b.html"));
    }
}
