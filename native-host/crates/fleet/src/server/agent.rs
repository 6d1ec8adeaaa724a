//! The routes that give the agent a task. A task is a job like any other, so any worker may take it.

use axum::extract::Path;
use axum::http::StatusCode;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surefoot_agent::tools::{Answer, Class};
use surefoot_base::outcome::Failure;
use surefoot_core::flow::LONGEST_SENTENCE;
use surefoot_models::{Models, table};
use surefoot_store::{JobKind, JobRecord, JobStatus, OpenQuestion, Store, Token};

use super::wire::{ApiError, App, Body, Reply, within};
use super::{guard, jobs};
use crate::jobs::{DEFAULT_POOL, TaskRequest, tokens};

const MAX_STEPS: u32 = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NewTask {
    /// The page to start on.
    #[serde(alias = "url")]
    start_url: String,
    /// What to do.
    #[schemars(length(min = 1, max = 2000))]
    prompt: String,
    /// One of `/models`; the server's agent.model if left out.
    model: Option<String>,
    /// How many tool calls it may take; 30 if left out.
    #[schemars(range(min = 1, max = 100))]
    max_steps: Option<u32>,
    /// The most that it may cost, in US dollars. The worker's spending cap holds as well.
    max_cost: Option<f64>,
    /// A saved sign-in, as `--save-state` writes it. It is erased when the task ends.
    state: Option<Value>,
    /// The kinds of action that need no confirmation.
    #[serde(default)]
    allow: Vec<Class>,
    /// The other sites that it may go to without one.
    #[serde(default)]
    allow_origins: Vec<String>,
    /// The names of the worker's secrets that it may type. Needs an admin's token.
    #[serde(default)]
    secrets: Vec<String>,
    pool: Option<String>,
    /// Each event is posted here.
    callback_url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Started {
    id: String,
    model: String,
    /// In US dollars, if it takes all its steps. Null if the model's price is not known.
    estimated_cost: Option<f64>,
    notices: Vec<String>,
    /// What the callback's requests are signed with.
    callback_secret: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Standing")]
pub struct TaskStatus {
    id: String,
    /// `queued`, `running`, `waiting` for an answer, `completed`, `failed`, `aborted` or `max_steps_reached`.
    status: String,
    /// The tool calls so far.
    steps: u64,
    /// In US dollars.
    spent: f64,
    question: Option<OpenQuestion>,
    failure: Option<Failure>,
    run: Option<String>,
    /// Once it has ended: `summary`, `url`, `assertion`, `warnings`, `usage`, and the `flow` that repeats it.
    result: Value,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Confirmation {
    /// The question's `number`, so that a late answer cannot allow something else.
    question: u32,
    answer: Answer,
}

pub async fn start(
    node: App,
    Extension(token): Extension<Token>,
    Body(new): Body<NewTask>,
) -> Result<(StatusCode, Json<Started>), ApiError> {
    let NewTask { start_url: url, prompt, max_cost, allow, allow_origins, secrets, .. } = new;
    if prompt.trim().is_empty() || prompt.chars().count() > LONGEST_SENTENCE {
        return Err(Failure::usage(format!("`prompt` must have from 1 to {LONGEST_SENTENCE} characters.")).into());
    }
    if max_cost.is_some_and(|dollars| dollars < 0.0) {
        return Err(Failure::usage("`maxCost` must not be negative.").into());
    }
    let max_steps = within("maxSteps", new.max_steps.unwrap_or(30), MAX_STEPS)? as usize;
    guard::may(token.is_admin || secrets.is_empty(), "use the workers' secrets")?;
    let mut settings = node.settings.clone();
    let model = new.model.unwrap_or_else(|| settings.executor().model);
    if model.is_empty() {
        return Err(Failure::usage("The agent needs a model.").with_remedy("Give `model`, or set agent.model.").into());
    }
    let order = TaskRequest { prompt, url, model: model.clone(), max_steps, max_cost, allow, allow_origins, secrets };
    order.apply(&mut settings);
    let known = table::find(&settings, &settings.agent.executor)?;
    tokens::check_tier(&token, &known.tier).map_err(ApiError::forbidden)?;
    tokens::check_credit(&token).map_err(|failure| ApiError::new(StatusCode::PAYMENT_REQUIRED, failure))?;
    let sender = jobs::sender(&token, new.state, new.callback_url.as_deref())?;
    // With a shared database only the workers need the model's API key, so it is checked only without one.
    if settings.storage.database.is_none() {
        Models::new(&settings)?.team(&settings, None)?;
    }
    let estimated_cost = order.estimate(&known, &settings);
    let batch = order.batch(new.pool.as_deref().unwrap_or(DEFAULT_POOL))?;
    let jobs::Queued { jobs, notices, callback_secret } =
        jobs::enqueue(&node.store, &batch, sender, Vec::new()).await?;
    let id = jobs.into_iter().map(|job| job.id).collect();
    Ok((StatusCode::ACCEPTED, Json(Started { id, model, estimated_cost, notices, callback_secret })))
}

pub async fn status(node: App, Path(id): Path<String>) -> Reply<TaskStatus> {
    let job = find(&node.store, &id).await?;
    let result = if job.status.has_ended() { node.store.job_result(&id).await? } else { Value::Null };
    let status = match job.status {
        JobStatus::Queued => "queued",
        JobStatus::Running if job.question.is_some() => "waiting",
        JobStatus::Running => "running",
        JobStatus::Cancelled => "aborted",
        JobStatus::Passed | JobStatus::Healed => "completed",
        _ if result["status"] == "max_steps_reached" => "max_steps_reached",
        _ => "failed",
    };
    let JobRecord { spent, question, failure, run, .. } = job;
    let steps = node.store.count_events(&id, "action").await?;
    Ok(Json(TaskStatus { id, status: status.to_owned(), steps, spent, question, failure, run, result }))
}

pub async fn abort(node: App, Extension(token): Extension<Token>, Path(id): Path<String>) -> Reply<TaskStatus> {
    jobs::require_own(&token, &find(&node.store, &id).await?)?;
    node.store.cancel(&id).await?;
    status(node, Path(id)).await
}

pub async fn confirm(
    node: App,
    Extension(token): Extension<Token>,
    Path(id): Path<String>,
    Body(Confirmation { question, answer }): Body<Confirmation>,
) -> Result<StatusCode, ApiError> {
    let job = find(&node.store, &id).await?;
    jobs::require_own(&token, &job)?;
    match job.question.filter(|open| open.number == question) {
        Some(open) if node.store.answer(&id, &open, &answer).await? => Ok(StatusCode::NO_CONTENT),
        _ => Err(ApiError::conflict(Failure::usage("That question is not open, or has its answer already."))),
    }
}

async fn find(store: &Store, id: &str) -> Result<JobRecord, ApiError> {
    let task = store.job(id).await?.filter(|job| job.kind == JobKind::Task);
    task.ok_or_else(|| ApiError::missing(Failure::usage("There is no such task.")))
}
