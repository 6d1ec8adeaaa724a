//! Runs a flow from start to end: replays it, stores the result in the database and writes the report.

mod client;
mod learn;
mod screen;
mod sentences;
mod task;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use surefoot_core::flow::{Flow, Step, Viewport};
use surefoot_sight::Ocr;
use tokio::sync::{Mutex, mpsc};
use tokio::time::Instant;

pub use client::{Call, Reply};
pub use learn::Learnt;
pub use screen::open as open_screen;
pub use sentences::{Oversight, Taken, put_under, save_with_pictures};
pub use task::{Performance, Task};

use crate::agent::{Card, Part, Report};
use crate::browser::{Browser, BrowserError, Emulation, Log, SignIn, Tabs, sign_in};
use crate::formats::files_around;
use crate::heal::Means;
use crate::models::Models;
use crate::outcome::{Failure, RunResult, Status, StepResult, Usage};
use crate::replay::{self, BeforeActing, DEFAULT_VIEWPORT, Lesson, Options, Plan, Recall, Replay, Row};
use crate::settings::Settings;
use crate::store::Store;
use crate::{pictures, report, secrets};

/// Runs flows. All of its runs share one database, the models' circuit breakers and one spending cap.
pub struct Runner {
    pub settings: Settings,
    /// If false, only the recorded selectors are used.
    pub may_heal: bool,
    pub recall: Recall,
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
    models: Models,
    ocr: Arc<Ocr>,
    performed: Mutex<Vec<sentences::Performed>>,
}

/// A flow to run. It has no `Debug`, so that its secrets cannot be printed by accident.
pub struct Job {
    /// Shared by the rows of a data file.
    pub flow: Arc<Flow>,
    pub file: Option<PathBuf>,
    /// Values for the secrets that the environment lacks.
    pub secrets: BTreeMap<String, String>,
    pub row: Row,
    pub oversight: Oversight,
}

impl Job {
    pub fn new(flow: impl Into<Arc<Flow>>, file: Option<PathBuf>) -> Job {
        Job { flow: flow.into(), file, secrets: BTreeMap::new(), row: Row::default(), oversight: Oversight::default() }
    }

    /// Returns the flow's path, or else its name, to prefix an error message with.
    fn place(&self) -> String {
        self.file.as_ref().map_or_else(|| self.flow.name.clone(), |file| file.display().to_string())
    }

    pub fn name(&self) -> String {
        self.row.number.iter().fold(self.flow.name.clone(), |name, row| format!("{name} (row {row})"))
    }
}

pub enum Progress<'a> {
    /// The run has its id, which is also its folder's name.
    Began {
        run: &'a str,
    },
    Started {
        id: &'a str,
    },
    Finished(&'a StepResult),
    /// The agent has split its task into these parts.
    Planned(&'a [Part]),
    /// The agent has acted. `steps` are all the steps that it has taken so far.
    Acted {
        card: Option<&'a Card>,
        steps: &'a [Step],
    },
    /// The agent performed a sentence, but the run does not write the flow's file. The listener can insert the steps.
    Performed {
        sentence: &'a Step,
        taken: &'a Taken,
    },
}

pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Sync);

/// The secrets of a flow, and of the flows that it calls, that neither the environment nor the keyring supplies.
pub fn missing_secrets(flow: &Flow, file: Option<&Path>, settings: &Settings) -> Vec<String> {
    let mut names = replay::needed_secrets(flow, &files_around(file, settings));
    names.retain(|name| secrets::lookup(name).is_none());
    names
}

/// The state of a run in progress.
struct Run<'a> {
    job: &'a Job,
    on_progress: OnProgress<'a>,
    learns: bool,
    started: Instant,
    folder: Option<PathBuf>,
    result: RunResult,
    /// How many finished steps have been reported to `on_progress`.
    announced: usize,
    lessons: Vec<Lesson>,
    is_in_tab: bool,
    /// Tool calls from an MCP client. If set, they are executed instead of running the agent.
    calls: Option<mpsc::Receiver<Call>>,
    performed: Vec<sentences::Performed>,
    last_performance: Option<(Report, Vec<Step>)>,
}

impl Runner {
    pub async fn new(settings: Settings) -> Result<Runner, Failure> {
        let models = Models::new(&settings)?;
        let store = Store::open(&settings.home, &settings.storage).await?;
        Ok(Runner::with(settings, store, models))
    }

    pub fn with(settings: Settings, store: Store, models: Models) -> Runner {
        Runner {
            ocr: pictures::ocr(&settings),
            settings,
            may_heal: true,
            recall: Recall::All,
            is_strict: false,
            sign_in: None,
            sign_in_file: None,
            keeps_traffic: false,
            stores_runs: true,
            before_acting: None,
            store,
            models,
            performed: Mutex::default(),
        }
    }

    /// Returns whether the job needs a browser. It also validates the job, so call it before starting anything.
    pub fn needs_a_browser(&self, job: &Job) -> Result<bool, Failure> {
        let plan = self.checked_plan(job)?;
        plan.check_first_page().map_err(|failure| failure.at(job.place()))?;
        Ok(plan.needs_a_browser())
    }

