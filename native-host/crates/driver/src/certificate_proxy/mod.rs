//! Shows a client certificate from a file to a server. A browser takes certificates only from the system's store, so
//! its HTTPS goes through this proxy, which makes the TLS connection to those servers itself and tunnels the rest.
//! Firefox cannot be told to trust a key or an issuer, so for Firefox the proxy checks every server in its place.
//!
//! The proxy listens on loopback and asks for a random password, so other users of the machine cannot use the key.

mod key_files;
mod tls;

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::Matcher;
use surefoot_base::digest::sha256;
use surefoot_base::outcome::Failure;
use surefoot_base::threads::lock;
use surefoot_base::web::{is_loopback, root_cause, with_user};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_rustls::{TlsAcceptor, TlsConnector};
use tower::Service;
use url::Url;

pub use key_files::{read_pem, read_pkcs12};

use crate::access::{Credentials, Network, ProxyServer, belongs_to};
use crate::browser::Browser;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

const USER: &str = "surefoot";
const LONGEST_HEAD: u64 = 16 << 10;

pub struct CertificateProxy {
    shared: Arc<Shared>,
    task: JoinHandle<()>,
}

struct Shared {
    /// A digest of the `Proxy-Authorization` to expect. Comparing digests does not give the password away by its timing.
    authorization: String,
    /// By origin.
    connectors: HashMap<String, TlsConnector>,
    /// For all other origins. Without it, their connections are tunnelled.
    for_the_rest: Option<TlsConnector>,
    acceptor: TlsAcceptor,
    own_address: String,
    upstream: Matcher,
    /// The proxy was named for this run, and so is for this machine's own addresses too.
    is_upstream_named: bool,
    /// Why the last connection to each origin failed. The browser learns only that it did.
    problems: Mutex<HashMap<String, String>>,
}

impl CertificateProxy {
    /// Also returns what the browser must be started with to use the proxy.
    pub async fn start(network: &Network, checks_all: bool) -> Result<(CertificateProxy, Network), Failure> {
        let cannot =
            |error: &dyn Error| Failure::environment(format!("The client certificate cannot be served: {error}."));
        let listener = TcpListener::bind("127.0.0.1:0").await.map_err(|error| cannot(&error))?;
        let url = format!("http://{}", listener.local_addr().map_err(|error| cannot(&error))?);
        let (acceptor, trusted_key, password) = tls::acceptor().map_err(|error| cannot(&*error))?;
        let connectors =
            network.certificate_files.iter().map(|own| Ok((own.origin.clone(), tls::connector(Some(own), network)?)));
        let shared = Arc::new(Shared {
            authorization: sha256(format!("Basic {}", BASE64_STANDARD.encode(format!("{USER}:{password}"))).as_bytes()),
            connectors: connectors.collect::<Result<_, Failure>>()?,
            for_the_rest: checks_all.then(|| tls::connector(None, network)).transpose()?,
            acceptor,
            own_address: url.replacen("http", "https", 1),
            upstream: upstream(network),
            is_upstream_named: network.proxy.is_some(),
            problems: Mutex::default(),
        });
        let serving = Arc::clone(&shared);
        let task = tokio::spawn(async move {
            while let Ok((browser, _)) = listener.accept().await {
                tokio::spawn(Arc::clone(&serving).serve(browser));
            }
        });
        let own = Credentials { origin: url.clone(), username: USER.to_owned(), password };
        let for_the_browser = Network {
            proxy_credentials: [own].into_iter().chain(network.proxy_credentials.clone()).collect(),
            certificate_proxy: Some(url),
            trusted_key: Some(trusted_key),
            ignores_https_errors: network.ignores_https_errors || checks_all,
            ..network.clone()
        };
        Ok((CertificateProxy { shared, task }, for_the_browser))
    }

    /// Fails unless the browser's HTTPS really comes here. A policy can lock its proxy to another, and a browser that
    /// leaves the checking of servers to this proxy would then trust every server.
    pub async fn check_use_by(&self, browser: &Browser) -> Result<(), Failure> {
        let address = &self.shared.own_address;
        browser.with_fresh_tabs(async |tabs| tabs.first().navigate(address).await).await??;
        self.problem_with(address).map(drop).ok_or_else(|| {
            Failure::environment("The browser's policy Proxy keeps it from using a certificate from a file.")
                .with_remedy("Have the certificate put into the system's store, or run this flow in Chrome or Edge.")
        })
    }

