//! Runs the same SQL statements on both SQLite and PostgreSQL. Every column is either text or an integer.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sqlx::{AssertSqlSafe, Column, PgPool, Postgres, Row as _, Sqlite, SqlitePool, Transaction};
use surefoot_base::outcome::Failure;

use crate::location::DatabaseLocation;

/// Builds a statement from its text and a value for each `?`. `NOW_MS` in the text stands for the database's clock in
/// milliseconds, so that all machines use the same clock.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::sql::Sql { text: $text.into(), values: vec![$($crate::sql::Bind::bound(&$value)),*] }
    };
}
pub(crate) use sql;

#[derive(Clone, Debug)]
pub enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

#[derive(Clone, Debug)]
pub struct Database {
    pub pool: Pool,
    pub site: Arc<DatabaseLocation>,
}

pub enum DriverTransaction {
    Sqlite(Transaction<'static, Sqlite>),
    Postgres(Transaction<'static, Postgres>),
}

/// A transaction. Dropping it without a commit rolls it back.
pub struct Tx {
    pub open: DriverTransaction,
    pub site: Arc<DatabaseLocation>,
}

pub struct Sql {
    pub text: String,
    pub values: Vec<Bound>,
}

/// A value for a `?`. Nulls are typed too, because PostgreSQL needs to know their type.
pub enum Bound {
    Number(Option<i64>),
    Text(Option<String>),
}

pub trait Bind {
    const NULL: Bound;
    fn bound(&self) -> Bound;
}

pub struct Row(Map<String, Value>);

macro_rules! query {
    ($sql:expr, $dialect:ident) => {
        $sql.values.iter().fold(sqlx::query(AssertSqlSafe($sql.$dialect())), |query, value| match value {
            Bound::Number(number) => query.bind(*number),
            Bound::Text(text) => query.bind(text.clone()),
        })
    };
}

macro_rules! fetch {
    ($sql:expr, $dialect:ident, $on:expr) => {
        query!($sql, $dialect).fetch_all($on).await.and_then(|rows| {
            let cells = rows.iter().map(|row| {
                row.columns().iter().map(|column| {
                    let value = row.try_get::<Option<i64>, _>(column.ordinal()).map(Value::from);
                    let value = value.or_else(|_| row.try_get::<Option<String>, _>(column.ordinal()).map(Value::from));
                    Ok((column.name().to_owned(), value?))
                })
            });
            cells.map(|cells| cells.collect::<sqlx::Result<_>>().map(Row)).collect()
        })
    };
}

impl Database {
    pub async fn rows(&self, sql: Sql) -> Result<Vec<Row>, Failure> {
        let rows: sqlx::Result<_> = match &self.pool {
            Pool::Sqlite(pool) => fetch!(sql, sqlite, pool),
            Pool::Postgres(pool) => fetch!(sql, postgres, pool),
        };
        rows.map_err(|error| self.site.failure(&error))
    }

    pub async fn all<T>(&self, sql: Sql, read: impl Fn(&Row) -> Result<T, Failure>) -> Result<Vec<T>, Failure> {
        self.rows(sql).await?.iter().map(read).collect()
    }

    pub async fn first<T>(&self, sql: Sql, read: impl Fn(&Row) -> Result<T, Failure>) -> Result<Option<T>, Failure> {
        self.rows(sql).await?.first().map(read).transpose()
    }

    /// Runs a statement and returns the number of rows that it changed.
    pub async fn execute(&self, sql: Sql) -> Result<u64, Failure> {
        let changed = match &self.pool {
            Pool::Sqlite(pool) => query!(sql, sqlite).execute(pool).await.map(|done| done.rows_affected()),
            Pool::Postgres(pool) => query!(sql, postgres).execute(pool).await.map(|done| done.rows_affected()),
        };
        changed.map_err(|error| self.site.failure(&error))
    }

    pub async fn begin(&self) -> Result<Tx, Failure> {
        let open = match &self.pool {
            // SQLite only waits for another writer if the transaction takes the write lock at its start.
            Pool::Sqlite(pool) => pool.begin_with("BEGIN IMMEDIATE").await.map(DriverTransaction::Sqlite),
            Pool::Postgres(pool) => pool.begin().await.map(DriverTransaction::Postgres),
        };
        Ok(Tx { open: open.map_err(|error| self.site.failure(&error))?, site: self.site.clone() })
    }

    pub fn is_postgres(&self) -> bool {
        matches!(self.pool, Pool::Postgres(_))
    }
}

impl Tx {
    pub async fn rows(&mut self, sql: Sql) -> Result<Vec<Row>, Failure> {
        let rows: sqlx::Result<_> = match &mut self.open {
            DriverTransaction::Sqlite(open) => fetch!(sql, sqlite, &mut **open),
            DriverTransaction::Postgres(open) => fetch!(sql, postgres, &mut **open),
        };
        rows.map_err(|error| self.site.failure(&error))
    }

    pub async fn row(&mut self, sql: Sql) -> Result<Option<Row>, Failure> {
        Ok(self.rows(sql).await?.into_iter().next())
    }

    pub async fn execute(&mut self, sql: Sql) -> Result<u64, Failure> {
        let changed = match &mut self.open {
            DriverTransaction::Sqlite(open) => {
                query!(sql, sqlite).execute(&mut **open).await.map(|done| done.rows_affected())
            }
            DriverTransaction::Postgres(open) => {
                query!(sql, postgres).execute(&mut **open).await.map(|done| done.rows_affected())
            }
        };
        changed.map_err(|error| self.site.failure(&error))
    }

    pub async fn commit(self) -> Result<(), Failure> {
        let committed = match self.open {
            DriverTransaction::Sqlite(open) => open.commit().await,
            DriverTransaction::Postgres(open) => open.commit().await,
        };
        committed.map_err(|error| self.site.failure(&error))
    }
}

impl Sql {
    /// Appends `AND piece` if `value` is `Some`. The piece must contain exactly one `?`, as in `status = ?`.
    pub fn and(mut self, piece: &str, value: Option<impl Bind>) -> Sql {
        if let Some(value) = value {
            self.text = format!("{} AND {piece}", self.text);
            self.values.push(value.bound());
        }
        self
    }

    pub fn then(mut self, more: Sql) -> Sql {
        self.text = format!("{} {}", self.text, more.text);
        self.values.extend(more.values);
        self
    }

    /// Returns the text for SQLite. `FOR UPDATE` is removed, because a transaction there locks the whole database.
    fn sqlite(&self) -> String {
        self.text.replace("NOW_MS", "CAST(unixepoch('subsec') * 1000 AS INTEGER)").replace(" FOR UPDATE", "")
    }

    /// Returns the text for PostgreSQL. `CROSS JOIN` becomes `JOIN`, because it is only there to make SQLite read the
    /// left table first.
    fn postgres(&self) -> String {
        let text = self.text.replace("NOW_MS", "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)");
        let text = text.replace("CROSS JOIN", "JOIN");
        let numbered =
            |(index, piece): (usize, &str)| if index == 0 { piece.into() } else { format!("${index}{piece}") };
        text.split('?').enumerate().map(numbered).collect()
    }
}

impl Row {
    pub fn get<T: DeserializeOwned>(&self, column: &str) -> Result<T, Failure> {
        T::deserialize(self.0.get(column).unwrap_or(&Value::Null)).map_err(|error| unreadable(column, &error))
    }

    /// Parses a column that holds JSON text. SQL `NULL` is read as JSON `null`.
    pub fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T, Failure> {
        let text = self.0.get(column).and_then(Value::as_str).unwrap_or("null");
        serde_json::from_str(text).map_err(|error| unreadable(column, &error))
    }

    pub fn flag(&self, column: &str) -> bool {
        self.0.get(column).and_then(Value::as_i64).is_some_and(|number| number != 0)
    }

    pub fn time(&self, column: &str) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.0.get(column)?.as_i64()?).ok()
    }

