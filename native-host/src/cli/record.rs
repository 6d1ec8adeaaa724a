//! `surefoot record`.

use std::path::PathBuf;
use std::process::ExitCode;

use url::Url;

use super::interrupted;
use crate::browser::{Browser, LaunchOptions};
use crate::outcome::Failure;
use crate::record::{self, Progress};
use crate::secrets;
use crate::settings::{Settings, parse_url};

#[derive(clap::Args)]
pub struct Args {
    /// The page to start on
    #[arg(value_parser = parse_url)]
    url: Url,
    /// The flow file to write, such as login.flow.json
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub async fn run(args: Args) -> Result<ExitCode, Failure> {
    let settings = Settings::load()?;
    let out = args.output.display();
    if args.output.is_dir() || (args.output.exists() && !args.force) {
        return Err(Failure::usage(format!("{out} exists already."))
            .with_remedy("Name another file with -o, or replace a file with --force."));
    }
    let stop = interrupted();
    let browser = Browser::launch(&LaunchOptions { program: settings.browser.clone(), headed: true }).await?;
    // The last two steps can still merge, as two clicks do into a double click, so they are printed late.
    let mut printed = None;
    let print = |flow: &surefoot_core::flow::Flow, printed: &mut Option<usize>, until: usize| {
        let from = printed.unwrap_or_else(|| {
            say!("Recording to {out}. Close the window or press Ctrl+C to finish.");
            0
        });
        flow.steps
            .iter()
            .enumerate()
            .take(until)
            .skip(from)
            .for_each(|(index, step)| say!("{:>5}. {}", index + 1, step.action.describe()));
        *printed = Some(from.max(until));
    };
    let recorded = record::record(&browser, &args.url, &args.output, &settings, stop, |progress| match progress {
        Progress::Flow(flow) => print(flow, &mut printed, flow.steps.len().saturating_sub(2).max(1)),
        Progress::Lost(why) => warn!("warning: {why}"),
    })
    .await;
    browser.close().await;

    let flow = recorded?;
    print(&flow, &mut printed, flow.steps.len());
    say!("Saved {out}. Replay it with: surefoot run {out}");
    for name in flow.secret_names() {
        say!("It types a password that was not saved. Supply it in {}.", secrets::variable(name));
    }
    Ok(ExitCode::SUCCESS)
}
