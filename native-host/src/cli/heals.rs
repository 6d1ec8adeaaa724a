//! `surefoot heals`: lists, reviews, accepts, rejects and forgets heals.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use surefoot_base::outcome::{Failure, Rung, describe_proof};
use surefoot_base::settings::{self, Settings};
use surefoot_runner::heal_file::{self, Imported};
use surefoot_runner::review::{self, HealSummary};
use surefoot_store::{Store, StoredHeal, file_key};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the pending heals, one to a line
    List {
        /// Heal ids, flows, folders, or files from `run --heals` [default: all]
        #[arg(value_name = "WHICH")]
        which: Vec<String>,
        /// List the rejected ones instead
        #[arg(long)]
        rejected: bool,
        /// Print them in full as JSON, and nothing else, on stdout
        #[arg(long)]
        json: bool,
    },
    /// Show each pending heal in full and, in a terminal, ask what to do with it
    Review {
        /// Heal ids, flows, folders, or files from `run --heals` [default: all]
        #[arg(value_name = "WHICH")]
        which: Vec<String>,
    },
    /// Write heals into their flows
    Accept(Chosen),
    /// Never heal these steps to these controls again
    Reject(Chosen),
    /// Drop pending heals, or take rejections back
    Forget(Chosen),
}

#[derive(clap::Args)]
struct Chosen {
    /// Heal ids, or flows, folders or files from `run --heals` for all of their heals
    #[arg(value_name = "WHICH", required_unless_present = "all")]
    which: Vec<String>,
    /// The heals of every flow in this project
    #[arg(long, conflicts_with = "which")]
    all: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Decision {
    Accept,
    Reject,
    Forget,
}

pub async fn run(mut args: Args) -> Result<ExitCode, Failure> {
    let settings = Settings::load()?;
    let store = Store::open(&settings.home, &settings.storage).await?;
    let project = [settings.root.clone(), settings.flows.clone()];
    review::follow_moves(&store, &project).await?;
    let which = match &mut args.command {
        Command::List { which, .. } | Command::Review { which } => which,
        Command::Accept(chosen) | Command::Reject(chosen) | Command::Forget(chosen) => &mut chosen.which,
    };
    if !import_files(&store, which, &settings.root).await? {
        say!(
            "{}",
            if matches!(args.command, Command::List { json: true, .. }) {
                r#"{ "heals": [] }"#
            } else {
                "There are none."
            }
        );
        return Ok(ExitCode::SUCCESS);
    }
    let (chosen, decision) = match args.command {
        Command::List { which, rejected, json } => {
            return list(&store, &choose(&store, &which, &[rejected]).await?, json);
        }
        Command::Review { which } => return ask(&store, &choose(&store, &which, &[false]).await?).await,
        Command::Accept(chosen) => (chosen, Decision::Accept),
        Command::Reject(chosen) => (chosen, Decision::Reject),
        Command::Forget(chosen) => (chosen, Decision::Forget),
    };
    let states: &[bool] = if decision == Decision::Forget { &[false, true] } else { &[false] };
    let mut heals = choose(&store, &chosen.which, states).await?;
    let is_elsewhere = |heal: &mut StoredHeal| chosen.all && !is_in_project(&heal.key.file, &settings);
    match heals.extract_if(.., is_elsewhere).count() {
        0 => {}
        others => warn!("Heals outside {} were left as they are: {others}.", settings.root.display()),
    }
    if heals.is_empty() {
        say!("There are no heals to decide on.");
    }
    for heal in &heals {
        decide(&store, heal, decision).await?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Makes the heals of each file that `run --heals` wrote pending here, and puts their ids in the file's place. Returns
/// false if that leaves nothing, which would stand for all heals.
async fn import_files(store: &Store, which: &mut Vec<String>, root: &Path) -> Result<bool, Failure> {
    let files: Vec<String> = which.extract_if(.., |word| heal_file::is_one(Path::new(word))).collect();
    for file in &files {
        let Imported { ids, notices } = heal_file::import(store, Path::new(file), root).await?;
        notices.iter().for_each(|notice| warn!("{notice}"));
        which.extend(ids);
    }
    Ok(files.is_empty() || !which.is_empty())
}

/// Returns whether `file` belongs to the current project. A subfolder with its own settings file is another project.
fn is_in_project(file: &Path, settings: &Settings) -> bool {
    let own = [&settings.root, &settings.flows].map(|folder| PathBuf::from(file_key(folder)));
    let is_own = |folder: &Path| own.iter().any(|it| it == folder);
    file.ancestors().find(|folder| is_own(folder) || folder.join(settings::FILE_NAME).is_file()).is_some_and(is_own)
}

/// Returns the heals that `which` selects by id, flow or folder. `states` lists the `is_rejected` values to include:
/// `[false]` means pending heals only.
async fn choose(store: &Store, which: &[String], states: &[bool]) -> Result<Vec<StoredHeal>, Failure> {
    let (paths, ids): (Vec<&String>, Vec<&String>) = which.iter().partition(|word| Path::new(word).exists());
    let paths: Vec<PathBuf> = paths.into_iter().map(PathBuf::from).collect();
    let (mut all, mut chosen) = (Vec::new(), Vec::new());
    for rejected in states {
        all.extend(review::list(store, &[], *rejected).await?);
        if which.is_empty() || !paths.is_empty() {
            chosen.extend(review::list(store, &paths, *rejected).await?);
        }
    }
    for id in ids {
        let heal = all.iter().find(|heal| heal.id.eq_ignore_ascii_case(id)).ok_or_else(|| review::unknown(id))?;
        if chosen.iter().all(|known| known.id != heal.id) {
            chosen.push(heal.clone());
        }
    }
    if let Err(failure) = review::fetch_pictures(store, &chosen).await {
        warn!("warning: {}", failure.message);
    }
    Ok(chosen)
}

fn list(store: &Store, heals: &[StoredHeal], json: bool) -> Result<ExitCode, Failure> {
    let summaries: Vec<HealSummary> = heals.iter().map(|heal| HealSummary::of(heal, store)).collect();
    if json {
        say!("{:#}", serde_json::json!({ "heals": summaries }));
        return Ok(ExitCode::SUCCESS);
    }
    if heals.is_empty() {
        say!("There are none.");
    }
    for flow in summaries.chunk_by(|a, b| a.file == b.file) {
        say!("{}", flow[0].file);
        for HealSummary { id, old, new, rung, confidence, successes, proof, .. } in flow {
            let how = match rung {
                Rung::Baseline => new.selector.clone(),
                Rung::Outcome => "another outcome".to_owned(),
                _ => {
                    let proven = if proof.is_some() { "proven" } else { "not proven" };
                    format!("by {}, {:.0}%, {proven}, worked {successes}×", rung.made_by(), confidence * 100.0)
                }
            };
            say!("  {id}  {} -> {} ({how})", old.description, new.description);
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn ask(store: &Store, heals: &[StoredHeal]) -> Result<ExitCode, Failure> {
    if heals.is_empty() {
        say!("There are no heals to review.");
    }
    for (number, heal) in (1..).zip(heals) {
        say!("\nHeal {number} of {}: {}", heals.len(), in_full(&HealSummary::of(heal, store)));
        if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
            let question = if heal.key.slot.is_a_target() { "the same control" } else { "as it should be" };
            say!("  If it is {question}: surefoot heals accept {0}\n  If not: surefoot heals reject {0}", heal.id);
            continue;
        }
        loop {
            say!("Accept, reject, skip or quit? [a/r/s/q]");
            let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_else(|| "q".to_owned());
            match answer.trim().to_lowercase().as_str() {
                "a" | "accept" => break decide(store, heal, Decision::Accept).await?,
                "r" | "reject" => break decide(store, heal, Decision::Reject).await?,
                "s" | "skip" => break,
                "q" | "quit" => return Ok(ExitCode::SUCCESS),
                _ => {}
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn decide(store: &Store, heal: &StoredHeal, decision: Decision) -> Result<(), Failure> {
    let HealSummary { id, file, new, .. } = HealSummary::of(heal, store);
    match decision {
        Decision::Accept => {
            review::accept(store, heal).await.map(|()| say!("Accepted {id}: {file} now has {}.", new.description))
        }
        Decision::Reject => {
            store.reject_heal(&id).await.map(|()| say!("Rejected {id}: it will not be proposed again."))
        }
        Decision::Forget => store.forget_heal(&id).await.map(|()| say!("Forgot {id}.")),
    }
}

fn in_full(heal: &HealSummary) -> String {
    let mut lines = vec![heal.id.to_owned(), format!("{}, step {}: {}", heal.file, heal.step, heal.title)];
    let is_a_baseline = heal.rung == Rung::Baseline;
    for (sign, side) in [('-', &heal.old), ('+', &heal.new)] {
        lines.push(format!("{sign} {}", side.description));
        if !side.selector.is_empty() {
            lines.push(format!("{sign}   {}: {}", if is_a_baseline { "file" } else { "selector" }, side.selector));
        }
        lines.push(format!("{sign}   picture: {}", side.picture.as_deref().unwrap_or("none was kept")));
    }
    let (means, percent) = (heal.rung.made_by(), heal.confidence * 100.0);
    if !is_a_baseline && heal.rung != Rung::Outcome {
        lines.push(format!("by {means}, with {percent:.0}% confidence; it has worked {}×", heal.successes));
        lines.push(describe_proof(heal.proof.as_deref()));
    }
    lines.extend(heal.usage.iter().map(ToString::to_string));
    lines.extend(heal.reasons.iter().map(|reason| format!("because: {reason}")));
    lines
        .extend(heal.changes.iter().map(|it| format!("{}: \"{}\" -> \"{}\"", it.field.to_lowercase(), it.old, it.new)));
    lines.extend(heal.report.iter().map(|report| format!("Both pictures, side by side: {report}")));
    lines.join("\n  ")
}
