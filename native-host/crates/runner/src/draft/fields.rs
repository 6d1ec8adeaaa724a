//! Presents a step as an editable form. The same code both lists a step's fields and applies new values to them.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use surefoot_base::keys::Chord;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::parse_duration;
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{
    Action, Amount, CheckAction, ControlAction, Dialog, DialogKind, Effect, Input, InputAction, SelectOption, Step,
    TabAction,
};
use surefoot_core::recording::change_row;
use surefoot_core::target::Target;

#[derive(Serialize, JsonSchema)]
pub struct Field {
    /// The label is also the field's key in the `values` of an `Edit::Change`.
    label: String,
    kind: FieldKind,
    /// For a flag, this is "true" or "false".
    value: String,
    hint: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FieldKind {
    Text,
    /// Text that seldom holds line breaks.
    Long,
    /// Text that usually has several lines.
    Lines,
    Flag,
}

pub fn describe(step: &Step) -> Vec<Field> {
    let mut form = Form { values: &BTreeMap::new(), fields: Vec::new(), failure: None };
    form.step(&mut step.clone());
    form.fields
}

pub fn apply(step: &mut Step, values: &BTreeMap<String, String>) -> Result<(), Failure> {
    let mut form = Form { values, fields: Vec::new(), failure: None };
    form.step(step);
    form.failure.map_or(Ok(()), Err)
}

struct Form<'a> {
    values: &'a BTreeMap<String, String>,
    fields: Vec<Field>,
    failure: Option<Failure>,
}

