//! `surefoot import`: converts another tool's recording, or a portable file, into flows.

use std::path::PathBuf;
use std::process::ExitCode;

use surefoot_base::outcome::Failure;
use surefoot_base::secrets;
use surefoot_base::settings::Settings;
use surefoot_formats::{Destination, Imported};

#[derive(clap::Args)]
pub struct Args {
    /// A file of DevTools Recorder, Selenium IDE (.side or HTML), Katalon Recorder or UI.Vision, or a portable file
    file: PathBuf,
    /// The flow file to write, or the folder for a project with several tests [default: beside FILE]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace files even if they have other content
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let root = Settings::load()?.root;
    let to = Destination { out: args.output.as_deref(), root: Some(&root), force: args.force };
    let imported = surefoot_formats::import(&args.file, &to)?;
    let Imported { place, flows, files, notices, secrets } = &imported;
    for (file, flow) in flows {
        let count = flow.steps.len();
        say!("Imported \"{}\" to {} ({count} step{}).", flow.name, file.display(), if count == 1 { "" } else { "s" });
        flow.skip.iter().for_each(|why| say!("  It is passed over when its folder is run. {why}"));
    }
    files.iter().for_each(|(file, _)| say!("  With {}", file.display()));
    notices.iter().for_each(|notice| say!("{notice}"));
    for name in secrets.keys() {
        say!("A password is kept out as the secret {name}. Set {} before a run.", secrets::variable(name));
    }
    if imported.can_be_learnt() {
        say!("To make it self-healing, run: surefoot learn {}", place.display());
    }
    Ok(ExitCode::SUCCESS)
}
