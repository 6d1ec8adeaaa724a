//! The options of `run` and `learn`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::OptionFuture;
use surefoot_base::files;
use surefoot_base::outcome::{Failure, SuiteResult};
use surefoot_base::settings::{BrowserFlags, Settings, parse_jobs, parse_pause};
use surefoot_runner::runs::{RunOptions, Runner};
use surefoot_runner::suite::{Choice, Shard, parse_shard};
use surefoot_runner::{heal_file, report};

use crate::cli::oversight::Allowed;
use crate::cli::selection::SelectionArgs;

// Only `schedule add` has another use for `--timezone`.
#[derive(clap::Args)]
#[command(mut_arg("page_timezone", |flag| flag.long("timezone")))]
pub struct Args {
    /// Flows, DevTools Recorder JSON, Selenium IDE projects, or folders of them
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) options: RunOptions,
    /// How many flows run at once [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_jobs)]
    pub(super) jobs: Option<usize>,
    /// Do not try the heals that earlier runs made
    #[arg(long)]
    pub(super) no_cache: bool,
    /// Pause before each step, to watch a run
    #[arg(long, value_name = "TIME", value_parser = parse_pause)]
    pub(super) slow_mo: Option<Duration>,
    /// Begin each flow signed in, with the cookies and storage in this file
    #[arg(long, value_name = "FILE")]
    pub(super) state: Option<PathBuf>,
    /// When the flow has passed, save its cookies and storage to this file
    #[arg(long, value_name = "FILE")]
    pub(super) save_state: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Sentences that the agent has yet to perform")]
    pub(super) allowed: Allowed,
    #[command(flatten)]
    pub(super) suite: SuiteArgs,
    #[command(flatten)]
    pub(super) evidence: EvidenceArgs,
    #[command(flatten)]
    access: BrowserFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Suites")]
pub(super) struct SuiteArgs {
    #[command(flatten)]
    selection: SelectionArgs,
    /// Run one of several equal parts, such as 2/4
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    pub(super) shard: Option<Shard>,
    /// Run a failed flow again, up to this many times; one that then passes is reported as flaky
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=20))]
    pub(super) retries: u8,
    /// Only list what would run
    #[arg(long)]
    pub(super) list: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Evidence")]
pub(super) struct EvidenceArgs {
    /// Print the results as JSON, and nothing else, on stdout
    #[arg(long)]
    pub(super) json: bool,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
    /// Write one HTML report that holds its pictures
    #[arg(long, value_name = "FILE")]
    pub(super) html: Option<PathBuf>,
    /// Write the requests as HAR, without credentials
    #[arg(long, value_name = "FILE")]
    pub(super) har: Option<PathBuf>,
    /// Write a zip with the report, the results, and each run's pictures, snapshots and requests
    #[arg(long, value_name = "FILE")]
    pub(super) trace: Option<PathBuf>,
    /// Write the heals with their pictures, for `surefoot heals review FILE` on another machine
    #[arg(long, value_name = "FILE")]
    pub(super) heals: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Run,
    Learn,
}

impl Args {
    pub(super) fn settings(&self) -> Result<Settings, Failure> {
        let mut settings = Settings::load()?;
        self.options.apply(&mut settings)?;
        settings.use_browser_options(self.access.options()?);
        settings.jobs = self.jobs.unwrap_or(settings.jobs);
        settings.slow_mo = self.slow_mo.unwrap_or(settings.slow_mo);
        self.allowed.apply(&mut settings);
        Ok(settings)
    }
}

impl SuiteArgs {
    pub(super) fn data(&self) -> Option<&Path> {
        self.selection.data.as_deref()
    }

    pub(super) fn choice<'a>(&'a self, paths: &'a [PathBuf], mode: Mode) -> Choice<'a> {
        Choice {
            paths,
            filter: self.selection.filter(),
            data: self.data(),
            variables: &self.selection.variables,
            shard: self.shard,
            is_learning: mode == Mode::Learn,
        }
    }
}

impl EvidenceArgs {
    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &PathBuf)> {
        let all = [
            ("JUnit", &self.junit),
            ("Suite report", &self.html),
            ("HAR", &self.har),
            ("Trace", &self.trace),
            ("Heals", &self.heals),
        ];
        all.into_iter().filter_map(|(what, file)| Some((what, file.as_ref()?)))
    }

    /// Writes all the requested reports, even if one of them fails, and returns the first error.
    pub(super) async fn write(&self, result: &SuiteResult, runner: &Runner) -> Result<(), Failure> {
        let root = &runner.settings.root;
        let save = |file: &PathBuf, text: String| files::write_privately(file, text.as_bytes());
        let each = [
            self.junit.as_ref().map(|file| report::junit::write(result, root, file)),
            self.html.as_ref().map(|file| save(file, report::suite::render(result)?)),
            self.har.as_ref().map(|file| save(file, report::har::render(result))),
            self.trace.as_ref().map(|file| report::trace::write(result, file)),
            OptionFuture::from(self.heals.as_ref().map(|file| heal_file::write(&runner.store, result, root, file)))
                .await,
        ];
        each.into_iter().flatten().collect()
    }
}