    /// Returns whether a job driven by an MCP client needs a browser. It does not require a model.
    pub fn check_without_a_model(&self, job: &Job) -> Result<bool, Failure> {
        self.plan(job).map(|plan| plan.needs_a_browser())
    }

    pub fn needs_the_agent(&self, job: &Job) -> bool {
        self.plan(job).is_ok_and(|plan| plan.needs_the_agent())
    }

    /// Runs a flow in a fresh browser context, or with no browser if it needs none.
    pub async fn run(&self, browser: Option<&Browser>, job: &Job, on_progress: OnProgress<'_>) -> RunResult {
        self.run_fresh(browser, Run::new(job, on_progress, false)).await.result
    }

    /// Runs a flow in the user's own tab, with their cookies.
    pub async fn run_in_tab(&self, tabs: &Tabs, job: &Job, on_progress: OnProgress<'_>) -> RunResult {
        self.run_in(tabs, Run::new(job, on_progress, false)).await.result
    }

    async fn run_in<'a>(&self, tabs: &Tabs, mut run: Run<'a>) -> Run<'a> {
        run.is_in_tab = true;
        self.models.renew_budget();
        // Keep the user's window size, unless the flow or the settings ask for a different width.
        let width = async { tabs.first().top().await?.view().await }.await.map(|view| view.width);
        let viewport = self.settings.viewport.or(run.job.flow.viewport);
        let viewport =
            viewport.filter(|viewport| width.is_ok_and(|width| (width - f64::from(viewport.width)).abs() > 1.0));
        let outcome = self.replay(Some(tabs), viewport, &mut run).await;
        self.finish(run, outcome).await
    }

    async fn run_fresh<'a>(&self, browser: Option<&Browser>, mut run: Run<'a>) -> Run<'a> {
        let viewport = self.settings.viewport.or(run.job.flow.viewport).or(Some(DEFAULT_VIEWPORT));
        let Some(browser) = browser else {
            let outcome = self.replay(None, None, &mut run).await;
            return self.finish(run, outcome).await;
        };
        let in_tabs = async |tabs: &Tabs| {
            if let Some(state) = &self.sign_in {
                tabs.restore(state).await?;
            }
            self.replay(Some(tabs), viewport, &mut run).await?;
            match self.sign_in_file.as_ref().filter(|_| run.result.first_failure().is_none()) {
                Some(file) => sign_in::save(tabs, file).await,
                None => Ok(()),
            }
        };
        let outcome = browser.with_fresh_tabs(in_tabs).await;
        self.finish(run, outcome.unwrap_or_else(|error: BrowserError| Err(error.into()))).await
    }

    /// Builds the job's plan. Fails if the agent has a sentence to perform and no model is set up.
    fn checked_plan(&self, job: &Job) -> Result<Plan, Failure> {
        let plan = self.plan(job)?;
        if plan.needs_the_agent() {
            self.models.team(&self.settings, job.oversight.model.as_deref()).map_err(|failure| match &job.file {
                Some(file) => Failure {
                    message: format!("{} has a sentence to perform. {}", file.display(), failure.message),
                    ..failure
                },
                None => failure,
            })?;
        }
        Ok(plan)
    }

    fn plan(&self, job: &Job) -> Result<Plan, Failure> {
        Plan::new(
            &job.flow,
            &files_around(job.file.as_deref(), &self.settings),
            &self.settings,
            (&job.row, &job.secrets),
        )
        .map_err(|failure| failure.at(job.place()))
    }

    async fn replay(&self, tabs: Option<&Tabs>, viewport: Option<Viewport>, run: &mut Run<'_>) -> Result<(), Failure> {
        let plan = if run.calls.is_some() { self.plan(run.job)? } else { self.checked_plan(run.job)? };
        self.follow_moves(run.job, &plan).await?;
        let (id, folder) = self.store.new_run()?;
        (run.result.id, run.folder) = (id.clone(), Some(folder.clone()));
        (run.on_progress)(Progress::Began { run: &run.result.id });
        let (settings, flow) = (&self.settings, &run.job.flow);
        let (locale, timezone) =
            (settings.locale.clone().or(flow.locale.clone()), settings.timezone.clone().or(flow.timezone.clone()));
        if let Some(tabs) = tabs
            && !tabs.emulate(Emulation { viewport, locale, timezone: timezone.clone() }).await?
        {
            return Err(Failure::usage(format!(
                "The browser knows no time zone \"{}\".",
                timezone.unwrap_or_default()
            ))
            .with_remedy("Name one such as Europe/Zurich, with --timezone or as the flow's `timezone`."));
        }
        let around = files_around(run.job.file.as_deref(), settings);
        let base = settings.base_url.as_ref().and_then(|url| url.to_file_path().ok());
        let base = base.as_deref().map(|base| if base.is_file() { base.parent().unwrap_or(base) } else { base });
        tabs.iter().for_each(|tabs| tabs.confine_to(&[around.root, around.folder, base.unwrap_or(around.root)]));
        let (_turn, screen) = screen::prepare(plan.screen.as_ref(), flow, tabs, settings).await?;
        let options = Options {
            screen,
            ocr: &self.ocr,
            settings,
            means: Means { may_heal: self.may_heal, threshold: settings.threshold, models: &self.models },
            recall: self.recall,
            store: &self.store,
            run: &id,
            file: run.job.file.as_deref(),
            learns: run.learns,
            folder: &folder,
            timezone,
            before_acting: self.before_acting.as_ref(),
        };
        tabs.iter().for_each(|tabs| tabs.start_log(self.keeps_traffic));
        let mut replay = Replay::new(tabs, &plan, options);
        while let Some(id) = replay.upcoming() {
            if replay.takes_upcoming() {
                (run.on_progress)(Progress::Started { id });
            }
            match replay.upcoming_sentence() {
                Some(sentence) => {
                    run.announce(None);
                    replay.ask_leave_to_act().await?;
                    let step = Box::pin(self.take_sentence(&mut replay, &sentence, run)).await;
                    run.announced = run.result.steps.len();
                    run.result.steps.push(step);
                }
                None => run.result.steps.push(replay.step().await),
            }
            replay.take_blame().into_iter().for_each(|(number, failure)| run.blame(number, failure));
            run.announce(replay.first_unsettled().filter(|_| replay.takes_upcoming()));
        }
        run.announce(None);
        run.lessons = replay.finish_lessons().await;
        match tabs.filter(|_| self.keeps_traffic) {
            Some(tabs) => report::har::keep(&run.result, tabs.read_log(Log::take_traffic), &plan.secrets, &folder),
            None => Ok(()),
        }
    }

    async fn follow_moves(&self, job: &Job, plan: &Plan) -> Result<(), Failure> {
        if let Some(file) = &job.file {
            self.store.follow_move(file, &job.flow).await?;
        }
        let called: Vec<PathBuf> = replay::called_files(plan).into_iter().map(Path::to_owned).collect();
        if called.is_empty() { Ok(()) } else { crate::review::follow_moves(&self.store, &called).await }
    }

    async fn finish<'a>(&self, mut run: Run<'a>, outcome: Result<(), Failure>) -> Run<'a> {
        let Run { result, started, folder, .. } = &mut run;
        result.duration_ms = started.elapsed().as_millis() as u64;
        result.usage = Usage::total(result.steps.iter().filter_map(|step| step.usage));
        let has_healed = result.steps.iter().any(|step| step.status == Status::Healed);
        let strictly = Failure::test("A step healed, which --strict does not allow.")
            .with_remedy("Look at it with `surefoot heals review`, and accept it if the change is intended.");
        result.failure = outcome.err().or((self.is_strict && has_healed).then_some(strictly));
        result.status = match result.first_failure() {
            Some(_) => Status::Failed,
            None if has_healed => Status::Healed,
            None => Status::Passed,
        };
        if let Some(folder) = folder.as_ref().filter(|_| self.stores_runs) {
            let written = report::write(result, folder).map(|report| result.report = Some(report));
            if let Err(failure) = written.and(self.store.save_run(result).await) {
                result.fail(failure);
            } else if self.store.shares_files()
                && let Ok(unsent) = self.store.mark_unsent(&result.id, false)
            {
                // Files that cannot be uploaded now stay marked as unsent, and are uploaded later.
                let _ = self.store.send_all(unsent).await;
            }
        }
        run
    }
}

