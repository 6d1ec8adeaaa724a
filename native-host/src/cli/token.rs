//! `surefoot token`: manages API tokens and their credit.

use std::process::ExitCode;

use serde_json::json;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::Settings;
use surefoot_fleet::jobs::tokens::{self, NewToken};
use surefoot_store::{Store, Token};

use super::output::table;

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
    /// Make a token, and print it this once
    Add(NewToken),
    /// List the tokens, with their budgets
    List,
    /// Add to a token's credit, or with a negative amount take from it
    Credit {
        name: String,
        #[arg(allow_negative_numbers = true)]
        dollars: f64,
    },
    /// Remove a token. Its jobs can then ask no model
    Remove { name: String },
}

pub async fn run(Args { command, json }: Args) -> Result<ExitCode, Failure> {
    let settings = Settings::load()?;
    let store = Store::open(&settings.home, &settings.storage).await?;
    let shown = match command {
        Command::Add(new) => {
            let (token, secret) = tokens::add(&store, &settings, new).await?.ok_or_else(tokens::taken)?;
            warn!("This is the token \"{}\". It cannot be shown again.", token.name);
            if json {
                say!("{:#}", json!({ "name": token.name, "token": secret }))
            } else {
                say!("{secret}")
            }
            return Ok(ExitCode::SUCCESS);
        }
        Command::List => store.tokens().await?,
        Command::Credit { name, dollars } => {
            vec![tokens::credit(&store, &name, dollars).await?.ok_or_else(|| tokens::unknown(&name))?]
        }
        Command::Remove { name } => {
            store.remove_token(&name.to_lowercase()).await?.then_some(()).ok_or_else(|| tokens::unknown(&name))?;
            if json {
                say!("{:#}", json!({ "removed": name }))
            } else {
                say!("The token {name} is removed.")
            }
            return Ok(ExitCode::SUCCESS);
        }
    };
    if json {
        say!("{:#}", json!({ "tokens": shown }));
    } else {
        table(["TOKEN", "ROLE", "TIERS", "CREDIT", "SPENT"], shown.into_iter().map(row).collect());
    }
    Ok(ExitCode::SUCCESS)
}

fn row(Token { name, is_admin, tiers, credit, spent }: Token) -> [String; 5] {
    let tiers = tiers.map_or_else(|| "all".to_owned(), |tiers| tiers.join(","));
    let credit = credit.map_or_else(|| "no limit".to_owned(), |credit| format!("${credit:.4}"));
    [name, if is_admin { "admin" } else { "member" }.to_owned(), tiers, credit, format!("${spent:.4}")]
}
