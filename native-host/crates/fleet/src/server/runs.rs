//! The routes for past runs and their files.

use axum::Json;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use surefoot_base::outcome::{Failure, RunResult, Shot};
use surefoot_base::threads::blocking;
use surefoot_runner::report;
use surefoot_store::{RunFilter, RunSummary, Store};

use super::openapi::PREFIX;
use super::wire::{ApiError, App, List, Page, Params, Reply, list};

/// The size limit of a trace's files, needed because the zip is built in memory.
const LARGEST_TRACE: usize = 512 << 20;

#[derive(Serialize, JsonSchema)]
pub struct Run {
    #[serde(flatten)]
    run: RunResult,
    job: Option<String>,
    worker: Option<String>,
    schedule: Option<String>,
    /// What `/runs/{id}/files/{name}` has.
    files: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    /// The step's number.
    step: usize,
    /// `before`, `after`, `old`, `baseline`, `actual` or `difference`.
    role: &'static str,
    #[serde(flatten)]
    shot: Shot,
    /// On this server, for a request with a token.
    url: String,
    /// Null unless storage.cdn_url is set.
    cdn_url: Option<String>,
}

pub async fn page(node: App, Params(filter): Params<RunFilter>) -> Reply<Page<RunSummary>> {
    Page::of(filter.limit, |most| node.store.find_runs(&filter, most), RunSummary::cursor).await
}

pub async fn one(node: App, Path(id): Path<String>) -> Reply<Run> {
    let (RunSummary { job, worker, schedule, .. }, run) = find(&node.store, &id).await?;
    Ok(Json(Run { files: node.store.file_names(&id).await?.into_iter().collect(), run, job, worker, schedule }))
}

pub async fn delete(node: App, Path(id): Path<String>) -> Result<StatusCode, ApiError> {
    find(&node.store, &id).await?;
    Ok(node.store.delete_runs(&[id]).await.map(|_| StatusCode::NO_CONTENT)?)
}

pub async fn screenshots(node: App, Path(id): Path<String>) -> Reply<List<Screenshot>> {
    let mut all = Vec::new();
    for step in find(&node.store, &id).await?.1.steps {
        let mut shots =
            vec![("before", step.before), ("after", step.after), ("old", step.heal.and_then(|it| it.old_shot))];
        if let Some(it) = step.evidence.comparison {
            shots.extend([("baseline", it.baseline), ("actual", Some(it.actual)), ("difference", it.difference)]);
        }
        for (role, shot) in shots {
            let Some(shot) = shot else { continue };
            let (url, cdn_url) = (url_of(&id, &shot.file), node.store.public_url(&id, &shot.file).await?);
            all.push(Screenshot { step: step.number, role, shot, url, cdn_url });
        }
    }
    list(all)
}

pub async fn file(node: App, Path((id, name)): Path<(String, String)>) -> Result<Response, ApiError> {
    let content = match node.store.read_file(&id, &name).await {
        Ok(Some(content)) => content,
        _ if name == report::FILE_NAME => report::render(&find(&node.store, &id).await?.1)?.into_bytes(),
        other => other?.ok_or_else(|| {
            ApiError::missing(Failure::usage("That run has no such file, or it is not in storage yet."))
        })?,
    };
    let kind = mime_guess::from_path(&name).first_or_octet_stream().to_string();
    Ok(([(header::CONTENT_TYPE, kind)], content).into_response())
}

pub async fn trace(node: App, Path(id): Path<String>) -> Result<Response, ApiError> {
    let (_, run) = find(&node.store, &id).await?;
    let (mut files, mut size) = (vec![(report::FILE_NAME.to_owned(), report::render(&run)?.into_bytes())], 0);
    for name in node.store.file_names(&id).await? {
        let Some(content) = node.store.read_file(&id, &name).await? else { continue };
        size += content.len();
        if size > LARGEST_TRACE {
            return Err(Failure::usage("The run's files are more than 512 MiB.")
                .with_remedy("Get them one by one.")
                .into());
        }
        files.push((name, content));
    }
    let name = format!("attachment; filename=\"{}.zip\"", run.id);
    let zip =
        blocking(move || report::trace::of_one(&run, files).map_err(|error| Failure::environment(error.to_string())));
    Ok(([(header::CONTENT_TYPE, "application/zip".to_owned()), (header::CONTENT_DISPOSITION, name)], zip.await?)
        .into_response())
}

pub fn url_of(run: &str, file: &str) -> String {
    format!("{PREFIX}/runs/{run}/files/{file}")
}

pub async fn find(store: &Store, id: &str) -> Result<(RunSummary, RunResult), ApiError> {
    store.run_in_full(id).await?.ok_or_else(unknown)
}

fn unknown() -> ApiError {
    ApiError::missing(Failure::usage("There is no such run."))
}
