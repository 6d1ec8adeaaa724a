//! `surefoot prune`: deletes old runs and their files.

use std::process::ExitCode;
use std::time::Duration;

use serde_json::json;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Settings, parse_age};
use surefoot_store::{Pruned, Store};

const USUAL_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(clap::Args)]
pub struct Args {
    /// Delete the runs that began longer ago than this [default: storage.retention, or else 30d]
    #[arg(long, value_name = "AGE", value_parser = parse_age)]
    older_than: Option<Duration>,
    /// Delete this run instead, whatever its age
    #[arg(long = "run", value_name = "ID", conflicts_with_all = ["older_than", "dry_run"])]
    runs: Vec<String>,
    /// Only say what would be deleted
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON, and nothing else, on stdout
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<ExitCode, Failure> {
    let settings = Settings::load()?;
    let store = Store::open(&settings.home, &settings.storage).await?;
    let age = args.older_than.or(settings.storage.retention).unwrap_or(USUAL_AGE);
    let pruned = if args.runs.is_empty() {
        store.prune(age, args.dry_run).await?
    } else {
        store.delete_runs(&args.runs).await?
    };
    if args.json {
        say!("{:#}", json!(pruned));
        return Ok(ExitCode::SUCCESS);
    }
    let Pruned { runs, leftovers, jobs, objects, bytes, kept_for_review } = pruned;
    let (verb, size) = (if args.dry_run { "Would delete" } else { "Deleted" }, bytes as f64 / 1e6);
    say!("{verb}: runs {runs}, jobs {jobs}, stored files {objects}, {size:.1} MB.");
    if leftovers > 0 {
        say!("That includes the files of runs which are not in the history: {leftovers}.");
    }
    if kept_for_review > 0 {
        say!("Kept, since their heals wait for `surefoot heals review`: {kept_for_review}.");
    }
    Ok(ExitCode::SUCCESS)
}
