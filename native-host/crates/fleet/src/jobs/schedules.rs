//! Managing schedules, and firing them.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Settings, parse_label};
use surefoot_base::threads::blocking;
use surefoot_runner::review;
use surefoot_store::{Batch, Firing, JobStatus, Schedule, Store, new_id};

pub use super::cron::zone_named;

use super::FlowSelection;
use super::cron::Times;
use super::node::{Node, host};

/// A scheduled time that is older than this counts as missed.
const GRACE_MS: i64 = 5 * 60 * 1000;
/// Other servers wait this long before firing, so that the server with the schedule's files can do it first.
const HEAD_START_MS: i64 = 5000;
const MAX_MISSED: usize = 100;
/// Counting the times missed in an outage stops at this number.
const MAX_COUNTED: usize = 100_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NewSchedule {
    pub name: String,
    /// Minute, hour, day, month and weekday.
    pub cron: String,
    /// Such as Europe/Zurich; the server's if left out.
    pub timezone: Option<String>,
    /// Run the latest missed time when a server is back.
    #[serde(default)]
    pub catch_up: bool,
    /// Take the place of a schedule of this name.
    #[serde(default)]
    pub replace: bool,
    pub flows: FlowSelection,
}

/// What is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ScheduleChange {
    pub cron: Option<String>,
    pub timezone: Option<String>,
    pub catch_up: Option<bool>,
    /// This field and those after it are as in `flows`. Only a server on the schedule's `host` can change them.
    pub paths: Option<Vec<PathBuf>>,
    pub tags: Option<Vec<String>>,
    pub pool: Option<String>,
    /// An empty text removes it.
    pub base_url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Schedule")]
pub struct Summary {
    pub name: String,
    pub cron: String,
    /// The same in English.
    pub description: String,
    pub timezone: String,
    pub catch_up: bool,
    pub is_paused: bool,
    /// The machine that has its files.
    pub host: String,
    pub flows: FlowSelection,
    pub next_ms: Option<i64>,
    pub last_ms: Option<i64>,
    /// How many jobs of its last time, due or asked for, have each status.
    pub last: BTreeMap<JobStatus, u64>,
}

/// Adds a schedule, and returns its summary and any notices for the user. Returns `None` if the name is taken.
pub async fn add(
    store: &Store,
    settings: &Settings,
    new: NewSchedule,
) -> Result<Option<(Summary, Vec<String>)>, Failure> {
    let name = parse_label(&new.name)
        .map_err(|remedy| Failure::usage(format!("The schedule's name cannot be used: {remedy}.")))?;
    let times = Times::parse(&new.cron, new.timezone.as_deref())?;
    let (next, selection) = (next_time(store, &times).await?, new.flows.pinned(settings)?);
    let (snapshot, mut notices) = read(&selection, settings).await?;
    let schedule = Schedule {
        name,
        cron: new.cron.trim().to_owned(),
        timezone: times.zone.iana_name().unwrap_or("UTC").to_owned(),
        catches_up: new.catch_up,
        host: host(),
        selection: json!(selection),
        revision: new_id(),
        next: Some(next),
        last: None,
    };
    if !store.add_schedule(&schedule, &snapshot, new.replace).await? {
        return Ok(None);
    }
    notices.extend(without_a_server(store).await?);
    Ok(find(store, &schedule.name).await?.map(|summary| (summary, notices)))
}

