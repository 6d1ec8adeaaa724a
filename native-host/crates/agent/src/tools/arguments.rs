//! Validates a tool call's arguments against the tool's parameters. Numbers and booleans are also accepted as strings,
//! because models often write them that way.

use serde_json::{Map, Value, json};
use surefoot_core::geometry::Point;

use super::fault::Fault;
use super::registry::{Kind, Parameter};

const LONGEST_TEXT: usize = 10_000;

#[derive(Default)]
pub struct Arguments(Map<String, Value>);

impl Arguments {
    pub fn read(parameters: &[Parameter], given: &Map<String, Value>) -> Result<Arguments, Fault> {
        let mut read = Map::new();
        for (name, value) in given {
            let Some(parameter) = parameters.iter().find(|it| it.name == name) else {
                let names: Vec<&str> = parameters.iter().map(|it| it.name).collect();
                return Err(Fault::bad_arguments(format!(
                    "It has no argument {name:?}. It takes: {}.",
                    names.join(", ")
                )));
            };
            // Models send null or "" for optional arguments that they do not mean to use.
            if !value.is_null() && (value != "" || parameter.is_required || name == "value") {
                let wrong = |wanted: String| Fault::bad_arguments(format!("`{name}` must be {wanted}."));
                read.insert(name.clone(), convert(parameter.kind, value).map_err(wrong)?);
            }
        }
        match parameters.iter().find(|it| it.is_required && !read.contains_key(it.name)) {
            Some(missing) => Err(Fault::bad_arguments(format!("It needs `{}`. {}", missing.name, missing.description))),
            None => Ok(Arguments(read)),
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// Returns a required text argument, which `read` has already checked to be present.
    pub fn given(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_f64()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn point(&self, x: &str, y: &str) -> Result<Option<Point>, Fault> {
        match (self.number(x), self.number(y)) {
            (Some(x), Some(y)) => Ok(Some(Point { x, y })),
            (None, None) => Ok(None),
            _ => Err(Fault::bad_arguments(format!("A point needs both `{x}` and `{y}`."))),
        }
    }
}

/// Converts a value to the parameter's type. The error describes the expected type, such as "true or false".
fn convert(kind: Kind, value: &Value) -> Result<Value, String> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
        }
        other => other.to_string(),
    };
    let word = text.trim().to_lowercase();
    match kind {
        Kind::Text if value.is_object() || text.chars().count() > LONGEST_TEXT => {
            Err(format!("text of up to {LONGEST_TEXT} characters"))
        }
        Kind::Text => Ok(text.into()),
        Kind::Number => {
            let number = word.trim_matches(['[', ']', '#']).parse::<f64>().ok();
            number.filter(|number| (0.0..1e9).contains(number)).map(Value::from).ok_or("a number from 0".to_owned())
        }
        Kind::Flag => word.parse::<bool>().map(Value::from).map_err(|_| "true or false".to_owned()),
        Kind::OneOf(choices) if choices.contains(&word.as_str()) => Ok(json!(word)),
        Kind::OneOf(choices) => Err(format!("one of {}", choices.join(", "))),
    }
}

#[cfg(test)]
mod tests {
    use super::super::registry;
    use super::*;

    fn read(tool: &str, given: Value) -> Result<Arguments, Fault> {
        Arguments::read(&registry::find(tool)?.parameters(), given.as_object().unwrap())
    }

    #[test]
    fn numbers_and_flags_may_come_as_text() {
        let given = json!({ "target": "[5]", "text": 42, "clear": "False", "selector": "", "x": null });
        let read = read("type_text", given).unwrap();
        assert_eq!((read.number("target"), read.given("text"), read.flag("clear")), (Some(5.0), "42", Some(false)));
        assert_eq!(read.text("selector"), None);
    }

    #[test]
    fn a_wrong_call_is_told_what_is_wrong() {
        for (tool, given, said) in [
            ("clik", json!({}), "Did you mean click?"),
            ("click", json!({ "index": 1 }), "It takes: target,"),
            ("click", json!({ "target": "NaN" }), "a number"),
            ("scroll", json!({ "direction": "in" }), "one of down,"),
            ("navigate", json!({}), "needs `url`"),
        ] {
            let fault = read(tool, given).err().unwrap();
            assert!(fault.message.contains(said), "{fault:?}");
        }
    }
}
