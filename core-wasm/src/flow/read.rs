//! Parses and validates a flow file. Every error names the step, the field and a remedy.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use serde_path_to_error::{Path, Segment};
use strum::VariantNames;

use super::json::UniqueKeys;
use super::{Action, CheckAction, ControlAction, Effect, Flow, InputAction, Step, TabAction, VERSION};

pub const MAX_STEPS: usize = 100_000;
const LONGEST_FIELD_PATH: usize = 12;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct FormatError {
    /// The step's number, from 1.
    pub step: Option<usize>,
    /// The path to the field, from the step or else from the top of the file.
    pub field: String,
    pub problem: String,
}

impl FormatError {
    pub fn new(field: impl Into<String>, problem: impl Into<String>) -> FormatError {
        FormatError { step: None, field: field.into(), problem: problem.into() }
    }

    /// Places the error in the step at `index`, from 0.
    pub fn in_step(self, index: usize) -> FormatError {
        FormatError { step: Some(index + 1), ..self }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.step, self.field.as_str()) {
            (Some(step), "") => write!(f, "step {step}: "),
            (Some(step), field) => write!(f, "step {step}, field `{field}`: "),
            (None, "") => Ok(()),
            (None, field) => write!(f, "field `{field}`: "),
        }?;
        f.write_str(&self.problem)
    }
}

impl std::error::Error for FormatError {}

/// Parses JSON that has a `steps` array, naming the step and field where the syntax breaks.
pub fn parse_json(text: &str) -> Result<Value, FormatError> {
    if text.trim().is_empty() {
        return Err(FormatError::new("", "the file is empty. Restore it from version control, or record it again."));
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let UniqueKeys(value) = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let problem = syntax_problem(error.inner());
        match error.path().iter().take(2).collect::<Vec<_>>()[..] {
            [Segment::Map { key }, Segment::Seq { index }] if key == "steps" => {
                FormatError::new(field_path(error.path(), 2), problem).in_step(*index)
            }
            _ => FormatError::new(field_path(error.path(), 0), problem),
        }
    })?;
    reader.end().map_err(|error| FormatError::new("", syntax_problem(&error)))?;
    Ok(value)
}

/// Reads a typed value out of parsed JSON, naming the field that does not fit.
pub fn read_part<T: DeserializeOwned>(value: Value) -> Result<T, FormatError> {
    read_below(value, 0, &[])
}

impl Flow {
    pub fn parse(text: &str) -> Result<Flow, FormatError> {
        Flow::from_value(parse_json(text)?)
    }

    pub fn from_value(mut value: Value) -> Result<Flow, FormatError> {
        check_version(&value)?;
        // Steps are read one by one, so that an error can give the step's number.
        let steps = value.get_mut("steps").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
        Flow::from_parts(value, steps.into_iter().map(Ok))
    }

    /// Reads a valid flow one step at a time, because parsed JSON takes ten times the memory of its text.
    /// For an invalid flow, the caller falls back on `parse`, which explains the error.
    pub fn parse_sparingly(text: &str) -> Option<Flow> {
        #[derive(Deserialize)]
        struct Outer<'a> {
            #[serde(borrow)]
            steps: &'a RawValue,
        }
        let list = serde_json::from_str::<Outer>(text).ok()?.steps.get();
        let start = list.as_ptr().addr() - text.as_ptr().addr();
        let rest = parse_json(&[&text[..start], "[]", &text[start + list.len()..]].concat()).ok()?;
        check_version(&rest).ok()?;
        let steps: Vec<&RawValue> = serde_json::from_str(list).ok()?;
        // Each step is parsed at the depth that it has in the file, so that the same nesting limit applies.
        let read = |step: &RawValue| Ok(parse_json(&format!("[[{step}]]"))?[0][0].take());
        Flow::from_parts(rest, steps.into_iter().map(read)).ok()
    }

    fn from_parts(
        rest: Value,
        steps: impl ExactSizeIterator<Item = Result<Value, FormatError>>,
    ) -> Result<Flow, FormatError> {
        let mut flow: Flow = read_part(rest)?;
        if steps.len() > MAX_STEPS {
            return Err(FormatError::new("steps", format!("a flow holds at most {MAX_STEPS} steps. Split it.")));
        }
        for (index, step) in steps.enumerate() {
            let mut step = step.and_then(read_step).map_err(|error| error.in_step(index))?;
            if step.id.is_empty() {
                step.id = format!("step-{}", index + 1);
            }
            // A copy has none of the spare room that parsing leaves in lists, which is most of a short step's memory.
            flow.steps.push(step.clone());
        }
        flow.check()?;
        Ok(flow)
    }
}