/// Changes a schedule, which keeps its other options, its last result and its pause.
pub async fn change(
    store: &Store,
    settings: &Settings,
    mut schedule: Schedule,
    ScheduleChange { cron, timezone, catch_up, paths, tags, pool, base_url }: ScheduleChange,
) -> Result<Summary, Failure> {
    let cron = cron.map_or(schedule.cron.clone(), |cron| cron.trim().to_owned());
    let times = Times::parse(&cron, Some(timezone.as_ref().unwrap_or(&schedule.timezone)))?;
    let snapshot = if paths.is_none() && tags.is_none() && pool.is_none() && base_url.is_none() {
        store.snapshot(&schedule.name).await?
    } else if schedule.host != host() {
        return Err(Failure::usage(format!("The flows of this schedule are on {}.", schedule.host))
            .with_remedy("Change only its times here, or remove it and add it again."));
    } else {
        let mut selection = selection_of(&schedule)?;
        // Only what changes is pinned again, because the rest was filled in from the settings of whoever added it.
        let (has_paths, pool) = (paths.is_some(), pool.unwrap_or(selection.pool));
        let pinned = FlowSelection { paths: paths.unwrap_or_default(), pool, ..Default::default() }.pinned(settings)?;
        if has_paths {
            (selection.paths, selection.root) = (pinned.paths, pinned.root);
        }
        (selection.pool, selection.tags) = (pinned.pool, tags.unwrap_or(selection.tags));
        selection.options.base_url = base_url.or(selection.options.base_url).filter(|url| !url.is_empty());
        schedule.selection = json!(selection);
        read(&selection, settings).await?.0
    };
    let changed = Schedule {
        cron,
        timezone: times.zone.iana_name().unwrap_or("UTC").to_owned(),
        catches_up: catch_up.unwrap_or(schedule.catches_up),
        revision: new_id(),
        next: Some(next_time(store, &times).await?),
        ..schedule
    };
    store.add_schedule(&changed, &snapshot, true).await?;
    find(store, &changed.name).await?.ok_or_else(|| unknown(&changed.name))
}

pub async fn without_a_server(store: &Store) -> Result<Option<String>, Failure> {
    let has_one = store.machines().await?.iter().any(|machine| machine.is_alive() && machine.schedules);
    Ok((!has_one).then(|| "Schedules fire only while `surefoot serve` runs, and none is running.".to_owned()))
}

pub async fn list(store: &Store) -> Result<Vec<Summary>, Failure> {
    let mut all = Vec::new();
    for schedule in store.schedules().await? {
        all.push(summary(store, schedule).await?);
    }
    Ok(all)
}

pub async fn find(store: &Store, name: &str) -> Result<Option<Summary>, Failure> {
    let Some(schedule) = store.schedule(&name.to_lowercase()).await? else { return Ok(None) };
    summary(store, schedule).await.map(Some)
}

/// Pauses or resumes a schedule. Times that pass during a pause do not count as missed.
pub async fn set_paused(store: &Store, name: &str, is_paused: bool) -> Result<Option<Summary>, Failure> {
    let Some(Schedule { name, cron, timezone, .. }) = store.schedule(&name.to_lowercase()).await? else {
        return Ok(None);
    };
    if is_paused {
        store.pause_schedule(&name).await?;
    } else {
        store.resume_schedule(&name, next_time(store, &Times::parse(&cron, Some(&timezone))?).await?).await?;
    }
    find(store, &name).await
}

/// Returns a schedule's jobs, from its flow files if they are on this machine and otherwise from its stored snapshot.
pub async fn batch(store: &Store, settings: &Settings, schedule: &Schedule) -> Result<Result<Batch, Failure>, Failure> {
    if schedule.host != host() {
        return store.snapshot(&schedule.name).await.map(Ok);
    }
    let fresh = async {
        let selection = selection_of(schedule)?;
        review::follow_moves(store, &selection.paths).await?;
        read(&selection, settings).await
    };
    Ok(fresh.await.map(|(batch, _)| batch))
}

pub fn unknown(name: &str) -> Failure {
    Failure::usage(format!("There is no schedule \"{name}\".")).with_remedy("`surefoot schedule list` shows them.")
}

pub fn taken() -> Failure {
    Failure::usage("There is a schedule of that name already.").with_remedy("Choose another name, or replace it.")
}

