//! Reading and restoring what keeps a user signed in: cookies, and each origin's storage.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use surefoot_driver::sign_in::{BLANK_PAGE, Cookie, OriginStorage, STORAGE_SCRIPT, SameSite};
use surefoot_driver::support::connection::{text, without_nulls};
use surefoot_driver::{BrowserError, SignIn};

use crate::context::Context;
use crate::network::bytes;
use crate::tab::BidiTab;
use crate::values::{from_json, returned};

pub async fn restore(context: &Context, first: &Arc<BidiTab>, sign_in: &SignIn) -> Result<(), BrowserError> {
    let set = |cookie: &Cookie| {
        let partition =
            json!({ "type": "storageKey", "userContext": context.id, "sourceOrigin": cookie.partition_key });
        context
            .call("storage.setCookie", json!({ "cookie": write_cookie(cookie), "partition": without_nulls(partition) }))
    };
    try_join_all(sign_in.cookies.iter().map(set)).await?;
    for stored in &sign_in.origins {
        call_on_origin(context, first, &stored.origin, json!(stored)).await?;
    }
    if sign_in.origins.is_empty() { Ok(()) } else { first.handle().open_and_wait("about:blank").await }
}

/// Session storage belongs to its tab, so none is read if the first tab has closed.
pub async fn read(context: &Context, first: &Arc<BidiTab>) -> Result<SignIn, BrowserError> {
    let partition = json!({ "type": "storageKey", "userContext": context.id });
    let reply = context.call("storage.getCookies", json!({ "partition": partition })).await?;
    let cookies = reply["cookies"].as_array().into_iter().flatten().map(read_cookie).collect();
    let shown: BTreeSet<_> =
        context.opened.tabs().iter().flat_map(|tab| tab.activity.borrow().origins.clone()).collect();
    let tab = if first.handle().is_closed() { context.create_tab("window").await? } else { Arc::clone(first) };
    let mut origins = Vec::new();
    for origin in shown {
        let stored: OriginStorage = BrowserError::parse(call_on_origin(context, &tab, &origin, Value::Null).await?)?;
        origins.extend(Some(stored).filter(|stored| !stored.is_empty()));
    }
    Ok(SignIn { cookies, origins })
}

/// Opens the origin's blank page, and calls the storage script there. That page has no scripts of its own, so no
/// sandbox is needed.
async fn call_on_origin(
    context: &Context,
    tab: &Arc<BidiTab>,
    origin: &str,
    saved: Value,
) -> Result<Value, BrowserError> {
    context.intercept();
    tab.handle().open_and_wait(&format!("{origin}{BLANK_PAGE}")).await?;
    let params = json!({
        "functionDeclaration": format!("async (saved) => JSON.stringify(await ({STORAGE_SCRIPT})(JSON.parse(saved)) ?? null)"),
        "arguments": [from_json(&saved.to_string().into())],
        "target": { "context": tab.id },
        "awaitPromise": true,
    });
    let result = text(&returned(tab.call("script.callFunction", params).await?)?["value"]);
    surefoot_driver::support::connection::parse(result.as_bytes()).map_err(|_| BrowserError::Gone)
}

fn write_cookie(cookie: &Cookie) -> Value {
    let same_site = match cookie.same_site {
        Some(SameSite::Strict) => Some("strict"),
        Some(SameSite::Lax) => Some("lax"),
        // Firefox refuses this for a cookie that is not secure.
        Some(SameSite::None) if cookie.secure => Some("none"),
        Some(SameSite::None) | None => None,
    };
    without_nulls(json!({
        "name": cookie.name,
        "value": { "type": "string", "value": cookie.value },
        "domain": cookie.domain,
        "path": cookie.path,
        "httpOnly": cookie.http_only,
        "secure": cookie.secure,
        "sameSite": same_site,
        "expiry": cookie.expires.filter(|expires| *expires > 0.0).map(|expires| expires as u64),
    }))
}

fn read_cookie(cookie: &Value) -> Cookie {
    let named = [("strict", SameSite::Strict), ("lax", SameSite::Lax), ("none", SameSite::None)];
    Cookie {
        name: text(&cookie["name"]),
        value: bytes(&cookie["value"]).unwrap_or_default(),
        domain: text(&cookie["domain"]),
        path: text(&cookie["path"]),
        expires: Some(cookie["expiry"].as_f64().unwrap_or(-1.0)),
        http_only: cookie["httpOnly"] == true,
        secure: cookie["secure"] == true,
        same_site: named.into_iter().find(|(name, _)| cookie["sameSite"] == *name).map(|(_, it)| it),
        partition_key: None,
        has_cross_site_ancestor: None,
    }
}
