//! The routes for tokens and their budgets.

use axum::extract::Path;
use axum::http::StatusCode;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_store::Token;

use super::wire::{ApiError, App, Body, List, Reply, list};
use crate::jobs::tokens;
use crate::jobs::tokens::NewToken;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MadeToken")]
pub struct Made {
    #[serde(flatten)]
    about: Token,
    /// It cannot be read again.
    token: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credit {
    /// A negative amount takes credit away.
    dollars: f64,
}

pub async fn own(Extension(token): Extension<Token>) -> Json<Token> {
    Json(token)
}

pub async fn all(node: App) -> Reply<List<Token>> {
    list(node.store.tokens().await?)
}

pub async fn add(node: App, Body(new): Body<NewToken>) -> Result<(StatusCode, Json<Made>), ApiError> {
    let (about, token) =
        tokens::add(&node.store, &node.settings, new).await?.ok_or_else(|| ApiError::conflict(tokens::taken()))?;
    Ok((StatusCode::CREATED, Json(Made { about, token })))
}

pub async fn credit(node: App, Path(name): Path<String>, Body(Credit { dollars }): Body<Credit>) -> Reply<Token> {
    tokens::credit(&node.store, &name, dollars)
        .await?
        .map(Json)
        .ok_or_else(|| ApiError::missing(tokens::unknown(&name)))
}

pub async fn remove(node: App, Path(name): Path<String>) -> Result<StatusCode, ApiError> {
    let is_gone = node.store.remove_token(&name.to_lowercase()).await?;
    is_gone.then_some(StatusCode::NO_CONTENT).ok_or_else(|| ApiError::missing(tokens::unknown(&name)))
}