impl Form<'_> {
    fn step(&mut self, step: &mut Step) {
        self.action(&mut step.action);
        if let Some(target) = step.action.target_mut() {
            self.row(target);
        }
        if let Some(effect) = &mut step.effect {
            self.effect(effect);
        }
        step.effect.take_if(|effect| *effect == Effect::default());
        self.optional_text("Note", "", &mut step.note);
        if matches!(step.action, Action::Control(ControlAction::Call { .. })) {
            return;
        }
        let shown = step.timeout.map(|ms| humantime::format_duration(Duration::from_millis(ms)).to_string());
        let parse = |text: &str| match text.trim() {
            "" => Ok(None),
            text => parse_duration(text).map(|timeout| Some(timeout.as_millis() as u64)),
        };
        self.parsed(
            "Timeout",
            "Such as 30s. Empty for the setting's.",
            shown.unwrap_or_default(),
            &mut step.timeout,
            parse,
        );
        if step.action.target().is_some() {
            self.flag("Optional: skip it if its target does not turn up", &mut step.optional);
        }
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn action(&mut self, action: &mut Action) {
        use CheckAction::*;
        use ControlAction::*;
        use InputAction::*;
        use TabAction::*;
        const PART: &str = "A part of it is enough";
        match action {
            Action::Tab(Navigate { url }) => self.parsed("URL", "", url.clone(), url, required),
            Action::Input(Fill { value, target } | Type { value, target })
            | Action::Check(AssertValue { value, target, .. }) => {
                let is_password =
                    target.fingerprint.as_deref().is_some_and(|fingerprint| fingerprint.kind() == Kind::Password);
                self.input("Value", "Secret", value, is_password);
            }
            Action::Input(PickDate { date, .. }) => {
                self.parsed("Date", "Such as 2027-01-31, or ${$today+7}.", date.clone(), date, required)
            }
            Action::Input(TypeText { value }) => self.input("Value", "Secret", value, false),
            Action::Input(Select { options, .. }) => {
                let label = |option: &SelectOption| option.label.clone().or(option.value.clone()).unwrap_or_default();
                let shown = options.iter().map(label).collect::<Vec<_>>().join("\n");
                if let Some(text) = self.field("Options", FieldKind::Lines, "One on each line.", shown) {
                    let option = |line: String| match options.iter().find(|option| label(option) == line) {
                        Some(known) => known.clone(),
                        None => SelectOption::new(Some(line), None),
                    };
                    *options = lines(&text).map(option).collect();
                }
            }
            Action::Input(Check { checked, .. }) | Action::Check(AssertChecked { checked, .. }) => {
                self.flag("Checked", checked)
            }
            Action::Input(Press { key, .. } | KeyDown { key } | KeyUp { key }) => {
                let parse = |text: &str| {
                    let key = if text == " " { text.to_owned() } else { required(text)? };
                    Chord::parse(&key)
                        .map(|_| key.clone())
                        .map_err(|_| "name keys as a page does, such as Enter or Control+s".to_owned())
                };
                self.parsed("Key", "Such as Enter or Control+s.", key.clone(), key, parse);
            }
            Action::Check(Store { variable, pattern, .. }) => {
                self.parsed("Variable", "Later steps use it as ${name}.", variable.clone(), variable, required);
                let parse = |text: &str| match text {
                    "" => Ok(None),
                    _ => regex_lite::Regex::new(text).map(|_| Some(text.to_owned())).map_err(|error| error.to_string()),
                };
                let hint = "A regular expression, to store only a part of the text.";
                self.parsed("Pattern", hint, pattern.clone().unwrap_or_default(), pattern, parse);
            }
            Action::Check(AssertText { text, contains, .. }) => {
                self.text("Expected text", "", text);
                self.flag(PART, contains);
            }
            Action::Check(AssertUrl { url, contains }) => {
                self.parsed("Expected URL", "", url.clone(), url, required);
                self.flag(PART, contains);
            }
            Action::Check(AssertTitle { title, contains }) => {
                self.text("Expected title", "", title);
                self.flag(PART, contains);
            }
            Action::Check(AssertCount { count, .. }) => {
                let parse = |text: &str| text.trim().parse().map_err(|_| "give a whole number".to_owned());
                self.parsed("Expected count", "", count.to_string(), count, parse);
            }
            Action::Input(Upload { files, .. }) => {
                if let Some(text) =
                    self.field("Files", FieldKind::Lines, "One on each line, from the flow's folder.", files.join("\n"))
                {
                    *files = lines(&text).collect();
                }
            }
            Action::Control(Call { flow, variables }) => {
                self.parsed("Flow", "Its file, from this flow's folder.", flow.clone(), flow, required);
                self.call_variables(variables);
            }
            Action::Control(Script { code, .. }) => {
                *code = self.field("Script", FieldKind::Lines, "", code.clone()).unwrap_or(code.clone())
            }
            Action::Control(If { condition, .. } | ElseIf { condition, .. } | While { condition, .. })
            | Action::Check(AssertScript { condition, .. }) => {
                self.parsed("Condition", "A JavaScript expression.", condition.clone(), condition, required)
            }
            Action::Control(Wait { ms: amount } | Repeat { times: amount }) => {
                let parse = |text: &str| match text.trim().parse() {
                    Ok(number) => Ok(Amount::Number(number)),
                    Err(_) if text.contains("${") => Ok(Amount::Text(text.trim().to_owned())),
                    Err(_) => Err("give a whole number, or a variable".to_owned()),
                };
                self.parsed("Number", "A wait counts in milliseconds.", amount.to_string(), amount, parse);
            }
            Action::Control(Set { value, .. }) => self.input("Value", "Secret", value, false),
            Action::Control(Do { text, .. }) => {
                self.parsed("Sentence", "The agent performs it in the next replay.", text.clone(), text, required)
            }
            Action::Control(Log { text } | Comment { text }) => self.text("Text", "", text),
            Action::Check(AssertVariable { text, .. } | AssertSelected { label: text, .. }) => {
                self.text("Expected text", "", text)
            }
            Action::Check(AssertScreenshot { baseline, tolerance, .. }) => {
                self.parsed("Baseline", "A PNG file, from the flow's folder.", baseline.clone(), baseline, required);
                let parse =
                    |text: &str| text.trim().parse().map(Some).map_err(|_| "give a number such as 0.01".to_owned());
                let (hint, shown) =
                    ("The share of the pixels that may differ, from 0 to 1.", tolerance.unwrap_or_default());
                self.parsed("Tolerance", hint, shown.to_string(), tolerance, parse);
            }
            // These have no field to edit.
            Action::Tab(
                Reload {}
                | Back {}
                | Forward {}
                | CloseTab {}
                | FindTab { .. }
                | SetViewport { .. }
                | SetNetwork { .. },
            )
            | Action::Input(
                Click { .. }
                | DoubleClick { .. }
                | Hover { .. }
                | MouseDown { .. }
                | MouseUp { .. }
                | MouseOut { .. }
                | Drag { .. }
                | Paste { .. }
                | SetHtml { .. }
                | Scroll { .. }
                | Wheel { .. }
                | Submit { .. },
            )
            | Action::Check(
                AssertMatches { .. }
                | AssertEditable { .. }
                | AssertPresent { .. }
                | AssertVisible { .. }
                | AssertHidden { .. },
            )
            | Action::Control(Else {} | ForEach { .. } | End {}) => {}
        }
    }

    fn call_variables(&mut self, variables: &mut BTreeMap<String, String>) {
        let shown: Vec<_> = variables.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let hint = "In place of its own: one `name = value` on each line.";
        let Some(text) = self.field("Variables", FieldKind::Lines, hint, shown.join("\n")) else { return };
        let pair =
            |line: String| line.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
        match lines(&text).map(pair).collect() {
            Some(pairs) => *variables = pairs,
            None => self.refuse("Variables", "write each line as name = value"),
        }
    }

    /// Adds a field for each text that identifies the target's row. Selectors and look-alikes contain the same text, so
    /// a change is applied to them too.
    fn row(&mut self, target: &mut Target) {
        let key = target.fingerprint.as_deref().map(|fingerprint| fingerprint.row_key().to_vec()).unwrap_or_default();
        for (index, old) in key.into_iter().enumerate() {
            let mut new = old.clone();
            self.parsed(
                &numbered("Row", index),
                "The text that tells its row. It may hold a ${variable}.",
                old.clone(),
                &mut new,
                required,
            );
            if new != old {
                change_row(target, &old, &new);
            }
        }
    }

    fn effect(&mut self, effect: &mut Effect) {
        for (index, Dialog { kind, accept, text, .. }) in effect.dialogs.iter_mut().enumerate() {
            match kind {
                DialogKind::Alert => continue,
                DialogKind::BeforeUnload => self.flag(&numbered("Leave the page", index), accept),
                DialogKind::Confirm | DialogKind::Prompt => {
                    self.flag(&numbered("Press OK in the dialog", index), accept)
                }
            }
            if *kind == DialogKind::Prompt {
                let before = text.clone().unwrap_or(Input::Text(String::new()));
                let mut answer = before.clone();
                self.input(&numbered("Answer", index), &numbered("Secret answer", index), &mut answer, false);
                *text = if answer == before { text.take() } else { Some(answer) }.filter(|_| *accept);
            }
        }
        if let Some(name) = &mut effect.downloads {
            self.text("Downloaded file", "Empty for any name.", name);
        }
        let mut waits = effect.navigates.is_some();
        if waits {
            self.flag("Wait for the page to navigate", &mut waits);
            effect.navigates.take_if(|_| !waits);
        }
        let mut sends = !effect.writes.is_empty();
        if sends {
            self.flag("Expect the requests that it sent at recording", &mut sends);
            effect.writes.retain(|_| sends);
        }
        if let Some(text) = &mut effect.becomes {
            self.text("The field turns it into", "What the page made of the value at recording.", text);
        }
        if let Some(text) = &mut effect.heading {
            self.text("Heading of the page", "Empty for any page.", text);
        }
    }

    /// Adds the fields for a text or a secret. A password that uses a secret gets no text field, so that the user does
    /// not type the password into the flow.
    fn input(&mut self, label: &str, secret_label: &str, input: &mut Input, is_password: bool) {
        let (mut text, mut secret) = match input.clone() {
            Input::Text(text) => (text, String::new()),
            Input::Secret { secret } => (String::new(), secret),
        };
        if is_password && !secret.is_empty() {
            self.parsed(
                secret_label,
                "The secret's name, not the password itself.",
                secret.clone(),
                &mut secret,
                |name| required(name).and_then(|name| secret_name(&name)),
            );
        } else {
            text = self.field(label, FieldKind::Long, "Shift+Enter adds a line.", text.clone()).unwrap_or(text);
            let hint = "A secret's name, to use it in place of the text above.";
            self.parsed(secret_label, hint, secret.clone(), &mut secret, secret_name);
        }
        *input = match secret.trim() {
            "" => Input::Text(text),
            name => Input::Secret { secret: name.to_owned() },
        };
    }

    fn text(&mut self, label: &str, hint: &'static str, text: &mut String) {
        self.parsed(label, hint, text.clone(), text, |new| Ok(new.to_owned()));
    }

    fn optional_text(&mut self, label: &str, hint: &'static str, text: &mut Option<String>) {
        let parse = |new: &str| Ok(Some(new.trim().to_owned()).filter(|new| !new.is_empty()));
        self.parsed(label, hint, text.clone().unwrap_or_default(), text, parse);
    }

    fn flag(&mut self, label: &str, flag: &mut bool) {
        if let Some(new) = self.field(label, FieldKind::Flag, "", flag.to_string()) {
            *flag = new == "true";
        }
    }

    fn parsed<T>(
        &mut self,
        label: &str,
        hint: &'static str,
        shown: String,
        place: &mut T,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) {
        match self.field(label, FieldKind::Text, hint, shown).as_deref().map(parse) {
            Some(Ok(value)) => *place = value,
            Some(Err(remedy)) => self.refuse(label, &remedy),
            None => {}
        }
    }

    /// Adds the field to the form, and returns its new value if the edit changes it.
    fn field(&mut self, label: &str, kind: FieldKind, hint: &'static str, value: String) -> Option<String> {
        let new = self.values.get(label).filter(|new| **new != value).cloned();
        self.fields.push(Field { label: label.to_owned(), kind, value, hint });
        new
    }

    fn refuse(&mut self, label: &str, remedy: &str) {
        self.failure.get_or_insert_with(|| Failure::usage(format!("{label}: {remedy}.")));
    }
}

fn required(text: &str) -> Result<String, String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or_else(|| "it cannot be empty".to_owned())
}

/// Only capitals are allowed, so that a password that is typed here by mistake is refused, and not shown or stored.
fn secret_name(text: &str) -> Result<String, String> {
    let is_a_name = text.trim().bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    match is_a_name && !text.trim().starts_with(|c: char| c.is_ascii_digit()) {
        true => Ok(text.trim().to_owned()),
        false => {
            Err("give a name in capitals, such as SHOP_PASSWORD. A replay asks for the password itself".to_owned())
        }
    }
}

fn lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned)
}

fn numbered(label: &str, index: usize) -> String {
    if index == 0 { label.to_owned() } else { format!("{label} ({})", index + 1) }
}
