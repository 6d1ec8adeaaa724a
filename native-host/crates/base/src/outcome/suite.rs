//! The combined result of all the runs of one command.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use super::{RunResult, Status, Usage};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SuiteResult {
    pub status: Status,
    pub started: Timestamp,
    pub duration_ms: u64,
    pub counts: Counts,
    pub runs: Vec<CaseResult>,
    pub usage: Option<Usage>,
}

/// The result of one case, which is a flow with one row of its data.
#[derive(Serialize)]
pub struct CaseResult {
    /// The last attempt.
    #[serde(flatten)]
    pub run: RunResult,
    pub row: Option<usize>,
    /// Present if the run was in Firefox, or in one of several browsers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<String>,
    pub tags: Vec<String>,
    /// Whether the case failed at first and passed on a retry.
    pub flaky: bool,
    /// The runs that failed before the last.
    pub earlier: Vec<RunResult>,
}

/// The number of cases with each result. A flaky case counts only as flaky, not also as passed or healed.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub passed: usize,
    pub healed: usize,
    pub flaky: usize,
    pub failed: usize,
}

impl SuiteResult {
    pub fn new(started: Timestamp, runs: Vec<CaseResult>) -> SuiteResult {
        let mut counts = Counts::default();
        runs.iter().for_each(|case| counts.add(case));
        let is_met = |status: &Status| runs.iter().any(|case| case.run.status == *status);
        SuiteResult {
            status: [Status::Failed, Status::Healed].into_iter().find(is_met).unwrap_or(Status::Passed),
            started,
            duration_ms: Timestamp::now().duration_since(started).as_millis().try_into().unwrap_or_default(),
            counts,
            usage: Usage::total(runs.iter().flat_map(CaseResult::attempts).filter_map(|run| run.usage)),
            runs,
        }
    }

    pub fn exit_code(&self) -> u8 {
        let failures = self.runs.iter().flat_map(|case| case.run.first_failure().into_iter().chain(&case.run.failure));
        failures.map(|failure| failure.kind.exit_code()).max().unwrap_or(0)
    }
}

impl CaseResult {
    pub fn attempts(&self) -> impl Iterator<Item = &RunResult> {
        self.earlier.iter().chain([&self.run])
    }

    pub fn word(&self) -> &'static str {
        if self.flaky { "flaky" } else { self.run.status.word() }
    }
}

impl Counts {
    pub fn add(&mut self, case: &CaseResult) {
        *match case.run.status {
            _ if case.flaky => &mut self.flaky,
            Status::Failed => &mut self.failed,
            Status::Healed => &mut self.healed,
            Status::Passed | Status::Skipped => &mut self.passed,
        } += 1;
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { passed, healed, flaky, failed } = self;
        write!(f, "{passed} passed, {healed} healed, {failed} failed")?;
        if *flaky > 0 { write!(f, ", {flaky} flaky") } else { Ok(()) }
    }
}
