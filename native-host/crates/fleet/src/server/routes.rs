//! The table of API routes. Their requests and responses are a public contract.

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::{Json, Router};
use serde_json::Value;
use surefoot_runner::review::Restored;
use surefoot_store::{Event, JobFilter, JobRecord, Machine, RunFilter, RunSummary, Token};

use super::openapi::{PREFIX, Route, route};
use super::wire::{List, Page};
use super::{agent, events, fleet, heals, jobs, openapi, runs, schedules, tokens};
use crate::jobs::Node;
use crate::jobs::schedules::{NewSchedule, ScheduleChange, Summary as Schedule};
use crate::jobs::tokens::NewToken;

/// The body limit of `/jobs`, large enough for a portable flow with its files.
const LARGEST_BODY: usize = 64 << 20;

pub fn router() -> Router<Arc<Node>> {
    let add = |router: Router<_>, Route { path, handler, .. }| {
        let handler = if path == "/jobs" { handler.layer(DefaultBodyLimit::max(LARGEST_BODY)) } else { handler };
        router.route(&format!("{PREFIX}{path}"), handler)
    };
    table().into_iter().fold(Router::new(), add)
}

async fn document() -> Json<Value> {
    Json(openapi::document(&table()))
}

#[rustfmt::skip]
fn table() -> Vec<Route> {
    const STREAM: &str = "List a job's events, or stream them if the request is for a WebSocket";
    vec![
        route("describe", "GET /openapi.json", document, "This document").gives::<Value>(200),
        route("listFlows", "GET /flows", fleet::flows, "List the flows folder").gives::<fleet::Flows>(200),
        route("listWorkers", "GET /workers", fleet::workers, "List workers and servers").gives::<List<Machine>>(200),
        route("listModels", "GET /models", fleet::models, "List the models").gives::<List<fleet::ListedModel>>(200),
        route("getTrend", "GET /trend", fleet::trend, "Count runs by day, and name the steps that keep healing")
            .query::<fleet::Span>().gives::<fleet::Trend>(200),
        route("getSpend", "GET /spend", fleet::spend, "Sum what models cost")
            .query::<fleet::Span>().gives::<fleet::Spending>(200),

        route("listRuns", "GET /runs", runs::page, "List runs").query::<RunFilter>().gives::<Page<RunSummary>>(200),
        route("getRun", "GET /runs/{id}", runs::one, "Get a run with its steps").gives::<runs::Run>(200),
        route("deleteRun", "DELETE /runs/{id}", runs::delete, "Delete a run, and the files that only it used")
            .for_admins(),
        route("listScreenshots", "GET /runs/{id}/screenshots", runs::screenshots, "List a run's screenshots")
            .gives::<List<runs::Screenshot>>(200),
        route("getFile", "GET /runs/{id}/files/{*name}", runs::file, "Get one of a run's files").gives_file("*/*"),
        route("getTrace", "GET /runs/{id}/trace", runs::trace, "Get a run's result, report and files as a zip")
            .gives_file("application/zip"),

        route("listJobs", "GET /jobs", jobs::page, "List jobs").query::<JobFilter>().gives::<Page<JobRecord>>(200),
        route("addJobs", "POST /jobs", jobs::add, "Queue flows").body::<jobs::NewJobs>().gives::<jobs::Queued>(202),
        route("getJob", "GET /jobs/{id}", jobs::one, "Get a job").gives::<JobRecord>(200),
        route("cancelJob", "POST /jobs/{id}/cancel", jobs::cancel, "Cancel a job").gives::<JobRecord>(200),
        route("listJobEvents", "GET /jobs/{id}/events", events::follow, STREAM)
            .query::<events::After>().gives::<List<Event>>(200),

        route("listHeals", "GET /heals", heals::all, "List the heals that wait for a review, or the rejected ones")
            .query::<heals::HealFilter>().gives::<List<heals::Pending>>(200),
        route("acceptHeal", "POST /heals/{id}/accept", heals::accept, "Write a heal into its flow").for_admins(),
        route("rejectHeal", "POST /heals/{id}/reject", heals::reject, "Never heal that step to that control again")
            .for_admins(),
        route("restoreHeal", "POST /heals/{id}/restore", heals::restore, "Take a rejection back")
            .for_admins().gives::<Restored>(200),

        route("listSchedules", "GET /schedules", schedules::all, "List schedules").gives::<List<Schedule>>(200),
        route("addSchedule", "POST /schedules", schedules::add, "Add a schedule")
            .for_admins().body::<NewSchedule>().gives::<Schedule>(201),
        route("getSchedule", "GET /schedules/{name}", schedules::one, "Get a schedule").gives::<Schedule>(200),
        route("changeSchedule", "PATCH /schedules/{name}", schedules::change, "Change a schedule")
            .for_admins().body::<ScheduleChange>().gives::<Schedule>(200),
        route("removeSchedule", "DELETE /schedules/{name}", schedules::remove, "Remove a schedule").for_admins(),
        route("pauseSchedule", "POST /schedules/{name}/pause", schedules::pause, "Pause a schedule")
            .for_admins().gives::<Schedule>(200),
        route("resumeSchedule", "POST /schedules/{name}/resume", schedules::resume, "Resume a schedule")
            .for_admins().gives::<Schedule>(200),
        route("runSchedule", "POST /schedules/{name}/run", schedules::run, "Queue a schedule's flows now")
            .for_admins().gives::<jobs::Queued>(202),

        route("navigate", "POST /ai-navigate", agent::start, "Give the agent a task")
            .body::<agent::NewTask>().gives::<agent::Started>(202),
        route("getTask", "GET /ai-navigate/{id}/status", agent::status, "Get how a task stands")
            .gives::<agent::TaskStatus>(200),
        route("abortTask", "POST /ai-navigate/{id}/abort", agent::abort, "Stop a task").gives::<agent::TaskStatus>(200),
        route("confirmTask", "POST /ai-navigate/{id}/confirm", agent::confirm, "Answer the agent's question")
            .body::<agent::Confirmation>(),
        route("listTaskEvents", "GET /ai-navigate/{id}/events", events::follow, STREAM)
            .query::<events::After>().gives::<List<Event>>(200),

        route("getOwnToken", "GET /me", tokens::own, "Get the budget of the token that asks").gives::<Token>(200),
        route("listTokens", "GET /tokens", tokens::all, "List tokens").for_admins().gives::<List<Token>>(200),
        route("addToken", "POST /tokens", tokens::add, "Make a token")
            .for_admins().body::<NewToken>().gives::<tokens::Made>(201),
        route("addCredit", "POST /tokens/{name}/credit", tokens::credit, "Add to a token's credit")
            .for_admins().body::<tokens::Credit>().gives::<Token>(200),
        route("removeToken", "DELETE /tokens/{name}", tokens::remove, "Remove a token").for_admins(),
    ]
}
