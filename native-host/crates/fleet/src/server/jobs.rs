//! The routes that queue flows, and list or cancel jobs.

use axum::extract::Path;
use axum::http::StatusCode;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surefoot_base::outcome::Failure;
use surefoot_base::threads::blocking;
use surefoot_driver::sign_in;
use surefoot_runner::review;
use surefoot_store::{Batch, JobFilter, JobRecord, Store, Submitter, Token};

use super::guard;
use super::wire::{ApiError, App, Body, Page, Params, Reply, in_library};
use crate::jobs::tokens::OWNER;
use crate::jobs::{FlowSelection, new_callback, notices_for};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NewJobs {
    #[serde(default)]
    flows: FlowSelection,
    /// A flow or a portable file, in place of `flows.paths`.
    document: Option<Value>,
    /// A saved sign-in, as `--save-state` writes it. It is erased when the job ends.
    state: Option<Value>,
    /// Each event is posted here.
    callback_url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Queued {
    pub jobs: Vec<JobRecord>,
    pub notices: Vec<String>,
    /// What the callback's requests are signed with.
    pub callback_secret: Option<String>,
}

pub async fn page(node: App, Params(filter): Params<JobFilter>) -> Reply<Page<JobRecord>> {
    Page::of(filter.limit, |most| node.store.jobs(&filter, most), |job| job.id.clone()).await
}

pub async fn add(
    node: App,
    Extension(token): Extension<Token>,
    Body(NewJobs { flows, document, state, callback_url }): Body<NewJobs>,
) -> Result<(StatusCode, Json<Queued>), ApiError> {
    guard::may(token.is_admin || document.is_none(), "send a flow of its own")?;
    if let Some(field) = flows.admin_only_field() {
        guard::may(token.is_admin, &format!("set `flows.{field}`"))?;
    }
    if flows.paths.is_empty() == document.is_none() {
        return Err(Failure::usage("Give either `flows.paths` or `document`.").into());
    }
    let sender = sender(&token, state, callback_url.as_deref())?;
    let settings = node.settings.clone();
    let selection = in_library(flows, &settings)?.pinned(&settings)?;
    let read =
        move || document.map_or_else(|| selection.batch(&settings), |document| selection.batch_of(document, &settings));
    let (batch, notices) = blocking(read).await?;
    // Once a renamed flow has a run of its own, its heals can no longer follow it.
    review::follow_moves(&node.store, std::slice::from_ref(&node.settings.flows)).await?;
    Ok((StatusCode::ACCEPTED, Json(enqueue(&node.store, &batch, sender, notices).await?)))
}

pub async fn one(node: App, Path(id): Path<String>) -> Reply<JobRecord> {
    find(&node.store, &id).await.map(Json)
}

pub async fn cancel(node: App, Extension(token): Extension<Token>, Path(id): Path<String>) -> Reply<JobRecord> {
    require_own(&token, &find(&node.store, &id).await?)?;
    node.store.cancel(&id).await?.map(Json).ok_or_else(unknown)
}

pub fn sender(token: &Token, state: Option<Value>, callback_url: Option<&str>) -> Result<Submitter, ApiError> {
    state.clone().map(sign_in::read).transpose().map_err(|problem| Failure::usage(format!("`state`: {problem}")))?;
    Ok(Submitter {
        token: Some(token.name.clone()).filter(|name| name != OWNER),
        schedule: None,
        sign_in: state.map(|state| state.to_string()),
        callback: callback_url.map(new_callback).transpose()?,
    })
}

pub async fn enqueue(
    store: &Store,
    batch: &Batch,
    sender: Submitter,
    mut notices: Vec<String>,
) -> Result<Queued, Failure> {
    let jobs = store.enqueue(batch, &sender).await?;
    notices.extend(notices_for(store, &jobs).await);
    Ok(Queued { jobs, notices, callback_secret: sender.callback.map(|callback| callback.secret) })
}

pub async fn find(store: &Store, id: &str) -> Result<JobRecord, ApiError> {
    store.job(id).await?.ok_or_else(unknown)
}

pub fn require_own(token: &Token, job: &JobRecord) -> Result<(), ApiError> {
    guard::may(token.is_admin || job.token.as_ref() == Some(&token.name), "do this to another token's job")
}

fn unknown() -> ApiError {
    ApiError::missing(Failure::usage("There is no such job."))
}
