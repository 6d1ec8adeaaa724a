//! The HTTP server of `surefoot serve`, with the API and the dashboard. See docs/api.md.

mod agent;
mod dashboard;
mod dashboard_types;
mod events;
mod fleet;
mod guard;
mod heals;
mod jobs;
mod openapi;
mod routes;
mod runs;
mod schedules;
mod tokens;
mod wire;

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router, middleware};
use serde_json::json;
use surefoot_base::outcome::Failure;
use tokio::net::TcpListener;

pub use dashboard::StaticFile;
pub use dashboard_types::describe_dashboard_replies;

use crate::jobs::Node;
use guard::Guard;
use wire::{ApiError, App};

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    dashboard: &'static [StaticFile],
}

impl Server {
    pub async fn bind(address: SocketAddr, dashboard: &'static [StaticFile]) -> Result<Server, Failure> {
        let bound = TcpListener::bind(address).await.and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) = bound.map_err(|error| {
            let is_taken = error.kind() == ErrorKind::AddrInUse;
            let remedy = if is_taken {
                "End what is using it, or choose another with --port."
            } else {
                "Check --bind and --port."
            };
            Failure::environment(format!("Surefoot cannot listen on {address}: {error}.")).with_remedy(remedy)
        })?;
        Ok(Server { listener, address, dashboard })
    }

    /// Returns the URL at which a browser on this machine can reach the server.
    pub fn url(&self) -> String {
        let ip = if self.address.ip().is_unspecified() { IpAddr::V4(Ipv4Addr::LOCALHOST) } else { self.address.ip() };
        format!("http://{}", SocketAddr::new(ip, self.address.port()))
    }

    /// Serves requests. `keys` are the owner's tokens, and `hosts` are extra names to accept in the `Host` header.
    pub async fn serve(self, node: Arc<Node>, keys: &[&str], hosts: Vec<String>) -> Result<(), Failure> {
        let guard = Arc::new(Guard::new(node.store.clone(), keys, hosts, self.address.ip().is_loopback()));
        let guarded = routes::router()
            .merge(dashboard::data())
            .fallback(async || {
                ApiError::missing(Failure::usage("There is no such route.").with_remedy("See /api/v1/openapi.json."))
            })
            .layer(middleware::map_response(wire::convert_axum_error))
            .layer(middleware::from_fn_with_state(guard.clone(), guard::require_token));
        let app = Router::new()
            .route("/health", get(health))
            .merge(dashboard::files(self.dashboard))
            .merge(guarded)
            .layer(middleware::from_fn_with_state(guard, guard::require_own_site))
            .with_state(node);
        let served = axum::serve(self.listener, app).await;
        served.map_err(|error| Failure::environment(format!("The server stopped: {error}.")))
    }
}

/// The health check. It needs no token, so it reveals only whether the database answers.
async fn health(node: App) -> (axum::http::StatusCode, Json<serde_json::Value>) {
    let answer = tokio::time::timeout(std::time::Duration::from_secs(3), node.store.now()).await;
    match answer {
        Ok(Ok(_)) => (axum::http::StatusCode::OK, Json(json!({ "status": "ok" }))),
        _ => (axum::http::StatusCode::SERVICE_UNAVAILABLE, Json(json!({ "status": "no database" }))),
    }
}
