//! Exports a flow's texts, variables and scripts as expressions in the target language.

use surefoot_base::secrets;
use surefoot_core::credentials::names_a_code;
use surefoot_core::flow::{
    Action, Amount, CheckAction, ControlAction, Input, Read, fill_variables, rewrite_script, secret_in, split_name,
};

use super::language::{Part, Snippet};
use super::writer::{Variable, Writer};
use crate::export::output::quoted;

/// A placeholder that marks each variable's position while a text is split into literals and code.
const MARK: &str = "\u{0}\u{f8ff}";

/// How a flow's script is used: as a function body, or as a condition.
#[derive(Clone, Copy)]
pub enum ScriptUse {
    Body,
    Condition,
    /// A condition that is waited for.
    Awaited,
}

/// Whether the secret may be an `otpauth://` address where the test runs.
pub fn is_a_code(input: &Input) -> bool {
    matches!(input, Input::Secret { secret } if names_a_code(secret) || secrets::gives_codes(secret))
}

impl Writer<'_> {
    /// Names each variable, and works out what it holds and where it is declared.
    pub fn declare_variables(&mut self) {
        let mut depth = 0_usize;
        for step in self.flat.steps.iter().map(|placed| &placed.step) {
            depth = (depth + usize::from(step.action.opens_block()))
                .saturating_sub(usize::from(step.action == Action::Control(ControlAction::End {})));
            let Some(name) = step.action.stores() else { continue };
            let is_text = match &step.action {
                Action::Control(ControlAction::Set { json, .. }) => !json,
                Action::Check(CheckAction::Store { read, attribute, .. }) => {
                    *read != Some(Read::Count) && attribute.is_none()
                }
                _ => false,
            };
            let variable = match self.variables.remove(name) {
                Some(known) => Variable { is_text: is_text && known.is_text, is_hoisted: true, ..known },
                None => {
                    let is_hoisted = depth > 0 || step.optional || step.effect.is_some();
                    Variable { name: self.new_name(name), is_text, is_hoisted }
                }
            };
            self.variables.insert(name.to_owned(), variable);
        }
        for Variable { name, is_text, .. } in
            self.variables.clone().into_values().filter(|variable| variable.is_hoisted)
        {
            self.hoist(&name, if is_text { Snippet::TextType } else { Snippet::AnyType });
        }
    }

    pub fn store(&mut self, variable: &str, value: &str) {
        if let Some(Variable { name, is_text, is_hoisted }) = self.variables.get(variable).cloned() {
            self.assign(&name, value, if is_text { Snippet::TextType } else { Snippet::AnyType }, is_hoisted);
        }
    }

    /// Returns the code for a variable or a path into one, such as `user.name`, and whether its value is a string.
    pub fn value(&mut self, written: &str) -> Result<(String, bool), String> {
        if let Some(secret) = secret_in(written) {
            return Ok((self.phrase(Snippet::Environment, &[&quoted(&secrets::variable(secret))]), true));
        }
        if let Some(generator) = written.strip_prefix('$') {
            return self
                .generate(generator)
                .map(|code| (code, true))
                .ok_or_else(|| format!("${{{written}}} is no generated value."));
        }
        let (name, path) = if self.variables.contains_key(written) { (written, "") } else { split_name(written) };
        let Some(Variable { name: mut code, is_text, .. }) = self.variables.get(name).cloned() else {
            let variable = name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            self.notices.insert(format!("${{{name}}} has no value in the flow, so it is read from {variable}."));
            return Ok((self.phrase(Snippet::Environment, &[&quoted(&variable)]), true));
        };
        for key in path.split(['.', '[', ']']).map(|key| key.trim_matches(['"', '\''])).filter(|key| !key.is_empty()) {
            code = match key.parse::<u32>() {
                Ok(index) => self.phrase(Snippet::Item, &[&code, &index.to_string()]),
                Err(_) if key == "length" => self.phrase(Snippet::Length, &[&code]),
                Err(_) => self.phrase(Snippet::Field, &[&code, &quoted(key)]),
            };
        }
        Ok((code, is_text && path.is_empty()))
    }

    fn generate(&mut self, name: &str) -> Option<String> {
        let phrase = match name {
            "random" => Snippet::Random,
            "number" => Snippet::Number,
            "uuid" => Snippet::Uuid,
            "timestamp" => Snippet::Timestamp,
            _ => {
                let days = name.strip_prefix("today")?;
                let days: i32 = if days.is_empty() { 0 } else { days.parse().ok()? };
                return Some(self.phrase(Snippet::Today, &[&days.to_string()]));
            }
        };
        Some(self.phrase(phrase, &[]))
    }

    /// Returns a string expression for text that may contain variables.
    pub fn text(&mut self, written: &str) -> Result<String, String> {
        let mut codes = Vec::new();
        let marked = fill_variables(&written.replace(MARK, ""), |name| {
            let (code, is_text) = self.value(name)?;
            codes.push(Part::Code(if is_text { code } else { self.phrase(Snippet::AsText, &[&code]) }));
            Ok::<_, String>(MARK.to_owned())
        })?;
        let (mut parts, mut codes) = (Vec::new(), codes.into_iter());
        for text in marked.split(MARK) {
            parts.extend((!text.is_empty()).then(|| Part::Text(text.to_owned())).into_iter().chain(codes.next()));
        }
        Ok(self.language.text(&parts))
    }

    pub fn input(&mut self, input: &Input) -> Result<String, String> {
        match input {
            Input::Text(text) => self.text(text),
            Input::Secret { secret } => {
                let value = self.phrase(Snippet::Environment, &[&quoted(&secrets::variable(secret))]);
                Ok(if is_a_code(input) { self.phrase(Snippet::OneTimeCode, &[&value]) } else { value })
            }
        }
    }

    pub fn amount(&mut self, amount: &Amount) -> Result<String, String> {
        match amount.get() {
            Some(number) => Ok(number.to_string()),
            None => self.text(&amount.to_string()).map(|text| self.phrase(Snippet::AsNumber, &[&text])),
        }
    }

    /// Returns the arguments of the call that runs a flow's script. With `is_on_an_element`, the script's function
    /// receives the element first and the variables second.
    pub fn script(&mut self, code: &str, form: ScriptUse, is_on_an_element: bool) -> Vec<String> {
        let mut passed = Vec::new();
        let code = rewrite_script(code.trim(), |written| {
            let (name, path) = if self.variables.contains_key(written) { (written, "") } else { split_name(written) };
            let name = self.variables.get(name)?.name.clone();
            let code = format!("$vars.{name}{path}");
            passed.extend(Some((name.clone(), name)).filter(|pair| !passed.contains(pair)));
            Some(code)
        });
        let parameters = match (passed.is_empty(), is_on_an_element) {
            (true, _) => "()",
            (false, false) => "($vars)",
            (false, true) => "(_, $vars)",
        };
        let end = if code.contains("//") { "\n" } else { "" };
        let is_async = ["await", "async", "Promise", "fetch(", ".then("].iter().any(|sign| code.contains(sign));
        let (start, condition) = (if is_async { "async " } else { "" }, format!("{}{end}", code.trim_end_matches(';')));
        let function = match form {
            ScriptUse::Body => format!("{start}{parameters} => {{ {code}{end} }}"),
            _ if !is_async => format!("{parameters} => Boolean({condition})"),
            ScriptUse::Condition => format!("async {parameters} => Boolean(await ({condition}))"),
            // `waitForFunction` treats any promise as true, so the function does its own polling.
            ScriptUse::Awaited => format!(
                "async {parameters} => {{ while (!(await ({condition}))) await new Promise(requestAnimationFrame); return true }}"
            ),
        };
        self.uses.insert("script".to_owned());
        self.language.script(&function, &passed)
    }
}
