//! The browser's options as flags and as settings. Both take the same texts.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use surefoot_core::flow::{
    BASE_ORIGIN, BrowserOptions, ClientCertificate, ColorScheme, Geolocation, Header, HttpCredentials, Input, Proxy,
};

use super::parse::parse_switch;
use super::source::Source;
use crate::outcome::Failure;
use crate::secrets::PROXY_VARIABLES;
use crate::web::{read_certificates, take_user};

// The values stay text here, because clap's own errors would quote a password.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Getting in")]
pub struct BrowserFlags {
    /// Accept every server's certificate unchecked. Prefer --ca-file
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = parse_switch)]
    ignore_https_errors: Option<bool>,
    /// Trust the certificates in this file too
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// Show this certificate to the application: FILE.pfx, CERT.pem,KEY.pem, or from the system's store, system or CN=NAME
    #[arg(long, value_name = "[ORIGIN=]WHICH")]
    client_certificate: Vec<String>,
    /// Sign in as this user when the application asks, as with HTTP Basic. The password is a secret
    #[arg(long, value_name = "[ORIGIN=]USER")]
    http_credentials: Vec<String>,
    /// Give your Windows or Kerberos sign-in to these hosts, such as *.corp.example
    #[arg(long, value_name = "HOSTS")]
    auth_server_allowlist: Vec<String>,
    /// The browser's proxy, such as http://USER@proxy:8080. The password is a secret
    #[arg(long, value_name = "URL", visible_alias = "proxy-server")]
    proxy: Option<String>,
    /// Hosts that are reached without that proxy
    #[arg(long, value_name = "HOSTS")]
    proxy_bypass: Option<String>,
    /// Send this header to the application. Without a value, the value is a secret
    #[arg(long, value_name = "[ORIGIN=]NAME: VALUE", alias = "extra-http-headers")]
    header: Vec<String>,
    /// Let pages use these without asking, such as notifications,camera
    #[arg(long, value_name = "NAMES")]
    permissions: Vec<String>,
    /// The position that pages see, such as 47.37,8.54
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true)]
    geolocation: Option<String>,
    /// The scheme that pages see: light or dark
    #[arg(long, value_name = "SCHEME")]
    color_scheme: Option<String>,
    /// What the browser calls itself
    #[arg(long, value_name = "TEXT")]
    user_agent: Option<String>,
}

/// Puts one value into the options. Relative paths count from the folder. The error is a remedy.
type Setter = fn(&mut BrowserOptions, &str, &Path) -> Result<(), String>;

/// Each option's setting. Its flag has the same name, with hyphens. A setting with several values has one in each line.
const OPTIONS: [(&str, Setter); 12] = [
    ("ignore_https_errors", |to, text, _| parse_switch(text).map(|is_on| to.ignore_https_errors = Some(is_on))),
    ("ca_file", set_ca_file),
    ("client_certificate", add_client_certificate),
    ("http_credentials", add_credentials),
    ("auth_server_allowlist", |to, text, _| add_names(&mut to.auth_server_allowlist, text)),
    ("proxy", |to, text, _| parse_proxy(text).map(|proxy| to.proxy = Some(proxy))),
    ("proxy_bypass", |to, text, _| {
        let hosts = &mut to.proxy.as_mut().ok_or("name the proxy in the same place")?.bypass;
        *hosts = Some(hosts.take().map_or(text.to_owned(), |earlier| format!("{earlier},{text}")));
        Ok(())
    }),
    ("header", add_header),
    ("permissions", |to, text, _| add_names(&mut to.permissions, text)),
    ("geolocation", |to, text, _| parse_geolocation(text).map(|at| to.geolocation = Some(at))),
    ("color_scheme", |to, text, _| {
        let named = [ColorScheme::Light, ColorScheme::Dark].into_iter().find(|it| it.word().eq_ignore_ascii_case(text));
        named.map(|scheme| to.color_scheme = Some(scheme)).ok_or_else(|| "give light or dark".to_owned())
    }),
    ("user_agent", |to, text, _| {
        to.user_agent = Some(text.to_owned());
        Ok(())
    }),
];

