//! Reading and restoring what keeps a user signed in: cookies, and each origin's storage.

use std::collections::BTreeSet;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::{fetch, network, page, storage};
use chromiumoxide::cdp::js_protocol::runtime::CallFunctionOnParams;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::connection::{BrowserError, Connection, Session};
use super::document::{argument, parse, result};
use super::tab::Tab;
use super::tabs::Tabs;
use super::untyped::Loose;

const PATIENCE: Duration = Duration::from_secs(30);

const BLANK_PAGE: &str = "/surefoot-blank";

const READ: &str = "function () {
    const list = (store) => Array.from({ length: store.length }, (_, index) => store.key(index)).sort()
        .map((name) => ({ name, value: store.getItem(name) }));
    return { origin, localStorage: list(localStorage), sessionStorage: list(sessionStorage) };
}";
const WRITE: &str = "function (saved) {
    for (const store of ['localStorage', 'sessionStorage'])
        for (const { name, value } of saved[store] ?? []) globalThis[store].setItem(name, value);
}";

/// Playwright's `storageState`, with session storage added. It has no `Debug`, because it is as good as a password.
#[derive(Serialize, Deserialize)]
pub struct SignIn {
    cookies: Vec<Cookie>,
    #[serde(default)]
    origins: Vec<Stored>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    name: String,
    value: String,
    domain: String,
    path: String,
    /// Seconds since the Unix epoch, or -1 for the end of the session.
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    same_site: Option<network::CookieSameSite>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    session_storage: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

impl SignIn {
    /// The first origin that is not a site's, by its position.
    pub fn odd_origin(&self) -> Option<usize> {
        self.origins.iter().position(|stored| site_origin(&stored.origin).is_none())
    }
}

impl Tabs {
    /// Call this before the first page is opened.
    pub async fn restore(&self, state: &SignIn) -> Result<(), BrowserError> {
        let cookies = state.cookies.iter().map(|cookie| network::CookieParam {
            domain: Some(cookie.domain.clone()),
            path: Some(cookie.path.clone()),
            expires: cookie.expires.filter(|expires| *expires > 0.0).map(network::TimeSinceEpoch::new),
            http_only: Some(cookie.http_only),
            secure: Some(cookie.secure),
            same_site: cookie.same_site.clone(),
            ..network::CookieParam::new(&cookie.name, &cookie.value)
        });
        let browser_context_id = self.group.context.clone().map(Into::into);
        self.group
            .connection
            .call(&None, storage::SetCookiesParams { cookies: cookies.collect(), browser_context_id }, PATIENCE)
            .await?;
        if state.origins.is_empty() {
            return Ok(());
        }
        let visits = state.origins.iter().map(|stored| (stored.origin.clone(), json!(stored)));
        self.first().visit(visits.collect(), WRITE).await?;
        self.first().open_and_wait("about:blank").await?;
        self.first().call(page::ResetNavigationHistoryParams::default()).await.map(drop)
    }

    /// Leaves the first tab on an empty page. Session storage goes with its tab, so a closed one has none.
    pub async fn sign_in(&self) -> Result<SignIn, BrowserError> {
        let browser_context_id = self.group.context.clone().map(Into::into);
        let cookies = self
            .group
            .connection
            .call(&None, Loose(storage::GetCookiesParams { browser_context_id }), PATIENCE)
            .await?;
        let cookies = parse(json!({ "value": cookies["cookies"] }))?;

        let tabs = self.group.seen.borrow().tabs.clone();
        let origins: BTreeSet<String> =
            tabs.iter().flat_map(|tab| tab.shared.activity.borrow().origins.clone()).collect();
        let visits = origins.iter().filter_map(|origin| Some((site_origin(origin)?, Value::Null))).collect();
        let tab = if self.first().is_closed() { self.open().await? } else { self.first().clone() };
        let mut origins: Vec<Stored> =
            tab.visit(visits, READ).await?.into_iter().map(parse).collect::<Result<_, _>>()?;
        origins.retain(|stored| !stored.local_storage.is_empty() || !stored.session_storage.is_empty());
        Ok(SignIn { cookies, origins })
    }
}

impl Tab {
    /// Calls the function on a blank page of each origin, with its argument. No request reaches a server.
    async fn visit(&self, origins: Vec<(String, Value)>, function: &str) -> Result<Vec<Value>, BrowserError> {
        self.call(network::SetBypassServiceWorkerParams::new(true)).await?;
        self.call(fetch::EnableParams::default()).await?;
        let mut results = Vec::new();
        for (origin, value) in origins {
            self.open_and_wait(&format!("{origin}{BLANK_PAGE}")).await?;
            let top = self.shared.activity.borrow().top.clone();
            let call = CallFunctionOnParams {
                execution_context_id: Some(self.world(&top, &self.shared.session).await?),
                arguments: Some(vec![argument(value)]),
                return_by_value: Some(true),
                ..CallFunctionOnParams::new(function)
            };
            results.push(result(self.call(Loose(call)).await?)?);
        }
        self.shared.intercept(&self.shared.session);
        self.call(network::SetBypassServiceWorkerParams::new(false)).await.map(|_| results)
    }

    async fn open_and_wait(&self, url: &str) -> Result<(), BrowserError> {
        let (mark, deadline) = (self.mark(), Instant::now() + PATIENCE);
        if let Some(message) = self.navigate(url).await? {
            return Err(BrowserError::Refused { method: format!("to open {url}"), message });
        }
        self.wait_for_navigation(&mark, deadline).await?;
        self.settle(&mark, deadline).await.map(drop)
    }
}

/// Answers a `Fetch.requestPaused` event. A request that is not a visit's was paused just as holding ended.
pub(super) fn serve_blank_page(connection: &Connection, session: &Session, params: &Value) {
    let id = params["requestId"].as_str().unwrap_or_default().to_owned();
    if !params["request"]["url"].as_str().is_some_and(|url| url.ends_with(BLANK_PAGE)) {
        return connection.tell(session, fetch::ContinueRequestParams::new(id));
    }
    let page = fetch::FulfillRequestParams {
        response_headers: Some(vec![fetch::HeaderEntry::new("content-type", "text/html")]),
        body: Some(BASE64_STANDARD.encode("<link rel=icon href=data:,>").into()),
        ..fetch::FulfillRequestParams::new(id, 200)
    };
    connection.tell(session, page);
}

fn site_origin(text: &str) -> Option<String> {
    let url = url::Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}
