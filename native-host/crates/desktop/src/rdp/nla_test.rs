//! Signs in with NLA at the server side of IronRDP, because xrdp has no NLA.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use ironrdp_acceptor::{Acceptor, BeginResult, accept_begin, accept_credssp, accept_finalize};
use ironrdp_connector::DesktopSize;
use ironrdp_pdu::nego::SecurityProtocol;
use ironrdp_pdu::rdp::client_info::Credentials;
use ironrdp_tokio::TokioFramed;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use surefoot_base::outcome::FailureKind;
use surefoot_core::flow::Viewport;
use tokio::net::TcpListener;

use super::certificate::public_key;
use super::sign_in::{NoKerberos, SignIn};

/// Takes one connection, and returns whether its user got a session.
async fn serve(listener: &TcpListener, folder: &Path) -> bool {
    let certificate = CertificateDer::from_pem_file(folder.join("cert.pem")).unwrap();
    let (own, key) = (public_key(&certificate).unwrap(), PrivateKeyDer::from_pem_file(folder.join("key.pem")).unwrap());
    let builder = rustls::ServerConfig::builder_with_provider(surefoot_base::web::tls_provider().into());
    let config = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let tls = tokio_rustls::TlsAcceptor::from(Arc::new(config.with_single_cert(vec![certificate], key).unwrap()));
    let user = Credentials { username: "qa".into(), password: "made-up-Pw7".into(), domain: Some("CORP".into()) };
    let size = DesktopSize { width: 800, height: 600 };
    let mut acceptor = Acceptor::new(SecurityProtocol::HYBRID, size, Vec::new(), Some(user));
    let plain = TokioFramed::new(listener.accept().await.unwrap().0);
    let BeginResult::ShouldUpgrade(plain) = accept_begin(plain, &mut acceptor).await.unwrap() else { return false };
    let mut stream = TokioFramed::new(tls.accept(plain).await.unwrap());
    acceptor.mark_security_upgrade_as_done();
    assert!(acceptor.should_perform_credssp());
    accept_credssp(&mut stream, &mut acceptor, &mut NoKerberos, "lab".into(), own, None).await.is_ok()
        && accept_finalize(stream, &mut acceptor).await.is_ok()
}

#[tokio::test]
async fn nla_lets_in_only_the_right_password() {
    let (folder, listener) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=lab -keyout key.pem -out cert.pem".split(' ');
    assert!(Command::new("openssl").args(request).current_dir(&folder).output().unwrap().status.success());
    for (password, is_right) in [("made-up-Pw7", true), ("wrong", false)] {
        let sign_in = SignIn {
            host: "127.0.0.1".into(),
            port: listener.local_addr().unwrap().port(),
            user: "CORP\\qa".into(),
            password: password.into(),
            secret: "RDP_PASSWORD".into(),
            size: Viewport::new(800, 600),
            keyboard_id: 0x409,
            known_certificate: folder.path().join("known"),
        };
        let (has_a_session, connected) = tokio::join!(serve(&listener, folder.path()), sign_in.connect());
        let failure = connected.err();
        assert_eq!((has_a_session, failure.is_none()), (is_right, is_right), "{failure:?}");
        assert!(
            failure.is_none_or(|it| it.kind == FailureKind::Environment && it.message.contains("refuses the sign-in"))
        );
    }
}