impl BrowserFlags {
    pub fn options(&self) -> Result<BrowserOptions, Failure> {
        let own = self.clone();
        let values: [Vec<String>; OPTIONS.len()] = [
            Vec::from_iter(own.ignore_https_errors.map(|is_on| is_on.to_string())),
            Vec::from_iter(own.ca_file.map(|file| file.display().to_string())),
            own.client_certificate,
            own.http_credentials,
            own.auth_server_allowlist,
            Vec::from_iter(own.proxy),
            Vec::from_iter(own.proxy_bypass),
            own.header,
            own.permissions,
            Vec::from_iter(own.geolocation),
            Vec::from_iter(own.color_scheme),
            Vec::from_iter(own.user_agent),
        ];
        let mut options = BrowserOptions::default();
        for ((name, setter), values) in OPTIONS.iter().zip(values) {
            set(&mut options, *setter, values.iter().map(String::as_str), Path::new(""))
                .map_err(|remedy| Failure::usage(format!("--{}: {remedy}.", name.replace('_', "-"))))?;
        }
        Ok(options)
    }
}

pub(super) fn read(source: &mut Source) -> Result<BrowserOptions, Failure> {
    let mut options = BrowserOptions::default();
    for (name, setter) in OPTIONS {
        source.private_with_folder(name, |text, folder| set(&mut options, setter, text.lines(), folder))?;
    }
    Ok(options)
}

fn set<'a>(
    options: &mut BrowserOptions,
    setter: Setter,
    values: impl Iterator<Item = &'a str>,
    folder: &Path,
) -> Result<(), String> {
    values.map(str::trim).try_for_each(|text| setter(options, text, folder))?;
    options.check().map_err(|error| error.problem.trim_end_matches('.').to_owned())
}

/// Splits off a leading `https://host=`.
fn split_origin(text: &str) -> (String, &str) {
    let is_an_origin = |start: &str| ["http://", "https://"].iter().any(|it| start.to_lowercase().starts_with(it));
    let (origin, rest) = text.split_once('=').filter(|(start, _)| is_an_origin(start)).unwrap_or((BASE_ORIGIN, text));
    (origin.trim().to_owned(), rest.trim())
}

fn add_names(names: &mut Vec<String>, text: &str) -> Result<(), String> {
    names.extend(text.split([',', ';', ' ']).filter(|name| !name.is_empty()).map(str::to_lowercase));
    Ok(())
}

fn set_ca_file(to: &mut BrowserOptions, text: &str, folder: &Path) -> Result<(), String> {
    let certificates = read_certificates(&folder.join(text))?;
    to.ca_certificates.extend(certificates.iter().map(|it| BASE64_STANDARD.encode(it)));
    Ok(())
}

fn add_credentials(to: &mut BrowserOptions, text: &str, _: &Path) -> Result<(), String> {
    let (origin, rest) = split_origin(text);
    let (username, password) = rest.split_once(':').map_or((rest, None), |(name, password)| (name, Some(password)));
    if username.is_empty() || password.is_some_and(|it| it.starts_with("//")) {
        return Err("give a user's name, or an origin and a name, as in https://example.com=tester".to_owned());
    }
    let password = password.map(|it| Input::Text(it.to_owned()));
    to.http_credentials.push(HttpCredentials { origin, username: username.to_owned(), password });
    Ok(())
}

fn add_header(to: &mut BrowserOptions, text: &str, _: &Path) -> Result<(), String> {
    let (origin, rest) = split_origin(text);
    let (name, value) = rest.split_once(':').map_or((rest, None), |(name, value)| (name, Some(value)));
    let value = value.map(|it| Input::Text(it.trim().to_owned()));
    to.extra_http_headers.push(Header { origin, name: name.trim().to_owned(), value });
    Ok(())
}

