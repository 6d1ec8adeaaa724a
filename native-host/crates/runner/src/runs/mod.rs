//! Runs a flow from start to end: replays it, stores the result in the database and writes the report.

mod client;
mod learn;
mod options;
mod progress;
pub mod repair;
mod screen;
mod sentences;
mod spec;
mod state;
mod task;
mod task_file;

use std::path::{Path, PathBuf};

use surefoot_agent::tools::{About, Answer, Person, Question};
use surefoot_base::outcome::{Failure, RunResult, Status, Usage};
use surefoot_base::program::Program;
use surefoot_base::secrets;
use surefoot_base::settings::Settings;
use surefoot_core::flow::{DEFAULT_VIEWPORT, Flow, Viewport};
use surefoot_driver::{Browser, BrowserError, Emulation, LaunchOptions, Tabs, sign_in};
use surefoot_engine::heal::HealOptions;
use surefoot_engine::replay;
use surefoot_engine::replay::{BeforeTrial, HealReuse, Options, Plan, Replay, Surroundings};
use surefoot_formats::{files_around, flat_flow};
use surefoot_models::Models;
use surefoot_pixels::pictures;
use surefoot_store::Store;
use tokio::sync::Mutex;
use tokio::sync::oneshot;

pub use learn::Learnt;
pub use options::{RunOptions, parse_option, refuse_a_password_in, refuse_a_program_in};
pub use progress::{OnProgress, Progress, SentenceSteps};
pub use screen::open as open_screen;
pub use sentences::{insert_sentence_steps, save_with_pictures};
pub use spec::{AgentControls, RunSpec};
pub use state::{Call, Reply, Runner};
pub use task::{Task, TaskResult};
pub use task_file::TaskFile;

use crate::access::Access;
use crate::{browsers, report};
use state::Run;

/// The secrets of a flow, and of the flows that it calls, that neither the environment nor the keyring supplies.
pub fn missing_secrets(flow: &Flow, file: Option<&Path>, settings: &Settings) -> Vec<String> {
    let mut names = flat_flow::secrets_in_force(flow, &files_around(file, settings), settings);
    names.retain(|name| secrets::lookup(name).is_none());
    names
}

