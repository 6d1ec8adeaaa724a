//! Reading and restoring what keeps a user signed in: cookies, and each origin's storage.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use surefoot_driver::sign_in::{BLANK_PAGE, Cookie, OriginStorage, STORAGE_SCRIPT, SameSite};
use surefoot_driver::support::connection::{text, without_nulls};
use surefoot_driver::{BrowserError, SignIn};
use url::Url;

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
    let shown: BTreeSet<_> =
        context.opened.tabs().iter().flat_map(|tab| tab.activity.borrow().origins.clone()).collect();
    let cookies = read_cookies(context, &shown).await?;
    let tab = if first.handle().is_closed() { context.create_tab("window").await? } else { Arc::clone(first) };
    let mut origins = Vec::new();
    for origin in shown {
        let stored: OriginStorage = BrowserError::parse(call_on_origin(context, &tab, &origin, Value::Null).await?)?;
        origins.extend(Some(stored).filter(|stored| !stored.is_empty()));
    }
    Ok(SignIn { cookies, origins })
}

/// A cookie does not say under which top page it was set. So each of those is asked which other sites' cookies it has.
async fn read_cookies(context: &Context, origins: &BTreeSet<String>) -> Result<Vec<Cookie>, BrowserError> {
    let under = async |origin: Option<&String>| {
        let partition =
            without_nulls(json!({ "type": "storageKey", "userContext": context.id, "sourceOrigin": origin }));
        let reply = context.call("storage.getCookies", json!({ "partition": partition })).await?;
        Ok::<_, BrowserError>(reply["cookies"].as_array().cloned().unwrap_or_default())
    };
    let mut all: Vec<_> = under(None).await?.into_iter().map(|cookie| (cookie, None)).collect();
    for (origin, url) in origins.iter().filter_map(|origin| Some((origin, Url::parse(origin).ok()?))) {
        let host = url.host_str().unwrap_or_default();
        let is_foreign = |cookie: &Value| !host.ends_with(text(&cookie["domain"]).trim_start_matches('.'));
        for foreign in under(Some(origin)).await?.into_iter().filter(is_foreign) {
            let same = all.iter_mut().find(|(cookie, site)| site.is_none() && *cookie == foreign);
            same.into_iter().for_each(|(_, site)| *site = Some(format!("{}://{host}", url.scheme())));
        }
    }
    Ok(all.into_iter().map(|(cookie, partition_key)| Cookie { partition_key, ..read_cookie(&cookie) }).collect())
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
