//! Serves the dashboard's files, and results in the format that it shares with the side panel. That format is internal
//! and may change.

use std::sync::Arc;

use axum::extract::Path;
use axum::http::header;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use super::events::{After, MOST_EVENTS};
use super::wire::{Params, Reply};
use super::{App, jobs, runs};
use crate::jobs::Node;
use crate::{assets, brief};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn files() -> Router<Arc<Node>> {
    assets::DASHBOARD.into_iter().fold(Router::new(), |router, (path, kind, content)| {
        let headers = [(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, POLICY)];
        router.route(path, get(async move || (headers, content)))
    })
}

pub fn data() -> Router<Arc<Node>> {
    Router::new().route("/dashboard/runs/{id}", get(run)).route("/dashboard/jobs/{id}", get(job))
}

async fn run(node: App, Path(id): Path<String>) -> Reply<Value> {
    let (summary, run) = runs::find(&node.store, &id).await?;
    Ok(Json(json!({ "summary": summary, "run": brief::run(&run) })))
}

async fn job(node: App, Path(id): Path<String>, Params(After { after }): Params<After>) -> Reply<Value> {
    // The job is read before its events, so that a job that has ended is returned with its last event.
    let job = jobs::find(&node.store, &id).await?;
    let mut events = node.store.events(&id, after, MOST_EVENTS).await?;
    for step in events.iter_mut().filter_map(|event| event.data.get_mut("step")) {
        *step = serde_json::from_value(step.take()).map(|step| brief::step(&step)).unwrap_or_default();
    }
    Ok(Json(json!({ "job": job, "events": events, "result": node.store.job_result(&id).await? })))
}
