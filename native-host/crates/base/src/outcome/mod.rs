//! The result types of a run. The terminal, `--json`, the report, the database and the side panel all show these same
//! values, so their serialised format must stay stable. They never hold a secret.

mod evidence;
mod suite;

use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_core::geometry::Point;
use surefoot_core::target::Target;

pub use evidence::{Comparison, Evidence, FailedRequest, Shot};
pub use suite::{CaseResult, Counts, SuiteResult};
pub use surefoot_core::rung::{Attempt, Rung};

/// One replay of one flow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunResult {
    /// Also the name of the run's folder.
    pub id: String,
    pub flow: String,
    /// The flow's file, as an absolute path. A recording replayed before it is saved has none.
    pub file: Option<PathBuf>,
    #[schemars(with = "String")]
    pub started: Timestamp,
    pub duration_ms: u64,
    pub status: Status,
    /// Why the run failed, where no step is to blame.
    pub failure: Option<Failure>,
    pub steps: Vec<StepResult>,
    pub report: Option<PathBuf>,
    /// What hosted models cost in all its steps, if any was called.
    #[serde(default)]
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    /// It passed, but its control or its outcome has changed.
    Healed,
    Failed,
    /// An earlier step failed, or the step is optional and its target did not turn up.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepResult {
    pub id: String,
    /// Its position in the run, from 1. The steps of a called flow count in place of the call.
    pub number: usize,
    /// The step in a tester's words.
    pub title: String,
    pub status: Status,
    pub duration_ms: u64,
    /// The page's address after the step.
    pub url: Option<String>,
    /// The recorded selector that was accepted.
    pub selector: Option<String>,
    pub warnings: Vec<String>,
    pub heal: Option<Box<Heal>>,
    pub failure: Option<Failure>,
    /// The page as the step found it, with the target outlined.
    pub before: Option<Shot>,
    /// The page as the step left it.
    pub after: Option<Shot>,
    /// The file that it downloaded, in the run's folder.
    #[serde(default)]
    pub download: Option<String>,
    /// What hosted models cost, whether or not they healed it.
    #[serde(default)]
    pub usage: Option<Usage>,
    /// It acted where there are only pixels, so nothing but those verified its target.
    #[serde(default)]
    pub from_pixels: bool,
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// What hosted models were paid for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// In US dollars. `None` if a call's price is not known.
    pub cost: Option<f64>,
}

/// A step that worked although its control or its outcome has changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Heal {
    pub rung: Rung,
    /// From 0 to 1: the chance that it is the same control. A model states its own.
    pub confidence: f64,
    /// Why it is taken for the same control.
    pub reasons: Vec<String>,
    pub old: Target,
    /// The control as it is now, with fresh selectors.
    pub new: Target,
    /// Its centre in the top viewport, in CSS pixels.
    pub point: Point,
    /// Whether the step then had its recorded effect, or has none.
    pub confirmed: bool,
    /// What the step did that shows it to be the same control. Without it, only labels, markup and place say so.
    #[serde(default)]
    pub proof: Option<String>,
    /// The target in the last run where this step passed, copied into this run's folder.
    pub old_shot: Option<Shot>,
    /// How long the look that found it took, with taking its new fingerprint. Waiting for the page is left out.
    #[serde(default)]
    pub search_ms: u64,
    /// What `surefoot heals` knows it by, if it is kept for review.
    #[serde(default)]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<NewOutcome>,
}

/// What a step caused at recording, and what it caused now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewOutcome {
    pub expected: String,
    pub actual: String,
    /// What `surefoot heals` knows it by. It is reviewed apart from a change of the step's control.
    pub id: Option<String>,
}

/// The exit code after Ctrl+C, by the shell convention of 128 + SIGINT.
pub const INTERRUPTED: u8 = 130;

/// Why a step or a run stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub kind: FailureKind,
    /// Set for the causes that a program may need to tell apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<FailureCode>,
    pub message: String,
    /// The control that was looked for.
    pub sought: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// What each rung proposed, and why it was refused.
    pub attempts: Vec<Attempt>,
    /// What to do next.
    pub remedy: Option<String>,
}

/// Who has to act on a failure. Each has its own exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    /// The application did not do what the flow says.
    Test,
    /// The command line, a setting or a file is wrong.
    Usage,
    /// The machine lacks something: a browser, a screen, disk space.
    Environment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FailureCode {
    /// A page could not be loaded at all, as when its server is down.
    Unreachable,
    /// The step's row is gone, or no longer has the control.
    RowGone,
}

