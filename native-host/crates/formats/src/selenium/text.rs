//! Converts the text in a Selenium command: its escapes, its variables and its `${KEY_...}` codes.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_core::flow::{escape_variables, reference, rewrite_script, split_name};

use super::source::Dialect;

/// Maps Selenium's key names to DOM key names, where they differ by more than case and underscores.
const KEYS: &str = "ADD=+ BACK_SPACE=Backspace BKSP=Backspace CMD=Meta COMMAND=Meta CTRL=Control DECIMAL=. DEL=Delete \
    DIVIDE=/ DOWN=ArrowDown EQUALS== ESC=Escape INS=Insert LEFT=ArrowLeft MINUS=- MUL=* MULTIPLY=* NUM_DIVISION=/ \
    NUM_MINUS=- NUM_PERIOD=. NUM_PLUS=+ PGDN=PageDown PGUP=PageUp RETURN=Enter RIGHT=ArrowRight SEMICOLON=; SEP=, \
    SEPARATOR=, SUBTRACT=- UP=ArrowUp LEFT_CONTROL=Control LEFT_SHIFT=Shift LEFT_ALT=Alt";

/// A piece of keyboard input: plain text, or a key combination such as `Control+a`.
#[derive(Debug, PartialEq)]
pub enum Stroke {
    Text(String),
    Chord(String),
}

/// The variables that a test has stored or used so far.
#[derive(Default)]
pub struct VariableNames {
    pub dialect: Dialect,
    stored: BTreeSet<String>,
    /// Variables used before any command stores them, each with the literal `${name}` that Selenium leaves in its
    /// place.
    pub unstored: BTreeMap<String, String>,
    /// The `${env:NAME}` references that still need a step to set them, as pairs of variable name and secret name.
    pub from_environment: Vec<(String, String)>,
}

impl VariableNames {
    pub fn new(dialect: Dialect) -> VariableNames {
        VariableNames { dialect, ..VariableNames::default() }
    }

    /// UI.Vision ignores the case of a variable's name, and a flow does not.
    fn name(&self, written: &str) -> String {
        if self.dialect == Dialect::UiVision { plain_name(written).to_lowercase() } else { plain_name(written) }
    }

    fn unescape(&self, text: &str) -> String {
        match self.dialect {
            Dialect::Side => unescape(text),
            Dialect::UiVision => text.replace("\\n", "\n").replace("\\t", "\t"),
            Dialect::Selenese | Dialect::Katalon => text.to_owned(),
        }
    }

    /// Notes a variable that a command stores, and gives its name in the flow.
    pub fn store(&mut self, written: &str) -> Result<String, String> {
        let name = self.name(bare(written));
        if name.is_empty() {
            return Err("it names no variable. Give it one.".to_owned());
        }
        self.stored.insert(name.clone());
        Ok(name)
    }

    pub fn is_stored(&self, name: &str) -> bool {
        self.stored.contains(name)
    }

    /// Returns the flow's name for a variable that a command reads. It may include a path, as in `user.name`.
    pub fn read(&mut self, written: &str) -> String {
        let written = bare(written);
        self.known(written).unwrap_or_else(|| {
            let name = self.name(written);
            if let Some(secret) = written.strip_prefix("env:") {
                self.from_environment.push((name.clone(), plain_name(secret).replace('-', "_")));
                self.stored.insert(name.clone());
            } else {
                self.unstored.insert(name.clone(), escape_variables(&reference(written)));
            }
            name
        })
    }

    pub fn known(&self, written: &str) -> Option<String> {
        let (name, path) = split_name(written);
        let ways = [(self.name(written), ""), (self.name(name), path)];
        ways.into_iter().find(|(name, _)| self.stored.contains(name)).map(|(name, path)| name + path)
    }

    /// Converts a command's value as Selenium reads it: trimmed, with its escapes and variables interpreted.
    pub fn text(&mut self, written: &str) -> String {
        self.verbatim(&self.unescape(written.trim()))
    }

    /// Like `text`, but converts only the variables. For CSS and JSON, where backslashes have their own meaning.
    pub fn verbatim(&mut self, written: &str) -> String {
        rewrite_script(written, |name| match name {
            "nbsp" if !self.is_stored(name) => Some("\u{a0}".to_owned()),
            "space" if self.dialect != Dialect::Side && !self.is_stored(name) => Some(" ".to_owned()),
            "" | "$" => Some(escape_variables(&reference(name))),
            _ => Some(reference(&self.read(name))),
        })
    }

    /// Splits input into text and key presses. A modifier stays down until it is repeated, `KEY_NULL` or the end.
    pub fn strokes(&mut self, written: &str) -> Result<Vec<Stroke>, String> {
        let (mut strokes, mut held, written) = (Vec::new(), Vec::<String>::new(), self.unescape(written));
        let pieces = written.split("${KEY_").enumerate().map(|(index, piece)| match piece.split_once('}') {
            Some((key, rest)) if index > 0 => (Some(key), rest.to_owned()),
            _ => (None, [if index > 0 { "${KEY_" } else { "" }, piece].concat()),
        });
        for (key, text) in pieces {
            let chord = |held: &[String], key: &str| Stroke::Chord([held, &[key.to_owned()]].concat().join("+"));
            match key.map(key_name).transpose()? {
                Some(key) if key.is_empty() => held.clear(),
                Some(key) if held.contains(&key) => held.retain(|down| *down != key),
                Some(key) if ["Alt", "Control", "Meta", "Shift"].contains(&key.as_str()) => held.push(key),
                Some(key) => strokes.push(chord(&held, &key)),
                None => {}
            }
            match held.as_slice() {
                _ if text.is_empty() => {}
                [] => strokes.push(Stroke::Text(self.verbatim(&text))),
                _ if text.contains("${") => return Err("a variable cannot be typed with a key held down.".to_owned()),
                [shift] if shift == "Shift" => strokes.push(Stroke::Text(text.to_uppercase())),
                _ => strokes.extend(text.chars().map(|sign| chord(&held, &sign.to_string()))),
            }
        }
        Ok(strokes)
    }