fn ask_before_trial(person: Person) -> BeforeTrial {
    Box::new(move |text| {
        let (answer, answered) = oneshot::channel();
        // If the question cannot be sent, it is dropped, and that counts as a refusal.
        let _ = person.questions.send(Question { about: About::Trial, text, answer });
        Box::pin(async { answered.await.is_ok_and(|answer| answer != Answer::No) })
    })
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
            recall: HealReuse::All,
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

    /// Returns how to start the job's browser, if it needs one. It also validates the job, so call it before starting
    /// anything.
    pub fn browser_for(&self, job: &RunSpec, headed: bool) -> Result<Option<LaunchOptions>, Failure> {
        let plan = self.checked_plan(job)?;
        plan.check_first_page().map_err(|failure| failure.at(job.place()))?;
        self.launch_options(job, &plan, headed)
    }

    /// Like `browser_for`, for a job that an MCP client drives. It does not require a model.
    pub fn browser_without_a_model(&self, job: &RunSpec, headed: bool) -> Result<Option<LaunchOptions>, Failure> {
        self.launch_options(job, &self.plan(job)?, headed)
    }

    fn launch_options(&self, job: &RunSpec, plan: &Plan, headed: bool) -> Result<Option<LaunchOptions>, Failure> {
        let access = Access { options: &plan.browser_options, secrets: &plan.secrets };
        let folder = files_around(job.file.as_deref(), &self.settings).folder;
        if !plan.needs_a_browser() {
            return Ok(None);
        }
        let options = access.launch_options(job.browser.clone().or(self.settings.browser()), folder, headed)?;
        let viewport = self.settings.viewport.or(job.flow.viewport);
        browsers::check_limits(&options, plan, viewport).map_err(|failure| failure.at(job.place()))?;
        Ok(Some(options))
    }

    /// The result of a job whose browser did not start.
    pub async fn not_started(&self, job: &RunSpec, failure: Failure) -> RunResult {
        self.finish(Run::new(job, &|_| {}, false), Err(failure)).await.result
    }

    /// Takes the options that are no settings. [`RunOptions::apply`] puts the others into the settings beforehand.
    pub fn use_options(&mut self, options: &RunOptions) {
        (self.may_heal, self.is_strict, self.keeps_traffic) = (!options.no_heal, options.strict, options.trace);
    }

    pub fn needs_the_agent(&self, job: &RunSpec) -> bool {
        self.plan(job).is_ok_and(|plan| plan.needs_the_agent())
    }

    /// Runs a flow in a fresh browser context, or with no browser if it needs none.
    pub async fn run(&self, browser: Option<&Browser>, job: &RunSpec, on_progress: OnProgress<'_>) -> RunResult {
        self.run_fresh(browser, Run::new(job, on_progress, false)).await.result
    }

    /// Runs a flow in the user's own tab, with their cookies.
    pub async fn run_in_tab(&self, tabs: &Tabs, job: &RunSpec, on_progress: OnProgress<'_>) -> RunResult {
        self.run_in(tabs, Run::new(job, on_progress, false)).await.result
    }

    /// Runs a flow in tabs that stay open, or on a screen, so that a recording can go on from its end.
    pub async fn run_and_stay(
        &self,
        tabs: Option<&Tabs>,
        job: &RunSpec,
        on_progress: OnProgress<'_>,
    ) -> (RunResult, Surroundings) {
        let run = self.run_in_tabs_or_on_screen(tabs, Run::new(job, on_progress, false)).await;
        (run.result, run.surroundings)
    }

    async fn run_in_tabs_or_on_screen<'a>(&self, tabs: Option<&Tabs>, run: Run<'a>) -> Run<'a> {
        match tabs {
            Some(tabs) => self.run_in(tabs, run).await,
            None => self.run_fresh(None, run).await,
        }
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
            let outcome = self.replay(Some(tabs), viewport, &mut run).await;
            if (outcome.is_err() || run.result.first_failure().is_some())
                && let Some(cause) = browser.hidden_cause(tabs).await
            {
                run.result
                    .steps
                    .iter_mut()
                    .flat_map(|step| &mut step.failure)
                    .take(1)
                    .for_each(|it| it.clone_from(&cause));
                return Err(cause);
            }
            outcome?;
            match self.sign_in_file.as_ref().filter(|_| run.result.first_failure().is_none()) {
                Some(file) => sign_in::save(&tabs.sign_in().await?, file),
                None => Ok(()),
            }
        };
        let outcome = browser.with_fresh_tabs(in_tabs).await;
        self.finish(run, outcome.unwrap_or_else(|error: BrowserError| Err(error.into()))).await
    }

    /// Builds the job's plan. Fails if the agent has a sentence to perform and no model is set up.
    fn checked_plan(&self, job: &RunSpec) -> Result<Plan, Failure> {
        let plan = self.plan(job)?;
        if plan.needs_the_agent() {
            self.models.team(&self.settings, job.agent_controls.model.as_deref()).map_err(|failure| {
                match &job.file {
                    Some(file) => Failure {
                        message: format!("{} has a sentence to perform. {}", file.display(), failure.message),
                        ..failure
                    },
                    None => failure,
                }
            })?;
        }
        Ok(plan)
    }

    fn plan(&self, job: &RunSpec) -> Result<Plan, Failure> {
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
        tracing::info!(run = %id, flow = %run.job.name(), "a run has begun");
        (run.on_progress)(Progress::Began { run: &run.result.id });
        let (settings, flow) = (&self.settings, &run.job.flow);
        let (locale, timezone) =
            (settings.locale.clone().or(flow.locale.clone()), settings.timezone.clone().or(flow.timezone.clone()));
        let emulation = Access { options: &plan.browser_options, secrets: &plan.secrets }.emulation();
        if let Some(tabs) = tabs
            && !tabs.emulate(Emulation { viewport, locale, timezone: timezone.clone(), ..emulation }).await?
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
        let _program = flow.program.as_deref().map(|name| Program::start(name, settings)).transpose()?;
        let before_trial = run.job.agent_controls.person.clone().filter(|_| run.is_in_tab).map(ask_before_trial);
        let options = Options {
            screen,
            ocr: &self.ocr,
            settings,
            heal_options: HealOptions { may_heal: self.may_heal, threshold: settings.threshold, models: &self.models },
            recall: self.recall,
            store: &self.store,
            run: &id,
            file: run.job.file.as_deref(),
            learns: run.learns,
            folder: &folder,
            timezone,
            before_acting: self.before_acting.as_ref(),
            before_trial: before_trial.as_ref(),
            // In the side panel, a visual check is added without a picture, and its first replay supplies that.
            saves_baselines: run.learns || run.is_in_tab,
            repair: None,
        };
        tabs.iter().for_each(|tabs| tabs.start_log(self.keeps_traffic));
        if let Some(mut repair) = run.repair.take() {
            let outcome = Box::pin(repair.take_steps(self, tabs, options, run)).await;
            run.repair = Some(repair);
            return outcome;
        }
        let mut replay = Replay::new(tabs, &plan, options);
        while let Some(id) = replay.upcoming() {
            if replay.takes_upcoming() {
                (run.on_progress)(Progress::Started { id });
            }
            match replay.upcoming_sentence() {
                Some(sentence) => {
                    run.announce(None);
                    replay.ask_permission_to_act().await?;
                    let step = Box::pin(self.take_sentence(&mut replay, &sentence, run)).await;
                    run.announced = run.result.steps.len();
                    run.result.steps.push(step);
                }
                None => run.result.steps.push(replay.step().await),
            }
            run.settle(&mut replay);
        }
        run.surroundings = replay.surroundings(0);
        run.announce(None);
        run.learnt_steps = replay.finish_learning().await;
        match tabs.filter(|_| self.keeps_traffic) {
            Some(tabs) => report::har::keep(&run.result, tabs.take_traffic(), &plan.secrets, &folder),
            None => Ok(()),
        }
    }

    async fn follow_moves(&self, job: &RunSpec, plan: &Plan) -> Result<(), Failure> {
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
        tracing::info!(run = %result.id, status = result.status.word(), ms = result.duration_ms, "a run has ended");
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
