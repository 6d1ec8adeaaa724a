//! Reading and restoring what keeps a user signed in: cookies, and each origin's storage.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_driver::sign_in::{Cookie, OriginStorage, site_origin};
use surefoot_driver::{BrowserError, SignIn};
use tokio::time::Instant;

use crate::connection::{Connection, Session, text, without_nulls};
use crate::context::Context;
use crate::runtime::{by_value, returned_value};
use crate::tab::CdpTab;

const TIMEOUT: Duration = Duration::from_secs(30);

/// The path of the empty page through which an origin's storage is reached. No request for it reaches a server.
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

pub async fn restore(context: &Context, first: &Arc<CdpTab>, sign_in: &SignIn) -> Result<(), BrowserError> {
    let as_parameter = |cookie: &Cookie| {
        let mut parameter = json!(cookie);
        parameter["expires"] = cookie.expires.filter(|expires| *expires > 0.0).into();
        without_nulls(parameter)
    };
    let cookies: Value = sign_in.cookies.iter().map(as_parameter).collect();
    let params = json!({ "cookies": cookies, "browserContextId": context.id });
    context.connection.call(&None, "Storage.setCookies", params, TIMEOUT).await?;
    if sign_in.origins.is_empty() {
        return Ok(());
    }
    let visits = sign_in.origins.iter().map(|stored| (stored.origin.clone(), json!(stored)));
    call_on_each_origin(first, visits.collect(), WRITE).await?;
    open_and_wait(first, "about:blank").await?;
    first.call("Page.resetNavigationHistory", json!({})).await.map(drop)
}

/// Session storage belongs to its tab, so none is read if the first tab has closed.
pub async fn read(context: &Context, first: &Arc<CdpTab>) -> Result<SignIn, BrowserError> {
    let params = json!({ "browserContextId": context.id });
    let mut reply = context.connection.call(&None, "Storage.getCookies", params, TIMEOUT).await?;
    let cookies = BrowserError::parse(reply["cookies"].take())?;

    let shown: BTreeSet<String> = context.tabs().iter().flat_map(|tab| tab.activity.borrow().origins.clone()).collect();
    let visits = shown.iter().filter_map(|origin| Some((site_origin(origin)?, Value::Null))).collect();
    let tab = if first.handle().is_closed() { context.create_tab(json!({})).await? } else { Arc::clone(first) };
    let mut origins: Vec<OriginStorage> = BrowserError::parse(call_on_each_origin(&tab, visits, READ).await?.into())?;
    origins.retain(|stored| !stored.local_storage.is_empty() || !stored.session_storage.is_empty());
    Ok(SignIn { cookies, origins })
}

/// Answers a `Fetch.requestPaused` event. Any other request was paused just as holding ended, and goes on.
pub fn serve_blank_page(connection: &Connection, session: &Session, params: &Value) {
    let id = &params["requestId"];
    if !text(&params["request"]["url"]).ends_with(BLANK_PAGE) {
        return connection.notify(session, "Fetch.continueRequest", json!({ "requestId": id }));
    }
    let page = json!({
        "requestId": id,
        "responseCode": 200,
        "responseHeaders": [{ "name": "content-type", "value": "text/html" }],
        "body": BASE64_STANDARD.encode("<link rel=icon href=data:,>"),
    });
    connection.notify(session, "Fetch.fulfillRequest", page);
}

/// Opens each origin's blank page, and calls the function there with that origin's argument.
async fn call_on_each_origin(
    tab: &Arc<CdpTab>,
    origins: Vec<(String, Value)>,
    source: &str,
) -> Result<Vec<Value>, BrowserError> {
    tab.call("Network.setBypassServiceWorker", json!({ "bypass": true })).await?;
    tab.call("Fetch.enable", json!({})).await?;
    let mut results = Vec::new();
    for (origin, argument) in origins {
        open_and_wait(tab, &format!("{origin}{BLANK_PAGE}")).await?;
        let world = tab.world(&tab.top_frame(), &tab.session).await?;
        let params = json!({
            "functionDeclaration": source,
            "executionContextId": world,
            "arguments": [by_value(argument)],
            "returnByValue": true,
        });
        results.push(returned_value(tab.call("Runtime.callFunctionOn", params).await?)?);
    }
    tab.update_interception(&tab.session);
    tab.call("Network.setBypassServiceWorker", json!({ "bypass": false })).await.map(|_| results)
}

async fn open_and_wait(tab: &Arc<CdpTab>, url: &str) -> Result<(), BrowserError> {
    let tab = tab.handle();
    let (mark, deadline) = (tab.mark(), Instant::now() + TIMEOUT);
    if let Some(error) = tab.navigate(url).await? {
        return Err(BrowserError::Refused { method: format!("to open {url}"), message: error.reason });
    }
    tab.wait_for_navigation(&mark, deadline).await?;
    tab.settle(&mark, deadline).await.map(drop)
}
