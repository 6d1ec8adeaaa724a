//! Serves the dashboard's files, and results in the format that it shares with the side panel. That format is internal
//! and may change.

use std::sync::Arc;

use axum::extract::Path;
use axum::http::header;
use axum::routing::get;
use axum::{Json, Router};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use surefoot_agent::Part;
use surefoot_agent::tools::Answer;
use surefoot_base::outcome::{Failure, StepResult};
use surefoot_runner::result_summary;
use surefoot_runner::result_summary::{AgentAction, RunEnd, StepEnd, TaskEnd};
use surefoot_store::{Event, JobRecord, OpenQuestion, RunSummary, file_key};

use super::events::{After, MAX_EVENTS};
use super::wire::{App, Params, Reply};
use super::{jobs, runs};
use crate::jobs::Node;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// One of the dashboard's files.
pub struct StaticFile {
    pub path: &'static str,
    pub media_type: &'static str,
    pub content: &'static str,
}

pub fn files(files: &'static [StaticFile]) -> Router<Arc<Node>> {
    files.iter().fold(Router::new(), |router, file| {
        let headers = [(header::CONTENT_TYPE, file.media_type), (header::CONTENT_SECURITY_POLICY, POLICY)];
        router.route(file.path, get(async move || (headers, file.content)))
    })
}

pub fn data() -> Router<Arc<Node>> {
    Router::new()
        .route("/dashboard/folder", get(folder))
        .route("/dashboard/runs/{id}", get(run))
        .route("/dashboard/jobs/{id}", get(job))
}

#[derive(Serialize, JsonSchema)]
pub struct FlowsFolder {
    /// Its path as schedules have it, and with links resolved, as runs and heals have it.
    paths: [String; 2],
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunPage {
    summary: RunSummary,
    run: RunEnd,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobProgress {
    job: JobRecord,
    events: Vec<JobEvent>,
    result: Option<TaskEnd>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct JobEvent {
    number: u64,
    at_ms: i64,
    #[serde(flatten)]
    detail: EventDetail,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum EventDetail {
    Queued,
    Started {
        attempt: u32,
        worker: String,
    },
    Run {
        run: String,
    },
    Step {
        #[serde(deserialize_with = "summarise")]
        step: Option<Box<StepEnd>>,
    },
    Plan {
        parts: Vec<Part>,
    },
    Action {
        action: AgentAction,
    },
    Question {
        question: OpenQuestion,
    },
    Answered {
        answer: Answer,
        is_unanswered: bool,
    },
    Retrying {
        failure: Option<Failure>,
        delay_ms: u64,
    },
    Ended,
}

async fn folder(node: App) -> Json<FlowsFolder> {
    let folder = &node.settings.flows;
    let given = std::path::absolute(folder).unwrap_or_else(|_| folder.clone());
    Json(FlowsFolder { paths: [given.display().to_string(), file_key(folder)] })
}

async fn run(node: App, Path(id): Path<String>) -> Reply<RunPage> {
    let (summary, run) = runs::find(&node.store, &id).await?;
    Ok(Json(RunPage { summary, run: result_summary::run(&run) }))
}

async fn job(node: App, Path(id): Path<String>, Params(After { after }): Params<After>) -> Reply<JobProgress> {
    // The job is read first, so that a job that has ended always comes with its last event.
    let job = jobs::find(&node.store, &id).await?;
    // An event of a kind that only a newer worker writes is left out.
    let read = |event: Event| {
        Some(JobEvent { number: event.number, at_ms: event.at_ms, detail: serde_json::from_value(json!(event)).ok()? })
    };
    let events = node.store.events(&id, after, MAX_EVENTS).await?.into_iter().filter_map(read).collect();
    let result = serde_json::from_value(node.store.job_result(&id).await?).ok();
    Ok(Json(JobProgress { job, events, result }))
}

/// The database holds a step's whole result.
fn summarise<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Box<StepEnd>>, D::Error> {
    Ok(StepResult::deserialize(deserializer).ok().map(|step| Box::new(result_summary::step(&step))))
}