    /// Converts a script, in which `${name}` stands for a value and not for text. Version 1 projects put variables
    /// inside quotes, so `'a ${b}'` becomes `('a ' + ${b} + '')`.
    pub fn script(&self, written: &str) -> String {
        let rename = |code: &str| rewrite_script(code, |name| self.known(name).map(|name| reference(&name)));
        let (mut script, written) = (String::new(), written.trim().replace("\\\\", "\\"));
        let mut rest = written.as_str();
        while let Some((code, literal, after)) = next_literal(rest) {
            let quote = &literal[..1];
            let join = |name: &str| self.known(name).map(|name| format!("{quote} + {} + {quote}", reference(&name)));
            let joined = rewrite_script(literal, join);
            script += &rename(&with_line_breaks(code));
            script += &if joined == literal { joined } else { format!("({joined})") };
            rest = after;
        }
        script + &rename(&with_line_breaks(rest))
    }
}

/// Strips `${` and `}` from a variable name. Version 1 projects wrote `${name}` where later ones write `name`.
pub fn bare(written: &str) -> &str {
    let written = written.trim();
    written.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).unwrap_or(written)
}

fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}

fn unescape(text: &str) -> String {
    let parts = text.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\r", "\r"));
    parts.collect::<Vec<_>>().join("\\")
}

/// Turns the IDE's `\n` escapes into line breaks, except inside what looks like a regular expression: after an odd
/// number of slashes on a line that does not end a statement.
fn with_line_breaks(code: &str) -> String {
    let mut pieces = code.split("\\n");
    let mut lines = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let line = lines.rsplit('\n').next().unwrap_or_default();
        let is_in_a_pattern = line.matches('/').count() % 2 == 1 && !line.trim_end().ends_with([';', '{', '}']);
        lines.extend([if is_in_a_pattern { "\\n" } else { "\n" }, piece]);
    }
    lines
}

/// Splits code into what precedes the next string literal, the literal with its quotes, and the rest.
fn next_literal(code: &str) -> Option<(&str, &str, &str)> {
    let start = code.find(['"', '\''])?;
    let (quote, mut is_escaped) = (code.as_bytes()[start], false);
    let length = code.as_bytes()[start + 1..].iter().position(|byte| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && *byte == b'\\';
        !was_escaped && *byte == quote
    })?;
    let end = start + length + 2;
    Some((&code[..start], &code[start..end], &code[end..]))
}

/// Returns the DOM key name for what follows `KEY_`, or an empty string for `KEY_NULL`.
fn key_name(name: &str) -> Result<String, String> {
    let listed = KEYS.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let digit = name.trim_start_matches("NUMPAD").trim_start_matches('N');
    let capitalise = |word: &str| word.chars().take(1).chain(word.to_lowercase().chars().skip(1)).collect::<String>();
    let key = match listed {
        Some(key) => key.to_owned(),
        None if name == "NULL" => return Ok(String::new()),
        None if digit.len() == 1 && digit != name => digit.to_owned(),
        None => name.split('_').map(capitalise).collect(),
    };
    match surefoot_base::keys::Chord::parse(&key) {
        Ok(_) if name.len() > 1 => Ok(key),
        _ => Err(format!("${{KEY_{name}}} is no key. Use one such as KEY_ENTER, KEY_TAB or KEY_DOWN.")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_text_are_told_apart() {
        let strokes =
            VariableNames::default().strokes(r"a\\n${KEY_CTRL}ab${KEY_NULL}${KEY_PAGE_UP}${KEY_SHIFT}c${KEY_N7}");
        let (text, chord) = (|it: &str| Stroke::Text(it.into()), |it: &str| Stroke::Chord(it.into()));
        let expected =
            [text(r"a\n"), chord("Control+a"), chord("Control+b"), chord("PageUp"), text("C"), chord("Shift+7")];
        assert_eq!(strokes.unwrap(), expected);
        assert!(VariableNames::default().strokes("${KEY_NOPE}").unwrap_err().contains("KEY_NOPE"));
    }

    #[test]
    fn a_script_keeps_its_own_text() {
        let mut names = VariableNames::default();
        names.store("my var").unwrap();
        for (written, expected) in [
            (r"a = ${my var};\nreturn `${b}`", "a = ${my_var};\nreturn `${b}`"),
            (r"return 'it\'s ${my var}'.length", r"return ('it\'s ' + ${my_var} + '').length"),
            (r#"return "a\nb".split(/x\n/)"#, r#"return "a\nb".split(/x\n/)"#),
        ] {
            assert_eq!(names.script(written), expected);
        }
    }
}