fn add_client_certificate(to: &mut BrowserOptions, text: &str, folder: &Path) -> Result<(), String> {
    let (origin, which) = split_origin(text);
    let path = |name: &str| {
        let file = std::path::absolute(folder.join(name.trim())).ok().filter(|file| file.is_file());
        let missing = || format!("there is no file {name}. Give FILE.pfx, CERT.pem,KEY.pem, system or CN=NAME");
        file.map(|file| Some(file.display().to_string())).ok_or_else(missing)
    };
    let mut certificate = ClientCertificate { origin, ..ClientCertificate::default() };
    let lower = which.to_lowercase();
    match which.split_once(',').filter(|_| !folder.join(which).is_file()) {
        _ if lower == "system" => {}
        _ if lower.starts_with("cn=") => certificate.subject = Some(which[3..].trim().to_owned()),
        Some((own, key)) => (certificate.cert_path, certificate.key_path) = (path(own)?, path(key)?),
        None if lower.ends_with(".pfx") || lower.ends_with(".p12") => certificate.pfx_path = path(which)?,
        None => certificate.cert_path = path(which)?,
    }
    to.client_certificates.push(certificate);
    Ok(())
}

/// Each variable of the environment that names a proxy, with that proxy.
pub fn proxies_in_environment() -> impl Iterator<Item = (&'static str, Proxy)> {
    PROXY_VARIABLES.into_iter().filter_map(|name| Some((name, parse_proxy(&std::env::var(name).ok()?).ok()?)))
}

/// Parses a proxy's address, which may lack its scheme and may have a user.
pub(super) fn parse_proxy(text: &str) -> Result<Proxy, String> {
    let whole = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
    // A domain user is written DOMAIN\name, and a URL's parser would take that backslash for a slash.
    let mut url = url::Url::parse(&whole.replace('\\', "%5C")).map_err(|_| {
        "give an address such as http://proxy.example:8080. In a password, write / # ? as %2F %23 %3F".to_owned()
    })?;
    let (username, password) = take_user(&mut url).unzip();
    let server = url.as_str().trim_end_matches('/').to_owned();
    Ok(Proxy { server, bypass: None, username, password: password.flatten().map(Input::Text) })
}

fn parse_geolocation(text: &str) -> Result<Geolocation, String> {
    let parts = text.split_once(';').or_else(|| text.split_once(','));
    let number = |text: &str| text.trim().replace(',', ".").parse().ok();
    let at = parts.and_then(|(north, east)| Some(Geolocation { latitude: number(north)?, longitude: number(east)? }));
    at.ok_or_else(|| "give a latitude and a longitude, such as 47.37,8.54".to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(name: &str, text: &str) -> Result<serde_json::Value, String> {
        let (mut options, (_, setter)) = (BrowserOptions::default(), OPTIONS.iter().find(|it| it.0 == name).unwrap());
        set(&mut options, *setter, text.lines(), Path::new("")).map(|()| json!(options))
    }

    #[test]
    fn an_origin_is_split_off_only_where_one_is_named() {
        let credentials = |text| parse("http_credentials", text).unwrap()["httpCredentials"][0].clone();
        assert_eq!(
            credentials("a@b.test:p=q:r"),
            json!({ "origin": "/", "username": "a@b.test", "password": "p=q:r" })
        );
        assert_eq!(
            credentials(r"https://a.test:8=CORP\qa"),
            json!({ "origin": "https://a.test:8", "username": r"CORP\qa" })
        );
        let proxy = json!({ "server": "http://proxy:8080", "username": r"CORP\qa", "password": "p@ss" });
        assert_eq!(parse("proxy", r"CORP\qa:p%40ss@proxy:8080").unwrap()["proxy"], proxy);
    }

    #[test]
    fn a_wrong_value_is_refused_without_being_quoted() {
        for (name, text) in [
            ("http_credentials", "https://tester:walnut@a.test"),
            ("auth_server_allowlist", "*"),
            ("proxy", "ftp://tester:walnut@a.test"),
            ("proxy_bypass", "a.test"),
            ("header", "X Token: walnut"),
            ("permissions", "telepathy"),
            ("geolocation", "91,0"),
            ("geolocation", "NaN,0"),
            ("client_certificate", "missing.pfx"),
        ] {
            assert!(!parse(name, text).unwrap_err().contains("walnut"), "{name}");
        }
    }
}
