//! Why a page did not load, and which option would get the browser in.

use surefoot_base::outcome::{Failure, FailureCode, FailureKind};
use surefoot_core::credentials::clean_address;

const SIGN_IN: &str = "Name the user with --http-credentials, and check the password. For a Windows sign-in, name the host with --auth-server-allowlist.";
const PROXY_SIGN_IN: &str = "Name the proxy and its user with --proxy USER@HOST:PORT, and check the password.";
const CLIENT_CERTIFICATE: &str = "Name a certificate that the server accepts with --client-certificate.";
const TRUST: &str = "Name the certificate or its issuer with --ca-file, or accept any with --ignore-https-errors.";

/// What keeps a browser from loading a page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoadProblem {
    /// The server answered with an error status and no content, so the browser shows a page of its own.
    Status,
    UnknownIssuer,
    /// The certificate has expired, is for another host, or has another fault.
    BadCertificate,
    NeedsClientCertificate,
    NeedsSignIn,
    NeedsProxySignIn,
    Proxy,
    Policy,
    /// The server ended the connection without an answer.
    Dropped,
    /// The server has not answered yet.
    Silence,
    Other,
}

#[derive(Clone, Debug)]
pub struct LoadError {
    /// In the browser's words.
    pub reason: String,
    pub problem: LoadProblem,
}

impl LoadError {
    /// The failure for a page with this status, if the status asks for a sign-in.
    pub fn of_status(status: u16) -> Option<LoadError> {
        let problem = [(401, LoadProblem::NeedsSignIn), (407, LoadProblem::NeedsProxySignIn)];
        let (_, problem) = problem.into_iter().find(|(own, _)| *own == status)?;
        Some(LoadError { reason: format!("HTTP {status}"), problem })
    }

    /// Whether a browser with a window now shows its own prompt for a name and a password.
    pub fn asks_for_a_sign_in(&self) -> bool {
        matches!(self.problem, LoadProblem::NeedsSignIn | LoadProblem::NeedsProxySignIn)
    }

    pub fn failure(&self, url: &str) -> Failure {
        use FailureKind::{Environment, Test};
        let (kind, cause, remedy) = match self.problem {
            LoadProblem::UnknownIssuer => (Test, "its certificate is not trusted", TRUST),
            LoadProblem::BadCertificate => (
                Test,
                "its certificate is not valid for this address or at this time",
                "Have the certificate renewed, or accept any with --ignore-https-errors.",
            ),
            LoadProblem::NeedsClientCertificate => (Test, "the server wants a client certificate", CLIENT_CERTIFICATE),
            LoadProblem::NeedsSignIn => (Test, "the server asks for a sign-in, and accepted none", SIGN_IN),
            LoadProblem::NeedsProxySignIn => {
                (Environment, "the proxy asks for a sign-in, and accepted none", PROXY_SIGN_IN)
            }
            LoadProblem::Proxy => (
                Environment,
                "the proxy did not connect to it",
                "Check the proxy's address and its user in --proxy, or go past it with --proxy-bypass.",
            ),
            LoadProblem::Policy => (
                Environment,
                "the browser's policy URLBlocklist forbids it",
                "Ask an administrator to add the address to the policy URLAllowlist.",
            ),
            // With TLS 1.3 the browser may notice the closed socket before it reads the server's reason.
            LoadProblem::Dropped if url.starts_with("https:") => (
                Test,
                "the server ended the connection, as it does when it is down or wants a client certificate",
                "Check that the application is running. If it needs a certificate, name one with --client-certificate.",
            ),
            LoadProblem::Silence if url.starts_with("https:") => (
                Test,
                "the server is slow, or the browser waits for a client certificate to be chosen",
                "Raise --timeout, or choose the certificate with --client-certificate system.",
            ),
            LoadProblem::Silence => (Test, "the server is slow", "Check the application, or raise --timeout."),
            LoadProblem::Status | LoadProblem::Dropped | LoadProblem::Other => {
                (Test, "", "Check that the application is running, and the base URL.")
            }
        };
        let why = if cause.is_empty() { self.reason.clone() } else { format!("{cause} ({})", self.reason) };
        let failure = Failure::test(format!("{} could not be opened: {why}.", clean_address(url)));
        Failure { kind, ..failure.with_code(FailureCode::Unreachable).with_remedy(remedy) }
    }

    /// For a connection that the client certificate's proxy could not make. `reason` is in the TLS library's words.
    pub(crate) fn in_the_proxy(reason: String) -> LoadError {
        let has = |words: &[&str]| words.iter().any(|word| reason.contains(word));
        let problem = match () {
            () if has(&["UnknownIssuer", "CaUsedAsEndEntity"]) => LoadProblem::UnknownIssuer,
            () if has(&["invalid peer certificate"]) => LoadProblem::BadCertificate,
            () if has(&["fatal alert"]) => LoadProblem::NeedsClientCertificate,
            () if has(&["proxy authorization"]) => LoadProblem::NeedsProxySignIn,
            () => LoadProblem::Other,
        };
        LoadError { reason, problem }
    }
}
