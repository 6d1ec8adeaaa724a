//! Parses the `screen` setting, which names the desktop, VNC server or web client that shows a flow's pixel targets.

use std::fmt;

use url::Url;

use super::parse;

#[derive(Clone, Debug, PartialEq)]
pub enum ScreenChoice {
    Direct(Address),
    /// A remote desktop's web client, such as noVNC.
    Page(Url),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    Desktop,
    Vnc { host: String, port: u16 },
}

pub fn parse_screen(text: &str) -> Result<ScreenChoice, String> {
    parse::parse_url(text).map(ScreenChoice::Page).or_else(|_| Address::parse(text).map(ScreenChoice::Direct))
}

impl fmt::Display for ScreenChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ScreenChoice::Direct(address) => address.fmt(f),
            ScreenChoice::Page(url) => url.fmt(f),
        }
    }
}

impl Address {
    /// Parses `desktop` or `vnc://HOST:PORT`. As in other VNC viewers, a port under 100 is a display number, so `:1`
    /// means port 5901.
    fn parse(text: &str) -> Result<Address, String> {
        if text.eq_ignore_ascii_case("desktop") {
            return Ok(Address::Desktop);
        }
        let url = Url::parse(text).ok().filter(|url| url.scheme() == "vnc");
        let (url, host) = url
            .and_then(|url| Some((url.clone(), url.host_str()?.trim_matches(['[', ']']).to_owned())))
            .ok_or("give a whole URL, such as https://example.com or vnc://lab-7:5901, or desktop")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("leave the password out of the address, and supply it as the secret VNC_PASSWORD".to_owned());
        }
        Ok(Address::Vnc { host, port: url.port().map_or(5900, |port| if port < 100 { 5900 + port } else { port }) })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Address::Desktop => f.write_str("desktop"),
            Address::Vnc { host, port } if host.contains(':') => write!(f, "vnc://[{host}]:{port}"),
            Address::Vnc { host, port } => write!(f, "vnc://{host}:{port}"),
        }
    }
}
