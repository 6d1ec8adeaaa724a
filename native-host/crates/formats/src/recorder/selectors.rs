//! Parses the DevTools Recorder's selector strings the way Puppeteer does.

use surefoot_core::selector::Selector;
use surefoot_core::words::fold;

const LONGEST_CHAIN: usize = 32;
/// Puppeteer's own limit.
const LONGEST_ARIA_SELECTOR: usize = 10_000;

/// Converts a chain of selectors, in which each part is searched for inside the previous one.
pub fn convert(chain: &[String]) -> Result<Selector, String> {
    if chain.len() > LONGEST_CHAIN {
        return Err(format!("a chain holds at most {LONGEST_CHAIN} selectors. Shorten it."));
    }
    let parts = chain.iter().map(|part| convert_part(part)).collect::<Result<Vec<_>, _>>()?;
    parts.into_iter().reduce(|outer, inner| inner.inside(outer)).ok_or_else(empty)
}

fn convert_part(part: &str) -> Result<Selector, String> {
    match part.split_once('/') {
        Some(("aria" | "text" | "xpath" | "pierce", "")) => Err(empty()),
        Some(("aria", query)) => aria(query),
        Some(("text", text)) => Ok(Selector { text: Some(fold(text)), partial: true, ..Selector::default() }),
        Some(("xpath", xpath)) => Ok(Selector { xpath: Some(xpath.to_owned()), ..Selector::default() }),
        Some(("pierce", css)) => Ok(Selector { pierce: true, ..Selector::css(css) }),
        _ if part.trim().is_empty() => Err(empty()),
        _ => Ok(Selector::css(part)),
    }
}

/// Parses `Name[role="button"]`. Either half may be missing, and the name may also be written `[name="Name"]`.
fn aria(query: &str) -> Result<Selector, String> {
    if query.len() > LONGEST_ARIA_SELECTOR {
        return Err(format!("an aria selector holds at most {LONGEST_ARIA_SELECTOR} bytes. Shorten it."));
    }
    let (mut role, mut name, mut bare) = (None, None, String::new());
    let mut rest = query;
    while let Some((before, after)) = rest.split_once('[') {
        bare += before;
        rest = match attribute(after) {
            Some(("role", value, after)) => {
                role = Some(value);
                after
            }
            Some(("name", value, after)) => {
                name = Some(value);
                after
            }
            _ => {
                bare.push('[');
                after
            }
        };
    }
    bare += rest;
    let name = Some(fold(name.unwrap_or(&bare))).filter(|name| !name.is_empty());
    // Chrome's accessibility tree uses `image` for the ARIA role `img`.
    let role = role.map(|role| if role == "image" { "img" } else { role }.to_owned());
    match (&role, &name) {
        // A button drawn with an icon font can have a name that is only white space.
        (None, None) => Ok(Selector { name: Some(query.to_owned()), ..Selector::default() }),
        _ => Ok(Selector { role, name, ..Selector::default() }),
    }
}

/// Parses `key="value"]`, and returns the key, the value and the remaining text.
fn attribute(text: &str) -> Option<(&str, &str, &str)> {
    let (key, rest) = text.split_once('=')?;
    let rest = rest.trim_start();
    let quote = rest.chars().next().filter(|quote| ['"', '\''].contains(quote))?;
    let rest = &rest[1..];
    rest.match_indices(quote).find_map(|(end, _)| {
        let after = rest[end + 1..].trim_start().strip_prefix(']')?;
        Some((key.trim(), &rest[..end], after))
    })
}

fn empty() -> String {
    "this selector is empty. Remove it.".to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read() {
        for (chain, expected) in [
            (&["#a > b[href='/x']"][..], "#a > b[href='/x']"),
            (&["aria/Save"], r#"role=*[name="Save"]"#),
            (&[r#"aria/Save [all]  now[role="button"]"#], r#"role=button[name="Save [all] now"]"#),
            (&[r#"aria/[ role = 'image' ]"#], "role=img"),
            (&[r#"aria/[name="a "b" c"][role="link"]"#], r#"role=link[name="a \"b\" c"]"#),
            (&["aria/and/or [x=é"], r#"role=*[name="and/or [x=é"]"#),
            (&["text/Total: $2"], r#"text*="Total: $2""#),
            (&[r#"xpath///*[@id="a"]/b"#], r#"xpath=//*[@id="a"]/b"#),
            (&["pierce/#a"], "pierce=#a"),
            (&["my-app", "my-card", "aria/Go"], r#"my-app >> my-card >> role=*[name="Go"]"#),
        ] {
            let chain: Vec<_> = chain.iter().map(|part| part.to_string()).collect();
            assert_eq!(convert(&chain).unwrap().to_string(), expected);
        }
    }
}
