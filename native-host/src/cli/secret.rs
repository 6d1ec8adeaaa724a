//! `surefoot secret`: stores and removes secrets in the system's keyring.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use surefoot_base::outcome::Failure;
use surefoot_base::secrets::{self, keyring};
use surefoot_core::flow::is_secret_name;

const MAX_BYTES: usize = 16 * 1024;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Store a secret, typed at a hidden prompt or piped in
    Set {
        /// The name that flows use, as in {"secret": "PASSWORD"}
        #[arg(value_parser = name)]
        name: String,
        /// Taken only to be refused without being repeated.
        #[arg(hide = true, allow_hyphen_values = true)]
        value: Vec<String>,
    },
    /// Delete a stored secret
    Remove {
        #[arg(value_parser = name)]
        name: String,
    },
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    match args.command {
        Command::Set { name, value } if !value.is_empty() => {
            return Err(Failure::usage("A secret is not taken from the command line, which other users can see.")
                .with_remedy(format!("Run `surefoot secret set {name}` and type it, or pipe it in.")));
        }
        Command::Set { name, .. } => {
            // Check the keyring first, so that the user does not type a password that cannot be stored.
            keyring::reach()?;
            keyring::set(&name, read_value(&name)?)?;
            say!("{name} is stored in the {}.", keyring::NAME);
            if secrets::from_environment(&name).is_some() {
                warn!("warning: {} is set, and is used instead.", secrets::variable(&name));
            }
        }
        Command::Remove { name } if keyring::remove(&name)? => say!("{name} is removed."),
        Command::Remove { name } => say!("The keyring holds no secret named {name}."),
    }
    Ok(ExitCode::SUCCESS)
}

fn name(text: &str) -> Result<String, &'static str> {
    is_secret_name(text).then(|| text.to_uppercase()).ok_or("name a secret with letters, digits and _ only")
}

fn read_value(name: &str) -> Result<String, Failure> {
    let read = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("Value of {name} (hidden): "))
    } else {
        piped()
    };
    let problem = match read {
        Err(error) => format!("cannot be read: {error}"),
        Ok(value) if value.is_empty() => "is empty".to_owned(),
        Ok(value) if value.len() > MAX_BYTES => format!("is longer than {MAX_BYTES} bytes"),
        Ok(value) => return Ok(value),
    };
    Err(Failure::usage(format!("The value of {name} {problem}."))
        .with_remedy("Nothing was stored. Type it at the prompt, or pipe it in as UTF-8 text."))
}

/// Reads the secret from stdin, without the one trailing line break that `echo` adds.
fn piped() -> io::Result<String> {
    let text = io::read_to_string(io::stdin().take(MAX_BYTES as u64 + 3))?;
    Ok(text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(&text).to_owned())
}
