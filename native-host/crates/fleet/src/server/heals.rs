//! The routes for reviewing heals.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use surefoot_base::outcome::Failure;
use surefoot_runner::review;
use surefoot_runner::review::HealSummary;
use surefoot_store::{Store, StoredHeal};

use super::runs::url_of;
use super::wire::{ApiError, App, List};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "PendingHeal")]
pub struct Pending {
    #[serde(flatten)]
    summary: HealSummary,
    /// False if its flow is not on this server's disk. `surefoot heals accept` takes it where the flow is.
    can_accept: bool,
}

pub async fn all(node: App) -> Result<Response, ApiError> {
    let heals = review::list_for_a_fleet(&node.store).await?;
    let items = heals.iter().map(|heal| {
        let (mut summary, proposal) = (HealSummary::of(heal, &node.store), &heal.proposal);
        for (side, shot) in [(&mut summary.old, &proposal.heal.old_shot), (&mut summary.new, &proposal.shot)] {
            (side.picture, side.shot) = (shot.as_ref().map(|shot| url_of(&proposal.run, &shot.file)), shot.clone());
        }
        summary.report = Some(url_of(&proposal.run, surefoot_runner::report::FILE_NAME));
        Pending { summary, can_accept: heal.key.file.is_file() }
    });
    Ok(Json(List { items: items.collect() }).into_response())
}

pub async fn accept(node: App, Path(id): Path<String>) -> Result<StatusCode, ApiError> {
    let heal = find(&node.store, &id).await?;
    if !heal.key.file.is_file() {
        let failure = Failure::usage(format!("{} is not on this server.", heal.key.file.display()));
        return Err(ApiError::conflict(
            failure.with_remedy(format!("Where it is, run `surefoot heals accept {}`.", heal.id)),
        ));
    }
    Ok(review::accept(&node.store, &heal).await.map(|()| StatusCode::NO_CONTENT)?)
}

pub async fn reject(node: App, Path(id): Path<String>) -> Result<StatusCode, ApiError> {
    Ok(node.store.reject_heal(&find(&node.store, &id).await?.id).await.map(|()| StatusCode::NO_CONTENT)?)
}

async fn find(store: &Store, id: &str) -> Result<StoredHeal, ApiError> {
    let gone = || Failure::usage("There is no such heal.").with_remedy("One ends when its step is edited or fails.");
    review::list_for_a_fleet(store)
        .await?
        .into_iter()
        .find(|heal| heal.id == id)
        .ok_or_else(|| ApiError::missing(gone()))
}
