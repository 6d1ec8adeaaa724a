//! Persistent storage. Run history, heals, jobs and schedules are in SQLite or PostgreSQL, and each run's files are in
//! a folder or in object storage. See docs/reports.md and docs/unattended.md.

mod claims;
mod connect;
mod events;
mod files;
mod folders;
mod heals;
mod history;
mod last_run;
mod ledger;
mod location;
mod machines;
mod moves;
mod notifications;
mod objects;
mod prune;
mod queue;
mod runs;
mod saved_drafts;
mod schedules;
mod schema;
mod sql;
#[cfg(test)]
mod tests;
mod tokens;
mod trend;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use surefoot_base::files::create_private_folder;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Private, Storage};

pub use claims::{AttemptOutcome, Claim, Claimed, Fence};
pub use connect::checkpoint_wal_files;
pub use events::Event;
pub use files::UploadMarker;
pub use folders::{file_key, new_id};
pub use heals::{HealKey, NewBaseline, NewEffect, Proposal, Slot, StoredHeal};
pub use history::{RunFilter, RunSummary, TRIAL};
pub use ledger::{Batch, Callback, JobFilter, JobKind, JobRecord, JobStatus, NewJob, OpenQuestion, Submitter};
pub use machines::Machine;
pub use moves::closeness;
pub use prune::Pruned;
pub use queue::{Handler, Lane, QueueName, Ticket};
pub use schedules::{Firing, Schedule};
pub use tokens::Token;
pub use trend::{Day, Healer, Spend};

use folders::unwritable;
use objects::Objects;
use sql::Database;

const RUNS: &str = "runs";

/// A handle to the storage that is cheap to clone. Any number of tasks and processes may use one home folder at once.
#[derive(Clone, Debug)]
pub struct Store {
    home: PathBuf,
    db: Database,
    objects: Arc<Objects>,
    /// Maps the key of each flow file unpacked for a job to the key of the original file.
    aliases: Arc<BTreeMap<String, String>>,
}

impl Store {
    /// Opens the store, creating the home folder and the tables if they are missing, and migrates the schema.
    pub async fn open(home: &Path, storage: &Storage) -> Result<Store, Failure> {
        Store::connect(home, storage, false).await
    }

    /// Like [`Store::open`], but also sets up the job queue. Commits are durable, because the record that a job has
    /// acted must survive a power cut.
    pub async fn open_queue(home: &Path, storage: &Storage) -> Result<Store, Failure> {
        let store = Store::connect(home, storage, true).await?;
        store.prepare_queue().await?;
        Ok(store)
    }

    async fn connect(home: &Path, storage: &Storage, is_durable: bool) -> Result<Store, Failure> {
        create_private_folder(&home.join(RUNS)).map_err(|error| unwritable(home, &error))?;
        tracing::debug!(is_shared = storage.database.is_some(), "opening the database");
        let db = match &storage.database {
            Some(Private(url)) => connect::postgres(url).await?,
            None => connect::sqlite(home, is_durable).await?,
        };
        Ok(Store { home: home.to_owned(), db, objects: Arc::new(Objects::new(home, storage)), aliases: Arc::default() })
    }

    /// Returns a handle in which each of these files uses the history and heals of the key paired with it.
    pub fn with_aliases(&self, aliases: &[(PathBuf, String)]) -> Store {
        let aliases = aliases.iter().map(|(file, key)| (file_key(file), key.clone())).collect();
        Store { aliases: Arc::new(aliases), ..self.clone() }
    }

    fn key(&self, file: &Path) -> String {
        let key = file_key(file);
        self.aliases.get(&key).cloned().unwrap_or(key)
    }

    /// Returns the database's location, for messages.
    pub fn site(&self) -> String {
        self.db.site.to_string()
    }

    /// Creates the folder for a new run, and returns the run's id and that folder.
    pub fn new_run(&self) -> Result<(String, PathBuf), Failure> {
        let runs = self.home.join(RUNS);
        // Someone may have deleted the runs folder to free space while this process was running.
        create_private_folder(&runs).map_err(|error| unwritable(&runs, &error))?;
        loop {
            let id = new_id();
            let folder = runs.join(&id);
            match fs::create_dir(&folder) {
                Ok(()) => return Ok((id, folder)),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(unwritable(&runs, &error)),
            }
        }
    }

    pub fn run_folder(&self, run: &str) -> PathBuf {
        self.home.join(RUNS).join(run)
    }
}
