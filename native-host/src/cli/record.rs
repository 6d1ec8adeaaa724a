//! `surefoot record`: starts a recording, reads commands from the terminal and prints the recorded steps.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use surefoot_base::outcome::Failure;
use surefoot_base::secrets;
use surefoot_base::settings::{BrowserFlags, ScreenChoice, Settings, parse_screen};
use surefoot_core::credentials::names_a_code;
use surefoot_core::flow::{Action, CheckAction, Flow, InputAction, Step};
use surefoot_core::recording::PickKind;
use surefoot_driver::sign_in;
use surefoot_engine::pixel_recorder::CHECK_KEY;
use surefoot_runner::draft;
use surefoot_runner::offers::{Offer, OfferKind, offers};
use surefoot_runner::record::screen::STOP_KEY;
use surefoot_runner::record::{Command, Progress, Session, Start};
use surefoot_runner::report::text;
use surefoot_runner::runs::RunOptions;
use surefoot_runner::suite::parse_variable;
use tokio::sync::mpsc;

use super::address::Address;
use super::signals::interrupted;

const COMMANDS: [(&str, Command); 12] = [
    ("text", Command::Pick(PickKind::Text)),
    ("value", Command::Pick(PickKind::Value)),
    ("checked", Command::Pick(PickKind::Checked)),
    ("visible", Command::Pick(PickKind::Visible)),
    ("absent", Command::Pick(PickKind::Absent)),
    ("count", Command::Pick(PickKind::Count)),
    ("url", Command::CheckUrl),
    ("title", Command::CheckTitle),
    ("store", Command::Pick(PickKind::Store)),
    ("unique", Command::Accept(OfferKind::Unique)),
    ("relative", Command::Accept(OfferKind::Relative)),
    ("stop", Command::Stop),
];
const HELP: &str = "To add a check, type text, value, checked, visible, absent, count, url or title here. To keep a text for later steps, type store.";

#[derive(clap::Args)]
pub struct Args {
    /// The page to start on. Or desktop, rdp://USER@HOST or vnc://HOST:PORT
    #[arg(value_name = "URL", value_parser = Address(parse_screen), required_unless_present = "existing")]
    place: Option<ScreenChoice>,
    /// The flow file to write, such as login.flow.json
    #[arg(short, long, value_name = "FILE", required_unless_present = "existing")]
    output: Option<PathBuf>,
    /// Replay this flow, and add what you then do to it
    #[arg(long = "continue", value_name = "FLOW", conflicts_with_all = ["place", "output", "force"])]
    existing: Option<PathBuf>,
    /// Replay only up to this step, given by its number or its id, and insert after it
    #[arg(long, value_name = "STEP", requires = "existing")]
    after: Option<String>,
    /// Replay it against this address instead of the one in the flow
    #[arg(long, value_name = "URL", requires = "existing")]
    base_url: Option<String>,
    /// Give a variable this value for the replay
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = parse_variable, requires = "existing")]
    variables: Vec<(String, String)>,
    /// On a desktop, start this program of the settings now and in each run
    #[arg(long, value_name = "NAME", conflicts_with = "existing")]
    program: Option<String>,
    /// Make the name of each new record unique, without asking
    #[arg(long)]
    unique: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Begin signed in, with the cookies and storage in this file
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// At the end, save the cookies and storage to this file
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
    /// Use this browser: chrome, edge, firefox, or a path
    #[arg(long, value_name = "NAME")]
    browser: Option<String>,
    #[command(flatten)]
    access: BrowserFlags,
}

