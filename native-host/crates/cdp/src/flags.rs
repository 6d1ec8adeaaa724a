//! The switches and the preferences that a browser is started with.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use surefoot_driver::access::{Network, ProxyServer};

/// These turn off the browser's own network traffic, and the throttling and prompts that would make runs differ.
pub const FLAGS: [&str; 29] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-popup-blocking",
    "--disable-search-engine-choice-screen",
    "--disable-sync",
    // No switch turns these three off, so they are sent to a port that the browser refuses to connect to.
    "--gaia-url=http://127.0.0.1:9",
    "--gcm-checkin-url=http://127.0.0.1:9",
    "--component-updater=url-source=http://127.0.0.1:9",
    // Without this, builds that are not Google's turn on every experiment, which makes them slower.
    "--disable-field-trial-config",
    // The address bar's popups and the spare renderer would cost every fresh context three more processes.
    "--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,PaintHolding,HttpsUpgrades,\
        WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,RenderDocument,\
        NetworkTimeServiceQuerying,msForceBrowserSignIn,TcpPortRandomizationWin",
    // A screenshot then waits for one frame fewer.
    "--enable-features=CDPScreenshotNewSurface",
    "--force-color-profile=srgb",
    "--password-store=basic",
    "--use-mock-keychain",
    // On Windows, Chrome would start itself again when elevated, and Edge under a compatibility layer. The new process
    // would lack the pipe.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
];

pub fn for_network(network: &Network) -> Vec<String> {
    let mut flags = Vec::from_iter(network.ignores_https_errors.then(|| "--ignore-certificate-errors".to_owned()));
    flags.extend(network.trusted_key.iter().map(|key| format!("--ignore-certificate-errors-spki-list={key}")));
    if !network.auth_servers.is_empty() {
        flags.push(format!("--auth-server-allowlist={}", network.auth_servers.join(",")));
    }
    let own = network.certificate_proxy.as_ref().map(|url| ProxyServer { url: format!("https={url}"), bypass: None });
    if let Some(ProxyServer { url, bypass }) = own.as_ref().or(network.proxy.as_ref()) {
        flags.push(format!("--proxy-server={url}"));
        // Without the first rule, the browser would go past the proxy for this machine's own addresses.
        let hosts = bypass.iter().flat_map(|hosts| hosts.split([',', ';', ' '])).filter(|host| !host.is_empty());
        let rules: Vec<_> = ["<-loopback>"].into_iter().chain(hosts).collect();
        flags.push(format!("--proxy-bypass-list={}", rules.join(";")));
    }
    flags
}

/// The files to put into the new profile, for what has no switch.
pub fn profile_files(network: &Network) -> impl Iterator<Item = (&'static str, Value)> {
    // On Linux, the browser would otherwise fail the first request that needs Kerberos, and only then load its library.
    let kerberos =
        (!network.auth_servers.is_empty()).then(|| json!({ "net": { "received_http_auth_negotiate_headers": true } }));
    [("Default/Preferences", preferences(network)), ("Local State", kerberos)]
        .into_iter()
        .filter_map(|(name, it)| Some((name, it?)))
}

/// The policies CACertificates and AutoSelectCertificateForUrls set the same things.
fn preferences(network: &Network) -> Option<Value> {
    let trusted: Value = network.ca_certificates.iter().map(|it| BASE64_STANDARD.encode(it)).collect();
    let choice = |(origin, subject): &(String, Option<String>)| {
        let filter = subject.as_ref().map_or_else(|| json!({}), |name| json!({ "SUBJECT": { "CN": name } }));
        // A pattern without a port would match every port.
        let port = if origin.rsplit(':').next().is_some_and(|it| it.parse::<u16>().is_ok()) { "" } else { ":443" };
        (format!("{origin}{port},*"), json!({ "setting": { "filters": [filter] } }))
    };
    let choices: Map<_, _> = network.stored_certificates.iter().map(choice).collect();
    (!network.ca_certificates.is_empty() || !choices.is_empty()).then(|| {
        let settings = json!({ "content_settings": { "exceptions": { "auto_select_certificate": choices } } });
        json!({ "certificates": { "ca_certificates": trusted }, "profile": settings })
    })
}
