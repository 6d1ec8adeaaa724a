//! Runs the steps that read their element. Some also accept a hidden element, to match the tools that they are imported
//! from.

use serde_json::Value;
use surefoot_core::flow::{Action, Read};
use surefoot_core::probe::{Handle, NotYet, Reading};
use surefoot_core::words::{clip, fold};

use super::act::sent;
use super::expect;
use super::ready::Halt;
use super::step::Taking;
use super::variables::text_of;
use crate::browser::Document;
use crate::heal::Finder;

impl Taking<'_, '_> {
    pub async fn read(&mut self, document: &Document, handle: Handle, is_hidden: bool) -> Result<(), Halt> {
        let action = &self.step.action;
        // These assertions pass as soon as the element is found.
        if matches!(action, Action::AssertVisible { .. } | Action::AssertPresent { .. }) {
            return Ok(());
        }
        if let Action::AssertScreenshot { .. } = action {
            return self.try_visual(self.seen.as_ref().map(|seen| seen.rect)).await;
        }
        let mut reading = document.read(handle).await??;
        if is_hidden {
            (reading.text, reading.shown_text) = (String::new(), None);
        }
        match action {
            Action::AssertText { text, contains, not, .. } => expect::text(&reading, text, *contains, *not),
            Action::AssertValue { value, not, .. } => {
                expect::value(&reading, self.replay.plan.text(value), value, *not)
            }
            Action::AssertChecked { checked, .. } => expect::checked(&reading, *checked),
            Action::AssertSelected { label, .. } => expect::selected(&reading, label),
            Action::AssertEditable { editable, .. } => expect::editable(&reading, *editable),
            Action::Store { pattern, read, attribute, .. } => {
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
            _ => Ok(()),
        }
    }

    /// Stores the value in the step's variable, and shows it in the step's title.
    pub fn store(&mut self, value: Value) {
        self.result.title = format!("{}: \"{}\"", self.step.describe(), clip(text_of(&value), 80));
        let variable = self.step.action.stores().unwrap_or_default();
        self.replay.variables.store(self.planned.scope, variable, value);
    }

    /// Tries the step on a hidden element, if its action allows that. Returns whether the step was performed.
    pub async fn try_on_hidden(&mut self, finder: &mut Finder<'_>, is_learnt: bool) -> Result<bool, Halt> {
        let action = &self.step.action;
        let may_be_hidden = match action {
            Action::AssertPresent { .. } | Action::MouseOut { .. } => true,
            Action::Store { read, attribute, .. } => read.is_some() || attribute.is_some(),
            Action::AssertText { text, not, .. } => !is_learnt && text.trim().is_empty() != *not,
            Action::AssertValue { .. }
            | Action::AssertChecked { .. }
            | Action::AssertSelected { .. }
            | Action::AssertEditable { .. }
            | Action::Click { .. } => !is_learnt,
            _ => false,
        };
        let hidden = if may_be_hidden { finder.hidden().await? } else { None };
        let Some((place, handle)) = hidden else { return Ok(false) };
        self.expect_dialogs();
        match action {
            Action::MouseOut { .. } => Ok(true),
            Action::Click { .. } => Ok(sent(place.document.pick_option(handle).await, Ok::<_, NotYet>(true))??),
            _ => self.read(&place.document, handle, true).await.map(|()| true),
        }
    }
}
