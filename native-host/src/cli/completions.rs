//! `surefoot completions`: prints a shell completion script.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut all: clap::Command) -> ExitCode {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut all, "surefoot", &mut script);
    say!("{}", String::from_utf8_lossy(&script));
    ExitCode::SUCCESS
}
