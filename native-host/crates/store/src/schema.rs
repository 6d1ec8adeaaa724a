//! The database schema and its migrations.

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection, SqlitePool};

/// "Sure" in ASCII. It identifies a SQLite file as Surefoot's.
pub const APPLICATION_ID: i64 = 0x5375_7265;

/// The schema version is the number of these migrations that have run. Append new ones; never edit a released one.
pub const MIGRATIONS: &[&str] = &[
    "
    CREATE TABLE runs (
        id          TEXT PRIMARY KEY,
        flow        TEXT NOT NULL,
        file        TEXT,
        started_ms  INTEGER NOT NULL,
        duration_ms INTEGER NOT NULL,
        status      TEXT NOT NULL,
        failure     TEXT,
        report      TEXT
    ) STRICT;
    CREATE INDEX runs_by_time ON runs (started_ms, id);
    CREATE INDEX runs_by_file ON runs (file, started_ms, id);
    CREATE INDEX runs_by_flow ON runs (flow, started_ms, id);

    CREATE TABLE steps (
        run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        number      INTEGER NOT NULL,
        id          TEXT NOT NULL,
        title       TEXT NOT NULL,
        status      TEXT NOT NULL,
        duration_ms INTEGER NOT NULL,
        url         TEXT,
        selector    TEXT,
        warnings    TEXT NOT NULL,
        heal        TEXT,
        failure     TEXT,
        before_shot TEXT,
        after_shot  TEXT,
        download    TEXT,
        PRIMARY KEY (run_id, number)
    ) STRICT;
    CREATE INDEX steps_by_id ON steps (run_id, id, status);
",
    "
    ALTER TABLE steps ADD COLUMN usage TEXT;

    CREATE TABLE heals (
        id          TEXT PRIMARY KEY,
        file        TEXT NOT NULL,
        step        TEXT NOT NULL,
        slot        TEXT NOT NULL,
        recorded    TEXT NOT NULL,
        is_rejected INTEGER NOT NULL,
        successes   INTEGER NOT NULL,
        used_ms     INTEGER NOT NULL,
        proposal    TEXT NOT NULL
    ) STRICT;
    CREATE INDEX heals_by_step ON heals (file, step);
    CREATE UNIQUE INDEX one_pending_heal ON heals (file, step, slot) WHERE NOT is_rejected;
",
    "ALTER TABLE steps ADD COLUMN from_pixels INTEGER NOT NULL DEFAULT 0;",
    "ALTER TABLE steps ADD COLUMN evidence TEXT;",
    include_str!("unattended.sql"),
    "
    CREATE TABLE deleted_costs (
        started_ms INTEGER NOT NULL,
        flow       TEXT NOT NULL,
        token      TEXT,
        cost       INTEGER NOT NULL
    ) STRICT;
    CREATE INDEX deleted_costs_by_time ON deleted_costs (started_ms);
",
];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("was written by a newer Surefoot: its schema is version {0}, and this one knows {known}", known = MIGRATIONS.len())]
    Newer(i64),
    #[error("is the database of some other program")]
    Foreign,
    #[error(transparent)]
    Sql(#[from] sqlx::Error),
}

/// Migrates a SQLite database. One that belongs to another program or a newer Surefoot is refused and left unchanged.
pub async fn prepare_sqlite(pool: &SqlitePool) -> Result<(), Error> {
    // A connection that has cached the old schema would expect the old columns from `SELECT *`. So a single connection
    // does all the work, and returns to the pool only if the migration succeeded.
    let mut connection = pool.acquire().await?;
    migrate(&mut connection).await.inspect_err(|_| connection.close_on_drop())
}

/// Migrates a PostgreSQL database. The tables are in the schema `surefoot`, so the database can hold other data too.
pub async fn prepare_postgres(connection: &mut PgConnection) -> Result<(), Error> {
    let mut transaction = connection.begin().await?;
    sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(APPLICATION_ID).execute(&mut *transaction).await?;
    let state = "SELECT to_regnamespace('surefoot') IS NOT NULL, to_regclass('surefoot.version') IS NOT NULL";
    let (has_schema, has_version): (bool, bool) = sqlx::query_as(state).fetch_one(&mut *transaction).await?;
    // `IF NOT EXISTS` is avoided because it needs the CREATE privilege even when the object already exists.
    for (is_there, creation) in [
        (has_schema, "CREATE SCHEMA surefoot"),
        (has_version, "CREATE TABLE surefoot.version AS SELECT CAST(0 AS BIGINT) AS number"),
    ] {
        if !is_there {
            sqlx::raw_sql(creation).execute(&mut *transaction).await?;
        }
    }
    let version = sqlx::query_scalar("SELECT number FROM surefoot.version").fetch_one(&mut *transaction).await?;
    for migration in after(version)? {
        let migration = migration.replace("INTEGER", "BIGINT").replace(" STRICT", "");
        let migration = migration.replace("NOT is_rejected", "is_rejected = 0");
        let counted = format!("{migration} UPDATE surefoot.version SET number = number + 1");
        sqlx::raw_sql(AssertSqlSafe(counted)).execute(&mut *transaction).await?;
    }
    Ok(transaction.commit().await?)
}

fn after(version: i64) -> Result<&'static [&'static str], Error> {
    usize::try_from(version).ok().and_then(|done| MIGRATIONS.get(done..)).ok_or(Error::Newer(version))
}

async fn migrate(connection: &mut SqliteConnection) -> Result<(), Error> {
    if pending(connection).await?.is_empty() {
        return Ok(());
    }
    sqlx::query("PRAGMA journal_mode = WAL").execute(&mut *connection).await?;
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    // Another process may have migrated it before this one got the lock.
    for migration in pending(&mut transaction).await? {
        sqlx::raw_sql(*migration).execute(&mut *transaction).await?;
    }
    let stamp = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {}", MIGRATIONS.len());
    sqlx::raw_sql(AssertSqlSafe(stamp)).execute(&mut *transaction).await?;
    Ok(transaction.commit().await?)
}

async fn pending(connection: &mut SqliteConnection) -> Result<&'static [&'static str], Error> {
    let state = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match sqlx::query_as::<_, (i64, i64, i64)>(state).fetch_one(connection).await? {
        (0, 0, 0) => Ok(MIGRATIONS),
        (APPLICATION_ID, version, _) => after(version),
        _ => Err(Error::Foreign),
    }
}
