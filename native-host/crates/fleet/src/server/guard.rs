//! Authenticates and authorizes requests. Any page in the user's browser can reach loopback, so the `Host` and `Origin`
//! headers are checked as well as the token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{HeaderMap, HeaderValue};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use surefoot_base::digest::sha256;
use surefoot_base::outcome::Failure;
use surefoot_store::{Store, Token};
use url::{Host, Url};

use super::wire::ApiError;
use crate::jobs::tokens::OWNER;

pub struct Guard {
    store: Store,
    /// The digests of the owner's tokens. Comparing digests keeps the comparison's timing from leaking a token.
    keys: Vec<String>,
    hosts: Vec<String>,
    is_loopback: bool,
}

impl Guard {
    pub fn new(store: Store, keys: &[&str], hosts: Vec<String>, is_loopback: bool) -> Guard {
        Guard { store, keys: keys.iter().map(|key| sha256(key.as_bytes())).collect(), hosts, is_loopback }
    }

    /// Whether the server answers to this host. Any other name could be one that an attacker has pointed at this
    /// machine (DNS rebinding).
    fn knows(&self, site: &Url) -> bool {
        match site.host() {
            Some(Host::Domain(name)) => {
                name == "localhost" || self.is_named(site) || (!self.is_loopback && name == crate::jobs::host())
            }
            _ => !self.is_loopback || surefoot_base::web::is_loopback(site) || self.is_named(site),
        }
    }

    fn is_named(&self, site: &Url) -> bool {
        self.hosts.iter().any(|host| site.host_str() == Some(host))
    }

    fn check_site(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let host = text(headers, header::HOST).filter(|host| !host.contains(['@', '/', '\\', '?', '#']));
        let at = |scheme: &str| Url::parse(&format!("{scheme}://{}", host?)).ok();
        if !at("http").is_some_and(|site| self.knows(&site)) {
            return Err(Failure::usage("This server does not answer to that host name.")
                .with_remedy("If the name is its own, start it with --allow-host NAME."));
        }
        let origin = text(headers, header::ORIGIN).and_then(|origin| Url::parse(origin).ok());
        // A reverse proxy may rewrite `Host` to its own name for this server, which then differs from `Origin`.
        let is_proxied = |origin: &Url| self.is_named(origin) && at("http").is_some_and(|site| !self.is_named(&site));
        let is_own = |origin: Url| {
            at(origin.scheme()).is_some_and(|site| site.origin() == origin.origin()) || is_proxied(&origin)
        };
        if headers.contains_key(header::ORIGIN) && !origin.is_some_and(is_own) {
            return Err(Failure::usage("Pages of other sites may not use this server."));
        }
        Ok(())
    }
}

pub async fn require_own_site(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.check_site(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(failure) => ApiError::forbidden(failure).into_response(),
    };
    for (name, value) in [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
        // A run's files come from the application under test, so they must not run scripts in this server's origin.
        (
            header::CONTENT_SECURITY_POLICY,
            "sandbox; default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'",
        ),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub async fn require_token(
    State(guard): State<Arc<Guard>>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let token = match request_token(request.headers()) {
        Some(key) if guard.keys.contains(&sha256(key.as_bytes())) => {
            Some(Token { name: OWNER.to_owned(), is_admin: true, ..Token::default() })
        }
        // The database error is hidden, because the caller has not been authenticated.
        Some(key) => {
            guard.store.token_with(key).await.map_err(|_| Failure::environment("Tokens cannot be checked now."))?
        }
        None => None,
    };
    let Some(token) = token else {
        let failure =
            Failure::usage("This needs a valid token.").with_remedy("Send the header `Authorization: Bearer TOKEN`.");
        return Ok(
            ([(header::WWW_AUTHENTICATE, "Bearer")], ApiError::new(StatusCode::UNAUTHORIZED, failure)).into_response()
        );
    };
    request.extensions_mut().insert(token);
    Ok(next.run(request).await)
}

pub async fn require_admin(request: Request, next: Next) -> Result<Response, ApiError> {
    may(request.extensions().get::<Token>().is_some_and(|token| token.is_admin), "do this")?;
    Ok(next.run(request).await)
}

pub fn may(is_allowed: bool, what: &str) -> Result<(), ApiError> {
    is_allowed
        .then_some(())
        .ok_or_else(|| ApiError::forbidden(Failure::usage(format!("Only an admin's token may {what}."))))
}

/// Returns the token in the `Authorization` header or in a WebSocket subprotocol, `token.TOKEN`. A browser cannot set
/// other headers on a WebSocket, and a token in the URL would end up in logs.
fn request_token(headers: &HeaderMap) -> Option<&str> {
    let bearer = text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, key)| key.trim());
    bearer.or_else(|| {
        text(headers, header::SEC_WEBSOCKET_PROTOCOL)?.split(',').find_map(|it| it.trim().strip_prefix("token."))
    })
}

fn text(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
