//! Selenese derives its `assert…`, `verify…`, `waitFor…` and `store…` commands from accessors, each of which reads
//! one thing. This gives the JavaScript that reads the same.

use super::patterns::js_text;
use crate::selenium::walk::Walk;

const FOLDED: &str = r#".innerText.replace(/[^\S\n]+/g, " ").trim()"#;

/// The accessors of an element, which stands in for `IT`. Like Selenese, they fail if it is missing.
const OF_AN_ELEMENT: [(&str, &str); 17] = [
    ("value", r#"((it) => /^(checkbox|radio)$/.test(it.type) ? (it.checked ? "on" : "off") : it.value.trim())(IT)"#),
    ("selectedlabel", "IT.selectedOptions[0].text"),
    ("selectedvalue", "IT.selectedOptions[0].value"),
    ("selectedid", "IT.selectedOptions[0].id"),
    ("selectedindex", "IT.selectedOptions[0].index"),
    ("selectedlabels", "[...IT.selectedOptions].map((it) => it.text)"),
    ("selectedvalues", "[...IT.selectedOptions].map((it) => it.value)"),
    ("selectedids", "[...IT.selectedOptions].map((it) => it.id)"),
    ("selectedindexes", "[...IT.selectedOptions].map((it) => it.index)"),
    ("selectoptions", "[...IT.options].map((it) => it.text)"),
    ("elementwidth", "IT.offsetWidth"),
    ("elementheight", "IT.offsetHeight"),
    ("somethingselected", "IT.selectedOptions.length > 0"),
    ("checked", "IT.checked"),
    ("editable", "((it) => !it.disabled && !it.readOnly)(IT)"),
    ("visible", "IT.checkVisibility({ visibilityProperty: true })"),
    ("elementpresent", "IT !== null"),
];

/// Whether the accessor says yes or no, and so takes no pattern.
pub fn is_a_truth(name: &str) -> bool {
    name.ends_with("present") || ["somethingselected", "checked", "editable", "visible", "condition"].contains(&name)
}

/// Whether the accessor takes no argument, so that its pattern or variable is the command's target.
pub fn takes_nothing(name: &str) -> bool {
    ["title", "location", "bodytext", "htmlsource", "cookie"].contains(&name)
}

/// The locator of what `xpathcount` or `csscount` counts, whose prefix is optional.
pub fn counted(name: &str, written: &str) -> String {
    let prefix = if name == "csscount" { "css=" } else { "xpath=" };
    format!("{prefix}{}", written.trim().trim_start_matches(prefix))
}

impl Walk<'_> {
    /// Returns `None` for an unknown accessor.
    pub(super) fn js_accessor(&mut self, name: &str, argument: &str, negated: bool) -> Result<Option<String>, String> {
        Ok(Some(match name {
            "title" => "document.title".to_owned(),
            "location" => "location.href".to_owned(),
            "bodytext" => format!("document.body{FOLDED}"),
            "htmlsource" => "document.documentElement.innerHTML".to_owned(),
            "cookie" => "document.cookie".to_owned(),
            "cookiebyname" | "cookiepresent" => {
                let start = js_text(&self.names.text(&format!("{}=", argument.trim())));
                let cookie = format!("document.cookie.split(\"; \").find((it) => it.startsWith({start}))");
                match name {
                    "cookiepresent" => format!("{cookie} !== undefined"),
                    _ => format!("decodeURIComponent({cookie}.replace(/.*?=/, \"\"))"),
                }
            }
            "eval" | "condition" => self.expression(argument, true)?,
            "expression" => js_text(&self.names.text(argument)),
            "textpresent" => {
                let pattern = self.pattern(argument, negated);
                self.js_match(&pattern, &format!("document.body{FOLDED}"), false)
            }
            "text" => self.js_element(argument)? + FOLDED,
            "attribute" => {
                let parts = argument.trim().rsplit_once('@').filter(|(_, name)| !name.contains([']', '=']));
                let (locator, name) = parts.ok_or("it names no attribute. Write it as id=save@title.")?;
                let name = js_text(&self.names.text(name));
                format!("{}.getAttributeNode({name}).value", self.js_element(locator.trim_end_matches('/'))?)
            }
            "table" => {
                let [column, row, table] = argument.trim().rsplitn(3, '.').collect::<Vec<_>>()[..] else {
                    return Err("it names no cell. Write it as id=orders.1.2, with the row first.".to_owned());
                };
                let [row, column] = [row, column].map(|index| js_text(&self.names.text(index)));
                format!("{}.rows[{row}].cells[{column}]{FOLDED}", self.js_element(table)?)
            }
            "csscount" | "xpathcount" => {
                let query = counted(name, argument);
                let query = js_text(&self.names.verbatim(query.split_once('=').unwrap_or_default().1));
                match name {
                    "csscount" => format!("document.querySelectorAll({query}).length"),
                    _ => format!(
                        "document.evaluate({query}, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE).snapshotLength"
                    ),
                }
            }
            _ => match OF_AN_ELEMENT.iter().find(|(known, _)| *known == name) {
                Some((_, code)) => code.replace("IT", &self.js_element(argument)?),
                None => return Ok(None),
            },
        }))
    }

    /// Returns JavaScript for the first element that the locator matches, or null.
    pub(super) fn js_element(&mut self, locator: &str) -> Result<String, String> {
        let selectors = self.locate(locator)?.selectors;
        let by_css = |css: &String| format!("document.querySelector({})", js_text(css));
        let by_xpath = |xpath: &String| {
            format!(
                "document.evaluate({}, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue",
                js_text(xpath)
            )
        };
        let ways: Vec<_> =
            selectors.iter().filter_map(|it| it.css.as_ref().map(by_css).or(it.xpath.as_ref().map(by_xpath))).collect();
        Ok(if let [only] = &ways[..] { only.clone() } else { format!("({})", ways.join(" ?? ")) })
    }
}
