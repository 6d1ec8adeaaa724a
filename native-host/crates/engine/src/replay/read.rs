//! Runs the steps that read their element. Some also accept a hidden element, to match the tools that they are imported
//! from.

use serde_json::Value;
use surefoot_core::flow::{Action, CheckAction, InputAction, Read};
use surefoot_core::probe::{Handle, NotYet, Reading};
use surefoot_core::words::{clip, fold};
use surefoot_driver::Document;
use surefoot_formats::variables::text_of;

use super::action_target::ok_if_gone;
use super::expect;
use super::ready::{Halt, misrouted};
use super::step_run::StepRun;
use crate::heal::TargetFinder;

impl StepRun<'_, '_> {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub async fn read(
        &mut self,
        check: &CheckAction,
        document: &Document,
        handle: Handle,
        is_hidden: bool,
    ) -> Result<(), Halt> {
        use CheckAction::*;
        // These assertions pass as soon as the element is found.
        if matches!(check, AssertVisible { .. } | AssertPresent { .. }) {
            return Ok(());
        }
        if let AssertScreenshot { .. } = check {
            return self.try_visual(self.seen.as_ref().map(|seen| seen.rect)).await;
        }
        let mut reading = document.read(handle).await??;
        if is_hidden {
            (reading.text, reading.shown_text) = (String::new(), None);
        }
        match check {
            AssertText { text, contains, not, .. } => expect::text(&reading, text, *contains, *not),
            AssertValue { value, not, .. } => expect::value(&reading, &self.replay.plan.text(value), value, *not),
            AssertChecked { checked, .. } => expect::checked(&reading, *checked),
            AssertSelected { label, .. } => expect::selected(&reading, label),
            AssertEditable { editable, .. } => expect::editable(&reading, *editable),
            Store { pattern, read, attribute, .. } => {
                let attribute = attribute.as_deref().or((*read == Some(Read::Value)).then_some("value"));
                let text = match (attribute, read) {
                    (Some(name), _) => document.attribute(handle, name).await??,
                    (None, Some(_)) if is_hidden => Some(String::new()),
                    (None, Some(_)) => {
                        let shown = document.attribute(handle, "innerText").await??.unwrap_or(reading.text);
                        let lines = shown.lines().map(fold).filter(|line| !line.is_empty());
                        Some(lines.collect::<Vec<_>>().join("\n"))
                    }
                    (None, None) => {
                        return expect::stored(&reading, pattern.as_deref()).map(|it| self.store(it.into()));
                    }
                };
                let is_password =
                    reading.is_password && attribute.is_none_or(|name| name.eq_ignore_ascii_case("value"));
                let value = match (text, pattern) {
                    (text, None) if !is_password => text.into(),
                    (text, pattern) => {
                        let read = Reading { text: text.unwrap_or_default(), is_password, ..Reading::default() };
                        expect::stored(&read, pattern.as_deref())?.into()
                    }
                };
                self.store(value);
                Ok(())
            }
            AssertUrl { .. }
            | AssertTitle { .. }
            | AssertCount { .. }
            | AssertMatches { .. }
            | AssertVariable { .. }
            | AssertScript { .. }
            | AssertScreenshot { .. }
            | AssertPresent { .. }
            | AssertVisible { .. }
            | AssertHidden { .. } => Err(misrouted().into()),
        }
    }

    /// Stores the value in the step's variable, and shows it in the step's title.
    pub fn store(&mut self, value: Value) {
        self.result.title = format!("{}: \"{}\"", self.step.describe(), clip(text_of(&value), 80));
        let variable = self.step.action.stores().unwrap_or_default();
        self.replay.variables.store(self.planned.scope, variable, value);
    }

    /// Tries the step on a hidden element, if its action allows that. Returns whether the step was performed.
    pub async fn try_on_hidden(&mut self, finder: &mut TargetFinder<'_>, is_learnt: bool) -> Result<bool, Halt> {
        use CheckAction::*;
        use InputAction::*;
        let action = &self.step.action;
        let may_be_hidden = match action {
            Action::Check(AssertPresent { .. }) | Action::Input(MouseOut { .. }) => true,
            Action::Check(Store { read, attribute, .. }) => read.is_some() || attribute.is_some(),
            Action::Check(AssertText { text, not, .. }) => !is_learnt && text.trim().is_empty() != *not,
            Action::Check(
                AssertValue { .. } | AssertChecked { .. } | AssertSelected { .. } | AssertEditable { .. },
            )
            | Action::Input(Click { .. }) => !is_learnt,
            _ => false,
        };
        let hidden = if may_be_hidden { finder.hidden().await? } else { None };
        let Some((place, handle)) = hidden else { return Ok(false) };
        self.expect_dialogs();
        match action {
            Action::Input(MouseOut { .. }) => Ok(true),
            Action::Input(Click { .. }) => {
                Ok(ok_if_gone(place.document.pick_option(handle).await, Ok::<_, NotYet>(true))??)
            }
            Action::Check(check) => self.read(check, &place.document, handle, true).await.map(|()| true),
            _ => Ok(false),
        }
    }
}
