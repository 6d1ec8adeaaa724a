//! A whole run: a flow replayed in a tab, kept in the database, and written up as a report.

mod learn;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use surefoot_core::flow::{Flow, Viewport};
use tokio::time::Instant;

pub use learn::Learnt;

use crate::browser::{Browser, BrowserError, Tab};
use crate::models::Vision;
use crate::outcome::{Failure, RunResult, Shot, Status, StepResult};
use crate::replay::{DEFAULT_VIEWPORT, Lesson, Options, Plan, Replay};
use crate::settings::Settings;
use crate::store::Store;
use crate::{report, secrets};

/// Runs flows. All of its runs share one database and one model breaker.
pub struct Runner {
    pub settings: Settings,
    /// Off, only recorded selectors are used.
    pub may_heal: bool,
    /// A heal fails the run.
    pub is_strict: bool,
    store: Store,
    vision: Option<Vision>,
}

/// A flow to run. It has no `Debug`, so that its secrets cannot be printed by accident.
pub struct Job {
    pub flow: Flow,
    pub file: Option<PathBuf>,
    /// Values for the secrets that the environment lacks.
    pub secrets: BTreeMap<String, String>,
}

pub enum Progress<'a> {
    /// The step with this number has begun.
    Started(usize),
    Finished(&'a StepResult),
}

pub type OnProgress<'a> = &'a (dyn Fn(Progress) + Sync);

/// The secrets of a flow that the environment does not supply.
pub fn missing_secrets(flow: &Flow) -> Vec<String> {
    let missing = flow.secret_names().into_iter().filter(|name| secrets::from_environment(name).is_none());
    missing.map(str::to_owned).collect()
}

/// A run under way.
struct Run<'a> {
    job: &'a Job,
    on_progress: OnProgress<'a>,
    learns: bool,
    started: Instant,
    folder: Option<PathBuf>,
    result: RunResult,
    lessons: Vec<(usize, Lesson)>,
}

impl Runner {
    pub async fn new(settings: Settings) -> Result<Runner, Failure> {
        let vision = settings.vision.as_ref().map(Vision::new).transpose()?;
        let store = Store::open(&settings.home).await?;
        Ok(Runner { settings, may_heal: true, is_strict: false, store, vision })
    }

    /// Refuses a job that could not run, with no need for a browser.
    pub fn check(&self, job: &Job) -> Result<(), Failure> {
        self.plan(job).map(drop)
    }

    /// Runs a flow in a fresh browser context.
    pub async fn run(&self, browser: &Browser, job: &Job, on_progress: OnProgress<'_>) -> RunResult {
        self.run_fresh(browser, Run::new(job, on_progress, false)).await.0
    }

    /// Runs a flow in the user's own tab, with their cookies.
    pub async fn run_in_tab(&self, tab: &Tab, job: &Job, on_progress: OnProgress<'_>) -> RunResult {
        let mut run = Run::new(job, on_progress, false);
        // The window stays as the user has it, unless the page would be laid out for another width.
        let width = async { tab.top().await?.view().await }.await.map(|view| view.width);
        let viewport = job
            .flow
            .viewport
            .filter(|viewport| width.is_ok_and(|width| (width - f64::from(viewport.width)).abs() > 1.0));
        let outcome = self.replay(tab, viewport, &mut run).await;
        self.finish(run, outcome).await.0
    }

    async fn run_fresh(&self, browser: &Browser, mut run: Run<'_>) -> (RunResult, Vec<(usize, Lesson)>) {
        let viewport = Some(run.job.flow.viewport.unwrap_or(DEFAULT_VIEWPORT));
        let outcome = browser.with_fresh_tab(async |tab| self.replay(tab, viewport, &mut run).await).await;
        self.finish(run, outcome.unwrap_or_else(|error: BrowserError| Err(error.into()))).await
    }

    fn plan(&self, job: &Job) -> Result<Plan, Failure> {
        Plan::new(&job.flow, self.settings.base_url.as_ref(), &job.secrets).map_err(|failure| {
            let place = job.file.as_ref().map_or_else(|| job.flow.name.clone(), |file| file.display().to_string());
            Failure { message: format!("{place}: {}", failure.message), ..failure }
        })
    }

    async fn replay(&self, tab: &Tab, viewport: Option<Viewport>, run: &mut Run<'_>) -> Result<(), Failure> {
        let plan = self.plan(run.job)?;
        let (id, folder) = self.store.new_run()?;
        (run.result.id, run.folder) = (id, Some(folder.clone()));
        if let Some(viewport) = viewport {
            tab.set_viewport(&viewport).await?;
        }
        let options = Options {
            timeout: self.settings.timeout,
            may_heal: self.may_heal,
            learns: run.learns,
            screenshots: self.settings.screenshots,
            folder: &folder,
            test_id_attributes: &self.settings.test_id_attributes,
            vision: self.vision.as_ref(),
        };
        let mut replay = Replay::new(tab, &plan, options);
        for index in 0..plan.steps.len() {
            if !replay.has_failed() {
                (run.on_progress)(Progress::Started(index + 1));
            }
            let (mut step, lesson) = replay.step(index).await;
            if let (Some(heal), Some(file)) = (&mut step.heal, &run.result.file) {
                heal.old_shot =
                    self.copy_old_shot(file, &step.id, &folder.join(format!("old-{}.jpg", step.number))).await;
            }
            (run.on_progress)(Progress::Finished(&step));
            run.result.steps.push(step);
            run.lessons.extend(lesson.map(|lesson| (index, lesson)));
        }
        Ok(())
    }

    /// A copy keeps the report whole when the older run is deleted.
    async fn copy_old_shot(&self, flow: &Path, step: &str, to: &Path) -> Option<Shot> {
        let (from, shot) = self.store.last_passing_shot(flow, step).await.ok()??;
        tokio::fs::copy(from, to).await.ok()?;
        Some(Shot { file: to.file_name()?.to_string_lossy().into_owned(), ..shot })
    }

    async fn finish(&self, run: Run<'_>, outcome: Result<(), Failure>) -> (RunResult, Vec<(usize, Lesson)>) {
        let Run { mut result, started, folder, lessons, .. } = run;
        result.duration_ms = started.elapsed().as_millis() as u64;
        let has_healed = result.steps.iter().any(|step| step.status == Status::Healed);
        let strictly = Failure::test("A step healed, which --strict does not allow.")
            .with_remedy("Check the heal in the report, and record that step again.");
        result.failure = outcome.err().or((self.is_strict && has_healed).then_some(strictly));
        result.status = match result.first_failure() {
            Some(_) => Status::Failed,
            None if has_healed => Status::Healed,
            None => Status::Passed,
        };
        if let Some(folder) = folder {
            let written = report::write(&result, &folder).map(|report| result.report = Some(report));
            if let Err(failure) = written.and(self.store.save_run(&result).await) {
                result.fail(failure);
            }
        }
        (result, lessons)
    }
}

impl<'a> Run<'a> {
    fn new(job: &'a Job, on_progress: OnProgress<'a>, learns: bool) -> Run<'a> {
        let result = RunResult {
            id: String::new(),
            flow: job.flow.name.clone(),
            file: job.file.as_ref().map(|file| std::path::absolute(file).unwrap_or_else(|_| file.clone())),
            started: Timestamp::now(),
            duration_ms: 0,
            status: Status::Passed,
            failure: None,
            steps: Vec::new(),
            report: None,
        };
        Run { job, on_progress, learns, started: Instant::now(), folder: None, result, lessons: Vec::new() }
    }
}
