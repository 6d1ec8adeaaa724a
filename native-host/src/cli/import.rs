//! `surefoot import`.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::formats;
use crate::outcome::Failure;

#[derive(clap::Args)]
pub struct Args {
    /// A JSON export from Chrome DevTools' Recorder panel
    file: PathBuf,
    /// The flow file to write [default: NAME.flow.json beside FILE]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace OUT even if it has other content
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let out = args.output.unwrap_or_else(|| formats::flow_path(&args.file));
    let flow = formats::import(&args.file, &out, args.force)?;
    let count = flow.steps.len();
    say!("Imported \"{}\" to {} ({count} step{}).", flow.name, out.display(), if count == 1 { "" } else { "s" });
    for (index, step) in flow.steps.iter().enumerate() {
        if let Some(note) = &step.note {
            say!("  Step {}: {note}", index + 1);
        }
    }
    for name in flow.secret_names() {
        say!("A password is kept out of the flow as the secret {name}. Set SUREFOOT_SECRET_{name} before you run it.");
    }
    say!("To make it self-healing, run: surefoot learn {}", out.display());
    Ok(ExitCode::SUCCESS)
}
