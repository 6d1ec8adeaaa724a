//! Holds a run's variables. Each is evaluated when it is first used, and then keeps its value.

use std::collections::BTreeMap;

use jiff::{Span, ZonedDateTime};
use serde_json::Value as Json;
use surefoot_core::flow::{Action, FormatError, LONGEST_TEXT, Step, fill_variables, reference, secret_in, split_name};
use surefoot_core::target::Target;

const DEEPEST: usize = 16;
/// The limit, in bytes, on the total expanded size of variables that refer to other variables.
const MAX_EXPANDED: usize = 64 << 20;
/// The placeholder, during validation, for a value that a step will store. It is valid as a whole URL and inside one.
const NOT_YET_STORED: &str = "http://stored.invalid";

/// The index of a flow's variable scope. A step sees its own flow's variables first, and then those of its callers.
pub type Scope = usize;

#[derive(Clone, Default)]
pub struct Variables {
    scopes: Vec<ScopeValues>,
    expanded: usize,
    /// The time zone of `$today`.
    pub timezone: Option<String>,
}

#[derive(Clone, Default)]
struct ScopeValues {
    caller: Option<Scope>,
    values: BTreeMap<String, Value>,
}

#[derive(Clone)]
enum Value {
    /// Text that is not evaluated yet. The variables in it are looked up in the given scope.
    Written(String, Scope),
    Known(Json),
    /// Marks, during validation, a variable that a step will store at run time.
    Promised,
}

impl Variables {
    /// Creates a flow's scope from its `own` variables. `call` gives the caller's scope and the values that it
    /// overrides.
    pub fn enter(&mut self, own: &BTreeMap<String, String>, call: Option<(Scope, &BTreeMap<String, String>)>) -> Scope {
        let scope = self.scopes.len();
        let written = [(scope, own)].into_iter().chain(call).flat_map(|(scope, texts)| {
            texts.iter().map(move |(name, text)| (name.clone(), Value::Written(text.clone(), scope)))
        });
        self.scopes.push(ScopeValues { caller: call.map(|(caller, _)| caller), values: written.collect() });
        scope
    }

    /// Sets a variable in the nearest scope that has it, or else in the main flow's scope. So a caller sees what a
    /// called flow stores, unless the called flow has its own variable of that name.
    pub fn store(&mut self, scope: Scope, name: &str, value: Json) {
        self.put(scope, name, Value::Known(value));
    }

    pub fn promise(&mut self, scope: Scope, name: &str) {
        self.put(scope, name, Value::Promised);
    }

    fn put(&mut self, scope: Scope, name: &str, value: Value) {
        let holder = self.holder(scope, name).unwrap_or_default();
        self.scopes[holder].values.insert(name.to_owned(), value);
    }

    /// A variable's value, or a part of it, such as `user.name` or `rows[0]`.
    pub fn get(&mut self, name: &str, scope: Scope) -> Result<Json, String> {
        self.value(name, scope, 0)
    }

    /// Returns a copy of the step with its variables replaced by their values.
    pub fn fill(&mut self, step: &Step, scope: Scope) -> Result<Step, FormatError> {
        let (mut step, mut error) = (step.clone(), None);
        step.rewrite_texts(&mut |field, text| match self.expand(text, scope, 0) {
            Ok(filled) => *text = filled,
            Err(problem) => drop(error.get_or_insert(FormatError::new(field, problem))),
        });
        error.map_or(Ok(step), Err)
    }

    /// Fills in the variables of a text from a step's effect. Returns `None` if one has no value in this run.
    pub fn fill_text(&mut self, text: &str, scope: Scope) -> Option<String> {
        self.expand(text, scope, 0).ok()
    }

    /// Like `fill`, for a target on its own, such as a `dismiss` rule.
    pub fn fill_rule(&mut self, rule: &Target, scope: Scope) -> Result<Target, FormatError> {
        let click = self.fill(&Step::new(String::new(), Action::click(rule.clone())), scope)?;
        Ok(click.action.target().unwrap_or(rule).clone())
    }

