//! `surefoot queue`: adds, lists and cancels jobs, and lists the workers.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::output::table;
use crate::browser::sign_in;
use crate::jobs::{self, DEFAULT_POOL, Shaping, Wish};
use crate::outcome::Failure;
use crate::report::text;
use crate::settings::{Settings, parse_label};
use crate::store::{Entry, JobFilter, JobStatus, Sender, Store};
use crate::suite::{parse_variable, split_tags};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON, and nothing else, on stdout
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Queue flows, each with the files that it needs
    Add {
        /// Wait for their ends, and exit as `run` would
        #[arg(long)]
        wait: bool,
        /// Begin each flow signed in, with the cookies and storage in this file
        #[arg(long, value_name = "FILE")]
        state: Option<PathBuf>,
        #[command(flatten)]
        flows: Box<Flows>,
    },
    /// List the latest jobs
    List {
        #[arg(long, ignore_case = true)]
        status: Option<JobStatus>,
        /// Only this schedule's
        #[arg(long, value_name = "NAME", value_parser = parse_label)]
        schedule: Option<String>,
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: u32,
    },
    /// Cancel jobs, queued or running
    Cancel {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// List the workers and servers
    Workers,
}

/// The options that `queue add` and `schedule add` share.
#[derive(clap::Args)]
pub struct Flows {
    /// Flows, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The pool of workers that is to run them
    #[arg(long, value_name = "NAME", value_parser = parse_label, default_value = DEFAULT_POOL)]
    pool: String,
    /// Running them twice does no harm, so they may be retried after they have acted
    #[arg(long)]
    safe_to_repeat: bool,
    /// Run each flow once for each row of this CSV file
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Give a variable this value
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = parse_variable)]
    variables: Vec<(String, String)>,
    /// Only the flows that have one of these tags
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Leave out the flows that have this tag
    #[arg(long = "exclude-tag", value_name = "TAG")]
    excluded_tags: Vec<String>,
    /// Only the flows whose name holds this text
    #[arg(long = "name", value_name = "TEXT")]
    names: Vec<String>,
    #[command(flatten)]
    options: Shaping,
}

impl Flows {
    pub fn wish(self) -> Wish {
        let Flows { paths, pool, safe_to_repeat, data, names, options, .. } = self;
        let (tags, exclude_tags) = (split_tags(&self.tags), split_tags(&self.excluded_tags));
        let variables = self.variables.into_iter().collect();
        Wish { paths, tags, exclude_tags, names, data, variables, pool, safe_to_repeat, options, root: None }
    }
}

pub async fn run(Args { command, json }: Args) -> Result<ExitCode, Failure> {
    let settings = Settings::load()?;
    let store = Store::open_queue(&settings.home, &settings.storage).await?;
    let jobs = match command {
        Command::Add { wait, state, flows } => {
            let (batch, notices) = flows.wish().pinned(&settings)?.batch(&settings)?;
            let sign_in = state.as_deref().map(sign_in::load).transpose()?.map(|state| json!(state).to_string());
            let jobs = store.enqueue(&batch, &Sender { sign_in, ..Sender::default() }).await?;
            notices.iter().chain(&jobs::notices_for(&store, &jobs).await).for_each(|notice| warn!("{notice}"));
            if wait {
                return Ok(wait_for(&store, jobs, json).await);
            }
            jobs
        }
        Command::List { status, schedule, limit } => {
            let jobs =
                store.jobs(&JobFilter { status, schedule: schedule.clone(), ..JobFilter::default() }, limit).await?;
            if let Some(name) = schedule.filter(|_| jobs.is_empty()) {
                store.schedule(&name).await?.ok_or_else(|| jobs::schedules::unknown(&name))?;
            }
            jobs
        }
        Command::Cancel { ids } => {
            let mut jobs = Vec::new();
            for id in &ids {
                let unknown = || {
                    Failure::usage(format!("There is no job {id}.")).with_remedy("`surefoot queue list` shows them.")
                };
                store.job(&id.to_lowercase()).await?.ok_or_else(unknown)?;
            }
            for id in ids {
                jobs.extend(store.cancel(&id.to_lowercase()).await?);
            }
            jobs
        }
        Command::Workers => return workers(&store, json).await,
    };
    if json {
        say!("{:#}", json!({ "jobs": jobs }));
    } else {
        let row = |job: &Entry| {
            let status = if job.is_stopping { "stopping".to_owned() } else { job.status.word() };
            let worker = job.worker.clone().unwrap_or_default();
            [
                job.id.clone(),
                status,
                local_time(job.fired_ms.unwrap_or(job.created_ms)),
                job.pool.clone(),
                worker,
                job.name.clone(),
            ]
        };
        table(["JOB", "STATUS", "DUE", "POOL", "WORKER", "FLOW"], jobs.iter().map(row).collect());
    }
    Ok(ExitCode::SUCCESS)
}

/// Polls until all the jobs have ended, retrying while the database is down. Ctrl+C does not cancel the jobs.
async fn wait_for(store: &Store, mut jobs: Vec<Entry>, as_json: bool) -> ExitCode {
    for job in &mut jobs {
        while !job.status.has_ended() {
            match store.job(&job.id).await {
                Ok(Some(now)) if now.status.has_ended() => *job = now,
                Ok(None) => job.status = JobStatus::Cancelled,
                _ => tokio::time::sleep(Duration::from_millis(250)).await,
            }
        }
        if !as_json {
            say!("{:<9} {} ({})", job.status.word(), job.name, job.id);
            job.failure.iter().for_each(|failure| say!("  {}", text::explain(failure, "  ")));
        }
    }
    as_json.then(|| say!("{:#}", json!({ "jobs": jobs })));
    let code = |job: &Entry| match job.status {
        JobStatus::Passed | JobStatus::Healed => 0,
        _ => job.failure.as_ref().map_or(1, |failure| failure.kind.exit_code()),
    };
    ExitCode::from(jobs.iter().map(code).max().unwrap_or_default())
}

async fn workers(store: &Store, as_json: bool) -> Result<ExitCode, Failure> {
    let all = store.machines().await?;
    if as_json {
        say!("{:#}", json!({ "workers": all }));
    } else {
        let rows = all.into_iter().map(|it| {
            let load =
                format!("{} of {}{}", it.jobs.len(), it.concurrency, if it.has_desktop { " + desktop" } else { "" });
            [it.name, it.state, it.pools.join(","), load, local_time(it.seen_ms), it.version]
        });
        table(["WORKER", "STATE", "POOLS", "JOBS", "SEEN", "VERSION"], rows.collect());
    }
    Ok(ExitCode::SUCCESS)
}

fn local_time(milliseconds: i64) -> String {
    time_in(Some(milliseconds), &jiff::tz::TimeZone::system())
}

pub fn time_in(milliseconds: Option<i64>, zone: &jiff::tz::TimeZone) -> String {
    let time = milliseconds.and_then(|milliseconds| Timestamp::from_millisecond(milliseconds).ok());
    time.map_or_else(|| "-".to_owned(), |time| time.to_zoned_datetime(zone.clone()).strftime("%F %T %Z").to_string())
}
