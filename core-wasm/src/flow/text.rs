//! Text in steps: variables and secrets.

use std::fmt;

use serde::{Deserialize, Serialize};

/// In bytes: the most that a text may come to once its variables are filled in.
pub const LONGEST_TEXT: usize = 1 << 20;
const SECRET_PREFIX: &str = "$secret.";

/// What goes into a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, deny_unknown_fields, expecting = "expected text in quotes, or {\"secret\": \"NAME\"}")]
pub enum Input {
    /// Text, which may hold `${variables}`.
    Text(String),
    /// A value that is supplied at run time and never stored.
    Secret { secret: String },
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Input::Text(text) => write!(f, "\"{text}\""),
            Input::Secret { secret } => write!(f, "the secret {secret}"),
        }
    }
}

/// Escapes text, so that nothing in it is taken for a variable.
pub fn escape_variables(text: &str) -> String {
    text.replace("${", "${$}{")
}

/// A variable, and the path to a part of it.
pub fn split_name(name: &str) -> (&str, &str) {
    name.split_at(name.find(['.', '[']).unwrap_or(name.len()))
}

/// Returns the text that refers to a variable.
pub fn reference(name: &str) -> String {
    format!("${{{name}}}")
}

/// How the address of a `navigate` step refers to a secret.
pub fn secret_reference(name: &str) -> String {
    reference(&format!("{SECRET_PREFIX}{name}"))
}

/// The secret that a reference stands for, given what is between its braces.
pub fn secret_in(reference: &str) -> Option<&str> {
    reference.strip_prefix(SECRET_PREFIX)
}

pub fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}

/// Replaces each `${name}` with what `value_of` gives for the name, and `${$}` with a dollar sign.
/// Once the values come to more than `LONGEST_TEXT` it fills in no more, so the caller must refuse such a result.
pub fn fill_variables<E>(text: &str, mut value_of: impl FnMut(&str) -> Result<String, E>) -> Result<String, E> {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
        && filled.len() <= LONGEST_TEXT + text.len()
    {
        filled += before;
        filled += &if name == "$" { name.to_owned() } else { value_of(name)? };
        rest = after;
    }
    Ok(filled + rest)
}

/// Replaces each `${name}` in a script for which `code_for` returns code. The others may be JavaScript's own, and stay.
pub fn rewrite_script(script: &str, mut code_for: impl FnMut(&str) -> Option<String>) -> String {
    let mut pieces = script.split("${");
    let mut rewritten = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('}').and_then(|(name, rest)| Some((code_for(name)?, rest))) {
            Some((code, rest)) => rewritten.extend([code.as_str(), rest]),
            None => rewritten.extend(["${", piece]),
        }
    }
    rewritten
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_filled_once() {
        let value_of = |name: &str| if name == "a" { Ok("${b}".to_owned()) } else { Err(name.to_owned()) };
        assert_eq!(fill_variables("$${a} and ${a", value_of).unwrap(), "$${b} and ${a");
        assert_eq!(fill_variables("${b}", value_of), Err("b".to_owned()));
    }

    #[test]
    fn escaped_text_stands_for_itself() {
        for text in ["${a}", "$${a}", "${$}", "${", "${${}}", "$", "{}"] {
            assert_eq!(fill_variables(&escape_variables(text), |_| Err(())).unwrap(), text);
        }
    }
}