    /// Returns the name and value of each variable in scope that has already been evaluated to a string.
    pub fn known(&self, scope: Scope) -> impl Iterator<Item = (&str, &str)> {
        let outward = std::iter::successors(Some(scope), |inner| self.scopes.get(*inner)?.caller);
        let all = outward.filter_map(|at| Some((at, self.scopes.get(at)?)));
        let all = all.flat_map(|(at, own)| own.values.iter().map(move |(name, value)| (at, name, value)));
        all.filter_map(move |(at, name, value)| match value {
            Value::Known(Json::String(text)) if self.holder(scope, name) == Some(at) => Some((&**name, &**text)),
            _ => None,
        })
    }

    /// Returns each variable reference in the target, such as `${name}`, with its value.
    pub fn used_by(&mut self, target: &Target, scope: Scope) -> Vec<(String, String)> {
        self.used_in(&Step::new(String::new(), Action::click(target.clone())), scope)
    }

    pub fn used_in(&mut self, step: &Step, scope: Scope) -> Vec<(String, String)> {
        step.variables_used()
            .into_iter()
            .filter_map(|(_, name)| Some((reference(&name), text_of(&self.get(&name, scope).ok()?))))
            .collect()
    }

    fn expand(&mut self, text: &str, scope: Scope, depth: usize) -> Result<String, String> {
        let filled = fill_variables(text, |name| self.value(name, scope, depth).map(|value| text_of(&value)))?;
        self.expanded += if depth > 0 { filled.len() } else { 0 };
        if filled.len() > LONGEST_TEXT.max(text.len()) || self.expanded > MAX_EXPANDED {
            return Err("with its variables a text may have 1 MiB, and all variables 64 MiB. Shorten them.".to_owned());
        }
        Ok(filled)
    }

    fn value(&mut self, name: &str, scope: Scope, depth: usize) -> Result<Json, String> {
        // Leave a secret's reference in place. Its value is put into the URL only when the URL is opened.
        if secret_in(name).is_some() {
            return Ok(reference(name).into());
        }
        if let Some(generator) = name.strip_prefix('$') {
            return self.generate(generator).map(Json::from).ok_or_else(|| {
                format!(
                    "${{{name}}} is no generated value. Use $random, $number, $uuid, $timestamp, $today or $today+7."
                )
            });
        }
        let whole = name;
        let (name, path) = if self.holder(scope, whole).is_some() { (whole, "") } else { split_name(whole) };
        let part = |value: &Json| part_of(value, path).ok_or_else(|| format!("\"{name}\" has no part ${{{whole}}}."));
        let Some(holder) = self.holder(scope, name) else {
            return Err(format!(
                "the variable \"{name}\" has no value. Add it to `variables`, or write ${{$}} for a plain dollar sign."
            ));
        };
        let value = match &self.scopes[holder].values[name] {
            Value::Known(value) => return part(value),
            Value::Promised => return Ok(NOT_YET_STORED.into()),
            Value::Written(..) if depth == DEEPEST => {
                return Err(format!(
                    "the variable \"{name}\" is made from itself, or from more than {DEEPEST} others in a row. Give it a plain value."
                ));
            }
            Value::Written(text, seen_from) => Json::from(self.expand(&text.clone(), *seen_from, depth + 1)?),
        };
        self.scopes[holder].values.insert(name.to_owned(), Value::Known(value.clone()));
        part(&value)
    }

    fn holder(&self, scope: Scope, name: &str) -> Option<Scope> {
        let mut outward = std::iter::successors(Some(scope), |inner| self.scopes[*inner].caller);
        outward.find(|scope| self.scopes[*scope].values.contains_key(name))
    }