impl Status {
    /// Returns a step's status. `outcome` is `Ok(false)` for an optional step that was skipped.
    pub fn of(outcome: &Result<bool, Failure>, has_healed: bool) -> Status {
        match (outcome, has_healed) {
            (Err(_), _) => Status::Failed,
            (Ok(false), _) => Status::Skipped,
            (Ok(true), true) => Status::Healed,
            (Ok(true), false) => Status::Passed,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Status::Passed => "passed",
            Status::Healed => "healed",
            Status::Failed => "failed",
            Status::Skipped => "skipped",
        }
    }
}

/// Says what proves a heal of a step's target, or that nothing does.
pub fn describe_proof(proof: Option<&str>) -> String {
    proof.map_or_else(|| "not proven by what the step did".to_owned(), |proof| format!("proven: {proof}"))
}

impl Heal {
    /// Creates a heal with only its rung set, and defaults in all other fields.
    pub fn by(rung: Rung) -> Heal {
        let (confidence, reasons, old, new, point, confirmed, old_shot, search_ms, id, outcome) = Default::default();
        Heal { rung, confidence, reasons, old, new, point, confirmed, proof: None, old_shot, search_ms, id, outcome }
    }
}

impl Usage {
    pub fn add(&mut self, more: Usage) {
        self.cost = match (self.calls, more.calls) {
            (_, 0) => self.cost,
            (0, _) => more.cost,
            _ => self.cost.zip(more.cost).map(|(a, b)| a + b),
        };
        self.calls += more.calls;
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
    }

    /// Sums the usage. Returns `None` if no model was called.
    pub fn total(each: impl IntoIterator<Item = Usage>) -> Option<Usage> {
        let mut total = Usage::default();
        each.into_iter().for_each(|usage| total.add(usage));
        (total.calls > 0).then_some(total)
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Usage { calls, input_tokens, output_tokens, cost } = self;
        let (plural, cost) = (if *calls == 1 { "" } else { "s" }, cost.map(|cost| format!("${cost:.4}")));
        let cost = cost.as_deref().unwrap_or("price unknown");
        write!(f, "{calls} model call{plural}, {input_tokens} tokens in and {output_tokens} out, {cost}")
    }
}

impl FailureKind {
    pub fn exit_code(self) -> u8 {
        match self {
            FailureKind::Test => 1,
            FailureKind::Usage => 2,
            FailureKind::Environment => 3,
        }
    }
}

impl Failure {
    /// Prefixes the message with the file or flow that it is about.
    pub fn at(self, place: impl std::fmt::Display) -> Failure {
        Failure { message: format!("{place}: {}", self.message), ..self }
    }

    pub fn test(message: impl Into<String>) -> Failure {
        Failure::new(FailureKind::Test, message.into())
    }

    pub fn usage(message: impl Into<String>) -> Failure {
        Failure::new(FailureKind::Usage, message.into())
    }

    pub fn environment(message: impl Into<String>) -> Failure {
        Failure::new(FailureKind::Environment, message.into())
    }

    pub fn with_remedy(self, remedy: impl Into<String>) -> Failure {
        Failure { remedy: Some(remedy.into()), ..self }
    }

    pub fn with_code(self, code: FailureCode) -> Failure {
        Failure { code: Some(code), ..self }
    }

    fn new(kind: FailureKind, message: String) -> Failure {
        let (code, sought, expected, actual, attempts, remedy) = Default::default();
        Failure { kind, code, message, sought, expected, actual, attempts, remedy }
    }
}

impl StepResult {
    pub fn skipped(id: String, number: usize, title: String) -> StepResult {
        let (url, selector, warnings, heal, failure, before, after, download, usage) = Default::default();
        StepResult {
            id,
            number,
            title,
            status: Status::Skipped,
            duration_ms: 0,
            url,
            selector,
            warnings,
            heal,
            failure,
            before,
            after,
            download,
            usage,
            from_pixels: false,
            evidence: Evidence::default(),
        }
    }
}

impl RunResult {
    /// Fails the run for a reason outside its steps.
    pub fn fail(&mut self, failure: Failure) {
        self.status = Status::Failed;
        self.failure = Some(failure);
    }

    /// Returns the first failed step's failure, or else the run's own.
    pub fn first_failure(&self) -> Option<&Failure> {
        self.steps.iter().find_map(|step| step.failure.as_ref()).or(self.failure.as_ref())
    }
}
