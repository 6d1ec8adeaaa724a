//! Parses the executor model's reply into tool calls. The reply is JSON, or lines such as `ACTION: click(5)`.

use serde_json::{Map, Value};
use surefoot_core::words::{clip, fold};
use surefoot_models::last_answer;

use crate::tools::registry::{self, Kind, TARGET};

pub const MAX_CALLS: usize = 5;
const LONGEST_REASON: usize = 600;

#[derive(Debug, PartialEq)]
pub struct Decision {
    pub reason: String,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub tool: String,
    pub arguments: Map<String, Value>,
}

impl Call {
    pub fn new(tool: &str, arguments: Value) -> Call {
        let mut arguments = arguments.as_object().cloned().unwrap_or_default();
        arguments.retain(|_, value| !value.is_null());
        Call { tool: clip(tool.to_owned(), 64), arguments }
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let each: Vec<String> = self.arguments.iter().map(|(name, value)| format!("{name}={value}")).collect();
        write!(f, "{}({})", self.tool, clip(each.join(", "), 300))
    }
}

/// Parses a reply. The error is a message for the model, which says what was wrong.
pub fn read(text: &str) -> Result<Decision, String> {
    let is_an_answer = |value: &Value| value["actions"].is_array() || value["tool"].is_string();
    let in_lines: Vec<&str> = text.lines().filter_map(after_keyword).collect();
    let (reason, calls) = match last_answer(text, is_an_answer).filter(|_| in_lines.is_empty()) {
        Some(answer) => {
            let actions = answer["actions"].as_array().cloned().unwrap_or_else(|| vec![answer.clone()]);
            (answer["reason"].as_str().unwrap_or_default().to_owned(), actions.iter().map(from_json).collect())
        }
        None => {
            let rest = text.lines().filter(|line| after_keyword(line).is_none() && !line.trim().starts_with("```"));
            let rest = rest
                .map(|line| ["THOUGHT:", "REASON:"].iter().fold(line.trim(), |line, it| line.trim_start_matches(it)));
            (rest.collect::<Vec<_>>().join(" "), in_lines.into_iter().map(from_line).collect::<Result<Vec<_>, _>>()?)
        }
    };
    if calls.is_empty() {
        return Err("Your reply held no action. To end the task, call done.".to_owned());
    }
    Ok(Decision { reason: clip(fold(&reason), LONGEST_REASON), calls })
}

/// Parses one action of a JSON reply. A strict schema allows no objects with arbitrary keys, so the arguments come as
/// name and value pairs. Other models give an object, or a string that holds a JSON object.
fn from_json(action: &Value) -> Call {
    let arguments = match &action["arguments"] {
        Value::Array(pairs) => {
            let pair = |pair: &Value| (pair["name"].as_str().unwrap_or_default().to_owned(), pair["value"].clone());
            Value::Object(pairs.iter().map(pair).collect())
        }
        Value::String(json) => serde_json::from_str(json).unwrap_or_default(),
        other => other.clone(),
    };
    Call::new(action["tool"].as_str().unwrap_or_default(), arguments)
}

fn after_keyword(line: &str) -> Option<&str> {
    let (head, rest) = line.split_once(':')?;
    head.trim_matches(|c: char| !c.is_alphabetic())
        .eq_ignore_ascii_case("action")
        .then(|| rest.trim_matches([' ', '*', '`']))
}

fn from_line(line: &str) -> Result<Call, String> {
    let unreadable =
        || format!("The line {:?} could not be read. Write it as name(arguments).", clip(line.to_owned(), 200));
    let (name, inside) = line.split_once('(').unwrap_or((line, ")"));
    let (mut values, mut arguments) = split(inside).ok_or_else(unreadable)?;
    let name = name.trim().to_lowercase();
    let tool = match name.as_str() {
        "type" | "fill" => "type_text",
        "select" => "select_option",
        "press" | "key" => "press_key",
        "goto" | "open" => "navigate",
        "back" => "go_back",
        "forward" => "go_forward",
        "wait" => "sleep",
        other => other,
    };
    if let ("wait", [Value::Number(seconds)]) = (name.as_str(), &values[..]) {
        values = vec![seconds.as_f64().map(|it| if it <= 30.0 { it * 1000.0 } else { it }).into()];
    }
    let parameters = registry::find(tool).map(|tool| tool.parameters()).unwrap_or_default();
    let has = |name: &str| parameters.iter().any(|it| it.name == name);
    let own = parameters.iter().filter(|it| !has("target") || TARGET.iter().all(|other| other.name != it.name));
    let required = own.clone().filter(|it| it.is_required).count();
    // Leading numbers select the element, but the last values are kept for the required parameters: in `type(3, 42)`,
    // 42 is the text to type.
    let numbers =
        values.iter().take(values.len().saturating_sub(required)).take_while(|value| value.is_number()).count();
    let leading: &[&str] = match (numbers, has("to")) {
        _ if !has("target") => &[],
        (4.., true) => &["x", "y", "to_x", "to_y"],
        (2.., true) => &["target", "to"],
        (2.., false) => &["x", "y"],
        (1, _) => &["target"],
        _ if values.len() > required && parameters[0].name == "target" => &["name"],
        _ => &[],
    };
    let names: Vec<&str> =
        leading.iter().copied().chain(own.map(|it| it.name).filter(|it| !leading.contains(it))).collect();
    // `done("summary")` omits the `success` flag, which is then taken to be true.
    if tool == "done" && values.first().is_some_and(Value::is_string) && parameters[0].kind == Kind::Flag {
        values.insert(0, true.into());
    }
    if values.len() > names.len() && !parameters.is_empty() {
        return Err(unreadable());
    }
    arguments.extend(names.into_iter().map(str::to_owned).zip(values));
    Ok(Call::new(tool, arguments.into()))
}

