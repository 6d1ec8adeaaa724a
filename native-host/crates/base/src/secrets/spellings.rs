//! Finds a secret in text, however a page or a browser has encoded it, and even if its end was cut off.

use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};
use surefoot_core::words::fold;

/// In truncated text, at least this many of a secret's first characters must match for them to be redacted.
const SHORTEST_START: usize = 4;
/// Names are truncated without an ellipsis, but never to less than this length.
const SHORTEST_CUT_TEXT: usize = 60;
const SHORTEST_IN_BASE64: usize = 8;

/// A pattern for one form of a secret. For each character it lists the possible encodings, longest first.
#[derive(Clone)]
pub struct Spelling(Vec<Vec<String>>);

impl Spelling {
    pub fn all_of(secret: &str) -> Vec<Spelling> {
        let literal = |text: &str| Spelling(text.chars().map(|it| vec![it.to_string()]).collect());
        let encoded = |text: &str| Spelling(text.chars().map(ways_to_write).collect());
        let in_base64 = in_base64(secret).into_iter().filter(|text| text.len() >= SHORTEST_IN_BASE64);
        [literal(secret), encoded(secret), encoded(&fold(secret))]
            .into_iter()
            .chain(in_base64.map(|it| encoded(&it)))
            .collect()
    }

    pub fn redact(&self, text: &str) -> String {
        let (mut redacted, mut done) = (String::new(), 0);
        for (start, _) in text.char_indices() {
            if let Some(end) = self.end_from(text, start).filter(|_| start >= done) {
                redacted.extend([&text[done..start], REDACTED]);
                done = end;
            }
        }
        redacted + &text[done..]
    }

    fn end_from(&self, text: &str, start: usize) -> Option<usize> {
        let mut end = start;
        for (count, ways) in self.0.iter().enumerate() {
            let Some(way) = ways.iter().find(|way| text[end..].starts_with(way.as_str())) else {
                return (count >= SHORTEST_START && is_cut_at(text, end)).then_some(end);
            };
            end += way.len();
        }
        Some(end)
    }
}

/// Whether the text appears to be truncated at `end`: an ellipsis follows, or a long text ends there. The long text may
/// be a quotation inside `text`, so a closing quote counts as its end too.
fn is_cut_at(text: &str, end: usize) -> bool {
    let (before, after) = text.split_at(end);
    let is_long = before.rsplit('"').next().is_some_and(|quoted| quoted.len() >= SHORTEST_CUT_TEXT);
    after.starts_with('…') || (is_long && (after.is_empty() || after.starts_with('"')))
}

/// Returns the encodings of a character: literal, percent-encoded once or twice, and escaped for JSON, a CSS selector
/// or HTML.
fn ways_to_write(character: char) -> Vec<String> {
    let mut ways = vec![character.to_string()];
    if !character.is_ascii_alphanumeric() {
        let in_address: String = ways[0].bytes().map(|byte| format!("%{byte:02X}")).collect();
        let units = || character.encode_utf16(&mut [0; 2]).to_vec().into_iter();
        let (code, in_json) = (u32::from(character), serde_json::json!(character).to_string());
        ways.extend([in_address.to_lowercase(), in_address.replace('%', "%25"), in_address]);
        ways.push(units().map(|unit| format!("\\u{unit:04x}")).collect());
        ways.push(units().map(|unit| format!("\\u{unit:04X}")).collect());
        ways.extend([in_json[1..in_json.len() - 1].to_owned(), format!("\\{character}")]);
        ways.extend([format!("&#{code};"), format!("&#{code:03};"), format!("&#x{code:x};"), format!("&#x{code:X};")]);
    }
    ways.extend(
        match character {
            ' ' => &["+", "%2B"][..],
            '&' => &["&amp;"],
            '<' => &["&lt;"],
            '>' => &["&gt;"],
            '"' => &["&quot;"],
            '\'' => &["&apos;"],
            _ => &[],
        }
        .iter()
        .map(|way| way.to_string()),
    );
    ways.sort_by_key(|way| std::cmp::Reverse(way.len()));
    ways
}

/// Returns the forms of a secret inside a longer base64 text, such as a `Basic` header. There are three alignments,
/// depending on how many bytes precede the secret. The characters at both ends also depend on the neighbouring bytes,
/// so they are left out.
fn in_base64(secret: &str) -> Vec<String> {
    let spellings = (0..3).flat_map(|before: usize| {
        let bytes = [&[0; 2][..before], secret.as_bytes()].concat();
        let own = (before * 8).div_ceil(6)..bytes.len() * 8 / 6;
        [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD].map(|engine| engine.encode(&bytes)[own.clone()].to_owned())
    });
    spellings.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

pub const REDACTED: &str = "[secret]";

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_STANDARD;

    use super::*;

    const SECRET: &str = "Zoë's p@ss/w\"rd&1";

    fn redact(text: &str) -> String {
        Spelling::all_of(SECRET).iter().fold(text.to_owned(), |text, spelling| spelling.redact(&text))
    }

    #[test]
    fn a_secret_is_found_in_any_encoding() {
        for text in [
            SECRET,
            "Zo%C3%AB%27s+p%40ss%2Fw%22rd%261",
            "Zo%c3%ab's%20p@ss/w%22rd&1",
            "Zo%25C3%25AB%2527s%2Bp%2540ss%252Fw%2522rd%25261",
            "Zo\\u00eb's p@ss\\/w\\\"rd\\u00261",
            "Zoë&#39;s p@ss/w&quot;rd&amp;1",
        ] {
            assert_eq!(redact(&format!("<{text}>")), "<[secret]>", "{text}");
        }
        for user in ["al", "ada", "anna"] {
            let redacted = redact(&BASE64_STANDARD.encode(format!("{user}:{SECRET}")));
            assert!(redacted.contains(REDACTED) && redacted.len() < 22, "{redacted}");
        }
    }

    #[test]
    fn the_start_of_a_secret_goes_only_where_the_text_was_cut() {
        assert_eq!(redact("Hello Zoë's p@…"), "Hello [secret]…");
        assert!(redact(&format!("{} Zoë's p@", "x".repeat(80))).ends_with(REDACTED));
        assert_eq!(redact("link \"Zoë's\" in Zoë's page"), "link \"Zoë's\" in Zoë's page");
    }
}