    fn generate(&self, name: &str) -> Option<String> {
        let now = ZonedDateTime::now();
        Some(match name {
            "random" => std::iter::repeat_with(fastrand::lowercase).take(8).collect(),
            "number" => fastrand::u32(100_000..1_000_000).to_string(),
            "timestamp" => now.timestamp().as_millisecond().to_string(),
            "uuid" => {
                let (variant, hex) = (fastrand::u8(8..12), format!("{:032x}", fastrand::u128(..)));
                format!("{}-{}-4{}-{variant:x}{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
            }
            _ => {
                let days: i64 = match name.strip_prefix("today")? {
                    "" => 0,
                    days => days.starts_with(['+', '-']).then(|| days.parse().ok())??,
                };
                let there = self.timezone.as_deref().and_then(|zone| now.in_tz(zone).ok()).unwrap_or(now);
                there.date().checked_add(Span::new().try_days(days).ok()?).ok()?.to_string()
            }
        })
    }
}

/// Converts a value to text as JavaScript would, except that an object becomes JSON.
pub fn text_of(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join(","),
        Json::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        other => other.to_string(),
    }
}

fn part_of(value: &Json, path: &str) -> Option<Json> {
    let keys = path.split(['.', '[', ']']).map(|key| key.trim_matches(['"', '\''])).filter(|key| !key.is_empty());
    let mut part = value;
    for key in keys {
        part = match part {
            Json::Array(items) if key == "length" => return Some(items.len().into()),
            Json::String(text) if key == "length" => return Some(text.encode_utf16().count().into()),
            Json::Array(items) => items.get(key.parse::<usize>().ok()?)?,
            other => other.get(key)?,
        };
    }
    Some(part.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
        pairs.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect()
    }

    #[test]
    fn a_generated_value_is_made_once_for_each_variable() {
        let mut variables = Variables::default();
        variables.enter(&texts(&[("a", "${$uuid}"), ("b", "${$uuid}")]), None);
        let filled = variables.expand("${a} ${b} ${a}", 0, 0).unwrap();
        let [a, b, again] = filled.split(' ').collect::<Vec<_>>()[..] else { panic!("{filled}") };
        assert!(a == again && a != b && a.len() == 36 && &a[14..15] == "4", "{filled}");
        assert!(variables.expand("${$today-1}", 0, 0).unwrap() < variables.expand("${$today+1}", 0, 0).unwrap());
        for odd in ["${$today7}", "${$today+99999999999}", "${$nope}"] {
            assert!(variables.expand(odd, 0, 0).unwrap_err().contains("no generated value"), "{odd}");
        }
    }

    #[test]
    fn a_called_flow_has_its_own_variables_and_sees_its_callers() {
        let mut variables = Variables::default();
        let outer = variables.enter(&texts(&[("user", "ada"), ("site", "shop")]), None);
        let inner =
            variables.enter(&texts(&[("user", "guest"), ("own", "")]), Some((outer, &texts(&[("user", "${user}2")]))));
        variables.store(inner, "order", "17".into());
        variables.store(inner, "own", "x".into());
        assert_eq!(variables.expand("${user} ${site} ${own}", inner, 0).unwrap(), "ada2 shop x");
        assert_eq!(variables.expand("${user} ${order}", outer, 0).unwrap(), "ada 17");
        assert!(variables.expand("${own}", outer, 0).is_err());
    }

    #[test]
    fn a_variable_cannot_grow_without_end() {
        let mut variables = Variables::default();
        let doubling = (0..15).map(|level| (format!("v{level}"), format!("${{v{}}}", level + 1).repeat(9)));
        variables.enter(&doubling.chain(texts(&[("v15", "x"), ("a", "${b}"), ("b", "${a}")])).collect(), None);
        assert!(variables.expand("${a}", 0, 0).unwrap_err().contains("made from itself"));
        assert!(variables.expand("${v0}", 0, 0).unwrap_err().contains("1 MiB"));
    }
}