/// Parses the arguments up to the closing bracket, and returns the positional ones and the named ones.
fn split(mut rest: &str) -> Option<(Vec<Value>, Map<String, Value>)> {
    let (mut values, mut named) = (Vec::new(), Map::new());
    loop {
        rest = rest.trim_start_matches([' ', ',']);
        if rest.starts_with(')') {
            return Some((values, named));
        }
        let is_a_name = |(name, _): &(&str, &str)| name.trim().chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let name = rest.split_once('=').filter(is_a_name).map(|(name, after)| {
            rest = after.trim_start();
            name.trim()
        });
        let value;
        (value, rest) = match rest.chars().next()? {
            quote @ ('"' | '\'') => quoted(&rest[1..], quote)?,
            _ => {
                let (word, after) = rest.split_at(rest.find([',', ')'])?);
                let plain = serde_json::from_str(&word.trim().trim_matches(['[', ']', '#']).to_lowercase());
                (plain.unwrap_or_else(|_| word.trim().into()), after)
            }
        };
        match name {
            Some(name) => drop(named.insert(name.to_owned(), value)),
            None => values.push(value),
        }
    }
}

/// Parses a string after its opening quote, and returns it with the remaining input. A quote closes the string only
/// before `,` or `)`, so `'it's'` is read whole.
fn quoted(text: &str, quote: char) -> Option<(Value, &str)> {
    let (mut read, mut letters) = (String::new(), text.char_indices());
    loop {
        match letters.next()? {
            (_, '\\') => match letters.next()?.1 {
                'n' => read.push('\n'),
                kept @ ('"' | '\'' | '\\') => read.push(kept),
                other => read.extend(['\\', other]),
            },
            (at, letter) if letter == quote && text[at + 1..].trim_start().starts_with([',', ')']) => {
                return Some((read.into(), &text[at + 1..]));
            }
            (_, letter) => read.push(letter),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn lines_are_read_as_plain_models_write_them() {
        for (line, tool, arguments) in [
            ("ACTION: click(5)", "click", json!({ "target": 5 })),
            ("**Action:** `click([5])`", "click", json!({ "target": 5 })),
            ("1. ACTION: click(150, 300)", "click", json!({ "x": 150, "y": 300 })),
            ("ACTION: click('Save')", "click", json!({ "name": "Save" })),
            (r#"ACTION: type(3, "a, \"b\") = c")"#, "type_text", json!({ "target": 3, "text": "a, \"b\") = c" })),
            ("ACTION: type(3, 42)", "type_text", json!({ "target": 3, "text": 42 })),
            ("ACTION: type('it's')", "type_text", json!({ "text": "it's" })),
            (
                "ACTION: type(3, 'x', press_enter=True)",
                "type_text",
                json!({ "target": 3, "text": "x", "press_enter": true }),
            ),
            ("ACTION: scroll(down, 300)", "scroll", json!({ "direction": "down", "amount": 300 })),
            ("ACTION: drag(1, 2)", "drag", json!({ "target": 1, "to": 2 })),
            ("ACTION: wait(2)", "sleep", json!({ "ms": 2000.0 })),
            ("ACTION: reload", "reload", json!({})),
            (r#"ACTION: done(false, "No mugs")"#, "done", json!({ "success": false, "summary": "No mugs" })),
            (r#"ACTION: done("All set")"#, "done", json!({ "success": true, "summary": "All set" })),
        ] {
            let expected = Decision { reason: "So.".to_owned(), calls: vec![Call::new(tool, arguments)] };
            assert_eq!(read(&format!("THOUGHT: So.\r\n{line}\r\n")), Ok(expected), "{line}");
        }
    }

    #[test]
    fn arguments_may_be_pairs_an_object_or_its_json() {
        for arguments in
            [json!([{ "name": "target", "value": "5" }]), json!({ "target": "5" }), json!("{\"target\":\"5\"}")]
        {
            let answer = json!({ "reason": "", "actions": [{ "tool": "click", "arguments": arguments }] });
            assert_eq!(
                read(&format!("```json\n{answer}\n```")).unwrap().calls,
                [Call::new("click", json!({ "target": "5" }))]
            );
        }
    }

    #[test]
    fn a_reply_that_is_cut_or_scrambled_is_never_a_panic() {
        assert!(
            ["I would click it.", "{\"actions\": []}", "ACTION: type(3, \"cut"].iter().all(|text| read(text).is_err())
        );
        let (pieces, mut random) =
            (["(", ")", "\"", "'", "\\", ",", "=", "é", "5", "x", " "], fastrand::Rng::with_seed(7));
        for _ in 0..5000 {
            let tail: String = (0..random.usize(..12)).filter_map(|_| random.choice(pieces)).collect();
            let tool = registry::TOOLS[random.usize(..registry::TOOLS.len())].name;
            assert!(read(&format!("ACTION: {tool}({tail}")).map_or(true, |decision| decision.calls.len() == 1));
        }
    }
}
