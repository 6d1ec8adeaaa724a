//! Heals that wait for a review and are tried again meanwhile, and those that were rejected.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use surefoot_core::flow::Action;
use surefoot_core::target::Target;

use super::Store;
use super::runs::{file_key, json};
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
}

/// The proposal's `shot` would take the place of a visual check's baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewBaseline {
    /// As the step names it, and where that is.
    pub written: String,
    pub file: PathBuf,
    /// Of the new picture, by which a rejected one is known again.
    pub digest: String,
}

impl KeptHeal {
    /// A rejection outlasts edits of the target, as when another heal is accepted.
    pub fn is_of(&self, step: &str, action: &Action) -> bool {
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
        }
    }

    pub fn of(self, action: &Action) -> Option<&Target> {
        match (self, action) {
            (Slot::To, Action::Drag { to, .. }) => Some(to),
            (Slot::To | Slot::Baseline, _) => None,
            (Slot::Target, _) => action.target(),
        }
    }
}

impl Store {
    /// The pending and the rejected heals of one flow file, or of all.
    pub async fn heals(&self, file: Option<&std::path::Path>) -> Result<Vec<KeptHeal>, Failure> {
        let query = match file {
            Some(file) => sqlx::query("SELECT * FROM heals WHERE file = ?").bind(file_key(file)),
            None => sqlx::query("SELECT * FROM heals"),
        };
        query.try_map(|row| heal(&row)).fetch_all(&self.pool).await.map_err(|error| self.failure(&error))
    }

    /// Takes the place of the step's pending heal, if it has one. Gives the new one's id.
    pub async fn remember_heal(&self, key: &HealKey, proposal: &Proposal) -> Result<String, Failure> {
        let id = format!("h{:07x}", fastrand::u32(..1 << 28));
        let insert = async {
            sqlx::query(
                "INSERT INTO heals (id, file, step, slot, recorded, is_rejected, successes, used_ms, proposal)
                 VALUES (?, ?, ?, ?, ?, 0, 1, ?, ?)
                 ON CONFLICT (file, step, slot) WHERE NOT is_rejected DO UPDATE SET id = excluded.id,
                    recorded = excluded.recorded, successes = 1, used_ms = excluded.used_ms, proposal = excluded.proposal",
            )
            .bind(&id)
            .bind(file_key(&key.file))
            .bind(&key.step)
            .bind(key.slot.field())
            .bind(json(Some(&key.recorded))?)
            .bind(Timestamp::now().as_millisecond())
            .bind(json(Some(proposal))?)
            .execute(&self.pool)
            .await
        };
        insert.await.map_err(|error| self.failure(&error))?;
        Ok(id)
    }

    pub async fn count_heal(&self, id: &str) -> Result<(), Failure> {
        let query = sqlx::query("UPDATE heals SET successes = successes + 1, used_ms = ? WHERE id = ?");
        let counted = query.bind(Timestamp::now().as_millisecond()).bind(id).execute(&self.pool).await;
        counted.map(drop).map_err(|error| self.failure(&error))
    }

    pub async fn reject_heal(&self, id: &str) -> Result<(), Failure> {
        self.change("UPDATE heals SET is_rejected = 1 WHERE id = ?", id).await
    }

    /// Leaves a heal that someone has rejected in the meantime.
    pub async fn drop_pending_heal(&self, id: &str) -> Result<(), Failure> {
        self.change("DELETE FROM heals WHERE id = ? AND NOT is_rejected", id).await
    }

    pub async fn forget_heal(&self, id: &str) -> Result<(), Failure> {
        self.change("DELETE FROM heals WHERE id = ?", id).await
    }

    async fn change(&self, statement: &'static str, id: &str) -> Result<(), Failure> {
        sqlx::query(statement).bind(id).execute(&self.pool).await.map(drop).map_err(|error| self.failure(&error))
    }
}

fn heal(row: &SqliteRow) -> sqlx::Result<KeptHeal> {
    let undecodable = |error: serde_json::Error| sqlx::Error::Decode(error.into());
    let slot: &str = row.try_get("slot")?;
    Ok(KeptHeal {
        id: row.try_get("id")?,
        key: HealKey {
            file: row.try_get::<String, _>("file")?.into(),
            step: row.try_get("step")?,
            slot: [Slot::To, Slot::Baseline].into_iter().find(|it| it.field() == slot).unwrap_or_default(),
            recorded: serde_json::from_str(row.try_get("recorded")?).map_err(undecodable)?,
        },
        is_rejected: row.try_get("is_rejected")?,
        successes: row.try_get("successes")?,
        last_used: Timestamp::from_millisecond(row.try_get("used_ms")?).unwrap_or_default(),
        proposal: serde_json::from_str(row.try_get("proposal")?).map_err(undecodable)?,
    })
}
