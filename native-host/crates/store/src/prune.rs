//! Deletes runs, together with the files, objects and jobs that nothing else uses.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use surefoot_base::outcome::Failure;

use crate::files::{is_single_component, list};
use crate::sql::{Database, Row, Tx, sql};
use crate::{RUNS, Store, StoredHeal, connect};

/// A run writes files before it has a database row, so files without a row are kept for at least this long.
const LONGEST_RUN: Duration = Duration::from_secs(24 * 60 * 60);
/// The cost of a deleted run is kept for as long as the API can report it, which is up to 366 days.
const COSTS_KEPT: Duration = Duration::from_secs(367 * 24 * 60 * 60);
/// The SQL condition for a job that has no webhook or callback left to deliver, or that ended more than a day ago.
const NOTIFICATIONS_DONE: &str = "(ended_ms < NOW_MS - 86400000
    OR (coalesce(webhook, '') <> 'pending' AND (callback_url IS NULL OR callback_busy = 0)))";

/// The names of the files that outlive their run, by the run's id.
type KeptFiles = BTreeMap<String, BTreeSet<String>>;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pruned {
    pub runs: u64,
    /// Runs that had files but were not in the history.
    pub leftovers: u64,
    pub jobs: u64,
    pub objects: u64,
    /// Of objects and run folders together.
    pub bytes: u64,
    /// Old runs that were kept because one of their heals is waiting for review.
    pub kept_for_review: u64,
}

impl Store {
    /// Deletes these runs, or none of them if any does not exist. The pictures of their heals, and objects that could
    /// not be deleted from storage, are left for [`Store::prune`].
    pub async fn delete_runs(&self, ids: &[String]) -> Result<Pruned, Failure> {
        for id in ids {
            has_run(&self.db, id)
                .await?
                .then_some(())
                .ok_or_else(|| Failure::usage(format!("There is no run {id}.")))?;
        }
        let mut pruned = Pruned { runs: ids.len() as u64, ..Pruned::default() };
        let mut pictures = KeptFiles::new();
        for StoredHeal { proposal, .. } in self.heals(None).await? {
            let shots = [proposal.heal.old_shot, proposal.shot].into_iter().flatten();
            pictures.entry(proposal.run).or_default().extend(shots.map(|shot| shot.file));
        }
        let objects = self.forget_runs(ids, &pictures, &mut pruned).await?;
        let _ = self.delete_unused(objects, &mut pruned).await;
        Ok(pruned)
    }

    pub async fn prune(&self, age: Duration, is_dry: bool) -> Result<Pruned, Failure> {
        let before = self.now().await?.as_millisecond() - age.as_millis() as i64;
        let mut old: Vec<String> =
            self.db.all(sql!("SELECT id FROM runs WHERE started_ms < ?", before), |row| row.get("id")).await?;
        let pending = self.heals(None).await?.into_iter().filter(|heal| !heal.is_rejected);
        let (in_review, all): (BTreeSet<_>, _) = (pending.map(|heal| heal.proposal.run).collect(), old.len());
        old.retain(|id| !in_review.contains(id));
        let mut pruned =
            Pruned { runs: old.len() as u64, kept_for_review: (all - old.len()) as u64, ..Pruned::default() };
        old.extend(self.leftovers(age.max(LONGEST_RUN)).await?.into_iter().filter(|id| !in_review.contains(id)));
        pruned.leftovers = old.len() as u64 - pruned.runs;
        if is_dry {
            pruned.bytes = old.iter().map(|id| self.folder_size(id)).sum();
            return self.count_dry_run(&old.into_iter().collect(), before, pruned).await;
        }
        for ids in old.chunks(200) {
            self.forget_runs(ids, &KeptFiles::new(), &mut pruned).await?;
        }
        self.db
            .execute(sql!("DELETE FROM deleted_costs WHERE started_ms < NOW_MS - ?", COSTS_KEPT.as_millis()))
            .await?;
        let jobs = format!(
            "DELETE FROM ledger WHERE ended_ms < ? AND {NOTIFICATIONS_DONE} AND NOT EXISTS (SELECT 1 FROM runs WHERE id = ledger.run)"
        );
        pruned.jobs += self.db.execute(sql!(jobs, before)).await?;
        let unused =
            sql!("SELECT name FROM objects WHERE NOT EXISTS (SELECT 1 FROM files WHERE object = objects.name)");
        self.delete_unused(self.db.all(unused, |row| row.get("name")).await?, &mut pruned).await?;
        Ok(pruned)
    }

    async fn count_dry_run(&self, old: &BTreeSet<String>, before: i64, mut pruned: Pruned) -> Result<Pruned, Failure> {
        let uses = sql!(
            "SELECT objects.name, bytes, run FROM objects LEFT JOIN files ON object = objects.name ORDER BY objects.name"
        );
        let uses: Vec<(String, u64, Option<String>)> =
            self.db.all(uses, |row| Ok((row.get("name")?, row.get("bytes")?, row.get("run")?))).await?;
        for object in uses.chunk_by(|a, b| a.0 == b.0) {
            if object.iter().flat_map(|(_, _, run)| run).all(|run| old.contains(run)) {
                (pruned.objects, pruned.bytes) = (pruned.objects + 1, pruned.bytes + object[0].1);
            }
        }
        let text = "SELECT (SELECT id FROM runs WHERE id = ledger.run) AS run FROM ledger WHERE ended_ms < ?";
        let runs: Vec<Option<String>> =
            self.db.all(sql!(format!("{text} AND {NOTIFICATIONS_DONE}"), before), |row| row.get("run")).await?;
        Ok(Pruned { jobs: runs.iter().filter(|run| run.iter().all(|run| old.contains(run))).count() as u64, ..pruned })
    }

