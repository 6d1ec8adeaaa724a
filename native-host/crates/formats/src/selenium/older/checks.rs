//! Converts the older tools' `assert…`, `verify…`, `waitFor…` and `store…` commands. Each becomes one of a flow's own
//! checks where that means the same, because those can heal and explain a failure. The others become scripts.

use surefoot_core::flow::{Action, CheckAction, Compare};

use super::accessors::{counted, is_a_truth, takes_nothing};
use super::names;
use super::patterns::Pattern;
use crate::passwords::names_a_password;
use crate::selenium::source::{Command, Dialect};
use crate::selenium::text::bare;
use crate::selenium::walk::Walk;

/// A command's name, taken apart.
struct Parts {
    /// As a `.side` project spells it.
    verb: &'static str,
    negated: bool,
    accessor: String,
}

fn parts(name: &str) -> Option<Parts> {
    let verb =
        ["assert", "verify", "waitFor", "store"].into_iter().find(|verb| name.starts_with(&verb.to_lowercase()))?;
    let rest = &name[verb.len()..];
    let accessor =
        rest.replacen("not", "", 1).replace("elementvisible", "visible").replace("elementeditable", "editable");
    Some(Parts { verb, negated: rest.contains("not"), accessor })
}

impl Walk<'_> {
    /// Returns `None` for an unknown command.
    pub(super) fn accessor_actions(&mut self, command: &Command) -> Result<Option<Vec<Action>>, String> {
        let Some(parts) = parts(&command.command) else { return Ok(None) };
        if parts.accessor == "selected" {
            // The option's locator says what is compared, as in `value=2`.
            let known =
                command.value.split_once('=').filter(|(kind, _)| ["label", "value", "id", "index"].contains(kind));
            let (kind, value) = known.unwrap_or(("label", &command.value));
            return self.accessor_actions(&Command {
                value: value.to_owned(),
                ..command.named(&(command.command.clone() + kind))
            });
        }
        let Parts { verb, negated, ref accessor } = parts;
        // A pattern or a variable is the last argument. UI.Vision has the variable of `storeTitle` in the value.
        let is_in_target = takes_nothing(accessor) && (verb != "store" || command.value.trim().is_empty());
        let last = if is_in_target { &command.target } else { &command.value };
        if verb == "store" {
            return if negated { Ok(None) } else { Ok(self.store(accessor, command, last)?.map(|it| vec![it])) };
        }
        let pattern = self.pattern(if accessor == "textpresent" { &command.target } else { last }, negated);
        if let Some(own) = self.own_checks(&parts, &pattern, command)? {
            return Ok(Some(own));
        }
        let Some(actual) = self.js_accessor(accessor, &command.target, negated)? else { return Ok(None) };
        let holds = if is_a_truth(accessor) { actual } else { self.js_match(&pattern, &format!("({actual})"), true) };
        let condition = if negated { format!("!({holds})") } else { holds };
        Ok(Some(vec![Action::Check(CheckAction::AssertScript { condition, frames: self.frames()? })]))
    }

    fn store(&mut self, accessor: &str, command: &Command, variable: &str) -> Result<Option<Action>, String> {
        let (own, target) = match accessor {
            "text" => ("storeText", command.target.clone()),
            "value" => ("storeValue", command.target.clone()),
            "attribute" => ("storeAttribute", command.target.clone()),
            "xpathcount" | "csscount" => ("storeElementCount", counted(accessor, &command.target)),
            _ => {
                let Some(code) = self.js_accessor(accessor, &command.target, false)? else { return Ok(None) };
                return self.script_action(format!("return {code}"), variable).map(Some);
            }
        };
        self.action(own, &Command { target, ..command.named(own) }).map(Some)
    }

    /// Returns a flow's own checks for the command, if it has some that mean the same.
    fn own_checks(
        &mut self,
        parts: &Parts,
        pattern: &Pattern,
        command: &Command,
    ) -> Result<Option<Vec<Action>>, String> {
        use CheckAction::*;
        let (not, target) = (parts.negated, command.target.as_str());
        let in_a_project = |walk: &mut Self, what: &str, value: &str| {
            let name = format!("{}{}{what}", parts.verb, if not { "Not" } else { "" });
            walk.action(&name, &Command { value: value.to_owned(), ..command.named(&name) })
        };
        // A script would keep a password in the flow, whereas a flow's own check can hold a secret.
        let is_a_password = parts.accessor == "value" && self.locate(target)?.selectors.iter().any(names_a_password);
        let is_on_top = self.frames()?.is_empty();
        let action = match (parts.accessor.as_str(), pattern.as_text()) {
            ("elementpresent", _) => in_a_project(self, "Present", "")?,
            ("checked", _) => in_a_project(self, "Checked", "")?,
            ("editable", _) => in_a_project(self, "Editable", "")?,
            // In Selenese an element that is missing is an error, not an invisible one.
            ("visible", _)
                if not && !command.command.contains("element") && self.names.dialect != Dialect::UiVision =>
            {
                let present = Action::Check(AssertPresent { target: self.locate(target)? });
                return Ok(Some(vec![present, in_a_project(self, "Visible", "")?]));
            }
            ("visible", _) => in_a_project(self, "Visible", "")?,
            // Selenese trims the field's value, so without a script a check that it differs would pass too easily.
            ("value", Some((text, false))) if !not || is_a_password => in_a_project(self, "Value", text)?,
            // A password's `*` or `?` is hardly meant as a pattern.
            ("value", _) if is_a_password && !not && matches!(pattern, Pattern::Glob(_)) => {
                in_a_project(self, "Value", &command.value)?
            }
            ("selectedvalue", Some((text, false))) => in_a_project(self, "SelectedValue", text)?,
            ("selectedlabel", Some((text, false))) if !not => in_a_project(self, "SelectedLabel", text)?,
            ("text", Some((text, is_part))) => {
                let mut action = in_a_project(self, "Text", text)?;
                if let Action::Check(AssertText { contains, .. }) = &mut action {
                    *contains = is_part;
                }
                action
            }
            ("textpresent", Some((text, _))) if !text.is_empty() => {
                let (text, target) = (self.names.text(text), self.locate("css=body")?);
                Action::Check(AssertText { text, contains: true, not, target })
            }
            ("title", Some((text, contains))) if !not && is_on_top => {
                Action::Check(AssertTitle { title: self.names.text(text), contains })
            }
            ("location", Some((text, contains))) if !not && is_on_top && (contains || text.contains("://")) => {
                Action::Check(AssertUrl { url: self.names.text(text), contains })
            }
            ("expression", Some((text, false)))
                if !not && target.matches("${").count() == 1 && bare(target) != target.trim() =>
            {
                Action::Check(AssertVariable { variable: self.names.read(target), text: self.names.text(text) })
            }
            (name @ ("xpathcount" | "csscount"), Some((text, false))) if !not => {
                let Ok(count) = text.parse() else { return Ok(None) };
                let (attributes, properties) = Default::default();
                let target = self.locate(&counted(name, target))?;
                Action::Check(AssertMatches { count, compare: Compare::Exactly, attributes, properties, not, target })
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![action]))
    }

    /// Returns a check of a dialog as a `.side` project has it, or `None` for any other command.
    pub(super) fn dialog_check(
        &mut self,
        command: &Command,
        next: Option<&Command>,
    ) -> Result<Option<Command>, String> {
        let Some(Parts { verb, negated, accessor }) = parts(&command.command) else { return Ok(None) };
        let kind = accessor.trim_end_matches("present");
        let name = match kind {
            "alert" => "assertAlert",
            "confirmation" => "assertConfirmation",
            "prompt" => "assertPrompt",
            _ => return Ok(None),
        };
        let is_read_next =
            || next.and_then(|next| parts(&names::plain(&next.command).0)).is_some_and(|it| it.accessor == kind);
        let message = match (accessor.ends_with("present"), negated) {
            _ if verb == "store" => return Err(format!("a flow cannot store anything about a dialog. Use `{name}`.")),
            // A dialog that no step expects fails the run anyway, and one that is read next must not count twice.
            (true, _) if negated || is_read_next() => return Ok(Some(Command::default())),
            (true, _) => Some(String::new()),
            (false, false) if ["*", "glob:*"].contains(&command.target.trim()) => Some(String::new()),
            (false, false) => self.literal(&command.target),
            (false, true) => None,
        };
        let problem = "a dialog's message can only be compared exactly. Give the whole message, or * for any.";
        Ok(Some(Command { target: message.ok_or(problem)?, ..command.named(name) }))
    }
}
