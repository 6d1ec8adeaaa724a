//! How the browser gets into the application, and what it tells it: a flow's `use`. Names are Playwright's.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{FormatError, Input, is_secret_name};

/// Stands for the base URL's origin.
pub const BASE_ORIGIN: &str = "/";

/// By their names in the Permissions API.
pub const PERMISSIONS: [&str; 13] = [
    "camera",
    "clipboard-read",
    "clipboard-write",
    "geolocation",
    "idle-detection",
    "local-fonts",
    "local-network-access",
    "microphone",
    "midi",
    "notifications",
    "persistent-storage",
    "storage-access",
    "window-management",
];

/// How the browser gets into the application, and what it tells it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct BrowserOptions {
    /// Accepts every server's certificate unchecked.
    #[serde(rename = "ignoreHTTPSErrors", skip_serializing_if = "Option::is_none")]
    pub ignore_https_errors: Option<bool>,
    /// Certificates to trust beside the system's, each as the base64 of a PEM file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ca_certificates: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub client_certificates: Vec<ClientCertificate>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub http_credentials: Vec<HttpCredentials>,
    /// The hosts that get the user's Windows or Kerberos sign-in, such as `*.corp.example`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub auth_server_allowlist: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<Proxy>,
    #[serde(rename = "extraHTTPHeaders", skip_serializing_if = "Vec::is_empty")]
    pub extra_http_headers: Vec<Header>,
    /// What pages may use without asking, such as `notifications`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub permissions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub geolocation: Option<Geolocation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_scheme: Option<ColorScheme>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_agent: Option<String>,
}

/// The answer to a server or a proxy that asks for a name and a password, as with HTTP Basic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct HttpCredentials {
    /// The only origin that gets them. `/` is the base URL's.
    #[serde(default = "base_origin")]
    pub origin: String,
    pub username: String,
    /// The secret `HTTP_PASSWORD_HOST` if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub password: Option<Input>,
}

/// The certificate that the browser shows to one origin. Without a file, it comes from the system's store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ClientCertificate {
    #[serde(default = "base_origin")]
    pub origin: String,
    /// A PEM file. It may hold the key too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cert_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_path: Option<String>,
    /// A PKCS #12 file. Its password is the secret `CERTIFICATE_PASSWORD_HOST`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pfx_path: Option<String>,
    /// The common name of the certificate in the system's store. Without it, the first that the server accepts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Proxy {
    /// Such as `http://proxy.example:8080`.
    pub server: String,
    /// The hosts that are reached without it, separated by commas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bypass: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub username: Option<String>,
    /// The secret `PROXY_PASSWORD_HOST` if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub password: Option<Input>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Header {
    /// The only origin that gets it. `/` is the base URL's.
    #[serde(default = "base_origin")]
    pub origin: String,
    pub name: String,
    /// The secret `NAME_HOST` if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Input>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Geolocation {
    pub latitude: f64,
    pub longitude: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

fn base_origin() -> String {
    BASE_ORIGIN.to_owned()
}

impl HttpCredentials {
    /// How the name of the password's secret begins by default. The host follows.
    pub const SECRET_STEM: &str = "http password";
}

impl Proxy {
    /// How the name of the password's secret begins by default. The host follows.
    pub const SECRET_STEM: &str = "proxy password";
}

impl ColorScheme {
    pub fn word(self) -> &'static str {
        if self == ColorScheme::Dark { "dark" } else { "light" }
    }
}

impl ClientCertificate {
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.cert_path, &mut self.key_path, &mut self.pfx_path].into_iter().flatten()
    }
}

impl BrowserOptions {
    /// These options, with what they leave open taken from `other`.
    pub fn or(mut self, other: BrowserOptions) -> BrowserOptions {
        fn add<T: PartialEq>(list: &mut Vec<T>, mut more: Vec<T>) {
            more.retain(|item| !list.contains(item));
            list.append(&mut more);
        }
        add(&mut self.ca_certificates, other.ca_certificates);
        add(&mut self.client_certificates, other.client_certificates);
        add(&mut self.http_credentials, other.http_credentials);
        add(&mut self.auth_server_allowlist, other.auth_server_allowlist);
        add(&mut self.extra_http_headers, other.extra_http_headers);
        add(&mut self.permissions, other.permissions);
        BrowserOptions {
            ignore_https_errors: self.ignore_https_errors.or(other.ignore_https_errors),
            proxy: self.proxy.or(other.proxy),
            geolocation: self.geolocation.or(other.geolocation),
            color_scheme: self.color_scheme.or(other.color_scheme),
            user_agent: self.user_agent.or(other.user_agent),
            ..self
        }
    }

