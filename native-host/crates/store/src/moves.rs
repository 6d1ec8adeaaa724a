//! Keeps a flow's heals and run history, which are keyed by its path, when its project is moved or renamed.

use std::path::{Path, PathBuf};

use surefoot_base::outcome::Failure;
use surefoot_core::flow::Flow;

use crate::sql::{Pool, sql};
use crate::{Store, file_key};

impl Store {
    /// Returns the flow files that have stored heals but no longer exist on disk.
    pub async fn missing_files(&self) -> Result<Vec<PathBuf>, Failure> {
        let files: Vec<PathBuf> = self.db.all(sql!("SELECT DISTINCT file FROM heals"), |row| row.get("file")).await?;
        Ok(files.into_iter().filter(|file| !file.exists()).collect())
    }

    /// If `file` has no runs or heals yet, moves to it those of a missing file that had the same file name and matching
    /// steps.
    pub async fn follow_move(&self, file: &Path, flow: &Flow) -> Result<(), Failure> {
        let key = file_key(file);
        let known = "SELECT file FROM (SELECT file FROM runs WHERE file = ? UNION ALL SELECT file FROM heals WHERE file = ?) AS known LIMIT 1";
        if !self.aliases.is_empty() || !self.db.rows(sql!(known, key, key)).await?.is_empty() {
            return Ok(());
        }
        let all = sql!("SELECT DISTINCT file FROM runs WHERE file IS NOT NULL UNION SELECT file FROM heals");
        let mut missing: Vec<String> = self.db.all(all, |row| row.get("file")).await?;
        missing.retain(|old| Path::new(old).file_name() == file.file_name() && !Path::new(old).exists());
        let shared_end = |old: &str| {
            Path::new(old).iter().rev().zip(Path::new(&key).iter().rev()).take_while(|(a, b)| a == b).count()
        };
        missing.sort_by_key(|old| std::cmp::Reverse(shared_end(old)));
        for old in missing {
            if self.was_this_flow(&old, flow).await? {
                let mut tx = self.db.begin().await?;
                for table in ["runs", "heals"] {
                    tx.execute(sql!(format!("UPDATE {table} SET file = ? WHERE file = ?"), key, old)).await?;
                }
                return tx.commit().await;
            }
        }
        Ok(())
    }

    async fn was_this_flow(&self, key: &str, flow: &Flow) -> Result<bool, Failure> {
        let last = sql!("SELECT id, flow FROM runs WHERE file = ? ORDER BY started_ms DESC, id DESC LIMIT 1", key);
        let last: Option<(String, String)> = self.db.first(last, |row| Ok((row.get("id")?, row.get("flow")?))).await?;
        let heals = self.heals(Some(Path::new(key))).await?;
        // In a shared database, a file that is missing here may belong to another machine. So at least one of its runs
        // must have a folder on this machine.
        let mut runs = last.iter().map(|(run, _)| run).chain(heals.iter().map(|heal| &heal.proposal.run));
        if matches!(self.db.pool, Pool::Postgres(_)) && !runs.any(|run| self.run_folder(run).is_dir()) {
            return Ok(false);
        }
        let Some((run, name)) = last else {
            let has_its_step = |heal: &super::StoredHeal| flow.steps.iter().any(|step| heal.is_of(&step.id, step));
            return Ok(heals.iter().any(has_its_step));
        };
        let steps: Vec<String> =
            self.db.all(sql!("SELECT id FROM steps WHERE run_id = ?", run), |row| row.get("id")).await?;
        // The id of a step in a called flow starts with the id of the calling step and a `/`.
        let is_its_own = |id: &&String| flow.steps.iter().any(|step| id.split('/').next() == Some(&step.id));
        Ok(name.starts_with(&flow.name) && 2 * steps.iter().filter(is_its_own).count() >= steps.len())
    }
}
