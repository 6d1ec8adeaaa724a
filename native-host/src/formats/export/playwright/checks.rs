//! Exports assertion steps as Playwright assertions.

use surefoot_core::flow::{Action, Compare, Step, fill_variables, reference};
use surefoot_core::target::Target;
use surefoot_core::words::fold;

use super::super::quoted;
use super::lacks;
use super::language::{Call, Phrase};
use super::locators::is_an_editor;
use super::values::Form;
use super::writer::{Options, Writer};

/// Tags that are compared without `useInnerText`: they hold no block elements, and CSS often capitalises their text.
const PLAIN_TAGS: [&str; 11] = ["a", "button", "h1", "h2", "h3", "h4", "h5", "h6", "label", "span", "th"];

impl Writer<'_> {
    pub fn check(&mut self, page: &str, step: &Step) -> Result<(), String> {
        if step.soft && !(self.language.is_playwright_test() && step.action.target().is_some()) {
            self.notices.insert("Where a soft check fails, this test ends, and the flow would go on.".to_owned());
        }
        let (mut options, none): (Options, _) = (Vec::new(), Vec::new);
        let (subject, not, method, arguments) = match &step.action {
            Action::AssertUrl { url, contains: false } => {
                (page.to_owned(), false, "toHaveURL", vec![self.text(&self.flat.address(url)?)?])
            }
            Action::AssertTitle { title, contains: false } => {
                (page.to_owned(), false, "toHaveTitle", vec![self.text(&fold(title))?])
            }
            Action::AssertUrl { url: part, .. } | Action::AssertTitle { title: part, .. } => {
                let is_url = matches!(step.action, Action::AssertUrl { .. });
                let Ok(plain) = fill_variables(part, |_| Err(())) else {
                    let function =
                        format!("(part) => {}.includes(part)", if is_url { "location.href" } else { "document.title" });
                    let arguments = vec![self.language.function(&function), self.text(part)?];
                    self.run(page, "Page", "waitForFunction", arguments, options);
                    return Ok(());
                };
                let pattern = self.phrase(Phrase::Pattern, &[&quoted(&literally(&plain))]);
                (page.to_owned(), false, if is_url { "toHaveURL" } else { "toHaveTitle" }, vec![pattern])
            }
            Action::AssertScript { frames, .. } if !frames.is_empty() => {
                return Err(lacks("way to wait for a script in a frame that a locator names"));
            }
            Action::AssertScript { condition, .. } => {
                let arguments = self.script(condition, Form::Awaited, false);
                self.run(page, "Page", "waitForFunction", arguments, options);
                return Ok(());
            }
            Action::AssertVariable { variable, text } => {
                let (actual, expected) = (self.text(&reference(variable))?, self.text(text)?);
                self.say(Phrase::AssertEqual, &[&actual, &expected]);
                return Ok(());
            }
            Action::AssertText { text, contains, not, target } => {
                let is_plain =
                    target.fingerprint.as_deref().is_some_and(|print| PLAIN_TAGS.contains(&print.tag.as_str()));
                options.extend((!is_plain && fold(text).contains(' ')).then(|| ("useInnerText", self.truth(true))));
                (
                    self.locator(page, target)?,
                    *not,
                    if *contains { "toContainText" } else { "toHaveText" },
                    vec![self.text(&fold(text))?],
                )
            }
            Action::AssertValue { value, not, target } => (
                self.locator(page, target)?,
                *not,
                if is_an_editor(target) { "toHaveText" } else { "toHaveValue" },
                vec![self.input(value)?],
            ),
            Action::AssertSelected { label, target } => {
                let list = self.locator(page, target)?;
                let chosen = self.narrow(&list, "Locator", "locator", vec![quoted("option:checked")], Vec::new());
                (self.language.member(&chosen, "first"), false, "toHaveText", vec![self.text(label)?])
            }
            Action::AssertChecked { checked, target } => (self.locator(page, target)?, !checked, "toBeChecked", none()),
            Action::AssertEditable { editable, target } => {
                (self.locator(page, target)?, !editable, "toBeEditable", none())
            }
            Action::AssertPresent { target } => (self.locator(page, target)?, false, "toBeAttached", none()),
            Action::AssertVisible { target } => (self.locator(page, target)?, false, "toBeVisible", none()),
            Action::AssertHidden { target } if target.fingerprint.is_some() => {
                (self.locator(page, target)?, false, "toBeHidden", none())
            }
            Action::AssertHidden { target } | Action::AssertCount { target, .. } => {
                let count = if let Action::AssertCount { count, .. } = step.action { count } else { 0 };
                let all = self.matches(page, target)?;
                (self.visible(&all), false, "toHaveCount", vec![count.to_string()])
            }
            Action::AssertMatches { target, .. } => return self.check_matches(page, step, target),
            Action::AssertScreenshot { baseline, tolerance, masks, target } if self.language.is_playwright_test() => {
                self.notices
                    .insert("Playwright keeps its own baselines. Make them with --update-snapshots.".to_owned());
                let masks = masks.iter().map(|mask| self.matches(page, mask)).collect::<Result<Vec<_>, _>>()?;
                options.extend((!masks.is_empty()).then(|| ("mask", self.phrase(Phrase::List, &[&masks.join(", ")]))));
                options.extend(tolerance.map(|share| ("maxDiffPixelRatio", share.to_string())));
                let subject = target.as_ref().map_or(Ok(page.to_owned()), |target| self.locator(page, target))?;
                (
                    subject,
                    false,
                    "toHaveScreenshot",
                    vec![quoted(baseline.rsplit(['/', '\\']).next().unwrap_or(baseline))],
                )
            }
            _ => return Err(lacks("such check in this language")),
        };
        let class = if subject == page { "Page" } else { "Locator" };
        self.expect(step, &subject, not, Call { class, method, arguments, options, is_async: true });
        Ok(())
    }

    fn check_matches(&mut self, page: &str, step: &Step, target: &Target) -> Result<(), String> {
        let Action::AssertMatches { count, compare, attributes, properties, not, .. } = &step.action else {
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
                    serde_json::Value::Bool(truth) => self.truth(*truth),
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
        self.say(Phrase::Do, &[&assertion]);
    }
}

/// Escapes text for a regular expression, in the syntax that all the target languages share.
pub fn literally(text: &str) -> String {
    text.chars().flat_map(|c| "\\^$.|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
