//! `surefoot run` and `surefoot learn`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use futures_util::StreamExt;
use serde::Serialize;
use surefoot_core::flow::Viewport;
use url::Url;

use super::{interrupted, output};
use crate::browser::{Browser, LaunchOptions};
use crate::formats::{self, Gathered, Test};
use crate::outcome::{Failure, RunResult, Status, Usage};
use crate::replay::Recall;
use crate::runs::{Job, Learnt, Progress, Runner};
use crate::settings::{
    ScreenChoice, Screenshots, Settings, parse_duration, parse_jobs, parse_locale, parse_pause, parse_screen,
    parse_threshold, parse_url, parse_viewport,
};
use crate::{secrets, sign_in};

#[derive(clap::Args)]
pub struct Args {
    /// Flows, DevTools Recorder JSON, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run against this address instead of the one in the flow
    #[arg(long, value_name = "URL", value_parser = parse_url)]
    base_url: Option<Url>,
    /// How long each step may wait [default: 15s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// How many flows run at once [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_jobs)]
    jobs: Option<usize>,
    /// Fail the run if a step heals
    #[arg(long)]
    strict: bool,
    /// Use recorded selectors only
    #[arg(long)]
    no_heal: bool,
    /// Do not try the heals that earlier runs made
    #[arg(long)]
    no_cache: bool,
    /// The confidence that a heal needs, from 0 to 1 [default: 0.7]
    #[arg(long, value_name = "N", value_parser = parse_threshold)]
    threshold: Option<f64>,
    /// Which steps get a screenshot [default: all]
    #[arg(long, value_name = "WHICH", ignore_case = true)]
    screenshots: Option<Screenshots>,
    /// Pause before each step, to watch a run
    #[arg(long, value_name = "TIME", value_parser = parse_pause)]
    slow_mo: Option<Duration>,
    /// The page's size instead of the flow's, such as 1920x1080
    #[arg(long, value_name = "WxH", value_parser = parse_viewport)]
    viewport: Option<Viewport>,
    /// The language and region instead of the flow's, such as de-CH
    #[arg(long, value_name = "TAG", value_parser = parse_locale)]
    locale: Option<String>,
    /// The time zone instead of the flow's, such as Europe/Zurich
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// Where pixel targets are, instead of the flow's: desktop, vnc://HOST:PORT, or a web client's URL
    #[arg(long, value_name = "WHERE", value_parser = parse_screen)]
    screen: Option<ScreenChoice>,
    /// Begin each flow signed in, with the cookies and storage in this file
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// When the flow has passed, save its cookies and storage to this file
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
    /// Show the browser
    #[arg(long)]
    headed: bool,
    /// Print the results as JSON, and nothing else, on stdout
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Run,
    Learn,
}

#[derive(Serialize)]
struct Summary {
    status: Status,
    runs: Vec<RunResult>,
    usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    learnt: Option<Vec<Learnt>>,
}

