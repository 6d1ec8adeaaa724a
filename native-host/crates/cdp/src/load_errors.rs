//! Chromium's network errors, by what the user can do about them.

use surefoot_driver::{LoadError, LoadProblem};

/// `status` is that of the response, if one came.
pub fn read(reason: &str, status: Option<u16>) -> LoadError {
    let problem = match reason.trim_start_matches("net::ERR_") {
        "HTTP_RESPONSE_CODE_FAILURE" => LoadProblem::Status,
        "CERT_AUTHORITY_INVALID" => LoadProblem::UnknownIssuer,
        name if name.starts_with("CERT_") => LoadProblem::BadCertificate,
        name if name.contains("CLIENT_AUTH") => LoadProblem::NeedsClientCertificate,
        name if name.starts_with("PROXY_AUTH") || status == Some(407) => LoadProblem::NeedsProxySignIn,
        name if name.contains("AUTH_") || name == "TOO_MANY_RETRIES" => LoadProblem::NeedsSignIn,
        name if ["PROXY", "PROXIES", "TUNNEL", "SOCKS", "PAC_"].iter().any(|it| name.contains(it)) => {
            LoadProblem::Proxy
        }
        "SOCKET_NOT_CONNECTED" | "CONNECTION_RESET" | "CONNECTION_CLOSED" | "CONNECTION_ABORTED" | "EMPTY_RESPONSE" => {
            LoadProblem::Dropped
        }
        "BLOCKED_BY_ADMINISTRATOR" => LoadProblem::Policy,
        _ => LoadProblem::Other,
    };
    LoadError { reason: reason.to_owned(), problem }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dropped_connection_may_be_a_missing_client_certificate_only_over_https() {
        let names_it = |url| {
            let failure = super::read("net::ERR_SOCKET_NOT_CONNECTED", None).failure(url);
            failure.remedy.is_some_and(|remedy| remedy.contains("--client-certificate"))
        };
        assert!(names_it("https://a.test/") && !names_it("http://a.test/"));
    }
}
