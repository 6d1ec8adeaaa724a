//! Keeps a flow's heals and run history, which are keyed by its path, when it or its project is moved or renamed.

use std::cmp::Reverse;
use std::path::Path;

use surefoot_base::outcome::Failure;
use surefoot_core::flow::Flow;

use crate::sql::{Pool, sql};
use crate::{Store, StoredHeal, file_key};

impl Store {
    /// Returns the heals whose flow files no longer exist on disk.
    pub async fn orphaned_heals(&self) -> Result<Vec<StoredHeal>, Failure> {
        let files: Vec<String> = self.db.all(sql!("SELECT DISTINCT file FROM heals"), |row| row.get("file")).await?;
        let mut heals = Vec::new();
        for file in files.iter().map(Path::new).filter(|file| !file.exists()) {
            heals.extend(self.heals(Some(file)).await?);
        }
        Ok(heals)
    }

    /// If `file` has no runs or heals yet, moves to it those of a missing file that had matching steps, and either
    /// the same file name or a heal that fits the flow.
    pub async fn follow_move(&self, file: &Path, flow: &Flow) -> Result<(), Failure> {
        let key = file_key(file);
        let known = "SELECT file FROM (SELECT file FROM runs WHERE file = ? UNION ALL SELECT file FROM heals WHERE file = ?) AS known LIMIT 1";
        if !self.aliases.is_empty() || !self.db.rows(sql!(known, key, key)).await?.is_empty() {
            return Ok(());
        }
        let all = sql!("SELECT DISTINCT file FROM runs WHERE file IS NOT NULL UNION SELECT file FROM heals");
        let mut missing: Vec<String> = self.db.all(all, |row| row.get("file")).await?;
        let orphans = self.orphaned_heals().await?;
        let is_related =
            |old: &Path| old.file_name() == file.file_name() || orphans.iter().any(|heal| heal.key.file == old);
        missing.retain(|old| is_related(Path::new(old)) && !Path::new(old).exists());
        missing.sort_by_key(|old| Reverse(closeness(Path::new(old), Path::new(&key))));
        for old in missing {
            if self.was_this_flow(&old, file, flow).await? {
                let mut tx = self.db.begin().await?;
                for table in ["runs", "heals"] {
                    tx.execute(sql!(format!("UPDATE {table} SET file = ? WHERE file = ?"), key, old)).await?;
                }
                return tx.commit().await;
            }
        }
        Ok(())
    }

    async fn was_this_flow(&self, key: &str, file: &Path, flow: &Flow) -> Result<bool, Failure> {
        let old = Path::new(key);
        let heals = self.heals(Some(old)).await?;
        // Names and step ids are often alike in unrelated flows, but a recorded target is not.
        let has_its_heal = heals.iter().any(|heal| heal.fits(flow));
        if !has_its_heal && old.file_name() != file.file_name() {
            return Ok(false);
        }
        let last = sql!("SELECT id, flow FROM runs WHERE file = ? ORDER BY started_ms DESC, id DESC LIMIT 1", key);
        let last: Option<(String, String)> = self.db.first(last, |row| Ok((row.get("id")?, row.get("flow")?))).await?;
        // In a shared database, a file that is missing here may belong to another machine. So it must have left a trace
        // on this one: the folder of a run, or its own folder, since a worker keeps no folders of runs.
        let mut runs = last.iter().map(|(run, _)| run).chain(heals.iter().map(|heal| &heal.proposal.run));
        let was_here =
            runs.any(|run| self.run_folder(run).is_dir()) || (has_its_heal && old.parent().is_some_and(Path::is_dir));
        if matches!(self.db.pool, Pool::Postgres(_)) && !was_here {
            return Ok(false);
        }
        let Some((run, name)) = last else {
            let has_its_step = |heal: &StoredHeal| flow.steps.iter().any(|step| heal.is_of(&step.id, step));
            return Ok(heals.iter().any(has_its_step));
        };
        let steps: Vec<String> =
            self.db.all(sql!("SELECT id FROM steps WHERE run_id = ?", run), |row| row.get("id")).await?;
        // The id of a step in a called flow starts with the id of the calling step and a `/`.
        let is_its_own = |id: &&String| flow.steps.iter().any(|step| id.split('/').next() == Some(&step.id));
        // A flow may get a new name along with its file.
        let is_renamed = has_its_heal && old.file_name() != file.file_name();
        Ok((is_renamed || name.starts_with(&flow.name)) && 2 * steps.iter().filter(is_its_own).count() >= steps.len())
    }
}

/// Ranks how likely it is that the file `old` became `new`. A new name in the same folder comes first, and then the
/// paths that end most alike.
pub fn closeness(old: &Path, new: &Path) -> (bool, usize) {
    let shared_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    (old.parent() == new.parent(), shared_end)
}
