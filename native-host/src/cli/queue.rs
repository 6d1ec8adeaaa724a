//! `surefoot queue`: adds, lists and cancels jobs, and lists the workers.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{BrowserFlags, Settings, parse_label};
use surefoot_driver::sign_in;
use surefoot_fleet::jobs;
use surefoot_fleet::jobs::{DEFAULT_POOL, FlowSelection};
use surefoot_formats::Filter;
use surefoot_runner::report::text;
use surefoot_runner::review;
use surefoot_runner::runs::RunOptions;
use surefoot_store::{JobFilter, JobRecord, JobStatus, Store, Submitter};

use super::output::table;
use super::selection::SelectionArgs;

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
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten, next_help_heading = "How they run")]
    options: RunOptions,
    /// Keep the requests too, as HAR without credentials
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    access: BrowserFlags,
}

impl Flows {
    pub fn selection(self) -> Result<FlowSelection, Failure> {
        let Filter { tags, excluded_tags: exclude_tags, names } = self.selection.filter();
        let Flows {
            paths,
            pool,
            safe_to_repeat,
            selection: SelectionArgs { data, variables, .. },
            options,
            trace,
            access,
        } = self;
        let browser_options = Some(access.options()?.into());
        let (variables, options) = (variables.into_iter().collect(), RunOptions { trace, browser_options, ..options });
        Ok(FlowSelection {
            paths,
            tags,
            exclude_tags,
            names,
            data,
            variables,
            pool,
            safe_to_repeat,
            options,
            root: None,
        })
    }
}

pub async fn run(Args { command, json }: Args) -> Result<ExitCode, Failure> {
    let settings = Settings::load()?;
    let store = Store::open_queue(&settings.home, &settings.storage).await?;
    let jobs = match command {
        Command::Add { wait, state, flows } => {
            let selection = flows.selection()?.pinned(&settings)?;
            let (batch, notices) = selection.batch(&settings)?;
            review::follow_moves(&store, &selection.paths).await?;
            let sign_in = state.as_deref().map(sign_in::load).transpose()?.map(|state| json!(state).to_string());
            let jobs = store.enqueue(&batch, &Submitter { sign_in, ..Submitter::default() }).await?;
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
        let row = |job: &JobRecord| {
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
async fn wait_for(store: &Store, mut jobs: Vec<JobRecord>, as_json: bool) -> ExitCode {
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
    let code = |job: &JobRecord| match job.status {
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