    /// Reads an amount in dollars. Money is stored in millionths of a dollar, so that sums are exact.
    pub fn dollars(&self, column: &str) -> Option<f64> {
        Some(self.0.get(column)?.as_i64()? as f64 / 1e6)
    }
}

pub fn millionths(dollars: f64) -> i64 {
    (dollars * 1e6).round() as i64
}

/// Serializes a value for a JSON column. JSON `null` is stored as SQL `NULL`.
pub fn json(value: &impl Serialize) -> Option<String> {
    serde_json::to_string(value).ok().filter(|text| text != "null")
}

fn unreadable(column: &str, error: &serde_json::Error) -> Failure {
    Failure::environment(format!("The database holds a `{column}` that cannot be read: {error}."))
        .with_remedy("Update Surefoot on this machine to the version that the others run.")
}

impl Bind for str {
    const NULL: Bound = Bound::Text(None);
    /// Replaces NUL characters, which a page's text may contain and PostgreSQL rejects.
    fn bound(&self) -> Bound {
        Bound::Text(Some(self.replace('\0', "\u{fffd}")))
    }
}

impl Bind for String {
    const NULL: Bound = Bound::Text(None);
    fn bound(&self) -> Bound {
        self.as_str().bound()
    }
}

impl Bind for Timestamp {
    const NULL: Bound = Bound::Number(None);
    fn bound(&self) -> Bound {
        self.as_millisecond().bound()
    }
}

impl<T: Bind + ?Sized> Bind for &T {
    const NULL: Bound = T::NULL;
    fn bound(&self) -> Bound {
        T::bound(self)
    }
}

impl<T: Bind> Bind for Option<T> {
    const NULL: Bound = T::NULL;
    fn bound(&self) -> Bound {
        self.as_ref().map_or(T::NULL, T::bound)
    }
}

macro_rules! bind_numbers {
    ($($kind:ty),*) => {$(
        impl Bind for $kind {
            const NULL: Bound = Bound::Number(None);
            fn bound(&self) -> Bound {
                Bound::Number(Some(TryInto::try_into(*self).unwrap_or(i64::MAX)))
            }
        }
    )*};
}
bind_numbers!(bool, u32, i64, u64, usize, u128);
