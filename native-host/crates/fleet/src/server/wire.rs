//! Request parsing, pagination and error responses, shared by all routes.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use surefoot_base::files;
use surefoot_base::outcome::{Failure, FailureKind};
use surefoot_base::settings::Settings;
use surefoot_core::flow::{parse_json, read_part};

use crate::jobs::{FlowSelection, Node};

pub type Reply<T> = Result<Json<T>, ApiError>;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    error: Box<Failure>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}List")]
pub struct List<T> {
    pub items: Vec<T>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    /// Newest first.
    items: Vec<T>,
    /// The `cursor` of the next page. Null on the last.
    next: Option<String>,
}

pub struct Body<T>(pub T);

pub struct Params<T>(pub T);

impl ApiError {
    pub fn new(status: StatusCode, error: Failure) -> ApiError {
        ApiError { status, error: Box::new(error) }
    }

    pub fn missing(error: Failure) -> ApiError {
        ApiError::new(StatusCode::NOT_FOUND, error)
    }

    pub fn forbidden(error: Failure) -> ApiError {
        ApiError::new(StatusCode::FORBIDDEN, error)
    }

    pub fn conflict(error: Failure) -> ApiError {
        ApiError::new(StatusCode::CONFLICT, error)
    }
}

impl From<Failure> for ApiError {
    fn from(error: Failure) -> ApiError {
        let is_ours = error.kind == FailureKind::Environment;
        ApiError::new(if is_ours { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::BAD_REQUEST }, error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}

impl<T> Page<T> {
    /// Builds a page. `fetch` is asked for one item more than the limit, to learn whether another page follows.
    pub async fn of<F: Future<Output = Result<Vec<T>, Failure>>>(
        limit: Option<u32>,
        fetch: impl FnOnce(u32) -> F,
        cursor: impl Fn(&T) -> String,
    ) -> Reply<Page<T>> {
        let limit = within("limit", limit.unwrap_or(50), 200)?;
        let mut items = fetch(limit + 1).await?;
        let has_more = items.drain(items.len().min(limit as usize)..).count() > 0;
        Ok(Json(Page { next: items.last().filter(|_| has_more).map(cursor), items }))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Body<T>, ApiError> {
        let bytes = Bytes::from_request(request, state).await.map_err(|rejection| {
            ApiError::new(rejection.status(), Failure::usage(format!("{}.", rejection.body_text())))
        })?;
        let text = files::text_of(Path::new("The request's body"), &bytes)?;
        let body = parse_json(&text).and_then(read_part);
        Ok(Body(body.map_err(|error| Failure::usage(format!("The request's body: {error}")))?))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Params<T>, ApiError> {
        let Query(params) =
            Query::try_from_uri(&parts.uri).map_err(|error| Failure::usage(format!("{}.", error.body_text())))?;
        Ok(Params(params))
    }
}

/// Converts axum's own client errors, such as 405 Method Not Allowed, to the API's JSON error format.
pub async fn convert_axum_error(response: Response) -> Response {
    let is_ours = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if is_ours || !response.status().is_client_error() {
        return response;
    }
    let (parts, body) = response.into_parts();
    let said = String::from_utf8_lossy(&axum::body::to_bytes(body, 2000).await.unwrap_or_default()).into_owned();
    let said = if said.is_empty() { parts.status.canonical_reason().unwrap_or_default() } else { &said };
    let failure = Failure::usage(format!("{}.", said.trim_end_matches('.'))).with_remedy("See /api/v1/openapi.json.");
    ApiError::new(parts.status, failure).into_response()
}

pub fn list<T>(items: Vec<T>) -> Reply<List<T>> {
    Ok(Json(List { items }))
}

pub fn within(field: &str, number: u32, most: u32) -> Result<u32, Failure> {
    let is_sound = (1..=most).contains(&number);
    is_sound.then_some(number).ok_or_else(|| Failure::usage(format!("`{field}` must be from 1 to {most}.")))
}

/// Resolves a request's paths in the flows folder. Absolute paths and `..` are refused, so that a request cannot name
/// other files on the server.
pub fn in_library(mut selection: FlowSelection, settings: &Settings) -> Result<FlowSelection, Failure> {
    for path in selection.paths.iter_mut().chain(&mut selection.data) {
        let written = PathBuf::from(path.to_string_lossy().replace('\\', "/"));
        if !written.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(Failure::usage(format!("{} is not in the flows folder.", path.display()))
                .with_remedy("Give a path as /api/v1/flows lists it."));
        }
        *path = settings.flows.join(written).components().collect();
    }
    Ok(FlowSelection { root: None, ..selection })
}

pub(super) type App = axum::extract::State<Arc<Node>>;
