//! Turns a flow's browser options into what a driver takes, with their secrets and files read.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use surefoot_base::outcome::Failure;
use surefoot_base::secrets::{self, Secrets};
use surefoot_base::settings::proxies_in_environment;
use surefoot_core::flow::{BrowserOptions, ClientCertificate, Input, Proxy};
use surefoot_driver::access::{Credentials, ExtraHeader, Network, ProxyServer};
use surefoot_driver::{Emulation, LaunchOptions, read_pem, read_pkcs12};
use surefoot_formats::browser_options::certificate_secret;

use crate::browsers::is_firefox;

/// The options that are in force, as `browser_options::in_force` gives them, and the secrets that they name.
pub struct Access<'a> {
    pub options: &'a BrowserOptions,
    pub secrets: &'a Secrets,
}

impl Access<'_> {
    /// A client certificate's relative path counts from `folder`.
    pub fn launch_options(
        &self,
        program: Option<PathBuf>,
        folder: &Path,
        headed: bool,
    ) -> Result<LaunchOptions, Failure> {
        let options = self.options;
        let decode = |text: &String| BASE64_STANDARD.decode(text).map(Into::into);
        let ca_certificates = options.ca_certificates.iter().map(decode).collect::<Result<_, _>>().map_err(|_| {
            Failure::usage("`use.caCertificates` holds text that is not base64.").with_remedy("Use --ca-file instead.")
        })?;
        let server = |it: &Proxy| ProxyServer { url: it.server.clone(), bypass: it.bypass.clone() };
        let proxies = options.proxy.clone().into_iter().chain(proxies_in_environment().map(|(_, proxy)| proxy));
        let mut network = Network {
            ignores_https_errors: options.ignore_https_errors == Some(true),
            ca_certificates,
            auth_servers: options.auth_server_allowlist.clone(),
            proxy: options.proxy.as_ref().map(server),
            proxy_credentials: proxies.filter_map(|it| self.of_proxy(it)).collect(),
            ..Network::default()
        };
        for ClientCertificate { origin, cert_path, key_path, pfx_path, subject } in &options.client_certificates {
            let own = match (cert_path, pfx_path) {
                (Some(own), _) => read_pem(origin, &folder.join(own), &folder.join(key_path.as_ref().unwrap_or(own)))?,
                (_, Some(file)) => read_pkcs12(origin, &folder.join(file), &certificate_secret(origin))?,
                (None, None) => {
                    network.stored_certificates.push((origin.clone(), subject.clone()));
                    continue;
                }
            };
            network.certificate_files.push(own);
        }
        let color_scheme = options.color_scheme.filter(|_| program.as_deref().is_some_and(is_firefox));
        Ok(LaunchOptions { program, headed, network, color_scheme })
    }

    /// Leaves the viewport, the locale and the time zone as the browser has them.
    pub fn emulation(&self) -> Emulation {
        let BrowserOptions { http_credentials, extra_http_headers, geolocation, .. } = self.options.clone();
        let credentials = http_credentials.into_iter().map(|it| Credentials {
            password: self.text(it.password.as_ref()),
            origin: it.origin,
            username: it.username,
        });
        let headers = extra_http_headers.into_iter().map(|it| ExtraHeader {
            // A file or a keyring often ends a value with a line break, which no header may hold.
            value: self.text(it.value.as_ref()).replace(char::is_control, ""),
            origin: it.origin,
            name: it.name,
        });
        Emulation {
            user_agent: self.options.user_agent.clone(),
            color_scheme: self.options.color_scheme,
            permissions: self.options.granted().map(str::to_owned).collect(),
            geolocation,
            credentials: credentials.collect(),
            headers: headers.collect(),
            ..Emulation::default()
        }
    }

    fn of_proxy(&self, proxy: Proxy) -> Option<Credentials> {
        let origin = url::Url::parse(&proxy.server).ok()?.origin().ascii_serialization();
        let password = self.text(proxy.password.as_ref());
        secrets::hide_from_log(&password);
        Some(Credentials { origin, username: proxy.username?, password })
    }

    fn text(&self, input: Option<&Input>) -> String {
        input.map(|input| self.secrets.text(input)).unwrap_or_default()
    }
}
