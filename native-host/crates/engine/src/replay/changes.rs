//! Handles a step that succeeds with a different outcome than at recording. Its new effect is proposed as a heal for
//! the user to review.

use surefoot_base::outcome::{Failure, Heal, NewOutcome, Rung, StepResult};
use surefoot_core::flow::{Effect, escape_variables};
use surefoot_formats::flat_flow::PlannedStep;
use surefoot_store::{HealKey, NewEffect, Proposal, Slot};

use super::dialogs::phrase;
use super::state::Replay;
use super::step_run::{Changes, StepRun};

impl StepRun<'_, '_> {
    /// Turns the noted differences into the step's heal. Fails if such a heal is not allowed.
    pub fn heal_outcome(&mut self) -> Result<(), Failure> {
        let news = self.replay.dialogs.take_changes();
        for (index, message) in news.reworded {
            let Some(recorded) = self.dialogs().get(index) else { continue };
            let effect = self.changes.note(phrase(recorded.kind, &recorded.message), phrase(recorded.kind, &message));
            effect.dialogs.iter_mut().skip(index).take(1).for_each(|it| it.message = escape_variables(&message));
        }
        self.learn_alerts(news.alerts);
        self.result.heal.iter_mut().for_each(|heal| heal.confirmed = true);
        let Changes { expected, actual, effect } = std::mem::take(&mut self.changes);
        if expected.is_empty() || self.replay.is_agent_step {
            return Ok(());
        }
        let (expected, actual, effect) =
            (expected.join("; "), actual.join("; "), self.replay.plan.secrets.redact_all(effect));
        let kept = self.replay.kept(self.planned, Slot::Effect);
        let was_rejected =
            kept.iter().filter(|it| it.is_rejected).flat_map(|it| &it.proposal.effect).any(|it| it.new == effect);
        let refusal = if self.has_new_label {
            Failure::test("Its control has a new label, and it did something else than at recording.")
                .with_remedy("If both are intended, repair the flow.")
        } else if was_rejected {
            Failure::test("It did something else than at recording, and that was rejected in a review.")
                .with_remedy("Fix the application, or take the rejection back among the heals.")
        } else if !self.replay.options.heal_options.may_heal {
            Failure::test("It did something else than at recording.")
                .with_remedy("Run it with healing on to review that.")
        } else {
            let target = self.step.action.target().cloned().unwrap_or_default();
            let own = || Heal {
                confidence: 1.0,
                confirmed: true,
                old: target.clone(),
                new: target.clone(),
                ..Heal::by(Rung::Outcome)
            };
            self.result.heal.get_or_insert_with(|| own().into()).outcome =
                Some(NewOutcome { expected, actual, id: None });
            self.replay.new_effect = Some(effect);
            return Ok(());
        };
        self.result.heal.iter_mut().for_each(|heal| heal.confirmed = false);
        Err(Failure { expected: Some(expected), actual: Some(actual), ..refusal })
    }
}

impl<'a> Replay<'a> {
    /// Stores the step's new effect as a heal that awaits review.
    pub(super) async fn keep_outcome(
        &mut self,
        planned: &'a PlannedStep,
        new: Effect,
        result: &mut StepResult,
    ) -> Result<(), Failure> {
        let (Some(file), Some(recorded), Some(heal)) =
            (self.file_of(planned), planned.step.effect.clone(), &mut result.heal)
        else {
            return Ok(());
        };
        let (effect, store) = (Some(NewEffect { recorded, new }), self.options.store);
        let id = match self.kept(planned, Slot::Effect).into_iter().find(|it| it.proposal.effect == effect) {
            Some(pending) => store.count_heal(&pending.id).await.map(|()| pending.id)?,
            None => {
                let reasons = vec!["the step succeeded in another way than at recording".to_owned()];
                let own = Heal {
                    confidence: 1.0,
                    confirmed: true,
                    reasons,
                    outcome: heal.outcome.clone(),
                    ..Heal::by(Rung::Outcome)
                };
                let (heal, title) = self.plan.secrets.redact_all((own, result.title.clone()));
                let (target, recorded, usage, baseline) = Default::default();
                let (run, number, shot) = (self.options.run.to_owned(), result.number, result.after.clone());
                let key = HealKey { file: file.to_owned(), step: planned.own_id.clone(), slot: Slot::Effect, recorded };
                self.memory.forget(file);
                store
                    .remember_heal(&key, &Proposal { target, heal, title, run, number, shot, usage, baseline, effect })
                    .await?
            }
        };
        heal.outcome.iter_mut().for_each(|outcome| outcome.id = Some(id.clone()));
        if heal.rung == Rung::Outcome {
            heal.id = Some(id);
        }
        Ok(())
    }
}
