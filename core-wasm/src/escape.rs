//! Escapes text for use in CSS selectors and XPath expressions.

/// Escapes an id or class for CSS. See <https://drafts.csswg.org/cssom/#serialize-an-identifier>.
pub fn css_identifier(name: &str) -> String {
    let mut out = String::new();
    for (index, c) in name.chars().enumerate() {
        let leads = index == 0 || (index == 1 && name.starts_with('-'));
        if c.is_ascii_control() || (c.is_ascii_digit() && leads) {
            out += &format!("\\{:x} ", u32::from(c));
        } else if name != "-" && (c.is_ascii_alphanumeric() || matches!(c, '-' | '_') || !c.is_ascii()) {
            out.push(c);
        } else {
            out.extend(['\\', c]);
        }
    }
    out
}

/// The CSS that matches an attribute with exactly this value.
pub fn css_attribute(name: &str, value: &str) -> String {
    let mut out = format!("[{}=\"", css_identifier(name));
    for c in value.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            _ if c.is_ascii_control() => out += &format!("\\{:x} ", u32::from(c)),
            _ => out.push(c),
        }
    }
    out + "\"]"
}

/// Quotes text as an XPath string. XPath has no escapes, so text with both kinds of quote is built with `concat`.
pub fn xpath_text(text: &str) -> String {
    match (text.contains('"'), text.contains('\'')) {
        (false, _) => format!("\"{text}\""),
        (true, false) => format!("'{text}'"),
        (true, true) => format!("concat(\"{}\")", text.replace('"', "\", '\"', \"")),
    }
}

/// One step of an XPath. Tags outside HTML, or with a colon, match only by their local name.
pub fn xpath_step(tag: &str, is_html: bool, position: usize) -> String {
    if is_html && tag.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        format!("{tag}[{position}]")
    } else {
        // A tag that holds a quote matches nothing here, and the selector is dropped when it is checked.
        format!("*[local-name()='{tag}'][{position}]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_throw_in_css_are_escaped() {
        let escaped = ["1a", ":r1:", "md:flex", "w-1/2", "-1", "-", "é"].map(css_identifier);
        assert_eq!(escaped, ["\\31 a", "\\:r1\\:", "md\\:flex", "w-1\\/2", "-\\31 ", "\\-", "é"]);
        assert_eq!(css_attribute("name", "a\"b\\\n"), "[name=\"a\\\"b\\\\\\a \"]");
    }
}
