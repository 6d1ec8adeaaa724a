//! Connects to SQLite or PostgreSQL, and turns database errors into messages for the user.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sqlx::Connection;
use sqlx::postgres::{PgConnectOptions, PgConnection, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection, SqlitePoolOptions, SqliteSynchronous};
use url::Url;

use super::sql::{Database, Pool};
use super::{schema, unwritable};
use crate::outcome::Failure;
use crate::threads::lock;

pub const FILE_NAME: &str = "surefoot.db";
/// How long to wait for another process to finish writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);

// SQLite's primary result codes: https://sqlite.org/rescode.html
const BUSY: i32 = 5;
const CORRUPT: i32 = 11;
const NOT_A_DATABASE: i32 = 26;

static OPENED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// The database's location for error messages. It never contains a password.
#[derive(Debug)]
pub enum Site {
    File(PathBuf),
    Server(String),
}

/// Opens the SQLite database in `home`. With `is_durable`, a power cut loses no commit. Without it, a power cut can
/// lose the last run but cannot corrupt the database.
pub async fn sqlite(home: &Path, is_durable: bool) -> Result<Database, Failure> {
    let file = home.join(FILE_NAME);
    create_private_file(&file).map_err(|error| unwritable(home, &error))?;
    let synchronous = if is_durable { SqliteSynchronous::Full } else { SqliteSynchronous::Normal };
    let options = SqliteConnectOptions::new().filename(&file).busy_timeout(BUSY_TIMEOUT).synchronous(synchronous);
    // A negative size is in KiB. The cache is small because each connection has its own, and the operating system
    // caches the file anyway.
    let options = options.pragma("cache_size", "-512");
    let pool = SqlitePoolOptions::new().max_connections(6).acquire_timeout(BUSY_TIMEOUT * 2).connect_lazy_with(options);
    let (site, deadline) = (Site::File(file.clone()), Instant::now() + BUSY_TIMEOUT);
    loop {
        match schema::prepare_sqlite(&pool).await {
            Ok(()) => {
                lock(&OPENED).insert(file);
                return Ok(Database { pool: Pool::Sqlite(pool), site: Arc::new(site) });
            }
            // SQLite ignores the busy timeout when two connections turn on the write-ahead log at once, so retry here.
            Err(schema::Error::Sql(error)) if code(&error) == Some(BUSY) && Instant::now() < deadline => {
                tokio::time::sleep(Duration::from_millis(fastrand::u64(5..50))).await;
            }
            Err(error) => return Err(site.refusal(error)),
        }
    }
}

/// Checkpoints the write-ahead log of each SQLite database that this process opened, so that a copy of the database
/// file alone is complete. Call it before the process exits. If another process is busy with the database, the
/// checkpoint is left to that process.
pub async fn empty_logs() {
    let files = std::mem::take(&mut *lock(&OPENED));
    for file in files {
        let options = SqliteConnectOptions::new().filename(file).busy_timeout(Duration::from_millis(100));
        if let Ok(mut connection) = SqliteConnection::connect_with(&options).await {
            let _ = sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&mut connection).await;
            let _ = connection.close().await;
        }
    }
}

pub async fn postgres(url: &Url) -> Result<Database, Failure> {
    crate::web::set_up_tls();
    let options: PgConnectOptions = url.as_str().parse().map_err(|_| {
        Failure::usage("database.url has an option that PostgreSQL does not take.")
            .with_remedy("Check what follows the `?`, such as sslmode=require.")
    })?;
    let name = options.get_database().unwrap_or(options.get_username());
    let site = Site::Server(format!("The database {name} at {}:{}", options.get_host(), options.get_port()));
    // The idle timeout releases the locks of a machine that freezes in the middle of a transaction.
    let options = options
        .application_name("surefoot")
        .options([("search_path", "surefoot,public"), ("idle_in_transaction_session_timeout", "60s")]);
    // The first connection is made directly, because a pool would hide the real error behind a timeout.
    let first = tokio::time::timeout(CONNECT_TIMEOUT, PgConnection::connect_with(&options)).await;
    let mut first = first.unwrap_or(Err(sqlx::Error::PoolTimedOut)).map_err(|error| site.failure(&error))?;
    schema::prepare_postgres(&mut first).await.map_err(|error| site.refusal(error))?;
    let _ = first.close().await;
    // The pool is small because PostgreSQL allows 100 connections by default, and many workers may share it.
    let pool = PgPoolOptions::new().max_connections(3).idle_timeout(Duration::from_secs(30));
    let pool = pool.acquire_timeout(CONNECT_TIMEOUT).connect_lazy_with(options);
    Ok(Database { pool: Pool::Postgres(pool), site: Arc::new(site) })
}

impl Site {
    pub fn failure(&self, error: &sqlx::Error) -> Failure {
        let (problem, remedy) = match (self, code(error)) {
            (Site::Server(_), _) => ("cannot be used", "Check that PostgreSQL is running, and database.url."),
            (_, Some(CORRUPT | NOT_A_DATABASE)) => {
                ("is damaged", "Move it away, and Surefoot starts a new history. Flows and reports are not in it.")
            }
            (_, Some(BUSY)) => ("is locked by another program", "Close the program that is writing to it."),
            _ => ("cannot be used", "Check that it is writable and on a local disk with room, or set SUREFOOT_HOME."),
        };
        let cause = match error {
            sqlx::Error::Database(error) => error.message().to_owned(),
            sqlx::Error::PoolTimedOut => "it does not answer".to_owned(),
            other => other.to_string(),
        };
        Failure::environment(format!("{self} {problem}: {cause}.")).with_remedy(remedy)
    }

    fn refusal(&self, error: schema::Error) -> Failure {
        let remedy = match self {
            Site::File(_) => "Update Surefoot, or set SUREFOOT_HOME to another folder.",
            Site::Server(_) => "Update Surefoot, or name another database in database.url.",
        };
        match error {
            schema::Error::Sql(error) => self.failure(&error),
            refusal => Failure::environment(format!("{self} {refusal}.")).with_remedy(remedy),
        }
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Site::File(file) => file.display().fmt(f),
            Site::Server(words) => words.fmt(f),
        }
    }
}

fn code(error: &sqlx::Error) -> Option<i32> {
    let extended: i32 = error.as_database_error()?.code()?.parse().ok()?;
    Some(extended & 0xff)
}

/// Creates the database file, if it is missing, for its owner only. SQLite gives its log files the same permissions.
fn create_private_file(path: &Path) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
