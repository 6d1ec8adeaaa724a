//! The runner, and the state of one run.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Map, Value};
use surefoot_agent::Report;
use surefoot_agent::tools::{Fault, Observation};
use surefoot_base::outcome::{Failure, RunResult, Status, StepResult};
use surefoot_base::settings::Settings;
use surefoot_core::flow::Step;
use surefoot_driver::SignIn;
use surefoot_engine::replay::{BeforeActing, HealReuse, LearntStep, Replay, Surroundings};
use surefoot_models::Models;
use surefoot_pixels::Ocr;
use surefoot_store::Store;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::time::Instant;

use super::progress::{OnProgress, Progress, SentenceSteps};
use super::repair::Repair;
use super::spec::RunSpec;

/// The cached steps of a performed sentence. Later loop iterations and data rows replay them without the agent.
pub(super) struct Performed {
    pub(super) file: Option<PathBuf>,
    pub(super) sentence: Step,
    pub(super) taken: SentenceSteps,
}

pub struct Call {
    pub tool: String,
    pub arguments: Map<String, Value>,
    pub reply: oneshot::Sender<Reply>,
}

pub struct Reply {
    pub outcome: Result<Value, Fault>,
    /// The state of the page, after a screenshot or a tool that changes the page.
    pub seen: Option<Observation>,
    /// All the steps that the task has recorded so far.
    pub steps: Vec<Step>,
}

/// Runs flows. All of its runs share one database, the models' circuit breakers and one spending cap.
pub struct Runner {
    pub settings: Settings,
    /// If false, only the recorded selectors are used.
    pub may_heal: bool,
    pub recall: HealReuse,
    /// If true, a healed step fails the run.
    pub is_strict: bool,
    /// The cookies and storage that each run in a fresh browser context starts with.
    pub sign_in: Option<SignIn>,
    /// Where a passing run in a fresh browser context saves its cookies and storage.
    pub sign_in_file: Option<PathBuf>,
    /// If true, each run saves its network requests as a HAR file in its folder.
    pub keeps_traffic: bool,
    /// False for a worker, which stores each run itself, together with the job's final status.
    pub stores_runs: bool,
    pub before_acting: Option<BeforeActing>,
    pub store: Store,
    pub(super) models: Models,
    pub(super) ocr: Arc<Ocr>,
    pub(super) performed: Mutex<Vec<Performed>>,
}

/// The state of a run in progress.
pub(super) struct Run<'a> {
    pub(super) job: &'a RunSpec,
    pub(super) on_progress: OnProgress<'a>,
    pub(super) learns: bool,
    pub(super) started: Instant,
    pub(super) folder: Option<PathBuf>,
    pub(super) result: RunResult,
    /// How many finished steps have been reported to `on_progress`.
    pub(super) announced: usize,
    pub(super) learnt_steps: Vec<LearntStep>,
    pub(super) is_in_tab: bool,
    /// Present if a person repairs the steps that fail.
    pub(super) repair: Option<Box<Repair<'a>>>,
    /// Where the run has left its tabs and variables.
    pub(super) surroundings: Surroundings,
    /// Tool calls from an MCP client. If set, they are executed instead of running the agent.
    pub(super) calls: Option<mpsc::Receiver<Call>>,
    pub(super) performed: Vec<Performed>,
    pub(super) last_task_result: Option<(Report, Vec<Step>)>,
}

impl<'a> Run<'a> {
    /// Reports finished steps to `on_progress`. Step number `unsettled` and the later ones are held back, because that
    /// step may still be marked as failed.
    pub(super) fn announce(&mut self, unsettled: Option<usize>) {
        let is_settled = |step: &&StepResult| unsettled.is_none_or(|number| step.number < number);
        for step in self.result.steps[self.announced..].iter().take_while(is_settled) {
            (self.on_progress)(Progress::Finished(step));
            self.announced += 1;
        }
    }

    /// Call this after each step. It reports the steps whose results are final.
    pub(super) fn settle(&mut self, replay: &mut Replay) {
        replay.take_earlier_failure().into_iter().for_each(|(number, failure)| self.move_failure_to(number, failure));
        self.announce(replay.first_unsettled().filter(|_| replay.takes_upcoming()));
    }

    /// Moves the failure from the last step to the earlier step `number`, and marks the last step as skipped. This is
    /// used when the last step finds that a field filled by step `number` has lost its value.
    fn move_failure_to(&mut self, number: usize, failure: Failure) {
        let [earlier @ .., last] = &mut self.result.steps[..] else { return };
        let Some(filled) = earlier.iter_mut().rfind(|step| step.number == number) else { return };
        let stopped = std::mem::replace(last, StepResult::skipped(last.id.clone(), last.number, last.title.clone()));
        (filled.status, filled.failure) = (Status::Failed, Some(failure));
        (filled.after, filled.evidence.snapshot) = (stopped.after, stopped.evidence.snapshot);
    }

    pub(super) fn new(job: &'a RunSpec, on_progress: OnProgress<'a>, learns: bool) -> Run<'a> {
        let result = RunResult {
            id: String::new(),
            flow: job.name(),
            file: job.file.as_ref().map(|file| std::path::absolute(file).unwrap_or_else(|_| file.clone())),
            started: Timestamp::now(),
            duration_ms: 0,
            status: Status::Passed,
            failure: None,
            steps: Vec::new(),
            report: None,
            usage: None,
        };
        let (folder, learnt_steps, is_in_tab, calls, performed, last_task_result) = Default::default();
        Run {
            job,
            on_progress,
            learns,
            started: Instant::now(),
            result,
            folder,
            announced: 0,
            learnt_steps,
            is_in_tab,
            repair: None,
            surroundings: Surroundings::default(),
            calls,
            performed,
            last_task_result,
        }
    }
}
