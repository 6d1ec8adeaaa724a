//! Rewrites the locators that only the older tools have as those of a `.side` project.

use std::sync::LazyLock;

use regex_lite::Regex;
use surefoot_core::escape::xpath_text;
use surefoot_core::words::fold;

use super::patterns::Pattern;
use super::scripts::regex;
use crate::selenium::source::Dialect;

static IMAGE: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)^[^=/]+\.png([@#].*)?$|^#elementFromPoint"));
static SIZZLE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r":(contains|eq|nth|gt|lt)\(|:(first|last|even|odd|visible|hidden|input|selected)($|[\s:>.,])")
});
static CONTAINS: LazyLock<Regex> = LazyLock::new(|| regex(r#"^(\w+):contains\(['"]?([^'"()]+)['"]?\)$"#));
/// One part of a DOM path: `.name`, `['name']`, `[2]` or `('argument')`.
static DOM_PART: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^(?:\.(\w+)|[\[(]\s*(?:'([^']*)'|"([^"]*)"|(\d+))\s*[\])])"#));

pub fn locator(written: &str, dialect: Dialect) -> Result<String, String> {
    let (kind, rest) = written.split_once('=').unwrap_or(("", written));
    let start = written.split('=').next().unwrap_or_default();
    let is_bare_with_a_space =
        start.trim_end().contains(' ') && start.starts_with(char::is_alphanumeric) && !start.contains(['(', '[']);
    let xpath = match kind.to_lowercase().as_str() {
        _ if dialect == Dialect::UiVision && IMAGE.is_match(written) => {
            return Err("its target is an image or a point. Give a locator, such as id=save.".to_owned());
        }
        "dom" => return dom(rest),
        _ if written.starts_with("document.") => return dom(written),
        "link" | "linktext" => match rest.rsplit_once("@POS=").or(rest.rsplit_once("@pos=")) {
            Some((text, position)) => format!("({})[{position}]", link(&Pattern::parse(text, dialect, false))?),
            None => match Pattern::parse(rest, dialect, false) {
                Pattern::Exact(text) => return Ok(format!("link=exact:{text}")),
                pattern => link(&pattern)?,
            },
        },
        "name" if dialect == Dialect::Selenese && rest.contains(' ') => filtered(rest)?,
        // An id has no spaces, so a bare locator with one is a name with a filter.
        _ if dialect == Dialect::Selenese && is_bare_with_a_space => filtered(written)?,
        "css" if SIZZLE.is_match(rest) => match CONTAINS.captures(rest) {
            Some(parts) => format!("//{}[contains(., {})]", &parts[1], xpath_text(&parts[2])),
            None => return Err("browsers do not know this locator's CSS, which is Sizzle's. Use an XPath.".to_owned()),
        },
        _ => return Ok(written.to_owned()),
    };
    Ok(format!("xpath={xpath}"))
}

pub fn option(written: &str) -> Result<String, String> {
    let known = written.trim().split_once('=').filter(|(kind, _)| ["label", "value", "id", "index"].contains(kind));
    let (kind, text) = known.unwrap_or(("label", written));
    match Pattern::parse(text, Dialect::Selenese, false) {
        // The IDE records some plain labels as regular expressions, which the project's conversion recognises.
        Pattern::Regex { source, ignores_case: false } if kind == "label" => Ok(format!("label=regexp:{source}")),
        Pattern::Exact(text) => Ok(format!("{kind}={text}")),
        Pattern::Glob(text) if !text.contains('*') => Ok(format!("{kind}={text}")),
        _ => {
            Err("an option cannot be chosen by a pattern. Give its label or value, after `exact:` if it has a `*`."
                .into())
        }
    }
}

fn link(pattern: &Pattern) -> Result<String, String> {
    let mut rest = "normalize-space(.)".to_owned();
    let glob = match pattern {
        Pattern::Glob(glob) if glob.contains('*') => glob,
        Pattern::Exact(text) | Pattern::Glob(text) => return Ok(format!("//a[{rest}={}]", xpath_text(&fold(text)))),
        Pattern::Regex { .. } => {
            return Err("a link cannot be found by a regular expression. Use * instead.".to_owned());
        }
    };
    let (last, mut conditions) = (glob.matches('*').count(), String::new());
    for (index, piece) in glob.split('*').enumerate().filter(|(_, piece)| !piece.is_empty()) {
        let piece = xpath_text(piece);
        conditions += &match index {
            0 => format!("[starts-with({rest}, {piece})]"),
            _ if index < last => format!("[contains({rest}, {piece})]"),
            _ => format!("[substring({rest}, string-length({rest}) - string-length({piece}) + 1)={piece}]"),
        };
        rest = format!("substring-after({rest}, {piece})");
    }
    Ok(format!("//a{conditions}"))
}

/// Converts a name with filters, such as `size value=large` or `size index=2`. A bare filter is a value.
fn filtered(written: &str) -> Result<String, String> {
    let mut words = written.split_whitespace();
    let named = format!("//*[@name={}]", xpath_text(words.next().unwrap_or_default()));
    words.try_fold(named, |xpath, filter| match filter.split_once('=').unwrap_or(("value", filter)) {
        ("value", value) => Ok(format!("{xpath}[@value={}]", xpath_text(value))),
        ("index", index) if index.parse::<u32>().is_ok() => Ok(nth(&xpath, index)),
        _ => Err(format!("\"{filter}\" is no filter for a name. Use value= or index=.")),
    })
}

/// `index` counts from 0, and XPath from 1.
fn nth(xpath: &str, index: &str) -> String {
    format!("({xpath})[{}]", index.parse::<u32>().map_or(0, |index| u64::from(index) + 1))
}

/// Converts the JavaScript paths that the IDE recorded, such as `document.forms[0].elements[2]`.
fn dom(written: &str) -> Result<String, String> {
    const FIELDS: &str = "//*[self::input[not(@type='image')] or self::select or self::textarea or self::button \
        or self::fieldset or self::output or self::object]";
    let refused = || "this `dom=` locator is a script, not a plain path. Use css= or xpath=.".to_owned();
    let mut rest = written.trim().trim_start_matches("window.").strip_prefix("document").ok_or_else(refused)?;
    let mut parts = Vec::new();
    while let Some(part) = DOM_PART.captures(rest) {
        parts.extend(part.iter().skip(1).flatten().map(|it| (it.as_str(), part.get(4).is_some())));
        rest = &rest[part[0].len()..];
    }
    let pick = |all: &str, (key, is_index): (&str, bool)| match is_index {
        true => nth(all, key),
        false => format!("{all}[@name={0} or @id={0}]", xpath_text(key)),
    };
    let (form, fields) = match parts[..] {
        _ if !rest.trim_end_matches(';').is_empty() => return Err(refused()),
        [("getElementById", _), (id, _)] => return Ok(format!("id={id}")),
        [("querySelector", _), (css, _)] => return Ok(format!("css={css}")),
        [("getElementsByName", _), (name, _), (index, true)] => {
            (nth(&format!("//*[@name={}]", xpath_text(name)), index), &[][..])
        }
        [("links", _), key] => (pick("//*[self::a or self::area][@href]", key), &[][..]),
        [("images", _), key] => (pick("//img", key), &[][..]),
        [("forms", _), key, ref fields @ ..] => (pick("//form", key), fields),
        [key @ (name, false), ref fields @ ..] if !is_a_property(name) => (pick("//form", key), fields),
        _ => return Err(refused()),
    };
    let all = format!("{form}{FIELDS}");
    Ok(match fields.strip_prefix(&[("elements", false)]).unwrap_or(fields) {
        [] => format!("xpath={form}"),
        [(name, _), ..] if is_a_property(name) => return Err(refused()),
        [key] => format!("xpath={}", pick(&all, *key)),
        [key, (index, true)] => format!("xpath={}", nth(&pick(&all, *key), index)),
        _ => return Err(refused()),
    })
}

/// Whether this is one of the DOM's own properties, and so not the name of a form or a field.
fn is_a_property(name: &str) -> bool {
    ["body", "head", "all", "anchors", "frames", "children"].contains(&name)
        || ["getElement", "querySelector"].iter().any(|it| name.starts_with(it))
        || ["Element", "Child", "Node", "Nodes", "Sibling"].iter().any(|it| name.ends_with(it))
}
