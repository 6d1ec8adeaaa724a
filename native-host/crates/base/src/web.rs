//! Shared set-up for outgoing HTTP requests: the client, TLS and error messages.

use std::error::Error;
use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::{Certificate, Client, ClientBuilder, NoProxy};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use surefoot_core::flow::{Input, Proxy};
use surefoot_core::recording::name_for_host;
use url::{Host, Url};

use crate::outcome::Failure;
use crate::settings::{Outgoing, Private};
use crate::{files, secrets};

/// Builds an HTTP client for `url`. Requests to a loopback address bypass any proxy.
pub fn client(
    url: &Url,
    outgoing: &Outgoing,
    adjust: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client, Failure> {
    set_up_tls();
    let mut builder = adjust(Client::builder().user_agent(concat!("surefoot/", env!("CARGO_PKG_VERSION"))));
    builder = builder.tls_certs_merge(outgoing.ca_certificates.iter().flat_map(|it| Certificate::from_der(it)));
    if let Some((proxy, bypass)) = proxy_for(outgoing)?.filter(|_| !is_loopback(url)) {
        let proxy =
            reqwest::Proxy::all(proxy).map_err(|_| Failure::usage("`outgoing.proxy` is no proxy's address."))?;
        builder = builder.proxy(proxy.no_proxy(NoProxy::from_string(bypass)));
    }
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

/// The settings' proxy with its user and password, and the hosts that go past it.
pub fn proxy_for(outgoing: &Outgoing) -> Result<Option<(String, &str)>, Failure> {
    let Some(Private(proxy)) = &outgoing.proxy else { return Ok(None) };
    let (name, bypass) =
        (name_for_host(Proxy::SECRET_STEM, &proxy.server), proxy.bypass.as_deref().unwrap_or_default());
    let Some(username) = &proxy.username else { return Ok(Some((proxy.server.clone(), bypass))) };
    let password = match &proxy.password {
        Some(Input::Text(password)) => password.clone(),
        _ => secrets::lookup(&name).ok_or_else(|| secrets::missing("`outgoing.proxy`", &[name]))?,
    };
    secrets::hide_from_log(&password);
    Ok(Some((with_user(&proxy.server, username, &password), bypass)))
}

/// Puts `user:password@` into the address.
pub fn with_user(address: &str, user: &str, password: &str) -> String {
    let [user, password] = [user, password].map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
    address.replacen("://", &format!("://{user}:{password}@"), 1)
}

/// Removes `user:password@` from the address, and returns both parts.
pub fn take_user(url: &mut Url) -> Option<(String, Option<String>)> {
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (user, password) = (decode(url.username()), url.password().map(decode));
    url.set_password(None).and(url.set_username("")).ok()?;
    (!user.is_empty() || password.is_some()).then_some((user, password))
}

/// Reads a file of certificates in PEM, or of one in DER, which is how Windows exports them by default.
pub fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let bytes = files::read_bytes(file).map_err(|failure| failure.message.trim_end_matches('.').to_owned())?;
    let certificates = match &bytes[..] {
        [0x30, 0x82, ..] => vec![bytes.into()],
        _ => CertificateDer::pem_slice_iter(files::text_of(file, &bytes).unwrap_or_default().as_bytes())
            .flatten()
            .collect(),
    };
    let is_whole = |it: &CertificateDer| rustls::RootCertStore::empty().add(it.clone()).is_ok();
    let certificates: Vec<_> = certificates.into_iter().filter(is_whole).collect();
    match certificates.is_empty() {
        true => Err(format!("{} holds no certificate. Export it as X.509, in Base-64 or DER", file.display())),
        false => Ok(certificates),
    }
}

/// What to do about a request that failed for want of a proxy or of a trusted certificate.
pub fn network_remedy(cause: &str) -> &'static str {
    match cause.contains("certificate") {
        true => "If your company signs certificates itself, name its CA in the setting `ca_file`.",
        false => "Behind a proxy, name it in the setting `outgoing.proxy`.",
    }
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