    /// Returns the runs older than `age` that have files but no row, because they were interrupted or were deleted from
    /// another machine.
    async fn leftovers(&self, age: Duration) -> Result<BTreeSet<String>, Failure> {
        let stored = sql!(
            "SELECT DISTINCT run FROM files
             WHERE stored_ms < NOW_MS - ? AND NOT EXISTS (SELECT 1 FROM runs WHERE id = files.run)",
            age.as_millis()
        );
        let mut ids: BTreeSet<String> = self.db.all(stored, |row| row.get("run")).await?.into_iter().collect();
        // This machine may still have a SQLite history from before it used PostgreSQL. Those runs are not leftovers.
        let has_local_history = self.db.is_postgres() && self.home.join(connect::FILE_NAME).exists();
        let local = if has_local_history { Some(connect::sqlite(&self.home, false).await?) } else { None };
        for entry in fs::read_dir(self.home.join(RUNS)).into_iter().flatten().flatten() {
            let changed = entry.metadata().and_then(|about| about.modified()).unwrap_or_else(|_| SystemTime::now());
            let id = entry.file_name().to_string_lossy().into_owned();
            // The user may keep other files here, so only names in the form of a run id count.
            let is_ours = id.len() == 27 && id.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-');
            // With SQLite, no other machine can have deleted the row. So a finished run without a row belongs to
            // another database.
            let is_from_other_database = !self.db.is_postgres() && entry.path().join("report.html").exists();
            if is_ours
                && !is_from_other_database
                && changed.elapsed().is_ok_and(|elapsed| elapsed > age)
                && !has_run(&self.db, &id).await?
                && !has_run(local.as_ref().unwrap_or(&self.db), &id).await?
            {
                ids.insert(id);
            }
        }
        Ok(ids)
    }

    /// Deletes the runs' rows and files, and returns the names of the objects that they used. What they cost is kept.
    async fn forget_runs(
        &self,
        ids: &[String],
        kept: &KeptFiles,
        pruned: &mut Pruned,
    ) -> Result<BTreeSet<String>, Failure> {
        let (mut tx, mut objects) = (self.db.begin().await?, BTreeSet::new());
        for id in ids {
            let all = sql!("DELETE FROM files WHERE run = ?", id);
            let files = kept.get(id).into_iter().flatten().fold(all, |files, name| files.and("name <> ?", Some(name)));
            for row in tx.rows(files.then(sql!("RETURNING object"))).await? {
                objects.insert(row.get("object")?);
            }
            let run = sql!("DELETE FROM runs WHERE id = ? RETURNING job, started_ms, flow, token, cost", id);
            let Some(run) = tx.row(run).await? else { continue };
            keep_cost(&mut tx, &run).await?;
            // The job is deleted too, because its events contain a copy of what the run recorded.
            if let Some(job) = run.get::<Option<String>>("job")? {
                pruned.jobs += tx
                    .execute(sql!(
                        format!(
                            "DELETE FROM ledger WHERE id = ? AND run = ? AND ended_ms > 0 AND {NOTIFICATIONS_DONE}"
                        ),
                        job,
                        id
                    ))
                    .await?;
            }
        }
        tx.commit().await?;
        for id in ids.iter().filter(|id| is_single_component(id)) {
            pruned.bytes += self.clear_folder(id, kept.get(id));
        }
        Ok(objects)
    }

    /// Deletes a run's folder, or all in it but the `kept` files. Returns the size of what it deleted.
    fn clear_folder(&self, id: &str, kept: Option<&BTreeSet<String>>) -> u64 {
        let (folder, size) = (self.run_folder(id), self.folder_size(id));
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            if !kept.is_some_and(|kept| kept.contains(&*entry.file_name().to_string_lossy())) {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
        let _ = fs::remove_dir(&folder);
        size.saturating_sub(self.folder_size(id))
    }

    /// Deletes those of the objects that no run refers to. Each object's row is locked during the deletion, so a run
    /// that is storing the same content waits for it.
    async fn delete_unused(
        &self,
        objects: impl IntoIterator<Item = String>,
        pruned: &mut Pruned,
    ) -> Result<(), Failure> {
        for name in objects {
            let mut tx = self.db.begin().await?;
            let Some(row) = tx.row(sql!("SELECT bytes FROM objects WHERE name = ? FOR UPDATE", name)).await? else {
                continue;
            };
            if tx.row(sql!("SELECT run FROM files WHERE object = ? LIMIT 1", name)).await?.is_none() {
                self.objects.delete(&name).await?;
                tx.execute(sql!("DELETE FROM objects WHERE name = ?", name)).await?;
                tx.commit().await?;
                (pruned.objects, pruned.bytes) = (pruned.objects + 1, pruned.bytes + row.get::<u64>("bytes")?);
            }
        }
        Ok(())
    }

    fn folder_size(&self, id: &str) -> u64 {
        let mut found = Vec::new();
        let _ = list(&self.run_folder(id), "", &mut found);
        found.iter().map(|(_, size)| size).sum()
    }
}

async fn keep_cost(tx: &mut Tx, run: &Row) -> Result<(), Failure> {
    let (started_ms, cost): (i64, i64) = (run.get("started_ms")?, run.get("cost")?);
    let (flow, token): (String, Option<String>) = (run.get("flow")?, run.get("token")?);
    if cost > 0 {
        let text = "INSERT INTO deleted_costs (started_ms, flow, token, cost) VALUES (?, ?, ?, ?)";
        tx.execute(sql!(text, started_ms, flow, token, cost)).await?;
    }
    Ok(())
}

pub(crate) async fn has_run(db: &Database, id: &str) -> Result<bool, Failure> {
    Ok(!db.rows(sql!("SELECT id FROM runs WHERE id = ?", id)).await?.is_empty())
}
