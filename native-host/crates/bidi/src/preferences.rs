//! The preferences that Firefox is started with.

use serde_json::{Value, json};
use surefoot_core::flow::ColorScheme;
use surefoot_driver::LaunchOptions;
use surefoot_driver::access::ProxyServer;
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
    options.network.proxy.iter().for_each(|proxy| use_proxy(proxy, &mut all));
    all.as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| format!("user_pref({}, {value});\n", json!(name)))
        .collect()
}

fn use_proxy(ProxyServer { url, bypass, is_for_https_only }: &ProxyServer, all: &mut Value) {
    let Ok(url) = Url::parse(url) else { return };
    let kinds: &[&str] = match url.scheme() {
        scheme if scheme.starts_with("socks") => &["socks"],
        _ if *is_for_https_only => &["ssl"],
        _ => &["http", "ssl"],
    };
    for kind in kinds {
        all[format!("network.proxy.{kind}")] = url.host_str().into();
        all[format!("network.proxy.{kind}_port")] = url.port_or_known_default().unwrap_or(1080).into();
    }
    all["network.proxy.type"] = 1.into();
    all["network.proxy.socks_version"] = if url.scheme() == "socks4" { 4 } else { 5 }.into();
    all["network.proxy.no_proxies_on"] = host_list(bypass.as_deref().unwrap_or_default()).into();
    // Without these, Firefox would go past the proxy for this machine's own addresses, and whenever the proxy fails.
    all["network.proxy.allow_hijacking_localhost"] = true.into();
    all["network.proxy.failover_direct"] = false.into();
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
