//! `surefoot record`: starts a recording, reads commands from the terminal and prints the recorded steps.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use surefoot_base::outcome::Failure;
use surefoot_base::secrets;
use surefoot_base::settings::{ScreenChoice, Settings, parse_screen};
use surefoot_core::flow::{Action, CheckAction, Flow, InputAction, Step};
use surefoot_core::recording::PickKind;
use surefoot_driver::sign_in;
use surefoot_engine::pixel_recorder::CHECK_KEY;
use surefoot_runner::draft;
use surefoot_runner::record::screen::STOP_KEY;
use surefoot_runner::record::{Command, Progress, Session};
use tokio::sync::mpsc;

use super::signals::interrupted;

const COMMANDS: [(&str, Command); 10] = [
    ("text", Command::Pick(PickKind::Text)),
    ("value", Command::Pick(PickKind::Value)),
    ("checked", Command::Pick(PickKind::Checked)),
    ("visible", Command::Pick(PickKind::Visible)),
    ("absent", Command::Pick(PickKind::Absent)),
    ("count", Command::Pick(PickKind::Count)),
    ("url", Command::CheckUrl),
    ("title", Command::CheckTitle),
    ("store", Command::Pick(PickKind::Store)),
    ("stop", Command::Stop),
];
const HELP: &str = "To add a check, type text, value, checked, visible, absent, count, url or title here. To keep a text for later steps, type store.";

#[derive(clap::Args)]
pub struct Args {
    /// The page to start on. Or desktop, or vnc://HOST:PORT
    #[arg(value_name = "URL", value_parser = parse_screen)]
    place: ScreenChoice,
    /// The flow file to write, such as login.flow.json
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Begin signed in, with the cookies and storage in this file
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// At the end, save the cookies and storage to this file
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
}

pub async fn run(args: Args) -> Result<ExitCode, Failure> {
    let settings = Settings::load()?;
    let out = args.output.display();
    if args.output.is_dir() || (args.output.exists() && !args.force) {
        return Err(Failure::usage(format!("{out} exists already."))
            .with_remedy("Name another file with -o, or replace a file with --force."));
    }
    if args.state.iter().chain(&args.save_state).any(|state| surefoot_base::files::is_same_file(state, &args.output)) {
        return Err(
            Failure::usage(format!("{out} is named for the sign-in too.")).with_remedy("Name another file with -o.")
        );
    }
    let session = Session {
        place: &args.place,
        out: &args.output,
        settings: &settings,
        sign_in: args.state.as_deref().map(sign_in::load).transpose()?,
        sign_in_file: args.save_state.as_deref().map(sign_in::check_place).transpose()?,
        is_at_a_terminal: std::io::stdin().is_terminal(),
    };
    let (printed, is_a_page) = (Cell::new(None), matches!(args.place, ScreenChoice::Page(_)));
    let is_absence = |step: &Step| matches!(step.action, Action::Check(CheckAction::AssertHidden { .. }));
    let printed_absence = Cell::new(None);
    let print = |flow: &Flow, until: usize| {
        // An absence check is moved after the steps that remove its element. That renumbers the steps, so print again
        // from where the check was.
        let replaced = printed_absence.get().filter(|at| flow.steps.get(*at).is_some_and(|step| !is_absence(step)));
        if replaced.is_some() {
            printed.set(printed_absence.take());
        }
        let from = printed.get().unwrap_or_else(|| {
            match is_a_page {
                false => say!("Recording to {out}. Press {STOP_KEY} to finish.\nTo add a check, point at something and press {CHECK_KEY}."),
                true => say!("Recording to {out}. Close the window or press Ctrl+C to finish.\n{HELP}"),
            }
            0
        });
        for (index, step) in flow.steps.iter().enumerate().take(until).skip(from) {
            say!("{:>5}. {}", index + 1, step.describe());
            if is_absence(step) {
                printed_absence.set(Some(index));
            }
        }
        printed.set(Some(from.max(until)));
    };
    let warned = RefCell::new(BTreeSet::new());
    let warn_of_look_alikes = |flow: &Flow| {
        for (number, step) in (1..).zip(&flow.steps) {
            let trouble = step
                .action
                .target()
                .filter(|_| warned.borrow_mut().insert(step.id.clone()))
                .and_then(draft::trouble_with);
            trouble.into_iter().for_each(|trouble| warn!("warning: step {number}, {}: {trouble}", step.describe()));
        }
    };
    let report = |progress: Progress| match progress {
        Progress::Flow(flow) if flow.steps.last().is_some_and(|last| last.action.is_check()) => {
            print(flow, flow.steps.len())
        }
        // The last two steps can still merge, as two clicks do into a double click, so they are printed late.
        Progress::Flow(flow) => print(flow, flow.steps.len().saturating_sub(2).max(usize::from(is_a_page))),
        Progress::Picking => say!("Click the element in the page, or press Escape there."),
        Progress::Lost(why) => warn!("warning: {why}"),
        Progress::Unsaved(flow) => {
            say!("{out} lacks the last steps. This is the whole flow, to copy:\n{}", serde_json::json!(flow))
        }
        Progress::Saved(flow) => {
            print(flow, flow.steps.len());
            say!("Saved {out}. Replay it with: surefoot run {out}");
            say_what_it_needs(flow, &args.output);
        }
        Progress::Waiting(time) => {
            say!("Recording begins in {} seconds. Bring the application to the front.", time.as_secs())
        }
    };
    let on_progress = |progress: Progress| {
        let flow = if let Progress::Flow(flow) = &progress { Some(*flow) } else { None };
        report(progress);
        flow.into_iter().for_each(warn_of_look_alikes);
    };
    session.record(listen(), on_progress).await.map(|()| ExitCode::SUCCESS)
}

/// Returns a channel of the commands typed in the terminal. Ctrl+C arrives as `Command::Stop`.
fn listen() -> mpsc::UnboundedReceiver<Command> {
    let (typed, commands) = mpsc::unbounded_channel();
    let (signalled, stop) = (typed.clone(), interrupted());
    tokio::spawn(async move {
        stop.await;
        signalled.send(Command::Stop)
    });
    // Reading stdin cannot be cancelled, so it runs on a detached thread.
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok).filter(|line| !line.trim().is_empty()) {
            match COMMANDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(line.trim())) {
                Some((_, command)) => drop(typed.send(*command)),
                None => say!("{HELP}"),
            }
        }
    });
    commands
}

fn say_what_it_needs(flow: &Flow, out: &Path) {
    for name in flow.secret_names() {
        say!("It types a password that was not saved. Supply it in {}.", secrets::variable(name));
    }
    for step in &flow.steps {
        let Action::Input(InputAction::Upload { files, .. }) = &step.action else { continue };
        for file in files.iter().map(|file| out.with_file_name(file)).filter(|file| !file.exists()) {
            say!("It uploads a file that could not be kept. Copy that to {}.", file.display());
        }
    }
}
