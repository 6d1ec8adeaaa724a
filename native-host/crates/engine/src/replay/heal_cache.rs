//! Manages remembered heals during a run: loads them, counts their successes, stores new ones and drops failed ones.

use std::path::Path;

use surefoot_base::files;
use surefoot_base::outcome::{Failure, FailureKind, Heal, Rung, Shot, StepResult};
use surefoot_core::flow::escape_variables;
use surefoot_core::target::Target;
use surefoot_core::words::replace_words;
use surefoot_driver::Screenshot;
use surefoot_formats::flat_flow::PlannedStep;
use surefoot_pixels::pictures;
use surefoot_store::{HealKey, Proposal, Slot, StoredHeal};

use super::state::{HealReuse, Replay};

impl<'a> Replay<'a> {
    pub(super) async fn load_heals(&mut self, planned: &'a PlannedStep) -> Result<(), Failure> {
        let file = self
            .file_of(planned)
            .filter(|file| self.options.heal_options.may_heal && !self.memory.0.contains_key(*file));
        if let Some(file) = file {
            self.memory.0.insert(file.to_owned(), self.options.store.heals(Some(file)).await?);
        }
        Ok(())
    }

    /// Returns the target's pending heal and its rejected heals, with this run's variable values filled in.
    pub(super) fn recall(&mut self, planned: &'a PlannedStep, slot: Slot) -> (Option<Target>, Vec<Target>) {
        let (mut remembered, mut rejected) = (None, Vec::new());
        for heal in self.kept(planned, slot) {
            match self.variables.fill_rule(&heal.proposal.target, planned.scope) {
                Ok(target) if heal.is_rejected => rejected.push(target),
                Ok(target) if self.options.recall == HealReuse::All => remembered = Some(target),
                _ => {}
            }
        }
        (remembered, rejected)
    }

    /// Updates the stored heals after a step. A storage error is only a warning, as the next run can heal again.
    pub(super) async fn keep_heals(&mut self, planned: &'a PlannedStep, slot: Option<Slot>, result: &mut StepResult) {
        let mut kept = Ok(());
        if let Some(slot) = slot.filter(|_| result.heal.as_ref().is_none_or(|heal| heal.rung != Rung::Outcome)) {
            if result.heal.is_some() {
                let old_shot = self.old_shot(planned, result).await;
                result.heal.iter_mut().for_each(|heal| heal.old_shot.clone_from(&old_shot));
            }
            kept = self.update(planned, slot, result).await;
        }
        if let Some(effect) = self.new_effect.take().filter(|_| result.failure.is_none()) {
            kept = kept.and(self.load_heals(planned).await).and(self.keep_outcome(planned, effect, result).await);
        }
        if let Err(failure) = kept {
            result.warnings.push(format!("Its heal could not be remembered. {}", failure.message));
        }
    }

    async fn update(&mut self, planned: &'a PlannedStep, slot: Slot, result: &mut StepResult) -> Result<(), Failure> {
        let (Some(file), Some(recorded)) = (self.file_of(planned), slot.of(&planned.step.action)) else {
            return Ok(());
        };
        let (store, pending) =
            (self.options.store, self.kept(planned, slot).into_iter().find(|heal| !heal.is_rejected));
        let Some(heal) = result.heal.as_deref().cloned().filter(|heal| heal.confirmed && result.failure.is_none())
        else {
            // Keep the pending heal if the recorded selectors found the element. The run may be against another
            // environment, which proves nothing about the heal.
            let has_failed = result.failure.as_ref().map_or(result.heal.is_some(), |it| it.kind == FailureKind::Test);
            if let Some(pending) =
                pending.filter(|_| has_failed && self.options.recall == HealReuse::All && result.selector.is_none())
            {
                self.memory.forget(file);
                store.drop_pending_heal(&pending.id).await?;
            }
            return Ok(());
        };
        let Some(target) = self.storable_healed_target(&heal, recorded, planned) else {
            result
                .warnings
                .push("Its heal is not remembered, because a secret is a part of what identifies it.".into());
            return Ok(());
        };
        let is_the_same = |pending: &StoredHeal| {
            let describe = |target: &Target| (target.describe(), target.best_selector());
            let was_not_tried = self.options.recall != HealReuse::All;
            heal.rung == Rung::Remembered
                || ((was_not_tried || heal.rung == Rung::Selectors)
                    && describe(&pending.proposal.target) == describe(&target))
        };
        let (id, heal) = match pending.filter(is_the_same) {
            Some(pending) if heal.rung == Rung::Remembered => {
                store.count_heal(&pending.id).await?;
                (pending.id.clone(), as_first_made(heal, pending))
            }
            Some(pending) if heal.rung == Rung::Selectors => {
                (store.count_heal(&pending.id).await.map(|()| pending.id)?, heal)
            }
            Some(pending) => (pending.id, heal),
            None => {
                let (title, shot, run) = (result.title.clone(), result.before.clone(), self.options.run.to_owned());
                let (heal, title) = self.plan.secrets.redact_all((heal, title));
                let proposal = Proposal {
                    target,
                    heal,
                    title,
                    run,
                    number: result.number,
                    shot,
                    usage: result.usage,
                    baseline: None,
                    effect: None,
                };
                let key =
                    HealKey { file: file.to_owned(), step: planned.own_id.clone(), slot, recorded: recorded.clone() };
                // Clear the cache, so that another call of this flow in the same run can already use the heal.
                self.memory.forget(file);
                (store.remember_heal(&key, &proposal).await?, proposal.heal)
            }
        };
        result.heal = Some(Box::new(Heal { id: Some(id), ..heal }));
        Ok(())
    }

