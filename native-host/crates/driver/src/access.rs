//! What a browser needs to get into an application. The passwords in here are real, so nothing derives `Debug`.

use rustls::pki_types::CertificateDer;
use url::Url;

/// What holds for a whole browser, and so is set when it starts.
#[derive(Clone, Default, PartialEq)]
pub struct Network {
    pub ignores_https_errors: bool,
    pub ca_certificates: Vec<CertificateDer<'static>>,
    /// The origins that get a certificate from the system's store, each with the common name to choose by.
    pub stored_certificates: Vec<(String, Option<String>)>,
    pub certificate_files: Vec<ClientKey>,
    /// The hosts that get the user's Windows or Kerberos sign-in.
    pub auth_servers: Vec<String>,
    /// With `None`, the browser uses the system's proxy.
    pub proxy: Option<ProxyServer>,
    pub proxy_credentials: Vec<Credentials>,
    /// The address of Surefoot's own proxy. All HTTPS must go through it, and it serves nothing else.
    pub certificate_proxy: Option<String>,
    /// The base64 of the SHA-256 of a public key. A certificate with that key is accepted for any host.
    pub trusted_key: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct ProxyServer {
    pub url: String,
    pub bypass: Option<String>,
}

/// A client certificate with its private key.
#[derive(Clone, PartialEq)]
pub struct ClientKey {
    pub origin: String,
    pub chain: Vec<CertificateDer<'static>>,
    /// In DER.
    pub key: Vec<u8>,
}

#[derive(Clone, PartialEq)]
pub struct Credentials {
    pub origin: String,
    pub username: String,
    pub password: String,
}

#[derive(Clone)]
pub struct ExtraHeader {
    pub origin: String,
    pub name: String,
    pub value: String,
}

/// Whether what belongs to `origin` may be sent to this address. A site may move its visitors from HTTP to HTTPS.
pub fn belongs_to(origin: &str, address: &str) -> bool {
    let own = Url::parse(address).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
    own == origin || own == origin.replacen("http://", "https://", 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_origin_and_its_secure_twin_get_its_credentials() {
        let gets = |address| super::belongs_to("http://a.test", address);
        assert!(gets("http://a.test:80/x") && gets("https://a.test/"));
        assert!(!["http://a.test:81/", "http://a.test.b.test/", "http://a.test@b.test/", "null"].into_iter().any(gets));
        assert!(!super::belongs_to("https://a.test", "http://a.test/"));
    }
}
