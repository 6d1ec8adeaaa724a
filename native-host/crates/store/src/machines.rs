//! Tracks the workers and servers that share this database.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use surefoot_base::outcome::Failure;

use crate::Store;
use crate::sql::{Row, json, sql};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Worker")]
pub struct Machine {
    /// New with each start of the process.
    pub id: String,
    pub name: String,
    pub host: String,
    pub version: String,
    pub pools: Vec<String>,
    /// How many browser jobs it runs at once. A server that takes none has 0.
    pub concurrency: usize,
    /// It takes desktop jobs too, one at a time.
    pub has_desktop: bool,
    /// It is a server, and fires schedules.
    pub schedules: bool,
    /// It has a webhook to send.
    pub notifies: bool,
    /// `alive`, `stopped`, or `lost` for one that went silent.
    pub state: String,
    pub started_ms: i64,
    pub seen_ms: i64,
    /// The ids of the jobs that it is running.
    pub jobs: Vec<String>,
}

impl Machine {
    pub fn is_alive(&self) -> bool {
        self.state == "alive"
    }
}

impl Store {
    /// Records a machine's heartbeat, and deletes stopped or lost machines of the same name. A worker does not delete a
    /// stopped server's row, because that row keeps webhooks queued until the server is back.
    pub async fn record_heartbeat(&self, own: &Machine, lease: Duration) -> Result<(), Failure> {
        let gone = "DELETE FROM machines WHERE name = ? AND schedules <= ? AND id <> ? AND (is_stopped = 1 OR lease_ms < NOW_MS)";
        self.db.execute(sql!(gone, own.name, own.schedules, own.id)).await?;
        let insert = sql!(
            "INSERT INTO machines (id, name, host, version, pools, concurrency, has_desktop, schedules, notifies,
                                   started_ms, seen_ms, lease_ms, is_stopped)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NOW_MS, NOW_MS, NOW_MS + ?, 0)
             ON CONFLICT (id) DO UPDATE SET seen_ms = excluded.seen_ms, lease_ms = excluded.lease_ms",
            own.id,
            own.name,
            own.host,
            own.version,
            json(&own.pools),
            own.concurrency,
            own.has_desktop,
            own.schedules,
            own.notifies,
            lease.as_millis(),
        );
        self.db.execute(insert).await.map(drop)
    }

    pub async fn record_stopped(&self, own: &Machine) -> Result<(), Failure> {
        self.db
            .execute(sql!("UPDATE machines SET is_stopped = 1, seen_ms = NOW_MS WHERE id = ?", own.id))
            .await
            .map(drop)
    }

    pub async fn machines(&self) -> Result<Vec<Machine>, Failure> {
        let running = sql!("SELECT machine, id FROM ledger WHERE status = 'running' ORDER BY id");
        let running: Vec<(String, String)> =
            self.db.all(running, |row| Ok((row.get("machine")?, row.get("id")?))).await?;
        let all = sql!(
            "SELECT id, name, host, version, pools, concurrency, has_desktop, schedules, notifies, started_ms, seen_ms,
                    CASE WHEN is_stopped = 1 THEN 'stopped' WHEN lease_ms < NOW_MS THEN 'lost' ELSE 'alive' END AS state
             FROM machines ORDER BY name, id"
        );
        let read = |row: &Row| {
            let id: String = row.get("id")?;
            Ok(Machine {
                jobs: running.iter().filter(|(machine, _)| *machine == id).map(|(_, job)| job.clone()).collect(),
                id,
                name: row.get("name")?,
                host: row.get("host")?,
                version: row.get("version")?,
                pools: row.json("pools")?,
                concurrency: row.get("concurrency")?,
                has_desktop: row.flag("has_desktop"),
                schedules: row.flag("schedules"),
                notifies: row.flag("notifies"),
                state: row.get("state")?,
                started_ms: row.get("started_ms")?,
                seen_ms: row.get("seen_ms")?,
            })
        };
        self.db.all(all, read).await
    }
}
