//! Checks that a filled field keeps its value until the form is submitted. If it does not, the step that filled it
//! fails.

use surefoot_base::outcome::Failure;
use surefoot_core::fingerprint::Kind;
use surefoot_core::flow::{Action, CheckAction, Input, InputAction};
use surefoot_core::probe::{Reading, Rewritten, Watch};
use surefoot_driver::Document;

use super::expect;
use super::state::{Fields, Replay};
use super::step_run::StepRun;

pub fn not_kept(reading: &Reading, input: &Input) -> Failure {
    expect::other_value("The field did not keep its value.", reading, input).with_remedy(
        "The page limits or rewrites this field. Change the step's value, or repair the flow and accept what the field makes of it.",
    )
}

impl Replay<'_> {
    /// The number of the first step that may still turn out to have failed.
    pub fn first_unsettled(&self) -> Option<usize> {
        self.fields.filled.first().map(|(number, _)| *number)
    }

    /// Returns the number and the failure of an earlier step whose field turned out to have lost its value.
    pub fn take_earlier_failure(&mut self) -> Option<(usize, Failure)> {
        self.fields.earlier_failure.take().map(|(number, failure)| (number, self.plan.secrets.redact_all(failure)))
    }

    /// Fails if a filled field has lost its value. With `leaves`, the focused field is blurred first.
    pub(super) async fn check_fields(&mut self, leaves: bool) -> Result<(), Failure> {
        let Some(document) = self.fields.document.as_ref().filter(|_| !self.fields.filled.is_empty()) else {
            return Ok(());
        };
        // If the document is gone, there are no values left to check.
        let Ok(Some(Rewritten { id, value, is_secret })) = document.rewritten_field(leaves).await else {
            return Ok(());
        };
        let Some((number, input)) = self.fields.filled.iter().find(|(number, _)| *number == id as usize) else {
            return Ok(());
        };
        let failure = not_kept(&Reading { value: Some(value), is_secret, ..Reading::default() }, input);
        self.fields.earlier_failure = Some((*number, failure.clone()));
        Err(failure)
    }
}

impl StepRun<'_, '_> {
    /// Returns the values that the field may hold besides the one entered. `None` means any value, because the next
    /// step asserts the field's value itself.
    pub fn other_values(&mut self) -> Option<Vec<String>> {
        let first = |action: &Action| action.target().and_then(|target| target.selectors.first().cloned());
        let reads_it = |action: &Action| {
            matches!(action, Action::Check(CheckAction::AssertValue { .. } | CheckAction::AssertSelected { .. }))
                && first(action) == first(&self.planned.step.action)
        };
        if self.later_steps().next().is_some_and(|next| reads_it(&next.step.action)) {
            return None;
        }
        let becomes = self.step.effect.as_ref().and_then(|effect| effect.becomes.as_deref());
        Some(Vec::from_iter(becomes.and_then(|text| self.replay.variables.fill_text(text, self.planned.scope))))
    }

    /// Returns the fields that the page's guard should check and watch during input into this document.
    pub async fn watch_in(&mut self, document: &Document, accepted: Option<&Vec<String>>) -> Result<Watch, Failure> {
        if self.replay.fields.document.as_ref() != Some(document) {
            self.replay.check_fields(true).await?;
            self.replay.fields = Fields { document: Some(document.clone()), ..Fields::default() };
        }
        let is_watched = self.step.action.fills() && !self.step.soft && !self.replay.is_agent_step;
        let field = accepted.filter(|_| is_watched).map(|accepted| (self.result.number as u32, accepted.clone()));
        Ok(Watch { checks_earlier: !self.replay.fields.filled.is_empty(), field })
    }

    /// Updates the list of watched fields. Call this after the step's input. `kind` is the kind of its element.
    pub fn note_input(&mut self, kind: Option<Kind>) {
        use InputAction::*;
        let filled = &mut self.replay.fields.filled;
        match &self.step.action {
            Action::Input(Fill { value, .. } | Type { value, .. }) => filled.push((self.result.number, value.clone())),
            Action::Input(Select { options, .. }) => {
                let names = options.iter().filter_map(|option| option.label.clone().or(option.value.clone()));
                filled.push((self.result.number, Input::Text(names.collect::<Vec<_>>().join(", "))));
            }
            Action::Input(Press { key, .. }) if key.ends_with("Tab") => {}
            Action::Input(Click { .. }) if matches!(kind, Some(Kind::Field | Kind::Password)) => {}
            Action::Input(Hover { .. } | Scroll { .. } | Wheel { .. }) => {}
            // Any other input may legitimately clear the fields, as submitting a form does, so stop watching them.
            _ => filled.clear(),
        }
    }
}
