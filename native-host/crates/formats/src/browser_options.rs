//! Works out the browser's options for a flow, and keeps their passwords out of what is stored.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_base::settings::Settings;
use surefoot_base::web::take_user;
use surefoot_core::credentials::{looks_like_a_secret, may_name_a_credential};
use surefoot_core::flow::{
    Action, BASE_ORIGIN, BrowserOptions, Flow, Header, HttpCredentials, Input, Proxy, TabAction,
};
use surefoot_core::recording::name_for_host;
use url::Url;

use crate::base_url::Base;

/// The settings' options over the flow's. Every origin is spelt out and has one entry, and every password is either
/// given or named as a secret.
pub fn in_force(flow: &Flow, settings: &Settings) -> BrowserOptions {
    let recorded = flow.base_url.as_deref().and_then(|url| Url::parse(url).ok());
    let mut options = settings.browser_options.0.clone().or(flow.browser_options.clone());
    let mut current = settings.base_url.clone().or(recorded.clone());
    if let Some(credentials) = current.as_mut().and_then(take_credentials) {
        options.http_credentials.insert(0, credentials);
    }
    let screen = settings.screen.as_ref().map(ToString::to_string).or(flow.screen.clone());
    let first =
        || addresses(flow).chain(&screen).find_map(|url| Url::parse(url).ok().filter(|it| it.origin().is_tuple()));
    resolve(options, &Base { recorded, current: current.or_else(first) })
}

fn resolve(mut options: BrowserOptions, base: &Base) -> BrowserOptions {
    let mut seen = BTreeSet::new();
    // An entry for the base URL is dropped if there is none, as for a flow on the desktop.
    let mut keep = |origin: &mut String, what: &str| {
        let Some(url) = base.resolve(origin).ok().filter(|url| url.origin().is_tuple()) else { return false };
        *origin = url.origin().ascii_serialization();
        seen.insert((origin.clone(), what.to_lowercase()))
    };
    options.http_credentials.retain_mut(|it| keep(&mut it.origin, "a password"));
    options.client_certificates.retain_mut(|it| keep(&mut it.origin, "a certificate"));
    options.extra_http_headers.retain_mut(|it| keep(&mut it.origin, &it.name));
    for (name, value) in private_values(&mut options, "") {
        value.get_or_insert(Input::Secret { secret: name });
    }
    options
}

/// The secret that unlocks the PKCS #12 file for this origin.
pub fn certificate_secret(origin: &str) -> String {
    name_for_host("certificate password", origin)
}

/// Takes `user:password@` out of the address.
pub fn take_credentials(url: &mut Url) -> Option<HttpCredentials> {
    let (username, password) = take_user(url)?;
    Some(HttpCredentials { origin: url.origin().ascii_serialization(), username, password: password.map(Input::Text) })
}

/// Replaces each password in the options with a secret, and returns the passwords by those names. `home` is the base
/// URL's origin, which is written as `/`.
pub fn hide_passwords(options: &mut BrowserOptions, home: &str) -> BTreeMap<String, String> {
    let mut passwords = BTreeMap::new();
    for (name, value) in private_values(options, home) {
        if let Some(Input::Text(password)) = value {
            passwords.insert(name.clone(), std::mem::take(password));
        } else if value.is_some() {
            continue;
        }
        *value = Some(Input::Secret { secret: name });
    }
    for origin in options.http_credentials.iter_mut().map(|it| &mut it.origin).filter(|origin| *origin == home) {
        BASE_ORIGIN.clone_into(origin);
    }
    passwords
}

