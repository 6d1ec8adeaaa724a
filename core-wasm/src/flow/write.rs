//! Formats flow files. A value that fits on one line is written on one, which keeps diffs small.

use serde_json::Value;

use super::Flow;

const LINE_WIDTH: usize = 120;

impl Flow {
    /// The text of the flow's file.
    pub fn to_text(&self) -> String {
        let mut out = String::new();
        // This cannot fail, because all of a flow's keys are strings.
        write_value(&mut out, &serde_json::to_value(self).unwrap_or_default(), "", 0);
        out + "\n"
    }
}

/// A field's value as it stands in a step of a flow's file.
pub fn field_text(name: &str, value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, name, 3);
    out
}

fn write_value(out: &mut String, value: &Value, key: &str, depth: usize) {
    let line = one_line(value);
    let fits = depth * 2 + key.len() + line.len() + 5 <= LINE_WIDTH;
    let is_a_plain_list =
        key == "landmarks" || value.as_array().is_some_and(|items| items.iter().all(Value::is_string));
    let always_open = depth == 0 || (key == "steps" && line != "[]");
    let (brackets, entries): (_, Vec<(Option<&String>, &Value)>) = match value {
        _ if (fits || is_a_plain_list) && !always_open => return out.push_str(&line),
        Value::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Value::Object(fields) => (['{', '}'], fields.iter().map(|(key, value)| (Some(key), value)).collect()),
        _ => return out.push_str(&line),
    };
    out.push(brackets[0]);
    for (index, (name, entry)) in entries.into_iter().enumerate() {
        out.push_str(if index == 0 { "\n" } else { ",\n" });
        out.push_str(&"  ".repeat(depth + 1));
        if let Some(name) = name {
            out.push_str(&format!("{}: ", Value::from(name.as_str())));
        }
        // Nobody edits a look-alike, so each takes one line however long.
        if key == "lookAlikes" {
            out.push_str(&one_line(entry));
        } else {
            write_value(out, entry, name.map_or("", String::as_str), depth + 1);
        }
    }
    out.push('\n');
    out.push_str(&"  ".repeat(depth));
    out.push(brackets[1]);
}

fn one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) if !fields.is_empty() => {
            let field = |(key, value): (&String, _)| format!("{}: {}", Value::from(key.as_str()), one_line(value));
            format!("{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        // Whole numbers read better without the ".0".
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        other => other.to_string(),
    }
}
