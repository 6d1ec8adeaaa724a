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
use surefoot_base::outcome::Failure;
use surefoot_base::threads::lock;
use url::Url;

use crate::folders::unwritable;
use crate::location::{BUSY, DatabaseLocation, code};
use crate::schema;
use crate::sql::{Database, Pool};

pub const FILE_NAME: &str = "surefoot.db";
/// How long to wait for another process to finish writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
/// The idle timeout releases the locks of a machine that freezes in the middle of a transaction. These are set after
/// connecting, because PgBouncer refuses a connection that brings such options along.
const SESSION: &str = "SET search_path = surefoot, public; SET idle_in_transaction_session_timeout = '60s'";

static OPENED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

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
    let (site, deadline) = (DatabaseLocation::File(file.clone()), Instant::now() + BUSY_TIMEOUT);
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
pub async fn checkpoint_wal_files() {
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
    surefoot_base::web::set_up_tls();
    let options: PgConnectOptions = url.as_str().parse().map_err(|_| {
        Failure::usage("database.url has an option that PostgreSQL does not take.")
            .with_remedy("Check what follows the `?`, such as sslmode=require.")
    })?;
    let name = options.get_database().unwrap_or(options.get_username());
    let site =
        DatabaseLocation::Server(format!("The database {name} at {}:{}", options.get_host(), options.get_port()));
    let options = options.application_name("surefoot").extra_float_digits(None);
    // The first connection is made directly, because a pool would hide the real error behind a timeout.
    let first = tokio::time::timeout(CONNECT_TIMEOUT, PgConnection::connect_with(&options)).await;
    let mut first = first.unwrap_or(Err(sqlx::Error::PoolTimedOut)).map_err(|error| site.failure(&error))?;
    sqlx::raw_sql(SESSION).execute(&mut first).await.map_err(|error| site.failure(&error))?;
    schema::prepare_postgres(&mut first).await.map_err(|error| site.refusal(error))?;
    let _ = first.close().await;
    // The pool is small because PostgreSQL allows 100 connections by default, and many workers may share it.
    let pool = PgPoolOptions::new().max_connections(3).idle_timeout(Duration::from_secs(30));
    let pool = pool.after_connect(|connection, _| {
        Box::pin(async move { sqlx::raw_sql(SESSION).execute(connection).await.map(drop) })
    });
    let pool = pool.acquire_timeout(CONNECT_TIMEOUT).connect_lazy_with(options);
    Ok(Database { pool: Pool::Postgres(pool), site: Arc::new(site) })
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
