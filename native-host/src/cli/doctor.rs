//! `surefoot doctor`: checks the set-up and prints the results.

use std::path::PathBuf;
use std::process::ExitCode;

use surefoot_base::outcome::{Failure, FailureKind};

use crate::doctor::{self, Diagnosis};

#[derive(clap::Args)]
pub struct Args {
    /// Check the registration for the browser that is started with this --user-data-dir
    #[arg(long, value_name = "DIR", value_parser = super::install::absolute)]
    user_data_dir: Option<PathBuf>,
    /// Check this browser instead of those in the settings: chrome, edge, firefox, or a path
    #[arg(long, value_name = "NAME", conflicts_with = "models")]
    browser: Vec<String>,
    /// Instead, have each configured model heal a bundled picture, and report the result, the time and the cost
    #[arg(long, conflicts_with = "user_data_dir")]
    models: bool,
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<ExitCode, Failure> {
    let diagnosis = if args.models {
        doctor::examine_models().await?
    } else {
        doctor::examine(args.user_data_dir, &args.browser).await
    };
    if args.json {
        say!("{:#}", serde_json::json!(diagnosis));
    } else {
        print(&diagnosis);
    }
    Ok(if diagnosis.ok { ExitCode::SUCCESS } else { FailureKind::Environment.exit_code().into() })
}

fn print(diagnosis: &Diagnosis) {
    const NEXT_LINE: &str = "\n                        ";
    say!("Surefoot {}", diagnosis.version);
    for check in &diagnosis.checks {
        let lines: Vec<&str> = check.message.lines().chain(check.remedy.as_deref()).collect();
        say!("  {:<7}  {:<12} {}", check.status.word(), check.name, lines.join(NEXT_LINE));
    }
    say!("{}", if diagnosis.ok { "All is in order." } else { "Each failed check ends with its remedy." });
}
