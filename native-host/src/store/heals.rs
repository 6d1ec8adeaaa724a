//! Heals that wait for a review and are tried again meanwhile, and those that were rejected.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use surefoot_core::flow::{Action, Effect, Step};
use surefoot_core::target::Target;

use super::Store;
use super::sql::{Row, json, sql};
use crate::outcome::{Failure, Heal, Shot, Usage};

/// Which of a step's targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Slot {
    #[default]
    Target,
    /// Where a drag ends.
    To,
    /// No target, but the picture that a visual check compares with.
    Baseline,
    /// No target, but what the step causes.
    Effect,
}

/// A pending heal holds for one target as it is written, so an edit of the target ends it.
#[derive(Clone, Debug, PartialEq)]
pub struct HealKey {
    pub file: PathBuf,
    pub step: String,
    pub slot: Slot,
    pub recorded: Target,
}

#[derive(Clone, Debug)]
pub struct KeptHeal {
    pub id: String,
    pub key: HealKey,
    pub is_rejected: bool,
    /// The runs in which it had the step's effect, the one that made it among them.
    pub successes: u32,
    pub last_used: Timestamp,
    pub proposal: Proposal,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    /// What would be written to the flow: with its variables, and without any secret.
    pub target: Target,
    /// The rest is as the run that made it showed it.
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

/// A step's effect as it is written, and what would take its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewEffect {
    pub recorded: Effect,
    pub new: Effect,
}

/// The proposal's `shot` would take the place of a visual check's baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewBaseline {
    /// As the step names it.
    pub written: String,
    /// Of the new picture, by which a rejected one is known again.
    pub digest: String,
}

impl KeptHeal {
    /// A rejection outlasts edits of the target, as when another heal is accepted.
    pub fn is_of(&self, step: &str, Step { action, effect, .. }: &Step) -> bool {
        if let Some(NewEffect { recorded, .. }) = &self.proposal.effect {
            return self.key.step == step && (self.is_rejected || effect.as_ref() == Some(recorded));
        }
        if let (Some(new), Action::AssertScreenshot { baseline, .. }) = (&self.proposal.baseline, action) {
            return self.key.step == step && new.written == *baseline;
        }
        let target = self.key.slot.of(action);
        self.key.step == step && target.is_some_and(|target| self.is_rejected || *target == self.key.recorded)
    }
}

impl Slot {
    /// Its field in a step.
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
            (Slot::To, Action::Drag { to, .. }) => Some(to),
            (Slot::To | Slot::Baseline | Slot::Effect, _) => None,
            (Slot::Target, _) => action.target(),
        }
    }
}

impl Store {
    /// The pending and the rejected heals of one flow file, or of all.
    pub async fn heals(&self, file: Option<&Path>) -> Result<Vec<KeptHeal>, Failure> {
        let all = sql!(
            "SELECT id, file, step, slot, recorded, is_rejected, successes, used_ms, proposal FROM heals WHERE 1 = 1"
        );
        self.db.all(all.and("file = ?", file.map(|file| self.key(file))), heal).await
    }

    /// Takes the place of the step's pending heal, if it has one. Gives the new one's id.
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

    /// Leaves a heal that someone has rejected in the meantime.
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

fn heal(row: &Row) -> Result<KeptHeal, Failure> {
    let slot: String = row.get("slot")?;
    Ok(KeptHeal {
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
