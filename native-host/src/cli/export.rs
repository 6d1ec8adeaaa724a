//! `surefoot export`: converts a flow to another format.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use surefoot_base::outcome::Failure;
use surefoot_base::settings::{BrowserFlags, Settings};
use surefoot_formats::export::{self, Engine, To, names_a_folder};

#[derive(clap::Args)]
pub struct Args {
    /// A flow or a recording; for a workflow also a folder
    file: PathBuf,
    /// What to make of it
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: To,
    /// The file to write, or a folder for it [default: stdout]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The browser that a Playwright test runs in
    #[arg(long, ignore_case = true)]
    browser: Option<Engine>,
    /// Replace OUT even if it has other content
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: BrowserFlags,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let out = args.output.as_deref().filter(|out| *out != Path::new("-"));
    let folder =
        out.and_then(|out| if names_a_folder(out) { Some(out) } else { out.parent() }).unwrap_or(Path::new(""));
    let mut settings = Settings::load()?;
    settings.use_browser_options(args.options.options()?);
    let exported = export::export(&args.file, args.to, args.browser, folder, &settings)?;
    match out {
        Some(out) => {
            say!("Exported {} to {}.", args.file.display(), exported.save(out, &args.file, args.force)?.display())
        }
        // Ignore write errors: the reader, such as `head`, may have closed the pipe.
        None => drop(std::io::stdout().write_all(exported.text.as_bytes())),
    }
    exported.notices.iter().for_each(|notice| warn!("{notice}"));
    Ok(ExitCode::SUCCESS)
}
