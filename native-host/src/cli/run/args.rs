//! The options of `run` and `learn`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use surefoot_core::flow::Viewport;
use url::Url;

use crate::cli::oversight::Allowed;
use crate::formats::Filter;
use crate::outcome::{Failure, SuiteResult};
use crate::settings::{
    ScreenChoice, Screenshots, Settings, parse_duration, parse_jobs, parse_locale, parse_pause, parse_screen,
    parse_threshold, parse_url, parse_viewport,
};
use crate::suite::{Choice, Shard, parse_shard, parse_variable, split_tags};
use crate::{files, report};

#[derive(clap::Args)]
pub struct Args {
    /// Flows, DevTools Recorder JSON, Selenium IDE projects, or folders of them
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Run against this address instead of the one in the flow
    #[arg(long, value_name = "URL", value_parser = parse_url)]
    pub(super) base_url: Option<Url>,
    /// How long each step may wait [default: 15s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub(super) timeout: Option<Duration>,
    /// How many flows run at once [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_jobs)]
    pub(super) jobs: Option<usize>,
    /// Fail the run if a step heals
    #[arg(long)]
    pub(super) strict: bool,
    /// Use recorded selectors only
    #[arg(long)]
    pub(super) no_heal: bool,
    /// Do not try the heals that earlier runs made
    #[arg(long)]
    pub(super) no_cache: bool,
    /// The confidence that a heal needs, from 0 to 1 [default: 0.7]
    #[arg(long, value_name = "N", value_parser = parse_threshold)]
    pub(super) threshold: Option<f64>,
    /// Which steps get a screenshot [default: all]
    #[arg(long, value_name = "WHICH", ignore_case = true)]
    pub(super) screenshots: Option<Screenshots>,
    /// Pause before each step, to watch a run
    #[arg(long, value_name = "TIME", value_parser = parse_pause)]
    pub(super) slow_mo: Option<Duration>,
    /// The page's size instead of the flow's, such as 1920x1080
    #[arg(long, value_name = "WxH", value_parser = parse_viewport)]
    pub(super) viewport: Option<Viewport>,
    /// The language and region instead of the flow's, such as de-CH
    #[arg(long, value_name = "TAG", value_parser = parse_locale)]
    pub(super) locale: Option<String>,
    /// The time zone instead of the flow's, such as Europe/Zurich
    #[arg(long, value_name = "ZONE")]
    pub(super) timezone: Option<String>,
    /// Where pixel targets are, instead of the flow's: desktop, vnc://HOST:PORT, or a web client's URL
    #[arg(long, value_name = "WHERE", value_parser = parse_screen)]
    pub(super) screen: Option<ScreenChoice>,
    /// Begin each flow signed in, with the cookies and storage in this file
    #[arg(long, value_name = "FILE")]
    pub(super) state: Option<PathBuf>,
    /// When the flow has passed, save its cookies and storage to this file
    #[arg(long, value_name = "FILE")]
    pub(super) save_state: Option<PathBuf>,
    /// Show the browser
    #[arg(long)]
    pub(super) headed: bool,
    #[command(flatten, next_help_heading = "Sentences that the agent has yet to perform")]
    pub(super) allowed: Allowed,
    #[command(flatten)]
    pub(super) suite: SuiteArgs,
    #[command(flatten)]
    pub(super) evidence: EvidenceArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Suites")]
pub(super) struct SuiteArgs {
    /// Run each flow once for each row of this CSV file, whose first line names the variables
    #[arg(long, value_name = "FILE")]
    pub(super) data: Option<PathBuf>,
    /// Give a variable this value
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = parse_variable)]
    pub(super) variables: Vec<(String, String)>,
    /// Run only the flows that have one of these tags
    #[arg(long = "tag", value_name = "TAG")]
    pub(super) tags: Vec<String>,
    /// Leave out the flows that have this tag
    #[arg(long = "exclude-tag", value_name = "TAG")]
    pub(super) excluded_tags: Vec<String>,
    /// Run only the flows whose name holds this text
    #[arg(long = "name", value_name = "TEXT")]
    pub(super) names: Vec<String>,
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
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Run,
    Learn,
}

impl Args {
    pub(super) fn settings(&self) -> Result<Settings, Failure> {
        let mut settings = Settings::load()?;
        settings.base_url = self.base_url.clone().or(settings.base_url);
        settings.timeout = self.timeout.unwrap_or(settings.timeout);
        settings.jobs = self.jobs.unwrap_or(settings.jobs);
        settings.screenshots = self.screenshots.unwrap_or(settings.screenshots);
        settings.slow_mo = self.slow_mo.unwrap_or(settings.slow_mo);
        settings.viewport = self.viewport.or(settings.viewport);
        settings.locale = self.locale.clone().or(settings.locale);
        settings.timezone = self.timezone.clone().or(settings.timezone);
        settings.screen = self.screen.clone().or(settings.screen);
        settings.threshold = self.threshold.unwrap_or(settings.threshold);
        self.allowed.apply(&mut settings);
        if self.no_heal {
            settings.drop_healing_models();
        }
        Ok(settings)
    }
}

impl SuiteArgs {
    pub(super) fn choice<'a>(&'a self, paths: &'a [PathBuf], mode: Mode) -> Choice<'a> {
        Choice {
            paths,
            filter: Filter {
                tags: split_tags(&self.tags),
                excluded_tags: split_tags(&self.excluded_tags),
                names: self.names.clone(),
            },
            data: self.data.as_deref(),
            variables: &self.variables,
            shard: self.shard,
            is_learning: mode == Mode::Learn,
        }
    }
}

impl EvidenceArgs {
    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &PathBuf)> {
        let all = [("JUnit", &self.junit), ("Suite report", &self.html), ("HAR", &self.har), ("Trace", &self.trace)];
        all.into_iter().filter_map(|(what, file)| Some((what, file.as_ref()?)))
    }

    /// Writes all the requested reports, even if one of them fails, and returns the first error.
    pub(super) fn write(&self, result: &SuiteResult, root: &Path) -> Result<(), Failure> {
        let save = |file: &PathBuf, text: String| files::write_privately(file, text.as_bytes());
        let each = [
            self.junit.as_ref().map(|file| save(file, report::junit::render(result, root)?)),
            self.html.as_ref().map(|file| save(file, report::suite::render(result)?)),
            self.har.as_ref().map(|file| save(file, report::har::render(result))),
            self.trace.as_ref().map(|file| report::trace::write(result, file)),
        ];
        each.into_iter().flatten().collect()
    }
}
