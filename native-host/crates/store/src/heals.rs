//! Stores pending heals, which later runs reuse until they are reviewed, and rejected heals.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use surefoot_base::outcome::{Failure, Heal, Shot, Usage};
use surefoot_core::flow::{Action, CheckAction, Effect, Flow, InputAction, Step};
use surefoot_core::target::Target;

use crate::Store;
use crate::sql::{Row, json, sql};

/// The part of a step that a heal would change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Slot {
    #[default]
    Target,
    /// Where a drag ends.
    To,
    /// The baseline image that a visual check compares with.
    Baseline,
    /// The effect that the step is expected to cause.
    Effect,
}

/// Identifies what a heal applies to. It includes the recorded target, so editing the target invalidates a pending
/// heal.
#[derive(Clone, Debug, PartialEq)]
pub struct HealKey {
    pub file: PathBuf,
    pub step: String,
    pub slot: Slot,
    pub recorded: Target,
}

#[derive(Clone, Debug)]
pub struct StoredHeal {
    pub id: String,
    pub key: HealKey,
    pub is_rejected: bool,
    /// The number of runs in which the healed step had its expected effect, including the run that found the heal.
    pub successes: u32,
    pub last_used: Timestamp,
    pub proposal: Proposal,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    /// The target that would be written to the flow. It keeps its variable placeholders and contains no secret.
    pub target: Target,
    /// This field and the following ones are as reported by the run that found the heal.
    pub heal: Heal,
    pub title: String,
    pub run: String,
    pub number: usize,
    pub shot: Option<Shot>,
    pub usage: Option<Usage>,
    #[serde(default)]
    pub baseline: Option<NewBaseline>,
    #[serde(default)]
    pub effect: Option<NewEffect>,
}

/// A step's recorded effect, and the effect proposed to replace it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewEffect {
    pub recorded: Effect,
    pub new: Effect,
}

/// A proposal to replace a visual check's baseline image with the proposal's `shot`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewBaseline {
    /// The baseline's path as it is written in the step.
    pub written: String,
    /// The digest of the new image, used to recognize an image that was rejected before.
    pub digest: String,
}

impl StoredHeal {
    /// Whether this heal still applies to the step. A rejection applies even after the target is edited, for example by
    /// accepting another heal.
    pub fn is_of(&self, step: &str, Step { action, effect, .. }: &Step) -> bool {
        if let Some(NewEffect { recorded, .. }) = &self.proposal.effect {
            return self.key.step == step && (self.is_rejected || effect.as_ref() == Some(recorded));
        }
        if let (Some(new), Action::Check(CheckAction::AssertScreenshot { baseline, .. })) =
            (&self.proposal.baseline, action)
        {
            return self.key.step == step && surefoot_core::flow::baselines(baseline).contains(&new.written);
        }
        let target = self.key.slot.of(action);
        self.key.step == step && target.is_some_and(|target| self.is_rejected || *target == self.key.recorded)
    }

    /// Whether the flow has this heal's step just as it was when it healed.
    pub fn fits(&self, flow: &Flow) -> bool {
        let pending = StoredHeal { is_rejected: false, ..self.clone() };
        flow.steps.iter().any(|step| pending.is_of(&step.id, step))
    }
}

impl Slot {
    /// Returns the name of the step's field that this slot refers to.
    pub fn field(self) -> &'static str {
        match self {
            Slot::Target => "target",
            Slot::To => "to",
            Slot::Baseline => "baseline",
            Slot::Effect => "effect",
        }
    }

    pub fn is_a_target(self) -> bool {
        matches!(self, Slot::Target | Slot::To)
    }

    pub fn of(self, action: &Action) -> Option<&Target> {
        match (self, action) {
            (Slot::To, Action::Input(InputAction::Drag { to, .. })) => Some(to),
            (Slot::To | Slot::Baseline | Slot::Effect, _) => None,
            (Slot::Target, _) => action.target(),
        }
    }
}

impl Store {
    /// Returns the pending and rejected heals of one flow file, or of all flows.
    pub async fn heals(&self, file: Option<&Path>) -> Result<Vec<StoredHeal>, Failure> {
        let all = sql!(
            "SELECT id, file, step, slot, recorded, is_rejected, successes, used_ms, proposal FROM heals WHERE 1 = 1"
        );
        self.db.all(all.and("file = ?", file.map(|file| self.key(file))), heal).await
    }

    /// Stores a pending heal, replacing any pending heal for the same step and slot, and returns its id.
    pub async fn remember_heal(&self, key: &HealKey, proposal: &Proposal) -> Result<String, Failure> {
        let id = format!("h{:07x}", fastrand::u32(..1 << 28));
        let insert = sql!(
            "INSERT INTO heals (id, file, step, slot, recorded, is_rejected, successes, used_ms, proposal)
             VALUES (?, ?, ?, ?, ?, 0, 1, NOW_MS, ?)
             ON CONFLICT (file, step, slot) WHERE is_rejected = 0 DO UPDATE SET id = excluded.id,
                recorded = excluded.recorded, successes = 1, used_ms = excluded.used_ms, proposal = excluded.proposal",
            id,
            self.key(&key.file),
            key.step,
            key.slot.field(),
            json(&key.recorded),
            json(proposal),
        );
        self.db.execute(insert).await.map(|_| id)
    }

    pub async fn count_heal(&self, id: &str) -> Result<(), Failure> {
        self.change("UPDATE heals SET successes = successes + 1, used_ms = NOW_MS WHERE id = ?", id).await
    }

    pub async fn reject_heal(&self, id: &str) -> Result<(), Failure> {
        self.change("UPDATE heals SET is_rejected = 1 WHERE id = ?", id).await
    }

    /// Makes a rejected heal pending again, and returns true. If another pending heal has taken its place, forgets the
    /// rejection and returns false.
    pub async fn restore_heal(&self, id: &str) -> Result<bool, Failure> {
        let restore = "UPDATE heals SET is_rejected = 0 WHERE id = ? AND NOT EXISTS (
                           SELECT 1 FROM heals AS other WHERE other.file = heals.file AND other.step = heals.step
                           AND other.slot = heals.slot AND other.is_rejected = 0 AND other.id <> heals.id)";
        let is_pending = self.db.execute(sql!(restore, id)).await? == 1;
        if !is_pending {
            self.forget_heal(id).await?;
        }
        Ok(is_pending)
    }

    /// Deletes a pending heal, unless someone has rejected it in the meantime.
    pub async fn drop_pending_heal(&self, id: &str) -> Result<(), Failure> {
        self.change("DELETE FROM heals WHERE id = ? AND is_rejected = 0", id).await
    }

    pub async fn forget_heal(&self, id: &str) -> Result<(), Failure> {
        self.change("DELETE FROM heals WHERE id = ?", id).await
    }

    async fn change(&self, statement: &str, id: &str) -> Result<(), Failure> {
        self.db.execute(sql!(statement, id)).await.map(drop)
    }
}

fn heal(row: &Row) -> Result<StoredHeal, Failure> {
    let slot: String = row.get("slot")?;
    Ok(StoredHeal {
        id: row.get("id")?,
        key: HealKey {
            file: row.get("file")?,
            step: row.get("step")?,
            slot: [Slot::To, Slot::Baseline, Slot::Effect]
                .into_iter()
                .find(|it| it.field() == slot)
                .unwrap_or_default(),
            recorded: row.json("recorded")?,
        },
        is_rejected: row.flag("is_rejected"),
        successes: row.get("successes")?,
        last_used: row.time("used_ms").unwrap_or_default(),
        proposal: row.json("proposal")?,
    })
}
