//! Runs suites: chooses the cases to run, and retries those that fail.

mod cases;
mod data;

use futures_util::future::OptionFuture;
use surefoot_base::outcome::{CaseResult, FailureKind, RunResult, Status};
use surefoot_driver::LaunchOptions;

pub use cases::{Case, Choice, Shard, choose, parse_shard, parse_variable, split_tags};

use crate::browsers::SharedBrowsers;
use crate::runs::{Learnt, OnProgress, Runner};

/// Runs one case, with up to `retries` retries. `on_retry` is called with each failed run that will be retried.
pub async fn run(
    runner: &Runner,
    browser: Option<(&SharedBrowsers, &LaunchOptions)>,
    Case { job, out }: &Case,
    retries: u8,
    (on_progress, on_retry): (OnProgress<'_>, &dyn Fn(&RunResult)),
) -> (CaseResult, Option<Learnt>) {
    let mut earlier = Vec::new();
    loop {
        let browser = OptionFuture::from(browser.map(|(browsers, options)| browsers.get(options))).await;
        let (run, learnt) = match (browser.transpose(), out) {
            (Err(failure), _) => (runner.not_started(job, failure).await, None),
            (Ok(browser), Some(out)) => runner.learn(browser.as_deref(), job, out, on_progress).await,
            (Ok(browser), None) => (runner.run(browser.as_deref(), job, on_progress).await, None),
        };
        if earlier.len() == usize::from(retries) || !may_pass_next_time(&run) {
            let flaky = run.status != Status::Failed && !earlier.is_empty();
            let (row, browser, tags) = (job.row.number, job.browser_label(), job.flow.tags.clone());
            return (CaseResult { run, row, browser, tags, flaky, earlier }, learnt);
        }
        on_retry(&run);
        earlier.push(run);
    }
}

/// Returns whether a retry could help. It cannot for a usage error, or for a heal that `--strict` refused.
fn may_pass_next_time(run: &RunResult) -> bool {
    let in_a_step = run.steps.iter().any(|step| step.failure.is_some());
    run.first_failure().is_some_and(|failure| match failure.kind {
        FailureKind::Test => in_a_step,
        FailureKind::Usage => false,
        FailureKind::Environment => true,
    })
}
