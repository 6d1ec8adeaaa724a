//! Run history and remembered heals: a SQLite database, and a folder of pictures for each run. See docs/reports.md.

mod heals;
mod history;
mod runs;
mod schema;
#[cfg(test)]
mod tests;

use std::fs::{self, DirBuilder, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};

pub use heals::{HealKey, KeptHeal, NewBaseline, Proposal, Slot};
pub use history::{RunSummary, TRIAL};
pub use runs::file_key;

use crate::outcome::Failure;

const DATABASE: &str = "surefoot.db";
const RUNS: &str = "runs";
/// How long to wait for another process to finish writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

// SQLite's primary result codes: https://sqlite.org/rescode.html
const BUSY: i32 = 5;
const CORRUPT: i32 = 11;
const NOT_A_DATABASE: i32 = 26;

/// A cheap handle. Any number of tasks and processes may use the same home at once.
#[derive(Clone, Debug)]
pub struct Store {
    home: PathBuf,
    pool: SqlitePool,
}

impl Store {
    /// Creates the home and the database where they are missing, and brings the schema up to date.
    pub async fn open(home: &Path) -> Result<Store, Failure> {
        let database = home.join(DATABASE);
        create_private_folder(&home.join(RUNS))
            .and_then(|()| create_private_file(&database))
            .map_err(|error| unwritable(home, &error))?;
        let options = SqliteConnectOptions::new()
            .filename(&database)
            .busy_timeout(BUSY_TIMEOUT)
            // With a write-ahead log, a power cut can then lose the last run but not the database.
            .synchronous(SqliteSynchronous::Normal);
        let pool = SqlitePoolOptions::new().max_connections(4).acquire_timeout(BUSY_TIMEOUT * 2);
        let store = Store { home: home.to_owned(), pool: pool.connect_lazy_with(options) };

        let deadline = Instant::now() + BUSY_TIMEOUT;
        loop {
            match schema::prepare(&store.pool).await {
                Ok(()) => return Ok(store),
                // SQLite does not wait when two connections turn on the write-ahead log together.
                Err(schema::Error::Sql(error)) if code(&error) == Some(BUSY) && Instant::now() < deadline => {
                    tokio::time::sleep(Duration::from_millis(fastrand::u64(5..50))).await;
                }
                Err(schema::Error::Sql(error)) => return Err(store.failure(&error)),
                Err(refusal) => {
                    return Err(Failure::environment(format!("{} {refusal}.", database.display()))
                        .with_remedy("Update Surefoot, or set SUREFOOT_HOME to another folder."));
                }
            }
        }
    }

    /// A new run's id, which sorts by time, and its new folder.
    pub fn new_run(&self) -> Result<(String, PathBuf), Failure> {
        let runs = self.home.join(RUNS);
        // Someone may have deleted it to free space while this process was running.
        create_private_folder(&runs).map_err(|error| unwritable(&runs, &error))?;
        loop {
            let now = Timestamp::now();
            let (second, micros) = (now.strftime("%Y%m%d-%H%M%S"), now.subsec_microsecond());
            let id = format!("{second}-{micros:06}-{:04x}", fastrand::u16(..));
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

    fn failure(&self, error: &sqlx::Error) -> Failure {
        let (problem, remedy) = match code(error) {
            Some(CORRUPT | NOT_A_DATABASE) => {
                ("is damaged", "Move it away, and Surefoot starts a new history. Flows and reports are not in it.")
            }
            Some(BUSY) => ("is locked by another program", "Close the program that is writing to it."),
            _ => ("cannot be used", "Check that it is writable and on a local disk with room, or set SUREFOOT_HOME."),
        };
        let cause = error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned());
        Failure::environment(format!("{} {problem}: {cause}.", self.home.join(DATABASE).display())).with_remedy(remedy)
    }
}

fn code(error: &sqlx::Error) -> Option<i32> {
    let extended: i32 = error.as_database_error()?.code()?.parse().ok()?;
    Some(extended & 0xff)
}

/// Screenshots show the application's data, and a desktop host has other users. A folder that exists
/// keeps its permissions, since `SUREFOOT_HOME` may name one that is not ours to change.
fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// SQLite gives its log files the permissions of this one.
fn create_private_file(path: &Path) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn unwritable(folder: &Path, error: &io::Error) -> Failure {
    Failure::environment(format!("Runs cannot be stored in {}: {error}.", folder.display()))
        .with_remedy("Set SUREFOOT_HOME to a writable folder on a disk with room.")
}
