//! Text in steps: variables and secrets.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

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

/// Makes text stand for itself where variables are filled in.
pub fn escape_variables(text: &str) -> String {
    text.replace("${", "${$}{")
}

/// Replaces each `${name}` with its value, and `${$}` with a dollar sign.
/// Fails with the name of a variable that has no value.
pub fn fill_variables(text: &str, variables: &BTreeMap<String, String>) -> Result<String, String> {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        filled += before;
        filled += match variables.get(name) {
            Some(value) => value,
            None if name == "$" => "$",
            None => return Err(name.to_owned()),
        };
        rest = after;
    }
    Ok(filled + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_filled_once() {
        let variables = BTreeMap::from([("a".to_owned(), "${b}".to_owned())]);
        assert_eq!(fill_variables("$${a} and ${a", &variables).unwrap(), "$${b} and ${a");
        assert_eq!(fill_variables("${b}", &variables), Err("b".to_owned()));
    }

    #[test]
    fn escaped_text_stands_for_itself() {
        for text in ["${a}", "$${a}", "${$}", "${", "${${}}", "$", "{}"] {
            assert_eq!(fill_variables(&escape_variables(text), &BTreeMap::new()).unwrap(), text);
        }
    }
}
