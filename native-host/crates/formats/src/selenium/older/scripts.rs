//! Converts the older tools' JavaScript, which reads variables in ways of its own.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use surefoot_core::flow::{is_variable_name, reference, rewrite_script};

use super::patterns::js_string;
use crate::selenium::source::Dialect;
use crate::selenium::walk::Walk;

const STORED: &str = r#"storedVars(?:\[\s*['"](?<key>[^'"]+)['"]\s*\]|\.(?<field>\w+))"#;
const LITERAL: &str = r#"(?<literal>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`)"#;

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| regex(&format!(r"{STORED}|{LITERAL}|\$\{{(?<variable>[^{{}}]+)\}}|(?<word>\.?\w+)")));
static WRITE: LazyLock<Regex> = LazyLock::new(|| {
    regex(&format!(
        r"(\+\+|--|delete )\s*storedVars|{STORED}(\[[^\]]*\]|\.\w+)*\s*(\+\+|--|[-+*/%]?=[^=]|\.(push|pop|shift|unshift|splice)\()"
    ))
});
static WINDOW: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\b(selenium|this)\.(browserbot|page\(\))\.get(Current|User)Window\(\)"));
static SELENIUM: LazyLock<Regex> = LazyLock::new(|| regex(r"\bselenium\.\w+\(|\bbrowserbot\b|\bthis\.page\(\)"));
static STATEMENTS: LazyLock<Regex> =
    LazyLock::new(|| regex(r"[;\n]|//|^(\{|(var|let|const|if|for|while|do|try|switch|function|throw)\b)"));

pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// Code with its variables converted.
struct Converted {
    code: String,
    /// The variables that the code names as if they were JavaScript's own.
    bare: BTreeSet<String>,
    /// The variables that it reads from `storedVars`.
    stored: BTreeSet<String>,
}

impl Walk<'_> {
    /// Converts the code of `runScript` or `executeScript`.
    pub(super) fn function_body(&mut self, written: &str) -> Result<String, String> {
        Ok(self.convert_code(written.trim(), self.names.dialect != Dialect::UiVision, false)?.code)
    }

    /// Converts code whose value is that of its last statement, as with `eval`, to an expression. `pastes` says that
    /// the tool writes a variable's text into the code, so that "1" is a number there.
    pub fn expression(&mut self, written: &str, pastes: bool) -> Result<String, String> {
        let written = written.trim().trim_end_matches([';', ' ']);
        if written.is_empty() {
            return Err("it has no JavaScript to evaluate. Give it some.".to_owned());
        }
        let without_texts =
            TOKEN.replace_all(written, |it: &Captures| it.name("word").map_or("0", |word| word.as_str()).to_owned());
        let needs_eval = STATEMENTS.is_match(&without_texts);
        let Converted { code, bare, stored } = self.convert_code(written, pastes, needs_eval)?;
        let code = if needs_eval { format!("eval({})", js_string(&code)) } else { code };
        let mut bound: Vec<_> = bare.iter().map(|name| (name.as_str(), reference(name))).collect();
        if !stored.is_empty() {
            let fields: Vec<_> =
                stored.iter().map(|name| format!("{}: {}", js_string(name), reference(name))).collect();
            bound.push(("storedVars", format!("{{ {} }}", fields.join(", "))));
        }
        let (names, values): (Vec<_>, Vec<_>) = bound.into_iter().unzip();
        Ok(if names.is_empty() { code } else { format!("(({}) => ({code}))({})", names.join(", "), values.join(", ")) })
    }

    /// Code that goes into a string for `eval` cannot hold a flow's variables, so it reads them from `storedVars`.
    fn convert_code(&mut self, written: &str, pastes: bool, is_for_eval: bool) -> Result<Converted, String> {
        let written = WINDOW.replace_all(written, "window");
        if SELENIUM.is_match(&written) {
            return Err("its script uses Selenium's own objects. Use `window` and `document` instead.".to_owned());
        }
        if WRITE.is_match(&written) {
            return Err("its script changes `storedVars`. Store the new value with `storeEval` instead.".to_owned());
        }
        let (mut bare, mut stored, mut is_dynamic) = (BTreeSet::new(), BTreeSet::new(), false);
        let binds_names = self.names.dialect == Dialect::Katalon;
        let code = TOKEN.replace_all(&written, |token: &Captures| {
            let (whole, part) = (token[0].to_owned(), |name| token.name(name).map(|it| it.as_str()));
            if let Some(word) = part("word") {
                is_dynamic |= word == "storedVars";
                bare.extend(
                    (binds_names && self.names.is_stored(word) && !word.starts_with(char::is_numeric))
                        .then(|| whole.clone()),
                );
                return whole;
            }
            let mut value = |name: &str| {
                let name =
                    (self.names.known(name).is_some() || is_variable_name(name)).then(|| self.names.read(name))?;
                stored.extend(is_for_eval.then(|| name.clone()));
                Some(if is_for_eval { format!("storedVars[{}]", js_string(&name)) } else { reference(&name) })
            };
            match (part("key").or(part("field")), part("variable")) {
                (Some(name), _) => value(name).unwrap_or_else(|| "undefined".to_owned()),
                // Parsing gives the number or truth that the pasted text would be, and never runs it.
                (_, Some(name)) if pastes => value(name).map_or(whole, |it| format!("JSON.parse({it})")),
                (_, Some(name)) => value(name).unwrap_or(whole),
                _ => {
                    let quote = &whole[..1];
                    let joined = rewrite_script(&whole, |name| Some(format!("{quote} + {} + {quote}", value(name)?)));
                    if joined == whole { joined } else { format!("({joined})") }
                }
            }
        });
        if is_dynamic {
            return Err("its script does not name the variable that it reads. Write storedVars['name'].".to_owned());
        }
        Ok(Converted { code: code.into_owned(), bare, stored })
    }
}
