//! `surefoot schedule`: adds, lists, pauses, resumes and removes schedules.

use std::process::ExitCode;

use serde_json::json;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_fleet::jobs::schedules::{self, NewSchedule, Summary};
use surefoot_store::Store;

use super::output::table;
use super::queue::{Flows, time_in};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON, and nothing else, on stdout
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run flows at set times, while `surefoot serve` runs
    Add {
        #[arg(id = "schedule", value_name = "NAME")]
        name: String,
        /// Minute, hour, day, month and weekday, in quotes
        #[arg(long, value_name = "EXPRESSION")]
        cron: String,
        /// The time zone of those times [default: this machine's]
        #[arg(long, value_name = "ZONE")]
        timezone: Option<String>,
        /// Run the latest missed time when a server is back
        #[arg(long)]
        catch_up: bool,
        /// Take the place of a schedule of this name
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        flows: Box<Flows>,
    },
    /// List the schedules, with their last and next runs
    List,
    /// Keep a schedule from firing
    Pause { name: String },
    /// Let it fire again, from its next time on
    Resume { name: String },
    /// Remove a schedule, and keep its runs
    Remove { name: String },
}

pub async fn run(Args { command, json }: Args) -> Result<ExitCode, Failure> {
    let settings = Settings::load()?;
    let store = Store::open(&settings.home, &settings.storage).await?;
    let set_paused = async |name: &str, is_paused| {
        schedules::set_paused(&store, name, is_paused).await?.ok_or_else(|| schedules::unknown(name))
    };
    let shown = match command {
        Command::Add { name, cron, timezone, catch_up, replace, flows } => {
            let new = NewSchedule { name, cron, timezone, catch_up, replace, flows: flows.selection()? };
            let taken = || schedules::taken().with_remedy("Choose another name, or add --replace.");
            let (added, notices) = schedules::add(&store, &settings, new).await?.ok_or_else(taken)?;
            notices.iter().for_each(|notice| warn!("{notice}"));
            vec![added]
        }
        Command::List => {
            let all = schedules::list(&store).await?;
            schedules::without_a_server(&store).await?.filter(|_| !all.is_empty()).iter().for_each(|it| warn!("{it}"));
            all
        }
        Command::Pause { name } => vec![set_paused(&name, true).await?],
        Command::Resume { name } => vec![set_paused(&name, false).await?],
        Command::Remove { name } => {
            store
                .remove_schedule(&name.to_lowercase())
                .await?
                .then_some(())
                .ok_or_else(|| schedules::unknown(&name))?;
            if json {
                say!("{:#}", json!({ "removed": name }))
            } else {
                say!("The schedule {name} is removed.")
            }
            return Ok(ExitCode::SUCCESS);
        }
    };
    if json {
        say!("{:#}", json!({ "schedules": shown }));
    } else {
        table(["SCHEDULE", "CRON", "ZONE", "POOL", "NEXT", "LAST", "RESULT"], shown.into_iter().map(row).collect());
    }
    Ok(ExitCode::SUCCESS)
}

fn row(schedule: Summary) -> [String; 7] {
    let zone = schedules::zone_named(&schedule.timezone).unwrap_or(jiff::tz::TimeZone::UTC);
    let next = if schedule.is_paused { "paused".to_owned() } else { time_in(schedule.next_ms, &zone) };
    let result: Vec<String> =
        schedule.last.iter().map(|(status, count)| format!("{count} {}", status.word())).collect();
    let Summary { name, cron, timezone, flows, last_ms, .. } = schedule;
    [name, cron, timezone, flows.pool, next, time_in(last_ms, &zone), result.join(", ")]
}
