//! Converts Selenium's locators for elements and for list options. Their text may contain variables.

use surefoot_core::escape::{css_attribute, css_identifier, xpath_text};
use surefoot_core::flow::SelectOption;
use surefoot_core::selector::Selector;
use surefoot_core::words::fold;

/// Returns the selectors that are equivalent to a locator, best first.
pub fn selectors(locator: &str) -> Result<Vec<Selector>, String> {
    let xpath = |xpath: String| Selector { xpath: Some(xpath), ..Selector::default() };
    let is_a_word = |kind: &str| kind.chars().all(|c| c.is_ascii_alphabetic());
    let (kind, rest) = match locator.split_once('=') {
        Some((kind, rest)) if is_a_word(kind) => (kind, rest),
        _ if locator.starts_with(['/', '(']) || locator.starts_with("./") => ("xpath", locator),
        _ => ("identifier", locator),
    };
    let text = fold(rest);
    Ok(match kind.to_lowercase().as_str() {
        _ if text.is_empty() => return Err("its locator is empty. Give one, such as id=save.".to_owned()),
        "id" => vec![by_id(rest)],
        "name" => vec![Selector::css(css_attribute("name", rest))],
        "identifier" => vec![by_id(rest), Selector::css(css_attribute("name", rest))],
        "css" => vec![Selector::css(rest)],
        "xpath" => vec![xpath(rest.to_owned())],
        "link" | "linktext" => {
            let text = text.strip_prefix("exact:").unwrap_or(&text);
            let link = Selector { role: Some("link".to_owned()), name: Some(text.to_owned()), ..Selector::default() };
            let (own, wanted) = as_shown(text);
            vec![link, xpath(format!("//a[{own}={wanted}]"))]
        }
        "partiallinktext" => {
            let (own, wanted) = as_shown(&text);
            let exact = format!("//a[contains(normalize-space(.), {})]", xpath_text(&text));
            let mut ways = vec![xpath(exact), xpath(format!("//a[contains({own}, {wanted})]"))];
            ways.dedup();
            ways
        }
        _ => {
            let kinds = "id, name, css, xpath, linkText or partialLinkText";
            return Err(format!("`{kind}=` is no kind of locator that Selenium IDE has. Use {kinds}."));
        }
    })
}

fn by_id(id: &str) -> Selector {
    Selector::css(if css_identifier(id) == id { format!("#{id}") } else { css_attribute("id", id) })
}

/// Returns both sides of an XPath comparison with a link's text. Selenium sees text after CSS `text-transform` and
/// XPath does not, so text that may have been capitalised by CSS is compared in upper case.
fn as_shown(text: &str) -> (String, String) {
    let may_be_styled = text.split(' ').all(|word| !word.starts_with(char::is_lowercase)) && !text.contains("${");
    let pairs = text.chars().flat_map(char::to_uppercase).filter_map(|upper| {
        let lower = upper.to_lowercase().next().filter(|lower| *lower != upper && may_be_styled)?;
        Some((lower, upper))
    });
    let (lower, upper): (String, String) = pairs.collect::<std::collections::BTreeSet<_>>().into_iter().unzip();
    if lower.is_empty() {
        return ("normalize-space(.)".to_owned(), xpath_text(text));
    }
    (format!("translate(normalize-space(.), '{lower}', '{upper}')"), xpath_text(&text.to_uppercase()))
}

pub fn option(locator: &str) -> Result<SelectOption, String> {
    let mut option = SelectOption::default();
    match locator.split_once('=') {
        Some(("value", value)) => option.value = Some(value.to_owned()),
        Some(("id", id)) => option.id = Some(id.to_owned()),
        Some(("index", index)) => {
            let problem = "an option's index must be a plain number. Choose the option by its label or value.";
            option.index = Some(index.trim().parse().map_err(|_| problem)?)
        }
        Some(("label", text)) => option.label = Some(label(text)?),
        _ => option.label = Some(label(locator)?),
    }
    Ok(option)
}

/// Returns an option's plain label. The IDE records a label with no-break spaces as a `regexp:` with `\s` for each.
fn label(text: &str) -> Result<String, String> {
    let Some(pattern) = text.strip_prefix("regexp:") else {
        return Ok(fold(text.strip_prefix("exact:").unwrap_or(text)));
    };
    let (mut label, spaced) = (String::new(), pattern.replace("\\s+", " ").replace("\\s", " "));
    let mut signs = spaced.chars();
    while let Some(sign) = signs.next() {
        match (sign, signs.clone().next()) {
            ('\\', Some(escaped)) if !escaped.is_alphanumeric() => label.extend(signs.next()),
            _ if "\\[]()*+?|^$".contains(sign) => {
                return Err("an option cannot be chosen by a pattern. Give its label or value.".to_owned());
            }
            _ => label.push(sign),
        }
    }
    Ok(fold(&label))
}
