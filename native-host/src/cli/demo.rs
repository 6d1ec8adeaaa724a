//! `surefoot demo`: runs the bundled demo, or serves its application.

use std::process::ExitCode;

use surefoot_base::outcome::{Failure, INTERRUPTED, Status};
use surefoot_base::settings::Settings;
use surefoot_driver::{Browser, LaunchOptions};
use surefoot_runner::browsers;
use surefoot_runner::report::text;
use surefoot_runner::runs::Progress;

use super::signals::interrupted;
use crate::demo;
use crate::demo::{App, SCENARIOS, Version};

/// All versions of the application use this port, so that a flow recorded on one version runs on another.
const PRACTICE_PORT: u16 = 7412;

#[derive(clap::Args)]
pub struct Args {
    /// Show the browser
    #[arg(long)]
    headed: bool,
    /// Only serve this version of the application, to practise recording on
    #[arg(long, value_name = "VERSION", ignore_case = true, conflicts_with = "headed")]
    serve: Option<Version>,
}

pub async fn run(args: Args) -> Result<ExitCode, Failure> {
    if let Some(version) = args.serve {
        let app = App::start(version, PRACTICE_PORT).await?;
        say!("Order Desk is at {}", app.url);
        say!("Sign in as {} with the password {}. Ctrl+C stops it.", demo::EMAIL, demo::PASSWORD);
        return std::future::pending().await;
    }
    let mut settings = Settings::load()?;
    // The user's own sign-ins and headers are for their application, and not for this one.
    settings.browser_options.0 = Default::default();
    let stop = interrupted();
    let browser = browsers::launch(&LaunchOptions {
        program: settings.browser(),
        headed: args.headed,
        ..LaunchOptions::default()
    })
    .await?;
    let outcome = tokio::select! {
        outcome = play(&browser, &settings) => outcome.map(|()| ExitCode::SUCCESS),
        () = stop => Ok(ExitCode::from(INTERRUPTED)),
    };
    browser.close().await;
    outcome
}

async fn play(browser: &Browser, settings: &Settings) -> Result<(), Failure> {
    say!("One recorded flow, replayed on four versions of a small application. No model is used.");
    for (number, act) in (1..).zip(&SCENARIOS) {
        say!("\n{number}. {}\n{}\n", act.title, act.story);
        let played = act.play(browser, settings, &print_step).await?;
        say!("{}", text::run_summary(&played.run));
        let events = if played.events.is_empty() { "nothing".to_owned() } else { played.events.join("; ") };
        say!("  The application's server saw: {events}");
        played.shortfall.map_or(Ok(()), Err)?;
    }
    say!("\nAll went as promised: it passed, it healed, it stopped the wrong request, and it refused the look-alike.");
    say!("Open a report to see how.");
    say!("Next, record your own: surefoot record URL -o first.flow.json");
    Ok(())
}

fn print_step(progress: Progress) {
    if let Progress::Finished(step) = progress
        && step.status != Status::Skipped
    {
        say!("{}", text::step_lines(step));
    }
}
