//! `surefoot agent`: has a model perform a task, and optionally saves its steps as a flow.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use serde_json::json;
use surefoot_agent::{Card, Ending, Report};
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{
    BrowserFlags, ScreenChoice, Settings, parse_dollars, parse_duration, parse_screen, parse_viewport, parse_web_url,
};
use surefoot_core::flow::{DEFAULT_VIEWPORT, Flow, Viewport};
use surefoot_driver::sign_in;
use surefoot_runner::browsers;
use surefoot_runner::report::text;
use surefoot_runner::runs::{AgentControls, Progress, Runner, Task, TaskFile, TaskResult};
use url::Url;

use super::address::Address;
use super::oversight::{Allowed, ask_in_terminal};
use super::signals::interrupted;

/// How long to wait for the run to end after Ctrl+C. A run that is still loading its page may not stop at once.
const TIME_TO_STOP: Duration = Duration::from_secs(4);

#[derive(clap::Args)]
pub struct Args {
    /// What to do, in words
    task: String,
    /// The page to start on
    #[arg(long, value_name = "URL", value_parser = Address(parse_web_url), required_unless_present = "screen", conflicts_with = "screen")]
    url: Option<Url>,
    /// Keep what was done as this flow
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
    /// The model that acts, instead of the one in the settings
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The most that the task may cost, in US dollars [default: 1]
    #[arg(long, value_name = "DOLLARS", value_parser = parse_dollars)]
    max_cost: Option<f64>,
    /// Print the result as JSON, and nothing else, on stdout
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: SessionArgs,
}

/// The options that `agent` and `mcp` share.
#[derive(clap::Args)]
pub struct SessionArgs {
    /// Work where there are only pixels: desktop, rdp://USER@HOST, vnc://HOST:PORT, or a web client's URL
    #[arg(long, value_name = "WHERE", value_parser = parse_screen)]
    screen: Option<ScreenChoice>,
    /// A secret that may be typed into a password or one-time-code field. The model sees only its name
    #[arg(long = "secret", value_name = "NAME", value_delimiter = ',')]
    secrets: Vec<String>,
    #[command(flatten)]
    pub allowed: Allowed,
    /// Where screenshots and downloads are saved [default: the run's folder]
    #[arg(long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Begin signed in, with the cookies and storage in this file
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// The page's size [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_viewport)]
    viewport: Option<Viewport>,
    /// How long a page may take to load [default: 15s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Show the browser, so that you can type a password or solve a CAPTCHA
    #[arg(long)]
    pub headed: bool,
    /// Use this browser: chrome, edge, firefox, or a path
    #[arg(long, value_name = "NAME")]
    browser: Option<String>,
    #[command(flatten)]
    access: BrowserFlags,
}

impl SessionArgs {
    pub async fn runner(&self, mut settings: Settings) -> Result<Runner, Failure> {
        self.allowed.apply(&mut settings);
        settings.viewport = self.viewport.or(settings.viewport);
        settings.timeout = self.timeout.unwrap_or(settings.timeout);
        settings.screen = self.screen.clone().or(settings.screen);
        settings.choose_browsers(self.browser.as_slice());
        settings.use_browser_options(self.access.options()?);
        let mut runner = Runner::new(settings).await?;
        runner.sign_in = self.state.as_deref().map(sign_in::load).transpose()?;
        Ok(runner)
    }

    pub fn task(&self, text: &str, url: Option<Url>, settings: &Settings) -> Result<Task, Failure> {
        let is_direct = matches!(self.screen, Some(ScreenChoice::Direct(_)));
        let viewport = settings.viewport.or(Some(DEFAULT_VIEWPORT)).filter(|_| !is_direct);
        let (screen, secrets, browser_options) = (self.screen.clone(), self.secrets.clone(), self.access.options()?);
        Ok(Task { text: text.to_owned(), url, screen, viewport, secrets, browser_options })
    }

    pub fn agent_controls(&self) -> AgentControls {
        let mut agent_controls = self.allowed.agent_controls();
        agent_controls.rules.output.clone_from(&self.output);
        agent_controls
    }

