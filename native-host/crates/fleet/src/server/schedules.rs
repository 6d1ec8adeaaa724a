//! The routes for schedules.

use axum::extract::Path;
use axum::http::StatusCode;
use axum::{Extension, Json};
use surefoot_base::outcome::Failure;
use surefoot_store::Token;

use super::jobs;
use super::wire::{ApiError, App, Body, List, Reply, in_library, list};
use crate::jobs::schedules::{NewSchedule, ScheduleChange, Summary};
use crate::jobs::{FlowSelection, notices_for, schedules};

pub async fn all(node: App, Extension(token): Extension<Token>) -> Reply<List<Summary>> {
    list(schedules::list(&node.store).await?.into_iter().map(|schedule| shown_to(&token, schedule)).collect())
}

pub async fn add(node: App, Body(new): Body<NewSchedule>) -> Result<(StatusCode, Json<Summary>), ApiError> {
    let new = NewSchedule { flows: require_flows(new.flows, &node)?, ..new };
    let (added, _) = schedules::add(&node.store, &node.settings, new)
        .await?
        .ok_or_else(|| ApiError::conflict(schedules::taken()))?;
    Ok((StatusCode::CREATED, Json(added)))
}

pub async fn change(node: App, Path(name): Path<String>, Body(mut change): Body<ScheduleChange>) -> Reply<Summary> {
    let schedule = found(node.store.schedule(&name.to_lowercase()).await?, &name)?;
    if let Some(paths) = change.paths {
        change.paths = Some(require_flows(FlowSelection { paths, ..FlowSelection::default() }, &node)?.paths);
    }
    Ok(Json(schedules::change(&node.store, &node.settings, schedule, change).await?))
}

pub async fn one(node: App, Extension(token): Extension<Token>, Path(name): Path<String>) -> Reply<Summary> {
    Ok(Json(shown_to(&token, found(schedules::find(&node.store, &name).await?, &name)?)))
}

pub async fn pause(node: App, Path(name): Path<String>) -> Reply<Summary> {
    found(schedules::set_paused(&node.store, &name, true).await?, &name).map(Json)
}

pub async fn resume(node: App, Path(name): Path<String>) -> Reply<Summary> {
    found(schedules::set_paused(&node.store, &name, false).await?, &name).map(Json)
}

pub async fn remove(node: App, Path(name): Path<String>) -> Result<StatusCode, ApiError> {
    found(node.store.remove_schedule(&name.to_lowercase()).await?.then_some(StatusCode::NO_CONTENT), &name)
}

pub async fn run(
    node: App,
    Extension(token): Extension<Token>,
    Path(name): Path<String>,
) -> Result<(StatusCode, Json<jobs::Queued>), ApiError> {
    let schedule = found(node.store.schedule(&name.to_lowercase()).await?, &name)?;
    let batch = schedules::batch(&node.store, &node.settings, &schedule).await?;
    let jobs = node.store.fire_now(&schedule, batch, jobs::sender(&token, None, None)?).await?;
    let notices = notices_for(&node.store, &jobs).await;
    Ok((StatusCode::ACCEPTED, Json(jobs::Queued { jobs, notices, callback_secret: None })))
}

fn require_flows(selection: FlowSelection, node: &App) -> Result<FlowSelection, Failure> {
    if selection.paths.is_empty() {
        return Err(Failure::usage("The schedule names no flow.").with_remedy("Give \".\" for all of them."));
    }
    in_library(selection, &node.settings)
}

fn shown_to(token: &Token, mut schedule: Summary) -> Summary {
    if !token.is_admin {
        schedule.flows.hide_values();
    }
    schedule
}

fn found<T>(value: Option<T>, name: &str) -> Result<T, ApiError> {
    value.ok_or_else(|| ApiError::missing(schedules::unknown(name)))
}
