//! Firefox's network errors, by what the user can do about them.

use surefoot_driver::{LoadError, LoadProblem};
use url::Url;

/// Whether Firefox shows this address in place of a page that did not load.
pub fn is_an_error_page(url: &str) -> bool {
    ["about:neterror", "about:certerror", "about:blocked", "about:httpsonlyerror"].iter().any(|it| url.starts_with(it))
}

/// `reason` is the request's error, which may be empty. `page` is the address of the error page, and
/// `status` that of the last response, if one came.
pub fn read(reason: &str, page: &str, status: Option<u16>) -> LoadError {
    let named = |url: Url| url.query_pairs().find(|(name, _)| name == "e").map(|(_, kind)| kind.into_owned());
    let kind = Url::parse(page).ok().and_then(named).unwrap_or_default();
    let has = |words: &[&str]| words.iter().any(|word| reason.contains(word) || kind == *word);
    let problem = match () {
        () if has(&["UNKNOWN_ISSUER", "SELF_SIGNED", "CA_CERT_USED_AS_END_ENTITY"]) => LoadProblem::UnknownIssuer,
        () if has(&["CERTIFICATE_REQUIRED", "_ALERT"]) => LoadProblem::NeedsClientCertificate,
        () if has(&["nssBadCert"]) => LoadProblem::BadCertificate,
        () if status == Some(407) => LoadProblem::NeedsProxySignIn,
        () if has(&["PROXY", "proxyConnectFailure"]) => LoadProblem::Proxy,
        () if status == Some(401) => LoadProblem::NeedsSignIn,
        () if has(&["NET_RESET", "NET_INTERRUPT", "EMPTY_RESPONSE", "END_OF_FILE"]) => LoadProblem::Dropped,
        () if has(&["blockedByPolicy"]) => LoadProblem::Policy,
        () => LoadProblem::Other,
    };
    LoadError { reason: if reason.is_empty() { kind } else { reason.to_owned() }, problem }
}
