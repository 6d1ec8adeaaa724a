//! Creates API tokens, and checks their credit and model tiers.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use surefoot_base::digest::{hex, random_bytes};
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use surefoot_base::settings::{Settings, parse_label};
use surefoot_models::table;
use surefoot_store::{Store, Token};

/// The reserved name of the server's own token.
pub const OWNER: &str = "owner";
const MAX_CREDIT: f64 = 1_000_000.0;

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// Whose it is
    pub name: String,
    /// The tiers of the models that it may use; all if left out
    #[arg(long = "tier", value_name = "TIERS", value_delimiter = ',')]
    pub tiers: Option<Vec<String>>,
    /// What it may spend on models, in US dollars; no limit if left out
    #[arg(long, value_name = "DOLLARS")]
    pub credit: Option<f64>,
    /// Let it manage schedules, heals and tokens, and run any flow anywhere
    #[arg(long)]
    #[serde(default)]
    pub admin: bool,
}

/// Creates a token and returns it with its secret, which cannot be read again. Returns `None` if the name is taken.
pub async fn add(store: &Store, settings: &Settings, new: NewToken) -> Result<Option<(Token, String)>, Failure> {
    let name = parse_label(&new.name)
        .map_err(|remedy| Failure::usage(format!("The token's name cannot be used: {remedy}.")))?;
    let known: std::collections::BTreeSet<_> =
        table::load(settings)?.into_iter().map(|it| it.tier.to_lowercase()).collect();
    let tiers = new.tiers.map(|tiers| tiers.iter().map(|tier| tier.trim().to_lowercase()).collect::<Vec<_>>());
    if let Some(tier) = tiers.iter().flatten().find(|tier| !known.contains(*tier)) {
        return Err(Failure::usage(format!("No model has the tier \"{tier}\"."))
            .with_remedy(format!("The tiers are: {}.", known.into_iter().collect::<Vec<_>>().join(", "))));
    }
    new.credit.map(|credit| check_amount(credit, 0.0)).transpose()?;
    let (token, secret) = (Token { name, is_admin: new.admin, tiers, credit: new.credit, spent: 0.0 }, new_secret()?);
    Ok((token.name != OWNER && store.add_token(&token, &secret).await?).then_some((token, secret)))
}

/// Adds to a token's credit. A negative amount reduces it.
pub async fn credit(store: &Store, name: &str, dollars: f64) -> Result<Option<Token>, Failure> {
    check_amount(dollars, -MAX_CREDIT)?;
    match store.add_credit(&name.to_lowercase(), dollars).await? {
        Some(Token { credit: None, .. }) => {
            Err(Failure::usage(format!("The token \"{name}\" has no limit to add to."))
                .with_remedy("To give it one, remove it and add it again with a credit."))
        }
        token => Ok(token),
    }
}

/// Returns the owner's token and where it came from: `SUREFOOT_TOKEN`, or else the file `token` in the home folder,
/// which is created on first use.
pub fn owner_token(home: &Path) -> Result<(String, String), Failure> {
    let file = home.join("token");
    let (token, source) = match std::env::var("SUREFOOT_TOKEN").ok().filter(|token| !token.trim().is_empty()) {
        Some(token) => (token, "SUREFOOT_TOKEN".to_owned()),
        None => {
            if !file.exists() {
                files::write_privately(&file, format!("{}\n", new_secret()?).as_bytes())?;
            }
            (files::read_text(&file)?, file.display().to_string())
        }
    };
    let token = token.trim();
    if token.len() < 16 || !token.chars().all(|letter| letter.is_ascii_graphic()) {
        return Err(Failure::usage(format!("{source} is not fit to be a token."))
            .with_remedy("Give at least 16 ASCII characters without spaces, or remove it to have one made."));
    }
    Ok((token.to_owned(), source))
}

pub fn new_secret() -> Result<String, Failure> {
    Ok(format!("sf_{}", hex(&random_bytes()?)))
}

pub fn check_tier(token: &Token, tier: &str) -> Result<(), Failure> {
    if token.allows(tier) {
        return Ok(());
    }
    let tier = if tier.is_empty() { "that has no tier".to_owned() } else { format!("of the tier {tier}") };
    Err(Failure::usage(format!("The token \"{}\" may not use a model {tier}.", token.name))
        .with_remedy(format!("Its tiers are: {}.", token.tiers.clone().unwrap_or_default().join(", "))))
}

pub fn check_credit(token: &Token) -> Result<(), Failure> {
    token.has_credit().then_some(()).ok_or_else(|| {
        Failure::usage(format!("The credit of the token \"{}\" is used up.", token.name))
            .with_remedy(format!("Add some with `surefoot token credit {} DOLLARS`.", token.name))
    })
}

pub fn unknown(name: &str) -> Failure {
    Failure::usage(format!("There is no token \"{name}\".")).with_remedy("`surefoot token list` shows them.")
}

pub fn taken() -> Failure {
    Failure::usage("There is a token of that name already.").with_remedy("Choose another name, or remove that token.")
}

fn check_amount(dollars: f64, least: f64) -> Result<(), Failure> {
    let is_sound = (least..=MAX_CREDIT).contains(&dollars);
    is_sound
        .then_some(())
        .ok_or_else(|| Failure::usage(format!("Give an amount from {least} to {MAX_CREDIT} dollars.")))
}
