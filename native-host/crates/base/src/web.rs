//! Shared set-up for outgoing HTTP requests: the client, TLS and error messages.

use std::error::Error;

use reqwest::{Client, ClientBuilder};
use url::{Host, Url};

use crate::outcome::Failure;

/// Builds an HTTP client for `url`. Requests to a loopback address bypass any proxy.
pub fn client(url: &Url, adjust: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Result<Client, Failure> {
    set_up_tls();
    let mut builder = adjust(Client::builder().user_agent(concat!("surefoot/", env!("CARGO_PKG_VERSION"))));
    if is_loopback(url) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            // A local model must work on a machine that has no root certificates.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build().map_err(|error| {
        Failure::environment(format!("HTTPS could not be set up: {}.", root_cause(&error)))
            .with_remedy("Install the system's root certificates.")
    })
}

pub fn set_up_tls() {
    // This fails only when a provider is installed already.
    let _ = tls_provider().install_default();
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far lighter to build than aws-lc")]
pub fn tls_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// Returns the message of the innermost error, because the outer ones say only that a request failed.
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_loopback() {
        let check = |url: &str| is_loopback(&url.parse().unwrap());
        assert!(
            ["http://LOCALHOST:1", "http://a.localhost", "http://127.0.0.2", "http://[::1]"].into_iter().all(check)
        );
        assert!(!["http://localhost.test", "http://notlocalhost", "http://192.0.2.1"].into_iter().any(check));
    }
}
