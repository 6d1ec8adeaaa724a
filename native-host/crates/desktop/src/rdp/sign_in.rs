//! Connects to an RDP server and signs in, with NLA if the server offers it and else inside TLS.

use std::path::PathBuf;
use std::time::Duration;

use ironrdp_connector::sspi::generator::NetworkRequest;
use ironrdp_connector::{
    BitmapConfig, ClientConnector, Config, ConnectionOutcome, ConnectionResult, ConnectorError, ConnectorErrorKind,
    ConnectorResult, Credentials, DesktopSize,
};
use ironrdp_pdu::gcc::{ConnectionType, KeyboardType};
use ironrdp_pdu::rdp::capability_sets::{BitmapCodecs, MajorPlatformType, RailSupportLevel};
use ironrdp_pdu::rdp::client_info::PerformanceFlags;
use ironrdp_tokio::{NetworkClient, TokioFramed};
use socket2::{SockRef, TcpKeepalive};
use surefoot_base::outcome::Failure;
use surefoot_base::secrets;
use surefoot_core::flow::Viewport;
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;

use super::certificate;

/// A silent network failure must end the session soon, or checks would go on reading its last picture.
const KEEPALIVE: Duration = Duration::from_secs(1);

pub type Stream = TokioFramed<TlsStream<TcpStream>>;

pub struct SignIn {
    pub host: String,
    pub port: u16,
    /// `name`, `DOMAIN\name` or `name@domain`.
    pub user: String,
    pub password: String,
    /// The name of the secret that holds the password.
    pub secret: String,
    pub size: Viewport,
    pub keyboard_id: u32,
    pub known_certificate: PathBuf,
}

impl SignIn {
    pub async fn connect(&self) -> Result<(Stream, ConnectionResult), Failure> {
        let unreachable = |error: std::io::Error| {
            self.failure(&format!("cannot be reached: {error}"))
                .with_remedy("Check the address, and that Remote Desktop is turned on there.")
        };
        let stream = TcpStream::connect((self.host.as_str(), self.port)).await.map_err(unreachable)?;
        let keepalive = TcpKeepalive::new().with_time(KEEPALIVE).with_interval(KEEPALIVE);
        stream.set_nodelay(true).and(SockRef::from(&stream).set_tcp_keepalive(&keepalive)).map_err(unreachable)?;
        let mut connector = ClientConnector::new(self.config(), stream.local_addr().map_err(unreachable)?);
        let mut plain = TokioFramed::new(stream);
        let begun = ironrdp_tokio::connect_begin(&mut plain, &mut connector).await;
        let begun = begun.map_err(|error| self.unusable(&error))?;
        let (secured, key) = certificate::secure(plain.into_inner().0, &self.host, &self.known_certificate).await?;
        let (upgraded, mut stream) =
            (ironrdp_tokio::mark_as_upgraded(begun, &mut connector), TokioFramed::new(secured));
        let name = self.host.as_str().into();
        match ironrdp_tokio::connect_finalize(upgraded, connector, &mut stream, &mut NoKerberos, name, key, None).await
        {
            Ok(ConnectionOutcome::Connected(connected)) => Ok((stream, connected)),
            Ok(ConnectionOutcome::Redirected(_)) => Err(self
                .failure("sends its users to another, as a connection broker does")
                .with_remedy("Give the address of the session host itself.")),
            Err(error) if matches!(error.kind(), ConnectorErrorKind::Credssp(_) | ConnectorErrorKind::AccessDenied) => {
                Err(self.refusal("refuses the sign-in"))
            }
            // A server without NLA refuses a sign-in by closing the connection.
            Err(error) => Err(self.refusal(&format!("ended the connection during the sign-in ({})", error.report()))),
        }
    }

    pub fn failure(&self, what: &str) -> Failure {
        Failure::environment(format!("The RDP server at {}:{} {what}.", self.host, self.port))
    }

    pub fn refusal(&self, what: &str) -> Failure {
        self.failure(what).with_remedy(format!(
            "Check that {} may sign in remotely, and the password in {} or `surefoot secret set {}`.",
            self.user,
            secrets::variable(&self.secret),
            self.secret
        ))
    }

    fn unusable(&self, error: &ConnectorError) -> Failure {
        self.failure(&format!("cannot be used: {}", error.report()))
            .with_remedy("Check the address, and that the server allows TLS or NLA.")
    }

    fn config(&self) -> Config {
        let (domain, name) = self.user.split_once('\\').map_or((None, &*self.user), |(it, name)| (Some(it), name));
        let side = |length: u32| length.clamp(200, 8192) as u16;
        Config {
            credentials: Credentials::UsernamePassword { username: name.to_owned(), password: self.password.clone() },
            domain: domain.map(str::to_owned),
            enable_tls: true,
            enable_credssp: true,
            // RDP's own encryption does not prove which server gets the password.
            enable_standard_rdp_security: false,
            autologon: true,
            desktop_size: DesktopSize { width: side(self.size.width), height: side(self.size.height) },
            desktop_scale_factor: (self.size.scale.unwrap_or(1.0) * 100.0).round().clamp(100.0, 500.0) as u32,
            device_scale_factor: Some(100),
            connection_type: ConnectionType::Lan,
            // Without codecs the picture arrives unchanged, so a recorded picture can match it exactly.
            bitmap: Some(BitmapConfig { lossy_compression: false, color_depth: 32, codecs: BitmapCodecs(Vec::new()) }),
            performance_flags: PerformanceFlags::ENABLE_FONT_SMOOTHING | PerformanceFlags::DISABLE_MENUANIMATIONS,
            keyboard_type: KeyboardType::IBM_ENHANCED,
            keyboard_subtype: 0,
            keyboard_functional_keys_count: 12,
            keyboard_layout: self.keyboard_id,
            client_name: "surefoot".to_owned(),
            client_build: 0,
            platform: if cfg!(windows) { MajorPlatformType::WINDOWS } else { MajorPlatformType::UNIX },
            enable_server_pointer: false,
            pointer_software_rendering: false,
            enable_audio_playback: false,
            ime_file_name: String::new(),
            dig_product_id: String::new(),
            client_dir: String::new(),
            alternate_shell: String::new(),
            work_dir: String::new(),
            hardware_id: None,
            request_data: None,
            license_cache: None,
            timezone_info: Default::default(),
            compression_type: None,
            multitransport_flags: None,
            monitor_layout: None,
            monitor_extended_layout: None,
            desktop_physical_size: None,
            desktop_orientation: None,
            relative_mouse_input: false,
            remote_application_mode: false,
            rail_support_level: RailSupportLevel::empty(),
            enable_audio_capture: false,
            support_dyn_vc_gfx_protocol: false,
        }
    }
}

/// NLA signs in with NTLM, which needs no connection to a domain controller.
pub struct NoKerberos;

impl NetworkClient for NoKerberos {
    async fn send(&mut self, _: &NetworkRequest) -> ConnectorResult<Vec<u8>> {
        Err(ironrdp_connector::general_err!("Kerberos is not supported"))
    }
}
