//! Reads a client certificate and its key from files.

use std::path::Path;

use p12_keystore::{KeyStore, Pkcs12ImportPolicy};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use surefoot_base::outcome::Failure;
use surefoot_base::{files, secrets, web};

use crate::access::ClientKey;

pub fn read_pem(origin: &str, certificate: &Path, key: &Path) -> Result<ClientKey, Failure> {
    let chain = web::read_certificates(certificate).map_err(|problem| Failure::usage(format!("{problem}.")))?;
    let text = files::read_text(key).unwrap_or_default();
    let key = PrivateKeyDer::from_pem_slice(text.as_bytes()).map_err(|_| {
        Failure::usage(format!("{} holds no private key in PEM, or the key is encrypted.", key.display())).with_remedy(
            "Give --client-certificate both files, as CERT.pem,KEY.pem. For a key with a password, use a .pfx file.",
        )
    })?;
    Ok(ClientKey { origin: origin.to_owned(), chain, key: key.secret_der().to_vec() })
}

/// `secret` names the file's password. A file without one needs no such secret.
pub fn read_pkcs12(origin: &str, file: &Path, secret: &str) -> Result<ClientKey, Failure> {
    let password = secrets::lookup(secret).inspect(|password| secrets::hide_from_log(password));
    let store = KeyStore::from_pkcs12(
        &files::read_bytes(file)?,
        password.as_deref().unwrap_or(""),
        Pkcs12ImportPolicy::Relaxed,
    );
    let store = store.map_err(|error| {
        let with =
            if password.is_some() { format!("with the secret {secret}") } else { "without a password".to_owned() };
        Failure::usage(format!("{} does not open {with}: {error}.", file.display())).with_remedy(format!(
            "Set its password as {} in the environment, or with `surefoot secret set {secret}`.",
            secrets::variable(secret)
        ))
    })?;
    let (_, own) = store.private_key_chain().ok_or_else(|| {
        Failure::usage(format!("{} holds no private key.", file.display()))
            .with_remedy("Export the certificate with its key.")
    })?;
    let chain = own.certs().iter().map(|it| it.as_der().to_vec().into()).collect();
    Ok(ClientKey { origin: origin.to_owned(), chain, key: own.key().as_der().to_vec() })
}