pub async fn run(args: Args, mode: Mode) -> Result<ExitCode, Failure> {
    let mut settings = Settings::load()?;
    settings.base_url = args.base_url.clone().or(settings.base_url);
    settings.timeout = args.timeout.unwrap_or(settings.timeout);
    settings.jobs = args.jobs.unwrap_or(settings.jobs);
    settings.screenshots = args.screenshots.unwrap_or(settings.screenshots);
    settings.slow_mo = args.slow_mo.unwrap_or(settings.slow_mo);
    settings.viewport = args.viewport.or(settings.viewport);
    settings.locale = args.locale.clone().or(settings.locale);
    settings.timezone = args.timezone.clone().or(settings.timezone);
    settings.screen = args.screen.clone().or(settings.screen);
    settings.threshold = args.threshold.unwrap_or(settings.threshold);
    if args.no_heal {
        (settings.text, settings.vision) = (None, None);
    }

    let Gathered { tests, notices } = formats::gather(&args.paths, mode == Mode::Learn)?;
    notices.iter().for_each(|notice| warn!("{notice}"));
    let job = |Test { opened, file, out }| (Job { flow: opened.flow, file: Some(file), secrets: opened.secrets }, out);
    let jobs: Vec<_> = tests.into_iter().map(job).collect();
    if args.save_state.is_some() && jobs.len() > 1 {
        return Err(Failure::usage("--save-state takes the sign-in of one flow.")
            .with_remedy("Run only the flow that signs in."));
    }
    let mut runner = Runner::new(settings).await?;
    runner.sign_in = args.state.as_deref().map(sign_in::load).transpose()?;
    runner.sign_in_file = args.save_state.as_deref().map(sign_in::check_place).transpose()?;
    (runner.may_heal, runner.is_strict) = (!args.no_heal, args.strict);
    runner.recall = if args.no_cache { Recall::Rejections } else { Recall::All };
    let needs: Vec<bool> = jobs.iter().map(|(job, _)| runner.needs_a_browser(job)).collect::<Result<_, _>>()?;

    let stop = interrupted();
    let options = LaunchOptions { program: runner.settings.browser.clone(), headed: args.headed };
    let browser = if needs.contains(&true) { Some(Browser::launch(&options).await?) } else { None };
    let is_live = !args.json && runner.settings.jobs.min(jobs.len()) == 1;
    let each = futures_util::stream::iter(jobs.iter().enumerate()).map(async |(index, (job, out))| {
        let outcome = run_one(&runner, browser.as_ref().filter(|_| needs[index]), job, out.as_deref(), is_live).await;
        if !args.json {
            print_run(job, &outcome, is_live);
        }
        (index, outcome)
    });
    let finished = tokio::select! {
        finished = each.buffer_unordered(runner.settings.jobs).collect::<Vec<_>>() => Some(finished),
        () = stop => None,
    };
    if let Some(browser) = browser {
        browser.close().await;
    }
    let Some(mut finished) = finished else {
        warn!("Stopped.");
        return Ok(ExitCode::from(130));
    };

    finished.sort_by_key(|(index, _)| *index);
    let (runs, learnt): (Vec<RunResult>, Vec<Option<Learnt>>) =
        finished.into_iter().map(|(_, outcome)| outcome).unzip();
    let failures = runs.iter().flat_map(|run| run.first_failure().into_iter().chain(&run.failure));
    let exit_code = failures.map(|failure| failure.kind.exit_code()).max().unwrap_or(0);
    let count = |status| runs.iter().filter(|run| run.status == status).count();
    let has_pending_heals =
        runs.iter().flat_map(|run| &run.steps).flat_map(|step| &step.heal).any(|heal| heal.id.is_some());
    let usage = Usage::total(runs.iter().filter_map(|run| run.usage));
    if args.json {
        let status =
            [Status::Failed, Status::Healed].into_iter().find(|status| count(*status) > 0).unwrap_or(Status::Passed);
        let learnt = (mode == Mode::Learn).then(|| learnt.into_iter().flatten().collect());
        say!("{:#}", serde_json::json!(Summary { status, runs, usage, learnt }));
    } else if runs.len() > 1 {
        say!(
            "{} flows: {} passed, {} healed, {} failed",
            runs.len(),
            count(Status::Passed),
            count(Status::Healed),
            count(Status::Failed)
        );
        usage.iter().for_each(|usage| say!("{usage}"));
    }
    if !args.json && has_pending_heals {
        say!("Heals are not written to a flow until you accept them: surefoot heals review");
    }
    Ok(ExitCode::from(exit_code))
}

async fn run_one(
    runner: &Runner,
    browser: Option<&Browser>,
    job: &Job,
    out: Option<&Path>,
    is_live: bool,
) -> (RunResult, Option<Learnt>) {
    if is_live {
        say!("{}", heading(job));
    }
    let on_progress = |progress: Progress| match progress {
        Progress::Finished(step) if is_live => say!("{}", output::step_lines(step)),
        _ => {}
    };
    match out {
        Some(out) => runner.learn(browser, job, out, &on_progress).await,
        None => (runner.run(browser, job, &on_progress).await, None),
    }
}

/// Flows that run side by side are printed whole, so that their lines do not mix.
fn print_run(job: &Job, (run, learnt): &(RunResult, Option<Learnt>), was_live: bool) {
    if !was_live {
        say!("{}", heading(job));
        run.steps.iter().for_each(|step| say!("{}", output::step_lines(step)));
    }
    say!("{}", output::run_summary(run));
    if let Some(Learnt { file, steps, secrets }) = learnt {
        say!("  Learnt {steps} of its steps into {}", file.display());
        for name in secrets {
            say!("  A password was kept out of it. Supply it in {}.", secrets::variable(name));
        }
    }
}

fn heading(job: &Job) -> String {
    job.file.iter().fold(job.flow.name.clone(), |name, file| format!("{name} ({})", file.display()))
}
