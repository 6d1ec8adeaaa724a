//! `surefoot repair`: replays a flow, and asks at each failing step, both in the terminal and in a window.

mod terminal;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use surefoot_base::outcome::{Failure, INTERRUPTED};
use surefoot_base::settings::{self, Address, BrowserFlags, ScreenChoice, Screenshots, Settings};
use surefoot_base::threads::Stop;
use surefoot_driver::{Browser, LaunchOptions, sign_in};
use surefoot_runner::browsers;
use surefoot_runner::report::text;
use surefoot_runner::runs::repair::{Guide, RepairEnd, RepairPrompt, TIME_TO_SEARCH, Workplace};
use surefoot_runner::runs::{Progress, RunOptions, RunSpec, Runner};
use surefoot_runner::suite::parse_variable;
use tokio::sync::{mpsc, watch};

use super::signals::{interrupted, terminated};

#[derive(clap::Args)]
pub struct Args {
    /// The flow to repair
    #[arg(value_name = "FLOW")]
    flow: PathBuf,
    /// Run against this address instead of the one in the flow
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// How long each step may look for its target before you are asked [default: 5s]
    #[arg(long, value_name = "TIME")]
    timeout: Option<String>,
    /// Where pixel targets are, instead of the flow's: desktop, rdp://USER@HOST, vnc://HOST:PORT, or a web client's URL
    #[arg(long, value_name = "WHERE")]
    screen: Option<String>,
    /// Give a variable this value
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = parse_variable)]
    variables: Vec<(String, String)>,
    /// Begin signed in, with the cookies and storage in this file
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Use this browser: chrome, edge, firefox, or a path
    #[arg(long, value_name = "NAME")]
    browser: Option<String>,
    #[command(flatten)]
    access: BrowserFlags,
}

pub async fn run(args: Args) -> Result<ExitCode, Failure> {
    let Args { flow: file, base_url, timeout, screen, variables, state, browser, access } = args;
    let (mut settings, has_a_timeout) = (Settings::load()?, timeout.is_some());
    RunOptions { base_url, timeout, screen, screenshots: Some(Screenshots::All), ..RunOptions::default() }
        .apply(&mut settings)?;
    settings.choose_browsers(browser.as_slice());
    settings.use_browser_options(access.options()?);
    let mut job = RunSpec::new(super::record::open_flow(&file)?, Some(file.clone()));
    job.row.variables.extend(variables);
    let mut runner = Runner::new(settings).await?;
    runner.sign_in = state.as_deref().map(sign_in::load).transpose()?;
    let options = runner.browser_for(&job, true)?;
    let needs_tabs = options.is_some();
    let for_the_window = LaunchOptions { program: runner.settings.browser(), headed: true, ..LaunchOptions::default() };
    let time_to_search = if has_a_timeout { runner.settings.timeout } else { TIME_TO_SEARCH };

    let (stop, first_interrupt, termination) = (Stop::default(), interrupted(), terminated());
    let browser = browsers::launch(&options.unwrap_or(for_the_window)).await?;
    let interrupts = async {
        first_interrupt.await;
        stop.request();
        interrupted().await
    };
    say!("Repairing {}", file.display());
    let end = tokio::select! {
        end = repair(&runner, &job, (&browser, needs_tabs), time_to_search, stop.clone()) => Some(end),
        () = interrupts => None,
        () = termination => None,
    };
    browser.close().await;
    let Some(RepairEnd { is_repaired, summary }) = end.transpose()? else {
        warn!("Stopped. Nothing was changed.");
        return Ok(ExitCode::from(INTERRUPTED));
    };
    say!("{summary}");
    if is_repaired {
        say!("To check it: surefoot run {} --strict", file.display());
    }
    Ok(ExitCode::from(u8::from(!is_repaired)))
}

async fn repair(
    runner: &Runner,
    job: &RunSpec,
    (browser, needs_tabs): (&Browser, bool),
    time_to_search: std::time::Duration,
    stop: Stop,
) -> Result<RepairEnd, Failure> {
    let tabs = if needs_tabs { Some(browser.open_context().await?) } else { None };
    if let Some((tabs, state)) = tabs.as_ref().zip(runner.sign_in.as_ref()) {
        tabs.restore(state).await?;
    }
    let (answer, answers) = mpsc::unbounded_channel();
    let (shown, to_show) = watch::channel(RepairPrompt::Running);
    terminal::listen(answer.clone());
    let ask = |prompt: RepairPrompt| {
        terminal::print(&prompt, &shown.borrow());
        shown.send_replace(prompt);
    };
    let screen = runner.settings.screen.clone().or_else(|| settings::parse_screen(job.flow.screen.as_deref()?).ok());
    let is_on_the_desktop = screen == Some(ScreenChoice::Direct(Address::Desktop));
    let on_progress = |progress: Progress| {
        // The pause says why a step has failed.
        if let Progress::Finished(step) = progress
            && step.failure.is_none()
        {
            say!("{}", text::step_lines(step));
        }
    };
    let place = Workplace { tabs: tabs.as_ref(), browser: Some(browser), time_to_search };
    tokio::select! {
        end = runner.repair(place, job, Guide { on_prompt: &ask, answers, stop }, &on_progress) => end,
        never = window::show(browser, to_show, answer, is_on_the_desktop) => match never {},
    }
}