    /// The permissions to grant. A position is of no use to a page that may not ask for it, so it implies that one.
    pub fn granted(&self) -> impl Iterator<Item = &str> {
        let implied =
            self.geolocation.map(|_| "geolocation").filter(|name| !self.permissions.iter().any(|it| it == name));
        self.permissions.iter().map(String::as_str).chain(implied)
    }

    /// The passwords and the headers' values.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        let passwords = self.http_credentials.iter().map(|it| &it.password);
        let values = self.extra_http_headers.iter().map(|it| &it.value);
        passwords.chain(self.proxy.iter().map(|it| &it.password)).chain(values).flatten()
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.inputs().filter_map(|input| if let Input::Secret { secret } = input { Some(&**secret) } else { None })
    }

    /// Checks what the types alone do not. The error names a field of `use`.
    pub fn check(&self) -> Result<(), FormatError> {
        let require = |holds: bool, field: &str, remedy: &str| {
            holds.then_some(()).ok_or_else(|| FormatError::new(format!("use.{field}"), format!("{remedy}.")))
        };
        let is_origin = |text: &str| text == BASE_ORIGIN || is_server(text, &["http", "https"]);
        let origin = "give an origin such as https://example.com, or / for the base URL's";
        let is_one_line = |text: &str| !text.contains(char::is_control);
        for HttpCredentials { origin: own, .. } in &self.http_credentials {
            require(is_origin(own), "httpCredentials.origin", origin)?;
        }
        for ClientCertificate { origin: own, cert_path, key_path, pfx_path, subject } in &self.client_certificates {
            require(is_origin(own), "clientCertificates.origin", origin)?;
            let is_one = [cert_path, pfx_path, subject].into_iter().flatten().count() <= 1;
            let remedy = "give `certPath` with its `keyPath`, or `pfxPath`, or `subject`";
            require(is_one && (key_path.is_none() || cert_path.is_some()), "clientCertificates", remedy)?;
        }
        for Header { origin: own, name, value } in &self.extra_http_headers {
            require(is_origin(own), "extraHTTPHeaders.origin", origin)?;
            let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            require(is_name, "extraHTTPHeaders.name", "give a header's name, such as X-Tenant")?;
            let is_value = !matches!(value, Some(Input::Text(text)) if !is_one_line(text));
            require(is_value, "extraHTTPHeaders.value", "keep a header on one line")?;
        }
        if let Some(Proxy { server, .. }) = &self.proxy {
            let remedy = "give an address such as http://proxy.example:8080";
            require(is_server(server, &["http", "https", "socks5"]), "proxy.server", remedy)?;
        }
        // With `*` alone, any site that a page links to would get the user's Windows sign-in.
        let is_host = |host: &String| {
            let name = host.trim_start_matches(['*', '.']);
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._:".contains(c))
        };
        let remedy = "name hosts, such as intranet or *.corp.example";
        require(self.auth_server_allowlist.iter().all(is_host), "authServerAllowlist", remedy)?;
        let is_known = |name: &String| PERMISSIONS.contains(&name.as_str());
        require(
            self.permissions.iter().all(is_known),
            "permissions",
            &format!("choose from {}", PERMISSIONS.join(", ")),
        )?;
        let is_on_earth = |at: Geolocation| at.latitude.abs() <= 90.0 && at.longitude.abs() <= 180.0;
        let remedy = "give a latitude from -90 to 90, and a longitude from -180 to 180";
        require(self.geolocation.is_none_or(is_on_earth), "geolocation", remedy)?;
        require(self.user_agent.as_deref().is_none_or(is_one_line), "userAgent", "keep it on one line")?;
        require(self.secrets().all(is_secret_name), "secret", "name a secret with letters, digits and _ only")
    }
}

/// Whether the address has a host, and neither a user nor a path.
fn is_server(text: &str, schemes: &[&str]) -> bool {
    Url::parse(text).is_ok_and(|url| {
        let has_more = !url.username().is_empty() || url.password().is_some() || url.path().len() > 1;
        schemes.contains(&url.scheme()) && url.has_host() && !has_more
    })
}
