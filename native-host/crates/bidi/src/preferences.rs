//! The preferences that Firefox is started with.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_core::flow::ColorScheme;
use surefoot_driver::LaunchOptions;
use surefoot_driver::access::Network;
use url::Url;

/// Firefox would contact its maker or a partner for each of these.
const OUTSIDE_SERVICES: [&str; 33] = [
    "app.normandy.enabled",
    "app.shield.optoutstudies.enabled",
    "app.update.auto",
    "browser.discovery.enabled",
    "browser.ml.enable",
    "browser.newtabpage.enabled",
    "browser.newtabpage.activity-stream.testing.shouldInitializeFeeds",
    "browser.newtabpage.activity-stream.showSponsoredTopSites",
    "browser.newtabpage.activity-stream.telemetry",
    "browser.safebrowsing.blockedURIs.enabled",
    "browser.safebrowsing.downloads.enabled",
    "browser.safebrowsing.malware.enabled",
    "browser.safebrowsing.phishing.enabled",
    "browser.safebrowsing.update.enabled",
    "browser.search.suggest.enabled",
    "browser.search.update",
    "browser.topsites.contile.enabled",
    "browser.translations.enable",
    "browser.urlbar.quicksuggest.enabled",
    "datareporting.healthreport.uploadEnabled",
    "datareporting.policy.dataSubmissionEnabled",
    "datareporting.usage.uploadEnabled",
    "dom.push.connection.enabled",
    "extensions.blocklist.enabled",
    "extensions.getAddons.cache.enabled",
    "extensions.systemAddon.update.enabled",
    "extensions.update.enabled",
    "identity.fxaccounts.enabled",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "security.certerrors.mitm.priming.enabled",
    "security.remote_settings.intermediates.enabled",
];

/// Each of these would show a panel or a prompt over the page, or cost time and do nothing for a run.
const DISTRACTIONS: [&str; 20] = [
    "browser.aboutwelcome.enabled",
    "browser.download.alwaysOpenPanel",
    "browser.formfill.enable",
    "browser.newtab.preload",
    "browser.pagethumbnails.enabled",
    "browser.preonboarding.enabled",
    "browser.sessionstore.resume_from_crash",
    "browser.shell.checkDefaultBrowser",
    "browser.tabs.unloadOnLowMemory",
    "browser.tabs.warnOnClose",
    "dom.disable_open_during_load",
    "dom.ipc.processPriorityManager.enabled",
    "dom.ipc.reportProcessHangs",
    "extensions.formautofill.addresses.enabled",
    "extensions.formautofill.creditCards.enabled",
    "general.smoothScroll",
    "network.manage-offline-status",
    "signon.autofillForms",
    "signon.rememberSignons",
    "widget.windows.window_occlusion_tracking.enabled",
];

fn others() -> Value {
    json!({
        // Firefox's own list for automation also lets local pages read every local file.
        "remote.prefs.recommended": false,
        // Only small replies are read, as soon as they end, so the browser needs to keep little.
        "remote.network.maxTotalDataSize": 16 << 20,
        // The call stack of a request then tells whether a timer sent it.
        "javascript.options.asyncstack_capture_debuggee_only": false,
        "app.update.disabledForTesting": true,
        "browser.region.network.url": "",
        "geo.provider.network.url": "",
        "services.settings.server": "data:,#remote-settings-dummy/v1",
        "telemetry.fog.test.localhost_port": -1,
        "network.trr.mode": 5,
        "browser.startup.page": 0,
        "browser.startup.homepage_override.mstone": "ignore",
        "browser.toolbars.bookmarks.visibility": "never",
        "termsofuse.bypassNotification": true,
        "geo.provider.testing": true,
        "geo.prompt.open_system_prefs": false,
        "dom.permissions.testing.enabled": true,
        "permissions.isolateBy.userContext": true,
        // A page has the focus even while another program's window is in front.
        "focusmanager.testmode": true,
        // Without these, Firefox would ignore input in a page's first moments, and limit its dialogs and navigations.
        "dom.input_events.security.minNumTicks": 0,
        "dom.input_events.security.minTimeElapsedInMS": 0,
        "dom.successive_dialog_time_limit": 0,
        "dom.navigation.navigationRateLimit.count": 0,
        "dom.max_script_run_time": 0,
        "dom.file.createInChild": true,
        "apz.content_response_timeout": 60000,
        "mousewheel.allow_scrolling_more_than_one_page": true,
        "network.http.prompt-temp-redirect": false,
        "browser.http.blank_page_with_error_response.enabled": true,
        // As in Chrome, going back loads the page again, and an address means the scheme that it names.
        "browser.sessionhistory.max_total_viewers": 0,
        "dom.security.https_first": false,
        // As in Chrome, a PDF is a download that opens no tab.
        "pdfjs.disabled": true,
        // The protocol's mouse does not reach a frame that runs in another process.
        "fission.webContentIsolationStrategy": 0,
        // Each spare process costs time to start, and a run seldom needs more than one.
        "dom.ipc.processPrelaunch.fission.number": 1,
    })
}

