//! The routes for reviewing heals.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surefoot_base::outcome::Failure;
use surefoot_runner::review;
use surefoot_runner::review::{HealSummary, Restored};
use surefoot_store::StoredHeal;

use super::runs::url_of;
use super::wire::{ApiError, App, List, Params, Reply, list};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "PendingHeal")]
pub struct Pending {
    #[serde(flatten)]
    summary: HealSummary,
    /// False if its flow is not on this server's disk. `surefoot heals accept` takes it where the flow is.
    can_accept: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HealFilter {
    /// `pending` if left out.
    status: Option<HealStatus>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum HealStatus {
    Pending,
    Rejected,
}

pub async fn all(node: App, Params(HealFilter { status }): Params<HealFilter>) -> Reply<List<Pending>> {
    let mut items = Vec::new();
    for heal in with_status(&node, status.unwrap_or(HealStatus::Pending)).await? {
        let (mut summary, proposal) = (HealSummary::of(&heal, &node.store), &heal.proposal);
        let files = node.store.file_names(&proposal.run).await?;
        for (side, shot) in [(&mut summary.old, &proposal.heal.old_shot), (&mut summary.new, &proposal.shot)] {
            side.shot = shot.clone().filter(|shot| files.contains(&shot.file));
            side.picture = side.shot.as_ref().map(|shot| url_of(&proposal.run, &shot.file));
        }
        let has_run = node.store.has_run(&proposal.run).await?;
        summary.report = has_run.then(|| url_of(&proposal.run, surefoot_runner::report::FILE_NAME));
        items.push(Pending { summary, can_accept: heal.key.file.is_file() });
    }
    list(items)
}

pub async fn accept(node: App, Path(id): Path<String>) -> Result<StatusCode, ApiError> {
    let heal = find(&node, &id, HealStatus::Pending).await?;
    if !heal.key.file.is_file() {
        let failure = Failure::usage(format!("{} is not on this server.", heal.key.file.display()));
        return Err(ApiError::conflict(
            failure.with_remedy(format!("Where it is, run `surefoot heals accept {}`.", heal.id)),
        ));
    }
    Ok(review::accept(&node.store, &heal).await.map(|()| StatusCode::NO_CONTENT)?)
}

pub async fn reject(node: App, Path(id): Path<String>) -> Result<StatusCode, ApiError> {
    let heal = find(&node, &id, HealStatus::Pending).await?;
    Ok(node.store.reject_heal(&heal.id).await.map(|()| StatusCode::NO_CONTENT)?)
}

pub async fn restore(node: App, Path(id): Path<String>) -> Reply<Restored> {
    Ok(Json(review::restore(&node.store, &find(&node, &id, HealStatus::Rejected).await?).await?))
}

async fn with_status(node: &App, status: HealStatus) -> Result<Vec<StoredHeal>, Failure> {
    review::list_for_a_fleet(&node.store, &node.settings.flows, status == HealStatus::Rejected).await
}

async fn find(node: &App, id: &str, status: HealStatus) -> Result<StoredHeal, ApiError> {
    let gone = || {
        Failure::usage("There is no such heal.")
            .with_remedy("Someone may have decided on it, or its step was edited or failed. Load the heals again.")
    };
    with_status(node, status).await?.into_iter().find(|heal| heal.id == id).ok_or_else(|| ApiError::missing(gone()))
}