/// Moves `user:password@` from the flow's addresses to its options, and returns the passwords by their secrets' names.
pub fn move_credentials(flow: &mut Flow) -> BTreeMap<String, String> {
    let opened = flow.steps.iter_mut().filter_map(|step| match &mut step.action {
        Action::Tab(TabAction::Navigate { url }) => Some(url),
        _ => None,
    });
    for address in flow.base_url.iter_mut().chain(opened) {
        let Some((user, _)) = address.split('/').nth(2).and_then(|host| host.rsplit_once('@')) else { continue };
        // A password that is a variable is not in the file, and is taken when its step opens the address.
        let credentials = Url::parse(address).ok().as_mut().and_then(take_credentials).filter(|_| !user.contains("${"));
        let known = &mut flow.browser_options.http_credentials;
        // A flow that changes its user halfway must still say where it does so.
        let is_first = |own: &HttpCredentials| known.iter().all(|it| it.origin != own.origin || it == own);
        match credentials {
            Some(own) if is_first(&own) => {
                *address = address.replacen(&format!("{user}@"), "", 1);
                known.extend(Some(own).filter(|own| !known.contains(own)));
            }
            _ => {}
        }
    }
    let home = flow.base_url.as_deref().and_then(|url| Url::parse(url).ok());
    hide_passwords(&mut flow.browser_options, &home.map(|url| url.origin().ascii_serialization()).unwrap_or_default())
}

fn addresses(flow: &Flow) -> impl Iterator<Item = &String> {
    flow.steps.iter().filter_map(|step| match &step.action {
        Action::Tab(TabAction::Navigate { url }) => Some(url),
        _ => None,
    })
}

/// Each value that must not be stored, with the name that its secret has by default.
fn private_values<'a>(options: &'a mut BrowserOptions, home: &str) -> Vec<(String, &'a mut Option<Input>)> {
    let name = |what: &str, origin: &str| name_for_host(what, if origin == BASE_ORIGIN { home } else { origin });
    let is_private = |header: &&mut Header| match &header.value {
        Some(Input::Text(text)) => may_name_a_credential(&header.name) || looks_like_a_secret(text),
        _ => true,
    };
    let passwords = options
        .http_credentials
        .iter_mut()
        .map(|it| (name(HttpCredentials::SECRET_STEM, &it.origin), &mut it.password));
    let proxies = options.proxy.iter_mut().filter(|it| it.username.is_some());
    let headers = options.extra_http_headers.iter_mut().filter(is_private);
    passwords
        .chain(proxies.map(|it| (name(Proxy::SECRET_STEM, &it.server), &mut it.password)))
        .chain(headers.map(|it| (name(&it.name, &it.origin), &mut it.value)))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn credentials_follow_the_base_and_the_first_for_an_origin_counts() {
        let options = json!({ "httpCredentials": [
            { "username": "new" },
            { "origin": "http://old.test", "username": "recorded" },
            { "origin": "https://API.test:443/", "username": "api", "password": { "secret": "API" } },
        ] });
        let base = Base { recorded: Url::parse("http://old.test").ok(), current: Url::parse("http://new.test/a").ok() };
        let expected = json!([
            { "origin": "http://new.test", "username": "new", "password": { "secret": "HTTP_PASSWORD_NEW_TEST" } },
            { "origin": "https://api.test", "username": "api", "password": { "secret": "API" } },
        ]);
        assert_eq!(json!(resolve(serde_json::from_value(options).unwrap(), &base).http_credentials), expected);
    }

    #[test]
    fn a_password_leaves_the_addresses_of_a_flow() {
        let open = |url: &str| json!({ "action": "navigate", "url": url });
        let steps = [open("https://qa:p%40ss@a.test/x?to=b@c"), open("https://qa:${pw}@b.test/")];
        let mut flow = Flow::from_value(json!({ "version": 1, "baseUrl": "https://a.test", "steps": steps })).unwrap();
        assert_eq!(move_credentials(&mut flow), [("HTTP_PASSWORD_A_TEST".to_owned(), "p@ss".to_owned())].into());
        assert_eq!(Vec::from_iter(addresses(&flow)), ["https://a.test/x?to=b@c", "https://qa:${pw}@b.test/"]);
        assert_eq!(flow.secret_names(), ["HTTP_PASSWORD_A_TEST"]);
    }
}
