//! Stores API tokens and their budgets. A token's secret is stored only as a digest.

use schemars::JsonSchema;
use serde::Serialize;
use surefoot_base::digest::sha256;
use surefoot_base::outcome::Failure;

use crate::Store;
use crate::sql::{Row, json, millionths, sql};

const TOKENS: &str = "SELECT name, is_admin, tiers, credit, spent FROM tokens";

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub name: String,
    pub is_admin: bool,
    /// The tiers of the models that it may use. Null for all.
    pub tiers: Option<Vec<String>>,
    /// What it has left, in US dollars. Null for no limit.
    pub credit: Option<f64>,
    pub spent: f64,
}

impl Token {
    pub fn allows(&self, tier: &str) -> bool {
        self.tiers.as_ref().is_none_or(|tiers| tiers.iter().any(|allowed| allowed.eq_ignore_ascii_case(tier)))
    }

    pub fn has_credit(&self) -> bool {
        self.credit.is_none_or(|credit| credit > 0.0)
    }
}

impl Store {
    /// Adds a token. Returns false if the name is taken.
    pub async fn add_token(&self, token: &Token, secret: &str) -> Result<bool, Failure> {
        let insert = sql!(
            "INSERT INTO tokens (name, digest, is_admin, tiers, credit, spent, created_ms)
             VALUES (?, ?, ?, ?, ?, 0, NOW_MS) ON CONFLICT (name) DO NOTHING",
            token.name,
            sha256(secret.as_bytes()),
            token.is_admin,
            json(&token.tiers),
            token.credit.map(millionths)
        );
        Ok(self.db.execute(insert).await? == 1)
    }

    pub async fn tokens(&self) -> Result<Vec<Token>, Failure> {
        self.db.all(sql!(format!("{TOKENS} ORDER BY name")), token).await
    }

    pub async fn token(&self, name: &str) -> Result<Option<Token>, Failure> {
        self.db.first(sql!(format!("{TOKENS} WHERE name = ?"), name), token).await
    }

    pub async fn token_with(&self, secret: &str) -> Result<Option<Token>, Failure> {
        self.db.first(sql!(format!("{TOKENS} WHERE digest = ?"), sha256(secret.as_bytes())), token).await
    }

    pub async fn add_credit(&self, name: &str, dollars: f64) -> Result<Option<Token>, Failure> {
        let text = "UPDATE tokens SET credit = credit + ? WHERE name = ?";
        self.db.execute(sql!(text, millionths(dollars), name)).await?;
        self.token(name).await
    }

    pub async fn remove_token(&self, name: &str) -> Result<bool, Failure> {
        Ok(self.db.execute(sql!("DELETE FROM tokens WHERE name = ?", name)).await? == 1)
    }
}

fn token(row: &Row) -> Result<Token, Failure> {
    Ok(Token {
        name: row.get("name")?,
        is_admin: row.flag("is_admin"),
        tiers: row.json("tiers")?,
        credit: row.dollars("credit"),
        spent: row.dollars("spent").unwrap_or_default(),
    })
}