impl<'a> Run<'a> {
    /// Reports finished steps to `on_progress`. Step number `unsettled` and the later ones are held back, because that
    /// step may still be marked as failed.
    fn announce(&mut self, unsettled: Option<usize>) {
        let is_settled = |step: &&StepResult| unsettled.is_none_or(|number| step.number < number);
        for step in self.result.steps[self.announced..].iter().take_while(is_settled) {
            (self.on_progress)(Progress::Finished(step));
            self.announced += 1;
        }
    }

    /// Moves the failure from the last step to the earlier step `number`, and marks the last step as skipped. This is
    /// used when the last step finds that a field filled by step `number` has lost its value.
    fn blame(&mut self, number: usize, failure: Failure) {
        let [earlier @ .., last] = &mut self.result.steps[..] else { return };
        let Some(filled) = earlier.iter_mut().rfind(|step| step.number == number) else { return };
        let stopped = std::mem::replace(last, StepResult::skipped(last.id.clone(), last.number, last.title.clone()));
        (filled.status, filled.failure) = (Status::Failed, Some(failure));
        (filled.after, filled.evidence.snapshot) = (stopped.after, stopped.evidence.snapshot);
    }

    fn new(job: &'a Job, on_progress: OnProgress<'a>, learns: bool) -> Run<'a> {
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
        let (folder, lessons, is_in_tab, calls, performed, last_performance) = Default::default();
        Run {
            job,
            on_progress,
            learns,
            started: Instant::now(),
            result,
            folder,
            announced: 0,
            lessons,
            is_in_tab,
            calls,
            performed,
            last_performance,
        }
    }
}