#[derive(Deserialize)]
struct CommonFields {
    #[serde(default)]
    id: String,
    action: String,
    note: Option<String>,
    timeout: Option<u64>,
    tab: Option<String>,
    origin: Option<String>,
    window: Option<super::Window>,
    #[serde(default)]
    optional: bool,
    #[serde(default)]
    soft: bool,
    effect: Option<Effect>,
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Step, D::Error> {
        read_step(Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

fn read_step(value: Value) -> Result<Step, FormatError> {
    let Value::Object(fields) = value else {
        return Err(FormatError::new(
            "",
            "a step must be an object, such as {\"action\": \"navigate\", \"url\": \"/\"}.",
        ));
    };
    if !fields.contains_key("action") {
        let misspelt = fields.keys().find(|key| closest(key, ["action"]).is_some());
        return Err(match misspelt {
            Some(key) => FormatError::new(key, format!("unknown field `{key}`. Did you mean `action`?")),
            None => FormatError::new("action", "it is missing. Say what the step does, such as \"action\": \"click\"."),
        });
    }
    let (common, own): (Map<_, _>, Map<_, _>) =
        fields.into_iter().partition(|(key, _)| Step::COMMON_FIELDS.contains(&key.as_str()));
    let CommonFields { id, action, note, timeout, tab, origin, window, optional, soft, effect } =
        read_part(common.into())?;
    let action = read_action(&action, own)?;
    Ok(Step { id, note, timeout, tab, origin, window, optional, soft, action, effect })
}

fn read_action(name: &str, fields: Map<String, Value>) -> Result<Action, FormatError> {
    let (tagged, common) = (Value::from_iter([(name, Value::from(fields))]), &Step::COMMON_FIELDS);
    let groups = [TabAction::VARIANTS, InputAction::VARIANTS, CheckAction::VARIANTS, ControlAction::VARIANTS];
    let action = match groups.map(|names| names.contains(&name)) {
        [true, ..] => read_below(tagged, 1, common).map(Action::Tab),
        [_, true, ..] => read_below(tagged, 1, common).map(Action::Input),
        [.., true, _] => read_below(tagged, 1, common).map(Action::Check),
        [.., true] => read_below(tagged, 1, common).map(Action::Control),
        _ => {
            let known = groups.concat();
            let remedy = match closest(name, known.iter().copied()) {
                Some(meant) => format!(". Did you mean `{meant}`?"),
                None => format!(", expected one of `{}`.", known.join("`, `")),
            };
            Err(FormatError::new("", format!("unknown action `{name}`{remedy}")))
        }
    };
    action.map_err(|error| if error.field.is_empty() { FormatError::new("action", error.problem) } else { error })
}

fn check_version(value: &Value) -> Result<(), FormatError> {
    if !value.is_object() {
        return Err(FormatError::new("", "this is not a flow: it should be an object with `version` and `steps`."));
    }
    let problem = match value.get("version") {
        Some(version) if *version == VERSION => return Ok(()),
        Some(version) if version.as_u64() > Some(VERSION.into()) => {
            format!(
                "this flow has format version {version}, and this Surefoot reads version {VERSION}. Update Surefoot."
            )
        }
        Some(version) => format!("{version} is not a known format version. Write \"version\": {VERSION}."),
        None => format!("it is missing. A flow starts with \"version\": {VERSION}."),
    };
    Err(FormatError::new("version", problem))
}

fn read_below<T: DeserializeOwned>(value: Value, skip: usize, also_known: &[&str]) -> Result<T, FormatError> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let message = in_plain_words(&error.inner().to_string());
        let field = field_path(error.path(), skip);
        // Serde quotes the offending name first, and then the names that it knows.
        let mut names = message.split('`').skip(1).step_by(2);
        match names.next() {
            Some(name) if message.starts_with("missing field") => {
                FormatError::new(format!("{field}.{name}").trim_start_matches('.'), "it is missing. Add it.")
            }
            Some(name) if message.starts_with("unknown ") => {
                let extra = if field == name { also_known } else { &[] };
                match closest(name, names.chain(extra.iter().copied())) {
                    Some(meant) => {
                        let unknown = message.split(" `").next().unwrap_or_default();
                        FormatError::new(field, format!("{unknown} `{name}`. Did you mean `{meant}`?"))
                    }
                    None => FormatError::new(field, format!("{message}.")),
                }
            }
            _ => FormatError::new(field, format!("{message}.")),
        }
    })
}

/// Rewords serde's message, which speaks of Rust's types, for someone who edits JSON.
fn in_plain_words(message: &str) -> String {
    let Some((found, wanted)) = message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid ")) else {
        return message.replacen("unknown variant", "unknown value", 1);
    };
    let wanted = match wanted {
        "u32" | "u64" => "a whole number from 0 up",
        "f64" => "a number",
        "a boolean" => "true or false",
        "a string" | "string or map" => "text in quotes",
        "a sequence" => "a list in [ ]",
        _ if wanted == "a map" || wanted.starts_with("struct ") => "an object in { }",
        _ => wanted,
    };
    // The value itself is left out: it may be long, or a password.
    let found = match found.split_once(": ").map_or("", |(_, found)| found) {
        "sequence" => "a list",
        "map" => "an object",
        "null" => "null",
        found if found.starts_with("string") => "text",
        found if found.starts_with("boolean") => "true or false",
        _ if message.starts_with("invalid length") => "a list",
        _ if wanted.contains("number") => "this number",
        _ => "a number",
    };
    format!("it should be {wanted}, and cannot be {found}")
}

/// The known name that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // A longer text cannot be a misspelt field name, and would be slow to compare.
    let name = Some(name).filter(|name| name.len() <= 64)?.to_lowercase();
    let distances = known.into_iter().map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known));
    distances.min().filter(|(distance, _)| *distance <= 1 + name.len() / 5).map(|(_, known)| known)
}

fn field_path(path: &Path, skip: usize) -> String {
    let parts = path.iter().skip(skip).take(LONGEST_FIELD_PATH).map(|segment| match segment {
        Segment::Seq { index } => format!("[{index}]"),
        Segment::Map { key } | Segment::Enum { variant: key } => format!(".{key}"),
        Segment::Unknown => String::new(),
    });
    parts.collect::<String>().trim_start_matches('.').to_owned()
}

fn syntax_problem(error: &serde_json::Error) -> String {
    let place = format!("line {}, column {}", error.line(), error.column());
    if error.is_eof() {
        format!("the file ends too early, at {place}. Restore it from version control, or record it again.")
    } else if error.to_string().starts_with("recursion limit") {
        format!("the JSON nests 128 levels deep at {place}, which is too deep. Flatten it.")
    } else {
        format!("{error}. Correct the JSON there.")
    }
}
