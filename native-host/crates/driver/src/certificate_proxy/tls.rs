//! The proxy's two ends of TLS: towards the browser, and towards the server.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::PublicKeyData;
use ring::digest::{SHA256, digest};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, ServerConfig, SignatureScheme};
use rustls_platform_verifier::Verifier;
use surefoot_base::outcome::Failure;
use surefoot_base::web::tls_provider;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::Outcome;
use crate::access::{ClientKey, Network};

/// Makes a key that lives as long as the browser. Also returns the digest by which the browser is told to trust it,
/// and a password that is as random as the key.
pub fn acceptor() -> Outcome<(TlsAcceptor, String, String)> {
    let rcgen::CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let key = signing_key.serialize_der();
    let password = surefoot_base::digest::sha256(&key);
    let config = ServerConfig::builder_with_provider(tls_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![cert.into()], PrivateKeyDer::Pkcs8(key.into()))?;
    let trusted = BASE64_STANDARD.encode(digest(&SHA256, &signing_key.subject_public_key_info()));
    Ok((Arc::new(config).into(), trusted, password))
}

pub fn connector(own: Option<&ClientKey>, network: &Network) -> Result<TlsConnector, Failure> {
    let config = || -> Outcome<ClientConfig> {
        let (provider, trusted) = (Arc::new(tls_provider()), network.ca_certificates.clone());
        let system = Verifier::new_with_extra_roots(trusted.clone(), Arc::clone(&provider))?;
        let verifier = Arc::new(Trust { system, trusted, accepts_all: network.ignores_https_errors });
        let builder =
            ClientConfig::builder_with_provider(Arc::clone(&provider)).with_safe_default_protocol_versions()?;
        let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
        let Some(own) = own else { return Ok(builder.with_no_client_auth()) };
        let key = provider.key_provider.load_private_key(PrivateKeyDer::try_from(own.key.clone())?)?;
        let identity = CertifiedKey::new(own.chain.clone(), key);
        // Any other error is about a certificate that the library cannot read, such as one of version 1. The server may.
        if let Err(error @ rustls::Error::InconsistentKeys(_)) = identity.keys_match() {
            return Err(error.into());
        }
        Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))))
    };
    config().map(|config| Arc::new(config).into()).map_err(|error| {
        let Some(own) = own else {
            return Failure::usage(format!("The certificates to trust cannot be used: {error}."));
        };
        Failure::usage(format!("The client certificate for {} cannot be used: {error}.", own.origin)).with_remedy(
            "Check that the key belongs to the certificate, and is RSA of 2048 bits or more, P-256 or P-384.",
        )
    })
}

/// Checks a server as the browser would have.
#[derive(Debug)]
struct Trust {
    system: Verifier,
    trusted: Vec<CertificateDer<'static>>,
    accepts_all: bool,
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        // A self-signed certificate usually calls itself an authority, which the library refuses in a server's own.
        if self.accepts_all || self.trusted.iter().any(|it| it == own) {
            return Ok(ServerCertVerified::assertion());
        }
        self.system.verify_server_cert(own, chain, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.system.verify_tls12_signature(message, own, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.system.verify_tls13_signature(message, own, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.system.supported_verify_schemes()
    }
}
