//! Aggregates runs into outcomes and spending by day, and finds the steps that heal repeatedly.

use std::collections::{BTreeMap, BTreeSet};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::Serialize;
use surefoot_base::outcome::{Failure, Status};

use crate::Store;
use crate::sql::{Row, sql};

/// A run's start, rounded down to 15 minutes. Midnight in every time zone falls on such a boundary, so the database can
/// group runs without knowing the zone.
const QUARTER: &str = "started_ms / 900000 * 900000";
/// Every run that cost money, whether it is still in the history or not.
const PAID_RUNS: &str = "(SELECT started_ms, flow, token, cost FROM runs WHERE cost > 0
    UNION ALL SELECT started_ms, flow, token, cost FROM deleted_costs) AS paid";

#[derive(Default, Serialize, JsonSchema)]
pub struct Day {
    /// Such as 2026-03-01.
    pub day: String,
    pub passed: u64,
    pub healed: u64,
    pub failed: u64,
    /// What models cost, in US dollars.
    pub cost: f64,
}

/// A step that healed in more than one run.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Healer {
    pub flow: String,
    pub file: String,
    pub step: String,
    pub title: String,
    /// The runs in which it healed, of all the runs of its flow.
    pub heals: u64,
    pub runs: u64,
    pub days: BTreeSet<String>,
    pub last_run: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Spend {
    /// Null for runs that no named token started.
    pub name: Option<String>,
    pub runs: u64,
    pub cost: f64,
}

impl Store {
    /// Returns the totals of each day from `since` to today, including days without runs.
    pub async fn days(&self, since: Timestamp, zone: &TimeZone) -> Result<Vec<Day>, Failure> {
        let (first, today) = (zone.to_datetime(since).date(), zone.to_datetime(Timestamp::now()).date());
        let dates = first.series(1.day()).take_while(|date| *date <= today).map(|date| date.to_string());
        let mut days: BTreeMap<_, _> = dates.map(|day| (day.clone(), Day { day, ..Day::default() })).collect();
        let counts = format!(
            "SELECT {QUARTER} AS slot, status, count(*) AS runs FROM runs
             WHERE started_ms >= ? AND is_void = 0 GROUP BY 1, 2"
        );
        for row in self.db.rows(sql!(counts, since)).await? {
            let Some(day) = days.get_mut(&day_of(&row, zone)) else { continue };
            *match row.get("status")? {
                Status::Passed => &mut day.passed,
                Status::Healed => &mut day.healed,
                Status::Failed | Status::Skipped => &mut day.failed,
            } += row.get::<u64>("runs")?;
        }
        let costs = format!(
            "SELECT {QUARTER} AS slot, CAST(sum(cost) AS BIGINT) AS cost FROM {PAID_RUNS}
             WHERE started_ms >= ? GROUP BY 1"
        );
        for row in self.db.rows(sql!(costs, since)).await? {
            days.entry(day_of(&row, zone)).and_modify(|day| day.cost += row.dollars("cost").unwrap_or_default());
        }
        Ok(days.into_values().collect())
    }

    /// Returns the ten steps that healed in the most runs. A step must have healed in at least two.
    pub async fn healers(&self, since: Timestamp, zone: &TimeZone) -> Result<Vec<Healer>, Failure> {
        let healed = "FROM steps CROSS JOIN runs ON runs.id = steps.run_id
                      WHERE steps.status = 'healed' AND started_ms >= ? AND is_void = 0";
        let most = format!(
            "SELECT file, steps.id AS step, count(DISTINCT runs.id) AS heals, max(runs.id) AS last_run {healed}
             AND file IS NOT NULL GROUP BY 1, 2 HAVING count(DISTINCT runs.id) > 1 ORDER BY 3 DESC, 4 DESC, 2 LIMIT 10"
        );
        let mut healers = Vec::new();
        for row in self.db.rows(sql!(most, since)).await? {
            let (file, step, last_run): (String, String, String) =
                (row.get("file")?, row.get("step")?, row.get("last_run")?);
            let slots = format!("SELECT DISTINCT {QUARTER} AS slot {healed} AND file = ? AND steps.id = ?");
            let days = self.db.all(sql!(slots, since, file, step), |row| Ok(day_of(row, zone))).await?;
            let latest = "SELECT flow, title,
                              (SELECT count(*) FROM runs WHERE file = ? AND started_ms >= ? AND is_void = 0) AS runs
                          FROM runs JOIN steps ON run_id = runs.id WHERE runs.id = ? AND steps.id = ? LIMIT 1";
            let Some(latest) = self.db.rows(sql!(latest, file, since, last_run, step)).await?.pop() else { continue };
            let (flow, title, runs) = (latest.get("flow")?, latest.get("title")?, latest.get("runs")?);
            let (heals, days) = (row.get("heals")?, days.into_iter().collect());
            healers.push(Healer { flow, file, step, title, heals, runs, days, last_run });
        }
        Ok(healers)
    }

    /// Returns the spending of the twenty most expensive tokens, and of the twenty most expensive flows.
    pub async fn spending(&self, since: Timestamp) -> Result<(Vec<Spend>, Vec<Spend>), Failure> {
        let by = async |column: &str| {
            let text = format!(
                "SELECT {column} AS name, count(*) AS runs, CAST(sum(cost) AS BIGINT) AS cost FROM {PAID_RUNS}
                 WHERE started_ms >= ? GROUP BY 1 ORDER BY 3 DESC LIMIT 20"
            );
            self.db.all(sql!(text, since), spend).await
        };
        Ok((by("token").await?, by("flow").await?))
    }
}

fn spend(row: &Row) -> Result<Spend, Failure> {
    Ok(Spend { name: row.get("name")?, runs: row.get("runs")?, cost: row.dollars("cost").unwrap_or_default() })
}

fn day_of(row: &Row, zone: &TimeZone) -> String {
    zone.to_datetime(row.time("slot").unwrap_or_default()).date().to_string()
}