/// Fires schedules when they are due. It polls the database every second, so it sees changes from any machine at once.
pub(super) async fn run_scheduler(node: Arc<Node>) {
    while !node.drain.is_requested() {
        let due = async {
            let now = node.store.now().await?;
            Ok((now, node.store.due_schedules(now).await?))
        };
        if let Some((now, due)) = node.attempt(due).await {
            for schedule in due {
                node.attempt(fire(&node, &schedule, now)).await;
            }
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

async fn fire(node: &Node, schedule: &Schedule, now: Timestamp) -> Result<(), Failure> {
    let age = |time: Timestamp| now.as_millisecond() - time.as_millisecond();
    if schedule.host != host() && schedule.next.is_some_and(|next| age(next) < HEAD_START_MS) {
        let machines = node.store.machines().await?;
        if machines.iter().any(|machine| machine.is_alive() && machine.schedules && machine.host == schedule.host) {
            return Ok(());
        }
    }
    let (times, mut passed, mut count) = (Times::parse(&schedule.cron, Some(&schedule.timezone))?, VecDeque::new(), 0);
    let mut next = schedule.next;
    while let Some(time) = next.filter(|time| *time <= now) {
        passed.push_back(time);
        passed.pop_front_if(|_| count > MAX_MISSED);
        count += 1;
        let lately = now - Duration::from_millis(GRACE_MS as u64);
        next = times.after(if count == MAX_COUNTED { lately.max(time) } else { time });
    }
    let earlier = count - passed.len();
    let due = match passed.pop_back_if(|time| schedule.catches_up || age(*time) <= GRACE_MS) {
        Some(time) => Some((time, batch(&node.store, &node.settings, schedule).await?)),
        None => None,
    };
    let missed = passed.into_iter().enumerate().map(|(index, time)| {
        let more =
            if index == 0 && earlier > 0 { format!(", nor at {earlier} times before it") } else { String::new() };
        let failure = Failure::environment(format!("No server was running at that time{more}."));
        (time, failure.with_remedy("Run `surefoot serve` as a service, or add the schedule with --catch-up."))
    });
    let firing = Firing { missed: missed.collect(), due, next };
    if node.store.fire(schedule, &firing).await? {
        let missed = if firing.missed.is_empty() {
            String::new()
        } else {
            format!(", and missed {}", firing.missed.len() + earlier)
        };
        (node.log)(&format!("The schedule {} was due{missed}.", schedule.name));
    }
    Ok(())
}

async fn next_time(store: &Store, times: &Times) -> Result<Timestamp, Failure> {
    times.after(store.now().await?).ok_or_else(|| {
        Failure::usage("That cron expression names no time that is yet to come.")
            .with_remedy("Check its day and month.")
    })
}

async fn read(selection: &FlowSelection, settings: &Settings) -> Result<(Batch, Vec<String>), Failure> {
    let (selection, settings) = (selection.clone(), settings.clone());
    blocking(move || selection.batch(&settings)).await
}

fn selection_of(schedule: &Schedule) -> Result<FlowSelection, Failure> {
    FlowSelection::deserialize(&schedule.selection).map_err(|error| {
        Failure::environment(format!("The schedule {} cannot be read: {error}.", schedule.name))
            .with_remedy("Update Surefoot on this machine.")
    })
}

async fn summary(store: &Store, schedule: Schedule) -> Result<Summary, Failure> {
    Ok(Summary {
        description: Times::parse(&schedule.cron, Some("UTC")).map(|times| times.describe()).unwrap_or_default(),
        flows: selection_of(&schedule)?,
        last: store.last_counts(&schedule).await?,
        catch_up: schedule.catches_up,
        is_paused: schedule.next.is_none(),
        next_ms: schedule.next.map(|time| time.as_millisecond()),
        last_ms: schedule.last.map(|time| time.as_millisecond()),
        name: schedule.name,
        cron: schedule.cron,
        timezone: schedule.timezone,
        host: schedule.host,
    })
}