    pub fn is_watched(&self) -> bool {
        self.headed || matches!(self.screen, Some(ScreenChoice::Direct(_)))
    }
}

pub async fn run(args: Args) -> Result<ExitCode, Failure> {
    let mut settings = Settings::load()?;
    (settings.spend_cap, settings.base_url) = (args.max_cost.unwrap_or(settings.spend_cap), None);
    let task_file = args.save.as_deref().map(|file| TaskFile::new(file, args.force)).transpose()?;
    let runner = args.place.runner(settings).await?;
    let task = args.place.task(&args.task, args.url.clone(), &runner.settings)?;
    let mut job = task.job(AgentControls { model: args.model.clone(), ..args.place.agent_controls() }, false)?;
    let (options, signal, stop) =
        (runner.browser_for(&job, args.place.headed)?, interrupted(), job.agent_controls.stop.clone());
    job.agent_controls.person = ask_in_terminal(args.place.is_watched(), &stop);
    let browser = browsers::launch_if(options).await?;

    let save = |flow: Flow, is_complete: bool| task_file.as_ref().map(|file| file.save(flow, is_complete)).transpose();
    let on_progress = |progress: Progress| match progress {
        Progress::Planned(parts) if !args.json => {
            parts.iter().for_each(|part| say!("  Part {}: {}", part.id, part.task))
        }
        Progress::Acted { card: Some(card), steps } => {
            (!args.json).then(|| print_card(card));
            // Save after every action, so that the steps survive a crash. Errors are ignored here, because the final
            // save reports them.
            (!steps.is_empty()).then(|| save(task.flow(steps), false));
        }
        _ => {}
    };
    let task_result = tokio::select! {
        task_result = runner.perform(browser.as_ref(), &task, &job, &on_progress) => Some(task_result),
        () = async { signal.await; stop.request(); tokio::time::sleep(TIME_TO_STOP).await } => None,
    };
    if let Some(browser) = browser {
        browser.close().await;
    }
    let (report, html, flow) = match task_result {
        Some(TaskResult { report, run, flow }) => (report, run.report, Some(flow)),
        None => (Report::new(Ending::Aborted, Some(Failure::test("It was stopped."))), None, None),
    };
    let is_complete = report.status == Ending::Completed;
    let is_worth_keeping = |flow: &Flow| is_complete || flow.steps.len() > task.flow(&[]).steps.len();
    let saved = flow
        .filter(|flow| is_worth_keeping(flow) && !flow.steps.is_empty())
        .map(|it| save(it, is_complete))
        .transpose();
    let file = saved.as_ref().ok().and_then(|saved| saved.as_ref()?.as_ref());
    if args.json {
        let mut result = json!(report);
        (result["flow"], result["report"]) = (json!(file), json!(html));
        say!("{result:#}");
    } else {
        print_report(&report);
        html.iter().for_each(|html| say!("  Report: {}", html.display()));
        let so_far = if is_complete { "" } else { " so far" };
        file.iter()
            .for_each(|file| say!("  The flow{so_far} is in {0}. Replay it with: surefoot run {0}", file.display()));
    }
    saved.map(|_| ExitCode::from(report.exit_code()))
}

fn print_card(card: &Card) {
    say!("{:>5}. {}", card.number, card.title);
    (!card.reason.is_empty()).then(|| say!("       {}", card.reason));
    card.error.iter().for_each(|fault| say!("       not done: {}", fault.message));
}

fn print_report(report: &Report) {
    let (seconds, steps) = (report.duration_ms as f64 / 1000.0, report.steps.len());
    say!(
        "  {} in {seconds:.1} s and {steps} step{}",
        report.status.words().to_uppercase(),
        if steps == 1 { "" } else { "s" }
    );
    say!("  {}", report.failure.as_ref().map_or(report.summary.clone(), |failure| text::explain(failure, "  ")));
    report.assertion.iter().for_each(|check| say!("  It ends with: {check}"));
    report.warnings.iter().for_each(|warning| say!("  warning: {warning}"));
    (report.usage.calls > 0).then(|| say!("  {}", report.usage));
    report.url.iter().for_each(|url| say!("  Final URL: {url}"));
}
