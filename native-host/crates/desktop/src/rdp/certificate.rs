//! Secures an RDP connection with TLS. Nearly every RDP server signs its own certificate, so the first one that a
//! server shows is remembered, and any other is refused.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use surefoot_base::digest::sha256;
use surefoot_base::files;
use surefoot_base::outcome::Failure;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use x509_cert::der::Decode;

/// Returns the secured stream and the server's public key, to which NLA binds the sign-in. `known` is the file with the
/// fingerprint of the server's certificate. No credential has been sent when this returns.
pub async fn secure(stream: TcpStream, host: &str, known: &Path) -> Result<(TlsStream<TcpStream>, Vec<u8>), Failure> {
    let failed = |error: &dyn std::fmt::Display| {
        Failure::environment(format!("No secure connection to the RDP server {host} could be made: {error}."))
            .with_remedy("The server must offer TLS 1.2 or later.")
    };
    let builder = ClientConfig::builder_with_provider(surefoot_base::web::tls_provider().into());
    let builder = builder.with_safe_default_protocol_versions().map_err(|error| failed(&error))?;
    let verifier = Arc::new(SignatureOnly(builder.crypto_provider().signature_verification_algorithms));
    let mut config = builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth();
    // NLA does not allow a resumed TLS session.
    config.resumption = rustls::client::Resumption::disabled();
    let name = ServerName::try_from(host.to_owned()).map_err(|error| failed(&error))?;
    let stream = TlsConnector::from(Arc::new(config)).connect(name, stream).await.map_err(|error| failed(&error))?;
    let shown = stream.get_ref().1.peer_certificates().and_then(<[_]>::first);
    let shown = shown.ok_or_else(|| failed(&"it shows no certificate"))?;
    require_known(host, &sha256(shown), known)?;
    let key = public_key(shown).map_err(|error| failed(&error))?;
    Ok((stream, key))
}

pub fn public_key(certificate: &[u8]) -> Result<Vec<u8>, x509_cert::der::Error> {
    let parsed = x509_cert::Certificate::from_der(certificate)?;
    Ok(parsed.tbs_certificate().subject_public_key_info().subject_public_key.raw_bytes().to_vec())
}

fn require_known(host: &str, fingerprint: &str, file: &Path) -> Result<(), Failure> {
    if !file.exists() {
        return files::write_atomically(file, format!("{fingerprint}\n").as_bytes());
    }
    // An administrator may have written the file, in the form in which OpenSSL prints a fingerprint.
    let known = files::read_text(file)?.trim().replace(':', "").to_lowercase();
    if known == fingerprint {
        return Ok(());
    }
    Err(Failure::environment(format!(
        "The RDP server {host} shows another certificate than before, so the password was not sent. Its SHA-256 is \
         {fingerprint}, and was {known}."
    ))
    .with_remedy(format!("If the server's administrator confirms the new one, delete {}.", file.display())))
}

/// Checks that the server holds its certificate's key. `require_known` judges the certificate itself.
#[derive(Debug)]
struct SignatureOnly(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for SignatureOnly {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
