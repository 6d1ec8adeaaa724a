//! Recognises passwords, codes, keys and tokens by their name or format.

use url::form_urlencoded;

use crate::word_lists::credentials::{
    AMBIGUOUS, BARE_CODES, CARDS, CODES, IN_TRANSIT, KEYS, KINDS_OF_CODE, PASSWORDS, SECRET_METADATA_WORDS,
};
use crate::words::{has_digit, identifier_words, words};

/// The placeholder for a credential that was removed from a URL.
pub const REMOVED: &str = "REMOVED";

const KEY_PREFIXES: [&str; 11] =
    ["sk_live_", "sk_test_", "rk_live_", "sk-", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA"];

/// Whether a field's name or a prompt asks for a password. "password_hint" does not.
pub fn names_a_password(text: &str) -> bool {
    let text = Text::of(text);
    (text.has(PASSWORDS) || text.ends_with("pass")) && !text.is_secret_metadata()
}

/// Whether a field's name asks for something that must not be stored: a password, a code, a key or a card number.
pub fn names_a_secret(text: &str) -> bool {
    let text = Text::of(text);
    (text.has_a_secret_word() || text.ends_with("pass")) && !text.is_secret_metadata()
}

/// Like [`names_a_secret`], but for a whole sentence, where a word such as "name" or "email" does not
/// rule out a secret.
pub fn asks_for_a_secret(question: &str) -> bool {
    Text::of(question).has_a_secret_word()
}

/// Whether a text or a name beside a row of one-character boxes says that they are for a code.
pub fn asks_for_a_code(text: &str) -> bool {
    asks_for_a_secret(text) || names_a_code(text)
}

/// Whether a secret with this name is a code, and not a password or a key.
pub fn names_a_code(text: &str) -> bool {
    let text = Text::of(text);
    text.has(CODES) || text.has(BARE_CODES)
}

/// Whether a header or a parameter with this name may hold a credential. In doubt, it returns true.
pub fn may_name_a_credential(name: &str) -> bool {
    let text = Text::of(name);
    text.has_a_secret_word() || text.has(IN_TRANSIT) || text.has(AMBIGUOUS)
}

/// Whether the text is a card number, a JSON Web Token or a well-known kind of key, whatever its field is called.
pub fn looks_like_a_secret(text: &str) -> bool {
    let text = text.trim();
    let is_a_key = text.len() >= 20 && is_opaque(text) && KEY_PREFIXES.iter().any(|prefix| text.starts_with(prefix));
    is_a_key || is_a_web_token(text) || is_a_card_number(text) || text.contains("PRIVATE KEY-----")
}

/// Removes `user:password@` from an absolute or relative address, and replaces each credential in it with `REMOVED`.
pub fn clean_address(address: &str) -> String {
    replace_credentials(address, &mut |_| REMOVED.to_owned())
}

/// Replaces the value of each credential in the address with `replacement(name)`, and removes `user:password@`. The
/// rest of the address is left exactly as written.
pub fn replace_credentials(address: &str, replacement: &mut dyn FnMut(&str) -> String) -> String {
    let (page, rest) = address.split_at(address.find(['?', '#']).unwrap_or(address.len()));
    let mut cleaned = String::new();
    let mut last = "";
    for (index, piece) in page.split_inclusive('/').enumerate() {
        let segment = piece.trim_end_matches('/');
        let is_the_host = index == 2 && page.contains("//");
        let follows_its_name = || Text::of(last).has("*token|reset|invite|invitation|verify|confirm|activate|magic");
        if is_the_host {
            cleaned += piece.rsplit('@').next().unwrap_or(piece);
        } else if segment == REMOVED
            || is_a_web_token(segment)
            || (segment.len() >= 20 && is_opaque(segment) && follows_its_name())
        {
            cleaned += &(replacement("token") + &piece[segment.len()..]);
        } else {
            cleaned.extend(piece.split_inclusive(';').map(|part| replace_in_pair(part, replacement)));
        }
        last = segment;
    }
    cleaned.extend(rest.split_inclusive(['&', '?', '#']).map(|part| replace_in_pair(part, replacement)));
    cleaned
}

fn replace_in_pair(piece: &str, replacement: &mut dyn FnMut(&str) -> String) -> String {
    let pair = piece.trim_end_matches(['&', '?', '#', ';', '/']);
    match (pair.split_once('='), form_urlencoded::parse(pair.as_bytes()).next()) {
        (Some((written, _)), Some((name, value))) if is_a_credential(&name, &value) => {
            format!("{written}={}{}", replacement(&name), &piece[pair.len()..])
        }
        _ => piece.to_owned(),
    }
}

/// Whether a URL parameter holds a credential.
pub fn is_a_credential(name: &str, value: &str) -> bool {
    let text = Text::of(name);
    let holds_an_address_with_one = || value.contains(['?', '#']) && clean_address(value) != value;
    match value.len() {
        0 => false,
        _ if value == REMOVED || names_a_password(name) || looks_like_a_secret(value) => true,
        4.. if names_a_secret(name) && !text.has("page|next|continuation") => true,
        8.. if text.has(IN_TRANSIT) && !text.is_secret_metadata() => true,
        16.. if text.has(AMBIGUOUS) && is_opaque(value) => true,
        _ => holds_an_address_with_one(),
    }
}

fn is_opaque(text: &str) -> bool {
    has_digit(text)
        && text.contains(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.~+/=%".contains(c))
}

fn is_a_web_token(text: &str) -> bool {
    text.starts_with("eyJ") && text.len() >= 16 && text.split('.').count() == 3
}

/// Checks the length and leading digits against the major card networks, and verifies the Luhn check digit.
fn is_a_card_number(text: &str) -> bool {
    let digits: Option<Vec<u32>> = text.chars().filter(|c| !matches!(c, ' ' | '-')).map(|c| c.to_digit(10)).collect();
    let digits = digits.unwrap_or_default();
    let is_issued = matches!(
        (digits.len(), &digits[..]),
        (15, [3, 4 | 7, ..]) | (16, [4, ..] | [5, 1..=5, ..] | [2, 2..=7, ..] | [6, 0 | 5, ..] | [3, 5, ..])
    );
    let weighed = |(index, digit): (usize, &u32)| if index % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
    is_issued && digits.iter().rev().enumerate().map(weighed).sum::<u32>().is_multiple_of(10)
}

/// A name, split into words in two ways: as an identifier and as plain text.
struct Text {
    spaced: [String; 2],
    joined: String,
}

impl Text {
    fn of(text: &str) -> Text {
        let spaced = [identifier_words(text), words(text)].map(|words| format!(" {} ", words.join(" ")));
        Text { joined: spaced[1].replace(' ', ""), spaced }
    }

    fn has(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| match phrase.strip_prefix('*') {
            Some(part) => self.joined.contains(part),
            None => self.spaced.iter().any(|spaced| {
                let is_whole = |at: usize| spaced[..at].ends_with(' ') && spaced[at + phrase.len()..].starts_with(' ');
                spaced.match_indices(phrase).any(|(at, _)| is_whole(at))
            }),
        })
    }

    fn ends_with(&self, word: &str) -> bool {
        self.spaced[0].split_whitespace().rfind(|last| !has_digit(last)) == Some(word)
    }

    fn has_a_secret_word(&self) -> bool {
        [PASSWORDS, CODES, KEYS, CARDS].iter().any(|phrases| self.has(phrases))
            || (self.has("code|código|codice") && self.has(KINDS_OF_CODE))
    }

    fn is_secret_metadata(&self) -> bool {
        self.has(SECRET_METADATA_WORDS) || self.ends_with("user")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_its_name_in_each_language() {
        let secrets = "id_password1|txtPwd|user_pass|Neues Kennwort|Mot de passe|Contraseña|Senha|Wachtwoord|密码|otpCode|\
            2FA|Enter the 6-digit code|CVV|PIN|api_key|API-Schlüssel|Clé d'API|Client secret|accessToken|cardnumber|\
            Kreditkartennummer|Número do cartão|Chiave API";
        let others = "Postal code|Discount code|Shipping|code|passenger|password_hint|Token name|Name on credit card|\
            Key account|Secretary|Search tokens|Issue key";
        assert_eq!(secrets.split('|').find(|name| !names_a_secret(name)), None);
        assert_eq!(others.split('|').find(|name| names_a_secret(name)), None);
        assert!(asks_for_a_secret("Enter the password for the name ada") && !names_a_password("API key"));
    }

    #[test]
    fn some_secrets_are_known_by_their_shape() {
        for text in ["4111 1111 1111 1111", "378282246310005", "sk_live_0123456789abcdef", "eyJhbGciOiJI.eyJzdWIi.c2ln"]
        {
            assert!(looks_like_a_secret(text), "{text}");
        }
        for text in ["4111 1111 1111 1112", "4006381333931", "sk-17", "DE89370400440532013000"] {
            assert!(!looks_like_a_secret(text), "{text}");
        }
    }

    #[test]
    fn an_address_loses_its_credentials_and_keeps_its_records() {
        for (address, expected) in [
            ("https://a:b@x.test/p@q?author=a%20b&apiKey=1234", "https://x.test/p@q?author=a%20b&apiKey=REMOVED"),
            ("/cb?code=4f9a0c11d2e34b56a7#access_token=abcd&tab=3", "/cb?code=REMOVED#access_token=REMOVED&tab=3"),
            ("/in?next=%2Fa%3Ftoken%3Dabcd&to=%2Fb%3Fx%3D1", "/in?next=REMOVED&to=%2Fb%3Fx%3D1"),
            ("/a;jsessionid=1F2E3D4C5B/eyJhbGciOiJI.eyJzdWIi.c2ln/b", "/a;jsessionid=REMOVED/REMOVED/b"),
            ("/reset/9f86d081884c7d659a2feaa0/?pw=x", "/reset/REMOVED/?pw=REMOVED"),
            ("/t/9f86d081884c7d659a2feaa0?key=PROJ-17&code=DE&session=7&assessment=12345678&token=", ""),
        ] {
            assert_eq!(clean_address(address), if expected.is_empty() { address } else { expected });
        }
    }
}
