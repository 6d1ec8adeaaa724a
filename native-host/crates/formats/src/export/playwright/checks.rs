//! Exports assertion steps as Playwright assertions.

use surefoot_core::flow::{Action, CheckAction, Compare, Step, fill_variables, reference};
use surefoot_core::target::Target;
use surefoot_core::words::fold;

use super::lacks;
use super::language::{Call, Snippet};
use super::locators::is_an_editor;
use super::values::ScriptUse;
use super::writer::{Options, Writer};
use crate::export::output::quoted;

/// Tags that are compared without `useInnerText`: they hold no block elements, and CSS often capitalises their text.
const PLAIN_TAGS: [&str; 11] = ["a", "button", "h1", "h2", "h3", "h4", "h5", "h6", "label", "span", "th"];

impl Writer<'_> {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn check(&mut self, page: &str, step: &Step) -> Result<(), String> {
        use CheckAction::*;
        if step.soft && !(self.language.is_playwright_test() && step.action.target().is_some()) {
            self.notices.insert("Where a soft check fails, this test ends, and the flow would go on.".to_owned());
        }
        let (mut options, none): (Options, _) = (Vec::new(), Vec::new);
        let (subject, not, method, arguments) = match &step.action {
            Action::Check(AssertUrl { url, contains: false }) => {
                (page.to_owned(), false, "toHaveURL", vec![self.text(&self.flat.address(url)?)?])
            }
            Action::Check(AssertTitle { title, contains: false }) => {
                (page.to_owned(), false, "toHaveTitle", vec![self.text(&fold(title))?])
            }
            Action::Check(AssertUrl { url: part, .. } | AssertTitle { title: part, .. }) => {
                let is_url = matches!(step.action, Action::Check(AssertUrl { .. }));
                let Ok(plain) = fill_variables(part, |_| Err(())) else {
                    let function =
                        format!("(part) => {}.includes(part)", if is_url { "location.href" } else { "document.title" });
                    let arguments = vec![self.language.function(&function), self.text(part)?];
                    self.run(page, "Page", "waitForFunction", arguments, options);
                    return Ok(());
                };
                let pattern = self.phrase(Snippet::Pattern, &[&quoted(&escape_regex(&plain))]);
                (page.to_owned(), false, if is_url { "toHaveURL" } else { "toHaveTitle" }, vec![pattern])
            }
            Action::Check(AssertScript { frames, .. }) if !frames.is_empty() => {
                return Err(lacks("way to wait for a script in a frame that a locator names"));
            }
            Action::Check(AssertScript { condition, .. }) => {
                let arguments = self.script(condition, ScriptUse::Awaited, false);
                self.run(page, "Page", "waitForFunction", arguments, options);
                return Ok(());
            }
            Action::Check(AssertVariable { variable, text }) => {
                let (actual, expected) = (self.text(&reference(variable))?, self.text(text)?);
                self.write_statement(Snippet::AssertEqual, &[&actual, &expected]);
                return Ok(());
            }
            Action::Check(AssertText { text, contains, not, target }) => {
                let is_plain = target
                    .fingerprint
                    .as_deref()
                    .is_some_and(|fingerprint| PLAIN_TAGS.contains(&fingerprint.tag.as_str()));
                options
                    .extend((!is_plain && fold(text).contains(' ')).then(|| ("useInnerText", self.bool_literal(true))));
                (
                    self.locator(page, target)?,
                    *not,
                    if *contains { "toContainText" } else { "toHaveText" },
                    vec![self.text(&fold(text))?],
                )
            }
            Action::Check(AssertValue { value, not, target }) => (
                self.locator(page, target)?,
                *not,
                if is_an_editor(target) { "toHaveText" } else { "toHaveValue" },
                vec![self.input(value)?],
            ),
            Action::Check(AssertSelected { label, target }) => {
                let list = self.locator(page, target)?;
                let chosen = self.narrow(&list, "Locator", "locator", vec![quoted("option:checked")], Vec::new());
                (self.language.member(&chosen, "first"), false, "toHaveText", vec![self.text(label)?])
            }
            Action::Check(AssertChecked { checked, target }) => {
                (self.locator(page, target)?, !checked, "toBeChecked", none())
            }
            Action::Check(AssertEditable { editable, target }) => {
                (self.locator(page, target)?, !editable, "toBeEditable", none())
            }
            Action::Check(AssertPresent { target }) => (self.locator(page, target)?, false, "toBeAttached", none()),
            Action::Check(AssertVisible { target }) => (self.locator(page, target)?, false, "toBeVisible", none()),
            Action::Check(AssertHidden { target }) if target.fingerprint.is_some() => {
                (self.locator(page, target)?, false, "toBeHidden", none())
            }
            Action::Check(AssertHidden { target } | AssertCount { target, .. }) => {
                let count = if let Action::Check(AssertCount { count, .. }) = step.action { count } else { 0 };
                let all = self.matches(page, target)?;
                (self.visible(&all), false, "toHaveCount", vec![count.to_string()])
            }
            Action::Check(AssertMatches { target, .. }) => return self.check_matches(page, step, target),
            Action::Check(AssertScreenshot { baseline, tolerance, masks, target })
                if self.language.is_playwright_test() =>
            {
                self.notices
                    .insert("Playwright keeps its own baselines. Make them with --update-snapshots.".to_owned());
                let masks = masks.iter().map(|mask| self.matches(page, mask)).collect::<Result<Vec<_>, _>>()?;
                options.extend((!masks.is_empty()).then(|| ("mask", self.phrase(Snippet::List, &[&masks.join(", ")]))));
                options.extend(tolerance.map(|share| ("maxDiffPixelRatio", share.to_string())));
                let subject = target.as_ref().map_or(Ok(page.to_owned()), |target| self.locator(page, target))?;
                (
                    subject,
                    false,
                    "toHaveScreenshot",
                    vec![quoted(baseline.rsplit(['/', '\\']).next().unwrap_or(baseline))],
                )
            }
            Action::Tab(_)
            | Action::Input(_)
            | Action::Check(Store { .. } | AssertScreenshot { .. })
            | Action::Control(_) => return Err(lacks("such check in this language")),
        };
        let class = if subject == page { "Page" } else { "Locator" };
        self.expect(step, &subject, not, Call { class, method, arguments, options, is_async: true });
        Ok(())
    }

    fn check_matches(&mut self, page: &str, step: &Step, target: &Target) -> Result<(), String> {
        let Action::Check(CheckAction::AssertMatches { count, compare, attributes, properties, not, .. }) =
            &step.action
        else {
            return Ok(());
        };
        let call =
            |method, arguments| Call { class: "Locator", method, arguments, options: Vec::new(), is_async: true };
        let all = self.matches(page, target)?;
        let nth =
            |writer: &Self, index: u32| writer.narrow(&all, "Locator", "nth", vec![index.to_string()], Vec::new());
        let asks_more = attributes.len() + properties.len() > 0;
        if asks_more && (*not || *compare == Compare::AtMost || *count > 10) {
            return Err(lacks("check of what an unknown number of elements have"));
        }
        match compare {
            Compare::Exactly => self.expect(step, &all, *not, call("toHaveCount", vec![count.to_string()])),
            Compare::AtLeast if *count == 0 => {}
            Compare::AtLeast => self.expect(step, &nth(self, count - 1), *not, call("toBeAttached", Vec::new())),
            Compare::AtMost => self.expect(step, &nth(self, *count), !not, call("toBeAttached", Vec::new())),
        }
        for element in (0..*count).take_while(|_| asks_more).map(|index| nth(self, index)).collect::<Vec<_>>() {
            for (name, text) in attributes {
                let arguments = vec![quoted(name), self.text(text)?];
                self.expect(step, &element, false, call("toHaveAttribute", arguments));
            }
            for (name, value) in properties {
                let value = match value {
                    serde_json::Value::String(text) => quoted(text),
                    serde_json::Value::Bool(truth) => self.bool_literal(*truth),
                    // Java takes a whole number for an `int`, and does not compile one that is too large for it.
                    serde_json::Value::Number(number)
                        if number.as_i64().is_some_and(|it| i32::try_from(it).is_err()) =>
                    {
                        format!("{number}.0")
                    }
                    serde_json::Value::Number(number) => number.to_string(),
                    _ => return Err(lacks("check of a part of a property")),
                };
                self.expect(step, &element, false, call("toHaveJSProperty", vec![quoted(name), value]));
            }
        }
        Ok(())
    }

    fn expect(&mut self, step: &Step, subject: &str, not: bool, mut call: Call) {
        self.uses.insert("expect".to_owned());
        call.options.extend(step.timeout.map(|ms| ("timeout", ms.to_string())));
        let assertion = self.language.expect(subject, not, step.soft, call);
        self.write_statement(Snippet::Do, &[&assertion]);
    }
}

/// Escapes text for a regular expression, in the syntax that all the target languages share.
pub fn escape_regex(text: &str) -> String {
    text.chars().flat_map(|c| "\\^$.|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