pub async fn run(args: Args) -> Result<ExitCode, Failure> {
    let mut settings = Settings::load()?;
    let browser_options = args.access.options()?;
    settings.choose_browsers(args.browser.as_slice());
    // A new flow begins at its own address, whatever base URL the settings have.
    settings.base_url.take_if(|_| args.existing.is_none());
    RunOptions { base_url: args.base_url, ..RunOptions::default() }.apply(&mut settings)?;
    settings.use_browser_options(browser_options.clone());
    let file = args.existing.as_ref().or(args.output.as_ref()).cloned().unwrap_or_default();
    let out = file.display();
    if args.existing.is_none() && (file.is_dir() || (file.exists() && !args.force)) {
        return Err(Failure::usage(format!("{out} exists already."))
            .with_remedy("Name another file with -o, add to this one with --continue, or replace it with --force."));
    }
    if args.state.iter().chain(&args.save_state).any(|state| surefoot_base::files::is_same_file(state, &file)) {
        return Err(
            Failure::usage(format!("{out} is named for the sign-in too.")).with_remedy("Name another file with -o.")
        );
    }
    if args.program.is_some() && matches!(args.place, Some(ScreenChoice::Page(_))) {
        return Err(Failure::usage("--program is for a desktop.").with_remedy("Leave it out, or record `desktop`."));
    }
    let session = Session {
        start: args.place.map_or_else(|| start_after(&file, args.after.as_deref()), |place| Ok(Start::At(place)))?,
        variables: args.variables,
        program: args.program,
        browser_options,
        out: &file,
        settings: &settings,
        sign_in: args.state.as_deref().map(sign_in::load).transpose()?,
        sign_in_file: args.save_state.as_deref().map(sign_in::check_place).transpose()?,
        is_at_a_terminal: std::io::stdin().is_terminal(),
        accepts: if args.unique { &[OfferKind::Unique] } else { &[] },
    };
    let (printed, is_a_page, offered) = (Cell::new(None), session.screen().is_none(), RefCell::new(Vec::new()));
    // A new flow's first step cannot change any more.
    let settled = usize::from(is_a_page && args.existing.is_none());
    let is_absence = |step: &Step| matches!(step.action, Action::Check(CheckAction::AssertHidden { .. }));
    let printed_absence = Cell::new(None);
    let print = |flow: &Flow, Range { start, end: until }: Range<usize>| {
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
            start
        });
        for (index, step) in flow.steps.iter().enumerate().take(until).skip(from) {
            say!("{:>5}. {}", index + 1, step.describe());
            if is_absence(step) {
                printed_absence.set(Some(index));
            }
        }
        printed.set(Some(from.max(until)));
    };
    let (warned, has_accepted) = (RefCell::new(BTreeSet::new()), Cell::new(false));
    let warn_of_look_alikes = |flow: &Flow, new: Range<usize>| {
        for (number, step) in (new.start + 1..).zip(&flow.steps[new]) {
            let trouble = step
                .action
                .target()
                .filter(|_| warned.borrow_mut().insert(step.id.clone()))
                .and_then(draft::trouble_with);
            trouble.into_iter().for_each(|trouble| warn!("warning: step {number}, {}: {trouble}", step.describe()));
        }
    };
    let report = |progress: Progress| match progress {
        Progress::Replayed(step) => say!("{}", text::step_lines(step)),
        Progress::Flow(flow, new) => {
            // The last two steps can still merge, as two clicks do into a double click, so they are printed late.
            let is_final = flow.steps[new.clone()].last().is_some_and(|last| last.action.is_check());
            print(flow, new.start..if is_final { new.end } else { new.end.saturating_sub(2).max(settled) });
            warn_of_look_alikes(flow, new);
        }
        Progress::Offered(offer) => {
            offered.borrow_mut().push(offer.clone());
            let word = if offer.kind == OfferKind::Unique { "unique" } else { "relative" };
            say!("{} Type {word} here to make it {}.", trouble(offer), offer.instead)
        }
        Progress::Accepted(offer) => {
            has_accepted.set(true);
            say!("\"{}\" is now {}.", offer.text, offer.instead)
        }
        Progress::Picking => say!("Click the element in the page, or press Escape there."),
        Progress::Lost(why) => warn!("warning: {why}"),
        Progress::Unsaved(flow) => {
            say!("{out} lacks the last steps. This is the whole flow, to copy:\n{}", serde_json::json!(flow))
        }
        Progress::Saved(flow, new) => {
            print(flow, new);
            say!("Saved {out}. Replay it with: surefoot run {out}");
            say_what_it_needs(flow, &file);
            flow.secret_names()
                .into_iter()
                .filter(|name| names_a_code(name))
                .for_each(|name| secrets::note_recorded(name, &settings.home));
        }
        Progress::Waiting(time) => {
            say!("Recording begins in {} seconds. Bring the application to the front.", time.as_secs())
        }
    };
    let (commands, later_lines) = listen();
    session.record(commands, report).await?;
    if args.unique && !has_accepted.get() {
        say!("No text was seen to name a new record, so none was made unique. If one does, add ${{$number}} to it.");
    }
    if std::io::stdin().is_terminal() {
        ask_about(&offered.into_inner(), &file, later_lines).await?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Opens a flow that is to be changed. Another tool's file would be overwritten with a flow, so it is refused.
pub(super) fn open_flow(file: &Path) -> Result<Flow, Failure> {
    let flow = surefoot_formats::load(file);
    if flow.is_err() && !file.is_file() || Flow::parse(&surefoot_base::files::read_text(file)?).is_ok() {
        return flow;
    }
    flow.and(Err(Failure::usage(format!("{} is another tool's file.", file.display()))
        .with_remedy("Convert it into a flow first, with `surefoot import`.")))
}

fn start_after(file: &Path, step: Option<&str>) -> Result<Start, Failure> {
    let flow = open_flow(file)?;
    let by_id = |id: &str| flow.steps.iter().position(|step| step.id == id).map(|index| index + 1);
    let count = step.map_or(Some(flow.steps.len()), |step| by_id(step).or(step.parse().ok()));
    let count = count.filter(|count| *count <= flow.steps.len()).ok_or_else(|| {
        Failure::usage(format!("{} has no step {}.", file.display(), step.unwrap_or_default()))
            .with_remedy(format!("Give --after a number from 1 to {}, or a step's id.", flow.steps.len()))
    })?;
    Ok(Start::After(Box::new(flow), count))
}

fn trouble(Offer { kind, text, .. }: &Offer) -> String {
    match kind {
        OfferKind::Unique => format!("\"{text}\" names a new record, which a second run would find there already."),
        OfferKind::Relative => format!("{text} is the same day in every run."),
    }
}

/// Asks about the offers that were made while the user was in the browser, and that are still open.
async fn ask_about(offered: &[Offer], file: &Path, mut lines: mpsc::UnboundedReceiver<String>) -> Result<(), Failure> {
    for offer in offers(&surefoot_formats::load(file)?).iter().filter(|offer| offered.contains(offer)) {
        say!("{} Make it {}? [yes/no]", trouble(offer), offer.instead);
        let answer = tokio::select! {
            line = lines.recv() => line,
            () = interrupted() => None,
        };
        match answer.map(|line| line.trim().to_lowercase()).as_deref() {
            Some("y" | "yes") => surefoot_formats::update(file, |flow| {
                offer.apply(flow);
                Ok(())
            })?,
            Some(_) => {}
            None => break,
        }
    }
    Ok(())
}

/// Returns a channel of the commands typed in the terminal, and one of the lines that are typed once nobody takes
/// commands any more. Ctrl+C arrives as `Command::Stop`.
fn listen() -> (mpsc::UnboundedReceiver<Command>, mpsc::UnboundedReceiver<String>) {
    let ((typed, commands), (typed_later, later_lines)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let (signalled, stop) = (typed.clone(), interrupted());
    tokio::spawn(async move {
        stop.await;
        signalled.send(Command::Stop)
    });
    // Reading stdin cannot be cancelled, so it runs on a detached thread.
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok).filter(|line| !line.trim().is_empty()) {
            match COMMANDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(line.trim())) {
                _ if typed.is_closed() => drop(typed_later.send(line)),
                Some((_, command)) => drop(typed.send(*command)),
                None => say!("{HELP}"),
            }
        }
    });
    (commands, later_lines)
}

fn say_what_it_needs(flow: &Flow, out: &Path) {
    for name in flow.secret_names() {
        let verb = if flow.browser_options.secrets().any(|it| it == name) { "sends" } else { "types" };
        let (what, how) = if names_a_code(name) {
            ("code", ", or its authenticator's otpauth:// address,")
        } else {
            ("password", "")
        };
        say!("It {verb} a {what} that was not saved. Supply it{how} in {}.", secrets::variable(name));
    }
    if flow.browser_options.permissions.iter().any(|it| it == "geolocation")
        && flow.browser_options.geolocation.is_none()
    {
        say!("The page may ask for your position, which was not saved. Give one with --geolocation.");
    }
    for step in &flow.steps {
        let Action::Input(InputAction::Upload { files, .. }) = &step.action else { continue };
        for file in files.iter().map(|file| out.with_file_name(file)).filter(|file| !file.exists()) {
            say!("It uploads a file that could not be kept. Copy that to {}.", file.display());
        }
    }
}
