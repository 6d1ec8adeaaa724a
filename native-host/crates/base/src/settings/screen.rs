//! Parses the `screen` setting, which names the desktop, server or web client that shows a flow's pixel targets.

use std::fmt;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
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
    Rdp { user: String, host: String, port: u16 },
}

/// The keyboard layout of a remote screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Keyboard {
    #[default]
    Us,
    Gb,
    De,
    Ch,
    Fr,
    Es,
    It,
}

pub(super) fn parse_keyboard(text: &str) -> Result<Keyboard, String> {
    clap::ValueEnum::from_str(text, true).map_err(|_| "give us, gb, de, ch, fr, es or it".to_owned())
}

pub fn parse_screen(text: &str) -> Result<ScreenChoice, String> {
    match parse::parse_url(text) {
        Err(_) if !text.starts_with("http") => Address::parse(text).map(ScreenChoice::Direct),
        page => page.map(ScreenChoice::Page),
    }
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
    /// Parses `desktop`, `vnc://HOST:PORT` or `rdp://USER@HOST:PORT`. As in other VNC viewers, a VNC port under 100 is a
    /// display number, so `:1` means port 5901.
    fn parse(text: &str) -> Result<Address, String> {
        if text.eq_ignore_ascii_case("desktop") {
            return Ok(Address::Desktop);
        }
        let url = Url::parse(&text.replace('\\', "%5C")).ok().filter(|url| matches!(url.scheme(), "vnc" | "rdp"));
        let (url, host) = url
            .and_then(|url| Some((url.clone(), url.host_str()?.trim_matches(['[', ']']).to_owned())))
            .ok_or("give a whole URL, such as https://example.com, rdp://qa@lab-7 or vnc://lab-7:5901, or desktop")?;
        let (user, is_rdp) = (percent_decode_str(url.username()).decode_utf8_lossy(), url.scheme() == "rdp");
        if url.password().is_some() || !(is_rdp || user.is_empty()) {
            let protocol = url.scheme().to_uppercase();
            return Err(format!(
                "leave the password out of the address, and supply it as the secret {protocol}_PASSWORD"
            ));
        }
        match is_rdp {
            true if user.is_empty() => Err(format!("name the user who signs in, as in rdp://qa@{host}")),
            true => Ok(Address::Rdp { user: user.into_owned(), host, port: url.port().unwrap_or(3389) }),
            false => {
                let port = url.port().map_or(5900, |port| if port < 100 { 5900 + port } else { port });
                Ok(Address::Vnc { host, port })
            }
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
        let bracketed = |host: &str| if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
        match self {
            Address::Desktop => f.write_str("desktop"),
            Address::Vnc { host, port } => write!(f, "vnc://{}:{port}", bracketed(host)),
            Address::Rdp { user, host, port } => {
                write!(f, "rdp://{}@{}:{port}", utf8_percent_encode(user, ESCAPED), bracketed(host))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_rdp_address_names_a_user_and_no_password() {
        for (text, user, port) in [
            ("rdp://qa@lab-7", "qa", 3389),
            ("RDP://CORP\\q a@lab-7:1", "CORP\\q a", 1),
            ("rdp://qa@corp@lab-7", "qa@corp", 3389),
        ] {
            let address = Address::parse(text).unwrap();
            assert_eq!(address, Address::Rdp { user: user.into(), host: "lab-7".into(), port });
            assert_eq!(Address::parse(&address.to_string()), Ok(address));
        }
        assert!(Address::parse("rdp://lab-7").unwrap_err().contains("name the user"));
        assert!(Address::parse("rdp://qa:pw@lab-7").unwrap_err().contains("RDP_PASSWORD"));
    }
}