    /// Returns the healed target with the variables and the row key of the `written` target restored. Returns `None` if
    /// the control cannot be identified without a secret.
    pub(super) fn storable_healed_target(
        &mut self,
        heal: &Heal,
        written: &Target,
        planned: &PlannedStep,
    ) -> Option<Target> {
        let key = |target: &Target| target.fingerprint.as_deref().map(|fingerprint| fingerprint.row_key().to_vec());
        let (mut target, has_its_key) = (heal.new.clone(), key(&heal.old) == key(&heal.new));
        if !target.leave_out(&|text| self.plan.secrets.redact(text) != text) {
            return None;
        }
        let (mut target, variables) = (target.escaped(), self.variables.used_by(written, planned.scope));
        target.rewrite_texts(&mut |text| {
            for (reference, value) in variables.iter().filter(|(_, value)| !value.is_empty()) {
                *text = replace_words(text, &escape_variables(value), reference);
            }
        });
        if let (Some(old), Some(new)) = (&written.fingerprint, &mut target.fingerprint) {
            new.newest = old.newest;
            // The key stays as the user wrote it, with its variables.
            if let (Some(old), Some(new), true) = (&old.row, &mut new.row, has_its_key) {
                new.key.clone_from(&old.key);
            }
        }
        Some(target)
    }

    pub(super) fn kept(&self, planned: &'a PlannedStep, slot: Slot) -> Vec<StoredHeal> {
        let all = self.file_of(planned).and_then(|file| self.memory.0.get(file)).into_iter().flatten();
        let is_its_own = |heal: &&StoredHeal| heal.key.slot == slot && heal.is_of(&planned.own_id, &planned.step);
        all.filter(is_its_own).cloned().collect()
    }

    pub(super) fn file_of(&self, planned: &'a PlannedStep) -> Option<&'a Path> {
        planned
            .called
            .as_ref()
            .map(|(_, file)| file.as_path())
            .or(self.options.file)
            .filter(|_| self.options.recall != HealReuse::Nothing)
    }

    /// Returns the step's last passing screenshot. On a machine that has none, that is the picture beside the flow.
    async fn old_shot(&self, planned: &PlannedStep, result: &StepResult) -> Option<Shot> {
        if let Some(shot) = self.copy_old_shot(result).await {
            return Some(shot);
        }
        let picture = pictures::load(planned.recorded_picture.as_ref()?).ok()?.into_rgb8();
        let file = format!("old-{}.jpg", result.number);
        files::write_privately(&self.options.folder.join(&file), &Screenshot::jpeg(&picture).ok()?).ok()?;
        Some(Shot { file, width: picture.width().into(), height: picture.height().into(), outline: None })
    }

    /// Copies the step's last passing screenshot into this run, so that the report survives deletion of the older run.
    async fn copy_old_shot(&self, result: &StepResult) -> Option<Shot> {
        let (from, shot) = self.options.store.last_passing_shot(self.options.file?, &result.id).await.ok()??;
        let file = format!("old-{}.jpg", result.number);
        tokio::fs::copy(from, self.options.folder.join(&file)).await.ok()?;
        Some(Shot { file, ..shot })
    }
}

/// Gives a reused heal the confidence and the reasons that it had when it was first found.
fn as_first_made(heal: Heal, pending: StoredHeal) -> Heal {
    let first = pending.proposal.heal;
    let runs = if pending.successes == 1 { "once".to_owned() } else { format!("{} times", pending.successes) };
    let record = format!("found by {}, and has worked {runs}", first.rung.made_by());
    Heal { confidence: first.confidence, reasons: [vec![record], first.reasons].concat(), ..heal }
}
