//! Where the database is, and explaining its errors.

use std::path::PathBuf;

use surefoot_base::outcome::Failure;

use crate::schema;

// SQLite's primary result codes: https://sqlite.org/rescode.html
pub(crate) const BUSY: i32 = 5;

const CORRUPT: i32 = 11;

const NOT_A_DATABASE: i32 = 26;

/// The database's location for error messages. It never contains a password.
#[derive(Debug)]
pub enum DatabaseLocation {
    File(PathBuf),
    Server(String),
}

impl DatabaseLocation {
    pub fn failure(&self, error: &sqlx::Error) -> Failure {
        let (problem, remedy) = match (self, code(error)) {
            (DatabaseLocation::Server(_), _) if error.to_string().contains("prepared statement") => {
                ("cannot be used", "If that is PgBouncer, give this database pool_mode=session, or connect directly.")
            }
            (DatabaseLocation::Server(_), _) => {
                ("cannot be used", "Check that PostgreSQL is running, and database.url.")
            }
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

    pub(crate) fn refusal(&self, error: schema::Error) -> Failure {
        let remedy = match self {
            DatabaseLocation::File(_) => "Update Surefoot, or set SUREFOOT_HOME to another folder.",
            DatabaseLocation::Server(_) => "Update Surefoot, or name another database in database.url.",
        };
        match error {
            schema::Error::Sql(error) => self.failure(&error),
            refusal => Failure::environment(format!("{self} {refusal}.")).with_remedy(remedy),
        }
    }
}

impl std::fmt::Display for DatabaseLocation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            DatabaseLocation::File(file) => file.display().fmt(f),
            DatabaseLocation::Server(words) => words.fmt(f),
        }
    }
}

pub(crate) fn code(error: &sqlx::Error) -> Option<i32> {
    let extended: i32 = error.as_database_error()?.code()?.parse().ok()?;
    Some(extended & 0xff)
}