    /// Why the last connection to this address failed, if it did.
    pub fn problem_with(&self, address: &str) -> Option<String> {
        lock(&self.shared.problems).get(&Url::parse(address).ok()?.origin().ascii_serialization()).cloned()
    }
}

impl Drop for CertificateProxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// The proxy that the browser would have used.
fn upstream(network: &Network) -> Matcher {
    let Some(ProxyServer { url, bypass }) = &network.proxy else { return Matcher::from_system() };
    let user = network.proxy_credentials.iter().find(|it| belongs_to(&it.origin, url));
    let url = user.map_or(url.clone(), |it| with_user(url, &it.username, &it.password));
    Matcher::builder().all(url).no(bypass.clone().unwrap_or_default().replace("*.", ".")).build()
}

impl Shared {
    async fn serve(self: Arc<Self>, browser: TcpStream) -> Outcome {
        browser.set_nodelay(true)?;
        let mut browser = BufReader::new(browser);
        let (mut lines, mut head) = ((&mut browser).take(LONGEST_HEAD).lines(), Vec::new());
        while let Some(line) = lines.next_line().await?.filter(|line| !line.is_empty()) {
            head.push(line);
        }
        let is_it = |(name, value): (&str, &str)| {
            name.eq_ignore_ascii_case("proxy-authorization") && sha256(value.trim().as_bytes()) == self.authorization
        };
        if !head.iter().filter_map(|line| line.split_once(':')).any(is_it) {
            let refusal = "HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"Surefoot\"\r\n\
                Connection: close\r\nContent-Length: 0\r\n\r\n";
            return Ok(browser.write_all(refusal.as_bytes()).await?);
        }
        let target = head[0].strip_prefix("CONNECT ").and_then(|rest| rest.split(' ').next()).ok_or("no tunnel")?;
        let url = Url::parse(&format!("https://{target}"))?;
        let origin = url.origin().ascii_serialization();
        let outcome = self.relay(browser, &url).await;
        // A browser resets the connections that it no longer needs, and that explains nothing.
        let is_reset =
            |error: &dyn Error| root_cause(error).contains("close_notify") || root_cause(error).contains("reset");
        if let Some(error) = outcome.as_ref().err().filter(|error| !is_reset(&***error)) {
            lock(&self.problems).insert(origin, root_cause(&**error));
        }
        outcome
    }

    async fn relay(&self, mut browser: BufReader<TcpStream>, url: &Url) -> Outcome {
        const OPEN: &[u8] = b"HTTP/1.1 200 Connection Established\r\n\r\n";
        let origin = url.origin().ascii_serialization();
        if origin == self.own_address {
            return Err("the proxy is no server".into());
        }
        let mut server = self.connect(url).await?;
        let Some(connector) = self.connectors.get(&origin).or(self.for_the_rest.as_ref()) else {
            browser.write_all(OPEN).await?;
            return Ok(copy_bidirectional(&mut browser, &mut server).await.map(drop)?);
        };
        let mut server = connector.connect(host_of(url).to_owned().try_into()?, server).await?;
        browser.write_all(OPEN).await?;
        let mut browser = self.acceptor.accept(browser).await?;
        Ok(copy_bidirectional(&mut browser, &mut server).await.map(drop)?)
    }

    async fn connect(&self, url: &Url) -> Outcome<TcpStream> {
        let address: http::Uri = url.as_str().parse()?;
        let stream = match self.upstream.intercept(&address).filter(|_| self.is_upstream_named || !is_loopback(url)) {
            Some(proxy) => {
                let tunnel = Tunnel::new(proxy.uri().clone(), HttpConnector::new());
                let mut tunnel = proxy.basic_auth().cloned().into_iter().fold(tunnel, Tunnel::with_auth);
                tunnel.call(address).await?.into_inner()
            }
            None => TcpStream::connect((host_of(url), url.port().unwrap_or(443))).await?,
        };
        Ok(stream.set_nodelay(true).map(|()| stream)?)
    }
}

fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}