/// The text of the profile's `user.js`.
pub fn user_js(options: &LaunchOptions) -> String {
    let mut all = others();
    OUTSIDE_SERVICES.iter().chain(&DISTRACTIONS).for_each(|name| all[name] = false.into());
    all["layout.css.prefers-color-scheme.content-override"] =
        u8::from(options.color_scheme != Some(ColorScheme::Dark)).into();
    for method in ["negotiate-auth", "automatic-ntlm-auth"] {
        all[format!("network.{method}.trusted-uris")] = host_list(&options.network.auth_servers.join(",")).into();
    }
    if let Some(script) = proxy_script(&options.network) {
        all["network.proxy.type"] = 2.into();
        all["network.proxy.autoconfig_url"] =
            format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(script)).into();
        // Without these, Firefox would go past the proxy for this machine's own addresses, and whenever the proxy fails.
        all["network.proxy.allow_hijacking_localhost"] = true.into();
        all["network.proxy.failover_direct"] = false.into();
    }
    all.as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| format!("user_pref({}, {value});\n", json!(name)))
        .collect()
}

/// A proxy auto-config script, because the plain settings have one list of exceptions for all proxies.
fn proxy_script(network: &Network) -> Option<String> {
    let entry = |url: &String| {
        let url = Url::parse(url).ok()?;
        let kind = if url.scheme() == "http" { "PROXY".to_owned() } else { url.scheme().to_uppercase() };
        Some(format!("{kind} {}:{}", url.host_str()?, url.port_or_known_default().unwrap_or(1080)))
    };
    let (secure, named) = (network.certificate_proxy.as_ref().and_then(entry), network.proxy.as_ref());
    let exceptions = named.and_then(|proxy| proxy.bypass.as_deref()).unwrap_or_default().split([',', ';', ' ']);
    let exceptions: Vec<_> =
        exceptions.map(|it| if it.starts_with('.') { format!("*{it}") } else { it.into() }).collect();
    let choices = json!([secure, named.and_then(|proxy| entry(&proxy.url)), exceptions]);
    (secure.is_some() || named.is_some()).then(|| {
        format!(
            "function FindProxyForURL(url, host) {{
                const [secure, named, exceptions] = {choices};
                if (secure && /^(https|wss):/.test(url)) return secure;
                const names = [host, url.split('/')[2]];
                return named && !exceptions.some((it) => names.some((name) => shExpMatch(name, it))) ? named : 'DIRECT';
            }}"
        )
    })
}

/// Firefox writes `*.example.com` as `.example.com`.
fn host_list(hosts: &str) -> String {
    let hosts = hosts.split([',', ';', ' ']).map(|host| host.trim_start_matches('*'));
    hosts.filter(|host| !host.is_empty()).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_stays_one_preference() {
        let mut options = LaunchOptions::default();
        options.network.auth_servers = vec!["*.a.test".to_owned(), "b\");\nuser_pref(\"x".to_owned()];
        let text = user_js(&options);
        assert!(text.contains(r#"("network.negotiate-auth.trusted-uris", ".a.test,b\"),\nuser_pref(\"x");"#));
        assert!(!text.contains("\nuser_pref(\"x"));
    }
}
