//! Reading and restoring what keeps a user signed in: cookies, and each origin's storage.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_driver::sign_in::{BLANK_PAGE, BLANK_PAGE_HTML, Cookie, OriginStorage, STORAGE_SCRIPT, site_origin};
use surefoot_driver::{BrowserError, SignIn};

use crate::connection::{Connection, Session, text, without_nulls};
use crate::context::Context;
use crate::runtime::{by_value, returned_value};
use crate::tab::CdpTab;

const TIMEOUT: Duration = Duration::from_secs(30);

pub async fn restore(context: &Context, first: &Arc<CdpTab>, sign_in: &SignIn) -> Result<(), BrowserError> {
    let as_parameter = |cookie: &Cookie| {
        let mut parameter = json!(cookie);
        parameter["expires"] = cookie.expires.filter(|expires| *expires > 0.0).into();
        let is_crossed = cookie.has_cross_site_ancestor.unwrap_or(true);
        let partition = |site| json!({ "topLevelSite": site, "hasCrossSiteAncestor": is_crossed });
        parameter["partitionKey"] = cookie.partition_key.as_ref().map(partition).into();
        without_nulls(parameter)
    };
    if !sign_in.cookies.is_empty() {
        let cookies: Value = sign_in.cookies.iter().map(as_parameter).collect();
        let params = json!({ "cookies": cookies, "browserContextId": context.id });
        context.connection.call(&None, "Storage.setCookies", params, TIMEOUT).await?;
    }
    if sign_in.origins.is_empty() {
        return Ok(());
    }
    let visits = sign_in.origins.iter().map(|stored| (stored.origin.clone(), json!(stored)));
    call_on_each_origin(first, visits.collect()).await?;
    first.handle().open_and_wait("about:blank").await?;
    first.call("Page.resetNavigationHistory", json!({})).await.map(drop)
}

/// Session storage belongs to its tab, so none is read if the first tab has closed.
pub async fn read(context: &Context, first: &Arc<CdpTab>) -> Result<SignIn, BrowserError> {
    let params = json!({ "browserContextId": context.id });
    let mut reply = context.connection.call(&None, "Storage.getCookies", params, TIMEOUT).await?;
    for cookie in reply["cookies"].as_array_mut().into_iter().flatten() {
        let mut partition = cookie["partitionKey"].take();
        cookie["partitionKey"] = partition["topLevelSite"].take();
        cookie["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"].take();
    }
    let cookies = BrowserError::parse(reply["cookies"].take())?;

    let shown: BTreeSet<String> = context.tabs().iter().flat_map(|tab| tab.activity.borrow().origins.clone()).collect();
    let visits = shown.iter().filter_map(|origin| Some((site_origin(origin)?, Value::Null))).collect();
    let tab = if first.handle().is_closed() { context.create_tab(json!({})).await? } else { Arc::clone(first) };
    let mut origins: Vec<OriginStorage> = BrowserError::parse(call_on_each_origin(&tab, visits).await?.into())?;
    origins.retain(|stored| !stored.is_empty());
    Ok(SignIn { cookies, origins })
}

/// Answers a `Fetch.requestPaused` event if it is for the empty page, and returns whether it was.
pub fn serve_blank_page(connection: &Connection, session: &Session, params: &Value) -> bool {
    let id = &params["requestId"];
    if !text(&params["request"]["url"]).ends_with(BLANK_PAGE) {
        return false;
    }
    let page = json!({
        "requestId": id,
        "responseCode": 200,
        "responseHeaders": [{ "name": "content-type", "value": "text/html" }],
        "body": BASE64_STANDARD.encode(BLANK_PAGE_HTML),
    });
    connection.notify(session, "Fetch.fulfillRequest", page);
    true
}

/// Opens each origin's blank page, and calls the storage script there with that origin's argument.
async fn call_on_each_origin(tab: &Arc<CdpTab>, origins: Vec<(String, Value)>) -> Result<Vec<Value>, BrowserError> {
    tab.call("Network.setBypassServiceWorker", json!({ "bypass": true })).await?;
    tab.call("Fetch.enable", json!({})).await?;
    let mut results = Vec::new();
    for (origin, argument) in origins {
        tab.handle().open_and_wait(&format!("{origin}{BLANK_PAGE}")).await?;
        let world = tab.world(&tab.top_frame(), &tab.session).await?;
        let params = json!({
            "functionDeclaration": STORAGE_SCRIPT,
            "awaitPromise": true,
            "executionContextId": world,
            "arguments": [by_value(argument)],
            "returnByValue": true,
        });
        results.push(returned_value(tab.call("Runtime.callFunctionOn", params).await?)?);
    }
    tab.update_interception(&tab.session);
    tab.call("Network.setBypassServiceWorker", json!({ "bypass": false })).await.map(|_| results)
}
