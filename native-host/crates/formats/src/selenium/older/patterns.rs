//! Converts the patterns that the older tools compare texts with.

use serde_json::Value;
use surefoot_core::flow::reference;

use crate::selenium::facts::{Fact, Subject};
use crate::selenium::source::Dialect;
use crate::selenium::text::bare;
use crate::selenium::walk::Walk;

/// Each holds its text as it is written in the command.
pub enum Pattern {
    Exact(String),
    /// `*` stands for any text and, except in UI.Vision, `?` for any character.
    Glob(String),
    Regex {
        source: String,
        ignores_case: bool,
    },
}

impl Pattern {
    /// A `?` that ends a word is taken for itself, which only makes a check stricter, unless it is `negated`.
    pub fn parse(written: &str, dialect: Dialect, negated: bool) -> Pattern {
        let written = written.trim();
        let (kind, rest) = written.split_once(':').filter(|_| dialect != Dialect::UiVision).unwrap_or_default();
        let glob = match kind {
            "exact" => return Pattern::Exact(rest.to_owned()),
            "regexp" | "regex" | "regexpi" | "regexi" => {
                return Pattern::Regex { source: rest.to_owned(), ignores_case: kind.ends_with('i') };
            }
            "glob" => rest,
            _ => written,
        };
        let is_a_word = |word: &str| word != "?" && !word.strip_suffix('?').unwrap_or(word).contains('?');
        let is_asking = !negated && kind != "glob" && glob.split(' ').all(is_a_word);
        let is_wild = glob.contains('*') || (glob.contains('?') && dialect != Dialect::UiVision && !is_asking);
        if is_wild { Pattern::Glob(glob.to_owned()) } else { Pattern::Exact(glob.to_owned()) }
    }

    /// The text to compare with, and whether it need only be contained, if the pattern says no more than that.
    pub fn as_text(&self) -> Option<(&str, bool)> {
        match self {
            Pattern::Exact(text) => Some((text, false)),
            Pattern::Glob(glob) => {
                let inner = glob.strip_prefix('*')?.strip_suffix('*')?;
                // A flow's check trims its text, and would then match inside a word.
                (!inner.is_empty() && !inner.contains(['*', '?']) && inner.trim() == inner).then_some((inner, true))
            }
            Pattern::Regex { .. } => None,
        }
    }
}

impl Walk<'_> {
    pub(super) fn pattern(&mut self, written: &str, negated: bool) -> Pattern {
        // Selenese fills in variables first, so one may hold the pattern.
        let variable = self.names.known(bare(written)).filter(|_| written.trim().starts_with("${"));
        match variable.map(|name| self.facts.peek(&Subject::Variable(name))) {
            Some(Fact::Text(text)) if ["regex", "glob:", "exact:", "*"].iter().any(|it| text.starts_with(it)) => {
                Pattern::parse(&text, self.names.dialect, negated)
            }
            _ => Pattern::parse(written, self.names.dialect, negated),
        }
    }

    /// The text of a pattern for something that a flow can only compare exactly. Here `?` stands for itself.
    pub(super) fn literal(&mut self, written: &str) -> Option<String> {
        match self.pattern(written, false) {
            Pattern::Exact(text) => Some(text),
            Pattern::Glob(text) if !text.contains('*') => Some(text),
            _ => None,
        }
    }

    /// Returns JavaScript that says whether `actual` matches. Unless `is_whole`, a part of it may match.
    pub(super) fn js_match(&mut self, pattern: &Pattern, actual: &str, is_whole: bool) -> String {
        match pattern {
            Pattern::Exact(text) if is_whole => format!("String({actual}) === {}", js_text(&self.names.text(text))),
            Pattern::Exact(text) => format!("{actual}.includes({})", js_text(&self.names.text(text))),
            Pattern::Regex { source, ignores_case } => {
                let flags = if *ignores_case { ", \"i\"" } else { "" };
                format!("new RegExp({}{flags}).test({actual})", js_text(&self.names.verbatim(source)))
            }
            Pattern::Glob(glob) => {
                let any_one = if self.names.dialect == Dialect::UiVision { r"\?" } else { "." };
                let as_regex = |text: &str| {
                    let escaped = regex_lite::escape(text).replace(r"\*", ".*").replace(r"\?", any_one);
                    escaped.replace([' ', '\n'], r"\s+")
                };
                let escaped = |name: &str| format!(r#"String({}).replace(/\W/g, "\\$&")"#, reference(name));
                let source = concatenation(&self.names.text(glob), as_regex, escaped);
                let source = if is_whole { format!("\"^\" + {source} + \"$\"") } else { source };
                format!("new RegExp({source}, \"s\").test({actual})")
            }
        }
    }
}

/// Turns a flow's text into a JavaScript expression for it. Variables stay values, and never become code.
pub fn js_text(text: &str) -> String {
    concatenation(text, str::to_owned, |name| format!("String({})", reference(name)))
}

fn concatenation(text: &str, literal: impl Fn(&str) -> String, variable: impl Fn(&str) -> String) -> String {
    let (mut parts, mut pending, mut rest) = (Vec::new(), String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        pending += before;
        if name == "$" {
            pending.push('$');
        } else {
            parts.extend((!pending.is_empty()).then(|| js_string(&literal(&pending))));
            parts.push(variable(name));
            pending.clear();
        }
        rest = after;
    }
    pending += rest;
    parts.extend((!pending.is_empty() || parts.is_empty()).then(|| js_string(&literal(&pending))));
    parts.join(" + ")
}

/// Quotes text for a flow's script, in which `${` would start a variable even inside quotes.
pub fn js_string(text: &str) -> String {
    Value::from(text).to_string().replace("${", "$\\u007b")
}
